"""Which linear solver serves a device."""

from __future__ import annotations

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.direct import DirectSolver
from creaselab_lattice.engine.statics import Statics


def linear_solver(statics: Statics) -> DirectSolver:
    assert isinstance(statics.device, Cpu)
    return DirectSolver(statics, statics.device)
