"""Which linear solver serves a device."""

from __future__ import annotations

from typing import Protocol

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.direct import DirectSolver
from creaselab_lattice.engine.iterative import IterativeSolver
from creaselab_lattice.engine.statics import Point, Statics
from creaselab_mesh.arrays import Floats


class LinearSolver(Protocol):
    def linearise(self, point: Point, *, exact: bool = False) -> None: ...
    def shift(self, shifts: Floats) -> bool: ...
    def shift_indefinite(self, shifts: Floats) -> int | None: ...
    def solve(self, right_side: Floats) -> Floats: ...


def linear_solver(statics: Statics) -> DirectSolver | IterativeSolver:
    """A factorisation needs the matrix in the host's memory."""
    return (
        DirectSolver(statics, statics.device) if isinstance(statics.device, Cpu) else IterativeSolver(statics)
    )
