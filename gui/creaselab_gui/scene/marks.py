"""How seams, supports and loads are drawn, on the pattern and in space. No two differ by colour alone."""

from __future__ import annotations

import numpy as np
import shapely
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from creaselab.editing.scene.entries import Address
from creaselab.editing.scene.marks import Mark, to_pattern
from creaselab.editing.scene.player import Player
from creaselab.editing.scene.scene_editor import SceneEditor
from creaselab.editing.scene.staging import Spot, StagedShot
from creaselab_gui.pattern.strokes import HAIRLINE, Brush, Stroke, pen_for
from creaselab_gui.theme import Theme
from creaselab_mesh.arrays import Floats

COLOUR_LINES = {"stitches": "U", "supports": "G", "loads": "C", "pins": "V"}
PITCH, MOST_GLYPHS, ARROW_PIXELS = 44, 12, 34
MOST_DOTS, HIDDEN_OPACITY = 300, 0.22
SIDEWAYS = 0.3
"""A load with less than this share in the picture's plane is drawn end on."""


def colour_of(mark: Mark, theme: Theme) -> str:
    letter = COLOUR_LINES.get(mark.address.key)
    return theme.lines[letter] if letter else theme.quiet


def polygon(pixels: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in pixels[:, :2].tolist()])


def spaced(pixels: Floats) -> Floats:
    """Places for glyphs along a line."""
    reaches = np.append(0, np.linalg.norm(np.diff(pixels, axis=0), axis=1).cumsum())
    count = int(np.clip(reaches[-1] // PITCH, 1, MOST_GLYPHS))
    stops = (np.arange(count) + 0.5) / count * reaches[-1]
    return np.column_stack([np.interp(stops, reaches, axis) for axis in pixels.T])


class MarkPainter:
    """Everything is in pixels."""

    def __init__(self, painter: QPainter, theme: Theme, mark: Mark, chosen: Address, halo: str) -> None:
        self._painter, self._theme, self._mark, self._halo = painter, theme, mark, halo
        self._colour, self._is_chosen = colour_of(mark, theme), mark.address == chosen
        self._is_seam = mark.address.key == "stitches"
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def line(self, pixels: Floats, width: float) -> None:
        painter, line = self._painter, polygon(pixels)
        if self._is_chosen:
            painter.setPen(pen_for(self._theme.highlight, Stroke(width + 7), 0.55))
            painter.drawPolyline(line)
        painter.setPen(pen_for(self._colour, Stroke(width), 0.55 if self._is_seam else 0.8))
        painter.drawPolyline(line)
        if self._is_seam:
            painter.setPen(pen_for(self._colour, Stroke(width + 5, (1.6, 7))))
            painter.drawPolyline(line)

    def ends(self, pixels: Floats) -> None:
        """A seam's dots meet, and so do its arrowheads."""
        if self._is_seam:
            way = pixels[-1] - pixels[-2]
            self._outlined()
            self._painter.drawEllipse(QPointF(*pixels[0].tolist()), 6.5, 6.5)
            self._head(pixels[-1], way / (np.linalg.norm(way) or 1), 16)

    def tie(self, one: Floats, other: Floats) -> None:
        self._painter.setPen(pen_for(self._colour, Stroke(1.3, (5, 4))))
        self._painter.drawPolyline(polygon(np.array([one, other])))

    def area(self, rings: list[Floats]) -> None:
        path, shade = QPainterPath(), QColor(self._colour)
        for ring in rings:
            path.addPolygon(polygon(ring))
        shade.setAlphaF(0.16)
        self._painter.fillPath(path, shade)
        if self._is_chosen:
            self._painter.strokePath(path, pen_for(self._theme.highlight, Stroke(7), 0.55))
        self._painter.strokePath(path, pen_for(self._colour, Stroke(1.5)))

    def dots(self, pixels: Floats) -> None:
        self._painter.setPen(
            pen_for(self._theme.highlight if self._is_chosen else self._colour, Stroke(4), 0.8)
        )
        self._painter.drawPoints(polygon(pixels))

    def glyphs(self, pixels: Floats, way: Floats | None, are_points: bool = False) -> None:
        """`way` is a load's: right, down and towards the viewer."""
        painter, key = self._painter, self._mark.address.key
        for at in pixels:
            centre = QPointF(*at.tolist())
            if are_points and self._is_chosen:
                painter.setPen(pen_for(self._theme.highlight, Stroke(26), 0.55))
                painter.drawPoint(centre)
            self._outlined()
            if key == "loads":
                self._arrow(at, np.array([0, 0, -1]) if way is None else way)
            elif key == "supports" and getattr(self._mark.table, "hold", "") == "clamped":
                painter.drawPolygon(polygon(at + 6.0 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])))
            elif key == "supports":
                if not isinstance(getattr(self._mark.table, "hold", ""), str):
                    painter.setPen(pen_for(self._colour, Stroke(2)))
                    painter.setBrush(QColor(self._halo))
                painter.drawPolygon(polygon(at + np.array([(0, -2), (7.5, 11), (-7.5, 11)])))
            elif are_points or key == "pins":
                painter.drawEllipse(centre, 5.5, 5.5)

    def label(self, at: Floats, towards: Floats) -> None:
        """Beside `at`, on the side of `towards`."""
        painter, text = self._painter, self._mark.name
        box = painter.fontMetrics().boundingRect(text).toRectF().adjusted(-5, -1, 5, 1)
        way = (
            (towards - at) / distance if (distance := np.linalg.norm(towards - at)) > 1 else np.array([0, 1])
        )
        box.moveCenter(QPointF(*(at + way * (box.width() / 2 + 14, box.height() / 2 + 14)).tolist()))
        painter.setPen(pen_for(self._colour, Stroke(1)))
        painter.setBrush(QColor(self._halo))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(QColor(self._theme.text))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _outlined(self) -> None:
        self._painter.setPen(pen_for(self._halo, Stroke(1.3)))
        self._painter.setBrush(QColor(self._colour))

    def _head(self, tip: Floats, way: Floats, size: float) -> None:
        aside = np.array([-way[1], way[0]]) * 0.45
        self._painter.drawPolygon(polygon(tip + size * np.array([(0, 0), aside - way, -aside - way])))

    def _arrow(self, at: Floats, way: Floats) -> None:
        """Seen end on, it is a cross going away and a dot coming closer."""
        painter, across = self._painter, float(np.linalg.norm(way[:2]))
        if across < SIDEWAYS:
            painter.drawEllipse(QPointF(*at.tolist()), 7.5, 7.5)
            painter.setPen(pen_for(self._halo, Stroke(1.8 if way[2] < 0 else 5)))
            for corner in np.array([(3, 3), (3, -3)]) * (1 if way[2] < 0 else 0.01):
                painter.drawPolyline(polygon(np.array([at - corner, at + corner])))
            return
        self._head(at, way[:2] / across, 12)
        painter.setPen(pen_for(self._colour, Stroke(2.2)))
        painter.drawPolyline(polygon(at - np.outer([8 / across, ARROW_PIXELS], way[:2])))


def draw_on_pattern(brush: Brush, scene: SceneEditor, player: Player) -> None:
    if not (sheet := scene.sheet):
        return
    if (edges := player.flat_edges) is not None:
        brush.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        brush.segments(to_pattern(sheet, edges), brush.theme.quiet, HAIRLINE, 0.6)

    def pixels_of(points: Floats) -> Floats:
        return brush.viewport.to_pixels(to_pattern(sheet, points))

    middle = pixels_of(sheet.box.mean(axis=0))
    for mark in scene.marks:
        paint = MarkPainter(brush.painter, brush.theme, mark, scene.chosen, brush.theme.paper)
        way = None if mark.direction is None else mark.direction * (1, -1, 1)
        runs = [pixels_of(trace.points) for _, trace in mark.traces]
        if mark.address == scene.chosen and len(runs) == 2 and mark.address.key == "stitches":
            dimensions = mark.traces[0][1].dimensions
            for end in () if dimensions == 2 else (0, -1) if dimensions else range(len(runs[0])):
                paint.tie(runs[0][end], runs[1][end])
        for (_, trace), pixels in zip(mark.traces, runs, strict=True):
            if trace.dimensions == 2:
                rings = shapely.get_rings(shapely.get_parts(trace.geometry))
                paint.area([pixels_of(shapely.get_coordinates(ring)) for ring in rings])
                places = pixels_of(shapely.get_coordinates(trace.geometry.representative_point()))
            elif trace.dimensions:
                paint.line(pixels, 5)
                paint.ends(pixels)
                places = spaced(pixels)
            else:
                places = pixels
            paint.glyphs(places, way, not trace.dimensions)
            if mark.address == scene.chosen or mark.address.key == "stitches":
                paint.label(places[len(places) // 2], middle)


def draw_in_space(painter: QPainter, theme: Theme, shot: StagedShot, spot: Spot, chosen: Address) -> None:
    """What the model hides is drawn faintly."""
    paint, pixels = (
        MarkPainter(painter, theme, spot.mark, chosen, theme.field),
        shot.camera.project(spot.positions),
    )
    way = None if spot.mark.direction is None else shot.camera.axes @ spot.mark.direction
    is_line, are_points = spot.is_line and len(pixels) > 1, not spot.mark.traces[0][1].dimensions
    if is_line:
        places, tested = spaced(pixels), (pixels[1:] + pixels[:-1]) / 2
    elif are_points:
        places, tested = pixels, pixels[:0]
    else:
        tested = pixels[:: 1 + len(pixels) // MOST_DOTS]
        places = tested[[np.linalg.norm(tested - tested.mean(axis=0), axis=1).argmin()]]
    hidden, hidden_places = np.split(shot.hides(np.concatenate([tested, places])), [len(tested)])
    for is_hidden in (True, False):
        painter.setOpacity(HIDDEN_OPACITY if is_hidden else 1)
        if is_line:
            changes = np.flatnonzero(np.diff(hidden == is_hidden, prepend=False, append=False))
            for first, last in changes.reshape(-1, 2).tolist():
                paint.line(pixels[first : last + 1], 2.5)
        elif not are_points and (spot.mark.address.key != "stitches" or spot.mark.address == chosen):
            paint.dots(tested[hidden == is_hidden])
        paint.glyphs(places[hidden_places == is_hidden, :2], way, are_points)
