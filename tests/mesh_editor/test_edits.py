import math
from dataclasses import replace

import numpy as np
import pytest

from creaselab import InputError, generate
from creaselab_mesh import edits
from creaselab_mesh.audit import audit
from creaselab_mesh.regions import loop_areas
from drawings import box, draw

SQUARE = edits.blank_sheet([(0, 0), (0, 10), (10, 10), (10, 0)])


def drawn(*lines, on=SQUARE):
    """One edit for each line."""
    for line in lines:
        on = edits.add_lines(on, draw(line)).pattern
    return on


def facts(pattern):
    """The letters in order, the number of faces, and the area."""
    assert audit(pattern) is None
    area = loop_areas(pattern.vertices, pattern.face_starts, pattern.face_vertices).sum()
    return "".join(sorted(pattern.assignments)), pattern.face_count, round(area, 6)


def within(pattern, left, bottom, right, top):
    ends = pattern.vertices[pattern.edges]
    return ((ends >= (left, bottom)) & (ends <= (right, top))).all(axis=(1, 2))


def shift(x, y):
    return [[1, 0, x], [0, 1, y]]


def test_a_crease_is_clipped_to_the_paper_and_skips_a_hole():
    pattern = drawn(box(4, 4, 6, 6), ("V", (-1e9, 5), (1e9, 5)))
    assert facts(pattern) == ("B" * 12 + "VV", 2, 96)
    assert pattern.edge_lengths[pattern.assignments == "V"] == pytest.approx([4, 4])


def test_a_new_line_replaces_what_it_covers_but_never_the_border():
    pattern = drawn(("M", (0, 5), (10, 5)), ("F", (4, 5), (10, 5)), ("V", (0, 0), (10, 0)))
    assert facts(pattern) == ("BBBBBBFM", 2, 100)
    assert pattern.angles[pattern.assignments != "M"].tolist() == [0] * 7


@pytest.mark.parametrize(("gap", "faces"), [(5e-6, 2), (5e-5, 1)])
def test_only_a_tiny_gap_is_closed(gap, faces):
    pattern = drawn(("M", (0, 0), (10 - gap, 10 - gap)))
    assert pattern.face_count == faces
    assert np.array_equal(pattern.vertices[:4], SQUARE.vertices)


def test_an_end_that_misses_by_just_the_joining_distance_touches_or_crosses():
    reach = edits.joining_distance(SQUARE.vertices)
    for x in reach + np.spacing(reach) * np.array([-1, 0, 1, 100]):
        lines = draw(("V", (x, 4), (-1, 4)), ("M", (0, 8), (10, 8)))
        assert facts(edits.add_lines(SQUARE, lines).pattern)[1:] == (2, pytest.approx(100, abs=10 * reach))


def test_an_island_is_tied_until_it_is_joined_and_again_when_it_is_freed():
    island = drawn(("M", (4, 5), (6, 5)))
    assert facts(island) == ("BBBBJM", 1, 100)
    joined = drawn(("V", (0, 0), (4, 5)), on=island)
    assert facts(joined) == ("BBBBMV", 1, 100)
    assert facts(edits.remove_edges(joined, joined.assignments == "V").pattern) == facts(island)
    assert facts(edits.remove_edges(island, island.assignments == "M").pattern) == facts(SQUARE)
    assert facts(edits.remove_edges(island, island.assignments == "J").pattern) == facts(island)


def test_healing_keeps_bends_changes_of_kind_and_vertices_elsewhere():
    pattern = drawn(
        ("M", (0, 2), (8, 2), (10, 2)),
        ("M", (0, 4), (5, 4.01), (10, 4)),
        ("M", (0, 6), (5, 6)),
        ("V", (5, 6), (10, 6)),
        ("U", (5, 0), (5, 10)),
    )
    healed = edits.remove_edges(pattern, pattern.assignments == "U").pattern
    inner = healed.vertices[healed.vertices[:, 0] % 10 != 0]
    assert sorted(inner.tolist()) == [[5, 4.01], [5, 6], [8, 2]]


def test_the_remap_follows_split_edges_and_faces():
    old = drawn(("M", (0, 5), (10, 5)))
    edited = edits.add_lines(old, draw(("V", (20, 0), (20, 1)), ("V", (3, 0), (3, 10))))
    new, remap = edited.pattern, edited.remap
    fresh = new.assignments == "V"
    assert (remap.edges[fresh].tolist(), edited.drawn[fresh].tolist()) == ([-1, -1], [1, 1])
    assert np.bincount(remap.edges[~fresh], new.edge_lengths[~fresh]) == pytest.approx(old.edge_lengths)
    assert np.bincount(remap.faces).tolist() == [2, 2]


def test_an_edit_leaves_distant_faces_as_they_were():
    old = generate("miura", cells=(12, 12)).pattern
    edited = edits.add_lines(old, draw(("V", *old.vertices[old.faces[50][[0, 2]]])))
    assert audit(edited.pattern) is None
    assert edited.pattern.face_count == old.face_count + 1
    assert (np.diff(edited.remap.faces[: old.face_count - 9]) > 0).all()


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([box(4, 4, 6, 6)], ("B" * 8 + "J", 1, 96)),
        ([box(4, 4, 6, 6, "C")], ("BBBBCCCCJ", 2, 100)),
        ([("B", (5, 0), (5, 5))], ("BBBBBC", 1, 100)),
        ([("B", (4, 4), (6, 4)), ("B", (6, 4), (6, 6)), ("B", (6, 6), (4, 4))], ("B" * 7 + "J", 1, 98)),
        ([("M", (0, 0), (10, 10)), box(4, 4, 6, 6)], ("B" * 8 + "MM", 2, 96)),
        ([box(4, 4, 6, 6), box(3, 3, 7, 7)], ("B" * 8 + "J", 1, 84)),
        ([box(2, 2, 8, 8), box(4, 4, 6, 6)], ("B" * 12 + "J", 2, 68)),
        ([box(0, 0, 2, 2)], ("B" * 6, 1, 96)),
        ([box(0, 0, 10, 10)], ("BBBB", 1, 100)),
        ([box(10, 0, 15, 10)], ("BBBB", 1, 150)),
        ([("B", (10, 0), (15, 5), (10, 10))], ("BBBBB", 1, 125)),
        ([box(8, 4, 12, 6)], ("B" * 8, 1, 104)),
        ([box(12, 0, 14, 2)], ("B" * 8, 2, 104)),
        ([box(4, 4, 6, 6), box(-1, -1, 11, 11)], ("B" * 8 + "J", 1, 140)),
    ],
)
def test_borders(lines, expected):
    assert facts(drawn(*lines)) == expected


def test_erasing_borders():
    holed = drawn(box(4, 4, 6, 6), box(12, 0, 14, 2))
    assert len(edits.outline_edges(holed)) == 8
    assert facts(edits.remove_edges(holed, within(holed, 4, 4, 6, 6)).pattern) == ("B" * 8, 2, 104)
    assert facts(edits.remove_edges(holed, within(holed, 4, 4, 6, 4)).pattern) == ("B" * 8 + "CCCJ", 2, 104)
    assert facts(edits.remove_edges(holed, within(holed, 12, 0, 14, 2)).pattern) == ("B" * 8 + "J", 1, 96)


def test_assign_takes_its_sign_from_the_letter_and_spares_borders_and_ties():
    pattern = drawn(box(4, 4, 6, 6, "V"))
    every = np.arange(len(pattern.edges))
    changed = edits.assign(pattern, every, "M", 1.0).pattern
    assert facts(changed) == ("BBBBJMMMM", 2, 100)
    assert changed.angles.sum() == -4
    assert facts(edits.assign(pattern, every, "B").pattern) == ("B" * 8 + "J", 1, 96)


def test_a_move_is_clipped_heals_its_old_place_and_is_followed_by_the_remap():
    pattern = drawn(("M", (0, 5), (10, 5)))
    (crease,) = np.flatnonzero(pattern.assignments == "M")
    edited = edits.transform_edges(pattern, [crease], shift(4, 1), copy=False)
    assert facts(edited.pattern) == ("BBBBBM", 1, 100)
    assert edits.lines_of(edited.pattern, edited.remap.edges == crease).segments.tolist() == [
        [[4, 6], [10, 6]]
    ]


def test_a_hole_moves_and_is_copied():
    pattern = drawn(box(1, 1, 3, 3))
    hole = within(pattern, 1, 1, 3, 3)
    assert facts(edits.transform_edges(pattern, hole, shift(1, 1)).pattern) == ("B" * 8 + "J", 1, 96)
    assert facts(edits.transform_edges(pattern, hole, shift(5, 0), True).pattern) == ("B" * 12 + "JJ", 1, 92)


def test_a_mirrored_copy_keeps_its_letters_and_leaves_open_borders_behind():
    pattern = drawn(("M", (0, 2), (2, 0)))
    mirrored = edits.transform_edges(pattern, within(pattern, 0, 0, 2, 2), [[-1, 0, 6], [0, 1, 3]], True)
    assert edits.lines_of(mirrored.pattern, mirrored.drawn >= 0).segments.tolist() == [[[6, 5], [4, 3]]]
    assert facts(mirrored.pattern) == ("B" * 6 + "JMM", 2, 100)


def test_a_whole_sheet_is_mirrored_or_doubled_with_its_hole():
    pattern = drawn(("M", (0, 5), (10, 5)), box(1, 1, 3, 3))
    every, mirror = np.arange(len(pattern.edges)), [[-1, 0, 20], [0, 1, 0]]
    assert facts(edits.transform_edges(pattern, every, mirror).pattern) == facts(pattern)
    assert facts(edits.transform_edges(pattern, every, mirror, True).pattern) == ("B" * 14 + "JJM", 2, 192)


@pytest.mark.parametrize(
    ("edit", "arguments", "words"),
    [
        (edits.add_lines, [draw(("M", (11, 0), (12, 5)))], "off the paper"),
        (edits.add_lines, [draw(("M", (10, 5), (12, 5)))], "off the paper"),
        (edits.add_lines, [draw(("M", (100, 5), (120, 5)))], "off the paper"),
        (edits.add_lines, [draw(("M", (1, 1), (1, 1)))], "no length"),
        (edits.add_lines, [draw(("M", (1, 1), (1, math.nan)))], "not a finite number"),
        (edits.add_lines, [draw(("M", (1, 1), (1, 1e300)))], "too far"),
        (edits.add_lines, [draw(("B", (10, 0), (12, 5)))], "only if it is closed"),
        (edits.add_lines, [draw(box(0, 0, 1e9, 1e9))], "times as large"),
        (edits.add_lines, [replace(draw(("M", (0, 0), (1, 1))), angles=np.array([90.0]))], "180 degrees"),
        (edits.remove_edges, [[0]], "can't be left open"),
        (edits.remove_edges, [[0, 1, 2, 3]], "can't be left open"),
        (edits.remove_edges, [[4]], "no edge 4"),
        (edits.assign, [[0], "X"], "none of"),
        (edits.assign, [[0], "M", math.nan], "180 degrees"),
        (edits.transform_edges, [[0], shift(1, 1)], "whole loop"),
        (edits.transform_edges, [[0], [[1, 0, 0], [1, 0, 0]]], "squash"),
        (edits.transform_edges, [[0, 1, 2, 3], shift(1e12, 0)], "run together"),
        (edits.transform_edges, [[0], np.eye(3)], "two rows"),
    ],
)
def test_refusals_say_why(edit, arguments, words):
    with pytest.raises(InputError, match=words):
        edit(SQUARE, *arguments)


@pytest.mark.parametrize(
    "corners", [[(0, 0), (1, 1)], [(0, 0), (1, 1), (2, 2)], [(0, 0), (1, 1), (1, 0), (0, 1)]]
)
def test_a_sheet_needs_a_simple_outline(corners):
    with pytest.raises(InputError, match="A sheet"):
        edits.blank_sheet(corners)
