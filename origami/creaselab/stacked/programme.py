"""Sparse least squares with one-sided limits, by a primal-dual interior-point method.

After Mehrotra, "On the implementation of a primal-dual interior point method" (1992). Every limit may give way
at a price, so there is always an answer, and the limits that gave way show what is in conflict.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from creaselab_kernels import _cpu
from creaselab_kernels._cholesky import Cholesky
from creaselab_mesh.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_ITERATIONS = 70
TO_THE_BOUNDARY = 0.99
"""The share of the way to the nearest limit that a step may go."""
CENTRED = 0.3
"""It is done when a whole step leaves each limit's force times its slack this near to its pressure."""
ROUNDING = 1e-13
"""The share of the diagonal that is added to it, against rounding."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Weighted sums of a few unknowns each."""

    columns: Ints
    """(R, k)"""
    weights: Floats
    """(R, k)"""

    def __len__(self) -> int:
        return len(self.columns)

    def of(self, unknowns: Floats) -> Floats:
        return np.asarray(np.einsum("rk,rk->r", self.weights, unknowns[self.columns]))

    def matrix(self, size: int) -> csr_array:
        from scipy.sparse import csr_array

        starts = np.arange(len(self) + 1) * self.columns.shape[1]
        return csr_array((self.weights.ravel(), self.columns.ravel(), starts), shape=(len(self), size))


@dataclass(frozen=True, eq=False)
class Springs:
    """Each has the energy stiffness (row - rest)^2 / 2."""

    rows: Rows
    stiffness: Floats | float
    rest: Floats | float = 0.0


@dataclass(frozen=True, eq=False)
class Limits:
    """Each row should be over `least`."""

    rows: Rows
    least: Floats | float
    strength: Floats | float
    """The force at which it gives way."""
    pressure: Floats | float
    """It pushes with this over its slack, however large that is."""


def staying(size: int, stiffness: float) -> Springs:
    """Weak springs on all the unknowns, so that a free body does not drift."""
    return Springs(Rows(np.arange(size)[:, None], np.ones((size, 1))), stiffness / size)


class NormalEquations:
    """Factorises sums of weight x row^T row. Three unknowns in a row share a block."""

    def __init__(self, size: int, groups: Sequence[Rows]) -> None:
        from scipy.sparse import csc_array

        self._size, self._blocks = size, -(-size // 3)
        lows, highs, products, counts = [], [], [], []
        for rows in groups:
            first, second = np.triu_indices(rows.columns.shape[1])
            a, b = rows.columns[:, first], rows.columns[:, second]
            twice = 1 + ((a == b) & (first != second))
            lows.append(np.minimum(a, b).ravel())
            highs.append(np.maximum(a, b).ravel())
            products.append((rows.weights[:, first] * rows.weights[:, second] * twice).ravel())
            counts.append(np.full(len(rows), len(first)))
        low, high = np.concatenate(lows).astype(np.int64), np.concatenate(highs)
        keys = np.r_[np.arange(self._blocks) * (self._blocks + 1), low // 3 * self._blocks + high // 3]
        keys, places = np.unique(keys, return_inverse=True)
        self._diagonal, places = places[: self._blocks], places[self._blocks :]
        self._sum = csc_array(
            (np.concatenate(products), 9 * places + 3 * (low % 3) + high % 3, np.r_[0, np.concatenate(counts)].cumsum()),
            shape=(9 * len(keys), sum(map(len, groups))),
        )
        starts = np.append(self._diagonal, len(keys)).astype(np.int32)
        self._cholesky = Cholesky(starts, (keys % self._blocks).astype(np.int32), _cpu.builds()[0])

    def factorise(self, weights: Floats) -> bool:
        blocks = (self._sum @ weights).reshape(-1, 3, 3)
        own = blocks[self._diagonal]
        own += np.triu(own, 1).transpose(0, 2, 1)
        diagonal = np.einsum("nii->ni", own)
        diagonal[:] = np.where(diagonal > 0, diagonal * (1 + ROUNDING), 1)
        blocks[self._diagonal] = own
        return self._cholesky.factorise(blocks, np.zeros(self._blocks))

    def solve(self, right_side: Floats) -> Floats:
        padded = np.zeros((self._blocks, 4))
        padded[:, :3] = np.append(right_side, np.zeros(-self._size % 3)).reshape(-1, 3)
        return self._cholesky.solve(padded).reshape(-1, 4)[:, :3].ravel()[: self._size]


def minimise(
    size: int,
    springs: Sequence[Springs],
    limits: Sequence[Limits],
    unit: float,
    poll: Callable[[], None],
    loads: Floats | float = 0.0,
) -> Floats:
    """The `size` unknowns of least energy, under the forces `loads`. `unit` is a typical slack."""
    from scipy.sparse import vstack

    def gathered(groups: Sequence[Springs] | Sequence[Limits], name: str) -> Floats:
        return np.concatenate([np.broadcast_to(getattr(each, name), len(each.rows)) for each in groups])

    stretch, reach = (vstack([each.rows.matrix(size) for each in part], "csr") for part in (springs, limits))
    stiffness, rest = gathered(springs, "stiffness"), gathered(springs, "rest")
    least, strength, pressure = (gathered(limits, name) for name in ("least", "strength", "pressure"))
    equations = NormalEquations(size, [each.rows for part in (springs, limits) for each in part])

    # Row + shortfall - slack = least, and force + reserve = strength.
    unknowns, slack = np.zeros(size), np.maximum(-least, 0) + unit
    force = np.minimum(START * pressure / slack, strength / 2)
    reserve = strength - force
    shortfall = force * slack / reserve
    for iteration in range(MOST_ITERATIONS):
        poll()
        give = slack / force + shortfall / reserve
        if not equations.factorise(np.r_[stiffness, 1 / give]):
            break
        imbalance = loads + reach.T @ force - stretch.T @ (stiffness * (stretch @ unknowns - rest))
        miss = least - reach @ unknowns

        def step(on_slack: Floats, on_shortfall: Floats) -> tuple[Floats, Floats, Floats, Floats, float, float]:
            wanted = miss + on_slack / force - on_shortfall / reserve
            move = equations.solve(imbalance + reach.T @ (wanted / give))
            push = (wanted - reach @ move) / give
            loosen = (on_slack - slack * push) / force - slack
            yielding = (on_shortfall + shortfall * push) / reserve - shortfall
            primal = max(-(loosen / slack).min(), -(yielding / shortfall).min(), TO_THE_BOUNDARY)
            dual = max(-(push / force).min(), (push / reserve).max(), TO_THE_BOUNDARY)
            return move, push, loosen, yielding, TO_THE_BOUNDARY / primal, TO_THE_BOUNDARY / dual

        level = float(((slack * force + shortfall * reserve) / pressure).mean() / 2)
        _, push, loosen, yielding, primal, dual = step(pressure, pressure)
        hoped = (slack + primal * loosen) * (force + dual * push)
        hoped += (shortfall + primal * yielding) * (reserve - dual * push)
        target = pressure * max(1.0, level * min(1.0, float((hoped / pressure).mean() / 2 / level)) ** 2)
        both = primal * dual
        move, push, loosen, yielding, primal, dual = step(target - both * loosen * push, target + both * yielding * push)
        if min(primal, dual) < 0.1:
            plain = step(target, target)
            if min(plain[4:]) > min(primal, dual):
                move, push, loosen, yielding, primal, dual = plain
        if DEBUG: print(iteration, level, primal, dual)
        unknowns += primal * move
        slack += primal * loosen
        shortfall += primal * yielding
        force += dual * push
        reserve -= dual * push
        if primal == 1 and dual > 0.5 and level < 1 + CENTRED:
            break
    STATS.append(iteration)
    return unknowns
START=1e3
DEBUG=False
STATS=[]
