"""What the solvers are timed against: Origami Simulator's model in plain scalar C++, on one thread."""

from baseline.lattice import bare_lattice
from baseline.model import Run, settle, simulate, step_seconds

__all__ = ["Run", "bare_lattice", "settle", "simulate", "step_seconds"]
