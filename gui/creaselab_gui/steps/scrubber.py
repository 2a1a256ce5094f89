"""The timeline's slider. It has a tick at the end of each step, and goes straight to a click."""

from __future__ import annotations

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider

from creaselab_gui.fold.slider import INSET, KNOB_RADIUS, TRACK_WIDTH
from creaselab_gui.pattern.strokes import Stroke, pen_for
from creaselab_gui.theme import current_theme

SLIDER_STEPS = 100
"""For each step."""


class Scrubber(QSlider):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._reach = 0.0
        self.setPageStep(SLIDER_STEPS)
        self.setSingleStep(SLIDER_STEPS // 10)
        self.setMinimumSize(80, round(2 * INSET))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Time")
        self.setToolTip("Drag to move the paper through the steps. Blue is worked out already.")

    def show_reach(self, reach: float) -> None:
        if reach != self._reach:
            self._reach = reach
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, count, tick = current_theme(), self.maximum() // SLIDER_STEPS, QPointF(0, TRACK_WIDTH)

        def place(time: float) -> QPointF:
            return QPointF(INSET + self._span * time / max(count, 1), self.height() / 2)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, end in ((theme.rule, max(count, 1)), (theme.accent, self._reach)):
                painter.setPen(pen_for(colour, Stroke(TRACK_WIDTH)))
                painter.drawLine(place(0), place(end))
            painter.setPen(pen_for(theme.quiet, Stroke(1)))
            for number in range(1, count):
                painter.drawLine(place(number) - tick, place(number) + tick)
            painter.setPen(pen_for(theme.accent if count else theme.rule, Stroke(2)))
            painter.setBrush(QColor(theme.accent if self.hasFocus() else theme.field))
            painter.drawEllipse(place(self.value() / SLIDER_STEPS), KNOB_RADIUS, KNOB_RADIUS)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(event.button() == Qt.MouseButton.LeftButton)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.setValue(round(self.maximum() * (event.position().x() - INSET) / self._span))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    @property
    def _span(self) -> float:
        return max(self.width() - 2 * INSET, 1.0)
