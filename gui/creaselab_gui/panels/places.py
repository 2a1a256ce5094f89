"""The lists of faults and of repairs. Choosing an entry zooms to its place."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtCore import QModelIndex, QStringListModel, Qt
from PySide6.QtWidgets import QListView, QSizePolicy, QVBoxLayout, QWidget

from creaselab_gui.panels.form import text_label
from creaselab_mesh.drawing import Repair
from creaselab_mesh.foldability import Violation

RULE_NAMES = {"odd-degree": "Odd number of creases", "big-little-big": "Big-little-big"}
Entry = Violation | Repair


def headline(entry: Entry) -> str:
    if isinstance(entry, Repair):
        return entry.message
    x, y = (value + 0.0 for value in entry.position)
    return f"{RULE_NAMES.get(entry.rule, entry.rule.capitalize())} at ({x:.4g}, {y:.4g})"


class PlacesPanel(QWidget):
    def __init__(self, when_empty: str, hint: str, go: Callable[[tuple[float, float]], None]) -> None:
        super().__init__()
        self._when_empty, self._hint, self._go = when_empty, hint, go
        self._entries: Sequence[Entry] = ()
        self._model = QStringListModel(self)
        self.list = QListView(uniformItemSizes=True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMinimumHeight(48)
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setModel(self._model)
        self.list.selectionModel().currentChanged.connect(self._choose)
        self.list.clicked.connect(self._choose)
        self.detail = text_label(role="note")
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 10, 12, 10)
        layout.addWidget(self.list, 1)
        layout.addWidget(self.detail)

    def display(self, entries: Sequence[Entry], advice: str = "") -> None:
        self._entries = entries
        self._model.setStringList([headline(entry) for entry in entries])
        self.list.setVisible(bool(entries))
        self.detail.setText(advice or self._hint if entries else self._when_empty)

    def _choose(self, index: QModelIndex) -> None:
        if not index.isValid():
            return
        entry = self._entries[index.row()]
        place = entry.place if isinstance(entry, Repair) else None
        self.detail.setText(f"{place}: {entry.message}" if place else entry.message)
        if entry.position:
            self._go(entry.position)
