from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Ints: TypeAlias = NDArray[np.integer[Any]]
_Placement: TypeAlias = tuple[Surface, _Floats, _Floats]

class Surface:
    """An obstacle's triangles, tree and pseudo-normals. A placement adds a rotation and a shift."""

    def __init__(self, points: _Floats, triangles: _Ints) -> None: ...

class Sheet:
    """A checked copy of a sheet. `lines` is 0 on edges that may be flipped. All results are flat arrays."""

    def __init__(
        self,
        points: _Floats,
        positions: _Floats,
        velocities: _Floats,
        kept: NDArray[np.bool_],
        pinned: NDArray[np.bool_],
        triangles: _Ints,
        regions: _Ints,
        edges: _Ints,
        edge_triangles: _Ints,
        lines: _Ints,
        creases: NDArray[np.bool_],
        stitches: _Ints,
        seams: _Ints,
    ) -> None: ...
    def sizing(self, sizing: object, obstacles: Sequence[_Placement]) -> tuple[_Floats, _Floats]:
        """Each face's four measures and their clamped sum, and each vertex's tensor."""

    def remesh(
        self,
        sizing: object,
        obstacles: Sequence[_Placement],
        field: _Floats | None,
        veto: Callable[[Any, _Ints, _Floats, _Ints, _Floats], bool] | None,
    ) -> dict[str, NDArray[Any]]:
        """One pass, which uses the sheet up."""

def nearest(obstacle: _Placement, points: _Floats, reach: float) -> tuple[_Floats, _Floats, _Floats, _Ints]:
    """Signed distances, nearest points, normals and triangles."""

def average_rows(rows: _Floats, parents: _Ints) -> None:
    """Fills the last rows, in order, each with the mean of its two parents."""
