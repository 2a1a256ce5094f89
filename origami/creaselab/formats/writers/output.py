"""What a writer returns, and the words for what a format leaves behind."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from creaselab.design import DEFAULT_SHEET_SIZE, Design
from creaselab_mesh.arrays import Floats, Letters
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.repairs import LINE_NAMES, SAME_ANGLE
from creaselab_mesh.wording import counted_are

LEFT_OUT = "left out"
KEYS_SHOWN = 3
_ROUTINE_KEYS = ("file_classes", "frame_classes", "frame_attributes")


@dataclass(frozen=True)
class Output:
    data: bytes
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Capacity:
    """What a format can hold."""

    name: str
    """As the subject of a sentence."""
    lacks: Mapping[str, str] = field(default_factory=dict)
    """The FOLD letters that it has no line for, and what becomes of them."""
    angles: bool = False
    material: bool = False
    size: bool = False
    guides: bool = False
    extras: bool = False
    title: Callable[[str], str] | None = None
    """What is left of a title, if the format has a place for one."""
    author: Callable[[str], str] | None = None

    def losses(self, design: Design) -> tuple[str, ...]:
        """A sentence for each thing of the design's that the file won't give back."""
        found = [*self._lost_lines(design), *self._lost_paper(design), *self._lost_credits(design)]
        if not self.extras:
            found += _lost_extras(design)
        return tuple(f"{self.name} {loss}." for loss in found)

    def _lost_lines(self, design: Design) -> list[str]:
        letters = drawn_letters(design.pattern)
        found = [
            f"has no {LINE_NAMES[letter]}s: {counted_are(count, 'edge')} {fate}"
            for letter, fate in self.lacks.items()
            if (count := int((letters == letter).sum()))
        ]
        partial = np.isin(letters, ["M", "V"]) & (abs(abs(design.pattern.angles) - np.pi) > SAME_ANGLE)
        if partial.any() and not self.angles:
            creases = counted_are(int(partial.sum()), "crease")
            found.append(f"holds no fold angles: {creases} not meant to fold 180 degrees")
        if len(design.guides) and not self.guides:
            found.append(f"has no guides: {counted_are(len(design.guides), 'line')} {LEFT_OUT}")
        return found

    def _lost_paper(self, design: Design) -> list[str]:
        """The defaults are what reading assumes, so they are no loss."""
        found = []
        if not self.size and not math.isclose(design.sheet_size, DEFAULT_SHEET_SIZE):
            found.append(f"holds no sheet size ({design.sheet_size * 1000:g} mm)")
        if not self.material and design.material != Design.material:
            found.append(f"holds no material ({design.material.name})")
        if design.pins or design.rigid:
            found.append("holds no pins or rigid faces")
        if design.rig.bones:
            found.append("holds no bones")
        if design.steps:
            found.append("holds no folding steps")
        if design.scene:
            found.append("holds no stitches, supports or loads")
        if design._tracing:
            found.append("holds no image to trace")
        if design._appearance != Design._appearance:
            found.append("holds no colours or textures of the paper")
        return found

    def _lost_credits(self, design: Design) -> list[str]:
        found = []
        for name, text, kept in (("title", design.title, self.title), ("author", design.author, self.author)):
            if text and kept is None:
                found.append(f"holds no {name}")
            elif kept and kept(text).strip() != text.strip():
                found.append(f"can't hold every character of the {name}: it became {kept(text)!r}")
        return found


def _lost_extras(design: Design) -> list[str]:
    if design._extras is None:
        return []
    names = [key for key in design._extras.keys if key not in _ROUTINE_KEYS]
    names += ["file_frames"] * bool(design._extras.frames)
    shown = ", ".join(map(repr, names[:KEYS_SHOWN])) + ", ..." * (len(names) > KEYS_SHOWN)
    return [f"holds none of the FOLD file's other keys ({shown})"] * bool(names)


def drawn_letters(pattern: Pattern) -> Letters:
    """(E,) with "" for the joins that only tie a hole to its face, since reading makes those anew."""
    if "J" not in pattern.assignments:
        return pattern.assignments
    left, right = pattern.edge_faces.T
    return np.where((pattern.assignments == "J") & (left == right), "", pattern.assignments)


def in_millimetres(design: Design, points: Floats) -> Floats:
    """Points of the pattern at true size, from the lower left corner of the sheet's bounding box."""
    pattern = design.pattern
    placed: Floats = (points - pattern.vertices.min(axis=0)) * (1000 * design.sheet_size / pattern.size)
    return placed
