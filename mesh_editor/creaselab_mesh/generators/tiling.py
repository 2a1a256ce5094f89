"""Whole-array construction of patterns whose faces are already known."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab_mesh.arrays import Floats, FrozenArrays, Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern

MOST_GRID_POINTS = 4_100_000
"""A little over 2,000 by 2,000, so that a slip of the finger gets a message and not all the memory."""
UNFOLDED = 1e-9
"""Radians under which a computed fold is only rounding."""


@dataclass(frozen=True, eq=False)
class Tiling(FrozenArrays):
    """Faces with one number of corners, meeting edge to edge."""

    vertices: Floats
    """(V, 2)"""
    faces: Ints
    """(F, corners) counterclockwise."""
    edges: Ints
    """(E, 2) the lower vertex first, unless the edge is on the border."""
    edge_faces: Ints
    """(E, 2) the faces left and right of each edge. The right one is -1 on the border."""

    def fold_angles(self, folded: Floats) -> Floats:
        """(E,) the angles that take the sheet to the (V, 3) shape, whose faces must be plane."""
        a, b, c = folded[self.faces[:, :3].T]
        left, right = np.cross(b - a, c - a)[self.edge_faces.T]
        axes = folded[self.edges[:, 1]] - folded[self.edges[:, 0]]
        sines = np.vecdot(np.cross(right, left), axes) / np.linalg.norm(axes, axis=1)
        angles: Floats = np.arctan2(sines, np.vecdot(left, right))
        return angles

    def creased(self, angles: Floats) -> Pattern:
        """The pattern with these (E,) target angles. Those given for the border are ignored."""
        border = self.edge_faces[:, 1] < 0
        angles = np.where(border | (abs(angles) < UNFOLDED), 0.0, angles)
        return Pattern(
            vertices=self.vertices - self.vertices.min(axis=0),
            edges=self.edges,
            assignments=np.select([border, angles < 0, angles > 0], ["B", "M", "V"], "F"),
            angles=angles,
            face_starts=np.arange(len(self.faces) + 1) * self.faces.shape[1],
            face_vertices=self.faces.ravel(),
        )


def tile(vertices: Floats, faces: Ints) -> Tiling:
    """Finds the edges of counterclockwise faces."""
    starts, ends = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
    keys = np.minimum(starts, ends).astype(np.int64) * len(vertices) + np.maximum(starts, ends)
    order = np.argsort(2 * keys + (starts > ends), kind="stable")
    repeats = np.diff(keys[order], prepend=-1, append=-1) == 0
    firsts = np.flatnonzero(~repeats[:-1])
    left = order[firsts]
    right = np.where(repeats[firsts + 1], np.roll(order, -1)[firsts], -1)
    edges = np.column_stack([starts[left], ends[left]])
    return Tiling(vertices, faces, edges, np.column_stack([left, right]) // faces.shape[1])


def grid(columns: int, rows: int) -> tuple[Ints, Ints, Ints]:
    """Each point's column and row, and each cell's corners counterclockwise from the lower left."""
    count = (columns + 1) * (rows + 1)
    if count > MOST_GRID_POINTS:
        raise InputError(f"that takes a grid of {count:,} points; the most is {MOST_GRID_POINTS:,}")
    index = np.arange(count).reshape(rows + 1, columns + 1)
    row, column = np.divmod(index.ravel(), columns + 1)
    cells = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)
    return column, row, cells.reshape(-1, 4)
