"""What is saved: a pattern with its paper."""

from __future__ import annotations

from dataclasses import dataclass

from creaselab_lattice.material import MATERIALS, Material
from creaselab_mesh.drawing import Repair
from creaselab_mesh.pattern import Pattern

DEFAULT_SHEET_SIZE = 0.15


@dataclass(frozen=True, eq=False)
class Design:
    """A crease pattern, the paper that it is drawn on, and its credits."""

    pattern: Pattern
    material: Material = MATERIALS["copy-paper"]
    sheet_size: float = DEFAULT_SHEET_SIZE
    """The longer side of the sheet's bounding box, in metres."""
    title: str = ""
    author: str = ""
    repairs: tuple[Repair, ...] = ()
    """What was mended or dropped when the design was read. Not saved."""
