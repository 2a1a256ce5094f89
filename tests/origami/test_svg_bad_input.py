import gzip
import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from creaselab.formats.readers.limits import MAX_ELEMENTS, MAX_NESTING, MAX_SEGMENTS, MAX_XML_BYTES
from creaselab.formats.readers.svg import read_svg
from creaselab_mesh.errors import InputError
from svg_files import BORDER, ENDS, creases, document, read

RED = f'<line {ENDS} stroke="red"/>'
CLEAN = document(f'<title>鶴</title>\n{BORDER}\n<line {ENDS} stroke="red" data-foldAngle="-90"/>')


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{CLEAN}'


@pytest.mark.parametrize(
    "data",
    [
        *(declared("UTF-8").encode(real) for real in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")),
        *(declared(name).encode(name) for name in ("Shift_JIS", "EUC-JP", "GBK")),
        *(declared(name).encode() for name in ("UTF-16", "ISO-8859-1", "unknown", "hex")),
        ("\r\n\r\n" + declared("utf-8")).replace("\n", "\r\n").encode() + b"\x1a",
        CLEAN.replace("\n", "\r").encode(),
        declared("utf-8").upper().encode(),
        re.sub(r"<(/?)", r"<\1ns0:", CLEAN).encode(),
        gzip.compress(CLEAN.encode("utf-16")),
    ],
    ids=lambda data: str(len(data)),
)
def test_however_it_was_saved_it_reads_the_same(data):
    got = read_svg(data)
    assert np.array_equal(got.drawing.segments, read_svg(CLEAN.encode()).drawing.segments)
    assert (creases(got), got.title, got.repairs) == (["M-90"], "鶴", ())


def test_windows_text_without_a_declaration():
    assert read_svg(CLEAN.replace("鶴", "Pliée").encode("cp1252")).title == "Pliée"


def test_plain_entities_work_as_illustrator_writes_them():
    head = '<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [<!ENTITY st0 "stroke:blue;">]>'
    assert creases(read_svg((head + document(f'<line {ENDS} style="&st0;"/>')).encode())) == ["V180"]


@pytest.mark.parametrize(
    ("element", "cause"),
    [
        ('<path d="M0 0L10 10L20"/>', "broken at character 11: 'L20'"),
        ('<path d="M0 0L10 10 X 5 5"/>', "broken at character 12"),
        ('<path d="M0 0L1 1z 5 5"/>', "broken"),
        ('<path d="M0 0L NaN 5"/>', "broken"),
        ('<path d="M0 0A5 5 0 2 0 9 9"/>', "broken"),
        ('<path d="L5 5"/>', "must begin with M"),
        ('<path d="M0 0L1e999 0"/>', "beyond"),
        ('<path d="M0 0A1e999 5 0 0 0 9 9"/>', "beyond"),
        ('<polygon points="0,0 5,5 9"/>', "pair of numbers"),
        ('<line x1="1,5"/>', "x1: '1,5' is not a number"),
        ('<line y2="inf"/>', "y2: 'inf' is not a number"),
        ('<line x2="3 miles"/>', "unit"),
        ('<circle r="-1"/>', "r is negative"),
        ('<g opacity="half"/>', "opacity: 'half'"),
        ('<g transform="rotate(1,2)"/>', "not a transform"),
        ('<g transform="scale(2"/>', "transform is broken"),
        ('<g style="transform:scale(2);transform-box:fill-box"/>', "transform-box"),
        ('<svg viewBox="0 0 0 5"/>', "viewBox"),
        ('<line data-assignment="Q"/>', "not one of the letters"),
        ('<line data-foldAngle="270"/>', "between -180 and 180"),
        pytest.param(f"<style>a{{b:{'9' * 5000}}}</style>", "long number", id="digits in a sheet"),
        pytest.param(f'<g style="b:{"9" * 5000}!important"/>', "long number", id="digits in a style"),
        ("<line x1=5/>", "broken XML"),
        ('<g id="a"><use href="#a"/></g>', "refers to itself"),
        ('<use id="a" href="#b"/><use id="b" href="#a"/>', "refers to itself"),
        ('<clipPath id="a" clip-path="url(#a)"/><g clip-path="url(#a)"/>', "refers to itself"),
    ],
)
def test_an_error_names_the_line_and_the_cause(element, cause):
    with pytest.raises(InputError, match=f"^line 3, .*{re.escape(cause)}"):
        read(f"{BORDER}\n{element}")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "broken XML"),
        (b"<html/>", "not an SVG"),
        (CLEAN.encode()[:-8], "ends too soon"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged"),
        (document("").encode(), "no lines"),
        (document(f"<line {ENDS}/>").encode(), "line 2, <line>: a shape without a stroke"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_without_a_pattern(data, cause):
    with pytest.raises(InputError, match=cause):
        read_svg(data)


def test_an_entity_opens_no_other_file(tmp_path):
    (tmp_path / "other.xml").write_text(RED)
    head = f'<!DOCTYPE svg [<!ENTITY a SYSTEM "{(tmp_path / "other.xml").as_uri()}">]>'
    with pytest.raises(InputError, match="no other file is opened"):
        read_svg((head + document("&a;")).encode())


def with_entities(entities, body):
    return f"<!DOCTYPE svg [{entities}]>{document(body)}".encode()


def use(number):
    return f'<use href="#g{number}"/>'


def copies(levels, each):
    groups = (f'<g id="g{n + 1}">{use(n) * each}</g>' for n in range(levels))
    return document(f'<defs><g id="g0">{RED}</g>{"".join(groups)}</defs><use href="#g{levels}"/>').encode()


def nested(depth, sheet=""):
    return document(f"<style>{sheet}</style>{'<g>' * depth}{RED}{'</g>' * depth}").encode()


BOMBS = {
    "nested entities": lambda: with_entities('<!ENTITY a "x"><!ENTITY b "&a;&a;">', "&b;"),
    "disguised entities": lambda: with_entities('<!ENTITY a "x"><!ENTITY b "&#38;a;">', "&b;"),
    "a long entity used often": lambda: with_entities(f'<!ENTITY a "{"x" * 10**5}">', "&a;" * 10**4),
    "wide copies": lambda: copies(30, 10),
    "deep copies": lambda: copies(2000, 1),
    "copies of a long path": lambda: document(
        f'<path id="a" d="M0 0{"h1v1" * 10**4}"/>' + '<use href="#a"/>' * 2000
    ).encode(),
    "compressed": lambda: gzip.compress(b" " * 2**20) * (MAX_XML_BYTES // 2**20 + 1),
    "a long path": lambda: document(f'<path d="M0 0{"h1v1" * MAX_SEGMENTS}"/>').encode(),
    "deep groups": lambda: nested(10**4),
    "many elements": lambda: document("<g/>" * MAX_ELEMENTS).encode(),
    "a selector that backtracks": lambda: nested(100, "x " + "g " * 12 + "line{stroke:blue}"),
    "deep selectors": lambda: nested(1, ":not(" * 3000 + "a" + ")" * 3000 + "{stroke:blue}"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_bombs_are_refused_in_little_memory(name):
    data = BOMBS[name]()
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"limit|not allowed|too deeply"):
            read_svg(data)
        assert tracemalloc.get_traced_memory()[1] < 20 * 2**20
    finally:
        tracemalloc.stop()


def test_files_within_the_limits_are_read():
    assert creases(read_svg(nested(MAX_NESTING - 2, "g g line{opacity:.5}"))) == ["M-90"]
    assert len(read_svg(copies(3, 10)).drawing.segments) == 1000


def test_numbers_whose_squares_underflow():
    body = '<path d="M0 0H1e-320V9L1e-160 1e-14M0 5L9 1e-7" stroke="black"/>'
    assert len(read(body, 'viewBox="0 0 9 1e-14"').drawing.segments) == 4


RICH = document(
    "<style>.a{stroke:rgba(0,0,255,.5)} g>path:not(.b){stroke-dasharray:3 1}</style><title>T</title>"
    '<clipPath id="c"><circle cx="100" cy="50" r="80"/></clipPath>'
    '<symbol id="s" viewBox="0 0 9 9"><ellipse rx="4" ry="2" stroke="hsl(0,100%,50%)"/></symbol>'
    '<g transform="rotate(10 5 5) matrix(1 0 0 1 2 3)" clip-path="url(#c)" style="opacity:.9;stroke:#000">'
    '<path class="a" d="M1 2c3 4 15 6 27 8s1 2 3 4q5 6 7 8t9 1a20 30 40 1 0 15 6z" data-foldAngle="20"/>'
    '<use href="#s" x="30" width="40" height="40"/><rect width="200" height="100" rx="5"/></g>',
    'width="20cm" height="10cm" viewBox="0 0 200 100"',
)
TOKENS = re.findall(r"[\d.]+|[a-zA-Z-]+|.", RICH, re.DOTALL)
REPLACEMENTS = ["", "0", "-1", "1e308", "1e-320", "1e999", "1e14", "1e-14", "%", "(", ")", "none", "\\", "é"]


@settings(max_examples=150)
@given(st.dictionaries(st.integers(0, len(TOKENS) - 1), st.sampled_from(REPLACEMENTS), max_size=3))
def test_a_damaged_file_gives_a_sound_drawing_or_an_input_error(changes):
    try:
        drawing = read_svg("".join(changes.get(n, token) for n, token in enumerate(TOKENS)).encode()).drawing
    except InputError:
        assert changes
        return
    assert np.isfinite(drawing.segments).all()
    assert (np.abs(drawing.angles) <= np.pi).all()
    assert len(drawing.segments) == len(drawing.assignments) == len(drawing.places)
