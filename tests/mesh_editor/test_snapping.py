import math

import numpy as np
import pytest
import shapely

from creaselab import InputError
from creaselab_mesh.edits import blank_sheet
from creaselab_mesh.planarize import planarize
from creaselab_mesh.snapping import Snapper, SnapSettings
from drawings import box, draw, lopsided

PATTERN = planarize(draw(box(0, 0, 16, 16), ("M", (0, 3), (16, 3)), ("V", (3, 0), (3, 16)))).pattern
GUIDES = np.array([[(13, -1), (13, 14)], [(11, 11), (15, 11)]], float)
TAN = math.tan(math.radians(22.5))


@pytest.mark.parametrize(
    ("pointer", "settings", "kind", "point"),
    [
        ((3.2, 3.1), {}, "vertex", (3, 3)),
        ((3.2, 3.1), {"vertices": False}, "line", (3.2, 3)),
        ((13.1, 14.2), {}, "vertex", (13, 14)),
        ((13.2, 3.1), {}, "crossing", (13, 3)),
        ((13.2, 11.1), {}, "crossing", (13, 11)),
        ((9.6, 3.1), {}, "midpoint", (9.5, 3)),
        ((8.1, 3.1), {}, "midpoint", (8, 3)),
        ((8.1, 3.1), {"midpoints": False}, "line", (8.1, 3)),
        ((6.1, 3.1), {"lines": False}, "free", (6.1, 3.1)),
        ((8.1, 8.2), {}, "free", (8.1, 8.2)),
        ((8.1, 8.2), {"grid": "square"}, "grid", (8, 8)),
        ((15.9, 6.2), {"grid": "square"}, "grid", (16, 6)),
        ((6.1, 3.1), {"grid": "square"}, "crossing", (6, 3)),
        ((7.1, 5.1), {"grid": "triangular"}, "grid", (7, 3 * math.sqrt(3))),
        ((7.1, 3.1), {"angle_step": 22.5}, "angle", (3 / TAN, 3)),
        ((5.1, 3.1), {"angle_step": 15}, "angle", (3 * math.sqrt(3), 3)),
        ((7.5, 8.5), {"angle_step": 22.5}, "angle", (8, 8)),
        ((3.1, 2.9), {"angle_step": 22.5}, "vertex", (3, 3)),
    ],
)
def test_points(pointer, settings, kind, point):
    snap = Snapper(PATTERN, GUIDES, SnapSettings(**settings)).point(pointer, 0.4, origin=(0, 0))
    assert (snap.kind, snap.point.tolist()) == (kind, pytest.approx(point, abs=1e-12))


def test_a_vertex_is_preferred_but_a_midpoint_beside_it_can_be_reached():
    snapper = Snapper(PATTERN)
    assert [snapper.point((x, 3), 1).kind for x in (2.1, 1.6)] == ["vertex", "midpoint"]


def test_a_straight_line_stops_at_a_gap():
    lines = box(0, 0, 9, 9), ("M", (0, 0), (2, 2)), ("V", (2, 2), (4, 4)), ("M", (5, 5), (9, 9))
    pattern = planarize(draw(*lines)).pattern
    edges, ends = Snapper(pattern).straight_line(5)
    assert (edges.tolist(), ends.tolist()) == ([4, 5], [[0, 0], [4, 4]])


@pytest.mark.parametrize(("sides", "turn"), [(3, 90), (3, 0), (6, 0), (6, 30)])
def test_the_triangular_grid_fits_a_triangle_and_a_hexagon(sides, turn):
    directions = np.radians(turn + np.arange(sides) * 360 / sides)
    corners = np.column_stack([np.cos(directions), np.sin(directions)])
    snapper = Snapper(blank_sheet(corners), None, SnapSettings(vertices=False, grid="triangular"))
    for corner in corners:
        snap = snapper.point(corner * 0.99, 0.05)
        assert (snap.kind, snap.point.tolist()) == ("grid", corner.tolist())


def test_the_square_grid_covers_a_rectangle():
    sheet = blank_sheet([(1, 1), (5, 1), (5, 3), (1, 3)])
    lines = Snapper(sheet, None, SnapSettings(grid="square", divisions=4)).grid_segments().round(4)
    expected = [[[1, y], [5, y]] for y in (1, 2, 3)] + [[[x, 1], [x, 3]] for x in range(1, 6)]
    assert sorted(lines.tolist()) == sorted(expected)
    assert Snapper(sheet).grid_segments().shape == (0, 2, 2)


def test_queries_agree_with_brute_force():
    pattern, random = planarize(lopsided()).pattern, np.random.default_rng(0)
    snapper, real = Snapper(pattern), pattern.assignments != "J"
    lines = shapely.linestrings(pattern.vertices[pattern.edges])
    faces = [shapely.make_valid(shapely.Polygon(pattern.vertices[face])) for face in pattern.faces]
    for a, b, c in random.uniform((-30, -30), (230, 130), (150, 3, 2)):
        distances = np.where(real, shapely.distance(lines, shapely.Point(a)), np.inf)
        if found := snapper.line(a, 12):
            assert distances[found.edge] == pytest.approx(distances.min())
        assert bool(found) == (distances.min() <= 12)
        assert snapper.face(a) == next(iter(np.flatnonzero(shapely.contains_xy(faces, *a))), None)
        crossed = real & shapely.intersects(lines, shapely.LineString([a, b]))
        assert snapper.edges_crossing([a, b]).tolist() == np.flatnonzero(crossed).tolist()
        covered = real & shapely.within(lines, shapely.Polygon([a, b, c]))
        assert snapper.edges_in([a, b, c]).tolist() == np.flatnonzero(covered).tolist()


def test_lassos_and_guides():
    snapper = Snapper(PATTERN, GUIDES)
    bitten = [(-1, 2), (4, 2), (4, 4), (2, 4), (1.5, 2.5), (1, 4), (-1, 4)]
    assert [len(snapper.edges_in(lasso)) for lasso in (bitten, bitten[:4] + bitten[5:])] == [0, 1]
    for degenerate in ([(3, 3)], [(3, 3)] * 4, [(0, 3), (1, 3), (3, 3)]):
        assert not len(snapper.edges_in(degenerate))
    assert snapper.guides_in([(10, 10), (16, 10), (16, 12), (10, 12)]).tolist() == [1]
    assert snapper.guides_crossing([(12, 5), (14, 5)]).tolist() == [0]
    assert len(snapper.edges_crossing([(3, 3), (3, 3)])) == 4
    line = snapper.line((12, 11.1), 0.4)
    assert (line.edge, line.guide) == (None, 1)


@pytest.mark.parametrize("settings", [{"grid": "round"}, {"divisions": 0}, {"angle_step": 0}])
def test_bad_settings(settings):
    with pytest.raises(InputError):
        SnapSettings(**settings)
