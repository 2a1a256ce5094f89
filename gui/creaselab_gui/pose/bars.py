"""The controls around the pose view. They show a `Rigging`, and hold no state of their own."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QLineEdit, QSizePolicy, QSlider, QWidget

from creaselab.editing.rigs.figure import FigureRigging
from creaselab.editing.rigs.paper import PaperRigging
from creaselab.editing.rigs.rigging import TURNS, MeshBone, Rigging
from creaselab.editing.wording import sentence
from creaselab_gui.fold.bars import flat_button, report_text
from creaselab_gui.fold.glyphs import glyph
from creaselab_gui.panels.form import DEGREE, Choice, Number
from creaselab_gui.pose.curve import FlexCurve, samples_of
from creaselab_lattice.skin.settings import FLEX_SHAPES, MOST_TORQUE, parsed_flex
from creaselab_mesh.errors import InputError

OWN = "samples"
TIME_STEPS = 1000
TIPS = {
    "Bone": "The bone that these settings are of.",
    "Bend": "The turn across the bone; on paper, towards its front.",
    "Twist": "The turn about the bone.",
    "Swing": "The other turn across the bone; on paper, in its plane.",
    "Flex": "How freely the springs act along the bone.",
    "Samples": "Your own flex from head to tail. At 0 the skin is held, and at 1 it is free.",
    "Bone torque": "How firmly the skin keeps its angle to the bone. 1 is rather rigid.",
    "Rest angle": "Of the torsion between neighbours, for the whole rig. Zero makes the skin skew.",
}


class BoneBar(QWidget):
    def __init__(self, rigging: Rigging, complain: Callable[[str], None]) -> None:
        super().__init__()
        self._rigging, self._complain = rigging, complain
        self._shown: tuple[object, ...] = ()
        self.bone = Choice({}, rigging.choose)
        if isinstance(rigging, PaperRigging):
            self.bone.setLineEdit(name := QLineEdit())
            self.bone.setInsertPolicy(Choice.InsertPolicy.NoInsert)
            self.bone.setCompleter(None)  # type: ignore[arg-type]
            name.setToolTip("Choose a bone, or type a new name for this one.")
            self._on_entry(name, rigging.rename)
        self.turns = {
            each: Number(-180, 180, partial(rigging.set_field, each), DEGREE, step=5) for each in TURNS
        }
        self.flex = Choice({shape: shape.capitalize() for shape in (*FLEX_SHAPES, OWN)}, self._choose_flex)
        self.samples, self.curve = QLineEdit(), FlexCurve(partial(rigging.set_field, "flex"))
        self.samples.setPlaceholderText("1, 0.2, 1")
        self._on_entry(self.samples, lambda text: rigging.set_field("flex", parsed_flex(text)))
        self.torque = Number(0, MOST_TORQUE, partial(rigging.set_field, "torque"), step=0.1)
        self.rest_angle = Choice({"bind": "Bind", "zero": "Zero"}, rigging.set_rest_angle)
        self.report = QLabel(
            textFormat=Qt.TextFormat.RichText, wordWrap=True, alignment=Qt.AlignmentFlag.AlignTop
        )
        # Room for three lines keeps the view above from jumping as the text comes and goes.
        self.report.setMinimumHeight(3 * self.fontMetrics().lineSpacing() + 4)
        self._lay_out()

    def refresh(self) -> None:
        rigging = self._rigging
        self.report.setText(report_text(rigging.summary()))
        names, bone = [each.name for each in rigging.bones], rigging.chosen or MeshBone("")
        if (
            shown := (names, bone, rigging.rest_angle)
        ) == self._shown:  # Or it would undo what is being typed.
            return
        self._shown = shown
        self.bone.offer({name: name for name in names})
        self.bone.display(bone.name)
        for field, box in self.turns.items():
            box.display(getattr(bone, field))
        self.flex.display(bone.flex if isinstance(bone.flex, str) else OWN)
        self.samples.setText(
            "" if isinstance(bone.flex, str) else ", ".join(f"{each:g}" for each in bone.flex)
        )
        self.samples.setCursorPosition(0)
        self.curve.display(bone.flex)
        self.torque.display(bone.torque)
        self.rest_angle.display(rigging.rest_angle)
        for control in (*self._controls, self.curve):
            control.setEnabled(bool(names))

    @property
    def _controls(self) -> tuple[QWidget, ...]:
        return self.bone, *self.turns.values(), self.flex, self.samples, self.torque, self.rest_angle

    def _choose_flex(self, shape: str) -> None:
        if bone := self._rigging.chosen:
            self._rigging.set_field("flex", samples_of(bone.flex) if shape == OWN else shape)
            self._rigging.end_change()

    def _on_entry(self, box: QLineEdit, take: Callable[[str], None]) -> None:
        def finish() -> None:
            if box.isModified():
                box.setModified(False)
                self._shown = ()
                try:
                    take(box.text().strip())
                    self._rigging.end_change()
                except InputError as error:
                    self._complain(sentence(str(error)))
                self._rigging.wake()

        box.editingFinished.connect(finish)
        box.returnPressed.connect(box.clearFocus)

    def _lay_out(self) -> None:
        grid, across = QGridLayout(self), len(TIPS) // 2
        grid.setContentsMargins(8, 6, 8, 4)
        grid.setVerticalSpacing(3)
        for place, (control, (name, tip)) in enumerate(zip(self._controls, TIPS.items(), strict=True)):
            row, column = divmod(place, across)
            control.setAccessibleName(name)
            control.setToolTip(tip)
            control.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(label := QLabel(name), 2 * row, column)
            label.setMinimumWidth(1)
            grid.addWidget(control, 2 * row + 1, column)
            grid.setColumnStretch(column, 4 if column else 5)
        grid.addWidget(self.curve, 0, across, 4, 1)
        grid.addWidget(self.report, 4, 0, 1, -1)


class TimeBar(QWidget):
    def __init__(self, rigging: FigureRigging) -> None:
        super().__init__()
        self._rigging, animations = rigging, rigging.figure.animations
        self._icon_for: tuple[object, ...] = ()
        self.play, self.slider = flat_button(), QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(TIME_STEPS)
        self.play.setToolTip("Play or pause (F5)")
        self.play.clicked.connect(rigging.toggle_play)
        self.slider.setPageStep(TIME_STEPS // 20)
        self.slider.setAccessibleName("Time")
        self.slider.valueChanged.connect(
            lambda steps: rigging.set_time(rigging.duration * steps / TIME_STEPS)
        )
        self.slider.sliderPressed.connect(partial(rigging.hold, True))
        self.slider.sliderReleased.connect(partial(rigging.hold, False))
        self.time = Number(0, 0, rigging.set_time, " s", step=0.04)
        self.time.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.time.setFixedWidth(90)
        names = {None: "No animation"} | {
            each.number: each.name or f"Animation {each.number}" for each in animations
        }
        self.animation = Choice(
            names, lambda number: rigging.set_animation(None if number is None else animations[number])
        )
        self.animation.setMinimumContentsLength(10)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 6, 8, 0)
        for widget in (self.play, self.slider, self.time, self.animation):
            row.addWidget(widget, widget is self.slider)

    def refresh(self) -> None:
        rigging, ink = self._rigging, self.palette().buttonText().color()
        with QSignalBlocker(self.slider), QSignalBlocker(self.time):
            self.slider.setValue(round(TIME_STEPS * rigging.time / (rigging.duration or 1)))
            if self.time.maximum() != (longest := round(rigging.duration, 3)):
                self.time.setMaximum(longest)
        if self.time.value() != (seconds := round(rigging.time, 3)):
            self.time.display(seconds)
        self.animation.display(rigging.animation.number if rigging.animation else None)
        for control in (self.play, self.slider, self.time):
            control.setEnabled(rigging.duration > 0)
        if self._icon_for != (rigging.playing, ink):
            self._icon_for = rigging.playing, ink
            self.play.setIcon(glyph("pause" if rigging.playing else "play", ink))
