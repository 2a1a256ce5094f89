"""A sheet ready to fold, and the frames that folding it gives."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from creaselab_lattice.holds import Holds, held
from creaselab_lattice.lattice import TRUE_BENDING, Lattice, State
from creaselab_lattice.material import Material
from creaselab_lattice.measure import triangle_strains
from creaselab_lattice.paper import paper_lattice, reinforced_anew
from creaselab_lattice.seams import Seams, bowed
from creaselab_lattice.terms.arms import Arm
from creaselab_lattice.terms.stitches import stitches
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints

Progress = Callable[[float], None]
"""Is told often what share of the work is done. It may raise an exception to cancel."""

LEAST_STIFFENING, MOST_STIFFENING = 1.5, 8.0
TIE = 1e12
"""Between tips that touch, in units of the lattice's own stiffness. If they slip, they cross."""
STRAIN_EXPONENT = 1.5
"""Strain falls about as firmness to the power -1 / this, since a firmer sheet also bears more load."""


@dataclass(frozen=True, eq=False)
class Sheet:
    mesh: Triangulation
    material: Material
    arm: Arm
    lattice: Lattice
    holds: Holds = field(default=Holds(), kw_only=True)
    reinforcement: Floats | float = 1.0
    """How many times each triangle's resistance to stretch is raised."""
    likely_firmness: float = math.inf
    """What a trial found to be enough. Stiffening does not jump past it."""
    seams: Seams | None = None
    adapted: bool = False
    """Whether the mesh was refined where a trial fold bent it."""
    touches: tuple[tuple[int, int], ...] = ()
    """Pairs of vertices that are held in one place. Contact counts each pair as one vertex."""

    @staticmethod
    def of(
        mesh: Triangulation,
        material: Material,
        arm: Arm = "triangle",
        reinforcement: Floats | float = 1.0,
        seams: Seams | None = None,
    ) -> Sheet:
        lattice = paper_lattice(mesh, material, arm, reinforcement)
        if seams:
            lattice = seams.sewn_into(lattice)
            if not mesh.angles.any():
                lattice = replace(lattice, rest_positions=bowed(lattice.rest_positions, seams.pairs))
        return Sheet(mesh, material, arm, lattice, reinforcement, seams=seams)

    def holding(self, holds: Holds) -> Sheet:
        """For a sheet that nothing holds yet."""
        return replace(self, lattice=held(self.lattice, self.mesh, holds), holds=holds)

    def touching(self, pairs: Ints) -> Sheet:
        """For a shape in which the pairs (n, 2) coincide. No barrier can part those, so they are tied."""
        if not len(pairs):
            return self
        ties = stitches(pairs, np.full(len(pairs), TIE * self.lattice.stiffness), np.zeros(len(pairs)))
        lattice = replace(self.lattice, terms=(*self.lattice.terms, ties))
        return replace(self, lattice=lattice, touches=tuple(map(tuple, pairs.tolist())))

    def on(self, mesh: Triangulation, reinforcement: Floats | float = 1.0) -> Sheet:
        """The same paper, sewn and held in the same way, on another mesh."""
        return Sheet.of(mesh, self.material, self.arm, reinforcement, self.seams).holding(self.holds)

    def reinforced(self, reinforcement: Floats) -> Sheet:
        """As `on` with the same mesh, but sooner."""
        if self.holds.rigid:
            return self.on(self.mesh, reinforcement)
        lattice = reinforced_anew(self.lattice, self.mesh, self.material, reinforcement)
        return replace(self, lattice=lattice, reinforcement=reinforcement)

    def firmer(self, positions: Floats, firmness: float) -> float | None:
        """The next firmness to try; None once faces bend truly and strain is within the material's limit."""
        if firmness >= self.lattice.full_firmness:
            return None
        strain, limit = float(triangle_strains(self.mesh, positions).max()), self.material.strain_limit
        if strain <= limit and firmness >= TRUE_BENDING:
            return None
        needed = LEAST_STIFFENING * (strain / limit) ** STRAIN_EXPONENT if limit else np.inf
        wanted = max(firmness * needed, TRUE_BENDING)
        if firmness < self.likely_firmness:
            wanted = min(wanted, self.likely_firmness)
        # The less it is strained, the less a jump disturbs it.
        return min(wanted, firmness * MOST_STIFFENING) if strain > limit else wanted


@dataclass(frozen=True, eq=False)
class Frame:
    """One state on the way, with the solver's account of it."""

    sheet: Sheet
    state: State
    fraction: float
    """Of every target angle."""
    firmness: float
    iterations: int
    """Linear systems or time steps, since the fold began."""
    trouble: str = ""
    """Why the solver gave up, if it did."""
