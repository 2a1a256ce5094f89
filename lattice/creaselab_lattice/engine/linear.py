"""Which linear solver serves a device."""

from __future__ import annotations

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.direct import DirectSolver
from creaselab_lattice.engine.iterative import IterativeSolver
from creaselab_lattice.engine.statics import Statics


def linear_solver(statics: Statics) -> DirectSolver | IterativeSolver:
    """A factorisation needs the matrix in the host's memory."""
    return (
        DirectSolver(statics, statics.device) if isinstance(statics.device, Cpu) else IterativeSolver(statics)
    )
