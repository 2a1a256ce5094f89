"""The Hessian as a SciPy matrix, for analysis and for solves that are not positive definite."""

from __future__ import annotations

from typing import TYPE_CHECKING

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.direct import DirectSolver
from creaselab_lattice.engine.statics import Point, Statics

if TYPE_CHECKING:
    from scipy.sparse import csc_array


def sparse_hessian(statics: Statics, point: Point, exact: bool = True) -> csc_array:
    """(3 N, 3 N). For many of one lattice, keep a `DirectSolver` and ask for its `matrix`."""
    assert isinstance(statics.device, Cpu), "only the CPU assembles"
    solver = DirectSolver(statics, statics.device)
    solver.linearise(point, exact=exact)
    return solver.matrix()
