from typing import Any

import numpy as np
from numpy.typing import NDArray

def draw(
    image: NDArray[np.uint8],
    samples: int,
    positions: NDArray[np.float64],
    triangles: NDArray[np.integer[Any]],
    normals: NDArray[np.float32],
    colours: NDArray[np.uint8],
    panels: NDArray[np.integer[Any]],
    priorities: NDArray[np.float64],
    slacks: NDArray[np.float64],
    strokes: NDArray[np.integer[Any]],
    stroke_triangles: NDArray[np.integer[Any]],
    pens: NDArray[np.float64],
    ink: NDArray[np.uint8],
    lamps: NDArray[np.float64],
    ambient: float,
    light_spacing: int = 1,
    textures: tuple[NDArray[np.uint8], NDArray[np.float64]] | None = None,
) -> None:
    """Draws over `image` (H, W, 3), with `samples` squared samples to a pixel.

    Lengths are in pixels: x to the right, y down, z towards the viewer. Of parallel triangles within
    their slack of the nearest, the highest priority shows. A pen is a width and an opacity, and a lamp
    is a direction and a power. `textures` replace the colours: the front's and the back's image
    (2, H, W, 3), and each vertex's column and row in them.
    """
