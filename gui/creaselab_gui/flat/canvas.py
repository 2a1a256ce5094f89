"""Shows a side of the flat model, and marks its conflict on the pattern."""

from __future__ import annotations

import numpy as np
import shapely
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from creaselab.editing.flat_controls import FlatControls, FlatPicture
from creaselab.flat.pictures import polygons_in
from creaselab.render.view import hexadecimal
from creaselab_gui.pattern.layers import HIGHLIGHT, lines_in, path_of
from creaselab_gui.pattern.strokes import Brush, Stroke, pen_for
from creaselab_gui.pattern.view import WHEEL_NOTCH, ZOOM_STEP
from creaselab_gui.pattern.viewport import Viewport
from creaselab_gui.theme import current_theme
from creaselab_mesh.arrays import Floats
from creaselab_mesh.pen import part_of

PEN_SCALE = 0.8
STALE_VEIL, CONFLICT_TINT = 0.65, 0.3
RING_PIXELS = 16


class FlatCanvas(QWidget):
    """The wheel zooms, a drag pans, and a double click shows the whole model again."""

    def __init__(self, controls: FlatControls) -> None:
        super().__init__()
        self._controls = controls
        self._picture: FlatPicture | None = None
        self._is_stale = False
        self._fills: list[tuple[list[Floats], QColor]] = []
        self._chosen: Viewport | None = None
        self._pan_from = QPointF()
        self.setMinimumSize(240, 200)
        self.setAccessibleName("Flat-folded model")

    @property
    def viewport(self) -> Viewport:
        size = self.width(), self.height()
        if self._chosen:
            return Viewport(self._chosen.centre, self._chosen.scale, size)
        return Viewport.around(np.vstack([ring for rings, _ in self._fills for ring in rings]), size)

    def refresh(self) -> None:
        before, picture, is_stale = self._picture, self._controls.picture, self._controls.is_stale
        if (picture, is_stale) == (before, self._is_stale):
            return
        self._picture, self._is_stale = picture, is_stale
        if not (before and picture and before.model.design is picture.model.design) or (
            (before.side == "back") != (picture.side == "back")
        ):
            self._chosen = None
        self._fills = [
            (list(map(shapely.get_coordinates, shapely.get_rings(polygons))), QColor(*fill.colour))
            for fill in (picture.panel.fills if picture else ())
            if (polygons := polygons_in(fill))
        ]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = current_theme()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), desk := QColor(theme.field))
            if not (self._picture and self._fills):
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            brush = Brush(painter, self.viewport, theme)
            for rings, colour in self._fills:
                painter.fillPath(path_of(brush, rings), colour)
            for lines in self._picture.panel.lines:
                brush.segments(lines.segments, hexadecimal(lines.colour), Stroke(PEN_SCALE * lines.width))
            if self._is_stale:
                desk.setAlphaF(STALE_VEIL)
                painter.fillRect(self.rect(), desk)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._picture and self._fills:
            factor, size = (
                ZOOM_STEP ** (event.angleDelta().y() / WHEEL_NOTCH),
                self._picture.model.design.pattern.size,
            )
            self._look(self.viewport.zoomed(factor, (event.position().x(), event.position().y()), size))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pan_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        step, self._pan_from = event.position() - self._pan_from, event.position()
        if self._fills:
            self._look(self.viewport.panned(step.x(), step.y()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._look(None)

    def _look(self, viewport: Viewport | None) -> None:
        self._chosen = viewport
        self.update()


def draw_conflict(controls: FlatControls, brush: Brush) -> None:
    """On the pattern: the faces tinted, the creases underlined, and a ring round the place."""
    theme, painter, place = brush.theme, brush.painter, controls.refused_at
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if (model := controls.model) and (conflict := model.conflict):
        pattern, tint, place = model.design.pattern, QColor(theme.fault), place or conflict.position
        tint.setAlphaF(CONFLICT_TINT)
        painter.fillPath(
            path_of(brush, [pattern.vertices[pattern.faces[face]] for face in conflict.faces]), tint
        )
        creases = part_of(lines_in(pattern), np.isin(np.arange(len(pattern.edges)), conflict.creases))
        brush.segments(creases.segments, theme.highlight, HIGHLIGHT)
        brush.lines(creases)
    if place:
        painter.setPen(pen_for(theme.fault, Stroke(2.5)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(*brush.viewport.to_pixels(place).tolist()), RING_PIXELS, RING_PIXELS)
