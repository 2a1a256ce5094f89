"""The nearest shape of least energy that can be reached without breaking through a guard.

Newton's step sees only the barriers that are already pressed, and is cut short by the first new one. So the
guard refits its model to the step and the step is solved again, which finds all the new ones at once.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.engine.guarded import Guard, GuardedStatics, Tether, TetheredSolver, guarded_solver
from creaselab_lattice.engine.statics import Point, inner
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.solvers.equilibrium import (
    DAMPING_AFTER_REFUSAL,
    FIRST_DAMPING,
    LARGEST_SWING,
    LARGEST_TURN,
    MOST_DAMPING,
    STEP_LENGTHS,
    Equilibrium,
    Relaxed,
)
from creaselab_mesh.arrays import Floats

MOST_REFITS, GOOD_LENGTH, GOOD_FIT = 4, 0.7, 0.3
"""A model is good enough once this much of its step gains this share of what the slope promises."""
SHORTER, SHORTEST = 0.7, 1e-3
"""The model is searched along a step by this factor, down to this share."""
TRIES = 3
WARY_DAMPING = 0.1
"""The least after a refusal. With less, a loose flap is flung far for next to no gain."""


class Plan(NamedTuple):
    step: Floats
    bend: Floats
    """What the whole step is to be corrected by, so that it follows the valley."""
    slope: float
    curvature: float
    """Without the guard or the damping."""
    longest: float
    """The part of the step that is good if the guard is left out, or 0."""
    is_last: bool
    """Whether it gains next to nothing."""

    def move(self, length: float) -> Floats:
        return length * self.step - length**2 * self.bend


class GuardedEquilibrium(Equilibrium):
    def __init__(
        self,
        device: Device,
        lattice: Lattice,
        guard: Guard,
        on_iteration: Callable[[], None] | None = None,
        on_step: Callable[[Floats], None] | None = None,
    ) -> None:
        """`on_step` is given the (N, 3) positions after each straight step."""
        self._on_step = on_step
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
            if plan := self._plan(point, negligible):
                reached = self._follow(point, plan)
                if reached or plan.is_last:
                    return reached or point, plan.is_last
            self._damping = max(self._damping * DAMPING_AFTER_REFUSAL, WARY_DAMPING)
        self._damping = np.inf
        return point, False

    def _plan(self, point: Point, negligible: float) -> Plan | None:
        self.guard.linearise(point.positions)
        for refits in range(MOST_REFITS + 1):
            plan = self._solve(point, negligible)
            if not plan or (plan.is_last and not refits):
                break
            # A step that is bad even without the guard is not worth a search for collisions.
            if not plan.longest:
                return plan if plan.is_last else None
            self.guard.anticipate(plan.step, plan.move(plan.longest), plan.slope)
            length = GOOD_LENGTH * plan.longest
            if self._foreseen(plan, length) > GOOD_FIT * length * plan.slope:
                break
        return plan

    def _solve(self, point: Point, negligible: float) -> Plan | None:
        if self._on_iteration:
            self._on_iteration()
        shifts, springs = self._damping * self._weights, self.guard.springs()
        self._stiffened.stiffen(springs)
        if not self._linear.shift(shifts + point.drive.inertia.stiffness if point.drive.inertia else shifts):
            return None
        gradient = point.gradient + springs.bias
        step = -self._linear.solve(gradient)
        if not np.isfinite(step).all():
            return None
        slope = -inner(step, point.gradient)
        curvature = -inner(step, gradient) - inner(step * shifts[:, None], step) - springs.curvature(step)
        is_last = abs(slope) * max(1.0, self._damping / FIRST_DAMPING) < 2 * negligible
        for length in np.divide(STEP_LENGTHS, max(1.0, self._swing(step) / LARGEST_SWING)).tolist():
            plan = Plan(
                step, self._bend_of(point, length * step) / length**2, slope, curvature, length, is_last
            )
            end = self._guarded.unguarded(point.drive, point.positions + plan.move(length), point.angles)
            if end.energy < point.energy and np.abs(end.angles - point.angles).max(initial=0) < LARGEST_TURN:
                return plan
        return plan._replace(longest=0.0)

    def _foreseen(self, plan: Plan, length: float) -> float:
        """The fall in energy along a part of the step."""
        return length * plan.slope - length**2 * plan.curvature / 2 - self.guard.excess(length * plan.step)

    def _follow(self, point: Point, plan: Plan) -> Point | None:
        """As much of the plan as is safe and good, if any is. Adjusts the damping to how good."""
        foreseen, length, start = cache(partial(self._foreseen, plan)), plan.longest, point.positions
        if not (plan.slope > 0 and length):
            return None
        while length > SHORTEST and not 0 < foreseen(length) >= foreseen(SHORTER * length):
            length *= SHORTER
        # Where only the guard's model cuts the step short, more damping would not help.
        whole = length / plan.longest
        for _ in range(TRIES):
            move = plan.move(length)
            if (share := self.guard.safe_share(start, start + move)) < 1:
                move = plan.move(share * length)
                rest = self.guard.safe_share(start, start + move)
                move, length = rest * move, rest * share * length
            if not foreseen(length) > 0:
                return None
            reached = self._statics.evaluate(point.drive, start + move, point.angles)
            if self._accepts(point, reached, foreseen(length), length / whole):
                if self._on_step:
                    self._on_step(reached.positions[:, :3].copy())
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
