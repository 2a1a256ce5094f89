"""Steps in the editing model, which needs no window."""

import json
import math
import random
import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from creaselab import Design
from creaselab.editing.editor import Editor
from creaselab.editing.sequence.exporting import export_motion
from creaselab.editing.sequence.recorder import Recorder
from creaselab.editing.sequence.spots import spot_at
from creaselab.editing.sequence.summary import prompt_of, summarise_steps
from creaselab.render.shot import Look
from creaselab.sequence import playing
from creaselab_mesh.selection import Selection

RADIUS, SLIP = 0.02, np.array([0.004, -0.003])
HALVED = Design.blank().fold_onto((0, 1), (1, 0))


class Desk:
    def __init__(self, design):
        self.editor = Editor(design)
        self.recorder = Recorder(self.editor, lambda: None)
        self.recorder.show(True)
        self.settle()

    def settle(self):
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            was_settled = self.recorder.is_settled
            self.recorder.update(1.0, Look().colours)
            if was_settled and self.recorder.is_settled:
                return
            time.sleep(0.003)
        pytest.fail("the recorder never settled")

    def drag(self, start, end, slip=SLIP):
        self.recorder.press(np.add(start, slip), RADIUS)
        self.recorder.release(np.add(end, SLIP), RADIUS)
        self.settle()


@pytest.fixture
def desk():
    desks = []

    def open_desk(design=None):
        desks.append(Desk(design or Design.blank()))
        return desks[-1]

    yield open_desk
    for each in desks:
        each.recorder.close()


@pytest.mark.parametrize(
    ("point", "kind"),
    [
        ((0, 0), "vertex"),
        ((0.5, 0), "midpoint"),
        ((0.3, 0), "vertex"),
        ((0.15, 0), "midpoint"),
        ((0.3, 0.3), "crossing"),
    ],
)
def test_the_pointer_snaps_exactly_though_the_lines_stop_short(point, kind):
    lines = np.array([[(1e-4, 0), (1, 0)], [(1e-4, 1e-4), (1, 1)], [(0.3, 1e-4), (0.3, 0.9)]])
    spot = spot_at(lines, point + SLIP, RADIUS, 1e-3)
    assert spot.point == pytest.approx(point, abs=1e-12)
    assert spot.kind == kind


def test_a_cup_is_folded_exactly_by_its_landmarks(desk):
    user, kite = desk(HALVED), math.tan(math.pi / 8)
    user.recorder.set_manner(unfold=True)
    user.drag((0.7, 0), (0.4, 0.4))  # An edge to a line.
    user.recorder.set_manner(unfold=False)
    user.drag((1, 1), (1 - kite, 0))
    user.drag((0, 0), (1, kite))
    design = user.editor.design
    assert len(design.steps) == 4
    assert design.locate((0, 0)) == pytest.approx((1, kite), abs=1e-9)


def test_of_two_flaps_at_a_corner_the_one_under_the_pointer_moves(desk):
    both = HALVED.fold_onto((0, 0), (1, 0)).fold_onto((1, 1), (1, 0))
    for slip, moved, still in (((-0.012, 0.003), (0, 0), (1, 1)), ((-0.003, 0.012), (1, 1), (0, 0))):
        user = desk(both)
        user.drag((1, 0), (0.5, 0.5), slip)
        assert user.editor.design.locate(moved) == pytest.approx((0.5, 0.5))
        assert user.editor.design.locate(still) == pytest.approx((1, 0))


def test_a_fold_goes_after_the_chosen_step_and_undo_goes_back_there(desk):
    user = desk(HALVED.turn_over())
    user.recorder.choose(1)
    user.drag((1, 0), (0.5, 0.5))
    assert [step.kind for step in user.editor.design.steps] == ["fold", "fold", "turn"]
    assert user.recorder.chosen == 2
    user.editor.undo()
    assert user.recorder.chosen == 1
    user.editor.redo()
    assert user.recorder.chosen == 2


def test_rotations_in_a_row_are_one_step(desk):
    user = desk()
    for degrees, angles in ((45, [45]), (45, [90]), (-90, [])):
        user.recorder.rotate(degrees)
        assert [step.angle for step in user.editor.design.steps] == angles


def test_a_model_that_is_not_flat_is_turned_face_on_before_it_is_folded(desk):
    user = desk(Design.blank().fold_along([(0.25, 0), (0.25, 1)], angle=90))
    assert "face on" in prompt_of(user.recorder)
    user.drag((1, 0), (1, 0))
    user.drag((1, 0), (0.625, 0))
    assert user.editor.design.locate((1, 0)) == pytest.approx((0.625, 0))


def test_creases_that_would_tear_alone_are_refused_and_stay_selected(desk):
    user = desk(
        design := Design.blank()
        .add_lines([[(0, 0.5), (1, 0.5)], [(0.5, 0), (0.5, 0.5)]], "valley")
        .add_lines([(0.5, 0.5), (0.5, 1)], "mountain")
    )
    folds = np.flatnonzero(design.pattern.assignments != "B")
    user.editor.select(Selection(folds[:1]))
    user.recorder.move_selection(None)
    assert "tear" in summarise_steps(user.recorder)[2]
    assert (user.editor.design, user.recorder.groups) == (design, ())
    assert user.editor.selection.edges.tolist() == folds[:1].tolist()
    user.editor.select(Selection(folds))
    user.recorder.move_selection(None)
    assert [move.angle for move in user.editor.design.steps[0].moves] == [-180, 180]


def test_stopping_keeps_the_frames_and_playing_starts_again(desk, monkeypatch):
    user, play = desk(HALVED), playing.play
    player, started = user.recorder.player, threading.Event()

    def stopped_early(design, backend, progress, on_frame):
        def take(*frame):
            started.wait(120)
            on_frame(*frame)
            if len(player.run.frames) == 4:
                player.run.cancel()

        return play(design, backend, progress, take)

    with monkeypatch.context() as patch:
        patch.setattr(playing, "play", stopped_early)
        user.recorder.toggle_play()
        started.set()
        user.settle()
    assert (player.frame, player.run.playback) == (3, None)
    user.recorder.toggle_play()
    user.settle()
    assert player.time == 1


def test_any_run_of_edits_is_undone_whole(desk):
    user, chance = desk(), random.Random(5)
    recorder, blank, most = user.recorder, user.editor.design, 0

    def fold():
        recorder.set_manner(technique=chance.choice(["valley", "valley", "mountain", "inside reverse"]))
        user.drag(*chance.sample(recorder.picture.box.tolist(), 2))

    edits = [fold] * 4 + [
        recorder.turn_over,
        recorder.delete,
        lambda: recorder.rotate(45),
        lambda: recorder.choose(chance.randrange(8)),
        lambda: recorder.move_to(chance.randrange(8)),
    ]
    for _ in range(18):
        chance.choice(edits)()
        user.settle()
        assert 0 <= recorder.chosen <= len(user.editor.design.steps)
        assert "went wrong" not in summarise_steps(recorder)[2]
        most = max(most, len(user.editor.design.steps))
    assert most > 3
    while user.editor.undo_label:
        user.editor.undo()
    assert (user.editor.design, recorder.chosen) == (blank, 0)


def test_what_blocks_a_step_in_play_is_told_under_its_new_caption(desk, monkeypatch):
    user, play = desk(Design.blank().turn_over().rotate(90, caption="Spin.")), playing.play

    def blocked(design, *others):
        playback = play(replace(design, steps=design.steps[:1]), *others)
        report = replace(playback.report, reason="step 2 (Spin): paper blocks paper")
        return replace(playback, report=report, failed=1)

    monkeypatch.setattr(playing, "play", blocked)
    user.recorder.toggle_play()
    user.settle()
    user.recorder.rename(2, "Twirl.")
    assert summarise_steps(user.recorder)[1:] == ("Step 2 can't be folded", "Paper blocks paper.")


def test_an_animation_is_exported_without_playing_first(desk, tmp_path):
    export = export_motion(desk(Design.blank().turn_over()).recorder, tmp_path / "turn.gltf")
    assert export.outcome.result(120) == []
    assert json.loads((tmp_path / "turn.gltf").read_text())["animations"]
