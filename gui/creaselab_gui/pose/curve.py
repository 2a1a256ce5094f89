"""A bone's flex as a curve, which can be redrawn by hand."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from creaselab_lattice.skin.settings import DEFAULT_FLEX, Flex, flex_at

SAMPLES, SMOOTH_SAMPLES, DECIMALS = 5, 41, 2
MARGIN, WIDTH = 7, 104


def samples_of(flex: Flex) -> tuple[float, ...]:
    """Enough of them to draw with."""
    is_enough = not isinstance(flex, str) and len(flex) > 1
    return tuple(flex_at(flex, np.linspace(0, 1, len(flex) if is_enough else SAMPLES)).tolist())


class FlexCurve(QWidget):
    def __init__(self, changed: Callable[[Flex], None]) -> None:
        super().__init__()
        self._changed = changed
        self._flex: Flex = DEFAULT_FLEX
        self.setFixedWidth(WIDTH)
        self.setCursor(Qt.CursorShape.SizeVerCursor)
        self.setAccessibleName("Flex curve")
        self.setToolTip(
            "Flex from head to tail: free at the top, held at the bottom.\nDrag to draw your own."
        )

    def display(self, flex: Flex) -> None:
        if flex != self._flex:
            self._flex = flex
            self.update()

    @property
    def plot(self) -> QRectF:
        return QRectF(self.rect()).adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, plot, flex = self.palette(), self.plot, self._flex
        values = (
            flex_at(flex, np.linspace(0, 1, SMOOTH_SAMPLES)) if isinstance(flex, str) else samples_of(flex)
        )
        points = [
            QPointF(
                plot.left() + plot.width() * number / (len(values) - 1), plot.bottom() - plot.height() * value
            )
            for number, value in enumerate(values)
        ]
        ink = palette.link().color() if self.isEnabled() else palette.mid().color()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(palette.mid().color())
            painter.setBrush(palette.base())
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
            painter.setPen(QPen(ink, 2))
            painter.drawPolyline(points)
            for point in () if isinstance(flex, str) else points:
                painter.drawEllipse(point, 2.5, 2.5)
            ink.setAlphaF(0.15)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink)
            painter.drawPolygon(QPolygonF([plot.bottomLeft(), *points, plot.bottomRight()]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            plot, at, samples = self.plot, event.position(), list(samples_of(self._flex))
            shares = (at.x() - plot.left()) / plot.width(), (plot.bottom() - at.y()) / plot.height()
            along, height = np.clip(shares, 0, 1).tolist()
            samples[round(along * (len(samples) - 1))] = round(height, DECIMALS)
            self.display(tuple(samples))
            self._changed(self._flex)
