"""The lists of faults and of repairs. Choosing an entry zooms to its place."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QListView, QVBoxLayout, QWidget

from creaselab_gui.panels.form import text_label
from creaselab_mesh.drawing import Repair
from creaselab_mesh.foldability import Violation

RULE_NAMES = {"odd-degree": "Odd number of creases", "big-little-big": "Big-little-big"}
Entry = Violation | Repair
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


def headline(entry: Entry) -> str:
    if isinstance(entry, Repair):
        return entry.message
    x, y = (value + 0.0 for value in entry.position)
    return f"{RULE_NAMES.get(entry.rule, entry.rule.capitalize())} at ({x:.4g}, {y:.4g})"


class Entries(QAbstractListModel):
    """Words only the rows that are on the screen: there may be thousands."""

    entries: Sequence[Entry] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        return headline(self.entries[index.row()]) if role == Qt.ItemDataRole.DisplayRole else None


class PlacesPanel(QWidget):
    def __init__(self, when_empty: str, hint: str, go: Callable[[tuple[float, float]], None]) -> None:
        super().__init__()
        self._when_empty, self._hint, self._go = when_empty, hint, go
        self._model = Entries(self)
        self.list = QListView(uniformItemSizes=True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMinimumHeight(48)
        self.list.setModel(self._model)
        self.list.selectionModel().currentChanged.connect(self._choose)
        self.list.clicked.connect(self._choose)
        self.detail = text_label(role="note")
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 10, 12, 10)
        layout.addWidget(self.list, 1)
        layout.addWidget(self.detail)

    def display(self, entries: Sequence[Entry]) -> None:
        self._model.beginResetModel()
        self._model.entries = entries
        self._model.endResetModel()
        self.list.setVisible(bool(entries))
        self.detail.setText(self._hint if entries else self._when_empty)

    def _choose(self, index: QModelIndex) -> None:
        if not index.isValid():
            return
        entry = self._model.entries[index.row()]
        place = entry.place if isinstance(entry, Repair) else None
        self.detail.setText(f"{place}: {entry.message}" if place else entry.message)
        if entry.position:
            self._go(entry.position)
