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
    starts, spans = points[segments[:, 0]], points[segments[:, 1]] - points[segments[:, 0]]
    counts = np.maximum(least, np.rint(np.hypot(*spans.T) / spacing)).astype(int)
    parents, ranks = members_of(counts)
    inner = ranks > 0
    added = starts[parents[inner]] + (ranks / counts[parents])[inner, None] * spans[parents[inner]]

    tails = np.where(inner, len(points) + np.cumsum(inner) - 1, segments[parents, 0])
    heads = np.where(ranks == counts[parents] - 1, segments[parents, 1], np.roll(tails, -1))
    return np.vstack([points, added]), np.column_stack([tails, heads]), parents


def inner_points(points: Floats, segments: Ints, spacing: float) -> Floats:
    """The points of a triangular grid, centred on the origin, that keep clear of all segments."""
    step = np.array([spacing, spacing * ROW_HEIGHT])
    reach = np.abs(points).max(axis=0)
    half = (reach / step).astype(int) + 2
    column, row = np.mgrid[-half[0] : half[0] + 1, -half[1] : half[1] + 1]
    grid = np.stack([column + row % 2 / 2, row], axis=-1) * step
    free = (np.abs(grid) < reach).all(axis=-1)

    samples = split_segments(points, segments, spacing / 3)[0]
    row_below = np.floor(samples[:, 1] / step[1]).astype(int)
    for rows in (row_below, row_below + 1):
        column_before = np.floor(samples[:, 0] / spacing - rows % 2 / 2).astype(int)
        for columns in (column_before, column_before + 1):
            i, j = columns + half[0], rows + half[1]
            near = np.hypot(*(grid[i, j] - samples).T) < CLEARANCE * spacing
            free[i[near], j[near]] = False
    return np.asarray(grid[free])
