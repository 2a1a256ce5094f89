"""Incremental potential contact (Li et al. 2020), as a solver's `Guard`.

Each point and triangle, and each two edges, nearer than their reach r store F r ln^2(r/d) / 2 at a distance
d. F is about the force that folds or loads the model. The reach is 1.1 thicknesses, but at most a tenth of
the distance on the flat sheet, so that creases can close. Vertices on a short stitch count as one, so that
seams can; the lips of a seam may therefore overlap slightly.

Additive collision detection (Li, Kaufman and Jiang 2021) bounds each step. Friction takes its force and
direction from the start of the solve. The barrier's stiffness has no bound, so no explicit solver uses it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from creaselab_kernels._contact import Contacts
from creaselab_lattice.contact.surface import Surface, labels
from creaselab_lattice.engine.guarded import Springs
from creaselab_lattice.lattice import Lattice
from creaselab_mesh.arrays import Floats, Ints

REACH = 1.1
"""The barrier begins at this many thicknesses, so that a usual load leaves about one."""
TAPER = 0.1
"""Parts of one body keep at most this share of their distance at rest, so that a crease can close."""
WEIGHT_BORNE = 0.3
"""m/s^2: the barrier's force is at least this times the whole mass."""


class Touches(NamedTuple):
    """The pairs within the barrier's reach: a point and a triangle, or two edges."""

    corners: Ints
    """(n, 4) vertices of the surface."""
    weights: Floats
    """(n, 4): the positive ones give one of the nearest points, and the negative ones the other."""
    gaps: Floats
    """(n,) m."""
    reaches: Floats
    """(n,) m: the gaps at which their barriers begin."""
    forces: Floats
    """(n,) N."""


class Contact:
    def __init__(
        self,
        surface: Surface,
        lattice: Lattice,
        friction: float = 0.0,
        *,
        force: float | None = None,
        load: float = 0.0,
        taper: float = TAPER,
    ) -> None:
        """`friction` is Coulomb's coefficient. A pair that bears `force` newtons keeps 57% of its reach.

        The default force is about what folds the lattice in half, or what holds a share of its weight,
        or else `load`, if that is more.
        """
        self.surface, self._friction = surface, friction
        self.force = force or max(
            lattice.stiffness * lattice.radius, WEIGHT_BORNE * float(lattice.masses.sum()), load
        )
        self._contacts = Contacts(
            np.ascontiguousarray(surface.rest, float),
            np.ascontiguousarray(surface.triangles, np.int32),
            REACH * surface.thickness,
            surface.bodies.astype(np.int32),
            labels(len(surface.rest), surface.welds),
            len(lattice.masses),
            taper,
        )

    def touches(self, positions: Floats) -> Touches:
        """`positions` is (N, 3) or (N, 4)."""
        corners, weights, measures = self._contacts.touching(rows_of_four(positions))
        gaps, reaches, forces = measures.reshape(-1, 3).T
        return Touches(corners.reshape(-1, 4), weights.reshape(-1, 4), gaps, reaches, self.force * forces)

    def safe_share(self, start: Floats, end: Floats) -> float:
        """How much of the straight way leaves a tenth of the least gap. Shapes are (N, 3) or (N, 4)."""
        return self._contacts.safe_share(rows_of_four(start), rows_of_four(end))

    def is_clear(self, start: Floats, end: Floats) -> bool:
        """Whether the straight way is safe, and ends with nothing touching."""
        return self.safe_share(start, end) == 1 and not len(self.touches(end).gaps)

    def begin(self, positions: Floats) -> None:
        self._contacts.grip(positions, self._friction)

    def evaluate(self, positions: Floats) -> tuple[float, float, Floats]:
        stored, work, gradient = self._contacts.evaluate(positions)
        return self.force * stored, self.force * work, self.force * gradient.reshape(-1, 4)

    def linearise(self, positions: Floats) -> None:
        self._contacts.linearise(positions)

    def anticipate(self, step: Floats, move: Floats, work: float) -> None:
        self._contacts.anticipate(step, move, work / self.force)

    def springs(self) -> Springs:
        corners, weights, directions, stiffness, bias = self._contacts.springs()
        return Springs(
            corners.reshape(-1, 4),
            weights.reshape(-1, 4),
            directions.reshape(-1, 3),
            self.force * stiffness,
            self.force * bias.reshape(-1, 4),
        )

    def excess(self, step: Floats) -> float:
        return self.force * self._contacts.excess(step)

    def unforeseen_gradient(self, step: Floats) -> Floats:
        return self.force * self._contacts.unforeseen(step).reshape(-1, 4)


def rows_of_four(positions: Floats) -> Floats:
    return positions if positions.shape[1] == 4 else np.column_stack([positions, np.zeros(len(positions))])
