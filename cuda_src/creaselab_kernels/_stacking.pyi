from typing import Any

import numpy as np
from numpy.typing import NDArray

def two_colour(signs: NDArray[np.int8], links: NDArray[np.integer[Any]], flips: NDArray[np.bool_]) -> None:
    """Fills `signs` with 1 and -1, opposite across the links that flip. Earlier links win a conflict."""

def raise_levels(levels: NDArray[np.float64], links: NDArray[np.integer[Any]]) -> None:
    """Raises `levels` until each link's second node is at least 1 above its first, cycles apart."""
