"""The questions that need an answer before the work goes on, and the list of keys."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from creaselab.editing.commands import Command
from creaselab.formats.writers import CUTTER_SUFFIXES
from creaselab.formats.writers.cutter import FINEST_PERFORATION, WIDEST_KERF, Cutter
from creaselab_gui.panels.form import Choice, Form, Number, side_by_side

GESTURES = {
    "Click, or drag": "Uses the tool. The status bar says what it needs next.",
    "Right-drag": "Erases lines.",
    "Middle-drag, arrow keys, or two fingers": "Pans.",
    "Wheel, or pinch": "Zooms at the pointer.",
    "Ctrl, held": "Suspends snapping.",
}
LONGEST_DASH_MM = 1000


def ask(parent: QWidget, question: str, detail: str, answers: Sequence[str], discarding: str = "") -> str:
    """One of `answers`, of which the first is the default; or "" for Cancel."""
    box = QMessageBox(QMessageBox.Icon.Warning, "creaselab", f"{question}\n\n{detail}", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    role = QMessageBox.ButtonRole
    buttons = [
        box.addButton(a, role.DestructiveRole if a == discarding else role.AcceptRole) for a in answers
    ]
    box.setEscapeButton(box.addButton("Cancel", role.RejectRole))
    box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return next((a for a, button in zip(answers, buttons, strict=True) if button is box.clickedButton()), "")


def choose_file(parent: QWidget, title: str, folder: Path, kinds: Mapping[str, Iterable[str]]) -> Path | None:
    filters = [f"{name} ({' '.join(f'*{end}' for end in suffixes)})" for name, suffixes in kinds.items()]
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), ";;".join([*filters, "All files (*)"]))
    return Path(name) if name else None


def choose_output(parent: QWidget, title: str, suggested: Path, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` describes each suffix. The dialog asks before it gives a file that exists."""
    suffixes = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    dialog = QFileDialog(parent, title, str(suggested.parent))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    dialog.selectNameFilter(next(name for name, suffix in suffixes.items() if suffix == suggested.suffix))
    dialog.setDefaultSuffix(suggested.suffix)
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(suffixes[name]))
    dialog.selectFile(suggested.name)
    accepted = dialog.exec()
    dialog.deleteLater()
    return Path(dialog.selectedFiles()[0]) if accepted else None


class CutterDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export for a cutter")
        self.machine = Choice({"laser": "Laser cutter", "blade": "Blade cutter"}, self._show)
        self.kind = Choice({suffix: suffix[1:].upper() for suffix in CUTTER_SUFFIXES}, self._show)
        ways = {"score": "Score on the front", "both": "Score on both sides", "perforate": "Perforate"}
        self.creases = Choice(ways, self._show)
        self.dash, self.gap = (
            Number(1000 * FINEST_PERFORATION, LONGEST_DASH_MM, self._show, " mm") for _ in "12"
        )
        self.dash.display(2)
        self.gap.display(1)
        self._lengths = side_by_side(self.dash, self.gap)
        self.kerf = Number(0, 1000 * WIDEST_KERF, self._show, " mm", step=0.05)
        self.kerf.setToolTip("The width that a cut takes away. The outline, holes and dashes allow for it.")
        form = Form(margin=0)
        form.rows.addRow("Machine", self.machine)
        form.rows.addRow("Format", self.kind)
        form.rows.addRow("Creases", self.creases)
        form.rows.addRow("Dash and gap", self._lengths)
        form.rows.addRow("Kerf", self.kerf)
        self._note = form.note()
        self._note.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        buttons = QDialogButtonBox(self)
        buttons.addButton("Export...", QDialogButtonBox.ButtonRole.AcceptRole).clicked.connect(self.accept)
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole).clicked.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(form)
        layout.addWidget(buttons)
        self.setMinimumWidth(400)
        self._show()

    @property
    def cutter(self) -> Cutter:
        lengths = (self.dash.value() / 1000, self.gap.value() / 1000)
        perforate = lengths if self.creases.value == "perforate" else None
        return Cutter(self.machine.value, perforate=perforate, kerf=self.kerf.value() / 1000)

    @property
    def both_sides(self) -> bool:
        return bool(self.creases.value == "both")

    def _show(self, _: object = None) -> None:
        self._lengths.setEnabled(self.creases.value == "perforate")
        self._note.setText(
            "The valleys go in a second file, mirrored. Run that first, then turn the piece over in its hole."
            if self.both_sides
            else "The file is true to the sheet's size, with a layer for each operation."
        )


def keys_of(command: Command) -> list[QKeySequence]:
    return QKeySequence.listFromString(command.shortcut) if command.shortcut else []


def native_keys(command: Command) -> str:
    return " or ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in keys_of(command))


class KeyList(QDialog):
    def __init__(self, parent: QWidget, commands: Iterable[Command]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys and mouse")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setItemsExpandable(False)
        self.tree.setIndentation(10)
        self._groups: list[tuple[QTreeWidgetItem, list[QTreeWidgetItem]]] = []
        self.tree.setHeaderLabels(["Key", "What it does"])
        groups = {"Mouse": list(GESTURES.items())}
        for row in commands:
            if row.shortcut:
                groups.setdefault(row.menu.split("/")[0], []).append(
                    (native_keys(row), row.help or row.label)
                )
        for name, rows in groups.items():
            group = QTreeWidgetItem(self.tree, [name])
            bold = group.font(0)
            bold.setBold(True)
            group.setFont(0, bold)
            self._groups.append((group, [QTreeWidgetItem(group, list(texts)) for texts in rows]))
        self.tree.expandAll()
        self.tree.resizeColumnToContents(0)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        layout = QVBoxLayout(self)
        layout.addWidget(self.search)
        layout.addWidget(self.tree)
        self.resize(860, 620)

    def _filter(self, wanted: str) -> None:
        for group, items in self._groups:
            for item in items:
                item.setHidden(wanted.lower() not in f"{item.text(0)} {item.text(1)}".lower())
            group.setHidden(all(item.isHidden() for item in items))
