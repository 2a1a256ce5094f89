from typing import Any

import numpy as np
from numpy.typing import NDArray

def two_colour(signs: NDArray[np.int8], links: NDArray[np.integer[Any]], flips: NDArray[np.bool_]) -> None:
    """Fills `signs` with 1 and -1, opposite across the links that flip. Earlier links win a conflict."""

def raise_levels(levels: NDArray[np.float64], links: NDArray[np.integer[Any]]) -> None:
    """Raises `levels` until each link's second node is at least 1 above its first, cycles apart."""

def nest(
    positions: NDArray[np.float64],
    triangles: NDArray[np.integer[Any]],
    ups: NDArray[np.float64],
    layers: NDArray[np.integer[Any]],
    creases: NDArray[np.integer[Any]],
    crease_triangles: NDArray[np.integer[Any]],
    levels: NDArray[np.float64],
    reach: float,
    slack: float,
    steps: int,
) -> list[list[int]]:
    """Pairs of a lower and an upper layer, without cycles, that keep paper from passing through folds.

    Each triangle has a layer and a unit normal towards higher layers. Each closed crease has its lower
    triangle first. A crease that bends out of the stack has -1 on the side towards which it bends.
    Free choices follow `levels`, and the search ends after about `steps` checks.
    """
