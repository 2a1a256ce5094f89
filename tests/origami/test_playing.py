"""`steps` is judged from its frames alone, by measures that share no code with it."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import creaselab
from creaselab import Design, Move, Step
from creaselab.sequence.playing import play
from creaselab_kernels._crossings import count_crossings
from creaselab_lattice.triangulate import sides_of
from exact import intersections

EXAMPLES = Path(__file__).parents[2] / "examples"
SHEET = Design.blank()
each_example = pytest.mark.parametrize("name", ["plane", "helmet"])


@cache
def example(name):
    return creaselab.steps(EXAMPLES / f"{name}_steps.fold")


def strains(played):
    """The worst principal strain of each frame."""
    rest = played.flat[played.triangles[:, 1:]] - played.flat[played.triangles[:, :1]]
    frames = np.array(played.frames)
    sides = frames[:, played.triangles[:, 1:]] - frames[:, played.triangles[:, :1]]
    return np.abs(np.linalg.svd(np.linalg.inv(rest) @ sides, compute_uv=False) - 1).max(axis=(1, 2))


def place(played, frame, point):
    """Where a point of the sheet is in a frame, in the pattern's unit."""
    low, high = played.design.pattern.vertices.min(axis=0), played.design.pattern.vertices.max(axis=0)
    scale, centre = np.ptp(played.flat, axis=0).max() / (high - low).max(), (low + high) / 2
    corners = np.pad(
        played.flat[played.triangles] / scale + centre, ((0, 0), (0, 0), (0, 1)), constant_values=1
    )
    weights = np.array([*point, 1]) @ np.linalg.inv(corners)
    best = weights.min(axis=1).argmax()
    return weights[best] @ played.frames[frame][played.triangles[best]] / scale + (*centre, 0)


def shared_places(positions):
    return len(positions) - len(np.unique(positions, axis=0))


def exact_crossings(played, frame):
    """Corners in the very same place are one vertex, so to meet there is not to cross."""
    places, numbers = np.unique(played.frames[frame], axis=0, return_inverse=True)
    return intersections(places, numbers.ravel()[played.triangles])


def assert_is_paper(played):
    assert (played.failed, played.report.reason) == (None, "")
    assert len(played.ends) == len(played.design.steps)
    worst = strains(played)
    assert worst[list(played.ends)].max() < 0.02
    assert worst.max() < 0.05
    moves = np.linalg.norm(np.diff(played.frames, axis=0), axis=2)
    assert moves.max() <= 0.1 * np.ptp(played.flat, axis=0).max()
    edges = np.unique(np.sort(sides_of(played.triangles)), axis=0)
    assert not any(count_crossings(frame, played.triangles, edges, 1e-12) for frame in played.frames)
    for frame in ((played.ends[-2] + played.ends[-1]) // 2, -1):
        assert exact_crossings(played, frame) == 0


def assert_ends_as_recorded(played, tolerance):
    design = played.design
    inside = np.random.default_rng(0).dirichlet(np.ones(3), len(played.triangles))
    points = np.einsum("tc,tck->tk", inside, played.flat[played.triangles])[::5]
    low, high = design.pattern.vertices.min(axis=0), design.pattern.vertices.max(axis=0)
    size = (high - low).max()
    for point in points * size / np.ptp(played.flat, axis=0).max() + (low + high) / 2:
        assert place(played, -1, point)[:2] == pytest.approx(design.locate(point), abs=tolerance * size)


@each_example
def test_an_example_folds_as_paper_does(name):
    assert_is_paper(example(name))
    assert_ends_as_recorded(example(name), 0.03)


def test_the_crane_folds_and_spreads_its_wings():
    crane = example("crane")
    assert_is_paper(crane)
    assert_ends_as_recorded(crane, 0.06)
    near, far, beak, tail = (place(crane, -1, corner) for corner in ((1, 1), (0, 0), (1, 0), (0, 1)))
    assert abs(near[2] - far[2]) > 0.7
    assert abs(beak[0] - tail[0]) > 0.6
    assert max(abs(beak[2]), abs(tail[2])) < 0.1


@pytest.mark.parametrize(("technique", "side"), [("valley", 1), ("mountain", -1)])
def test_a_flap_swings_to_its_own_side_while_the_rest_keeps_still(technique, side):
    played = creaselab.steps(SHEET.fold_along([(0.7, 0), (0.7, 1)], technique))
    tip, body = (
        np.array([place(played, n, at) for n in range(len(played.frames))]) for at in ((1, 0.5), (0, 0.5))
    )
    assert (side * tip[:, 2]).max() == pytest.approx(0.3, abs=0.01)
    assert side * (tip[-1, 2] - place(played, -1, (0.4, 0.5))[2]) > 0
    assert tip[-1, :2] == pytest.approx((0.4, 0.5), abs=0.01)
    assert body == pytest.approx(np.tile((0, 0.5, 0), (len(body), 1)), abs=0.01)


@pytest.mark.parametrize(("technique", "end"), [("inside reverse", (1, 0.8)), ("outside reverse", (1, 0.2))])
def test_a_tip_is_reversed(technique, end):
    triangle = SHEET.fold_onto((0, 1), (1, 0))
    played = creaselab.steps(triangle.fold_along([(0.7, 0.7), end], technique, flap=(0.97, 0.95)))
    assert_is_paper(played)
    assert_ends_as_recorded(played, 0.03)


def test_creasing_and_unfolding_leaves_the_model_as_it_was():
    played = creaselab.steps(
        SHEET.fold_onto((0, 0), (1, 0)).fold_onto((1, 0), (1, 1), layers="all", unfold=True)
    )
    before, after = played.ends
    assert np.array_equal(played.frames[before], played.frames[after])
    folded = place(played, (before + after) // 2, (1, 0)), place(played, (before + after) // 2, (1, 1))
    assert np.linalg.norm(np.subtract(*folded)) < 0.05


def test_turning_over_and_rotating_are_rigid():
    played = creaselab.steps(SHEET.turn_over().rotate(90).turn_over(0))
    assert strains(played).max() < 1e-9
    turns = Rotation.from_euler("yzx", [180, 90, 180], degrees=True)
    assert played.positions == pytest.approx(turns.apply(np.array(played.frames[0])), abs=1e-12)


def test_a_step_that_paper_blocks_says_where_and_keeps_the_earlier_ones():
    roof = SHEET.fold_along([(0.6, 0), (0.6, 1)], flap=(1, 0.5), angle=120, caption="Roof")
    design = roof.move_creases(Move([(0.45, 0), (0.45, 1)], 170), caption="Shut it")
    played = creaselab.steps(design.turn_over())
    assert (played.failed, len(played.ends), played.report.converged) == (1, 1, False)
    assert played.report.reason.startswith("step 2 (Shut it): paper blocks paper at ")
    assert len(played.frames) > played.ends[0] + 1
    assert intersections(played.positions, played.triangles) == 0


def test_a_small_turn_that_is_blocked_is_not_called_folded():
    hem = [(0.2, 0), (0.2, 1)]
    shut = SHEET.fold_along(hem).fold_along([(0.5, 0), (0.5, 1)], flap=(0.3, 0.5), layers="all")
    played = creaselab.steps(shut.move_creases(Move(hem, 155)))
    assert played.failed == 2
    assert "paper blocks paper" in played.report.reason


def test_a_waterbomb_base_is_pushed_through_into_a_preliminary_base():
    rising, falling = [(0, 0), (1, 1)], [(1, 0), (0, 1)]
    level, upright = [(0, 0.5), (1, 0.5)], [(0.5, 0), (0.5, 1)]
    base = SHEET.move_creases([Move([rising, falling], 180), Move(level, -180)])
    played = creaselab.steps(base.move_creases([Move([level, upright], -180), Move(rising, 0)]))
    assert_is_paper(played)
    assert_ends_as_recorded(played, 0.03)


def test_a_piece_that_is_cut_loose_does_not_tilt_the_rest():
    pieces = SHEET.add_lines([(0, 0.6), (1, 0.6)], "cut")
    played = creaselab.steps(pieces.move_creases(Move([(0.7, 0), (0.7, 1)], 180), hold=(0.3, 0.3)))
    for point in (0, 0), (0, 0.5), (0.6, 0.3):
        assert place(played, -1, point) == pytest.approx((*point, 0), abs=0.01)


def test_a_step_that_would_tear_says_so():
    design = SHEET.fold_onto((0, 0), (1, 0), unfold=True).fold_onto((0, 0), (0, 1), unfold=True)
    both = Move([[(0.5, 0), (0.5, 1)], [(0, 0.5), (1, 0.5)]], 90)
    played = creaselab.steps(replace(design, steps=(*design.steps, Step("fold", "Both", (both,)))))
    assert played.failed == 2
    assert "step 3 (Both): " in played.report.reason
    assert "tear" in played.report.reason


def test_progress_rises_and_can_cancel():
    design, shares = SHEET.fold_onto((0, 0), (1, 0)).fold_onto((1, 0), (1, 1), layers="all"), []
    creaselab.steps(design, progress=shares.append)
    assert shares == sorted(shares)
    assert 0 <= shares[0] < 0.5 < shares[-1] <= 1

    def cancel(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        creaselab.steps(design, progress=cancel)


def test_each_frame_is_told_as_it_comes():
    told = []
    played = play(
        SHEET.fold_onto((0, 0), (1, 0)).turn_over(), "cpu", None, lambda _, *frame: told.append(frame)
    )
    assert np.array_equal([positions for _, positions in told], played.frames)
    assert [step for step, _ in told] == np.repeat([0, 1], np.diff([-1, *played.ends])).tolist()


def test_a_design_without_steps_is_refused():
    with pytest.raises(creaselab.InputError, match="has no steps"):
        creaselab.steps(SHEET)


def halved(times):
    design = SHEET
    for number in range(times):
        width, height = 0.5 ** ((number + 1) // 2), 0.5 ** (number // 2)
        design = design.fold_onto((width, height), (width, 0) if number % 2 else (0, height), layers="all")
    return design


def test_corners_that_are_shut_inside_one_another_are_joined_and_fold_on():
    played = creaselab.steps(halved(5))
    assert played.failed is None
    assert strains(played).max() < 0.05
    assert_ends_as_recorded(played, 0.03)
    assert shared_places(played.positions) == len(played.report.touches) > 0
    assert exact_crossings(played, -1) == 0


def test_corners_are_not_joined_if_a_later_step_parts_them():
    design = halved(4)
    again = [
        replace(step, moves=(Move(sum((m.segments for m in step.moves), ()), 0),)) for step in design.steps
    ]
    played = creaselab.steps(replace(design, steps=(*design.steps[:3], *again[2::-1])))
    assert played.failed is None
    assert not any(map(shared_places, played.frames))
    assert np.linalg.svd(played.positions - played.positions.mean(axis=0), compute_uv=False)[2] < 0.01
