import numpy as np
import pytest
from scipy.spatial.distance import pdist

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.motion import Motion
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.measure import triangle_strains
from creaselab_lattice.paper import paper_lattice
from creaselab_lattice.solvers import equilibrium
from creaselab_lattice.solvers.dynamics import Dynamics
from creaselab_lattice.solvers.equilibrium import Equilibrium
from creaselab_lattice.terms.term import SPRING, Term, rows
from drawings import box
from lattices import PAPER, mesh_of, miura_lattice, pinned_paper, shaken

integrators = pytest.mark.parametrize("integrator", ["euler", "verlet"])


def spring_error(integrator, steps, damping):
    """Two masses of 2 on a spring of stiffness 1, let go from a stretch, against the closed form."""
    stencil, duration = np.array([[0, 1]]), 2.0
    term = Term("LinearSpring", stencil, (rows(SPRING, *stencil.T, 1, damping), np.ones(1)), np.ones(1))
    ends = np.array([(-0.5, 0, 0), (0.5, 0, 0)])
    lattice = Lattice(ends, np.full(2, 2.0), np.ones(2, bool), (term,), 1.0)
    motion = Motion(Cpu(), [lattice], [State(1.5 * ends, 0 * ends, np.empty(0))])
    motion.controls["firmness"] = 1
    motion.step(integrator, 1)
    motion.controls["time_step"] = duration / steps
    motion.step(integrator, steps)
    decay = damping / 2
    rate = np.sqrt(1 - decay**2)
    exact = (
        0.5 * np.exp(-decay * duration) * (np.cos(rate * duration) + decay / rate * np.sin(rate * duration))
    )
    return abs(np.ptp(motion.positions(0)[:, 0]) - 1 - exact)


@pytest.mark.parametrize("damping", [0.0, 0.2])
@pytest.mark.parametrize(("integrator", "order"), [("euler", 1), ("verlet", 2)])
def test_order_of_accuracy(integrator, order, damping):
    coarse, fine = (spring_error(integrator, steps, damping) for steps in (40, 80))
    assert np.log2(coarse / fine) == pytest.approx(order, abs=0.15)


def energy_of(lattice, state, drive):
    kinetic = lattice.masses @ (state.velocities**2).sum(axis=1) / 2
    return Statics(Cpu(), lattice).start(state, drive).energy + kinetic


def with_slivers():
    lines = box(0, 0, 1, 1), ("V", (0.5, 0), (0.5, 1)), ("M", (0.504, 0), (0.51, 1))
    return paper_lattice(mesh_of(*lines, spacing=0.2), PAPER)


@integrators
@pytest.mark.parametrize("firmness", [1.0, 1e9])
@pytest.mark.parametrize("make", [lambda: pinned_paper()[0], miura_lattice, with_slivers])
def test_the_automatic_step_is_stable(make, firmness, integrator):
    lattice, drive = make(), Drive(0.0, firmness)
    start = shaken(lattice, 1e-4)
    dynamics = Dynamics(Cpu(), [lattice], [start], drive, integrator)
    for _ in range(20):
        dynamics.advance(1e3, 0.0)
    assert energy_of(lattice, dynamics.state(0), drive) < energy_of(lattice, start, drive) / 2


@integrators
def test_a_few_times_the_automatic_step_is_not_stable(integrator):
    lattice, drive = miura_lattice(), Drive(0.0, 1e9)
    start = shaken(lattice, 1e-4)
    dynamics = Dynamics(Cpu(), [lattice], [start], drive, integrator)
    dynamics.advance(1e3, 0.0)
    motion = Motion(Cpu(), [lattice], [start])
    motion.controls["firmness"], motion.controls["time_step"] = (
        drive.firmness,
        3 * dynamics.times / dynamics.steps,
    )
    motion.step(integrator, 200)
    assert not motion.survey().energy[0] < energy_of(lattice, start, drive)


def test_fire_and_equilibrium_find_the_same_shape():
    """Equal angles don't suit this vertex, so the energy there is not zero."""
    lattice = paper_lattice(
        mesh_of(
            box(0, 0, 4, 3),
            ("V", (2, 1.5), (1, 0)),
            ("V", (2, 1.5), (1, 3)),
            ("V", (2, 1.5), (4, 1.5)),
            ("M", (2, 1.5), (0, 1.5)),
            spacing=0.25,
        ),
        PAPER,
    )
    drive, flat = Drive(0.4, 20.0), State.at_rest(lattice)
    relaxed = Equilibrium(Cpu(), lattice).relax(flat, drive, 1e-9, 300)
    dynamics = Dynamics(Cpu(), [lattice], [flat], drive)
    dynamics.start_settling(0, drive)
    for _ in range(60):
        dynamics.settle(np.array([True]))
    assert relaxed.converged
    assert dynamics.at_rest(0, 1e-4)
    assert relaxed.energy > 0.01 * lattice.energy_scale
    assert Statics(Cpu(), lattice).start(dynamics.state(0), drive).energy == pytest.approx(
        relaxed.energy, 1e-4
    )
    assert abs(pdist(dynamics.positions(0)) - pdist(relaxed.state.positions)).max() < 2e-3 * lattice.radius


def test_equilibrium_says_when_it_has_not_converged():
    lattice = miura_lattice()
    assert not Equilibrium(Cpu(), lattice).relax(State.at_rest(lattice), Drive(1.0, 1.0), 1e-6, 1).converged


@integrators
def test_bodies_that_share_launches_move_as_each_does_alone(integrator):
    lattices = [miura_lattice(), pinned_paper(0.2)[0], with_slivers()]

    def states_of(bodies):
        dynamics = Dynamics(Cpu(), bodies, list(map(State.at_rest, bodies)), Drive(0.0, 3.0), integrator)
        for _ in range(3):
            dynamics.advance(2 / dynamics.slow_rates, 0.2)
        moving = [dynamics.state(body) for body in range(len(bodies))]
        for body in range(len(bodies)):
            dynamics.start_settling(body, Drive(0.2, 3.0))
        dynamics.settle(np.ones(len(bodies), bool))
        return [(state, dynamics.state(body)) for body, state in enumerate(moving)]

    for lattice, together in zip(lattices, states_of(lattices), strict=True):
        for shared, alone in zip(together, states_of([lattice])[0], strict=True):
            assert abs(alone.angles).max() > 0
            assert shared.time == alone.time
            assert np.array_equal(shared.positions, alone.positions)
            assert np.array_equal(shared.angles, alone.angles)


def test_a_step_does_not_tear_the_small_end_of_a_rolled_wedge(monkeypatch):
    """Small turns add up along it, and a straight step turns an edge only by stretching it."""
    mesh = mesh_of(
        ("B", (0, 0), (1.5, 0), (1.5, 1.5), (0, 0)), *[("V", (x, 0), (x, x)) for x in 0.8 ** np.arange(20)]
    )
    lattice = paper_lattice(mesh, PAPER)

    def strain_after_one_step():
        relaxed = Equilibrium(Cpu(), lattice).relax(State.at_rest(lattice), Drive(0.25, 0.1), 1e-3, 1)
        return triangle_strains(mesh, relaxed.state.positions).max()

    assert 0 < strain_after_one_step() < equilibrium.LARGEST_SWING
    monkeypatch.setattr(equilibrium, "LARGEST_SWING", np.inf)
    assert strain_after_one_step() > 5
