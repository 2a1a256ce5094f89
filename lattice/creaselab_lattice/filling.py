"""Fills a closed surface with tetrahedra.

A grid's tetrahedra are kept where their centres are inside, and the outer vertices are then drawn on to the
surface as far as the tetrahedra keep their shape. Features smaller than a cell are rounded off.
"""

from __future__ import annotations

import numpy as np

from creaselab_lattice.obstacles import Obstacle
from creaselab_lattice.solids import Solid, block, signed_volumes
from creaselab_lattice.triangulate import sides_of
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError

USUAL_CELLS, MOST_CELLS = 1000, 300_000
"""Inside the surface when no size is asked for, and in its bounding box at most."""
LEAST_VOLUME = 0.15
"""The share of its volume that a tetrahedron keeps while its corners are moved."""
DRAWS, DRAW_SHARE = 12, 0.5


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
    inside = surface.nearest(low + grid.points[grid.tetrahedra].mean(axis=1)).distances < 0
    if not inside.any():
        raise InputError(f"the solid is thinner than its mesh size of {spacing:g}; make that smaller")
    return drawn_to(surface, Solid.of(low + grid.points, grid.tetrahedra[inside]))


def check_closed(surface: Obstacle) -> None:
    edges, counts = np.unique(np.sort(sides_of(surface.triangles)), axis=0, return_counts=True)
    for edge in edges[counts % 2 == 1]:
        place = ", ".join(f"{value:g}" for value in surface.points[edge].mean(axis=0))
        raise InputError(f"the surface is open at ({place}), so it has no inside; close its holes")


def drawn_to(surface: Obstacle, solid: Solid) -> Solid:
    points, outer = solid.points.copy(), np.unique(solid.surface)
    for _ in range(DRAWS):
        moves = np.zeros_like(points)
        moves[outer] = DRAW_SHARE * (surface.nearest(points[outer]).points - points[outer])
        while (
            crushed := signed_volumes(points + moves, solid.tetrahedra) < LEAST_VOLUME * solid.volumes
        ).any():
            moves[solid.tetrahedra[crushed]] = 0
        points += moves
    return Solid(points, solid.tetrahedra)
