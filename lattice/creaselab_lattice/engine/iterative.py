"""Linear solves with the Hessian by preconditioned conjugate gradients, with no matrix, on any device."""

from __future__ import annotations

import numpy as np

from creaselab_kernels.device import Launch
from creaselab_kernels.layout import DESCENT
from creaselab_lattice.engine.statics import Point, Statics
from creaselab_mesh.arrays import Floats

BURST = 50
"""Iterations between looks at the device's verdict."""
RESIDUAL_TOLERANCE = 1e-7
GAIN_TOLERANCE = 1e-2
"""It also stops once as many iterations again, at the present rate, would add this share to the gain."""
MOST_ITERATIONS = 100_000


class IterativeSolver:
    def __init__(self, statics: Statics, gain_tolerance: float = GAIN_TOLERANCE) -> None:
        self._device, self._tiles = device, tiles = statics.device, statics.tiles
        self._gain_tolerance = gain_tolerance
        self._positions, self._solution, self._residuals, self._directions, self._products = (
            tiles.vectors() for _ in range(5)
        )
        self._blocks, self._inverses = tiles.vectors(2), tiles.vectors(2)
        self._angles = device.upload(np.zeros(tiles.angle_row_count))
        self._shifts = device.upload(np.zeros(tiles.vertex_count))
        self._sums, self._descent = device.upload(np.zeros(tiles.count)), device.upload(np.zeros(1, DESCENT))
        self._iteration: list[Launch] = []
        self._indefinite = False
        self.iterations = 0

    def linearise(self, point: Point, *, exact: bool = False) -> None:
        """Takes the Hessian at `point`: Gauss and Newton's, which is never indefinite, or the exact one."""
        self._device.write(self._positions, point.positions)
        self._device.write(self._angles, point.angles)
        shape = float(point.drive.fraction), float(point.drive.firmness), self._positions, self._angles
        tiles, descent, sums, directions = self._tiles, self._descent, self._sums, self._directions
        self._device.run([tiles.launch("diagonal_blocks", *shape, self._blocks)])
        self._iteration = [
            tiles.launch("cg_product", *shape, descent, self._shifts, directions, self._products, sums),
            *[tiles.launch("cg_stress_product", *shape, descent, directions, self._products, sums)] * exact,
            Launch("cg_length", 1, 0, (descent, sums, tiles.count)),
            tiles.launch_on_vertices(
                "cg_advance",
                descent,
                self._inverses,
                directions,
                self._products,
                self._solution,
                self._residuals,
                sums,
            ),
            Launch("cg_turn", 1, 0, (descent, sums, tiles.count, RESIDUAL_TOLERANCE)),
            tiles.launch_on_vertices("cg_direction", descent, self._inverses, self._residuals, directions),
        ]

    def shift(self, shifts: Floats) -> bool:
        """Adds `shifts` (N,) along the diagonal. Only `solve` can find that this is not enough."""
        self._device.write(self._shifts, shifts)
        self._indefinite = False
        return True

    def shift_indefinite(self, shifts: Floats) -> int | None:
        """The same for any matrix, whose negative eigenvalues it can't count. Solves then run to the end."""
        self.shift(shifts)
        self._indefinite = True
        return 0

    def solve(self, right_side: Floats) -> Floats:
        """NaN if it finds the matrix indefinite."""
        device = self._device
        device.write(self._residuals, right_side)
        start = np.zeros(1, DESCENT)
        start["indefinite"] = self._indefinite
        device.write(self._descent, start)
        arrays = self._blocks, self._shifts, self._residuals, self._inverses, self._solution, self._directions
        device.run([self._tiles.launch_on_vertices("cg_begin", *arrays, self._sums)])
        device.run(self._iteration[-2:], range(1))
        gain = 0.0
        for bursts in range(1, MOST_ITERATIONS // BURST + 1):
            device.run(self._iteration, range(BURST))
            (descent,) = device.read(self._descent)
            stalled = bursts * (descent["gain"] - gain) < self._gain_tolerance * descent["gain"]
            if descent["finished"] or (stalled and not self._indefinite):
                break
            gain = descent["gain"]
        self.iterations += int(descent["iterations"])
        return np.full_like(right_side, np.nan) if descent["finished"] < 0 else device.read(self._solution)
