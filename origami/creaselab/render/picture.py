"""Whole pictures of a fold: the camera, the colours and the legend."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from creaselab.render.camera import fit_camera, orbit
from creaselab.render.raster import draw_surface
from creaselab.render.strain import draw_legend, legend_height, strain_colours, strain_scale
from creaselab.render.surface import build_surface
from creaselab.render.view import View, is_dark, parse_colour
from creaselab.render.viewpoint import choose_orientation
from creaselab_lattice.measure import triangle_strains
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

if TYPE_CHECKING:
    from PIL.Image import Image

DARK_INK = np.array([44, 28, 30], np.uint8)
LIGHT_INK = np.array([190, 190, 196], np.uint8)


def draw_pictures(
    mesh: Triangulation, states: Sequence[Floats], view: View, percent: float = 100.0
) -> Iterator[Image]:
    """A picture of each state, with one camera and one strain scale. The last state decides the viewpoint."""
    from PIL import Image

    width, height = view.pixels
    by_strain = view.colouring == "strain"
    last = build_surface(mesh, states[-1], percent)
    if view.azimuth is None or view.elevation is None:
        orientation = choose_orientation(mesh, last)
    else:
        orientation = orbit(view.azimuth, view.elevation)
    camera = fit_camera(orientation, states, width, height - legend_height(height) * by_strain)
    scale = strain_scale(max(triangle_strains(mesh, state).max() for state in states)) if by_strain else 0.0
    sides, background = [parse_colour(view.front), parse_colour(view.back)], parse_colour(view.background)
    front, back = np.array(sides, np.uint8)
    ink = LIGHT_INK if is_dark(sides[0]) and is_dark(sides[1]) and not by_strain else DARK_INK

    for positions in states:
        if by_strain:
            strains = triangle_strains(mesh, positions)
            front = back = strain_colours(strains, scale)
        pixels = np.full((height, width, 3), background, np.uint8)
        surface = last if positions is states[-1] else build_surface(mesh, positions, percent)
        draw_surface(pixels, surface, camera, front, back, ink if view.creases else None)
        image = Image.fromarray(pixels)
        if by_strain:
            draw_legend(image, scale, float(strains.max()), background)
        yield image
