"""The status bar: what to do next, what just happened, and where the pointer is."""

from __future__ import annotations

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from creaselab.editing.editor import Editor
from creaselab_gui.theme import current_theme

GAP = 18


class StatusLine(QWidget):
    """Painted, not laid out, since it changes with every move of the pointer. The prompt is cut last."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.tool = self.prompt = self.message = self.position = ""
        self.setMinimumHeight(self.fontMetrics().height() + 8)
        editor.subscribe(self._follow)
        self._follow()

    def point_at(self, point: tuple[float, float] | None) -> None:
        editor, self.position = self._editor, ""
        if point is not None:
            hover, (x, y) = editor.hover, point
            under = hover.kind.capitalize() if hover.kind != "free" else ""
            under = hover.text if hover.line and not hover.violation else under
            self.position = f"{under}   {x + 0.0:.4g}, {y + 0.0:.4g}".strip()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, room = current_theme(), self.rect().adjusted(8, 0, -8, 0)
        left, right = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
        with QPainter(self) as painter:
            for text, colour, bold, side in (
                (self.tool, theme.text, True, left),
                (self.prompt, theme.text, False, left),
                (self.message, theme.fault if self._editor.failed else theme.accent, False, left),
                (self.position, theme.quiet, False, right),
            ):
                font = self.font()
                font.setBold(bold)
                painter.setFont(font)
                painter.setPen(QColor(colour))
                shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
                painter.drawText(room, side | Qt.AlignmentFlag.AlignVCenter, shown)
                room.setLeft(room.left() + painter.fontMetrics().horizontalAdvance(shown) + GAP)

    def _follow(self) -> None:
        editor = self._editor
        texts = (editor.tool.label, editor.prompt, " ".join(editor.message.split()))
        if texts != (self.tool, self.prompt, self.message):
            self.tool, self.prompt, self.message = texts
            self.setAccessibleName(" ".join(texts))
            self.setToolTip(f"<p>{escape(' '.join(texts[1:]))}</p>")
            self.update()
