"""Pictures of cloth, where each frame has its own mesh, and obstacles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from creaselab.formats.films import Film
from creaselab.formats.models.pictures import FRAME_MILLISECONDS, LAST_PAUSE_MILLISECONDS
from creaselab.render.camera import Camera, fit_camera, orbit
from creaselab.render.raster import DARK_INK, Pixels, draw_surface, ink_for
from creaselab.render.strain import draw_legend, legend_height, strain_colours, strain_scale
from creaselab.render.surface import Surface, build_surface
from creaselab.render.textures import fit_textures
from creaselab.render.view import View, parse_colour
from creaselab.scenes.frames import SceneFrame
from creaselab.scenes.surface import Surface as MeshInSpace
from creaselab_lattice.measure import triangle_strains
from creaselab_lattice.triangulate import sides_of, twins_of

if TYPE_CHECKING:
    from PIL.Image import Image

OBSTACLE, FLOOR = (150, 166, 184), (226, 228, 232)
LONGEST_FILM = 20.0
"""s: a longer run is played faster."""


def with_obstacles(frame: SceneFrame) -> tuple[Surface, Pixels]:
    """One surface whose first triangles are the frame's, and (t, 3) the colours of the others."""
    mesh, colours = joined_with_obstacles(frame)
    return build_surface(mesh, mesh.rest), colours


def joined_with_obstacles(frame: SceneFrame) -> tuple[MeshInSpace, Pixels]:
    """Its `rest` is where the frame has them all."""
    mesh, positions, colours = frame._mesh, frame.positions, [np.empty((0, 3), np.uint8)]
    tables = {name: [getattr(mesh, name)] for name in ("triangles", "edges", "edge_triangles", "assignments")}
    for obstacle in frame.obstacles:
        twins, first = twins_of(obstacle.triangles), sum(map(len, tables["triangles"]))
        kept = np.flatnonzero(twins < np.arange(len(twins)))
        beside = np.column_stack([kept, twins[kept]]) // 3
        tables["triangles"].append(obstacle.triangles + len(positions))
        tables["edges"].append(sides_of(obstacle.triangles)[kept] + len(positions))
        tables["edge_triangles"].append(np.where(beside < 0, -1, beside + first))
        tables["assignments"].append(np.where(twins[kept] < 0, "B", "J"))
        positions = np.vstack([positions, obstacle.positions])
        colour = FLOOR if obstacle.kind == "floor" else OBSTACLE
        colours.append(np.full((len(obstacle.triangles), 3), colour, np.uint8))
    joined = {name: np.concatenate(parts) for name, parts in tables.items()}
    extra = (0, len(joined["edges"]) - len(mesh.edges))
    whole = MeshInSpace(
        points=np.pad(mesh.points, ((0, len(positions) - len(mesh.points)), (0, 0))),
        **joined,
        angles=np.pad(mesh.angles, extra),
        pattern_edges=np.pad(mesh.pattern_edges, extra, constant_values=-1),
        pattern_faces=np.pad(mesh.pattern_faces, (0, sum(map(len, colours))), constant_values=-1),
        origin=mesh.origin,
        scale=1.0,
        curved=False,
        rest=positions,
    )
    return whole, np.concatenate(colours)


def draw_frames(frames: Sequence[SceneFrame], view: View) -> Iterator[Image]:
    """From one camera, which takes in the cloth throughout, and every obstacle but a floor."""
    from PIL import Image

    (width, height), by_strain = view.pixels, view.colouring == "strain"
    solids = [each.positions for frame in frames for each in frame.obstacles if each.kind != "floor"]
    orientation = orbit(view.azimuth or 0, view.elevation or 0, view.roll)
    room = height - legend_height(height) * by_strain
    camera = fit_camera(orientation, [*(frame.positions for frame in frames), *solids], width, room)
    scale = strain_scale(max(frame.values["strain_max"] for frame in frames))
    sides, background = [parse_colour(view.front), parse_colour(view.back)], parse_colour(view.background)
    ink = np.array(DARK_INK if by_strain else ink_for(sides), np.uint8) if view.creases else None
    for frame in frames:
        surface, others = with_obstacles(frame)
        cloth = np.repeat(np.array(sides, np.uint8)[:, None], len(frame.triangles), axis=1)
        if by_strain:
            cloth[:] = strain_colours(triangle_strains(frame._mesh, frame.positions), scale)
        front, back = (np.vstack([side, others]) for side in cloth)
        pixels = np.full((height, width, 3), background, np.uint8)
        draw_surface(pixels, surface, camera, front, back, ink, moving=len(frames) > 1)
        if not by_strain and view._images != (None, None):
            pixels = with_textures(pixels, frame, surface, camera, view, ink)
        image = Image.fromarray(pixels)
        if by_strain:
            image.paste(background, (0, round(room), width, height))
            draw_legend(image, scale, frame.values["strain_max"], background)
        yield image


def with_textures(
    plain: Pixels, frame: SceneFrame, surface: Surface, camera: Camera, view: View, ink: Pixels | None
) -> Pixels:
    """Textures cover all that is drawn, so they are kept only where the cloth shows."""
    sides = [parse_colour(view.front), parse_colour(view.back)]
    textures = fit_textures(frame.flat, view._images, sides, camera.zoom)
    extra = len(surface.positions) - len(frame.flat)
    textures = replace(textures, texels=np.pad(textures.texels, ((0, extra), (0, 0))))
    own = np.zeros((len(surface.triangles), 3), np.uint8)
    own[: len(frame.triangles)] = 255
    textured, cover = plain.copy(), np.zeros_like(plain)
    draw_surface(textured, surface, camera, own, own, ink, textures=textures)
    draw_surface(cover, surface, camera, own, own, None, lit=False)
    return np.asarray(np.rint(plain + (textured - plain.astype(float)) * cover / 255), np.uint8)


def cloth_film(frames: Sequence[SceneFrame], view: View, title: str) -> Film:
    """In real time, as far as browsers allow."""
    seconds = min(frames[-1].values["time"], LONGEST_FILM) / max(len(frames) - 1, 1)
    durations = [int(np.clip(round(1000 * seconds, -1), *FRAME_MILLISECONDS))] * len(frames)
    durations[-1] = LAST_PAUSE_MILLISECONDS
    return Film(draw_frames(frames, view), durations, view, title)
