"""A path of equilibria, point by point."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.paths.loading import Control, Loading, PathError, PathPoint
from creaselab_lattice.paths.specimen import Specimen
from creaselab_lattice.paths.stepping import Reached, Stepper
from creaselab_mesh.errors import InputError


def follow(
    device: Device,
    lattice: Lattice,
    state: State,
    loading: Loading,
    control: Control,
    on_iteration: Callable[[], None] | None = None,
) -> Iterator[PathPoint]:
    """Settles `state` under the dead loads, gives that as the first point, and then each as it is found.

    Raises `PathError` where it can't go on. `on_iteration` is called before each factorisation, and may raise
    to cancel.
    """
    check(lattice, loading, control)
    specimen = Specimen(device, lattice, state, loading, on_iteration)
    start, meter = specimen.begin(state), EnergyMeter(device, lattice)
    stepper = Stepper(specimen, control, start)
    steps = stepper.by_arc_length() if control.kind == "arc-length" else stepper.by_value()
    first = start.force if control.kind == "force" else start.displacement
    way = math.copysign(1, next((value - first for value in control.values if value != first), 1))
    dead = loading.drive.forces
    for count, (station, asked, jump) in enumerate(
        chain([Reached(start.scaled(way), first == control.values[0])], steps), 1
    ):
        energies = meter.read(station.state, replace(loading.drive, fraction=station.fraction))
        moves = station.state.positions - start.state.positions
        yield PathPoint(
            displacement=float(station.displacement),
            force=float(station.force),
            energy=sum(energies),
            term_energies=energies,
            dead_work=0.0 if dead is None else float((dead * moves).sum()),
            state=station.state,
            fraction=station.fraction,
            stable=bool(station.is_stable(held=control.kind == "displacement")),
            asked=bool(asked),
            tangent=station.motion[:, :3],
            stiffness=station.force_rate / station.displacement_rate
            if station.displacement_rate
            else math.inf,
            jump=jump,
        )
        value = station.force if control.kind == "force" else station.displacement
        if count >= control.most_points and not (asked and value == control.values[-1]):
            raise PathError(f"the path had not reached {control.values[-1]:.6g} after {count} points")


def check(lattice: Lattice, loading: Loading, control: Control) -> None:
    load = loading.load
    if control.kind == "fraction":
        if load is not None:
            raise InputError("a path along the fold fraction takes only constant loads")
    elif load is None or not load.any():
        raise InputError(f"{control.kind} control needs a load that is not zero")
    for forces in (load, loading.drive.forces):
        if forces is not None and (
            forces.shape != lattice.rest_positions.shape or not np.isfinite(forces).all()
        ):
            raise InputError("a load needs three finite numbers for each vertex")


class EnergyMeter:
    """The energy stored in each term."""

    def __init__(self, device: Device, lattice: Lattice) -> None:
        parts = [replace(lattice, terms=(term,)) for term in lattice.terms]
        self._statics = [Statics(device, part) if len(part.terms[0].stencil) else None for part in parts]
        self._angle_ends = np.cumsum([len(part.target_angles) for part in parts])

    def read(self, state: State, drive: Drive) -> tuple[float, ...]:
        drive = replace(drive, forces=None)
        return tuple(
            statics.start(replace(state, angles=angles), drive).energy if statics else 0.0
            for statics, angles in zip(self._statics, np.split(state.angles, self._angle_ends), strict=False)
        )
