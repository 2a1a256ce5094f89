"""The scene in space. Up matters here, so the camera turns as on a turntable."""

from __future__ import annotations

import time
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from creaselab.editing.fold_gestures import CLICK_RADIUS
from creaselab.editing.scene.player import Made, Player
from creaselab.editing.scene.scene_editor import SceneEditor
from creaselab.editing.scene.staging import Staged, StagedShot
from creaselab.editing.scene.turntable import Turntable
from creaselab.render.shot import Look
from creaselab_gui.fold import overlay
from creaselab_gui.fold.pictures import Picture, Pictures
from creaselab_gui.fold.viewport import NOTCH, STILL_SECONDS, ZOOM_PER_NOTCH, pixel_of
from creaselab_gui.pattern.strokes import Stroke, pen_for
from creaselab_gui.scene.marks import draw_in_space
from creaselab_gui.theme import Theme, current_theme
from creaselab_mesh.arrays import Floats

AXIS_PIXELS, INSET = 22, 38


class SceneView(QWidget):
    def __init__(
        self, scene: SceneEditor, player: Player, look: Callable[[], Look], wake: Callable[[], None]
    ) -> None:
        super().__init__()
        self._scene, self._player, self._look, self._wake = scene, player, look, wake
        self.orbit, self.pictures = Turntable(), Pictures[StagedShot](wake)
        self.picture: Picture[StagedShot] | None = None
        self._shot: StagedShot | None = None
        self._made: Made | None = None
        """The last that was taken up. Another thread makes them, and its call to wake may be late."""
        self._framed: tuple[object, ...] = ()
        self._still_since, self._refining = 0.0, False
        self._pointer: Floats | None = None
        self._is_click = False
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(200, 160)
        self.setAccessibleName("Scene")

    @property
    def is_animating(self) -> bool:
        return bool(
            self._shot and (self.orbit.is_gliding or (self._player.is_settled and not self._refining))
        )

    @property
    def is_finished(self) -> bool:
        is_drawn = self.pictures.is_idle and self.picture is self.pictures.latest
        return is_drawn and not self.is_animating and self._made is self._player.made

    def refresh(self, seconds: float) -> None:
        self._made = made = self._player.made
        now = time.monotonic()
        if made and made.staged and self.isVisible():
            self._aim(made.wanted.source, made.staged, seconds)
            red, green, blue = bytes.fromhex(current_theme().field[1:])
            size = self.width(), self.height()
            shot = StagedShot(made.staged, self._look(), self.orbit.camera, size, (red, green, blue))
            if not self._shot or vars(self._shot) != vars(shot):
                self._shot, self._still_since, self._refining = shot, now, False
                self.pictures.draft(shot, shot, self.devicePixelRatioF())
            elif self._player.is_settled and not self._refining and now - self._still_since > STILL_SECONDS:
                self._refining = self.pictures.is_idle
                if self._refining:
                    self.pictures.refine(self._shot, self._shot, self.devicePixelRatioF())
        else:
            self._shot = None
            self.pictures.clear()
        self.picture = self.pictures.latest
        self.update()

    def fit(self) -> None:
        self.orbit.reset()
        self._framed = ()
        self._wake()

    def _aim(self, source: object, staged: Staged, seconds: float) -> None:
        room = self.width(), max(self.height() - overlay.LEGEND_HEIGHT * bool(staged.legend), 1)
        wanted = (source, self._player.is_assembling, room, self._player.showing.obstacles)
        if wanted != self._framed:
            self.orbit.resize(*room)
            self.orbit.frame(staged.extent)
        elif self._shot and self._shot.shape is not staged:
            self.orbit.keep_in_frame(staged.extent)
        self.orbit.glide(seconds if self._shot else np.inf)
        self._framed = wanted

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, picture = current_theme(), self.picture
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.field))
            if not picture:
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawImage(QRectF(0, 0, *picture.shot.size), picture.image)
            for spot in picture.shown.shape.spots:
                draw_in_space(painter, theme, picture.shown, spot, self._scene.chosen)
            self._draw_axes(painter, theme, picture.shot.camera.axes)
            if legend := picture.shown.shape.legend:
                band = QRectF(0, self.height() - overlay.LEGEND_HEIGHT, self.width(), overlay.LEGEND_HEIGHT)
                overlay.draw_ramp(painter, band, legend.title, legend.labels, QColor(theme.text))
            words = QRectF(self.rect()).adjusted(10, 6, -10, 0)
            painter.setPen(QColor(theme.text))
            painter.drawText(words, Qt.AlignmentFlag.AlignLeft, self._player.caption)
            painter.setPen(QColor(theme.quiet))
            painter.drawText(words, Qt.AlignmentFlag.AlignRight, f"{picture.shown.shape.vertices:,} vertices")

    def _draw_axes(self, painter: QPainter, theme: Theme, axes: Floats) -> None:
        """Loads and supports are given along these."""
        has_legend = bool(self.picture and self.picture.shown.shape.legend)
        origin = QPointF(INSET, self.height() - INSET - overlay.LEGEND_HEIGHT * has_legend)
        painter.setPen(pen_for(theme.quiet, Stroke(1.3)))
        for name, (right, down, _) in zip("xyz", axes.T.tolist(), strict=True):
            way = QPointF(right, down)
            painter.drawLine(origin, origin + way * AXIS_PIXELS)
            box = QRectF(-8, -9, 16, 18).translated(origin + way * (AXIS_PIXELS + 9))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)

    def event(self, event: QEvent) -> bool:
        kinds = QEvent.Type
        if event.type() in (kinds.Show, kinds.PaletteChange, kinds.DevicePixelRatioChange):
            self._shot = None
            self._wake()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wake()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer, self._is_click = pixel_of(event), event.button() == Qt.MouseButton.LeftButton
        if self.picture:
            self.orbit.pivot(self.picture.shown.shape.extent.mean(axis=0))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pointer is not None:
            self._is_click &= bool(np.hypot(*(pixel_of(event) - self._pointer)) < CLICK_RADIUS)
        if self._pointer is not None and not self._is_click:
            step, self._pointer = (pixel_of(event) - self._pointer).tolist(), pixel_of(event)
            pans = (
                event.buttons() & Qt.MouseButton.MiddleButton
                or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            )
            (self.orbit.pan if pans else self.orbit.turn)(*step)
            self._wake()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_click and self._pointer is not None and self.picture:
            is_shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._scene.click_in_space(self.picture.shown, self._pointer, is_shifted)
        self._pointer = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.picture and event.angleDelta().y():
            diagonal = float(np.linalg.norm(np.ptp(self.picture.shown.shape.extent, axis=0)))
            self.orbit.zoom(ZOOM_PER_NOTCH ** (event.angleDelta().y() / NOTCH), pixel_of(event), diagonal)
            self._wake()
