"""The controls round the model and over the cards. They show the `Recorder`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import get_args

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from creaselab.editing.sequence.recorder import Recorder
from creaselab.editing.sequence.summary import progress_words
from creaselab.sequence.step import Technique
from creaselab_gui.fold.bars import Choice, flat_button
from creaselab_gui.fold.glyphs import glyph
from creaselab_gui.keys import SharedKeys
from creaselab_gui.steps.cards import Cards
from creaselab_gui.steps.scrubber import SLIDER_STEPS, Scrubber

LAYERS = {
    "Top flap": 1,
    "Top 2 flaps": 2,
    "Top 3 flaps": 3,
    "Top 4 flaps": 4,
    "Back flap": -1,
    "All layers": "all",
}
WAYS = {"As drawn": None, "Valley": 1, "Mountain": -1, "Open flat": 0}
PLAY_SIDE = 30
TEXTS = {
    "bring": "Point to point",
    "line": "Fold line",
    "left": "\N{ANTICLOCKWISE OPEN CIRCLE ARROW} 45\N{DEGREE SIGN}",
    "right": "\N{CLOCKWISE OPEN CIRCLE ARROW} 45\N{DEGREE SIGN}",
    "turn": "Turn over",
    "hold": "Add more",
    "move": "Make the step",
    "drop": "Clear",
    "rename": "Rename",
    "earlier": "Earlier",
    "later": "Later",
    "delete": "Delete",
    "cancel": "Stop",
    "diagrams": "Diagrams...",
    "motion": "Animation...",
}


class Buttons(dict[str, QToolButton]):
    """By the command's name, without its prefix. Each is made when it is first asked for."""

    def __init__(self, action: Callable[[str], QAction]) -> None:
        super().__init__()
        self._action = action

    def __missing__(self, name: str) -> QToolButton:
        action, self[name] = self._action(f"steps-{name}"), flat_button()
        action.setIconText(TEXTS.get(name, action.text()))
        self[name].setDefaultAction(action)
        return self[name]


class MannerBar(QWidget):
    def __init__(self, recorder: Recorder, buttons: Buttons) -> None:
        super().__init__()
        self._recorder, choose = recorder, recorder.set_manner
        self.technique = Choice(
            {name.capitalize(): name for name in get_args(Technique)},
            lambda technique: choose(technique=technique),
            "The kind of fold. For a squash or a petal, the line is the hinge.",
        )
        self.layers = Choice(LAYERS, lambda layers: choose(layers=layers), "How many flaps move.")
        self.angle = angle_box("How far a valley or a mountain folds.")
        self.angle.valueChanged.connect(lambda angle: choose(angle=angle))
        self.unfold = QCheckBox("And unfold")
        self.unfold.setToolTip("Leaves only a crease.")
        self.unfold.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.unfold.clicked.connect(lambda unfold: choose(unfold=unfold))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 4, 0, 4)
        column.setSpacing(4)
        handling = buttons["turn"], buttons["left"], buttons["right"]
        column.addLayout(row_of(buttons["bring"], buttons["line"], None, *handling))
        column.addLayout(row_of(self.technique, self.layers, self.angle, self.unfold))

    def refresh(self) -> None:
        manner = self._recorder.manner
        self.technique.show_value(manner.technique)
        self.layers.show_value(manner.layers)
        self.angle.setEnabled(manner.takes_angle)
        self.unfold.setChecked(manner.unfold)


class CreaseBar(QWidget):
    """Shows itself while creases are selected on the pattern, or set aside."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder = recorder
        self.words, self.angle = QLabel(wordWrap=True), angle_box("How far the selected creases fold.")
        self.way = Choice(
            WAYS, lambda _: recorder.wake(), "Seen from the front of the sheet, as on the pattern."
        )

    @property
    def degrees(self) -> float | None:
        sign = WAYS[self.way.currentText()]
        return None if sign is None else sign * self.angle.value()

    def lay_out(self, buttons: Buttons) -> None:
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 4, 0, 0)
        column.setSpacing(4)
        self.words.setContentsMargins(10, 0, 10, 0)
        column.addWidget(self.words)
        column.addLayout(row_of(self.way, self.angle, buttons["hold"], buttons["drop"], buttons["move"]))

    def refresh(self) -> None:
        groups, is_selected = self._recorder.groups, len(self._recorder.editor.selection.edges) > 0
        aside = ", ".join(f"{len(move.segments)} to {move.angle:g}\N{DEGREE SIGN}" for move in groups)
        wanted = (
            "Move the selected creases to this angle:" if is_selected else "Select more, or make the step."
        )
        self.words.setText(f"Creases so far: {aside}. {wanted}" if groups else wanted)
        self.angle.setEnabled(bool(WAYS[self.way.currentText()]))
        self.setVisible(is_selected or bool(groups))


class Timeline(QWidget):
    def __init__(self, recorder: Recorder, buttons: Buttons) -> None:
        super().__init__()
        self._recorder, self._buttons = recorder, buttons
        self._icon_for: tuple[object, ...] = ()
        self.cards, self.slider, self.progress = Cards(recorder), Scrubber(), QLabel()
        self.progress.setProperty("role", "note")
        self.progress.setMinimumWidth(self.fontMetrics().horizontalAdvance("Working out step 88 of 88..."))
        self.slider.valueChanged.connect(lambda value: recorder.scrub(value / SLIDER_STEPS))
        buttons["play"].setFixedSize(PLAY_SIDE, PLAY_SIDE)
        (policy := buttons["cancel"].sizePolicy()).setRetainSizeWhenHidden(True)
        buttons["cancel"].setSizePolicy(policy)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 4, 0, 0)
        column.setSpacing(4)
        names = "cancel", "rename", "earlier", "later", "delete", "diagrams", "motion"
        column.addLayout(
            row_of(buttons["play"], self.slider, self.progress, *(buttons[name] for name in names))
        )
        column.addWidget(self.cards)

    def refresh(self) -> None:
        recorder, player = self._recorder, self._recorder.player
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(SLIDER_STEPS * len(recorder.editor.design.steps))
            self.slider.setEnabled(self.slider.maximum() > 0)
            if not self.slider.isSliderDown():
                self.slider.setValue(
                    math.floor(SLIDER_STEPS * (player.time if player.is_shown else recorder.chosen))
                )
        self.slider.show_reach(player.reach)
        self.progress.setText(progress_words(recorder))
        self._buttons["cancel"].setVisible(player.is_working)
        name, colour = "pause" if player.playing else "play", self.palette().buttonText().color()
        if (name, colour) != self._icon_for or self._buttons["play"].icon().isNull():
            self._icon_for = name, colour
            self._buttons["play"].defaultAction().setIcon(glyph(name, colour))
        self.cards.refresh()


def angle_box(help: str) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=1, minimum=1, maximum=180, singleStep=15, suffix="\N{DEGREE SIGN}")
    box.setValue(180)
    box.setToolTip(help)
    box.setAccessibleName("Fold angle")
    box.editingFinished.connect(box.clearFocus)  # It would swallow the tools' keys.
    SharedKeys(box)
    return box


def row_of(*widgets: QWidget | None) -> QHBoxLayout:
    """None is a stretch."""
    row = QHBoxLayout()
    row.setContentsMargins(6, 0, 6, 0)
    row.setSpacing(4)
    for widget in widgets:
        row.addWidget(widget, isinstance(widget, Choice | QSlider)) if widget else row.addStretch()
    return row
