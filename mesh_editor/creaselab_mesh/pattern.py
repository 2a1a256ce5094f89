"""The face-based mesh of a crease pattern."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from creaselab_mesh.arrays import Floats, FrozenArrays, Ints, Letters
from creaselab_mesh.indexing import loop_sides


@dataclass(frozen=True, eq=False)
class Pattern(FrozenArrays):
    """A flat sheet divided into faces. Edges meet only at vertices, and each one touches a face.

    y points up, and the front of the paper faces the viewer.
    """

    vertices: Floats
    """(V, 2) distinct points, in the drawing's own unit."""
    edges: Ints
    """(E, 2) vertex indices."""
    assignments: Letters
    """(E,) FOLD letters: B border, M mountain, V valley, F flat crease, U free hinge, C cut, J join."""
    angles: Floats
    """(E,) target fold angles in radians, valley positive; 0 unless the letter is M or V."""
    face_starts: Ints
    """(F + 1,) where each face's loop begins in `face_vertices`."""
    face_vertices: Ints
    """The counterclockwise loops, end to end. A loop passes twice along a loose end, and along the
    J edge that ties a hole or an island to the face around it."""

    def __repr__(self) -> str:
        return f"<Pattern: {len(self.vertices)} vertices, {len(self.edges)} edges, {self.face_count} faces>"

    @property
    def face_count(self) -> int:
        """How many faces there are, without listing them."""
        return len(self.face_starts) - 1

    @cached_property
    def faces(self) -> tuple[Ints, ...]:
        """Each face's loop of vertices."""
        return tuple(np.split(self.face_vertices, self.face_starts[1:-1]))

    @cached_property
    def edge_faces(self) -> Ints:
        """(E, 2) the faces left and right of each edge, -1 where there is no paper."""
        sides = loop_sides(self.face_starts, self.face_vertices)
        owners = np.repeat(np.arange(self.face_count), np.diff(self.face_starts))
        found = np.column_stack([find_pairs(sides, self.edges), find_pairs(sides, self.edges[:, ::-1])])
        return np.where(found >= 0, owners[found], -1)

    @cached_property
    def edge_lengths(self) -> Floats:
        """(E,) in the drawing's own unit."""
        lengths: Floats = np.hypot(*(self.vertices[self.edges[:, 1]] - self.vertices[self.edges[:, 0]]).T)
        return lengths

    @cached_property
    def size(self) -> float:
        """The longer side of the bounding box."""
        return float(np.ptp(self.vertices, axis=0).max())


def find_pairs(table: Ints, wanted: Ints) -> Ints:
    """The row of `table` (n, 2) that equals each row of `wanted` (m, 2), or -1."""
    keys, queries = ((rows[:, 0].astype(np.int64) << 32) + rows[:, 1] for rows in (table, wanted))
    order = np.argsort(keys)
    rows = order[np.minimum(np.searchsorted(keys[order], queries), len(keys) - 1)]
    return np.where(keys[rows] == queries, rows, -1)
