from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.motion import Motion
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.solids import Solid, block, extruded, solid_lattice
from creaselab_lattice.solvers.dynamics import Dynamics
from creaselab_lattice.solvers.equilibrium import Equilibrium
from creaselab_lattice.terms.arap import arap_tetrahedra, arap_triangles
from creaselab_mesh.errors import InputError
from elements import assert_matches_differences, derivatives, lattice_of
from twisted_bar import TwistedBar

CORNERS = np.vstack([np.zeros(3), np.eye(3)])
SKEWED = np.array([[0.1, 0, 0], [1.2, 0.3, 0], [0.2, 0.9, 0], [0.4, 0.3, 0.8]])
SMOOTH = [
    (1.3, 0.9, 0.7), (1, 1, 1), (0.5, 0.5, 0.5), (2, 2, 0.6), (1.4, 0.3, 0.3),
    (1.2, 0.8, 0), (1.2, 0.8, -0.5), (0.9, 0.9, -0.4),
    (1.3, 0.6), (1, 1), (0.5, 0.5), (2, 2), (1.5, 0.01),
]  # fmt: skip
SINGULAR = [(1, 1, -1), (1.5, 0.5, -0.5), (1, 0, 0), (0, 0, 0), (1, 0), (0, 0)]


def element(dimension, psd="projection", rest=CORNERS):
    """With mu x volume = 1 on the unit corners, where the vertices after the first are the columns of F."""
    points, corners = rest[: dimension + 1], np.arange(dimension + 1)[None]
    if dimension == 3:
        return lattice_of(points, arap_tetrahedra(points, corners, 6.0, psd))
    return lattice_of(points, arap_triangles(points[:, :2], corners, 1.0, 2.0, psd))


def deformed(stretches, rest=CORNERS, seed=0):
    """With no seed, along the axes, so that zeros and ties are exact."""
    left, right = np.eye(3), np.eye(3)
    if seed is not None:
        left, right = Rotation.random(2, random_state=seed).as_matrix()
        if len(stretches) == 2:
            right = Rotation.from_euler("z", 0.7 + seed).as_matrix()
    return rest[: len(stretches) + 1] @ (left @ np.diag([*stretches, 0][:3]) @ right.T).T


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("stretches", SMOOTH)
def test_derivatives_match_differences_at_equal_stretches_and_inside_out(stretches, seed):
    assert_matches_differences(element(len(stretches), rest=SKEWED), deformed(stretches, SKEWED, seed))


@pytest.mark.parametrize("psd", ["none", "projection", "default", "abs"])
@pytest.mark.parametrize("stretches", SMOOTH)
def test_each_strategy_treats_the_tangents_eigenvalues(stretches, psd):
    found = derivatives(element(len(stretches), psd), deformed(stretches))
    s = np.array(stretches, float)
    means = (s + np.roll(s, 1)) / 2 if len(s) == 3 else np.array([*s, s.mean()])
    exact = np.sort([*[1] * (3 * len(s) - 3), *(1 - 1 / means)])
    assert np.allclose(np.linalg.eigvalsh(found.exact[3:, 3:]), exact, rtol=1e-9, atol=1e-9)
    values, vectors = np.linalg.eigh(found.exact[3:, 3:])
    kept = {"none": values, "abs": abs(values)}.get(psd, values.clip(0))
    assert np.allclose(found.solvers[3:, 3:], vectors * kept @ vectors.T, rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("psd", ["none", "projection", "abs"])
@pytest.mark.parametrize("stretches", SINGULAR)
def test_values_are_finite_where_there_is_no_derivative(stretches, psd, seed):
    found = derivatives(element(len(stretches), psd), deformed(stretches, seed=seed))
    assert all(np.isfinite(each).all() for each in found)
    assert found.energy == pytest.approx(((np.array(stretches) - 1) ** 2).sum() / 2)


STRETCH = st.sampled_from([0, 1e-9, 1e-4, 0.5, 1, 1 + 1e-9, 1.0001, 30]) | st.floats(0, 3)


@given(st.lists(STRETCH, min_size=2, max_size=3), st.booleans(), st.integers(0, 1000))
def test_the_stress_is_f_minus_a_nearest_rotation_in_both_precisions(stretches, inverted, seed):
    stretches = sorted(stretches, reverse=True)
    if inverted and len(stretches) == 3:
        stretches[2] *= -1
    lattice, positions = element(len(stretches)), deformed(stretches, seed=seed)
    motion = Motion(Cpu(), [lattice], [State(positions, 0 * positions, np.empty(0))])
    motion.controls["time_step"] = motion.controls["firmness"] = 1
    motion.step("euler", 1)
    double, single = derivatives(lattice, positions).gradient.reshape(-1, 3), -motion.state(0, 0).velocities
    for gradient, rounding in ((double, 1e-13), (single, 3e-6)):
        rotation, allowed = positions[1:] - gradient[1:], rounding * (1 + stretches[0])
        assert abs(rotation @ rotation.T - np.eye(len(stretches))).max() < allowed
        assert len(stretches) == 2 or np.linalg.det(rotation) > 0
        assert np.vdot(rotation, positions[1:]) == pytest.approx(sum(stretches), abs=allowed + 1e-7)


def distance_from_rest(solid, positions):
    a, b = (points - points.mean(axis=0) for points in (solid.points, positions))
    return np.linalg.norm(Rotation.align_vectors(a, b)[0].apply(b) - a, axis=1).max()


@pytest.mark.parametrize("solver", ["none", "projection", "abs", "dynamic"])
@pytest.mark.parametrize("squeeze", [(1, 1, 0), (1, 1, -1), (-1, -1, -1), (1, 0, 0), (0, 0, 0)])
def test_a_block_recovers_when_crushed_or_turned_inside_out(squeeze, solver):
    solid = block((0.04, 0.03, 0.02), (4, 3, 2))
    lattice = solid_lattice(solid, psd=solver.replace("dynamic", "none"))
    state = replace(State.at_rest(lattice), positions=solid.points * squeeze)
    if solver == "dynamic":
        dynamics = Dynamics(Cpu(), [lattice], [state], Drive(0, 1))
        dynamics.start_settling(0, Drive(0, 1))
        for _ in range(15):
            dynamics.settle(np.array([True]))
        end = dynamics.positions(0)
    else:
        end = Equilibrium(Cpu(), lattice).relax(state, Drive(0), 1e-9, 300).state.positions
    assert distance_from_rest(solid, end) < 1e-4 * 0.04


def test_a_twisted_bar_ends_as_libigls_does():
    pytest.importorskip("igl", reason="libigl has no wheel for this platform")
    bar = TwistedBar((3, 3, 12))
    ours, theirs = list(bar.by_creaselab())[-1], next(bar.by_libigl(1000))
    assert np.linalg.norm(theirs - bar.start, axis=1).max() > 0.1 * bar.width
    assert np.linalg.norm(ours - theirs, axis=1).max() < 1e-3 * bar.width


@pytest.mark.parametrize("thickness", [0.02, -0.02])
def test_an_extruded_pad_is_filled_exactly_and_closed(thickness):
    points = np.array([(0, 0), (0.1, 0), (0.1, 0.1), (0.05, 0.04), (0, 0.1)])
    solid = extruded(points, np.array([(0, 1, 3), (2, 3, 1), (3, 4, 0)]), thickness, 3)
    volume = 0.02 * (0.01 - 0.003)
    assert np.array_equal(solid.points[:5], np.pad(points, ((0, 0), (0, 1))))
    assert solid.points[-1, 2] == thickness
    assert solid.volumes.min() > 0
    assert solid_lattice(solid, density=50).masses.sum() == pytest.approx(50 * volume)
    assert len(solid.surface) == 2 * 3 + 5 * 3 * 2
    assert np.linalg.det(solid.points[solid.surface] + 1).sum() / 6 == pytest.approx(volume)


def test_a_flat_tetrahedron_is_named():
    with pytest.raises(InputError, match=r"tetrahedron 2, at \(0.5, 0.5, 0\), has no volume"):
        Solid.of(np.vstack([CORNERS, (1, 1, 0)]), np.array([(0, 1, 2, 3), (0, 1, 2, 4)]))
