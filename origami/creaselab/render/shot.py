"""One picture of the editor's 3D view, as values that OpenGL and the software renderer both draw."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from creaselab.render.camera import Camera
from creaselab.render.raster import DARK_INK, Pixels, draw_surface, ink_for
from creaselab.render.strain import strain_colours, strain_scale
from creaselab.render.surface import Surface
from creaselab.render.textures import Textures, fit_textures
from creaselab.render.view import Rgb, View, parse_colour
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats

if TYPE_CHECKING:
    from PIL.Image import Image

RIGID_TINT, RIGID_SHARE = (96, 150, 204), 0.9
DRAFT_PIXELS = 110_000
FINE_PIXELS = 4_000_000


@dataclass(frozen=True, eq=False)
class Look:
    """How the paper is painted. Pairs are the front's and the back's."""

    colours: tuple[Rgb, Rgb] = field(
        default_factory=lambda: (parse_colour(View.front), parse_colour(View.back))
    )
    images: tuple[Image | None, Image | None] = (None, None)
    by_strain: bool = False

    @property
    def textured(self) -> bool:
        return not self.by_strain and any(image is not None for image in self.images)

    @property
    def ink(self) -> Rgb:
        return DARK_INK if self.by_strain else ink_for(self.colours)


@dataclass(frozen=True, eq=False)
class Shape:
    mesh: Triangulation
    surface: Surface
    strains: Floats
    """(T,)"""
    rigid: Bools
    """(T,) the triangles of the faces that are held rigid."""

    def area_seen(self, orientation: Floats) -> float:
        """m^2 of paper as it appears from there, hidden layers included."""
        return float(abs(self.surface.normals[:, 0] @ orientation[2]) @ self.mesh.areas)

    @property
    def strain_scale(self) -> float:
        return strain_scale(float(self.strains.max()))


@dataclass(frozen=True, eq=False)
class Shot:
    shape: Shape
    look: Look
    camera: Camera
    size: tuple[int, int]
    """Width and height, in the camera's pixels."""
    background: Rgb

    def scaled(self, factor: float) -> Shot:
        """The same picture with `factor` times as many pixels along each side."""
        (x, y), (width, height) = self.camera.centre, self.size
        camera = replace(self.camera, centre=(x * factor, y * factor), zoom=self.camera.zoom * factor)
        size = max(1, round(width * factor)), max(1, round(height * factor))
        return replace(self, camera=camera, size=size)

    def within(self, pixels: int) -> Shot:
        return self.scaled(min(1.0, math.sqrt(pixels / math.prod(self.size))))

    def colours(self) -> Pixels:
        """(2, T, 3) sRGB of each triangle's front and back."""
        shape = self.shape
        if self.look.by_strain:
            return np.stack([strain_colours(shape.strains, shape.strain_scale)] * 2)
        plain = np.array(self.look.colours)
        colours = np.repeat(plain.astype(np.uint8)[:, None], len(shape.rigid), axis=1)
        colours[:, shape.rigid] = (plain + (RIGID_TINT - plain) * RIGID_SHARE)[:, None]
        return colours


class SoftwarePainter:
    """Keeps the textures from one shot to the next."""

    def __init__(self) -> None:
        self._textures: tuple[tuple[object, ...], Textures] | None = None

    def paint(self, shot: Shot, *, draft: bool) -> Pixels:
        """(H, W, 3). A draft has fewer pixels than the shot asks for."""
        shot = shot.within(DRAFT_PIXELS if draft else FINE_PIXELS)
        pixels = np.full((*shot.size[::-1], 3), shot.background, np.uint8)
        front, back = shot.colours()
        ink = np.array(shot.look.ink, np.uint8)
        textures = self._textures_for(shot) if shot.look.textured else None
        draw_surface(
            pixels,
            shot.shape.surface,
            shot.camera,
            front,
            back,
            ink,
            True,
            textures,
            moving=draft,
            draft=draft,
        )
        return pixels

    def _textures_for(self, shot: Shot) -> Textures:
        mesh, look, zoom = shot.shape.mesh, shot.look, 2.0 ** round(math.log2(shot.camera.zoom))
        if not self._textures or self._textures[0] != (mesh, look, zoom):
            self._textures = (mesh, look, zoom), fit_textures(mesh.points, look.images, look.colours, zoom)
        return self._textures[1]
