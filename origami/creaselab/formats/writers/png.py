"""A crease pattern as a picture."""

from __future__ import annotations

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from creaselab.design import Design
from creaselab.formats.output_text import encodable
from creaselab.formats.png import png_bytes
from creaselab.formats.writers.output import Capacity, Output
from creaselab.formats.writers.plate import TEXT_SIZE, lay_out
from creaselab.render.strokes import draw_strokes

# The picture is laid out as a print of this size would be, in millimetres, whatever the sheet's real size.
SIDE, MARGIN = 150.0, 5.0
PIXELS_PER_MILLIMETRE = (12, 26)
"""For a roomy pattern, and at most for a dense one."""
DOTS_PER_INCH = (1.0, 1e6)
"""The range in which the real size is stated."""


def write_png(design: Design) -> Output:
    """Its resolution is stated so that it prints at true size."""
    plate = lay_out(design, SIDE)
    zoom = min(round(PIXELS_PER_MILLIMETRE[0] / plate.fineness), PIXELS_PER_MILLIMETRE[1])
    width, height = np.ceil((plate.extent + 2 * MARGIN) * zoom).astype(int).tolist()
    scale, corner = np.array([zoom, -zoom]), np.array([MARGIN * zoom, height - MARGIN * zoom])
    image = Image.new("RGB", (width, height), "white")
    for pen, paths in plate.strokes:
        draw_strokes(image, [path * scale + corner for path in paths], pen.width * zoom, pen.colour)
    writer, font = ImageDraw.Draw(image), ImageFont.load_default(TEXT_SIZE * zoom)
    for x, y, label in plate.labels:
        writer.text(tuple((x, y) * scale + corner), label, "black", font, anchor="ls")
    dpi = SIDE * zoom * 0.0254 / design.sheet_size
    sized = DOTS_PER_INCH[0] <= dpi <= DOTS_PER_INCH[1]
    capacity = Capacity(name="PNG", size=sized, guides=True, title=encodable, author=encodable)
    return Output(
        png_bytes(image, design.title, design.author, dpi if sized else None), capacity.losses(design)
    )
