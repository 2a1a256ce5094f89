"""Turns the edges inside faces to lie along the rulings of a folded shape.

An edge across a ruling cuts a dent into the surface, which the edges round it must fold back out. So flips
that lessen the sum of length times |angle| lead to the rulings (Dyn, Hormann, Kim and Levin 2001).
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from creaselab_kernels._topology import find_pairs
from creaselab_lattice.measure import triangle_normals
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
        return Quads(self.diagonals[chosen], self.corners[chosen], self.rim[chosen])


def quads_of(mesh: Triangulation, unsettled: Bools | None = None) -> Quads:
    """All, or those with a rim edge between two `unsettled` vertices."""
    diagonals = np.flatnonzero((mesh.assignments == "J") & (mesh.pattern_edges < 0))
    a, b = mesh.edges[diagonals].T
    c, d = (mesh.triangles[side].sum(axis=1) - a - b for side in mesh.edge_triangles[diagonals].T)
    corners = np.column_stack([a, d, b, c])
    if unsettled is not None:
        chosen = (unsettled[a] | unsettled[b]) & (unsettled[c] | unsettled[d])
        diagonals, corners = diagonals[chosen], corners[chosen]
    sides = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 2)
    rim = find_pairs(np.sort(mesh.edges, axis=1), np.sort(sides, axis=1))
    return Quads(diagonals, corners, rim.reshape(-1, 4))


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
    normals = triangle_normals(mesh, positions)
    left, right = mesh.edge_triangles[quads.diagonals].T
    a, d, b, c = positions[quads.corners.T]
    at_b, at_a = cross(d - c, b - c), cross(c - d, a - d)
    crossing = np.hypot(*(mesh.points[quads.corners[:, 1]] - mesh.points[quads.corners[:, 3]]).T)
    gains: Floats = mesh.lengths[quads.diagonals] * np.abs(
        angles_between(normals[left], normals[right], b - a)
    )
    gains -= crossing * np.abs(angles_between(at_b, at_a, d - c))

    for edges, inside, new_normals, axes in zip(
        quads.rim.T,
        (right, right, left, left),
        (at_a, at_b, at_b, at_a),
        (d - a, b - d, c - b, a - c),
        strict=True,
    ):
        outside = normals[mesh.edge_triangles[edges].sum(axis=1) - inside]
        before, after = (
            np.abs(wrapped(angles_between(each, outside, axes) - fraction * mesh.angles[edges]))
            for each in (normals[inside], new_normals)
        )
        resists = (mesh.assignments[edges] != "B") & (mesh.assignments[edges] != "U")
        gains += resists * mesh.lengths[edges] * (before - after)
    return gains


def cross(a: Floats, b: Floats) -> Floats:
    """Of (n, 3) vectors. NumPy's own takes several times as long."""
    (ax, ay, az), (bx, by, bz) = a.T, b.T
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]).T


def angles_between(left: Floats, right: Floats, axes: Floats) -> Floats:
    """The fold angles between normals (n, 3) of any length."""
    sines, cosines = (np.einsum("ij,ij->i", *pair) for pair in ((cross(right, left), axes), (left, right)))
    angles: Floats = np.arctan2(sines, cosines * np.linalg.norm(axes, axis=1))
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
