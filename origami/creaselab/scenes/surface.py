"""The sheets, and the surfaces of the solids, as one mesh to draw."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from creaselab.scenes.parts import Part, area_vectors, areas_of
from creaselab_lattice.triangulate import sides_of, twins_of
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

SHARP = np.cos(np.radians(40))
"""A solid's edge is drawn as a line where the cosine between its faces is under this."""


@dataclass(frozen=True, eq=False)
class Surface(Triangulation):
    """A solid's walls have no area on the sheet, so areas are measured in space."""

    rest: Floats = field(kw_only=True)
    """(N, 3) m."""

    @cached_property
    def areas(self) -> Floats:
        return areas_of(self.rest, self.triangles)


def joined_surface(parts: Sequence[Part]) -> Surface:
    """`pattern_edges` numbers the patterns' edges end to end, and `pattern_faces` is each triangle's body."""
    meshes, vertices, triangles, edges = [], 0, 0, 0
    for body, part in enumerate(parts):
        mesh = surface_of_solid(part) if part.solid or not part.mesh else part.mesh
        meshes.append(
            replace(
                mesh,
                triangles=mesh.triangles + vertices,
                edges=mesh.edges + vertices,
                edge_triangles=np.where(mesh.edge_triangles >= 0, mesh.edge_triangles + triangles, -1),
                pattern_edges=np.where(mesh.pattern_edges >= 0, mesh.pattern_edges + edges, -1),
                pattern_faces=np.full(len(mesh.triangles), body),
            )
        )
        vertices, triangles = vertices + len(part.points), triangles + len(mesh.triangles)
        edges += 0 if part.solid or part.shape.panels else len(part.shape.pattern.edges)
    rest = np.concatenate([part.points for part in parts])
    names = "triangles", "edges", "edge_triangles", "assignments", "angles", "pattern_edges", "pattern_faces"
    tables = {name: np.concatenate([getattr(mesh, name) for mesh in meshes]) for name in names}
    solids = np.array([bool(part.solid) for part in parts])[tables["pattern_faces"]]
    of_solids = solids if solids.any() else None
    return Surface(
        points=rest[:, :2],
        **tables,
        origin=np.zeros(2),
        scale=1.0,
        curved=False,
        of_solids=of_solids,
        rest=rest,
    )


def surface_of_solid(part: Part) -> Triangulation:
    twins = twins_of(part.triangles)
    kept = np.flatnonzero(twins < np.arange(len(twins)))
    beside = np.column_stack([kept, twins[kept]]) // 3
    normals = area_vectors(part.points, part.triangles) / areas_of(part.points, part.triangles)[:, None]
    sharp = np.einsum("ij,ij->i", *normals[beside.T]) < SHARP
    return Triangulation(
        points=part.points[:, :2],
        triangles=part.triangles,
        edges=sides_of(part.triangles)[kept],
        edge_triangles=beside,
        assignments=np.where(sharp, "U", "J"),
        angles=np.zeros(len(kept)),
        pattern_edges=np.full(len(kept), -1),
        pattern_faces=np.zeros(len(part.triangles), int),
        origin=np.zeros(2),
        scale=1.0,
    )
