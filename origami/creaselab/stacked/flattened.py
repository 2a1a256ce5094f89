"""The mesh of a flat model, before its layers are parted."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from creaselab.flat.model import FlatModel
from creaselab_kernels._overlay import Overlay
from creaselab_lattice.triangulate import sides_of, twins_of
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.indexing import components, distinct_edges

NOISES = (1e-6, 2.5e-4)
"""The least and the most distance at which two points of the plan count as one."""
LEAST_SHARE = 0.2
"""The smallest triangle weighs this much of a typical one, since its strain counts as much as any."""


@dataclass(frozen=True, eq=False)
class Flattened:
    """Lengths are shares of the sheet's size."""

    mesh: Triangulation
    size: float
    """m"""
    corners: Floats
    """(T, 3, 2) where each triangle lies, unstrained."""
    orders: NDArray[np.int8]
    """(F, F) 1 where the first face is over the second, -1 where it is under, and 0 if they don't overlap."""
    noise: float
    """Paper that overlaps by less only touches."""
    joints: Ints
    """(N,) a number for each vertex, which those that touch share. Everything below counts joints."""

    @staticmethod
    def of(model: FlatModel, mesh: Triangulation) -> Flattened:
        pattern = model.design.pattern
        sheet = mesh.on_pattern(mesh.points[mesh.triangles])
        corners = (model._reflection.moved(sheet, mesh.pattern_faces[:, None]) - mesh.origin) / pattern.size
        orders = np.zeros((pattern.face_count, pattern.face_count), np.int8)
        orders[tuple(model.orders.T)] = 1
        return Flattened(
            mesh,
            pattern.size * mesh.scale,
            corners,
            orders - orders.T,
            float(np.clip(model._tolerance, *NOISES)),
            np.arange(len(mesh.points)),
        )

    def free_to_touch(self, pairs: Ints) -> Ints:
        """Those pairs of joints that lie in one place, and that won't make layers touch along an edge."""
        pairs = np.unique(np.sort(pairs, axis=1), axis=0)
        pairs = pairs[np.linalg.norm(np.subtract(*self.plan[pairs.T]), axis=1) <= self.noise]
        groups = components(len(self.plan), pairs)
        edges = groups[self.joints[self.mesh.edges]]
        _, same = distinct_edges(edges)
        spoiled = edges[(np.bincount(same)[same] > 1) | (edges[:, 0] == edges[:, 1])]
        return np.asarray(pairs[~np.isin(groups[pairs[:, 0]], spoiled)])

    def touching(self, pairs: Ints) -> Flattened:
        """With each pair of joints (n, 2) made one."""
        _, numbers = np.unique(components(len(self.plan), pairs), return_inverse=True)
        return replace(self, joints=numbers[self.joints])

    @cached_property
    def triangles(self) -> Ints:
        return self.joints[self.mesh.triangles]

    @cached_property
    def plan(self) -> Floats:
        """(N, 2) each vertex, where its triangles put it on average."""
        vertices = self.triangles.ravel()
        sums = [np.bincount(vertices, self.corners[..., axis].ravel()) for axis in range(2)]
        return np.column_stack(sums) / np.bincount(vertices)[:, None]

    @cached_property
    def sides(self) -> Ints:
        """(3 T, 2)"""
        return sides_of(self.triangles)

    @cached_property
    def twins(self) -> Ints:
        """(3 T,) the side that runs back along each, or -1."""
        return twins_of(self.mesh.triangles)

    @cached_property
    def hands(self) -> Floats:
        """(T,) 1 where the front is up, else -1."""
        return np.asarray(np.sign(doubled_areas(self.corners)))

    @cached_property
    def areas(self) -> Floats:
        """(T,) shares of the whole."""
        return self.mesh.areas / float(self.mesh.areas.sum())

    @cached_property
    def weights(self) -> Floats:
        """(T,) how much each triangle resists strain and slope. They add up to 1."""
        widths = np.sqrt(self.areas)
        weights: Floats = widths / widths.mean() + LEAST_SHARE
        return weights / float(weights.sum())

    @cached_property
    def folds(self) -> Bools:
        """(3 T,) the sides at which the paper turns over."""
        return np.asarray((self.twins >= 0) & (self.hands.repeat(3) != self.hands[self.twins // 3]))

    def wraps(self, sides: Ints, triangles: Ints) -> Bools:
        """Whether each triangle's face lies between the two faces at a side."""
        faces = self.mesh.pattern_faces
        own, other, inner = faces[sides // 3], faces[self.twins[sides] // 3], faces[triangles]
        return np.asarray(self.orders[own, inner] * self.orders[inner, other] > 0)

    def overlay(self, plan: Floats) -> Overlay:
        triangles, neighbours, faces = (
            np.ascontiguousarray(each, np.int32)
            for each in (self.triangles, self.twins.reshape(-1, 3) // 3, self.mesh.pattern_faces)
        )
        return Overlay(np.ascontiguousarray(plan), triangles, neighbours, faces, self.orders)


def doubled_areas(corners: Floats) -> Floats:
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return np.asarray(u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0])


def gradients_of(corners: Floats) -> Floats:
    """(T, 3, 2) what each corner's value adds to the gradient in its triangle."""
    opposite = np.roll(corners, -2, axis=1) - np.roll(corners, -1, axis=1)
    return np.asarray(opposite[..., ::-1] * [-1, 1] / doubled_areas(corners)[:, None, None])
