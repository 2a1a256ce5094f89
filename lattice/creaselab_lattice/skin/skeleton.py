"""Bones that are turned by hand, on top of whatever pose an animation gives them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from creaselab_lattice.skin.quaternions import matrices_of, unit
from creaselab_lattice.skin.skin import Pose, Skin, applied
from creaselab_mesh.arrays import Floats, FrozenArrays


@dataclass(frozen=True, eq=False)
class Skeleton(FrozenArrays):
    """`turns` are (B, 3): bend, twist and swing about each bone's head: a rotation vector in degrees."""

    skin: Skin
    axes: Floats
    """(B, 3, 3) whose columns are each bone's axes of bend, twist and swing, at bind time."""

    @staticmethod
    def of(skin: Skin) -> Skeleton:
        """For bones with no front: each bends about the model's axis that is most nearly across it."""
        along = unit(skin.tails - skin.heads)
        along[~along.any(axis=1), 1] = 1
        swing = unit(np.cross(np.eye(3)[abs(along).argmin(axis=1)], along))
        return Skeleton(skin, np.stack([np.cross(along, swing), along, swing], axis=2))

    @cached_property
    def at_rest(self) -> Pose:
        return Pose(np.tile(np.eye(3, 4), (len(self.axes), 1, 1)))

    def posed(self, turns: Floats, under: Pose | None = None) -> Pose:
        """A turn carries the bones below it."""
        from scipy.spatial.transform import Rotation

        under, parents = under or self.at_rest, self.skin.parents
        if not turns.any():
            return under
        heads, moves = applied(under.transforms, self.skin.heads), np.tile(np.eye(4), (len(turns), 1, 1))
        vectors = np.einsum("bij,bj->bi", self._axes_in(under), turns)
        moves[:, :3, :3] = Rotation.from_rotvec(vectors, degrees=True).as_matrix()
        moves[:, :3, 3] = heads - np.einsum("bij,bj->bi", moves[:, :3, :3], heads)
        while (below := parents >= 0).any():  # Each round doubles how many ancestors a move covers.
            moves[below] = moves[parents[below]] @ moves[below]
            parents = np.where(below, parents[parents], -1)
        transforms = moves[:, :3, :3] @ under.transforms
        transforms[:, :, 3] += moves[:, :3, 3]
        return replace(under, transforms=transforms)

    def joints(self, pose: Pose) -> Floats:
        """(B, 2, 3) where the pose has each bone's head and tail."""
        return np.stack([applied(pose.transforms, ends) for ends in (self.skin.heads, self.skin.tails)], 1)

    def aimed(self, turns: Floats, bone: int, target: Floats, under: Pose | None = None) -> Floats:
        """(3,) the bone's turn, changed by the least that points its tail at `target`: a dragged joint."""
        from scipy.spatial.transform import Rotation

        pose = self.posed(turns, under)
        (head, tail), axes = self.joints(pose)[bone], self._axes_in(pose)[bone]
        if not ((target - head).any() and (tail - head).any()):
            return np.array(turns[bone])
        further = Rotation.align_vectors(unit(target - head) @ axes, unit(tail - head) @ axes)[0]
        turn = Rotation.from_rotvec(np.array(turns[bone]), degrees=True) * further
        return np.asarray(turn.as_rotvec(degrees=True).clip(-180, 180))

    def _axes_in(self, pose: Pose) -> Floats:
        return np.asarray(matrices_of(pose.polar[1]) @ self.axes)
