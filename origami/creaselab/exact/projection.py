"""The nearest point at which some equations hold, by Levenberg-Marquardt steps of least length.

The equations may repeat each other, as those of a crease pattern do. Damping by the square of the residual
still converges quadratically there (Yamashita and Fukushima, 2001).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from creaselab.flat.reflection import Complexes
from creaselab.flat.solver import Poll
from creaselab_kernels._cholesky import Cholesky, builds
from creaselab_mesh.arrays import Floats, Ints

Equations = Callable[[Complexes], tuple[Floats, sparse.csr_array]]
"""For points (n,) gives residuals (m,) and their derivatives (m, 2 n). Lengths are shares of the sheet."""

EXACT = 2e-13
"""A residual that is only the arithmetic's."""
NEARLY_EXACT = 1e-10
"""Where progress may stop, if the equations meet at a tangent."""
LEAST_DAMPING, MOST_DAMPING = 1e-11, 1e-4
FREE_WEIGHT = 1e-2
MOST_STEPS, MOST_POOR_STEPS = 60, 3
# Of the residual. A step that leaves less than the first keeps its factors. More than the second is poor.
QUICK, POOR = 0.2, 0.7


def project(points: Complexes, equations: Sequence[Equations], poll: Poll, free: int = 0) -> Complexes | None:
    """None if the equations have no solution nearby. The last `free` points cost next to nothing to move."""
    weights = np.where(np.arange(len(points)) < len(points) - free, 1, FREE_WEIGHT)
    factors, before, poor_steps = Normals(len(points)), np.inf, 0
    for _ in range(MOST_STEPS):
        poll()
        parts = [each(points) for each in equations]
        residuals = np.concatenate([part[0] for part in parts])
        worst, miss = abs(residuals).max(initial=0), float(np.linalg.norm(residuals))
        poor_steps += miss > POOR * before
        if not worst > EXACT or poor_steps > MOST_POOR_STEPS:
            break
        if before == np.inf or miss > QUICK * before:
            slopes = sparse.vstack([part[1] for part in parts], format="csr")
            if not factors.factorise(slopes, np.clip(miss**2, LEAST_DAMPING, MOST_DAMPING) * weights):
                return None
        points, before = points - factors.solve(slopes.T @ residuals), miss
    return points if worst <= NEARLY_EXACT else None


class Normals:
    """The normal equations, with each point in a block of the sparse solver, whose third row stays idle."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._keys = np.arange(count, dtype=np.int64) * (count + 1)
        self._cholesky: Cholesky | None = None

    def factorise(self, slopes: sparse.csr_array, damping: Floats) -> bool:
        normal, count = (slopes.T @ slopes).tocoo(), self._count
        upper = normal.row // 2 <= normal.col // 2
        rows, columns = normal.row[upper].astype(np.int64), normal.col[upper]
        keys = rows // 2 * count + columns // 2
        places = np.searchsorted(self._keys, keys)
        # SciPy drops what cancels exactly, so a later step may need more blocks.
        if not self._cholesky or (self._keys[places] != keys).any():
            self._keys = np.union1d(self._keys, keys)
            starts = np.searchsorted(self._keys, np.arange(count + 1) * count)
            self._cholesky = Cholesky(starts, self._keys % count, builds()[0])
            places = np.searchsorted(self._keys, keys)
        blocks = np.zeros((len(self._keys), 3, 3))
        blocks[places, rows % 2, columns % 2] = normal.data[upper]
        return self._cholesky.factorise(blocks, damping)

    def solve(self, right_side: Floats) -> Complexes:
        assert self._cholesky
        lanes = self._cholesky.solve(np.pad(right_side.reshape(-1, 2), ((0, 0), (0, 2))))
        return np.asarray(lanes[0::4] + 1j * lanes[1::4])


def slopes_of(gradients: Complexes, columns: Ints, count: int) -> sparse.csr_array:
    """(m, 2 count) from each equation's gradients (m, k) at the points `columns` (m, k)."""
    width = 2 * columns.shape[1]
    places = (2 * columns[..., None] + np.arange(2)).ravel()
    values = np.ascontiguousarray(gradients, complex).view(float).ravel()
    return sparse.csr_array((values, places, width * np.arange(len(columns) + 1)), (len(columns), 2 * count))


def linear(gradients: Complexes, columns: Ints, targets: Floats | float = 0.0) -> Equations:
    def equations(points: Complexes) -> tuple[Floats, sparse.csr_array]:
        values = (gradients.conj() * points[columns]).real.sum(axis=1)
        return values - targets, slopes_of(gradients, columns, len(points))

    return equations
