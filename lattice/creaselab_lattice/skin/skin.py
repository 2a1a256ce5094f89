"""A mesh bound to bones, and linear blend skinning."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from creaselab_lattice.skin.quaternions import quaternions_of
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Pose(FrozenArrays):
    transforms: Floats
    """(B, 3, 4) for each bone, from where a point was bound to where it is now."""
    points: Floats | None = None
    """(N, 3) the bind shape, if morph targets have changed it."""

    @cached_property
    def polar(self) -> tuple[Floats, Floats]:
        """Each bone's stretch (B, 3, 3), and the quaternion (B, 4) that follows it. A mirror is a stretch."""
        linear = self.transforms[:, :, :3]
        left, _, right = np.linalg.svd(linear)
        rotations = left @ right
        rotations *= np.sign(np.linalg.det(rotations))[:, None, None]
        return rotations.transpose(0, 2, 1) @ linear, quaternions_of(rotations)


@dataclass(frozen=True, eq=False)
class Skin(FrozenArrays):
    """Lengths are in the model's own unit, and places are those at bind time."""

    points: Floats
    """(N, 3)"""
    triangles: Ints
    """(T, 3)"""
    weights: csr_array
    """(N, B), and each row sums to 1."""
    heads: Floats
    """(B, 3) where each bone begins, at its joint."""
    tails: Floats
    """(B, 3)"""
    parents: Ints
    """(B,) or -1."""

    @cached_property
    def size(self) -> float:
        """The bounding box's diagonal."""
        return float(np.linalg.norm(np.ptp(self.points, axis=0))) or 1.0

    def blended(self, of_bones: Floats) -> Floats:
        """(N, ...) from (B, ...)."""
        flat = self.weights @ of_bones.reshape(len(of_bones), -1)
        return np.asarray(flat).reshape(-1, *of_bones.shape[1:])

    def skinned(self, pose: Pose) -> Floats:
        """(N, 3) by linear blend skinning."""
        return applied(self.blended(pose.transforms), self.points if pose.points is None else pose.points)

    def rotations(self, pose: Pose) -> Floats:
        """(B, 4) quaternions, each on the same side as its parent's, so that blends take the shorter way."""
        quaternions = pose.polar[1]
        above = np.where(self.parents < 0, np.argmin(self.parents), self.parents)
        signs = np.where(np.vecdot(quaternions, quaternions[above]) < 0, -1, 1)
        for _ in range(len(above).bit_length()):  # Each round doubles how many ancestors a sign covers.
            signs, above = signs * signs[above], above[above]
        return np.asarray(quaternions * signs[:, None])


def applied(transforms: Floats, points: Floats) -> Floats:
    """(n, 3, 4) on (n, 3), row by row."""
    return np.asarray(np.einsum("nij,nj->ni", transforms[:, :, :3], points) + transforms[:, :, 3])
