"""The fold pane, and the clock that paces it."""

from __future__ import annotations

import time

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QHideEvent, QShowEvent
from PySide6.QtWidgets import QColorDialog, QFileDialog, QVBoxLayout, QWidget

from creaselab.editing.editor import Editor
from creaselab.editing.fold_controls import FoldControls
from creaselab.model import Model
from creaselab.render.view import View
from creaselab_gui.fold.bars import Actions, FoldBar, ViewBar
from creaselab_gui.fold.commands import fold_commands
from creaselab_gui.fold.viewport import Viewport

FRAME_SECONDS = 1 / 60
IMAGE_FILES = "Images (*.png *.jpg *.jpeg *.webp *.gif *.bmp *.tif *.tiff);;All files (*)"


class FoldPane(QWidget):
    """The 3D view of the editor's design, with its controls. Call `shut_down` when done with it."""

    settled = Signal()
    """The solver has finished, and the report and the final picture are on the screen."""
    changed = Signal()
    """One of `commands` has become enabled, disabled, ticked or unticked."""
    marked = Signal()
    """`controls.clashes` has changed, or has come into or gone out of sight."""
    _woken = Signal()

    def __init__(self, editor: Editor, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._is_open, self._is_due, self._was_settled = True, False, False
        self._last_tick, self._was_moving = time.monotonic(), False
        self._clock = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self._woken.connect(self._wind, Qt.ConnectionType.QueuedConnection)
        self.controls = FoldControls(editor, self._wake)
        self.commands = fold_commands(self.controls, self._choose_colour, self._choose_texture)
        """Rows for the window's menus. Call `command.run(editor)`."""
        self._actions = Actions(self, self.commands, self.controls)
        self._command_states: list[tuple[bool, bool]] = []
        self.viewport, self.bar = Viewport(self.controls, self._wake), FoldBar(self._actions, self.controls)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in (ViewBar(self._actions), self.viewport, self.bar):
            column.addWidget(widget)
        self._selection, self._clashes = editor.selection, self.controls.clashes
        self._unsubscribe = editor.subscribe(self._follow_editor)
        self._refresh_controls()

    @property
    def is_settled(self) -> bool:
        """Also true once a fold has failed or was cancelled, since nothing more will come."""
        return not self._is_due and self.controls.is_settled and self.viewport.is_finished

    @property
    def percent(self) -> float:
        return self.controls.request.percent

    def set_percent(self, percent: float) -> None:
        self.controls.set_percent(percent)

    @property
    def view(self) -> View:
        return self.controls.view()

    def model(self) -> Model:
        """Raises `InputError` if there is no shape."""
        return self.controls.model()

    def shut_down(self) -> None:
        if self._is_open:
            self.viewport.end_gesture()
            self._is_open = False
            self._clock.stop()
            self._unsubscribe()
            self.controls.close()
            self.viewport.pictures.close()

    def showEvent(self, event: QShowEvent) -> None:
        self.marked.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.marked.emit()

    def _follow_editor(self) -> None:
        if self._selection is not self.controls.editor.selection:
            self._selection = self.controls.editor.selection
            self._wake()

    def _wake(self) -> None:
        """Safe on any thread."""
        if self._is_open and not self._is_due:
            self._is_due = True
            self._woken.emit()

    def _wind(self) -> None:
        if self._is_open and not self._clock.isActive():
            self._clock.start(max(0, round(1000 * (self._last_tick + FRAME_SECONDS - time.monotonic()))))

    def _tick(self) -> None:
        now, self._is_due = time.monotonic(), False
        seconds, self._last_tick = now - self._last_tick if self._was_moving else FRAME_SECONDS, now
        self.viewport.fit_room()
        self.controls.update(seconds)
        self._refresh_controls()
        self.viewport.refresh()
        if self._clashes is not self.controls.clashes:
            self._clashes = self.controls.clashes
            self.marked.emit()
        self.bar.backend.setToolTip(f"Where the solver runs.\nDrawing: {self.viewport.pictures.renderer}.")
        self._was_moving = self.controls.playing or self.viewport.is_animating
        if self._was_moving:
            self._wind()
        was_settled, self._was_settled = self._was_settled, self.is_settled
        if self._was_settled and not was_settled:
            self.settled.emit()

    def _refresh_controls(self) -> None:
        self._actions.refresh()
        self.bar.refresh()
        states = [(action.isEnabled(), action.isChecked()) for action in self._actions.values()]
        if states != self._command_states:
            self._command_states = states
            self.changed.emit()

    def _choose_colour(self, side: int) -> None:
        colour = QColorDialog.getColor(QColor(*self.controls.look.colours[side]), self, "Paper colour")
        if colour.isValid():
            self.controls.set_colour(side, (colour.red(), colour.green(), colour.blue()))

    def _choose_texture(self, side: int) -> None:
        path, _ = QFileDialog.getOpenFileName(self, "Paper texture", "", IMAGE_FILES)
        if path:
            self.controls.set_texture(side, path)
