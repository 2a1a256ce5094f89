"""Load paths with contact.

Until something touches, the path is the one that `follow` finds, with all its buckling and snapping. From
there each point is the nearest shape of least energy, which is reached without crossing.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.contact.barrier import Contact, rows_of_four
from creaselab_lattice.engine.guarded import Tether
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.paths.follow import EnergyMeter, check, follow
from creaselab_lattice.paths.loading import Control, Loading, PathError, PathPoint
from creaselab_lattice.paths.specimen import FRACTION_STEP
from creaselab_lattice.solvers.equilibrium import Equilibrium
from creaselab_lattice.solvers.guarded import GuardedEquilibrium

TOLERANCE, MOST_ITERATIONS = 1e-6, 600
TETHER = 1e5
"""What holds a displacement, in units of the lattice's own stiffness."""
MOST_PULLS, TIGHTENING, NEAR_ENOUGH = 8, 4.0, 1e-6
"""The tether is moved and stiffened until the displacement is within this share of the radius."""


def follow_with_contact(
    device: Device,
    lattice: Lattice,
    state: State,
    loading: Loading,
    control: Control,
    contact: Contact,
    on_iteration: Callable[[], None] | None = None,
) -> Iterator[PathPoint]:
    """As `follow`. Once in contact, arc length gives way to displacement, and a point has no `jump`."""
    check(lattice, loading, control)
    first = last = None
    values = list(control.values)
    if not len(contact.touches(state.positions).gaps):
        try:
            for point in follow(device, lattice, state, loading, control, on_iteration):
                if not contact.is_clear((last.state if last else state).positions, point.state.positions):
                    break
                first, last = first or point, point
                values = values[point.asked :]
                yield point
            else:
                return
        except PathError:
            # Contact may be what holds a body that would otherwise fall without end.
            pass
    path = TouchingPath(device, lattice, loading, control, contact, on_iteration)
    if not (first and last):
        first = last = path.begin(state)
        yield first
    yield from path.onward(first.state, last, values)


class TouchingPath:
    def __init__(
        self,
        device: Device,
        lattice: Lattice,
        loading: Loading,
        control: Control,
        contact: Contact,
        on_iteration: Callable[[], None] | None,
    ) -> None:
        self._lattice, self._loading, self._control = lattice, loading, control
        self._solver = GuardedEquilibrium(device, lattice, contact, on_iteration)
        self._meter, self._statics = EnergyMeter(device, lattice), Statics(device, lattice)

    def begin(self, state: State) -> PathPoint:
        state = at_rest(self._solver, state, self._loading.drive)
        return self._point(state, state, state, self._loading.drive, 0.0, asked=False)

    def onward(self, origin: State, last: PathPoint, values: list[float]) -> Iterator[PathPoint]:
        control = self._control
        here = last.force if control.kind == "force" else last.displacement
        longest = float(np.abs(np.diff([here, *control.values])).sum()) / control.steps
        for value in values:
            steps = math.ceil(round(abs(value - here) / longest, 6)) if value != here else 0
            for stop in np.linspace(here, value, steps + 1)[1:].tolist():
                state, drive, force = self._at(origin, last, stop)
                last = self._point(origin, last.state, state, drive, force, asked=stop == value)
                yield last
            here = value

    def _at(self, origin: State, last: PathPoint, value: float) -> tuple[State, Drive, float]:
        drive, load, state = self._loading.drive, self._loading.load, last.state
        if load is None:
            drive = replace(drive, fraction=value)
            return at_rest(self._solver, state, drive), drive, 0.0
        if self._control.kind == "force":
            forces = value * load + (0 if drive.forces is None else drive.forces)
            return at_rest(self._solver, state, replace(drive, forces=forces)), drive, value
        # The method of multipliers: the tether's end is moved until what it holds is in place.
        goal, force = value + float((load * origin.positions).sum()), last.force
        stiffness = TETHER * self._lattice.stiffness
        for _ in range(MOST_PULLS):
            self._solver.hold(Tether(rows_of_four(load), goal + force / stiffness, stiffness))
            state = at_rest(self._solver, state, drive)
            miss = goal - float((load * state.positions).sum())
            force += stiffness * miss
            if abs(miss) < NEAR_ENOUGH * self._lattice.radius:
                return state, drive, force
            stiffness *= TIGHTENING
        raise PathError(f"contact blocks the way to a displacement of {value:.6g}")

    def _point(
        self, origin: State, before: State, state: State, drive: Drive, force: float, *, asked: bool
    ) -> PathPoint:
        load, dead, moves = self._loading.load, self._loading.drive.forces, state.positions - origin.positions
        energies = self._meter.read(state, drive)
        if load is None:
            more, less = (
                self._statics.start(state, replace(drive, fraction=drive.fraction + step)).energy
                for step in (FRACTION_STEP, -FRACTION_STEP)
            )
            force = (more - less) / (2 * FRACTION_STEP)
        return PathPoint(
            displacement=drive.fraction if load is None else float((load * moves).sum()),
            force=force,
            energy=sum(energies),
            term_energies=energies,
            dead_work=0.0 if dead is None else float((dead * moves).sum()),
            state=state,
            fraction=drive.fraction,
            stable=True,
            asked=asked,
            tangent=state.positions - before.positions,
            touching=True,
        )


def at_rest(solver: Equilibrium, state: State, drive: Drive) -> State:
    state, _, converged = solver.relax(state, drive, TOLERANCE, MOST_ITERATIONS)
    if not converged:
        raise PathError("no equilibrium was found with the bodies in contact")
    return state
