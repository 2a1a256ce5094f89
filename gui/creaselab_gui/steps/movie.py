"""The steps in motion, in 3D."""

from __future__ import annotations

import time
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from creaselab.editing.orbit import Orbit
from creaselab.editing.sequence.player import Player
from creaselab.render.camera import orbit
from creaselab.render.shot import Look, Shape, Shot
from creaselab_gui.fold.pictures import Picture, Pictures
from creaselab_gui.fold.viewport import NOTCH, STILL_SECONDS, ZOOM_PER_NOTCH, pixel_of
from creaselab_mesh.arrays import Floats

OVER_THE_TABLE = orbit(0, 58)
"""As someone who is folding sees it: the model keeps its left and right, and what rises is plain to see."""


class Movie(QWidget):
    """A drag turns the model, the wheel zooms, and a double click looks from over the table again."""

    def __init__(self, player: Player, wake: Callable[[], None]) -> None:
        super().__init__()
        self._player, self._wake = player, wake
        self.orbit, self.pictures = Orbit(), Pictures[None](wake)
        self.picture: Picture[None] | None = None
        self._shot: Shot | None = None
        self._still_since, self._refining = 0.0, False
        self._pointer: Floats | None = None
        self.setAccessibleName("Steps in motion")

    @property
    def is_animating(self) -> bool:
        is_at_rest = not self._player.playing and self._pointer is None
        return bool(self._shot and (self.orbit.is_gliding or (is_at_rest and not self._refining)))

    @property
    def is_finished(self) -> bool:
        return not self.is_animating and self.pictures.is_idle and self.picture is self.pictures.latest

    def refresh(self, look: Look, seconds: float) -> None:
        shape, now, base = self._player.shape, time.monotonic(), self.palette().base().color()
        if shape:
            self._aim(shape, seconds)
            size, background = (self.width(), self.height()), (base.red(), base.green(), base.blue())
            shot = Shot(shape, look, self.orbit.camera, size, background)
            if not self._shot or vars(self._shot) != vars(shot):
                self._shot, self._still_since, self._refining = shot, now, False
                self.pictures.draft(shot, None, self.devicePixelRatioF())
            elif not self._refining and now - self._still_since > STILL_SECONDS and self.pictures.is_idle:
                self._refining = True
                self.pictures.refine(self._shot, None, self.devicePixelRatioF())
        else:
            self._shot = None
            self.pictures.clear()
        if self.picture is not self.pictures.latest:
            self.picture = self.pictures.latest
            self.update()

    def _aim(self, shape: Shape, seconds: float) -> None:
        last = self._shot
        if not last or last.size != (self.width(), self.height()):
            self.orbit.resize(max(self.width(), 1), max(self.height(), 1))
            self.orbit.frame(self._player.extent, None if last else OVER_THE_TABLE)
        elif last.shape is not shape and self._pointer is None:
            self.orbit.frame(self._player.extent)
        self.orbit.glide(seconds if last else np.inf)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            if self.picture:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(QRectF(0, 0, *self.picture.shot.size), self.picture.image)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.DevicePixelRatioChange):
            self._wake()
        if event.type() == QEvent.Type.Hide:  # The button's release may never come.
            self._pointer = None
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = pixel_of(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pointer is not None:
            step, self._pointer = (pixel_of(event) - self._pointer).tolist(), pixel_of(event)
            (self.orbit.pan if event.buttons() & Qt.MouseButton.MiddleButton else self.orbit.turn)(*step)
            self._wake()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer = None
        self._wake()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._player.shape:
            self.orbit.frame(self._player.extent, OVER_THE_TABLE)
            self._wake()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.picture and (notches := event.angleDelta().y() / NOTCH):
            self.orbit.zoom(ZOOM_PER_NOTCH**notches, pixel_of(event), self.picture.shot.shape.mesh.diagonal)
            self._wake()
