"""A sheet as bars and hinges, with stated stiffnesses (Schenk and Guest 2011, Liu and Paulino 2017)."""

from __future__ import annotations

import numpy as np

from creaselab_lattice.holds import RIGID_BENDING
from creaselab_lattice.lattice import Lattice
from creaselab_lattice.material import Material
from creaselab_lattice.paper import SOFT_STRETCH, flat_lattice
from creaselab_lattice.shell import crease_stiffnesses
from creaselab_lattice.terms.hinges import bending_softness, springs_on
from creaselab_lattice.terms.term import SPRING, Term, rows
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats


def truss_lattice(
    mesh: Triangulation,
    material: Material,
    bar_stiffness: Floats,
    panel_stiffness: float | None = None,
    *,
    crease_stiffness: Floats | None = None,
    rigid: Bools | None = None,
) -> Lattice:
    """Each edge is a bar of `bar_stiffness` (E,), its E A in newtons, and each inner edge is also a hinge.

    Across a face that has `panel_stiffness`, in N m for each metre and radian, or else bends as in `fold`.
    The last two arguments are those of `shell_lattice`.
    """
    masses = material.grammage * mesh.vertex_areas
    stiffness = material.crease_stiffness / (mesh.diagonal / 2)
    springs = bar_stiffness / mesh.lengths
    softness = SOFT_STRETCH * stiffness * mesh.lengths.mean() / bar_stiffness
    bars = Term("LinearSpring", mesh.edges, (rows(SPRING, *mesh.edges.T, springs), mesh.lengths), softness)

    moments, inner = crease_stiffnesses(mesh, material, crease_stiffness), mesh.edge_triangles[:, 1] >= 0
    creases, panels = np.flatnonzero(np.isfinite(moments)), np.flatnonzero(np.isinf(moments) & inner)
    lengths, beside = mesh.lengths[panels], mesh.edge_triangles[panels]
    as_sheet = material.bending_stiffness * lengths / mesh.areas[beside].sum(axis=1)
    bends = lengths * (panel_stiffness or as_sheet)
    if rigid is not None:
        bends = bends * np.where(rigid[beside].all(axis=1), RIGID_BENDING, 1)
    soft = bending_softness(material.crease_stiffness * lengths, bends)
    folds = (moments * mesh.lengths)[creases]
    terms = (
        bars,
        *springs_on(mesh, creases, folds, np.full(len(creases), np.inf), masses, "triangle"),
        *springs_on(mesh, panels, bends, soft, masses, "triangle"),
    )
    return flat_lattice(mesh, masses, terms, stiffness)
