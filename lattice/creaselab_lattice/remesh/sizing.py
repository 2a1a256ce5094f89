"""How fine a mesh must be. An edge u has size sqrt(u^T M u), where M is the mean tensor of its ends.

Each face sums tensors for curvature, the velocity's gradient, compression and nearness to obstacles. The
sum's eigenvalues are clamped, and each vertex takes the mean of its faces by area. `shortest` bounds this
field, not every edge: a split across a thin triangle can draw a shorter one.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from creaselab_lattice.obstacles import Obstacle
from creaselab_lattice.remesh.sheet import AdaptiveSheet, compiled
from creaselab_mesh.arrays import Floats, FrozenArrays
from creaselab_mesh.errors import InputError

MOST_VERTICES = 20_000_000
"""More would overflow the remesher's 32-bit numbers."""


@dataclass(frozen=True)
class Sizing:
    """`math.inf` turns off `angle`, `speed`, `wrinkle` or `added_strain`."""

    shortest: float
    """m. No edge this short is oversize, so a split leaves halves of over half of it."""
    longest: float
    """m. Every longer edge is split."""
    aspect: float = 0.2
    """The least ratio of the sizes in two directions, and the least quality of a collapse's triangles:
    4 sqrt(3) area over the sum of the squared sides, which is 1 for an equilateral one."""
    angle: float = 0.3
    """Radians by which the normal may turn along an edge."""
    speed: float = 0.5
    """m/s by which the velocity may differ along an edge."""
    wrinkle: float = 0.005
    """m: the height of the buckle that a compressed edge may hide."""
    clearance: float = 0.0
    """m that the vertices keep from obstacles."""
    added_strain: float = 0.02
    """What a collapse or flip may add to the worst strain of its triangles. A stiff sheet wants less."""
    hysteresis: float = 0.05
    """A collapse makes no edge whose size is over 1 minus this."""
    most_vertices: int = 1_000_000
    """Splitting stops here, but for the other side of a seam."""

    def __post_init__(self) -> None:
        for name, valid, wanted in (
            ("shortest", 0 < self.shortest < math.inf, "a positive length"),
            ("longest", self.shortest <= self.longest < math.inf, "a length of at least `shortest`"),
            ("aspect", 0 < self.aspect <= 1, "over 0 and at most 1"),
            ("angle", self.angle > 0, "positive"),
            ("speed", self.speed > 0, "positive"),
            ("wrinkle", self.wrinkle > 0, "positive"),
            ("clearance", 0 <= self.clearance < math.inf, "a length of 0 or more"),
            ("added_strain", self.added_strain > 0, "positive"),
            ("hysteresis", 0 <= self.hysteresis < 1, "at least 0 and under 1"),
            ("most_vertices", 0 < self.most_vertices <= MOST_VERTICES, f"from 1 to {MOST_VERTICES:,}"),
        ):
            if not valid:
                raise InputError(f"remeshing's `{name}` must be {wanted}, not {getattr(self, name):g}")


@dataclass(frozen=True, eq=False)
class SizingField(FrozenArrays):
    """Tensors in sheet coordinates, in 1/m^2."""

    curvature: Floats
    """(T, 2, 2), as are the other three measures."""
    velocity: Floats
    compression: Floats
    obstacles: Floats
    faces: Floats
    """(T, 2, 2) their sum, clamped."""
    vertices: Floats
    """(N, 2, 2) the mean of `faces`, by area."""


def sizing_field(sheet: AdaptiveSheet, sizing: Sizing, obstacles: Sequence[Obstacle] = ()) -> SizingField:
    faces, vertices = compiled(sheet).sizing(sizing, [each.placement for each in obstacles])
    curvature, velocity, compression, nearness, total = faces.reshape(-1, 5, 2, 2).swapaxes(0, 1)
    return SizingField(curvature, velocity, compression, nearness, total, vertices.reshape(-1, 2, 2))


def wanted_lengths(field: Floats) -> Floats:
    """(n, 2) m, for display: the edge that each clamped tensor allows, in its finest and coarsest way."""
    return np.asarray(np.linalg.eigvalsh(field)[:, ::-1] ** -0.5)
