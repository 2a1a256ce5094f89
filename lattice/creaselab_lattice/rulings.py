"""Turns the edges inside faces to lie along the rulings of a folded shape.

An edge across a ruling cuts a dent into the surface, which the edges round it must fold back out. So flips
that lessen the sum of length times |angle| lead to the rulings (Dyn, Hormann, Kim and Levin 2001).
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from creaselab_kernels._topology import find_pairs
from creaselab_lattice.measure import cross, dot, triangle_normals
from creaselab_lattice.triangulate import sides_of
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats, Ints

THINNEST = 0.1
"""Height over longest side. A flip makes no triangle thinner than this, unless it replaces a thinner one."""
LEAST_GAIN = 1e-5
"""Radians times the sheet's diagonal. Flat paper keeps its edges."""
MOST_ROUNDS = 12


def follow_rulings(mesh: Triangulation, positions: Floats, fraction: float) -> Triangulation:
    """The same points and lines, with other `J` edges. `positions` is the fold at `fraction`."""
    unsettled = np.ones(len(mesh.points), bool)
    for _ in range(MOST_ROUNDS):
        quads = quads_of(mesh, unsettled)
        quads = quads.only(flippable(mesh.points, quads))
        gains = flip_gains(mesh, positions, fraction, quads)
        worthwhile = gains > LEAST_GAIN * mesh.diagonal
        if not worthwhile.any():
            break
        quads = quads.only(worthwhile)
        mesh = flipped(mesh, best_apart(quads, gains[worthwhile], len(mesh.edges)))
        # A flip changes the gains of the quads that have one of its edges, and of no others.
        unsettled[:] = False
        unsettled[quads.corners] = True
    return mesh


@dataclass(frozen=True, eq=False)
class Quads:
    """Pairs of triangles (a, b, c) and (b, a, d), which a flip turns into (c, d, b) and (d, c, a)."""

    diagonals: Ints
    """(n,) the edge from a to b."""
    corners: Ints
    """(n, 4) a, d, b, c: counterclockwise."""
    rim: Ints
    """(n, 4) the edge from each corner to the next."""

    def only(self, chosen: Bools) -> Quads:
        return Quads(*(each.compress(chosen, axis=0) for each in (self.diagonals, self.corners, self.rim)))


def quads_of(mesh: Triangulation, unsettled: Bools | None = None) -> Quads:
    """All, or those with a rim edge between two `unsettled` vertices."""
    diagonals = np.flatnonzero((mesh.assignments == "J") & (mesh.pattern_edges < 0))
    (a, b), (c, d) = mesh.edges.take(diagonals, axis=0).T, mesh.tips.take(diagonals, axis=1)
    corners = np.column_stack([a, d, b, c])
    if unsettled is not None:
        chosen = (unsettled[a] | unsettled[b]) & (unsettled[c] | unsettled[d])
        diagonals, corners = diagonals[chosen], corners.compress(chosen, axis=0)
    rim = find_pairs(rising(*mesh.edges.T), rising(corners.ravel(), corners[:, [1, 2, 3, 0]].ravel()))
    return Quads(diagonals, corners, rim.reshape(-1, 4))


def rising(a: Ints, b: Ints) -> Ints:
    return np.column_stack([np.minimum(a, b), np.maximum(a, b)])


def flippable(points: Floats, quads: Quads) -> Bools:
    a, d, b, c = (points[:, 0] + 1j * points[:, 1])[quads.corners.T]

    def fatness(p: Floats, q: Floats, r: Floats) -> Floats:
        longest = np.maximum(np.maximum(abs(q - p), abs(r - q)), abs(p - r))
        ratios: Floats = ((q - p).conj() * (r - p)).imag / longest**2
        return ratios

    before = np.minimum(fatness(a, b, c), fatness(b, a, d))
    allowed: Bools = np.minimum(fatness(c, d, b), fatness(d, c, a)) > np.minimum(before, THINNEST)
    return allowed


def flip_gains(mesh: Triangulation, positions: Floats, fraction: float, quads: Quads) -> Floats:
    """How much each flip lessens the sum of length times miss of angle, over its five edges."""
    normals = triangle_normals(mesh, positions).T
    left, right = mesh.edge_triangles.take(quads.diagonals, axis=0).T
    on_left, on_right = normals.take(left, axis=1), normals.take(right, axis=1)
    a, d, b, c = positions.T.take(quads.corners.T, axis=1).swapaxes(0, 1)
    at_b, at_a = cross(d - c, b - c), cross(c - d, a - d)
    crossing = np.hypot(*np.subtract(*mesh.points.take(quads.corners.T[1::2], axis=0)).T)
    gains: Floats = mesh.lengths[quads.diagonals] * np.abs(angles_between(on_left, on_right, b - a))
    gains -= crossing * np.abs(angles_between(at_b, at_a, d - c))

    resists, both_sides = (
        (mesh.assignments != "B") & (mesh.assignments != "U"),
        np.add(*mesh.edge_triangles.T),
    )
    for edges, inside, old_and_new, axes in zip(
        quads.rim.T,
        (right, right, left, left),
        ((on_right, at_a), (on_right, at_b), (on_left, at_b), (on_left, at_a)),
        (d - a, b - d, c - b, a - c),
        strict=True,
    ):
        outside, targets = normals.take(both_sides[edges] - inside, axis=1), fraction * mesh.angles[edges]
        before, after = (
            np.abs(wrapped(angles_between(each, outside, axes) - targets)) for each in old_and_new
        )
        gains += resists[edges] * mesh.lengths[edges] * (before - after)
    return gains


def angles_between(left: Floats, right: Floats, axes: Floats) -> Floats:
    """The fold angles between normals (3, n) of any length."""
    angles: Floats = np.arctan2(dot(cross(right, left), axes), dot(left, right) * np.sqrt(dot(axes, axes)))
    return angles


def wrapped(angles: Floats) -> Floats:
    return (angles + np.pi) % (2 * np.pi) - np.pi


def best_apart(quads: Quads, gains: Floats, edge_count: int) -> Quads:
    """Those that gain more than any other with which they share an edge, so that their gains add up."""
    ranks = np.argsort(np.argsort(gains, kind="stable"))[:, None]
    edges, best = np.column_stack([quads.diagonals, quads.rim]), np.zeros(edge_count, int)
    np.maximum.at(best, edges, ranks)
    return quads.only(np.asarray((best[edges] == ranks).all(axis=1)))


def flipped(mesh: Triangulation, quads: Quads) -> Triangulation:
    triangles, edges = mesh.triangles.copy(), mesh.edges.copy()
    left, right = mesh.edge_triangles[quads.diagonals].T
    triangles[left], triangles[right] = quads.corners[:, [3, 1, 2]], quads.corners[:, [1, 3, 0]]
    edges[quads.diagonals] = quads.corners[:, [3, 1]]
    beside = find_pairs(sides_of(triangles), np.hstack([edges, edges[:, ::-1]]).reshape(-1, 2)) // 3
    return replace(mesh, triangles=triangles, edges=edges, edge_triangles=beside.reshape(-1, 2))
