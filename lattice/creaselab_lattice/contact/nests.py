"""Corners that are shut inside one another, and so count as one.

A crease has no width, so each further fold leaves a nested corner a hundredth of the room that it had. After
two, its barrier jams the solver. Such corners are put in the very same place, and kept there. The triangles
round them are then neighbours, which their other corners keep from crossing.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from creaselab_lattice.contact.drag import DraggedContact
from creaselab_lattice.contact.surface import Surface
from creaselab_lattice.lattice import Lattice
from creaselab_mesh.arrays import Floats, Ints

PINCHED = 100.0
"""Times the force that folds the model. Only the tiny lever inside a corner makes as much."""
AT_CORNER = 0.9
"""The least weight of one vertex in a point that is pressed."""


def joined_corners(positions: Floats) -> Ints:
    """(n, 2) the first vertex in each place, and any other that is exactly there."""
    _, firsts, places = np.unique(positions, axis=0, return_index=True, return_inverse=True)
    pairs = np.column_stack([firsts[places.ravel()], np.arange(len(positions))])
    return np.asarray(pairs[pairs[:, 0] != pairs[:, 1]])


class Nests:
    """A shape itself says which corners are joined, so one that is taken back leaves nothing behind."""

    def __init__(self, surface: Surface, lattice: Lattice, force: float) -> None:
        self._surface, self._lattice, self._force = surface, lattice, force
        self._contact = DraggedContact(surface, lattice, force)

    def contact_at(self, positions: Floats) -> DraggedContact:
        welds = joined_corners(positions)
        if not np.array_equal(welds, self._contact.surface.welds):
            self._contact = DraggedContact(replace(self._surface, welds=welds), self._lattice, self._force)
        return self._contact

    def exact(self, positions: Floats) -> Floats:
        """Without the rounding that has parted the corners which the last contact joins."""
        firsts, others = self._contact.surface.welds.T
        positions = positions.copy()
        positions[others] = positions[firsts]
        return positions

    def joinings(self, positions: Floats, together: Ints) -> list[Floats]:
        """Shapes, each a safe way from the last, in which one more pinched corner is joined.

        Only vertices with the same number in `together` (N,) may be.
        """
        shapes = [positions]
        for pair in self._pinched(positions):
            start = shapes[-1]
            if together[pair[0]] != together[pair[1]] or np.array_equal(*start[pair]):
                continue
            group = (start[:, None] == start[pair]).all(axis=2).any(axis=1)
            # Which is the outer one is not known, and only the inner one can move.
            for place in start[pair]:
                end = np.where(group[:, None], place, start)
                if self.contact_at(end).safe_share(start, end) == 1:
                    shapes.append(end)
                    break
        return shapes[1:]

    def _pinched(self, positions: Floats) -> Ints:
        """(n, 2) vertices, the hardest pressed first."""
        touches = self.contact_at(positions).touches(positions)
        sides = np.column_stack([touches.weights.argmax(axis=1), touches.weights.argmin(axis=1)])
        at_corners = np.abs(np.take_along_axis(touches.weights, sides, 1)).min(axis=1) > AT_CORNER
        hard = touches.forces > PINCHED * self._lattice.stiffness * self._lattice.radius
        order = np.argsort(-touches.forces)
        pairs = np.sort(np.take_along_axis(touches.corners, sides, 1))[order[(at_corners & hard)[order]]]
        return np.asarray(pairs[np.sort(np.unique(pairs, axis=0, return_index=True)[1])])
