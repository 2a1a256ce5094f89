"""Joins edges into paths for a pen, and cuts paths into dashes. A closed path repeats its first point."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.indexing import members_of

Paths = list[Floats]
"""Each is (k, 2), in millimetres."""

SMOOTH_TURN = np.radians(35)
"""A line that turns less than this at a vertex goes on as the same line, as a curve's chords do."""
STRAIGHT = 1e-5
"""Millimetres by which a point may lie off a line and still be dropped from it."""
NEIGHBOURS = 12
"""How many of the nearest path ends are tried before all of them are searched."""


def join_edges(points: Floats, edges: Ints, sharpest: float, passable: Bools | None = None) -> list[Ints]:
    """Chains of vertices that hold each edge once, and go on as straight as they can.

    A chain turns by `sharpest` radians at most, and ends at any vertex that is not `passable`.
    """
    # End 2e is where edge e starts, and end 2e + 1 is where it stops.
    partners = _pair_ends(points, edges, sharpest, passable)
    vertices, done = edges.ravel().tolist(), [False] * len(edges)
    loose = [end for end, partner in enumerate(partners) if partner < 0]
    chains = []
    for end in (*loose, *range(0, len(partners), 2)):
        chain = [vertices[end]]
        while end >= 0 and not done[end // 2]:
            done[end // 2] = True
            chain.append(vertices[end ^ 1])
            end = partners[end ^ 1]
        if len(chain) > 1:
            chains.append(np.array(chain))
    return chains


def _pair_ends(points: Floats, edges: Ints, sharpest: float, passable: Bools | None) -> list[int]:
    """For each end of each edge, the end that the path goes on with, or -1."""
    vertices, headings = edges.ravel(), headings_of(points, edges)
    order = np.argsort(vertices, kind="stable")
    if passable is not None:
        order = order[passable[vertices[order]]]
    later = np.searchsorted(vertices[order], vertices[order], side="right") - np.arange(len(order)) - 1
    first, steps = members_of(later)
    pairs = np.column_stack([order[first], order[first + 1 + steps]])
    turns = abs(abs(headings[pairs[:, 0]] - headings[pairs[:, 1]]) - np.pi)
    partners = [-1] * len(vertices)
    for one, other in pairs[np.argsort(turns, kind="stable")[: (turns <= sharpest).sum()]].tolist():
        if partners[one] < 0 and partners[other] < 0:
            partners[one], partners[other] = other, one
    return partners


def headings_of(points: Floats, edges: Ints) -> Floats:
    """(2E,) the direction, from -pi to pi, in which each edge leaves each of its two vertices."""
    spans = points[edges[:, ::-1].ravel()] - points[edges.ravel()]
    headings: Floats = np.arctan2(spans[:, 1], spans[:, 0])
    return headings


def as_lines(paths: Sequence[Floats]) -> np.ndarray[tuple[int], np.dtype[np.object_]]:
    """Shapely's LineStrings."""
    owners = np.repeat(np.arange(len(paths)), [len(path) for path in paths])
    return np.asarray(shapely.linestrings(np.concatenate([np.empty((0, 2)), *paths]), indices=owners))


def straightened(paths: Sequence[Floats]) -> Paths:
    """Without the points in the middle of straight runs, at which a machine might slow down."""
    if not paths:
        return []
    lines = shapely.simplify(as_lines(paths), STRAIGHT, preserve_topology=False)
    return np.split(shapely.get_coordinates(lines), np.cumsum(shapely.get_num_coordinates(lines))[:-1])


def lengths_of(paths: Sequence[Floats]) -> Floats:
    return np.asarray(shapely.length(as_lines(paths)), float)


def dashes_along(
    paths: Sequence[Floats], starts: Floats, dashes: Floats, periods: Floats, counts: Ints
) -> Paths:
    """On each path, `counts` pieces of length `dashes`, one every `periods` from `starts` on."""
    owners, numbers = members_of(counts)
    if not len(owners):
        return []
    points = np.concatenate(paths)
    firsts = np.cumsum([0, *map(len, paths)])[:-1]
    # The paths lie end to end on one ruler, with the jumps between them.
    ruler = np.append(0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
    begins = (ruler[firsts] + starts)[owners] + numbers * periods[owners]
    ends = begins + dashes[owners]
    bend = np.searchsorted(ruler, begins + STRAIGHT)
    sizes = np.maximum(np.searchsorted(ruler, ends - STRAIGHT) - bend, 0) + 2
    pieces, steps = members_of(sizes)
    marks = ruler[np.minimum(bend[pieces] + steps - 1, len(ruler) - 1)]
    stops = np.cumsum(sizes)
    marks[stops - sizes], marks[stops - 1] = begins, ends
    return np.split(np.column_stack([np.interp(marks, ruler, axis) for axis in points.T]), stops[:-1])


def nearest_first(paths: Sequence[Floats], start: Floats) -> Paths:
    """The paths, each taken up at the end that is nearest to where the last one stopped."""
    from scipy.spatial import KDTree

    if not paths:
        return []
    ends = np.array([(path[0], path[-1]) for path in paths]).reshape(-1, 2)
    near = np.asarray(KDTree(ends).query(ends, min(NEIGHBOURS, len(ends)))[1]).tolist()
    waiting, left = np.ones(len(ends), bool), np.arange(len(ends))
    ordered: Paths = []
    candidates: list[int] = []
    for _ in paths:
        end = next((other for other in candidates if waiting[other]), None)
        if end is None:
            left = left[waiting[left]]
            end = int(left[np.square(ends[left] - start).sum(axis=1).argmin()])
        waiting[end] = waiting[end ^ 1] = False
        ordered.append(paths[end // 2][:: -1 if end % 2 else 1])
        start, candidates = ends[end ^ 1], near[end ^ 1]
    return ordered
