"""What a picture shows at a pixel. Pixels count from the left and from the top."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from creaselab.render.raster import priorities, seen_areas
from creaselab.render.shot import Shot
from creaselab.render.surface import Line
from creaselab_lattice.locate import weights_in
from creaselab_mesh.arrays import Floats

GRAZING = 0.05
"""The rasteriser's least cosine to the line of sight."""
EDGE_ON = 1e-9
"""Square pixels under which a triangle can't be hit."""
CREASES_TRIED = 16
INSIDE = 1.0
"""How many pixels beside a crease the paper must show, for the crease to count as seen."""


class Hit(NamedTuple):
    triangle: int
    point: Floats
    """(2,) in the pattern's coordinates."""
    position: Floats
    """(3,) m."""


def paper_at(shot: Shot, pixel: Floats) -> Hit | None:
    """Where layers coincide, it is the one that is drawn."""
    mesh, surface = shot.shape.mesh, shot.shape.surface
    points = shot.camera.project(surface.positions)
    areas = seen_areas(surface, points)
    x, y = (points[:, axis][surface.triangles.T] - pixel[axis] for axis in (0, 1))
    boxed = (x.min(axis=0) <= 0) & (x.max(axis=0) >= 0) & (y.min(axis=0) <= 0) & (y.max(axis=0) >= 0)
    near = np.flatnonzero(boxed & (abs(areas) > EDGE_ON))
    weights = weights_in(points[surface.triangles[near], :2], pixel)
    inside = weights.min(axis=1) >= 0
    under, weights = near[inside], weights[inside]
    if not len(under):
        return None
    depths = (points[surface.triangles[under], 2] * weights).sum(axis=1) / shot.camera.zoom
    cosines = abs(areas[under]) / (mesh.areas[under] * shot.camera.zoom**2)
    slacks = np.minimum(surface.layers.slacks[under], surface.layers.slacks[under[depths.argmax()]])
    tied = depths + slacks / np.maximum(cosines, GRAZING) >= depths.max()
    ranks = priorities(surface, areas > 0)
    if patches := surface.layers.patches:
        parts = np.flatnonzero(np.isin(patches.triangles, under))
        places = patches.spread(points[surface.triangles])[parts, :, :2]
        parts = parts[weights_in(places, pixel).min(axis=1) >= 0]
        np.maximum.at(ranks, patches.triangles[parts], ranks[len(areas) + parts])
    best = np.where(tied, ranks[under], -np.inf).argmax()
    corners = surface.triangles[under[best]]
    point = mesh.on_pattern(weights[best] @ mesh.points[corners])
    return Hit(int(under[best]), point, weights[best] @ surface.positions[corners])


def paper_near(shot: Shot, pixel: Floats, radius: float) -> Hit | None:
    """As `paper_at`, but drawn to the end of a line within `radius` pixels, such as the tip of a flap."""
    mesh, surface = shot.shape.mesh, shot.shape.surface
    ring = radius / 2 * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
    hit = next(filter(None, (paper_at(shot, pixel + offset) for offset in ring)), None)
    if hit is None:
        return None
    drawn = mesh.pattern_edges >= 0
    # A vertex of the pattern is where its edges meet; the lattice's other vertices lie along only one.
    ends = np.unique(mesh.edges[drawn] + len(mesh.points) * mesh.pattern_edges[drawn, None]) % len(
        mesh.points
    )
    face = np.flatnonzero(mesh.pattern_faces == mesh.pattern_faces[hit.triangle])
    corners = np.intersect1d(mesh.triangles[face], np.flatnonzero(np.bincount(ends) > 1))
    misses = np.hypot(*(shot.camera.project(surface.positions[corners])[:, :2] - pixel).T)
    if not misses.min(initial=np.inf) <= radius:
        return hit
    vertex = corners[misses.argmin()]
    return Hit(hit.triangle, mesh.on_pattern(mesh.points[vertex]), surface.positions[vertex])


def crease_at(shot: Shot, pixel: Floats, radius: float) -> int | None:
    """The pattern's edge that shows nearest, within `radius` pixels."""
    mesh, surface = shot.shape.mesh, shot.shape.surface
    points = shot.camera.project(surface.positions)[:, :2]
    edges = np.flatnonzero((mesh.pattern_edges >= 0) & (surface.lines != Line.NONE))
    starts, ends = points[mesh.edges[edges].T]
    along = ends - starts
    shares = ((pixel - starts) * along).sum(axis=1) / np.maximum(np.square(along).sum(axis=1), EDGE_ON)
    nearest = starts + shares.clip(0, 1)[:, None] * along
    misses = np.hypot(*(nearest - pixel).T)
    for row in np.argsort(misses)[: min(CREASES_TRIED, np.count_nonzero(misses <= radius))]:
        for triangle in mesh.edge_triangles[edges[row]]:
            if triangle < 0:
                continue
            inward = points[mesh.triangles[triangle]].mean(axis=0) - nearest[row]
            hit = paper_at(shot, nearest[row] + inward * INSIDE / max(np.hypot(*inward), INSIDE))
            if hit and mesh.pattern_faces[hit.triangle] == mesh.pattern_faces[triangle]:
                return int(mesh.pattern_edges[edges[row]])
    return None
