"""Sparse least squares with one-sided limits, by a primal-dual interior-point method.

After Mehrotra, "On the implementation of a primal-dual interior point method" (1992). Any limit may give way
at a price, so there is always an answer, and the limits that gave way show what is in conflict.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from creaselab_kernels._cholesky import Cholesky, builds
from creaselab_mesh.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_ITERATIONS = 70
TO_THE_BOUNDARY = 0.99
"""The share of the way to the nearest limit that a step may go."""
SHORT_STEP = 0.1
"""If the corrected step can go only this far, the plain one is tried."""
FIRST_LEVEL, LAST_MISFIT = 1e3, 0.1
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
            (
                np.concatenate(products),
                9 * places + 3 * (low % 3) + high % 3,
                np.r_[0, np.concatenate(counts)].cumsum(),
            ),
            shape=(9 * len(keys), sum(map(len, groups))),
        )
        starts = np.append(self._diagonal, len(keys)).astype(np.int32)
        self._cholesky = Cholesky(starts, (keys % self._blocks).astype(np.int32), builds()[0])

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


class Balance(NamedTuple):
    """The state of the search, or a step of it. For each limit, row + shortfall - slack = least, and
    force + reserve = strength. All four stay positive."""

    unknowns: Floats
    slack: Floats
    shortfall: Floats
    force: Floats
    reserve: Floats

    def shares_of(self, step: Balance) -> tuple[float, float]:
        """How much of a step the lengths may take, and how much the forces."""
        worst = [-float((change / now).min()) for now, change in zip(self[1:], step[1:], strict=True)]
        lengths, forces = (max(*pair, TO_THE_BOUNDARY) for pair in (worst[:2], worst[2:]))
        return TO_THE_BOUNDARY / lengths, TO_THE_BOUNDARY / forces

    def after(self, step: Balance, lengths: float, forces: float) -> Balance:
        shares = (lengths, lengths, lengths, forces, forces)
        return Balance(*(now + share * change for now, change, share in zip(self, step, shares, strict=True)))

    def level(self, pressure: Floats) -> float:
        """How many times harder the limits push than they will in the end."""
        return float(((self.slack * self.force + self.shortfall * self.reserve) / pressure).mean() / 2)

    def misfit(self, pressure: Floats) -> float:
        """By what share a typical limit pushes harder or softer than it will in the end."""
        return float(abs(self.slack * self.force / pressure - 1).mean())


class Newton:
    """Steps towards given products of slack and force, and of shortfall and reserve."""

    def __init__(
        self, size: int, springs: Sequence[Springs], limits: Sequence[Limits], loads: Floats
    ) -> None:
        from scipy.sparse import vstack

        self._stretch = vstack([each.rows.matrix(size) for each in springs], "csr")
        self._reach = vstack([each.rows.matrix(size) for each in limits], "csr")
        self._stiffness, self._rest = gathered(springs, "stiffness"), gathered(springs, "rest")
        self._least, self._loads = gathered(limits, "least"), loads
        self._equations = NormalEquations(
            size, [each.rows for each in springs] + [each.rows for each in limits]
        )

    def linearise(self, at: Balance) -> bool:
        self._at, self._give = at, at.slack / at.force + at.shortfall / at.reserve
        tensions = self._stiffness * (self._stretch @ at.unknowns - self._rest)
        self._imbalance = self._loads + self._reach.T @ at.force - self._stretch.T @ tensions
        self._miss = self._least - self._reach @ at.unknowns
        return self._equations.factorise(np.r_[self._stiffness, 1 / self._give])

    def step(self, on_slack: Floats, on_shortfall: Floats) -> Balance:
        at = self._at
        wanted = self._miss + on_slack / at.force - on_shortfall / at.reserve
        move = self._equations.solve(self._imbalance + self._reach.T @ (wanted / self._give))
        push = (wanted - self._reach @ move) / self._give
        loosening = (on_slack - at.slack * push) / at.force - at.slack
        yielding = (on_shortfall + at.shortfall * push) / at.reserve - at.shortfall
        return Balance(move, loosening, yielding, push, -push)


def gathered(groups: Sequence[Springs] | Sequence[Limits], name: str) -> Floats:
    return np.concatenate([np.broadcast_to(getattr(each, name), len(each.rows)) for each in groups])


def minimise(
    size: int,
    springs: Sequence[Springs],
    limits: Sequence[Limits],
    unit: float,
    poll: Callable[[], None],
    loads: Floats | None = None,
) -> Floats:
    """The `size` unknowns of least energy, under the forces `loads`. `unit` is a typical slack.

    After `MOST_ITERATIONS` it gives what it has, so the caller must check what matters.
    """
    newton = Newton(size, springs, limits, np.zeros(size) if loads is None else loads)
    least, strength, pressure = (gathered(limits, name) for name in ("least", "strength", "pressure"))
    slack = np.maximum(-least, 0) + unit
    force = np.minimum(FIRST_LEVEL * pressure / slack, strength / 2)
    at = Balance(np.zeros(size), slack, force * slack / (strength - force), force, strength - force)
    for _ in range(MOST_ITERATIONS):
        poll()
        if not newton.linearise(at):
            break
        level, bold = at.level(pressure), newton.step(pressure, pressure)
        shares = at.shares_of(bold)
        hoped = at.after(bold, *shares).level(pressure)
        target, both = pressure * max(1.0, level * min(1.0, hoped / level) ** 2), shares[0] * shares[1]
        step = newton.step(
            target - both * bold.slack * bold.force, target - both * bold.shortfall * bold.reserve
        )
        shares = at.shares_of(step)
        if min(shares) < SHORT_STEP:
            plain = newton.step(target, target)
            step, shares = max((step, shares), (plain, at.shares_of(plain)), key=lambda each: min(each[1]))
        at = at.after(step, *shares)
        if min(shares) == 1 and at.misfit(pressure) < LAST_MISFIT:
            break
    return at.unknowns
