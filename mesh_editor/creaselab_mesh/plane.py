"""Points (2,), segments (2, 2) and affine maps (2, 3) in the plane of the sheet."""

from __future__ import annotations

import math

import numpy as np

from creaselab_mesh.arrays import Floats
from creaselab_mesh.contacts import cross
from creaselab_mesh.errors import InputError

PARALLEL = 1e-9
"""Directions whose sine is under this are taken to be parallel."""


def length(vector: Floats) -> float:
    return math.hypot(*vector)


def direction(start: Floats, end: Floats) -> Floats:
    """The unit vector from one point to another."""
    if not (distance := length(end - start)):
        raise InputError("the two points are the same")
    return (end - start) / distance


def across(vector: Floats) -> Floats:
    """Turned a quarter counterclockwise."""
    return np.array([-vector[1], vector[0]])


def heading(vector: Floats) -> float:
    return math.atan2(vector[1], vector[0])


def towards(angle: float) -> Floats:
    """The unit vector with this heading. Quarter turns are exact."""
    vector = np.array([math.cos(angle), math.sin(angle)])
    return np.where(np.abs(vector) < 1e-15, 0.0, vector)


def foot(point: Floats, line: Floats) -> Floats:
    """The nearest point of the endless line through a segment."""
    along = direction(*line)
    nearest: Floats = line[0] + (point - line[0]) @ along * along
    return nearest


def meeting(one: Floats, other: Floats) -> Floats | None:
    """Where the endless lines through two segments cross, unless they are parallel."""
    u, v = direction(*one), direction(*other)
    if abs(sine := float(cross(u, v))) < PARALLEL:
        return None
    point: Floats = one[0] + cross(other[0] - one[0], v) / sine * u
    return point


def distances(points: Floats, segments: Floats) -> Floats:
    """From points (..., 2) to segments (..., 2, 2), broadcast."""
    spans, offsets = segments[..., 1, :] - segments[..., 0, :], points - segments[..., 0, :]
    squares = np.maximum((spans * spans).sum(axis=-1), np.finfo(float).tiny)
    shares = np.clip((offsets * spans).sum(axis=-1), 0, squares) / squares
    gaps: Floats = np.linalg.norm(offsets - shares[..., None] * spans, axis=-1)
    return gaps


def chain(points: Floats, closed: bool = False) -> Floats:
    """(n, 2, 2) the segments that join the points in turn."""
    segments = np.stack([points, np.roll(points, -1, axis=0)], axis=1)
    return segments if closed else segments[:-1]


def box(corner: Floats, opposite: Floats) -> Floats:
    """(4, 2) the corners of an upright rectangle."""
    return np.array([corner, (opposite[0], corner[1]), opposite, (corner[0], opposite[1])])


def shift(offset: Floats) -> Floats:
    return np.column_stack([np.eye(2), offset])


def rotation(centre: Floats, angle: float) -> Floats:
    x_axis = towards(angle)
    linear = np.column_stack([x_axis, across(x_axis)])
    return np.column_stack([linear, centre - linear @ centre])


def reflection(line: Floats) -> Floats:
    normal = across(line[1] - line[0])
    if not normal.any():
        raise InputError("the two points are the same")
    linear = np.eye(2) - 2 * np.outer(normal, normal) / (normal @ normal)
    return np.column_stack([linear, line[0] - linear @ line[0]])


def mapped(points: Floats, matrix: Floats) -> Floats:
    return points @ matrix[:, :2].T + matrix[:, 2]
