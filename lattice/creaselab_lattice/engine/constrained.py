"""Linear solves with the Hessian, among the motions that keep a few linear measures of the shape fixed."""

from __future__ import annotations

import numpy as np

from creaselab_lattice.engine.linear import LinearSolver
from creaselab_lattice.engine.statics import Point
from creaselab_mesh.arrays import Floats


class Constraints:
    """A step s keeps `rows` . s = 0, and forces along `reactions` keep it so. Both are (k, N, 4)."""

    def __init__(self, rows: Floats, reactions: Floats | None = None) -> None:
        self.rows = orthonormal(rows)
        self.reactions = self.rows if reactions is None else orthonormal(reactions)

    def __len__(self) -> int:
        return len(self.rows)

    def unresisted(self, forces: Floats) -> Floats:
        """What is left of `forces` when the reactions have taken what they can."""
        return without(self.reactions, forces)


class ConstrainedSolver:
    """By the Schur complement, so that the matrix stays sparse."""

    def __init__(self, linear: LinearSolver) -> None:
        self._linear = linear

    def linearise(self, point: Point, constraints: Constraints, *, exact: bool) -> None:
        self._linear.linearise(point, exact=exact)
        self._constraints = constraints

    def shift(self, shifts: Floats) -> bool:
        """Adds `shifts` (N,) along the diagonal. False if some allowed motion then has negative stiffness."""
        return self.shift_indefinite(shifts) == 0 if len(self._constraints) else self._linear.shift(shifts)

    def shift_indefinite(self, shifts: Floats) -> int | None:
        """Counts those motions, where reactions lie along the rows. None if the matrix is singular."""
        negatives = self._linear.shift_indefinite(shifts)
        if negatives is None or not len(self._constraints):
            return negatives
        responses = np.array([self._linear.solve(reaction) for reaction in self._constraints.reactions])
        schur = np.einsum("anc,bnc->ab", self._constraints.rows, responses)
        if not np.isfinite(schur).all() or np.linalg.slogdet(schur).sign == 0:
            return None
        self._remedies = np.einsum("anc,ab->bnc", responses, np.linalg.inv(schur))
        return max(0, negatives - int((np.linalg.eigvalsh(schur + schur.T) < 0).sum()))

    def solve(self, right_side: Floats) -> Floats:
        if not len(self._constraints):
            return self._linear.solve(right_side)
        rows, free = self._constraints.rows, self._linear.solve(self._constraints.unresisted(right_side))
        # A nearly singular matrix leaves the rounding of a large difference, which the projection removes.
        return without(rows, free - combined(self._remedies, measures(rows, free)))


def measures(rows: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("anc,nc->a", rows, vectors))


def combined(rows: Floats, amounts: Floats) -> Floats:
    return np.asarray(np.einsum("anc,a->nc", rows, amounts))


def without(rows: Floats, vectors: Floats) -> Floats:
    """`rows` are orthonormal."""
    return vectors - combined(rows, measures(rows, vectors))


def orthonormal(rows: Floats) -> Floats:
    """By Gram and Schmidt, so that a vertex that no row touches stays untouched. Rows are independent."""
    basis = np.array(rows)
    for count, row in enumerate(basis):
        row[:] = without(basis[:count], row)
        row /= np.sqrt((row**2).sum())
    return basis
