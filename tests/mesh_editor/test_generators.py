import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from creaselab_mesh.audit import audit
from creaselab_mesh.errors import InputError
from creaselab_mesh.generators.kinds import KINDS, kind_named
from rigid_folding import fold_rigidly

BASES = [name for name in KINDS if name.endswith("-base")]
CLOSED = 1e-9


def build(name, **parameters):
    return kind_named(name).build(parameters)


def values_of(parameter):
    if isinstance(parameter.default, bool):
        return st.booleans()
    if parameter.element_type is int:
        number = st.integers(parameter.low, parameter.low + 4)
    else:
        number = st.floats(parameter.low, parameter.high)
    return st.tuples(*[number] * len(parameter.default)) if isinstance(parameter.default, tuple) else number


def inner_vertices(pattern):
    """For each, the fold angles of its creases in turn, and the sector after each crease."""
    on_border = set(pattern.edges[pattern.assignments == "B"].ravel())
    for vertex in set(range(len(pattern.vertices))) - on_border:
        touching = (pattern.edges == vertex).any(axis=1) & (pattern.angles != 0)
        x, y = (pattern.vertices[pattern.edges[touching].sum(axis=1) - vertex] - pattern.vertices[vertex]).T
        order = np.argsort(np.arctan2(y, x))
        headings = np.arctan2(y, x)[order]
        yield pattern.angles[touching][order], np.diff(headings, append=headings[0] + 2 * np.pi)


def index_of(pattern, point):
    (index,) = np.flatnonzero(np.isclose(pattern.vertices, point).all(axis=1))
    return index


def front_normal(pattern, folded, face):
    corners = folded[pattern.faces[face]]
    normal = np.cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0)
    return normal / np.linalg.norm(normal)


@pytest.mark.parametrize("name", KINDS)
def test_defaults_are_sound_patterns_that_fold_without_tearing(name):
    pattern = build(name)
    assert audit(pattern) is None
    assert fold_rigidly(pattern)[1] < CLOSED


@pytest.mark.parametrize("name", [name for name, kind in KINDS.items() if kind.parameters])
@given(data=st.data())
def test_any_parameters_in_range_fold_without_tearing(name, data):
    chosen = {p.name: data.draw(values_of(p), label=p.name) for p in KINDS[name].parameters}
    if name == "yoshimura":
        assume(chosen["arc"] < 4 * chosen["angle"] * chosen["cells"][0])
    if name == "kresling":
        assume(chosen["twist"] < 180 - 360 / chosen["sides"])
    pattern = build(name, **chosen)
    assert audit(pattern) is None
    assert fold_rigidly(pattern)[1] < 1e-7


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        *((name, {}) for name in BASES if name not in ("kite-base", "blintz-base")),
        ("miura", {"cells": (3, 4)}),
        ("waterbomb", {"cells": (2, 3)}),
        ("square-twist", {"cells": (3, 2), "angle": 30}),
        ("crane", {"wings": 0}),
    ],
)
def test_flat_folds_obey_kawasaki_maekawa_and_big_little_big(name, parameters):
    vertices = list(inner_vertices(build(name, **parameters)))
    assert vertices
    for angles, sectors in vertices:
        assert abs(angles) == pytest.approx(np.pi)
        assert sectors[::2].sum() == pytest.approx(np.pi)
        assert abs(np.sign(angles).sum()) == 2
        little = sectors + 1e-9 < np.minimum(np.roll(sectors, 1), np.roll(sectors, -1))
        assert (angles * np.roll(angles, -1) < 0)[little].all()


@pytest.mark.parametrize(
    ("name", "length"),
    [
        ("kite-base", math.sqrt(2)),
        ("fish-base", math.sqrt(2)),
        ("bird-base", 1),
        ("frog-base", 1 / math.sqrt(2)),
        ("square-base", 1 / math.sqrt(2)),
        ("waterbomb-base", 1),
        ("blintz-base", 1),
        ("windmill-base", 1),
    ],
)
def test_bases_fold_to_their_known_lengths(name, length):
    folded, _ = fold_rigidly(build(name))
    assert np.linalg.norm(folded[:, None] - folded, axis=2).max() == pytest.approx(length)


def test_miura_matches_its_closed_form():
    pattern = build("miura", cells=(4, 2), sides=(1, 1), angle=60, fold=90)
    assert np.unique(np.degrees(abs(pattern.angles)).round(3)).tolist() == [0, 53.13, 90]
    folded = fold_rigidly(pattern)[0].reshape(3, 5, 3)
    assert np.linalg.norm(folded[0, 2] - folded[0, 0]) == pytest.approx(2 * 0.79057, abs=1e-4)
    assert np.linalg.norm(folded[2, 0] - folded[0, 0]) == pytest.approx(2 * 0.77460, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("yoshimura", {"cells": (5, 3), "arc": 360}), ("kresling", {}), ("kresling", {"alternate": False})],
)
def test_tubes_close_with_the_front_outside(name, parameters):
    pattern = build(name, **parameters)
    folded, _ = fold_rigidly(pattern)
    for level in np.unique(pattern.vertices[:, 1]):
        row = folded[pattern.vertices[:, 1] == level]
        assert row[0] == pytest.approx(row[-1], abs=CLOSED)
    # Outward normals enclose a positive volume; the open ends only make it smaller.
    corners = (folded - folded.mean(axis=0))[np.array(pattern.faces)]
    assert np.linalg.det(corners).sum() > 0


def test_kresling_has_the_height_and_radius_asked_for():
    folded, _ = fold_rigidly(build("kresling", sides=5, storeys=2, height=1.5))
    polygons = folded.reshape(3, 6, 3)[:, :5]
    centres = polygons.mean(axis=1)
    assert np.linalg.norm(np.diff(centres, axis=0), axis=1) == pytest.approx(1.5)
    assert np.linalg.norm(polygons - centres[:, None], axis=2) == pytest.approx(1)


@pytest.mark.parametrize("fold", [20, 90, 150])
def test_waterbomb_middle_creases_fold_as_asked(fold):
    pattern = build("waterbomb", cells=(2, 2), fold=fold)
    runs = abs(np.diff(pattern.vertices[pattern.edges], axis=1)[:, 0])
    middle = (runs == (0, 1)).all(axis=1) & (pattern.assignments != "B")
    assert np.degrees(pattern.angles[middle]) == pytest.approx([-fold] * 6)


def test_hypar_pleats_alternate_and_its_corners_make_a_saddle():
    pattern = build("hypar", rings=7)
    x, y = np.moveaxis(pattern.vertices[pattern.edges] - 7, 2, 0)
    for ring in range(1, 7):
        on_ring = (abs(x) == ring).all(axis=1) & ((x[:, 0] == x[:, 1]) != (y[:, 0] == y[:, 1]))
        assert pattern.assignments[on_ring].tolist() == ["VM"[ring % 2]] * 4
    a, b, c, d = fold_rigidly(pattern)[0][-4:]
    assert np.linalg.norm(a + c - b - d) / 2 > 0.25 * pattern.size


@pytest.mark.parametrize(("wings", "neck", "tail"), [(90, 30, 50), (60, 45, 25)])
def test_crane_holds_its_wings_neck_and_tail_as_asked(wings, neck, tail):
    pattern = build("crane", wings=wings, neck=neck, tail=tail, head=0.25)
    folded, _ = fold_rigidly(pattern)
    unit, fork_depth = math.sqrt(0.5), 1 - math.sqrt(0.5)

    def along_spine(reach):
        return folded[index_of(pattern, [0.5 + reach / 2] * 2)]

    fork, nape, beak = along_spine(fork_depth), along_spine(1 - 0.25 * unit), along_spine(1)
    up = (along_spine(0) - fork) / (fork_depth * unit)
    for tip, lean in ((nape, neck), (along_spine(-1), tail)):
        assert (tip - fork) @ up / np.linalg.norm(tip - fork) == pytest.approx(math.cos(math.radians(lean)))
    assert (beak - nape) @ up < 0
    assert np.linalg.norm(beak - along_spine(-1)) > np.linalg.norm(nape - along_spine(-1))

    near, far = (index_of(pattern, corner) for corner in ((1, 0), (0, 1)))
    shoulder = 1 / (1 + 1 / math.tan(math.pi / 16))
    wing_length = unit * (1 - 2 * fork_depth + shoulder)
    span = folded[near] - folded[far]
    assert np.linalg.norm(span) == pytest.approx(2 * wing_length * math.sin(math.radians(wings)))

    # The side of the body that belongs to the near wing shows its front on that wing's side.
    peak, hinge = index_of(pattern, (0.5, 0.5)), pattern.vertices[near]
    body = min(
        (face for face, loop in enumerate(pattern.faces) if peak in loop),
        key=lambda face: np.linalg.norm(pattern.vertices[pattern.faces[face]].mean(axis=0) - hinge),
    )
    assert front_normal(pattern, folded, body) == pytest.approx(span / np.linalg.norm(span))


@pytest.mark.parametrize(
    ("name", "parameters", "words"),
    [
        ("miura", {"cells": (0, 3)}, "miura: cells must be 2 whole numbers from 1 to 10000, not 0"),
        ("miura", {"cells": (2.5, 3)}, "whole numbers"),
        ("miura", {"cells": 3}, "cells must be 2"),
        ("miura", {"cells": (10_000, 10_000)}, "100,020,001 points"),
        ("miura", {"angle": math.nan}, "angle must be a number from 1 to 89, not nan"),
        ("miura", {"angle": "60"}, "not '60'"),
        ("miura", {"angle": True}, "not True"),
        ("miura", {"rings": 3}, "no parameter 'rings'; it takes cells, sides, angle, fold"),
        ("bird", {"rings": 3}, "it takes none"),
        ("kresling", {"alternate": "no"}, "true or false"),
        ("kresling", {"twist": 120}, "meet on the axis"),
        ("yoshimura", {"cells": (1, 2), "angle": 30, "arc": 120}, "folds flat at an arc of 120"),
        ("dragon", {}, "no kind of pattern 'dragon'; choose from miura"),
    ],
)
def test_bad_parameters_are_refused_with_the_cause(name, parameters, words):
    with pytest.raises(InputError, match=words):
        build(name, **parameters)


def test_names_and_numbers_may_be_spelled_as_users_have_them():
    assert kind_named("Square_Twist") is KINDS["square-twist"]
    assert build("miura-ori", cells=np.array([3, 2]), angle=np.float32(45)).face_count == 6
