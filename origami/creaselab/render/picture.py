"""Whole pictures of a fold: the camera, the colours and the legend."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from creaselab.render.camera import Camera, follow_states, orbit
from creaselab.render.layers import Layers
from creaselab.render.raster import DARK_INK, draw_surface, ink_for
from creaselab.render.strain import draw_legend, legend_height, strain_colours, strain_scale
from creaselab.render.surface import Surface, build_surface
from creaselab.render.textures import fit_textures
from creaselab.render.view import View, parse_colour
from creaselab.render.viewpoint import choose_orientation
from creaselab_kernels.cpu import default_threads
from creaselab_lattice.locate import locate
from creaselab_lattice.measure import triangle_strains
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

if TYPE_CHECKING:
    from PIL.Image import Image

Item = TypeVar("Item")
MOST_THREADS = 8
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
    last = build_surface(mesh, states[-1], percent, solved(states[-1]))
    if view.azimuth is None or view.elevation is None:
        orientation = choose_orientation(mesh, last)
    else:
        orientation = orbit(view.azimuth, view.elevation)
    orientation = orbit(0, 90, view.roll) @ orientation
    framed = [*states[:steady_from], np.concatenate(states[steady_from:])]
    cameras = follow_states(orientation, framed, *room_in(view))
    cameras += cameras[-1:] * (len(states) - len(framed))
    painter = Painter(mesh, states, view, max(camera.zoom for camera in cameras))

    def paint(number: int) -> Image:
        if (positions := states[number]) is states[-1]:
            return painter.paint(last, cameras[number], marks)
        with solving:
            layers = solved(positions)
        return painter.paint(build_surface(mesh, positions, percent, layers), cameras[number])

    solving = threading.Lock()
    return in_parallel(paint, range(len(states)))


def room_in(view: View) -> tuple[float, float]:
    """The width and height in pixels that the legend leaves."""
    width, height = view.pixels
    return width, height - legend_height(height) * (view.colouring == "strain")


def in_parallel(paint: Callable[[Item], Image], items: Sequence[Item]) -> Iterator[Image]:
    """In order, and only a few ahead, so that little is wasted if the rest are never asked for."""
    threads = min(default_threads(), MOST_THREADS)
    with ThreadPoolExecutor(threads, "creaselab-drawing") as pool:
        waiting: deque[Future[Image]] = deque()
        for item in items:
            waiting.append(pool.submit(paint, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


class Painter:
    """The colours, textures and strain scale that the pictures of some states share."""

    def __init__(self, mesh: Triangulation, states: Sequence[Floats], view: View, zoom: float) -> None:
        self._mesh, self._view, self._moving = mesh, view, len(states) > 1
        self._scale, self._textures = None, None
        sides = [parse_colour(view.front), parse_colour(view.back)]
        if view.colouring == "strain":
            self._scale = strain_scale(max(triangle_strains(mesh, state).max() for state in states))
        elif view._images != (None, None):
            self._textures = fit_textures(mesh.points, view._images, sides, zoom)
        self._sides = list(np.array(sides, np.uint8))
        if mesh.of_solids is not None:
            self._sides = [np.where(mesh.of_solids[:, None], SOLID_COLOUR, side) for side in self._sides]
        self._ink = np.array(DARK_INK if self._scale else ink_for(sides), np.uint8) if view.creases else None

    def paint(self, surface: Surface, camera: Camera, marks: Marks = ()) -> Image:
        from PIL import Image

        mesh, positions, (front, back) = self._mesh, surface.positions, self._sides
        if self._scale:
            strains = triangle_strains(mesh, positions)
            front = back = strain_colours(strains, self._scale)
        background = parse_colour(self._view.background)
        pixels = np.array(Image.new("RGB", self._view.pixels, background))
        draw_surface(
            pixels, surface, camera, front, back, self._ink, textures=self._textures, moving=self._moving
        )
        image = Image.fromarray(pixels)
        if marks:
            draw_rings(image, camera.project(locate(mesh, np.array(marks)).interpolate(mesh, positions)))
        if self._scale:
            draw_legend(image, self._scale, float(strains.max()), background)
        return image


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
