import numpy as np
import pytest

from baseline import bare_lattice, settle, simulate
from creaselab_mesh.pattern import Pattern


def pattern_of(points, faces, letters):
    """`letters` maps inner edges to their letter; the rest are border."""
    edges = sorted(
        {tuple(sorted(side)) for face in faces for side in zip(face, np.roll(face, -1), strict=True)}
    )
    assignments = np.array([letters.get(edge, "B") for edge in edges])
    angles = np.pi * ((assignments == "V") * 1.0 - (assignments == "M"))
    starts = np.cumsum([0, *map(len, faces)])
    return Pattern(
        np.array(points, float), np.array(edges), assignments, angles, starts, np.concatenate(faces)
    )


def book(letter):
    points = [(0, 0), (1, 0), (2.5, 0), (2, 1), (1, 1), (0, 1)]
    return pattern_of(points, [[0, 1, 4, 5], [1, 2, 3, 4]], {(1, 4): letter})


def fold_angle(run, letter):
    mesh = run.mesh
    (edge,) = np.flatnonzero(mesh.assignments == letter)
    a, b, c = run.positions[mesh.triangles[mesh.edge_triangles[edge]].T]
    left, right = np.cross(b - a, c - a)
    towards_front = np.sign(left @ (a + b + c)[1] - left @ (a + b + c)[0])
    return towards_front * np.degrees(np.arccos(left @ right / np.linalg.norm(left) / np.linalg.norm(right)))


@pytest.mark.parametrize(("letter", "expected"), [("V", 108), ("M", -108)])
def test_a_lone_crease_settles_at_its_target(letter, expected):
    run = settle(book(letter), 60)
    assert run.settled
    assert fold_angle(run, letter) == pytest.approx(expected, abs=0.1)
    lengths = np.linalg.norm(np.diff(run.positions[run.mesh.edges], axis=1)[:, 0], axis=1)
    assert lengths == pytest.approx(run.mesh.lengths, rel=1e-3)


def test_a_run_that_is_cut_short_has_not_settled():
    run = settle(book("V"), 60, step_limit=150)
    assert (run.steps, run.settled) == (150, False)


def test_a_frustrated_vertex_settles_where_the_stated_energy_is_stationary():
    points = [(0, 0), (1, 0), (0.6, 0.9), (-0.7, 0.5), (-0.2, -1)]
    faces = [[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1]]
    mesh = bare_lattice(pattern_of(points, faces, {(0, 1): "V", (0, 2): "M", (0, 3): "V", (0, 4): "V"}))
    radius = np.hypot(*mesh.points.T).max()
    rest, inner = mesh.lengths / radius, mesh.driven

    def corner_angles(x):
        corners = x[mesh.triangles]
        u, v = (np.roll(corners, shift, axis=1) - corners for shift in (1, -1))
        return np.arctan2(np.linalg.norm(np.cross(u, v), axis=2), (u * v).sum(2))

    def energy(x):
        along = x[mesh.edges[:, 1]] - x[mesh.edges[:, 0]]
        lengths = np.linalg.norm(along, axis=1)
        a, b, c = x[mesh.triangles.T]
        left, right = np.cross(b - a, c - a)[mesh.edge_triangles.T]
        angles = np.arctan2((np.cross(right, left) * along).sum(1) / lengths, (left * right).sum(1))
        shear = corner_angles(x) - corner_angles(np.pad(mesh.points, ((0, 0), (0, 1))))
        bend = 0.7 * rest * (angles - 0.6 * mesh.angles) ** 2
        return ((20 / rest * (lengths - rest) ** 2).sum() + bend[inner].sum() + 0.2 * (shear**2).sum()) / 2

    x = simulate(mesh, 60, 20_000, stop_when_settled=False).positions / radius
    nudges = 1e-6 * np.eye(x.size).reshape(-1, *x.shape)
    assert energy(x) > 0.05
    assert max(abs(energy(x + nudge) - energy(x - nudge)) / 2e-6 for nudge in nudges) < 1e-6


def test_a_quad_is_split_by_its_shorter_diagonal():
    mesh = bare_lattice(book("V"))
    assert mesh.lengths[mesh.assignments == "J"] == pytest.approx([2**0.5, 2**0.5])


def test_a_cut_is_opened_up_to_its_tip():
    points = [(0, 0), (1, 0), (2, 0), (2, 2), (0, 2), (1, 1)]
    mesh = bare_lattice(pattern_of(points, [[0, 1, 5, 1, 2, 3, 4]], {(1, 5): "C"}))
    assert len(mesh.points) == 7
    assert mesh.areas.min() > 0
    assert mesh.areas.sum() == pytest.approx(4)
    assert mesh.lengths[mesh.assignments == "B"].sum() == pytest.approx(10)


def test_a_sliver_does_not_set_the_time_step():
    points = [(0, 0), (1, 0), (1.0002, 0), (2, 0), (2, 1), (1, 1), (0, 1)]
    mesh = bare_lattice(pattern_of(points, [[0, 1, 5, 6], [1, 2, 3, 4, 5]], {(1, 5): "V"}))
    assert mesh.lengths.min() > 0.9
