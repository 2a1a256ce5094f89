"""Surfaces for a sheet that is moving: quick, since all that does not depend on the shape is found once."""

from __future__ import annotations

import numpy as np

from creaselab.render.fans import split_at_creases
from creaselab.render.layers import Layers
from creaselab.render.surface import KINK, Line, Surface, lines_of
from creaselab_lattice.measure import triangle_normals
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.indexing import connected_groups


class Sketcher:
    """As `build_surface`, but only creases part its panels, and it estimates no layers."""

    def __init__(self, mesh: Triangulation) -> None:
        self.mesh, count = mesh, len(mesh.triangles)
        self._lines, self._fans = lines_of(mesh), split_at_creases(mesh, [])
        self._panels = connected_groups(count, mesh.edge_triangles[self._lines < Line.CREASE])
        self._unstacked = Layers(np.zeros(count), np.zeros(count))

    def surface(self, positions: Floats, layers: Layers | None = None) -> Surface:
        """`layers` may be those of a shape close to this one."""
        mesh, fans = self.mesh, self._fans
        smooth = fans.normals(positions).astype(np.float32)[fans.triangles]
        own = triangle_normals(mesh, positions).astype(np.float32)[:, None]
        is_smooth = np.einsum("tck,tck->tc", smooth, own)[..., None] > np.cos(KINK)
        return Surface(
            positions=positions,
            triangles=mesh.triangles,
            normals=np.where(is_smooth, smooth, own),
            panels=self._panels,
            layers=layers or self._unstacked,
            edges=mesh.edges,
            edge_triangles=mesh.edge_triangles,
            lines=self._lines,
        )


def opposite_edges(mesh: Triangulation) -> Ints:
    """(T, 3) the edge across from each corner."""
    edges, sides = np.nonzero(mesh.edge_triangles >= 0)
    triangles = mesh.edge_triangles[edges, sides]
    corners = mesh.triangles[triangles]
    apart = (corners != mesh.edges[edges, :1]) & (corners != mesh.edges[edges, 1:])
    opposite = np.empty(mesh.triangles.shape, np.int64)
    opposite[triangles, apart.argmax(axis=1)] = edges
    return opposite
