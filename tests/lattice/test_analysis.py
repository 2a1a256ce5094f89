"""Modes, freedoms and Poisson ratio."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import eigh

import creaselab
from creaselab_kernels.cpu import Cpu
from creaselab_lattice.analysis.mechanism import rigid_mechanism
from creaselab_lattice.analysis.modes import softest_modes
from creaselab_lattice.analysis.poisson import unit_cell
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.material import MATERIALS
from creaselab_lattice.paper import paper_lattice
from creaselab_lattice.paths.loading import Loading
from creaselab_lattice.triangulate import triangulate
from creaselab_mesh.errors import InputError
from lattices import PAPER
from sheets import fold_pleats, pleats
from structures import BEAM, X, Y, Z, held, kresling, load_on, miura, path_of, strip, von_mises


def folded(mesh, fraction=1.0, material=PAPER):
    lattice = paper_lattice(mesh, material)
    return lattice, path_of(lattice, Loading(Drive(0.0)), "fraction", fraction, steps=2)[-1].state


@pytest.mark.parametrize(
    ("tilt", "expected", "poisson_ratio"),
    [
        (15, (0.22414, 0.85836, 0.97456, 15.261, 30), -2.79904),
        (45, (0.61237, 0.77460, 0.79057, 53.130, 90), -1.50000),
        (75, (0.83652, 0.40906, 0.54794, 123.626, 150), -0.20096),
    ],
)
def test_a_free_miura_squeezed_or_pulled_to_each_tilt(tilt, expected, poisson_ratio):
    mesh, unit = miura(40)
    lattice, state = folded(mesh, material=replace(MATERIALS["rigid-panels"], crease_stiffness=1e-4))
    cell = unit_cell(mesh)
    ends = cell.across[len(cell.across) // 2]
    way = np.subtract(*state.positions[ends])
    way /= np.linalg.norm(way)
    loading = Loading(Drive(1.0), load_on(lattice, (ends[0], way), (ends[1], -way)))
    travel = 2 * expected[1] * unit - cell.sides(state.positions)[1]
    point = path_of(lattice, loading, "displacement", travel, state=state, steps=4)[-1]

    positions = point.state.positions
    length, width = np.divide(cell.sides(positions), 2 * unit)
    normal = np.cross(*(np.subtract(*positions[pairs[0]]) for pairs in (cell.along, cell.across)))
    height = np.ptp(positions @ normal) / np.linalg.norm(normal) / unit
    creases = lattice.target_angles != 0
    straight = np.ptp(mesh.points[lattice.hinge_ends, 1], axis=1) < 1e-9
    angles = [np.degrees(abs(point.state.angles[creases & each])).mean() for each in (straight, ~straight)]
    assert [height, width, length, *angles] == pytest.approx(expected, rel=0.01)
    assert cell.poisson_ratio(positions, point.tangent) == pytest.approx(poisson_ratio, rel=0.01)

    mechanism = rigid_mechanism(mesh, positions)
    assert (mechanism.freedoms, mechanism.flat) == (1, False)
    assert cell.poisson_ratio(mechanism.positions, mechanism.motions[0]) == pytest.approx(
        poisson_ratio, rel=0.01
    )


def test_a_miura_of_bent_paper_on_a_fine_mesh_still_has_one_freedom():
    mesh, _ = miura(70, spacing=0.12)
    mechanism = rigid_mechanism(mesh, folded(mesh, 0.6)[1].positions)
    assert mechanism.freedoms == 1
    assert mechanism.misfit < 1e-8


def test_freedoms_of_a_flat_sheet_of_pleats_and_of_a_tube():
    mesh, _ = miura(40)
    assert rigid_mechanism(mesh, np.pad(mesh.points, ((0, 0), (0, 1)))).flat
    for sides in (3, 4, 6):
        angles = [360 / sides] * (sides - 1)
        mesh = pleats(angles)
        positions, seam = fold_pleats(mesh, angles), np.array([(0, 2 * sides), (1, 2 * sides + 1)])
        assert rigid_mechanism(mesh, positions).freedoms == sides - 1
        assert rigid_mechanism(mesh, positions, seam).freedoms == sides - 3


def test_a_cell_is_found_in_any_tessellation_and_in_nothing_else():
    for kind, options in (
        ("miura", {"cells": (7, 5)}),
        ("square-twist", {"cells": (4, 4)}),
        ("yoshimura", {}),
    ):
        mesh = triangulate(creaselab.generate(kind, **options).pattern, 0.15, 0.1)
        cell = unit_cell(mesh)
        along, across = (np.diff(mesh.points[pairs], axis=1)[:, 0] for pairs in (cell.along, cell.across))
        assert np.ptp(along, axis=0) == pytest.approx(0, abs=1e-9)
        assert along[0] @ across[0] == pytest.approx(0, abs=1e-9)
        assert abs(along[0, 0]) >= abs(along[0, 1])
    for mesh in (pleats([90, -90]), triangulate(creaselab.generate("crane").pattern, 0.15)):
        with pytest.raises(InputError, match="don't repeat"):
            unit_cell(mesh)


def dense_eigenvalues(lattice, state, drive):
    """From differences of the gradient."""
    statics, step = Statics(Cpu(), lattice), 1e-6 * lattice.radius

    def gradient(move):
        return statics.start(replace(state, positions=state.positions + move), drive).gradient[:, :3].ravel()

    moves = step * np.eye(state.positions.size).reshape(-1, *state.positions.shape)
    hessian = np.array([gradient(move) - gradient(-move) for move in moves]) / (2 * step)
    return eigh((hessian + hessian.T) / 2, np.diag(np.repeat(lattice.masses, 3)), eigvals_only=True)


@pytest.mark.parametrize("cells", [(3, 3), (8, 6)])
def test_modes_of_a_stressed_free_sheet_agree_with_a_dense_solver(cells):
    soft = replace(PAPER, thickness=2e-3, youngs_modulus=1e7)
    lattice, state = folded(miura(70, cells)[0], 0.5, soft)
    modes = softest_modes(lattice, state, Drive(0.5), 8)
    assert modes.eigenvalues == pytest.approx(dense_eigenvalues(lattice, state, Drive(0.5))[6:14], rel=1e-4)
    products = np.einsum("anc,n,bnc->ab", modes.shapes, lattice.masses / lattice.masses.sum(), modes.shapes)
    assert products == pytest.approx(np.eye(8), abs=1e-6)


def test_a_strip_rings_as_a_beam_and_falls_silent_at_eulers_load():
    lattice, foot, head, rigidity = strip(40)
    lattice = held(held(lattice, foot, [X, Y, Z]), head, [Z])
    first = math.pi / 2 / 0.1**2 * math.sqrt(rigidity / (BEAM.grammage * 0.01))
    frequencies = softest_modes(lattice, State.at_rest(lattice), Drive(0.0), 2).frequencies
    assert frequencies == pytest.approx([first, 4 * first], rel=0.005)
    loading = Loading(Drive(0.0), load_on(lattice, (head, -X)))
    point = path_of(lattice, loading, "force", 0.75 * math.pi**2 * rigidity / 0.1**2, steps=1)[-1]
    pressed = softest_modes(lattice, point.state, Drive(0.0, forces=point.force * loading.load), 1)
    assert pressed.frequencies == pytest.approx([first / 2], rel=0.005)


def test_an_unstable_mode_has_a_negative_frequency_unless_it_is_held():
    lattice, loading = von_mises(2.0)
    state = path_of(lattice, loading, "displacement", 0.5)[-1].state
    modes = softest_modes(lattice, state, loading.drive, 2)
    assert modes.eigenvalues == pytest.approx(dense_eigenvalues(lattice, state, loading.drive)[:2], rel=1e-5)
    assert modes.frequencies[0] < 0
    assert softest_modes(lattice, state, loading.drive, 1, loading.load).eigenvalues == pytest.approx(
        [2 - 0.236068], rel=1e-4
    )


def test_the_idle_directions_of_a_grip_are_no_modes():
    lattice, loading = kresling(1.5)
    lattice = replace(lattice, masses=np.ones(13))
    modes = softest_modes(lattice, State.at_rest(lattice), loading.drive, 100)
    assert len(modes.eigenvalues) == 37
    assert modes.eigenvalues[0] > 1e-3
