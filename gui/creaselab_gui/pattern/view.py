"""The widget that shows the flat sheet and passes the pointer to the editor."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from html import escape

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import (
    QImage,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QLineEdit, QToolTip, QWidget

from creaselab.editing.editor import Button, Editor
from creaselab_gui.pattern.faults import ShownFaults
from creaselab_gui.pattern.layers import SheetLayers, draw_faults, draw_pointer_layers
from creaselab_gui.pattern.strokes import Brush
from creaselab_gui.pattern.viewport import Viewport
from creaselab_gui.theme import current_theme
from creaselab_gui.watching import all_same, watch
from creaselab_mesh.arrays import Floats

PICK_PIXELS = 10
ZOOM_STEP = 1.25
WHEEL_NOTCH = 120
KEY_PAN_PIXELS = 60
CLOSE_UP = 8
"""How much closer than the whole sheet a fault or a repair is shown, at least."""
BUTTONS: dict[Qt.MouseButton, Button] = {
    Qt.MouseButton.LeftButton: "left",
    Qt.MouseButton.RightButton: "right",
}
MODIFIERS = {
    Qt.KeyboardModifier.ShiftModifier: "shift",
    Qt.KeyboardModifier.ControlModifier: "ctrl",
    Qt.KeyboardModifier.AltModifier: "alt",
}
PAN_KEYS = {
    Qt.Key.Key_Left: (1, 0),
    Qt.Key.Key_Right: (-1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class PatternView(QWidget):
    """The sheet is drawn into an image that is kept, so a moving pointer repaints only what follows it."""

    pointed = Signal(object)
    """The point of the sheet under the pointer, or None."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.editor = editor
        self.faults, self.show_faults = ShownFaults(editor, self), True
        self.faults.changed.connect(self.update)
        self._viewport = Viewport.around(editor.design.pattern.vertices, (1, 1))
        self._fitted = True
        self._spot: tuple[float, float] | None = None
        self._pan_from: QPointF | None = None
        self._layers = SheetLayers(editor)
        self._image = QImage()
        self._drawn: tuple[object, ...] = ()
        self._explaining = False
        self.overlays: list[Callable[[Brush], None]] = []
        """Each draws over the sheet, and under what follows the pointer."""
        self.setMouseTracking(True)
        self.setMinimumSize(240, 240)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAccessibleName("Crease pattern")
        watch(editor, lambda: (editor.design.pattern,), self._follow_pattern)
        watch(editor, lambda: (*self._layers.sources(), editor.preview, editor.hover), self.update)

    @property
    def viewport(self) -> Viewport:
        return self._viewport

    def fit(self) -> None:
        """Shows the whole sheet, and goes on doing so until the view is panned or zoomed."""
        self._look(Viewport.around(self.editor.design.pattern.vertices, (self.width(), self.height())))
        self._fitted = True

    def pan(self, right: float, down: float) -> None:
        self._look(self._viewport.panned(right, down))

    def zoom(self, factor: float, at: QPointF | None = None) -> None:
        at = QPointF(self.width() / 2, self.height() / 2) if at is None else at
        self._look(self._viewport.zoomed(factor, (at.x(), at.y()), self.editor.design.pattern.size))

    def show_place(self, point: tuple[float, float]) -> None:
        """Zooms to a point and rings it."""
        pattern = self.editor.design.pattern
        whole = Viewport.around(pattern.vertices, self._viewport.size)
        typical_edge = float(np.median(pattern.edge_lengths))
        scale = max(CLOSE_UP * whole.scale, min(whole.size) / (CLOSE_UP * typical_edge))
        self._look(replace(whole, centre=point, scale=scale))
        self._spot = point

    def set_show_faults(self, shown: bool) -> None:
        self.show_faults = shown
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, ratio = current_theme(), self.devicePixelRatioF()
        wanted = (*self._layers.sources(), self._viewport, theme)
        if self._image.size() != self.size() * ratio:
            self._image, self._drawn = QImage(self.size() * ratio, QImage.Format.Format_RGB32), ()
            self._image.setDevicePixelRatio(ratio)
        if not all_same(wanted, self._drawn):
            self._drawn = wanted
            with QPainter(self._image) as painter:
                self._layers.draw(Brush(painter, self._viewport, theme))
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)
            brush = Brush(painter, self._viewport, theme)
            for overlay in self.overlays:
                overlay(brush)
            if self.show_faults:
                draw_faults(brush, self.faults.points)
            draw_pointer_layers(brush, self.editor, self._spot)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted:
            self.fit()
        else:
            self._look(replace(self._viewport, size=(self.width(), self.height())))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._spot = None
        if event.button() == Qt.MouseButton.MiddleButton:
            self._pan_from = event.position()
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
        elif button := BUTTONS.get(event.button()):
            self.editor.press(self._point(event), self._radius, button, _modifiers(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pan_from is not None:
            step, self._pan_from = event.position() - self._pan_from, event.position()
            self.pan(step.x(), step.y())
            return
        # A number box would swallow the digits and arrows. Only someone who is typing words keeps the focus.
        if not self.hasFocus() and not isinstance(QApplication.focusWidget(), QLineEdit):
            self.setFocus()
        self.editor.move(self._point(event), self._radius, None, _modifiers(event))
        self.pointed.emit(self.editor.hover.point or tuple(self._point(event)))
        self._explain_fault(event.globalPosition().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.MiddleButton:
            self._pan_from = None
            self.setCursor(Qt.CursorShape.CrossCursor)
        elif button := BUTTONS.get(event.button()):
            self.editor.release(self._point(event), self._radius, button, _modifiers(event))

    def leaveEvent(self, event: QEvent) -> None:
        self.editor.leave()
        self.pointed.emit(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Only a trackpad's scroll has phases. It pans, since a pinch zooms."""
        turn, glide = event.angleDelta(), event.pixelDelta()
        if event.phase() != Qt.ScrollPhase.NoScrollPhase and "ctrl" not in _modifiers(event):
            self.pan(glide.x(), glide.y())
        elif abs(turn.x()) > abs(turn.y()):
            self.pan(KEY_PAN_PIXELS * turn.x() / WHEEL_NOTCH, 0)
        else:
            self.zoom(ZOOM_STEP ** (turn.y() / WHEEL_NOTCH), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := next((step for key, step in PAN_KEYS.items() if key == event.key()), None):
            self.pan(KEY_PAN_PIXELS * step[0], KEY_PAN_PIXELS * step[1])
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    @property
    def _radius(self) -> float:
        return PICK_PIXELS / self._viewport.scale

    def _point(self, event: QMouseEvent) -> Floats:
        return self._viewport.to_sheet((event.position().x(), event.position().y()))

    def _look(self, viewport: Viewport) -> None:
        self._fitted = False
        if viewport != self._viewport:
            self._viewport = viewport
            self.update()

    def _follow_pattern(self) -> None:
        self._spot = None
        pixels = self._viewport.to_pixels(self.editor.design.pattern.vertices).T
        bounds = np.array([[pixels[0].min(), pixels[1].min()], [pixels[0].max(), pixels[1].max()]])
        if self._fitted or not self._viewport.shows(bounds).all():
            self.fit()

    def _explain_fault(self, at: QPoint) -> None:
        violation = self.editor.hover.violation if self.show_faults and not self.editor.has_picks else None
        if violation:
            QToolTip.showText(at, f"<p>{escape(violation.message)}</p>", self)
        elif self._explaining:
            QToolTip.hideText()
        self._explaining = violation is not None


def _modifiers(event: QMouseEvent | QWheelEvent) -> list[str]:
    return [name for flag, name in MODIFIERS.items() if event.modifiers() & flag]
