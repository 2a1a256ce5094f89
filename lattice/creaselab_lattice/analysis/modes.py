"""The softest motions of a shape, from the exact Hessian and the lumped masses."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.analysis.rigid import NO_PART, free_motions, independent
from creaselab_lattice.engine.constrained import Constraints
from creaselab_lattice.engine.statics import Point
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.solvers.balance import Balance, padded
from creaselab_lattice.solvers.equilibrium import DAMPING_AFTER_REFUSAL
from creaselab_mesh.arrays import Floats, FrozenArrays
from creaselab_mesh.errors import InputError

FIRST_SHIFT, SHIFT_TRIES = 1e-3, 40
"""The first is a share of the lattice's stiffness."""
DENSE_SIZE = 150
"""Up to this many coordinates, the whole spectrum is quicker than Lanczos's method."""
IDLE = 1e-11
"""A vertex has no part in a direction where it feels under this share of its greatest force."""
MODE_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class Modes(FrozenArrays):
    """The softest first."""

    eigenvalues: Floats
    """(k,) 1/s^2: the squares of the angular frequencies, negative for an unstable motion."""
    shapes: Floats
    """(k, N, 3) each with a root mean square by mass of 1."""

    @property
    def frequencies(self) -> Floats:
        """(k,) Hz. For an unstable motion, minus its rate of growth over 2 pi."""
        return np.asarray(np.sign(self.eigenvalues) * np.sqrt(np.abs(self.eigenvalues)) / math.tau)


def softest_modes(
    lattice: Lattice, state: State, drive: Drive, count: int, held: Floats | None = None
) -> Modes:
    """Up to `count` modes about an equilibrium, rigid motions left out. `held` (N, 3) is a load whose
    displacement is held. Constant loads stiffen or soften a shape through the stresses that it has."""
    if count < 1:
        raise InputError(f"the number of modes must be at least 1, not {count}")
    balance = Balance(Cpu(), lattice, state, drive)
    point = balance.statics.start(state, drive)
    rows = rigid_rows(balance, point)
    if held is not None:
        rows = independent(np.concatenate([rows, padded(held)[None] / np.linalg.norm(held)]), NO_PART)
    return lowest_modes(balance, point, Constraints(rows), count)


def rigid_rows(balance: Balance, point: Point) -> Floats:
    """Constraints that leave no momentum in the free rigid motions."""
    bodies = [body.sparing(point.drive.forces) for body in free_motions(balance, point)]
    velocities = np.concatenate([body.velocities(point.positions) for body in bodies])
    momenta = np.einsum("ncd,and->anc", moving_directions(balance), velocities) * balance.shares[:, None]
    return independent(momenta, NO_PART * float(np.linalg.norm(balance.shares)))


def moving_directions(balance: Balance) -> Floats:
    """(N, 4, 4) projections that drop the directions in which no term touches a vertex, as with a grip."""
    _, sizes, directions = np.linalg.svd(balance.responses.transpose(1, 0, 2), full_matrices=False)
    return np.asarray(np.einsum("nkc,nk,nkd->ncd", directions, sizes > IDLE * sizes[:, :1], directions))


def lowest_modes(
    balance: Balance, point: Point, constraints: Constraints, count: int, tolerance: float = MODE_TOLERANCE
) -> Modes:
    """By shifting until the matrix is definite, and inverting. `balance` is on the CPU."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    lattice, linear = balance.lattice, balance.linear
    linear.linearise(point, constraints, exact=True)
    shift = FIRST_SHIFT * lattice.stiffness
    massless = np.where(balance.shares > 0, 0, balance.neutral)
    for _ in range(SHIFT_TRIES):
        if linear.shift(shift * balance.shares + massless):
            break
        shift *= DAMPING_AFTER_REFUSAL
    else:
        raise InputError("the shape has no finite stiffness, so it has no modes")
    # Away from the lowest eigenvalue, so that it does not dwarf the others.
    shift *= 2
    linear.shift(shift * balance.shares + massless)
    roots = moving_directions(balance)[:, :, :3] * np.sqrt(balance.shares)[:, None, None]

    def response(vector: Floats) -> Floats:
        return linear.solve(np.einsum("ncd,nd->nc", roots, vector.reshape(-1, 3)))

    def inverse(vector: Floats) -> Floats:
        return np.asarray(np.einsum("ncd,nc->nd", roots, response(vector)).ravel())

    size = 3 * len(roots)
    if size <= max(DENSE_SIZE, 2 * count + 1):
        values, vectors = np.linalg.eigh([inverse(unit) for unit in np.eye(size)])
    else:
        start = inverse(np.random.default_rng(0).normal(size=size))
        operator = LinearOperator((size, size), inverse, dtype=float)
        values, vectors = eigsh(operator, count, which="LA", v0=start, tol=tolerance)
    available = int(np.einsum("ncc->n", moving_directions(balance)).round() @ (balance.shares > 0))
    order = np.argsort(-values)[: max(0, min(count, available - len(constraints)))]
    shapes = np.array([response(vectors[:, n]) for n in order]).reshape(len(order), len(roots), 4)
    for shape in shapes:
        shape /= balance.size(shape) * np.sign(shape.flat[np.abs(shape).argmax()])
    return Modes((1 / values[order] - shift) / lattice.masses.sum(), shapes[..., :3])
