"""How the sheet's slope across each side of a triangle differs from the triangle's own.

These three *tilts* give the triangle's curvature, as in Morley's element. There the slopes are unknowns; here
they are weighted sums of nearby vertices. Bending converges on any mesh, since the two triangles at an edge
agree on its slope, and the slope is exact wherever the curvature is constant.

A symmetric tensor is the vector (xx, yy, sqrt(2) xy). Side 3 t + c runs from corner c of triangle t onwards.
"""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats, Ints

RIDGE = 1e-2
"""Keeps the fit of curvature bounded where the bends round an edge don't determine it."""


class Sides:
    """The sides of a mesh's triangles. One is joined to its twin, or clamped, or else free to turn."""

    def __init__(self, mesh: Triangulation, joined: Bools, clamped: Bools, rigidity: Floats) -> None:
        """`joined` and `clamped` are (E,), and `rigidity` is each triangle's resistance to bending."""
        self.tails = mesh.triangles.ravel()
        numbers = np.arange(len(self.tails))
        self.onward, self.back = (numbers.reshape(-1, 3)[:, turn].ravel() for turn in ([1, 2, 0], [2, 0, 1]))
        self.areas, self.rigidity = np.repeat(mesh.areas, 3), np.repeat(rigidity, 3)
        self.spans: Floats = (mesh.points[self.tails[self.onward]] - mesh.points[self.tails]).T.copy()
        self.lengths: Floats = np.hypot(*self.spans)
        self.heights = 2 * self.areas / self.lengths

        owners = mesh.edge_triangles
        sides = 3 * owners + (mesh.triangles[owners] == mesh.edges[:, :, None]).argmax(axis=2)
        self.of_edges: Ints = sides
        """(E, 2) the sides left and right of each edge. The right one means nothing on a border."""
        left, right = sides[joined & ~clamped & (owners[:, 1] >= 0)].T
        self.twins = numbers.copy()
        """A side that is not joined is its own twin."""
        self.twins[left], self.twins[right] = right, left
        self.joined = self.twins != numbers
        self.clamped = np.zeros(len(numbers), bool)
        self.clamped[sides[clamped][owners[clamped] >= 0]] = True
        self.free = ~self.joined & ~self.clamped

    @cached_property
    def across(self) -> Floats:
        """(3, 3 T) n n^T, of each side's normal."""
        x, y = self.spans / self.lengths
        return np.array([y * y, x * x, -math.sqrt(2) * x * y])

    @cached_property
    def exact_tilts(self) -> Floats:
        """(3, 3 T) each side's tilt, for a unit of each component of a constant curvature."""
        (ax, ay), (bx, by) = self.spans[:, self.onward], self.spans[:, self.back]
        return np.asarray(
            np.array([ax * bx, ay * by, (ax * by + ay * bx) / math.sqrt(2)]) / (-2 * self.heights)
        )

    @cached_property
    def tips(self) -> Ints:
        """(3 T,) the vertex beyond each side, or else the one that faces it."""
        return np.asarray(self.tails[self.back[self.twins]])

    @cached_property
    def bends(self) -> Floats:
        """(4, 3 T) the jump in slope at each side, as weights of its tail, head, facing vertex and tip."""
        facing = 1 / self.heights
        tail = facing * (self.spans * self.spans[:, self.onward]).sum(axis=0) / self.lengths**2
        head = -facing - tail
        bends = np.array([tail + self.beyond(head), head + self.beyond(tail), facing, self.beyond(facing)])
        return np.asarray(bends * ~self.free)

    @cached_property
    def around(self) -> Ints:
        """(5, 3 T) each side, the other two of its triangle, and the other two of its twin's."""
        twins = self.twins
        return np.array([np.arange(len(twins)), self.onward, self.back, self.onward[twins], self.back[twins]])

    def beyond(self, values: Floats) -> Floats:
        """The twins' values, or zero."""
        return np.asarray(values.take(self.twins, axis=-1) * self.joined)


def bend_shares(sides: Sides, moduli: Floats, tolerance: float) -> Floats:
    """(5, 3 T) each side's tilt, as weights of the bends `around` it.

    Two triangles share the bend between them as they give way: by their heights, over their rigidity.
    That is exact only where they make a parallelogram. What it misses is linear in the curvature, which is
    fitted to the five bends. A miss under `tolerance` of a typical tilt is left alone.
    """
    give = sides.heights / sides.rigidity
    shares = np.zeros((5, len(give)))
    shares[0] = give / (give + sides.beyond(give))
    if math.isinf(tolerance):
        return shares

    # Each of these is for a unit of each component of curvature.
    bends = sides.exact_tilts + sides.beyond(sides.exact_tilts)
    misses = sides.exact_tilts - shares[0] * bends

    even = sides.rigidity == sides.rigidity[sides.twins]
    wrong = (misses**2).sum(axis=0) > tolerance**2 * sides.heights * sides.heights[sides.twins] / 4
    chosen = np.flatnonzero(wrong & even & (sides.twins > np.arange(len(even))))
    near, twins = sides.around[:, chosen], sides.twins[chosen]

    # A free side has no bend to fit, but it is known to carry no moment.
    seen = np.where(sides.free, moduli @ sides.across * sides.heights / 2, bends)[:, near]
    trust = (even * sides.lengths / (sides.heights + sides.beyond(sides.heights)))[near]
    normal = np.einsum("aoe,boe->abe", seen * trust, seen)
    normal += np.eye(3)[:, :, None] * RIDGE * (sides.areas[chosen] + sides.areas[twins])
    weights = np.einsum("aoe,ae->oe", seen, solve_each(normal, misses[:, chosen])) * trust * ~sides.free[near]
    shares[:, chosen] += weights
    shares[:, twins] -= weights[[0, 3, 4, 1, 2]]
    return shares


def solve_each(matrices: Floats, vectors: Floats) -> Floats:
    """Symmetric (3, 3, n) and (3, n), by Cramer's rule, far quicker than a call of LAPACK for each."""
    adjugate = np.cross(matrices[[1, 2, 0]], matrices[[2, 0, 1]], axis=1)
    return np.asarray((adjugate * vectors).sum(axis=1) / (adjugate[0] * matrices[0]).sum(axis=0))


def patches(sides: Sides) -> Ints:
    """(T, 12) each triangle's corners, the tips beyond its sides, and two more beyond each neighbour."""
    farther = sides.tips[sides.around[3:].T]
    return np.hstack([sides.tails.reshape(-1, 3), sides.tips.reshape(-1, 3), farther.reshape(-1, 6)])


def tilts(sides: Sides, shares: Floats) -> Floats:
    """(T, 3, 12) each triangle's three tilts, as weights of the vertices of its patch."""
    parts = (shares * sides.bends.take(sides.around, axis=1)).reshape(4, 5, -1, 3)
    found = np.zeros((3, 12, parts.shape[2]))
    for side in range(3):
        a, b, c = ((side + turn) % 3 for turn in range(3))
        tip, far = 3 + a, 6 + 2 * a
        hinges = (a, b, c, tip), (b, c, a, 3 + b), (c, a, b, 3 + c), (a, tip, b, far), (tip, b, a, far + 1)
        for hinge, places in enumerate(hinges):
            for part, place in zip(parts[:, hinge, :, side], places, strict=True):
                found[side, place] += part
    return found.transpose(2, 0, 1)
