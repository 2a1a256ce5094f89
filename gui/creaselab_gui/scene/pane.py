"""The pane in which a scene is run: its view, its timeline, its curve and its findings."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import (
    QHBoxLayout,
    QProgressBar,
    QSizePolicy,
    QSlider,
    QSplitter,
    QTabWidget,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from creaselab.editing.scene.curves import Column, Finding
from creaselab.editing.scene.player import Player
from creaselab.editing.scene.scene_editor import SceneEditor
from creaselab.render.shot import Look
from creaselab_gui.fold.glyphs import glyph
from creaselab_gui.fold.pane import FRAME_SECONDS
from creaselab_gui.panels.form import Choice, text_label
from creaselab_gui.scene.plot import Plot
from creaselab_gui.scene.view import SceneView
from creaselab_gui.theme import current_theme

NAME_GAP = 10
POLL_MILLISECONDS = 200
"""Between frames, only the progress changes."""


def button_for(action: QAction, text: str = "") -> QToolButton:
    button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    action.setIconText(text or action.text())
    button.setDefaultAction(action)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


class PairList(QTreeWidget):
    """Rows of a name and a value."""

    def __init__(self, name: str) -> None:
        super().__init__(columnCount=2)
        self.setRootIsDecorated(False)
        self.setHeaderHidden(True)
        self.setAccessibleName(name)

    def fit_names(self) -> None:
        self.resizeColumnToContents(0)
        self.setColumnWidth(0, self.columnWidth(0) + NAME_GAP)


def bar_of(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setContentsMargins(8, 3, 8, 3)
    row.setSpacing(4)
    for widget in widgets:
        row.addWidget(widget)
    return row


class ScenePane(QWidget):
    changed = Signal()
    """A command may have become enabled or ticked."""
    _woken = Signal()

    def __init__(self, scene: SceneEditor, look: Callable[[], Look], store: Path) -> None:
        super().__init__()
        self._is_open, self._is_due, self._last_tick, self._was_moving = True, False, time.monotonic(), False
        self._clock = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self._poll = QTimer(self, interval=POLL_MILLISECONDS, singleShot=True)
        self._poll.timeout.connect(self.wake)
        self._woken.connect(self._wind, Qt.ConnectionType.QueuedConnection)
        self.player = player = Player(scene.editor, self.wake, store)
        self.view, self.plot = SceneView(scene, player, look, self.wake), Plot(player)
        self.play = QToolButton()
        self.play.setToolTip("Plays the frames, or pauses.")
        self.play.clicked.connect(player.toggle_play)
        self.timeline = QSlider(Qt.Orientation.Horizontal)
        self.timeline.valueChanged.connect(player.go_to)
        self.counter, self.status = text_label(role="note"), text_label()
        self.counter.setWordWrap(False)
        self.status.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.status.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setMaximumWidth(140)
        self.column = Choice({}, player.plot)
        for widget, name in ((self.play, "Play"), (self.timeline, "Frame"), (self.column, "What is plotted")):
            widget.setAccessibleName(name)
        self.column.setMinimumContentsLength(16)
        self.findings = PairList("Findings")
        self.findings.setFrameShape(QTreeWidget.Shape.NoFrame)
        self.findings.itemClicked.connect(self._show_finding)
        self.findings.currentItemChanged.connect(self._show_finding)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.plot, "Curve")
        self.tabs.addTab(self.findings, "Findings")
        self.tabs.setCornerWidget(self.column)
        self._switches: dict[str, QToolButton] = {}
        self._columns: dict[Column, str] = {}
        self._findings: tuple[Finding, ...] = ()
        self._states: tuple[object, ...] = ()

    def lay_out(self, action: Callable[[str], QAction]) -> None:
        """Once the window has made the commands' actions."""
        top = bar_of(button_for(action("scene-run")), button_for(action("scene-stop")))
        top.addStretch()
        for name in ("mesh", "strain", "sizing", "obstacles"):
            self._switches[name] = button_for(action(f"scene-{name}"), name.capitalize())
            top.addWidget(self._switches[name])
        top.addWidget(button_for(action("scene-save-results"), "Save..."))
        upper = QVBoxLayout(above := QWidget())
        upper.setContentsMargins(0, 0, 0, 0)
        upper.setSpacing(0)
        upper.addLayout(top)
        upper.addWidget(self.view, 1)
        upper.addLayout(bar_of(self.play, self.timeline, self.counter))
        upper.addLayout(bar_of(self.status, self.progress))
        parts = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        parts.addWidget(above)
        parts.addWidget(self.tabs)
        parts.setCollapsible(0, False)
        parts.setSizes([2000, 1000])
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.addWidget(parts)
        self._refresh_controls()

    @property
    def is_settled(self) -> bool:
        return not self._is_due and self.player.is_settled and self.view.is_finished

    def wake(self) -> None:
        """Safe on any thread."""
        if self._is_open and not self._is_due:
            self._is_due = True
            self._woken.emit()

    def shut_down(self) -> None:
        if self._is_open:
            self._is_open = False
            self._clock.stop()
            self.player.close()
            self.view.pictures.close()

    def _wind(self) -> None:
        if self._is_open and not self._clock.isActive():
            self._clock.start(max(0, round(1000 * (self._last_tick + FRAME_SECONDS - time.monotonic()))))

    def _tick(self) -> None:
        now, self._is_due = time.monotonic(), False
        seconds, self._last_tick = now - self._last_tick if self._was_moving else FRAME_SECONDS, now
        self.player.update(seconds, self.isVisible())
        self.view.refresh(seconds)
        self._refresh_controls()
        self._was_moving = self.player.playing or self.view.is_animating
        if self._was_moving:
            self._wind()
        elif self.player.is_running:
            self._poll.start()

    def _refresh_controls(self) -> None:
        player, theme = self.player, current_theme()
        with QSignalBlocker(self.timeline):
            self.timeline.setMaximum(max(player.count - 1, 0))
            self.timeline.setValue(player.number)
        self.counter.setText(f"{player.number} / {player.count - 1}" if player.count else "")
        words, failed = player.status
        self.status.setText(words)
        self.progress.setVisible(player.is_running)
        self.progress.setValue(round(self.progress.maximum() * (player.run.share if player.run else 0)))
        if self._columns != player.columns:
            self._columns = player.columns
            self.column.offer(player.columns)
        self.column.setVisible(bool(player.curve))
        self.column.display(player.curve and player.curve.column)
        if self._findings is not player.findings:
            self._list(player.findings)
        self.plot.update()
        states = (
            player.is_running,
            player.playing,
            player.count > 1,
            player.showing,
            player.has("remeshing"),
            player.has("obstacles"),
            failed,
            theme,
        )
        if states != self._states:
            self._states = states
            self.play.setIcon(glyph("pause" if player.playing else "play", QColor(theme.text)))
            for widget in (self.play, self.timeline):
                widget.setEnabled(player.count > 1)
            for name, key in (("sizing", "remeshing"), ("obstacles", "obstacles")):
                self._switches[name].setVisible(player.has(key))
            self.status.setStyleSheet(f"color: {theme.fault if failed else theme.text}")
        self.changed.emit()

    def _list(self, findings: tuple[Finding, ...]) -> None:
        self._findings = findings
        with QSignalBlocker(self.findings):
            self.findings.clear()
        for finding in findings:
            item = QTreeWidgetItem(self.findings, [finding.name, finding.value])
            if finding.shape is not None or finding.frame is not None:
                font = item.font(0)
                font.setUnderline(True)
                item.setFont(0, font)
                item.setToolTip(0, "Shows its shape.")
        self.findings.fit_names()
        self.tabs.setTabText(1, f"Findings ({len(findings)})" if findings else "Findings")
        if findings and not self.player.curve:
            self.tabs.setCurrentWidget(self.findings)
        elif not findings:
            self.tabs.setCurrentWidget(self.plot)

    def _show_finding(self, item: QTreeWidgetItem | None) -> None:
        if item and self._findings is self.player.findings:
            self.player.show_finding(self.findings.indexOfTopLevelItem(item))
