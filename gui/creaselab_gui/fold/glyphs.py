"""The few icons of the fold's controls, drawn in the palette's colour on a grid of 16."""

from __future__ import annotations

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPen, QPixmap, QPolygonF

SIDE, SHARPNESS = 16, 4
DISABLED_OPACITY = 0.25
SOLIDS: dict[str, list[list[tuple[float, float]]]] = {
    "play": [[(4.5, 3), (13, 8), (4.5, 13)]],
    "pause": [[(4, 3), (6, 3), (6, 13), (4, 13)], [(10, 3), (12, 3), (12, 13), (10, 13)]],
    "cancel": [[(4, 4), (12, 4), (12, 12), (4, 12)]],
    "restart": [[(2, 2.6), (2, 6.4), (5.8, 6.4)]],
}


def glyph(name: str, colour: QColor) -> QIcon:
    icon = QIcon(drawn(name, colour, 1.0))
    icon.addPixmap(drawn(name, colour, DISABLED_OPACITY), QIcon.Mode.Disabled)
    return icon


def drawn(name: str, colour: QColor, opacity: float) -> QPixmap:
    pixmap = QPixmap(SIDE * SHARPNESS, SIDE * SHARPNESS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(SHARPNESS, SHARPNESS)
        pen = QPen(colour, 1.2, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.setBrush(colour)
        for corners in SOLIDS[name]:
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
        if name == "restart":
            arc = QPainterPath()
            arc.arcMoveTo(3, 3, 10.4, 10.4, 145)
            arc.arcTo(3, 3, 10.4, 10.4, 145, -305)
            pen.setWidthF(1.7)
            painter.strokePath(arc, pen)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
        painter.fillRect(0, 0, SIDE, SIDE, QColor.fromRgbF(0, 0, 0, opacity))
    return pixmap
