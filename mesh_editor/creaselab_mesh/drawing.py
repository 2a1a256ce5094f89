"""Loose line segments, as a file or a generator gives them, before they become a `Pattern`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from creaselab_mesh.arrays import Floats, FrozenArrays, Letters


@dataclass(frozen=True, eq=False)
class Drawing(FrozenArrays):
    """Segments that may cross, overlap or miss each other. y points up, and the front faces the viewer."""

    segments: Floats
    """(n, 2, 2) both ends of each segment, in the drawing's own unit."""
    assignments: Letters
    """(n,) FOLD letters; see `Pattern.assignments`."""
    angles: Floats
    """(n,) target fold angles in radians, valley positive; 0 unless the letter is M or V."""
    places: Sequence[str] | None = None
    """Where each segment stands in its file, such as "line 12" or "edge 4", for messages."""


@dataclass(frozen=True)
class Repair:
    """Something that was mended, guessed or dropped while a pattern was read."""

    kind: str
    """A short, stable word such as "gap", "duplicate", "conflict" or "dropped"."""
    message: str
    """What was found and what was done, as a sentence."""
    position: tuple[float, float] | None = None
    """Where on the sheet, in the pattern's coordinates."""
    place: str | None = None
    """Where in the file."""
