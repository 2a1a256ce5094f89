from collections import Counter

import numpy as np
import pytest

from creaselab_mesh import contacts, tolerance
from creaselab_mesh.audit import audit
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError
from creaselab_mesh.planarize import planarize
from creaselab_mesh.regions import loop_areas
from drawings import box, draw, lopsided

SHEET = box(0, 0, 100, 100)


def planarized(*lines, tolerance=None):
    found = planarize(draw(*lines), tolerance)
    assert audit(found.pattern) is None
    return found


def area(pattern):
    return loop_areas(pattern.vertices, pattern.face_starts, pattern.face_vertices).sum()


def length(pattern, letter):
    return pattern.edge_lengths[pattern.assignments == letter].sum()


def kinds(found):
    return Counter(repair.kind for repair in found.repairs)


def test_a_crossing_splits_both_creases_and_is_no_repair():
    found = planarized(SHEET, ("M", (0, 30), (100, 30)), ("V", (70, 0), (70, 100)))
    pattern = found.pattern
    assert (len(pattern.vertices), len(pattern.edges), pattern.face_count) == (9, 12, 4)
    assert [70, 30] in pattern.vertices.tolist()
    assert pattern.angles[found.edge_segments == 4].tolist() == [-np.pi] * 2
    assert pattern.angles[found.edge_segments == 5].tolist() == [np.pi] * 2
    assert found.repairs == ()


def test_a_clean_drawing_takes_one_trial_and_keeps_its_coordinates_and_order(monkeypatch):
    short = ("M", (50, 0), (50, 40), (50.003, 40.004), (50, 100))
    first = planarized(SHEET, short, ("V", (0, 100 / 3), (100, 10 * np.pi))).pattern
    trials, attempt = [], tolerance.attempt
    monkeypatch.setattr(tolerance, "attempt", lambda *given: trials.append(given) or attempt(*given))
    segments = first.vertices[first.edges]
    again = planarize(Drawing(segments, first.assignments, first.angles))
    assert len(trials) == 1
    assert np.array_equal(again.pattern.vertices[again.pattern.edges], segments)
    assert again.repairs == ()


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_any_scale_and_offset(scale, offset):
    drawing = lopsided()
    found = planarize(Drawing((drawing.segments + offset) * scale, drawing.assignments, drawing.angles))
    assert audit(found.pattern) is None
    assert (len(found.pattern.vertices), found.pattern.face_count, found.repairs) == (15, 4, ())
    assert area(found.pattern) == pytest.approx(18800 * scale**2, rel=1e-6, abs=0)


@pytest.mark.parametrize("miss", [-0.1, -1e-4, 1e-4, 0.1])
def test_a_near_miss_moves_the_end_along_its_line_and_bends_nothing(miss):
    found = planarized(SHEET, ("M", (20, 0), (80, 100)), ("V", (50 + miss, 50), (100, 50)))
    assert (len(found.pattern.vertices), found.pattern.face_count) == (8, 3)
    (repair,) = found.repairs
    assert (repair.kind, repair.place) == ("gap", "line 6")
    assert repair.position == pytest.approx((50, 50), abs=1e-3 * abs(miss))
    (x, y), size = repair.position, 100
    assert abs(x - 20 - 0.6 * y) < 1e-8 * size


def test_a_stray_end_joins_the_others_which_stay():
    spokes = [("M", (50, 50), end) for end in [(0, 0), (100, 0), (100, 100)]]
    found = planarized(SHEET, ("V", (50.05, 50.08), (0, 100)), *spokes)
    assert sorted(found.pattern.vertices.tolist()) == [[0, 0], [0, 100], [50, 50], [100, 0], [100, 100]]


def test_three_lines_that_nearly_meet_leave_no_tiny_triangle():
    found = planarized(
        SHEET, ("M", (0, 0), (100, 100)), ("M", (0, 100), (100, 0)), ("V", (0, 50.01), (100, 50.01))
    )
    assert found.pattern.face_count == 6
    assert kinds(found) == {"gap": 1}


def test_dense_pleats_are_not_taken_for_noise():
    found = planarized(SHEET, *[("M", (x, 0), (x, 100)) for x in np.linspace(0, 100, 5001)[1:-1]])
    assert (found.pattern.face_count, found.repairs) == (5000, ())


def test_exact_lines_at_odd_angles_are_not_taken_for_noise():
    heights = np.random.default_rng(0).uniform(0, 100, (30, 2))
    lines = [("M", (0, left), (100, right)) for left, right in heights]
    crossings = (
        np.subtract.outer(*[heights[:, 0]] * 2) * np.subtract.outer(*[heights[:, 1]] * 2) < 0
    ).sum() // 2
    found = planarized(SHEET, *lines)
    assert (found.pattern.face_count, found.repairs) == (1 + len(lines) + crossings, ())


def test_a_given_tolerance_decides():
    lines = SHEET, ("M", (50, 0), (50, 98))
    assert kinds(planarized(*lines)) == {"loose-end": 1}
    found = planarized(*lines, tolerance=3)
    assert (found.pattern.face_count, found.tolerance, kinds(found)) == (2, 3, {"gap": 1})


def test_doubles_and_overlaps_are_kept_once():
    found = planarized(SHEET, ("M", (0, 50), (70, 50)), ("M", (100, 50), (30, 50)), ("B", (0, 0), (100, 0)))
    assert (length(found.pattern, "M"), length(found.pattern, "B")) == (100, 400)
    assert kinds(found) == {"duplicate": 2}


def test_a_mountain_over_a_valley_is_named_with_both_places():
    found = planarized(SHEET, ("V", (0, 50), (100, 50)), ("M", (20, 50), (40, 50)))
    assert (length(found.pattern, "V"), length(found.pattern, "M")) == (80, 20)
    (repair,) = found.repairs
    assert (repair.kind, repair.place, repair.position) == ("conflict", "line 5", (30, 50))
    assert repair.message == "A valley lies on a mountain (line 6); the mountain was kept."


@pytest.mark.parametrize(
    ("lines", "paper", "faces", "ties"),
    [
        pytest.param([box(20, 20, 40, 40)], 9600, 1, 1, id="hole"),
        pytest.param([box(10, 10, 90, 90), box(40, 40, 60, 60)], 4000, 2, 1, id="sheet in a hole"),
        pytest.param([box(20, 20, 40, 40), box(30, 30, 50, 50)], 9300, 1, 1, id="overlapping holes"),
        pytest.param([box(20, 20, 40, 40), box(40, 40, 60, 60)], 9200, 1, 1, id="touching holes"),
        pytest.param([box(20, 20, 40, 40), ("M", (0, 30), (20, 30))], 9600, 1, 0, id="crease to a hole"),
        pytest.param([box(20, 20, 40, 40, "M")], 10000, 2, 1, id="island of creases"),
        pytest.param([box(20, 20, 40, 40, "C")], 10000, 2, 1, id="cut-out piece"),
        pytest.param([("M", (20, 20), (20, 40))], 10000, 1, 1, id="floating crease"),
        pytest.param([box(200, 0, 250, 50)], 12500, 2, 0, id="second sheet"),
        pytest.param([("C", (x, 10), (x, 90)) for x in range(10, 100, 10)], 10000, 1, 9, id="slits"),
    ],
)
def test_holes_islands_and_sheets(lines, paper, faces, ties):
    found = planarized(SHEET, *lines)
    assert (area(found.pattern), found.pattern.face_count) == (pytest.approx(paper), faces)
    assert (found.pattern.assignments == "J").sum() == (found.edge_segments < 0).sum() == ties


def test_a_border_across_the_paper_is_a_cut():
    found = planarized(SHEET, ("B", (50, 0), (50, 100)))
    assert (length(found.pattern, "C"), area(found.pattern), kinds(found)) == (100, 10000, {"cut": 1})


def test_a_border_that_runs_among_creases_is_a_free_hinge():
    found = planarized(SHEET, ("B", (50, 0), (50, 100)), ("V", (0, 40), (50, 50), (100, 40)))
    assert (length(found.pattern, "U"), length(found.pattern, "C"), kinds(found)) == (100, 0, {"hinge": 1})


def test_a_pop_up_with_black_slits_keeps_its_cuts():
    slits = [("B", (x, 30), (x, 70)) for x in (30, 70)]
    feet = [("V", (30, y), (70, y)) for y in (30, 70)]
    spine = [("V", (0, 50), (30, 50)), ("M", (30, 50), (70, 50)), ("V", (70, 50), (100, 50))]
    found = planarized(SHEET, *slits, *feet, *spine)
    assert (length(found.pattern, "C"), kinds(found)) == (80, {"cut": 2})


@pytest.mark.parametrize(
    ("rung", "gap", "kept"), [("F", 0.05, False), ("F", 0, True), ("F", 0.02, True), ("V", 0.05, True)]
)
def test_only_a_flat_crease_hardly_longer_than_the_noise_is_closed(rung, gap, kept):
    flanks = [("M", (50, 0), (50 + side * 0.07, 10), (50 + side * 30, 100)) for side in (-1, 1)]
    found = planarized(SHEET, *flanks, (rung, (49.93, 10), (50.07, 10)), ("M", (0, 20), (10, 100 - gap)))
    assert (length(found.pattern, rung) > 0) == kept


def test_a_black_grid_is_not_read_as_holes():
    lines = [("B", *ends) for k in range(20, 100, 20) for ends in ([(k, 0), (k, 100)], [(0, k), (100, k)])]
    assert area(planarized(SHEET, *lines).pattern) == 10000


def test_what_reaches_off_the_paper_is_dropped():
    found = planarized(SHEET, ("M", (-20, 50), (100, 50)), ("V", (150, 0), (150, 30)))
    assert (found.pattern.size, length(found.pattern, "M")) == (100, 100)
    assert [(repair.kind, repair.place) for repair in found.repairs] == [
        ("dropped", "line 5"),
        ("dropped", "line 6"),
    ]


CROSS = [("M", (0, 50), (100, 50)), ("V", (50, 0), (50, 100))]
STAR = [(50 * np.cos(k * np.pi / 6), 50 * np.sin(k * np.pi / 6)) for k in range(12)]
ELL = [(50, 100), (0, 100), (0, 0), (100, 0), (100, 50), (50, 50), (50, 90)]


@pytest.mark.parametrize(
    ("lines", "paper"),
    [
        pytest.param(CROSS, 10000, id="none"),
        pytest.param([*CROSS, SHEET[:-1]], 10000, id="a side missing"),
        pytest.param([("M", (0, 0), end) for end in STAR], 7500, id="round"),
        pytest.param([("B", *ELL), ("M", (0, 0), (50, 50))], 7500, id="a gap in an L"),
        pytest.param([("B", *ELL), ("M", (50, 90), (50, 100))], 7500, id="a crease as part of it"),
    ],
)
def test_a_missing_border_is_added(lines, paper):
    found = planarized(*lines)
    assert area(found.pattern) == pytest.approx(paper)
    assert kinds(found) == {"border": 1}


@pytest.mark.parametrize(
    ("lines", "tolerance", "words"),
    [
        ([], None, "no lines"),
        ([("M", (1, 1), (1, 1))], None, "no length"),
        ([("M", (0, 0), (1, 0))], None, "no paper"),
        ([SHEET, ("M", (0, 0), (np.nan, 1))], None, "line 5: a coordinate is not a finite"),
        ([SHEET, ("X", (0, 0), (1, 1))], None, "line 5: the letter"),
        ([box(0, 0, 1e200, 1e200)], None, "limit"),
        ([SHEET], -1, "tolerance"),
        ([SHEET], 1000, "choose a smaller one"),
    ],
)
def test_bad_drawings_are_refused(lines, tolerance, words):
    with pytest.raises(InputError, match=words):
        planarize(draw(*lines), tolerance)


def test_too_many_crossings_are_refused(monkeypatch):
    monkeypatch.setattr(contacts, "MAX_CROSSINGS", 50)
    lines = [("M", *ends) for k in range(10, 100, 10) for ends in ([(k, 0), (k, 100)], [(0, k), (100, k)])]
    with pytest.raises(InputError, match="cross more than 50 times"):
        planarize(draw(SHEET, *lines))


def test_the_frame_of_a_page_is_no_paper():
    found = planarize(draw(box(-5, -9, 15, 19), box(0, 0, 10, 10), ("M", (0, 0), (10, 10)), box(6, 1, 8, 3)))
    pattern = found.pattern
    assert loop_areas(pattern.vertices, pattern.face_starts, pattern.face_vertices).sum() == 96
    assert [repair.kind for repair in found.repairs] == ["dropped"] * 4


def test_ties_between_many_holes_are_no_crossings(monkeypatch):
    monkeypatch.setattr("creaselab_mesh.contacts.MAX_CROSSINGS", 300)
    corners = 0.05 * np.exp(2j * np.pi * np.arange(17) / 16)
    holes = [("B", *((x + p.real, y + p.imag) for p in corners)) for x in range(12) for y in range(12)]
    pattern = planarize(draw(box(-1, -1, 12, 12), *holes)).pattern
    assert (pattern.face_count, (pattern.assignments == "J").sum()) == (1, 144)
    assert audit(pattern) is None


def test_a_hole_is_not_tied_to_a_sliver_that_vanished():
    pattern = planarize(draw(box(0, 0, 10, 10), box(2, 2, 3, 3), ("M", (4, 3.5), (4, 3.5)))).pattern
    assert len(pattern.vertices) == 8
    assert audit(pattern) is None


def test_lines_through_one_point_cross_once(monkeypatch):
    monkeypatch.setattr("creaselab_mesh.contacts.MAX_CROSSINGS", 1000)
    found = planarize(draw(box(0, 0, 301, 301), *(("V", (x, 0), (301 - x, 301)) for x in range(1, 301))))
    assert (found.pattern.face_count, len(found.pattern.vertices), found.repairs) == (600, 605, ())
    assert audit(found.pattern) is None
