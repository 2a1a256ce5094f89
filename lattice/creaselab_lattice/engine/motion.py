"""The float4 arrays of moving lattices. They stay on the device, and only what is asked for comes back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from creaselab_kernels.device import Buffer, Device, Launch
from creaselab_kernels.layout import BODY
from creaselab_lattice.engine.tiles import Tiles
from creaselab_lattice.lattice import Lattice, State
from creaselab_mesh.arrays import Floats

Integrator = Literal["verlet", "euler"]


class Survey(NamedTuple):
    """One number for each body."""

    energy: Floats
    """J, stored in the terms. Not finite if the motion blew up."""
    stiffness: Floats
    """N/m: the sum of the vertices' bounds."""
    frequency: Floats
    """rad/s: a bound on the fastest vibration."""
    damping: Floats
    """1/s: a bound on the fastest decay."""


class Motion:
    def __init__(self, device: Device, lattices: Sequence[Lattice], states: Sequence[State]) -> None:
        self._device = device
        self._tiles = tiles = Tiles(device, lattices, np.float32)
        self._angle_starts = np.cumsum([0, *(len(state.angles) for state in states)])

        def rows(vectors: list[Floats], fourth: Sequence[np.ndarray] | None) -> np.ndarray:
            array = np.zeros((tiles.vertex_count, 4), np.float32)
            array[:, :3] = np.concatenate(vectors) if vectors else 0
            array[:, 3] = np.concatenate(fourth) if fourth else 0
            return array

        positions = rows([state.positions for state in states], None)
        velocities = rows([state.velocities for state in states], [each.on_boundary for each in lattices])
        self._positions = device.upload(np.stack([positions, positions]))
        self._velocities = device.upload(np.stack([velocities, velocities]))
        self._forces = device.upload(rows([], [each.masses for each in lattices]))
        self._angles = device.upload(tiles.spread_angles(np.concatenate([state.angles for state in states])))
        self._bounds = tiles.vectors()
        self._tile_sums = device.upload(np.zeros((tiles.count, 4), np.float32))
        self._half = 0

        self.controls = np.zeros(len(lattices), BODY)
        """Each body's, as the kernels read them. Every call below sends them first."""
        self.controls["first_tile"], self.controls["tile_count"] = (
            tiles.body_tiles[:-1],
            np.diff(tiles.body_tiles),
        )
        self._bodies = device.upload(self.controls)

    def write_column(self, kernel: str, number: int, values: np.ndarray) -> None:
        """New rest values for a term, in the order of its elements."""
        self._tiles.write_column(kernel, number, values)

    def place(self, positions: Floats, *, stop: bool) -> None:
        """Moves all vertices to (N, 3) `positions`. Unless they `stop`, they keep their speed."""
        rows = np.zeros((len(positions), 4), np.float32)
        if stop:
            rows[:, 3] = self._device.read(self._velocities[self._half])[:, 3]
            self._device.write(self._velocities[self._half], rows)
        rows[:, :3], rows[:, 3] = positions, 0
        self._device.write(self._positions[self._half], rows)

    def step(self, integrator: Integrator, count: int) -> None:
        """Takes `count` steps, and leaves each body's `fraction` where they brought it."""
        self._repeat([self._step_launch(f"{integrator}_step")], count)

    def coast(self, count: int) -> None:
        """Takes `count` steps of FIRE, which steers itself on the device."""
        steer = Launch("fire_steer", len(self.controls), 0, (self._bodies, self._tile_sums))
        self._repeat([self._step_launch("fire_step", self._tile_sums), steer], count)
        self.controls[...] = self._device.read(self._bodies)

    def survey(self) -> Survey:
        """Also weighs the vertices anew, as the controls ask."""
        tiles, positions = self._tiles, self._positions[self._half]
        self._device.write(self._bodies, self.controls)
        self._device.run(
            [
                tiles.launch("stiffness_bounds", self._bodies, positions, self._angles, self._bounds),
                tiles.launch_on_vertices("weigh", self._bodies, self._bounds, self._forces),
                tiles.launch_on_vertices("survey", self._forces, self._bounds, self._tile_sums),
            ]
        )
        findings, firsts = self._device.read(self._tile_sums).astype(float), tiles.body_tiles[:-1]
        energy, stiffness = np.add.reduceat(findings[:, :2], firsts).T
        squared_frequency, damping = np.maximum.reduceat(findings[:, 2:], firsts).T
        return Survey(energy, stiffness, np.sqrt(squared_frequency), damping)

    def positions(self, body: int) -> Floats:
        return self._rows_of(self._positions[self._half], body)

    def state(self, body: int, time: float) -> State:
        angles = self._tiles.collect_angles(self._device.read(self._angles))
        own = angles[self._angle_starts[body] : self._angle_starts[body + 1]].copy()
        return State(self.positions(body), self._rows_of(self._velocities[self._half], body), own, time)

    def _rows_of(self, buffer: Buffer, body: int) -> Floats:
        first, end = self._tiles.body_starts[body : body + 2]
        return self._device.read(buffer.rows(int(first), int(end)))[:, :3].astype(float)

    def _step_launch(self, kernel: str, *more: Buffer) -> Launch:
        arrays = self._positions, self._velocities, self._forces, self._angles
        return self._tiles.launch(kernel, self._bodies, *arrays, *more, self._tiles.vertex_count)

    def _repeat(self, launches: list[Launch], count: int) -> None:
        # A step's number tells it which half of the arrays to read, so numbers may begin at 1.
        self.controls["fraction"] -= self._half * self.controls["fraction_per_step"]
        self._device.write(self._bodies, self.controls)
        self._device.run(launches, range(self._half, self._half + count))
        self.controls["fraction"] += (self._half + count) * self.controls["fraction_per_step"]
        self._half = (self._half + count) % 2
