"""The outline of a sheet, and its four named edges."""

from __future__ import annotations

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern

LEVEL = 1e-4
"""Of the bounding box. Corners this near one of its sides lie on it."""
SIDES = ("bottom", "right", "top", "left")


def paper_of(pattern: Pattern) -> BaseGeometry:
    borders = pattern.vertices[pattern.edges[pattern.edge_faces.min(axis=1) < 0]]
    return shapely.build_area(shapely.MultiLineString(borders.tolist()))


def border_of(paper: BaseGeometry) -> Floats:
    """(n + 1, 2) the outer border of the largest piece: counterclockwise, from the lower left and back."""
    largest = max(shapely.get_parts(paper), key=shapely.area)
    ring = shapely.get_coordinates(shapely.orient_polygons(largest).exterior)[:-1]
    ring = np.roll(ring, -corners_of(ring)[0], axis=0)
    return np.vstack([ring, ring[:1]])


def corners_of(ring: Floats) -> list[int]:
    """Lower left, lower right, upper right and upper left.

    A side that runs along the bounding box ends in two of them, however its neighbours lean or zigzag.
    """
    unit = (ring - ring.min(axis=0)) / np.ptp(ring, axis=0)
    corners = []
    for corner in ((0, 0), (1, 0), (1, 1), (0, 1)):
        gaps = np.abs(unit - corner)
        straight = [on for on in (gaps < LEVEL).T[::-1] if (on & np.roll(on, 1)).any()]
        corners.append(int(np.where(straight[0] if straight else True, gaps.sum(axis=1), np.inf).argmin()))
    return corners


def side_of(border: Floats, name: str) -> Floats:
    """(n, 2) the bottom and top run to the right, and the left and right run upward."""
    side, stops = SIDES.index(name), [*corners_of(border[:-1]), 0]
    first, last = stops[side], stops[side + 1] or len(border) - 1
    if stops[side] == stops[side + 1] or last <= first or (side == 3 and not first):
        raise InputError(f"this outline has no {name} edge; give the line's points with along")
    return border[first : last + 1][:: 1 if side < 2 else -1]
