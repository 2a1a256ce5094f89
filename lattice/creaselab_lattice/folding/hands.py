"""Paper whose hinges can each be given a new angle and grip at any time, as fingers give them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.contact.nests import Nests
from creaselab_lattice.contact.sheets import Block, blocks, partings
from creaselab_lattice.contact.surface import Surface
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.material import Material
from creaselab_lattice.measure import triangle_strains
from creaselab_lattice.paper import paper_lattice
from creaselab_lattice.solvers.equilibrium import Equilibrium
from creaselab_lattice.solvers.guarded import GuardedEquilibrium
from creaselab_lattice.terms.hinges import springs_on
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints

THICKNESS = 3e-5
"""Of the sheet's diagonal. Creases have no width, so thicker layers would strain those that wrap them."""
PUFF = 6.0
"""Inside a face, where nothing wraps it, paper is this many times as thick."""
BARRIER = 0.3
"""The barrier's force, over the one that folds the sheet in half."""
FIRMNESS, MOST_FIRMNESS, FIRMER, SOFTER = 400.0, 3e4, 2.5, 1.3
OVERSTRETCHED = 1.2
"""A solve that ends this many times over the strain that is allowed is taken back, and done more firmly."""
TOLERANCE, ITERATIONS = 3e-3, 8


class Hands:
    """Angles and grips are (H,), one for each edge with paper on both sides. A grip of 1 is a crease's."""

    def __init__(
        self, device: Device, mesh: Triangulation, material: Material, on_iteration: Callable[[], None]
    ) -> None:
        self.mesh, self._material = mesh, material
        self.hinges = np.flatnonzero(mesh.assignments != "B")
        self.lengths = mesh.lengths[self.hinges]
        self._paper = paper_lattice(mesh, material)
        self._firmness = FIRMNESS
        self.trail: list[Floats] = []
        """Every shape that the paper has taken. The straight way from each to the next has no crossing."""
        loose = self._lattice(np.zeros(len(self.hinges)), np.ones(len(self.hinges)))
        self._solver = self._solver_for(device, loose, on_iteration)

    def _solver_for(self, device: Device, lattice: Lattice, on_iteration: Callable[[], None]) -> Equilibrium:
        return Equilibrium(device, lattice, on_iteration)

    def press(self, state: State, angles: Floats, grips: Floats, strain: float) -> State:
        """Near rest with these springs. The sheet is stiffened until it is within `strain`."""
        self._solver.rewrite(self._lattice(angles, grips))
        known, start = len(self.trail), state
        while True:
            state = self._relaxed(start)
            worst = self._strain(state.positions)
            if worst <= strain or self._firmness >= MOST_FIRMNESS:
                break
            self._firmness *= FIRMER
            if worst > OVERSTRETCHED * strain >= self._strain(start.positions):
                del self.trail[known:]
            else:
                known, start = len(self.trail), state
        if worst < strain / FIRMER:
            self._firmness = max(FIRMNESS, self._firmness / SOFTER)
        return state

    def _relaxed(self, state: State) -> State:
        return self._solver.relax(state, Drive(1.0, self._firmness), TOLERANCE, ITERATIONS).state

    def _strain(self, positions: Floats) -> float:
        return float(triangle_strains(self.mesh, positions).max())

    def _lattice(self, angles: Floats, grips: Floats) -> Lattice:
        targets = np.zeros(len(self.mesh.edges))
        targets[self.hinges] = angles
        springs = springs_on(
            replace(self.mesh, angles=targets),
            self.hinges,
            grips * self._material.crease_stiffness * self.lengths,
            np.full(len(self.hinges), np.inf),
            self._paper.masses,
            "triangle",
        )
        stretch = (term for term in self._paper.terms if term.kernel in ("LinearSpring", "Membrane"))
        return replace(self._paper, terms=(*stretch, *springs))


class CarefulHands(Hands):
    """These never pass paper through paper."""

    def _solver_for(self, device: Device, lattice: Lattice, on_iteration: Callable[[], None]) -> Equilibrium:
        mesh, thickness = self.mesh, THICKNESS * self.mesh.diagonal
        surface = Surface.of(mesh.points + partings(mesh, thickness), mesh.triangles, thickness)
        surface = replace(surface, thickness=np.where(lattice.on_boundary, 1, PUFF) * thickness)
        self.flat = replace(State.at_rest(lattice), positions=surface.rest)
        self.together: Ints = np.arange(len(mesh.points))
        """(N,) vertices with the same number never part again, so they may be joined."""
        self._nests = Nests(surface, lattice, BARRIER * lattice.stiffness * lattice.radius)
        contact = self._nests.contact_at(surface.rest)
        self._guarded = GuardedEquilibrium(device, lattice, contact, on_iteration, self._record)
        return self._guarded

    def _record(self, positions: Floats) -> None:
        self.trail.append(self._nests.exact(positions))

    def press(self, state: State, angles: Floats, grips: Floats, strain: float) -> State:
        if joinings := self._nests.joinings(state.positions, self.together):
            self.trail.extend(joinings)
            state = replace(state, positions=joinings[-1])
            # A sliver at such a corner is mended before anything else moves, so that no frame has to show it.
            if self._strain(state.positions) > strain:
                state = super().press(state, state.angles, grips, strain)
        return super().press(state, angles, grips, strain)

    def _relaxed(self, state: State) -> State:
        self._guarded.guard = self._nests.contact_at(state.positions)
        state = super()._relaxed(state)
        return replace(state, positions=self._nests.exact(state.positions))

    def blocks(self, state: State, earlier: State) -> tuple[Block, ...]:
        """Where paper presses hardest on paper, but for places that touched in the `earlier` state."""
        now, then = (self._nests.contact_at(at).touches(at) for at in (state.positions, earlier.positions))
        count = np.int64(len(self.mesh.points))
        pairs, known = (each.corners[:, :, None] * count + each.corners[:, None] for each in (now, then))
        new = ~np.isin(pairs, known).all(axis=(1, 2))
        return blocks(self.mesh, now._replace(forces=now.forces * new) if new.any() else now)
