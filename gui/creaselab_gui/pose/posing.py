"""The main window's side of posing: the Pose menu, and the pane that takes the fold's place."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSplitter

from creaselab.editing.commands import Command
from creaselab.editing.rigs.paper import PaperRigging
from creaselab.formats.readers.gltf.figure import read_figure
from creaselab_gui.fold.commands import MODES
from creaselab_gui.pattern.strokes import Brush
from creaselab_gui.pose.mesh_window import MeshWindow
from creaselab_gui.pose.pane import Clock, PosePane
from creaselab_gui.pose.pictures import PaperPictures
from creaselab_gui.pose.view import draw_bones
from creaselab_gui.rows import Rows
from creaselab_lattice.skin.rig import Point

if TYPE_CHECKING:
    from creaselab_gui.window import MainWindow

BUTTONS = (
    {"pose-bones": "Bones", "pose-joints": "Joints"},
    {"pose-springs": "Springs", "pose-straighten": "Straighten", "pose-delete": "Delete"},
    {"fold-contact": "Contact", "pose-best-view": "Best view"},
)


class Posing:
    def __init__(self, window: MainWindow) -> None:
        self._window, clock, fold = window, Clock(), window.fold
        self.rigging = PaperRigging(fold.controls, clock.wake)
        self.pane = PosePane(
            clock, self.rigging, PaperPictures(clock.wake), partial(window.editor.say, failed=True)
        )
        self.pane.hide()
        self.meshes: list[MeshWindow] = []
        self._mode: tuple[bool, ...] = ()
        self._marks: object = False
        self._clashes: tuple[object, ...] = ()
        clock.ticked.connect(self._follow_mode)
        clock.ticked.connect(self._follow_clashes)
        fold.changed.connect(clock.wake)
        fold.settled.connect(clock.wake)
        window.files.started.connect(self._welcome_design)
        window.files.open_mesh = self.open_mesh

    @property
    def is_settled(self) -> bool:
        return not self.rigging.is_active or self.pane.is_settled

    @property
    def commands(self) -> list[Command]:
        rigging = self.rigging

        row = Rows("pose", "Pose")

        def mode(name: str, label: str, shortcut: str, help: str, placing: bool) -> Command:
            def run() -> None:
                self.show(True)
                rigging.set_placing(placing)

            return row(
                "",
                name,
                label,
                shortcut,
                help,
                run,
                checked=lambda: rigging.is_active and rigging.placing == placing,
            )

        of_bones = partial(row, "bones", enabled=lambda: rigging.is_active and rigging.bones)
        return [
            row(
                "",
                "show",
                "Pose the model",
                "Ctrl+Shift+B",
                "Shows the model with its bones, in place of the plain fold.",
                lambda: self.show(not rigging.is_active),
                checked=lambda: rigging.is_active,
            ),
            mode("bones", "Place bones", "Ctrl+B", "Click the model to place bones.", placing=True),
            mode("joints", "Drag joints", "Ctrl+J", "Drag a joint to turn its bone.", placing=False),
            of_bones(
                "springs",
                "Springs",
                "Ctrl+Shift+J",
                "Switches between the spring rig and plain skinning.",
                rigging.toggle_springs,
                checked=lambda: rigging.springs,
            ),
            of_bones("straighten", "Straighten", "", "Takes back every bone's turn.", rigging.straighten),
            of_bones(
                "share",
                "Same flex and torque for all",
                "",
                "Gives every bone the chosen one's flex and bone torque.",
                rigging.share_settings,
            ),
            of_bones("delete", "Delete the bone", "", "Deletes the chosen bone.", rigging.delete),
            row(
                "view",
                "best-view",
                "Best view",
                "",
                "Turns the posed model to a telling side.",
                rigging.best_view,
            ),
        ]

    def add_to(self, views: QSplitter) -> None:
        """Beside the fold, once the window has made the commands' actions."""
        views.insertWidget(place := views.indexOf(self._window.fold) + 1, self.pane)
        views.setStretchFactor(place, 1)
        actions = self._window.commands
        for name, text in (pair for group in (*BUTTONS, {"pose-show": "Pose"}) for pair in group.items()):
            actions[name].setIconText(text)
        actions["fold-best-view"].triggered.connect(lambda: self.rigging.best_view())
        for mode in MODES:  # They act on the plain fold.
            actions[f"fold-{mode}"].triggered.connect(lambda: self.show(False))
        self._window.pattern.overlays.append(self._draw_on_pattern)
        self.pane.add_buttons([actions[name] for name in group] for group in BUTTONS)

    def show(self, on: bool) -> None:
        if on == self.rigging.is_active:
            return
        self._window.scene.set_shown(False)
        views, fold = self.pane.parentWidget(), self._window.fold
        assert isinstance(views, QSplitter)
        sizes, (coming, going) = views.sizes(), (self.pane, fold) if on else (fold, self.pane)
        sizes[views.indexOf(coming)] += sizes[views.indexOf(going)]
        sizes[views.indexOf(going)] = 0
        going.hide()
        coming.show()
        if views.isVisible():
            views.setSizes(sizes)
        self.rigging.activate(on)
        self.rigging.wake()
        (self.pane.view if on else self._window.pattern).setFocus()
        self._window.commands.refresh()

    def export(self) -> None:
        """The posed model, if that is shown."""
        if self.rigging.is_active and self.rigging.bones:
            self._window.exports.posed(self.rigging.export)
        else:
            self._window.exports.model()

    def export_solid(self) -> None:
        self._window.exports.solid(self.rigging if self.rigging.is_active else self._window.fold.controls)

    def open_mesh(self, path: Path) -> None:
        """In a window of its own, since it is no design."""
        self.meshes = [*filter(MeshWindow.isVisible, self.meshes), MeshWindow(read_figure(path))]
        self.meshes[-1].show()
        self._window.files.preferences.remember(path.absolute())

    def shut_down(self) -> None:
        self.pane.shut_down()

    def _welcome_design(self) -> None:
        self.show(False)
        self.rigging.start_afresh()
        self.show(bool(self.rigging.bones))

    def _follow_clashes(self) -> None:
        if (clashes := (self.rigging.is_active, self.rigging.clashes)) != self._clashes:
            self._clashes = clashes
            self._window.pattern.update()

    def _follow_mode(self) -> None:
        rigging = self.rigging
        if (mode := (rigging.is_active, rigging.placing, rigging.springs)) != self._mode:
            self._mode = mode
            self._window.commands.refresh()
        chosen = rigging.chosen
        if (marks := rigging.is_active and (_ends_of(rigging), chosen and chosen.name)) != self._marks:
            self._marks = marks
            self._window.pattern.update()

    def _draw_on_pattern(self, brush: Brush) -> None:
        if self.rigging.is_active and (ends := _ends_of(self.rigging)):
            brush.painter.save()
            brush.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_bones(brush.painter, self.rigging, brush.viewport.to_pixels(np.array(ends)))
            brush.painter.restore()


def _ends_of(rigging: PaperRigging) -> list[Point]:
    return [end for bone in rigging.bones for end in (bone.head, bone.tail)]
