"""Which part of the sheet is on the screen."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from creaselab_mesh.arrays import Bools, Floats

FLIP = np.array([1.0, -1.0])
MARGIN = 0.06
"""Round a fitted sheet, as a share of the view's shorter side."""
# The least and the most pixels that the sheet may span.
SMALLEST_SPAN, LARGEST_SPAN = 24.0, 2e7


@dataclass(frozen=True)
class Viewport:
    centre: tuple[float, float]
    """The point of the sheet in the middle of the view."""
    scale: float
    """Pixels for each unit of the sheet."""
    size: tuple[int, int]

    @staticmethod
    def around(points: Floats, size: tuple[int, int]) -> Viewport:
        low, high = (np.array([bound(axis) for axis in points.T]) for bound in (np.min, np.max))
        room = np.maximum(np.array(size) - 2 * MARGIN * min(size), 1)
        x, y = ((low + high) / 2).tolist()
        return Viewport((x, y), 1 / float(((high - low) / room).max()), size)

    def to_pixels(self, points: ArrayLike) -> Floats:
        pixels = np.array(points, float)
        # An axis at a time: NumPy is slow to broadcast over rows of two.
        for axis, factor in enumerate(self.scale * FLIP):
            pixels[..., axis] = (pixels[..., axis] - self.centre[axis]) * factor + self.size[axis] / 2
        return pixels

    def to_sheet(self, pixels: ArrayLike) -> Floats:
        points: Floats = (np.asarray(pixels) - np.array(self.size) / 2) / (self.scale * FLIP) + self.centre
        return points

    def panned(self, right: float, down: float) -> Viewport:
        return replace(self, centre=(self.centre[0] - right / self.scale, self.centre[1] + down / self.scale))

    def zoomed(self, factor: float, pixel: ArrayLike, sheet_size: float) -> Viewport:
        """The point under `pixel` stays there."""
        scale = float(np.clip(self.scale * factor * sheet_size, SMALLEST_SPAN, LARGEST_SPAN)) / sheet_size
        closer = replace(self, scale=scale)
        return closer.panned(*(np.asarray(pixel) - closer.to_pixels(self.to_sheet(pixel))).tolist())

    def shows(self, segments: Floats, margin: float = 8.0) -> Bools:
        """Which of these (n, 2, 2) segments, in pixels, may cross the view."""
        x0, y0, x1, y1 = segments.reshape(-1, 4).T
        across = (np.maximum(x0, x1) > -margin) & (np.minimum(x0, x1) < self.size[0] + margin)
        shown: Bools = across & (np.maximum(y0, y1) > -margin) & (np.minimum(y0, y1) < self.size[1] + margin)
        return shown
