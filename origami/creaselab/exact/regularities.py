"""The angle rules of a pattern, and what else nearly holds on its flat sheet, as equations.

Points are complex numbers, in shares of the sheet's size. `noise` is a coordinate's typical drift.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from creaselab.exact.projection import NEARLY_EXACT, Equations, linear, slopes_of
from creaselab.flat.reflection import Complexes
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.foldability import SORTING_STRIDE
from creaselab_mesh.indexing import best_of_groups, components, following_corners
from creaselab_mesh.pattern import Pattern, find_pairs

REACHES = (5.0, 10.0, 20.0)
"""Multiples of the noise within which something may count as meant."""
STRAYS = 0.02
"""Near misses are meant only if no more than this share of their number lie just beyond them."""
WIDEST_MISS = math.radians(4)
"""A line too short to tell its direction within this says nothing."""
COMMON_STEP, FINEST_STEP = math.radians(45), math.radians(3.75)
TURN_ORDERS = (12, 8, 6, 5, 4, 3, 2)
MIRRORS_TRIED = 32
SYMMETRIC_SHARE = 0.8
"""Of the edges, which must have an image."""


@dataclass(frozen=True, eq=False)
class Angles:
    """Sums of edges' directions that are to equal their targets, give or take half turns."""

    edges: Ints
    """(E, 2)"""
    sums: sparse.csr_array
    """(m, E)"""
    targets: Floats
    """(m,) radians."""

    def misses(self, points: Complexes) -> Floats:
        """(m,) radians."""
        directions = np.angle(points[self.edges[:, 1]] - points[self.edges[:, 0]])
        return np.asarray(off_multiple(self.sums @ directions - self.targets, math.pi))

    def __call__(self, points: Complexes) -> tuple[Floats, sparse.csr_array]:
        """Each residual is about the least movement that would mend it alone."""
        turning = 1j / (points[self.edges[:, 1]] - points[self.edges[:, 0]]).conj()
        slopes = self.sums @ slopes_of(turning[:, None] * (-1, 1), self.edges, len(points))
        scales = 1 / np.sqrt(slopes.power(2).sum(axis=1))
        slopes.data *= np.repeat(scales, np.diff(slopes.indptr))
        return scales * self.misses(points), slopes

    def only(self, kept: Bools) -> Angles:
        return Angles(self.edges, self.sums[np.flatnonzero(kept)], self.targets[kept])

    def nearly_holding(self, points: Complexes, noise: float) -> Angles:
        distances = np.where(abs(self.misses(points)) < WIDEST_MISS, abs(self(points)[0]), np.inf)
        return self.only(meant(distances, noise))


def off_multiple(angles: Floats | float, step: float) -> Floats:
    return np.asarray(angles - step * np.round(angles / step))


def meant(distances: Floats, noise: float) -> Bools:
    """Which misses are drift. Those of chance are spread evenly, so they leave no clear stretch beyond."""
    for reach in noise * np.array(REACHES):
        near = distances <= reach
        if (~near & (distances <= 2 * reach)).sum() <= STRAYS * (near & (distances > NEARLY_EXACT)).sum():
            return np.asarray(near)
    return distances <= NEARLY_EXACT


def angles_of(
    pattern: Pattern, edges: Ints, weights: tuple[int, ...], targets: Floats | float = 0.0
) -> Angles:
    """A sum for each row of `edges` (m, k)."""
    starts = len(weights) * np.arange(len(edges) + 1)
    values = np.tile(np.array(weights, float), len(edges))
    sums = sparse.csr_array((values, edges.ravel(), starts), (len(edges), len(pattern.edges)))
    return Angles(pattern.edges, sums, np.zeros(len(edges)) + targets)


def spokes(pattern: Pattern, points: Complexes, chosen: Bools) -> tuple[Ints, Floats, Ints]:
    """The `chosen` (E, 2) ends of edges, counterclockwise round each vertex in turn: their edges,
    keys that rise with their vertices and directions, and where each vertex's begin."""
    sides, ends = np.flatnonzero(chosen), pattern.edges.ravel()
    keys = SORTING_STRIDE * ends[sides] + np.angle(points[ends[sides ^ 1]] - points[ends[sides]])
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(ends[sides[order]], prepend=-1))
    return sides[order] // 2, keys[order], np.append(firsts, len(sides))


def kawasaki(pattern: Pattern, points: Complexes, creases: Bools) -> Angles:
    """`creases` (E, 2) are the ends of folds at the vertices that are to fold flat, of even degree."""
    edges, _, starts = spokes(pattern, points, creases)
    signs = 1.0 - 2 * (np.arange(len(edges)) % 2)
    sums = sparse.csr_array((signs, edges, starts), (len(starts) - 1, len(pattern.edges)))
    return Angles(pattern.edges, sums, np.zeros(len(starts) - 1))


def equal_sectors(pattern: Pattern, points: Complexes, creases: Bools) -> Angles:
    """Neighbouring sectors, whose creases fold onto each other."""
    edges, _, starts = spokes(pattern, points, creases)
    following = following_corners(starts)
    triples = np.column_stack([edges, edges[following], edges[following[following]]])
    return angles_of(pattern, triples[triples[:, 0] != triples[:, 2]], (1, -2, 1))


def straight_lines(pattern: Pattern, points: Complexes, chosen: Bools) -> Angles:
    """Each chosen edge with the one that most nearly carries it on, at each end."""
    edges, keys, starts = spokes(pattern, points, np.column_stack([chosen, chosen]))
    # Of two opposite spokes, one points downwards, and its key is half a turn less than the other's.
    beyond = np.searchsorted(keys, keys + math.pi)[:, None] + (-1, 0)
    rows, others = np.repeat(np.arange(len(keys)), 2), np.minimum(beyond, len(keys) - 1).ravel()
    fans = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    bends = abs(keys[others] - keys[rows] - math.pi)
    near = np.flatnonzero((fans[rows] == fans[others]) & (bends < WIDEST_MISS))
    best = near[best_of_groups(rows[near], bends[near])]
    return angles_of(pattern, edges[np.column_stack([rows[best], others[best]])], (1, -1))


def exact_border(pattern: Pattern, points: Complexes) -> Equations:
    """A border that runs exactly in a regular direction has not drifted: its vertices only slide along it."""
    ends = pattern.edges[pattern.assignments == "B"]
    ways = points[ends[:, 1]] - points[ends[:, 0]]
    exact = abs(off_multiple(np.angle(ways), FINEST_STEP)) < NEARLY_EXACT
    vertices, normals = ends[exact].ravel(), np.repeat(1j * ways[exact] / abs(ways[exact]), 2)
    return linear(normals[:, None], vertices[:, None], (normals.conj() * points[vertices]).real)


def upright(pattern: Pattern, points: Complexes, noise: float) -> float:
    """The direction from which others are counted: the x axis, unless the sheet is turned from it."""
    ends = points[pattern.edges[pattern.assignments == "B"]]
    ways = ends[:, 1] - ends[:, 0]
    direction = float(np.angle(ways[abs(ways).argmax()]))
    # A short piece of the border is too noisy alone, so every edge that runs nearly with it has a say.
    ways = points[pattern.edges[:, 1]] - points[pattern.edges[:, 0]]
    for reach in (2 * REACHES[0], REACHES[0]):
        misses = off_multiple(np.angle(ways) - direction, COMMON_STEP)
        near = (abs(misses * ways) <= reach * noise) & (abs(misses) < WIDEST_MISS)
        direction += float(np.average(misses[near], weights=abs(ways[near]) ** 2)) if near.any() else 0
    is_square = abs(off_multiple(direction, 2 * COMMON_STEP)) < 2 * REACHES[0] * noise
    return 0.0 if is_square else direction


def regular_directions(
    pattern: Pattern, points: Complexes, noise: float, base: float, steps: tuple[float, ...]
) -> Angles:
    """The lines that nearly run at a multiple of one of the steps from `base`.

    A line that is straight by now tells its direction over its whole length. Each direction is judged apart.
    """
    drawn = pattern.assignments != "J"
    pairs = straight_lines(pattern, points, drawn)
    links = pairs.sums.indices.reshape(-1, 2)[abs(pairs(points)[0]) <= NEARLY_EXACT]
    ways, lines = points[pattern.edges[:, 1]] - points[pattern.edges[:, 0]], components(len(drawn), links)
    edges = best_of_groups(lines, -abs(ways))
    edges = edges[drawn[edges]]
    directions = np.angle(ways[edges]) - base
    choices = np.array([off_multiple(directions, step) for step in steps])
    misses = choices[abs(choices).argmin(axis=0), np.arange(len(edges))]
    distances = abs(misses) * np.bincount(lines, abs(ways))[lines[edges]] / math.sqrt(2)
    distances[abs(misses) > WIDEST_MISS] = np.inf
    kinds = np.round((directions - misses) / FINEST_STEP).astype(int) % round(math.pi / FINEST_STEP)
    kept = np.zeros(len(edges), bool)
    for kind in np.unique(kinds):
        kept[kinds == kind] = meant(distances[kinds == kind], noise)
    return angles_of(pattern, edges[kept, None], (1,), (base + directions - misses)[kept])


def turn_symmetry(pattern: Pattern, points: Complexes, noise: float) -> Equations | None:
    around = centred(pattern, points)
    for order in TURN_ORDERS:
        turn = complex(np.exp(2j * math.pi / order))
        if (matched := matched_edges(pattern, around, turn * around, noise)) is not None:
            return same_spans(matched, turn, mirrored=False)
    return None


def mirror_symmetry(pattern: Pattern, points: Complexes, noise: float, base: float) -> Equations | None:
    """One mirror: with the turns, it makes all the others."""
    around = centred(pattern, points)
    furthest = around[np.argsort(-abs(around))[:MIRRORS_TRIED]]
    for image in furthest[abs(furthest) > abs(furthest[0]) - REACHES[1] * noise]:
        spin = np.exp(1j * np.angle(image * furthest[0]))
        if (matched := matched_edges(pattern, around, spin * around.conj(), noise)) is not None:
            axis = float(np.angle((around[matched[:, :2]] * around[matched[:, 2:]]).sum())) / 2
            if abs(miss := float(off_multiple(axis - base, FINEST_STEP))) < REACHES[1] * noise:
                axis -= miss
            return same_spans(matched, complex(np.exp(2j * axis)), mirrored=True)
    return None


def centred(pattern: Pattern, points: Complexes) -> Complexes:
    ends = points[pattern.edges[pattern.assignments == "B"]]
    return np.asarray(points - np.average(ends.mean(axis=1), weights=abs(ends[:, 1] - ends[:, 0])))


def matched_edges(pattern: Pattern, points: Complexes, images: Complexes, noise: float) -> Ints | None:
    """(n, 4) the ends of edges and of their images, if most have one."""
    distances, twins = map(np.asarray, KDTree(planar(points)).query(planar(images)))
    edges = pattern.edges[pattern.assignments != "J"]
    found = find_pairs(np.sort(edges), np.sort(twins[edges])) >= 0
    found &= (distances <= REACHES[1] * noise)[edges].all(axis=1)
    return np.hstack([edges, twins[edges]])[found] if found.mean() >= SYMMETRIC_SHARE else None


def same_spans(matched: Ints, spin: complex, mirrored: bool) -> Equations:
    """Each image spans what its edge does, turned or mirrored. So the centre need not be known."""
    rows = []
    for axis in (1, 1j):
        own = spin * np.conj(axis) if mirrored else np.conj(spin) * axis
        rows.append(np.tile(np.array([own, -own, -axis, axis]) / 2, (len(matched), 1)))
    return linear(np.vstack(rows), np.vstack([matched, matched]))


def planar(points: Complexes) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)
