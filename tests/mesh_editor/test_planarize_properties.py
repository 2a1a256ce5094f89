"""Planarizing against checks that share no code with it."""

from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from creaselab_mesh.audit import audit
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.planarize import planarize
from drawings import box, draw

SIDE = 8
points = st.tuples(st.integers(0, SIDE), st.integers(0, SIDE))
seeds = st.integers(0, 2**32 - 1)


def lines_of(letters):
    return st.lists(st.tuples(st.sampled_from(letters), points, points), max_size=12)


def turn(a, b, c):
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def exact_edges(segments):
    """Splits whole-number segments by trying every pair, in exact fractions."""
    segments = [(a, b) for a, b in segments if a != b]
    stops = {point for segment in segments for point in segment}
    for (a, b), (c, d) in combinations(segments, 2):
        if turn(a, b, c) * turn(a, b, d) < 0 and turn(c, d, a) * turn(c, d, b) < 0:
            share = Fraction(turn(c, d, a), turn(c, d, a) - turn(c, d, b))
            stops.add((a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])))
    edges = set()
    for a, b in segments:
        along = sorted(p for p in stops if turn(a, b, p) == 0 and min(a, b) <= p <= max(a, b))
        edges.update(pairwise(along))
    return edges


def rounded(edges):
    return sorted(sorted([round(float(x), 7) + 0.0 for x in point] for point in edge) for edge in edges)


def check_tiling(pattern):
    """Shapely's view: no two edges cross, and the faces don't overlap. Returns the paper's area."""
    assert audit(pattern) is None
    vertices = (pattern.vertices - pattern.vertices.min(axis=0)) / pattern.size
    assert shapely.is_simple(shapely.multilinestrings(vertices[pattern.edges]))
    loops = [shapely.Polygon(vertices[face]) for face in pattern.faces]
    area = sum(loop.area for loop in loops)
    assert shapely.union_all(shapely.make_valid(loops)).area == pytest.approx(area)
    return area * pattern.size**2


@given(lines_of("MVFUC"))
def test_edges_equal_those_of_exact_brute_force(lines):
    drawing = draw(box(0, 0, SIDE, SIDE), *lines)
    found = planarize(drawing, 0)
    pattern, drawn = found.pattern, found.edge_segments >= 0
    expected = exact_edges([tuple(map(tuple, ends)) for ends in drawing.segments.astype(int).tolist()])
    assert rounded(pattern.vertices[pattern.edges[drawn]]) == rounded(expected)
    assert len(pattern.vertices) - len(pattern.edges) + pattern.face_count == 1
    assert check_tiling(pattern) == pytest.approx(SIDE**2)
    middles = shapely.points(pattern.vertices[pattern.edges[drawn]].mean(axis=1))
    sources = shapely.linestrings(drawing.segments[found.edge_segments[drawn]])
    assert shapely.distance(middles, sources).max() < 1e-12


@given(lines_of("MVB"), st.integers(-9, 9), st.sampled_from([0, -3, 1000]), st.floats(0, 6.3))
def test_scale_offset_and_turn_change_nothing(lines, exponent, offset, angle):
    drawing = draw(box(0, 0, SIDE, SIDE), *lines)
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    moved = Drawing(
        (drawing.segments @ rotation + offset) * 10.0**exponent, drawing.assignments, drawing.angles
    )
    before, after = planarize(drawing, 0).pattern, planarize(moved, 0).pattern
    assert audit(after) is None
    assert sorted(after.assignments) == sorted(before.assignments)
    assert after.face_count == before.face_count


@given(
    lines_of("BMVFUCJ"), seeds, st.integers(-9, -1), st.sampled_from([None, 0, 1e-3, 0.1, 0.5]), st.booleans()
)
def test_any_mess_gives_a_valid_pattern(lines, seed, noise, tolerance, bordered):
    drawing = draw(box(0, 0, SIDE, SIDE, "B" if bordered else "M"), *lines)
    shaken = drawing.segments + np.random.default_rng(seed).normal(0, 10.0**noise, drawing.segments.shape)
    check_tiling(planarize(Drawing(shaken, drawing.assignments, drawing.angles), tolerance).pattern)


def star_grid(cells):
    """Whole lines: a square grid and its diagonals, which meet four at a time."""
    lines = [box(0, 0, cells, cells)]
    for k in range(1, cells):
        lines += [("M", (k, 0), (k, cells)), ("M", (0, k), (cells, k))]
    for k in range(1 - cells, cells):
        low, high = max(k, 0), min(cells + k, cells)
        lines += [
            ("V", (low, low - k), (high, high - k)),
            ("V", (low, cells - low + k), (high, cells - high + k)),
        ]
    return draw(*lines)


@given(seeds, st.floats(-7.5, -3.2), st.booleans())
def test_noise_is_undone_without_slivers(seed, exponent, split):
    cells, drawing = 4, star_grid(4)
    clean = planarize(drawing).pattern
    if split:
        drawing = Drawing(clean.vertices[clean.edges], clean.assignments, clean.angles)
    noise = cells * 10**exponent
    shaken = drawing.segments + np.random.default_rng(seed).uniform(-noise, noise, drawing.segments.shape)
    pattern = planarize(Drawing(shaken, drawing.assignments, drawing.angles)).pattern
    assert (len(pattern.vertices), pattern.face_count) == (len(clean.vertices), clean.face_count)
    assert pattern.edge_lengths.min() > 0.69
    assert check_tiling(pattern) == pytest.approx(cells**2, rel=0.01)
