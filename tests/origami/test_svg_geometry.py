import gzip
import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from creaselab.formats.patterns import load
from creaselab.formats.readers.curves import CHORD_ERROR
from svg_files import BORDER, ENDS, creases, document, notes, on_screen, read

UNIT = '<line x2="1" y2="2" stroke="red"/>'


def path(data):
    return on_screen(f'<path d="{data}" stroke="red"/>')


def length(segments):
    return np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1).sum()


@pytest.mark.parametrize("name", ["a.svg", "A.SVGZ", "wrong.fold", "bare"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_opens_unmirrored_whatever_its_name(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(document(f'{BORDER}<line {ENDS} stroke="red"/>').encode()))
    pattern = load(tmp_path / name).pattern
    assert pattern.face_count == 2
    (crease,) = pattern.vertices[pattern.edges[pattern.assignments == "M"]]
    assert sorted(crease.tolist()) == [[40, 0], [100, 100]]


@pytest.mark.parametrize(
    "data",
    [
        "M10 20L30 20L30 50L10 20",
        "m10,20 20,0 0,30z",
        "M10 20H30V50Z",
        "m1e1 2E+1h20v30l-20-30",
        "M 10,20\n\tL +30.,20 , 30 50 z M 5 5",
        "M.5.5m9.5 19.5h20v30zz",
    ],
)
def test_spellings_of_a_path(data):
    assert path(data).tolist() == [[[10, 20], [30, 20]], [[30, 20], [30, 50]], [[30, 50], [10, 20]]]


def test_a_path_goes_on_from_where_it_closed():
    assert path("M10 20h5v5zl1 2")[-1].tolist() == [[10, 20], [11, 22]]


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("M0 0c0 20 40 20 40 0s40-20 40 0", "M0 0C0 20 40 20 40 0C40 -20 80 -20 80 0"),
        ("M0 0q20 30 40 0t40 0", "M0 0Q20 30 40 0Q60 -30 80 0"),
        ("M0 0Q30 30 60 0", "M0 0C20 20 40 20 60 0"),
        ("M0 0Q20 30 40 0S60 9 80 0", "M0 0Q20 30 40 0C40 0 60 9 80 0"),
        ("M0 0a20 20 0 0140 0", "M0 0A20 20 0 0 1 40 0"),
        ("M0 0A1 1 0 0 1 40 0", "M0 0A20 20 0 0 1 40 0"),
        ("M0 0A0 5 0 0 1 40 0", "M0 0L40 0"),
    ],
)
def test_short_forms_of_curves(short, full):
    np.testing.assert_allclose(path(short), path(full), atol=1e-9)


@given(
    st.floats(10, 50),
    st.floats(10, 50),
    st.floats(-180, 180),
    st.floats(-3, 3),
    st.floats(0.2, 6),
    st.booleans(),
)
def test_arcs_follow_their_ellipse(rx, ry, degrees, start, sweep, clockwise):
    t = start + np.linspace(0, sweep if clockwise else -sweep, 2000)
    exact = (rx * np.cos(t) + 1j * ry * np.sin(t)) * np.exp(1j * math.radians(degrees))
    exact = np.column_stack([exact.real, exact.imag])
    (x0, y0), (x1, y1) = exact[[0, -1]]
    got = path(f"M{x0} {y0}A{rx} {ry} {degrees} {sweep > math.pi:d} {clockwise:d} {x1} {y1}")
    polyline = shapely.LineString([got[0, 0], *got[:, 1]])
    assert (
        shapely.distance(polyline, shapely.points(exact)).max() <= CHORD_ERROR * np.ptp(exact, axis=0).max()
    )
    assert length(got) <= shapely.LineString(exact).length * 1.00001


@pytest.mark.parametrize(
    ("shape", "perimeter", "bounds"),
    [
        ('circle cx="50" cy="40" r="30"', 60 * math.pi, (20, 10, 80, 70)),
        ('ellipse cx="50" cy="40" rx="40" ry="20"', 193.769, (10, 20, 90, 60)),
        ('rect x="5" y="6" width="80" height="40" rx="10"', 160 + 20 * math.pi, (5, 6, 85, 46)),
        ('rect width="40" height="40" ry="99"', 40 * math.pi, (0, 0, 40, 40)),
        ('rect x="10%" width="1in" height="50%"', 292, (20, 0, 116, 50)),
        ('polygon points="0,0 30,0 30,40"', 120, (0, 0, 30, 40)),
        ('polyline points=" 0 0,30 0 30 40 "', 70, (0, 0, 30, 40)),
    ],
)
def test_shapes(shape, perimeter, bounds):
    got = on_screen(f'<{shape} stroke="red"/>')
    assert length(got) == pytest.approx(perimeter, rel=2e-3)
    assert (*got.min(axis=(0, 1)), *got.max(axis=(0, 1))) == pytest.approx(bounds, abs=0.05)


@pytest.mark.parametrize(
    ("body", "ends"),
    [
        (f'<g transform="translate(10) scale(2,3)">{UNIT}</g>', [10, 0, 12, 6]),
        (f'<g transform="scale(2)"><a transform="translate(10,1)">{UNIT}</a></g>', [20, 2, 22, 6]),
        (f'<g transform="rotate(90 1 0)">{UNIT}</g>', [1, -1, -1, 0]),
        (f'<g transform="matrix(1 2 3 4 5 6)">{UNIT}</g>', [5, 6, 12, 16]),
        (f'<g transform="skewX(45),skewY(45)">{UNIT}</g>', [0, 0, 4, 3]),
        (
            f'<g transform="scale(9)" style="transform:translateX(5px) rotate(.5turn)">{UNIT}</g>',
            [5, 0, 4, -2],
        ),
        (f'<g transform="scale(-1 1)" transform-origin="center">{UNIT}</g>', [200, 0, 199, 2]),
        (f'<svg x="5" y="6">{UNIT}</svg>', [5, 6, 6, 8]),
        (f'<svg width="40" height="20" viewBox="1 0 2 2">{UNIT}</svg>', [0, 0, 10, 20]),
        (
            f'<svg width="40" height="20" viewBox="0 0 2 2" preserveAspectRatio="none">{UNIT}</svg>',
            [0, 0, 20, 20],
        ),
        (
            f'<svg width="40" height="20" viewBox="0 0 2 2" preserveAspectRatio="xMinYMax slice">{UNIT}'
            "</svg>",
            [0, -20, 20, 20],
        ),
        (f'<use xlink:href="#a" x="3" transform="scale(2)"/><defs><g id="a">{UNIT}</g></defs>', [6, 0, 8, 4]),
        (
            f'<symbol id="a" viewBox="0 0 2 2">{UNIT}</symbol><use href="#a" y="1" width="8" height="8"/>',
            [0, 1, 4, 9],
        ),
        (f'<switch><foreignObject requiredExtensions="x"/><g>{UNIT}</g>{BORDER}</switch>', [0, 0, 1, 2]),
    ],
)
def test_transforms_viewports_and_copies(body, ends):
    assert on_screen(body).ravel() == pytest.approx(ends)


def test_a_copy_takes_its_style_and_its_place_from_the_use():
    got = read(f'<defs><line id="a" {ENDS}/></defs>\n<use href="#a" stroke="blue" opacity=".5"/>')
    assert creases(got) == ["V90"]
    assert got.drawing.places == ["line 2, column 7, <line id='a'>, copied at line 3, <use>"]


@pytest.mark.parametrize(
    ("root", "metres"),
    [
        ('width="400mm" height="200mm" viewBox="0 0 200 100"', 0.002),
        ('width="40CM" height="10cm" viewBox="0,0,200,100"', 0.001),
        ('height="1in" viewBox="0 0 200 100"', 0.000254),
        ('width="200pt" height="100pt" viewBox="0 0 200 100"', 0.0254 / 72),
        ('width="210mm" height="297mm"', 0.0254 / 96),
        ('width="200px" height="100" viewBox="0 0 200 100"', None),
        ('width="100%" height="100%"', None),
        ("", None),
    ],
)
def test_real_units(root, metres):
    assert read(BORDER, root).metres_per_unit == pytest.approx(metres)


def test_a_stretched_page_stretches_the_pattern():
    got = read(BORDER, 'width="20cm" height="20cm" viewBox="0 0 200 100" preserveAspectRatio="none"')
    assert np.ptp(got.drawing.segments, axis=(0, 1)) * got.metres_per_unit == pytest.approx([0.2, 0.2])


def test_lines_are_cut_back_to_a_clip_and_a_border_on_it_stays():
    got = read(
        '<clipPath id="c"><path d="M0 0H200V100H0M90 40h20v20h-20z"/></clipPath>\n'
        f'<g clip-path="url(#c)">{BORDER}<path d="M-50 50H250M-9 -9h50" stroke="red"/></g>'
    )
    assert got.drawing.assignments.tolist() == list("BBBBMM")
    assert got.drawing.segments[4:].ravel().tolist() == [0, 50, 90, 50, 110, 50, 200, 50]
    assert notes(got, "dropped") == [
        ("line 2, <clippath id='c'>", "What lay outside a clipping path was left out.")
    ]


@pytest.mark.parametrize("limit", ['clip-path="url(#c)"', 'clip-path="circle(5px)"', 'mask="url(#m)"'])
def test_a_clip_or_mask_that_is_not_applied_is_reported(limit):
    got = read(f'<clipPath id="c"><path d="M0 0L9 9V0L0 9z"/></clipPath><g {limit}>{BORDER}</g>')
    assert length(got.drawing.segments) == 600
    assert "not applied" in notes(got, "guess")[0][1]
