"""Paper whose hinges can each be given a new angle and grip at any time, as fingers give them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.contact.drag import DraggedContact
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
from creaselab_mesh.arrays import Floats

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
            state = self._solver.relax(start, Drive(1.0, self._firmness), TOLERANCE, ITERATIONS).state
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
        self._contact = DraggedContact(surface, lattice, BARRIER * lattice.stiffness * lattice.radius)
        return GuardedEquilibrium(device, lattice, self._contact, on_iteration, self.trail.append)

    def blocks(self, state: State, earlier: State) -> tuple[Block, ...]:
        """Where paper presses hardest on paper, but for places that touched in the `earlier` state."""
        now, then = (self._contact.touches(each.positions) for each in (state, earlier))
        count = np.int64(len(self.mesh.points))
        pairs, known = (each.corners[:, :, None] * count + each.corners[:, None] for each in (now, then))
        new = ~np.isin(pairs, known).all(axis=(1, 2))
        return blocks(self.mesh, now._replace(forces=now.forces * new) if new.any() else now)
