"""Which triangle a point of the flat sheet lies in."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import shapely

from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints

FEW = 16
"""Up to this many points are tried against every triangle, which is quicker than building an index."""


class Located(NamedTuple):
    triangles: Ints
    """(n,) the one under each point, or else one beside it."""
    weights: Floats
    """(n, 3) of that triangle's corners. Some are negative for a point off the sheet."""

    def interpolate(self, mesh: Triangulation, values: Floats) -> Floats:
        """(n, k) from (N, k) at the vertices."""
        return np.asarray(np.einsum("nc,nck->nk", self.weights, values[mesh.triangles[self.triangles]]))


def locate(mesh: Triangulation, points: Floats) -> Located:
    """`points` (n, 2) are in the pattern's coordinates."""
    points, corners = (points - mesh.origin) * mesh.scale, mesh.points[mesh.triangles]
    if len(points) <= FEW:
        triangles = np.array([weights_in(corners, point).min(axis=1).argmax() for point in points], int)
    else:
        triangles = np.asarray(
            shapely.STRtree(np.asarray(shapely.polygons(corners))).nearest(shapely.points(points))
        )
    return Located(triangles, weights_in(corners[triangles], points[:, None]))


def weights_in(corners: Floats, point: Floats) -> Floats:
    offsets = corners - point
    after, before = np.roll(offsets, -1, axis=1), np.roll(offsets, 1, axis=1)
    areas = after[..., 0] * before[..., 1] - after[..., 1] * before[..., 0]
    return np.asarray(areas / areas.sum(axis=1, keepdims=True))
