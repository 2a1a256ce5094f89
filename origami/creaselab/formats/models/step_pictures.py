"""The picture and the film of a model that is folded step by step."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from creaselab.design import Design
from creaselab.formats.films import Film
from creaselab.formats.models.folded import Folded
from creaselab.formats.png import png_bytes
from creaselab.render.camera import Camera, fit_camera
from creaselab.render.captions import band_height, caption_band
from creaselab.render.fonts import is_drawable
from creaselab.render.layers import Layers
from creaselab.render.picture import Painter, in_parallel, room_in
from creaselab.render.storyboard import Beat, orientation_for, storyboard
from creaselab.render.surface import Line, Surface, build_surface
from creaselab.render.view import View
from creaselab_lattice.measure import fold_angles
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from PIL.Image import Image

INTERVALS = {".gif": 80.0, ".mp4": 33.0}
"""Milliseconds between frames. A GIF pays dearly for each."""
OPEN = np.radians(3)
CREASED = np.radians(25)
"""A line of the pattern that has bent this far has left a mark."""


def encode_last_picture(folded: Folded, view: View) -> bytes:
    last, surface = folded.states[-1:], surface_at(folded, len(folded.states) - 1, first_creasings(folded))
    camera = fit_camera(orientation_for(last[0], view), last, *room_in(view))
    image = Painter(folded.mesh, last, view, camera.zoom).paint(surface, camera, folded.marks)
    return png_bytes(image, folded.design.title)


def steps_film(folded: Folded, view: View, suffix: str) -> Film:
    (width, height), top = room_in(view), band_height(view)
    beats = storyboard(folded.states, folded.step_ends, view, (width, height - top), INTERVALS[suffix])
    painter = Painter(folded.mesh, folded.states, view, max(beat.camera.zoom for beat in beats))
    creasings = first_creasings(folded)

    def lowered(camera: Camera) -> Camera:
        return replace(camera, centre=(camera.centre[0], camera.centre[1] + top))

    def paint(beat: Beat) -> Image:
        marks = folded.marks if beat is beats[-1] else ()
        return painter.paint(surface_at(folded, beat.frame, creasings), lowered(beat.camera), marks)

    @lru_cache(maxsize=1)
    def band(step: int) -> Image:
        steps = folded.design.steps
        if step == len(steps):
            return caption_band(None, folded.design.title, view)
        warning = "Can't be folded. " * (step == len(folded.step_ends))
        return caption_band(step + 1, warning + steps[step].caption, view)

    def images() -> Iterator[Image]:
        for beat, image in zip(beats, in_parallel(paint, beats), strict=True):
            image.paste(band(beat.step))
            yield image

    return Film(images(), [beat.milliseconds for beat in beats], view, folded.design.title)


def film_warnings(design: Design) -> list[str]:
    if all(map(is_drawable, [design.title, *(step.caption for step in design.steps)])):
        return []
    return ["The film shows boxes for letters that no font on this computer has; install one that has them."]


def first_creasings(folded: Folded) -> Ints:
    """(E,) the frame in which each edge sets out to be creased for the first time, or one past the last."""
    angles = abs(np.array([fold_angles(folded.mesh, positions) for positions in folded.states]))
    bent, frames = angles > CREASED, np.arange(len(angles))[:, None]
    last_open = np.where((angles < OPEN) & (frames < bent.argmax(axis=0)), frames, 0).max(axis=0)
    return np.where(bent.any(axis=0), last_open + 1, len(angles))


def surface_at(folded: Folded, frame: int, creasings: Ints) -> Surface:
    return creased_surface(folded.mesh, folded.states[frame], creasings <= frame)


def creased_surface(mesh: Triangulation, positions: Floats, creased: Bools) -> Surface:
    """A line of the pattern shows only once it has been folded."""
    inner = np.where((mesh.assignments == "J") | ~creased, Line.NONE, Line.CREASE)
    lines = np.where(mesh.edge_triangles[:, 1] < 0, Line.OUTLINE, inner)
    return build_surface(mesh, positions, layers=Layers.apart(mesh), lines=lines)
