"""The classic bases, on a unit square, folded flat with the front of the paper outside."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from creaselab_mesh.drawing import Drawing
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.planarize import planarize

MOUNTAIN, VALLEY, FLAT = -math.pi, math.pi, 0.0

CENTRE = 0.5 + 0.5j
RABBIT_EAR = 1 - math.sqrt(0.5)
"""The inradius of half the square: how far from the edges the 22.5 degree creases of a rabbit ear meet."""
LOWER_FLANK, RIGHT_FLANK = CENTRE - 1j * RABBIT_EAR, CENTRE + RABBIT_EAR
"""The ends of a petal fold's hinge, which become the widest points of the bird base."""


@dataclass(frozen=True)
class Crease:
    """A segment with its ends as complex numbers, and its target in radians."""

    start: complex
    end: complex
    angle: float


def outlined(corners: Sequence[complex], creases: Iterable[Crease]) -> Pattern:
    """The polygon with these creases."""
    border = [Crease(corners[k - 1], corner, FLAT) for k, corner in enumerate(corners)]
    lines = [*border, *creases]
    ends = np.array([(line.start, line.end) for line in lines], complex)
    angles = np.array([line.angle for line in lines])
    letters = np.select([np.arange(len(lines)) < len(border), angles < 0, angles > 0], ["B", "M", "V"], "F")
    return planarize(Drawing(np.stack([ends.real, ends.imag], axis=-1), letters, angles)).pattern


def on_square(creases: Iterable[Crease]) -> Pattern:
    return outlined([0, 1, 1 + 1j, 1j], creases)


def spokes(hub: complex, ends: Iterable[complex], angle: float) -> list[Crease]:
    return [Crease(hub, end, angle) for end in ends]


def mirrored(creases: Sequence[Crease]) -> list[Crease]:
    """The creases, and their images across the diagonal from (0, 0) to (1, 1)."""
    images = (replace(c, start=1j * c.start.conjugate(), end=1j * c.end.conjugate()) for c in creases)
    return [*creases, *images]


def repeated(creases: Sequence[Crease], times: int) -> list[Crease]:
    """The creases, 2 or 4 times round the centre."""
    turns = [1j**quarter for quarter in range(0, 4, 4 // times)]
    return [
        Crease(CENTRE + turn * (crease.start - CENTRE), CENTRE + turn * (crease.end - CENTRE), crease.angle)
        for turn in turns
        for crease in creases
    ]


def kite() -> Pattern:
    return on_square(
        [Crease(0, 1 + 1j, FLAT), *mirrored([Crease(0, 1 + 1j * math.tan(math.pi / 8), MOUNTAIN)])]
    )


def fish() -> Pattern:
    hub = complex(1 - RABBIT_EAR, RABBIT_EAR)
    ear = [*spokes(hub, [0, 1, 1 + 1j], MOUNTAIN), Crease(hub, complex(1, RABBIT_EAR), VALLEY)]
    return on_square([Crease(0, 1 + 1j, FLAT), *mirrored(ear)])


def half_bird() -> list[Crease]:
    """One petal fold, under the diagonal from (0, 0) to (1, 1), with its flap lifted."""
    return [
        *spokes(LOWER_FLANK, [CENTRE, 0, 1], MOUNTAIN),
        *spokes(RIGHT_FLANK, [CENTRE, 1 + 1j, 1], MOUNTAIN),
        Crease(LOWER_FLANK, RIGHT_FLANK, VALLEY),
    ]


def bird() -> Pattern:
    return on_square([Crease(0, 1 + 1j, VALLEY), *mirrored(half_bird())])


def frog() -> Pattern:
    """All four flaps of the square base are squashed, and their petals lifted."""
    left, right = complex(0.5 - RABBIT_EAR / 2, RABBIT_EAR / 2), complex(0.5 + RABBIT_EAR / 2, RABBIT_EAR / 2)
    hinge = (left + right) / 2
    quarter = [
        *spokes(left, [CENTRE, 0, 0.5], MOUNTAIN),
        *spokes(right, [CENTRE, 1, 0.5], MOUNTAIN),
        Crease(left, right, VALLEY),
        Crease(CENTRE, 0, VALLEY),
    ]
    # The front and back stay open, and the two faces between them are closed like books.
    book = [Crease(CENTRE, hinge, VALLEY), Crease(hinge, 0.5, MOUNTAIN)]
    return on_square([*repeated(quarter, 4), *repeated(book, 2)])


def square() -> Pattern:
    return on_square(
        [*mirrored([Crease(0.5, 0.5 + 1j, MOUNTAIN)]), Crease(0, 1 + 1j, VALLEY), Crease(1, 1j, FLAT)]
    )


def waterbomb() -> Pattern:
    middles = [Crease(0.5j, 1 + 0.5j, VALLEY), Crease(0.5, 0.5 + 1j, FLAT)]
    return on_square([*repeated([Crease(CENTRE, 0, MOUNTAIN)], 4), *middles])


def blintz() -> Pattern:
    return on_square(repeated([Crease(0.5, 0.5j, MOUNTAIN)], 4))


def windmill() -> Pattern:
    hub = 0.25 + 0.25j
    return on_square(repeated([*spokes(hub, [0, hub + 0.5], MOUNTAIN), Crease(hub, 0.5, VALLEY)], 4))
