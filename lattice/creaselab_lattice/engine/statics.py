"""A lattice's energy and gradient, in double precision."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from creaselab_kernels.device import Buffer, Device
from creaselab_lattice.engine.tiles import Tiles
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_mesh.arrays import Floats


class Point(NamedTuple):
    """A shape, and the energy there. Vectors are (N, 4), with a fourth lane of zero."""

    drive: Drive
    positions: Floats
    angles: Floats
    """Unwrapped, in the order of the tiles' rows."""
    energy: float
    """J, with the potential of the drive's loads, which is zero at the rest positions, and of its inertia."""
    gradient: Floats
    stored: float
    """J: the part of the energy that is in the terms."""


class Statics:
    def __init__(self, device: Device, lattice: Lattice) -> None:
        self.device, self._rest = device, lattice.rest_positions
        self.tiles = Tiles(device, [lattice], np.float64)
        self._positions, self._steps, self._result = (self.tiles.vectors() for _ in range(3))
        angles = self.tiles.spread_angles(State.at_rest(lattice).angles)
        self._angles, self._new_angles = device.upload(angles), device.upload(angles)

    def rewrite(self, lattice: Lattice) -> None:
        """For a lattice that differs only in its terms' columns. Earlier points are then out of date."""
        self.tiles.rewrite([lattice])

    def start(self, state: State, drive: Drive) -> Point:
        positions = np.column_stack([state.positions, np.zeros(len(state.positions))])
        return self.evaluate(drive, positions, self.tiles.spread_angles(state.angles))

    def state_at(self, point: Point, time: float = 0.0) -> State:
        positions = point.positions[:, :3].copy()
        return State(positions, np.zeros_like(positions), self.tiles.collect_angles(point.angles), time)

    def evaluate(self, drive: Drive, positions: Floats, last_angles: Floats) -> Point:
        """Each angle is unwrapped to the turn nearest its last value."""
        loaded = self.load(drive, positions, last_angles)
        self.device.run([self.tiles.launch("gradient", *loaded, self._new_angles, self._result)])
        gradient = self.device.read(self._result)
        energy = stored = float(gradient[:, 3].sum())
        gradient[:, 3] = 0
        if drive.forces is not None:
            energy -= inner(drive.forces, positions[:, :3] - self._rest)
            gradient[:, :3] -= drive.forces
        if drive.inertia:
            lags = positions[:, :3] - drive.inertia.places
            pulls = drive.inertia.stiffness[:, None] * lags
            energy += inner(pulls, lags) / 2
            gradient[:, :3] += pulls
        return Point(drive, positions, self.device.read(self._new_angles), energy, gradient, stored)

    def unforeseen_gradient(self, point: Point, step: Floats, *, strain_only: bool = False) -> Floats:
        """The gradient that comes of the strain after `step` that a linear model did not foresee.
        `strain_only` leaves out how stresses turn, which the exact Hessian foresees for itself."""
        loaded = self.load(point.drive, point.positions, point.angles)
        self.device.write(self._steps, step)
        arguments = self._steps, int(strain_only), self._result
        self.device.run([self.tiles.launch("unforeseen_gradient", *loaded, *arguments)])
        return self.device.read(self._result)

    def load(self, drive: Drive, positions: Floats, angles: Floats) -> tuple[float, float, Buffer, Buffer]:
        """Sends a shape to the device, and gives the arguments that every statics kernel begins with."""
        self.device.write(self._positions, positions)
        self.device.write(self._angles, angles)
        return float(drive.fraction), float(drive.firmness), self._positions, self._angles


def inner(a: Floats, b: Floats) -> float:
    """Not BLAS's, whose sum depends on how many threads it has."""
    return float(np.einsum("ij,ij->", a, b))
