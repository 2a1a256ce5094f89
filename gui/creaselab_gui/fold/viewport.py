"""The 3D view itself: it shows the latest picture, and hands the pointer to the gestures."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QResizeEvent,
    QSinglePointEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from creaselab.editing.fold_controls import FoldControls
from creaselab.editing.fold_gestures import PROMPTS, Button, Gesture, Press, gesture_for
from creaselab.editing.showing import Shown
from creaselab.render.shot import Shot
from creaselab.render.view import Rgb
from creaselab_gui.fold import clashes, overlay
from creaselab_gui.fold.pictures import Picture, Pictures
from creaselab_mesh.arrays import Floats

STILL_SECONDS, FADE_SECONDS = 0.12, 0.18
"""How long a picture must stay the same before it is drawn finely, and how long that takes to fade in."""
ZOOM_PER_NOTCH, NOTCH = 1.2, 120
PROMPT_MARGIN = 6
BUTTONS: dict[Qt.MouseButton, Button] = {
    Qt.MouseButton.LeftButton: "left",
    Qt.MouseButton.MiddleButton: "middle",
    Qt.MouseButton.RightButton: "right",
}
MODIFIERS = {Qt.KeyboardModifier.ShiftModifier: "shift", Qt.KeyboardModifier.ControlModifier: "ctrl"}
CURSORS = {
    "turn": Qt.CursorShape.ArrowCursor,
    "pull": Qt.CursorShape.OpenHandCursor,
    "pin": Qt.CursorShape.CrossCursor,
    "rigid": Qt.CursorShape.PointingHandCursor,
}


class Viewport(QWidget):
    def __init__(self, controls: FoldControls, wake: Callable[[], None]) -> None:
        super().__init__()
        self.controls, self.pictures, self._wake = controls, Pictures[Shown](wake), wake
        self.picture: Picture[Shown] | None = None
        """The one on the screen."""
        self._fading: Picture[Shown] | None = None
        self._fade_began = self._still_since = 0.0
        self._shot: Shot | None = None
        self._refining = False
        self._marks: tuple[object, ...] = ()
        self._room = (0.0, 0.0)
        self._gesture: tuple[Qt.MouseButton, Gesture] | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(200, 160)
        self.setAccessibleName("Folded model")

    @property
    def is_animating(self) -> bool:
        """Whether `refresh` has more to do, even if nothing else happens."""
        if self.controls.steered or not self._shot:
            return bool(self._fading)
        return bool(
            self._fading
            or self.controls.orbit.is_gliding
            or (self.controls.is_settled and not self._refining)
        )

    @property
    def is_finished(self) -> bool:
        return not self.is_animating and (self._refining or not self._shot) and self._is_up_to_date

    @property
    def _is_up_to_date(self) -> bool:
        return self.pictures.is_idle and self.picture is self.pictures.latest

    def sizeHint(self) -> QSize:
        return QSize(560, 520)

    def fit_room(self) -> None:
        """Gives the camera the part of the view that the prompt and the legend leave."""
        taken = self._prompt_height + overlay.LEGEND_HEIGHT * self.controls.look.by_strain
        if (room := (float(self.width()), max(float(self.height() - taken), 1.0))) != self._room:
            self._room, orbit, shown = room, self.controls.orbit, self.controls.shown
            orbit.resize(*room)
            if shown and shown.shape:
                orbit.frame(shown.shape.surface.positions)

    def refresh(self) -> None:
        now = time.monotonic()
        self._ask_for_picture(now)
        controls, before = self.controls, self.picture
        if (latest := self.pictures.latest) is not before:
            self.picture, self._fade_began = latest, now
            self._fading = before if latest and latest.is_fine else None
        marks = self.picture and id(self.picture), controls.editor.selection, controls.request, controls.mode
        if self._fading or latest is not before or marks != self._marks:
            self._fading = self._fading if now - self._fade_began < FADE_SECONDS else None
            self._marks = marks
            self.setCursor(
                Qt.CursorShape.ClosedHandCursor if controls.request.drag else CURSORS[controls.mode]
            )
            self.repaint()

    def _ask_for_picture(self, now: float) -> None:
        controls, last, ratio = self.controls, self._shot, self.devicePixelRatioF()
        shown = controls.shown
        if not (shown and shown.shape and self.isVisible()):
            self._shot = None
            self.pictures.clear()
            return
        size = self.width(), self.height()
        shot = Shot(shown.shape, controls.look, controls.orbit.camera, size, self._background)
        if not last or vars(last) != vars(shot):
            self._shot, self._still_since, self._refining = shot, now, False
            self.pictures.draft(shot, shown, ratio)
        elif controls.is_settled and not (self._refining or controls.steered):
            self._refining = now - self._still_since > STILL_SECONDS and self._is_up_to_date
            if self._refining:
                self.pictures.refine(last, shown, ratio)

    @property
    def _background(self) -> Rgb:
        colour = self.palette().color(QPalette.ColorGroup.Active, QPalette.ColorRole.Base)
        return colour.red(), colour.green(), colour.blue()

    @property
    def _prompt_height(self) -> int:
        return self.fontMetrics().height() + PROMPT_MARGIN

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self.picture or self.picture.shot.size != (self.width(), self.height()):
                painter.fillRect(self.rect(), QColor(*self._background))
            if not self.picture:
                return
            frame = QRectF(0, 0, *self.picture.shot.size)
            painter.drawImage(frame, self.picture.image)
            if self._fading:
                painter.setOpacity(max(0.0, 1 - (time.monotonic() - self._fade_began) / FADE_SECONDS))
                painter.drawImage(frame, self._fading.image)
                painter.setOpacity(1)
            self._draw_marks(painter, self.picture)

    def _draw_marks(self, painter: QPainter, picture: Picture[Shown]) -> None:
        editor, shot, design = self.controls.editor, picture.shot, picture.shown.live.request.design
        if design.pattern is editor.design.pattern:
            if len(editor.selection.edges):
                overlay.draw_selection(painter, shot, editor.selection.edges)
            design = editor.design
        clashes.draw_on_model(painter, shot.camera, picture.shown.clashes)
        overlay.draw_rigid(painter, shot, design.rigid)
        overlay.draw_pins(painter, shot, design.pins)
        if hand := self.controls.request.drag:
            overlay.draw_hand(painter, shot, hand)
        top, ink = self.height() - self._prompt_height, self.palette().color(QPalette.ColorRole.Text)
        if shot.look.by_strain:
            band = QRectF(0, top - overlay.LEGEND_HEIGHT, self.width(), overlay.LEGEND_HEIGHT)
            overlay.draw_legend(painter, band, shot.shape, ink)
        ink.setAlphaF(0.6)
        painter.setPen(ink)
        prompt = self.fontMetrics().elidedText(
            PROMPTS[self.controls.mode], Qt.TextElideMode.ElideRight, self.width()
        )
        painter.drawText(
            QRectF(0, top, self.width(), self._prompt_height), Qt.AlignmentFlag.AlignHCenter, prompt
        )

    def event(self, event: QEvent) -> bool:
        kinds = QEvent.Type
        if event.type() in (kinds.Hide, kinds.WindowDeactivate):  # The button's release may never come.
            self.end_gesture()
        if event.type() in (kinds.Show, kinds.PaletteChange, kinds.FontChange, kinds.DevicePixelRatioChange):
            self._shot = None
            self._wake()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wake()

    def end_gesture(self) -> None:
        if self._gesture:
            (_, gesture), self._gesture = self._gesture, None
            gesture.close()
            self._wake()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._gesture or not self.picture or event.button() not in BUTTONS:
            return
        held = {name for key, name in MODIFIERS.items() if event.modifiers() & key}
        design = self.picture.shown.live.request.design
        press = Press(self.picture.shot, design, pixel_of(event), BUTTONS[event.button()], held)
        self._gesture = event.button(), gesture_for(self.controls, press)
        next(self._gesture[1])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture:
            self._gesture[1].send(pixel_of(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture and self._gesture[0] == event.button():
            (_, gesture), self._gesture = self._gesture, None
            with suppress(StopIteration):
                gesture.send(None)
            self._wake()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.controls.mode == "turn" or event.button() != Qt.MouseButton.LeftButton:
            self.controls.best_view()
        else:
            self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.picture and event.angleDelta().y():
            factor = ZOOM_PER_NOTCH ** (event.angleDelta().y() / NOTCH)
            self.controls.orbit.zoom(factor, pixel_of(event), self.picture.shot.shape.mesh.diagonal)
            self.controls.keep_view()


def pixel_of(event: QSinglePointEvent) -> Floats:
    return np.array([event.position().x(), event.position().y()])
