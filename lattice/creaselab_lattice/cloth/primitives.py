"""Obstacles whose distances have closed forms. Each is centred on the origin, with z as its axis."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from creaselab_lattice.obstacles import Obstacle
from creaselab_mesh.arrays import Floats, Ints

SECTORS = 64
FLOOR_REACH = 100
"""The remesher's floor is this many times as wide as the one that is drawn."""
TINY = float(np.finfo(float).tiny) ** 0.5

Distances = Callable[[Floats, float], tuple[Floats, Floats]]
"""From points (n, 3) and a reach to signed distances (n,), which may be infinite beyond it, and normals."""


class Form(NamedTuple):
    distances: Distances
    mesh: Obstacle
    """For the remesher."""
    points: Floats
    """(N, 3) of what is drawn."""
    triangles: Ints


def meshed(mesh: Obstacle, distances: Distances | None = None) -> Form:
    def by_tree(points: Floats, reach: float) -> tuple[Floats, Floats]:
        nearest = mesh.nearest(points, reach)
        return nearest.distances, nearest.normals

    return Form(distances or by_tree, mesh, mesh.points, mesh.triangles)


def sphere(radius: float) -> Form:
    def distances(points: Floats, _: float) -> tuple[Floats, Floats]:
        lengths, normals = split(points)
        return lengths - radius, normals

    turns = np.linspace(0, np.pi, SECTORS // 2 + 1)
    return meshed(revolved(radius * np.column_stack([np.sin(turns), np.cos(turns)])), distances)


def cylinder(radius: float, length: float) -> Form:
    def distances(points: Floats, _: float) -> tuple[Floats, Floats]:
        out, around = split(points[:, :2])
        found, ways = to_box(np.column_stack([out, points[:, 2]]), np.array([radius, length / 2]))
        return found, np.column_stack([ways[:, :1] * around, ways[:, 1]])

    heights = np.linspace(length / 2, -length / 2, min(SECTORS, 2 + int(2 * length / radius)))
    profile = [(0, length / 2), *((radius, height) for height in heights), (0, -length / 2)]
    return meshed(revolved(np.array(profile)), distances)


def box(sides: Floats) -> Form:
    corners = (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * sides
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    return meshed(Obstacle.of(corners, halved(quads)), lambda points, _: to_box(points, sides / 2))


def floor(low: Floats, high: Floats) -> Form:
    """All that is below z = 0. It is drawn between two corners (2,)."""

    def distances(points: Floats, _: float) -> tuple[Floats, Floats]:
        return points[:, 2], np.tile([0.0, 0.0, 1.0], (len(points), 1))

    corners = np.array([[*low, 0], [high[0], low[1], 0], [*high, 0], [low[0], high[1], 0]])
    middle, triangles = corners.mean(axis=0), halved(np.arange(4)[None])
    wide = Obstacle.of(middle + FLOOR_REACH * (corners - middle), triangles)
    return Form(distances, wide, corners, triangles)


def to_box(points: Floats, halves: Floats) -> tuple[Floats, Floats]:
    beyond = np.abs(points) - halves
    outside, ways = split(np.maximum(beyond, 0))
    inside = outside == 0
    ways[inside] = np.eye(len(halves))[beyond[inside].argmax(axis=1)]
    return np.where(inside, beyond.max(axis=1), outside), np.copysign(ways, points)


def split(vectors: Floats) -> tuple[Floats, Floats]:
    """Lengths and directions. A vector of no length points along x."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    ways = vectors / np.maximum(lengths, TINY)[:, None]
    ways[lengths < TINY, 0] = 1
    return lengths, ways


def revolved(profile: Floats) -> Obstacle:
    """`profile` (n, 2) has radii and heights, and begins and ends on the axis."""
    turns = np.linspace(0, 2 * np.pi, SECTORS, endpoint=False)
    radii, heights = profile.T[:, :, None]
    radii = np.vstack([[0], radii[1:-1], [0]])
    points = np.stack(np.broadcast_arrays(radii * np.cos(turns), radii * np.sin(turns), heights), axis=2)
    grid = np.arange(len(profile) * SECTORS).reshape(-1, SECTORS)
    onward = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], grid[1:], onward[1:], onward[:-1]], axis=2).reshape(-1, 4)
    return Obstacle.of(points.reshape(-1, 3) + 0.0, halved(quads))


def halved(quads: Ints) -> Ints:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
