"""A folded sheet as a closed surface, with thickness.

Each smooth piece is offset to both sides, and strips and caps close the gaps at borders and sharp folds.
Moving shared vertices along mean normals would thin the sheet to nothing at every flat fold.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from creaselab_lattice.measure import triangle_normals
from creaselab_lattice.triangulate import sides_of, twins_of
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.indexing import components
from creaselab_mesh.pattern import find_pairs

SHARP = np.radians(25)
APART = 2e-6
"""Of the largest coordinate. Closer vertices could become one in float32, and pinch the surface."""
MOST_NUDGES = 30


class Closed(NamedTuple):
    points: Floats
    """(N, 3) m, all distinct."""
    triangles: Ints
    """(T, 3) counterclockwise from outside. Each edge has exactly two."""


def thickened(mesh: Triangulation, positions: Floats, angles: Floats, thickness: float) -> Closed:
    """`angles` (E,) are the folds' own. Layers that are closer than `thickness` overlap."""
    sides, twins, normals = (
        sides_of(mesh.triangles),
        twins_of(mesh.triangles),
        triangle_normals(mesh, positions),
    )
    numbers = np.arange(len(sides))
    following = numbers - numbers % 3 + (numbers + 1) % 3
    bends = angles[find_pairs(np.sort(mesh.edges, axis=1), np.sort(sides, axis=1))]
    smooth = (twins >= 0) & (abs(bends) < SHARP)

    # A fan is the corners round a vertex that no sharp fold parts.
    links = np.column_stack([numbers[smooth], following[twins[smooth]]])
    firsts, fans = np.unique(components(len(sides), links), return_inverse=True)
    sums = np.zeros((len(firsts), 3))
    np.add.at(sums, fans, (normals * mesh.areas[:, None]).repeat(3, axis=0))

    folds = np.flatnonzero(~smooth & (twins > numbers))
    inward = np.cross(normals[folds // 3], unit(np.subtract(*positions[sides[folds, ::-1].T])))
    halves = bends[folds, None] / 2
    ridges = np.cos(halves) * normals[folds // 3] + np.sin(halves) * inward
    left = fans[np.column_stack([folds, following[folds]])]
    right = fans[np.column_stack([following[twins[folds]], twins[folds]])]
    middle = np.where(left == right, left, len(firsts) + np.arange(left.size).reshape(-1, 2))

    centres = positions[np.r_[sides[firsts, 0], sides[folds].ravel()]]
    offsets = thickness / 2 * np.vstack([unit(sums), ridges.repeat(2, axis=0)])
    front = np.vstack([fans.reshape(-1, 3), strips(left, middle), strips(middle, right)])
    front = front[(front != np.roll(front, 1, axis=1)).all(axis=1)]
    borders = fans[np.column_stack([numbers, following])[twins < 0]]
    triangles = np.vstack([front, front[:, ::-1] + len(centres), strips(borders, borders + len(centres))])
    points, triangles = capped(np.vstack([centres + offsets, centres - offsets]), triangles)
    used, triangles = np.unique(triangles, return_inverse=True)
    return Closed(kept_apart(points[used]), triangles.reshape(-1, 3))


def unit(vectors: Floats) -> Floats:
    return np.asarray(
        vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.finfo(float).tiny)
    )


def strips(near: Ints, far: Ints) -> Ints:
    """Two triangles from each side (n, 2) of a triangle to a side that runs along it, on its right."""
    return np.column_stack([near[:, ::-1], far[:, 0], far, near[:, 1]]).reshape(-1, 3)


def capped(points: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    """Closes each hole with a fan about its middle."""
    rims = sides_of(triangles)[twins_of(triangles) < 0]
    holes, ranks = np.unique(components(len(points), rims)[rims[:, 0]], return_inverse=True)
    middles = np.zeros((len(holes), 3))
    np.add.at(middles, ranks, points[rims[:, 0]] / np.bincount(ranks)[ranks, None])
    caps = np.column_stack([rims[:, ::-1], len(points) + ranks])
    return np.vstack([points, middles]), np.vstack([triangles, caps])


def kept_apart(points: Floats) -> Floats:
    """STL has no vertex numbers, so a reader joins whatever coincides, as the layers of a flat fold do."""
    from scipy.spatial import KDTree

    reach, random = APART * abs(points).max(), np.random.default_rng(0)
    for nudge in range(1, MOST_NUDGES):
        crowded = np.unique(KDTree(points).query_pairs(reach, output_type="ndarray")[:, 1])
        if not len(crowded):
            break
        points[crowded] += nudge * reach * random.uniform(-2, 2, (len(crowded), 3))
    return points
