"""The main window, which puts the parts together."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QSplitter, QVBoxLayout, QWidget

from creaselab.editing.clipboard import Clipboard
from creaselab.editing.commands import COMMANDS
from creaselab.editing.editor import Editor
from creaselab.editing.gallery import FULLY, Example
from creaselab.editing.memory import release_free_memory
from creaselab.formats.patterns import load
from creaselab_gui.actions import Actions
from creaselab_gui.commands import sweep_command, window_commands
from creaselab_gui.dialogs import KeyList, ask
from creaselab_gui.exports import Exports
from creaselab_gui.files import Files
from creaselab_gui.flat.pane import FlatPane
from creaselab_gui.fold import FoldPane, clashes
from creaselab_gui.gallery import Gallery
from creaselab_gui.icons import icon_for
from creaselab_gui.keys import take_typing
from creaselab_gui.notices import Notices
from creaselab_gui.panels.side import SidePanels
from creaselab_gui.pattern.strokes import Brush
from creaselab_gui.pattern.view import PatternView
from creaselab_gui.pose.posing import Posing
from creaselab_gui.scene.workspace import SceneWorkspace
from creaselab_gui.status import StatusLine
from creaselab_gui.steps.pane import StepsPane
from creaselab_gui.theme import apply_theme, current_theme
from creaselab_gui.watching import watch
from creaselab_kernels.device import BackendError
from creaselab_mesh.errors import InputError

FIRST_SIZE = QSize(1480, 860)
IDLE_MILLISECONDS = 2000
PENS = tuple(name for name in COMMANDS if name.startswith("pen-"))
TOOLBAR = (
    ("new", "open", "save", "examples"),
    ("undo", "redo"),
    PENS,
    ("fit", "show-faults"),
    ("flat-show", "steps-show", "pose-show"),
    ("export-pattern", "export-cutter", "export-model"),
)


class MainWindow(QMainWindow):
    def __init__(self, home: Path, theme: str | None = None) -> None:
        """`home` is the folder for preferences and autosaves. `theme` holds for this run only."""
        super().__init__()
        self._home = home
        clipboard = QGuiApplication.clipboard()
        self.editor = editor = Editor(clipboard=Clipboard(clipboard.text, clipboard.setText))
        self.notices = Notices()
        self.files = Files(self, editor, self.notices, home)
        self.theme_choice = theme or self.files.preferences.get("theme", "system")
        apply_theme(self.theme_choice)
        self.pattern, self.fold, self.status = PatternView(editor), FoldPane(editor), StatusLine(editor)
        self.flat, self.steps = FlatPane(self), StepsPane(self)
        self.panels = SidePanels(editor, self.pattern, self.run)
        self.posing = Posing(self)
        self.exports = Exports(self, editor, self.files, self.fold, self.notices)
        self.scene = SceneWorkspace(self, home)
        rows = [*window_commands(self), *COMMANDS.values(), *self.fold.commands, *self.posing.commands]
        rows += [*self.flat.commands, *self.steps.commands, *self.scene.commands, sweep_command(self)]
        self.commands = Actions(self, editor, rows, self.run)
        self._lay_out()
        self.scene.lay_out()
        self._follow_theme()
        self.commands.refresh()
        self.setAcceptDrops(True)
        self.pattern.pointed.connect(self.status.point_at)
        self.pattern.setFocus()
        self.files.started.connect(self._welcome_design)
        self.pattern.overlays.append(self._draw_clashes)
        self.fold.marked.connect(self.pattern.update)
        self.fold.changed.connect(self.commands.refresh)
        idle = QTimer(self, singleShot=True, interval=IDLE_MILLISECONDS)
        idle.timeout.connect(release_free_memory)
        self.fold.settled.connect(idle.start)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_theme)
        document = self.files.document
        watch(editor, lambda: (editor.design, editor.modified, document.source), self._show_title)

    @property
    def is_settled(self) -> bool:
        """Whether every view shows its final picture."""
        return all(
            part.is_settled for part in (self.fold, self.flat, self.steps, self.posing, self.scene.pane)
        )

    def run(self, name: str) -> None:
        """Runs a row of any of the tables."""
        if name in COMMANDS:
            self.editor.run(name)
        else:
            self._take_typing()
            self.attempt(partial(self.commands.rows[name].run, self.editor))

    def attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except Exception as error:
            self.report(error)

    def report(self, error: BaseException) -> None:
        """Shows any error as a message, and makes sure that the work is on the disk."""
        text = str(error)
        if isinstance(error, MemoryError):
            text = "There is not enough memory for that."
        elif not isinstance(error, InputError | BackendError):
            logging.getLogger(__name__).error("unexpected error", exc_info=error)
            text = f"Something went wrong in creaselab, and your design is still here. {error!r}"
        self.files.keep()
        # A new notice causes a repaint, which may be what failed.
        shown = self.notices.shown.get("error")
        if not shown or shown.text != text:
            self.notices.post("error", text, alarm=True)

    def greet(self, with_gallery: bool) -> None:
        """Offers work that was left behind; or else, to a newcomer, the examples."""
        if (
            not self.files.offer_recovery()
            and with_gallery
            and not self.files.preferences.get("greeted", False)
        ):
            self.files.preferences.set("greeted", True)
            self.show_gallery()

    def show_gallery(self) -> None:
        cache = self._home / "thumbnails" / version("creaselab")
        gallery = Gallery(self, cache, self.open_example, partial(self.run, "open"))
        for heading, prefix in (("Steps, bones, cuts", "example-"), ("Mechanics, cloth", "scene-example-")):
            gallery.offer(
                heading, [self.commands[name] for name in self.commands.rows if name.startswith(prefix)]
            )
        gallery.open()

    def open_example(self, example: Example) -> None:
        if self.files.new(example.design()):
            self.panels.generate.adopt(example.kind)
            self.fold.set_percent(example.percent)
            if example.percent == FULLY:
                self.run("fold-play")
            self.editor.say("Drag the slider under the model to fold and unfold it.")

    def open_example_file(self, path: Path) -> None:
        """As a new design, so that Save never writes into the installation."""
        self.files.new(replace(load(path), repairs=()))

    def show_keys(self) -> None:
        KeyList(self, self.commands.rows.values()).show()

    def show_about(self) -> None:
        text = (
            "Draw a crease pattern, fold it, measure it and cut it.\n\nFree software, under the MIT licence."
        )
        QMessageBox.about(self, "About creaselab", f"creaselab {version('creaselab')}\n\n{text}")

    def choose_theme(self, choice: str) -> None:
        self.theme_choice = choice
        self.files.preferences.set("theme", choice)
        self._follow_theme()

    def shut_down(self, keep_work: bool) -> None:
        """With `keep_work`, unsaved changes are offered at the next start."""
        self.exports.cancel()
        self.flat.shut_down()
        self.steps.shut_down()
        for gallery in self.findChildren(Gallery):
            gallery.reject()
        self.files.close(keep_work)
        self.scene.shut_down()
        self.fold.shut_down()
        self.posing.shut_down()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        self._take_typing()
        if self.exports.running and not ask(
            self, "An export is running.", "It will be lost.", ["Quit anyway"]
        ):
            return
        if self.files.may_discard():
            self.files.preferences.set("geometry", bytes(self.saveGeometry().toHex().data()).decode())
            self.shut_down(keep_work=False)
            event.accept()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _files_in(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _files_in(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            # The program that was dragged from waits for this to return, so questions come afterwards.
            QTimer.singleShot(0, self, partial(self._take_drop, paths))

    def restore_size(self) -> None:
        geometry = QByteArray.fromHex(self.files.preferences.get("geometry", "").encode(errors="replace"))
        if not self.restoreGeometry(geometry):
            self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize()))

    def _take_typing(self) -> None:
        take_typing(self)
        self.panels.generate.catch_up()

    def _draw_clashes(self, brush: Brush) -> None:
        """Those of whichever model is shown."""
        if self.posing.rigging.is_active:
            clashes.draw_on_pattern(brush, self.posing.rigging.clashes)
        elif not self.fold.isHidden():
            clashes.draw_on_pattern(brush, self.fold.controls.clashes)

    def _take_drop(self, paths: list[Path]) -> None:
        self.attempt(partial(self.scene.open_results if paths[0].is_dir() else self.files.drop, paths[0]))
        if len(paths) > 1:
            self.editor.say(f"A window holds one design, so only {paths[0].name} was taken.")

    def _lay_out(self) -> None:
        views = QSplitter(childrenCollapsible=False, handleWidth=1)
        for widget, stretch in ((self.pattern, 1), (self.fold, 1), (self.panels, 0)):
            views.addWidget(widget)
            views.setStretchFactor(views.count() - 1, stretch)
        views.setSizes([FIRST_SIZE.width() // 3] * 2 + [self.panels.minimumWidth()])
        self.posing.add_to(views)
        column = QVBoxLayout(centre := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.notices)
        column.addWidget(views, 1)
        self.setCentralWidget(centre)
        self.flat.add_to(views)
        self.steps.add_to(views, column)
        self.commands["examples"].setIconText("Examples")
        self.addToolBar(
            self.commands.main_bar(
                TOOLBAR, labelled=("examples", "flat-show", "steps-show", "pose-show", *PENS)
            )
        )
        self.addToolBar(Qt.ToolBarArea.LeftToolBarArea, self.commands.tool_bar())
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(self.status, 1)
        self.recent = QMenu("Open recent", self)
        self.recent.aboutToShow.connect(self._list_recent)
        self.commands.menus["File"].insertMenu(self.commands["reload"], self.recent)
        self.resize(FIRST_SIZE)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self.files.preferences.recent_files:
            action = self.recent.addAction(f"{path.name}   ({path.parent})".replace("&", "&&"))
            action.triggered.connect(lambda _=False, path=path: self.attempt(partial(self.files.open, path)))
        if self.recent.isEmpty():
            self.recent.addAction("No files yet").setEnabled(False)

    def _follow_theme(self) -> None:
        apply_theme(self.theme_choice)
        self.commands.paint(current_theme())
        self.setWindowIcon(icon_for("creaselab", current_theme()))
        self.pattern.update()

    def _welcome_design(self) -> None:
        self.pattern.fit()
        self.pattern.faults.check()
        self.fold.set_percent(FULLY)
        self.panels.reveal(self.panels.repairs if self.editor.design.repairs else self.panels.faults)

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.files.document.name.replace('[*]', '[*][*]')}[*] - creaselab")
        self.setWindowModified(self.editor.modified)


def _files_in(dragged: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dragged.urls() if url.isLocalFile()]
