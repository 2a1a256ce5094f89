"""Asks how a file is to be read: what its colours and layers mean, and which points are one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from creaselab.editing.document import Opened, Reading
from creaselab.editing.wording import sentence
from creaselab.formats.line_kinds import LETTER_NAMES, LineMap
from creaselab.formats.readers.inks import Ink
from creaselab_gui.keys import take_typing
from creaselab_gui.panels.form import DEGREE, Choice, Form, Number, text_label
from creaselab_gui.pattern.layers import draw_plain_pattern
from creaselab_gui.pattern.strokes import Brush
from creaselab_gui.pattern.viewport import Viewport
from creaselab_gui.theme import current_theme
from creaselab_mesh.errors import InputError
from creaselab_mesh.foldability import curve_advice, violations
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.tolerance import LARGEST_COORDINATE
from creaselab_mesh.wording import counted

KINDS = {
    "mountain": "Mountain",
    "valley": "Valley",
    "border": "Border, or a hole",
    "cut": "Cut",
    "free": "Free hinge",
    "flat": "Flat crease",
    "guide": "Guide",
    "ignore": "Leave out",
}
MOST_ROWS, SWATCH, LONGEST_NAME = 40, 18, 24
FULL_ANGLE = 180


class InkRow:
    def __init__(self, ink: Ink, changed: QTimer) -> None:
        self.ink = ink
        guess = ", ".join(sorted(LETTER_NAMES[letter] for letter in ink.letters)) or "left out"
        first = (
            "By its colours" if ink.is_layer else f"{'Unknown' if ink.is_doubtful else 'As read'}: {guess}"
        )
        self.kind = Choice({"": first, **KINDS}, lambda _: changed.start())
        self.kind.setAccessibleName(ink.key)
        self.kind.setMinimumContentsLength(18)
        self.angle = Number(1, FULL_ANGLE, lambda _: changed.start(), DEGREE, step=10)
        self.angle.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.angle.setFixedWidth(76)
        self.angle.display(FULL_ANGLE)
        self.angle.setToolTip("How far these creases fold.")

    @property
    def folds(self) -> bool:
        return self.kind.value in ("mountain", "valley")

    @property
    def entry(self) -> str:
        """Of the map. Without an angle, each line keeps the one that its opacity gives."""
        degrees = self.angle.value()
        return f"{self.kind.value}:{degrees:g}" if self.folds and degrees < FULL_ANGLE else self.kind.value

    def widgets(self) -> tuple[QWidget, ...]:
        ink, swatch = self.ink, QLabel()
        if not ink.is_layer:
            (pixmap := QPixmap(SWATCH, SWATCH)).fill(QColor(ink.key))
            swatch.setPixmap(pixmap)
        name = f"Layer {ink.key[:LONGEST_NAME]}" if ink.is_layer else ink.key
        label = text_label(f"{name}, {counted(ink.shapes, 'shape')}")
        label.setWordWrap(False)
        return swatch, label, self.kind, self.angle

    def take_from(self, line_map: dict[str, str]) -> None:
        """Takes its own entry out of the map, however that is spelt."""
        own = LineMap.parse({self.ink.key: "ignore"}).spellings[self.ink.key][-1]
        parsed = LineMap.parse(line_map)
        for key, spellings in parsed.spellings.items():
            word = next((word for word in KINDS if _letter_of(word) == parsed.kinds[spellings[0]].letter), "")
            if word and own in spellings:
                self.kind.display(word)
                self.angle.display(float(line_map.pop(key).partition(":")[2] or FULL_ANGLE))


def _letter_of(word: str) -> str:
    return LineMap.parse({"any": word}).kinds["any"].letter


class Preview(QWidget):
    pattern: Pattern | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = current_theme()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.desk))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.pattern:
                viewport = Viewport.around(self.pattern.vertices, (self.width(), self.height()))
                draw_plain_pattern(Brush(painter, viewport, theme), self.pattern)


class ReadingDialog(QDialog):
    """Reads the file again after each change, and shows what comes of it."""

    def __init__(self, parent: QWidget, path: Path, reading: Reading, inks: Sequence[Ink]) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"How to read {path.name}")
        self.opened: Opened | None = None
        self._path, self._reading, self._other_entries = path, reading, dict(reading.line_map)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._read)
        self.rows = {ink.key: InkRow(ink, self._soon) for ink in inks[:MOST_ROWS]}
        for row in self.rows.values():
            row.take_from(self._other_entries)
        self.tolerance = Number(0, LARGEST_COORDINATE, lambda _: self._soon.start(), step=0.1)
        self.tolerance.setSpecialValueText("Automatic")
        self.tolerance.display(reading.tolerance or 0)
        self.tolerance.setToolTip("In the file's own unit.")
        self.preview, self.outcome = Preview(minimumWidth=320, minimumHeight=300), text_label()
        self.buttons = QDialogButtonBox(self)
        self._open = self.buttons.addButton("Open", QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._lay_out(len(inks) - len(self.rows))
        self._read()

    def accept(self) -> None:
        take_typing(self)
        if self._soon.isActive():
            self._read()
        if self.opened:
            super().accept()

    def _read(self) -> None:
        self._soon.stop()
        for row in self.rows.values():
            row.angle.setEnabled(row.folds)
        chosen = {key: row.entry for key, row in self.rows.items() if row.entry}
        tolerance = self.tolerance.value() or (0.0 if self._reading.tolerance == 0 else None)
        reading = replace(self._reading, tolerance=tolerance, line_map=self._other_entries | chosen)
        try:
            self.opened = reading.open(self._path)
        except InputError as error:
            self.opened, words = None, sentence(str(error).removeprefix(f"{self._path}: "))
        else:
            words = _summary(self.opened.design.pattern)
        self.preview.pattern = self.opened.design.pattern if self.opened else None
        self.preview.update()
        self.outcome.setText(words)
        self._open.setEnabled(self.opened is not None)

    def _lay_out(self, unlisted: int) -> None:
        grid = QGridLayout(table := QWidget())
        for number, row in enumerate(self.rows.values()):
            for place, widget in enumerate(row.widgets()):
                grid.addWidget(widget, number, place)
        grid.setRowStretch(len(self.rows), 1)
        page = QScrollArea(widgetResizable=True)
        page.setFrameShape(QFrame.Shape.NoFrame)
        page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        page.setWidget(table)
        page.setMinimumWidth(table.sizeHint().width() + 2 * SWATCH)
        form, left = Form(margin=0), QVBoxLayout()
        form.rows.addRow("Join points closer than", self.tolerance)
        if self.rows:
            more = f" {unlisted:,} rarer ones are not listed." * bool(unlisted)
            left.addWidget(text_label(f"Say what each colour stands for.{more}", "heading"))
        left.addWidget(page, 1)
        left.addWidget(form)
        both, column = QHBoxLayout(), QVBoxLayout(self)
        both.addLayout(left)
        both.addWidget(self.preview, 1)
        column.addLayout(both, 1)
        self.outcome.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        column.addWidget(self.outcome)
        column.addWidget(self.buttons)


def _summary(pattern: Pattern) -> str:
    advice = (
        curve_advice(violations(pattern))
        if pattern.angles.any()
        else "Nothing is a mountain or a valley yet."
    )
    return f"The sheet has {counted(pattern.face_count, 'face')}. {advice}"
