"""Smooth lines on a flat picture. Pillow's own lines are jagged."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from creaselab.render.view import Rgb
from creaselab_mesh.arrays import Floats

if TYPE_CHECKING:
    from PIL.Image import Image

FINE_SAMPLING_PIXELS = 5_000_000
"""Pictures up to this size get 9 samples to a pixel, and larger ones 4."""


def draw_strokes(
    image: Image, paths: Sequence[Floats], width: float, colour: Rgb, opacity: float = 1
) -> None:
    """Paths are (k, 2), in pixels from the upper left corner."""
    from PIL import Image, ImageDraw

    if not len(paths):
        return
    points = np.concatenate(paths)
    left, top = np.floor(points.min(axis=0) - width).clip(0, image.size).astype(int).tolist()
    right, bottom = np.ceil(points.max(axis=0) + width).clip(0, image.size).astype(int).tolist()
    samples = 3 if (right - left) * (bottom - top) <= FINE_SAMPLING_PIXELS else 2
    mask = Image.new("L", ((right - left) * samples, (bottom - top) * samples))
    pen, thickness = ImageDraw.Draw(mask), max(1, round(width * samples))
    for path in paths:
        places = ((path - (left, top)) * samples).ravel().tolist()
        # Going on past its start rounds the last corner of a closed path too.
        places += places[2:4] * (places[:2] == places[-2:])
        pen.line(places, round(255 * opacity), thickness, "curve" if len(path) > 2 else None)
    image.paste(colour, (left, top, right, bottom), mask.reduce(samples))
