"""Marks where paper passes through paper, or blocks it. On the model they show through the paper."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from creaselab.editing.clashes import Clashes
from creaselab.render.camera import Camera
from creaselab_gui.fold.overlay import HALO, as_points
from creaselab_gui.pattern.strokes import Brush
from creaselab_mesh.arrays import Floats

CLASH = QColor("#b5179e")
"""Unlike mountains, valleys, the selection and either side of the paper."""
DOT, RING = 5.0, 9.0
"""Pixels: a dot's width, and a ring's radius."""
MOST_DOTS = 60


def draw_on_model(painter: QPainter, camera: Camera, clashes: Clashes | None) -> None:
    if clashes:
        draw_marks(painter, camera.project(clashes.places)[:, None, :2], clashes.are_crossings)


def draw_on_pattern(brush: Brush, clashes: Clashes | None) -> None:
    if clashes:
        draw_marks(brush.painter, brush.viewport.to_pixels(clashes.points), clashes.are_crossings)


def draw_marks(painter: QPainter, pixels: Floats, are_crossings: bool) -> None:
    """`pixels` is (n, k, 2). Crossings are dots. Blocks are rings, and the k of one block share a number."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    (draw_dots if are_crossings else draw_rings)(painter, np.pad(pixels, ((0, 0), (0, 0), (0, 1))))
    painter.restore()


def draw_dots(painter: QPainter, pixels: Floats) -> None:
    """One for each cell of a grid, which is coarse enough for the paper to show between them."""
    pixels, cell = pixels.reshape(-1, 3), DOT
    while len(pixels := pixels[np.unique(pixels // cell, axis=0, return_index=True)[1]]) > MOST_DOTS:
        cell *= 2
    dots = QPolygonF(as_points(pixels))
    for colour, width in ((HALO, DOT + 2), (CLASH, DOT)):
        painter.setPen(QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        painter.drawPoints(dots)


def draw_rings(painter: QPainter, pixels: Floats) -> None:
    painter.setBrush(HALO)
    painter.setPen(QPen(CLASH, 2.4))
    for number, own in reversed(list(enumerate(pixels, 1))):
        for at in as_points(own):
            box = QRectF(at.x() - RING, at.y() - RING, 2 * RING, 2 * RING)
            painter.drawEllipse(box)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(number))
