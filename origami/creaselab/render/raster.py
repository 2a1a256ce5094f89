"""The software renderer: lights a surface and draws it, with no display or OpenGL."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from creaselab.render.camera import Camera
from creaselab.render.surface import Line, Surface
from creaselab.render.textures import Textures
from creaselab.render.view import Rgb, is_dark
from creaselab_kernels import _rasteriser
from creaselab_mesh.arrays import Bools, Floats

Pixels = NDArray[np.uint8]

DARK_INK, LIGHT_INK = (44, 28, 30), (190, 190, 196)
AMBIENT = 0.23
# A key light from the upper left, and the sky behind the viewer. Each has a direction in the picture's axes,
# a spread in degrees, a number of lamps and a power.
LIGHTS = (((-0.66, -0.52, 0.54), 18, 20, 0.64), ((0.1, -0.2, 1.0), 80, 44, 0.56))
DRAFT_LAMP_RATIO = 5
LIGHT_NODES, MOVING_LIGHT_NODES = 560, 220
"""Light is worked out at no more places than this across a picture, and blended between them."""
# Width in pixels of a picture 900 high, and opacity, for each `Line`.
PENS = np.array([(0.0, 0.0), (0.9, 0.22), (1.1, 0.55), (1.4, 0.85)])
ROOMY_SPACING = 14.0
"""Lines closer than this many pen widths are drawn fainter, or they would hide the paper."""
FINE_SAMPLING_PIXELS = 1_200_000
"""Pictures up to this size get 9 samples to a pixel, and larger ones 4."""


def ink_for(papers: Sequence[Rgb]) -> Rgb:
    return LIGHT_INK if all(map(is_dark, papers)) else DARK_INK


def draw_surface(
    image: Pixels,
    surface: Surface,
    camera: Camera,
    front: Pixels,
    back: Pixels,
    ink: Pixels | None,
    lit: bool = True,
    textures: Textures | None = None,
    moving: bool = False,
    draft: bool = False,
) -> None:
    """Draws over `image` (H, W, 3). Colours are sRGB, (3,) or (T, 3); without `ink` there are no lines.

    `textures` take the place of the colours. A `moving` picture is sampled less finely, and a `draft` has
    few lamps.
    """
    height, width, _ = image.shape
    points = camera.project(surface.positions)
    areas = seen_areas(surface, points)
    fronts = areas > 0
    pens = pens_for(surface, points, areas, min(width, height))
    stroked = (pens[:, 1] > 0) & (ink is not None)
    sources, triangles, normals = surface.layers.sources, surface.triangles, surface.normals
    texels = None if textures is None else textures.texels
    if patches := surface.layers.patches:
        added = len(points) + np.arange(3 * len(patches.triangles)).reshape(-1, 3)
        points = np.vstack([points, patches.spread(points[triangles]).reshape(-1, 3)])
        if texels is not None:
            texels = np.vstack([texels, patches.spread(texels[triangles]).reshape(-1, 2)])
        normals = np.vstack([normals, patches.spread(normals)], dtype=np.float32)
        triangles = np.vstack([triangles, added])
    spacing = 1 + min(width, height) // (MOVING_LIGHT_NODES if moving else LIGHT_NODES)
    # Most of a picture is background. The light's grid stays put, or a still face would shimmer.
    reach, size = 2 + pens[:, 0].max(initial=0), (width, height)
    seen = np.nan_to_num(points[:, :2])
    left, top = ((seen.min(axis=0, initial=max(size)) - reach).clip(0, size) // spacing * spacing).astype(int)
    right, bottom = (seen.max(axis=0, initial=0) + reach).clip(0, size).astype(int)
    window = np.ascontiguousarray(image[top:bottom, left:right])
    _rasteriser.draw(
        window,
        samples=3 if width * height <= FINE_SAMPLING_PIXELS and not moving else 2,
        positions=points - (left, top, 0),
        triangles=triangles,
        normals=normals @ camera.axes.T.astype(np.float32),
        colours=np.where(fronts[:, None], front, back)[sources],
        panels=surface.panels[sources],
        priorities=priorities(surface, fronts),
        slacks=surface.layers.slacks[sources] * camera.zoom,
        strokes=surface.edges[stroked],
        stroke_triangles=surface.edge_triangles[stroked],
        pens=pens[stroked],
        ink=np.zeros(3, np.uint8) if ink is None else ink,
        lamps=lamps(draft) if lit else np.empty((0, 4)),
        ambient=AMBIENT if lit else 1.0,
        light_spacing=spacing,
        textures=None if textures is None or texels is None else (textures.images, texels),
    )
    image[top:bottom, left:right] = window


def seen_areas(surface: Surface, points: Floats) -> Floats:
    """(T,) square pixels, for projected `points`: positive where the front shows."""
    x, y = (points[:, axis][surface.triangles.T] for axis in (0, 1))
    # Seen with y down, the front is clockwise.
    areas: Floats = ((x[2] - x[0]) * (y[1] - y[0]) - (y[2] - y[0]) * (x[1] - x[0])) / 2
    return areas


def lamps(draft: bool = False) -> Floats:
    """(n, 4) directions in the picture's axes, and powers."""
    fewer = DRAFT_LAMP_RATIO if draft else 1
    return np.concatenate(
        [_lamps(way, spread, count // fewer, power) for way, spread, count, power in LIGHTS]
    )


def priorities(surface: Surface, fronts: Bools) -> Floats:
    """(T + P,) ranks: the layer lifted furthest towards the viewer, then a front, then the later panel."""
    lifts, panels = surface.layers.lifts, surface.panels
    if patches := surface.layers.patches:
        sources = surface.layers.sources
        lifts, panels, fronts = np.concatenate([lifts, patches.lifts]), panels[sources], fronts[sources]
    levels = np.unique(np.where(fronts, lifts, -lifts), return_inverse=True)[1]
    ranks: Floats = (2.0 * levels + fronts) * len(fronts) + panels
    return ranks


def pens_for(surface: Surface, points: Floats, areas: Floats, side: int) -> Floats:
    """(E, 2) each edge's width and opacity. `areas` are signed, in square pixels."""
    left, right = surface.edge_triangles.T
    lines = np.where((right < 0) | (areas[left] * areas[right] < 0), Line.OUTLINE, surface.lines)
    weight = max(side / 900, 0.7)
    pens: Floats = PENS[lines] * (weight, 1)
    total_length = np.hypot(*np.diff(points[:, :2][surface.edges[lines > Line.MARK]], axis=1)[:, 0].T).sum()
    if total_length:
        spacing = 2 * abs(areas).sum() / total_length
        pens[right >= 0, 1] *= min(1, spacing / (ROOMY_SPACING * weight))
    return pens


def _lamps(direction: tuple[float, float, float], degrees: float, count: int, power: float) -> Floats:
    """(count, 4) a broad light, as lamps on a sunflower spiral within `degrees` of `direction`."""
    axis = np.array(direction) / np.linalg.norm(direction)
    right = np.cross((0, 1, 0), axis) / np.hypot(axis[0], axis[2])
    steps = np.arange(count) + 0.5
    heights = 1 - (1 - np.cos(np.radians(degrees))) * steps / count
    around = np.sqrt(1 - heights**2) * np.exp(1j * steps * np.pi * (3 - np.sqrt(5)))
    local = np.column_stack([around.real, around.imag, heights])
    return np.column_stack([local @ [right, np.cross(axis, right), axis], np.full(count, power / count)])
