"""The flat sheet as an image of each side, for viewers that draw no lines themselves."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from creaselab.render.raster import PENS, ROOMY_SPACING, ink_for
from creaselab.render.strokes import draw_strokes
from creaselab.render.surface import Line, lines_of
from creaselab.render.textures import texture_coordinates, texture_size
from creaselab.render.view import View, parse_colour
from creaselab_lattice.triangulation import Triangulation

if TYPE_CHECKING:
    from PIL.Image import Image

PAPER_PIXELS = 2048
PEN_SCALE = 2.0
"""Texels for each pixel of a picture's pens."""


def paper_images(mesh: Triangulation, view: View) -> list[Image]:
    """The front and the back: the user's image as it is, or else the paper's colour with its creases."""
    from PIL import Image, ImageOps

    colours = [parse_colour(view.front), parse_colour(view.back)]
    size = texture_size(mesh.points, PAPER_PIXELS)
    coverage = Image.new("RGB", size)
    if view.creases and None in view._images:
        _draw_creases(coverage, mesh)
    masks = [coverage.convert("L"), ImageOps.mirror(coverage).convert("L")]
    return [
        Image.composite(Image.new("RGB", size, ink_for([colour])), Image.new("RGB", size, colour), mask)
        if image is None
        else image
        for image, colour, mask in zip(view._images, colours, masks, strict=True)
    ]


def _draw_creases(image: Image, mesh: Triangulation) -> None:
    """In white, and fainter where they are so close that they would hide the paper."""
    lines = lines_of(mesh)
    segments = (texture_coordinates(mesh.points) * image.size)[mesh.edges]
    metres = 2 * mesh.areas.sum() / mesh.lengths[lines > Line.MARK].sum()
    spacing = metres * PAPER_PIXELS / np.ptp(mesh.points, axis=0).max()
    fading = min(1, spacing / (ROOMY_SPACING * PEN_SCALE))
    for line in (Line.MARK, Line.CREASE, Line.OUTLINE):
        width, opacity = PENS[line]
        draw_strokes(
            image, list(segments[lines == line]), width * PEN_SCALE, (255, 255, 255), opacity * fading
        )
