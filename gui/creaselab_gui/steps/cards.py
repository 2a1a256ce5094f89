"""The timeline's row of cards: the flat sheet, and then the model after each step."""

from __future__ import annotations

from html import escape

from PySide6.QtCore import (
    QAbstractItemModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QSize,
    Qt,
)
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QLineEdit,
    QListWidget,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from creaselab.editing.sequence.recorder import Recorder
from creaselab.editing.sequence.survey import Picture
from creaselab.editing.wording import sentence
from creaselab_gui.pattern.strokes import Brush, Stroke, pen_for
from creaselab_gui.pattern.viewport import Viewport
from creaselab_gui.steps.canvas import draw_picture
from creaselab_gui.theme import current_theme

Index = QModelIndex | QPersistentModelIndex
PICTURE, INSET, CAPTION_LETTERS, CAPTION_LINES, TYPED_LETTERS = QSize(72, 60), 5, 19, 2, 56
THIN_PEN = 0.45
Key = Qt.Key
OWN_KEYS = (Key.Key_Delete, Key.Key_Backspace, Key.Key_Return, Key.Key_Enter, Key.Key_Space)


class Cards(QListWidget):
    """Row n is the model after n steps. A drag moves a step, and a double click renames it."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self.recorder = recorder
        self._shown: tuple[object, ...] = ()
        self._pictures: dict[int, tuple[Picture, QPixmap]] = {}
        self._held: tuple[int, QPoint] | None = None
        self._gap: int | None = None
        """The row before which the held card would go."""
        metrics = self.fontMetrics()
        caption = QSize(CAPTION_LETTERS * metrics.averageCharWidth(), CAPTION_LINES * metrics.lineSpacing())
        self.card_size = caption + QSize(4 * INSET, PICTURE.height() + 3 * INSET)
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setHorizontalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setEditTriggers(QListWidget.EditTrigger.DoubleClicked)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFixedHeight(self.card_size.height() + self.horizontalScrollBar().sizeHint().height())
        self.viewport().setAutoFillBackground(False)
        self.setItemDelegate(CardPainter(self))
        self.setAccessibleName("Steps")
        self.currentRowChanged.connect(recorder.choose)

    def refresh(self) -> None:
        recorder, steps = self.recorder, self.recorder.editor.design.steps
        shown = steps, recorder.survey, len(recorder.survey.pictures), recorder.chosen, recorder.fault
        if shown == self._shown:
            return
        self._shown = shown
        self.blockSignals(True)
        while self.count() > len(steps) + 1:
            self._pictures.pop(self.count() - 1, None)
            self.takeItem(self.count() - 1)
        self.addItems([""] * (len(steps) + 1 - self.count()))
        for row, caption in enumerate(["The flat sheet", *(step.caption for step in steps)]):
            item, fault = self.item(row), recorder.fault
            cause = f"<p><b>{escape(sentence(fault.cause))}</b></p>" if fault and fault.number == row else ""
            item.setText(caption)
            item.setToolTip(f"<p>{escape(caption)}</p>{cause}")
            if row:
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        self.doItemsLayout()
        self.setCurrentRow(recorder.chosen)
        self.blockSignals(False)

    def rename(self) -> None:
        if self.currentRow() > 0 and self.state() != QListWidget.State.EditingState:
            self.setFocus()
            self.editItem(self.currentItem())

    def picture(self, row: int) -> QPixmap | None:
        if not (picture := self.recorder.picture_after(row)):
            return None
        if row not in self._pictures or self._pictures[row][0] is not picture:
            pixmap = QPixmap(PICTURE * self.devicePixelRatioF())
            pixmap.setDevicePixelRatio(self.devicePixelRatioF())
            pixmap.fill(Qt.GlobalColor.transparent)
            viewport = Viewport.around(picture.box, (PICTURE.width(), PICTURE.height()))
            with QPainter(pixmap) as painter:
                draw_picture(Brush(painter, viewport, current_theme()), picture, THIN_PEN)
            self._pictures[row] = picture, pixmap
        return self._pictures[row][1]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scrollTo(self.currentIndex())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._gap is not None:
            before = self.visualItemRect(self.item(self._gap - 1))
            with QPainter(self.viewport()) as painter:
                painter.setPen(pen_for(current_theme().accent, Stroke(4)))
                painter.drawLine(before.topRight(), before.bottomRight())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(event.key() in OWN_KEYS and not event.modifiers())  # Not the pattern's.
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.state() == QListWidget.State.EditingState:  # The box passes its Enter on.
            return
        if event.key() in (Key.Key_Delete, Key.Key_Backspace):
            self.recorder.delete()
        elif event.key() in (Key.Key_Return, Key.Key_Enter):
            self.rename()
        elif event.key() == Key.Key_Space:
            self.recorder.toggle_play()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self.indexAt(at := event.position().toPoint()).row()) >= 0:
            super().mousePressEvent(event)
            self.recorder.choose(row)  # It may be the current row, and still have to end the playing.
            self._held = (row, at) if row and event.button() == Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, bar = event.position().toPoint(), self.horizontalScrollBar()
        if self._held and (
            self._gap or (at - self._held[1]).manhattanLength() > QApplication.startDragDistance()
        ):
            bar.setValue(
                bar.value()
                + min(at.x() - PICTURE.width(), 0)
                + max(at.x() + PICTURE.width() - self.width(), 0)
            )
            self._gap = min(max(round((at.x() + bar.value()) / self.card_size.width()), 1), self.count())
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, gap, self._held, self._gap = self._held, self._gap, None, None
        if held and gap:
            self.recorder.move_to(gap - (gap > held[0]))
            self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar = self.horizontalScrollBar()
        bar.setValue(bar.value() - event.angleDelta().x() - event.angleDelta().y())


class CardPainter(QStyledItemDelegate):
    def __init__(self, cards: Cards) -> None:
        super().__init__(cards)
        self._cards = cards

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._cards.card_size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cards, row, theme = self._cards, index.row(), current_theme()
        fault, is_chosen = cards.recorder.fault, row == cards.recorder.chosen
        fails, card = bool(fault and fault.number == row), cards.visualRect(index).adjusted(INSET, 1, -1, -2)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        edge = theme.fault if fails else theme.accent if is_chosen else theme.rule
        painter.setPen(pen_for(edge, Stroke(2 if is_chosen else 1)))
        painter.setBrush(QColor(theme.alarm if fails else theme.tint if is_chosen else theme.field))
        painter.drawRoundedRect(card, INSET, INSET)
        inside, middle = card.adjusted(INSET, INSET, -INSET, 0), Qt.AlignmentFlag.AlignHCenter
        painter.setOpacity(0.5 if fault and row > fault.number else 1)
        if picture := cards.picture(row):
            painter.drawPixmap(inside.center().x() - PICTURE.width() // 2, inside.top(), picture)
        painter.setPen(QColor(theme.text if row else theme.quiet))
        for number, line in enumerate(self._wrapped(index.data(), inside.width())):
            down = PICTURE.height() + number * cards.fontMetrics().lineSpacing()
            painter.drawText(inside.adjusted(0, down, 0, 0), middle, line)
        font = painter.font()
        font.setBold(True)
        painter.setFont(font)
        painter.drawText(inside, Qt.AlignmentFlag.AlignLeft, str(row or ""))
        if fails:
            painter.setPen(QColor(theme.fault))
            words = ("!", Qt.AlignmentFlag.AlignRight) if picture else ("\nCan't be folded", middle)
            painter.drawText(inside, words[1], words[0])
        painter.restore()

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        """Wider than the card, so that a whole sentence shows."""
        cards, card = self._cards, self._cards.visualRect(index)
        width = min(TYPED_LETTERS * cards.fontMetrics().averageCharWidth(), cards.width())
        left, top = max(min(card.left(), cards.width() - width), 0), card.top() + PICTURE.height() + INSET
        editor.setGeometry(QRect(left, top, width, card.bottom() - top))

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        if not editor.isModified():
            editor.setStyleSheet("border: 2px solid palette(highlight); border-radius: 4px; padding: 2px;")
            editor.setText(index.data())
            editor.selectAll()

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        if editor.isModified():
            self._cards.recorder.rename(index.row(), editor.text())

    def _wrapped(self, text: str, width: int) -> list[str]:
        metrics, words, lines = self._cards.fontMetrics(), text.split(), list[str]()
        while words and len(lines) < CAPTION_LINES - 1:
            line = words.pop(0)
            while words and metrics.horizontalAdvance(f"{line} {words[0]}") <= width:
                line += f" {words.pop(0)}"
            lines.append(line)
        return [
            metrics.elidedText(line, Qt.TextElideMode.ElideRight, width) for line in (*lines, " ".join(words))
        ]
