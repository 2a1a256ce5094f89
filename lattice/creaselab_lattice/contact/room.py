"""Whether the layers of a folded sheet have room between them."""

from __future__ import annotations

import numpy as np

from creaselab_lattice.measure import triangle_normals
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints

TOUCHING = 1e-6
"""Of the sheet's diagonal: layers with less room than this coincide."""


def crowded(mesh: Triangulation, positions: Floats, room: float) -> Ints:
    """The triangles whose centre lies under `room` metres over or under another triangle."""
    from scipy.spatial import KDTree

    corners, normals = positions[mesh.triangles], triangle_normals(mesh, positions)
    centres = corners.mean(axis=1)
    radii = np.linalg.norm(corners - centres[:, None], axis=2).max(axis=1) + room
    near = KDTree(centres).query_ball_point(centres, radii)
    under, over = np.repeat(np.arange(len(near)), list(map(len, near))), np.concatenate(near)
    close = (under != over) & (abs(np.vecdot(centres[over] - centres[under], normals[under])) < room)
    under, over = under[close], over[close]
    offsets = corners[under] - centres[over, None]
    inside = np.vecdot(np.cross(offsets, np.roll(offsets, -1, axis=1)), normals[under, None]).min(axis=1) >= 0
    return np.unique(over[inside])


def place_of(mesh: Triangulation, triangle: int) -> str:
    """Its centre, in the pattern's coordinates."""
    x, y = mesh.on_pattern(mesh.points[mesh.triangles[triangle]].mean(axis=0))
    return f"({x:.4g}, {y:.4g})"
