"""The posed model with its bones over it. It hands the pointer to the rigging's gestures."""

from __future__ import annotations

from contextlib import suppress
from operator import itemgetter

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from creaselab.editing.fold_gestures import Gesture
from creaselab.editing.rigs.paper import PaperRigging
from creaselab.editing.rigs.rigging import Rigging, Touch
from creaselab.render.camera import Camera
from creaselab_gui.fold import clashes, overlay
from creaselab_gui.fold.viewport import (
    BUTTONS,
    MODIFIERS,
    NOTCH,
    PROMPT_MARGIN,
    STILL_SECONDS,
    ZOOM_PER_NOTCH,
    pixel_of,
)
from creaselab_gui.pose.pictures import Drawn, MeshPictures, PaperPictures, Stage
from creaselab_mesh.arrays import Floats

BONE, CHOSEN, EDGING = QColor(245, 247, 250, 200), overlay.SELECTED, QColor(30, 34, 42, 220)
JOINT_RADIUS, BONE_WIDTH, SHOULDER = 5.0, 5.5, 0.2
ENDING_KEYS = (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter)
DELETING_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


class PoseView(QWidget):
    def __init__(self, rigging: Rigging, pictures: PaperPictures | MeshPictures) -> None:
        super().__init__()
        self.rigging, self.pictures = rigging, pictures
        self.drawn: Drawn | None = None
        """The picture on the screen."""
        self._paper = rigging if isinstance(rigging, PaperRigging) else None
        self._stage: Stage | None = None
        self._room, self._refining = (0.0, 0.0), False
        self._gesture: tuple[Qt.MouseButton, Gesture] | None = None
        self._pointer: QPointF | None = None
        self._still = QTimer(self, singleShot=True, interval=round(1000 * STILL_SECONDS))
        self._still.timeout.connect(rigging.wake)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(200, 160)
        self.setAccessibleName("Posed model")

    @property
    def is_finished(self) -> bool:
        return not self._stage or bool(self.drawn and self.drawn.is_fine and self.drawn.stage is self._stage)

    def fit_room(self) -> None:
        rigging = self.rigging
        room = float(self.width()), max(float(self.height() - self._prompt_height - self._legend_height), 1.0)
        if room != self._room:
            self._room = room
            rigging.orbit.resize(*room)
            if rigging.sight:
                rigging.orbit.frame(rigging.sight.positions)

    def refresh(self) -> None:
        rigging, base = self.rigging, self.palette().base().color()
        if not (rigging.sight and self.isVisible()):
            self._stage = None
            self.pictures.clear()
        else:
            size, background = (self.width(), self.height()), (base.red(), base.green(), base.blue())
            stage = Stage(rigging.sight, rigging.orbit.camera, size, background, self.devicePixelRatioF())
            if stage != self._stage:
                self._stage, self._refining = stage, False
                self.pictures.ask(stage, fine=False)
                self._still.start()
            elif rigging.is_settled and not (self._refining or rigging.steered or self._still.isActive()):
                # A draft that came late would cover the fine picture.
                self._refining = bool((latest := self.pictures.latest) and latest.stage is self._stage)
                if self._refining:
                    self.pictures.ask(self._stage, fine=True)
        self.drawn = self.pictures.latest
        is_placing = self._paper and self._paper.placing
        self.setCursor(Qt.CursorShape.CrossCursor if is_placing else Qt.CursorShape.ArrowCursor)
        self.update()

    @property
    def _prompt_height(self) -> int:
        return self.fontMetrics().height() + PROMPT_MARGIN

    @property
    def _legend_height(self) -> int:
        sight = self.rigging.sight
        return overlay.LEGEND_HEIGHT if sight and sight.paper and sight.paper[1].by_strain else 0

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing
            )
            painter.fillRect(self.rect(), self.palette().base())
            if not self.drawn:
                return
            stage, ink = self.drawn.stage, self.palette().text().color()
            painter.drawImage(QRectF(0, 0, *stage.size), self.drawn.image)
            clashes.draw_on_model(painter, stage.camera, self._paper.clashes if self._paper else None)
            self._draw_bones(painter, stage.camera)
            top = self.height() - self._prompt_height
            if stage.sight.paper and (height := self._legend_height):
                overlay.draw_legend(
                    painter, QRectF(0, top - height, self.width(), height), stage.sight.paper[0], ink
                )
            ink.setAlphaF(0.6)
            painter.setPen(ink)
            prompt = self.fontMetrics().elidedText(
                self.rigging.prompt, Qt.TextElideMode.ElideRight, self.width()
            )
            painter.drawText(self.rect().adjusted(0, top, 0, 0), Qt.AlignmentFlag.AlignHCenter, prompt)

    def _draw_bones(self, painter: QPainter, camera: Camera) -> None:
        rigging, paper = self.rigging, self._paper
        is_placing = bool(paper and paper.placing)
        draw_bones(painter, rigging, camera.project(rigging.joints().reshape(-1, 3)), with_heads=is_placing)
        if paper and paper.chain and len(places := paper.places([paper.chain.head])):
            (head,) = overlay.as_points(camera.project(places))
            painter.setBrush(overlay.HAND.lighter(150))
            if self._pointer:
                painter.drawPolygon(outline_of(QLineF(head, self._pointer)))
            painter.drawEllipse(head, JOINT_RADIUS, JOINT_RADIUS)

    def event(self, event: QEvent) -> bool:
        kinds = QEvent.Type
        if event.type() in (kinds.Hide, kinds.WindowDeactivate):  # The button's release may never come.
            self.end_gesture()
        if event.type() in (kinds.Show, kinds.Resize, kinds.PaletteChange, kinds.DevicePixelRatioChange):
            self.rigging.wake()
        if event.type() == kinds.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(event.key() in (*ENDING_KEYS, *DELETING_KEYS))  # Not the pattern's, for once.
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENDING_KEYS:
            self.end_gesture(keep=event.key() != Qt.Key.Key_Escape)
            if self._paper:
                self._paper.end_chain()
        elif event.key() in DELETING_KEYS and self._paper and not self._gesture:
            self._paper.delete()
        else:
            super().keyPressEvent(event)

    def end_gesture(self, keep: bool = False) -> None:
        if self._gesture:
            (_, gesture), self._gesture = self._gesture, None
            with suppress(StopIteration):
                gesture.send(None) if keep else gesture.close()
            self.rigging.wake()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.drawn and not self._gesture and event.button() in BUTTONS:
            held, stage = (
                {name for key, name in MODIFIERS.items() if event.modifiers() & key},
                self.drawn.stage,
            )
            touch = Touch(stage.sight, stage.camera, pixel_of(event), BUTTONS[event.button()], held)
            self._gesture = event.button(), self.rigging.gesture(touch)
            next(self._gesture[1])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if self._gesture:
            try:
                self._gesture[1].send(pixel_of(event))
            except StopIteration:
                self._gesture = None
        elif self._paper and self._paper.chain:
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if self._gesture and self._gesture[0] == event.button():
            self.end_gesture(keep=True)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.drawn and (notches := event.angleDelta().y() / NOTCH):
            size = float(np.linalg.norm(np.ptp(self.drawn.stage.sight.positions, axis=0))) or 1.0
            self.rigging.orbit.zoom(ZOOM_PER_NOTCH**notches, pixel_of(event), size)
            self.rigging.keep_view()


def draw_bones(painter: QPainter, rigging: Rigging, pixels: Floats, with_heads: bool = False) -> None:
    """`pixels` are of each head and tail in turn. The chosen bone is drawn over the others."""
    chosen, radius = rigging.chosen, JOINT_RADIUS if with_heads else JOINT_RADIUS / 2
    lines = [QLineF(*ends) for ends in pixels[:, :2].reshape(-1, 4).tolist()]
    bones = sorted(zip(lines, (bone is chosen for bone in rigging.bones), strict=False), key=itemgetter(1))
    painter.setPen(QPen(EDGING, 1.1, j=Qt.PenJoinStyle.RoundJoin))
    for line, is_chosen in bones:
        painter.setBrush(CHOSEN if is_chosen else BONE)
        painter.drawPolygon(outline_of(line))
        painter.drawEllipse(line.p1(), radius, radius)
    for line, is_chosen in bones:
        painter.setBrush(CHOSEN if is_chosen else overlay.HALO)
        painter.drawEllipse(line.p2(), JOINT_RADIUS, JOINT_RADIUS)


def outline_of(bone: QLineF) -> QPolygonF:
    """A kite that is widest near the head."""
    across = QLineF.fromPolar(min(BONE_WIDTH, SHOULDER * bone.length()), bone.angle() + 90).p2()
    shoulder = bone.pointAt(SHOULDER)
    return QPolygonF([bone.p1(), shoulder + across, bone.p2(), shoulder - across])
