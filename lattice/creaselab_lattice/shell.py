"""A lattice of a sheet in real units, for mechanics and for cloth."""

from __future__ import annotations

import math
from dataclasses import replace
from types import MappingProxyType
from typing import Literal

import numpy as np

from creaselab_lattice.holds import RIGID_BENDING, RIGID_SOFTENING
from creaselab_lattice.lattice import Lattice
from creaselab_lattice.material import Material
from creaselab_lattice.paper import flat_lattice, stretch_softness
from creaselab_lattice.slopes import Sides
from creaselab_lattice.terms import stretch
from creaselab_lattice.terms.arap import ARAP_STIFFNESS, PsdStrategy, arap_triangles
from creaselab_lattice.terms.hinges import bending_softness, springs_on
from creaselab_lattice.terms.plates import give_at_creases, plates
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats

MembraneKind = Literal["elastic", "arap"]
Bending = Literal["accurate", "quick"]
"""Quick bending has a smaller stencil. It is as accurate on a regular grid, and too stiff on any other."""

SLOPE_TOLERANCES = MappingProxyType({"accurate": 0.2, "quick": math.inf})
"""The error in stiffness goes as a high power of this: at 0.2 it is under half a percent."""


def shell_lattice(
    mesh: Triangulation,
    material: Material,
    *,
    membrane: MembraneKind = "elastic",
    arap_stiffness: float = ARAP_STIFFNESS,
    psd: PsdStrategy = "projection",
    bending: Bending = "accurate",
    crease_stiffness: Floats | None = None,
    clamped: Bools | None = None,
    rigid: Bools | None = None,
    rest: Floats | None = None,
) -> Lattice:
    """Rest angles are `mesh.angles` times the drive's fraction. Only creases have angles in a `State`.

    `crease_stiffness` (E,) is in N m for each metre and radian: 0 for a free hinge, infinite for unbroken
    sheet, and NaN for what the edge's letter says. `rigid` (T,) marks the triangles that are not to bend.
    Across a `clamped` edge (E,) the sheet keeps its slope at rest; the caller holds the edge's ends in place.
    `rest` (N, 3) is where the sheet starts, if not at z = 0. However that is bent, faces would lie flat.
    """
    masses = material.grammage * mesh.vertex_areas
    stiffness = material.crease_stiffness / (mesh.diagonal / 2)
    modulus = material.stretch_stiffness if membrane == "elastic" else arap_stiffness * material.thickness
    firming = np.ones(len(mesh.triangles)) if rigid is None else np.where(rigid, RIGID_SOFTENING, 1)
    softness = firming * stretch_softness(mesh, stiffness, modulus)
    if membrane == "elastic":
        skin = stretch.membrane(mesh, material, softness, mesh.areas, spring_share=0)
    else:
        skin = arap_triangles(mesh.points, mesh.triangles, material.thickness, arap_stiffness, psd, softness)
    # Edge springs are not isotropic, so these carry nothing. They tell the solvers where the edges are.
    edges = stretch.linear_springs(mesh, material, masses, softness, mesh.areas, share=0)

    creases = crease_stiffnesses(mesh, material, crease_stiffness)
    flat = flat_lattice(mesh, masses, (), stiffness)
    rest = flat.rest_positions if rest is None else rest
    times = np.ones(len(mesh.triangles)) if rigid is None else np.where(rigid, RIGID_BENDING, 1)
    held = np.zeros(len(creases), bool) if clamped is None else clamped
    sides = Sides(mesh, np.isinf(creases), held, times * material.bending_stiffness)
    soft = bending_softness(material.crease_stiffness * np.sqrt(mesh.areas), material.bending_stiffness)
    bends = plates(sides, material.poisson_ratio, rest, soft * firming / times, SLOPE_TOLERANCES[bending])

    hinges = np.flatnonzero(np.isfinite(creases))
    springs = (creases * mesh.lengths)[hinges] / (1 + creases[hinges] * give_at_creases(sides, hinges))
    folds = springs_on(mesh, hinges, springs, np.full(len(hinges), np.inf), masses, "triangle")
    return replace(flat, rest_positions=rest, terms=(edges, skin, *folds, *bends))


def crease_stiffnesses(mesh: Triangulation, material: Material, given: Floats | None = None) -> Floats:
    """(E,) `given`, or the material's on mountains and valleys, 0 on free hinges, and infinity elsewhere."""
    usual = np.where(mesh.driven, material.crease_stiffness, np.where(mesh.assignments == "U", 0, np.inf))
    return usual if given is None else np.where(np.isnan(given) | (mesh.assignments == "B"), usual, given)
