"""The spring rig's frame rate: `./run python benchmarks/posing.py [--vertices N]`.

A frame sets a new pose of a bending and twisting limb, runs one frame's iterations, and reads the positions.
"""

from __future__ import annotations

import argparse
import math
import time

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.transform import Rotation

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.skin.bones import skin_on_joints
from creaselab_lattice.skin.settings import Settings
from creaselab_lattice.skin.skin import Pose, Skin
from creaselab_lattice.skin.solver import FRAME_ITERATIONS, SkinSolver

BONES, BONE_LENGTH, FRAMES, TARGET_RATE = 8, 3.0, 240, 60


def limb(vertices: int, bones: int = BONES) -> Skin:
    """An open tube of radius 1 along y, with square cells, and up to four bones at each vertex."""
    length = bones * BONE_LENGTH
    around = round(math.sqrt(vertices * 2 * math.pi / length))
    rings = math.ceil(vertices / around)
    ring, step = np.divmod(np.arange(rings * around), around)
    angles, heights = 2 * np.pi * step / around, length * ring / (rings - 1)
    here = np.arange((rings - 1) * around)
    after = here - here % around + (here + 1) % around
    triangles = np.hstack([[here, after, after + around], [here, after + around, here + around]]).T
    weights = np.maximum(0, 2 - abs(heights[:, None] / BONE_LENGTH - 0.5 - np.arange(bones))) ** 6
    return skin_on_joints(
        np.column_stack([np.cos(angles), heights, -np.sin(angles)]),
        triangles,
        csr_array(weights / weights.sum(axis=1, keepdims=True)),
        np.outer(np.arange(bones), (0, BONE_LENGTH, 0)),
        np.arange(bones) - 1,
    )


def waving(skin: Skin, seconds: float) -> Pose:
    matrices = [np.eye(4)]
    for bone, head in enumerate(skin.heads):
        own = np.eye(4)
        own[:3, :3] = Rotation.from_rotvec(
            (0, math.sin(2 * seconds + bone), math.sin(3 * seconds - bone))
        ).as_matrix()
        own[:3, 3] = head - own[:3, :3] @ head
        matrices.append(matrices[-1] @ own)
    return Pose(np.array(matrices)[1:, :3])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=10_000)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    skin = limb(arguments.vertices)
    solver = SkinSolver(Cpu(arguments.threads), skin, Settings.default(BONES))
    poses = [waving(skin, frame / TARGET_RATE) for frame in range(FRAMES)]
    walls, began = [], time.process_time()
    for pose in poses:
        start = time.perf_counter()
        solver.set_pose(pose)
        solver.advance()
        shown = solver.positions()
        walls.append(time.perf_counter() - start)
    used = (time.process_time() - began) / FRAMES
    solver.advance(2000)
    lag = np.linalg.norm(shown - solver.positions(), axis=1).max()
    correction = np.linalg.norm(skin.skinned(poses[-1]) - solver.positions(), axis=1).max()
    rate = 1 / np.mean(walls)
    print(f"{len(skin.points):,} vertices, {BONES} bones, {FRAME_ITERATIONS} iterations a frame")
    print(
        f"{rate:.0f} frames a second (target {TARGET_RATE}); a frame takes {1e3 * used:.1f} ms of CPU in all"
    )
    print(f"The last frame is {lag:.3f} radii from rest, and the springs move it by {correction:.3f}")
    return 0 if rate >= TARGET_RATE else 1


if __name__ == "__main__":
    raise SystemExit(main())
