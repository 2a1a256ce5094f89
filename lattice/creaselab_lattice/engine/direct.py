"""Linear solves with the Hessian, by assembling and factorising it on the CPU."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from creaselab_kernels import _topology
from creaselab_kernels._cholesky import Cholesky
from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.statics import Point, Statics
from creaselab_mesh.arrays import Floats

if TYPE_CHECKING:
    from scipy.sparse import csc_array


class DirectSolver:
    def __init__(self, statics: Statics, cpu: Cpu) -> None:
        self._statics, self._cpu = statics, cpu
        tiles = statics.tiles
        self.row_starts, self.columns, *routes = _topology.hessian_pattern(
            tiles.stencils, tiles.tile_vertices, tiles.tile_rows, tiles.elements
        )
        self._arguments = [
            cpu.upload(array) for array in (self.row_starts, *routes, np.zeros((len(self.columns), 3, 3)))
        ]
        self.blocks: Floats = cpu.view(self._arguments[-1])
        self._cholesky = Cholesky(self.row_starts, self.columns, cpu.cholesky_build, cpu.threads)

    def linearise(self, point: Point, *, exact: bool = False) -> None:
        """Takes the Hessian at `point`: Gauss and Newton's, which is never indefinite, or the exact one."""
        loaded = self._statics.load(point.drive, point.positions, point.angles)
        self._cpu.run([self._statics.tiles.launch("assemble_hessian", *loaded, int(exact), *self._arguments)])

    def matrix(self) -> csc_array:
        """(3 N, 3 N): both triangles of what `linearise` took."""
        from scipy import sparse

        halved = self.blocks.copy()
        halved[self.row_starts[:-1]] /= 2
        size = 3 * (len(self.row_starts) - 1)
        upper = sparse.bsr_array((halved, self.columns, self.row_starts), shape=(size, size))
        return sparse.csc_array(upper + upper.T)

    def shift(self, shifts: Floats) -> bool:
        """Adds `shifts` (N,) along the diagonal. False if that is not positive definite."""
        return self._cholesky.factorise(self.blocks, shifts)

    def shift_indefinite(self, shifts: Floats) -> int | None:
        """The same for any matrix. Gives its count of negative eigenvalues, or None if it is singular."""
        negatives = self._cholesky.factorise_indefinite(self.blocks, shifts)
        return None if negatives < 0 else negatives

    def solve(self, right_side: Floats) -> Floats:
        return self._cholesky.solve(right_side).reshape(-1, 4)
