"""Rigid triangle meshes that a sheet must stay out of, and distances to them."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from creaselab_kernels import _remesh
from creaselab_kernels._stacking import two_colour
from creaselab_kernels._topology import components
from creaselab_lattice.triangulate import sides_of
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints
from creaselab_mesh.errors import InputError

WELD = 1e-7
"""Of the mesh's size. Files repeat a point for each face or texture seam, and may round it differently."""
ORTHONORMAL = 1e-6


class Nearest(NamedTuple):
    """One row for each point that was asked about. Out of reach, they are inf, zeros, zeros and -1."""

    distances: Floats
    """(n,) m, negative inside."""
    points: Floats
    """(n, 3) m, on the obstacle."""
    normals: Floats
    """(n, 3) unit vectors along which the distance grows."""
    triangles: Ints
    """(n,) rows of `Obstacle.triangles`."""


@dataclass(frozen=True, eq=False)
class Obstacle(FrozenArrays):
    """Make one with `of`, and move it with `placed`, which keeps its tree.

    The inside of an open surface is what lies behind it, as far as its rim.
    """

    points: Floats
    """(N, 3) m, before it is placed."""
    triangles: Ints
    """(T, 3) counterclockwise from outside."""
    surface: _remesh.Surface = field(repr=False)
    rotation: Floats = field(default_factory=lambda: np.eye(3))
    """(3, 3), about the origin."""
    shift: Floats = field(default_factory=lambda: np.zeros(3))
    """(3,) m, after the rotation."""

    @staticmethod
    def of(points: Floats, triangles: Ints) -> Obstacle:
        """Joins repeated points, drops repeated and collapsed triangles, and turns the rest to face out."""
        points, triangles = np.asarray(points, float), np.asarray(triangles)
        if points.shape[1:] != (3,) or not np.isfinite(points).all():
            raise InputError("an obstacle's points must each be three finite numbers")
        if triangles.shape[1:] != (3,) or not np.isin(triangles, np.arange(len(points))).all():
            raise InputError("an obstacle's triangles must each name three of its points")
        if len(triangles):
            points, triangles = welded(points, triangles.astype(int))
        if not len(triangles):
            raise InputError("an obstacle needs a triangle with three different corners")
        triangles = facing_out(points, triangles)
        return Obstacle(points, triangles, _remesh.Surface(points, triangles))

    def placed(self, rotation: Floats, shift: Floats) -> Obstacle:
        """With each of `points` at rotation @ point + shift, wherever it was before."""
        rotation, shift = np.array(rotation, float), np.array(shift, float)
        if shift.shape != (3,) or not np.isfinite(shift).all():
            raise InputError("an obstacle's shift must be three finite numbers")
        if rotation.shape != (3, 3) or not np.abs(rotation @ rotation.T - np.eye(3)).max() < ORTHONORMAL:
            raise InputError("an obstacle's rotation must be an orthonormal 3 x 3 matrix")
        return replace(self, rotation=rotation, shift=shift)

    @property
    def positions(self) -> Floats:
        """(N, 3) m, as placed."""
        return self.points @ self.rotation.T + self.shift

    @property
    def placement(self) -> tuple[_remesh.Surface, Floats, Floats]:
        return self.surface, self.rotation, self.shift

    def nearest(self, points: Floats, reach: float = math.inf) -> Nearest:
        """A short `reach` is much quicker, but also misses points that are deeper inside than that."""
        distances, feet, normals, triangles = _remesh.nearest(self.placement, points, reach)
        return Nearest(distances, feet.reshape(-1, 3), normals.reshape(-1, 3), triangles)

    def carried(self, points: Floats, later: Obstacle) -> Floats:
        """(n, 3): where points that move with this obstacle are, once it is placed as `later`."""
        return (points - self.shift) @ self.rotation @ later.rotation.T + later.shift


def welded(points: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    cells = np.rint((points - points.min(axis=0)) / (WELD * np.ptp(points, axis=0).max() or 1))
    _, firsts, numbers = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    triangles = numbers.ravel()[triangles]
    distinct, rows = np.unique(np.sort(triangles, axis=1), axis=0, return_index=True)
    return points[firsts], triangles[np.sort(rows[np.diff(distinct).all(axis=1)])]


def facing_out(points: Floats, triangles: Ints) -> Ints:
    """A closed part faces away from its volume. An open one faces as most of its area did."""
    sides = sides_of(triangles)
    _, edges, counts = np.unique(np.sort(sides) @ [len(points), 1], return_inverse=True, return_counts=True)
    paired = np.flatnonzero(counts[edges] == 2)
    pairs = paired[np.argsort(edges[paired], kind="stable")].reshape(-1, 2)
    signs = np.zeros(len(triangles), np.int8)
    two_colour(signs, pairs // 3, sides[pairs[:, 0], 0] == sides[pairs[:, 1], 0])

    parts = components(len(triangles), pairs // 3)
    a, b, c = (points - points.mean(axis=0))[triangles.T]
    normals = np.cross(b - a, c - a)
    is_open = np.isin(parts, parts[np.flatnonzero(counts[edges] != 2) // 3])
    votes = signs * np.where(is_open, np.linalg.norm(normals, axis=1), (a * normals).sum(axis=1))
    turned = signs * np.bincount(parts, votes)[parts] < 0
    return np.where(turned[:, None], triangles[:, ::-1], triangles)
