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
from creaselab_mesh.arrays import Floats, Ints

HARD = 3.0
"""A pair is damped from this many times the force that folds the model."""
DRAG = 1.0
"""Its spring is this times that multiple squared, in the lattice's stiffness: as much as is left out."""
WELD = 1e12
"""In the lattice's stiffness: the spring that keeps the surface's welds from parting."""


class DraggedContact(Contact):
    """The springs shape each step and store no energy, so shapes at rest are those of plain contact."""

    def __init__(self, surface: Surface, lattice: Lattice, force: float) -> None:
        super().__init__(surface, lattice, force=force)
        self._stiffness, self._usual = lattice.stiffness, lattice.stiffness * lattice.radius
        count = len(surface.welds)
        self._welds = self._ties(
            surface.welds[:, [0, 1, 1, 1]], np.tile([1.0, -1, 0, 0], (count, 1)), np.full(count, WELD)
        )

    def linearise(self, positions: Floats) -> None:
        super().linearise(positions)
        touches = self.touches(positions)
        loads = touches.forces / self._usual
        hard = loads > HARD
        self._drags = self._ties(touches.corners[hard], touches.weights[hard], DRAG * loads[hard] ** 2)

    def springs(self) -> Springs:
        own = super().springs()
        return Springs._make(
            [*map(np.concatenate, zip(own, self._drags, self._welds, strict=False)), own.bias]
        )

    def _ties(self, corners: Ints, weights: Floats, stiffness: Floats) -> tuple[Ints, Floats, Floats, Floats]:
        """A spring along each axis, as the first fields of `Springs`."""
        return (
            corners.repeat(3, axis=0).astype(np.int32),
            weights.repeat(3, axis=0),
            np.tile(np.eye(3), (len(corners), 1)),
            self._stiffness * stiffness.repeat(3),
        )
