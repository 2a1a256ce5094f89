from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Indices = NDArray[np.integer[Any]]

def components(count: int, pairs: _Indices, /) -> NDArray[np.int32]:
    """For each of `count` items, the lowest one that a chain of `pairs` (n, 2) joins it to."""

def find_pairs(table: _Indices, wanted: _Indices, /) -> NDArray[np.int64]:
    """The first row of `table` (n, 2) that equals each row of `wanted` (m, 2), or -1."""

def tile(
    stencils: Sequence[_Indices], body_ends: Sequence[int], slot_budget: int, /
) -> tuple[_Indices, _Indices, list[_Indices], _Indices, NDArray[np.uint16], int]:
    """tile_vertices, tile_rows, each table's elements, quad_starts, quads, and the most slots in a tile."""

def hessian_pattern(
    stencils: Sequence[_Indices],
    tile_vertices: _Indices,
    tile_rows: _Indices,
    elements: Sequence[_Indices],
    /,
) -> tuple[_Indices, _Indices, _Indices, NDArray[np.int64]]:
    """row_starts, columns, destinations and tile_destinations, for the results of `tile`."""
