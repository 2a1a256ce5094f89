"""Contact that a solver can carry through large turns while folds lie inside folds.

Where two nested creases are folded again, the inner vertex has next to no room, and its barrier bears
thousands of times the usual force on a tiny lever. Newton's model leaves out how that force turns as the
pair slips. Damping the whole sheet for it would stop every flap, so only the slip of those pairs is damped.
"""

from __future__ import annotations

import numpy as np

from creaselab_lattice.contact.barrier import Contact
from creaselab_lattice.contact.surface import Surface
from creaselab_lattice.engine.guarded import Springs
from creaselab_lattice.lattice import Lattice
from creaselab_mesh.arrays import Floats

HARD = 3.0
"""A pair is damped from this many times the force that folds the model."""
DRAG = 1.0
"""Its spring is this times that multiple squared, in the lattice's stiffness: as much as is left out."""


class DraggedContact(Contact):
    """The springs shape each step and store no energy, so shapes at rest are those of plain contact."""

    def __init__(self, surface: Surface, lattice: Lattice, force: float) -> None:
        super().__init__(surface, lattice, force=force)
        self._stiffness, self._usual = lattice.stiffness, lattice.stiffness * lattice.radius

    def linearise(self, positions: Floats) -> None:
        super().linearise(positions)
        touches = self.touches(positions)
        hard = np.flatnonzero(touches.forces > HARD * self._usual).repeat(3)
        self._drags = (
            touches.corners[hard],
            touches.weights[hard],
            np.tile(np.eye(3), (len(hard) // 3, 1)),
            DRAG * self._stiffness * (touches.forces[hard] / self._usual) ** 2,
        )

    def springs(self) -> Springs:
        own = super().springs()
        return Springs._make([*map(np.concatenate, zip(own, self._drags, strict=False)), own.bias])
