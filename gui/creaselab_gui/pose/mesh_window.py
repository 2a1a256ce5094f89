"""A window for a rigged glTF model: scrub its animation, drag its joints, and export the result."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QVBoxLayout, QWidget

from creaselab.editing.exporting import Export
from creaselab.editing.rigs.figure import FigureRigging
from creaselab.formats.readers.gltf.figure import Figure
from creaselab.posing.posed import POSED_WRITERS
from creaselab_gui.dialogs import ask, choose_output
from creaselab_gui.exports import MODEL_NAMES, POLL_MILLISECONDS
from creaselab_gui.notices import Notices
from creaselab_gui.pose.pane import Clock, PosePane
from creaselab_gui.pose.pictures import MeshPictures
from creaselab_mesh.errors import InputError

FIRST_SIZE = QSize(860, 780)


class MeshWindow(QMainWindow):
    def __init__(self, figure: Figure) -> None:
        """Raises `InputError` if the materials can't be read."""
        super().__init__()
        clock = Clock()
        try:
            pictures = MeshPictures(figure, clock.wake)
        except InputError as error:
            raise InputError(f"{figure.path}: {error}") from None
        self.rigging, self.notices = FigureRigging(figure, clock.wake), Notices()
        self.pane = PosePane(clock, self.rigging, pictures, self._complain)
        self.running: Export | None = None
        self._poll = QTimer(self, interval=POLL_MILLISECONDS)
        self._poll.timeout.connect(self._look_at_export)
        self._poll.start()  # Always, since Python hears of Ctrl+C only between events.
        self.commands = self._fill_menus()
        self.commands["Springs"].setCheckable(True)
        self.pane.add_buttons(
            [self.commands[name] for name in group] for group in (["Springs", "Straighten"], ["Best view"])
        )
        column = QVBoxLayout(centre := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.notices)
        column.addWidget(self.pane, 1)
        self.setCentralWidget(centre)
        self.setWindowTitle(f"{figure.path.name.replace('[*]', '[*][*]')}[*] - creaselab")
        self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize()))
        self.pane.view.setFocus()
        clock.ticked.connect(self._refresh)
        if figure.notes:
            self.notices.post("notes", "\n".join(figure.notes))

    @property
    def is_settled(self) -> bool:
        return self.pane.is_settled

    def export(self) -> None:
        source = self.rigging.figure.path
        kinds = {suffix: name for suffix, name in MODEL_NAMES.items() if suffix in POSED_WRITERS}
        if path := choose_output(
            self, "Export the posed model", source.with_name(f"{source.stem}-posed.png"), kinds
        ):
            try:
                self.running = self.rigging.export(path)
            except InputError as error:
                self._complain(str(error))
                return
            self.notices.post("export", f"Exporting {path.name}", {"Cancel": self.running.cancel})
            self._refresh()

    def shut_down(self, keep_work: bool = False) -> None:
        """As the main window's, but a mesh has no autosave to keep."""
        if self.running:
            self.running.cancel()
        self._poll.stop()
        self.pane.shut_down()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        question, detail = "This pose has not been exported.", "It will be lost."
        if not (self.rigging.modified or self.running) or ask(self, question, detail, ["Close anyway"]):
            self.shut_down()
            event.accept()

    def _fill_menus(self) -> dict[str, QAction]:
        rigging = self.rigging
        menus: dict[str, list[tuple[str, str, Callable[[], object]]]] = {
            "&File": [
                ("Export the model...", "Ctrl+Shift+E; Ctrl+E", self.export),
                ("Close", "Ctrl+W; Ctrl+Q", self.close),
            ],
            "&Edit": [("Undo", "Ctrl+Z", rigging.undo), ("Redo", "Ctrl+Shift+Z; Ctrl+Y", rigging.redo)],
            "&Pose": [
                ("Play or pause", "F5", rigging.toggle_play),
                ("Springs", "Ctrl+Shift+J", rigging.toggle_springs),
                ("Straighten", "", rigging.straighten),
                ("Same flex and torque for all", "", rigging.share_settings),
                ("Best view", "F6", rigging.best_view),
            ],
        }
        actions = {}
        for title, rows in menus.items():
            menu = self.menuBar().addMenu(title)
            for label, keys, run in rows:
                action = actions[label] = menu.addAction(label)
                action.setShortcuts(QKeySequence.listFromString(keys))
                action.triggered.connect(partial(lambda run, *_: run(), run))
        return actions

    def _refresh(self) -> None:
        rigging, commands = self.rigging, self.commands
        commands["Springs"].setChecked(rigging.springs)
        commands["Undo"].setEnabled(bool(rigging.done))
        commands["Redo"].setEnabled(bool(rigging.undone))
        commands["Export the model..."].setEnabled(not self.running)
        self.setWindowModified(rigging.modified)

    def _complain(self, text: str) -> None:
        self.notices.post("error", text, alarm=True)

    def _look_at_export(self) -> None:
        if not (export := self.running) or not export.outcome.done():
            return
        self.running, was_cancelled = None, "export" not in self.notices.shown
        self.notices.withdraw("export", "error")
        if not (error := export.outcome.exception()):
            self.statusBar().showMessage(f"Exported {export.paths[0].name}.")
        elif not was_cancelled:
            self._complain(str(error) if isinstance(error, InputError) else f"The export failed: {error!r}")
        self._refresh()
