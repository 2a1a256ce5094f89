"""The side panel that lists a scene's entries, with a form for the one that is chosen."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from html import escape

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QColor, QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QToolButton,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from creaselab.editing.scene.additions import OBSTACLES
from creaselab.editing.scene.entries import Address, absent_tables, name_of, scene_in, summary_of
from creaselab.editing.scene.fields import Row
from creaselab.editing.scene.scene_editor import SceneEditor
from creaselab_gui.panels.form import Form, switch, text_label
from creaselab_gui.scene.pane import PairList, button_for
from creaselab_gui.theme import current_theme
from creaselab_gui.watching import watch

LISTED_ROWS = 8
TOOLS = ("stitch", "support", "load", "pin", "stiffness", "choose")


class EntryList(PairList):
    """Keeps Del for itself, which elsewhere erases lines."""

    def __init__(self, delete: Callable[[], None]) -> None:
        super().__init__("The scene's entries")
        self._delete = delete
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(LISTED_ROWS * (self.fontMetrics().height() + 2) + 4)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            if event.type() == QEvent.Type.KeyPress:
                self._delete()
            event.accept()
            return True
        return super().event(event)


class ScenePanel(QWidget):
    def __init__(self, scene: SceneEditor) -> None:
        super().__init__()
        self._scene = scene
        self.list = EntryList(scene.delete)
        self.list.currentItemChanged.connect(self._choose)
        self.heading, self.problem = text_label(role="heading"), text_label(role="failure")
        self.form = Form(margin=0)
        self.controls: dict[str, QCheckBox | QComboBox | QLineEdit] = {}
        """By their dotted keys."""
        self._rows: dict[str, Row] = {}
        self._built: object = None
        self.more = QMenu(self)
        self.more.aboutToShow.connect(self._offer_more)

    def lay_out(self, action: Callable[[str], QAction]) -> None:
        """Once the window has made the commands' actions."""
        more = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        more.setText("Add...")
        more.setStyleSheet("::menu-indicator { image: none; }")
        more.setMenu(self.more)
        grid = QGridLayout()
        grid.setSpacing(2)
        buttons = [*(button_for(action(f"scene-{name}"), name.capitalize()) for name in TOOLS)]
        for number, button in enumerate(buttons):
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            grid.addWidget(button, *divmod(number, 3))
        title = QGridLayout()
        title.addWidget(self.heading, 0, 0)
        title.setColumnStretch(0, 1)
        title.addWidget(more, 0, 1)
        title.addWidget(button_for(action("scene-delete"), "Delete"), 0, 2)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 8, 10, 8)
        column.addLayout(grid)
        column.addWidget(self.list)
        column.addLayout(title)
        column.addWidget(self.problem)
        column.addWidget(self.form)
        column.addStretch()
        scene = self._scene
        watch(scene.editor, lambda: (scene.entries, scene.marks, current_theme()), self._list)
        watch(scene.editor, lambda: (scene.editor.design, scene.chosen), self._show_chosen)

    def _list(self) -> None:
        problems = {mark.address: mark.problem for mark in self._scene.marks}
        with QSignalBlocker(self.list):
            self.list.clear()
            for address, table in self._scene.entries.items():
                words = "! Lost its place" if problems.get(address) else summary_of(table)
                item = QTreeWidgetItem(self.list, [name_of(address, table), words])
                item.setToolTip(1, f"<p>{escape(problems.get(address) or words)}</p>")
                if problems.get(address):
                    item.setForeground(1, QColor(current_theme().fault))
            self.list.fit_names()
        self._show_chosen()

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._scene.choose(list(self._scene.entries)[self.list.indexOfTopLevelItem(item)])

    def _show_chosen(self) -> None:
        scene, chosen = self._scene, self._scene.chosen
        with QSignalBlocker(self.list):
            if item := self.list.topLevelItem(list(scene.entries).index(chosen)):
                self.list.setCurrentItem(item)
        self.heading.setText(name_of(chosen, scene.entries[chosen]))
        self._complain(next((mark.problem for mark in scene.marks if mark.address == chosen), ""))
        self._rows = {".".join(row.key): row for row in scene.rows}
        if self._built != (wanted := (chosen, list(self._rows))):
            self._built = wanted
            self._build()
        for key, row in self._rows.items():
            self._display(self.controls[key], row)

    def _build(self) -> None:
        """The old controls go later, since one of them may be in the middle of its signal."""
        focused = next((key for key, control in self.controls.items() if control.hasFocus()), "")
        while self.form.rows.rowCount():
            taken = self.form.rows.takeRow(0)
            for item in (taken.labelItem, taken.fieldItem):
                if item and (widget := item.widget()):
                    for each in (widget, *widget.findChildren(QLineEdit)):
                        each.blockSignals(True)
                    widget.hide()
                    widget.deleteLater()
        self.controls = {key: self._control(key, row) for key, row in self._rows.items()}
        for key, control in self.controls.items():
            control.setAccessibleName(self._rows[key].label)
            control.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            control.setMinimumWidth(64)
            self.form.rows.addRow(self._rows[key].label, control)
        if focused in self.controls:
            self.controls[focused].setFocus()

    def _control(self, key: str, row: Row) -> QCheckBox | QComboBox | QLineEdit:
        if isinstance(row.value, bool):
            return switch("", partial(self._type, key))
        line, box = QLineEdit(), None
        if row.choices:
            box = QComboBox(insertPolicy=QComboBox.InsertPolicy.NoInsert)
            box.addItems(row.choices)
            box.textActivated.connect(partial(self._type, key))
            if row.is_closed:
                return box
            box.setLineEdit(line)
            box.setCompleter(None)  # type: ignore[arg-type]
        line.editingFinished.connect(lambda: self._type(key, line.text()))
        line.returnPressed.connect(
            (box or line).clearFocus
        )  # Or it would keep the keys of undo and the tools.
        return box or line

    def _display(self, control: QCheckBox | QComboBox | QLineEdit, row: Row) -> None:
        text = str(row.value)
        if isinstance(control, QCheckBox):
            control.setChecked(bool(row.value))
        elif line := control if isinstance(control, QLineEdit) else control.lineEdit():
            line.setText(text)
            line.setCursorPosition(0)
            line.setPlaceholderText(row.hint or row.unit)
            control.setToolTip(f"A bare number is in {row.unit}." if row.unit else "")
        elif isinstance(control, QComboBox):
            control.clear()
            control.addItems([*([] if row.hint in row.choices else [""]), *row.choices])
            control.setCurrentText(text or row.hint)

    def _type(self, key: str, typed: bool | str) -> None:
        if (row := self._rows.get(key)) and typed != row.value:
            refusal = self._scene.type_into(row, typed)
            self._show_chosen()
            if refusal:
                self._complain(refusal)

    def _complain(self, text: str) -> None:
        self.problem.setText(text[:1].upper() + text[1:])
        self.problem.setVisible(bool(text))

    def _offer_more(self) -> None:
        scene = self._scene
        self.more.clear()
        self.more.addAction("Stiffness of all creases", scene.set_all_creases)
        self.more.addAction("Another panel", scene.add_panel)
        self.more.addSeparator()
        for kind in OBSTACLES:
            self.more.addAction(f"Obstacle: {kind}", partial(scene.add_obstacle, kind))
        self.more.addSeparator()
        for key in absent_tables(scene_in(scene.editor.design)):
            self.more.addAction(Address(key).noun, partial(scene.add_table, key))
