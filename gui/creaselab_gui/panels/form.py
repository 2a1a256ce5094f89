"""Labelled controls. Each shows a value when told to, and calls back only when the user changes it."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QSlider,
    QWidget,
)

from creaselab.editing.wording import sentence
from creaselab_gui.keys import SharedKeys
from creaselab_mesh.generators.parameters import Parameter, Value

DEGREE = "\N{DEGREE SIGN}"
Changed = Callable[[Any], object]


def text_label(text: str = "", role: str = "") -> QLabel:
    """Never read as markup, since titles and messages come from files."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True, indent=0)
    label.setProperty("role", role)
    return label


class Number(QDoubleSpinBox):
    displayed = Signal(float)

    def __init__(
        self,
        low: float,
        high: float,
        changed: Changed,
        suffix: str = "",
        whole: bool = False,
        step: float = 1,
    ) -> None:
        super().__init__()
        self.setDecimals(0 if whole else 6)
        self.setRange(low, high)
        self.setSuffix(suffix)
        self.setSingleStep(step)
        self.setKeyboardTracking(False)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(64)
        SharedKeys(self)
        self.valueChanged.connect(lambda value: changed(round(value) if whole else value))

    def display(self, value: float) -> None:
        with QSignalBlocker(self):
            self.setValue(value)
        self.displayed.emit(value)

    def textFromValue(self, value: float) -> str:
        return f"{value:.6f}".rstrip("0").rstrip(".").replace(".", self.locale().decimalPoint())

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        """Takes a point or a comma, whatever the locale."""
        point = self.locale().decimalPoint()
        return super().validate(text.replace(",", point).replace(".", point), position)


class Choice(QComboBox):
    def __init__(self, options: Mapping[Any, str], changed: Changed) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMaxVisibleItems(20)
        self.offer(options)
        self.activated.connect(lambda row: changed(self._values[row]))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()]

    def offer(self, options: Mapping[Any, str]) -> None:
        self._values = list(options)
        self.clear()
        self.addItems(list(options.values()))

    def display(self, value: object) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)


def switch(text: str, changed: Changed, tip: str = "") -> QCheckBox:
    box = QCheckBox(text)
    box.setToolTip(tip)
    box.clicked.connect(lambda: changed(box.isChecked()))
    return box


def side_by_side(*widgets: QWidget) -> QWidget:
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget, 1)
    return row


class Form(QWidget):
    def __init__(self, margin: int = 12) -> None:
        super().__init__()
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(margin, margin // 2, margin, margin)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def heading(self, text: str = "") -> QLabel:
        self.rows.addRow(label := text_label(text, "heading"))
        return label

    def note(self, text: str = "") -> QLabel:
        self.rows.addRow(label := text_label(text, "note"))
        return label


class ParameterForm(Form):
    """A control for each parameter of a tool or a generator."""

    def __init__(self, changed: Callable[[str, Value], object]) -> None:
        super().__init__(margin=0)
        self._changed = changed

    def offer(self, parameters: tuple[Parameter, ...], values: Mapping[str, Value]) -> None:
        while self.rows.rowCount():
            self.rows.removeRow(0)
        for parameter in parameters:
            control = self._control(parameter, values.get(parameter.name, parameter.default))
            control.setToolTip(sentence(parameter.summary))
            control.setObjectName(parameter.name)
            self.rows.addRow(parameter.name.replace("_", " ").replace("-", " ").capitalize(), control)
        self.setVisible(bool(parameters))

    def _control(self, parameter: Parameter, value: Value) -> QWidget:
        if isinstance(value, bool):
            box = switch("", lambda on: self._changed(parameter.name, on))
            box.setChecked(value)
            return box
        whole, degrees = parameter.element_type is int, "DEGREES" in parameter.labels
        numbers: list[Any] = list(value) if isinstance(value, tuple) else [value]

        def box_for(index: int) -> Number:
            def changed(number: float) -> None:
                numbers[index] = number
                self._changed(parameter.name, tuple(numbers) if isinstance(value, tuple) else number)

            step = 1 if whole or degrees else 0.1 if parameter.high > 1 else 0.01
            box = Number(parameter.low, parameter.high, changed, DEGREE if degrees else "", whole, step)
            box.display(numbers[index])
            return box

        boxes = [box_for(index) for index in range(len(numbers))]
        return with_slider(boxes[0]) if degrees and len(boxes) == 1 else side_by_side(*boxes)


def with_slider(box: Number) -> QWidget:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    slider.setRange(math.ceil(box.minimum()), round(box.maximum()))
    slider.setValue(round(box.value()))
    slider.actionTriggered.connect(lambda _: box.setValue(slider.sliderPosition()))
    for signal in (box.valueChanged, box.displayed):
        signal.connect(lambda value: slider.setValue(round(value)))
    return side_by_side(slider, box)
