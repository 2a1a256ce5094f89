import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import creaselab
from creaselab import Design, InputError, Move
from creaselab.sequence.course import stages
from creaselab.sequence.states import progress_of, states
from paper_stack import Stack

EXAMPLES = Path(__file__).parents[2] / "examples"
SHEET = Design.blank()
BOOK = SHEET.fold_onto((0, 0), (1, 0))
"""Its spine is at x = 0.5, and the sheet's left half lies on top."""
TRIANGLE = SHEET.fold_onto((0, 1), (1, 0))


def pierced(design, place):
    """The points of the sheet that lie at a place of the model, from the bottom up."""
    model = states(design)[-1].model
    faces = np.array(model.stack_at(*place), int)
    return model._reflection.unmoved(np.array(place, float), faces)


def angle_at(design, point):
    pattern = design.pattern
    ends = pattern.vertices[pattern.edges] - point
    (edge,) = np.flatnonzero(np.linalg.norm(ends, axis=2).sum(axis=1) < pattern.edge_lengths + 1e-12)
    return round(math.degrees(pattern.angles[edge]))


def assert_folds_flat(design):
    assert creaselab.check(design) == ()
    assert creaselab.layers(design).foldable


@settings(max_examples=15, phases=[Phase.generate])  # A smaller seed is no simpler.
@given(st.integers(0, 2**32 - 1))
def test_random_simple_folds_agree_with_a_stack_of_mirrored_polygons(seed):
    random, design, stack = np.random.default_rng(seed), SHEET, Stack()
    while len(design.steps) < 4:
        start, end, flap = (stack.locate(point) for point in random.random((3, 2)))
        normal = np.array([start[1] - end[1], end[0] - start[0]]) / np.hypot(*(end - start))
        if np.abs((np.vstack([stack.corners(), flap]) - start) @ normal).min() < 3e-3:
            continue  # Such a line is moved onto the vertex.
        valley, all_layers = random.random(2) < (0.5, 0.3)
        layers = "all" if all_layers else 1 if valley else -1
        design = design.fold_along([start, end], "valley" if valley else "mountain", layers=layers, flap=flap)
        stack.fold(start, end, flap, valley, all_layers)
    assert_folds_flat(design)
    for point in random.random((20, 2)):
        place = stack.locate(point)
        assert design.locate(point) == pytest.approx(place, abs=1e-9)
        assert pierced(design, place) == pytest.approx(np.array(stack.pierced(place)), abs=1e-9)


def test_the_top_flap_folds_alone_and_all_layers_fold_together():
    line, flap = [(0.8, 0), (0.8, 1)], (0.9, 0.5)
    for layers, upper, lower in ((1, -180, None), (2, -180, 180), ("all", -180, 180)):
        design = BOOK.fold_along(line, layers=layers, flap=flap)
        assert angle_at(design, (0.2, 0.5)) == upper
        assert design.pattern.face_count == (4 if lower else 3)
        assert not lower or angle_at(design, (0.8, 0.5)) == lower


def test_layers_that_are_joined_beyond_the_line_come_too():
    design = BOOK.fold_onto((0.5, 1), (0.5, 0))
    assert (angle_at(design, (0.2, 0.5)), angle_at(design, (0.8, 0.5))) == (-180, 180)


def test_a_mountain_fold_of_the_top_flap_tucks_it_in():
    design = BOOK.fold_along([(0.8, 0), (0.8, 1)], "mountain")
    assert pierced(design, (0.7, 0.5))[:, 0] == pytest.approx([0.7, 0.1, 0.3])


def test_a_flap_lands_on_top_where_the_creases_would_let_it_go_under():
    left_first = SHEET.fold_onto((0, 0), (0.6, 0)).fold_onto((1, 0), (0.4, 0))
    right_first = left_first.with_steps(left_first.steps[::-1])
    assert pierced(left_first, (0.5, 0.5))[:, 0] == pytest.approx([0.5, 0.1, 0.9])
    assert pierced(right_first, (0.5, 0.5))[:, 0] == pytest.approx([0.5, 0.9, 0.1])


def test_a_short_line_takes_only_the_flap_that_it_crosses():
    gate = SHEET.fold_onto((0, 0), (0.4, 0)).fold_onto((1, 0), (0.6, 0))
    design = gate.fold_along([(0.3, 1), (0.4, 0.9)], flap=(0.39, 0.99))
    assert design.pattern.face_count == gate.pattern.face_count + 1
    assert design.locate((0, 1)) == pytest.approx((0.3, 0.9))


def test_a_fold_along_a_folded_edge_opens_it():
    design = BOOK.fold_along([(0.5, 0), (0.5, 1)])
    assert design.locate((0, 0)) == pytest.approx((0, 0))
    assert set(design.pattern.assignments) == {"B", "F"}


def test_an_edge_goes_onto_a_line():
    kite = SHEET.fold_onto([(0, 0), (1, 0)], [(0, 0), (1, 1)])
    assert kite.locate((1, 0)) == pytest.approx((math.sqrt(0.5), math.sqrt(0.5)))
    gate = SHEET.fold_onto([(0, 0), (0, 1)], [(0.5, 0.9), (0.5, 0.2)])
    assert gate.locate((0, 1)) == pytest.approx((0.5, 1))


def test_folding_and_unfolding_leaves_a_flat_crease():
    design = BOOK.fold_onto((1, 1), (1, 0), unfold=True)
    assert design.steps[-1].kind == "crease"
    assert design.locate((0, 1)) == pytest.approx((1, 1))
    assert sorted(design.pattern.assignments[design.pattern.assignments != "B"]) == list("FFVV")


def test_turning_over_and_rotating_keep_the_model_in_its_place():
    assert BOOK.turn_over().locate((0.5, 1)) == pytest.approx((1, 1))
    assert BOOK.turn_over(0).locate((0.5, 1)) == pytest.approx((0.5, 0))
    assert BOOK.rotate(90).locate((0.5, 1)) == pytest.approx((0.25, 0.25))
    assert pierced(BOOK.turn_over(), (0.9, 0.5))[:, 0] == pytest.approx([0.4, 0.6])


@pytest.mark.parametrize(
    ("technique", "line", "place", "order"),
    [
        # The upper layer is the sheet's left half. The tip is at the top, and mirrored in the line.
        (
            "inside reverse",
            [(0.5, 0.5), (1, 1)],
            (0.8, 0.6),
            [(0.8, 0.6), (0.6, 0.8), (0.4, 0.8), (0.2, 0.6)],
        ),
        (
            "outside reverse",
            [(0.5, 0.7), (1, 0.2)],
            (0.6, 0.5),
            [(0.7, 0.6), (0.6, 0.5), (0.4, 0.5), (0.3, 0.6)],
        ),
    ],
)
def test_reverse_folds_nest(technique, line, place, order):
    design = BOOK.fold_along(line, technique, flap=(0.55, 0.95))
    assert pierced(design, place) == pytest.approx(np.array(order))
    assert (angle_at(design, (0.5, 0.1)), angle_at(design, (0.5, 0.9))) == (180, -180)
    assert design.steps[-1].technique == technique
    assert_folds_flat(design)


def test_two_squash_folds_make_the_preliminary_base():
    design = TRIANGLE.fold_onto((0, 0), (1, 1))
    hinge = [(0.5, 0.5), (1, 0)]
    design = design.fold_along(hinge, "squash", flap=(0.9, 0.6)).turn_over(-45)
    centre, corner = np.array(design.locate((0.5, 0.5))), np.array(design.locate((1, 0)))
    design = design.fold_along([centre, corner], "squash", flap=design.locate((1, 0.9)))
    assert [step.technique for step in design.steps] == ["valley", "valley", "squash", None, "squash"]
    for point in ((0, 0), (0, 1), (1, 1)):
        assert design.locate(point) == pytest.approx(design.locate((1, 0)))
    assert [angle_at(design, at) for at in ((0.5, 0.2), (0.5, 0.8), (0.2, 0.5), (0.8, 0.5))] == [180] * 4
    assert_folds_flat(design)


def test_moving_creases_draws_those_that_are_missing_and_holds_a_face():
    book = Move([[(0.5, 0), (0.5, 1)], [(0, 0.5), (1, 0.5)]], 180)
    base = SHEET.move_creases([book, Move([(1, 0), (0, 1)], -180)], hold=(0.9, 0.9))
    assert base.locate((0, 0)) == pytest.approx((1, 1))
    assert len(pierced(base, (0.9, 0.6))) == 4
    assert_folds_flat(base)


@pytest.mark.parametrize("squashed", [False, True])
def test_a_petal_fold_lifts_the_tip_and_brings_the_sides_to_the_middle(squashed):
    """The bird base's, and the frog base's. The base's closed corner is at (0.5, 0.5)."""
    book = Move([[(0.5, 0), (0.5, 1)], [(0, 0.5), (1, 0.5)]], 180)
    base = SHEET.move_creases([book, Move([(1, 0), (0, 1)], -180)], hold=(0.9, 0.9))
    down, depth, reach, tip = np.sqrt([0.5, 0.5]), math.sqrt(0.5) - 0.5, math.sqrt(0.5), (0, 0)
    if squashed:
        base = base.fold_along([(0.5, 0.5), (1, 1)], "squash", flap=(0.9, 0.6))
        depth, reach, tip = math.sqrt(0.125), 0.5, (0.5, 0)
    middle = 0.5 + depth * down
    design = base.fold_along([middle, middle + np.array([1, -1])], "petal", flap=(1, 1))
    tips = [design.locate(point) for point in (tip, tip[::-1])]
    assert np.linalg.norm(tips - (0.5 + (2 * depth - reach) * down), axis=1).min() < 1e-9
    if not squashed:
        assert np.array([design.locate((0.5, 0)), design.locate((0, 0.5))]) == pytest.approx(middle[0])
    assert design.locate((1, 0)) == pytest.approx((1, 1))
    assert_folds_flat(design)


def test_the_flat_parts_of_a_model_with_raised_wings_can_be_folded():
    raised = BOOK.fold_along([(0.8, 0), (0.8, 1)], angle=90)
    assert not states(raised)[-1].is_flat
    assert states(raised)[-1].locate(np.array([0.0, 0.5])) == pytest.approx((0.8, 0.5, 0.2))
    design = raised.fold_along([(0.5, 0.8), (0.7, 1)], "inside reverse", flap=(0.51, 0.99))
    assert design.locate((0.5, 1)) == pytest.approx((0.7, 0.8))
    with pytest.raises(InputError, match=r"step 3.*would tear the paper.*does not lie flat"):
        raised.fold_along([(0, 0.5), (1, 0.5)])


@pytest.mark.parametrize("miss", [1e-9, 1e-6, 1e-4, -4e-4])
def test_a_line_that_nearly_meets_a_vertex_goes_through_it(miss):
    design = BOOK.fold_onto((1, 1), (1, 0)).fold_along([(0.5, 0.5 + miss), (1 + miss, 0)], layers="all")
    assert (len(design.pattern.vertices), design.pattern.face_count) == (9, 8)
    assert_folds_flat(design)


def test_a_line_crosses_a_sheet_with_a_notch_twice():
    horseshoe = Design.blank([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)])
    both, one = horseshoe.fold_along([(0, 2), (3, 2)]), horseshoe.fold_along([(0, 2), (1, 2)])
    assert (both.locate((0, 3)), both.locate((3, 3))) == pytest.approx(np.array([(0, 1), (3, 1)]))
    assert (one.locate((0, 3)), one.locate((3, 3))) == pytest.approx(np.array([(0, 1), (3, 3)]))


@pytest.mark.parametrize(
    ("fold", "cause"),
    [
        (lambda: BOOK.fold_along([(0.2, 0), (0.2, 1)]), "the line misses the paper"),
        (lambda: BOOK.fold_along([(1, 0), (1, 1)]), "the line misses the paper"),
        (lambda: BOOK.fold_along([(0.8, 0), (0.8, 1)], layers=3), "only 2 flaps"),
        (lambda: BOOK.fold_along([(0.8, 0), (0.8, 1)], layers=-1, angle=90), "trapped under another"),
        (lambda: BOOK.fold_along([(0.5, 0), (0.5, 1)], "mountain"), "trapped on top of another"),
        (lambda: BOOK.fold_along([(0.6, 0), (0.6, 1)], "mountain", flap=(0.9, 0.5)), "trapped"),
        (lambda: BOOK.fold_along([(0.8, 0), (0.8, 1)], "inside reverse"), "no spine"),
        (lambda: BOOK.fold_along([(0.5, 0.5), (1, 1)], "outside reverse"), "makes an inside reverse fold"),
        (lambda: BOOK.fold_along([(0.5, 0.5), (1, 1)], "inside reverse", angle=90), "only a valley"),
        (lambda: BOOK.fold_along([(0.8, 0), (0.8, 1)], "squash"), "no spine"),
        (lambda: BOOK.fold_along([(0.8, 0), (0.8, 1)], "petal"), "a petal needs"),
        (lambda: BOOK.fold_along([(0.8, 0), (0.8, 1)], "sink"), "there is no fold 'sink'"),
        (lambda: BOOK.fold_along((0.8, 0), (0.8, 1)), "one pair of points"),
        (lambda: BOOK.fold_along([(0.8, 0), (0.8, 1)], layers=0), "layers must be"),
        (lambda: BOOK.fold_along([(0.8, 0), (0.8, 1)], angle=-90), "angle must be over 0"),
        (lambda: BOOK.fold_along([(0.8, 0), (0.8, 1)], angle=math.nan), "angle must be over 0"),
        (lambda: BOOK.fold_along([(0.8, 0), (0.8, 1)], flap=(0.8, 0.5)), "is on the line"),
        (lambda: BOOK.fold_along([(0.8, 0), (0.8, 0)]), "starts and ends at"),
        (lambda: BOOK.fold_along([(0.8, 0), (math.inf, 0)]), "finite"),
        (lambda: BOOK.fold_along("across"), "the line must be"),
        (lambda: BOOK.fold_onto((1, 1), (1, 1)), "there already"),
        (lambda: BOOK.fold_onto((1, 1), [(0, 0), (1, 0)]), "two points, or two lines"),
        (lambda: BOOK.move_creases(Move([(0, 0.5), (0.5, 0.5)], 180)), "would tear the paper at (0.5, 0.5)"),
        (lambda: BOOK.move_creases(Move([(0, 0.5), (1, 0.5)], 180)), "trapped"),
        (lambda: BOOK.move_creases(Move([(0.5, 0), (0.5, 1)], 180)), "have those angles already"),
        (lambda: BOOK.move_creases(Move([(2, 0), (2, 1)], 180)), "off the paper"),
        (lambda: BOOK.move_creases(Move([(0, 0), (0, 1)], 180)), "no crease can run"),
        (lambda: BOOK.move_creases(Move([(0.2, 0), (0.2, 0.5)], 180)), "no crease can run"),
        (lambda: BOOK.move_creases(Move([(0.2, 0), (0.2, 1)], -180), hold=(5, 5)), "not on the sheet"),
    ],
)
def test_an_impossible_fold_names_the_step_and_the_cause(fold, cause):
    with pytest.raises(InputError, match=r"^step 2\b") as refusal:
        fold()
    assert cause in str(refusal.value)


def test_the_steps_before_one_that_fails_are_kept():
    design = BOOK.fold_onto((1, 1), (1, 0), caption="Halve it again.")
    progress = progress_of(design.with_steps(design.steps[::-1]))
    assert str(progress.failure).startswith("step 1 (Halve it again): ")
    wrong = creaselab.Step("fold", "Wrong", [Move([(0.5, 0), (0.5, 0.5)], 0)])
    progress = progress_of(design.with_steps([*design.steps, wrong]))
    assert (progress.failure.index, len(progress.states), len(progress.stages)) == (2, 3, 2)


@pytest.mark.parametrize("name", ["crane", "plane", "helmet"])
def test_the_examples_fold_flat_and_end_as_their_patterns_say(name):
    design = creaselab.load(EXAMPLES / f"{name}_steps.fold")
    assert_folds_flat(design)
    assert stages(design)[-1].after == pytest.approx(design.pattern.angles)
    for lying in states(design):
        assert lying.paper.gaps(lying.placements).max() < 1e-9 * design.pattern.size


def test_the_cranes_neck_and_tail_lie_between_its_wings():
    crane = creaselab.load(EXAMPLES / "crane_steps.fold")
    closed = crane.with_steps(crane.steps[:-2])
    for point in ((0.42, 0.99), (0.99, 0.42)):
        points = pierced(closed, closed.locate(point))
        sides = np.sign(points.sum(axis=1) - 1)
        assert len(points) > 8
        assert sides.tolist() == sorted(sides)


def test_a_crease_that_stops_inside_a_face_does_not_tear_the_flat_sheet():
    (flat,) = states(Design.blank().add_lines([(0, 0.5), (0.5, 0.5)], "valley"))
    assert flat.is_flat
