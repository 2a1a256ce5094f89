"""As-rigid-as-possible elements, with energy density mu/2 |F - R|^2: triangles of sheets, and tetrahedra.

R comes from the rotation-variant SVD, so an inverted element is pushed back out. Compression makes some of
the tangent's eigenvalues negative; `psd` clamps them, takes their magnitudes, or leaves them.
"""

from __future__ import annotations

import math
from types import MappingProxyType
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from creaselab_lattice.terms.rest_shapes import inverse_tetrahedra, inverse_triangles
from creaselab_lattice.terms.term import QUAD, Term, each, rows
from creaselab_mesh.arrays import Floats, Ints

PsdStrategy = Literal["none", "projection", "default", "abs"]
"""What the solvers do with the negative eigenvalues of an element's tangent. The default is projection."""

KEPT_OF_NEGATIVE = MappingProxyType({"none": 1.0, "projection": 0.0, "default": 0.0, "abs": -1.0})
ARAP_STIFFNESS = 1000.0
"""Pa: mu, which is not a Young's modulus. For small strains it acts as one with a Poisson ratio of 0."""
ARAP_TRIANGLE = np.dtype([("i", "i4"), ("j", "i4"), ("k", "i4"), ("stiffness", "f4")])


def arap_triangles(
    points: Floats,
    triangles: Ints,
    thickness: float,
    stiffness: ArrayLike = ARAP_STIFFNESS,
    psd: PsdStrategy = "projection",
    softness: ArrayLike = math.inf,
) -> Term:
    """`points` are (N, 2) on the flat sheet, or (N, 3) for a surface that is curved at rest."""
    inverse, areas = inverse_triangles(points, triangles)
    shapes = np.column_stack([inverse, each(triangles, KEPT_OF_NEGATIVE[psd])])
    corners = rows(ARAP_TRIANGLE, *triangles.T, np.multiply(stiffness, thickness * areas))
    return Term("ArapTriangle", triangles, (corners, shapes), each(triangles, softness))


def arap_tetrahedra(
    rest: Floats,
    tetrahedra: Ints,
    stiffness: ArrayLike = ARAP_STIFFNESS,
    psd: PsdStrategy = "projection",
    softness: ArrayLike = math.inf,
) -> Term:
    """A tetrahedron's corners may come in either order."""
    inverse, volumes = inverse_tetrahedra(rest, tetrahedra)
    base = np.column_stack([inverse[:, :3], each(tetrahedra, KEPT_OF_NEGATIVE[psd])])
    apex = np.column_stack([inverse[:, 3:], np.multiply(stiffness, volumes)])
    columns = rows(QUAD, *tetrahedra.T), base, apex
    return Term("ArapTetrahedron", tetrahedra, columns, each(tetrahedra, softness))
