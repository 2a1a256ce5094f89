import functools
import itertools
from dataclasses import replace

import numpy as np
import pytest

from creaselab import generate
from creaselab_mesh.foldability import classify_vertices, violations
from creaselab_mesh.planarize import planarize
from drawings import box, draw


def star(sectors, letters, x=0.0, turn=7.0):
    """A sheet of its own round one vertex, with each sector after its crease."""
    directions = np.radians(turn + np.cumsum([0, *sectors[:-1]]))
    rays = np.column_stack([np.cos(directions), np.sin(directions)])
    tips = rays / np.abs(rays).max(axis=1, keepdims=True) + (x, 0)
    return [box(x - 1, -1, x + 1, 1), *((c, (x, 0), tip) for c, tip in zip(letters, tips, strict=True))]


def pattern_of(*lines):
    return planarize(draw(*lines), 0.0).pattern


@functools.cache
def folding_assignments(sectors):
    """By brute force: every stacking of the sectors in which no paper passes through a fold."""
    count = len(sectors)
    places = np.cumsum([0, *(size * (-1) ** i for i, size in enumerate(sectors))]).tolist()
    if count % 2 or places[-1]:
        return set()
    spans = [sorted(places[i : i + 2]) for i in range(count)]
    found = set()
    for height in itertools.permutations(range(count)):
        folds = [sorted((height[i - 1], height[i])) for i in range(count)]
        pierced = any(
            low < height[j] < high and spans[j][0] < places[i] < spans[j][1]
            for i, (low, high) in enumerate(folds)
            for j in range(count)
        )
        linked = any(
            i % 2 == j % 2
            and places[i] == places[j]
            and folds[i][0] < folds[j][0] < folds[i][1] < folds[j][1]
            for i, j in itertools.permutations(range(count), 2)
        )
        if not pierced and not linked:
            found.add("".join("MV"[(height[i] > height[i - 1]) == i % 2] for i in range(count)))
    return found


@pytest.mark.parametrize(
    "sectors",
    [
        (180, 180),
        (170, 190),
        (120, 120, 120),
        (90, 90, 90, 90),
        (45, 45, 135, 135),
        (30, 80, 150, 100),
        (30, 80, 140, 110),
        (60, 60, 60, 60, 60, 60),
        (30, 30, 30, 75, 120, 75),
        (45, 45, 45, 45, 90, 90),
        (20, 50, 70, 40, 90, 90),
        (40, 10, 50, 80, 90, 90),
        (30, 75, 30, 75, 120, 30),
        (20, 60, 80, 60, 80, 60),
        (100, 70, 50, 40, 30, 70),
    ],
    ids=str,
)
def test_every_assignment_agrees_with_brute_force(sectors):
    folding = folding_assignments(sectors)
    words = ["".join(letters) for letters in itertools.product("MVU", repeat=len(sectors))]
    # Side by side and turned differently, so that vertices which fail or finish early disturb no others.
    lines = [line for i, word in enumerate(words) for line in star(sectors, word, 3.0 * i, 37.0 * i)]
    faulty = {words[round(fault.position[0] / 3)] for fault in violations(pattern_of(*lines))}
    assert faulty == {
        word
        for word in words
        if not any(all(a in (b, "U") for a, b in zip(word, good, strict=True)) for good in folding)
    }


@pytest.mark.parametrize(
    ("sectors", "letters", "rule", "words"),
    [
        ((360,), "M", "odd-degree", "stops here"),
        ((120, 120, 120), "MMV", "odd-degree", "3 creases meet"),
        ((170, 190), "MM", "kawasaki", "bends by 10°"),
        ((90, 92.5, 90, 87.5), "MMMV", None, None),
        ((90, 92.5, 87.5, 90), "MMMV", "kawasaki", "182.5°, and the rest to 177.5°"),
        ((90, 90.2, 89.8, 90), "MMMV", "kawasaki", "by 0.2°"),
        ((90, 90, 90, 90), "VVVV", "maekawa", "No mountains and 4 valleys"),
        ((30, 80, 150, 100), "MMMV", "big-little-big", "30° lies between two larger ones, and both"),
        ((45, 45, 135, 135), "MMMV", "big-little-big", "2 equal angles of 45°"),
        ((40, 10, 50, 90, 90, 80), "MMVVVV", None, None),
        ((30, 10, 40, 90, 110, 80), "MMVMMV", "big-little-big", "folded away, an angle of 60°"),
    ],
)
def test_messages_give_the_figures(sectors, letters, rule, words):
    faults = violations(pattern_of(*star(sectors, letters)))
    assert [(fault.rule, fault.position) for fault in faults] == ([(rule, (0, 0))] if rule else [])
    assert all(words in fault.message for fault in faults)


@pytest.mark.parametrize(("extra", "rules"), [("F", []), ("J", []), ("C", []), ("U", ["odd-degree"])])
def test_which_lines_count(extra, rules):
    pattern = pattern_of(*star((90, 90, 90, 45, 45), "MMMV" + extra))
    assert [fault.rule for fault in violations(pattern)] == rules


def test_a_cut_exempts_a_vertex_and_a_partial_fold_leaves_it_out():
    assert not violations(pattern_of(*star((100, 100, 100, 60), "MMMC")))
    pattern = pattern_of(*star((100, 100, 100, 60), "MMMM"))
    assert [fault.rule for fault in violations(pattern)] == ["kawasaki", "maekawa"]
    partial = replace(pattern, angles=pattern.angles / 2)
    assert not violations(partial)
    assert [vertices.sum() for vertices in classify_vertices(partial)] == [0, 1]


def test_rounded_coordinates_raise_no_alarm():
    pattern = generate("miura", cells=(20, 20), fold=180).pattern
    turned = pattern.vertices / pattern.size @ np.array([[0.8, 0.6], [-0.6, 0.8]])
    rounded = replace(pattern, vertices=turned.round(4))
    assert classify_vertices(rounded)[0].sum() > 300
    assert not violations(rounded)
