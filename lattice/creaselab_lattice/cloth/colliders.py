"""Obstacles with friction, and how they and pins move."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from creaselab_lattice.cloth.primitives import Form
from creaselab_lattice.obstacles import Obstacle
from creaselab_mesh.arrays import Floats, FrozenArrays


class Pose(NamedTuple):
    rotation: Floats
    """(3, 3)"""
    shift: Floats
    """(3,) m, after the rotation."""

    def placed(self, points: Floats) -> Floats:
        return np.asarray(points @ self.rotation.T + self.shift)

    def unplaced(self, positions: Floats) -> Floats:
        return np.asarray((positions - self.shift) @ self.rotation)


def turned(angles: Floats) -> Floats:
    """(3, 3) from radians about x, then y, then z."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(angles), np.sin(angles)
    about_x, about_y = [[1, 0, 0], [0, cx, -sx], [0, sx, cx]], [[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]]
    return np.asarray(np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]]) @ about_y @ about_x)


@dataclass(frozen=True, eq=False)
class Track(FrozenArrays):
    """Steady motion from each stop to the next, and none after the last."""

    start: Pose
    stops: Floats
    """(K, 7) a rising time, and a shift and radians of turn from the start. The first is zeros."""

    def at(self, time: float) -> Pose:
        if len(self.stops) == 1:
            return self.start
        move = np.array([np.interp(time, self.stops[:, 0], column) for column in self.stops.T[1:]])
        return Pose(turned(move[3:]) @ self.start.rotation, self.start.shift + move[:3])


@dataclass(frozen=True, eq=False)
class Collider:
    name: str
    """For messages."""
    form: Form
    track: Track
    friction: float

    def distances(self, positions: Floats, pose: Pose, reach: float = math.inf) -> tuple[Floats, Floats]:
        """(n,) m, negative inside and at most `reach`; and (n, 3) the ways in which they grow."""
        distances, normals = self.form.distances(pose.unplaced(positions), reach)
        return np.minimum(distances, reach), normals @ pose.rotation.T

    def mesh_at(self, time: float) -> Obstacle:
        return self.form.mesh.placed(*self.track.at(time)) if self.moves else self._still

    @property
    def moves(self) -> bool:
        return len(self.track.stops) > 1

    @cached_property
    def _still(self) -> Obstacle:
        return self.form.mesh.placed(*self.track.start)
