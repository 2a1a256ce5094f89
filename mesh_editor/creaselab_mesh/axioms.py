"""The seven Huzita-Hatori axioms: every way to fix one fold by aligning points and lines.

Points are (2,). A line is (2, 2), two of its points, and is endless. Each function gives every fold that
does what it says, as such a line, and may give none. If endlessly many do, it raises `InputError`.
Points within `tolerance` of each other are the same.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.polynomial.polynomial import polyroots

from creaselab_mesh.arrays import Floats
from creaselab_mesh.contacts import cross
from creaselab_mesh.errors import InputError
from creaselab_mesh.plane import (
    PARALLEL,
    across,
    direction,
    foot,
    length,
    mapped,
    meeting,
    reflection,
    towards,
)

# Rounding splits a double or triple root by its square or cube root. As a sine.
REPEATED_ROOT = 3e-5


def through_points(one: Floats, other: Floats, tolerance: float) -> list[Floats]:
    """Axiom 1: the fold through two points."""
    _need_distinct(one, other, tolerance)
    return [np.array([one, other])]


def point_to_point(one: Floats, other: Floats, tolerance: float) -> list[Floats]:
    """Axiom 2: the fold that puts one point on another."""
    _need_distinct(one, other, tolerance)
    return [_line((one + other) / 2, across(other - one))]


def line_to_line(one: Floats, other: Floats, tolerance: float) -> list[Floats]:
    """Axiom 3: the folds that put one line on another. Two, or one if they are parallel."""
    u, v = direction(*one), direction(*other)
    if (apex := meeting(one, other)) is None:
        if _lies_on(one[0], other, tolerance):
            raise _endless("the two lines are the same")
        return [one + (foot(one[0], other) - one[0]) / 2]
    reach = length(one[1] - one[0])
    along = direction(np.zeros(2), u + v if u @ v > 0 else u - v)
    # Nearly parallel lines meet far away, so the fold between them is anchored near them instead.
    near = foot(one[0], other)
    share = 1 / (1 + abs(float(u @ v)))
    return [_line(one[0] + share * (near - one[0]), reach * along), _line(apex, reach * across(along))]


def perpendicular_through(point: Floats, line: Floats, tolerance: float) -> list[Floats]:
    """Axiom 4: the fold through a point that puts a line on itself."""
    _need_distinct(line[0], line[1], tolerance)
    return [_line(point, across(line[1] - line[0]))]


def point_to_line_through(point: Floats, line: Floats, pivot: Floats, tolerance: float) -> list[Floats]:
    """Axiom 5: the folds through `pivot` that put `point` on `line`. Up to two."""
    nearest, radius = foot(pivot, line), length(point - pivot)
    height = length(nearest - pivot)
    if max(radius, height) <= tolerance:
        raise _endless("the point is on the line, and is the pivot too")
    if radius <= tolerance or height > radius + tolerance:
        return []
    half_chord = math.sqrt(max(radius**2 - height**2, 0)) if height < radius - tolerance else 0.0
    folds = []
    for offset in sorted({half_chord, -half_chord}):
        image = nearest + offset * direction(*line)
        # The fold halves the angle at the pivot. Of the two ways to say so, the longer is the more exact.
        folds.append(_line(pivot, max(across(image - point), image + point - 2 * pivot, key=length)))
    return folds


def points_to_lines(
    one: Floats, one_line: Floats, other: Floats, other_line: Floats, tolerance: float
) -> list[Floats]:
    """Axiom 6: the folds that put each of two points on its own line. Up to three.

    The fold n.x = d takes p to a line with normal a, at a height h over p, if 2 (d - n.p)(a.n) = h.
    Eliminating d between the two points leaves a homogeneous cubic in n.
    """
    pairs = ((one, one_line), (other, other_line))
    a, b = (across(direction(*line)) for _, line in pairs)
    g, h, w = float(a @ (one_line[0] - one)), float(b @ (other_line[0] - other)), other - one
    if max(abs(g), abs(h)) <= tolerance and abs(cross(a, b)) < PARALLEL:
        raise _endless("the points are already on their lines, which are parallel")

    def cubic(n: Floats) -> float:
        return abs(float(2 * (n @ w) * (a @ n) * (b @ n) - g * (b @ n) + h * (a @ n)))

    # With n = t lead + side, and lead far from any root, no root is at infinity.
    lead = max((towards(k * math.pi / 8) for k in range(8)), key=cubic)
    if cubic(lead) <= tolerance:
        raise _endless("both points ask for the same thing")
    basis = np.array([across(lead), lead])
    coefficients = 2 * np.convolve(np.convolve(basis @ w, basis @ a), basis @ b)
    coefficients += np.convolve(basis @ (h * a - g * b), [1.0, 0.0, 1.0])

    folds: list[Floats] = []
    for root in _merged(np.sort(polyroots(coefficients).real)):
        n = direction(np.zeros(2), basis[0] + root * lead)
        point, height, slope = max((one, g, a @ n), (other, h, b @ n), key=lambda row: abs(row[2]))
        if abs(slope) > REPEATED_ROOT:
            fold = _line(point + height / (2 * slope) * n, length(one_line[1] - one_line[0]) * across(n))
            if all(_lies_on(mapped(start, reflection(fold)), line, tolerance) for start, line in pairs):
                folds.append(fold)
    return folds


def point_to_line_perpendicular(point: Floats, line: Floats, rail: Floats, tolerance: float) -> list[Floats]:
    """Axiom 7: the fold perpendicular to `rail` that puts `point` on `line`."""
    along = rail[1] - rail[0]
    if (image := meeting(line, _line(point, along))) is None:
        if _lies_on(point, line, tolerance):
            raise _endless("the point is already on the line, and the two lines are parallel")
        return []
    return [_line((point + image) / 2, across(along))]


def _merged(roots: Floats) -> list[float]:
    """The mean of the parts of a split root is as exact as a simple root."""
    apart = np.diff(np.arctan(roots)) > REPEATED_ROOT
    return [float(group.mean()) for group in np.split(roots, np.flatnonzero(apart) + 1)]


def _line(point: Floats, along: Floats) -> Floats:
    return np.array([point, point + along])


def _lies_on(point: Floats, line: Floats, tolerance: float) -> bool:
    return length(foot(point, line) - point) <= tolerance


def _need_distinct(one: Floats, other: Floats, tolerance: float) -> None:
    if length(other - one) <= tolerance:
        raise InputError("the two points are the same")


def _endless(cause: str) -> InputError:
    return InputError(f"{cause}, so no one fold is meant")
