from dataclasses import replace

import numpy as np
import pytest

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.material import Material
from creaselab_lattice.meshing import Line
from creaselab_lattice.remesh.remesher import remesh
from creaselab_lattice.remesh.sheet import AdaptiveSheet
from creaselab_lattice.remesh.sizing import Sizing
from creaselab_lattice.shell import shell_lattice
from creaselab_lattice.solvers.equilibrium import Equilibrium
from creaselab_lattice.terms.plates import PLATES
from elements import sparse_hessian
from lattices import with_terms
from sheets import sheet, turned
from shells import LENGTH, WIDTH, along_edges, at_x, clamp_moments, grid, irregular, pressed, supported

BEAM = Material(
    "beam", thickness=1e-4, grammage=0.08, youngs_modulus=4e9, poisson_ratio=0.0, crease_stiffness=0.02
)
PLATE = replace(BEAM, poisson_ratio=0.3)
EI = BEAM.bending_stiffness * WIDTH
SLIGHT = 1e-3 * EI / LENGTH**2
"""N: a load under which a beam is linear."""

TIP_LOADS = {1: (0.30172, 0.05643), 2: (0.49346, 0.16064), 4: (0.66996, 0.32894), 10: (0.81061, 0.55500)}
OWN_WEIGHTS = {1: (0.12347, 0.99125), 8: (0.64063, 0.72442), 50: (0.90792, 0.24501)}
MESHES = {
    "along": lambda: grid(0, 0.002),
    "askew": lambda: grid(15, 0.002),
    "across": lambda: grid(90, 0.002),
    "jittered": lambda: irregular(0.002),
    "graded": lambda: irregular(0.003, grading=5),
    "anisotropic": lambda: irregular(0.002, aspect=3),
}


def clamped_at(mesh, x=0.0, material=BEAM, **options):
    root = at_x(mesh, x)
    return supported(shell_lattice(mesh, material, clamped=root[mesh.edges].all(axis=1), **options), root)


def tip_drop(mesh, lattice, force=SLIGHT, fraction=0.0):
    tip = along_edges(mesh, at_x(mesh, LENGTH))
    return -tip @ next(pressed(lattice, [force * tip], fraction))[:, 2]


def point_at(lattice, positions):
    statics = Statics(Cpu(threads=1), lattice)
    return statics, statics.start(replace(State.at_rest(lattice), positions=positions), Drive(0.0))


def bending_only(lattice):
    return with_terms(lattice, *(term for term in lattice.terms if term.kernel in PLATES))


@pytest.mark.parametrize("name", MESHES)
def test_a_cantilever_follows_the_elastica_on_any_mesh(name):
    mesh = MESHES[name]()
    lattice, tip = clamped_at(mesh), along_edges(mesh, at_x(mesh, LENGTH))
    loads = [tip * load * EI / LENGTH**2 for load in TIP_LOADS]
    for positions, expected in zip(pressed(lattice, loads), TIP_LOADS.values(), strict=True):
        shortening, _, drop = tip @ (lattice.rest_positions - positions) / LENGTH
        assert (drop, shortening) == pytest.approx(expected, rel=0.01)
    weights = [mesh.vertex_areas * weight * BEAM.bending_stiffness / LENGTH**3 for weight in OWN_WEIGHTS]
    for positions, expected in zip(pressed(lattice, weights), OWN_WEIGHTS.values(), strict=True):
        shortening, _, drop = tip @ (lattice.rest_positions - positions) / LENGTH
        assert (drop, 1 - shortening) == pytest.approx(expected, rel=0.02)


def test_a_cantilever_follows_the_elastica_while_it_is_remeshed():
    mesh = irregular(0.007)
    marks = at_x(mesh, 0)[mesh.edges].all(axis=1).astype(int)
    strip = AdaptiveSheet.of(replace(mesh, pattern_faces=0 * mesh.pattern_faces))
    strip, counts = replace(strip, kept=~strip.kept, marks=marks), []
    for weight, expected in OWN_WEIGHTS.items():
        for _ in range(5):
            strip = remesh(strip, Sizing(0.001, 0.01, angle=0.15, added_strain=1e-3)).sheet
            lattice = clamped_at(strip.mesh)
            forces = np.outer(strip.mesh.vertex_areas, [0, 0, -weight * BEAM.bending_stiffness / LENGTH**3])
            solver = Equilibrium(Cpu(threads=1), lattice)
            state = solver.relax(strip.state(lattice), Drive(0.0, forces=forces), 1e-7, 300).state
            strip = strip.in_state(lattice, state)
        tip = along_edges(strip.mesh, at_x(strip.mesh, LENGTH))
        shortening, _, drop = tip @ (lattice.rest_positions - strip.positions) / LENGTH
        assert (drop, 1 - shortening) == pytest.approx(expected, rel=0.01)
        counts.append(len(tip))
    assert counts[-1] > 1.3 * counts[0]


def square(degrees, material=PLATE, clamp=False):
    mesh = grid(degrees, LENGTH / 24, LENGTH, points=[(LENGTH / 2, LENGTH / 2)])
    border = mesh.assignments == "B"
    return mesh, shell_lattice(mesh, material, clamped=border & clamp), np.unique(mesh.edges[border])


def deflections(lattice, held, loads):
    """By linear theory, with the `held` vertices on supports."""
    stiffness = sparse_hessian(*point_at(lattice, lattice.rest_positions), True)[2::3, 2::3].toarray()
    moving, found = np.setdiff1d(np.arange(len(loads)), held), np.zeros(len(loads))
    found[moving] = np.linalg.solve(stiffness[np.ix_(moving, moving)], loads[moving])
    return found


@pytest.mark.parametrize("degrees", [0, 20])
def test_a_simply_supported_plate_sags_as_naviers_series_says(degrees):
    mesh, lattice, border = square(degrees)
    m, n = np.mgrid[1:100:2, 1:100:2]
    series = 16 / np.pi**6 * ((-1.0) ** ((m + n) // 2 - 1) / (m * n * (m**2 + n**2) ** 2)).sum()
    sag = deflections(lattice, border, mesh.vertex_areas).max()
    assert sag == pytest.approx(series * LENGTH**4 / PLATE.bending_stiffness, rel=0.01)


@pytest.mark.parametrize("poisson_ratio", [-0.5, 0.3, 0.5])
def test_a_plate_on_three_corners_twists_as_its_poisson_ratio_says(poisson_ratio):
    material = replace(BEAM, poisson_ratio=poisson_ratio)
    mesh, lattice, _ = square(20, material)
    *held, loaded = np.flatnonzero(np.isclose(abs(mesh.points), LENGTH / 2).all(axis=1))
    drop = deflections(lattice, held, np.eye(len(mesh.points))[loaded])[loaded]
    assert drop == pytest.approx(
        LENGTH**2 / (2 * material.bending_stiffness * (1 - poisson_ratio)), rel=0.005
    )


@pytest.mark.parametrize("name", ["askew", "jittered", "anisotropic"])
def test_a_strip_with_free_sides_bends_into_a_saddle(name):
    """A couple on the tip leaves the middle under a constant moment."""
    mesh = MESHES[name]()
    lattice = clamped_at(mesh, material=PLATE)
    x, y = (mesh.points + mesh.origin).T
    beyond = x > 0.8 * LENGTH
    areas = mesh.vertex_areas * beyond
    basis = np.column_stack([np.ones(len(x)), x, y])
    couple = areas * (basis @ np.linalg.solve(basis.T @ (areas[:, None] * basis), [0, 1, 0]))
    found = deflections(lattice, np.flatnonzero(at_x(mesh, 0)), couple)
    middle = abs(x - 0.45 * LENGTH) < 0.15 * LENGTH
    fitted = np.linalg.lstsq(np.column_stack([x * x / 2, y * y / 2, x * y, basis])[middle], found[middle])[0]
    assert fitted[:2] * EI == pytest.approx([1, -0.3], abs=0.015)


def test_quick_bending_is_right_on_a_regular_grid_and_too_stiff_on_another():
    regular, jittered = (
        tip_drop(mesh, clamped_at(mesh, bending="quick")) * 3 * EI / (SLIGHT * LENGTH**3)
        for mesh in (grid(30, 0.002), irregular())
    )
    assert regular == pytest.approx(1, abs=0.02)
    assert 0.85 < jittered < 0.98


@pytest.mark.parametrize("bending", ["accurate", "quick"])
def test_only_rigid_motions_and_free_hinges_cost_nothing(bending):
    for mesh, free in (
        (irregular(0.008), 6),
        (grid(10, 0.008, creases=[("U", (0.03, 0), (0.04, WIDTH))]), 7),
    ):
        lattice = shell_lattice(mesh, PLATE, bending=bending)
        eigenvalues = np.linalg.eigvalsh(
            sparse_hessian(*point_at(lattice, lattice.rest_positions), True).toarray()
        )
        assert (eigenvalues < 1e-3 * EI / LENGTH**3).sum() == free
        assert point_at(lattice, turned(lattice.rest_positions, 1))[1].energy < 1e-15 * lattice.energy_scale


def test_an_inner_clamp_holds_both_sides_and_its_moment_balances_the_loads():
    mesh = grid(20, 0.002, lines=[Line((0.04, 0), (0.04, WIDTH))])
    lattice, root = clamped_at(mesh, 0.04), at_x(mesh, 0.04)
    left, right = (along_edges(mesh, at_x(mesh, x)) for x in (0, LENGTH))
    (slightly,) = pressed(lattice, [SLIGHT * right])
    assert -right @ slightly[:, 2] == pytest.approx(SLIGHT * 0.06**3 / (3 * EI), rel=0.005)
    assert abs(left @ slightly[:, 2]) < 1e-6 * abs(right @ slightly[:, 2])

    load = 3000 * SLIGHT * (right + left / 2)
    (positions,) = pressed(lattice, [load])
    arms = positions - positions[root].mean(axis=0)
    moments = clamp_moments(lattice.terms, positions, root)
    assert not moments[~root].any()
    assert moments[:, 1].sum() == pytest.approx(-load @ arms[:, 0], rel=1e-4)


def test_a_clamp_keeps_the_slope_of_the_shape_that_the_sheet_starts_in():
    mesh = grid(0)
    x, y = (mesh.points + mesh.origin).T
    rolled = turned(np.column_stack([0.2 * np.sin(x / 0.2), y, 0.2 * (1 - np.cos(x / 0.2))]), 2)
    (positions,) = pressed(clamped_at(mesh, rest=rolled), [0 * x])
    assert abs(positions - turned(np.column_stack([x, y, 0 * x]), 2)).max() < 0.015 * LENGTH


def creased(letter, edge=0.002, degrees=20):
    return grid(degrees, edge, creases=[(letter, (0.04, 0), (0.04, WIDTH))])


@pytest.mark.parametrize("degrees", [0, 20, 90])
@pytest.mark.parametrize("stiffness", [0.002, 0.02, 1e3, np.inf])
def test_a_crease_gives_way_in_series_with_the_sheet(stiffness, degrees):
    mesh = creased("F", degrees=degrees)
    lattice = clamped_at(mesh, crease_stiffness=np.where(mesh.assignments == "F", stiffness, np.nan))
    expected = SLIGHT * (LENGTH**3 / (3 * EI) + 0.06**2 / (stiffness * WIDTH))
    assert tip_drop(mesh, lattice) == pytest.approx(expected, rel=0.01)


def test_a_crease_takes_its_rest_angle_and_bends_nothing():
    mesh = creased("V", 0.004)
    lattice = clamped_at(mesh)
    assert -tip_drop(mesh, lattice, 0, fraction=0.25) == pytest.approx(0.06 * np.sin(np.pi / 4), rel=1e-4)


@pytest.mark.parametrize("root_is_rigid", [False, True])
def test_a_rigid_face_carries_the_bending_of_its_neighbour(root_is_rigid):
    mesh = creased("F")
    at_root = mesh.points[mesh.triangles, 0].mean(axis=1) + mesh.origin[0] < 0.04
    lattice = clamped_at(mesh, rigid=at_root == root_is_rigid)
    cubes = 0.06**3 if root_is_rigid else LENGTH**3 - 0.06**3
    assert tip_drop(mesh, lattice) == pytest.approx(SLIGHT * cubes / (3 * EI), rel=0.01)


@pytest.mark.parametrize("strain", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, -0.3, 0.5)])
def test_stretch_is_isotropic_on_any_mesh(strain):
    mesh, (xx, yy, xy) = irregular(aspect=3), 1e-6 * np.array(strain)
    stretched = mesh.points @ [[1 + xx, xy, 0], [xy, 1 + yy, 0]]
    for nu, options in ((0.3, {}), (0, {"membrane": "arap", "arap_stiffness": PLATE.youngs_modulus})):
        density = (
            PLATE.stretch_stiffness / (1 - nu**2) * (xx**2 + yy**2 + 2 * nu * xx * yy + 2 * (1 - nu) * xy**2)
        )
        energy = point_at(shell_lattice(mesh, PLATE, **options), stretched)[1].energy
        assert energy == pytest.approx(density * LENGTH * WIDTH / 2, rel=1e-4)


def test_bending_does_not_depend_on_how_the_mesh_is_numbered():
    mesh, random = irregular(), np.random.default_rng(1)
    order = random.permutation(len(mesh.points))
    other = sheet(
        mesh.points[order], np.roll(np.argsort(order)[random.permutation(mesh.triangles)], 1, axis=1)
    )
    shape = random.normal(size=(len(order), 3))
    first = point_at(bending_only(shell_lattice(mesh, PLATE)), shape)[1]
    second = point_at(bending_only(shell_lattice(other, PLATE)), shape[order])[1]
    assert second.energy == pytest.approx(first.energy, rel=1e-10)


@pytest.mark.parametrize(
    "triangles", [[(0, 1, 2)], [(0, 1, 3), (0, 3, 2)], [(0, 1, 3), (1, 2, 3), (2, 0, 3)]], ids=len
)
def test_the_smallest_meshes_and_slivers_have_finite_weights(triangles):
    mesh = sheet([(0, 0), (1, 0), (0, 1), (0.3, 1e-7)][: np.max(triangles) + 1], triangles)
    for clamped in (None, mesh.assignments == "B"):
        lattice = shell_lattice(mesh, PLATE, clamped=clamped)
        assert point_at(lattice, lattice.rest_positions)[1].energy < 1e-9 * lattice.energy_scale
