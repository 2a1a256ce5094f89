"""The kinds of line that can be drawn."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike

from creaselab_mesh.arrays import Bools, Floats
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError

GUIDE = "G"
"""The letter of a guide while it is drawn or copied. A `Pattern` never holds it."""
KIND_NAMES = MappingProxyType(
    {
        "M": "mountain",
        "V": "valley",
        "B": "border",
        "C": "cut",
        "U": "free hinge",
        "F": "flat crease",
        GUIDE: "guide",
    }
)
_SIGNS = {"M": -1.0, "V": 1.0}


@dataclass(frozen=True)
class Pen:
    """What new lines are drawn as."""

    letter: str = "M"
    """One of `KIND_NAMES`."""
    angle: float = math.pi
    """How far a mountain or valley folds, in radians, without its sign."""

    def __post_init__(self) -> None:
        if self.letter not in KIND_NAMES:
            raise InputError(f"the kind of line must be one of {', '.join(KIND_NAMES)}, not {self.letter!r}")
        if not 0 < self.angle <= math.pi:
            raise InputError(
                f"the fold angle must be over 0 and at most 180 degrees, not {math.degrees(self.angle):g}"
            )

    @property
    def name(self) -> str:
        return KIND_NAMES[self.letter]

    @property
    def target(self) -> float:
        """The signed angle of its lines: valley positive, and 0 unless they fold."""
        return _SIGNS.get(self.letter, 0.0) * self.angle

    @property
    def opposite(self) -> Pen:
        """Valley for mountain and mountain for valley; any other kind stays."""
        return replace(self, letter={"M": "V", "V": "M"}.get(self.letter, self.letter))

    def draw(self, segments: ArrayLike) -> Drawing:
        """`segments` is (n, 2, 2), or (2, 2) for one."""
        ends = np.array(segments, float).reshape(-1, 2, 2)
        return Drawing(ends, np.full(len(ends), self.letter), np.full(len(ends), self.target))


NO_LINES = Pen().draw([])


def joined(drawings: Iterable[Drawing]) -> Drawing:
    parts = [NO_LINES, *drawings]
    return Drawing(
        np.concatenate([part.segments for part in parts]),
        np.concatenate([part.assignments for part in parts]),
        np.concatenate([part.angles for part in parts]),
    )


def part_of(drawing: Drawing, chosen: Bools) -> Drawing:
    return Drawing(drawing.segments[chosen], drawing.assignments[chosen], drawing.angles[chosen])


def images_of(drawing: Drawing, matrices: Floats) -> Drawing:
    """One copy for each of the (k, 2, 3) affine maps, in their order."""
    count = len(matrices)
    segments = drawing.segments @ matrices[:, None, :, :2].swapaxes(2, 3) + matrices[:, None, None, :, 2]
    return Drawing(
        segments.reshape(-1, 2, 2), np.tile(drawing.assignments, count), np.tile(drawing.angles, count)
    )
