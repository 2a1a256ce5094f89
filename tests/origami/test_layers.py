import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

import creaselab
from creaselab.flat.layering import fold_flat
from creaselab_kernels._layers import Rules, Shapes
from layer_checks import Checker, checker_for, creased, grid, order_of, pinwheel, strip

HOLE = [
    [(0.2, 0.3), (0.6, 0.3)],
    [(0.6, 0.3), (0.6, 0.7)],
    [(0.6, 0.7), (0.2, 0.7)],
    [(0.2, 0.7), (0.2, 0.3)],
]


def lettered(design, letters):
    letters = np.array(letters)
    angles = np.select([letters == "V", letters == "M"], [math.pi, -math.pi])
    return replace(design, pattern=replace(design.pattern, assignments=letters, angles=angles))


def unassigned(design, kept=()):
    letters = design.pattern.assignments
    freed = np.isin(letters, ["M", "V"]) & ~np.isin(np.arange(len(letters)), kept)
    return lettered(design, np.where(freed, "U", letters))


def every_order(model):
    return [order_of(model.in_state(number + 1)) for number in range(model.states)]


def check_against_brute_force(design):
    model = creaselab.layers(design, count=True)
    checker = checker_for(model)
    expected = checker.all_orders()
    assert (model.foldable, model.states, model.overlaps) == (
        bool(expected),
        len(expected),
        len(checker.pairs),
    )
    assert set(every_order(model)) == expected
    return model


def random_design(seed):
    """Strips, maps, fans round a vertex, and flaps, with some creases assigned at random."""
    random = np.random.default_rng(seed)

    def cuts(count):
        return np.cumsum([0, *random.integers(1, 4, count)]).tolist()

    if seed % 4 == 0:
        design = grid(cuts(6))
    elif seed % 4 == 1:
        design = grid(cuts(3), cuts(2))
    elif seed % 4 == 2:
        halves = random.integers(1, 4, (2, 3))
        angles = np.cumsum((math.pi * halves / halves.sum(axis=1, keepdims=True)).T) + random.uniform()
        design = creased(*(("U", (0.5, 0.5), (0.5 + math.cos(a), 0.5 + math.sin(a))) for a in angles))
    else:
        design = pinwheel("UUUU").add_lines([(0, -1), (5, -1)], "U").add_lines([(6, 0), (7, 4)], "U")
    if seed % 3 == 0:
        design = design.add_lines([(0.1, 0), (0.9, 0.7)], "F")
    letters = design.pattern.assignments
    chosen = random.choice(list("MVU"), len(letters), p=random.permutation([0.4, 0.4, 0.2]))
    return lettered(design, np.where(letters == "U", chosen, letters))


def test_small_random_patterns_agree_with_brute_force():
    models = [check_against_brute_force(random_design(seed)) for seed in range(60)]
    failed = [model for model in models if not model.foldable]
    assert 10 < len(failed) < 50
    for model in failed:
        # The creases of the conflict are enough to cause it.
        assert creaselab.layers(unassigned(model.design, model.conflict.creases)).foldable is False
        with pytest.raises(creaselab.InputError, match="no order"):
            model.assigned()


def test_patterns_that_need_backtracking_agree_with_brute_force():
    tried = (creaselab.layers(design) for design in backtracking_candidates())
    hard = list(itertools.islice((model for model in tried if model._outcome.dead_ends), 6))
    assert len(hard) == 6
    for model in hard:
        assert order_of(model) == order_of(check_against_brute_force(model.design))


def backtracking_candidates():
    random = np.random.default_rng(0)
    for _ in range(200):
        design = grid(*(np.cumsum([0, *random.integers(1, 3, count)]).tolist() for count in (4, 2)))
        letters = design.pattern.assignments
        yield lettered(design, np.where(letters == "U", random.choice(list("MVUU"), len(letters)), letters))


@pytest.mark.parametrize(
    ("columns", "rows", "states"), [(2, 1, 2), (7, 1, 462), (10, 1, 14060), (3, 3, 1368)]
)
def test_stamps_and_maps_fold_in_the_known_number_of_ways(columns, rows, states):
    """OEIS A000136 and A001418."""
    assert creaselab.layers(grid(range(columns + 1), range(rows + 1)), count=True).states == states


def test_a_count_may_pass_any_machine_integer():
    teeth = 70
    outline = [(0, -1), (2 * teeth, -1)]
    for x in range(2 * teeth, 0, -2):
        outline += [(x, 0), (x, 0.5), (x - 1, 0.5), (x - 1, 0)]
    comb = creaselab.Design.blank([*outline, (0, 0)])
    comb = comb.add_lines([[(x - 1, 0), (x, 0)] for x in range(2, 2 * teeth + 1, 2)], "U")
    model = creaselab.layers(comb, state=2**teeth)
    assert (model.states, model.state) == (2**teeth, 2**teeth)
    assert order_of(model) == {pair[::-1] for pair in order_of(model.in_state(1))}


@pytest.mark.parametrize("kind", ["crane", "miura", "waterbomb"])
@pytest.mark.parametrize("free", [False, True])
def test_an_order_breaks_no_rule_and_its_assignment_folds(kind, free):
    design = creaselab.generate(kind, **({} if kind == "crane" else {"cells": (3, 2)}))
    model = creaselab.layers(unassigned(design) if free else design)
    assigned = model.assigned()
    assert "U" not in assigned.pattern.assignments
    checker, order = checker_for(replace(model, design=assigned)), order_of(model)
    assert checker.accepts(order)
    assert np.allclose(np.vstack(checker.corners), np.vstack(model.polygons))
    assert checker.front_up == model.front_up.tolist()


def test_the_checker_refuses_each_kind_of_fault():
    checker = Checker(strip([1, 1, 1, 1], "UUU").pattern, 0)
    stacked = {faces: set(itertools.combinations(faces, 2)) for faces in itertools.permutations(range(4))}
    assert sum(map(checker.accepts, stacked.values())) == 16
    assert not checker.accepts(stacked[0, 1, 2, 3] - {(0, 3)})
    assert not checker.accepts(stacked[0, 1, 2, 3] - {(0, 3)} | {(3, 0)})


def test_a_valley_brings_its_flap_over_the_front():
    for letter, flap_on_top in (("V", True), ("M", False)):
        model = creaselab.layers(creased((letter, (0.7, 0), (0.7, 1))))
        base, flap = int(model.front_up.argmax()), int(model.front_up.argmin())
        assert model.stack_at(0.6, 0.5) == ((base, flap) if flap_on_top else (flap, base))
        assert (model.stack_at(0.1, 0.5), model.stack_at(0.9, 0.5)) == ((base,), ())
        assert model.polygons[flap][:, 0].min() == pytest.approx(0.4)


def test_flaps_may_lie_in_a_cycle():
    model = check_against_brute_force(pinwheel())
    base = int(model.front_up.argmax())
    cyclic = [order for order in every_order(model) if len({a for a, b in order if b != base}) == 4]
    assert (model.states, len(cyclic)) == (16, 2)


@pytest.mark.parametrize(
    "design",
    [
        creased(("U", (0.75, 0), (0.75, 1)), ("U", (0.9, 0), (0.9, 1))).add_lines(HOLE, "B"),
        creased(("U", (0.4, 0), (0.4, 1)), ("U", (0.8, 0), (0.8, 1))).add_lines(HOLE, "B"),
        creased(("C", (0.5, 0.5), (1, 0.5)), ("U", (0.6, 0), (0.6, 0.5)), ("U", (0.6, 1), (1, 0.55))),
        creased(("F", (0.2, 0.2), (0.5, 0.6)), ("U", (0.6, 0), (0.6, 1)), ("U", (0.8, 0), (0.8, 1))),
        creased(
            ("U", (2, 0), (2, 1)),
            ("U", (3, 0), (3, 1)),
            ("U", (0, 2.5), (1, 2.5)),
            corners=[(0, 0), (5, 0), (5, 1), (1, 1), (1, 4.8), (0, 4.8)],
        ),
    ],
    ids=["hole", "creased hole", "cut", "loose flat crease", "L"],
)
def test_holes_cuts_and_dents_agree_with_brute_force(design):
    assert check_against_brute_force(design).states > 2


def test_a_flap_that_lands_in_a_hole_overlaps_nothing_there():
    outline = [(0, 0), (1, 0), (1, 0.4), (1.7, 0.4), (1.7, 0.6), (1, 0.6), (1, 1), (0, 1)]
    design = creased(("V", (1, 0.4), (1, 0.6)), ("F", (1.5, 0.4), (1.5, 0.6)), corners=outline)
    assert creaselab.layers(design).overlaps == 2
    assert creaselab.layers(design.add_lines(HOLE, "B")).overlaps == 1


def test_loose_pieces_stay_where_they_are():
    model = creaselab.layers(creased(("C", (0.5, 0), (0.5, 1)), ("V", (0.9, 0), (0.9, 1))), count=True)
    assert (model.states, model.overlaps, model.front_up.sum()) == (1, 1, 2)


def test_a_blank_sheet_has_one_state():
    model = creaselab.layers(creased(), count=True)
    assert (model.foldable, model.states, model.orders.shape) == (True, 1, (0, 2))


def test_a_conflict_names_just_the_creases_that_cause_it():
    design = strip([3, 3, 3, 1, 3, 3], "VMVVM")
    conflict = creaselab.layers(design).conflict
    assert sorted(design.pattern.vertices[design.pattern.edges[list(conflict.creases), 0], 0]) == [9, 10]
    assert set(conflict.faces) == set(design.pattern.edge_faces[list(conflict.creases)].ravel())
    assert "2 creases" in conflict.message


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ([("V", (0, 0.5), (0.5, 0.5))], "A crease stops here"),
        ([("V", (0, 0.5), (0.5, 0.5)), ("V", (0.5, 0.5), (1, 0.6))], "Kawasaki"),
        ([("V", (0, 0), (1, 1)), ("M", (0, 1), (1, 0))], "Maekawa"),
    ],
)
def test_a_fault_at_a_vertex_is_told_in_its_own_terms(lines, words):
    model = creaselab.layers(creased(*lines), count=True)
    assert (model.foldable, model.states, model.state, model.conflict.position) == (
        False,
        0,
        None,
        (0.5, 0.5),
    )
    assert words in model.conflict.message


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ([("V", (0.4, 0), (0.4, 0.3))], "odd number"),
        ([("V", (0.4, 0), (0.4, 0.3)), ("V", (0.5, 0.7), (0.5, 1))], "20.0%"),
    ],
)
def test_paper_that_does_not_close_round_a_hole(lines, words):
    model = creaselab.layers(creased(*lines).add_lines(HOLE, "B"))
    assert model.foldable is False
    assert words in model.conflict.message


@pytest.mark.parametrize(
    "design",
    [creaselab.generate("crane"), strip([1, 1, 1], "VV"), grid(range(4), range(4)), strip([3, 1, 3], "VV")],
    ids=["crane", "letter", "map", "impossible"],
)
def test_scale_rotation_and_rounding_change_nothing(design):
    exact = creaselab.layers(design, count=True)
    for change in (1 / 3, 1e4 / 7, 1e-5 * np.exp(1j), 123 * np.exp(4j)):
        points = design.pattern.vertices @ (1, 1j) * change
        rounded = np.array([[float(f"{z.real:.6g}"), float(f"{z.imag:.6g}")] for z in points])
        model = creaselab.layers(
            replace(design, pattern=replace(design.pattern, vertices=rounded)), count=True
        )
        assert (model.foldable, model.overlaps, model.states) == (
            exact.foldable,
            exact.overlaps,
            exact.states,
        )


def test_fine_detail_is_not_taken_for_noise():
    assert creaselab.layers(strip([1.002, 1, 1.002], "VV")).foldable is False


def test_fixed_pairs_narrow_the_states():
    design = grid(range(6))
    every = every_order(fold_flat(design, anchor=0, count=True))
    model = fold_flat(design, fixed=np.array([[0, 3], [4, 1]]), anchor=0, count=True)
    assert set(every_order(model)) == {order for order in every if {(0, 3), (4, 1)} <= order}
    for fixed in ([[0, 1], [1, 2], [2, 0]], [[0, 1], [1, 0]]):
        conflict = fold_flat(design, fixed=np.array(fixed)).conflict
        assert set(conflict.faces) == set(np.ravel(fixed))
        assert "fixed" in conflict.message


def test_cells_tile_the_model_and_hold_its_stacks():
    model = creaselab.layers(creaselab.generate("crane"))
    cells, order = model._cells, order_of(model)
    assert shapely.area(cells.polygons) @ np.diff(cells.starts) == pytest.approx(
        model.design.pattern.size**2, 1e-4
    )
    stacks = [cells.stack(cell).tolist() for cell in np.flatnonzero(~cells.slivers)]
    assert {pair[::-1] for stack in stacks for pair in itertools.combinations(stack, 2)} == order


def test_limits_give_none_rather_than_a_guess():
    hard = unassigned(creaselab.generate("crane"))
    assert creaselab.layers(hard)._outcome.dead_ends
    model = creaselab.layers(hard, time_limit=0)
    assert (model.foldable, model.state, model.conflict, len(model.orders)) == (None, None, None, 0)
    model = creaselab.layers(pinwheel(), count=True, time_limit=0)
    assert (model.foldable, model.states) == (True, None)


def test_counting_can_be_cancelled_from_inside_the_native_code():
    def cancel(share):
        if 0.5 < share < 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        creaselab.layers(grid(range(7), range(7)), count=True, progress=cancel)


def test_bad_arguments():
    for arguments, words in (
        ({"state": 0}, "from 1 up"),
        ({"state": 1.5}, "whole number"),
        ({"state": 17}, "the last is 16"),
        ({"time_limit": math.nan}, "seconds"),
    ):
        with pytest.raises(creaselab.InputError, match=words):
            creaselab.layers(pinwheel(), **arguments)
    with pytest.raises(creaselab.InputError, match="count=True"):
        creaselab.layers(pinwheel()).in_state(2)
    with pytest.raises(creaselab.InputError, match="a Design or a path"):
        creaselab.layers(3)


def test_native_code_refuses_bad_indices():
    points, starts = np.array([[0.0, 0], [1, 0], [0, 1]]), np.array([0, 3])
    with pytest.raises(ValueError, match="out of range"):
        Shapes(1, points, starts, np.array([1]), 1e-7, print)
    shapes = Shapes(1, points, starts, np.array([0]), 1e-7, print)
    with pytest.raises(ValueError, match="out of range"):
        Rules(shapes, np.zeros((1, 4)), np.array([[0, 1]]), np.array([True]), 1e-6, print)
    rules = Rules(shapes, np.zeros((0, 4)), np.zeros((0, 2), int), np.zeros(0, bool), 1e-6, print)
    with pytest.raises(ValueError, match="out of range"):
        rules.solve(np.array([0]), 1, print)
