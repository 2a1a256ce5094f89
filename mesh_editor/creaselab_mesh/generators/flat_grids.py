"""Tessellations of quadrilaterals that fold flat."""

from __future__ import annotations

import math

import numpy as np

from creaselab_mesh.generators.tiling import grid, tile
from creaselab_mesh.pattern import Pattern


def miura(cells: tuple[int, int], sides: tuple[float, float], angle: float, fold: float) -> Pattern:
    """Straight creases run along x, and zigzags along y (Schenk and Guest 2013)."""
    acute, zigzag = math.radians(angle), math.radians(fold)
    straight = 2 * math.atan2(math.cos(acute) * math.sin(zigzag / 2), math.cos(zigzag / 2))
    column, row, quads = grid(*cells)
    x = column * sides[0] + row % 2 * sides[1] * math.cos(acute)
    tiling = tile(np.column_stack([x, row * sides[1] * math.sin(acute)]), quads)
    start, end = tiling.edges.T
    size = np.where(row[start] == row[end], straight * (2 * (row[start] % 2) - 1), zigzag)
    return tiling.creased(size * (1 - 2 * (column[start] % 2)))


def square_twist(cells: tuple[int, int], angle: float, margin: float) -> Pattern:
    """Unit squares that turn as four pleats close under each. Neighbours are mirror images."""
    sine, cosine = math.sin(math.radians(angle)), math.cos(math.radians(angle))
    pitch = sine + cosine + 2 * margin
    column, row, quads = grid(2 * cells[0] + 1, 2 * cells[1] + 1)

    # Points come in pairs along each axis, one either side of a twist. The border holds half pairs.
    place = np.column_stack([column, row])
    twist, side = (place - 1) // 2, 1 - 2 * (place % 2)
    handedness = 1 - 2 * (np.clip(twist, 0, np.subtract(cells, 1)).sum(axis=1) % 2)
    # A pleat runs straight on to the border, so a point there lines up with the corner that it leaves.
    on_border = (twist < 0) | (twist >= cells)
    side = np.where(on_border, -side, side)
    lean = handedness * side[:, 0] * side[:, 1]
    offset = side * (sine + np.outer(lean, [1, -1]) * cosine) / 2
    points = np.where(on_border, np.maximum(twist, 0) * pitch, (twist + 0.5) * pitch + offset)

    tiling = tile(points, quads)
    start, end = tiling.edges.T
    in_square = (twist[start] == twist[end]).all(axis=1)
    # The pleat's crease that makes an acute angle with the square is the valley.
    valley = ~in_square & ((lean[start] < 0) == (row[start] == row[end]))
    return tiling.creased(np.where(valley, np.pi, -np.pi))
