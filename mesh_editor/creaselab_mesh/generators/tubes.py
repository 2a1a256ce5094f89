"""Tessellations of triangles that curl round an axis. Their angles are read off the exact folded shape."""

from __future__ import annotations

import math

import numpy as np

from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.generators.tiling import grid, tile
from creaselab_mesh.pattern import Pattern


def yoshimura(cells: tuple[int, int], angle: float, arc: float) -> Pattern:
    """Each straight crease becomes part of a regular polygon, half a side on from its neighbours."""
    around, rows = cells
    if arc >= 4 * angle * around:
        raise InputError(
            f"with {around} cells around and an angle of {angle:g}, the pattern folds flat at an arc of "
            f"{4 * angle * around:g} degrees; choose a smaller arc, a larger angle or more cells"
        )
    turn, height = math.radians(arc) / around, math.tan(math.radians(angle)) / 2
    radius, sag = 0.5 / math.sin(turn / 2), math.tan(turn / 4) / 2

    # Odd rows are shifted by half a cell, and so need one more point; even rows repeat their last.
    column, row, quads = grid(around + 1, rows)
    unclipped = column - row % 2 / 2
    x = np.clip(unclipped, 0, around)
    repeated = unclipped == around + 1
    triangles = _halve(quads, rising=row[quads[:, 0]] % 2 == 0)
    triangles = (np.cumsum(~repeated) - 1)[triangles[~repeated[triangles].any(axis=1)]]
    x, row, mid_side = x[~repeated], row[~repeated], (x != unclipped)[~repeated]

    tiling = tile(np.column_stack([x, row * height]), triangles)
    folded = _wrap(radius - sag * mid_side, x * turn, row * math.sqrt(height**2 - sag**2))
    return tiling.creased(tiling.fold_angles(folded))


def kresling(sides: int, storeys: int, height: float, twist: float, alternate: bool) -> Pattern:
    """Regular polygons of radius 1, each `height` above the last and turned by `twist`."""
    if twist >= 180 - 360 / sides:
        raise InputError(
            f"with {sides} sides the diagonals meet on the axis at a twist of {180 - 360 / sides:g} degrees; "
            "choose a smaller twist or more sides"
        )
    step, turn = 2 * math.pi / sides, math.radians(twist)
    base = 2 * math.sin(step / 2)
    upright, diagonal = (math.hypot(height, 2 * math.sin(bearing / 2)) for bearing in (turn, turn + step))
    shift = (diagonal**2 - upright**2 - base**2) / (2 * base)

    column, row, quads = grid(sides, storeys)
    turns = row % 2 if alternate else row
    points = np.column_stack([column * base + turns * shift, row * math.sqrt(upright**2 - shift**2)])
    tiling = tile(points, _halve(quads, rising=turns[quads[:, 3]] > turns[quads[:, 0]]))
    return tiling.creased(
        tiling.fold_angles(_wrap(1.0, column * step + turns * turn, row * np.float64(height)))
    )


def waterbomb(cells: tuple[int, int], fold: float) -> Pattern:
    """Rows of waterbomb bases, 2 wide, each half a base on from the last, all folded alike.

    The points between rows lie on one cylinder, and the bases' centres on a smaller one. `reach` is how
    far along the axis a base's middle crease extends from its centre: 1 unfolded, and 0 folded flat.
    """
    reach = math.cos(math.radians(fold) / 2) ** 2 / (1 + math.sin(math.radians(fold) / 2) ** 2)
    depth = math.sqrt(1 - reach**2)
    radius = depth * (2 - reach) / (2 * (1 - reach))
    turn = 2 * math.asin(math.sqrt(reach * (2 - reach)) / (2 * radius))

    # A grid cell is half a base: three triangles round a centre, which lies on its left or right side.
    column, row, halves = grid(2 * cells[0], cells[1])
    below_centre = ((column + row) % 2 == 1) & (row < cells[1])
    centre_above = len(row) + np.cumsum(below_centre) - 1
    on_left = below_centre[halves[:, 0]]
    centres = centre_above[np.where(on_left, halves[:, 0], halves[:, 1])]
    fans = np.where(on_left[:, None], halves, np.roll(halves, 2, axis=1))
    triangles = np.stack([np.repeat(centres[:, None], 3, axis=1), fans[:, :3], fans[:, 1:]], axis=-1)

    is_centre = np.arange(len(row) + below_centre.sum()) >= len(row)
    x, level = np.append(column, column[below_centre]), np.append(row, row[below_centre])
    along = level * (1 + reach) - np.where(is_centre, 0, np.where((x + level) % 2 == 1, reach, 1))
    tiling = tile(np.column_stack([x, 2.0 * level + is_centre]), triangles.reshape(-1, 3))
    sizes = abs(tiling.fold_angles(_wrap(radius - depth * is_centre, x * turn, along)))
    # A flat fold looks the same either way, so the signs come from the pattern: diagonals are valleys.
    slanted = (tiling.vertices[tiling.edges[:, 0]] != tiling.vertices[tiling.edges[:, 1]]).all(axis=1)
    return tiling.creased(np.where(slanted, sizes, -sizes))


def _halve(quads: Ints, rising: Bools) -> Ints:
    """Splits each cell along the diagonal that rises to the right, or else the other."""
    turned = np.where(rising[:, None], quads, np.roll(quads, 1, axis=1))
    return turned[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _wrap(radius: Floats | float, bearing: Floats, along: Floats) -> Floats:
    """Points round the y axis, with the front of the paper outside."""
    return np.column_stack([radius * np.sin(bearing), along, radius * np.cos(bearing)])
