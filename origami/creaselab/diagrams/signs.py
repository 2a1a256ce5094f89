"""The arrows and signs of the Yoshizawa-Randlett system, in millimetres."""

from __future__ import annotations

from typing import Literal

import numpy as np

from creaselab.diagrams.marks import INK, WHITE, Mark, Pen, Shape, Words
from creaselab_mesh.arrays import Floats
from creaselab_mesh.plane import across, length

Way = Literal["valley", "mountain"]

STROKE = 0.32
HEAD_LENGTH, HEAD_WIDTH = 2.8, 1.05
BULGE = 0.2
"""How far an arrow's middle stands off the straight way, as a share of that."""
LEAST_BULGE, SHORTEST_ARROW = 2.2, 6.5
CLEARANCE = 1.0
"""Between an arrow's ends and the points that it joins."""
CURVE_POINTS = 40
PUSH = np.array(
    [(0, 0), (-2.6, 2.1), (-2.6, 0.95), (-5.6, 1.3), (-4.7, 0), (-5.6, -1.3), (-2.6, -0.95), (-2.6, -2.1)]
)
SIGN_RADIUS = 5.0
LABEL_SIZE = 2.7


def laid(points: Floats, origin: Floats, way: Floats) -> Floats:
    """Points (n, 2), with their x axis along `way`."""
    unit = way / length(way)
    return np.asarray(origin + points @ [unit, across(unit)])


def fold_arrow(start: Floats, end: Floats, side: float, way: Way, and_back: bool = False) -> list[Mark]:
    """A curve that bulges to the left if `side` is positive. A hollow head at its tail means "and unfold"."""
    span = length(end - start)
    reach = max(span - 2 * CLEARANCE, SHORTEST_ARROW)
    rise = max(BULGE * reach, LEAST_BULGE)
    half = 2 * np.arctan(2 * rise / reach)
    turns, radius = np.linspace(-half, half, CURVE_POINTS), reach / 2 / np.sin(half)
    arc = radius * np.column_stack([np.sin(turns), np.copysign(1, side) * (np.cos(turns) - np.cos(half))])
    curve = laid(arc, (start + end) / 2, end - start)
    pen = Pen("fold-and-unfold-arrow" if and_back else f"{way}-arrow", STROKE)
    head = _half_head(curve, pen, side) if way == "mountain" else _head(curve, pen)
    return [Shape([curve], pen), head, *([_head(curve[::-1], pen, hollow=True)] if and_back else [])]


def _neck(curve: Floats) -> Floats:
    """The point of the curve at which its head begins."""
    back = curve[::-1]
    reaches = np.append(0, np.cumsum(np.linalg.norm(np.diff(back, axis=0), axis=1)))
    return np.array([np.interp(HEAD_LENGTH, reaches, part) for part in back.T])


def _head(curve: Floats, pen: Pen, hollow: bool = False) -> Shape:
    notch = 1.0 if hollow else 0.72
    points = np.array([(0, 0), (-1, 1), (-notch, 0), (-1, -1)]) * (HEAD_LENGTH, HEAD_WIDTH)
    return Shape([laid(points, curve[-1], curve[-1] - _neck(curve))], pen, WHITE if hollow else INK)


def _half_head(curve: Floats, pen: Pen, side: float) -> Shape:
    points = np.array([(0, 0), (-1.2, np.copysign(1.7, side)), (-1, 0)]) * (HEAD_LENGTH, HEAD_WIDTH)
    return Shape([laid(points, curve[-1], curve[-1] - _neck(curve))], pen, WHITE)


def push_arrow(place: Floats, way: Floats) -> list[Mark]:
    return [Shape([laid(PUSH - (CLEARANCE / 2, 0), place, way)], Pen("push-arrow", STROKE), WHITE)]


def turn_over_sign(way: Floats) -> list[Mark]:
    """An arrow with a loop, about the origin, that points the way in which the near edge goes."""
    turns = np.linspace(-np.pi, np.pi, 2 * CURVE_POINTS)
    loop = np.column_stack([1.2 * turns - 3.2 * np.sin(turns) + 0.1 * turns**3, 2.3 * np.cos(turns)])
    curve, pen = laid(loop, np.zeros(2), way), Pen("turn-over", STROKE)
    return [Shape([curve], pen), _head(curve, pen)]


def rotate_sign(degrees: float) -> list[Mark]:
    """Two arrows that chase each other round the angle, about the origin. Positive is counterclockwise."""
    turns = np.pi / 2 + np.copysign(1, degrees) * np.linspace(-1.3, 1.3, CURVE_POINTS)
    curve, pen = SIGN_RADIUS * np.column_stack([np.cos(turns), np.sin(turns)]), Pen("rotate", STROKE)
    return [
        Shape([curve, -curve], pen),
        _head(curve, pen),
        _head(-curve, pen),
        angle_label(degrees, np.zeros(2)),
    ]


def angle_label(degrees: float, middle: Floats) -> Words:
    text = f"{abs(degrees):.4g}\N{DEGREE SIGN}"
    return Words(text, middle - (0, 0.36 * LABEL_SIZE), LABEL_SIZE, centred=True)


def enlarged_sign() -> list[Mark]:
    """A lens with a plus, about the origin."""
    turns = np.linspace(0, 2 * np.pi, CURVE_POINTS)
    lines = np.array([[(-0.8, 0), (0.8, 0)], [(0, -0.8), (0, 0.8)], [(1.15, -1.15), (2.4, -2.4)]])
    return [Shape([1.6 * np.column_stack([np.cos(turns), np.sin(turns)]), *lines], Pen("enlarged", 0.25))]
