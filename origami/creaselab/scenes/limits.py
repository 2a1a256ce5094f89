"""Where a run's forces can't be trusted: on a mesh that is too coarse, or in a body stretched too far."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from creaselab.scenes.structure import Structure
from creaselab_lattice.analysis.resolution import unresolved_energy
from creaselab_lattice.paths.loading import PathError
from creaselab_mesh.arrays import Floats

MOST_UNRESOLVED = 0.05
"""Of the energy stored in any one shape."""
MOST_STRETCH, MOST_ARAP_STRETCH = 1.5, 10.0
"""An edge's length over that at rest. Not far beyond the first, an elastic membrane's force peaks."""


def check_stretch(structure: Structure, positions: Floats) -> None:
    mesh = structure.surface
    now, rest = (
        np.linalg.norm(np.subtract(*each[mesh.edges.T]), axis=1) for each in (positions, structure.placed)
    )
    for number, part in enumerate(structure.parts):
        most = MOST_ARAP_STRETCH if part.solid or part.shape.body.membrane == "arap" else MOST_STRETCH
        if (now > most * rest)[mesh.pattern_faces[mesh.edge_triangles[:, 0]] == number].any():
            raise PathError(
                f"{part.shape.name} has stretched to over {most:g} times its length; check the units of its "
                "material and loads, since a bare number is in metres, newtons or pascals"
            )


def coarseness_notes(structure: Structure, shapes: Sequence[tuple[Floats, float]]) -> Iterator[str]:
    """Each of the `shapes` is the positions of all bodies, and the energy stored."""
    for number, part in enumerate(structure.parts):
        body, mesh = part.shape.body, part.mesh
        if part.solid or not mesh or body.membrane == "bars":
            continue
        material, span = part.material, structure.span(number)
        moduli = material.stretch_stiffness, material.poisson_ratio, material.bending_stiffness
        if body.membrane == "arap":
            moduli = body.stiffness * material.thickness, 0.0, material.bending_stiffness
        soft = np.ones(len(mesh.triangles), bool) if (rigid := part.rigid()) is None else ~rigid
        shares = (
            unresolved_energy(mesh, positions[span], *moduli, soft) / energy
            for positions, energy in shapes
            if energy > 0
        )
        if (share := min(max(shares, default=0), 1)) > MOST_UNRESOLVED:
            yield (
                f"the mesh of {part.shape.name} is too coarse to trust its forces: up to {share:.0%} of the "
                f"energy is in bends and buckles that it can't follow. Its edges are about "
                f"{1000 * np.median(mesh.lengths):.2g} mm; halve mesh_size, or use membrane = 'bars'"
            )
