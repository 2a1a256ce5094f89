"""Rotational springs: on creases to fold them, and inside faces to resist bending."""

from __future__ import annotations

import numpy as np

from creaselab_lattice.lattice import TRUE_BENDING
from creaselab_lattice.material import Material
from creaselab_lattice.terms.arms import Arm, moment_arms
from creaselab_lattice.terms.term import SPRING, Term, rows
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints

DAMPING_RATIO = 0.02
SOFT_BENDING = 0.3
"""A face's resistance to bending at firmness 1, as a share of a crease's."""


def rotational_springs(
    mesh: Triangulation, material: Material, masses: Floats, arm: Arm
) -> tuple[Term, Term]:
    """A spring on every edge that has paper on both sides."""
    hinges = np.flatnonzero(mesh.assignments != "B")
    lengths, driven = mesh.lengths[hinges], mesh.driven[hinges]
    as_crease = material.crease_stiffness * lengths
    left, right = mesh.areas[mesh.edge_triangles.take(hinges, axis=0).T]
    as_sheet = material.bending_stiffness * lengths**2 / (left + right)
    stiffness = np.where(driven, as_crease, np.where(mesh.assignments[hinges] == "U", 0, as_sheet))
    softness = np.where(driven, np.inf, bending_softness(as_crease, as_sheet))
    return springs_on(mesh, hinges, stiffness, softness, masses, arm)


def bending_softness(as_crease: Floats, as_sheet: Floats | float) -> Floats:
    """The share of a face's resistance to bending that is left at firmness 1."""
    return np.maximum(SOFT_BENDING * as_crease / as_sheet, 1 / TRUE_BENDING)


def springs_on(
    mesh: Triangulation, hinges: Ints, stiffness: Floats, softness: Floats, masses: Floats, arm: Arm
) -> tuple[Term, Term]:
    """The springs whose arms each reach one vertex, and those with an arm that two vertices share."""
    left, right = (moment_arms(mesh, hinges, side, arm) for side in (0, 1))
    mobility = sum(1 / (masses[each["a"]] * each["distance"].astype(float) ** 2) for each in (left, right))
    i, j = mesh.edges.take(hinges, axis=0).T
    springs = rows(SPRING, i, j, stiffness, 2 * DAMPING_RATIO * np.sqrt(stiffness / mobility))

    def term(kernel: str, chosen: Ints, *tips: Ints) -> Term:
        columns = tuple(column.take(chosen) for column in (springs, left, right, mesh.angles[hinges]))
        return Term(
            kernel, np.column_stack([each[chosen] for each in (i, j, *tips)]), columns, softness[chosen]
        )

    shared = (left["a"] != left["b"]) | (right["a"] != right["b"])
    return (
        term("VertexArmSpring", np.flatnonzero(~shared), left["a"], right["a"]),
        term("EdgeArmSpring", np.flatnonzero(shared), left["a"], left["b"], right["a"], right["b"]),
    )
