"""Recording, arranging, playing and exporting steps, in the real window."""

import json
import threading
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from creaselab import Design
from creaselab.render.view import View
from creaselab.sequence import playing
from hands import LEFT, is_near, pixels_of

HALVED = Design.blank().fold_onto((0, 1), (1, 0), caption="Halve.")
THREE = HALVED.fold_onto((0, 0), (1, 0), caption="Left.").turn_over()


class Teacher:
    def __init__(self, hands, wait_until):
        self.hands, self.editor, self.wait_until = hands, hands.editor, wait_until
        self.pane = hands.window.steps
        self.recorder, self.canvas, self.cards = (
            self.pane.recorder,
            self.pane.canvas,
            self.pane.timeline.cards,
        )

    def settle(self):
        self.wait_until(lambda: self.pane.is_settled)

    def open(self, design):
        assert self.hands.window.files.new(design)
        self.settle()

    def keys(self, *chords, answers=()):
        self.hands.keys(*chords, answers=answers)
        self.settle()

    def push(self, name):
        assert self.pane.buttons[name].isVisible()
        QTest.mouseClick(self.pane.buttons[name], LEFT)
        self.settle()

    def choose(self, box, text):
        QTest.keyClick(box, Qt.Key.Key_Home)
        for _ in range(box.findText(text)):
            QTest.keyClick(box, Qt.Key.Key_Down)
        assert box.currentText() == text
        self.settle()

    def pixel(self, point):
        """A little off, as a hand is."""
        return QPoint(*np.rint(self.canvas.viewport.to_pixels(point)).astype(int).tolist()) + QPoint(2, -1)

    def hold(self, start, end):
        QTest.mousePress(self.canvas, LEFT, pos=self.pixel(start))
        QTest.mouseMove(self.canvas, self.pixel(end))
        self.settle()

    def drag(self, start, end):
        self.hold(start, end)
        QTest.mouseRelease(self.canvas, LEFT, pos=self.pixel(end))
        self.settle()

    def click(self, *points):
        for point in points:
            QTest.mouseClick(self.canvas, LEFT, pos=self.pixel(point))
            self.settle()

    def card(self, row):
        return self.cards.visualItemRect(self.cards.item(row)).center()

    def pick(self, row):
        QTest.mouseClick(self.cards.viewport(), LEFT, pos=self.card(row))
        self.settle()

    def rename(self, caption):
        self.keys("F2")
        box = QApplication.focusWidget()
        assert isinstance(box, QLineEdit)
        QTest.keyClicks(box, caption)
        QTest.keyClick(box, Qt.Key.Key_Return)
        self.wait_until(lambda: caption in self.captions)
        self.settle()

    def export(self, name, path):
        window = self.hands.window
        self.hands.answering(window.commands[f"steps-{name}"].trigger, path)
        self.wait_until(lambda: not window.exports.running)

    def shows(self, point, colour):
        at = self.pixel(point)
        return is_near(pixels_of(self.canvas)[at.y(), at.x()], colour, 8)

    @property
    def captions(self):
        return [step.caption for step in self.editor.design.steps]

    @property
    def words(self):
        return self.pane.report.text()


@pytest.fixture
def user(hands, wait_until):
    return Teacher(hands, wait_until)


def creases_of(design):
    pattern = design.pattern
    return {
        (letter, *sorted(map(tuple, (ends.round(9) + 0.0).tolist())))
        for letter, ends in zip(pattern.assignments.tolist(), pattern.vertices[pattern.edges], strict=True)
        if letter != "B"
    }


def test_three_steps_are_made_saved_reopened_and_printed(user, new_hands, wait_until, tmp_path):
    user.keys("F3")
    user.drag((0, 1), (1, 0))
    user.rename("Fold corner to corner & crease well.")
    user.push("line")
    user.choose(user.pane.manner.technique, "Inside reverse")
    user.drag((0.5, 0.5), (0.5, 0))
    user.click((0.3, 0.1))
    user.push("turn")
    made = user.editor.design
    assert [step.technique or step.kind for step in made.steps] == ["valley", "inside reverse", "turn"]
    assert creases_of(made) == {
        ("M", (0, 0), (0.5, 0.5)),
        ("V", (0.5, 0.5), (1, 1)),
        ("V", (0.5, 0), (0.5, 0.5)),
        ("V", (0, 0.5), (0.5, 0.5)),
    }
    user.keys("Ctrl+S", answers=[tmp_path / "lesson.fold"])

    again = Teacher(new_hands(), wait_until)
    assert not again.pane.isVisible()
    again.keys("Ctrl+O", answers=[tmp_path / "lesson.fold"])
    assert again.editor.design.steps == made.steps
    assert again.pane.isVisible()
    assert [again.cards.item(row).text() for row in (1, 2, 3)] == user.captions
    again.keys("Ctrl+P", answers=[tmp_path / "lesson.pdf"])
    wait_until(lambda: not again.hands.window.exports.running)
    assert (tmp_path / "lesson.pdf").read_bytes().startswith(b"%PDF")
    again.export("diagrams", tmp_path / "lesson.svg")
    words = " ".join(" ".join(ElementTree.parse(tmp_path / "lesson.svg").getroot().itertext()).split())
    assert all(caption in words for caption in user.captions)


def test_a_drag_shows_its_flap_and_creases_before_it_folds(user):
    user.keys("F3")
    blank, before = user.editor.design, pixels_of(user.hands.view)
    user.hold((0, 1), (1, 0))
    assert user.editor.design is blank
    assert not user.shows((0.2, 0.7), View.front)
    assert (pixels_of(user.hands.view) != before).any()
    QTest.keyClick(user.canvas, Qt.Key.Key_Escape)
    QTest.mouseRelease(user.canvas, LEFT, pos=user.pixel((1, 0)))
    user.settle()
    assert user.editor.design is blank
    assert user.shows((0.2, 0.7), View.front)
    user.click((0, 1), (1, 0))
    assert user.shows((0.8, 0.3), View.back)
    user.keys("Ctrl+Z")
    assert user.editor.design is blank
    assert user.shows((0.8, 0.3), View.front)


def test_the_top_flap_or_all_layers_move(user):
    user.open(HALVED)
    user.drag((1, 0), (0.5, 0.5))
    assert len(creases_of(user.editor.design)) == 2
    assert user.shows((0.9, 0.1), View.front)
    user.keys("Ctrl+Z")
    user.choose(user.pane.manner.layers, "All layers")
    user.drag((1, 0), (0.5, 0.5))
    assert len(creases_of(user.editor.design)) == 3


def test_a_refused_fold_says_why_and_changes_nothing(user):
    user.keys("F3")
    blank = user.editor.design
    user.choose(user.pane.manner.technique, "Outside reverse")
    user.hold((0, 1), (1, 0))
    assert "no spine" in user.words
    QTest.mouseRelease(user.canvas, LEFT, pos=user.pixel((1, 0)))
    user.settle()
    assert "no spine" in user.words
    assert user.editor.design is blank
    assert user.editor.undo_label is None


def test_groups_of_selected_creases_make_one_step(user):
    user.open(Design.blank().add_lines([[(0.25, 0), (0.25, 1)], [(0.75, 0), (0.75, 1)]], "flat crease"))
    user.keys("F3", "S")
    for x, way, button in ((0.25, "Valley", "hold"), (0.75, "Mountain", "move")):
        user.hands.drag((x - 0.1, -0.03), (x + 0.1, 1.03))
        user.settle()
        user.choose(user.pane.creases.way, way)
        user.push(button)
    (step,) = user.editor.design.steps
    assert [(move.segments[0][0][0], move.angle) for move in step.moves] == [(0.25, 180), (0.75, -180)]
    assert not user.pane.creases.isVisible()


def test_steps_are_reordered_and_deleted_with_the_mouse_and_the_keys(user):
    user.open(THREE)
    viewport, left = user.cards.viewport(), QPoint(user.cards.card_size.width() // 2, 0)
    QTest.mousePress(viewport, LEFT, pos=user.card(3))
    QTest.mouseMove(viewport, user.card(1) - left)
    QTest.mouseRelease(viewport, LEFT, pos=user.card(1) - left)
    user.settle()
    assert user.captions == ["Turn over.", "Halve.", "Left."]
    user.keys("Ctrl+Shift+Right")
    assert user.captions == ["Halve.", "Turn over.", "Left."]
    user.pick(3)
    QTest.keySequence(user.cards, QKeySequence("Del"))
    user.settle()
    assert user.captions == ["Halve.", "Turn over."]
    assert creases_of(user.editor.design) == creases_of(HALVED)
    user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert user.editor.design is THREE


def test_the_chosen_step_is_shown_and_its_creases_are_marked(user):
    user.open(THREE)
    plain = user.hands.along((0.5, 0.1), (0.5, 0.4))
    user.pick(2)
    assert (user.hands.along((0.5, 0.1), (0.5, 0.4)) != plain).any(axis=(1, 2)).all()
    user.keys("Ctrl+Left", "Ctrl+Left")
    assert (user.hands.along((0.5, 0.1), (0.5, 0.4)) == plain).all()
    assert user.shows((0.2, 0.7), View.front)


def test_a_step_that_cannot_be_folded_is_marked_and_the_earlier_ones_play(user):
    user.open(THREE.erase_lines([(0.5, 0), (0.5, 0.5)]))
    assert "Step 2 can" in user.words
    assert "lost its crease" in user.cards.item(2).toolTip()
    user.push("play")
    assert user.recorder.player.time == 1
    assert user.recorder.chosen == 2


def test_frames_show_as_they_come_and_outlast_a_new_caption(user, monkeypatch, tmp_path):
    go_on, calls, play = threading.Event(), [], playing.play

    def held_up(design, backend, progress, on_frame):
        def take(*frame):
            on_frame(*frame)
            calls[-1] += 1
            if calls[-1] == 3:
                go_on.wait(120)

        calls.append(0)
        return play(design, backend, progress, take)

    monkeypatch.setattr(playing, "play", held_up)
    user.open(HALVED)
    player, slider = user.recorder.player, user.pane.timeline.slider
    try:
        QTest.mouseClick(user.pane.buttons["play"], LEFT)
        user.wait_until(lambda: player.frame == 2 and user.pane.movie.picture)
        assert user.pane.movie.isVisible()
        assert "step 1 of 1" in user.pane.timeline.progress.text()
    finally:
        go_on.set()
    user.settle()
    assert player.time == 1
    user.rename("Fold it in half.")
    QTest.mouseClick(slider, LEFT, pos=slider.rect().center())
    user.settle()
    assert 0.4 < player.time < 0.6
    assert np.ptp(player.shape.surface.positions[:, 2]) > 0.3 * HALVED.sheet_size

    user.export("motion", tmp_path / "halved.fold")
    assert "Fold it in half." in json.dumps(json.loads((tmp_path / "halved.fold").read_text())["file_frames"])
    assert len(calls) == 1
    user.push("turn")
    assert player.run is None
    assert user.canvas.isVisible()


def test_one_model_is_shown_at_a_time(user):
    window = user.hands.window
    panes = {"F3": user.pane, "F": window.flat, "F10": window.scene.pane, "Ctrl+Shift+B": window.posing.pane}
    for key in ("F3", "F", "F3", "F10", "F3", "Ctrl+Shift+B", "F3"):
        user.keys(key)
        user.wait_until(lambda: window.flat.is_settled and user.pane.is_settled)
        assert [pane for pane in (*panes.values(), window.fold) if pane.isVisible()] == [panes[key]]
        assert user.pane.timeline.isVisible() == (key == "F3")
        assert panes[key].width() > 300
    user.keys("F3")
    assert window.fold.isVisible()
