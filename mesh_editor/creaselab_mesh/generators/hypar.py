"""The pleated hyperbolic paraboloid.

Its trapezoids must twist, so the exact shape is built with a crease across each, ring by ring from the
centre: the alternating asymmetric triangulation of Demaine, Demaine, Hart, Price and Tachi (2011).
"""

from __future__ import annotations

import math

import numpy as np

from creaselab_mesh.arrays import Floats
from creaselab_mesh.generators.tiling import tile
from creaselab_mesh.pattern import Pattern


def hypar(rings: int, fold: float) -> Pattern:
    corners = np.array([(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)])
    flat = np.concatenate([corners * ring for ring in range(1, rings + 1)])
    folded = np.zeros((len(flat), 3))
    across, up = math.cos(math.radians(fold) / 2), math.sin(math.radians(fold) / 2)
    folded[:4] = math.sqrt(2) * np.array([(1, 0, 0), (0, across, up), (-1, 0, 0), (0, -across, up)])
    triangles = [(0, 1, 2), (0, 2, 3)]

    for ring in range(1, rings):
        inner, outer = 4 * (ring - 1), 4 * ring
        # Two opposite corners hang from the ring inside, and the other two from those.
        for corner in (ring + 1, ring + 3, ring, ring + 2):
            neighbours = inner if (corner - ring) % 2 else outer
            before, after = neighbours + (corner - 1) % 4, neighbours + (corner + 1) % 4
            foot, tip = inner + corner % 4, outer + corner % 4
            held = [before, foot, after]
            lengths = np.linalg.norm(flat[held] - flat[tip], axis=1)
            folded[tip] = _apex(folded[held], lengths, side=(-1) ** ring)
            triangles += [(foot, before, tip), (foot, tip, after)]

    tiling = tile(flat, np.array(triangles))
    return tiling.creased(tiling.fold_angles(folded))


def _apex(base: Floats, lengths: Floats, side: int) -> Floats:
    """The point at `lengths` from the three of `base`, in front of their triangle (1) or behind it (-1)."""
    spans = base[1:] - base[0]
    along = (lengths[0] ** 2 - lengths[1:] ** 2 + np.vecdot(spans, spans)) / 2
    foot = np.linalg.solve(spans @ spans.T, along) @ spans
    normal = np.cross(*spans)
    apex: Floats = (
        base[0] + foot + side * math.sqrt((lengths[0] ** 2 - foot @ foot) / (normal @ normal)) * normal
    )
    return apex
