"""Where a model is seen from, and how it is fitted into the frame. Projection is orthographic.

An orientation is a (3, 3) rotation whose rows point right, up and towards the viewer.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from creaselab_mesh.arrays import Floats, FrozenArrays

MARGIN = 0.06
"""The share of the frame's shorter side that stays empty on each side."""


@dataclass(frozen=True, eq=False)
class Camera(FrozenArrays):
    orientation: Floats
    """(3, 3)"""
    target: Floats
    """(3,) the point, in metres, that appears at `centre`."""
    centre: tuple[float, float]
    """Pixels from the left and from the top."""
    zoom: float
    """Pixels for each metre."""

    @property
    def axes(self) -> Floats:
        """(3, 3) the picture's directions in space: right, down and towards the viewer."""
        right, up, toward = self.orientation
        return np.array([right, -up, toward])

    def project(self, positions: Floats) -> Floats:
        """(N, 3) pixels along `axes`."""
        pixels: Floats = (positions - self.target) @ self.axes.T * self.zoom + (*self.centre, 0)
        return pixels


def orbit(azimuth: float, elevation: float, roll: float = 0.0) -> Floats:
    """The orientation with z up, from angles in degrees. Azimuth 0 looks from -y."""
    around, above, turn = np.radians([azimuth, elevation, roll])
    right = np.array([np.cos(around), np.sin(around), 0])
    toward = np.array([np.sin(around) * np.cos(above), -np.cos(around) * np.cos(above), np.sin(above)])
    right = np.cos(turn) * right - np.sin(turn) * np.cross(toward, right)
    return np.array([right, np.cross(toward, right), toward])


def angles_of(orientation: Floats) -> tuple[float, float, float]:
    """The azimuth, elevation and roll that `orbit` turns into this orientation."""
    right, _, (x, y, z) = orientation
    azimuth, elevation = np.degrees([np.arctan2(x, -y), np.arctan2(z, np.hypot(x, y))]).tolist()
    level, upright, _ = orbit(azimuth, elevation)
    return azimuth, elevation, float(np.degrees(np.arctan2(-right @ upright, right @ level)))


def fit_camera(orientation: Floats, states: Sequence[Floats], width: float, height: float) -> Camera:
    """The closest camera that keeps every state within `width` by `height` pixels."""
    return _framing(orientation, _reaches(orientation, states).max(axis=0), width, height)


def follow_states(orientation: Floats, states: Sequence[Floats], width: float, height: float) -> list[Camera]:
    """A camera for each state that closes in as the model shrinks, and fits the first and last exactly.

    Each side of the framed box moves along the least concave curve that stays outside the model, so it
    turns back once at most and does not follow the model's every jolt.
    """
    reaches = _reaches(orientation, states)
    if len(states) > 2:
        from scipy.optimize import isotonic_regression

        steps = [isotonic_regression(side, increasing=False).x for side in np.diff(reaches, axis=0).T]
        reaches[1:] = reaches[0] + np.cumsum(steps, axis=1).T
    return [_framing(orientation, reach, width, height) for reach in reaches]


def _reaches(orientation: Floats, states: Sequence[Floats]) -> Floats:
    """(S, 6) how far each state goes against each of the orientation's axes, and then along each."""
    seen = (positions @ orientation.T for positions in states)
    return np.array([(*-points.min(axis=0), *points.max(axis=0)) for points in seen])


def _framing(orientation: Floats, reach: Floats, width: float, height: float) -> Camera:
    low, high = -reach[:3], reach[3:]
    room = np.array([width, height]) - 2 * MARGIN * min(width, height)
    metres_per_pixel = float(((high - low)[:2] / room).max()) or 1.0
    return Camera(orientation, (low + high) / 2 @ orientation, (width / 2, height / 2), 1 / metres_per_pixel)
