"""The GPU against the CPU. These run on hardware too."""

from dataclasses import replace

import numpy as np
import pytest

import creaselab
from creaselab.folding import sheet_of
from creaselab_kernels.cpu import Cpu
from creaselab_kernels.layout import TERMS
from creaselab_lattice.engine.direct import DirectSolver
from creaselab_lattice.engine.iterative import IterativeSolver
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.solvers.dynamics import Dynamics
from lattices import with_every_term

DRIVE = Drive(0.4, 5.0)


def crumpled(kernels=tuple(TERMS), cells=(3, 3)):
    """A Miura with every kind of term, off its rest shape and moving."""
    design = creaselab.generate("miura", cells=cells)
    pins = [creaselab.Pin(point) for point in design.pattern.vertices[::5]]
    sheet = sheet_of(replace(design, pins=pins), 14, "face")
    lattice = with_every_term(sheet.lattice, sheet.mesh)
    lattice = replace(lattice, terms=tuple(term for term in lattice.terms if term.kernel in kernels))
    assert {term.kernel for term in lattice.terms if len(term.stencil)} == set(kernels)
    rest, random = State.at_rest(lattice), np.random.default_rng(5)
    noise = random.normal(size=(2, *rest.positions.shape))
    return lattice, replace(rest, positions=rest.positions + 5e-4 * noise[0], velocities=0.05 * noise[1])


def assert_near(got, expected, share):
    assert np.abs(expected).max() > 0
    assert np.abs(got - expected).max() <= share * np.abs(expected).max()


def aligned_distance(a, b):
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    u, _, vt = np.linalg.svd(a.T @ b)
    assert np.linalg.det(u @ vt) > 0, "a mirror image"
    return np.linalg.norm(a @ u @ vt - b, axis=1).max()


@pytest.mark.parametrize("kernel", TERMS)
def test_each_term_has_the_same_energy_and_gradient(gpu, kernel):
    lattice, state = crumpled([kernel])
    solvers = [Statics(device, lattice) for device in (gpu, Cpu())]
    got, expected = points = [statics.start(state, DRIVE) for statics in solvers]
    assert got.energy == pytest.approx(expected.energy, rel=1e-11)
    assert_near(got.gradient, expected.gradient, 1e-11)
    step = np.random.default_rng(1).normal(0, 2e-4, got.positions.shape)
    surprises = [each.unforeseen_gradient(at, step) for each, at in zip(solvers, points, strict=True)]
    # A linear term foresees everything, so its surprise is rounding, and is weighed against its gradient.
    assert np.abs(np.subtract(*surprises)).max() < 1e-11 * np.abs(expected.gradient).max()


@pytest.mark.parametrize("kernel", TERMS)
def test_each_term_moves_the_same_in_float32(gpu, kernel):
    lattice, state = crumpled([kernel])
    changes = []
    for device in (gpu, Cpu()):
        dynamics = Dynamics(device, [lattice], [state], DRIVE, "euler")
        dynamics.advance(1.0, 0.5, steps=3)
        changes.append(dynamics.state(0).velocities - state.velocities)
    assert_near(*changes, 1e-4)


@pytest.mark.parametrize("method", ["euler", "verlet", "fire"])
def test_each_method_moves_the_same(gpu, method):
    lattice, state = crumpled()
    states = []
    for device in (gpu, Cpu()):
        dynamics = Dynamics(device, [lattice], [state], DRIVE, method.replace("fire", "euler"))
        if method == "fire":
            dynamics.start_settling(0, DRIVE)
            dynamics.settle(np.array([True]))
        else:
            dynamics.advance(1.0, 0.5, steps=25)
        states.append(dynamics.state(0))
    assert_near(*(each.positions - state.positions for each in states), 1e-3)
    assert_near(*(each.angles for each in states), 1e-3)


@pytest.mark.parametrize(("exact", "shift"), [(False, 1), (True, 1000)])
def test_conjugate_gradients_agree_with_the_factorisation(quick_gpu, exact, shift):
    lattice, state = crumpled(cells=(2, 2))
    cpu, steps = Cpu(), []
    for device in (quick_gpu, cpu):
        statics = Statics(device, lattice)
        solver = DirectSolver(statics, cpu) if device is cpu else IterativeSolver(statics, gain_tolerance=0)
        point = statics.start(state, DRIVE)
        solver.linearise(point, exact=exact)
        assert solver.shift(np.full(len(lattice.masses), shift * lattice.stiffness))
        steps.append(solver.solve(point.gradient))
    assert_near(*steps, 1e-5)


def test_conjugate_gradients_say_when_the_matrix_is_indefinite(quick_gpu):
    lattice, _ = crumpled(("Membrane", "VertexArmSpring"), cells=(2, 2))
    rest, statics = State.at_rest(lattice), Statics(quick_gpu, lattice)
    squeezed = statics.start(replace(rest, positions=0.9 * rest.positions), DRIVE)
    solver = IterativeSolver(statics)
    solver.linearise(squeezed, exact=True)
    solver.shift(np.full(len(lattice.masses), 1e-3 * lattice.stiffness))
    assert np.isnan(solver.solve(squeezed.gradient)).all()


@pytest.mark.parametrize("solver", ["dynamic", "equilibrium"])
def test_a_whole_fold_is_the_same(quick_gpu, solver):
    design = creaselab.generate("bird-base")
    got, expected = (
        creaselab.fold(design, 80, solver=solver, backend=each, refine=4) for each in ("cuda", "cpu")
    )
    assert (got.report.backend, got.report.converged) == ("cuda", True)
    assert got.report.reached == pytest.approx(expected.report.reached, abs=1e-3)
    assert aligned_distance(got.positions, expected.positions) < 2e-3 * design.sheet_size


def test_a_sweep_gives_each_its_own_fold(quick_gpu):
    designs = [creaselab.generate(kind) for kind in ("waterbomb-base", "fish-base", "waterbomb-base")]
    percents = [40, 90, -70]
    models = creaselab.fold_many(designs, percents, solver="dynamic", backend="cuda", refine=0)
    for model, design, percent in zip(models, designs, percents, strict=True):
        alone = creaselab.fold(design, percent, solver="dynamic", backend="cpu", refine=0)
        assert aligned_distance(model.positions, alone.positions) < 2e-3 * design.sheet_size


def test_runs_repeat_exactly(gpu):
    lattice, state = crumpled()
    results = []
    for _ in range(2):
        dynamics = Dynamics(gpu, [lattice], [state], DRIVE)
        dynamics.advance(1.0, 0.5, steps=10)
        results.append(dynamics.positions(0))
    assert np.array_equal(*results)
