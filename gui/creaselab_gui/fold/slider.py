"""The fold slider. It fills from its middle, where the sheet is flat, and goes straight to a click."""

from __future__ import annotations

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import QSlider

from creaselab_gui.fold.commands import PERCENT_STEP

SLIDER_STEPS = 10
"""For each percent."""
KNOB_RADIUS, TRACK_WIDTH, FLAT_REACH = 7.0, 4.0, 3.0
"""Pixels. Within the last of the middle, the knob goes to exactly flat."""
INSET = KNOB_RADIUS + 3


class FoldSlider(QSlider):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(-100 * SLIDER_STEPS, 100 * SLIDER_STEPS)
        self.setSingleStep(SLIDER_STEPS)
        self.setPageStep(PERCENT_STEP * SLIDER_STEPS)
        self.setAccessibleName("Fold percent")
        self.setToolTip("How far to fold. The middle is flat, and to its left mountains and valleys swap.")

    def sizeHint(self) -> QSize:
        return QSize(200, round(2 * INSET))

    def minimumSizeHint(self) -> QSize:
        return QSize(80, round(2 * INSET))

    @property
    def _reach(self) -> float:
        return max(self.width() / 2 - INSET, 1.0)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, role = self.palette(), QPalette.ColorRole
        middle, reach = QPointF(self.width() / 2, self.height() / 2), QPointF(self._reach, 0)
        knob = middle + reach * (self.value() / self.maximum())
        track, accent = (
            palette.color(role.WindowText),
            palette.color(QPalette.ColorGroup.Active, role.Highlight),
        )
        track.setAlphaF(0.25)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, width, start, end in (
                (track, TRACK_WIDTH, middle - reach, middle + reach),
                (track, 1.5, middle - QPointF(0, KNOB_RADIUS), middle + QPointF(0, KNOB_RADIUS)),
                (accent, TRACK_WIDTH, middle, knob),
            ):
                painter.setPen(QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
                painter.drawLine(start, end)
            painter.setPen(QPen(accent, 2))
            painter.setBrush(accent if self.hasFocus() else palette.color(role.Base))
            painter.drawEllipse(knob, KNOB_RADIUS, KNOB_RADIUS)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            offset = event.position().x() - self.width() / 2
            self.setValue(round(self.maximum() * offset / self._reach) if abs(offset) > FLAT_REACH else 0)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(False)
