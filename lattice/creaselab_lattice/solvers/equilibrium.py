"""The nearest shape of least energy, by Levenberg and Marquardt's method.

Stiff terms leave a narrow, curved valley, which a straight step soon leaves. So a step is bent back into it
by one more solve with the same matrix (geodesic acceleration; Transtrum and Sethna 2012).
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.engine.linear import LinearSolver, linear_solver
from creaselab_lattice.engine.statics import Point, Statics, inner
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_mesh.arrays import Floats

LARGEST_TURN = 0.8
"""Radians that a hinge may turn in one step, so that its angle is unwrapped rightly."""
LARGEST_SWING = 2.0
"""How far one step may move a spring's ends against each other, in its own lengths. A step is straight, so a
greater swing stretches small triangles out of shape, at too little cost in energy to be refused."""
STEP_LENGTHS = (1.0, 0.5, 0.25)
POOR_GAIN, GOOD_GAIN = 0.05, 0.75
"""Of the foreseen fall in energy: a step that gains less is refused, or is bent."""
FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 1.0, 1e-4, 1e12
EXACT_DAMPING, EXACT_AFTER = 1e3, 10
"""Heavy damping that lasts this many iterations stands in for the stiffness of a stressed sheet, which only
the exact Hessian has. Sooner, it comes of a crushed triangle, where that Hessian is far from definite."""
DAMPING_AFTER_REFUSAL, DAMPING_AFTER_SUCCESS = 8.0, 0.2
ENERGY_FLOOR = 1e-4
"""Below this share of the lattice's energy scale, the tolerance stops shrinking with the energy."""


class Relaxed(NamedTuple):
    state: State
    energy: float
    """J, stored in the terms."""
    converged: bool


class Equilibrium:
    """Nothing is pinned: damping in proportion to mass keeps the model from drifting or turning."""

    def __init__(
        self, device: Device, lattice: Lattice, on_iteration: Callable[[], None] | None = None
    ) -> None:
        self._statics = Statics(device, lattice)
        self._prepare(lattice, linear_solver(self._statics), on_iteration)

    def _prepare(
        self, lattice: Lattice, linear: LinearSolver, on_iteration: Callable[[], None] | None
    ) -> None:
        self._linear = linear
        self._weights = lattice.stiffness * lattice.masses / lattice.masses.sum()
        self._energy_floor = ENERGY_FLOOR * lattice.energy_scale
        self._ends = lattice.spring_ends.T.copy()
        self._lengths = np.linalg.norm(np.subtract(*lattice.rest_positions.take(self._ends, axis=0)), axis=1)
        self._shortest = float(self._lengths.min(initial=np.inf))
        self._damping = FIRST_DAMPING
        self._on_iteration = on_iteration

    def rewrite(self, lattice: Lattice) -> None:
        """For a lattice that differs only in its terms' columns, such as the places of its anchors."""
        self._statics.rewrite(lattice)

    def restart(self, lattice: Lattice) -> None:
        """The same, and forgets what damping the earlier steps needed, as a new solver would."""
        self.rewrite(lattice)
        self._damping = FIRST_DAMPING

    def relax(self, state: State, drive: Drive, tolerance: float, most_iterations: int) -> Relaxed:
        """Converges when a step foresees a fall of less than `tolerance` of the energy."""
        point, converged = self._statics.start(state, drive), False
        self._damping, exact = min(self._damping, FIRST_DAMPING), False
        for iteration in range(most_iterations):
            exact = exact or (iteration >= EXACT_AFTER and self._damping > EXACT_DAMPING)
            self._linear.linearise(point, exact=exact)
            point, converged = self._iterate(point, tolerance * (point.stored + self._energy_floor))
            if converged or self._damping > MOST_DAMPING:
                break
        return Relaxed(self._statics.state_at(point, state.time), point.stored, converged)

    def _iterate(self, point: Point, negligible: float) -> tuple[Point, bool]:
        while self._damping <= MOST_DAMPING:
            if self._on_iteration:
                self._on_iteration()
            shifts = self._damping * self._weights
            if self._linear.shift(shifts + point.drive.inertia.stiffness if point.drive.inertia else shifts):
                step = -self._linear.solve(point.gradient)
                slope = -inner(step, point.gradient)
                curvature = slope - inner(step * shifts[:, None], step)
                # Heavy damping foresees little anywhere, so the slope is weighed as if there were less.
                converged = slope * max(1.0, self._damping / FIRST_DAMPING) < 2 * negligible
                reached = self._search(point, step, slope, curvature)
                if reached or converged:
                    return reached or point, converged
            self._damping *= DAMPING_AFTER_REFUSAL
        return point, False

    def _search(self, point: Point, step: Floats, slope: float, curvature: float) -> Point | None:
        """The longest part of the step that is good, if any is. Adjusts the damping to how good."""
        if not slope > 0:
            return None
        # Most steps are too short to swing even the shortest spring that far.
        is_short = 2 * math.sqrt(3) * np.abs(step).max() < LARGEST_SWING * self._shortest
        excess = 1.0 if is_short else max(1.0, self._swing(step) / LARGEST_SWING)
        for length in (each / excess for each in STEP_LENGTHS):
            foreseen = length * slope - length**2 * curvature / 2
            reached = self._bend(point, length * step, GOOD_GAIN * foreseen)
            if self._accepts(point, reached, foreseen, length):
                return reached
        return None

    def _accepts(self, point: Point, reached: Point, foreseen: float, length: float) -> bool:
        gain = (point.energy - reached.energy) / foreseen
        if not (gain > POOR_GAIN and np.abs(reached.angles - point.angles).max(initial=0) < LARGEST_TURN):
            return False
        change = max(DAMPING_AFTER_SUCCESS, 1 - (2 * min(gain, 1) - 1) ** 3) if length == 1 else 1 / length
        self._damping = max(LEAST_DAMPING, self._damping * change)
        return True

    def _swing(self, step: Floats) -> float:
        moves = np.subtract(*step.take(self._ends, axis=0))
        return math.sqrt((np.einsum("ij,ij->i", moves, moves) / self._lengths**2).max(initial=0))

    def _bend(self, point: Point, step: Floats, good_fall: float) -> Point:
        straight = self._statics.evaluate(point.drive, point.positions + step, point.angles)
        if point.energy - straight.energy > good_fall or not np.isfinite(straight.energy):
            return straight
        correction = self._linear.solve(self._statics.unforeseen_gradient(point, step))
        bent = self._statics.evaluate(point.drive, straight.positions - correction, point.angles)
        return bent if bent.energy < straight.energy else straight
