"""Strain as colours, and the legend that explains them."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from creaselab.render.view import Rgb, is_dark
from creaselab_mesh.arrays import Floats

if TYPE_CHECKING:
    from PIL.Image import Image

# Darker at every step, so that it reads without colour vision too.
RAMP = np.array([(240, 244, 238), (250, 222, 120), (245, 152, 60), (214, 62, 62), (112, 24, 96)])
SMALLEST_SCALE = 1e-3
"""Strain far under this is solver noise, and should not look alarming."""
LEGIBLE_LEGEND = 70
"""The height in pixels under which the legend's text is hard to read."""


def legend_height(picture_height: int) -> float:
    """The pixels that the legend takes, at the bottom."""
    return min(max(0.13 * picture_height, LEGIBLE_LEGEND), 0.3 * picture_height)


def strain_scale(largest: float) -> float:
    """The round strain at the top of the ramp."""
    largest = max(largest, SMALLEST_SCALE)
    decade = 10.0 ** math.floor(math.log10(largest))
    return next(step * decade for step in (1, 2, 4, 6, 8, 10, 20) if step * decade >= largest)


def strain_colours(strains: Floats, scale: float) -> NDArray[np.uint8]:
    """(n, 3) sRGB."""
    stops = np.linspace(0, scale, len(RAMP))
    return np.column_stack([np.interp(strains, stops, part) for part in RAMP.T]).round().astype(np.uint8)


def draw_legend(image: Image, scale: float, largest: float, background: Rgb) -> None:
    from PIL import Image, ImageDraw, ImageFont

    band = legend_height(image.height)
    text_size = max(1.0, min(band / 5.5, image.width / 28))
    width, height = max(1, round(min(image.width * 0.76, text_size * 26))), max(1, round(text_size * 0.8))
    left, top = (image.width - width) // 2, round(image.height - band * 0.62)
    ramp = strain_colours(np.linspace(0, scale, width), scale)
    image.paste(Image.fromarray(np.tile(ramp, (height, 1, 1))), (left, top))

    pen, font = ImageDraw.Draw(image), ImageFont.load_default(text_size)
    ink = (225, 225, 225) if is_dark(background) else (50, 50, 56)
    pen.rectangle((left - 1, top - 1, left + width, top + height), outline=ink)
    heading = f"Strain (largest {largest:.2%})"
    pen.text((image.width / 2, top - text_size * 0.6), heading, ink, font, anchor="ms")
    for share in np.linspace(0, 1, len(RAMP)):
        x, y = left - 1 + round(share * (width + 1)), top + height + text_size * 0.3
        pen.line((x, top + height, x, y), ink)
        pen.text((x, y + text_size * 0.1), f"{100 * share * scale:g}%", ink, font, anchor="ma")
