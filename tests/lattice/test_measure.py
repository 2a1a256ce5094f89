import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from creaselab_kernels import _crossings
from creaselab_lattice.locate import locate
from creaselab_lattice.measure import count_crossings, find_crossings, fold_angles, measure, triangle_strains
from sheets import fold_pleats, pleats, turned

seeds = st.integers(0, 2**32 - 1)


def crumpled(seed, noise):
    mesh = pleats([170, -170, 170, 120], rows=3)
    positions = fold_pleats(mesh, [175, -178, 179, 150])
    return mesh, positions + np.random.default_rng(seed).normal(size=positions.shape) * noise


@given(seeds, st.sampled_from([0, 1e-7, 1e-3, 0.1]))
def test_strains_agree_with_singular_values(seed, noise):
    mesh, positions = crumpled(seed, noise)
    for corners, strain in zip(mesh.triangles, triangle_strains(mesh, positions), strict=True):
        rest, now = (np.diff(x[corners], axis=0).T for x in (mesh.points, positions))
        stretches = np.linalg.svd(now @ np.linalg.inv(rest), compute_uv=False)
        assert strain == pytest.approx(abs(stretches - 1).max(), abs=1e-11)


def test_a_collapsed_sheet_is_fully_strained():
    mesh = pleats([90])
    positions = np.zeros((len(mesh.points), 3))
    assert measure(mesh, positions).strain_mean == 1
    assert count_crossings(mesh, positions) == 0


@given(st.lists(st.floats(-179, 179), min_size=3, max_size=3), seeds)
def test_fold_angles_are_signed_and_borders_have_none(degrees, seed):
    mesh = pleats([90, 90, 90])
    angles = np.degrees(fold_angles(mesh, turned(fold_pleats(mesh, degrees), seed)))
    assert angles[mesh.driven] == pytest.approx(np.take(degrees, mesh.pattern_edges[mesh.driven]), abs=1e-9)
    assert angles[mesh.assignments == "J"] == pytest.approx(0, abs=1e-9)
    assert np.array_equal(np.isnan(angles), mesh.assignments == "B")


def test_measures_of_a_known_shape():
    mesh = pleats([180, -180, 120])
    result = measure(mesh, fold_pleats(mesh, [80, 30, -4]) * 1.02, 50)
    assert (result.strain_max, result.strain_mean) == pytest.approx((0.02, 0.02))
    assert (result.angle_max, result.angle_mean) == pytest.approx((120, (10 + 120 + 64) / 3))
    assert (result.reached, result.wrong_way) == pytest.approx(((80 - 30 - 4) / 480, 1 / 3))
    assert result.wrong_way_edges.tolist() == [1]


def test_an_overfolded_crease_did_not_go_the_wrong_way():
    mesh = pleats([180])
    result = measure(mesh, fold_pleats(mesh, [190]))
    assert (result.angle_max, result.wrong_way) == pytest.approx((10, 0))


def test_a_negative_percentage_asks_for_the_reverse():
    mesh = pleats([180])
    result = measure(mesh, fold_pleats(mesh, [-90]), -50)
    assert (result.angle_max, result.reached) == pytest.approx((0, 0.5))


def test_a_sheet_without_creases_is_fully_folded():
    mesh = pleats([])
    result = measure(mesh, fold_pleats(mesh, []))
    assert (result.angle_mean, result.reached, result.wrong_way) == (0, 1, 0)


def crossings_by_brute_force(mesh, positions):
    depth, count = 1e-6 * mesh.diagonal, 0
    starts, ends = positions[mesh.edges.T]
    for corners in positions[mesh.triangles]:
        a, b, c = corners
        normal = np.cross(b - a, c - a)
        frame = np.linalg.inv([b - a, c - a, normal / np.linalg.norm(normal)])
        altitudes = np.linalg.norm(normal) / np.linalg.norm([b - c, c - a, a - b], axis=1)
        for p, q in zip((starts - a) @ frame, (ends - a) @ frame, strict=True):
            if min(p[2], q[2]) < -depth and max(p[2], q[2]) > depth:
                u, v, _ = p + (q - p) * p[2] / (p[2] - q[2])
                count += (altitudes * [1 - u - v, u, v] > depth).all()
    return count


@given(seeds, st.sampled_from([1e-3, 1e-2, 0.1]))
def test_crossings_agree_with_brute_force(seed, noise):
    mesh, positions = crumpled(seed, noise)
    assert count_crossings(mesh, positions) == crossings_by_brute_force(mesh, positions) > 0


def test_each_crossing_is_where_its_two_points_of_the_sheet_meet():
    mesh, positions = crumpled(1, 1e-2)
    points, places = find_crossings(mesh, positions)
    assert len(places) == count_crossings(mesh, positions) > 0
    for side in (0, 1):
        located = locate(mesh, points[:, side] / mesh.scale + mesh.origin)
        assert located.interpolate(mesh, positions) == pytest.approx(places, abs=1e-9)


def test_paper_that_passes_through_its_mirror_image_crosses():
    mesh = pleats([150, 150], rows=3)
    assert count_crossings(mesh, fold_pleats(mesh, [110, 110])) == 0
    mirrored = fold_pleats(mesh, [150, 150])
    shaken = mirrored + np.random.default_rng(0).normal(size=mirrored.shape) * 1e-3 * mesh.diagonal
    clear_of_edges = crossings_by_brute_force(mesh, mirrored)
    assert clear_of_edges < count_crossings(mesh, mirrored) <= crossings_by_brute_force(mesh, shaken)


@pytest.mark.parametrize(
    ("way", "count"), [((0, 0, 1), 1), ((0.3, 0.2, -1), 1), ((1, 0, 0), 0), ((1, 0.4, 0.2), 0)]
)
@pytest.mark.parametrize("second", [[1, 0, 3], [0, 1, 3]])
def test_an_edge_through_a_ridge_crosses_but_one_over_it_does_not(way, count, second):
    roof = [(0, -1, 0), (0, 1, 0), (-1, 0, -1), (1, 0, -1)]
    positions = np.array([*roof, way, np.negative(way)], float)
    assert (
        _crossings.count_crossings(positions, np.array([[0, 1, 2], second]), np.array([[4, 5]]), 1e-6)
        == count
    )


def test_layers_that_coincide_do_not_cross():
    mesh = pleats([180, -180] * 30, rows=8)
    assert count_crossings(mesh, turned(fold_pleats(mesh, [180, -180] * 30), 1)) == 0


@pytest.mark.parametrize(
    ("positions", "triangles", "edges", "word"),
    [
        (np.full((3, 3), np.nan), [[0, 1, 2]], [[0, 1]], "finite"),
        (np.eye(3), [[0, 1, 3]], [[0, 1]], "triangles"),
        (np.eye(3), [[0, 1, 2]], [[-1, 1]], "edges"),
    ],
)
def test_native_code_refuses_bad_arrays(positions, triangles, edges, word):
    with pytest.raises(ValueError, match=word):
        _crossings.count_crossings(positions, np.array(triangles), np.array(edges), 1e-6)
