"""What keeps a sheet from stretching: springs along its edges, and a membrane on its triangles."""

from __future__ import annotations

import numpy as np

from creaselab_lattice.material import Material
from creaselab_lattice.terms.rest_shapes import inverse_triangles
from creaselab_lattice.terms.term import SPRING, Term, rows
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

TRIANGLE = np.dtype([("i", "i4"), ("j", "i4"), ("k", "i4"), ("bulk", "f4")])

SPRING_SHARE = 0.1
"""Of Young's modulus. Springs are isotropic only on equilateral triangles, so the membrane has most."""
SPRING_BULK, SPRING_SHEAR = 0.75, 0.375
"""The moduli that springs with the whole of Young's modulus have."""
DAMPING_RATIO = 0.05


def linear_springs(
    mesh: Triangulation,
    material: Material,
    masses: Floats,
    softness: Floats,
    areas: Floats,
    share: float = SPRING_SHARE,
) -> Term:
    """`softness` is each triangle's, and `areas` is how much material each counts as."""
    left, right = mesh.edge_triangles.T
    beside = areas[left], np.where(right >= 0, areas[right], 0)
    area = beside[0] + beside[1]
    stiffness = share * material.stretch_stiffness * area / mesh.lengths**2
    i, j = mesh.edges.T
    damping = 2 * DAMPING_RATIO * np.sqrt(stiffness / (1 / masses[i] + 1 / masses[j]))
    return Term(
        "LinearSpring",
        mesh.edges,
        (rows(SPRING, i, j, stiffness, damping), mesh.lengths),
        (beside[0] * softness[left] + beside[1] * softness[right]) / area,
    )


def membrane(
    mesh: Triangulation,
    material: Material,
    softness: Floats,
    areas: Floats,
    spring_share: float = SPRING_SHARE,
) -> Term:
    """With springs that have that share, it has the material's moduli in plane stress."""
    weight = material.stretch_stiffness * areas
    bulk = weight * (0.5 / (1 - material.poisson_ratio) - SPRING_BULK * spring_share)
    shear = weight * (0.5 / (1 + material.poisson_ratio) - SPRING_SHEAR * spring_share)

    shapes = np.column_stack([inverse_triangles(mesh.points, mesh.triangles)[0], shear])
    return Term("Membrane", mesh.triangles, (rows(TRIANGLE, *mesh.triangles.T, bulk), shapes), softness)
