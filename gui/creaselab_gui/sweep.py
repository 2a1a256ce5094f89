"""The Sweep dialog: parameters and their values, then a plot and a table to save."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from creaselab.batches.result import Batch
from creaselab.editing.scene.opening import example_scenes
from creaselab.editing.sweeping import Subject, Sweeping, count_cases, subjects_of
from creaselab.editing.wording import sentence
from creaselab_gui.dialogs import choose_output
from creaselab_gui.panels.form import Choice, text_label
from creaselab_kernels.device import BackendError
from creaselab_mesh.errors import InputError

if TYPE_CHECKING:
    from creaselab_gui.window import MainWindow

POLL_MILLISECONDS = 50
FIRST_SIZE = QSize(1000, 680)
LABELS = ("Vary", "and", "and")
HINT = "A list such as 30, 45, 60, or a range such as 0.1:0.3:0.05 mm"


class Picture(QWidget):
    """Fitted to the room that there is."""

    def __init__(self) -> None:
        super().__init__()
        self.pixmap = QPixmap()
        self.setMinimumHeight(240)

    def display(self, png: bytes) -> None:
        self.pixmap = QPixmap()
        self.pixmap.loadFromData(png)
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.pixmap.isNull():
                painter.fillRect(self.rect(), self.palette().base())
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "The plot will be here.")
                return
            ratio, keep = self.devicePixelRatioF(), Qt.AspectRatioMode.KeepAspectRatio
            fitted = self.pixmap.scaled(self.size() * ratio, keep, Qt.TransformationMode.SmoothTransformation)
            fitted.setDevicePixelRatio(ratio)
            spare = self.size() - fitted.deviceIndependentSize().toSize()
            painter.fillRect(self.rect(), Qt.GlobalColor.white)
            painter.drawPixmap(spare.width() // 2, spare.height() // 2, fitted)


class SweepDialog(QDialog):
    """It sweeps the design as it was when the dialog opened, and closing it cancels."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Sweep")
        self._window, self._subjects = window, subjects_in(window)
        self.running: Sweeping | None = None
        self.found: Batch | None = None
        self.subject = Choice(dict(enumerate(each.label for each in self._subjects)), self._offer)
        self.names = [QComboBox(editable=True, maxVisibleItems=20) for _ in LABELS]
        self.values = [QLineEdit(placeholderText=HINT) for _ in LABELS]
        self.column = Choice({}, self._plot)
        self.picture, self.message = Picture(), text_label()
        self.bar = QProgressBar(maximum=100)
        self.start_button, self.table_button, self.plot_button, close = buttons = [
            QPushButton(label, autoDefault=False)
            for label in ("Start", "Save the table...", "Save the plot...", "Close")
        ]
        self.start_button.setDefault(True)
        self.start_button.clicked.connect(self._start_or_cancel)
        self.table_button.clicked.connect(partial(self._save, ".csv", "CSV table"))
        self.plot_button.clicked.connect(partial(self._save, ".png", "PNG picture"))
        close.clicked.connect(self.reject)
        self._poll = QTimer(self, interval=POLL_MILLISECONDS)
        self._poll.timeout.connect(self._look)
        self._lay_out(buttons)
        self._offer(0)
        self._enable()

    @property
    def sweep(self) -> list[tuple[str, str]]:
        rows = zip(self.names, self.values, strict=True)
        return [(name, values.text()) for box, values in rows if (name := box.currentText().strip())]

    def done(self, result: int) -> None:
        if self.running:
            self.running.cancel()
        self._poll.stop()
        super().done(result)
        self.deleteLater()

    def _lay_out(self, buttons: list[QPushButton]) -> None:
        self._form = QWidget()
        grid = QGridLayout(self._form)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(QLabel("Sweep"), 0, 0)
        grid.addWidget(self.subject, 0, 1, 1, 2)
        for row, (label, name, values) in enumerate(zip(LABELS, self.names, self.values, strict=True), 1):
            for place, widget in enumerate((QLabel(label), name, values)):
                grid.addWidget(widget, row, place)
            name.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            name.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            name.activated.connect(lambda _, row=row - 1: self._suggest(row))
            name.currentTextChanged.connect(self._count)
            values.setToolTip(HINT)
            values.textChanged.connect(self._count)
        grid.setColumnStretch(1, 1)
        grid.setColumnStretch(2, 2)
        status, foot, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        status.addWidget(self.message, 2)
        status.addWidget(self.bar, 1)
        status.addWidget(buttons[0])
        foot.addWidget(QLabel("Plot"))
        foot.addWidget(self.column, 1)
        foot.addStretch(2)
        for button in buttons[1:]:
            foot.addWidget(button)
        column.addWidget(self._form)
        column.addLayout(status)
        column.addWidget(self.picture, 1)
        column.addLayout(foot)
        self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize()))

    def _offer(self, number: int) -> None:
        self._parameters = self._subjects[number].parameters
        for row, box in enumerate(self.names):
            box.clear()
            box.addItems(["", *self._parameters])
            box.setCurrentIndex(1 if row == 0 else 0)
            self._suggest(row)

    def _suggest(self, row: int) -> None:
        self.values[row].setText(self._parameters.get(self.names[row].currentText(), ""))

    def _count(self) -> None:
        try:
            count = count_cases(self.sweep)
            self.message.setText(f"{count:,} case{'s' * (count > 1)}.")
        except InputError as error:
            self.message.setText(sentence(str(error)))

    def _start_or_cancel(self) -> None:
        if self.running:
            self.running.cancel()
            return
        try:
            self.running = Sweeping(self._subjects[self.subject.value], self.sweep)
        except InputError as error:
            self.message.setText(sentence(str(error)))
            return
        self._poll.start()
        self._enable()
        self._look()

    def _look(self) -> None:
        if not (running := self.running):
            return
        if not running.outcome.done():
            self.bar.setValue(round(100 * running.share))
            self.message.setText(
                f"{round(running.share * running.count):,} of {running.count:,} cases are done."
            )
            return
        self.running = None
        self._poll.stop()
        try:
            if running.outcome.cancelled():
                self.message.setText("The sweep was cancelled.")
                return
            self.found, plot = running.outcome.result()
            self.picture.display(plot)
            self.message.setText(running.summary)
            names = {name: name.replace("_", " ").capitalize() for name in running.subject.columns}
            self.column.offer({"": "Automatic", **names})
        except (InputError, BackendError) as error:
            self.message.setText(sentence(str(error)))
        finally:
            self._enable()

    def _enable(self) -> None:
        self._form.setEnabled(not self.running)
        self.bar.setVisible(bool(self.running))
        self.start_button.setText("Cancel" if self.running else "Start")
        for widget in (self.column, self.table_button, self.plot_button):
            widget.setEnabled(bool(self.found and not self.running))

    def _plot(self, column: str) -> None:
        if self.found:
            self.picture.display(self.found._repr_png_(column or ()))

    def _save(self, suffix: str, kind: str) -> None:
        files = self._window.files
        suggested = files.document.suggested_path(suffix, files.folder, "-sweep")
        if self.found and (path := choose_output(self, "Save the sweep", suggested, {suffix: kind})):
            try:
                self.found.save(path, plot=self.column.value or ())
                self.message.setText(f"Saved {path.name}.")
            except InputError as error:
                self.message.setText(str(error))


def subjects_in(window: MainWindow) -> list[Subject]:
    request, source = window.fold.controls.request, window.files.document.source
    fold = {name: getattr(request, name) for name in ("percent", "solver", "contact", "adaptive")}
    fold["percent"] = round(request.percent) or 100  # A flat sheet has nothing to show.
    opened = [source.path] if source and source.path.suffix.lower() == ".toml" else []
    return subjects_of(window.editor.design, fold, window.panels.generate.recipe, opened + example_scenes())
