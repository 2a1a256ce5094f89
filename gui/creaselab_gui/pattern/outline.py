"""The paper's outline, in as few pieces as will draw it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.pattern import Pattern

STRAIGHT = 1e-7
"""Radians. The border has no corner where it turns by less."""


@dataclass(frozen=True, eq=False)
class Outline:
    corners: Floats
    """(n, 4) each corner, and the sum of the unit vectors along the border from it."""
    rings: tuple[Floats, ...]
    """Closed loops of points, to be filled by the even-odd rule."""

    @property
    def segments(self) -> Floats:
        sides = [np.stack([ring[:-1], ring[1:]], axis=1) for ring in self.rings]
        return np.concatenate([np.empty((0, 2, 2)), *sides])


def outline_of(pattern: Pattern, last: Outline | None = None) -> Outline:
    """`last` itself if its corners are the same, as they are when a crease has only split the border."""
    edges = pattern.edges[pattern.assignments == "B"]
    border = pattern.vertices[edges]
    along = border[:, 1] - border[:, 0]
    along /= np.hypot(*along.T)[:, None]
    vertices, ends = np.unique(edges, return_inverse=True)
    turns = np.zeros((len(vertices), 2))
    np.add.at(turns, ends.reshape(-1, 2), np.stack([along, -along], axis=1))
    is_corner = (np.hypot(*turns.T) > STRAIGHT) | (np.bincount(ends.ravel()) != 2)
    corners = np.column_stack([pattern.vertices[vertices], turns])[is_corner]
    corners = corners[np.lexsort(corners.T[:2])]
    if last and _are_alike(last.corners, corners):
        return last
    loops = [loop[is_corner[loop]] for loop in _loops(ends.reshape(-1, 2))]
    return Outline(corners, tuple(pattern.vertices[vertices[np.append(loop, loop[:1])]] for loop in loops))


def _loops(edges: Ints) -> Iterator[Ints]:
    """Where borders touch, any way on will do: the even-odd rule fills the same area."""
    neighbours: defaultdict[int, set[int]] = defaultdict(set)
    for one, other in edges.tolist():
        neighbours[one].add(other)
        neighbours[other].add(one)
    for start, onward in neighbours.items():
        loop = [start]
        while onward:
            loop.append(onward.pop())
            onward = neighbours[loop[-1]]
            onward.remove(loop[-2])
        if len(loop) > 1:
            yield np.array(loop[:-1])


def _are_alike(these: Floats, those: Floats) -> bool:
    return np.array_equal(these[:, :2], those[:, :2]) and np.allclose(these, those, rtol=0, atol=STRAIGHT)
