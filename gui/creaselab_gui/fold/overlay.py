"""What is drawn over the paper: the selection, the holds and the legend. They show through it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from creaselab.editing.fold_gestures import places_of
from creaselab.render.shot import RIGID_TINT, Shape, Shot
from creaselab.render.strain import RAMP
from creaselab_lattice.pins import Pin
from creaselab_mesh.arrays import Floats, Ints

SELECTED, PIN, HAND, HALO = QColor("#ffb000"), QColor("#1668dc"), QColor("#0f9d6b"), QColor("white")
SELECTED_EDGING = QColor(60, 36, 0, 170)
MANY_LINES = 400
"""More than this are drawn thin, since wide smooth lines are slow."""
LEGEND_HEIGHT, LEGEND_WIDTH = 58, 260


def draw_selection(painter: QPainter, shot: Shot, pattern_edges: Ints) -> None:
    mesh = shot.shape.mesh
    ends = shot.shape.surface.positions[mesh.edges[np.isin(mesh.pattern_edges, pattern_edges)]]
    pixels = shot.camera.project(ends.reshape(-1, 3))[:, :2].reshape(-1, 4)
    lines = [QLineF(*row) for row in pixels.tolist()]
    is_few = len(lines) <= MANY_LINES
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, is_few)
    for colour, width in ((SELECTED_EDGING, 5.0), (SELECTED, 3.0)) if is_few else ((SELECTED, 0.0),):
        painter.setPen(QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        painter.drawLines(lines)
    painter.restore()


def draw_pins(painter: QPainter, shot: Shot, pins: tuple[Pin, ...]) -> None:
    painter.setPen(QPen(HALO, 1.6))
    for at in pixels_of(shot, tuple(pin.point for pin in pins)):
        painter.setBrush(PIN)
        painter.drawEllipse(at, 6.5, 6.5)
        painter.drawPoint(at)


def draw_rigid(painter: QPainter, shot: Shot, points: tuple[tuple[float, float], ...]) -> None:
    """A braced square in each face, since its tint is lost under a texture or strain colours."""
    painter.setPen(QPen(HALO, 1.3))
    painter.setBrush(QColor(*RIGID_TINT).darker(135))
    for at in pixels_of(shot, points):
        box = QRectF(at.x() - 6, at.y() - 6, 12, 12)
        painter.drawRect(box)
        painter.drawLines(
            [QLineF(box.topLeft(), box.bottomRight()), QLineF(box.bottomLeft(), box.topRight())]
        )


def draw_hand(painter: QPainter, shot: Shot, hand: Pin) -> None:
    (held,) = pixels_of(shot, (hand.point,))
    (wanted,) = as_points(shot.camera.project(np.array([hand.position])))
    painter.setPen(QPen(HAND, 2, Qt.PenStyle.DotLine, Qt.PenCapStyle.RoundCap))
    painter.drawLine(held, wanted)
    painter.setPen(QPen(HALO, 1.6))
    painter.setBrush(HAND)
    painter.drawEllipse(held, 5.5, 5.5)


def draw_legend(painter: QPainter, band: QRectF, shape: Shape, ink: QColor) -> None:
    labels = [f"{100 * stop:g}%" for stop in np.linspace(0, shape.strain_scale, len(RAMP))]
    draw_ramp(painter, band, f"Strain (largest {shape.strains.max():.2%})", labels, ink)


def draw_ramp(painter: QPainter, band: QRectF, title: str, labels: Sequence[str], ink: QColor) -> None:
    """`labels` has one for each colour of the ramp."""
    width, line = min(LEGEND_WIDTH, 0.8 * band.width()), painter.fontMetrics().height()
    bar = QRectF(band.center().x() - width / 2, band.top() + line + 3, width, 9)
    ramp = QLinearGradient(bar.topLeft(), bar.topRight())
    painter.setPen(ink)
    for share, colour, text in zip(np.linspace(0, 1, len(RAMP)).tolist(), RAMP.tolist(), labels, strict=True):
        ramp.setColorAt(share, QColor(*colour))
        label = QRectF(bar.left() + share * width - 40, bar.bottom() + 2, 80, line)
        painter.drawText(label, Qt.AlignmentFlag.AlignCenter, text)
    painter.drawText(band, Qt.AlignmentFlag.AlignHCenter, title)
    painter.setPen(QPen(ink, 0.6))
    painter.setBrush(ramp)
    painter.drawRoundedRect(bar, 2, 2)


def pixels_of(shot: Shot, points: tuple[tuple[float, float], ...]) -> list[QPointF]:
    return as_points(shot.camera.project(places_of(shot.shape, points)))


def as_points(pixels: Floats) -> list[QPointF]:
    return [QPointF(x, y) for x, y, _ in pixels.tolist()]
