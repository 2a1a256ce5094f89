"""Points of triangles against the planes of obstacles, with friction."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from creaselab_lattice.terms.anchors import ANCHOR
from creaselab_lattice.terms.term import Term, each, rows
from creaselab_mesh.arrays import Floats, Ints


def touches(
    corners: Ints,
    weights: Floats,
    normals: Floats,
    places: Floats,
    stiffness: ArrayLike,
    grips: ArrayLike,
    creep: float,
) -> Term:
    """E = stiffness / 2 x depth^2 + grip x (sqrt(slip^2 + creep^2) - creep), both taken from the place.

    The first four are (n, 3). `stiffness` is in N/m, `grips` are the forces of sliding, and `creep` is in m.
    """
    lanes = (weights, stiffness), (normals, grips), (places, creep)
    columns = (np.column_stack([vectors, each(corners, last)]) for vectors, last in lanes)
    return Term("Touch", corners, (rows(ANCHOR, *corners.T), *columns), each(corners, math.inf))
