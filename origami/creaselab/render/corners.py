"""A shot as the rows of a vertex buffer: three for each triangle, since creases are sharp."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from creaselab.render.picking import GRAZING
from creaselab.render.raster import pens_for, priorities, seen_areas
from creaselab.render.shot import Shot
from creaselab.render.sketch import opposite_edges
from creaselab.render.textures import texture_coordinates
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

CORNER = np.dtype(
    [
        ("position", np.float32, 4),
        ("normal", np.float32, 4),
        ("colour", np.float32, 4),
        ("clearance", np.float32, 3),
        ("opacity", np.float32, 3),
        ("place", np.float32, 2),
    ]
)
OUTLINE_WIDENING = 1.6
"""An outline has paper on one side only, which must carry nearly all of its width."""
LEAST_SLACK = 1e-5
"""Of the depth range. Less would be lost to the depth buffer's rounding."""
SHORTEST_SIDE = 1e-9


class Corners(NamedTuple):
    rows: NDArray[np.void]
    """(T + P, 3) of `CORNER`, for the triangles and their patches, in drawing order."""
    projection: Floats
    """(4, 4) to clip space, with the picture's top row first."""
    stacked: bool
    """Whether layers coincide, so that the last within its slack of the nearest must show."""


class CornerBuilder:
    def __init__(self, mesh: Triangulation) -> None:
        self.mesh, self._opposite = mesh, opposite_edges(mesh)
        self._rows = np.zeros(mesh.triangles.shape, CORNER)
        self._rows["position"][..., 3] = 1
        self._rows["place"] = texture_coordinates(mesh.points)[mesh.triangles]

    def corners(self, shot: Shot) -> Corners:
        """The rows are overwritten by the next call."""
        surface, camera, rows = shot.shape.surface, shot.camera, self._rows
        points = camera.project(surface.positions)
        areas = seen_areas(surface, points)
        fronts = areas > 0
        rows["position"][..., :3] = surface.positions.astype(np.float32).take(surface.triangles, axis=0)
        rows["normal"][..., :3] = surface.normals * np.where(fronts, 1, -1).astype(np.float32)[:, None, None]
        front, back = shot.colours()
        colours = np.column_stack([np.where(fronts[:, None], front, back) / np.float32(255), fronts])
        rows["colour"] = colours[:, None]
        self._draw_lines(shot, points, areas)

        # Pixels towards the viewer. Nothing is pushed back further than the margin.
        margin = surface.layers.slacks.max() * camera.zoom / GRAZING + min(shot.size)
        nearest, furthest = points[:, 2].max() + margin, points[:, 2].min() - margin
        scales = 2 / np.array([*shot.size, furthest - nearest])
        projection = np.eye(4)
        projection[:3, :3] = scales[:, None] * camera.axes * camera.zoom
        projection[:3, 3] = scales * (camera.project(np.zeros((1, 3)))[0] - (0, 0, nearest)) - 1
        if not surface.layers.lifts.any():
            return Corners(rows, projection, False)
        cosines = np.maximum(abs(areas) / (self.mesh.areas * camera.zoom**2), GRAZING)
        slacks = surface.layers.slacks * camera.zoom / cosines * -scales[2]
        rows["normal"][..., 3] = np.maximum(slacks, LEAST_SLACK)[:, None]
        if patches := surface.layers.patches:
            parts = patches.spread(rows.view(np.float32).reshape(len(rows), 3, -1)).astype(np.float32)
            rows = np.concatenate([rows, parts.view(CORNER)[..., 0]])
        return Corners(rows.take(np.argsort(priorities(surface, fronts)), axis=0), projection, True)

    def _draw_lines(self, shot: Shot, points: Floats, areas: Floats) -> None:
        surface, opposite = shot.shape.surface, self._opposite
        widths, opacities = pens_for(surface, points, areas, min(shot.size)).T
        left, right = surface.edge_triangles.T
        widths = np.where((right < 0) | (areas[left] * areas[right] < 0), OUTLINE_WIDENING * widths, widths)
        x, y = (np.subtract(*points[:, axis][surface.edges.T]) for axis in (0, 1))
        heights = 2 * abs(areas)[:, None] / np.maximum(np.hypot(x, y), SHORTEST_SIDE)[opposite]
        self._rows["clearance"] = heights[:, None] * np.eye(3) - widths[opposite][:, None] / 2
        self._rows["opacity"] = (opacities * np.minimum(widths, 1))[opposite][:, None]
