"""Extra points on the creases and inside the faces, so that the faces can bend."""

from __future__ import annotations

import math

import numpy as np

from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.indexing import members_of

ROW_HEIGHT = math.sqrt(3) / 2
CLEARANCE = 0.6
"""How far inner points keep from the lines, in spacings."""


def split_segments(
    points: Floats, segments: Ints, spacing: Floats | float, least: Ints | int = 1
) -> tuple[Floats, Ints, Ints]:
    """Cuts segments into equal pieces near `spacing`. Gives all points, the pieces, and their segments."""
    starts, ends = points.take(segments.T, axis=0)
    spans = ends - starts
    counts = np.maximum(least, np.rint(np.hypot(*spans.T) / spacing)).astype(int)
    parents, ranks = members_of(counts)
    inner = ranks > 0
    cut = parents[inner]
    added = starts.take(cut, axis=0) + (ranks[inner] / counts[cut])[:, None] * spans.take(cut, axis=0)

    tails = np.where(inner, len(points) + np.cumsum(inner) - 1, segments[:, 0][parents])
    heads = np.where(ranks == counts[parents] - 1, segments[:, 1][parents], np.roll(tails, -1))
    return np.vstack([points, added]), np.column_stack([tails, heads]), parents


def inner_points(points: Floats, segments: Ints, spacing: float) -> Floats:
    """The points of a triangular grid, centred on the origin, that keep clear of all segments."""
    step = np.array([spacing, spacing * ROW_HEIGHT])
    reach = np.abs(points).max(axis=0)
    half = (reach / step).astype(int) + 2
    column, row = np.mgrid[-half[0] : half[0] + 1, -half[1] : half[1] + 1]
    grid_x, grid_y = (column + row % 2 / 2).ravel() * step[0], row.ravel() * step[1]
    free = (np.abs(grid_x) < reach[0]) & (np.abs(grid_y) < reach[1])

    x, y = split_segments(points, segments, spacing / 3)[0].T
    row_below = np.floor(y / step[1]).astype(int)
    for rows in (row_below, row_below + 1):
        column_before = np.floor(x / spacing - (rows & 1) / 2).astype(int)
        for columns in (column_before, column_before + 1):
            places = (columns + half[0]) * row.shape[1] + rows + half[1]
            # Most points go at the first look, and need no second.
            open_to = np.flatnonzero(free[places])
            places = places[open_to]
            distances = np.hypot(grid_x[places] - x[open_to], grid_y[places] - y[open_to])
            free[places[distances < CLEARANCE * spacing]] = False
    return np.column_stack([grid_x[free], grid_y[free]])
