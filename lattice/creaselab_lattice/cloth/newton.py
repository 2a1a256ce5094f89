"""Newton's method for one implicit step of cloth, where inertia keeps the matrix definite without damping.

`Equilibrium` damps its steps, since a static matrix may be indefinite. Here a line search is enough.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.engine.linear import linear_solver
from creaselab_lattice.engine.statics import Point, Statics, inner
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.solvers.equilibrium import FIRST_DAMPING, LARGEST_TURN
from creaselab_lattice.solvers.guarded import GuardedEquilibrium
from creaselab_mesh.arrays import Floats

LEAST_GAIN, GOOD_GAIN = 0.02, 0.3
"""Of the fall that the slope promises. A step to the bottom of a parabola gains half."""
MOST_CUTS, LEAST_CUT = 12, 0.2


class Newton:
    def __init__(self, device: Device, lattice: Lattice, on_iteration: Callable[[], None] | None) -> None:
        self.statics = Statics(device, lattice)
        self._linear, self._on_iteration = linear_solver(self.statics), on_iteration

    def descend(self, state: State, drive: Drive, negligible: float, most: int) -> tuple[State, float]:
        """Stops when a step foresees a fall of `negligible` joules. Also gives the fall that is left."""
        assert drive.inertia
        point, left = self.statics.start(state, drive), math.inf
        for _ in range(most):
            if self._on_iteration:
                self._on_iteration()
            self._linear.linearise(point)
            if not self._linear.shift(drive.inertia.stiffness):
                left = math.inf
                break
            step = -self._linear.solve(point.gradient)
            left = -inner(step, point.gradient) / 2
            reached = self._search(point, step, 2 * left) if left > 0 else None
            point = reached or point
            if left < negligible or not reached:
                break
        return self.statics.state_at(point, state.time), left

    def _search(self, point: Point, step: Floats, slope: float) -> Point | None:
        """Follows a parabola, which undoes the stretch that a straight step gives to turning cloth."""
        length, bend = 1.0, None
        for _ in range(MOST_CUTS):
            reached = self._at(point, length * step)
            if bend is None and not point.energy - reached.energy > GOOD_GAIN * slope:
                bend = self._linear.solve(self.statics.unforeseen_gradient(point, step))
            if bend is not None:
                bent = self._at(point, length * step - length**2 * bend)
                reached = bent if not reached.energy < bent.energy else reached
            gain = (point.energy - reached.energy) / (length * slope)
            if gain > LEAST_GAIN and np.abs(reached.angles - point.angles).max(initial=0) < LARGEST_TURN:
                return reached
            length *= max(LEAST_CUT, 0.5 / (1 - min(gain, 0))) if math.isfinite(gain) else LEAST_CUT
        return None

    def _at(self, point: Point, step: Floats) -> Point:
        return self.statics.evaluate(point.drive, point.positions + step, point.angles)


class GuardedNewton(GuardedEquilibrium):
    """The same with contact. The caller begins the guard, once for all the solves of a step."""

    @property
    def statics(self) -> Statics:
        return self._statics

    def descend(self, state: State, drive: Drive, negligible: float, most: int) -> tuple[State, float]:
        point, left = self._statics.start(state, drive), math.inf
        self._damping = min(self._damping, FIRST_DAMPING)
        for _ in range(most):
            self._linear.linearise(point)
            reached, converged = self._iterate(point, negligible)
            if not (converged or math.isfinite(self._damping)):
                break
            left, point = 0.0 if converged else point.energy - reached.energy, reached
            if converged:
                break
        return self._statics.state_at(point, state.time), left
