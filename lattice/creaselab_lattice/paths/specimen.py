"""A lattice under a load: the single moves from which every kind of path is made."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from creaselab_kernels.cpu import Cpu
from creaselab_kernels.device import Device
from creaselab_lattice.analysis.modes import lowest_modes
from creaselab_lattice.analysis.rigid import free_motions
from creaselab_lattice.engine.constrained import Constraints
from creaselab_lattice.engine.statics import Point, inner
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.paths.free_bodies import aligned, refuse_sliding
from creaselab_lattice.paths.loading import Loading, PathError
from creaselab_lattice.solvers.balance import Balance, padded
from creaselab_lattice.solvers.equilibrium import LARGEST_TURN
from creaselab_mesh.arrays import Floats

MOST_ITERATIONS, MOST_KICKS = 1500, 30
KICKS = np.geomspace(1e-6, 0.3, 13)
"""The greatest moves along an unstable mode that are tried, in radii."""
KICK_TOLERANCE = 1e-3
"""On the eigenvalue."""
KICK_GAIN = 0.02
"""Of the bound on the energy's rounding, which is generous."""
LONGEST_STRIDE, UNSEEN_MOVE = 0.2, 1e-3
"""Root mean square moves in radii: the most that one step may foresee, and one too small to matter."""
FRACTION_STEP = 1e-4
"""For differences, which are exact where the energy is quadratic in the fraction."""
FINAL_SLACK = 10.0
"""On the tolerance, when the forces are checked again without what keeps a free body from turning."""


@dataclass(frozen=True, eq=False)
class Station:
    """An equilibrium, and the tangent to the path there."""

    state: State
    fraction: float
    displacement: float
    force: float
    potential: float
    """J: the stored energy, and that of the dead loads."""
    rounding: float
    """J: of the potential."""
    motion: Floats
    """(N, 4). It has one scale with the two rates."""
    displacement_rate: float
    force_rate: float
    unstable: int
    """How many motions are unstable with the force held."""

    def is_stable(self, *, held: bool) -> bool:
        """Holding the displacement steadies one motion, if the slope of the curve is negative."""
        return self.unstable <= (held and self.displacement_rate * self.force_rate < 0)

    def scaled(self, factor: float) -> Station:
        return replace(
            self,
            motion=factor * self.motion,
            displacement_rate=factor * self.displacement_rate,
            force_rate=factor * self.force_rate,
        )


class Specimen:
    """A `force` of None holds the displacement instead. Without a load, the fraction takes its place."""

    def __init__(
        self,
        device: Device,
        lattice: Lattice,
        state: State,
        loading: Loading,
        on_iteration: Callable[[], None] | None = None,
    ) -> None:
        self.lattice, self._drive = lattice, loading.drive
        self._solver = Balance(device, lattice, state, loading.drive, on_iteration)
        # Stability is read off a factorisation, which only the CPU has.
        on_host = isinstance(device, Cpu)
        self._host = self._solver if on_host else Balance(Cpu(), lattice, state, loading.drive, on_iteration)
        self.size, self.shares = self._host.size, self._host.shares
        self.load = None if loading.load is None else padded(loading.load)
        self._torques = np.empty((0, len(lattice.masses), 4))
        self.origin = padded(state.positions)

    def begin(self, state: State) -> Station:
        """Settles under the dead loads, and measures displacements from there."""
        point = self._host.statics.start(state, self._drive)
        if not math.isfinite(point.energy):
            raise PathError("the first shape has no finite energy: some element in it has collapsed")
        bodies = free_motions(self._host, point)
        refuse_sliding(bodies, self._drive.forces, "the constant loads")
        refuse_sliding(bodies, self.load, "the load")
        found = self.settle(state, self._drive.fraction, 0.0)
        if not found:
            raise PathError("no equilibrium was found before the load was applied")
        state = found[0].state
        if self.load is not None:
            bodies = [body.sparing(self._drive.forces) for body in bodies]
            positions, self.load, self._torques = aligned(bodies, state.positions, self.load, self.shares)
            state = replace(state, positions=positions)
        self.origin = padded(state.positions)
        return self._required(self.examine(state, self._drive.fraction, 0.0))

    def resume(self, origin: State) -> None:
        """Takes up a path that began at `origin`."""
        self.origin = padded(origin.positions)
        if self.load is not None:
            point = self._host.statics.start(origin, self._drive)
            bodies = [body.sparing(self._drive.forces) for body in free_motions(self._host, point)]
            _, self.load, self._torques = aligned(bodies, origin.positions, self.load, self.shares)

    def examine(self, state: State, fraction: float, force: float | None) -> Station | None:
        """The station at an equilibrium."""
        host = self._host
        point = host.statics.start(state, self._driven(fraction, None))
        unstable = host.factorise(point, Constraints(self._torques))
        if unstable is None:
            return None
        if self.load is None:
            force, curvature, pull = self._along_fraction(point)
            motion = host.linear.solve(pull)
            displacement, rates = fraction, (1.0, curvature - inner(pull, motion))
        else:
            if force is None:
                force = inner(point.gradient, self.load) / inner(self.load, self.load)
            motion = host.linear.solve(self.load)
            displacement = inner(self.load, point.positions - self.origin)
            rates = inner(self.load, motion), 1.0
        rounding = host.energy_rounding(point)
        return Station(state, fraction, displacement, force, point.energy, rounding, motion, *rates, unstable)

    def advance(
        self, here: Station, amount: float, fraction: float, force: float | None, normal: Floats | None = None
    ) -> Station | None:
        """Goes `amount` along the tangent, then to the equilibrium beside, if there is one. With a `normal`
        (N, 4), that is sought in the plane across it, at any force."""
        step = amount * here.motion
        length = self.size(step)
        if not length < LONGEST_STRIDE * self.lattice.radius:
            return None
        constraints = self._constraints(force, normal)
        start = self._host.statics.start(here.state, self._driven(fraction, force))
        if (
            self._host.factorise(start._replace(drive=self._driven(here.fraction, force)), constraints)
            is None
        ):
            return None
        guess = self._on(self._solver, self._host.bent(start, step))
        found = self._solver.correct(guess, constraints, length + UNSEEN_MOVE * self.lattice.radius)
        if not found or not self._is_free(found, force):
            return None
        state = self._solver.statics.state_at(found, here.state.time)
        if np.abs(state.angles - here.state.angles).max(initial=0) > LARGEST_TURN:
            return None
        return self.examine(state, fraction, force)

    def displaced(self, here: Station, displacement: float) -> State:
        """A shape of little strain at another displacement, even where the path has no tangent."""
        assert self.load is not None
        host, point = self._host, self._host.statics.start(here.state, self._driven(here.fraction, None))
        host.factorise(point, Constraints(self._torques), exact=False)
        motion = host.linear.solve(self.load)
        step = motion * (displacement - here.displacement) / inner(self.load, motion)
        host.factorise(point, self._constraints(None), exact=False)
        return host.statics.state_at(host.bent(point, step), here.state.time)

    def settle(self, state: State, fraction: float, force: float | None) -> tuple[Station, bool] | None:
        """A stable equilibrium downhill of `state`, and whether the way led off an unstable one."""
        drive, constraints = self._driven(fraction, force), self._constraints(force)
        forked = False
        for _ in range(MOST_KICKS):
            found = self._solver.descend(
                self._solver.statics.start(state, drive), constraints, MOST_ITERATIONS
            )
            if not found or not self._is_free(found, force):
                return None
            state = self._solver.statics.state_at(found, state.time)
            station = self.examine(state, fraction, force)
            if not station:
                return None
            if station.is_stable(held=force is None):
                break
            kicked = self._kicked(self._host.statics.start(state, drive), constraints)
            if not kicked:
                break
            state, forked = self._host.statics.state_at(kicked, state.time), True
        assert station
        return station, forked

    def _kicked(self, point: Point, constraints: Constraints) -> Point | None:
        """The lowest shape along the most unstable mode, if that is lower beyond rounding."""
        host = self._host
        mode = padded(lowest_modes(host, point, constraints, 1, KICK_TOLERANCE).shapes[0])
        mode *= self.lattice.radius / np.abs(mode).max()
        host.factorise(point, constraints, exact=False)
        rounding, best = host.energy_rounding(point), point
        for sign in (1, -1):
            lowest = point
            for size in KICKS:
                trial = host.bent(point, sign * size * mode)
                if not trial.energy < lowest.energy + rounding:
                    break
                if np.abs(trial.angles - point.angles).max(initial=0) > LARGEST_TURN:
                    break
                lowest = trial
            if lowest.energy < best.energy - KICK_GAIN * rounding:
                best = lowest
        return None if best is point else best

    def _along_fraction(self, point: Point) -> tuple[float, float, Floats]:
        """The energy's first two derivatives in the fraction, and that of the forces."""
        fraction = point.drive.fraction
        # To one side, since a term may have a kink at a fraction of 0 or 1.
        step = math.copysign(FRACTION_STEP, fraction) * (-1 if 0.5 < abs(fraction) <= 1 else 1)
        near, far = (
            self._host.statics.evaluate(
                self._driven(fraction + n * step, None), point.positions, point.angles
            )
            for n in (1, 2)
        )
        slope = (4 * near.energy - 3 * point.energy - far.energy) / (2 * step)
        curvature = (point.energy - 2 * near.energy + far.energy) / step**2
        return slope, curvature, (point.gradient - near.gradient) / step

    def _driven(self, fraction: float, force: float | None) -> Drive:
        forces = self._drive.forces
        if force and self.load is not None:
            forces = force * self.load[:, :3] + (0 if forces is None else forces)
        return replace(self._drive, fraction=fraction, forces=forces)

    def _constraints(self, force: float | None, normal: Floats | None = None) -> Constraints:
        if force is not None or self.load is None:
            return Constraints(self._torques)
        reactions = np.concatenate([self.load[None], self._torques])
        if normal is None:
            return Constraints(reactions)
        return Constraints(np.concatenate([normal[None], self._torques]), reactions)

    def _is_free(self, point: Point, force: float | None) -> bool:
        """Whether the constraints that keep free bodies from turning carry no force."""
        loads = self._torques[:0] if force is not None or self.load is None else self.load[None]
        return not len(self._torques) or self._solver.is_balanced(point, Constraints(loads), FINAL_SLACK)

    def _on(self, balance: Balance, point: Point) -> Point:
        if balance is self._host:
            return point
        return balance.statics.start(self._host.statics.state_at(point), point.drive)

    @staticmethod
    def _required(station: Station | None) -> Station:
        if not station:
            raise PathError("the stiffness of the first shape is singular")
        return station
