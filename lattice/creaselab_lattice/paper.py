"""A lattice of paper."""

from __future__ import annotations

import numpy as np

from creaselab_lattice.lattice import Lattice
from creaselab_lattice.material import Material
from creaselab_lattice.terms.arms import Arm
from creaselab_lattice.terms.hinges import rotational_springs
from creaselab_lattice.terms.stretch import linear_springs, membrane
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

SOFT_STRETCH = 9.0
"""E t of a typical triangle at firmness 1, in units of the crease stiffness over the sheet's radius."""


def paper_lattice(
    mesh: Triangulation, material: Material, arm: Arm = "triangle", reinforcement: Floats | float = 1.0
) -> Lattice:
    """`reinforcement` multiplies each triangle's resistance to stretch."""
    count = len(mesh.points)
    areas = np.bincount(mesh.triangles.ravel(), np.repeat(mesh.areas / 3, 3), count).astype(float)
    masses = material.grammage * areas
    on_boundary = np.zeros(count, bool)
    on_boundary[mesh.edges[mesh.assignments != "J"]] = True
    stiffness = material.crease_stiffness / (mesh.diagonal / 2)
    # A crease's energy grows with its length, so a triangle's must grow with its width and not its area
    # for small features to keep their shape as well as large ones.
    smallness = np.sqrt(np.average(mesh.areas, weights=mesh.areas) / mesh.areas)
    softness = smallness * SOFT_STRETCH * stiffness / material.stretch_stiffness
    areas_in_effect = reinforcement * mesh.areas
    terms = (
        linear_springs(mesh, material, masses, softness, areas_in_effect),
        membrane(mesh, material, softness, areas_in_effect),
        *rotational_springs(mesh, material, masses, arm),
    )
    return Lattice(np.column_stack([mesh.points, np.zeros(count)]), masses, on_boundary, terms, stiffness)
