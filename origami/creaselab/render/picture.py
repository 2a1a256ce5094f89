"""Whole pictures of a fold: the camera, the colours and the legend."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from creaselab.render.camera import follow_states, orbit
from creaselab.render.layers import Layers
from creaselab.render.raster import DARK_INK, draw_surface, ink_for
from creaselab.render.strain import draw_legend, legend_height, strain_colours, strain_scale
from creaselab.render.surface import build_surface
from creaselab.render.textures import fit_textures
from creaselab.render.view import View, parse_colour
from creaselab.render.viewpoint import choose_orientation
from creaselab_lattice.locate import locate
from creaselab_lattice.measure import triangle_strains
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

if TYPE_CHECKING:
    from PIL.Image import Image

Marks = Sequence[tuple[float, ...]]
RING_SIZE, RING_COLOUR = 0.022, (220, 20, 60)
"""A ring's radius, as a share of the picture's shorter side."""
SOLID_COLOUR = np.array((96, 156, 196), np.uint8)
Solved = Callable[[Floats], Layers | None]
"""Gives the true layers of a state, if it has any."""


def draw_pictures(
    mesh: Triangulation,
    states: Sequence[Floats],
    view: View,
    percent: float = 100.0,
    steady_from: int = -1,
    marks: Marks = (),
    solved: Solved = lambda _: None,
) -> Iterator[Image]:
    """A picture of each state, with one strain scale, and from the direction that suits the last.

    The camera closes in on the model until the state `steady_from`, and then stays.
    The last has a ring at each of `marks`, which are points of the pattern, whether it is hidden or not.
    """
    from PIL import Image

    width, height = view.pixels
    by_strain = view.colouring == "strain"
    last = build_surface(mesh, states[-1], percent, solved(states[-1]))
    if view.azimuth is None or view.elevation is None:
        orientation = choose_orientation(mesh, last)
    else:
        orientation = orbit(view.azimuth, view.elevation)
    orientation = orbit(0, 90, view.roll) @ orientation
    framed = [*states[:steady_from], np.concatenate(states[steady_from:])]
    cameras = follow_states(orientation, framed, width, height - legend_height(height) * by_strain)
    cameras += cameras[-1:] * (len(states) - len(framed))
    scale = strain_scale(max(triangle_strains(mesh, state).max() for state in states)) if by_strain else 0.0
    sides, background = [parse_colour(view.front), parse_colour(view.back)], parse_colour(view.background)
    front, back = np.array(sides, np.uint8)
    if mesh.of_solids is not None:
        front, back = (np.where(mesh.of_solids[:, None], SOLID_COLOUR, side) for side in (front, back))
    ink = np.array(DARK_INK if by_strain else ink_for(sides), np.uint8) if view.creases else None
    textures = None
    if not by_strain and view._images != (None, None):
        textures = fit_textures(mesh.points, view._images, sides, max(camera.zoom for camera in cameras))

    for positions, camera in zip(states, cameras, strict=True):
        if by_strain:
            strains = triangle_strains(mesh, positions)
            front = back = strain_colours(strains, scale)
        pixels = np.full((height, width, 3), background, np.uint8)
        surface = (
            last if positions is states[-1] else build_surface(mesh, positions, percent, solved(positions))
        )
        draw_surface(pixels, surface, camera, front, back, ink, textures=textures, moving=len(states) > 1)
        image = Image.fromarray(pixels)
        if marks and positions is states[-1]:
            draw_rings(image, camera.project(locate(mesh, np.array(marks)).interpolate(mesh, positions)))
        if by_strain:
            draw_legend(image, scale, float(strains.max()), background)
        yield image


def draw_rings(image: Image, centres: Floats) -> None:
    """With a white edge, to show on paper of any colour."""
    from PIL import ImageDraw

    pen, radius = ImageDraw.Draw(image), RING_SIZE * min(image.size)
    width = max(1, round(radius / 4))
    for colour, margin in (("white", max(1, width // 2)), (RING_COLOUR, 0)):
        for x, y, _ in centres.tolist():
            reach = radius + margin
            pen.ellipse(
                (x - reach, y - reach, x + reach, y + reach), outline=colour, width=width + 2 * margin
            )
