"""Works the real window at random, and answers its dialogs. Files go into the current folder."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QSlider,
    QTabBar,
    QToolButton,
    QWidget,
)

from creaselab import Design
from creaselab.editing.gallery import EXAMPLES
from creaselab.editing.toolbox import TOOLS
from creaselab_gui.window import MainWindow

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
NEVER = ("quit", "keys")
"""The one ends the run, and the other opens a window that stays."""
OFTEN = ("undo", "undo", "redo", "save", "open", "flat-show", "fold-contact", "pen-valley", "pen-mountain")
TYPED = ("0", "1", "3", "12", "45", "90", "-30", "0.5", "2 mN", "left", "")
MOST_EDGES = 1500
"""Past this a person would undo, and the run would spend its time on one fold."""
GLANCE_SECONDS, WAIT_SECONDS, WAITING_SHARE = 0.03, 2.0, 0.05
POLL_MILLISECONDS = 10


def pause(seconds: float) -> None:
    """Unlike `QTest.qWait`, lets other Python threads run."""
    loop = QEventLoop()
    timer = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(loop.quit)
    timer.start(round(1000 * seconds))
    loop.exec()


class RandomHands:
    def __init__(self, window: MainWindow, seed: int, commands: Collection[str] = ()) -> None:
        """With `commands`, it runs only those and the tools, and keeps off the panels and the examples.

        Nor does it then click the model, whose pose depends on timing: so a seed makes the same edits.
        """
        self._clicks_model = not commands
        self._window, self._editor, self._random = window, window.editor, random.Random(seed)
        self._commands = sorted(commands or set(window.commands.rows) - set(NEVER))
        self.edits, self.steps_made, self.commands_run = 0, 0, set[str]()
        self._weights: dict[Callable[[], object], int] = {
            self.draw: 36,
            self.take_tool: 10,
            self.run_command: 14,
            self.slide: 7,
            self.touch_model: 12,
        }
        if not commands:
            self._weights |= {
                self.run_common: 8,
                self.run_shown: 3,
                self.work_control: 9,
                self.zoom: 2,
                self.open_example: 1,
                self.begin_steps: 1,
            }
        self._step_weights: dict[Callable[[], object], int] = {
            self.fold_model: 80,
            self.choose_manner: 20,
            self.move_card: 15,
            self.run_shown: 25,
            self.scrub: 5,
        }
        self._tell: Callable[[str], object] = print
        self._answering = QTimer(window, interval=POLL_MILLISECONDS)
        self._answering.timeout.connect(self._answer)
        self._answering.start()
        self._in_hand: list[QDialog] = []

    def act(self, tell: Callable[[str], object]) -> None:
        """`tell` is given the name of each thing before it is done."""
        weights = self._weights | (self._step_weights if self._window.steps.isVisible() else {})
        (action,) = self._random.choices(list(weights), list(weights.values()))
        self._tell, before = tell, self._editor.design
        tell(action.__name__)
        action()
        self.edits += self._editor.design is not before
        self.steps_made += len(self._editor.design.steps) == len(before.steps) + 1
        if len(self._editor.design.pattern.edges) > MOST_EDGES:
            self._editor.undo() if self._editor.undo_label else self._window.files.start(Design.blank())

    def think(self) -> None:
        pause(GLANCE_SECONDS)
        if self._random.random() < WAITING_SHARE:
            self.wait(WAIT_SECONDS)

    def wait(self, seconds: float) -> bool:
        """Whether all came to rest in that time."""
        deadline, window = time.monotonic() + seconds, self._window
        while not window.is_settled or window.exports.running or QApplication.activeModalWidget():
            if time.monotonic() > deadline:
                return False
            pause(POLL_MILLISECONDS / 1000)
        return True

    def start_afresh(self, seconds: float) -> bool:
        self._window.exports.cancel()
        self._window.files.start(Design.blank())
        return self.wait(seconds)

    # The actions

    def draw(self) -> None:
        view = self._window.pattern
        self._tell(self._editor.tool.name)
        start, end = self._sheet_pixel(), self._sheet_pixel()
        if self._random.random() < 0.4:
            self._drag(view, start, end, RIGHT if self._random.random() < 0.2 else LEFT)
            return
        for pixel in (start, end):
            if view.rect().contains(pixel):
                QTest.mouseMove(self._window.windowHandle(), view.mapTo(self._window, pixel))
            QTest.mouseClick(view, LEFT, PLAIN, pixel)
        if self._editor.can_finish:
            self._run("finish")

    def take_tool(self) -> None:
        self._run(self._random.choice(["line", self._random.choice(sorted(TOOLS))]))

    def run_command(self) -> None:
        self._run(self._random.choice(self._commands))

    def run_shown(self) -> None:
        self._run(self._random.choice(self._shown_commands or list(OFTEN)))

    def run_common(self) -> None:
        views = [name for name in self._commands if name.endswith("-show")]
        self._run(self._random.choice([*OFTEN, *views]))

    def slide(self) -> None:
        slider = self._window.fold.bar.slider
        if slider.isVisible():
            self._drag(slider, self._pixel_in(slider), self._pixel_in(slider), LEFT)
        elif self._shown_commands:
            self._run(self._random.choice(self._shown_commands))

    def touch_model(self) -> None:
        """Whichever is shown beside the pattern."""
        window, pattern = self._window, self._window.pattern
        beside = pattern.mapTo(
            window, QPoint(pattern.width() + window.fold.minimumSizeHint().width() // 2, 0)
        )
        view = window.childAt(beside + QPoint(0, pattern.height() // 3))
        if not view or window.panels.isAncestorOf(view) or view is pattern:
            return
        start, end = self._pixel_in(view), self._pixel_in(view)
        if self._random.random() < 0.5 or not self._clicks_model:
            self._drag(view, start, end, LEFT)
            return
        for pixel in (start, end):
            QTest.mouseClick(view, LEFT, self._random.choice([PLAIN, PLAIN, SHIFT]), pixel)

    def work_control(self) -> None:
        kinds = (
            QAbstractButton | QAbstractSpinBox | QComboBox | QLineEdit | QSlider | QTabBar | QAbstractItemView
        )
        controls = [
            each
            for each in self._window.findChildren(QWidget)
            if isinstance(each, kinds)
            and each.window() is self._window
            and each.isVisible()
            and each.isEnabled()
        ]
        control = self._random.choice(controls)
        self._tell(f"{type(control).__name__} {control.accessibleName() or control.objectName()}")
        if isinstance(control, QAbstractSpinBox | QLineEdit):
            control.selectAll()
            QTest.keyClicks(control, self._random.choice(TYPED))
            QTest.keyClick(control, Qt.Key.Key_Return)
        elif isinstance(control, QComboBox | QSlider):
            QTest.keyClick(control, self._random.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))
        elif not (isinstance(control, QToolButton) and control.menu()):
            target = control.viewport() if isinstance(control, QAbstractItemView) else control
            QTest.mouseClick(target, LEFT, PLAIN, self._pixel_in(target))

    def zoom(self) -> None:
        view = self._window.pattern
        at, turn = QPointF(self._pixel_in(view)), QPoint(0, self._random.choice([-120, 120]))
        still = Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(view, QWheelEvent(at, at, QPoint(), turn, *still))

    def open_example(self) -> None:
        self._window.open_example(self._random.choice(EXAMPLES))

    def begin_steps(self) -> None:
        self._window.files.start(Design.blank())
        self._run("steps-show")

    def fold_model(self) -> None:
        """Between the model's corners and the middles of its edges, once it can be seen."""
        steps, deadline = self._window.steps, time.monotonic() + WAIT_SECONDS
        steps.recorder.choose(steps.recorder.chosen)  # As a click on its card, which ends any playing.
        while not steps.recorder.survey.is_done and time.monotonic() < deadline:
            pause(POLL_MILLISECONDS / 1000)
        pause(GLANCE_SECONDS)
        if picture := steps.recorder.picture:
            marks = steps.canvas.viewport.to_pixels(np.vstack([picture.box, picture.edges.mean(axis=1)]))
            start, end = (QPoint(*map(round, at)) for at in self._random.choices(marks.tolist(), k=2))
            self._drag(steps.canvas, start, end, LEFT)
            if steps.recorder.tool == "line":
                QTest.mouseClick(steps.canvas, LEFT, PLAIN, self._pixel_in(steps.canvas))

    def choose_manner(self) -> None:
        bar = self._window.steps.manner
        box = self._random.choice([bar.technique, bar.layers])
        QTest.keyClick(box, Qt.Key.Key_Home)
        for _ in range(self._random.choice([0, self._random.randrange(box.count())])):
            QTest.keyClick(box, Qt.Key.Key_Down)

    def move_card(self) -> None:
        cards = self._window.steps.timeline.cards
        rows = (self._random.randrange(cards.count()) for _ in range(2))
        start, end = (cards.visualItemRect(cards.item(row)).center() for row in rows)
        self._drag(cards.viewport(), start, end, LEFT)

    def scrub(self) -> None:
        slider = self._window.steps.timeline.slider
        self._drag(slider, self._pixel_in(slider), self._pixel_in(slider), LEFT)

    # Inside

    @property
    def _shown_commands(self) -> list[str]:
        """Those of the pane that has taken the fold's place."""
        views = (name for name in self._commands if name.endswith("-show"))
        prefixes = tuple(
            name.removesuffix("show") for name in views if self._window.commands[name].isChecked()
        )
        return [name for name in self._commands if name.startswith(prefixes) and "example" not in name]

    def _run(self, name: str) -> None:
        if (action := self._window.commands[name]).isEnabled():
            self._tell(name)
            self.commands_run.add(name)
            action.trigger()

    def _sheet_pixel(self) -> QPoint:
        """Of a vertex, the middle of an edge, or anywhere."""
        pattern, chance = self._editor.design.pattern, self._random
        ends = pattern.vertices[pattern.edges[chance.randrange(len(pattern.edges))]]
        low, span = pattern.vertices.min(axis=0), np.ptp(pattern.vertices, axis=0)
        anywhere = low + span * (chance.random(), chance.random())
        point = chance.choice([ends[0], ends.mean(axis=0), anywhere])
        return QPoint(*np.rint(self._window.pattern.viewport.to_pixels(point)).astype(int).tolist())

    def _pixel_in(self, widget: QWidget) -> QPoint:
        return QPoint(
            *(round(self._random.triangular(0, side)) for side in (widget.width(), widget.height()))
        )

    def _drag(self, widget: QWidget, start: QPoint, end: QPoint, button: Qt.MouseButton) -> None:
        QTest.mousePress(widget, button, PLAIN, start)
        for share in (0.3, 0.7, 1):
            QTest.mouseMove(widget, start + (end - start) * share)
            pause(POLL_MILLISECONDS / 1000)
        QTest.mouseRelease(widget, button, PLAIN, end)

    def _answer(self) -> None:
        """An answer may open another dialog, so it is given after this has returned."""
        if popup := QApplication.activePopupWidget():
            popup.close()
        if isinstance(dialog := QApplication.activeModalWidget(), QDialog) and dialog not in self._in_hand:
            self._in_hand.append(dialog)
            QTimer.singleShot(0, lambda: self._fill_in(dialog))

    def _fill_in(self, dialog: QDialog) -> None:
        if isinstance(dialog, QMessageBox):
            self._random.choice(dialog.buttons()).click()
        elif not isinstance(dialog, QFileDialog):
            dialog.accept()
        elif name := self._file_for(dialog):
            box = dialog.findChild(QLineEdit, "fileNameEdit")
            assert box
            box.setText(str(Path(name).absolute()))
            dialog.accept()
        if dialog.isVisible():
            dialog.reject()
        self._in_hand.remove(dialog)

    def _file_for(self, dialog: QFileDialog) -> str:
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            Path("results").mkdir(exist_ok=True)
            return "results"
        patterns = self._random.choice(dialog.nameFilters()).partition("(")[2].rstrip(")").split()
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            return self._random.choice(patterns).replace("*", f"work-{self._random.randrange(5)}")
        files = sorted(path.name for each in patterns for path in Path().glob(each) if path.is_file())
        return self._random.choice(files or [""])
