"""The flat sheet as triangles, with links back to the pattern."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from creaselab_mesh.arrays import Bools, Floats, FrozenArrays, Ints, Letters


@dataclass(frozen=True, eq=False)
class Triangulation(FrozenArrays):
    """Every crease lies along edges. Cuts are open: each side has its own vertices and B edges."""

    points: Floats
    """(N, 2) sheet coordinates in metres, from the centre of the pattern's bounding box."""
    triangles: Ints
    """(T, 3) counterclockwise."""
    edges: Ints
    """(E, 2) every edge, once."""
    edge_triangles: Ints
    """(E, 2) the triangles left and right of each edge. The right one is -1 on a border."""
    assignments: Letters
    """(E,) B, M, V, F or U as in the pattern, and J inside a face."""
    angles: Floats
    """(E,) target fold angles at 100%, in radians, valley positive."""
    pattern_edges: Ints
    """(E,) the pattern's edge that each edge is part of, or -1."""
    pattern_faces: Ints
    """(T,) the pattern's face that each triangle is part of."""
    origin: Floats
    """(2,) the pattern's coordinates of the point (0, 0)."""
    scale: float
    """Metres for each unit of the pattern."""
    curved: bool = False
    """Whether it was refined for curved creases."""
    of_solids: Bools | None = None
    """(T,) those that are the surface of a solid, if a scene has any."""

    def on_pattern(self, points: Floats) -> Floats:
        """Sheet coordinates (..., 2), in the pattern's own."""
        return points / self.scale + self.origin

    @cached_property
    def areas(self) -> Floats:
        """(T,) m^2."""
        a, b, c = self.points.take(self.triangles.T, axis=0)
        u, v = b - a, c - a
        areas: Floats = (u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]) / 2
        return areas

    @cached_property
    def vertex_areas(self) -> Floats:
        """(N,) m^2: a third of each triangle at the vertex."""
        thirds = np.repeat(self.areas / 3, 3)
        return np.bincount(self.triangles.ravel(), thirds, len(self.points)).astype(float)

    @cached_property
    def lengths(self) -> Floats:
        """(E,) m."""
        tails, heads = self.points.take(self.edges.T, axis=0)
        lengths: Floats = np.hypot(*(heads - tails).T)
        return lengths

    @cached_property
    def tips(self) -> Ints:
        """(2, E) the corner across each edge in its left and its right triangle; -1 beyond a border."""
        (a, b, c), (i, j), beside = self.triangles.T, self.edges.T, self.edge_triangles.T
        return np.where(beside >= 0, (a + b + c).take(beside) - (i + j), -1)

    @cached_property
    def driven(self) -> Bools:
        """(E,) the mountains and valleys."""
        driven: Bools = (self.assignments == "M") | (self.assignments == "V")
        return driven

    @cached_property
    def diagonal(self) -> float:
        """The bounding box's diagonal, in metres."""
        return float(np.hypot(*map(np.ptp, self.points.T)))
