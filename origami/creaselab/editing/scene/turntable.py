"""The camera of a scene's view, which keeps z up."""

from __future__ import annotations

import numpy as np

from creaselab.editing.orbit import DEGREES_PER_PIXEL, Orbit
from creaselab.render.camera import orbit
from creaselab.scenes.pictures import AZIMUTH, ELEVATION
from creaselab_mesh.arrays import Floats

BREATHING = 1.15
"""The frame is this much larger than the model, for its marks and its next moves."""


class Turntable(Orbit):
    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        self._angles, self.follows = (AZIMUTH, ELEVATION), True
        self._steer(orientation=orbit(*self._angles))

    def turn(self, right: float, down: float) -> None:
        azimuth, elevation = self._angles
        self._angles = (
            azimuth - DEGREES_PER_PIXEL * right,
            float(np.clip(elevation + DEGREES_PER_PIXEL * down, -90, 90)),
        )
        self._steer(orientation=orbit(*self._angles))

    def frame(self, positions: Floats, orientation: Floats | None = None) -> None:
        middle = positions.mean(axis=0)
        super().frame(middle + BREATHING * (positions - middle), orientation)
