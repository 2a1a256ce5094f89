"""The run's curve. A click or a drag goes to the nearest of its points."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from creaselab.editing.scene.curves import Curve, ticks_between
from creaselab.editing.scene.player import Player
from creaselab.scenes.pictures import in_units
from creaselab_gui.fold.viewport import pixel_of
from creaselab_gui.pattern.strokes import Stroke, pen_for
from creaselab_gui.scene.marks import polygon
from creaselab_gui.theme import Theme, current_theme
from creaselab_mesh.arrays import Floats

PADDING, STATE_RADIUS = 0.06, 6.0
HEIGHT_WEIGHT = 0.05
"""How much the height of the pointer counts, on a curve that never doubles back."""
LEVEL = 1e-9
"""Values that differ by less than this share are drawn as one."""
STEP_KEYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
Align = Qt.AlignmentFlag


class Plot(QWidget):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self.setMinimumHeight(130)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Curve")

    def to_pixels(self, points: Floats) -> Floats:
        (low, high), frame = self._bounds, self._frame
        shares = (points - low) / (high - low)
        return np.asarray(shares * (frame.width(), -frame.height()) + (frame.left(), frame.bottom()))

    @property
    def _earlier(self) -> Curve | None:
        curve, earlier = self._player.curve, self._player.earlier
        return earlier if earlier and (not curve or curve.axes == earlier.axes) else None

    @property
    def _bounds(self) -> Floats:
        curves = filter(None, [self._player.curve, self._earlier])
        points = np.concatenate([part for curve in curves for part in (curve.points, curve.states)])
        points = np.where(np.isfinite(points), points, 0)
        low, high = points.min(axis=0), points.max(axis=0)
        sizes = np.maximum(abs(low), abs(high))
        spans = np.where(high - low > LEVEL * sizes, high - low, np.where(sizes > 0, sizes, 1))
        return np.array([low - PADDING * spans, high + PADDING * spans])

    @property
    def _frame(self) -> QRectF:
        line = self.fontMetrics().height()
        return QRectF(self.rect()).adjusted(3.4 * line, 1.6 * line, -line, -2.5 * line)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, curve, earlier = current_theme(), self._player.curve, self._earlier
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.field))
            if not (framed := curve or earlier):
                painter.setPen(QColor(theme.quiet))
                painter.drawText(
                    self.rect(), Align.AlignCenter, "A run with a load or a motion is plotted here."
                )
                return
            self._draw_axes(painter, theme, framed)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            keys = []
            if earlier:
                painter.setPen(pen_for(theme.quiet, Stroke(1.2), 0.6))
                painter.drawPolyline(
                    polygon(self.to_pixels(earlier.points[np.isfinite(earlier.points[:, 1])]))
                )
                keys.append(("\N{EM DASH} run before", theme.quiet))
            if curve:
                keys += self._draw_curve(painter, theme, curve)
            band = QRectF(0, 2, self._frame.right(), self._frame.top())
            for text, colour in keys:
                painter.setPen(QColor(colour))
                painter.drawText(band, Align.AlignRight, text)
                band.setRight(band.right() - painter.fontMetrics().horizontalAdvance(text) - 12)

    def _draw_axes(self, painter: QPainter, theme: Theme, curve: Curve) -> None:
        frame, bounds, line = self._frame, self._bounds, self.fontMetrics().height()
        for number, axis in enumerate(curve.axes):
            size, label = in_units(*axis, bounds[:, number])
            for tick in ticks_between(*bounds[:, number]).tolist():
                at = float(self.to_pixels(np.array([tick, tick]))[number])
                painter.setPen(QColor(theme.grid if tick else theme.quiet))
                if number:
                    painter.drawLine(QPointF(frame.left(), at), QPointF(frame.right(), at))
                    box, side = QRectF(0, at - line / 2, frame.left() - 5, line), Align.AlignRight
                else:
                    painter.drawLine(QPointF(at, frame.top()), QPointF(at, frame.bottom()))
                    box, side = QRectF(at - 40, frame.bottom() + 2, 80, line), Align.AlignHCenter
                painter.setPen(QColor(theme.quiet))
                painter.drawText(box, side, f"{tick / size + 0.0:.5g}")
            painter.setPen(QColor(theme.text))
            if number:
                painter.drawText(QRectF(8, 2, frame.width(), line), Align.AlignLeft, label)
            else:
                box = QRectF(frame.left(), frame.bottom() + line + 3, frame.width(), line)
                painter.drawText(box, Align.AlignHCenter, label)

    def _draw_curve(self, painter: QPainter, theme: Theme, curve: Curve) -> list[tuple[str, str]]:
        """Gives the words and colours of its key."""
        player, pixels, jumps = self._player, self.to_pixels(curve.points), dict(curve.jumps)
        is_known, keys = np.isfinite(pixels[:, 1]), []
        for end in (np.flatnonzero(is_known[1:] & is_known[:-1]) + 1).tolist():
            dashes = (1.5, 3) if end in jumps else () if curve.stable[end - 1 : end + 1].any() else (5, 3)
            colour = theme.fault if end in jumps else theme.accent
            painter.setPen(pen_for(colour, Stroke(2, dashes), 0.4 if player.is_stale else 1))
            painter.drawPolyline(polygon(pixels[end - 1 : end + 1]))
        if not curve.stable.all():
            keys.append(("- - unstable", theme.accent))
        painter.setPen(pen_for(theme.field, Stroke(1)))
        painter.setBrush(QColor(theme.fault))
        for end in jumps:
            painter.drawPolygon(polygon(pixels[end] + 6.0 * np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])))
        if jumps:
            keys.append((f"\N{BLACK DIAMOND} {' or '.join(dict.fromkeys(jumps.values()))}", theme.fault))
        painter.setPen(pen_for(theme.lines["C"], Stroke(2.4)))
        for number, (x, y) in enumerate(self.to_pixels(curve.states).tolist()):
            painter.setBrush(QColor(theme.highlight if number == player.state else theme.field))
            painter.drawEllipse(QPointF(x, y), STATE_RADIUS, STATE_RADIUS)
        if len(curve.states):
            keys.append(("\N{WHITE CIRCLE} stable state", theme.lines["C"]))
        if player.shows_run and player.finding is None:
            painter.setPen(pen_for(theme.text, Stroke(1.5)))
            painter.setBrush(QColor(theme.highlight))
            for x, y in pixels[is_known & (curve.frames == player.number)].tolist():
                painter.drawEllipse(QPointF(x, y), 5, 5)
        return keys

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if curve := self._player.curve:
            gaps = np.linalg.norm(self.to_pixels(curve.states) - pixel_of(event), axis=1)
            if gaps.min(initial=np.inf) <= STATE_RADIUS + 2:
                self._player.show_state(int(gaps.argmin()))
            else:
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if curve := self._player.curve:
            offsets = np.nan_to_num(self.to_pixels(curve.points) - pixel_of(event))
            is_function = (np.diff(curve.points[:, 0]) >= 0).all()
            gaps = np.linalg.norm(offsets * (1, HEIGHT_WEIGHT if is_function else 1), axis=1)
            self._player.go_to(int(curve.frames[gaps.argmin()]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := next((step for key, step in STEP_KEYS.items() if key == event.key()), 0):
            self._player.go_to(self._player.number + step)
        else:
            super().keyPressEvent(event)
