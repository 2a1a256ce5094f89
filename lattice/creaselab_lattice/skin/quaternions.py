"""Rotations as (x, y, z, w), as glTF has them. SciPy's class costs more than a frame can spare."""

from __future__ import annotations

import numpy as np

from creaselab_mesh.arrays import Floats

NEARLY_PARALLEL = 1 - 1e-12


def lengths_of(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("...k,...k->...", vectors, vectors)))


def unit(vectors: Floats) -> Floats:
    """Zero stays zero."""
    return vectors / np.maximum(lengths_of(vectors), np.finfo(float).tiny)[..., None]


def slerp(first: Floats, second: Floats, share: float) -> Floats:
    """The shorter way round."""
    first, second = unit(first), unit(second)
    cosine = float(first @ second)
    shares = np.array([1 - share, share])
    if abs(cosine) < NEARLY_PARALLEL:
        shares = np.sin(shares * np.arccos(abs(cosine)))
    return unit(shares[0] * first + shares[1] * np.copysign(1, cosine) * second)


def turned(quaternions: Floats, vectors: Floats) -> Floats:
    """(n, 3), each by its own unit quaternion."""
    (x, y, z, w), (a, b, c) = map(np.ascontiguousarray, (quaternions.T, vectors.T))
    p, q, r = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return np.column_stack([a + w * p + y * r - z * q, b + w * q + z * p - x * r, c + w * r + x * q - y * p])


def since(before: Floats, now: Floats) -> Floats:
    """(n, 4) the rotations that lead from `before` to `now`."""
    (a, b, c, d), (x, y, z, w) = before.T.copy(), now.T.copy()
    parts = d * x - w * a - y * c + z * b, d * y - w * b - z * a + x * c, d * z - w * c - x * b + y * a
    return np.array([*parts, a * x + b * y + c * z + d * w]).T


def matrices_of(quaternions: Floats) -> Floats:
    """(n, 3, 3)"""
    columns = turned(np.repeat(quaternions, 3, axis=0), np.tile(np.eye(3), (len(quaternions), 1)))
    return columns.reshape(-1, 3, 3).transpose(0, 2, 1)


def quaternions_of(rotations: Floats) -> Floats:
    """(n, 4) from (n, 3, 3). Each row of the outer product 4 q q^T is along q, and the longest is taken."""
    transposed, traces = rotations.transpose(0, 2, 1), np.einsum("nii->n", rotations)
    outer = np.empty((len(rotations), 4, 4))
    outer[:, :3, :3] = rotations + transposed + (1 - traces)[:, None, None] * np.eye(3)
    outer[:, 3, :3] = outer[:, :3, 3] = (rotations - transposed)[:, (2, 0, 1), (1, 2, 0)]
    outer[:, 3, 3] = 1 + traces
    return unit(outer[np.arange(len(outer)), np.einsum("nii->ni", outer).argmax(axis=1)])
