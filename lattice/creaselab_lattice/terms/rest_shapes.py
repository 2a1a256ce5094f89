"""The inverse of each element's edges at rest, turned to be upper triangular, as the kernels take it."""

from __future__ import annotations

from functools import reduce

import numpy as np

from creaselab_mesh.arrays import Floats, Ints


def inverse_triangles(points: Floats, triangles: Ints) -> tuple[Floats, Floats]:
    """(T, 3): a, b and c of [a b; 0 c]; and the areas. The points are in the plane or in space."""
    first, second, third = points.take(triangles.T, axis=0)
    base, side = second - first, third - first
    if points.shape[1] == 2:
        doubled = np.abs(base[:, 0] * side[:, 1] - base[:, 1] * side[:, 0])
    else:
        doubled = np.linalg.norm(np.cross(base, side), axis=1)
    length = reduce(np.hypot, base.T)
    height, foot = doubled / length, reduce(np.add, (base * side).T) / length
    return np.column_stack([1 / length, -foot / (length * height), 1 / height]), doubled / 2


def inverse_tetrahedra(points: Floats, tetrahedra: Ints) -> tuple[Floats, Floats]:
    """(T, 6): a to f of [a b d; 0 c e; 0 0 f]; and the volumes."""
    edges = (points[tetrahedra[:, 1:]] - points[tetrahedra[:, :1]]).transpose(0, 2, 1)
    shapes = np.array(np.linalg.qr(edges, mode="r"))
    # The turn must not be a reflection, or the element would be inside out at rest.
    shapes[:, 2, 2] *= np.sign(np.linalg.det(edges) * np.linalg.det(shapes))
    rows, columns = (0, 0, 1, 0, 1, 2), (0, 1, 1, 2, 2, 2)
    return np.linalg.inv(shapes)[:, rows, columns], np.abs(np.linalg.det(shapes)) / 6
