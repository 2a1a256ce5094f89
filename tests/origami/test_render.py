from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from creaselab.render.camera import fit_camera, orbit
from creaselab.render.layers import CLOSED
from creaselab.render.picture import draw_pictures
from creaselab.render.strain import strain_scale
from creaselab.render.surface import build_surface
from creaselab.render.view import View
from creaselab.render.viewpoint import choose_orientation
from creaselab_kernels import _rasteriser, _stacking
from creaselab_lattice.measure import fold_angles
from sheets import fold_pleats, pleats, sheet, turned

seeds = st.integers(0, 2**32 - 1)
FRONT, BACK, BACKGROUND = 0, 1, 2


def picture(mesh, positions, azimuth=0, elevation=90, percent=100, **options):
    """Red is the front, green the back and blue the background."""
    colours = {"front": "#c00000", "back": "#00c000", "background": "#0000ff"}
    view = View(azimuth=azimuth, elevation=elevation, **{"pixels": (96, 96), **colours, **options})
    (image,) = draw_pictures(mesh, [positions], view, percent)
    return np.asarray(image).astype(int)


def sides(*arguments, **options):
    return picture(*arguments, creases=False, **options).argmax(axis=2)


def orientation_of(mesh, positions):
    return choose_orientation(mesh, build_surface(mesh, positions))


def test_each_side_has_its_colour_and_nothing_is_mirrored():
    mesh = sheet([(0, 0), (0.1, 0), (0, 0.1)], [(0, 1, 2)])
    positions = np.pad(mesh.points, ((0, 0), (0, 1)))
    corners = np.ix_([15, 80], [15, 80])
    assert sides(mesh, positions)[corners][[1, 0], [0, 1]].tolist() == [FRONT, BACKGROUND]
    assert sides(mesh, positions, elevation=-90)[corners][[0, 1], [0, 1]].tolist() == [BACK, BACKGROUND]


@settings(max_examples=10)
@given(seeds)
def test_what_shows_agrees_with_ray_casting(seed):
    mesh = pleats([90, 90], rows=2)
    positions = np.random.default_rng(seed).normal(size=(len(mesh.points), 3))
    assume(np.nanmax(abs(fold_angles(mesh, positions))) < CLOSED)  # Stacks have a rule of their own.
    points = fit_camera(orbit(20, 30), [positions], 96, 96).project(positions)

    def cast(offset):
        y, x = np.mgrid[:96, :96] + offset[:, None, None]
        nearest, seen = np.full(x.shape, -np.inf), np.full(x.shape, BACKGROUND)
        for corners in mesh.triangles:
            flat = np.column_stack([points[corners, :2], np.ones(3)])
            weights = np.stack([x, y, np.ones_like(x)], axis=2) @ np.linalg.inv(flat)
            depth = weights @ points[corners, 2]
            hit = (weights >= 0).all(axis=2) & (depth > nearest)
            a, b, c = positions[corners]
            nearest[hit] = depth[hit]
            seen[hit] = FRONT if np.cross(b - a, c - a) @ orbit(20, 30)[2] > 0 else BACK
        return seen

    rays = np.array([cast(np.array([i, j]) / 6) for i in (1, 3, 5) for j in (1, 3, 5)])
    agreed = (rays == rays[0]).all(axis=0)
    assert np.array_equal(sides(mesh, positions, 20, 30)[agreed], rays[0][agreed])


def test_edges_are_antialiased():
    mesh = pleats([])
    blues = picture(mesh, fold_pleats(mesh, []), azimuth=10, creases=False)[:, :, 2]
    assert len(np.unique(blues)) >= 5


@pytest.mark.parametrize("noise", [0, 1e-6, 1e-3])
@pytest.mark.parametrize(
    ("target", "percent", "flap_on_top"), [(180, 100, True), (-180, 100, False), (180, -100, False)]
)
def test_a_closed_crease_decides_which_layer_shows(target, percent, flap_on_top, noise):
    mesh = pleats([target], widths=[0.1, 0.05])
    positions = fold_pleats(mesh, [180])
    positions[:, 2] += np.random.default_rng(0).uniform(-1, 1, len(positions)) * noise * 0.15
    above, below = (sides(mesh, positions, 0, elevation, percent)[10:-10, 10:-10] for elevation in (90, -90))
    assert (above[:, :35] == FRONT).all()
    assert (above[:, 41:] == (BACK if flap_on_top else FRONT)).all()
    assert (below[:, 41:] == (BACK if flap_on_top else FRONT)).all()


@settings(max_examples=10)
@given(seeds)
def test_noise_in_a_stack_changes_neither_colours_nor_lines(seed):
    targets = [180, -180, 180, -180]
    mesh = pleats(targets, widths=[0.09, 0.05, 0.03, 0.06, 0.04], rows=3)
    exact = fold_pleats(mesh, targets)
    noisy = exact + np.random.default_rng(seed).uniform(-1, 1, exact.shape) * (0, 0, 2e-4)
    assert abs(picture(mesh, noisy) - picture(mesh, exact)).max() <= 6


def test_a_real_gap_outranks_the_crease():
    mesh = pleats([180], widths=[0.1, 0.05])
    assert sides(mesh, fold_pleats(mesh, [-160]))[48, 70] == FRONT


@given(st.lists(st.sampled_from([180, -180, 60]), min_size=1, max_size=12))
def test_lifts_keep_to_every_closed_crease(targets):
    mesh = pleats(targets)
    lifts = build_surface(mesh, fold_pleats(mesh, targets)).layers.lifts
    closed = abs(mesh.angles) > 3
    assert (lifts[mesh.edge_triangles[closed]].sum(axis=1) * np.sign(mesh.angles[closed]) <= -1).all()


def passes_through_a_fold(heights, spans):
    """For a strip folded flat: panel i covers spans[i], and its crease with the next is at spans[i][1]."""

    def inside(fold, panel):
        return (heights[panel] - heights[fold]) * (heights[panel] - heights[fold + 1]) <= 0

    folds = range(len(spans) - 1)
    for fold in folds:
        if any(min(span) < spans[fold][1] < max(span) and inside(fold, i) for i, span in enumerate(spans)):
            return True
    return any(
        spans[a][1] == spans[b][1] and (a - b) % 2 == 0 and inside(a, b) != inside(a, b + 1)
        for a, b in combinations(folds, 2)
    )


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from([180, -180]), st.integers(1, 3)), min_size=3, max_size=6), seeds)
def test_no_layer_of_a_strip_passes_through_a_fold_if_brute_force_can_avoid_it(parts, seed):
    targets, widths = np.array(parts)[1:, 0], np.array(parts)[:, 1]
    facing = (-1) ** np.arange(len(widths))
    ends = np.cumsum([0, *widths * facing])
    spans = np.column_stack([ends[:-1], ends[1:]]).tolist()
    orders = (
        order
        for order in permutations(range(len(widths)))
        if (np.diff(order) * facing[:-1] * targets > 0).all()
    )
    assume(any(not passes_through_a_fold(order, spans) for order in orders))
    mesh = pleats(targets, widths=list(widths * 0.02))
    lifts = build_surface(mesh, turned(fold_pleats(mesh, targets), seed)).layers.lifts
    assert not passes_through_a_fold(lifts[::2] * facing, spans)


@pytest.mark.parametrize("bend", [90, -90])
def test_a_layer_that_runs_past_a_bend_lies_on_the_side_away_from_it(bend):
    # Two creases without a target leave the order open; only the bend can settle it.
    mesh = pleats([bend, 180, -180, 180], widths=[0.02, 0.04, 0.02, 0.02, 0.08])
    positions = fold_pleats(mesh, [bend, 180, -180, 180])
    hinged = mesh.pattern_edges > 0
    mesh = replace(mesh, angles=np.where(hinged & (mesh.pattern_edges != 2), 0, mesh.angles))
    lifts = build_surface(mesh, positions).layers.lifts[::2]
    assert (-lifts[4] - lifts[1]) * bend < 0


def test_a_cycle_of_layers_is_opened_at_one_link():
    levels, links = np.zeros(4), np.array([(0, 1), (1, 2), (2, 3), (3, 0)])
    _stacking.raise_levels(levels, links)
    assert (np.diff(levels[links]) >= 1).sum() == 3


@pytest.mark.parametrize("fold", [170, 180])
def test_lines_are_drawn_only_where_they_can_be_seen(fold):
    mesh = pleats([fold], widths=[0.1, 0.05])
    positions = fold_pleats(mesh, [fold])

    def ink(elevation):
        drawn, bare = (picture(mesh, positions, 0, elevation, creases=on) for on in (True, False))
        return (abs(drawn - bare).max(axis=2) / bare.max(axis=2))[12:-12, 12:-12]

    assert ink(90).max(axis=1).min() > 0.25
    assert ink(-90).max() == 0


def test_shading_is_smooth_within_a_face_and_sharp_at_a_crease():
    def largest_step(targets):
        mesh = pleats(targets, widths=[0.05] * 4)
        reds = picture(mesh, fold_pleats(mesh, [-25] * 3), creases=False, pixels=(200, 200))[100, 20:-20, 0]
        return abs(np.diff(reds)).max()

    assert largest_step([0] * 3) <= 2
    assert largest_step([-25] * 3) >= 8


def test_paper_casts_a_shadow():
    mesh = pleats([-90, 90], widths=[0.05, 0.05, 0.1])
    reds = picture(mesh, fold_pleats(mesh, [-90, 90]), creases=False)[48, :, 0]
    assert reds[38] < 0.85 * reds[20]


def test_strain_colours_darken_where_the_paper_is_stretched_and_have_a_legend():
    mesh = pleats([0])
    positions = fold_pleats(mesh, [0])
    positions[positions[:, 0] > 0, 0] *= 1.039
    image = picture(mesh, positions, colouring="strain", background="white", pixels=(400, 400))
    assert image[170, 280].sum() < image[170, 120].sum() / 2
    assert (image[350:] != 255).any(axis=2).mean() > 0.1


@given(st.floats(1e-3, 1e3))
def test_the_strain_scale_is_close_above_the_largest(largest):
    assert largest <= strain_scale(largest) <= 2 * largest


@settings(max_examples=10)
@given(seeds, st.sampled_from([[0, 0], [100, -100], [180, -180], [90, 90]]))
def test_the_automatic_camera_fills_the_frame(seed, degrees):
    mesh = pleats(degrees)
    shown = sides(mesh, turned(fold_pleats(mesh, degrees), seed), None, None) != BACKGROUND
    spans = [np.flatnonzero(shown.any(axis=axis)) for axis in (0, 1)]
    assert all(span[0] >= 4 and span[-1] <= 91 for span in spans)
    assert max(np.ptp(span) for span in spans) > 78
    assert shown.mean() > 0.2


@settings(max_examples=10)
@given(seeds)
def test_a_tessellation_is_seen_obliquely_from_its_front_however_it_lies(seed):
    mesh = pleats([90, -90] * 4, widths=[0.02] * 9)
    positions = fold_pleats(mesh, [90, -90] * 4)
    first, second = (x @ orientation_of(mesh, x).T for x in (positions, turned(positions, seed)))
    assert first - first[0] == pytest.approx(second - second[0], abs=1e-9)
    front = np.array([-1, 0, 1]) / np.sqrt(2)
    assert 0.5 < orientation_of(mesh, positions)[2] @ front < 0.9


@settings(max_examples=10)
@given(seeds)
def test_a_flat_model_is_seen_nearly_face_on(seed):
    mesh = pleats([180, -180], widths=[0.05, 0.04, 0.03])
    positions = turned(fold_pleats(mesh, [180, -180]), seed)
    orientation = orientation_of(mesh, positions)
    assert np.linalg.det(orientation) == pytest.approx(1)
    assert abs(build_surface(mesh, positions).normals[0, 0] @ orientation[2]) > 0.98


@pytest.mark.parametrize("target", [180, -180])
def test_a_flat_model_shows_the_side_with_its_flap(target):
    mesh = pleats([target], widths=[0.1, 0.08])
    assert orientation_of(mesh, fold_pleats(mesh, [target]))[2, 2] * target > 0


@pytest.mark.parametrize("seed", range(4))
def test_a_winged_model_stands_upright(seed):
    # A keel with two wings that rise from it and taper to their tips.
    flat = [(-4, 0), (4, 0), (-4, 3), (4, 3), (0, 11), (-4, -3), (4, -3), (0, -11)]
    mesh = sheet(np.array(flat) / 100, [(0, 1, 3), (0, 3, 2), (2, 3, 4), (1, 0, 5), (1, 5, 6), (6, 5, 7)])
    folded = (
        np.array([(x, np.sign(y) * 6.4 * (abs(y) > 3), {0: 0, 3: 3, 11: 7.8}[abs(y)]) for x, y in flat]) / 100
    )
    positions = turned(folded, seed)
    up = (positions[2] - positions[0]) / 0.03
    right, picture_up, _ = orientation_of(mesh, positions)
    assert abs(right @ up) < 0.05
    assert picture_up @ up > 0.85


def test_a_collapsed_model_gives_a_picture():
    mesh = pleats([90])
    assert picture(mesh, np.zeros((len(mesh.points), 3)), None, None).shape == (96, 96, 3)


def native_arguments(**changes):
    arrays = {
        "image": np.zeros((8, 8, 3), np.uint8),
        "positions": np.array([(0, 0, 0), (8, 0, 0), (0, 8, 0)], float),
        "triangles": [(0, 1, 2)],
        "normals": np.ones((1, 3, 3)),
        "colours": [(200, 200, 200)],
        "panels": [0],
        "priorities": [0.0],
        "slacks": [0.0],
        "strokes": [(0, 1)],
        "stroke_triangles": [(0, -1)],
        "pens": [(1.0, 1.0)],
        "ink": [0, 0, 0],
        "lamps": [(0.0, 0.0, 1.0, 1.0)],
    }
    return {name: np.array(value) for name, value in (arrays | changes).items()} | {
        "samples": 2,
        "ambient": 0.3,
    }


@pytest.mark.parametrize(
    ("changes", "word"),
    [
        ({"positions": np.full((3, 3), np.inf)}, "finite"),
        ({"triangles": [(0, 1, 3)]}, "triangles"),
        ({"strokes": [(0, -1)]}, "strokes"),
        ({"stroke_triangles": [(0, 1)]}, "stroke_triangles"),
        ({"slacks": [0.0, 0.0]}, "each triangle"),
    ],
)
def test_native_code_refuses_bad_arrays(changes, word):
    with pytest.raises(ValueError, match=word):
        _rasteriser.draw(**native_arguments(**changes))


@pytest.mark.parametrize("reach", [1e2, 1e12])
def test_a_triangle_far_larger_than_the_picture_is_clipped(reach):
    arguments = native_arguments(positions=np.array([(-1, -1, 0), (3, -1, 0), (-1, 3, 0)]) * reach)
    _rasteriser.draw(**arguments)
    assert (arguments["image"] > 100).all()
