"""The examples, with thumbnails."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from creaselab.editing.exporting import Export
from creaselab.editing.gallery import EXAMPLES, Example
from creaselab.editing.wording import sentence
from creaselab_gui.panels.form import text_label
from creaselab_gui.pattern.layers import draw_plain_pattern
from creaselab_gui.pattern.strokes import Brush
from creaselab_gui.pattern.viewport import Viewport
from creaselab_gui.theme import current_theme

PICTURE, CARD, INSET = QSize(148, 116), QSize(172, 160), 46
COLUMNS, ROWS, GAP = 5, 3, 6
SHARPNESS = 2
POLL_MILLISECONDS = 50


class Gallery(QDialog):
    """Shows each pattern at once, and its folded model as soon as that has been drawn. Those are kept."""

    def __init__(
        self, parent: QWidget, cache: Path, choose: Callable[[Example], object], browse: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Examples")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._cache, self._choose, self._theme = cache, choose, current_theme()
        self._patterns = [example.design().pattern for example in EXAMPLES]
        self.list = QListWidget()
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setIconSize(PICTURE)
        self.list.setSpacing(GAP)
        self.list.setObjectName("gallery")
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setCursor(Qt.CursorShape.PointingHandCursor)
        for row, example in enumerate(EXAMPLES):
            item = QListWidgetItem(self._thumbnail(row), example.title, self.list)
            item.setToolTip(sentence(example.summary))
            item.setSizeHint(CARD)
        self.list.setCurrentRow(0)
        self.list.itemClicked.connect(self._open)
        self.list.itemActivated.connect(self._open)
        self._lay_out(browse)
        self._waiting = [row for row in range(len(EXAMPLES)) if not self._picture(row).exists()]
        self._drawing: Export | None = None
        self._poll = QTimer(self, interval=POLL_MILLISECONDS)
        self._poll.timeout.connect(self._draw_next)
        self._poll.start()

    def offer(self, heading: str, actions: Sequence[QAction]) -> None:
        """As a row of buttons. They have no thumbnails, since each would take a run."""
        row = QHBoxLayout()
        for action in actions:
            button = self.others[action.text()] = QPushButton(action.text(), autoDefault=False)
            button.clicked.connect(partial(self._leave_for, action))
            row.addWidget(button)
        row.addStretch()
        if actions:
            self._rows.addRow(heading, row)

    def _leave_for(self, action: QAction, _: bool = False) -> None:
        self.accept()
        action.trigger()

    def done(self, result: int) -> None:
        self._poll.stop()
        if self._drawing:
            self._drawing.cancel()
        super().done(result)

    def _lay_out(self, browse: Callable[[], object]) -> None:
        heading = text_label("Choose a model, and watch it fold")
        font = heading.font()
        font.setPointSizeF(1.6 * font.pointSizeF())
        heading.setFont(font)
        buttons = QHBoxLayout()
        buttons.addWidget(text_label("Every line of it can then be changed.", "note"), 1)
        self.others: dict[str, QPushButton] = {}
        self._rows = QFormLayout()
        self.browse, self.blank = QPushButton("Open a file..."), QPushButton("Close")
        for button in (self.browse, self.blank):
            button.setAutoDefault(False)
            button.clicked.connect(self.reject)
            buttons.addWidget(button)
        self.browse.clicked.connect(lambda: browse())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 16, 18, 14)
        layout.addWidget(heading)
        layout.addWidget(self.list, 1)
        layout.addLayout(self._rows)
        layout.addLayout(buttons)
        wanted = QSize(COLUMNS * (CARD.width() + GAP) + 64, ROWS * (CARD.height() + GAP) + 180)
        self.resize(wanted.boundedTo(self.screen().availableSize()))

    def _open(self, item: QListWidgetItem) -> None:
        if self.isVisible():
            example = EXAMPLES[self.list.row(item)]
            self.accept()
            self._choose(example)

    def _picture(self, row: int) -> Path:
        return self._cache / f"{EXAMPLES[row].kind}-{self._theme.field[1:]}.png"

    def _draw_next(self) -> None:
        if self._drawing:
            if not self._drawing.outcome.done():
                return
            row, self._drawing = self._waiting.pop(0), None
            self.list.item(row).setIcon(self._thumbnail(row))
        if not self._waiting:
            self._poll.stop()
            return
        row, size = self._waiting[0], PICTURE * SHARPNESS
        self._drawing = EXAMPLES[row].draw(
            self._picture(row), (size.width(), size.height()), self._theme.field
        )

    def _thumbnail(self, row: int) -> QIcon:
        pixmap, folded = QPixmap(PICTURE * SHARPNESS), QPixmap(str(self._picture(row)))
        pixmap.setDevicePixelRatio(SHARPNESS)
        pixmap.fill(QColor(self._theme.field))
        size = (PICTURE.width(), PICTURE.height()) if folded.isNull() else (INSET, INSET)
        pattern = self._patterns[row]
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not folded.isNull():
                painter.drawPixmap(QRect(0, 0, PICTURE.width(), PICTURE.height()), folded)
                painter.translate(0, PICTURE.height() - INSET)
            draw_plain_pattern(Brush(painter, Viewport.around(pattern.vertices, size), self._theme), pattern)
        icon = QIcon(pixmap)
        icon.addPixmap(pixmap, QIcon.Mode.Selected)
        return icon
