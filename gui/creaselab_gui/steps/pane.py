"""The steps' pane and timeline, and their ties to the rest of the window."""

from __future__ import annotations

import html
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QLocale, QObject, Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QSplitter, QStackedLayout, QVBoxLayout, QWidget

from creaselab.editing.commands import Command
from creaselab.editing.sequence.exporting import DIAGRAM_KINDS, MOTION_KINDS, export_diagrams, export_motion
from creaselab.editing.sequence.recorder import Recorder
from creaselab.editing.sequence.summary import prompt_of, summarise_steps
from creaselab_gui.fold.bars import TONES
from creaselab_gui.pose.pane import Clock
from creaselab_gui.rows import Rows
from creaselab_gui.steps.bars import Buttons, CreaseBar, MannerBar, Timeline
from creaselab_gui.steps.canvas import StepCanvas, draw_on_pattern
from creaselab_gui.steps.commands import step_commands
from creaselab_gui.steps.movie import Movie
from creaselab_gui.swapping import swap
from creaselab_gui.watching import watch

if TYPE_CHECKING:
    from creaselab_gui.window import MainWindow

REPORT_LINES = 3
LETTER_LANDS = (QLocale.Country.UnitedStates, QLocale.Country.Canada, QLocale.Country.Mexico)


class StepsPane(QWidget):
    """Takes the 3D view's place while it is open. Call `shut_down` when done with it."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window, self._clock, editor = window, Clock(), window.editor
        self._marks: tuple[object, ...] = ()
        self._was_busy = False
        self.recorder = recorder = Recorder(editor, self._clock.wake)
        self.canvas, self.movie = StepCanvas(recorder), Movie(recorder.player, self._clock.wake)
        self.creases = CreaseBar(recorder)
        self.prompt = QLabel(alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True)
        self.report = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.commands = tuple(step_commands(recorder, lambda: self.creases.degrees, self._rename))
        self._clock.setParent(self)
        self._clock.ticked.connect(self._tick)
        window.pattern.overlays.append(partial(draw_on_pattern, recorder))
        watch(editor, lambda: (editor.selection,), self._clock.wake)

    @property
    def is_settled(self) -> bool:
        return (
            self.recorder.is_settled and self.movie.is_finished and not (self._clock.is_due or self._was_busy)
        )

    def export_commands(self) -> Iterator[Command]:
        window, recorder, row = self._window, self.recorder, Rows("steps", "File")

        def may_export() -> bool:
            return bool(window.editor.design.steps) and not window.exports.running

        for name, label, shortcut, help, kinds, tag, export in (
            (
                "diagrams",
                "Export the diagrams",
                "Ctrl+P",
                "Writes the steps as numbered diagrams to print, in PDF or SVG.",
                DIAGRAM_KINDS,
                "-diagrams",
                partial(export_diagrams, page="letter" if QLocale().territory() in LETTER_LANDS else "a4"),
            ),
            (
                "motion",
                "Export the steps' animation",
                "",
                "Writes the steps in motion, as GIF, MP4, glTF or FOLD frames.",
                MOTION_KINDS,
                "-steps",
                export_motion,
            ),
        ):
            run = partial(window.exports.other, label, kinds, tag, partial(export, recorder))
            yield row("export", name, f"{label}...", shortcut, help, run, may_export)

    def add_to(self, views: QSplitter, under: QVBoxLayout) -> None:
        """Call it once the window has its actions. The timeline goes `under` the views."""
        window = self._window
        self.buttons = Buttons(window.commands.__getitem__)
        self.manner, self.timeline = (
            MannerBar(self.recorder, self.buttons),
            Timeline(self.recorder, self.buttons),
        )
        self.creases.lay_out(self.buttons)
        self._stack, column = QStackedLayout(), QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.manner)
        column.addLayout(self._stack, 1)
        for view in (self.canvas, self.movie):
            self._stack.addWidget(view)
        for part in (self.prompt, self.creases, self.report):
            column.addWidget(part)
        self.prompt.setStyleSheet(
            "background: palette(base); color: palette(placeholder-text); padding: 3px;"
        )
        self.report.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.report.setContentsMargins(10, 6, 10, 0)
        # Were it to grow with its words, the model would move under the pointer.
        self.report.setFixedHeight(REPORT_LINES * self.fontMetrics().lineSpacing() + 8)
        self.prompt.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.prompt.setWordWrap(False)
        views.insertWidget(views.indexOf(window.panels), self)
        views.setStretchFactor(views.indexOf(self), 1)
        under.addWidget(self.timeline)
        self.hide()
        self.timeline.hide()
        for pane in self._rivals:
            pane.installEventFilter(self)
        window.fold.settled.connect(self._clock.wake)
        window.files.started.connect(self._welcome_design)

    def shut_down(self) -> None:
        if self._clock.is_running:
            self._clock.stop()
            self.recorder.close()
            self.movie.pictures.close()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Gives way when another model is shown."""
        if event.type() == QEvent.Type.ShowToParent and self.timeline.isVisibleTo(self._window):
            self.recorder.show(False)
        return False

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._clock.wake()

    @property
    def _rivals(self) -> tuple[QWidget, ...]:
        window = self._window
        return window.flat, window.scene.pane, window.posing.pane, window.fold

    def _welcome_design(self) -> None:
        self.recorder.start_afresh()
        self.recorder.show(bool(self._window.editor.design.steps))

    def _rename(self) -> None:
        self.recorder.player.pause()
        self.timeline.refresh()
        self.timeline.cards.rename()

    def _tick(self, seconds: float) -> None:
        window, recorder, player = self._window, self.recorder, self.recorder.player
        look, was_busy = window.fold.controls.look, not recorder.is_settled
        player.backend = window.fold.controls.request.backend
        recorder.update(seconds, look.colours)
        if recorder.is_open == self.timeline.isHidden():
            swap(window, self, self._rivals, recorder.is_open)
            # Only now, or `eventFilter` would give way to what the closing panes show.
            self.timeline.setVisible(recorder.is_open)
        self._stack.setCurrentWidget(self.movie if player.frame is not None else self.canvas)
        self.movie.refresh(look, seconds)
        if recorder.is_open:
            for part in (self.canvas, self.manner, self.creases, self.timeline):
                part.refresh()
            self._show_words()
        if (marks := (recorder.is_open, recorder.trial, recorder.groups, recorder.marked)) != self._marks:
            self._marks = marks
            window.pattern.update()
        window.commands.refresh()
        # A thread may end during the tick, and its answer is then still to be shown.
        self._was_busy = was_busy or not recorder.is_settled
        if player.playing or self.movie.is_animating or (was_busy and recorder.is_settled):
            self._clock.go_on()

    def _show_words(self) -> None:
        tone, headline, detail = summarise_steps(self.recorder)
        dot = f'<span style="color: {TONES[tone]}">\N{BLACK CIRCLE}</span>'
        self.report.setText(f"{dot} <b>{headline}</b><br>{html.escape(detail)}")
        self.report.setToolTip(f"<p>{html.escape(detail)}</p>")
        self.prompt.setText(prompt_of(self.recorder))
