import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from adaptive_sheets import ball, hull, panels, uniform
from creaselab_lattice.obstacles import Obstacle
from creaselab_lattice.remesh.remesher import remesh
from creaselab_lattice.remesh.sizing import Sizing, sizing_field
from creaselab_mesh.errors import InputError

FLOOR = Obstacle.of([(-5, -5, 0), (5, -5, 0), (5, 5, 0), (-5, 5, 0)], [(0, 1, 2), (0, 2, 3)])


def slow_distances(corners, point):
    """To each triangle: the nearest of its sides, or its plane where the foot lies inside."""
    spans, offsets = np.roll(corners, -1, axis=1) - corners, point - corners
    along = np.clip((offsets * spans).sum(axis=2) / (spans**2).sum(axis=2), 0, 1)
    to_sides = np.linalg.norm(offsets - along[..., None] * spans, axis=2).min(axis=1)
    normals = np.cross(spans[:, 0], spans[:, 1])
    over = ((np.cross(spans, offsets) * normals[:, None]).sum(axis=2) > 0).all(axis=1)
    heights = (offsets[:, 0] * normals).sum(axis=1) / np.linalg.norm(normals, axis=1)
    return np.where(over, np.abs(heights), to_sides)


def winding(corners, point):
    a, b, c = (
        each / np.linalg.norm(each, axis=1, keepdims=True) for each in (corners - point).swapaxes(0, 1)
    )
    volumes, cosines = (a * np.cross(b, c)).sum(axis=1), (a * b + b * c + c * a).sum(axis=1)
    return np.arctan2(volumes, 1 + cosines).sum() / (2 * np.pi)


@given(st.integers(0, 9999))
@settings(max_examples=8)
def test_distances_and_signs_agree_with_brute_force_on_a_spiky_soup(seed):
    random, round_one = np.random.default_rng(seed), ball(1, 40)
    spiky = round_one.points * random.choice([0.2, 1, 3], (40, 1))
    soup = spiky[round_one.triangles]
    soup = np.where(random.random((len(soup), 1, 1)) < 0.5, soup, soup[:, ::-1]).reshape(-1, 3)
    rotation, shift = Rotation.from_rotvec(random.normal(size=3)).as_matrix(), random.normal(size=3)
    obstacle = Obstacle.of(soup, np.arange(len(soup)).reshape(-1, 3)).placed(rotation, shift)
    corners = obstacle.positions[obstacle.triangles]
    points = obstacle.positions + 0.2 * random.normal(size=(40, 3))
    found = obstacle.nearest(points)
    for point, distance, triangle in zip(points, found.distances, found.triangles, strict=True):
        distances = slow_distances(corners, point)
        assert np.allclose([abs(distance), distances[triangle]], distances.min())
        assert winding(corners, point) == pytest.approx(float(distance < 0), abs=1e-6)
    assert np.allclose(found.points + found.distances[:, None] * found.normals, points)
    near = np.abs(found.distances) < 0.1
    assert np.allclose(obstacle.nearest(points, 0.1).distances, np.where(near, found.distances, np.inf))


def test_points_on_the_surface_have_outward_normals():
    obstacle = ball(2)
    found = obstacle.nearest(obstacle.points)
    assert np.allclose(found.distances, 0)
    assert (found.normals * obstacle.points / 2).sum(axis=1).min() > 0.99


def test_an_open_surface_has_no_inside_beyond_its_rim():
    found = FLOOR.nearest(np.array([(1, 2, 0.5), (1, 1, -0.5), (8, 0, -4.0)]))
    assert np.allclose(found.distances, [0.5, -0.5, 5])
    assert np.allclose(found.normals, [(0, 0, 1), (0, 0, 1), (0.6, 0, -0.8)])


def test_points_are_carried_with_a_moving_obstacle():
    first, second = (ball(1).placed(Rotation.from_rotvec(v).as_matrix(), v) for v in ([1, 2, 0], [0, 1, 1]))
    assert np.allclose(first.carried(first.positions, second), second.positions)


def test_bad_obstacles_are_refused():
    for points, triangles in [(np.eye(3), [(0, 1, 3)]), (np.ones((3, 3)), [(0, 1, 2)]), (np.eye(2), [])]:
        with pytest.raises(InputError, match="obstacle"):
            Obstacle.of(points, triangles)
    with pytest.raises(InputError, match="rotation"):
        FLOOR.placed(2 * np.eye(3), np.zeros(3))


def test_a_sheet_is_sized_by_how_soon_it_would_reach_the_plane():
    cloth, _ = panels((0.1, 0.1))
    sizing = Sizing(0.001, 1.0)
    upright = replace(cloth, positions=cloth.positions[:, [0, 2, 1]] + [0, 0, 0.05])
    heights = upright.positions[cloth.mesh.triangles, 2]
    expected = (1 / heights**2).mean(axis=1)[:, None, None] * np.diag([0, 1])
    assert np.allclose(
        sizing_field(upright, sizing, [ball(1).placed(np.eye(3), [9, 9, 9]), FLOOR]).obstacles, expected
    )
    assert np.allclose(sizing_field(cloth, sizing, [FLOOR]).obstacles, 0)


def draped(cloth, radius):
    """On top of a ball at the origin."""
    directions = np.column_stack([cloth.mesh.points - 0.5, np.full(len(cloth.positions), 0.8)])
    return replace(cloth, positions=radius * directions / np.linalg.norm(directions, axis=1, keepdims=True))


def test_coarsening_does_not_cut_into_a_ball():
    sizing, obstacle = Sizing(0.02, 0.8, clearance=0.01, added_strain=math.inf), ball(1, 3000)
    cloth, _ = panels((1, 1))
    cloth = draped(remesh(cloth, sizing, field=uniform(cloth, 0.05)).sheet, 1.01)
    depths = []
    for obstacles in ([obstacle], []):
        coarse = remesh(cloth, sizing, obstacles, field=uniform(cloth, 0.8)).sheet
        assert len(coarse.positions) < len(cloth.positions) / 3
        weights = np.random.default_rng(0).dirichlet([1, 1, 1], 30)
        samples = (weights @ coarse.positions[coarse.mesh.triangles]).reshape(-1, 3)
        depths.append(obstacle.nearest(samples).distances.min())
    assert depths[1] < 0 < depths[0]


def test_a_tent_does_not_collapse_onto_its_pole():
    cloth, _ = panels((1, 1), cells=(4, 4))
    peak = (cloth.mesh.points == 0.5).all(axis=1)
    tent = replace(cloth, kept=~peak, positions=cloth.positions + np.outer(peak, [0, 0, 0.2]))
    needle = hull(np.array([(0, 0, 0.1), (1e-3, 0, -1), (0, 1e-3, -1), (-1e-3, -1e-3, -1)]))
    pole, sizing = needle.placed(np.eye(3), [0.52, 0.47, 0]), Sizing(2, 2, added_strain=math.inf)
    assert remesh(tent, sizing).collapses == 1
    assert remesh(tent, sizing, [pole]).collapses == 0


def test_a_new_vertex_is_lifted_out_of_a_ball_unless_that_is_vetoed():
    sizing, obstacle = Sizing(0.02, 0.8, clearance=0.01), ball(1, 3000)
    cloth = draped(panels((1, 1))[0], 1.01)
    lifted, left = (
        remesh(cloth, sizing, [obstacle], field=uniform(cloth, 0.1), veto=veto).sheet
        for veto in (None, lambda operation: operation.kind == "lift")
    )
    assert obstacle.nearest(lifted.positions).distances.min() > 0.0099
    assert obstacle.nearest(left.positions).distances.min() < -0.02
