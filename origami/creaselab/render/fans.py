"""Splits vertices at creases, for viewers that keep one normal at each vertex through a whole animation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from creaselab.render.surface import KINK, Line, lines_of
from creaselab_lattice.measure import fold_angles
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints
from creaselab_mesh.indexing import connected_groups


@dataclass(frozen=True, eq=False)
class Fans(FrozenArrays):
    """A fan is the triangles around a vertex that no crease or kink parts."""

    vertices: Ints
    """(K,) each fan's vertex."""
    triangles: Ints
    """(T, 3) the fan at each corner."""

    def normals(self, positions: Floats) -> Floats:
        """(K, 3) out of the front: the mean by area."""
        a, b, c = positions[self.vertices[self.triangles.T]]
        areas = np.cross(b - a, c - a)
        sums = np.column_stack([np.bincount(self.triangles.ravel(), np.repeat(part, 3)) for part in areas.T])
        sums[~sums.any(axis=1), 2] = 1  # Paper crushed to a line still needs a normal.
        normals: Floats = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return normals


def split_at_creases(mesh: Triangulation, states: Sequence[Floats]) -> Fans:
    """An edge that kinks in any state is sharp in all."""
    smooth = lines_of(mesh) < Line.CREASE
    for positions in states:
        smooth &= abs(fold_angles(mesh, positions)) < KINK
    # For each smooth edge and each of its two vertices, the corners there of the triangles on both sides.
    ends, sides = mesh.edges[smooth][:, :, None], mesh.edge_triangles[smooth][:, None, :]
    corners = 3 * sides + (mesh.triangles[sides] == ends[..., None]).argmax(axis=3)
    fans = connected_groups(mesh.triangles.size, corners.reshape(-1, 2))
    vertices = np.empty(fans.max() + 1, np.int64)
    vertices[fans] = mesh.triangles.ravel()
    return Fans(vertices, fans.reshape(-1, 3))
