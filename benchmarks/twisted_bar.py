"""Times a twisted ARAP bar beside libigl's element ARAP, each until it reaches the same energy.

python benchmarks/twisted_bar.py
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.solids import block, solid_lattice
from creaselab_lattice.solvers.equilibrium import Equilibrium
from creaselab_lattice.terms.anchors import anchors
from creaselab_lattice.terms.arap import ARAP_STIFFNESS
from creaselab_mesh.arrays import Floats

SIZES = ((4, 4, 16), (8, 8, 32), (12, 12, 48))
EXCESSES = (1e-2, 1e-4, 1e-6)
"""Shares of the least energy by which a shape may exceed it."""
TWIST = np.pi / 2
HOLD = 1e8
"""The stiffness of the anchors at the bar's ends, in units of mu x its width."""
MOST_ITERATIONS = 2000


class TwistedBar:
    """One end is held, and the other turned. Both solvers start with only that end moved."""

    width, length = 0.02, 0.08

    def __init__(self, cells: tuple[int, int, int]) -> None:
        self.solid = block((self.width, self.width, self.length), cells)
        x, y, z = self.solid.points.T
        self.ends = np.flatnonzero((z == 0) | (z == self.length))
        axis = (1 + 1j) * self.width / 2
        turned = axis + (x + 1j * y - axis) * np.exp(1j * TWIST * (z == self.length))
        self.start = np.column_stack([turned.real, turned.imag, z])
        self._statics = Statics(Cpu(), solid_lattice(self.solid))

    def energy(self, positions: Floats) -> float:
        return self._statics.start(State(positions, 0 * positions, np.empty(0)), Drive(0)).energy

    def by_creaselab(self) -> Iterator[Floats]:
        """The shape after each iteration."""
        lattice = solid_lattice(self.solid)
        corners, weights = np.repeat(self.ends[:, None], 3, axis=1), np.eye(3)[np.zeros_like(self.ends)]
        held = anchors(corners, weights, self.start[self.ends], HOLD * ARAP_STIFFNESS * self.width, 1.0)
        solver = Equilibrium(Cpu(threads=1), replace(lattice, terms=(*lattice.terms, held)))
        state, converged = State(self.start, 0 * self.start, np.empty(0)), False
        while not converged:
            state, _, converged = solver.relax(state, Drive(0), 1e-10, 1)
            yield state.positions

    def by_libigl(self, iterations: int = 1) -> Iterator[Floats]:
        """The shape after each so many iterations."""
        import igl

        data = igl.ARAPData()
        data.energy, data.max_iter = igl.ARAP_ENERGY_TYPE_ELEMENTS, iterations
        tetrahedra = self.solid.tetrahedra.astype(np.int64)
        igl.arap_precomputation(self.solid.points, tetrahedra, 3, self.ends.astype(np.int32), data)
        positions = self.start
        while True:
            positions = igl.arap_solve(self.start[self.ends], data, positions)
            yield positions


def seconds_to(bar: TwistedBar, shapes: Iterator[Floats], energies: list[float]) -> list[float]:
    """CPU seconds, set-up included, until each of the falling `energies`; infinite if it is not reached."""
    found: list[float] = []
    spent, began = 0.0, time.process_time()
    for positions in islice(shapes, MOST_ITERATIONS):
        spent += time.process_time() - began
        energy = bar.energy(positions)
        found += [spent for wanted in energies[len(found) :] if energy <= wanted]
        if len(found) == len(energies):
            break
        began = time.process_time()
    return found + [np.inf] * (len(energies) - len(found))


def main() -> None:
    print("| Tetrahedra | Energy within | creaselab, s | libigl, s | Ratio | Shapes differ, of the width |")
    print("|---|---|---|---|---|---|")
    for cells in SIZES:
        bar = TwistedBar(cells)
        *_, shape = bar.by_creaselab()
        energies = [bar.energy(shape) * (1 + excess) for excess in EXCESSES]
        ours, theirs = (seconds_to(bar, each, energies) for each in (bar.by_creaselab(), bar.by_libigl()))
        apart = np.linalg.norm(next(bar.by_libigl(300)) - shape, axis=1).max() / bar.width
        for excess, own, other in zip(EXCESSES, ours, theirs, strict=True):
            count = len(bar.solid.tetrahedra)
            print(f"| {count:,} | {excess:g} | {own:.3f} | {other:.3f} | {other / own:.1f} | {apart:.0e} |")


if __name__ == "__main__":
    main()
