"""Each drawing tool, used through the editor."""

import itertools
import math

import numpy as np
import pytest
import shapely

import creaselab
from creaselab import Design
from creaselab.editing.editor import Editor
from creaselab.formats.readers.curves import CHORD_ERROR
from editing_by_hand import RADIUS, area, creases, described, do, drag, editor_with, selected

DIAGONAL = [(0, 0), (1, 1)]
EIGHTH = math.tan(math.pi / 8)
HUB = 1 - math.sqrt(0.5)


def added(editor, *steps):
    """The lines of the kinds that `editor_with(..., kind="F")` does not draw."""
    return creases(do(editor, *steps).design, "MVUC")


def test_a_bird_base_drawn_with_the_tools_folds_flat():
    editor = do(Editor(), "pen-valley", "axiom-2", (1, 0), (0, 1))
    editor.set_symmetry(2, 45)
    do(editor, "pen-mountain", "rabbit-ear", (0, 0), (1, 0), (0.5, 0.5), (0.5, 0.1))
    drag(editor, (0.45, 0.05), (0.55, 0.06), button="right")
    assert {each.rule for each in editor.violations} == {"odd-degree"}
    flank = 0.5 - HUB
    do(editor, "complete-vertex", (0.5, flank), (0.6, flank + 0.1))

    assert editor.violations == ()
    assert creases(editor.design) == creases(creaselab.generate("bird-base"))
    model = creaselab.fold(editor.design, backend="cpu")
    assert model.report.reached
    shape = model.positions - model.positions.mean(axis=0)
    assert np.ptp(shape @ np.linalg.svd(shape)[2][2]) < 0.02 * editor.design.sheet_size


@pytest.mark.parametrize(
    ("name", "letter", "degrees"),
    [
        ("mountain", "M", -60),
        ("valley", "V", 60),
        ("cut", "C", 0),
        ("free-hinge", "U", 0),
        ("flat-crease", "F", 0),
    ],
)
def test_a_line_by_two_clicks_or_one_drag(name, letter, degrees):
    clicked, dragged = Editor(), Editor()
    for editor in (clicked, dragged):
        editor.set_pen(degrees=60)
        editor.run(f"pen-{name}")
    do(clicked, (0, 0), (1, 1))
    drag(dragged, (0.003, 0), (0.4, 0.6), (1, 0.996))
    for editor in (clicked, dragged):
        pattern = editor.design.pattern
        assert creases(editor.design) == described(DIAGONAL, letter)
        assert np.degrees(pattern.angles[pattern.assignments == letter]) == pytest.approx([degrees])
        assert not editor.has_picks


def test_borders_make_holes_and_guides_divide_nothing():
    editor = do(Editor(), "grid-square", "pen-border")
    corners = [(0.25, 0.25), (0.5, 0.25), (0.5, 0.5), (0.25, 0.25)]
    for start, end in itertools.pairwise(corners):
        do(editor, start, end)
    assert area(editor.design) == pytest.approx(1 - 1 / 32)
    pattern = editor.design.pattern
    do(editor, "pen-guide", (0, 1), (1, 0), (1, 0), (0, 1))
    assert editor.design.pattern is pattern
    assert len(editor.design.guides) == 1


def test_the_pen_can_change_half_way_and_the_preview_follows():
    editor = do(Editor(), (0, 0))
    editor.move((0.995, 1), RADIUS)
    editor.run("pen-valley")
    assert editor.preview.lines.segments.tolist() == [[[0, 0], [1, 1]]]
    assert editor.preview.lines.assignments.tolist() == ["V"]
    assert "valley" in editor.prompt
    assert added(editor, (1, 1)) == described(DIAGONAL, "V")


def test_angle_snapping_and_ctrl():
    editor = do(Editor(), "angle-22.5")
    assert added(editor, (0, 0), (1, 0.41)) == described([(0, 0), (1, EIGHTH)], "M")
    editor.move((0.003, 0.002), RADIUS, modifiers=["ctrl"])
    assert editor.hover.point == (0.003, 0.002)


@pytest.mark.parametrize(
    ("steps", "fold"),
    [
        (("axiom-1", (0, 0), (0.5, 1)), [(0, 0), (0.5, 1)]),
        (("axiom-2", (0, 0), (1, 0)), [(0.5, 0), (0.5, 1)]),
        (("axiom-3", (0.3, 0), (0, 0.3)), DIAGONAL),
        (("axiom-3", (0.3, 0), (0.3, 1)), [(0, 0.5), (1, 0.5)]),
        (("axiom-4", (0.5, 0), (0.3, 1)), [(0.5, 0), (0.5, 1)]),
        (("axiom-5", (1, 0), (0, 0.3), (0, 0)), DIAGONAL),
        (("axiom-6", (0, 0), (1, 0.3), (0.5, 0), (0.3, 1)), None),
        (("axiom-7", (0, 0), (0.3, 1), (1, 0.3)), [(0, 0.5), (1, 0.5)]),
    ],
)
def test_an_axiom_draws_what_it_previewed(steps, fold):
    editor = do(Editor(), *steps[:-1])
    editor.move(steps[-1], RADIUS)
    previewed = described(editor.preview.lines.segments, "M")
    assert added(editor, steps[-1]) == previewed
    assert len(previewed) == 1
    assert fold is None or previewed == described(fold, "M")


def test_solutions_are_offered_and_the_nearest_is_taken():
    for place, fold in (((0.52, 0.1), [(0.5, 0), (0.5, 1)]), ((0.1, 0.45), [(0, 0.5), (1, 0.5)])):
        editor = do(editor_with(DIAGONAL, [(1, 0), (0, 1)], kind="G"), "axiom-3", (0.2, 0.2), (0.8, 0.2))
        assert "2 solutions" in editor.prompt
        assert len(editor.preview.others.segments) == 2
        assert added(editor, place) == described(fold, "M")


def test_an_impossible_pick_is_explained_and_can_be_made_again():
    editor = do(Editor(), "axiom-5", (0, 0), (1, 0.3), (0, 0.5), failing=True)
    assert editor.message == "No fold does that."
    assert added(editor, (1, 0)) == described([(1, 0), (0, 1)], "M")


def test_a_fold_is_drawn_only_on_the_paper():
    notched = Design.blank([(0, 0), (1, 0), (1, 1), (0.75, 1), (0.75, 0.25), (0.25, 0.25), (0.25, 1), (0, 1)])
    editor = do(Editor(notched), "pen-guide", "axiom-2", (0, 0), (0, 1))
    assert described(editor.design.guides, "G") == described(
        [[(0, 0.5), (0.25, 0.5)], [(0.75, 0.5), (1, 0.5)]], "G"
    )


@pytest.mark.parametrize(
    "picks", [[(1, 0), (0, 0), (1, 1)], [(1, 1), (0, 0), (1, 0)], [(0.3, 0), (0.2, 0.2)]]
)
def test_bisector(picks):
    editor = editor_with(DIAGONAL, kind="F")
    assert added(editor, "bisector", *picks) == described([(0, 0), (1, EIGHTH)], "M")


def test_a_bisector_ends_at_the_line_that_is_clicked():
    editor = editor_with(DIAGONAL, [(0.5, 0), (0.5, 1)], kind="F")
    assert added(editor, "bisector", (0.3, 0), (0.2, 0.2), (0.5, 0.9)) == described(
        [(0, 0), (0.5, EIGHTH / 2)], "M"
    )
    assert added(Editor(), "bisector", (0.3, 0), (0.3, 1)) == described([(0, 0.5), (1, 0.5)], "M")


def test_perpendicular():
    editor = editor_with(DIAGONAL, kind="F")
    assert added(editor, "perpendicular", (1, 0), (0.2, 0.2)) == described([(1, 0), (0.5, 0.5)], "M")
    editor = editor_with(DIAGONAL, kind="F")
    assert added(editor, "perpendicular", (0.5, 0.5), (0.2, 0.2), (0.1, 0.8)) == described(
        [(0, 1), (0.5, 0.5)], "M"
    )


def test_extend_carries_on_from_the_end_of_the_whole_line():
    editor = editor_with([(0, 0.5), (0.5, 0.5)], [(0.4, 0), (0.4, 1)], [(0.75, 0), (0.75, 1)], kind="F")
    assert added(editor, "extend", (0.35, 0.5), (0.75, 0.9)) == described([(0.5, 0.5), (0.75, 0.5)], "M")


def test_extend_takes_the_far_end_if_the_near_one_is_on_the_border():
    editor = editor_with([(0, 0.5), (0.5, 0.5)], kind="F")
    assert added(editor, "extend", (0.1, 0.5)) == described([(0.5, 0.5), (1, 0.5)], "M")


def test_divide_a_crease_a_border_a_guide_and_a_new_line():
    editor = do(editor_with(DIAGONAL, kind="V"), "divide", (0.2, 0.2), (0.2, 0))
    assert creases(editor.design) == described([[(k / 3,) * 2, ((k + 1) / 3,) * 2] for k in range(3)], "V")
    assert described([(1 / 3, 0), (2 / 3, 0)], "B") < creases(editor.design, "B")
    editor = editor_with(DIAGONAL, kind="G")
    editor.set_option("parts", 5)
    assert len(do(editor, "divide", (0.3, 0.3)).design.guides) == 5
    assert len(added(editor, (1, 0), (0, 1))) == 5


def test_mirror_a_line():
    editor = editor_with([(0, 0), (0.5, 0.25)], [(0.5, 0), (0.5, 1)], [(0.1, 0.6), (0.2, 0.9)], kind="F")
    assert added(editor, "mirror-line", (0.15, 0.75), (0.5, 0.8)) == described([(0.9, 0.6), (0.8, 0.9)], "M")
    assert added(editor, "undo", (0.2, 0.1), (0.5, 0.8)) == described([(0.5, 0.25), (1, 0)], "M")


@pytest.mark.parametrize("side", [(0.7, 0.1), (0.9, 0.3), (0.6, 0.4)])
def test_every_hinge_of_a_rabbit_ear_folds_flat(side):
    editor = Editor(Design.blank([(0, 0), (1, 0), (1, 1)]))
    lines = added(editor, "rabbit-ear", (0, 0), (1, 0), (1, 1), side)
    assert described([[(1 - HUB, HUB), corner] for corner in [(0, 0), (1, 0), (1, 1)]], "M") < lines
    assert len(lines) == 4
    assert editor.violations == ()


def test_a_ray_reflects_alternates_and_folds_flat():
    pleats = Design.blank().add_lines([(0.25, 0), (0.25, 1)], "M").add_lines([(0.5, 0), (0.5, 1)], "V")
    editor = do(
        Editor(pleats.add_lines([(0.9, 0), (0.9, 1)], "F")), "grid-square", "ray", (0, 0.5), (0.25, 0.625)
    )
    wanted = described([[(0, 0.5), (0.25, 0.625)], [(0.5, 0.5), (0.9, 0.7)], [(0.9, 0.7), (1, 0.75)]], "M")
    assert wanted | described([(0.25, 0.625), (0.5, 0.5)], "V") < creases(editor.design)
    assert editor.violations == ()


def test_a_ray_round_a_vertex_closes():
    editor = do(
        editor_with(DIAGONAL, [(1, 0), (0, 1)], kind="U"), "grid-square", "ray", (0.5, 0.25), (0.625, 0.25)
    )
    bottom = [[(0.25, 0.25), (0.5, 0.25)], [(0.5, 0.25), (0.75, 0.25)]]
    assert creases(editor.design, "M") == described([*bottom, [(0.25, 0.75), (0.75, 0.75)]], "M")
    assert creases(editor.design, "V") == described([[(x, 0.25), (x, 0.75)] for x in (0.25, 0.75)], "V")


def test_completing_a_vertex_gives_back_any_crease_that_was_erased():
    for design in (creaselab.generate("miura", cells=(2, 2)), creaselab.generate("waterbomb-base")):
        pattern = design.pattern
        inner = np.setdiff1d(pattern.edges, pattern.edges[pattern.assignments == "B"])[0]
        for edge in np.flatnonzero(np.isin(pattern.assignments, ["M", "V"])):
            segment = pattern.vertices[pattern.edges[edge]]
            editor = do(Editor(design.erase_lines(segment)), "complete-vertex", pattern.vertices[inner])
            if editor.has_picks:
                offered = editor.preview.others
                for line, letter in zip(offered.segments, offered.assignments, strict=True):
                    assert Editor(editor.design.add_lines(line, letter)).violations == ()
                do(editor, segment.mean(axis=0))
            assert creases(editor.design) == creases(design)


@pytest.mark.parametrize(
    ("place", "cause"), [((0.5, 0.5), "4 creases meet"), ((0, 0), "on a border"), ((0.5, 0.1), "no vertex")]
)
def test_a_vertex_that_cannot_be_completed_says_why(place, cause):
    editor = do(editor_with(DIAGONAL, [(1, 0), (0, 1)]), "complete-vertex", place, failing=True)
    assert cause in editor.message


def curve_of(editor):
    pattern = editor.design.pattern
    return pattern.vertices[pattern.edges[pattern.assignments == "M"]]


@pytest.mark.parametrize(
    ("picks", "turn"),
    [
        ([(0.25, 0.5), (0.5, 0.75), (0.75, 0.5)], 0.5),
        ([(0.25, 0.5), (0.5, 0.25), (0.5, 0.75)], 0.75),
        ([(0.25, 0.5), (0.75, 0.5), (0.25, 0.5)], 1),
    ],
)
def test_an_arc_follows_its_circle(picks, turn):
    editor = Editor()
    editor.set_pen(degrees=40)
    steps = curve_of(do(editor, "grid-square", "arc", *picks))
    assert np.hypot(*(steps - 0.5).T) == pytest.approx(0.25, abs=1e-6)
    assert np.hypot(*(steps.mean(axis=1) - 0.5).T).min() > 0.25 - 1.1 * CHORD_ERROR
    assert np.hypot(*(steps[:, 1] - steps[:, 0]).T).sum() == pytest.approx(turn * math.pi / 2, rel=2e-3)
    assert np.degrees(editor.design.pattern.angles.min()) == pytest.approx(-40)
    assert "in a line" in do(editor, (0, 0), (0.5, 0.5), (1, 1), failing=True).message


@pytest.mark.parametrize("ending", ["finish", (1, 0.5), (0, 0.5)])
def test_a_curve_is_smooth_and_passes_through_its_points(ending):
    points = [(0, 0.5), (0.25, 0.75), (0.75, 0.25), (1, 0.5)]
    if closed := ending == (0, 0.5):
        points, ending = [(0.25, 0.5), (0.5, 0.75), (0.75, 0.5), (0.5, 0.125)], (0.25, 0.5)
    editor = do(Editor(), "grid-square", "curve", *points, ending)
    line = shapely.line_merge(shapely.multilinestrings(curve_of(editor)))
    assert (line.geom_type, line.is_closed, editor.design.pattern.face_count) == ("LineString", closed, 2)
    assert shapely.distance(line, shapely.points(points)).max() < 2 * CHORD_ERROR
    steps = np.diff(np.array(line.coords) @ (1, 1j))
    assert np.degrees(np.abs(np.angle(steps[1:] / steps[:-1]))).max() < 25


def test_flip_assign_and_set_the_angle():
    editor = do(editor_with(DIAGONAL), "flip", (0.3, 0.3))
    assert creases(editor.design) == described(DIAGONAL, "V")
    editor.set_pen("M", 30)
    assert np.degrees(do(editor, "assign", (0.3, 0.3)).design.pattern.angles.min()) == pytest.approx(-30)
    editor.set_pen(degrees=75)
    do(editor, "select-all", "flip", "set-angle")
    assert np.degrees(editor.design.pattern.angles.max()) == pytest.approx(75)
    do(editor, "select-valley", "make-guide")
    assert (creases(editor.design), len(editor.design.guides), len(editor.selection)) == (set(), 1, 1)
    do(editor, "make-cut")
    assert (selected(editor), len(editor.design.guides)) == (described(DIAGONAL, "C"), 0)
    assert "always a border" in do(editor, "assign", (0.3, 0), failing=True).message


def test_the_right_button_erases_but_spares_the_outline():
    editor = editor_with(DIAGONAL, [(0.8, 0), (1, 0.2)], [(0, 0.8), (0.2, 1)])
    assert len(creases(drag(editor, (0.3, 0.3), button="right").design)) == 2
    drag(editor, (0.85, 0.2), (1.1, -0.1), button="right")
    assert (len(creases(editor.design)), editor.message) == (1, "The sheet's outline was kept.")
    assert drag(editor, (0.5, 0), button="right").failed
    assert area(editor.design) == pytest.approx(1)


STROKES = [[(x, 0.125), (x, 0.25)] for x in (0.125, 0.25, 0.375)]


def test_box_and_lasso_replace_add_and_subtract():
    editor = do(editor_with(*STROKES), "select")
    assert selected(drag(editor, (0.1, 0.1), (0.3, 0.3))) == described(STROKES[:2], "M")
    assert selected(drag(editor, (0.375, 0.2), modifiers=["shift"])) == described(STROKES, "M")
    assert selected(drag(editor, (0.2, 0.1), (0.3, 0.3), modifiers=["ctrl"])) == described(STROKES[::2], "M")
    assert not drag(editor, (0.7, 0.7)).selection
    horseshoe = [(1, 1), (2, 1), (2, 3), (3, 3), (3, 1), (4, 1), (4, 4), (1, 4)]
    assert selected(drag(do(editor, "lasso"), *np.array(horseshoe) / 10)) == described(STROKES[::2], "M")
    assert editor.undo_label is None


STROKE = [(0.125, 0.125), (0.25, 0.125)]


@pytest.mark.parametrize(
    ("steps", "kept", "images"),
    [
        (("move", (0, 0), (0.5, 0.25)), False, [[(0.625, 0.375), (0.75, 0.375)]]),
        (("rotate", (0.5, 0.5), "finish"), False, [[(0.875, 0.125), (0.875, 0.25)]]),
        (("rotate", (0.5, 0.5), (1, 0.5), (0.5, 0)), False, [[(0.125, 0.875), (0.125, 0.75)]]),
        (("mirror", (0, 0), (1, 1)), False, [[(0.125, 0.125), (0.125, 0.25)]]),
        (("mirror-copy", (0.5, 0.25), (0.5, 0.75)), True, [[(0.875, 0.125), (0.75, 0.125)]]),
        (("tile", (0, 0), (0.5, 0), (0, 0.5)), True, np.add(STROKE, [[(0.5, 0)], [(0, 0.5)], [(0.5, 0.5)]])),
        (
            ("radial-copy", (0.5, 0.5)),
            True,
            [
                [(0.875, 0.125), (0.875, 0.25)],
                [(0.875, 0.875), (0.75, 0.875)],
                [(0.125, 0.875), (0.125, 0.75)],
            ],
        ),
    ],
)
def test_transforms(steps, kept, images):
    editor = do(editor_with(STROKE), "grid-square", "select-mountain", *steps)
    assert creases(editor.design) == described([STROKE] * kept + list(images), "M")
    assert selected(editor) == described(images if len(images) == 1 else STROKE, "M")
    assert selected(do(editor, "undo")) == described(STROKE, "M")


def test_a_transform_asks_for_lines_if_none_are_selected_and_carries_guides():
    editor = do(editor_with(STROKE, kind="G"), "grid-square", "move")
    editor.set_option("copy", True)
    do(drag(editor, (0.1, 0.1), (0.3, 0.3)), (0, 0), (0, 0.5))
    assert editor.design.guides.tolist() == [np.array(STROKE).tolist(), np.add(STROKE, (0, 0.5)).tolist()]


def test_tiling_everything_makes_a_larger_sheet_at_the_same_scale():
    editor = editor_with(DIAGONAL)
    editor.set_option("tiles", (3, 2))
    do(editor, "select-all", "tile", "finish")
    assert area(editor.design) == pytest.approx(6)
    pattern = editor.design.pattern
    lengths = [pattern.edge_lengths[pattern.assignments == letter].sum() for letter in "MCB"]
    assert lengths == pytest.approx([6 * math.sqrt(2), 0, 10])
    assert editor.design.sheet_size == pytest.approx(0.45)


def test_turning_everything_turns_the_sheet_and_its_pins():
    editor = Editor(creaselab.Design(editor_with(STROKE).design.pattern, pins=[creaselab.Pin((1, 0.25))]))
    do(editor, "select-all", "rotate", (0, 0), "finish")
    assert creases(editor.design) == described([(-0.125, 0.125), (-0.125, 0.25)], "M")
    assert editor.design.pins[0].point == pytest.approx((-0.25, 1))


@pytest.mark.parametrize(
    ("steps", "wanted"),
    [
        (("polygon-sheet", (0, 0), (1, 0), (0.5, 1), (0, 0)), 0.5),
        (("polygon-sheet", (0, 0), (1, 0), (0.5, 1), (0, 1), "delete", "finish"), 0.5),
        (("rectangle-sheet", (0, 0), (1, 0.5)), 0.5),
        (("regular-sheet", (0, 0), (1, 0)), 1.5 * math.sqrt(3)),
        (("sheet-triangle",), math.sqrt(3) / 4),
        (("sheet-octagon",), 2 * EIGHTH),
        (("sheet-a4",), math.sqrt(0.5)),
    ],
)
def test_the_sheet_takes_any_shape_and_keeps_its_creases(steps, wanted):
    stroke = [(0.4, 0.2), (0.6, 0.2)]
    editor = do(editor_with(stroke), *steps)
    assert area(editor.design) == pytest.approx(wanted)
    assert (creases(editor.design), editor.tool.name) == (described(stroke, "M"), "line")


def test_a_sheet_that_crosses_itself_is_refused():
    editor = do(Editor(), "polygon-sheet", (0, 0), (1, 1), (1, 0), (0, 1), "finish", failing=True)
    assert "cross" in editor.message
    assert not editor.modified


@pytest.mark.parametrize(
    ("steps", "count"),
    [
        (["symmetry-left-right"], 2),
        (["symmetry-four-mirrors"], 8),
        (["symmetry-turn-3"], 3),
        (["symmetry-line", (0, 0), (1, 1)], 2),
        (["symmetry-point", (0.5, 0.5)], 4),
    ],
)
def test_symmetry_applies_to_drawing_flipping_moving_and_erasing(steps, count):
    editor = do(Editor(), "grid-square", *steps, (0.625, 0.25))
    editor.move((0.625, 0.125), RADIUS)
    previewed = described(editor.preview.lines.segments, "M")
    assert added(editor, (0.625, 0.125)) == previewed
    assert len(previewed) == count
    assert added(editor, "flip", (0.625, 0.2)) == {("V", *ends) for _, *ends in previewed}
    moved = added(editor, "move", (0.625, 0.2), (0, 0), (0, 0.125))
    assert (len(moved), len(editor.selection)) == (count, 1)
    assert described([(0.625, 0.25), (0.625, 0.375)], "V") < moved
    assert creases(drag(editor, (0.625, 0.3), button="right").design) == set()


def test_symmetry_about_the_middle_follows_the_sheet():
    editor = do(Editor(), "symmetry-turn-3", "sheet-triangle")
    assert editor.symmetry.centre == pytest.approx((0.5, math.sqrt(3) / 6))
    assert do(editor, "undo").symmetry.centre == pytest.approx((0.5, 0.5))


def test_creases_that_lose_their_paper_are_mentioned():
    assert "dropped" in do(editor_with(DIAGONAL), "sheet-a4").message
    assert "dropped" in do(editor_with(DIAGONAL), "select-mountain", "move", (0, 0), (0.5, 0)).message
    assert not do(editor_with(STROKE), "select-mountain", "move", (0, 0), (0.5, 0), "sheet-a4").message
