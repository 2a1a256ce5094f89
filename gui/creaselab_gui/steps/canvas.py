"""The model as it lies after the chosen step, for the pointer to fold; and the marks on the pattern."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from creaselab.editing.sequence.hand import Hand
from creaselab.editing.sequence.recorder import Recorder
from creaselab.editing.sequence.survey import Picture
from creaselab.flat.panels import INK
from creaselab.render.view import hexadecimal
from creaselab_gui.fold.viewport import pixel_of
from creaselab_gui.pattern.layers import AID, HIGHLIGHT, draw_snap_mark, path_of
from creaselab_gui.pattern.strokes import Brush, Stroke
from creaselab_gui.pattern.view import PICK_PIXELS, WHEEL_NOTCH, ZOOM_STEP
from creaselab_gui.pattern.viewport import Viewport
from creaselab_gui.theme import LIGHT, current_theme
from creaselab_mesh.arrays import Floats

EDGE_WIDTH, CREASE_WIDTH, CREASE_OPACITY = 1.5, 0.9, 0.5
VALLEY, MOUNTAIN, HALO = Stroke(2.2, (9, 5)), Stroke(2.2, (12, 4, 2, 4, 2, 4)), Stroke(4.5)
LIFTED_TINT, LANDED_TINT = 0.6, 0.25
ROOM = 0.86
"""The share of the view that the model takes, which leaves some for the flaps that fold out."""
KEYS = {Qt.Key.Key_V: "valley", Qt.Key.Key_M: "mountain"}


class StepCanvas(QWidget):
    """The wheel zooms, a drag with the middle button pans, and the right button drops the picks."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder = recorder
        self._picture: Picture | None = None
        self._chosen: Viewport | None = None
        self._pan_from: Floats | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(240, 140)
        self.setAccessibleName("Model after the chosen step")

    @property
    def viewport(self) -> Viewport:
        size = self.width(), self.height()
        if self._chosen:
            return replace(self._chosen, size=size)
        fitted = Viewport.around(self._picture.box if self._picture else np.eye(2), size)
        return replace(fitted, scale=ROOM * fitted.scale)

    def refresh(self) -> None:
        if (picture := self._recorder.picture) is not self._picture:
            self._picture, self._chosen = picture, None
        self.setCursor(Qt.CursorShape.CrossCursor if self._recorder.hand else Qt.CursorShape.ArrowCursor)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            brush = Brush(painter, self.viewport, current_theme())
            painter.fillRect(self.rect(), QColor(brush.theme.field))
            if self._picture:
                draw_picture(brush, self._picture)
            if hand := self._recorder.hand:
                self._draw_hand(replace(brush, theme=LIGHT), hand)  # The paper keeps its colours in the dark.

    def _draw_hand(self, brush: Brush, hand: Hand) -> None:
        theme, trial, ink = brush.theme, self._recorder.trial, hexadecimal(INK)
        if trial:
            _tint(brush, trial.lifted, theme.highlight, LIFTED_TINT)
            _tint(brush, trial.landed, theme.accent, LANDED_TINT)
            for ring in trial.landed:
                brush.segments(np.stack([ring[:-1], ring[1:]], axis=1), current_theme().accent, Stroke(1.5))
        brush.segments(hand.held_lines, theme.highlight, HIGHLIGHT, 0.8)
        if (line := hand.line) is not None:
            stroke = MOUNTAIN if self._recorder.manner.technique in ("mountain", "inside reverse") else VALLEY
            brush.segments(line, theme.paper, HALO, 0.7)
            brush.segments(line, theme.fault if trial and trial.refusal else ink, stroke)
        if hand.tool == "bring" and hand.picks and hand.hover:
            brush.segments([hand.picks[0].point, hand.hover.point], theme.quiet, AID)
        brush.dots([pick.point for pick in hand.picks], 4, theme.highlight, ink)
        if hand.hover:
            draw_snap_mark(brush, hand.hover.point, hand.hover.kind)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            hand = self._recorder.hand  # These keys are the pattern's, unless the pointer was here last.
            is_own = event.key() in KEYS or (event.key() == Qt.Key.Key_Escape and hand and hand.picks)
            event.setAccepted(bool(is_own) and not event.modifiers())
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._recorder.let_go()
        elif technique := next((name for key, name in KEYS.items() if key == event.key()), None):
            self._recorder.set_manner(technique=technique)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._recorder.press(*self._pointer(event))
        elif event.button() == Qt.MouseButton.MiddleButton:
            self._pan_from = pixel_of(event)
        else:
            self._recorder.let_go()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pan_from is not None:
            step, self._pan_from = pixel_of(event) - self._pan_from, pixel_of(event)
            self._chosen = self.viewport.panned(*step.tolist())
            self.update()
            return
        if not isinstance(QApplication.focusWidget(), QLineEdit):  # Someone who is typing keeps the focus.
            self.setFocus()
        self._recorder.move(*self._pointer(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_from = None
        if event.button() == Qt.MouseButton.LeftButton:
            self._recorder.release(*self._pointer(event))

    def leaveEvent(self, event: QEvent) -> None:
        self._recorder.leave()

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor, size = (
            ZOOM_STEP ** (event.angleDelta().y() / WHEEL_NOTCH),
            self._recorder.editor.design.pattern.size,
        )
        self._chosen = self.viewport.zoomed(factor, pixel_of(event), size)
        self.update()

    def _pointer(self, event: QMouseEvent) -> tuple[Floats, float, bool]:
        viewport, is_free = self.viewport, event.modifiers() & Qt.KeyboardModifier.ControlModifier
        return viewport.to_sheet(pixel_of(event)), PICK_PIXELS / viewport.scale, not is_free


def draw_picture(brush: Brush, picture: Picture, pen: float = 1.0) -> None:
    brush.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for rings, colour in picture.fills:
        brush.painter.fillPath(path_of(brush, rings), QColor(*colour))
    brush.segments(picture.creases, hexadecimal(INK), Stroke(pen * CREASE_WIDTH), CREASE_OPACITY)
    brush.segments(picture.edges, hexadecimal(INK), Stroke(pen * EDGE_WIDTH))


def draw_on_pattern(recorder: Recorder, brush: Brush) -> None:
    """The creases that the pointer's fold would make; or those set aside; or else the chosen step's."""
    if not recorder.is_open:
        return
    theme, trial = brush.theme, recorder.trial
    brush.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if trial:
        brush.segments(trial.creases, theme.highlight, HIGHLIGHT, 0.5)
        brush.segments(trial.creases, theme.text, AID)
    elif recorder.groups or not recorder.editor.selection:
        for move in recorder.groups or recorder.marked:
            letter = "F" if not move.angle else "V" if move.angle > 0 else "M"
            brush.segments(move.segments, theme.lines[letter], Stroke(9), 0.3)


def _tint(brush: Brush, rings: list[Floats], colour: str, opacity: float) -> None:
    shade = QColor(colour)
    shade.setAlphaF(opacity)
    brush.painter.fillPath(path_of(brush, rings), shade)
