"""What the pattern view draws, from the bottom up."""

from __future__ import annotations

from collections.abc import Iterable

import pyqtgraph
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from creaselab.editing.editor import Editor
from creaselab.tracing import Tracing
from creaselab_gui.pattern.outline import outline_of
from creaselab_gui.pattern.strokes import HAIRLINE, MOST_WIDE_LINES, Brush, Stroke, pen_for
from creaselab_mesh.arrays import Floats
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.pen import GUIDE, Pen

HIGHLIGHT, AID, AXIS = Stroke(6), Stroke(1, (4, 3)), Stroke(1.2, (16, 4, 3, 4))
AXIS_REACH = 0.75
"""Of the sheet's size, from the centre of symmetry."""
MOST_FULL_MARKS = 400
"""More fault marks than this are drawn as small squares."""
FINEST_GRID_PIXELS = 4
SQUARE = [(-5, -5), (5, -5), (5, 5), (-5, 5), (-5, -5)]
# Each is a list of polylines, in pixels from the point.
SNAP_MARKS = {
    "vertex": [SQUARE],
    "crossing": [[(-5, -5), (5, 5)], [(-5, 5), (5, -5)]],
    "midpoint": [[(0, -7), (6, 4), (-6, 4), (0, -7)]],
    "grid": [[(-7, 0), (7, 0)], [(0, -7), (0, 7)]],
    "angle": [[(0, -7), (7, 0), (0, 7), (-7, 0), (0, -7)]],
    "line": [[(-5, -5), (5, -5), (-5, 5), (5, 5), (-5, -5)]],
}


class SheetLayers:
    """All that stays still while the pointer moves."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._outline = outline_of(editor.design.pattern)
        self._pattern: Pattern | None = None
        self._lines: Drawing
        self._image: tuple[bytes, QImage] = (b"", QImage())

    def sources(self) -> tuple[object, ...]:
        """The picture is the same for as long as these are."""
        editor = self._editor
        return (editor.design, editor.snap, editor.symmetry, editor.selection)

    def draw(self, brush: Brush) -> None:
        editor, design, theme, painter = self._editor, self._editor.design, brush.theme, brush.painter
        self._follow(design.pattern)
        painter.fillRect(0, 0, *brush.viewport.size, QColor(theme.desk))
        painter.fillPath(path_of(brush, self._outline.rings), QColor(theme.paper))
        if design._tracing:
            self._draw_tracing(brush, design._tracing)
        self._draw_rigid_faces(brush)
        if brush.viewport.scale * design.pattern.size >= FINEST_GRID_PIXELS * editor.snap.divisions:
            brush.segments(editor.snapper.grid_segments(), theme.grid, HAIRLINE)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw_lines(brush)
        if editor.symmetry:
            brush.segments(editor.symmetry.axes(AXIS_REACH * design.pattern.size), theme.quiet, AXIS)
            brush.dots(editor.symmetry.centre, 3, theme.paper, theme.quiet)
        for x, y in brush.visible([pin.point for pin in design.pins]).tolist():
            painter.setPen(pen_for(theme.text, Stroke(1.5)))
            painter.setBrush(QColor(theme.highlight))
            painter.drawLine(QPointF(x, y), QPointF(x + 4, y - 10))
            painter.drawEllipse(QPointF(x + 5, y - 12), 4, 4)

    def _follow(self, pattern: Pattern) -> None:
        if pattern is self._pattern:
            return
        self._pattern, self._lines = pattern, lines_in(pattern)
        self._outline = outline_of(pattern, self._outline)

    def _draw_lines(self, brush: Brush) -> None:
        """The highlight goes under the lines, unless it is so crowded that it is drawn as hairlines."""
        editor = self._editor
        selected = brush.viewport.to_pixels(editor.sheet.lines(editor.selection).segments)
        crowded = brush.viewport.shows(selected).sum() > MOST_WIDE_LINES
        if not crowded:
            brush.pixel_segments(selected, brush.theme.selection, HIGHLIGHT)
        brush.lines(Pen(GUIDE).draw(editor.design.guides))
        brush.lines(self._lines, without="B")
        brush.lines(Pen("B").draw(self._outline.segments))
        if crowded:
            brush.pixel_segments(selected, brush.theme.highlight, HIGHLIGHT)

    def _draw_tracing(self, brush: Brush, tracing: Tracing) -> None:
        if tracing.image is not self._image[0]:
            self._image = (tracing.image, QImage.fromData(tracing.image))
        image, painter = self._image[1], brush.painter
        if image.isNull():
            return
        origin, right, down = brush.viewport.to_pixels(tracing.corners)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setOpacity(tracing.opacity)
        across, downwards = (right - origin) / image.width(), (down - origin) / image.height()
        painter.setTransform(QTransform(*across, *downwards, *origin), combine=True)
        painter.drawImage(0, 0, image)
        painter.restore()

    def _draw_rigid_faces(self, brush: Brush) -> None:
        pattern = self._editor.design.pattern
        shade = QColor(brush.theme.quiet)
        shade.setAlphaF(0.25)
        for face in {self._editor.snapper.face(point) for point in self._editor.design.rigid}:
            if face is not None:
                loop = pattern.face_vertices[pattern.face_starts[face] : pattern.face_starts[face + 1]]
                brush.painter.fillPath(path_of(brush, [pattern.vertices[loop]]), shade)


def draw_pointer_layers(brush: Brush, editor: Editor, spot: tuple[float, float] | None) -> None:
    theme, preview, hover, painter = brush.theme, editor.preview, editor.hover, brush.painter
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    brush.segments(preview.marked, theme.highlight, HIGHLIGHT, 0.55)
    if hover.line:
        brush.segments(hover.line, theme.highlight, HIGHLIGHT, 0.4)
    brush.lines(preview.others, opacity=0.35)
    brush.lines(preview.lines)
    brush.segments(preview.aids, theme.text, AID)
    brush.dots(preview.points, 3.5, theme.highlight, theme.text)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if hover.point:
        draw_snap_mark(brush, hover.point, hover.kind)
    if spot:
        painter.setPen(pen_for(theme.highlight, Stroke(3)))
        painter.drawEllipse(QPointF(*brush.viewport.to_pixels(spot).tolist()), 20, 20)


def draw_snap_mark(brush: Brush, point: tuple[float, float] | Floats, kind: str) -> None:
    at = brush.viewport.to_pixels(point)
    for pen in (pen_for(brush.theme.paper, Stroke(4)), pen_for(brush.theme.text, Stroke(1.5))):
        brush.painter.setPen(pen)
        for line in SNAP_MARKS.get(kind, ()):
            brush.painter.drawPolyline(QPolygonF([QPointF(x, y) for x, y in (at + line).tolist()]))


def draw_plain_pattern(brush: Brush, pattern: Pattern) -> None:
    """The paper and its lines, finely, for a thumbnail."""
    lines = lines_in(pattern)
    brush.painter.fillPath(path_of(brush, outline_of(pattern).rings), QColor(brush.theme.paper))
    for letter, colour in brush.theme.lines.items():
        brush.segments(lines.segments[lines.assignments == letter], colour, Stroke(0.8))


def lines_in(pattern: Pattern) -> Drawing:
    return Drawing(pattern.vertices.take(pattern.edges, axis=0), pattern.assignments, pattern.angles)


def path_of(brush: Brush, rings: Iterable[Floats]) -> QPainterPath:
    path = QPainterPath()
    for ring in rings:
        path.addPath(pyqtgraph.arrayToQPath(*brush.viewport.to_pixels(ring).T, finiteCheck=False))
    return path


def draw_faults(brush: Brush, points: Floats) -> None:
    pixels, painter, theme = brush.visible(points), brush.painter, brush.theme
    if not len(pixels):
        return
    if len(pixels) > MOST_FULL_MARKS:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(QColor(theme.fault), 4))
        painter.drawPoints(pyqtgraph.functions.arrayToQPolygonF(*pixels.T))
        return
    ratio = painter.device().devicePixelRatioF()
    mark = QImage(round(18 * ratio), round(18 * ratio), QImage.Format.Format_ARGB32_Premultiplied)
    mark.setDevicePixelRatio(ratio)
    mark.fill(0)
    with QPainter(mark) as stamp:
        stamp.setRenderHint(QPainter.RenderHint.Antialiasing)
        stamp.setPen(pen_for(theme.paper, Stroke(1.5)))
        stamp.setBrush(QColor(theme.fault))
        stamp.drawEllipse(QPointF(9, 9), 7.5, 7.5)
        stamp.setPen(pen_for(theme.paper, Stroke(2)))
        stamp.drawLine(QPointF(9, 5.5), QPointF(9, 9))
        stamp.drawPoint(QPointF(9, 12.5))
    for x, y in pixels.tolist():
        painter.drawImage(QPointF(x - 9, y - 9), mark)
