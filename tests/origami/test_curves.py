import math

import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st

from creaselab.formats.readers.curves import CHORD_ERROR, arc_pieces, flatten_curves
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.planarize import planarize

SQUARE = np.array([[[0, 0], [1, 0]], [[1, 0], [1, 1]], [[1, 1], [0, 1]], [[0, 1], [0, 0]]], float)
ARCH = np.array([[[0.1, 0], [0.2, 0.9], [0.7, 0.6], [0.9, 0]]])


def de_casteljau(controls, t):
    points = controls[:, None]
    while len(points) > 1:
        points = points[:-1] + (points[1:] - points[:-1]) * np.reshape(t, (-1, 1))
    return points[0]


def circle(x, y, radius, start=0.3):
    pieces = arc_pieces((x, y), (radius, 0), (0, radius), start, math.tau)
    pieces[-1, 3] = pieces[0, 0]
    return pieces


def flatten(curves, lines=()):
    owners = np.repeat(np.arange(len(curves)), [len(curve) for curve in curves])
    return flatten_curves(np.concatenate(curves), owners, np.array([*SQUARE, *lines]))


def faces_of(curves, lines=()):
    """Counted with next to no tolerance, so only what truly meets is joined."""
    segments = np.array([*SQUARE, *lines, *flatten(curves, lines)[0]])
    letters = np.array(["B"] * 4 + ["F"] * (len(segments) - 4))
    return planarize(Drawing(segments, letters, np.zeros(len(segments))), 1e-7).pattern.face_count


@given(st.lists(st.floats(0, 1), min_size=8, max_size=8))
def test_a_polyline_keeps_within_the_chord_error_of_its_curve(numbers):
    controls = np.reshape(numbers, (4, 2))
    assume(np.ptp(controls, axis=0).max() > 0.01)
    segments, _ = flatten([controls[None]])
    exact = de_casteljau(controls, np.linspace(0, 1, 3000))
    assert np.array_equal(segments[1:, 0], segments[:-1, 1])
    assert np.array_equal([segments[0, 0], segments[-1, 1]], controls[[0, 3]])
    assert shapely.distance(shapely.multilinestrings(segments), shapely.points(exact)).max() <= CHORD_ERROR
    assert (
        shapely.distance(shapely.LineString(exact), shapely.points(segments[:, 0])).max() <= CHORD_ERROR / 10
    )


@pytest.mark.parametrize("radius", [0.1, 0.25, 0.4])
def test_a_circle_takes_even_steps_and_hardly_more_than_it_needs(radius):
    segments, _ = flatten([circle(0.5, 0.5, radius)])
    lengths = np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1)
    fewest = math.pi / math.acos(1 - CHORD_ERROR / radius)
    assert lengths == pytest.approx(lengths[0], rel=1e-3)
    assert fewest <= len(segments) <= 1.1 * fewest + 1


def test_a_small_circle_stays_round_and_a_tiny_one_stays_open():
    assert len(flatten([circle(0.5, 0.5, 0.006)])[0]) >= 15
    assert len(flatten([circle(0.5, 0.5, 0.0001)])[0]) >= 3


def test_a_straight_cubic_is_one_segment_and_a_corner_is_kept():
    pieces = np.array([[[1, 1], [1, 1], [2, 2], [5, 5]], [[5, 5], [6, 4], [9, 1], [9, 1]]]) / 10
    assert flatten([pieces])[0].tolist() == [[[0.1, 0.1], [0.5, 0.5]], [[0.5, 0.5], [0.9, 0.1]]]


@given(st.floats(0.25, 0.75))
def test_a_line_and_a_curve_that_end_on_a_curve_still_meet_it(t):
    on_arch, top = de_casteljau(ARCH[0], t)[0], np.array([0.5, 1])
    assert faces_of([ARCH], [[top, on_arch]]) == 3
    assert faces_of([np.array([[top, (0.5, 0.9), on_arch + np.array([0, 0.2]), on_arch]]), ARCH]) == 3


@given(st.floats(0, math.tau))
def test_circles_that_touch_still_touch(angle):
    inner = circle(0.5 + 0.3 * math.cos(angle), 0.5 + 0.3 * math.sin(angle), 0.2, start=angle + 2)
    centre = circle(0.5, 0.5, 0.1, start=angle + 1)
    assert faces_of([circle(0.5, 0.5, 0.5)]) == 5
    segments, owners = flatten([centre, inner])
    first, second = (shapely.multilinestrings(segments[owners == owner]) for owner in (0, 1))
    assert first.intersection(second).geom_type == "Point"


def test_lines_that_cross_on_a_curve_leave_no_sliver():
    x, y = de_casteljau(ARCH[0], 0.37)[0]
    segments, _ = flatten([ARCH], [[(x, 0), (x, 1)], [(0, y), (1, y)]])
    assert np.linalg.norm(segments[:, 0] - (x, y), axis=1).min() < CHORD_ERROR / 10


def test_a_curve_that_ends_on_itself_closes_its_loop():
    first = np.array([[0.1, 0], [0.2, 0.3], [0.3, 0.5], [0.5, 0.6]])
    second = [first[3], (0.9, 0.8), (0.8, 0.1), de_casteljau(first, 0.43)[0]]
    assert faces_of([np.array([first, second])]) == 2


def test_a_curve_drawn_twice_gives_the_same_points_either_way():
    segments, owners = flatten([ARCH, ARCH[:, ::-1]], [[(0.4, 0), (0.6, 1)]])
    np.testing.assert_allclose(segments[owners == 0], segments[owners == 1][::-1, ::-1], atol=1e-9)
