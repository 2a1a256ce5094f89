"""Builds menus and toolbars from rows of the command tables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from html import escape

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QMainWindow, QMenu, QToolBar, QToolButton, QWidget

from creaselab.editing.commands import Command
from creaselab.editing.editor import Editor
from creaselab.editing.toolbox import TOOLS
from creaselab_gui.dialogs import keys_of, native_keys
from creaselab_gui.icons import ICONS, icon_for
from creaselab_gui.theme import Theme

MENU_ORDER = (
    "File",
    "Edit",
    "Draw",
    "Construct",
    "Sheet",
    "Fold",
    "Layers",
    "Steps",
    "Pose",
    "Scene",
    "View",
    "Help",
)
MNEMONICS = {"Fold": "F&old", "Scene": "Sce&ne", "Steps": "S&teps"}
ICON_SIZE = QSize(24, 24)
BUTTON_PITCH, GROUP_GAP = 37, 16
TALL_SCREEN = 900
"""Pixels. A lower screen gets the tools in three columns, not two."""


class FittingBar(QToolBar):
    """Takes the words off its buttons, the last of `labelled` first, until they all fit."""

    labelled: Sequence[QToolButton] = ()

    def resizeEvent(self, event: QResizeEvent) -> None:
        styles, layout = Qt.ToolButtonStyle, self.layout()
        assert layout
        for button in self.labelled:
            button.setToolButtonStyle(styles.ToolButtonTextBesideIcon)
        for button in reversed(self.labelled):
            layout.invalidate()
            if self.sizeHint().width() <= self.width():
                break
            button.setToolButtonStyle(styles.ToolButtonIconOnly)
        super().resizeEvent(event)


class Actions:
    def __init__(
        self, window: QMainWindow, editor: Editor, rows: Iterable[Command], run: Callable[[str], None]
    ) -> None:
        self._window, self._editor = window, editor
        self.rows = {row.name: row for row in sorted(rows, key=_menu_rank)}
        self.menus: dict[str, QMenu] = {}
        self._actions: dict[str, QAction] = {}
        self._groups: dict[str, str] = {}
        self._states: dict[str, tuple[bool, bool]] = {}
        for row in self.rows.values():
            action = self._actions[row.name] = QAction(row.label, window, checkable=row.checked is not None)
            action.setShortcuts(keys_of(row))
            action.setToolTip(_tooltip(row))
            action.setIconVisibleInMenu(row.checked is None or row.name in TOOLS)
            action.triggered.connect(partial(self._trigger, run, row.name))
            self._place(row.menu, row.group).addAction(action)
        editor.subscribe(self.refresh)

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def refresh(self) -> None:
        editor = self._editor
        for name, row in self.rows.items():
            state = (row.enabled(editor), bool(row.checked and row.checked(editor)))
            if self._states.get(name) != state:
                self._states[name] = state
                self[name].setEnabled(state[0])
                self[name].setChecked(state[1])
        for name, step in (("undo", editor.undo_label), ("redo", editor.redo_label)):
            self[name].setText(f"{self.rows[name].label} {(step or '').lower()}".strip())

    def paint(self, theme: Theme) -> None:
        for name, action in self._actions.items():
            action.setIcon(icon_for(name, theme))

    def main_bar(self, groups: Iterable[Iterable[str]], labelled: Iterable[str]) -> QToolBar:
        """Those that are `labelled` first keep their words longest in a narrow window."""
        bar = _toolbar("main", "Toolbar")
        for number, group in enumerate(groups):
            if number:
                bar.addSeparator()
            bar.addActions([self[name] for name in group])
        buttons = (bar.widgetForAction(self[name]) for name in labelled)
        bar.labelled = [button for button in buttons if isinstance(button, QToolButton)]
        return bar

    def tool_bar(self) -> QToolBar:
        """Every tool that has an icon, with the drawing tools first."""
        groups: dict[tuple[str, str], list[str]] = {}
        for row in sorted(self.rows.values(), key=lambda row: row.menu == "Edit"):
            if row.name in TOOLS and row.name in ICONS:
                groups.setdefault((row.menu, row.group if row.menu == "Construct" else ""), []).append(
                    row.name
                )
        bar, height = _toolbar("tools", "Tools"), 0
        columns = 2 if self._window.screen().availableSize().height() >= TALL_SCREEN else 3
        for number, names in enumerate(groups.values()):
            if number:
                bar.addSeparator()
            grid = QGridLayout(block := QWidget())
            grid.setContentsMargins(0, 0, 0, 0)
            grid.setSpacing(1)
            for place, name in enumerate(names):
                button = QToolButton()
                button.setIconSize(ICON_SIZE)
                button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
                button.setDefaultAction(self[name])
                grid.addWidget(button, *divmod(place, columns))
            bar.addWidget(block)
            height += grid.rowCount() * BUTTON_PITCH + GROUP_GAP
        # A block that did not fit would vanish: the bar's overflow menu can't hold widgets.
        bar.setMinimumHeight(height)
        return bar

    def _trigger(self, run: Callable[[str], None], name: str, _: bool = False) -> None:
        self._states.pop(name, None)  # Qt has toggled the tick, whatever the command goes on to do.
        try:
            run(name)
        finally:
            self.refresh()

    def _place(self, path: str, group: str) -> QMenu:
        """The menu, made if it is new, and ready for a row of this group."""
        if path not in self.menus:
            above, _, title = path.rpartition("/")
            parent = self._place(above, group) if above else self._window.menuBar()
            self.menus[path] = parent.addMenu(title if above else MNEMONICS.get(title, f"&{title}"))
            self.menus[path].setToolTipsVisible(True)
            self.menus[path].aboutToShow.connect(self.refresh)
        elif self._groups[path] != group:
            self.menus[path].addSeparator()
        self._groups[path] = group
        return self.menus[path]


def _menu_rank(row: Command) -> float:
    """A menu that is not listed comes before Help."""
    top = row.menu.split("/")[0]
    return MENU_ORDER.index(top) if top in MENU_ORDER else len(MENU_ORDER) - 1.5


def _tooltip(row: Command) -> str:
    keys = f" &nbsp; {escape(native_keys(row))}" if row.shortcut else ""
    return f"<nobr><b>{escape(row.label.rstrip('.'))}</b>{keys}</nobr><br>{escape(row.help)}"


def _toolbar(name: str, title: str) -> FittingBar:
    bar = FittingBar(title, movable=False, iconSize=ICON_SIZE)
    bar.setObjectName(name)
    bar.toggleViewAction().setVisible(False)
    return bar
