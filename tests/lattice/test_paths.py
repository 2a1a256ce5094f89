"""Load paths against closed forms."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import ellipe, ellipk

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.iterative import IterativeSolver
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.paper import paper_lattice
from creaselab_lattice.paths.follow import follow
from creaselab_lattice.paths.loading import Control, Loading, PathError
from creaselab_lattice.paths.stable_states import stable_states
from creaselab_lattice.solids import extruded, solid_lattice
from creaselab_lattice.solvers import equilibrium
from creaselab_lattice.terms.gauges import gauge_forces
from creaselab_mesh.errors import InputError
from lattices import PAPER
from sheets import pleats
from structures import (
    RISE,
    X,
    Y,
    Z,
    held,
    kresling,
    load_on,
    miura,
    path_of,
    strip,
    truss,
    von_mises,
    von_mises_force,
    waterbomb,
    with_grip,
)

SPRING = 0.125
"""Soft enough for snap-back: the truss's steepest fall is 0.236."""


def columns(path, *names):
    return (np.array([getattr(point, name) for point in path]) for name in names)


def jumps(path):
    return [(path[n - 1], point) for n, point in enumerate(path) if point.jump]


def peak(function):
    return -minimize_scalar(lambda height: -function(height), bounds=(0, RISE), method="bounded").fun


def check_von_mises(path, spring):
    heights = np.array([point.state.positions[2, 2] for point in path])
    force, displacement, energy = columns(path, "force", "displacement", "energy")
    assert force == pytest.approx(von_mises_force(heights), abs=1e-6)
    assert displacement == pytest.approx(RISE - heights + force / spring, abs=1e-5)
    stored = (np.hypot(1, heights) - math.hypot(1, RISE)) ** 2 + force**2 / (2 * spring)
    assert energy == pytest.approx(stored, abs=1e-6)
    return heights


def test_arc_length_follows_snap_through_and_snap_back():
    path = path_of(*von_mises(SPRING), "arc-length", 0.3, 1.6)
    heights = check_von_mises(path, SPRING)
    force, displacement, stable = columns(path, "force", "displacement", "stable")
    assert (np.diff(heights) < 0).all()
    assert (np.diff(displacement) < 0).any()
    assert not jumps(path)
    assert [point.displacement for point in path if point.asked] == [0.3, 1.6]
    assert force[heights > 0].max() == pytest.approx(peak(von_mises_force), rel=0.01)
    assert (stable == (von_mises_force(heights - 1e-6) > von_mises_force(heights))).all()


def test_force_control_snaps_at_the_peak_and_back_at_the_trough():
    path = path_of(*von_mises(SPRING), "force", 0.06, -0.06)
    check_von_mises(path, SPRING)
    (down, landed), (up, _) = jumps(path)
    assert landed.jump == "snap"
    assert [down.force, -up.force] == pytest.approx([peak(von_mises_force)] * 2, rel=2e-3)
    assert all(point.stable for point in path)


@pytest.fixture(params=["factorised", "iterative"])
def either_solver(request, monkeypatch):
    """The second solves as a GPU does."""
    if request.param == "factorised":
        return Cpu()

    class Elsewhere:
        def __getattr__(self, name):
            return getattr(cpu, name)

    cpu = Cpu()
    assert isinstance(
        equilibrium.linear_solver(equilibrium.Statics(Elsewhere(), waterbomb())), IterativeSolver
    )
    return Elsewhere()


def test_displacement_control_snaps_where_the_curve_turns_back(either_solver):
    path = path_of(*von_mises(SPRING), "displacement", 1.6, device=either_solver)
    check_von_mises(path, SPRING)
    ((before, after),) = jumps(path)
    assert after.jump == "snap"
    assert before.displacement == pytest.approx(
        peak(lambda h: RISE - h + von_mises_force(h) / SPRING), rel=2e-3
    )
    assert all(point.stable for point in path)


def test_displacement_control_follows_a_falling_force(either_solver):
    path = path_of(*von_mises(2.0), "displacement", 1.2, device=either_solver)
    check_von_mises(path, 2.0)
    assert not jumps(path)
    assert all(point.stable for point in path)
    assert min(point.stiffness for point in path) == pytest.approx(1 / (1 / 2 - 1 / 0.236068), rel=0.02)


def column(supports):
    lattice, foot, head, rigidity = strip()
    if supports == "pinned":
        lattice = held(held(lattice, foot, [X, Y, Z]), head, [Z])
    load = load_on(lattice, (head, -X), (foot, X * (supports == "none")))
    return lattice, Loading(Drive(0.0), load), math.pi**2 * rigidity / 0.1**2


def elastica(end_slope):
    """The force over Euler's, and the shortening over the length, of a pinned column."""
    m = math.sin(end_slope / 2) ** 2
    return (2 * ellipk(m) / math.pi) ** 2, 2 - 2 * ellipe(m) / ellipk(m)


@pytest.mark.parametrize("supports", ["pinned", "none"])
@pytest.mark.parametrize("kind", ["force", "displacement", "arc-length"])
def test_a_perfect_strip_buckles_at_eulers_load_and_follows_the_elastica(kind, supports):
    lattice, loading, euler = column(supports)
    ratio, shortening = elastica(math.radians(80))
    path = path_of(lattice, loading, kind, ratio * euler if kind == "force" else 0.1 * shortening, steps=8)
    ((before, after),) = jumps(path)
    assert after.jump == "bifurcation"
    assert before.force == pytest.approx(euler, rel=0.005)
    assert (path[-1].force, path[-1].displacement) == pytest.approx(
        (ratio * euler, 0.1 * shortening), rel=0.01
    )
    assert all(point.stable for point in path)


def test_a_strip_buckles_under_the_iterative_solver(either_solver):
    lattice, foot, head, rigidity = strip(8)
    lattice = held(held(lattice, foot, [X, Y, Z]), head, [Z])
    loading, euler = Loading(Drive(0.0), load_on(lattice, (head, -X))), math.pi**2 * rigidity / 0.1**2
    path = path_of(lattice, loading, "force", 1.05 * euler, device=either_solver, steps=2)
    ((before, _),) = jumps(path)
    # Eight links buckle a little under a beam's load.
    assert before.force == pytest.approx(euler * (16 / math.pi * math.sin(math.pi / 16)) ** 2, rel=2e-3)


def test_force_is_the_slope_of_the_energy_and_the_reactions_balance():
    lattice, foot, head, rigidity = strip()
    lattice = held(lattice, [*foot, 2, 3], [X, Y, Z])
    weight = -9.81 * lattice.masses[:, None] * Z
    loading = Loading(Drive(0.0, forces=weight), load_on(lattice, (head[0], Y / 100 - Z)))
    path = path_of(lattice, loading, "displacement", 0.0399, 0.04, 0.0401)
    before, at, after = (point for point in path if point.asked)
    assert at.force > rigidity / 0.1**2
    assert (after.energy - after.dead_work - before.energy + before.dead_work) / 2e-4 == pytest.approx(
        at.force, 1e-4
    )
    assert (after.force - before.force) / 2e-4 == pytest.approx(at.stiffness, 1e-3)
    for point in path:
        reaction = gauge_forces(lattice.terms[-1], point.state.positions).sum(axis=0)
        assert -reaction == pytest.approx(
            (weight + point.force * loading.load).sum(axis=0), abs=1e-5 * at.force
        )
    assert len(at.term_energies) == len(lattice.terms)
    assert at.term_energies[2] == pytest.approx(at.energy, 1e-3)


def test_a_path_along_the_fraction_has_the_slope_of_its_energy():
    lattice = paper_lattice(miura(60)[0], PAPER)
    path = path_of(lattice, Loading(Drive(0.0)), "fraction", 0.499, 0.5, 0.501, 1.0, steps=5)
    before, at, after, last = (point for point in path if point.asked)
    assert at.fraction == at.displacement == 0.5
    assert (after.energy - before.energy) / 0.002 == pytest.approx(at.force, 1e-3)
    assert last.state.angles == pytest.approx(lattice.target_angles, abs=1e-6)


def test_kresling_truss_with_two_states_free_of_stress():
    lattice, loading = kresling(1.5)
    (first, second), (barrier,) = stable_states(
        lattice, loading, path_of(lattice, loading, "displacement", 0.9)
    )
    assert first.displacement == pytest.approx(0, abs=1e-9)
    assert (1.5 - second.displacement, twist(second)) == pytest.approx((0.719687, 90), rel=1e-4)
    assert second.energy < 1e-12
    assert barrier.exact
    assert (1.5 - barrier.displacement, *barrier.heights) == pytest.approx(
        (1.19886, *[0.00417947] * 2), rel=1e-4
    )


def twist(found):
    return math.degrees(math.atan2(*found.state.positions[6, 1::-1]))


def test_kresling_truss_whose_second_state_is_stressed():
    lattice, loading = kresling(1.0)
    (_, second), (barrier,) = stable_states(lattice, loading, path_of(lattice, loading, "arc-length", 1.1))
    assert (second.displacement, twist(second), second.energy) == pytest.approx((1, 67.1, 0.00709), rel=2e-3)
    assert barrier.exact
    assert barrier.energy == pytest.approx(0.00795, rel=2e-3)


def test_a_barrier_that_the_path_jumped_over_is_only_a_bound():
    lattice, loading = von_mises(SPRING)
    height = (math.hypot(1, RISE) - 1) ** 2
    for kind, end, exact in (("force", 0.06, False), ("displacement", 1.6, False), ("arc-length", 1.6, True)):
        states, (barrier,) = stable_states(lattice, loading, path_of(lattice, loading, kind, end))
        assert [state.displacement for state in states] == pytest.approx([0, 2 * RISE], abs=1e-6)
        assert barrier.exact == exact
        assert barrier.energy == pytest.approx(height, 1e-5) if exact else barrier.energy > height


def test_waterbomb_base_has_two_minima_and_a_flat_barrier():
    lattice = waterbomb()
    rest = path_of(lattice, Loading(Drive(0.0)), "fraction", 1.0)[-1].state
    lattice = with_grip(with_grip(lattice, 0 * Z), 0 * Z)
    state = replace(
        State.at_rest(lattice), positions=np.vstack([rest.positions, 0 * Z, 0 * Z]), angles=rest.angles
    )
    # Each family of tips stays level, which keeps the path symmetric.
    for grip, tips in ((9, [1, 3, 5, 7]), (10, [2, 4, 6, 8])):
        lattice = held(lattice, tips, [Z], 1e9, grip)
    rise = rest.positions[1, 2] - rest.positions[0, 2]
    loading = Loading(Drive(1.0), load_on(lattice, (0, np.sign(rise) * Z), (9, -np.sign(rise) * Z)))
    path = path_of(lattice, loading, "arc-length", 1.6 * abs(rise), state=state)
    (first, second), (barrier,) = stable_states(lattice, loading, path)
    valleys = lattice.target_angles > 0
    for found, angles in ((first, (60, -25.333)), (second, (18.079, -43.218))):
        assert np.degrees(found.state.angles) == pytest.approx(np.where(valleys, *angles), rel=1e-3)
    assert (first.energy, second.energy) == pytest.approx((0, 1.26552), abs=1e-4)
    assert barrier.energy == pytest.approx(2.58423, rel=0.005)
    assert abs(barrier.state.angles).max() < 0.01


def triangle():
    return truss([0 * X, X, Y], [(0, 1), (1, 2), (2, 0)], 1.0)


@pytest.mark.parametrize(
    ("parts", "reason"),
    [([(1, X)], r"push a body along \(1, 0, 0\)"), ([(1, Y), (0, -Y)], r"turn a body about \(0, 0, 1\)")],
)
def test_an_unbalanced_load_on_a_free_body_is_refused(parts, reason):
    with pytest.raises(PathError, match=reason):
        path_of(triangle(), Loading(Drive(0.0), load_on(triangle(), *parts)), "force", 0.1)


def test_a_body_that_its_weight_would_drop_is_refused_beside_one_that_is_held():
    lattice = Lattice.joined([held(triangle(), [0, 1, 2], [X, Y, Z]), held(triangle(), [0, 1, 2], [X, Y])])
    loading = Loading(Drive(0.0, forces=-np.tile(Z, (6, 1))), load_on(lattice, (0, X)))
    with pytest.raises(PathError, match=r"constant loads would push a body along \(0, 0, -1\)"):
        path_of(lattice, loading, "force", 0.1)


def test_a_free_body_turns_into_line_with_a_load_that_is_nearly_balanced():
    lattice, way = triangle(), np.array([0.96, 0.28, 0])
    last = path_of(lattice, Loading(Drive(0.0), load_on(lattice, (0, way), (1, -way))), "force", 0.25)[-1]
    assert last.state.positions[1] - last.state.positions[0] == pytest.approx(0.75 * way, abs=1e-6)
    assert last.stable


def test_a_pendulum_is_held_by_its_weight():
    lattice = held(truss([0 * Z, -Z], [(0, 1)], 1e6), [0], [X, Y, Z])
    loading = Loading(Drive(0.0, forces=load_on(lattice, (1, -Z))), load_on(lattice, (1, X)))
    assert path_of(lattice, loading, "force", 1.0)[-1].displacement == pytest.approx(math.sqrt(0.5), 1e-4)


def test_a_path_that_fails_or_is_cancelled_has_given_its_points():
    lattice, loading = von_mises(SPRING)
    start, path = State.at_rest(lattice), []
    with pytest.raises(PathError, match=r"had not reached 1\.6 after 5 points"):
        path.extend(follow(Cpu(), lattice, start, loading, Control("arc-length", (1.6,), most_points=5)))
    assert len(path) == 5

    def cancel():
        if len(path) == 8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        path.extend(follow(Cpu(), lattice, start, loading, Control("force", (0.06,)), cancel))
    assert len(path) == 8


@pytest.mark.parametrize("kind", ["force", "displacement", "arc-length"])
def test_values_may_start_at_zero_repeat_and_turn_back(kind):
    path = path_of(*von_mises(2.0), kind, 0.0, 0.02, 0.02, -0.01, 0.0, steps=4)
    values = [point.force if kind == "force" else point.displacement for point in path if point.asked]
    assert values == [0, 0.02, -0.01, 0]
    check_von_mises(path, 2.0)


def test_bad_requests_are_refused():
    lattice, loading = von_mises(1.0)
    for load, kind, words in (
        (None, "force", "needs a load"),
        (loading.load, "fraction", "only constant loads"),
        (loading.load[1:], "force", "each vertex"),
    ):
        with pytest.raises(InputError, match=words):
            path_of(lattice, replace(loading, load=load), kind, 1.0)
    with pytest.raises(InputError, match="finite"):
        Control("force", (math.nan,))


def test_a_soft_solid_buckles_alike_under_every_psd_strategy_in_few_factorisations():
    mesh, forces = pleats([1] * 7, [0.0125] * 8, height=0.02), []
    solid = extruded(mesh.points, mesh.triangles, 0.005, 1)
    foot, head = (np.flatnonzero(side * solid.points[:, 0] > 0.049) for side in (-1, 1))
    for psd in ("none", "projection", "abs"):
        lattice = held(solid_lattice(solid, 1000.0, 1000.0, psd), foot, [X, Y, Z], 1e4)
        loading, calls = Loading(Drive(0.0), load_on(lattice, (head, -X))), []
        control = Control("displacement", (0.03,), steps=5)
        path = list(
            follow(Cpu(), lattice, State.at_rest(lattice), loading, control, partial(calls.append, 1))
        )
        assert len(calls) < 10 * len(path) < 600
        forces.append(path[-1].force)
    assert forces == pytest.approx([forces[0]] * 3, rel=1e-6)
    assert forces[0] < 0.05 * path[0].stiffness * 0.03


def test_a_taut_string_starts_without_stiffness():
    lattice = held(truss([-X, 0 * X, X], [(0, 1), (1, 2)], 1.0), [0, 2], [X, Y, Z])
    for kind, end in (("force", 0.2), ("displacement", 0.6), ("arc-length", 0.6)):
        path = path_of(lattice, Loading(Drive(0.0), load_on(lattice, (1, Z))), kind, end, steps=4)
        force, sag = columns(path, "force", "displacement")
        assert force == pytest.approx(2 * sag * (1 - 1 / np.hypot(1, sag)), abs=1e-6)
        assert not jumps(path)


def test_a_free_hinge_takes_no_force_and_has_no_second_state():
    mesh = pleats([1])
    mesh = replace(mesh, assignments=np.where(mesh.driven, "U", mesh.assignments))
    lattice = held(paper_lattice(mesh, PAPER), [0, 1, 2, 3], [X, Y, Z])
    loading = Loading(Drive(0.0), load_on(lattice, ([4, 5], Z)))
    path = path_of(lattice, loading, "displacement", 0.025, 0.051, steps=4)
    raised = next(point for point in path if point.asked)
    assert (raised.force, abs(raised.state.angles).max()) == pytest.approx((0, math.pi / 6), abs=1e-7)
    assert not jumps(path)
    assert len(stable_states(lattice, loading, path).states) == 1


def test_arc_length_gets_past_a_bifurcation_on_an_unstable_branch():
    """Two trusses in a row peak together, and then either may be the one that gives way."""
    one = truss([-X, X, RISE * Z], [(0, 2), (1, 2)], 1.0)
    lattice = held(held(Lattice.joined([one, one]), [0, 1], [X, Y, Z]), [2, 3, 4, 5], [X, Y])
    lattice = held(lattice, [3, 4], [Z], to=2)
    loading = Loading(Drive(0.0), load_on(lattice, (5, -Z)))
    path = path_of(lattice, loading, "arc-length", 2.2)
    assert path[-1].displacement == 2.2
    for point in path:
        lower, upper = np.diff(point.state.positions[[0, 2, 3, 5], 2])[::2]
        assert von_mises_force(np.array([lower, upper])) == pytest.approx(point.force, abs=1e-5)
    states = stable_states(lattice, loading, path).states
    assert [state.displacement for state in states] == pytest.approx([0, 1, 2], abs=1e-5)
