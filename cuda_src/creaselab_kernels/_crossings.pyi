from typing import Any

import numpy as np
from numpy.typing import NDArray

def count_crossings(
    positions: NDArray[np.float64],
    triangles: NDArray[np.integer[Any]],
    edges: NDArray[np.integer[Any]],
    depth: float,
) -> int:
    """The (edge, triangle) pairs that pass through each other by more than `depth`."""

def crossing_pairs(
    positions: NDArray[np.float64],
    triangles: NDArray[np.integer[Any]],
    edges: NDArray[np.integer[Any]],
    depth: float,
) -> list[int]:
    """The edge and then the triangle of each pair that is counted."""
