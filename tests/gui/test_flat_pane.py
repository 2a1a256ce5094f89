"""Folding flat, in the real window."""

import json
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest

import creaselab
from creaselab.editing import flat_controls
from creaselab.render.view import View
from creaselab_gui.fold.opengl import OpenGlPainter
from layer_checks import creased, grid, strip
from stack_checks import FaceOn, woven

FLAP = creased(("V", (0.7, 0), (0.7, 1)))


class Folder:
    def __init__(self, hands, wait_until):
        self.hands, self.editor, self.pane, self._wait_until = (
            hands,
            hands.editor,
            hands.window.flat,
            wait_until,
        )

    def open(self, design):
        self.editor.reset(design)
        self.keys("F")

    def keys(self, *chords):
        self.hands.keys(*chords)
        self.settle()

    def push(self, name):
        assert self.pane.buttons[name].isVisible()
        QTest.mouseClick(self.pane.buttons[name], Qt.MouseButton.LeftButton)
        self.settle()

    def settle(self):
        self._wait_until(lambda: self.pane.is_settled)

    def colour(self, *point):
        canvas = self.pane.canvas
        return (
            canvas.grab().toImage().pixelColor(QPoint(*canvas.viewport.to_pixels(point).astype(int).tolist()))
        )

    @property
    def words(self):
        return self.pane.report.text()


@pytest.fixture
def user(hands, wait_until):
    return Folder(hands, wait_until)


def test_f_folds_flat_and_the_model_turns_over_and_follows_edits(user):
    window = user.hands.window
    user.open(FLAP)
    assert user.pane.isVisible()
    assert not window.fold.isVisible()
    assert "Folds flat" in user.words
    assert (user.colour(0.2, 0.5), user.colour(0.6, 0.5)) == (QColor(View.front), QColor(View.back))
    user.keys("Shift+F")
    assert user.colour(-0.2, 0.5) == user.colour(-0.6, 0.5) == QColor(View.back)
    user.keys("Shift+F", "Shift+X")
    assert user.colour(0.6, 0.5).lightness() < user.colour(0.2, 0.5).lightness()
    user.keys("Shift+X", "Ctrl+A", "C")
    assert user.colour(0.6, 0.5) == QColor(View.front)
    user.keys("F")
    assert window.fold.isVisible()
    assert not user.pane.isVisible()


def test_another_design_opens_in_3d(user):
    user.open(FLAP)
    user.keys("Ctrl+N")
    assert (user.hands.window.fold.isVisible(), user.pane.isVisible()) == (True, False)


def test_states_are_stepped_through_assigned_undone_and_exported(user, wait_until, tmp_path):
    design = grid(range(4))
    user.open(design)
    assert user.pane.count.text() == "of 6"
    user.keys("PgUp")
    assert user.pane.number.text() == "6"
    user.hands.type_into(user.pane.number, "3")
    user.keys("]")
    wanted = creaselab.layers(design, state=4)
    assert np.array_equal(user.pane.controls.picture.model.orders, wanted.orders)

    user.hands.answering(lambda: user.push("export"), tmp_path / "four.fold")
    wait_until(lambda: not user.hands.window.exports.running)
    report = json.loads((tmp_path / "four.fold").read_text())["creaselab:layers"]
    assert (report["state"], report["states"]) == ("4", "6")

    user.push("assign")
    assert np.array_equal(user.editor.design.pattern.assignments, wanted.assigned().pattern.assignments)
    user.keys("Ctrl+Z")
    assert user.editor.design is design


def test_a_conflict_is_marked_and_explained_and_can_be_freed(user):
    view = user.hands.view

    def paper():
        return view.grab().toImage().pixelColor(user.hands.pixel((2.45, 0.2)))

    user.open(strip([2, 1, 2], "VV"))
    assert "Does not fold flat" in user.words
    assert "The directions of 2 creases" in user.words
    marked = paper()
    user.push("free")
    assert paper() == QColor("white") != marked
    user.push("assign")
    assert sorted(set(user.editor.design.pattern.assignments)) == ["B", "M", "V"]
    assert "Folds flat" in user.words


def test_mend_flips_one_crease_and_selects_it(user):
    user.open(roll := strip([2, 1, 2], "VV"))
    user.push("mend")
    assert "Folds flat" in user.words
    assert user.editor.design.pattern.assignments[user.editor.selection.edges].tolist() == ["M"]
    user.keys("Ctrl+Z")
    assert user.editor.design is roll


@pytest.mark.parametrize("buttons", [("mend",), ("free", "assign")])
def test_the_steps_follow_a_remedy_and_that_is_told(user, buttons):
    steps = [creaselab.Step("fold", moves=[creaselab.Move([(x, 0), (x, 1)], 180)]) for x in (0.4, 0.6)]
    user.open(creaselab.Design.blank().with_steps(steps))
    for name in buttons:
        user.push(name)
    assert sorted(step.moves[0].angle for step in user.editor.design.steps) == [-180, 180]
    assert "That changed step" in user.hands.window.notices.shown["remedy"].text


def test_the_3d_view_and_its_export_show_the_state_that_was_left(user, wait_until):
    window = user.hands.window
    user.open(letter := strip([1.5, 2, 1.5], "VV"))
    tops = []
    for keys in (("F",), ("F", "]", "F")):
        for key in keys:
            user.keys(key)
        wait_until(lambda: window.is_settled)
        shape, model = window.fold.controls.shown.shape, window.fold.model()
        lifts = shape.surface.layers.lifts
        assert np.array_equal(model._folded.layers_of(model.positions).lifts, lifts)
        faces = shape.mesh.pattern_faces
        tops.append(faces[np.where(creaselab.layers(letter).front_up[faces], lifts, -lifts).argmax()])
    assert tops == [creaselab.layers(letter, state=state).stack_at(2.5, 0.5)[-1] for state in (1, 2)]
    assert tops[0] != tops[1]
    user.keys("F")
    assert user.pane.number.text() == "2"


def test_assigning_from_the_menu_solves_first(user):
    user.editor.reset(grid(range(3), range(3)))
    user.hands.window.commands["flat-assign"].trigger()
    user.settle()
    assert "U" not in user.editor.design.pattern.assignments
    assert creaselab.check(user.editor.design) == ()


def test_a_long_search_leaves_the_window_free_and_can_be_stopped(user, wait_until, monkeypatch):
    user.open(FLAP)
    fresh, started, ended = user.colour(0.2, 0.5), threading.Event(), threading.Event()

    def endless(design, progress, **_):
        started.set()
        try:
            while not ended.wait(0.005):
                progress(0.5)
        finally:
            ended.set()

    with monkeypatch.context() as patch:
        patch.setattr(flat_controls, "layers", endless)
        user.hands.keys("Ctrl+A", "C")
        wait_until(lambda: started.is_set() and "before the last change" in user.words)
        assert user.colour(0.2, 0.5) != fresh
        assert not user.pane.buttons["export"].isEnabled()
        user.push("cancel")
        wait_until(ended.is_set)
    assert "Stopped" in user.words
    user.keys("F")
    assert user.colour(0.6, 0.5) == fresh


def test_snapping_is_one_step_of_undo_and_a_refusal_is_marked(user):
    design = creaselab.generate("frog-base")
    pattern = design.pattern
    noise = np.random.default_rng(0).normal(0, 1e-3 * pattern.size, pattern.vertices.shape)
    user.open(drifted := replace(design, pattern=replace(pattern, vertices=pattern.vertices + noise)))
    assert "Kawasaki" in user.words
    assert not any(user.pane.buttons[name].isVisible() for name in ("mend", "free"))
    user.push("snap")
    assert "Folds flat" in user.words
    assert user.editor.message.startswith("Moved")
    user.keys("Ctrl+Z")
    assert user.editor.design is drifted

    user.editor.reset(loose := creased(("V", (0, 0.5), (0.5, 0.5))))
    user.push("snap")
    assert user.editor.design is loose
    assert "not drift" in user.hands.window.notices.shown["remedy"].text
    assert user.pane.controls.refused_at == (0.5, 0.5)


@pytest.mark.parametrize("front", [True, False])
def test_opengl_draws_a_cycle_of_layers(app, front):
    seen, painter = FaceOn(creaselab.fold(woven()), front), OpenGlPainter()
    image = painter.paint(seen.shot).convertToFormat(QImage.Format.Format_RGBA8888)
    painter.close()
    assert seen.wrong(np.array(image.constBits()).reshape(image.height(), image.width(), 4)) == 0


def test_the_3d_view_uses_the_solved_order(hands, wait_until):
    hands.editor.reset(woven())
    hands.window.fold.set_percent(100)
    wait_until(lambda: hands.window.fold.is_settled)
    assert hands.window.fold.controls.shown.shape.surface.layers.patches


def test_no_key_of_the_window_has_two_meanings(hands):
    keys = [key for row in hands.window.commands.rows.values() for key in row.shortcut.split("; ") if key]
    assert [key for key in keys if keys.count(key) > 1] == []


@pytest.mark.parametrize("key", ["F8", "F10", "Ctrl+Shift+B"])
def test_one_model_is_shown_at_a_time(user, key):
    window = user.hands.window
    panes = window.fold, window.scene.pane, window.posing.pane, user.pane
    user.open(FLAP)
    for chord, is_flat in ((key, False), ("F", True)):
        user.keys(chord)
        assert user.pane.isVisible() == is_flat
        (shown,) = (pane for pane in panes if pane.isVisible())
        assert shown.width() > window.width() / 5
