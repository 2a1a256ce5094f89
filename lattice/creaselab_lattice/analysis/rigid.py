"""The rigid motions that nothing resists, found from forces alone.

A motion leaves the energy alone in every shape exactly when the forces do no work along it in any (Noether).
So the bodies are jolted at random, and the free motions are the null space of their net forces and torques.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from creaselab_lattice.engine.statics import Point
from creaselab_lattice.lattice import Lattice
from creaselab_lattice.solvers.balance import Balance, padded, total
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints
from creaselab_mesh.indexing import components

JOLTS, JOLT_SIZE = 12, 0.02
"""Their size is in radians, and in radii."""
NO_WORK = 1e-13
"""Of the forces at work. Rounding leaves about 1e-16, and a clamp on a wide film may give only 1e-12."""
NO_PART = 1e-7
"""Of a unit vector."""


@dataclass(frozen=True, eq=False)
class RigidMotions(FrozenArrays):
    """Some motions of one body."""

    members: Ints
    """The body's vertices."""
    centre: Floats
    """(3,) m."""
    radius: float
    twists: Floats
    """(k, 6) orthonormal: the speed of the centre, then the rate of turn times the radius."""

    def velocities(self, positions: Floats) -> Floats:
        """(k, N, 4)"""
        arms = (positions[self.members, :3] - self.centre) / self.radius
        return self._spread(self.twists[:, None, :3] + np.cross(self.twists[:, None, 3:], arms), positions)

    def turned(self, forces: Floats) -> Floats:
        """(k, N, 4): how the forces turn when they are carried along."""
        return self._spread(np.cross(self.twists[:, None, 3:], forces[self.members, :3]), forces)

    def applied(self, amounts: Floats, positions: Floats) -> Floats:
        """The positions after a finite screw motion, by `amounts` (k,) in metres."""
        from scipy.linalg import expm

        twist, generator = amounts @ self.twists, np.zeros((4, 4))
        generator[:3] = np.column_stack([np.cross(np.eye(3), twist[3:] / self.radius), twist[:3]])
        motion, moved = expm(generator)[:3], positions.copy()
        arms = positions[self.members, :3] - self.centre
        moved[self.members, :3] = self.centre + arms @ motion[:, :3].T + motion[:, 3]
        return moved

    def where_zero(self, values: Floats, threshold: float) -> RigidMotions:
        """Those combinations of the motions whose `values` (k, ...) come to nothing."""
        if not len(self.twists):
            return self
        table = values.reshape(len(values), -1)
        combinations, sizes, _ = np.linalg.svd(np.pad(table, ((0, 0), (0, 6))), full_matrices=False)
        return replace(self, twists=combinations.T[sizes <= threshold] @ self.twists)

    def slides(self) -> RigidMotions:
        return self.where_zero(self.twists[:, 3:], NO_PART)

    def sparing(self, forces: Floats | None) -> RigidMotions:
        """Those that also leave the potential of constant forces alone."""
        size = 0.0 if forces is None else total(forces[self.members])
        if forces is None or not size:
            return self
        still = self.where_zero(self.turned(forces), NO_PART * size)
        return still.where_zero(still.twists[:, :3] @ forces[self.members, :3].sum(axis=0), NO_PART * size)

    def _spread(self, vectors: Floats, like: Floats) -> Floats:
        spread = np.zeros((len(vectors), len(like), 4))
        spread[:, self.members] = padded(vectors)
        return spread


def free_motions(balance: Balance, point: Point) -> list[RigidMotions]:
    """For each body, the motions that no term resists. Loads are left out."""
    point = point._replace(drive=replace(point.drive, forces=None))
    radius, random = balance.lattice.radius, np.random.default_rng(0)
    bodies = [
        RigidMotions(members, point.positions[members, :3].mean(axis=0), radius, np.eye(6))
        for members in bodies_of(balance.lattice)
    ]
    works, sizes = np.zeros((len(bodies), 6, JOLTS)), np.full(len(bodies), balance.lattice.stiffness * radius)
    for jolt in range(JOLTS):
        positions = point.positions
        for body in bodies:
            positions = body.applied(JOLT_SIZE * radius * random.normal(size=6), positions)
        gradient = balance.statics.evaluate(point.drive, positions, point.angles).gradient
        for number, body in enumerate(bodies):
            works[number, :, jolt] = np.einsum("anc,nc->a", body.velocities(positions), gradient)
            sizes[number] = max(sizes[number], total(gradient[body.members]))
    return [body.where_zero(w, NO_WORK * size) for body, w, size in zip(bodies, works, sizes, strict=True)]


def bodies_of(lattice: Lattice) -> list[Ints]:
    """The sets of vertices that elements join."""
    links = [term.stencil[:, [0, c]] for term in lattice.terms for c in range(term.stencil.shape[1])]
    labels = components(len(lattice.masses), np.concatenate([np.empty((0, 2), int), *links]))
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def independent(rows: Floats, threshold: float) -> Floats:
    """An orthonormal basis of what (k, N, 4) rows span, leaving out parts under `threshold`."""
    if not len(rows):
        return rows
    combinations, sizes, _ = np.linalg.svd(rows.reshape(len(rows), -1), full_matrices=False)
    kept = sizes > threshold
    return np.asarray(np.einsum("ab,anc->bnc", combinations[:, kept] / sizes[kept], rows))
