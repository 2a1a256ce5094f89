"""Whether a shell's mesh is fine enough for the shape that it has taken.

Energy is unresolved in triangles that are compressed enough to buckle, and at edges that turn sharply. A
buckle that never began can't be seen.
"""

from __future__ import annotations

import numpy as np

from creaselab_lattice.measure import fold_angles, principal_stretches
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats

MOST_COMPRESSION = 1.0
"""Force per length, times a triangle's area, over B. Much more would buckle a piece of that size."""
MOST_TURN = 0.3
"""Radians at one edge. Bending is then about 5% out."""


def unresolved_energy(
    mesh: Triangulation, positions: Floats, stretch: float, poisson_ratio: float, bending: float, soft: Bools
) -> float:
    """J that a finer mesh might well not store. `stretch` is E t, and `bending` is B.

    A flat triangle can't bow, so it carries any compression, be it real or from following a curve by chords.
    This is the energy of that where a `soft` (T,) triangle has too much, and of the edges that turn too far.
    """
    most, least = (each - 1 for each in principal_stretches(mesh, positions))
    compression = -stretch * (least + poisson_ratio * most) / (1 - poisson_ratio**2)
    pressed = soft & (compression * mesh.areas > MOST_COMPRESSION * bending)
    stretched = mesh.areas * compression**2 / (2 * stretch)
    turns = np.where(mesh.assignments == "J", fold_angles(mesh, positions), 0)
    bent = bending * (turns * mesh.lengths) ** 2 / (2 * mesh.areas[mesh.edge_triangles].sum(axis=1))
    return float(stretched[pressed].sum() + bent[np.abs(turns) > MOST_TURN].sum())
