"""Terms whose elements change with the shape and that bound a step, and linear solves with them."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from creaselab_kernels._cholesky import Cholesky
from creaselab_kernels._widening import Widened
from creaselab_kernels.cpu import Cpu
from creaselab_kernels.device import Device
from creaselab_lattice.engine.direct import DirectSolver
from creaselab_lattice.engine.iterative import IterativeSolver
from creaselab_lattice.engine.linear import LinearSolver
from creaselab_lattice.engine.statics import Point, Statics, inner
from creaselab_lattice.lattice import Drive, Lattice
from creaselab_lattice.terms.gauges import gauges
from creaselab_mesh.arrays import Floats, Ints


class Springs(NamedTuple):
    """A quadratic model of a guard's energy. Its elements are those of `gauges`."""

    corners: Ints
    """(n, 4)."""
    weights: Floats
    """(n, 4)."""
    directions: Floats
    """(n, 3)."""
    stiffness: Floats
    """(n,) N/m; 0 for one that may soon be needed."""
    bias: Floats
    """(N, 4) N: what the model's gradient has over the true one."""

    def curvature(self, step: Floats) -> float:
        moves = np.einsum("nc,nck->nk", self.weights, step.take(self.corners, axis=0))
        return float((self.stiffness * np.einsum("nk,nk->n", moves[:, :3], self.directions) ** 2).sum())


class Guard(Protocol):
    """Vectors are (N, 4), as in a `Point`."""

    def begin(self, positions: Floats) -> None:
        """A solve starts here. Whatever lags behind the shape is taken now."""

    def evaluate(self, positions: Floats) -> tuple[float, float, Floats]:
        """The energy stored, the work lost since `begin`, and the gradient of their sum."""

    def safe_share(self, start: Floats, end: Floats) -> float:
        """How much of the straight way may be gone."""

    def linearise(self, positions: Floats) -> None:
        """Makes a model for steps from here, of which the methods below speak."""

    def springs(self) -> Springs: ...

    def anticipate(self, step: Floats, move: Floats, work: float) -> None:
        """Fits the model to where `step` leads. `work` is what the present forces do along it,
        and `move` is the way that would really be gone."""

    def excess(self, step: Floats) -> float:
        """The energy after `step`, beyond what the gradient foresees."""

    def unforeseen_gradient(self, step: Floats) -> Floats:
        """As that of `Statics`."""


class Tether(NamedTuple):
    """A spring on one linear measure of the whole shape, which would fill the matrix if it were a term."""

    row: Floats
    """(N, 4)."""
    end: float
    stiffness: float


class GuardedStatics(Statics):
    tether: Tether | None = None

    def __init__(self, device: Device, lattice: Lattice, guard: Guard) -> None:
        super().__init__(device, lattice)
        self.lattice, self.guard = lattice, guard

    def rewrite(self, lattice: Lattice) -> None:
        super().rewrite(lattice)
        self.lattice = lattice

    def evaluate(self, drive: Drive, positions: Floats, last_angles: Floats) -> Point:
        return self.guarded(self.unguarded(drive, positions, last_angles))

    def unguarded(self, drive: Drive, positions: Floats, last_angles: Floats) -> Point:
        """Far cheaper, and its energy is never higher."""
        point = super().evaluate(drive, positions, last_angles)
        if not self.tether:
            return point
        row, end, stiffness = self.tether
        miss = inner(row, positions) - end
        return point._replace(
            energy=point.energy + stiffness * miss**2 / 2, gradient=point.gradient + stiffness * miss * row
        )

    def guarded(self, point: Point) -> Point:
        stored, work, gradient = self.guard.evaluate(point.positions)
        return point._replace(
            energy=point.energy + stored + work,
            gradient=point.gradient + gradient,
            stored=point.stored + stored,
        )

    def unforeseen_gradient(self, point: Point, step: Floats, *, strain_only: bool = False) -> Floats:
        own = super().unforeseen_gradient(point, step, strain_only=strain_only)
        return own + self.guard.unforeseen_gradient(step)


class WidenedSolver(DirectSolver):
    """Adds springs to the assembled matrix, so the lattice keeps its tiles."""

    def __init__(self, statics: GuardedStatics, cpu: Cpu) -> None:
        super().__init__(statics, cpu)
        self._widened = Widened(self.row_starts, self.columns)

    def stiffen(self, springs: Springs) -> None:
        """Follows `linearise`, and takes the place of any earlier springs."""
        if self._widened.cover(springs.corners, springs.stiffness):
            self._cholesky = Cholesky(*self._widened.pattern(), self._cpu.cholesky_build)
        self._sum = self._widened.sum(self.blocks, *springs[:4]).reshape(-1, 3, 3)

    def shift(self, shifts: Floats) -> bool:
        return self._cholesky.factorise(self._sum, shifts)

    def shift_indefinite(self, shifts: Floats) -> int | None:
        negatives = self._cholesky.factorise_indefinite(self._sum, shifts)
        return None if negatives < 0 else negatives


class RetiledSolver:
    """For a device that has no matrix: the springs join the lattice as a term."""

    def __init__(self, statics: GuardedStatics) -> None:
        self._statics = statics

    def linearise(self, point: Point, *, exact: bool = False) -> None:
        self._point, self._exact = point, exact

    def stiffen(self, springs: Springs) -> None:
        lattice, point = self._statics.lattice, self._point
        term = gauges(springs.corners, springs.weights, springs.directions, 0.0, springs.stiffness)
        statics = Statics(self._statics.device, replace(lattice, terms=(*lattice.terms, term)))
        angles = statics.tiles.spread_angles(self._statics.tiles.collect_angles(point.angles))
        self._linear = IterativeSolver(statics)
        self._linear.linearise(point._replace(angles=angles), exact=self._exact)

    def shift(self, shifts: Floats) -> bool:
        return self._linear.shift(shifts)

    def shift_indefinite(self, shifts: Floats) -> int | None:
        return self._linear.shift_indefinite(shifts)

    def solve(self, right_side: Floats) -> Floats:
        return self._linear.solve(right_side)


class TetheredSolver:
    """Adds the tether, if there is one, by Sherman and Morrison's formula."""

    def __init__(self, linear: LinearSolver, statics: GuardedStatics) -> None:
        self._linear, self._statics = linear, statics
        self.linearise, self.shift_indefinite = linear.linearise, linear.shift_indefinite

    def shift(self, shifts: Floats) -> bool:
        definite = self._linear.shift(shifts)
        if definite and (tether := self._statics.tether):
            response = self._linear.solve(tether.row)
            self._remedy = response / (1 / tether.stiffness + inner(tether.row, response))
        return definite

    def solve(self, right_side: Floats) -> Floats:
        free, tether = self._linear.solve(right_side), self._statics.tether
        return free - self._remedy * inner(tether.row, free) if tether else free


def guarded_solver(statics: GuardedStatics) -> WidenedSolver | RetiledSolver:
    return (
        WidenedSolver(statics, statics.device) if isinstance(statics.device, Cpu) else RetiledSolver(statics)
    )
