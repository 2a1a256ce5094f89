"""Where the faces lie once every crease is folded flat."""

from __future__ import annotations

import heapq
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from creaselab_mesh.arrays import Bools, Floats, FrozenArrays, Ints
from creaselab_mesh.indexing import loop_sides
from creaselab_mesh.pattern import Pattern

Complexes = NDArray[np.complex128]

# Faces whose areas differ by less than this share are equally large, so that rounding doesn't choose.
SAME_AREA = 1e-3


@dataclass(frozen=True, eq=False)
class Reflection(FrozenArrays):
    """Each face's rigid motion. With points as complex numbers, from the pattern's first vertex and in
    shares of its size, z goes to turn z + shift, or to turn conj(z) + shift if the face is turned over.
    """

    pattern: Pattern
    front_up: Bools
    """(F,) whether the paper's front faces +z."""
    turns: Complexes
    shifts: Complexes

    def moved(self, points: Floats, faces: Ints) -> Floats:
        """Where points (..., 2) of the sheet go with their faces (...), in the pattern's coordinates."""
        flat = as_complex(self.pattern, points)
        folded = self.turns[faces] * np.where(self.front_up[faces], flat, flat.conj()) + self.shifts[faces]
        return as_points(self.pattern, folded)

    def unmoved(self, points: Floats, faces: Ints) -> Floats:
        """The reverse of `moved`."""
        turned = (as_complex(self.pattern, points) - self.shifts[faces]) / self.turns[faces]
        return as_points(self.pattern, np.where(self.front_up[faces], turned, turned.conj()))

    @cached_property
    def corners(self) -> Floats:
        """(n, 2) where each of `pattern.face_vertices` goes."""
        return self.moved(self.pattern.vertices[self.pattern.face_vertices], corner_faces(self.pattern))

    @cached_property
    def gaps(self) -> Floats:
        """(E,) how far apart each edge's two faces put it, as a share of the size; infinite if one of them is
        the wrong way up. Where the pattern folds flat, these are the noise in its coordinates."""
        pattern, gaps = self.pattern, np.zeros(len(self.pattern.edges))
        edges = np.flatnonzero(joins(pattern))
        ends, faces = pattern.vertices[pattern.edges[edges]], pattern.edge_faces[edges]
        apart = self.moved(ends, faces[:, :1]) - self.moved(ends, faces[:, 1:])
        turned = self.front_up[faces[:, 0]] != self.front_up[faces[:, 1]]
        misses = np.linalg.norm(apart, axis=2).max(axis=1) / pattern.size
        gaps[edges] = np.where(turned == folds(pattern)[edges], misses, np.inf)
        return gaps


def folds(pattern: Pattern) -> Bools:
    """(E,) mountains, valleys and unassigned creases, with paper on both sides."""
    letters = pattern.assignments
    return np.asarray(joins(pattern) & ((letters == "M") | (letters == "V") | (letters == "U")))


def joins(pattern: Pattern) -> Bools:
    """(E,) the edges across which the paper carries on."""
    letters = pattern.assignments
    return np.asarray((pattern.edge_faces.min(axis=1) >= 0) & (letters != "B") & (letters != "C"))


def corner_faces(pattern: Pattern) -> Ints:
    return np.repeat(np.arange(pattern.face_count), np.diff(pattern.face_starts))


def as_complex(pattern: Pattern, points: Floats) -> Complexes:
    shares = (points - pattern.vertices[0]) / pattern.size
    return np.asarray(shares[..., 0] + 1j * shares[..., 1], np.complex128)


def as_points(pattern: Pattern, shares: Complexes) -> Floats:
    return np.asarray(np.stack([shares.real, shares.imag], axis=-1) * pattern.size + pattern.vertices[0])


def reflect(pattern: Pattern, anchor: int | None = None) -> Reflection:
    """The face `anchor`, by default the largest, stays where it is, as does the largest of each loose piece.

    The others are reached across the longest creases, whose directions suffer least from rounding.
    """
    ends = as_complex(pattern, pattern.vertices)[pattern.edges]
    ways = ends[:, 1] - ends[:, 0]
    # The mirror in an edge takes z to spin conj(z) + offset.
    spins = ways / ways.conj()
    mirrors = list(zip(spins.tolist(), (ends[:, 0] - spins * ends[:, 0].conj()).tolist(), strict=True))
    is_fold = folds(pattern).tolist()
    up, turns, shifts = ([value] * pattern.face_count for value in (1, 1 + 0j, 0j))
    for face, parent, edge in spanning_tree(pattern, anchor):
        up[face], turns[face], shifts[face] = up[parent], turns[parent], shifts[parent]
        if is_fold[edge]:
            spin, offset = mirrors[edge]
            if not up[parent]:
                spin, offset = spin.conjugate(), offset.conjugate()
            up[face] = not up[parent]
            turns[face] *= spin
            shifts[face] += turns[parent] * offset
    return Reflection(pattern, np.array(up, bool), np.array(turns, complex), np.array(shifts, complex))


def spanning_tree(pattern: Pattern, anchor: int | None) -> list[tuple[int, int, int]]:
    """Each face, the one before it and the edge between them, along the paths that gather least error."""
    edges = np.flatnonzero(joins(pattern))
    costs = np.where(folds(pattern)[edges], (pattern.size / pattern.edge_lengths[edges]) ** 2, 0)
    neighbours: list[list[tuple[float, int, int]]] = [[] for _ in range(pattern.face_count)]
    for edge, (left, right), cost in zip(
        edges.tolist(), pattern.edge_faces[edges].tolist(), costs.tolist(), strict=True
    ):
        neighbours[left].append((cost, right, edge))
        neighbours[right].append((cost, left, edge))

    tree, reached = [], [False] * pattern.face_count
    for root in ([] if anchor is None else [anchor]) + largest_first(pattern):
        queue = [(0.0, root, -1, -1)]
        while queue:
            total, face, parent, edge = heapq.heappop(queue)
            if reached[face]:
                continue
            reached[face] = True
            if parent >= 0:
                tree.append((face, parent, edge))
            for cost, other, edge in neighbours[face]:
                if not reached[other]:
                    heapq.heappush(queue, (total + cost, other, face, edge))
    return tree


def largest_first(pattern: Pattern) -> list[int]:
    sides = as_complex(pattern, pattern.vertices)[loop_sides(pattern.face_starts, pattern.face_vertices)]
    areas = np.add.reduceat((sides[:, 0].conj() * sides[:, 1]).imag, pattern.face_starts[:-1])
    order: list[int] = np.argsort(-np.minimum(areas, (1 - SAME_AREA) * areas.max()), kind="stable").tolist()
    return order
