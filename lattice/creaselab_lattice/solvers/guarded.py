"""The nearest shape of least energy that can be reached without breaking through a guard.

Newton's step sees only the barriers that are already pressed, and is cut short by the first new one. So the
guard refits its model to the step and the step is solved again, which finds all the new ones at once.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.engine.guarded import Guard, GuardedStatics, Tether, TetheredSolver, guarded_solver
from creaselab_lattice.engine.statics import Point, inner
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.solvers.equilibrium import (
    DAMPING_AFTER_REFUSAL,
    FIRST_DAMPING,
    LARGEST_SWING,
    MOST_DAMPING,
    Equilibrium,
    Relaxed,
)
from creaselab_mesh.arrays import Floats

MOST_REFITS, GOOD_LENGTH, GOOD_FIT = 4, 0.7, 0.3
"""A model is good enough once this much of its step gains this share of what the slope promises."""
SHORTER, SHORTEST = 0.7, 1e-3
"""The model is searched along a step by this factor, down to this share."""
TRIES = 3
WARY_DAMPING = 0.02
"""The least after a refusal. With less, a loose flap is flung far for next to no gain."""


class GuardedEquilibrium(Equilibrium):
    def __init__(
        self, device: Device, lattice: Lattice, guard: Guard, on_iteration: Callable[[], None] | None = None
    ) -> None:
        self._guarded = self._statics = GuardedStatics(device, lattice, guard)
        self._stiffened = guarded_solver(self._guarded)
        self._prepare(lattice, TetheredSolver(self._stiffened, self._guarded), on_iteration)

    @property
    def guard(self) -> Guard:
        """May be replaced between solves."""
        return self._guarded.guard

    @guard.setter
    def guard(self, guard: Guard) -> None:
        self._guarded.guard = guard

    def hold(self, tether: Tether | None) -> None:
        self._guarded.tether = tether

    def relax(self, state: State, drive: Drive, tolerance: float, most_iterations: int) -> Relaxed:
        self.guard.begin(np.column_stack([state.positions, np.zeros(len(state.positions))]))
        return super().relax(state, drive, tolerance, most_iterations)

    def _iterate(self, point: Point, negligible: float) -> tuple[Point, bool]:
        while np.isfinite(point.energy) and self._damping <= MOST_DAMPING:
            if planned := self._plan(point, negligible):
                step, curvature, converged = planned
                reached = self._search(point, step, -inner(step, point.gradient), curvature)
                if reached or converged:
                    return reached or point, converged
            self._damping *= DAMPING_AFTER_REFUSAL
        self._damping = np.inf
        return point, False

    def _plan(self, point: Point, negligible: float) -> tuple[Floats, float, bool] | None:
        """A step, its curvature without the guard or the damping, and whether it gains next to nothing."""
        shifts = self._damping * self._weights
        self.guard.linearise(point.positions)
        for refits in range(MOST_REFITS + 1):
            if self._on_iteration:
                self._on_iteration()
            springs = self.guard.springs()
            self._stiffened.stiffen(springs)
            if not self._linear.shift(
                shifts + point.drive.inertia.stiffness if point.drive.inertia else shifts
            ):
                return None
            gradient = point.gradient + springs.bias
            step = -self._linear.solve(gradient)
            if not np.isfinite(step).all():
                return None
            slope = -inner(step, point.gradient)
            curvature = -inner(step, gradient) - inner(step * shifts[:, None], step) - springs.curvature(step)
            small = abs(slope) * max(1.0, self._damping / FIRST_DAMPING) < 2 * negligible
            # A step that swings so far is cut anyway, and sweeps through every other part.
            if (small and not refits) or self._swing(step) > LARGEST_SWING:
                break
            self.guard.anticipate(step, slope)
            if self._foreseen(step, slope, curvature, GOOD_LENGTH) > GOOD_FIT * GOOD_LENGTH * slope:
                break
        return step, curvature, small

    def _foreseen(self, step: Floats, slope: float, curvature: float, length: float) -> float:
        """The fall in energy along a part of the step."""
        return length * slope - length**2 * curvature / 2 - self.guard.excess(length * step)

    def _search(self, point: Point, step: Floats, slope: float, curvature: float) -> Point | None:
        foreseen = cache(partial(self._foreseen, step, slope, curvature))
        if not slope > 0:
            return None
        length = 1 / max(1.0, self._swing(step) / LARGEST_SWING)
        while length > SHORTEST and not 0 < foreseen(length) >= foreseen(SHORTER * length):
            length *= SHORTER
        best, start = length, point.positions
        for _ in range(TRIES):
            bend = self._bend_of(point, length * step)
            end = self._guarded.unguarded(point.drive, start + length * step - bend, point.angles)
            # A step that is bad in any case is not worth a search for collisions.
            if end.energy < point.energy:
                if (share := self.guard.safe_share(start, end.positions)) < 1:
                    move = share * length * step - share**2 * bend
                    rest = self.guard.safe_share(start, start + move)
                    end = self._guarded.unguarded(point.drive, start + rest * move, point.angles)
                    length *= rest * share
                if not foreseen(length) > 0:
                    return None
                reached = self._guarded.guarded(end)
                if self._accepts(point, reached, foreseen(length), length / best):
                    return reached
            length /= 2
            self._damping = max(self._damping, WARY_DAMPING)
        return None

    def _bend_of(self, point: Point, step: Floats) -> Floats:
        bend = self._linear.solve(self._statics.unforeseen_gradient(point, step))
        return bend if inner(bend, bend) < inner(step, step) else np.zeros_like(bend)


def equilibrium_for(
    device: Device, lattice: Lattice, guard: Guard | None, on_iteration: Callable[[], None] | None = None
) -> Equilibrium:
    if guard:
        return GuardedEquilibrium(device, lattice, guard, on_iteration)
    return Equilibrium(device, lattice, on_iteration)
