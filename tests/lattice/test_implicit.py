from dataclasses import replace

import numpy as np
import pytest

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.solvers.implicit import Implicit
from creaselab_lattice.terms.gauges import gauge_forces, gauges
from creaselab_lattice.terms.stitches import stitches
from elements import lattice_of
from lattices import every_term, miura_lattice, shaken, with_terms

PAIR = np.array([[0.0, 0, 0], [1, 0, 0]])


def after(lattice, state, drive, seconds, steps, **options):
    implicit = Implicit(Cpu(), lattice, **options)
    for _ in range(steps):
        state, _, converged = implicit.step(state, drive, seconds / steps, tolerance=1e-12)
        assert converged
    assert state.time == pytest.approx(seconds)
    return state


@pytest.mark.parametrize(("method", "order"), [("euler", 1), ("sdirk2", 2)])
def test_a_damped_oscillator_converges_at_the_methods_order(method, order):
    lattice, drag = lattice_of(PAIR, stitches(np.array([[0, 1]]), 2.0, 0.8)), 0.5
    frequency = np.sqrt(4 - drag**2 / 4)
    swing = np.cos(2 * frequency) + drag / (2 * frequency) * np.sin(2 * frequency)
    errors = []
    for steps in (50, 100):
        end = after(lattice, State.at_rest(lattice), Drive(0), 2.0, steps, method=method, drag=drag)
        errors.append(end.positions[1, 0] - end.positions[0, 0] - 0.8 - 0.2 * np.exp(-drag) * swing)
    assert np.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.15)


def test_stiff_paper_falls_freely_in_long_steps():
    lattice = miura_lattice()
    weight = Drive(0, forces=lattice.masses[:, None] * np.array([0, 0, -9.81]))
    thrown = replace(State.at_rest(lattice), velocities=np.tile([0.3, 0, 1], (len(lattice.masses), 1)))
    end = after(lattice, thrown, weight, 0.5, 2)
    assert np.allclose(end.positions - lattice.rest_positions, [0.15, 0, 0.5 - 9.81 / 8], atol=1e-5)
    assert np.allclose(end.velocities, [0.3, 0, 1 - 9.81 / 2], atol=1e-4)


def test_a_gauge_bears_the_load():
    held = gauges(np.array([[0, 1, 1, 1]]), np.array([[0.5, 0.5, 0, 0]]), np.array([0, 0, 1]), 0.1, 1e4)
    lattice = lattice_of(PAIR, held)
    end = after(lattice, State.at_rest(lattice), Drive(0, forces=np.tile([0.0, 0, -3], (2, 1))), 10.0, 10)
    assert np.allclose(gauge_forces(held, end.positions), [[0, 0, 6]], atol=1e-4)


def test_rewritten_columns_act_as_a_new_lattice_does():
    lattice = every_term()
    changed = with_terms(lattice, *(replace(term, softness=term.softness / 3) for term in lattice.terms))
    state, drive, statics = shaken(lattice), Drive(0.3, 2.0), Statics(Cpu(), lattice)
    before = statics.start(state, drive)
    statics.rewrite(changed)
    expected = Statics(Cpu(), changed).start(state, drive)
    assert before.energy != expected.energy
    assert np.array_equal(statics.start(state, drive).gradient, expected.gradient)
    with pytest.raises(ValueError, match="stencil"):
        statics.rewrite(with_terms(lattice, *lattice.terms[1:]))
