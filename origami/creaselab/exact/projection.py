"""The nearest point at which some equations hold, by Levenberg-Marquardt steps of least length.

The equations may repeat each other, as those of a crease pattern do. Damping by the square of the residual
still converges quadratically there (Yamashita and Fukushima, 2001).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from creaselab.flat.reflection import Complexes
from creaselab.flat.solver import Poll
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
    weights = np.repeat(np.where(np.arange(len(points)) < len(points) - free, 1, FREE_WEIGHT), 2)
    factors, before, poor_steps = None, np.inf, 0
    for _ in range(MOST_STEPS):
        poll()
        parts = [each(points) for each in equations]
        residuals = np.concatenate([part[0] for part in parts])
        worst, miss = abs(residuals).max(initial=0), float(np.linalg.norm(residuals))
        poor_steps += miss > POOR * before
        if not worst > EXACT or poor_steps > MOST_POOR_STEPS:
            break
        if factors is None or miss > QUICK * before:
            slopes = sparse.vstack([part[1] for part in parts], format="csr")
            damping = np.clip(miss**2, LEAST_DAMPING, MOST_DAMPING)
            normal = sparse.csc_array(slopes.T @ slopes + sparse.diags_array(damping * weights))
            factors = splu(normal, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        points, before = points - factors.solve(slopes.T @ residuals).view(complex), miss
    return points if worst <= NEARLY_EXACT else None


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
