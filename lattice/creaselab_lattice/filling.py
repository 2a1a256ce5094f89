"""Fills a closed surface with tetrahedra.

As in isosurface stuffing (Labelle and Shewchuk 2007), a grid's vertices that are near the surface move
on to it, and the tetrahedra that still cross it are cut there. Features smaller than a cell are rounded off.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from creaselab_lattice.obstacles import Obstacle
from creaselab_lattice.solids import FACES, Solid, block, signed_volumes
from creaselab_lattice.triangulate import sides_of
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError

USUAL_CELLS, MOST_CELLS = 1000, 300_000
"""Inside the surface when no size is asked for, and in its bounding box at most."""
LEAST_VOLUME = 0.15
"""The share of its volume that a tetrahedron keeps while its corners are moved."""
REACH, ON_SURFACE = 0.35, 1e-6
"""Of a cell, the furthest that a vertex is moved; and of that, a distance not worth moving."""
BISECTIONS, PLUMPINGS = 10, 40
PLUMP = 0.25
"""Of the median volume: what a smaller tetrahedron is pushed towards."""
EDGES = np.array([(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)])


def filled(points: Floats, triangles: Ints, spacing: float | None = None) -> Solid:
    surface = Obstacle.of(points, triangles)
    check_closed(surface)
    low, size = surface.points.min(axis=0), np.ptp(surface.points, axis=0)
    volume = float(np.linalg.det((surface.points - low)[surface.triangles]).sum()) / 6
    if not volume > np.finfo(float).eps * size.max() ** 3:
        raise InputError("the surface encloses no volume")
    spacing = spacing or max(volume / USUAL_CELLS, 2 * size.prod() / MOST_CELLS) ** (1 / 3)
    cells = np.maximum(1, np.rint(size / spacing))
    if cells.prod() > MOST_CELLS:
        raise InputError(f"a mesh size of {spacing:g} makes more than {MOST_CELLS:,} cells; make it larger")
    grid = block(size, cells.astype(int))
    grid = replace(grid, points=low + grid.points)
    points, sides = snapped(surface, grid, REACH * (size / cells).min())
    # With every corner on the surface, a tetrahedron may be part of the solid, or only lie against it.
    sound = signed_volumes(points, grid.tetrahedra) > LEAST_VOLUME * grid.volumes
    skin = grid.tetrahedra[sound & ~sides[grid.tetrahedra].any(axis=1)]
    skin = skin[surface.nearest(points[skin].mean(axis=1)).distances < 0]
    points, inner = clipped(surface, points, sides, grid.tetrahedra)
    if not len(tetrahedra := np.vstack([inner, skin])):
        raise InputError(f"the solid is thinner than its mesh size of {spacing:g}; make that smaller")
    return plumped(surface, Solid.of(points, tetrahedra))


def check_closed(surface: Obstacle) -> None:
    edges, counts = np.unique(np.sort(sides_of(surface.triangles)), axis=0, return_counts=True)
    for edge in edges[counts % 2 == 1]:
        place = ", ".join(f"{value:g}" for value in surface.points[edge].mean(axis=0))
        raise InputError(f"the surface is open at ({place}), so it has no inside; close its holes")


def snapped(surface: Obstacle, grid: Solid, reach: float) -> tuple[Floats, Floats]:
    """The points, with those within `reach` moved on to the surface; and -1 inside, 0 on it, 1 outside."""
    nearest = surface.nearest(grid.points)
    moved, settled = np.abs(nearest.distances) < reach, np.abs(nearest.distances) < ON_SURFACE * reach
    while True:
        points = np.where((moved & ~settled)[:, None], nearest.points, grid.points)
        sides = np.where(moved, 0, np.sign(nearest.distances))
        crushed = signed_volumes(points, grid.tetrahedra) < LEAST_VOLUME * grid.volumes
        culprits = grid.tetrahedra[crushed & (sides[grid.tetrahedra] < 0).any(axis=1)]
        if not len(culprits):
            return points, sides
        moved[culprits] = settled[culprits]


def clipped(surface: Obstacle, points: Floats, sides: Floats, tetrahedra: Ints) -> tuple[Floats, Ints]:
    """The parts of the tetrahedra that lie inside. Edges are split in one order, so neighbours agree."""
    ends = np.sort(tetrahedra[:, EDGES])
    crossing = np.unique(ends[sides[ends].prod(axis=2) < 0], axis=0)
    keys, count = crossing @ [len(points), 1], len(points)
    points = np.vstack([points, crossing_points(surface, points[crossing], sides[crossing[:, 0]])])
    sides = np.append(sides, np.zeros(len(crossing)))
    whole = [np.empty((0, 4), int)]
    while len(tetrahedra := tetrahedra[(sides[tetrahedra] < 0).any(axis=1)]):
        cut = (sides[tetrahedra] > 0).any(axis=1)
        whole.append(tetrahedra[~cut])
        tetrahedra = tetrahedra[cut]
        ends = np.sort(tetrahedra[:, EDGES])
        first = np.where(sides[ends].prod(axis=2) < 0, ends @ [count, 1], count**2).min(axis=1, keepdims=True)
        middle = count + np.searchsorted(keys, first)
        tetrahedra = np.vstack(
            [np.where(tetrahedra == end, middle, tetrahedra) for end in divmod(first, count)]
        )
    return points, np.vstack(whole)


def crossing_points(surface: Obstacle, edges: Floats, first_sides: Floats) -> Floats:
    """Where each edge (n, 2, 3) meets the surface, by bisection."""
    start, end = edges[:, 0], edges[:, 1]
    for _ in range(BISECTIONS if len(edges) else 0):
        middle = (start + end) / 2
        short = (surface.nearest(middle).distances * first_sides > 0)[:, None]
        start, end = np.where(short, middle, start), np.where(short, end, middle)
    return np.asarray((start + end) / 2)


def plumped(surface: Obstacle, solid: Solid) -> Solid:
    """Moves the corners of the slivers that cutting left apart. Those on the surface slide along it."""
    points, wanted = solid.points.copy(), PLUMP * np.median(solid.volumes)
    outer = np.bincount(solid.surface.ravel(), minlength=len(points)) > 0
    best = solid
    for _ in range(PLUMPINGS):
        lack = wanted - signed_volumes(points, solid.tetrahedra)
        if lack.max() < wanted - best.volumes.min():
            best = Solid(points.copy(), solid.tetrahedra)
        if not len(small := solid.tetrahedra[lack > 0]):
            break
        a, b, c = np.moveaxis(points[small[:, FACES]], 2, 0)
        slopes = np.cross(c - a, b - a) / 6
        moves = slopes * (lack[lack > 0] / (slopes**2).sum(axis=(1, 2)))[:, None, None]
        np.add.at(points, small, moves / np.sqrt(np.bincount(small.ravel()))[small, None])
        sliding = np.unique(small[outer[small]])
        points[sliding] = surface.nearest(points[sliding]).points
    return best
