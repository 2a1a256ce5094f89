from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import creaselab
from creaselab_kernels.cpu import Cpu
from creaselab_lattice.curves import curved_creases
from creaselab_lattice.folding.by_equilibrium import EquilibriumFolder
from creaselab_lattice.folding.curved import fitted_to_curves
from creaselab_lattice.folding.sheet import Sheet
from creaselab_lattice.holds import Holds
from creaselab_lattice.material import MATERIALS
from creaselab_lattice.measure import fold_angles, measure
from creaselab_lattice.pins import Pin
from creaselab_lattice.rulings import flip_gains, flippable, flipped, follow_rulings, quads_of
from creaselab_lattice.triangulate import triangulate
from creaselab_mesh.pattern import find_pairs
from creaselab_mesh.planarize import planarize
from drawings import box, draw

SQUARE = box(0, 0, 1, 1)
PAPER = MATERIALS["copy-paper"]
X = np.linspace(0, 1, 25)
WAVE = np.column_stack([X, 0.5 + 0.1 * np.sin(2 * np.pi * X)])


def pattern_of(*lines):
    return planarize(draw(*lines), 0).pattern


def arc(radius):
    turns = np.linspace(0, 1.8, 31)
    return radius * np.column_stack([np.cos(turns), np.sin(turns)])


def folded(pattern, fraction, material=PAPER, fit=True):
    sheet = Sheet.of(triangulate(pattern, 0.15, 0.15), material)
    if fit:
        sheet = fitted_to_curves(Cpu(1), sheet, fraction)
    (frame,) = EquilibriumFolder(Cpu(1), sheet).frames([fraction])
    assert not frame.trouble
    return sheet.mesh, frame.state.positions.astype(float)


def total_miss(mesh, positions, fraction):
    hinges = ~np.isin(mesh.assignments, ["B", "U"])
    return np.abs(fold_angles(mesh, positions) - fraction * mesh.angles)[hinges] @ mesh.lengths[hinges]


def rolled(mesh, heading, radius=0.08):
    """The sheet on a cylinder, whose rulings run at `heading`."""
    turned = (mesh.points @ [1, 1j]) * np.exp(-1j * heading)
    around = turned.imag / radius
    return np.column_stack([turned.real, radius * np.sin(around), -radius * np.cos(around)])


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        pytest.param([("M", *WAVE)], 24, id="wave"),
        pytest.param([("V", *WAVE), ("F", (0.25, 0), (0.25, 1))], 24, id="with a ruling"),
        pytest.param([("M", *WAVE), ("V", (0.5, 0), (0.5, 1))], 24, id="crossed by a straight crease"),
        pytest.param([("C", *WAVE)], 0, id="cut"),
        pytest.param([("M", *np.column_stack([X, 0.5 + 1e-5 * (-1) ** np.arange(25)]))], 0, id="noise"),
        pytest.param([("M", (0, 0.4), (0.5, 0.5), (1, 0.4))], 0, id="one kink"),
        pytest.param([("M", (0, 0.2), (0.3, 0.6), (0.6, 0.2), (1, 0.6))], 0, id="corners"),
        pytest.param([], 0, id="blank"),
    ],
)
def test_curves_are_known_by_their_shape(lines, count):
    assert curved_creases(pattern_of(SQUARE, *lines)).sum() == count


def test_a_straight_pattern_is_left_alone():
    sheet = Sheet.of(triangulate(pattern_of(SQUARE, ("M", (0, 0.3), (1, 0.6))), 0.15, 0.1), PAPER)
    assert fitted_to_curves(Cpu(1), sheet, 0.5) is sheet


def test_a_flip_gains_what_measuring_the_whole_sheet_shows():
    mesh = triangulate(pattern_of(SQUARE, ("M", *WAVE), ("U", (0, 0.9), (1, 0.8))), 0.15, 0.5)
    positions = rolled(mesh, 0.4) + np.random.default_rng(1).normal(0, 2e-4, (len(mesh.points), 3))
    quads = quads_of(mesh)
    quads = quads.only(flippable(mesh.points, quads))
    each = np.eye(len(quads.diagonals), dtype=bool)
    after = np.array([total_miss(flipped(mesh, quads.only(one)), positions, 0.2) for one in each])
    assert len(after) > 100
    assert flip_gains(mesh, positions, 0.2, quads) == pytest.approx(total_miss(mesh, positions, 0.2) - after)


@pytest.mark.parametrize("heading", np.radians([20, 90, 145]))
def test_bending_moves_onto_the_rulings_of_a_cylinder_and_the_lines_stay(heading):
    before = triangulate(pattern_of(SQUARE, box(0.2, 0.2, 0.3, 0.3), ("C", (0.7, 0), (0.7, 0.3))), 0.15, 0.05)
    positions = rolled(before, heading)
    after = follow_rulings(before, positions, 0)

    def skew(mesh):
        spans = np.diff(mesh.points[mesh.edges] @ [1, 1j])[:, 0]
        bending = np.nan_to_num(np.abs(fold_angles(mesh, positions))) * mesh.lengths
        return np.average(np.sin(np.angle(spans) - heading) ** 2, weights=bending)

    assert skew(after) < 0.6 * skew(before)
    assert after.areas.min() > 0
    assert after.areas.sum() == pytest.approx(before.areas.sum())
    assert np.array_equal(after.edges[after.pattern_edges >= 0], before.edges[before.pattern_edges >= 0])
    for edge, beside in zip(after.edges, after.edge_triangles, strict=True):
        assert all(set(edge) < set(after.triangles[each]) for each in beside if each >= 0)


@pytest.mark.parametrize(("degrees", "error"), [(50, 0.02), (90, 0.02), (-120, 0.05)])
def test_curvature_in_space_is_that_in_the_sheet_over_the_cosine_of_half_the_fold(degrees, error):
    pattern = pattern_of(("B", *arc(0.75), *arc(1.25)[::-1], arc(0.75)[0]), ("V", *arc(1)))
    mesh, positions = folded(pattern, degrees / 180)
    flat = (arc(1) - mesh.origin) * mesh.scale
    along = np.linalg.norm(mesh.points - flat[:, None], axis=2).argmin(axis=1)
    steps = find_pairs(np.sort(mesh.edges), np.sort(np.column_stack([along[:-1], along[1:]])))
    assert (steps >= 0).all()
    angles = fold_angles(mesh, positions)[steps]

    a, b, c = (positions[along[start : start + 19]] for start in (3, 6, 9))
    sides = np.linalg.norm([b - a, c - b, a - c], axis=2).prod(axis=0)
    curvatures = 2 * np.linalg.norm(np.cross(b - a, c - a), axis=1) / sides
    middle = (angles[5:24] + angles[6:25]) / 2
    assert curvatures * mesh.scale == pytest.approx(1 / np.cos(middle / 2), rel=error)
    assert np.degrees(middle) == pytest.approx(degrees, rel=0.2)


@pytest.mark.parametrize("limit", [0.008, 0.001])
def test_fitting_folds_a_cusp_further_within_the_same_strain(limit):
    flank = np.column_stack([0.5 * X**2, X])
    pattern = pattern_of(SQUARE, ("M", *flank * (-1, 1) + (0.5, 0)), ("M", *flank + np.array([0.5, 0])))
    material = replace(PAPER, strain_limit=limit)
    plain, fitted = (measure(*folded(pattern, 0.6, material, fit), 60) for fit in (False, True))
    assert fitted.strain_max <= limit
    assert fitted.angle_mean < 0.9 * plain.angle_mean


@pytest.mark.parametrize("holds", [Holds(), Holds(pins=(Pin((0.2, 0.2)),)), Holds(rigid=((0.5, 0.1),))])
def test_reinforcing_gives_the_lattice_that_building_it_anew_would(holds):
    mesh = triangulate(pattern_of(SQUARE, ("V", *WAVE)), 0.15, 0.3)
    sheet, factors = Sheet.of(mesh, PAPER).holding(holds), np.linspace(1, 5, len(mesh.triangles))
    quick, slow = sheet.reinforced(factors).lattice, sheet.on(mesh, factors).lattice
    for found, expected in zip(quick.terms, slow.terms, strict=True):
        for a, b in zip(
            (*found.columns, found.softness), (*expected.columns, expected.softness), strict=True
        ):
            assert np.array_equal(a, b)


def test_the_example_folds_without_crossing_itself():
    report = creaselab.fold(Path(__file__).parents[2] / "examples" / "waves.svg").report
    assert (report.converged, report.crossings, report.wrong_way) == (True, 0, 0)
    assert report.strain_max <= PAPER.strain_limit
    assert report.reached > 0.8
