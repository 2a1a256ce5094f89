"""The column of panels."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSplitter, QTabWidget, QWidget

from creaselab.editing.editor import Editor
from creaselab_gui.panels.drawing import DrawingPanel
from creaselab_gui.panels.generate import GeneratePanel
from creaselab_gui.panels.places import Entry, PlacesPanel
from creaselab_gui.panels.sheet import SheetPanel
from creaselab_gui.pattern.view import PatternView
from creaselab_gui.watching import watch
from creaselab_mesh.foldability import Violation, curve_advice

WIDTH_IN_LETTERS = 38


class SidePanels(QSplitter):
    def __init__(self, editor: Editor, view: PatternView, run: Callable[[str], None]) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self.drawing, self.sheet = DrawingPanel(editor), SheetPanel(editor, run)
        self.generate = GeneratePanel(editor)
        self.generate.replaced.connect(view.fit)
        self.faults = PlacesPanel(
            "No faults. Each inner vertex whose creases fold by 180 degrees is checked as you draw.",
            "These vertices can't fold flat. Choose one to see why.",
            view.show_place,
        )
        self.repairs = PlacesPanel(
            "Nothing was repaired. What is mended while a file is read is listed here.",
            "Mended while the file was read. Choose one to see where.",
            view.show_place,
        )
        self._pages: dict[QWidget, tuple[QTabWidget, int]] = {}
        self._add_tabs({"Draw": self.drawing, "Sheet": self.sheet, "Generate": self.generate})
        self._add_tabs({"Faults": self.faults, "Repairs": self.repairs})
        self.setSizes([2000, 900])
        self.setMinimumWidth(WIDTH_IN_LETTERS * self.fontMetrics().horizontalAdvance("n"))
        view.faults.changed.connect(lambda: self._list(self.faults, "Faults", view.faults.violations))
        self._list(self.faults, "Faults", view.faults.violations)
        watch(
            editor,
            lambda: (editor.design.repairs,),
            lambda: self._list(self.repairs, "Repairs", editor.design.repairs),
        )

    def reveal(self, panel: QWidget) -> None:
        tabs, index = self._pages[panel]
        tabs.setCurrentIndex(index)

    def add(self, panel: QWidget, name: str) -> None:
        """As another tab of the upper group."""
        self._add_tabs({name: panel}, self._pages[self.drawing][0])

    def _add_tabs(self, panels: dict[str, QWidget], tabs: QTabWidget | None = None) -> None:
        if tabs is None:
            self.addWidget(tabs := QTabWidget())
        for name, panel in panels.items():
            page = QScrollArea(widgetResizable=True)
            page.setFrameShape(QFrame.Shape.NoFrame)
            page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            page.setWidget(panel)
            self._pages[panel] = (tabs, tabs.addTab(page, name))

    def _list(self, panel: PlacesPanel, name: str, entries: Sequence[Entry]) -> None:
        faults = [entry for entry in entries if isinstance(entry, Violation)]
        panel.display(entries, curve_advice(faults))
        tabs, index = self._pages[panel]
        tabs.setTabText(index, f"{name} ({len(entries):,})" if entries else name)
