"""The camera of the editor's 3D view. It follows the model until the user pans or zooms."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from creaselab.render.camera import Camera, fit_camera, orbit
from creaselab.render.viewpoint import SHEET_VIEW
from creaselab_mesh.arrays import Floats

DEGREES_PER_PIXEL = 0.45
GLIDE_SECONDS = 0.11
"""In this time the camera goes all but 1/e of the way to its goal."""
ARRIVED_PIXELS = 1.5
ZOOM_RANGE = (0.05, 200.0)
"""How many times the view's shorter side the sheet's diagonal may span."""
FIRST_ORIENTATION = orbit(*SHEET_VIEW)


class Orbit:
    """`camera` is replaced whenever it changes. Pixels count from the left and from the top."""

    def __init__(self) -> None:
        self.camera = Camera(FIRST_ORIENTATION, np.zeros(3), (0.0, 0.0), 1.0)
        self.follows = True
        """Whether it keeps the model in the frame."""
        self._room = (1.0, 1.0)
        self._goal: Camera | None = None

    @property
    def is_gliding(self) -> bool:
        return self._goal is not None

    def frame(self, positions: Floats, orientation: Floats | None = None) -> None:
        """Sets out to fit the model. With an orientation it also turns, and follows again."""
        self.follows |= orientation is not None
        if self.follows:
            heading = (self._goal or self.camera).orientation if orientation is None else orientation
            self._goal = fit_camera(heading, [positions], *self._room)

    def keep_in_frame(self, positions: Floats) -> None:
        """As `frame`, but only if the model sticks out."""
        pixels = self.camera.project(positions)[:, :2]
        if (pixels < 0).any() or (pixels > self._room).any():
            self.frame(positions)

    def resize(self, width: float, height: float) -> None:
        (old_width, old_height), self._room = self._room, (width, height)
        factor = min(width, height) / min(old_width, old_height)

        def resized(camera: Camera) -> Camera:
            x, y = camera.centre
            centre = width / 2 + (x - old_width / 2) * factor, height / 2 + (y - old_height / 2) * factor
            return replace(camera, centre=centre, zoom=camera.zoom * factor)

        self.camera, self._goal = resized(self.camera), self._goal and resized(self._goal)

    def glide(self, seconds: float) -> None:
        """Infinite seconds take it all the way."""
        if (goal := self._goal) is None:
            return
        now, share = self.camera, 1 - math.exp(-seconds / GLIDE_SECONDS)
        turn = rotation_between(now.orientation, goal.orientation)
        shift, growth = np.subtract(goal.centre, now.centre), math.log(goal.zoom / now.zoom)
        left = (np.linalg.norm(turn) + abs(growth)) * min(self._room) / 2 + np.hypot(*shift)
        left += np.linalg.norm(goal.target - now.target) * goal.zoom
        if left * (1 - share) < ARRIVED_PIXELS:
            self.camera, self._goal = goal, None
            return
        x, y = (now.centre + share * shift).tolist()
        target = now.target + share * (goal.target - now.target)
        orientation = rotation(share * turn) @ now.orientation
        self.camera = Camera(orientation, target, (x, y), now.zoom * math.exp(share * growth))

    def halt(self) -> None:
        self._goal = None

    def pivot(self, position: Floats) -> None:
        """Turns will be about this place. Nothing moves in the picture."""
        x, y, _ = self.camera.project(position[None])[0].tolist()
        self._steer(target=position, centre=(x, y))

    def turn(self, right: float, down: float) -> None:
        """The near side of the model follows the pointer."""
        turn = rotation(np.radians(DEGREES_PER_PIXEL) * np.array([down, right, 0]))
        self._steer(orientation=turn @ self.camera.orientation)

    def pan(self, right: float, down: float) -> None:
        x, y = self.camera.centre
        self.follows = False
        self._steer(centre=(x + right, y + down))

    def zoom(self, factor: float, pixel: Floats, diagonal: float) -> None:
        """What is at `pixel` stays there. `diagonal` is the sheet's, in metres."""
        least, most = (span * min(self._room) / diagonal for span in ZOOM_RANGE)
        zoom = min(max(self.camera.zoom * factor, least), most)
        x, y = (pixel + (self.camera.centre - pixel) * zoom / self.camera.zoom).tolist()
        self.follows = False
        self._steer(centre=(x, y), zoom=zoom)

    def _steer(self, **changes: object) -> None:
        self.camera, self._goal = replace(self.camera, **changes), None  # type: ignore[arg-type]


def rotation(vector: Floats) -> Floats:
    """(3, 3) a turn about the vector by its length in radians, by Rodrigues' formula."""
    angle, cross = np.linalg.norm(vector), np.cross(np.eye(3), vector)
    turn: Floats = (
        np.eye(3) + np.sinc(angle / np.pi) * cross + np.sinc(angle / 2 / np.pi) ** 2 / 2 * cross @ cross
    )
    return turn


def rotation_between(start: Floats, end: Floats) -> Floats:
    """(3,) the vector whose `rotation` takes one orientation to the other."""
    if np.array_equal(start, end):
        return np.zeros(3)
    from scipy.spatial.transform import Rotation

    return np.asarray(Rotation.from_matrix(end @ start.T).as_rotvec())
