import json
import math
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import creaselab
from creaselab import Design, InputError, Move, Step
from creaselab.editing.applying import applied
from creaselab.sequence import timeline
from creaselab.sequence.course import stages
from creaselab.sequence.states import progress_of, states
from creaselab_mesh.plane import mapped, reflection, rotation, shift
from creaselab_mesh.selection import NOTHING
from creaselab_mesh.sheet import Sheet
from creaselab_mesh.symmetry import Symmetry
from creaselab_mesh.tools import changes

EXAMPLES = Path(__file__).parents[2] / "examples"
SPINE, CORNER = [(0.5, 0), (0.5, 1)], [(0.2, 1), (0, 0.8)]
CARD = (
    Design.blank()
    .fold_onto((0, 0), (1, 0), caption="In half")
    .fold_onto((1, 1), (0.8, 0.8), caption="A corner")
    .turn_over()
    .rotate(30)
)


def edited(design, change, symmetry=None):
    outcome = applied(change, design, NOTHING, symmetry or Symmetry())
    return outcome.design, outcome.note


def lines(design, segments):
    return Sheet(design.pattern, design.guides).along(np.array(segments, float).reshape(-1, 2, 2))


def assert_agrees(design):
    """The steps can be folded, and leave each crease as the pattern has it."""
    assert states(design)[-1].angles == pytest.approx(design.pattern.angles)


def test_steps_survive_a_round_trip(tmp_path):
    design = CARD.rotate(0, caption='折り紙 <b>"\n').turn_over(0, caption="")
    assert creaselab.save(design, tmp_path / "card.fold") == ()
    loaded = creaselab.load(tmp_path / "card.fold")
    assert (loaded.steps, loaded._extras, loaded.repairs) == (design.steps, None, ())


@pytest.mark.parametrize("suffix", [".cp", ".opx", ".ori", ".orh", ".svg", ".dxf", ".obj"])
def test_other_formats_warn_that_the_steps_are_lost(suffix, tmp_path):
    assert any("steps" in warning for warning in creaselab.save(CARD, tmp_path / f"card{suffix}"))


def test_a_folded_result_reopens_with_its_steps(tmp_path):
    creaselab.fold(CARD).save(tmp_path / "folded.fold")
    creaselab.layers(CARD).save(tmp_path / "flat.fold")
    for path in tmp_path.iterdir():
        loaded = creaselab.load(path)
        assert loaded.steps == CARD.steps
        assert loaded.locate((0, 1)) == pytest.approx(CARD.locate((0, 1)))


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("fold", "creaselab:steps: expected a list"),
        ([{"kind": "turn"}, 3], "creaselab:steps[1]: expected an object with a kind"),
        ([{"kind": "sink"}], "[0]: a step's kind must be one of"),
        ([{"kind": ["turn"]}], "[0]: a step's kind must be one of"),
        ([{"kind": "fold"}], "[0]: a fold step needs a move"),
        ([{"kind": "turn", "title": "x"}], "[0]: a step has no 'title'"),
        ([{"kind": "turn", "caption": 3}], "caption must be text"),
        ([{"kind": "rotate", "angle": "90"}], "angle must be from -360 to 360"),
        ([{"kind": "turn", "hold": [1]}], "hold must be 2 finite numbers"),
        ([{"kind": "turn", "made": 7}], "must be pairs of points"),
        ([{"kind": "fold", "moves": [{"angle": 9}]}], "[0]: moves[0]: expected an object with segments"),
        ([{"kind": "fold", "moves": [{"segments": [SPINE], "angle": 200}]}], "moves[0]: a move's angle"),
        ([{"kind": "fold", "moves": [{"segments": [[0, 0, 1, 1]], "angle": 9}]}], "pairs of points"),
        ([{"kind": "fold", "moves": [{"segments": [], "angle": 9}]}], "at least one segment"),
    ],
)
def test_bad_steps_in_a_file_are_named(steps, message, tmp_path):
    path = tmp_path / "card.fold"
    creaselab.save(CARD, path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"creaselab:steps": steps}))
    with pytest.raises(InputError, match=r"card\.fold: creaselab:steps") as refusal:
        creaselab.load(path)
    assert message in str(refusal.value)


def test_splitting_a_crease_keeps_it_in_its_step():
    design = CARD.add_lines([(0, 0.9), (1, 0.9)], "flat crease")
    assert design.steps == CARD.steps
    assert stages(design)[0].moved.sum() == 2
    assert_agrees(design)


def test_erasing_a_crease_says_what_the_step_lost_and_drawing_it_again_mends_that():
    split = CARD.add_lines([(0, 0.3), (1, 0.3)], "flat crease")
    design, note = edited(split, changes.Erase(lines(split, [(0.5, 0), (0.5, 0.3)])))
    loss = "step 1 (In half): it has lost its crease from (0.5, 0) to (0.5, 0.3)"
    assert loss in note
    assert str(progress_of(design).failure).startswith(loss)
    assert str(pickle.loads(pickle.dumps(progress_of(design).failure))).startswith(loss)
    assert timeline.reordered(design, 2, 3).pattern is design.pattern
    mended = design.add_lines([(0.5, 0), (0.5, 0.3)], "mountain")
    assert mended.steps == CARD.steps
    assert_agrees(mended)


def test_erasing_does_not_join_the_creases_of_two_steps():
    halves = [Move([(0.5, 0), (0.5, 0.3)], 20), Move([(0.5, 0.3), (0.5, 1)], 20)]
    design = Design.blank().with_steps(Step("fold", moves=[move]) for move in halves)
    crossed = design.add_lines([(0, 0.3), (1, 0.3)], "F").erase_lines([(0, 0.3), (1, 0.3)])
    assert [crossed.pattern.edge_lengths[stage.moved].sum() for stage in stages(crossed)] == pytest.approx(
        [0.3, 0.7]
    )


def test_reassigning_a_crease_changes_the_last_step_that_folds_it():
    design, note = edited(CARD, changes.Flip(lines(CARD, CORNER)))
    assert note == "That changed step 2 (A corner)."
    assert (design.steps[1].technique, design.steps[1].moves[0].angle) == ("mountain", 180)
    assert design.steps[0] == CARD.steps[0]
    assert_agrees(design)
    raised = CARD.assign_lines(CORNER, "mountain", 60)
    assert (raised.steps[1].technique, raised.steps[1].moves[0].angle) == ("valley", -60)
    assert_agrees(raised)


def test_a_caption_that_nobody_wrote_follows_its_fold():
    design = Design.blank().fold_along(SPINE, layers="all")
    half, _ = edited(design, changes.SetAngle(lines(design, SPINE), math.pi / 2))
    assert half.steps[0].caption == "Valley fold all layers to 90°."
    pattern = design.pattern
    mountain = replace(
        pattern, assignments=np.char.replace(pattern.assignments, "V", "M"), angles=-pattern.angles
    )
    assert design._refolded(mountain)[0].steps[0].caption == "Mountain fold all layers."


def test_mending_and_assigning_take_the_steps_along():
    roll = Design.blank().add_lines([[(0.4, 0), (0.4, 1)], [(0.6, 0), (0.6, 1)]], "valley")
    roll = roll.with_steps([Step("fold", moves=[Move([(x, 0), (x, 1)], 180)]) for x in (0.4, 0.6)])
    pattern = roll.pattern
    letters = np.where(pattern.assignments == "V", "U", pattern.assignments)
    free = replace(roll, pattern=replace(pattern, assignments=letters, angles=0 * pattern.angles))
    for design in (creaselab.layers(roll, mend=True).design, creaselab.layers(free).assigned()):
        assert sorted(step.moves[0].angle for step in design.steps) == [-180, 180]
        assert timeline.settled(design.pattern, design.steps) is design.pattern


def test_a_moved_crease_takes_its_step_along():
    design, _ = edited(CARD, changes.Transform(lines(CARD, SPINE), shift(np.array([-0.1, 0]))[None], False))
    assert states(design)[1].locate(np.zeros(2)) == pytest.approx((0.8, 0, 0))
    assert_agrees(design)


def test_the_images_of_a_moved_crease_take_their_steps_along():
    gate = Design.blank().fold_onto((0, 0), (0.4, 0)).fold_onto((1, 0), (0.6, 0))
    change = changes.Transform(lines(gate, [(0.2, 0), (0.2, 1)]), shift(np.array([-0.1, 0]))[None], False)
    design, _ = edited(gate, change, Symmetry((0.5, 0.5), 1, math.pi / 2))
    assert (design.locate((0, 0))[0], design.locate((1, 0))[0]) == pytest.approx((0.2, 0.8))


@pytest.mark.parametrize(
    "matrix",
    [
        rotation(np.array([3.0, 1]), math.pi / 2),
        reflection(np.array([[0.0, 0], [1, 1]])),
        np.array([[400.0, 0, -200], [0, 400, -200]]),
    ],
)
def test_steps_move_with_the_whole_sheet(matrix):
    everything = Sheet(CARD.pattern, CARD.guides).of_kinds("MVUFCB")
    design, note = edited(CARD, changes.Transform(everything, matrix[None], False))
    assert note == ""
    assert_agrees(design)
    for point in np.array([(0.0, 1), (1, 0)]):
        assert design.locate(mapped(point, matrix)) == pytest.approx(
            mapped(np.array(CARD.locate(point)), matrix)
        )


def test_steps_follow_the_vertices_that_snap_moves():
    helmet = creaselab.load(EXAMPLES / "helmet_steps.fold")

    def drifted(point):
        return tuple(point + 1e-3 * np.sin(1000 * np.array([point[0] + 2 * point[1], point[0] - point[1]])))

    pattern = replace(
        helmet.pattern, vertices=np.array([drifted(point) for point in helmet.pattern.vertices])
    )
    # A step for each edge, for a crease through several is no longer straight.
    ends, degrees = pattern.vertices[pattern.edges], np.degrees(pattern.angles)
    steps = [Step("fold", moves=[Move(ends[edge], degrees[edge]) for edge in np.flatnonzero(degrees)])]
    snapped = creaselab.snap(replace(helmet, pattern=pattern, steps=steps), limit=0.01).design
    assert snapped.steps != tuple(steps)
    assert_agrees(snapped)


def test_removing_a_step_takes_away_the_creases_that_only_it_made():
    design = timeline.removed(CARD, 1)
    assert (design.pattern.face_count, len(design.pattern.vertices)) == (2, 6)
    assert len(CARD.with_steps([]).pattern.edges) == 4


def test_a_crease_stays_while_another_step_needs_it():
    design = Design.blank().fold_along(SPINE, unfold=True).fold_along(SPINE)
    assert "F" in timeline.removed(design, 1).pattern.assignments
    folded = timeline.removed(design, 0)
    assert "V" in folded.pattern.assignments
    assert timeline.removed(folded, 0).pattern.face_count == 1


def test_a_crease_that_was_drawn_by_hand_outlasts_the_steps():
    drawn = Design.blank().add_lines(SPINE, "mountain")
    design = drawn.move_creases(Move(SPINE, 180), unfold=True)
    assert "M" in design.pattern.assignments
    assert "M" in design.with_steps([]).pattern.assignments


def test_reordering_leaves_the_pattern_as_the_last_step_does():
    design = Design.blank().move_creases(Move(SPINE, 90)).move_creases(Move(SPINE, -30))
    assert np.degrees(timeline.reordered(design, 0, 1).pattern.angles).max() == pytest.approx(90)


def test_a_fold_can_be_inserted_before_other_steps():
    design = timeline.inserted_by(
        CARD, 1, lambda earlier: earlier.fold_onto((1, 0), (0.9, 0.1), caption="New")
    )
    assert [step.caption for step in design.steps[:3]] == ["In half", "New", "A corner"]
    assert_agrees(design)
    assert timeline.renamed(design, 1, "Newer").steps[1].caption == "Newer"
    with pytest.raises(InputError, match="there is no step 6"):
        timeline.removed(design, 5)


def test_steps_alone_rebuild_the_pattern():
    crane = creaselab.load(EXAMPLES / "crane_steps.fold")
    rebuilt = Design.blank().with_steps(crane.steps)
    assert sorted(rebuilt.pattern.assignments) == sorted(crane.pattern.assignments)
    assert rebuilt.locate((0, 1)) == pytest.approx(crane.locate((0, 1)))
