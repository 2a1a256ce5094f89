"""A lattice of paper."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from creaselab_lattice.lattice import Lattice
from creaselab_lattice.material import Material
from creaselab_lattice.terms.arms import Arm
from creaselab_lattice.terms.hinges import rotational_springs
from creaselab_lattice.terms.stretch import linear_springs, membrane
from creaselab_lattice.terms.term import Term
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

SOFT_STRETCH = 9.0
"""E t of a typical triangle at firmness 1, in units of the crease stiffness over the sheet's radius."""


def paper_lattice(
    mesh: Triangulation, material: Material, arm: Arm = "triangle", reinforcement: Floats | float = 1.0
) -> Lattice:
    """`reinforcement` multiplies each triangle's resistance to stretch."""
    masses = material.grammage * mesh.vertex_areas
    stiffness = material.crease_stiffness / (mesh.diagonal / 2)
    stretch = stretch_terms(mesh, material, masses, stiffness, reinforcement)
    return flat_lattice(mesh, masses, (*stretch, *rotational_springs(mesh, material, masses, arm)), stiffness)


def reinforced_anew(
    paper: Lattice, mesh: Triangulation, material: Material, reinforcement: Floats | float
) -> Lattice:
    """A paper lattice with another `reinforcement`. It keeps its hinges, and any terms that were added."""
    stretch = stretch_terms(mesh, material, paper.masses, paper.stiffness, reinforcement)
    return replace(paper, terms=(*stretch, *paper.terms[len(stretch) :]))


def stretch_terms(
    mesh: Triangulation, material: Material, masses: Floats, stiffness: float, reinforcement: Floats | float
) -> tuple[Term, Term]:
    softness = stretch_softness(mesh, stiffness, material.stretch_stiffness)
    areas_in_effect = reinforcement * mesh.areas
    return (
        linear_springs(mesh, material, masses, softness, areas_in_effect),
        membrane(mesh, material, softness, areas_in_effect),
    )


def stretch_softness(mesh: Triangulation, lattice_stiffness: float, stretch_stiffness: float) -> Floats:
    """(T,) the share of each triangle's resistance to stretch that is left at firmness 1."""
    # A crease's energy grows with its length, so a triangle's must grow with its width and not its area
    # for small features to keep their shape as well as large ones.
    smallness = np.sqrt(np.average(mesh.areas, weights=mesh.areas) / mesh.areas)
    return np.asarray(smallness * SOFT_STRETCH * lattice_stiffness / stretch_stiffness)


def flat_lattice(mesh: Triangulation, masses: Floats, terms: tuple[Term, ...], stiffness: float) -> Lattice:
    on_boundary = np.zeros(len(masses), bool)
    on_boundary[mesh.edges.compress(mesh.assignments != "J", axis=0)] = True
    return Lattice(
        np.column_stack([mesh.points, np.zeros(len(masses))]), masses, on_boundary, terms, stiffness
    )
