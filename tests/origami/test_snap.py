"""Snap to exact."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

import creaselab
from creaselab.cli.main import main
from creaselab.exact import meetings, regularities
from creaselab.flat.reflection import folds, reflect
from layer_checks import creased, grid


def moved(design, vertices):
    return replace(design, pattern=replace(design.pattern, vertices=vertices))


def jittered(design, share, seed=0):
    vertices = design.pattern.vertices
    return moved(
        design, vertices + np.random.default_rng(seed).normal(0, share, vertices.shape) * design.pattern.size
    )


def rounded(design, digits, degrees=0):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return moved(
        design, (design.pattern.vertices / design.pattern.size @ [[cos, sin], [-sin, cos]]).round(digits)
    )


def verdict(design):
    model = creaselab.layers(design, count=True)
    return model.foldable, model.overlaps, model.states


def one_vertex(*degrees):
    """Four creases from a point off the middle of an uneven sheet."""
    ends = 0.45 + 2 * np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    corners = (0, 0), (1, 0.07), (1.1, 0.93), (-0.03, 1)
    return creased(*(("U", (0.45, 0.45), end) for end in ends), corners=corners)


DESIGNS = {
    "miura": lambda: creaselab.generate("miura", cells=(4, 4)),
    "yoshimura": lambda: creaselab.generate("yoshimura"),
    "square-twist": lambda: creaselab.generate("square-twist"),
    "frog-base": lambda: creaselab.generate("frog-base"),
    "map": lambda: grid(range(4), range(4)),
}
DRIFTS = {
    "rounded": lambda design: rounded(design, 3),
    "turned and rounded": lambda design: rounded(design, 3, degrees=17),
    "jittered": lambda design: jittered(design, 5e-4),
}


@pytest.mark.parametrize("drift", DRIFTS)
@pytest.mark.parametrize("name", DESIGNS)
def test_a_drifted_pattern_folds_as_its_original_does(name, drift):
    original = DESIGNS[name]()
    drifted = DRIFTS[drift](original)
    snapped = creaselab.snap(drifted)
    pattern = snapped.design.pattern
    assert creaselab.check(snapped.design) == ()
    assert reflect(pattern).gaps.max() < 1e-8
    assert verdict(snapped.design) == verdict(original)
    assert snapped.moves == pytest.approx(np.hypot(*(pattern.vertices - drifted.pattern.vertices).T))
    assert snapped.moves.max() < 3e-3 * pattern.size
    assert creaselab.snap(snapped.design).design is snapped.design


def test_the_move_is_the_least_that_a_general_optimiser_finds():
    exact = one_vertex(6, 68, 170, 288)
    drifted = jittered(exact, 3e-4)
    pattern = drifted.pattern
    creases = pattern.edges[folds(pattern)]
    middle = np.bincount(creases.ravel()).argmax()
    tips = creases[creases != middle]
    border = pattern.edges[pattern.assignments == "B"]

    def misses(moves):
        points = (pattern.vertices + 1e-3 * moves.reshape(-1, 2)) @ [1, 1j]
        a, b, c, d = np.sort(np.angle(points[tips] - points[middle]))
        sides = [points[border[(border == tip).any(axis=1)].ravel()] - points[tip] for tip in tips]
        bends = [(one * other.conjugate()).imag for one, other in (each[each != 0] for each in sides)]
        return 1e3 * np.array([b - a + d - c - math.pi, *bends])

    start = np.zeros(pattern.vertices.size)
    least = minimize(lambda moves: moves @ moves, start, constraints={"type": "eq", "fun": misses})
    found = (creaselab.snap(drifted).design.pattern.vertices - pattern.vertices).ravel() * 1e3
    assert abs(misses(found)).max() < 1e-7
    assert found == pytest.approx(least.x, abs=5e-3)


def test_an_exact_border_stays_and_symmetry_returns():
    original = creaselab.generate("square-twist", angle=37)
    drifted, border = jittered(original, 3e-4), original.pattern.edges[original.pattern.assignments == "B"]
    old, points = original.pattern.vertices, drifted.pattern.vertices.copy()
    on_sides = np.isclose(old, old.min(axis=0)) | np.isclose(old, old.max(axis=0))
    assert on_sides[border].any(axis=2).all()
    points[on_sides] = old[on_sides]
    snapped = creaselab.snap(moved(original, points))
    new = snapped.design.pattern.vertices
    assert np.array_equal(new[on_sides], old[on_sides])
    around = (new - old.mean(axis=0)) @ [1, 1j]
    assert abs(1j * around[:, None] - around).min(axis=1).max() < 1e-9
    assert "symmetry" in snapped.kept


def test_detail_that_is_larger_than_the_drift_stays():
    original = grid([0, 1.02, 2.02, 3.04], range(3))
    assert verdict(original) != verdict(grid(range(4), range(3)))
    assert verdict(creaselab.snap(jittered(original, 5e-5)).design) == verdict(original)


def test_the_paper_closes_round_a_hole():
    design = grid(range(3), range(3)).add_lines(
        [
            [(0.7, 0.8), (1.2, 0.7)],
            [(1.2, 0.7), (1.3, 1.3)],
            [(1.3, 1.3), (0.8, 1.2)],
            [(0.8, 1.2), (0.7, 0.8)],
        ],
        "B",
    )
    drifted = jittered(design, 2e-4)
    assert reflect(drifted.pattern).gaps.max() > 1e-4
    assert reflect(creaselab.snap(drifted).design.pattern).gaps.max() < 1e-8


def test_a_pin_goes_with_its_corner():
    drifted = jittered(grid(range(3), range(3)), 5e-4)
    pinned = replace(drifted, pins=(creaselab.Pin(tuple(drifted.pattern.vertices[0]), (0, 0, 0)),))
    design = creaselab.snap(pinned).design
    assert design.pins[0].point == tuple(design.pattern.vertices[0]) != pinned.pins[0].point


@pytest.mark.parametrize("kind", ["crane", "hypar", "kresling"])
def test_an_exact_pattern_is_left_alone(kind):
    design = creaselab.generate(kind)
    assert creaselab.snap(design).design is design


@pytest.mark.parametrize(
    ("design", "words"),
    [
        (lambda: one_vertex(11, 64, 171), "3 creases meet"),
        (lambda: one_vertex(11, 64, 171, 280), "by 18"),
        (lambda: creased(("V", (0.45, 0), (0.45, 1)), ("V", (0, 0.45), (1, 0.45))), "Maekawa"),
    ],
)
def test_a_fault_that_is_not_drift_is_refused_with_its_place(design, words):
    with pytest.raises(creaselab.InputError, match=rf"\(0\.45, 0\.45\) is not drift.*{words}"):
        creaselab.snap(design())


def test_one_vertex_far_astray_in_a_fine_pattern_is_not_drift():
    design = creaselab.generate("miura", cells=(30, 30))
    points = design.pattern.vertices.copy()
    stray = np.hypot(*(points - points.mean(axis=0)).T).argmin()
    points[stray] += 0.3 * design.pattern.edge_lengths.min()
    with pytest.raises(creaselab.InputError, match="not drift") as refusal:
        creaselab.snap(moved(design, points), limit=1)
    assert np.hypot(*(points[stray] - refusal.value.position)) < 2 * design.pattern.edge_lengths.max()


def test_every_derivative_agrees_with_finite_differences():
    pattern = jittered(rounded(creaselab.generate("fish-base"), 9), 1e-4).pattern
    points = pattern.vertices @ [1, 1j]
    met = meetings.meetings_of(reflect(pattern), 1e-4, corners=True, edges=True)
    unknowns, every = np.concatenate([points, met.unknowns]), np.ones(len(pattern.edges), bool)
    step = 1e-7 * np.random.default_rng(0).normal(size=2 * len(unknowns))
    for equations in (*met.equations, regularities.straight_lines(pattern, points, every)):
        before, after = (equations(unknowns + sign * step.view(complex))[0] for sign in (-1, 1))
        assert len(before)
        assert equations(unknowns)[1] @ step == pytest.approx((after - before) / 2, abs=2e-9)


def test_bad_arguments_and_cancelling():
    for limit in (0, math.nan, "1"):
        with pytest.raises(creaselab.InputError, match="limit"):
            creaselab.snap(grid(range(3)), limit=limit)

    def cancel(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        creaselab.snap(jittered(DESIGNS["map"](), 1e-4), progress=cancel)


def test_the_command(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    creaselab.save(jittered(DESIGNS["miura"](), 1e-3), "in.fold")
    assert main(["check", "in.fold"]) == 1
    assert main(["snap", "in.fold", "-o", "out.fold"]) == 0
    assert "Moved 25 vertices by at most 0." in capsys.readouterr().out
    assert main(["check", "out.fold"]) == 0
    capsys.readouterr()
    assert main(["snap", "in.fold", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["moved"] == 25
    assert main(["snap", "in.fold", "--limit", "0.001%", "-o", "no.fold", "--json"]) == 1
    assert len(json.loads(capsys.readouterr().out)["position"]) == 2
    assert not (tmp_path / "no.fold").exists()
    assert main(["snap", "in.fold", "--limit", "0"]) == 2
