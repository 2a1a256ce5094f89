import json
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

import creaselab
from creaselab import Bone, Design, Rig
from creaselab.editing.rigs import paper
from creaselab.editing.rigs.figure import FigureRigging
from creaselab_gui.pose.view import CHOSEN
from creaselab_lattice.skin.paper import PaperPoser
from hands import LEFT, PATIENCE_MILLISECONDS, RIGHT, is_near, pixels_of
from rigged import by_the_formula, rigged_cylinder

STRIP = Design.blank([(0, 0), (1, 0), (1, 0.4), (0, 0.4)])
BONES = (
    Bone("flap", (0.4, 0.2), (0.7, 0.2), bend=20),
    Bone("tip", (0.7, 0.2), (0.95, 0.2), parent="flap", bend=20),
)
RIGGED, REFINE = replace(STRIP, rig=Rig(BONES)), 12


class Poser:
    """Works a pose pane with the mouse and the keys."""

    def __init__(self, hands, pane, wait_until):
        self.hands, self.pane, self.wait_until = hands, pane, wait_until
        self.rigging, self.view, self.bar = pane.rigging, pane.view, pane.bar

    def settle(self):
        """Does not wait for the fine picture."""
        self.wait_until(lambda: self.rigging.is_settled and not self.pane.clock.is_due and self.is_drawn)

    @property
    def is_drawn(self):
        drawn, rigging = self.view.drawn, self.rigging
        return drawn and (drawn.stage.sight, drawn.stage.camera) == (rigging.sight, rigging.orbit.camera)

    def open(self, design):
        self.hands.window.files.start(design)
        self.settle()

    def pixel(self, place):
        place = self.rigging.places([place])[0] if len(place) == 2 else place
        return QPoint(*np.rint(self.view.drawn.stage.camera.project(place[None])[0, :2]).astype(int).tolist())

    def click(self, *places, button=LEFT):
        for place in places:
            QTest.mouseClick(self.view, button, pos=self.pixel(place))
            self.settle()

    def take(self, place, by):
        start = self.pixel(place)
        QTest.mousePress(self.view, LEFT, pos=start)
        for share in (0.5, 1):
            QTest.mouseMove(self.view, start + by * share)
        return start + by

    def drag(self, place, by):
        QTest.mouseRelease(self.view, LEFT, pos=(end := self.take(place, by)))
        self.settle()
        return end

    def push(self, text):
        QTest.mouseClick(next(b for b in self.pane.findChildren(QToolButton) if b.text() == text), LEFT)
        self.settle()

    def enter(self, box, text):
        self.hands.type_into(box, text)
        self.settle()

    def export(self, window, path):
        self.view.activateWindow()
        QApplication.sync()
        assert QTest.qWaitForWindowActive(self.view.window(), PATIENCE_MILLISECONDS)
        self.hands.answering(lambda: QTest.keySequence(self.view, "Ctrl+Shift+E"), path)
        self.wait_until(lambda: not window.running)

    @property
    def report(self):
        return self.bar.report.text()

    @property
    def positions(self):
        return self.rigging.sight.positions


@pytest.fixture
def user(hands, wait_until, monkeypatch):
    monkeypatch.setattr(paper, "POSING_REFINE", REFINE)
    hands.window.resize(1100, 640)
    return Poser(hands, hands.window.posing.pane, wait_until)


def test_bones_are_placed_posed_saved_and_exported(user, tmp_path):
    window, editor = user.hands.window, user.hands.editor
    window.files.start(STRIP)
    user.hands.keys("Ctrl+B")
    user.settle()
    assert user.pane.isVisible()
    assert not window.fold.isVisible()
    user.click((0.4, 0.2), (0.7, 0.2), (0.95, 0.2))
    QTest.keyClick(user.view, Qt.Key.Key_Escape)
    first, second = editor.design.rig.bones
    assert [first.head, first.tail, second.tail] == pytest.approx(
        np.array([(0.4, 0.2), (0.7, 0.2), (0.95, 0.2)]), abs=0.01
    )
    assert (second.head, second.parent, user.rigging.chain) == (first.tail, first.name, None)

    user.push("Joints")
    flat, (head, tail) = user.positions, user.rigging.joints()[1]
    start, origin = user.pixel(tail), user.pixel(head)
    user.drag(tail, QPoint(0, -40))
    (head, tail), camera = user.rigging.joints()[1], user.view.drawn.stage.camera
    x, y, _ = np.diff(camera.project(np.array([head, tail])), axis=0)[0]
    wanted = start + QPoint(0, -40) - origin
    assert np.arctan2(y, x) == pytest.approx(np.arctan2(wanted.y(), wanted.x()), abs=0.03)
    assert abs(user.positions - flat).max() > 0.005
    assert "At rest, 2 bones" in user.report
    x, y = np.floor(camera.project(tail[None])[0, :2]).astype(int)
    assert is_near(pixels_of(user.view)[y, x], CHOSEN)

    user.export(window.exports, "posed.obj")
    lines = (tmp_path / "posed.obj").read_text().splitlines()
    written = np.array([line.split()[1:4] for line in lines if line.startswith("v ")], float)
    assert np.ptp(written, axis=0) / np.ptp(written[:, 0]) == pytest.approx(
        np.ptp(user.positions, axis=0) / np.ptp(user.positions[:, 0]), abs=1e-4
    )
    user.hands.keys("Ctrl+S", answers=["rigged.fold"])
    posed = creaselab.pose(tmp_path / "rigged.fold", refine=REFINE)
    assert abs(posed.positions - user.positions).max() < 3e-4

    rig = editor.design.rig
    user.hands.keys("Ctrl+Z")
    user.settle()
    assert editor.design.rig.bones == (first, second), "a whole drag is one step"
    assert user.positions == pytest.approx(flat)
    user.hands.keys("Ctrl+N", answers=["Discard"])
    assert window.fold.isVisible()
    user.hands.keys("Ctrl+O", answers=["rigged.fold"])
    user.settle()
    assert user.pane.isVisible()
    assert editor.design.rig == rig
    assert abs(posed.positions - user.positions).max() < 3e-4


def test_each_bone_has_its_own_flex_and_torque(user):
    editor, bar = user.hands.editor, user.bar
    user.open(RIGGED)
    free = user.positions
    user.click(user.rigging.joints()[0].mean(axis=0))
    assert bar.bone.currentText() == "flap"
    assert user.hands.share_drawn((0.45, 0.2), (0.55, 0.2), CHOSEN) == 1, "it shows on the pattern too"
    for shape in ("u", "rise", "fall"):
        QTest.keyClick(bar.flex, Qt.Key.Key_Down)
        assert editor.design.rig.bone("flap").flex == shape
    user.enter(bar.samples, "0 0, 0.25")
    user.enter(bar.torque, "2.5")
    assert editor.design.rig.bones == (replace(BONES[0], flex=(0, 0, 0.25), torque=2.5), BONES[1])
    assert abs(user.positions - free).max() > 1e-5

    QTest.mouseClick(bar.curve, LEFT, pos=bar.curve.plot.topLeft().toPoint())
    user.settle()
    assert bar.samples.text() == "1, 0, 0.25"
    user.enter(bar.samples, "0.5, 7")
    assert editor.failed
    assert "samples from 0 to 1" in editor.message
    user.wait_until(lambda: bar.samples.text() == "1, 0, 0.25")
    user.hands.window.commands["pose-share"].trigger()
    assert editor.design.rig.bone("tip") == replace(BONES[1], flex=(1, 0, 0.25), torque=2.5)


def test_plain_skinning_stretches_the_paper_and_springs_do_not(user):
    user.open(RIGGED)
    user.enter(user.bar.turns["bend"], "80")
    design = user.hands.editor.design
    assert user.rigging.model().report.strain_max <= design.material.strain_limit
    user.push("Springs")
    assert "Plain skinning" in user.report
    assert user.positions == pytest.approx(creaselab.pose(design, springs=False, refine=REFINE).positions)
    assert user.rigging.model().report.strain_max > 5 * design.material.strain_limit
    user.push("Springs")
    user.enter(user.bar.turns["bend"], "0")
    assert "follow" not in user.report
    user.enter(user.bar.turns["swing"], "40")
    assert "tip all the way" in user.report
    user.push("Straighten")
    assert np.ptp(user.positions[:, 2]) < 1e-6


def test_bones_are_moved_renamed_branched_and_deleted(user):
    editor = user.hands.editor
    user.open(RIGGED)
    user.push("Bones")
    user.drag((0.7, 0.2), user.pixel((0.6, 0.25)) - user.pixel((0.7, 0.2)))
    flap, tip = editor.design.rig.bones
    assert flap.tail == tip.head == pytest.approx((0.6, 0.25), abs=0.02)
    user.enter(user.bar.bone.lineEdit(), " ")
    assert "name must be some text" in editor.message
    user.enter(user.bar.bone.lineEdit(), "wing")
    user.click(flap.tail, (0.8, 0.05))
    user.click((0.1, 0.1), button=RIGHT)
    assert [(b.name, b.parent) for b in editor.design.rig.bones] == [
        ("wing", None),
        ("tip", "wing"),
        ("bone 1", "wing"),
    ]
    user.click(user.rigging.joints()[0].mean(axis=0))
    editor.run("select-all")
    QTest.keyClick(user.view, Qt.Key.Key_Delete)
    assert [(b.name, b.parent) for b in editor.design.rig.bones] == [("tip", None), ("bone 1", None)]
    assert editor.design.pattern is RIGGED.pattern
    user.hands.keys("Ctrl+Z")
    assert len(editor.design.rig.bones) == 3


def test_the_hand_does_not_wait_for_the_solver_and_the_latest_pose_wins(user, monkeypatch):
    user.open(RIGGED)
    gate, asked, striding = threading.Event(), [], PaperPoser.striding

    def slowly(poser, rig, *arguments, **named):
        asked.append(rig)
        assert gate.wait(60)
        return striding(poser, rig, *arguments, **named)

    monkeypatch.setattr(PaperPoser, "striding", slowly)
    at = user.take(user.rigging.joints()[1, 1], QPoint(0, -10))
    user.wait_until(lambda: asked)
    for step in range(1, 6):
        QTest.mouseMove(user.view, at + QPoint(0, -6 * step))
        user.wait_until(lambda: user.rigging._live.wanted.design.rig == user.rigging.rig)
    last, before = user.rigging.rig, user.positions
    gate.set()
    user.wait_until(lambda: user.rigging.shown.live.request.design.rig == last)
    assert set(asked) == {asked[0], last}
    assert abs(user.positions - before).max() > 1e-4, "the paper moves while the button is down"
    QTest.keyClick(user.view, Qt.Key.Key_Escape)
    QTest.mouseRelease(user.view, LEFT, pos=at)  # QTest would keep it down for the next test.
    assert user.hands.editor.design is RIGGED
    user.settle()


def test_a_bone_that_does_not_fit_the_fold_is_named_and_can_be_deleted(user):
    editor = user.hands.editor
    user.hands.window.files.start(STRIP)
    editor.set_pen("V")
    user.hands.click((0.5, 0), (0.5, 0.4))
    user.open(replace(editor.design, rig=Rig([Bone("lost", (0.25, 0.2), (0.75, 0.2))])))
    assert "fold to the same place" in user.report
    user.push("Delete")
    assert "At rest, no bones" in user.report
    user.hands.keys("Alt+3")
    assert user.hands.window.fold.isVisible()
    assert not user.pane.isVisible()


def test_the_pose_shares_its_place_with_the_other_models_and_exports_its_motion(user, tmp_path, monkeypatch):
    window = user.hands.window
    user.open(RIGGED)
    user.wait_until(lambda: window.is_settled)
    assert user.view.drawn.is_fine
    monkeypatch.setattr(paper, "ANIMATION_FRAMES", 3)
    user.export(window.exports, "way.gltf")
    assert json.loads((tmp_path / "way.gltf").read_text())["animations"]
    panes = window.fold, window.scene.pane, window.flat, user.pane
    for command, shown in ("scene-show", window.scene.pane), ("flat-show", window.flat):
        for name, pane in (command, shown), ("pose-joints", user.pane):
            window.commands[name].trigger()
            user.wait_until(lambda pane=pane: [each for each in panes if each.isVisible()] == [pane])
            assert user.rigging.is_active == (pane is user.pane)


@pytest.fixture
def mesh_user(hands, wait_until, tmp_path):
    path = rigged_cylinder(around=8, along=12).write(tmp_path / "arm.glb")
    hands.keys("Ctrl+O", answers=[path])
    (window,) = hands.window.posing.meshes
    window.resize(560, 520)
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window, PATIENCE_MILLISECONDS)
    user = Poser(hands, window.pane, wait_until)
    user.settle()
    yield user, window, path
    window.shut_down()
    window.hide()


def test_a_rigged_mesh_is_scrubbed_and_shows_what_pose_gives(mesh_user):
    user, _, path = mesh_user
    assert isinstance(user.rigging, FigureRigging)
    QTest.keyClick(user.pane.time_bar.slider, Qt.Key.Key_End)
    user.settle()
    assert user.positions == pytest.approx(creaselab.pose(path, 1).positions, abs=1e-4)
    QTest.keyClicks(user.bar.flex, "u")
    user.enter(user.bar.torque, "1")
    name = user.rigging.chosen.name
    expected = creaselab.pose(path, 1, flex={name: "u"}, bone_torque={name: 1})
    assert user.positions == pytest.approx(expected.positions, abs=1e-4)
    user.push("Springs")
    assert user.positions == pytest.approx(by_the_formula(path, 1), abs=1e-5)
    QTest.mouseClick(user.pane.time_bar.play, LEFT)
    seen = set()
    user.wait_until(lambda: seen.add(user.view.drawn.stage.sight) or len(seen) > 3)


def test_a_joint_of_a_mesh_is_dragged_undone_and_exported(mesh_user, tmp_path):
    user, window, path = mesh_user
    straight = user.positions
    user.drag(user.rigging.joints()[1, 1], QPoint(90, 40))
    bent = user.positions
    assert np.linalg.norm(bent[-1] - straight[-1]) > 1
    assert bent[-1] == pytest.approx(user.rigging.joints()[1, 1], abs=0.1)
    assert bent[-2] == pytest.approx(straight[-2], abs=0.1)
    window.commands["Undo"].trigger()
    user.settle()
    assert user.positions == pytest.approx(straight, abs=1e-4)
    window.commands["Redo"].trigger()
    user.settle()
    user.hands.answering(window.close, "Cancel")
    assert window.isVisible()

    user.export(window, tmp_path / "bent.gltf")
    assert by_the_formula(tmp_path / "bent.gltf", 0) == pytest.approx(bent, abs=1e-3)
    assert json.loads((tmp_path / "bent.gltf").read_text())["skins"]
    user.export(window, tmp_path / "bent.png")
    assert np.ptp(Image.open(tmp_path / "bent.png").convert("L")) > 50
    with pytest.raises(creaselab.InputError, match="the file being posed"):
        user.rigging.export(path)
    user.hands.answering(window.close)
    assert not window.isVisible()


def test_the_command_photographs_a_mesh_and_the_window_starts_without_scipy(display, tmp_path):
    path, picture = rigged_cylinder(around=8, along=4).write(tmp_path / "arm.glb"), tmp_path / "arm.png"
    script = (
        "import sys, creaselab_gui.app, creaselab.cli.main as cli;"
        "assert 'scipy.sparse' not in sys.modules; sys.exit(cli.main(sys.argv[1:]))"
    )
    arguments = "edit", path, "--screenshot", picture
    subprocess.run([sys.executable, "-c", script, *arguments], check=True, timeout=120)
    assert is_near(np.array(Image.open(picture).convert("RGB"), int), CHOSEN, within=10).any()
