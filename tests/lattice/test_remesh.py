import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adaptive_sheets import (
    allowed_collapses,
    check_manifold,
    edge_sizes,
    euler,
    laid_flat,
    panels,
    shuffled,
    size,
    strain,
    uniform,
    wrinkled,
)
from creaselab_kernels.cpu import Cpu
from creaselab_lattice.lattice import Drive
from creaselab_lattice.remesh.maps import inherited
from creaselab_lattice.remesh.remesher import first_passes, remesh
from creaselab_lattice.remesh.sheet import AdaptiveSheet
from creaselab_lattice.remesh.sizing import Sizing, sizing_field, wanted_lengths
from creaselab_lattice.shell import shell_lattice
from creaselab_lattice.solvers.implicit import Implicit
from creaselab_lattice.triangulate import triangulate
from creaselab_mesh.errors import InputError
from creaselab_mesh.planarize import planarize
from drawings import box, draw
from lattices import PAPER
from sheets import fold_pleats, pleats

SIZING = Sizing(shortest=0.04, longest=0.3)
LINES = {
    "plain": [],
    "creases": [("M", (0, 0.2), (1, 0.7)), ("V", (0.3, 0), (0.6, 1)), ("F", (0.8, 0), (0.8, 0.3))],
    "slit": [("C", (0.2, 0.5), (0.8, 0.45)), ("U", (0, 0.8), (1, 0.8))],
    "hole": [box(0.3, 0.3, 0.6, 0.55), ("V", (0, 0.9), (0.5, 0.75), (1, 0.9))],
}
SEEDS = st.integers(0, 2**32 - 1)


def cloth_of(name, spacing=0.25):
    return AdaptiveSheet.of(triangulate(planarize(draw(box(0, 0, 1, 1), *LINES[name])).pattern, 1.0, spacing))


@st.composite
def runs(draw):
    """A sheet with some pins and some vertices that may go, the limits, and a seed for each pass."""
    cloth = cloth_of(draw(st.sampled_from(list(LINES))), draw(st.sampled_from([None, 0.3, 0.12])))
    random, count = np.random.default_rng(draw(SEEDS)), len(cloth.positions)
    cloth = replace(
        cloth,
        kept=random.random(count) < draw(st.sampled_from([0, 0.3, 1])),
        pin_weights=random.random(count) * (random.random(count) < 0.1),
        marks=1 * (random.random(len(cloth.marks)) < 0.03),
    )
    sizing = Sizing(
        shortest=draw(st.floats(0.05, 0.15)),
        longest=draw(st.floats(0.15, 0.8)),
        aspect=draw(st.floats(0.1, 0.8)),
        hysteresis=draw(st.floats(0, 0.3)),
        added_strain=draw(st.sampled_from([0.002, 0.02, math.inf])),
    )
    return cloth, sizing, draw(st.lists(SEEDS | st.none(), min_size=2, max_size=4))


def passes(run):
    cloth, sizing, seeds = run
    for seed in seeds:
        before = laid_flat(cloth) if seed is None else wrinkled(cloth, seed)
        result = remesh(before, sizing)
        yield before, result
        cloth = result.sheet


def momentum(cloth):
    return cloth.mesh.vertex_areas @ cloth.velocities


def line_lengths(cloth):
    mesh = cloth.mesh
    return [*np.bincount(mesh.pattern_edges + 1, mesh.lengths)[1:], mesh.lengths @ cloth.marks]


@given(runs())
def test_any_run_of_operations_keeps_the_sheet(run):
    for before, result in passes(run):
        old, new, sources = before.mesh, result.sheet.mesh, result.vertices.sources
        check_manifold(new)
        assert euler(new) == euler(old)
        assert np.allclose(*(np.bincount(m.pattern_faces, m.areas) for m in (old, new)), rtol=1e-12)
        assert np.isclose(*(shell_lattice(m, PAPER).masses.sum() for m in (old, new)), rtol=1e-12)
        assert np.allclose(momentum(result.sheet), momentum(before), rtol=0, atol=1e-12)
        assert np.allclose(line_lengths(result.sheet), line_lengths(before), rtol=1e-12)
        assert np.isclose(new.angles @ new.lengths, old.angles @ old.lengths)

        held = before.kept | (before.pin_weights > 0)
        now = result.vertices.targets[held]
        assert (now >= 0).all()
        assert np.array_equal(new.points[now], old.points[held])
        assert np.array_equal(result.sheet.positions[now], before.positions[held])
        assert np.array_equal(result.sheet.pin_weights[now], before.pin_weights[held])
        assert not result.sheet.pin_weights[sources < 0].any()
        assert result.sheet.kept.sum() == before.kept.sum()
        assert np.array_equal(result.vertices.averaged(old.points), new.points)
        assert np.array_equal(result.vertices.averaged(before.positions), result.sheet.positions)
        assert len(new.points) == len(old.points) + result.splits - result.collapses


@given(runs())
@settings(max_examples=15)
def test_a_pass_leaves_no_oversize_edge_and_no_allowed_collapse(run):
    for _, result in passes(run):
        mesh = result.sheet.mesh
        assert max(size(mesh.points, result.field, a, b) for a, b in mesh.edges) <= 1 + 1e-8
        assert allowed_collapses(result.sheet, result.field, run[1]) == []


def test_the_slow_check_finds_collapses_in_a_mesh_that_is_too_fine():
    cloth = cloth_of("creases")
    fine = remesh(cloth, SIZING, field=uniform(cloth, 0.1)).sheet
    assert len(allowed_collapses(fine, uniform(fine, 0.3), SIZING)) > len(fine.positions)


@given(runs(), SEEDS)
@settings(max_examples=15)
def test_numbering_changes_no_bit_of_the_result(run, seed):
    for before, result in passes(run):
        first, second = result.sheet, remesh(shuffled(before, seed), run[1]).sheet
        for name in ("points", "triangles", "edges", "assignments", "pattern_faces"):
            assert np.array_equal(getattr(first.mesh, name), getattr(second.mesh, name))
        for name in ("positions", "velocities", "pin_weights", "kept", "marks"):
            assert np.array_equal(getattr(first, name), getattr(second, name))


def test_cloth_stays_stable_when_its_elements_swap_order_every_frame():
    """Free of outside forces, a flapping sheet must keep its momentum, and gain no energy."""
    material = replace(PAPER, youngs_modulus=4e6)
    sizing, start = Sizing(0.06, 0.3), cloth_of("plain")
    flapping = np.outer(np.cos(5 * start.mesh.points[:, 0]), [0, 0, 1])
    ends = []
    for swap in (False, True):
        cloth = replace(start, velocities=flapping)
        energy, changes = cloth.mesh.vertex_areas @ (flapping**2).sum(axis=1), 0
        for frame in range(12):
            result = remesh(cloth, sizing)
            cloth = shuffled(result.sheet, frame) if swap else result.sheet
            lattice = shell_lattice(cloth.mesh, material)
            stepped = Implicit(Cpu(), lattice, "euler").step(cloth.state(lattice), Drive(0, math.inf), 0.01)
            cloth, changes = cloth.in_state(lattice, stepped.state), changes + result.splits + result.flips
            assert cloth.mesh.vertex_areas @ (cloth.velocities**2).sum(axis=1) < 1.01 * energy
            assert strain(cloth, cloth.mesh.triangles) < 0.02
        assert changes > 50
        assert np.allclose(momentum(cloth), start.mesh.vertex_areas @ flapping, atol=2e-3)
        ends.append(cloth.positions[cloth.kept][np.lexsort(cloth.mesh.points[cloth.kept].T)])
    assert np.abs(ends[0] - ends[1]).max() < 0.005


@pytest.mark.parametrize("name", LINES)
@pytest.mark.parametrize("spacing", [None, 0.1])
def test_wrinkled_cloth_that_is_laid_flat_gets_its_first_count_back(name, spacing):
    sizing = Sizing(0.02, 0.15)
    cloth = first_passes(cloth_of(name, spacing), sizing)[-1].sheet
    first = len(cloth.positions)
    for seed in (1, 1, 2, 2, 3, 3):
        cloth = remesh(wrinkled(cloth, seed), sizing).sheet
    assert len(cloth.positions) > 3 * first
    assert len(remesh(laid_flat(cloth), sizing).sheet.positions) == pytest.approx(first, rel=0.2)


def test_neighbours_get_near_numbers():
    cloth = shuffled(cloth_of("plain"), 0)
    mesh = remesh(cloth, SIZING, field=uniform(cloth, 0.04)).sheet.mesh
    assert np.hypot(*np.diff(mesh.points, axis=0).T).mean() < 1.2 * mesh.lengths.mean()


def rolled(cloth, radius, heading=0.0):
    turn = np.array([[np.cos(heading), -np.sin(heading)], [np.sin(heading), np.cos(heading)]])
    around, along = (cloth.mesh.points @ turn).T / radius
    return replace(cloth, positions=radius * np.column_stack([np.sin(around), along, np.cos(around)]))


@pytest.mark.parametrize("heading", [0, 0.4, 1.1])
def test_a_cylinder_gets_triangles_that_are_long_along_its_axis(heading):
    cloth, sizing = cloth_of("plain", None), Sizing(0.01, 0.5, wrinkle=math.inf, added_strain=math.inf)
    cloth = remesh(cloth, sizing, field=uniform(cloth, 0.05)).sheet
    for _ in range(4):
        result = remesh(rolled(cloth, 0.2, heading), sizing)
        cloth = result.sheet
    finest, coarsest = np.median(wanted_lengths(result.field), axis=0)
    assert finest == pytest.approx(0.2 * sizing.angle, rel=0.15)
    assert coarsest > 2.5 * finest
    assert abs(np.linalg.eigh(result.field.mean(axis=0))[1][:, 1] @ [np.cos(heading), np.sin(heading)]) > 0.99
    assert edge_sizes(cloth.mesh, result.field).mean() > 0.6


def test_the_fold_at_a_crease_is_no_curvature():
    mesh = pleats([90, -170], rows=3)
    creased = AdaptiveSheet.of(mesh, fold_pleats(mesh, [90, -170]))
    assert np.abs(sizing_field(creased, SIZING).curvature).max() < 1e-12
    bent = replace(creased, mesh=replace(mesh, assignments=np.where(mesh.driven, "F", mesh.assignments)))
    assert sizing_field(bent, SIZING).curvature[:, 0, 0].min() > 1e3


def test_velocity_and_compression_have_their_closed_forms_and_are_clamped():
    cloth, _ = panels((1, 1))
    gradient = np.array([[1.0, 2], [0, -1], [3, 0.5]])
    moving = replace(
        cloth, positions=cloth.positions * [0.99, 1.1, 1], velocities=cloth.mesh.points @ gradient.T
    )
    field = sizing_field(moving, SIZING)
    assert np.allclose(field.velocity, gradient.T @ gradient / SIZING.speed**2)
    assert np.allclose(field.compression, np.diag([(1 - 0.99**2) / SIZING.wrinkle**2, 0]))
    crushed = sizing_field(replace(cloth, positions=cloth.positions * [0.5, 1, 1]), SIZING)
    assert np.allclose(wanted_lengths(crushed.faces), [SIZING.shortest, SIZING.shortest / SIZING.aspect])
    assert np.allclose(wanted_lengths(sizing_field(cloth, SIZING).vertices), SIZING.longest)


def test_a_vertex_takes_the_mean_of_its_faces_by_area():
    cloth = shuffled(wrinkled(cloth_of("creases"), 5), 1)
    field = sizing_field(cloth, Sizing(0.001, 0.3))
    for vertex, tensor in enumerate(field.vertices):
        star = (cloth.mesh.triangles == vertex).any(axis=1)
        assert np.allclose(tensor, np.average(field.faces[star], axis=0, weights=cloth.mesh.areas[star]))


def test_edge_data_and_unwrapped_angles_follow_a_crease():
    mesh = pleats([180])
    mesh = replace(mesh, pattern_faces=np.array([0, 0, 1, 1]))
    cloth = replace(AdaptiveSheet.of(mesh, fold_pleats(mesh, [200])), turns=np.radians(200) * mesh.driven)
    result = remesh(cloth, Sizing(0.01, 0.02))
    new = result.sheet.mesh
    assert new.driven.sum() > 4
    assert np.array_equal(inherited(7.0 * mesh.driven, result.edge_sources), 7.0 * new.driven)
    lattice = shell_lattice(new, PAPER)
    assert np.allclose(result.sheet.state(lattice).angles, np.radians(200) * (lattice.target_angles != 0))


def test_a_stiff_sheet_is_not_strained_by_flips_and_collapses():
    cloth = cloth_of("plain")
    cloth = rolled(remesh(cloth, SIZING, field=uniform(cloth, 0.04)).sheet, 0.1, 0.3)
    strains = []
    for added in (1e-4, math.inf):
        coarse = remesh(cloth, replace(SIZING, added_strain=added), field=uniform(cloth, 0.3)).sheet
        strains.append(strain(coarse, coarse.mesh.triangles))
    assert strains[0] < 1.5 * strain(cloth, cloth.mesh.triangles) < 0.2 * strains[1]


def test_a_veto_sees_every_change_of_shape_and_can_forbid_it():
    cloth = wrinkled(remesh(wrinkled(cloth_of("creases", 0.1), 1), SIZING).sheet, 2)
    seen = []
    result = remesh(cloth, SIZING, veto=seen.append)
    kinds = [operation.kind for operation in seen]
    assert (kinds.count("collapse"), kinds.count("flip")) == (result.collapses, result.flips)
    assert min(result.collapses, result.flips) > 0
    assert np.array_equal(seen[0].new_corners, cloth.positions[seen[0].new_triangles])
    refused = remesh(cloth, SIZING, veto=lambda operation: True)
    assert (refused.collapses, refused.flips) == (0, 0)
    assert edge_sizes(refused.sheet.mesh, refused.field).max() <= 1 + 1e-8
    with pytest.raises(ZeroDivisionError):
        remesh(cloth, SIZING, veto=lambda operation: 1 / 0)


def test_splitting_stops_at_the_most_vertices():
    result = remesh(cloth_of("plain"), Sizing(1e-9, 1e-9, most_vertices=500))
    assert len(result.sheet.positions) == 500
    check_manifold(result.sheet.mesh)


def test_a_sheet_crushed_to_a_point_is_remeshed():
    cloth = cloth_of("creases")
    check_manifold(remesh(replace(cloth, positions=0 * cloth.positions), SIZING).sheet.mesh)


@pytest.mark.parametrize("name", ["shortest", "longest", "aspect", "angle", "clearance", "hysteresis"])
@pytest.mark.parametrize("value", [-1, math.nan])
def test_bad_limits_are_named(name, value):
    with pytest.raises(InputError, match=name):
        replace(SIZING, **{name: value})


def test_a_broken_sheet_is_refused():
    cloth, _ = panels((1, 1))
    mesh = cloth.mesh
    for broken, cause in [
        (replace(cloth, positions=cloth.positions * np.nan), "finite"),
        (replace(cloth, kept=cloth.kept[1:]), "one row"),
        (replace(cloth, stitches=np.array([[0, 99]]), seams=np.zeros(1, int)), "out of range"),
        (replace(cloth, mesh=replace(mesh, points=mesh.points * [1, -1])), "inverted"),
        (replace(cloth, mesh=replace(mesh, edges=mesh.edges[::-1])), "not a side"),
    ]:
        with pytest.raises(ValueError, match=cause):
            remesh(broken, SIZING)
