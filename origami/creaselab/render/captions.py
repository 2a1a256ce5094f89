"""A step's number and caption, in a band along the top of a picture."""

from __future__ import annotations

from typing import TYPE_CHECKING

from creaselab.render.fonts import ELLIPSIS, width_of, wrapped, write_text
from creaselab.render.view import View, is_dark, parse_colour

if TYPE_CHECKING:
    from PIL.Image import Image

BAND = 0.135
"""Its height, as a share of the picture's shorter side. The sizes below are shares of that."""
DISC_RADIUS, NUMBER_SIZE, GAP = 0.29, 0.3, 0.22
TEXT_SIZES = ((0.29, 2), (0.2, 3))
"""Each with the lines that it has room for."""
LINE_SPACING, CAPITAL_HEIGHT = 1.22, 0.73
SAMPLES = 3
DARK_TEXT, LIGHT_TEXT = (44, 40, 44), (240, 240, 240)


def band_height(view: View) -> int:
    return round(BAND * min(view.pixels))


def caption_band(number: int | None, caption: str, view: View) -> Image:
    """Without a number, the caption is a title."""
    from PIL import Image, ImageDraw

    width, height = SAMPLES * view.pixels[0], SAMPLES * band_height(view)
    background, disc = parse_colour(view.background), parse_colour(view.front)
    band = Image.new("RGB", (width, height), background)
    pen, middle, is_title = ImageDraw.Draw(band), 0.58 * height, number is None
    left = 0.0 if is_title else (2 * DISC_RADIUS + GAP) * height
    for share, most in TEXT_SIZES:
        size = share * height
        lines = wrapped(caption, (width - left - 2 * GAP * height) / size, is_title)
        if len(lines) <= most:
            break
    else:
        lines = [*lines[: most - 1], lines[most - 1] + ELLIPSIS]
    start = (width - left - size * max((width_of(line, is_title) for line in lines), default=0)) / 2
    if number is not None:
        radius, digits = DISC_RADIUS * height, str(number)
        pen.ellipse((start, middle - radius, start + 2 * radius, middle + radius), disc)
        small = min(NUMBER_SIZE * height, 1.5 * radius / width_of(digits, True))
        at = start + radius - small * width_of(digits, True) / 2, middle + CAPITAL_HEIGHT * small / 2
        write_text(pen, digits, at, small, DARK_TEXT if min(disc) > 128 else (255, 255, 255), True)
    for row, line in enumerate(lines):
        y = middle + size * (CAPITAL_HEIGHT / 2 + LINE_SPACING * (row - (len(lines) - 1) / 2))
        write_text(
            pen, line, (start + left, y), size, LIGHT_TEXT if is_dark(background) else DARK_TEXT, is_title
        )
    return band.reduce(SAMPLES)
