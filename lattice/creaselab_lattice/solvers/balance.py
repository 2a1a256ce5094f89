"""Equilibrium to the last digits of the forces, with some measures of the shape held.

A sheet is about 1e7 times stiffer in stretch than in bending, so the strain that a straight step leaves
would swamp the real stresses in the next exact Hessian. Each step is therefore bent again and again with the
same matrix, until the strains are those that its linear model foresaw.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.engine.constrained import ConstrainedSolver, Constraints
from creaselab_lattice.engine.statics import Point, inner
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.solvers import equilibrium
from creaselab_lattice.solvers.equilibrium import Equilibrium
from creaselab_mesh.arrays import Floats

EPSILON = float(np.finfo(float).eps)
FORCE_TOLERANCE = 1e-8
"""The forces left over on all the vertices together, as a share of the loads."""
LEAST_LOAD = 1e-3
"""Below this share of the force that folds the model, the tolerance stops shrinking with the loads."""
FORCE_ROUNDING, ENERGY_ROUNDING, STIFFNESS_ROUNDING = 8 * EPSILON, 100 * EPSILON, 20 * EPSILON
LIGHTNESS = 1e-2
"""Of the damping that folding has. At its least, it is also the stiffness that counts as none."""
MOST_BENDS, BEND_TOLERANCE, BEND_SHRINKAGE = 10, 1e-9, 0.8
MOST_NEWTON_STEPS, PATIENCE = 15, 4
"""Newton's method is given up after so many steps, or when a step after the first few does not shrink."""
SETTLED, POLISH = 1e-9, 1e-3
"""In radii: a step not worth taking, and the longest that only improves an equilibrium already found."""
PROBES, PROBE_SIZE = 6, 1e-6
"""Random shakes that find how stiffly each vertex is held, and their size as a share of the radius."""


class Balance(Equilibrium):
    def __init__(
        self,
        device: Device,
        lattice: Lattice,
        state: State,
        drive: Drive,
        on_iteration: Callable[[], None] | None = None,
    ) -> None:
        """`state` and `drive` are any that are like those to come."""
        super().__init__(device, lattice, on_iteration)
        self.lattice, self.statics = lattice, self._statics
        self.linear = ConstrainedSolver(self._linear)
        self.shares = lattice.masses / lattice.masses.sum()
        self._weights = LIGHTNESS * lattice.stiffness * self.shares

        point = self.statics.start(state, drive)
        shakes = padded(np.random.default_rng(0).normal(size=(PROBES, *state.positions.shape)))
        size = PROBE_SIZE * lattice.radius
        self.responses = (
            np.array([self.moved(point, size * s).gradient - point.gradient for s in shakes]) / size
        )
        """(PROBES, N, 4) N/m: how the forces change with each shake."""
        self.vertex_stiffness = np.sqrt((self.responses**2).sum(axis=2).mean(axis=0))
        self._rounding_shifts = STIFFNESS_ROUNDING * self.vertex_stiffness
        self._rounding_shifts[self._rounding_shifts + self._weights == 0] = lattice.stiffness
        self.neutral = self.shifts(equilibrium.LEAST_DAMPING)
        """(N,) N/m: a motion is unstable only if it is so with this much added."""

    def shifts(self, damping: float) -> Floats:
        return np.asarray(damping * self._weights + self._rounding_shifts)

    def moved(self, point: Point, step: Floats) -> Point:
        return self.statics.evaluate(point.drive, point.positions + step, point.angles)

    def size(self, step: Floats) -> float:
        """m: the root mean square by mass."""
        return math.sqrt(inner(step * self.shares[:, None], step))

    def is_balanced(self, point: Point, constraints: Constraints, slack: float = 1.0) -> bool:
        """Whether each vertex is within its share of the tolerance, or the rounding of its position."""
        left = constraints.unresisted(point.gradient)
        loads = total(point.gradient - left) + total(point.drive.forces)
        loads = max(loads, LEAST_LOAD * self.lattice.stiffness * self.lattice.radius)
        rounding = FORCE_ROUNDING * self._reach(point) * self.vertex_stiffness
        for reaction in np.linalg.norm(constraints.reactions, axis=2):
            rounding = rounding + reaction * np.sqrt(((reaction * rounding) ** 2).sum())
        allowed = FORCE_TOLERANCE * loads / len(left) + rounding
        return bool((np.linalg.norm(left, axis=1) <= slack * allowed).all())

    def energy_rounding(self, point: Point) -> float:
        forces = math.sqrt(abs(point.energy) * self.vertex_stiffness.max()) + total(point.drive.forces)
        return ENERGY_ROUNDING * (abs(point.energy) + self._reach(point) * forces + self._energy_floor)

    def factorise(self, point: Point, constraints: Constraints, *, exact: bool = True) -> int | None:
        """Readies `linear` and `bent`. Counts the unstable motions, or gives None for a singular matrix."""
        self._report()
        self.linear.linearise(point, constraints, exact=exact)
        return self.linear.shift_indefinite(self.neutral if exact else self.shifts(equilibrium.FIRST_DAMPING))

    def bent(self, point: Point, step: Floats) -> Point:
        """Where a step ends that has the strains of its linear model. The matrix must be of `point`."""
        whole, last, resisted = step, self.size(step), np.zeros_like(step)
        enough = max(BEND_TOLERANCE * last, EPSILON * self._reach(point))
        for _ in range(MOST_BENDS):
            unforeseen = self.statics.unforeseen_gradient(point, whole, strain_only=True)
            if not np.isfinite(unforeseen).all():
                break
            correction = self.linear.solve(unforeseen - resisted)
            size = self.size(correction)
            if not size < BEND_SHRINKAGE * last:
                break
            whole, last, resisted = whole - correction, size, unforeseen
            if size < enough:
                break
        return self.moved(point, whole)

    def correct(self, point: Point, constraints: Constraints, leash: float) -> Point | None:
        """The equilibrium beside `point`, stable or not, by Newton's method in steps under `leash` metres."""
        last, balanced = math.inf, None
        for count in range(MOST_NEWTON_STEPS):
            if not math.isfinite(point.energy):
                break
            if self.is_balanced(point, constraints):
                balanced = point
                # The rounding allowed for stiff motions can hide a soft one, which the last matrix shows.
                left = self.size(self.linear.solve(point.gradient)) if count else None
                if left is not None and not SETTLED * self.lattice.radius < left < BEND_SHRINKAGE * last:
                    break
            if self.factorise(point, constraints) is None:
                break
            step = -self.linear.solve(point.gradient)
            size = self.size(step)
            if not size < (leash if count < PATIENCE else min(leash, 2 * last)):
                break
            point, last = self.bent(point, step), size
        return balanced

    def descend(self, point: Point, constraints: Constraints, most_iterations: int) -> Point | None:
        """An equilibrium downhill of `point`, however far. Symmetry can make it a saddle."""
        dampings = dict.fromkeys((True, False), equilibrium.FIRST_DAMPING)
        strained = True
        for _ in range(most_iterations):
            if not math.isfinite(point.energy):
                return None
            if self.is_balanced(point, constraints):
                return self.correct(point, constraints, POLISH * self.lattice.radius) or point
            # The exact Hessian is indefinite at a real instability, which damping must meet, and also after a
            # strained step, which Gauss and Newton's matrix mends sooner.
            for exact, persist in ((True, not strained), (False, True)):
                self._damping = min(dampings[exact], equilibrium.MOST_DAMPING)
                reached = self._step_down(point, constraints, exact=exact, persist=persist)
                dampings[exact] = self._damping
                if reached:
                    break
            else:
                return None
            before, after = (total(constraints.unresisted(each.gradient)) for each in (point, reached))
            point, strained = reached, exact or after < before / 2
        return None

    def _step_down(
        self, point: Point, constraints: Constraints, *, exact: bool, persist: bool
    ) -> Point | None:
        self.linear.linearise(point, constraints, exact=exact)
        gradient = constraints.unresisted(point.gradient)
        while self._damping <= equilibrium.MOST_DAMPING:
            self._report()
            shifts = self.shifts(self._damping)
            if self.linear.shift(shifts):
                step = -self.linear.solve(gradient)
                slope = -inner(step, gradient)
                if 0 < slope < self.energy_rounding(point):
                    lighter = self._damping * equilibrium.DAMPING_AFTER_SUCCESS
                    self._damping = max(equilibrium.LEAST_DAMPING, lighter)
                    return self.bent(point, step)
                if reached := self._search(point, step, slope, slope - inner(step * shifts[:, None], step)):
                    return reached
            if not persist:
                break
            self._damping *= equilibrium.DAMPING_AFTER_REFUSAL
        return None

    def _bend(self, point: Point, step: Floats, good_fall: float) -> Point:
        bent = self.bent(point, step)
        if point.energy - bent.energy > good_fall:
            return bent
        straight = self.moved(point, step)
        return bent if bent.energy < straight.energy else straight

    def _reach(self, point: Point) -> float:
        return max(float(np.abs(point.positions).max()), self.lattice.radius)

    def _report(self) -> None:
        if self._on_iteration:
            self._on_iteration()


def total(forces: Floats | None) -> float:
    return 0.0 if forces is None else float(np.linalg.norm(forces, axis=1).sum())


def padded(vectors: Floats) -> Floats:
    """With a fourth lane of zero."""
    return np.concatenate([vectors, np.zeros((*vectors.shape[:-1], 1))], axis=-1)
