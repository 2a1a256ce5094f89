import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from creaselab_kernels import _cpu
from creaselab_kernels.cpu import THREADS_VARIABLE, Cpu
from creaselab_kernels.device import BackendError
from creaselab_lattice.engine.direct import DirectSolver
from creaselab_lattice.engine.motion import Motion
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.engine.tiles import Tiles
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.solvers.dynamics import Dynamics
from creaselab_lattice.terms.arms import MOMENT_ARM
from creaselab_lattice.terms.stretch import TRIANGLE
from creaselab_lattice.terms.term import SPRING, Term, rows
from lattices import every_term, shaken

DRIVE = Drive(0.3, 5.0)
SMALL_TILES = 8 * 1024


def cpu_with(threads=1, build=None, **limits):
    cpu = Cpu(threads, build)
    vars(cpu).update({"tile_bytes": SMALL_TILES, **limits})
    return cpu


def results_on(cpu):
    """Something from every kernel. FIRE's comes last."""
    lattice = every_term(spacing=0.08)
    state = shaken(lattice, 0.002)
    statics = Statics(cpu, lattice)
    point, solver = statics.start(state, DRIVE), DirectSolver(statics, cpu)
    solver.linearise(point, exact=True)
    results = [
        point.gradient,
        solver.blocks.copy(),
        statics.unforeseen_gradient(point, point.positions / 100),
    ]
    for integrator in ("euler", "verlet"):
        dynamics = Dynamics(cpu, [lattice], [state], DRIVE, integrator)
        dynamics.advance(1e-5, DRIVE.fraction, steps=10)
        results.append(dynamics.state(0).velocities)
    dynamics.start_settling(0, DRIVE)
    dynamics.settle(np.array([True]))
    return [*results, dynamics.positions(0)]


def same_bits(first, second):
    return all(np.isfinite(a).all() and np.array_equal(a, b) for a, b in zip(first, second, strict=True))


def assert_close(first, second):
    for a, b, share in zip(first, second, (1e-12, 1e-12, 1e-9, 1e-4, 1e-4, 1e-3), strict=True):
        assert abs(a - b).max() < share * abs(a).max()


def test_threads_change_no_bit():
    assert Tiles(cpu_with(), [every_term(spacing=0.08)], np.float32).count > 4
    assert same_bits(results_on(cpu_with(1)), results_on(cpu_with(2)))
    assert same_bits(results_on(cpu_with(1)), results_on(cpu_with(5)))


@pytest.mark.parametrize("tile_bytes", [1, SMALL_TILES])
def test_the_size_of_tiles_changes_only_rounding(tile_bytes):
    assert_close(results_on(Cpu()), results_on(cpu_with(tile_bytes=tile_bytes)))


def test_slots_that_do_not_fit_in_shared_memory_spill():
    assert same_bits(results_on(cpu_with(2)), results_on(cpu_with(2, shared_bytes_limit=0)))


@pytest.mark.skipif(len(_cpu.builds()) < 2, reason="this processor runs only the portable build")
def test_the_builds_agree():
    assert_close(*(results_on(cpu_with(build=build)) for build in _cpu.builds()))


def test_python_threads_share_the_pool():
    expected = results_on(cpu_with(1))
    with ThreadPoolExecutor(2) as pool:
        assert all(same_bits(expected, each) for each in pool.map(results_on, [cpu_with(2)] * 4))


FORKING = """
import os, signal
from test_cpu import cpu_with, results_on, same_bits
expected = results_on(cpu_with(2))
if not os.fork():
    signal.alarm(60)
    os._exit(not same_bits(expected, results_on(cpu_with(2))))
assert os.wait()[1] == 0 and same_bits(expected, results_on(cpu_with(2)))
"""


def test_a_forked_child_has_threads_of_its_own():
    folders = os.pathsep.join(map(str, Path(__file__).parents[:2]))
    subprocess.run([sys.executable, "-c", FORKING], env={**os.environ, "PYTHONPATH": folders}, check=True)


@pytest.mark.parametrize("value", ["0", "-1", "two", "1.5"])
def test_a_bad_thread_count_is_refused(monkeypatch, value):
    monkeypatch.setenv(THREADS_VARIABLE, value)
    with pytest.raises(BackendError, match=THREADS_VARIABLE):
        Cpu()


def loose_elements(corners, term):
    """Elements that share no vertex, at `corners` (n, arity, 3), with masses of 1."""
    positions = corners.reshape(-1, 3)
    lattice = Lattice(positions, np.ones(len(positions)), np.ones(len(positions), bool), (term,), 1.0)
    return lattice, State.at_rest(lattice)


def angles_and_gradient(lattice, state, precision, build):
    cpu = Cpu(build=build)
    if precision is np.float64:
        statics = Statics(cpu, lattice)
        point = statics.start(state, Drive(0.0, 1.0))
        return statics.state_at(point).angles, point.gradient[:, :3]
    motion = Motion(cpu, [lattice], [state])
    motion.controls["time_step"] = motion.controls["firmness"] = 1
    motion.step("euler", 1)
    after = motion.state(0, 0)
    return after.angles, -after.velocities


@pytest.mark.parametrize("build", _cpu.builds())
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_the_arctangent_is_right_all_round_and_unwraps(precision, build):
    angles = np.concatenate([np.linspace(-3 * np.pi, 3 * np.pi, 4801), np.geomspace(1e-12, 1, 50)])
    count = len(angles)
    corners = np.zeros((count, 4, 3))
    corners[:, 1, 1], corners[:, 2, 0] = 1, -1
    corners[:, 3, 0], corners[:, 3, 2] = np.cos(angles), np.sin(angles)
    stencil = np.arange(4 * count).reshape(-1, 4)
    i, j, left, right = stencil.T
    columns = (
        rows(SPRING, i, j, 1),
        rows(MOMENT_ARM, left, left, 1),
        rows(MOMENT_ARM, right, right, 1),
        0 * angles,
    )
    lattice, rest = loose_elements(corners, Term("VertexArmSpring", stencil, columns, np.ones(count)))
    state = State(rest.positions, rest.velocities, angles + np.resize([3.0, -3.0], count))
    found, _ = angles_and_gradient(lattice, state, precision, build)
    assert (abs(found - angles) <= 8 * np.finfo(precision).eps * abs(angles)).all()


@pytest.mark.parametrize("build", _cpu.builds())
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_the_logarithm_is_right_for_any_area(precision, build):
    reach = np.finfo(precision).max ** 0.4
    areas = np.concatenate([np.geomspace(1 / reach, reach, 2001), np.linspace(0.5, 2, 2001)]).astype(
        precision
    )
    count = len(areas)
    corners = np.zeros((count, 3, 3))
    corners[:, 1, 0], corners[:, 2, 1] = areas, 1
    stencil = np.arange(3 * count).reshape(-1, 3)
    columns = rows(TRIANGLE, *stencil.T, 1), np.tile([1.0, 0, 1, 0], (count, 1))
    lattice, state = loose_elements(corners, Term("Membrane", stencil, columns, np.ones(count)))
    # With no shear stiffness, the pull on the corner at unit distance is log J.
    found = angles_and_gradient(lattice, state, precision, build)[1][2::3, 1]
    expected = np.log(areas.astype(float))
    assert (abs(found - expected) <= 8 * np.finfo(precision).eps * np.maximum(abs(expected), 0.5)).all()
