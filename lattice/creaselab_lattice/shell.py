"""A lattice of a sheet in real units, for mechanics and for cloth."""

from __future__ import annotations

from typing import Literal

import numpy as np

from creaselab_lattice.lattice import Lattice
from creaselab_lattice.material import Material
from creaselab_lattice.paper import flat_lattice, stretch_softness
from creaselab_lattice.terms import stretch
from creaselab_lattice.terms.hinges import as_bending, springs_on
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats

MembraneKind = Literal["elastic", "arap"]
RIGID = 1e4
"""How many times stiffer a rigid triangle is in bending."""


def shell_lattice(
    mesh: Triangulation,
    material: Material,
    *,
    crease_stiffness: Floats | None = None,
    rigid: Bools | None = None,
) -> Lattice:
    """Rest angles are `mesh.angles` times the drive's fraction.

    `crease_stiffness` (E,) is in N m for each metre and radian: 0 for a free hinge, infinite for unbroken
    sheet, and NaN for what the edge's letter says. `rigid` (T,) marks the triangles that are not to bend.
    """
    masses = material.grammage * mesh.vertex_areas
    stiffness = material.crease_stiffness / (mesh.diagonal / 2)
    softness = stretch_softness(mesh, stiffness, material.stretch_stiffness)
    hinges = np.flatnonzero(mesh.assignments != "B")
    creases = crease_stiffnesses(mesh, material, crease_stiffness)[hinges]
    sheet = as_bending(mesh, material, hinges)
    if rigid is not None:
        sheet = sheet * np.where(rigid[mesh.edge_triangles[hinges]].all(axis=1), RIGID, 1)
    springs = np.where(np.isinf(creases), sheet, creases * mesh.lengths[hinges])
    terms = (
        stretch.linear_springs(mesh, material, masses, softness, mesh.areas, share=0),
        stretch.membrane(mesh, material, softness, mesh.areas, spring_share=0),
        *springs_on(mesh, hinges, springs, np.full(len(hinges), np.inf), masses, "triangle"),
    )
    return flat_lattice(mesh, masses, terms, stiffness)


def crease_stiffnesses(mesh: Triangulation, material: Material, given: Floats | None = None) -> Floats:
    """(E,) `given`, or the material's on mountains and valleys, 0 on free hinges, and infinity elsewhere."""
    usual = np.where(mesh.driven, material.crease_stiffness, np.where(mesh.assignments == "U", 0, np.inf))
    return usual if given is None else np.where(np.isnan(given), usual, given)
