"""Times the dynamic solver's steps."""

from __future__ import annotations

import math
import time

import creaselab
from creaselab_kernels.cpu import Cpu
from creaselab_lattice.folding.by_dynamics import FOLDING_TIME, MOVING_FIRMNESS
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.solvers.dynamics import BURST, Dynamics

TIMED_PERCENT = 60.0


def miura(vertices: int) -> creaselab.Design:
    """A square one, with about that many."""
    cells = round(math.sqrt(vertices)) - 1
    return creaselab.generate("miura", cells=(cells, cells))


class Stepper:
    """The start of a fold, as `fold` makes it."""

    def __init__(self, lattice: Lattice, threads: int | None = None) -> None:
        start = Drive(0.0, MOVING_FIRMNESS["triangle"])
        self._dynamics = Dynamics(Cpu(threads), [lattice], [State.at_rest(lattice)], start)

    def seconds(self, steps: int = BURST) -> float:
        """Takes one more burst, and gives the mean for a step, with the work of choosing its length."""
        dynamics, fraction = self._dynamics, TIMED_PERCENT / 100
        began = time.perf_counter()
        dynamics.advance(FOLDING_TIME * fraction / dynamics.slow_rates, fraction, steps)
        seconds = time.perf_counter() - began
        if dynamics.blown_up.any():
            raise ArithmeticError("the motion became unstable")
        return seconds / steps
