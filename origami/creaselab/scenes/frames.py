"""What a run gives, one frame at a time."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints

Stage = Literal["assembly", "path", "motion"]
UNFINISHED = "the run was stopped before its end"


@dataclass(frozen=True, eq=False)
class SceneObstacle(FrozenArrays):
    """An obstacle at one moment, for display."""

    name: str
    kind: str
    """Its key in the scene: sphere, cylinder, box, floor or mesh. Of a floor, only a piece is given."""
    positions: Floats
    """(n, 3) m."""
    triangles: Ints
    """(t, 3) counterclockwise from outside."""


@dataclass(frozen=True, eq=False)
class SceneFrame(FrozenArrays):
    """All the bodies at one moment, numbered one after another. Each frame has its own mesh."""

    stage: Stage
    positions: Floats
    """(N, 3) m."""
    values: Mapping[str, float]
    """Its row of the curve or of the motion; empty during assembly."""
    _mesh: Triangulation = field(repr=False)
    sizing: Floats | None = field(default=None, repr=False)
    """(N, 2) m: the edge that remeshing allowed at each vertex, in its finest and its coarsest direction."""
    obstacles: tuple[SceneObstacle, ...] = field(default=(), repr=False)

    @property
    def flat(self) -> Floats:
        """(N, 2) m: each vertex's sheet coordinates on its own body."""
        return self._mesh.points

    @property
    def triangles(self) -> Ints:
        """(T, 3) of the sheets, and of the surfaces of the solids."""
        return self._mesh.triangles

    @property
    def bodies(self) -> Ints:
        """(T,) the body that each triangle belongs to."""
        return self._mesh.pattern_faces
