import numpy as np
import pytest
import sympy

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.paper import paper_lattice
from creaselab_lattice.solvers.dynamics import Dynamics
from creaselab_lattice.solvers.equilibrium import Equilibrium
from creaselab_lattice.terms.stitches import stitches
from drawings import box
from elements import assert_matches_differences, derivatives, lattice_of
from lattices import PAPER, mesh_of, with_terms

KAPPA = 2.5
ENDS = np.array([[0.3, -0.2, 0.5], [0.1, 0.4, -0.1]])


def stitch(rest_length, slack=0.0):
    return lattice_of(ENDS, stitches(np.array([[0, 1]]), KAPPA, rest_length, slack))


def by_sympy(rest_length, ends):
    x = sympy.symbols("x:6")
    length = sympy.sqrt(sum((x[n] - x[n + 3]) ** 2 for n in range(3)))
    energy = sympy.Matrix([KAPPA * (length - rest_length) ** 2 / 2])
    found = sympy.lambdify(x, [energy, energy.jacobian(x), sympy.hessian(energy, x)])(*ends.ravel())
    return found[0].item(), found[1].ravel(), found[2]


@pytest.mark.parametrize("rest_length", [0, 0.4, 2.0])
def test_derivatives_match_sympy_and_the_solvers_hessian_is_its_projection(rest_length):
    energy, gradient, hessian = by_sympy(rest_length, ENDS)
    found = derivatives(stitch(rest_length), ENDS)
    values, vectors = np.linalg.eigh(hessian)
    assert (values[0] < -1) == (rest_length == 2.0)
    assert found.energy == pytest.approx(energy, rel=1e-13)
    assert np.allclose(found.gradient, gradient, rtol=0, atol=1e-13)
    assert np.allclose(found.exact, hessian, rtol=0, atol=1e-13)
    assert np.allclose(found.solvers, vectors * values.clip(0) @ vectors.T, rtol=0, atol=1e-13)


def test_coincident_ends_with_no_rest_length_are_smooth():
    together = ENDS[[0, 0]]
    found = derivatives(stitch(0), together)
    assert (found.energy, abs(found.gradient).max()) == (0, 0)
    assert np.array_equal(found.solvers, KAPPA * np.kron([[1, -1], [-1, 1]], np.eye(3)))
    assert_matches_differences(stitch(0), together)


def test_coincident_ends_with_a_rest_length_are_finite_and_part():
    lattice, together = stitch(0.4), ENDS[[0, 0]]
    found = derivatives(lattice, together)
    assert found.energy == pytest.approx(KAPPA * 0.4**2 / 2)
    assert all(np.isfinite(each).all() for each in found)
    relaxed = Equilibrium(Cpu(), lattice).relax(State(together, 0 * ENDS, np.empty(0)), Drive(0), 1e-12, 50)
    assert np.linalg.norm(np.subtract(*relaxed.state.positions)) == pytest.approx(0.4)


@pytest.mark.parametrize(("fraction", "length"), [(0, 0.7), (0.5, 0.4), (-0.5, 0.4), (1, 0.1), (1.5, 0.1)])
def test_slack_is_taken_up_as_the_creases_fold(fraction, length):
    energy = derivatives(stitch(0.1, 0.6), ENDS, Drive(fraction)).energy
    assert energy == pytest.approx(KAPPA * (np.linalg.norm(ENDS[0] - ENDS[1]) - length) ** 2 / 2)


@pytest.mark.parametrize("solver", ["equilibrium", "dynamic"])
def test_stitches_pull_separate_sheets_together_about_their_centre_of_mass(solver):
    sheet = paper_lattice(mesh_of(box(0, 0, 1, 1)), PAPER)
    both = Lattice.joined([sheet, sheet])
    pairs = np.array([[n, n + 4] for n in range(4)])
    lattice = with_terms(both, *both.terms, stitches(pairs, 1.0))
    start = both.rest_positions + np.repeat([[0, 0, 0], [0.01, 0, 0.04]], 4, axis=0)
    state = State(start, 0 * start, 0 * both.target_angles)
    if solver == "equilibrium":
        end = Equilibrium(Cpu(), lattice).relax(state, Drive(1, 5), 1e-10, 50).state.positions
    else:
        dynamics = Dynamics(Cpu(), [lattice], [state], Drive(1, 5))
        while not dynamics.advance(4.0, 1.0).all():
            pass
        end = dynamics.positions(0)
    assert abs(end[:4] - end[4:]).max() < 1e-5
    assert np.allclose(end.mean(axis=0), start.mean(axis=0), rtol=0, atol=1e-5)
