"""A meshed body, and which of its vertices a place stands for."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from creaselab.scenes.shapes import Shape, Trace
from creaselab_lattice.lattice import Lattice
from creaselab_lattice.locate import locate
from creaselab_lattice.material import MATERIALS, Material
from creaselab_lattice.meshing import SNAP
from creaselab_lattice.shell import shell_lattice
from creaselab_lattice.solids import Solid, extruded, solid_lattice
from creaselab_lattice.triangulate import sides_of
from creaselab_lattice.triangulation import Triangulation
from creaselab_lattice.truss import truss_lattice
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.errors import InputError

FACING = 0.5
"""A solid's front is where its normal has over this much of +z."""
LEAST_LAYERS = 2
NEIGHBOURS = 6


class Patch(NamedTuple):
    vertices: Ints
    """(n,)"""
    weights: Floats
    """(n,) the length or area that each stands for, or 1 at a point."""
    triangles: Ints
    """(t, 3) of an area."""


@dataclass(frozen=True, eq=False)
class Part:
    shape: Shape
    mesh: Triangulation | None
    """Of a sheet, or of what was extruded."""
    solid: Solid | None
    points: Floats
    """(N, 3) sheet coordinates."""
    triangles: Ints
    """(T, 3) of the sheet, or of the solid's surface."""
    crease_stiffness: Floats | None
    """For each of the mesh's edges; see `shell_lattice`."""
    bar_shares: Floats | None = None
    """For each of the mesh's edges, if it is made of bars. Edges that are sewn together are one bar."""

    @cached_property
    def material(self) -> Material:
        design, stock = self.shape.design, self.shape.body.material
        usual = design.material if design else MATERIALS["copy-paper"]
        return stock.material(usual) if stock else usual

    @cached_property
    def firmest(self) -> float:
        """N/m: about what it takes to move one vertex against its neighbours."""
        body, area = self.shape.body, float(areas_of(self.points, self.triangles).mean())
        if self.solid:
            return float(NEIGHBOURS * body.stiffness * np.sqrt(2 * area))
        if body.bar_stiffness:
            return float(NEIGHBOURS * body.bar_stiffness / np.sqrt(2 * area))
        modulus = body.stiffness if body.membrane == "arap" else self.material.youngs_modulus
        return max(modulus * self.material.thickness, self.material.bending_stiffness / area)

    def lattice(
        self, fold: float = 1.0, clamped: Bools | None = None, shape: Floats | None = None
    ) -> Lattice:
        """In its place in space, with `fold` of each rest angle. Clamps keep the slopes of `shape` (N, 3)."""
        body, placed = self.shape.body, self.shape.placed(self.points)
        if self.solid:
            lattice = solid_lattice(self.solid, body.stiffness, body.density, body.psd)
        elif body.membrane == "bars":
            assert self.mesh
            assert self.bar_shares is not None
            lattice = truss_lattice(
                replace(self.mesh, angles=self.mesh.angles * fold),
                self.material,
                np.asarray(body.bar_stiffness) * self.bar_shares,
                body.panel_stiffness,
                crease_stiffness=self.crease_stiffness,
                rigid=self.rigid(),
            )
        else:
            assert self.mesh
            lattice = shell_lattice(
                replace(self.mesh, angles=self.mesh.angles * fold),
                self.material,
                membrane=body.membrane,
                arap_stiffness=body.stiffness,
                psd=body.psd,
                crease_stiffness=self.crease_stiffness,
                clamped=clamped,
                rigid=self.rigid(),
                rest=placed if shape is None else shape,
            )
        return replace(lattice, rest_positions=placed)

    def rigid(self) -> Bools | None:
        shape, mesh = self.shape, self.mesh
        if not (mesh and shape.design and shape.design.rigid):
            return None
        under = locate(mesh, (np.array(shape.design.rigid) - shape.corner) * shape.scale).triangles
        return np.isin(mesh.pattern_faces, mesh.pattern_faces[under])

    def patch(self, trace: Trace, side: str) -> Patch:
        """`side` counts only on a solid."""
        count, triangles = len(self.points), np.empty((0, 3), int)
        if trace.dimensions == 0:
            column = self.solid and side == "through" and trace.points.shape[1] == 2
            nearest = self.nearest(trace.points, side)
            weights = np.bincount(nearest, minlength=count).astype(float)
            if column:
                weights = self.on(shapely.MultiPoint(self.points[nearest, :2])).astype(float)
        elif trace.dimensions == 1:
            edges = self.edges_on(trace.geometry, side)
            weights = shared(edges, np.linalg.norm(np.subtract(*self.points[edges.T]), axis=1), count)
            walls = self.triangles[(weights > 0)[self.triangles].all(axis=1)]
            walls = walls[np.ptp(self.points[walls, 2], axis=1) > 0]
            if side == "through" and len(walls):
                weights = shared(walls, areas_of(self.points, walls) / np.ptp(self.points[:, 2]), count)
        else:
            inside = self.on(trace.geometry)
            if trace.points.shape[1] == 3:
                low, high = np.sort(trace.points[:, 2]) + np.array([-1, 1]) * SNAP * self.shape.size
                inside &= (low <= self.points[:, 2]) & (self.points[:, 2] <= high)
            triangles = self.triangles_in(trace.geometry, side)
            triangles = triangles[inside[triangles].all(axis=1)]
            weights = shared(triangles, areas_of(self.points, triangles), count)
            if self.solid and side == "through":
                weights = inside * (weights.sum() or 1) / max(inside.sum(), 1)
        if not weights.any():
            raise InputError(f"{self.shape.name} has no vertex there")
        return Patch(np.flatnonzero(weights), weights[weights > 0], triangles)

    def nearest(self, points: Floats, side: str) -> Ints:
        """The vertex nearest to each point: in space if it has a z, or else on that side, seen from above."""
        from scipy.spatial import KDTree

        if points.shape[1] == 3:
            return np.asarray(KDTree(self.points).query(points)[1])
        candidates = np.unique(self._side(side))
        return np.asarray(candidates[KDTree(self.points[candidates, :2]).query(points)[1]])

    def with_twins(self, vertices: Ints) -> list[list[int]]:
        """Each, with the vertices that a cut has parted from it."""
        from scipy.spatial import KDTree

        tree = KDTree(self.points)
        return [sorted(tree.query_ball_point(point, 0)) for point in self.points[vertices]]

    def on(self, geometry: BaseGeometry, points: Floats | None = None) -> Bools:
        # A point may have been moved twice: onto an edge, and then to a vertex.
        dots = shapely.points((self.points if points is None else points)[:, :2])
        shapely.prepare(geometry)
        return np.asarray(shapely.dwithin(geometry, dots, 2 * SNAP * self.shape.size))

    def edges_on(self, line: BaseGeometry, side: str) -> Ints:
        edges = np.unique(np.sort(sides_of(self._side(side))), axis=0)
        edges = edges[self.on(line)[edges].all(axis=1)]
        return np.asarray(edges[self.on(line, self.points[edges].mean(axis=1))])

    def triangles_in(self, area: BaseGeometry, side: str) -> Ints:
        triangles = self._side(side)
        return triangles[self.on(area, self.points[triangles].mean(axis=1))]

    def _side(self, side: str) -> Ints:
        if not self.solid or side == "through":
            return self.triangles
        vectors = area_vectors(self.points, self.triangles)
        upward = vectors[:, 2] * (1 if side == "front" else -1)
        if not (facing := upward > FACING * np.linalg.norm(vectors, axis=1)).any():
            raise InputError(f"no part of {self.shape.name} faces to the {side}; give points with a z")
        return np.asarray(self.triangles[facing])


def part_of(
    shape: Shape, mesh: Triangulation | None, spacing: float, crease_stiffness: Floats | None = None
) -> Part:
    """`crease_stiffness` is for each of the pattern's edges."""
    solid, thickness = shape.solid, shape.body.extrude
    if mesh and thickness:
        layers = max(LEAST_LAYERS, round(thickness / spacing))
        solid = extruded(mesh.points + mesh.origin, mesh.triangles, thickness, layers)
    if solid:
        return Part(shape, mesh, solid, solid.points, solid.surface, None)
    assert mesh
    if crease_stiffness is not None:
        crease_stiffness = np.append(crease_stiffness, np.nan)[mesh.pattern_edges]
    points = np.column_stack([mesh.points + mesh.origin, np.zeros(len(mesh.points))])
    return Part(shape, mesh, None, points, mesh.triangles, crease_stiffness)


def area_vectors(positions: Floats, triangles: Ints) -> Floats:
    a, b, c = positions[triangles.T]
    return np.cross(b - a, c - a) / 2


def areas_of(positions: Floats, triangles: Ints) -> Floats:
    return np.asarray(np.linalg.norm(area_vectors(positions, triangles), axis=1))


def shared(cells: Ints, amounts: Floats, count: int) -> Floats:
    """(count,) with each cell's amount shared equally among its vertices."""
    corners = cells.shape[1]
    return np.bincount(cells.ravel(), np.repeat(amounts / corners, corners), count).astype(float)
