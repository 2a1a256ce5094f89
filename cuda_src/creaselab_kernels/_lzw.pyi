import numpy as np
from numpy.typing import NDArray

def encode(
    wanted: NDArray[np.uint8],
    shown: NDArray[np.uint8],
    slacks: NDArray[np.uint8],
    distances: NDArray[np.uint8],
) -> bytes:
    """GIF's codes for 8-bit pixels, each within its slack of the colour wanted by `distances` (256, 256).

    `shown` is what lies under them, or 255 for nothing, and becomes what is seen. Colour 255 is see-through.
    """
