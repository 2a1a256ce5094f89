"""The flat-folded model with its buttons, and its ties to the rest of the window."""

from __future__ import annotations

import html
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QRegularExpression, Qt, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QHBoxLayout, QLabel, QLineEdit, QSplitter, QToolButton, QVBoxLayout, QWidget

from creaselab.editing.flat_controls import FlatControls
from creaselab.editing.flat_summary import count_text, summarise_flat
from creaselab.render.view import View, hexadecimal
from creaselab_gui.flat.canvas import FlatCanvas, draw_conflict
from creaselab_gui.flat.commands import flat_commands
from creaselab_gui.fold.bars import TONES, flat_button
from creaselab_gui.swapping import swap
from creaselab_gui.theme import current_theme
from creaselab_gui.watching import watch

if TYPE_CHECKING:
    from creaselab_gui.window import MainWindow

KINDS = {".png": "PNG picture", ".svg": "SVG drawing", ".fold": "FOLD, with the order of the layers"}
BUTTON_TEXTS = {
    "previous": "\N{BLACK LEFT-POINTING TRIANGLE}",
    "next": "\N{BLACK RIGHT-POINTING TRIANGLE}",
    "assign": "Assign M and V",
    "mend": "Mend",
    "free": "Free these creases",
    "export": "Export...",
}
REPORT_LINES = 4


class FlatPane(QWidget):
    """Takes the 3D view's place while it is open. Call `shut_down` when done with it."""

    _woken = Signal()

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window, self._is_due, self._is_alive = window, False, True
        self._was_working = False
        self._marks: tuple[object, ...] = (None, None)
        self._woken.connect(self._tick, Qt.ConnectionType.QueuedConnection)
        self.controls = FlatControls(window.editor, self._wake, partial(window.notices.post, "remedy"))
        self.commands = tuple(flat_commands(self.controls, self._export, lambda: not window.exports.running))
        self.canvas, self.count = FlatCanvas(self.controls), QLabel()
        self.report = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.report.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.report.setMinimumHeight(REPORT_LINES * self.fontMetrics().lineSpacing())
        self.number = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.number.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]*"), self))
        self.number.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 8))
        self.number.setAccessibleName("State")
        self.number.editingFinished.connect(self._take_number)
        self.buttons: dict[str, QToolButton] = {}
        window.pattern.overlays.append(partial(draw_conflict, self.controls))
        watch(window.editor, lambda: (window.editor.design,), partial(window.notices.withdraw, "remedy"))
        watch(window.editor, lambda: (window.editor.design._appearance,), self._wake)

    @property
    def is_settled(self) -> bool:
        return not (self.controls.is_working or self._was_working or self._is_due)

    def add_to(self, views: QSplitter) -> None:
        """Call it once the window has its actions."""
        button, column = self._button, QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(_row(button("turn"), button("xray"), None, button("snap"), button("export")))
        column.addWidget(self.canvas, 1)
        states = button("previous"), self.number, self.count, button("next")
        column.addLayout(
            _row(*states, None, button("mend"), button("free"), button("assign"), button("cancel"))
        )
        self.report.setContentsMargins(10, 2, 10, 6)
        column.addWidget(self.report)
        views.insertWidget(views.indexOf(self._window.panels), self)
        views.setStretchFactor(views.indexOf(self), 1)
        self.hide()
        for pane in self._rivals:
            pane.installEventFilter(self)
        self._window.files.started.connect(self.controls.hide)  # The next design may not be a flat one.

    def shut_down(self) -> None:
        if self._is_alive:
            self._is_alive = False
            self.controls.close()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Gives way when another model is shown."""
        if event.type() == QEvent.Type.ShowToParent and not self.isHidden() and self.controls.is_open:
            self.controls.hide()
        return False

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._wake()

    def _button(self, name: str) -> QToolButton:
        action, button = self._window.commands[f"flat-{name}"], flat_button()
        action.setIconText(BUTTON_TEXTS.get(name, action.text()))
        button.setDefaultAction(action)
        self.buttons[name] = button
        return button

    def _wake(self) -> None:
        """Safe on any thread."""
        if self._is_alive and not self._is_due:
            self._is_due = True
            self._woken.emit()

    def _tick(self) -> None:
        self._is_due, controls, window = False, self.controls, self._window
        if not self._is_alive:
            return
        front, back = map(hexadecimal, window.fold.controls.look.colours)
        controls.set_view(View(front=front, back=back, background=current_theme().field))
        was_working = controls.is_working
        controls.update()
        # A thread may end during the update, and its answer is then still to be shown.
        self._was_working = was_working or controls.is_working
        if was_working and not controls.is_working:
            self._wake()
        window.fold.controls.set_order(controls.order)
        if controls.is_open == self.isHidden():
            swap(window, self, self._rivals, controls.is_open)
        if (marks := (controls.conflict, controls.refused_at)) != self._marks:
            self._marks = marks
            window.pattern.update()
        self.canvas.refresh()
        self._show_words()
        window.commands.refresh()

    @property
    def _rivals(self) -> tuple[QWidget, ...]:
        return self._window.scene.pane, self._window.posing.pane, self._window.steps, self._window.fold

    def _show_words(self) -> None:
        controls, model = self.controls, self.controls.model
        tone, headline, detail = summarise_flat(controls)
        dot = f'<span style="color: {TONES[tone]}">\N{BLACK CIRCLE}</span>'
        self.report.setText(f"{dot} <b>{headline}</b><br>{html.escape(detail)}")
        self.number.setEnabled(controls.states > 1)
        if not self.number.isModified():
            self.number.setText(str(Decimal(controls.state)) if controls.states else "")
        self.count.setText(f"of {count_text(model.states)}" if model and model.states else "of ?")
        for widget in (self.buttons["previous"], self.number, self.count, self.buttons["next"]):
            widget.setVisible(not controls.conflict)
        for name in ("mend", "free"):
            self.buttons[name].setVisible(controls.may_flip)
        self.buttons["assign"].setVisible(controls.is_open and controls.unassigned > 0)

    def _take_number(self) -> None:
        if self.number.isModified():
            self.number.setModified(False)
            self.controls.go_to(int(Decimal(self.number.text() or self.controls.state)))
        self.number.clearFocus()  # It would swallow the tools' keys.

    def _export(self) -> None:
        self._window.exports.other("Export the flat model", KINDS, "-flat", self.controls.export)


def _row(*widgets: QWidget | None) -> QHBoxLayout:
    """None is a stretch."""
    row = QHBoxLayout()
    row.setContentsMargins(6, 4, 6, 4)
    row.setSpacing(4)
    for widget in widgets:
        if widget:
            row.addWidget(widget)
        else:
            row.addStretch()
    return row
