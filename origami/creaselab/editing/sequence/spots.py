"""What the pointer snaps to on the folded model: its lines, and their corners, crossings and middles."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from creaselab_mesh.arrays import Floats
from creaselab_mesh.contacts import cross, lengths_of
from creaselab_mesh.plane import direction, distances, foot, length
from creaselab_mesh.snapping import HANDICAPS, LINES_CROSSED, SnapKind

STRAIGHT = 1e-3
"""The sine of the angle up to which two lines count as going the same way."""


@dataclass(frozen=True, eq=False)
class Spot:
    """In the viewer's plane."""

    pointer: Floats
    """(2,)"""
    point: Floats
    """(2,) where that snaps to."""
    kind: SnapKind = "free"
    line: Floats | None = None
    """(2, 2) the nearest line, if one is in reach."""


def spot_at(lines: Floats, pointer: Floats, radius: float, slack: float) -> Spot:
    """The lines (n, 2, 2) are a picture's: they lie exactly, but may end up to `slack` off their corners."""
    gaps = distances(pointer, lines)
    near = lines[np.argsort(gaps, kind="stable")[: min(np.count_nonzero(gaps <= radius), LINES_CROSSED)]]
    if not len(near):
        return Spot(pointer, pointer)
    found = [
        (gap + HANDICAPS[kind] * radius, kind, point)
        for line in near
        for kind, point in _points_on(line, lines, slack)
        if (gap := length(point - pointer)) <= radius
    ]
    if not found:
        return Spot(pointer, foot(pointer, near[0]), "line", near[0])
    _, kind, point = min(found, key=lambda entry: entry[0])
    return Spot(pointer, point, kind, near[0])


def _points_on(line: Floats, lines: Floats, slack: float) -> Iterator[tuple[SnapKind, Floats]]:
    way, span, others = direction(*line), length(line[1] - line[0]), lines[:, 1] - lines[:, 0]
    sines = cross(way, others)
    crossing = np.abs(sines) > STRAIGHT * lengths_of(others)
    reaches = cross(lines[:, 0] - line[0], others)[crossing] / sines[crossing]
    reaches = np.sort(reaches[distances(line[0] + np.outer(reaches, way), lines[crossing]) <= slack])
    first, last = (min(reaches[abs(reaches - end) <= slack].tolist(), default=end) for end in (0.0, span))
    stops = np.array([first, *reaches[(reaches > first + slack) & (reaches < last - slack)], last])
    stops = stops[np.diff(stops, prepend=-np.inf) > slack]
    places: dict[SnapKind, list[float]] = {
        "vertex": [first, last],
        "crossing": stops[1:-1].tolist(),
        "midpoint": [(first + last) / 2, *(stops[:-1] + stops[1:]) / 2],
    }
    return ((kind, line[0] + reach * way) for kind, each in places.items() for reach in each)
