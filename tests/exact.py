"""Whether paper meets paper, in rational arithmetic and with no tolerance."""

from fractions import Fraction

import numpy as np


def volume_sign(a, b, c, d):
    u, v, w = ([q - p for p, q in zip(a, other, strict=True)] for other in (b, c, d))
    volume = sum(u[i] * (v[i - 2] * w[i - 1] - v[i - 1] * w[i - 2]) for i in range(3))
    return (volume > 0) - (volume < 0)


def meets(p, q, a, b, c):
    """Touching counts, and so does an edge in the triangle's plane, wherever it lies."""
    if volume_sign(a, b, c, p) * volume_sign(a, b, c, q) > 0:
        return False
    return not {-1, 1} <= {volume_sign(p, q, *side) for side in ((a, b), (b, c), (c, a))}


def intersections(positions, triangles):
    """The count of edges and triangles that share no vertex, and meet."""
    points = [[Fraction(value) for value in point] for point in positions.tolist()]
    scale = max(value.denominator for point in points for value in point)
    points = [[int(value * scale) for value in point] for point in points]
    edges = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    ends, corners = positions[edges][:, None], positions[triangles][None]
    near = ((ends.min(axis=2) <= corners.max(axis=2)) & (corners.min(axis=2) <= ends.max(axis=2))).all(axis=2)
    near &= (edges[:, None, :, None] != triangles[None, :, None, :]).all(axis=(2, 3))
    return sum(meets(*(points[i] for i in (*edges[e], *triangles[t]))) for e, t in np.argwhere(near))
