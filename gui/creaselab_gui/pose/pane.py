"""The pose view between its bars, and the clock that paces it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from creaselab.editing.rigs.figure import FigureRigging
from creaselab.editing.rigs.rigging import Rigging
from creaselab_gui.fold.bars import flat_button
from creaselab_gui.fold.pane import FRAME_SECONDS
from creaselab_gui.pose.bars import BoneBar, TimeBar
from creaselab_gui.pose.pictures import MeshPictures, PaperPictures
from creaselab_gui.pose.view import PoseView


class Clock(QObject):
    """Ticks once after any number of wakings, and no more often than the screen can show."""

    ticked = Signal(float)
    """With the seconds since the last tick, or a frame's if that was long ago."""
    _woken = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.is_due, self.is_running, self._last, self._is_steady = False, True, 0.0, False
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._woken.connect(self._wind, Qt.ConnectionType.QueuedConnection)

    def wake(self) -> None:
        """Safe on any thread."""
        if self.is_running and not self.is_due:
            self.is_due = True
            self._woken.emit()

    def go_on(self) -> None:
        self._is_steady = True
        self.wake()

    def stop(self) -> None:
        self.is_running = False

    def _wind(self) -> None:
        self._timer.start(max(0, round(1000 * (self._last + FRAME_SECONDS - time.monotonic()))))

    def _tick(self) -> None:
        before, self._last = self._last, time.monotonic()
        seconds = self._last - before if self._is_steady else FRAME_SECONDS
        self.is_due = self._is_steady = False
        if self.is_running:
            self.ticked.emit(seconds)


class PosePane(QWidget):
    """`clock.wake` is the rigging's and the pictures'. Call `shut_down` when done with it."""

    def __init__(
        self,
        clock: Clock,
        rigging: Rigging,
        pictures: PaperPictures | MeshPictures,
        complain: Callable[[str], None],
    ) -> None:
        super().__init__()
        self.rigging, self.clock = rigging, clock
        self.view, self.bar = PoseView(rigging, pictures), BoneBar(rigging, complain)
        self.time_bar = TimeBar(rigging) if isinstance(rigging, FigureRigging) else None
        self._buttons, column = QHBoxLayout(), QVBoxLayout(self)
        self._buttons.setContentsMargins(6, 4, 6, 4)
        self._buttons.setSpacing(2)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(self._buttons)
        for widget in filter(None, (self.view, self.time_bar, self.bar)):
            column.addWidget(widget)
        clock.setParent(self)
        clock.ticked.connect(self._tick)

    @property
    def is_settled(self) -> bool:
        """The solver has finished, and the report and the final picture are on the screen."""
        rigging = self.rigging
        return (
            not self.clock.is_due and rigging.is_settled and not rigging.is_moving and self.view.is_finished
        )

    def add_buttons(self, groups: Iterable[Sequence[QAction]]) -> None:
        for number, actions in enumerate(groups):
            if number:
                self._buttons.addStretch()
            for action in actions:
                self._buttons.addWidget(button := flat_button())
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
                button.setDefaultAction(action)

    def shut_down(self) -> None:
        if self.clock.is_running:
            self.view.end_gesture()
            self.clock.stop()
            self.rigging.close()
            self.view.pictures.close()

    def _tick(self, seconds: float) -> None:
        self.view.fit_room()
        self.rigging.update(seconds)
        self.bar.refresh()
        if self.time_bar:
            self.time_bar.refresh()
        self.view.refresh()
        if self.rigging.is_moving:
            self.clock.go_on()
