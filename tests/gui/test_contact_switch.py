import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

import creaselab
from creaselab.editing import live_contact
from creaselab.editing.fold_gestures import places_of
from creaselab_gui.fold.clashes import CLASH
from creaselab_lattice.skin.rig import Bone, Rig
from creaselab_mesh.planarize import planarize
from drawings import box, draw
from exact import intersections
from hands import LEFT, is_near, pixels_of


def design_of(*lines):
    return creaselab.Design(planarize(draw(*lines)).pattern)


BOOK = design_of(box(0, 0, 4, 3), ("V", (2, 0), (2, 3)))
LONG_FLAPS = design_of(box(0, 0, 5, 2), ("V", (2, 0), (2, 2)), ("V", (3, 0), (3, 2)))
LETTER = design_of(box(0, 0, 5, 2), ("V", (1.5, 0), (1.5, 2)), ("V", (3.5, 0), (3.5, 2)))


@pytest.fixture
def show(hands, wait_until):
    def settle(design=None, percent=None, contact=False):
        window = hands.window
        if design:
            window.files.new(design)
        if percent is not None:
            window.fold.set_percent(percent)
        if contact:
            QTest.mouseClick(window.fold.bar.contact, LEFT, pos=QPoint(8, 8))
        wait_until(lambda: window.is_settled)
        return window.fold

    return settle


def marks(widget):
    return is_near(pixels_of(widget), CLASH, 12).sum()


def crossings(model):
    return intersections(model.positions, model.triangles)


def test_crossings_are_marked_and_the_offer_turns_them_into_blocks(hands, show):
    fold = show(LONG_FLAPS, 50)
    assert (marks(fold.viewport), marks(hands.view)) == (0, 0)
    assert "Turn Contact on" not in fold.bar.report.text()
    show(percent=80)
    assert min(marks(fold.viewport), marks(hands.view)) > 20
    reach = 0.5 / np.cos(np.radians(36))
    assert np.sort(fold.controls.clashes.points[..., 0]) - [2 - reach, 3 + reach] == pytest.approx(
        0, abs=0.02
    )
    assert "Turn Contact on" in fold.bar.report.text()

    fold.bar.report.linkActivated.emit("contact")
    show()
    assert fold.bar.contact.isChecked()
    assert "Blocked" in fold.bar.report.text()
    assert "Folded forward" in fold.bar.report.text()
    assert not fold.controls.clashes.are_crossings
    assert min(marks(fold.viewport), marks(hands.view)) > 20
    assert crossings(fold.model()) == 0

    show(percent=30)
    assert (marks(fold.viewport), marks(hands.view)) == (0, 0)
    assert "At rest, 30% folded" in fold.bar.report.text()


def test_a_model_from_its_layer_order_is_pulled_without_crossing(show, wait_until):
    fold = show(LETTER, 100, contact=True)
    assert "layer order" in fold.bar.report.text()
    before, view = fold.model().positions, fold.viewport
    fold.controls.orbit.turn(0, -120)  # A pull along the paper would hardly move it.
    fold.controls.keep_view()
    show()
    fold.controls.set_mode("pull")
    x, y, _ = view.picture.shot.camera.project(places_of(view.picture.shot.shape, [(3.7, 1)]))[0]
    at = QPoint(round(x), round(y))
    QTest.mousePress(view, LEFT, pos=at)
    for step in (30, 60):
        QTest.mouseMove(view, at + QPoint(0, -step))
        wait_until(lambda: fold.controls.is_settled)
    assert np.abs(fold.model().positions - before).max() > 1e-3
    assert crossings(fold.model()) == 0
    QTest.mouseRelease(view, LEFT, pos=at)
    assert "Folded forward" in show(percent=20).bar.report.text()


def test_a_long_fold_shows_its_progress_and_can_be_stopped(hands, show, wait_until, monkeypatch):
    def endless(*arguments):
        while True:
            arguments[-1](0.4)
            threading.Event().wait(0.005)

    fold = show(BOOK, 100)
    monkeypatch.setattr(live_contact, "fold_with_contact", endless)
    hands.keys("Shift+F6")
    wait_until(lambda: fold.bar.progress.isVisible() and fold.bar.progress.value() == 40)
    hands.keys("Ctrl+.")
    assert "Stopped" in show().bar.report.text()
    assert not fold.bar.progress.isVisible()
    fold.controls.set_solver("dynamic")
    wait_until(lambda: not fold.bar.contact.isChecked())


def test_a_bone_does_not_turn_its_flap_through_the_paper(hands, show):
    rig = Rig((Bone("cover", (3, 1.5), (3.9, 1.5), bend=120),))
    show(replace(design_of(box(-2, 0, 4, 3), ("V", (2, 0), (2, 3))), rig=rig), 80)
    rigging = hands.window.posing.rigging
    assert min(marks(hands.window.posing.pane.view), marks(hands.view)) > 20
    hands.keys("Shift+F6")
    show()
    assert (rigging.model().report.route, crossings(rigging.model())) == ("forward", 0)
    assert marks(hands.view) == 0


def test_the_model_is_exported_with_thickness(hands, show, wait_until, tmp_path):
    def thickness(dialog):
        dialog.setDoubleValue(2)
        dialog.accept()

    flat = show(BOOK, 0).model().flat
    hands.answering(hands.window.commands["export-solid"].trigger, thickness, tmp_path / "book.obj")
    wait_until(lambda: not hands.window.exports.running)
    rows = [line.split()[1:] for line in (tmp_path / "book.obj").read_text().splitlines() if line[:2] == "v "]
    assert np.ptp(np.array(rows, float), axis=0) == pytest.approx([*np.ptp(flat, axis=0), 0.002], rel=1e-3)
