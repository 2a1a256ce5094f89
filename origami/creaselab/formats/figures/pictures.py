"""Pictures and films of a posed mesh, in its materials' base colours and textures."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from creaselab.formats.films import Film
from creaselab.formats.png import png_bytes
from creaselab.formats.readers.gltf.asset import Entry
from creaselab.formats.readers.gltf.figure import Figure, Part
from creaselab.render.camera import Camera, fit_camera, orbit
from creaselab.render.layers import Layers
from creaselab.render.raster import DARK_INK, Pixels, draw_surface
from creaselab.render.surface import KINK, Line, Surface
from creaselab.render.textures import Textures, load_texture
from creaselab.render.view import View, parse_colour
from creaselab_lattice.skin.quaternions import unit
from creaselab_lattice.skin.surface import welded
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

Z_UP = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])
"""For row vectors. A model that faces +z, as glTF's do, is then seen from the front at azimuth 0."""
FRONT_AZIMUTH, SIDE_AZIMUTH, ELEVATION = 20.0, 65.0, 12.0
ATLAS_SIDE, LARGEST_CELL = 4096, 1024
GAMMA = 2.2
MOST_DRAFT_LINED = 2000
"""A draft of more triangles leaves out their sides, which would take most of its time."""
SHORTEST_FRAME = 20
"""Milliseconds. Browsers slow down shorter ones."""


def encode_figure_png(figure: Figure, positions: Floats, view: View) -> bytes:
    (image,) = draw_figure(figure, [positions], view)
    return png_bytes(image, figure.path.stem)


def figure_film(figure: Figure, times: Floats, shapes: Sequence[Floats], view: View) -> Film:
    """A loop at the animation's own speed."""
    ticks, shown = np.unique(np.round(times * 1000 / SHORTEST_FRAME).astype(int), return_index=True)
    durations = (SHORTEST_FRAME * np.append(np.diff(ticks), 1)).tolist()
    return Film(
        draw_figure(figure, [shapes[n] for n in shown], view), durations, view, figure.path.stem, True
    )


def draw_figure(figure: Figure, shapes: Sequence[Floats], view: View) -> Iterator[Image]:
    from PIL import Image

    if view.colouring == "strain" or view.front_texture or view.back_texture:
        raise InputError(
            "strain colours and paper textures are for designs; a mesh is drawn in its own materials"
        )
    (width, height), painter = view.pixels, FigurePainter(figure, view)
    camera = fit_camera(figure_orientation(shapes, view), shapes, width, height)
    for shape in shapes:
        pixels = np.full((height, width, 3), parse_colour(view.background), np.uint8)
        painter.draw(pixels, shape, camera, moving=len(shapes) > 1)
        yield Image.fromarray(pixels)


def figure_orientation(shapes: Sequence[Floats], view: View) -> Floats:
    """In the file's own space. Unless the view says otherwise, a long model is seen from the side."""
    if view.azimuth is None or view.elevation is None:
        wide, _, deep = np.ptp(np.concatenate(shapes), axis=0)
        view = replace(view, azimuth=SIDE_AZIMUTH if deep > wide else FRONT_AZIMUTH, elevation=ELEVATION)
    return np.asarray(orbit(view.azimuth or 0, view.elevation or 0, view.roll) @ Z_UP.T)


class FigurePainter:
    """Keeps the materials from one picture to the next."""

    def __init__(self, figure: Figure, view: View) -> None:
        self._triangles, self._joined = figure.skin.triangles, welded(figure.skin)[1]
        self._textures, self._plain = _atlas(figure, view)
        self._ink = np.array(DARK_INK, np.uint8) if view.creases else None

    def draw(self, pixels: Pixels, shape: Floats, camera: Camera, moving: bool, draft: bool = False) -> None:
        lined = np.flatnonzero(self._plain)
        lined = lined[:0] if draft and len(lined) > MOST_DRAFT_LINED else lined
        surface = mesh_surface(shape, self._triangles, self._joined, lined)
        unused = np.zeros(3, np.uint8)
        draw_surface(pixels, surface, camera, unused, unused, self._ink, True, self._textures, moving, draft)


def mesh_surface(positions: Floats, triangles: Ints, joined: Ints, lined: Ints) -> Surface:
    """Each triangle has corners of its own, and so its own place in textures. `lined` show their sides."""
    corners, count = positions[triangles], len(triangles)
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    sums = np.column_stack(
        [np.bincount(joined[triangles].ravel(), part.repeat(3)).astype(float) for part in areas.T]
    )
    smooth, flat = unit(sums)[joined[triangles]], unit(areas)[:, None]
    own = np.arange(3 * count).reshape(-1, 3)
    sides = np.column_stack([own[lined].ravel(), np.roll(own[lined], 1, axis=1).ravel()])
    return Surface(
        positions=corners.reshape(-1, 3),
        triangles=own,
        normals=np.where(np.vecdot(smooth, flat)[..., None] > np.cos(KINK), smooth, flat).astype(np.float32),
        panels=np.zeros(count, int),
        layers=Layers(np.zeros(count), np.zeros(count)),
        edges=sides,
        edge_triangles=sides // 3,
        lines=np.full(len(sides), Line.MARK),
    )


def _atlas(figure: Figure, view: View) -> tuple[Textures, Ints]:
    """The materials side by side in one image, and for each triangle whether its material has no texture."""
    from PIL import Image

    materials = figure.asset.root.children("materials")
    numbers = [
        part.primitive.index("material", len(materials)) if part.primitive.has("material") else -1
        for part in figure.parts
    ]
    used = sorted(set(numbers))
    across = math.ceil(math.sqrt(len(used)))
    cell = max(1, min(LARGEST_CELL, ATLAS_SIDE // across))
    atlas, texels, plain = Image.new("RGB", (across * cell,) * 2), [], []
    paints = {number: materials[number].child("pbrMetallicRoughness") for number in used if number >= 0}
    for place, number in enumerate(used):
        image = (
            _paint(figure, paints[number])
            if number >= 0
            else Image.new("RGB", (1, 1), parse_colour(view.front))
        )
        atlas.paste(image.resize((cell, cell)), (place % across * cell, place // across * cell))
    for part, number in zip(figure.parts, numbers, strict=True):
        texture, (row, column) = (
            paints.get(number, Entry({})).child("baseColorTexture"),
            divmod(used.index(number), across),
        )
        texels.append(_places(figure, part, texture) * (cell - 1) + np.array([column, row]) * cell + 0.5)
        plain.append(np.full(len(part.triangles), not texture.keys))
    return Textures(np.stack([np.asarray(atlas)] * 2), np.concatenate(texels)), np.concatenate(plain)


def _places(figure: Figure, part: Part, texture: Entry) -> Floats:
    """(3T, 2) from 0 to 1. A triangle is moved into the repeat of the texture that its middle lies in."""
    places = figure.texture_places(part, texture.whole("texCoord", 0))[part.triangles - part.vertices.start]
    return np.asarray((places - np.floor(places.mean(axis=1, keepdims=True))).clip(0, 1).reshape(-1, 2))


def _paint(figure: Figure, material: Entry) -> Image:
    from PIL import Image

    root, image = figure.asset.root, Image.new("RGB", (1, 1), "white")
    if material.has("baseColorTexture"):
        textures, images = root.children("textures"), root.children("images")
        texture = textures[material.child("baseColorTexture").index("index", len(textures))]
        holder = texture if texture.has("source") else texture.child("extensions").child("EXT_texture_webp")
        if holder.has("source"):
            source = images[holder.index("source", len(images))]
            image = load_texture(source.place, (255, 255, 255), io.BytesIO(figure.asset.image_bytes(source)))
    factor = material.numbers("baseColorFactor", (1, 1, 1, 1))[:3].clip(0, 1) ** (1 / GAMMA)
    return Image.fromarray((np.asarray(image) * factor).round().astype(np.uint8))
