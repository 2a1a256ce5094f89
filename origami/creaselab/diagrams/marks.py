"""What a page is made of. Lengths are in millimetres, with y up."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from creaselab.render.view import Rgb
from creaselab_mesh.arrays import Floats

INK, FAINT_INK, WHITE = (28, 24, 26), (110, 108, 112), (255, 255, 255)


@dataclass(frozen=True)
class Pen:
    name: str
    """What it stands for, which SVG keeps as a class."""
    width: float
    dashes: tuple[float, ...] = ()
    """Lengths of ink and of gap in turn. Ends are round, so a length of next to nothing is a dot."""
    colour: Rgb = INK


DOT = 0.01
EDGE = Pen("edge", 0.25)
CREASE = Pen("crease", 0.11, colour=(70, 56, 56))
VALLEY = Pen("valley", 0.36, (1.8, 1.3))
MOUNTAIN = Pen("mountain", 0.36, (2.4, 0.95, DOT, 0.95, DOT, 0.95))
HIDDEN = Pen("x-ray", 0.36, (DOT, 0.95))


@dataclass(frozen=True, eq=False)
class Shape:
    paths: Sequence[Floats]
    """Each (n, 2). With a fill they are closed, and one inside another is a hole."""
    pen: Pen | None = None
    fill: Rgb | None = None


@dataclass(frozen=True, eq=False)
class Words:
    text: str
    at: Floats
    """(2,) the left end of the baseline, or its middle if `centred`."""
    size: float
    bold: bool = False
    centred: bool = False
    colour: Rgb = INK


Mark = Shape | Words


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    marks: Sequence[Mark]
    description: str = ""


@dataclass(frozen=True, eq=False)
class Page:
    size: tuple[float, float]
    groups: Sequence[Group]


def shifted(marks: Iterable[Mark], shift: Floats | tuple[float, float]) -> list[Mark]:
    return [
        replace(mark, at=mark.at + shift)
        if isinstance(mark, Words)
        else replace(mark, paths=[path + shift for path in mark.paths])
        for mark in marks
    ]


def bounds_of(marks: Iterable[Mark]) -> Floats:
    """(2, 2) the lower left and upper right corners of the shapes."""
    points = np.concatenate([path for mark in marks if isinstance(mark, Shape) for path in mark.paths])
    return np.array([points.min(axis=0), points.max(axis=0)])
