import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.contact.barrier import REACH, Contact, rows_of_four
from creaselab_lattice.contact.surface import Surface
from creaselab_lattice.engine.guarded import GuardedStatics, RetiledSolver, WidenedSolver
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.material import Material
from creaselab_lattice.measure import count_crossings
from creaselab_lattice.paper import paper_lattice
from creaselab_lattice.shell import shell_lattice
from creaselab_lattice.solids import extruded, solid_lattice
from creaselab_lattice.solvers.guarded import GuardedEquilibrium
from creaselab_lattice.solvers.implicit import Implicit
from drawings import box
from elements import lattice_of
from exact import intersections
from lattices import PAPER, mesh_of, shaken

GRAVITY = 9.81


def soup(count, seed, thickness, flat=False):
    """Loose triangles, each a body. Flat ones have corners on a grid, and so many parallel edges."""
    random = np.random.default_rng(seed)
    points = random.normal(size=(count, 1, 3)) / 2 + random.normal(size=(count, 3, 3)) / 2
    if flat:
        corners = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)]) * random.choice([-1, 1], (count, 1, 3))
        points = corners + random.integers(3, size=(count, 1, 3)) * (0.5, 0.5, 0)
        points = points + np.arange(count)[:, None, None] * (0, 0, thickness / 3)
        points = points + random.normal(size=points.shape) * thickness / 50
    surface = Surface.joined([Surface.of(each, np.array([[0, 1, 2]]), thickness) for each in points])
    return surface, Contact(surface, lattice_of(surface.rest), force=1.0)


def plain_distance(first, second):
    """Between the hulls of two sets of points: the least over all their faces, each by least squares."""
    best = math.inf
    faces = (
        [np.array(face) for n in (1, 2, 3) for face in itertools.combinations(part, n)]
        for part in (first, second)
    )
    for a, b in itertools.product(*faces):
        spans = np.vstack([a[1:] - a[0], b[0] - b[1:]]).T
        shares = np.linalg.lstsq(spans, b[0] - a[0])[0]
        if (shares >= 0).all() and max(shares[: len(a) - 1].sum(), shares[len(a) - 1 :].sum()) <= 1:
            best = min(best, np.linalg.norm(spans @ shares + a[0] - b[0]))
    return best


def parts_of(triangles):
    edges = [(t[i], t[(i + 1) % 3]) for t in triangles.tolist() for i in range(3)]
    yield from (((p,), tuple(t)) for p in range(triangles.size) for t in triangles.tolist() if p not in t)
    yield from ((e, f) for e, f in itertools.combinations(edges, 2) if not set(e) & set(f))


@pytest.mark.parametrize("flat", [False, True])
def test_the_pairs_found_are_those_of_brute_force(flat):
    surface, contact = soup(7, 1, 0.03 if flat else 0.4, flat)
    x, reach = surface.rest, REACH * surface.thickness[0]
    contact.safe_share(x, x + np.random.default_rng(0).normal(size=x.shape))
    gaps = {a + b: plain_distance(x[list(a)], x[list(b)]) for a, b in parts_of(surface.triangles)}
    expected = {tuple(sorted(corners)): gap for corners, gap in gaps.items() if gap < reach}
    assert 20 < len(expected) < len(gaps) / 2
    for each in (contact, soup(7, 1, surface.thickness[0], flat)[1]):
        touches = each.touches(x)
        found = dict(zip(map(tuple, np.sort(touches.corners).tolist()), touches.gaps, strict=True))
        assert len(found) == len(touches.gaps)
        assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("flat", [False, True])
def test_the_gradient_matches_differences_with_friction_and_nearly_parallel_edges(flat):
    surface, _ = soup(6, 2, 0.03 if flat else 0.4, flat)
    contact = Contact(surface, lattice_of(surface.rest), 0.4, force=1.0)
    x, random = rows_of_four(surface.rest), np.random.default_rng(0)
    contact.begin(x)
    x = x + rows_of_four(random.normal(size=surface.rest.shape)) * surface.thickness[0] / 100
    stored, work, gradient = contact.evaluate(x)
    assert stored > 0
    assert work > 0
    for nudge in 1e-8 * random.normal(size=(10, *x.shape)):
        after, before = (sum(contact.evaluate(x + sign * nudge)[:2]) for sign in (1, -1))
        assert (after - before) / 2 == pytest.approx(np.vdot(gradient, nudge), rel=1e-4)


@pytest.mark.parametrize("flat", [False, True])
def test_a_safe_step_never_crosses_and_stops_only_near_a_collision(flat):
    stopped = 0
    for seed in range(40):
        surface, contact = soup(2, seed, 0.03, flat)
        start = surface.rest
        if intersections(start, surface.triangles):
            continue
        move = np.random.default_rng(seed).normal(size=start.shape) * (1, 1, 0.02 if flat else 1)
        share = contact.safe_share(start, start + move)
        assert share > 0
        for time in np.linspace(0, share, 12):
            assert not intersections(start + time * move, surface.triangles)
        if share < 1:
            stopped += 1
            there = contact.touches(start + share * move)
            assert 0 < (there.gaps / there.reaches).min() <= 0.2
    assert stopped >= 5


def test_layers_a_hair_apart_slide_freely_but_cannot_swap():
    triangle = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0.0)])
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    start = np.vstack([triangle, np.add(triangle, (0.1, 0.2, 1e-9))]) @ turn
    surface = Surface.joined(
        [Surface.of(each, np.array([[0, 1, 2]]), 1e-3) for each in (start[:3], start[3:])]
    )
    contact, upper = Contact(surface, lattice_of(start)), np.arange(6)[:, None] >= 3
    assert contact.safe_share(start, start + upper * ((0.3, -0.5, 0) @ turn)) == 1
    assert 0.3 < contact.safe_share(start, start + upper * ((0.3, -0.5, -2e-9) @ turn)) < 0.5


def test_the_exact_test_and_the_count_agree_on_crumpled_sheets():
    mesh = mesh_of(box(0, 0, 1, 1), spacing=0.3)
    shapes = [shaken(paper_lattice(mesh, PAPER), size, seed=3).positions for size in (0.02, 0.1, 0.3, 0.6)]
    counts = [count_crossings(mesh, shape) for shape in shapes]
    assert counts == [intersections(shape, mesh.triangles) for shape in shapes]
    assert counts[0] == 0 < counts[-1]


def stack(layers, gap):
    mesh = mesh_of(box(0, 0, 1, 1), spacing=0.5)
    sheet, bodies = paper_lattice(mesh, PAPER), []
    for layer in range(layers):
        c, s = math.cos(layer), math.sin(layer)
        placed = sheet.rest_positions @ [(c, s, 0), (-s, c, 0), (0, 0, 1)] + (0, 0, layer * gap)
        bodies.append(replace(sheet, rest_positions=placed))
    surface = Surface.joined(
        [Surface.of(each.rest_positions, mesh.triangles, PAPER.thickness) for each in bodies]
    )
    return Lattice.joined(bodies), surface


def test_a_stack_is_inflated_from_a_billionth():
    lattice, surface = stack(8, 1.5e-10)
    contact = Contact(surface, lattice)
    solver = GuardedEquilibrium(Cpu(), lattice, contact)
    state, _, converged = solver.relax(State.at_rest(lattice), Drive(0.0, 50.0), 1e-3, 60)
    assert converged
    assert contact.touches(state.positions).gaps.min(initial=1) > 0.9 * PAPER.thickness
    # The loose sheets tilt and slide, so each is measured along the stack's own normal.
    middles = state.positions[np.linalg.norm(lattice.rest_positions, axis=1) < 1e-6]
    normal = np.linalg.svd(state.positions - state.positions.mean(axis=0))[2][2]
    assert len(middles) == 8
    assert (np.diff(middles @ normal) * np.sign(normal[2]) > 0.5 * PAPER.thickness).all()
    assert intersections(state.positions, surface.triangles) == 0


def test_both_linear_solvers_take_the_same_step():
    lattice, surface = stack(3, PAPER.thickness / 2)
    contact = Contact(surface, lattice, 0.3)
    statics = GuardedStatics(Cpu(), lattice, contact)
    contact.begin(rows_of_four(lattice.rest_positions))
    point = statics.start(State.at_rest(lattice), Drive(0.0, 3.0))
    contact.linearise(point.positions)
    steps = []
    for solver in (WidenedSolver(statics, statics.device), RetiledSolver(statics)):
        solver.linearise(point)
        solver.stiffen(contact.springs())
        assert solver.shift(np.full(len(lattice.masses), 30.0))
        steps.append(solver.solve(point.gradient))
    assert abs(steps[0] - steps[1]).max() < 1e-2 * abs(steps[0]).max()


def floor(thickness, size=2.0):
    corners = size * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1.0)])
    return Surface.of(np.add(corners, (0.013, 0.4)), np.array([(0, 1, 2), (0, 2, 3)]), thickness)


@pytest.mark.parametrize("slope", [0.0, 0.4, 0.6, 1.0])
def test_a_block_holds_on_a_slope_below_the_angle_of_friction_and_slides_above(slope):
    friction, thickness, seconds, steps = 0.5, 1e-3, 0.005, 40
    mesh = mesh_of(box(0, 0, 1, 1), spacing=0.5)
    block = extruded(mesh.points, mesh.triangles, 0.02)
    placed = np.add(block.points, (0, 0, REACH * thickness))
    lattice = replace(solid_lattice(block, 1e5), rest_positions=placed)
    surface = Surface.joined([Surface.of(placed, block.surface, thickness), floor(thickness)])
    stepper = Implicit(Cpu(), lattice, "euler", guard=Contact(surface, lattice, friction))
    down, state = GRAVITY / math.hypot(1, slope), State.at_rest(lattice)
    for along in [0.0] * 20 + [slope] * steps:
        drive = Drive(0.0, forces=np.outer(lattice.masses, (along * down, 0, -down)))
        state, _, converged = stepper.step(state, drive, seconds)
        assert converged
    speed = np.average(state.velocities[:, 0], weights=lattice.masses)
    assert speed == pytest.approx(max(0, slope - friction) * down * seconds * steps, rel=0.05, abs=0.003)
    assert state.positions[:, 2].min() == pytest.approx(thickness, rel=0.15)


def test_cloth_dropped_in_a_heap_does_not_cross_itself():
    cloth = Material(
        "cloth", thickness=1e-3, grammage=0.2, youngs_modulus=2e4, poisson_ratio=0.3, crease_stiffness=1e-4
    )
    mesh = mesh_of(box(0, 0, 1, 3), spacing=1 / 14)
    x, y = mesh.points.T
    upright = np.column_stack([x, 0.004 * np.sin(90 * y + 20 * x), y - y.min() + 0.004])
    lattice = shell_lattice(mesh, cloth)
    contact = Contact(
        Surface.joined([Surface.of(mesh.points, mesh.triangles, cloth.thickness), floor(cloth.thickness)]),
        lattice,
        0.5,
    )
    stepper, state = Implicit(Cpu(), lattice, "euler", guard=contact), State.at_rest(lattice)
    state, drive = (
        replace(state, positions=upright),
        Drive(0.0, forces=np.outer(lattice.masses, (0, 0, -GRAVITY))),
    )
    for _ in range(40):
        state = stepper.step(state, drive, 0.01, 1e-4).state
        assert count_crossings(mesh, state.positions) == 0
    assert intersections(state.positions, mesh.triangles) == 0
    assert 0 < state.positions[:, 2].min() < state.positions[:, 2].max() < 0.04
    assert (contact.touches(state.positions).corners.max(axis=1) < len(x)).sum() > 10


def test_native_code_refuses_arrays_that_do_not_fit():
    surface, contact = soup(2, 0, 0.1)
    with pytest.raises(ValueError, match="one row for each"):
        contact.touches(surface.rest[1:])
    with pytest.raises(ValueError, match="finite"):
        contact.touches(surface.rest * np.nan)
    with pytest.raises(ValueError, match="out of range"):
        Contact(replace(surface, triangles=surface.triangles + 1), lattice_of(surface.rest))


def test_vertices_between_stitches_join_the_seam_but_an_opening_does_not():
    mesh = mesh_of(box(0, 0, 1, 1), spacing=1 / 8)
    x, y = mesh.points.T
    left, right = (np.flatnonzero(x == end) for end in (x.min(), x.max()))
    pairs = np.column_stack([side[np.argsort(y[side])][::2] for side in (left, right)])
    surface = Surface.of(mesh.points, mesh.triangles, 1e-3)
    assert set(surface.stitched(pairs, np.zeros(len(pairs))).welds.ravel()) == {*left, *right}
    assert not len(surface.stitched(pairs, np.full(len(pairs), 2e-3)).welds)
