import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import creaselab
from creaselab import Pin
from creaselab.editing import live as module
from creaselab.editing.live import FoldRequest, LiveFold
from creaselab_lattice.locate import locate
from creaselab_mesh.planarize import planarize
from drawings import box, draw

PATIENCE = 60


def design_of(*creases):
    return creaselab.Design(planarize(draw(box(0, 0, 4, 2), *creases)).pattern)


BOOK = design_of(("V", (2, 0), (2, 2)))


class Watcher:
    def __init__(self):
        self.frames, self.change, self.on_frame = [], threading.Condition(), None
        self.fold = LiveFold(self.notice)

    def notice(self):
        with self.change:
            self.frames.append(self.fold.latest)
            if self.on_frame:
                self.on_frame()
            self.change.notify()

    def until_settled(self, request, **options):
        """The frames that came of it."""
        with self.change:
            self.frames = []
            self.fold.ask(request, **options)
            assert self.change.wait_for(lambda: self.frames and self.frames[-1].settled, PATIENCE)
            return self.frames


@pytest.fixture
def watcher(monkeypatch):
    monkeypatch.setattr(module, "QUIET_SECONDS", 0)
    watcher = Watcher()
    yield watcher
    watcher.fold.close()


def place_of(frame, point):
    return locate(frame.mesh, np.array([point])).interpolate(frame.mesh, frame.positions)[0]


@pytest.mark.parametrize("solver", ["equilibrium", "dynamic"])
@pytest.mark.parametrize("kind", ["crane", "bird-base"])
def test_it_folds_as_the_command_does_and_goes_on_from_there(watcher, kind, solver):
    request = FoldRequest(creaselab.generate(kind), 100, solver)
    report = watcher.until_settled(request)[-1].model().report
    assert report.converged
    assert report.angle_max < 0.5
    frames = watcher.until_settled(replace(request, percent=95))
    assert min(frame.percent for frame in frames) == pytest.approx(95)
    assert len({id(frame.mesh) for frame in frames}) == 1
    assert watcher.until_settled(replace(request, percent=95), from_flat=True)[0].percent < 20


def test_an_edit_keeps_the_shape_so_far(watcher):
    before = watcher.until_settled(FoldRequest(BOOK, 60))[-1]
    edited = design_of(("V", (2, 0), (2, 2)), ("M", (3.5, 0), (3.5, 2)))
    frames = watcher.until_settled(FoldRequest(edited, 60))
    assert frames[0].percent == pytest.approx(60)
    assert np.linalg.norm(place_of(frames[0], (0, 0)) - place_of(before, (0, 0))) < 0.01
    assert frames[-1].model().report.angle_max < 0.1


def test_a_crease_that_is_flipped_while_shut_ends_on_its_own_side(watcher):
    watcher.until_settled(FoldRequest(BOOK, 90))
    model = watcher.until_settled(FoldRequest(design_of(("M", (2, 0), (2, 2))), 90))[-1].model()
    assert np.degrees(model.angles.min()) == pytest.approx(-162, abs=0.1)


@pytest.mark.parametrize("solver", ["equilibrium", "dynamic"])
def test_a_drag_bends_the_paper_and_letting_go_frees_it(watcher, solver):
    request = FoldRequest(BOOK, 0, solver)
    watcher.until_settled(request)
    pulled = watcher.until_settled(replace(request, drag=Pin((4, 1), (0.06, 0, 0.04))))[-1]
    assert place_of(pulled, (4, 1)) == pytest.approx([0.06, 0, 0.04], abs=0.005)
    assert place_of(pulled, (2, 1)) == pytest.approx([0, 0, 0], abs=0.005)
    freed = watcher.until_settled(request)[-1]
    assert freed.model().report.angle_max < 0.5
    assert place_of(freed, (4, 1)) == pytest.approx([0.075, 0, 0], abs=0.002)
    assert not watcher.until_settled(replace(request, percent=10))[-1].frame.sheet.holds.pins


def test_a_curved_sheet_is_fitted_as_the_command_fits_it(watcher):
    design = creaselab.load(Path(__file__).parents[2] / "examples" / "waves.svg")
    live, whole = watcher.until_settled(FoldRequest(design))[-1].model(), creaselab.fold(design)
    assert live.report.converged
    assert live.report.reached == pytest.approx(whole.report.reached, abs=0.005)


def test_an_adaptive_request_refines_the_paper_at_rest_and_the_next_one_does_not(watcher):
    design = creaselab.generate("bird-base")
    refined, plain = (
        watcher.until_settled(FoldRequest(design, 60, adaptive=adaptive))[-1].model().report
        for adaptive in (True, False)
    )
    assert (refined.converged, refined.adaptive, plain.adaptive) == (True, True, False)
    assert refined.vertices > plain.vertices
    assert refined.angle_mean < plain.angle_mean


def test_closing_does_not_wait_for_the_solver(monkeypatch):
    entered, released, notices = threading.Event(), threading.Event(), []
    monkeypatch.setattr(module, "sheet_of", lambda *_: entered.set() or released.wait(PATIENCE))
    fold = LiveFold(lambda: notices.append(fold.latest))
    fold.ask(FoldRequest(BOOK))
    assert entered.wait(PATIENCE)
    fold.close()
    assert fold._thread.is_alive()
    released.set()
    fold._thread.join(PATIENCE)
    assert (fold._thread.is_alive(), notices) == (False, [])


def test_cancelling_keeps_the_last_frame(watcher):
    watcher.on_frame = watcher.fold.cancel
    *shown, last = watcher.until_settled(FoldRequest(BOOK, 100))
    assert (len(shown), last.problem) == (1, "cancelled")
    assert last.percent == shown[0].percent < 100
    watcher.on_frame = None
    assert watcher.until_settled(FoldRequest(BOOK, 100))[-1].model().report.converged


def test_a_problem_is_a_message_and_the_next_request_works(watcher, monkeypatch):
    assert (
        "not on the paper"
        in watcher.until_settled(FoldRequest(replace(BOOK, pins=[Pin((9, 9))])))[-1].problem
    )
    with monkeypatch.context() as broken:
        broken.setattr(module, "sheet_of", lambda *_: 1 / 0)
        assert "ZeroDivisionError" in watcher.until_settled(FoldRequest(design_of()))[-1].problem
    assert not watcher.until_settled(FoldRequest(BOOK))[-1].problem


def test_a_resting_solver_posts_nothing_until_it_may_go_on(watcher):
    watcher.fold.rest(True)
    watcher.fold.ask(FoldRequest(BOOK, 60))
    with watcher.change:
        assert not watcher.change.wait_for(lambda: watcher.frames, 0.3)
        watcher.fold.rest(False)
        assert watcher.change.wait_for(lambda: watcher.frames and watcher.frames[-1].settled, PATIENCE)
