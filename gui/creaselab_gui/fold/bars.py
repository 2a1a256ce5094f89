"""The controls above and below the 3D view. They show `FoldControls`, and hold no state of their own."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QMenu,
    QProgressBar,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from creaselab.editing.commands import Command
from creaselab.editing.fold_controls import FoldControls
from creaselab.editing.fold_summary import Summary, summarise
from creaselab_gui.fold.commands import MODES
from creaselab_gui.fold.glyphs import glyph
from creaselab_gui.fold.slider import SLIDER_STEPS, FoldSlider
from creaselab_gui.keys import SharedKeys
from creaselab_lattice.material import MATERIALS, Material

SOLVERS = {"Equilibrium": "equilibrium", "Dynamic": "dynamic"}
BACKENDS = {"Automatic": "auto", "CPU": "cpu", "CUDA": "cuda"}
TONES = {"working": "#8a8f98", "good": "#2da44e", "doubtful": "#d98a00", "failed": "#e5484d"}


class Actions(dict[str, QAction]):
    """The commands, for the pane's own buttons. Their shortcuts belong to the window's menus."""

    def __init__(self, parent: QWidget, commands: Iterable[Command], controls: FoldControls) -> None:
        super().__init__()
        self.commands, self._editor = (
            {each.name.removeprefix("fold-"): each for each in commands},
            controls.editor,
        )
        for name, command in self.commands.items():
            self[name] = action = QAction(command.label, parent)
            action.setToolTip(f"{command.help} ({command.shortcut})" if command.shortcut else command.help)
            action.setCheckable(command.checked is not None)
            action.triggered.connect(partial(self._run, command))

    def refresh(self) -> None:
        for name, command in self.commands.items():
            self[name].setEnabled(command.enabled(self._editor))
            if command.checked:
                self[name].setChecked(command.checked(self._editor))

    def button(self, name: str) -> QToolButton:
        button = flat_button()
        button.setObjectName(self.commands[name].name)
        button.setDefaultAction(self[name])
        return button

    def _run(self, command: Command, *_: object) -> None:
        command.run(self._editor)


class ViewBar(QWidget):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        actions["strain"].setIconText("Strain")
        paper, menu, group = flat_button(), QMenu(self), ""
        for name, command in actions.commands.items():
            if command.group.startswith("paper") or name == "release":
                if group not in ("", command.group):
                    menu.addSeparator()
                menu.addAction(actions[name])
                group = command.group
        paper.setText("Paper \N{BLACK DOWN-POINTING SMALL TRIANGLE}")
        paper.setStyleSheet("QToolButton::menu-indicator { image: none; width: 0; }")
        paper.setToolTip("Each side's colour and texture.")
        paper.setMenu(menu)
        paper.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 4, 6, 4)
        row.setSpacing(2)
        for mode in MODES:
            row.addWidget(actions.button(mode))
        row.addStretch()
        for button in (actions.button("strain"), paper, actions.button("best-view")):
            row.addWidget(button)


class FoldBar(QWidget):
    def __init__(self, actions: Actions, controls: FoldControls) -> None:
        super().__init__()
        self._actions, self._controls = actions, controls
        self._icons_for: tuple[object, ...] = ()
        self.slider, self.number = FoldSlider(), percent_box()
        self.slider.valueChanged.connect(lambda steps: controls.set_percent(steps / SLIDER_STEPS))
        self.slider.sliderPressed.connect(lambda: controls.hold_slider(True))
        self.slider.sliderReleased.connect(lambda: controls.hold_slider(False))
        self.number.valueChanged.connect(controls.set_percent)
        self.number.editingFinished.connect(self.number.clearFocus)  # It would swallow the tools' keys.
        materials = {label_of(material): material for material in MATERIALS.values()}
        self.material = Choice(materials, controls.set_material, "What the sheet is made of.")
        self.solver = Choice(
            SOLVERS,
            controls.set_solver,
            "Equilibrium finds the resting shape; dynamic lets the paper swing to it.",
        )
        self.backend = Choice(BACKENDS, controls.set_backend, "Where the solver runs.")
        self.adaptive = QCheckBox("Adaptive")
        self.adaptive.setToolTip(
            "Adds vertices where the faces bend, as the equilibrium solver comes to rest."
        )
        self.adaptive.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.adaptive.clicked.connect(controls.set_adaptive)
        self.contact = QCheckBox("Contact")
        self.contact.setToolTip(actions["contact"].toolTip())
        self.contact.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.contact.clicked.connect(controls.set_contact)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumHeight(4)
        (policy := self.progress.sizePolicy()).setRetainSizeWhenHidden(True)
        self.progress.setSizePolicy(policy)
        self.report = QLabel()
        self.report.linkActivated.connect(lambda _: controls.set_contact(True))
        self.report.setWordWrap(True)
        self.report.setTextFormat(Qt.TextFormat.RichText)
        self.report.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.report.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.report.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._lay_out()

    def refresh(self) -> None:
        controls, request = self._controls, self._controls.request
        with QSignalBlocker(self.slider), QSignalBlocker(self.number):
            self.slider.setValue(round(request.percent * SLIDER_STEPS))
            if self.number.value() != round(request.percent):  # Or it would undo what is being typed.
                self.number.setValue(round(request.percent))
        material = controls.editor.design.material
        self.material.show_value(material, label_of(material))
        self.solver.show_value(request.solver)
        self.backend.show_value(request.backend)
        self.adaptive.setChecked(request.adaptive)
        self.adaptive.setEnabled(request.solver == "equilibrium")
        self.contact.setChecked(request.contact)
        self.progress.setVisible((share := controls.share) is not None)
        self.progress.setValue(round(100 * (share or 0)))
        self.report.setText(report_text(summarise(controls)))
        colour = self.palette().color(QPalette.ColorRole.ButtonText)
        if self._icons_for != (controls.playing, colour):
            self._icons_for = controls.playing, colour
            for name in ("play", "restart", "cancel"):
                self._actions[name].setIcon(
                    glyph("pause" if name == "play" and controls.playing else name, colour)
                )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._size_report()

    def _size_report(self) -> None:
        # Room for two lines keeps the view above from jumping as the text comes and goes.
        self.report.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 4)

    def _lay_out(self) -> None:
        self._size_report()
        transport, choices = QHBoxLayout(), QGridLayout()
        transport.setSpacing(4)
        button = self._actions.button
        for widget in (button("play"), self.slider, self.number, button("restart"), button("cancel")):
            transport.addWidget(widget)
        choices.setVerticalSpacing(2)
        named = {"Material": self.material, "Solver": self.solver, "Back end": self.backend}
        for place, (name, choice) in enumerate(named.items()):
            choice.setAccessibleName(name)
            choices.addWidget(QLabel(name), 0, place)
            choices.addWidget(choice, 1, place)
            choices.setColumnStretch(place, 1)
        choices.addWidget(self.contact, 0, len(named))
        choices.addWidget(self.adaptive, 1, len(named))
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 6, 8, 4)
        column.setSpacing(6)
        column.addLayout(transport)
        column.addLayout(choices)
        column.addWidget(self.progress)
        column.addWidget(self.report)


class Choice(QComboBox):
    def __init__(self, values: Mapping[str, Any], choose: Callable[[Any], None], help: str) -> None:
        super().__init__()
        self._values, self._listed = list(values.values()), len(values)
        self.addItems(list(values))
        self.setToolTip(help)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.activated.connect(lambda row: choose(self._values[row]))

    def show_value(self, value: object, label: str = "") -> None:
        """One that is not listed, such as a file's own material, gets a last row with that label."""
        if value not in self._values:
            self._values[self._listed :] = [value]
            self.removeItem(self._listed)
            self.addItem(f"{label} (from the file)")
        self.setCurrentIndex(self._values.index(value))


def report_text(summary: Summary) -> str:
    dot = f'<span style="color: {TONES[summary.tone]}">\N{BLACK CIRCLE}</span>'
    offer = ' &nbsp; <a href="contact">Turn Contact on</a>' * summary.offers_contact
    return f"{dot} <b>{summary.headline}</b>{offer}<br>{html.escape(summary.details)}"


def label_of(material: Material) -> str:
    return material.name.replace("-", " ").capitalize()


def flat_button() -> QToolButton:
    button = QToolButton()
    button.setAutoRaise(True)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


def percent_box() -> QSpinBox:
    box = QSpinBox()
    box.setRange(-100, 100)
    box.setSuffix("%")
    box.setKeyboardTracking(False)
    box.setAlignment(Qt.AlignmentFlag.AlignRight)
    box.setAccessibleName("Fold percent")
    SharedKeys(box)
    return box
