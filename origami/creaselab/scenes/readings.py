"""What is read off each state: reactions, energy by term, and the creases' angles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from creaselab.scenes.keys import AXES
from creaselab.scenes.loading import Loaded
from creaselab.scenes.structure import Structure
from creaselab_kernels.layout import TERMS
from creaselab_lattice.lattice import State
from creaselab_lattice.terms.term import Term
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats
from creaselab_mesh.pattern import find_pairs

ENERGIES = ("stretch", "bending", "creases", "solids", "stitches", "supports")
ENERGY_OF_KERNEL = {
    "LinearSpring": "stretch",
    "Membrane": "stretch",
    "ArapTriangle": "stretch",
    "ArapTetrahedron": "solids",
    "Stitch": "stitches",
    "Gauge": "supports",
}
MOST_ANGLE_COLUMNS = 1000


def energy_name(term: Term, mesh: Triangulation) -> str:
    if not TERMS[term.kernel].unwraps:
        return ENERGY_OF_KERNEL.get(term.kernel, "bending")
    across_faces = mesh.assignments[find_pairs(mesh.edges, term.stencil[:, :2])] == "J"
    return "bending" if across_faces.any() else "creases"


class Readings:
    def __init__(self, structure: Structure, model: Loaded) -> None:
        self._structure, self._model, mesh = structure, model, structure.surface
        self._energies = [energy_name(term, mesh) for term in model.lattice.terms]
        hinges = find_pairs(mesh.edges, model.lattice.hinge_ends)
        self._hinges = np.flatnonzero(mesh.pattern_edges[hinges] >= 0)
        self._edges = hinges[self._hinges]
        self._lengths = mesh.lengths[self._edges]
        _, self._first, self._crease_of = np.unique(
            mesh.pattern_edges[self._edges], return_index=True, return_inverse=True
        )
        supports = enumerate(structure.scene.supports)
        self.support_names = [support.name or str(number) for number, support in supports]

    def row(self, state: State, term_energies: Sequence[float]) -> dict[str, float]:
        reactions = self._model.reactions(state.positions)
        row = {
            f"reaction_{name}_{axis}": float(force)
            for name, forces in zip(self.support_names, reactions, strict=True)
            for axis, force in zip(AXES, forces, strict=True)
        }
        row |= {f"energy_{name}": energy for name, energy in self.energies(term_energies).items()}
        angles, letters = np.degrees(state.angles[self._hinges]), self._structure.surface.assignments
        for name, letter in (("mountains", "M"), ("valleys", "V")):
            if (own := letters[self._edges] == letter).any():
                row[f"angle_{name}"] = float(np.average(angles[own], weights=self._lengths[own]))
        if len(self._first) <= MOST_ANGLE_COLUMNS:
            row |= {f"angle_{number}": angle for number, angle in enumerate(self.angles(state).tolist())}
        return row

    def energies(self, term_energies: Sequence[float]) -> dict[str, float]:
        """J, for each kind of term that the scene has."""
        terms = zip(self._energies, term_energies, self._model.lattice.terms, strict=True)
        present = [(name, energy) for name, energy, term in terms if len(term.stencil)]
        names = [name for name in ENERGIES if name in dict(present)]
        return {name: float(sum(energy for own, energy in present if own == name)) for name in names}

    def angles(self, state: State) -> Floats:
        """Degrees: the mean along each crease."""
        totals = np.bincount(self._crease_of, state.angles[self._hinges] * self._lengths)
        return np.asarray(np.degrees(totals / np.bincount(self._crease_of, self._lengths)))

    def creases(self, state: State) -> list[dict[str, Any]]:
        """Where each crease of the angle columns is, and its rest and achieved angles."""
        mesh, found = self._structure.surface, []
        patterns = [part.shape.pattern for part in self._structure.parts if not part.solid]
        ends = np.concatenate([np.empty((0, 2, 2)), *(each.vertices[each.edges] for each in patterns)])
        for edge, angle in zip(self._edges[self._first], self.angles(state).tolist(), strict=True):
            body = self._structure.parts[mesh.pattern_faces[mesh.edge_triangles[edge, 0]]].shape.body
            along, rest = ends[mesh.pattern_edges[edge]].tolist(), float(np.degrees(mesh.angles[edge]))
            found.append({"body": body.name, "along": along, "rest_angle": rest, "angle": angle})
        return found
