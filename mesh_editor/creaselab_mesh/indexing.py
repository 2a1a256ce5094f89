"""Whole-array grouping and renumbering."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from creaselab_mesh.arrays import Floats, Ints


def distinct_points(points: Floats) -> tuple[Ints, Ints]:
    """The first of each set of equal points, in their order, and which of those each point equals."""
    return distinct_keys(points[:, 0] + 1j * points[:, 1])


def distinct_edges(edges: Ints) -> tuple[Ints, Ints]:
    """The first edge between each pair of vertices, in their order, and which of those each edge is."""
    low, high = np.minimum(*edges.T), np.maximum(*edges.T)
    return distinct_keys((low.astype(np.int64) << 32) + high)


def distinct_keys(keys: NDArray[Any]) -> tuple[Ints, Ints]:
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(first)
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return first[order], rank[inverse]


def components(count: int, links: Ints) -> Ints:
    """For each of `count` items, the lowest item that `links` (n, 2) connect it to.

    SciPy has this too, but importing it takes longer than reading most patterns.
    """
    labels = np.arange(count)
    while True:
        first, second = labels[links.T]
        apart = first != second
        if not apart.any():
            return labels
        links = links[apart]
        np.minimum.at(labels, np.maximum(first, second)[apart], np.minimum(first, second)[apart])
        while not np.array_equal(jumped := labels[labels], labels):
            labels = jumped


def connected_groups(count: int, links: Ints) -> Ints:
    """As `components`, but numbered from 0 without gaps, by SciPy."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(links), bool), (links[:, 0], links[:, 1])), shape=(count, count))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def members_of(counts: Ints) -> tuple[Ints, Ints]:
    """For groups of these sizes, each member's group and its number within the group."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (np.cumsum(counts) - counts)[groups]


def best_of_groups(groups: Ints, *costs: NDArray[Any]) -> Ints:
    """The cheapest item of each group, by ascending group. Later costs, then position, break ties."""
    order = np.lexsort((*costs[::-1], groups))
    best: Ints = order[np.diff(groups[order], prepend=-1) != 0]
    return best


def following_corners(starts: Ints) -> Ints:
    """The next corner of each corner's loop, for loops that are laid end to end."""
    following = np.arange(1, starts[-1] + 1)
    following[starts[1:] - 1] = starts[:-1]
    return following


def loop_sides(starts: Ints, vertices: Ints) -> Ints:
    """(n, 2) each corner's vertex and the next one."""
    return np.column_stack([vertices, vertices[following_corners(starts)]])
