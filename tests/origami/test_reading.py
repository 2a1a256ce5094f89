import csv
import json
import re
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from creaselab import Cutter, Design, InputError, load, save
from creaselab.formats.patterns import FORMATS, format_of
from creaselab.formats.readers import limits
from creaselab_mesh.audit import audit
from creaselab_mesh.planarize import planarize
from drawings import box, check_same_drawing, draw, lopsided

CASES = Path(__file__).parent / "cases"
SUFFIXES = [row.suffixes[0] for row in FORMATS]
# Written by hand with y down, so that a writer's mistake can't hide the same one in a reader.
ROWS = [(1, 0, 0, 4, 0), (1, 4, 0, 4, 2), (1, 4, 2, 0, 2), (1, 0, 2, 0, 0), (2, 1, 0, 0, 1), (3, 2, 0, 4, 2)]
GUIDED = [*ROWS, (4, 0, 0, 3, 2)]
SEEN = planarize(draw(box(0, 0, 4, 2), ("M", (1, 2), (0, 1)), ("V", (2, 2), (4, 0)))).pattern
COLOURS = ["", "BLACK_0", "RED_1", "BLUE_2", "CYAN_3"]


def bean(kind, *ends):
    values = zip(("type", "x0", "y0", "x1", "y1"), (kind % 4, *ends), strict=True)
    inner = "".join(f'<void property="{name}"><int>{n}</int></void>' for name, n in values if n)
    return f'<object class="oripa.OriLineProxy">{inner}</object>\n'


TEXTS = {
    ".cp": "".join("{} {} {} {} {}\n".format(*row) for row in GUIDED),
    ".opx": '<java>\n<object><void property="title"><string>鶴 &lt;1&gt;</string></void>\n'
    + "".join(bean(*row) for row in GUIDED)
    + "</object></java>\n",
    ".ori": json.dumps(
        {
            "lineSegments": [
                {"a": f"{a},{b}", "b": f"{c},{d}", "color": COLOURS[k]} for k, a, b, c, d in GUIDED
            ],
            "title": "鶴 <1>",
        },
        indent=0,
        ensure_ascii=False,
    ),
    ".orh": "<タイトル>\nタイトル,鶴 <1>\n<線分集合>\n"
    + "".join(f"番号,1\n色,{k - 1}\n<tpp>0</tpp>\n座標,{a},{b},{c},{d}\n" for k, a, b, c, d in GUIDED)
    + "<円集合>\n<補助線分集合>\n<camera_of_orisen_nyuuryokuzu>\n",
    ".dxf": "999\nTitle: 鶴 <1>\n0\nSECTION\n2\nENTITIES\n"
    + "".join(
        f"0\nLINE\n8\n{['', 'CutLine', 'MountainLine', 'ValleyLine', 'noname'][k]}\n62\n5\n"
        f"10\n{a}\n20\n{-b}\n11\n{c}\n21\n{-d}\n"
        for k, a, b, c, d in GUIDED
    )
    + "0\nENDSEC\n0\nEOF\n",
    ".obj": "# Created by ORIPA\n# Title: 鶴 <1>\n"
    + "".join(f"v {x} {y} 0\n" for x, y in [(0, 0), (1, 0), (2, 0), (4, 0), (4, 2), (0, 2), (0, 1)])
    + "f 1 2 7\nf 2 3 5 6 7\nf 3 4 5\n#e 2 7 2 180\n#e 3 5 3 180\n",
}
SAVINGS = {
    "clean": str.encode,
    **{
        name: lambda text, name=name: text.encode(name)
        for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")
    },
    "crlf": lambda text: text.replace("\n", "\r\n").encode() + b"\x1a",
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", "\n\n")).encode(),
    "capitals": lambda text: text.upper().replace("&LT;1&GT;", "&lt;1&gt;").encode(),
    "small letters": lambda text: text.lower().encode(),
}


def read(data, name="pattern", line_map=None):
    data = data.encode() if isinstance(data, str) else data
    design = format_of(Path(name), data).read(data, None, line_map or {})
    assert audit(design.pattern) is None
    return design


@pytest.mark.parametrize(
    "case", list(csv.reader((CASES / "cases.csv").read_text().splitlines()))[1:], ids=str
)
def test_each_case_gives_its_drawing_or_its_error(case):
    name, expected = case
    if expected.startswith("error: "):
        with pytest.raises(InputError, match=f"{name}: .*{expected.removeprefix('error: ')}"):
            load(CASES / name)
    else:
        wanted = load(CASES / "expected" / f"{expected}.fold").pattern
        check_same_drawing(load(CASES / name).pattern, wanted, 2e-3)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("suffix", TEXTS)
def test_however_it_was_saved_or_named_it_reads_the_same_and_unmirrored(suffix, saving, tmp_path):
    path = tmp_path / "-折り 100% [a].FOLD"
    path.write_bytes(SAVINGS[saving](TEXTS[suffix]))
    design = load(path)
    check_same_drawing(design.pattern, SEEN)
    assert (design.title, design.repairs) == ("" if suffix == ".cp" else "鶴 <1>", ())
    assert design.guides.tolist() == ([] if suffix == ".obj" else [[[0, 0], [3, -2]]])


def test_oripas_mark_is_found_with_any_spaces():
    check_same_drawing(read(TEXTS[".obj"].replace(" by ", "\N{NO-BREAK SPACE}by  ")).pattern, SEEN)


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "gbk", "ascii"])
def test_orihime_in_a_code_page_or_with_its_words_destroyed(encoding):
    design = read(TEXTS[".orh"].encode(encoding, errors="replace"))
    check_same_drawing(design.pattern, SEEN)
    assert design.title == ("? <1>" if encoding == "ascii" else "鶴 <1>")


@pytest.mark.parametrize(
    ("suffix", "old", "new", "expected"),
    [
        (".cp", "2 1 0", "my notes\n2 1 0", ("dropped", "line 5")),
        (".cp", "4 0 0 3", "77 0 0 3", ("letter", "line 7")),
        (".ori", '"title"', '"circles": [{"x": 1, "y": 1}], "title"', ("dropped", "circles[0]")),
        (".ori", "CYAN_3", "PINK", ("letter", "lineSegments[6]")),
        (".orh", "<円集合>\n", "<円集合>\n番号,1\n中心と半径と色,1,1,1,3\n", ("dropped", "line 34")),
        (".dxf", "0\nENDSEC", "0\nTEXT\n1\nhello\n0\nENDSEC", ("dropped", "line 105, TEXT")),
        (".obj", "f 1 2 7", "l 1 5\nf 1 2 7", ("dropped", "line 10")),
    ],
)
def test_what_is_left_out_is_listed_with_its_place(suffix, old, new, expected):
    design = read(TEXTS[suffix].replace(old, new))
    check_same_drawing(design.pattern, SEEN)
    assert [(repair.kind, repair.place) for repair in design.repairs] == [expected]


@pytest.mark.parametrize(
    ("suffix", "old", "new", "words"),
    [
        (".cp", "2 1 0 0 1", "2 1 0 0", "line 5: expected a type and four"),
        (".cp", "2 1 0 0 1", "2 1,5 0 0 1", "line 5: .*need a point"),
        (".cp", "2 1 0 0 1", "2 1 NaN 0 1", "line 5: 'NaN'"),
        (".opx", "<int>3", "<int>x", "line 8, type: 'x' is not a number"),
        (".ori", '"1,0"', '"1"', r"lineSegments\[4\].a: expected a point"),
        (".orh", "色,1\n", "", "line 22: .*its colour"),
        (".dxf", "0\nENDSEC\n0\nEOF\n", "", "ends too soon"),
        (".dxf", "11\n3\n", "11\n3,5\n", "line 102: '3,5' is not a number"),
        (".dxf", "11\n3\n", "", "line 91: this LINE is incomplete"),
        (".obj", "f 3 4 5", "f 3 4 99", "line 12: there is no vertex '99'"),
    ],
)
def test_an_error_names_the_place_and_the_cause(suffix, old, new, words):
    with pytest.raises(InputError, match=words):
        read(TEXTS[suffix].replace(old, new))


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=8)
@given(
    creases=st.lists(
        st.tuples(st.sampled_from("MV"), *[st.integers(1, 9)] * 2),
        max_size=3,
        unique_by=(lambda c: c[1], lambda c: c[2]),
    ),
    scale=st.sampled_from([1e-3, 1, 77.7]),
)
def test_an_asymmetric_pattern_survives_a_round_trip(suffix, tmp_path_factory, creases, scale):
    lines = [(letter, (10 * a + 5, 0), (10 * b + 5, 50)) for letter, a, b in creases]
    drawing = draw(
        box(0, 0, 150, 50), box(120, 30, 140, 45), ("M", (0, 10), (9, 0)), ("V", (130, 0), (150, 9)), *lines
    )
    design = Design(planarize(replace(drawing, segments=drawing.segments * scale)).pattern)
    path = tmp_path_factory.mktemp("trip") / f"pattern{suffix}"
    save(design, path)
    back = load(path)
    check_same_drawing(back.pattern, design.pattern)
    assert back.repairs == ()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_whatever_saving_does_not_warn_of_comes_back(suffix, tmp_path):
    drawing = lopsided()
    pattern = planarize(replace(drawing, angles=drawing.angles * 0.4)).pattern
    guides = np.array([[[10.0, 10], [30, 90]]])
    design = Design(pattern, sheet_size=0.3, title="鶴 ^<b>&\\U+0041", author="Zoë", guides=guides)
    warned = " ".join(save(design, tmp_path / f"pattern{suffix}"))
    back = load(tmp_path / f"pattern{suffix}")
    check_same_drawing(back.pattern, planarize(drawing).pattern if "fold angles" in warned else pattern)
    assert back.title == design.title or "title" in warned
    assert back.author == design.author or "author" in warned
    assert back.sheet_size == pytest.approx(0.3) or "sheet size" in warned
    assert len(back.guides) == 1 or "guides" in warned


@pytest.mark.parametrize("suffix", [".svg", ".dxf"])
@pytest.mark.parametrize("perforation", [None, (3e-3, 1.5e-3), (1e-3, 2e-3)])
def test_a_cutters_file_reopens_as_its_pattern(suffix, perforation, tmp_path):
    design = Design(planarize(lopsided()).pattern, sheet_size=0.2)
    save(design, tmp_path / f"job{suffix}", cutter=Cutter(perforate=perforation))
    back = load(tmp_path / f"job{suffix}")
    check_same_drawing(back.pattern, design.pattern, 1e-4)
    assert back.sheet_size == pytest.approx(0.2)


FLOODS = {
    "segments.cp": lambda: b"1 0 0 1 1\n" * (limits.MAX_SEGMENTS + 1),
    "prose.cp": lambda: b"words\n" * 10**5,
    "segments.orh": lambda: b"<?>\n?,_\n<?>\n" + b"?,0,0,1,1\n" * (limits.MAX_SEGMENTS + 1),
    "segments.ori": lambda: b'{"lineSegments":[' + b'{"a":0},' * (limits.MAX_SEGMENTS + 1),
    "vertices.obj": lambda: b"\nv 0 0 0" * (2 * limits.MAX_SEGMENTS + 1),
    "entities.dxf": lambda: b"0\nSECTION\n2\nENTITIES\n" + b"0\nLINE\n" * (limits.MAX_ELEMENTS + 1),
    "lists.fold": lambda: b'{"a":[' + b"[]," * limits.MAX_JSON_CONTAINERS,
    "nesting.fold": lambda: b'{"a":' + b"[" * 201 + b"]" * 201 + b"}",
    "entities.opx": lambda: b'<!DOCTYPE java [<!ENTITY a "' + b"x" * 10**5 + b'">]><java>' + b"&a;" * 10**4,
    "points.svg": lambda: b'<svg><path d="M0 0' + b" 1 2 3 4" * limits.MAX_SEGMENTS + b'"/></svg>',
    "curves.svg": lambda: b'<svg><path d="M0 0c' + b".1.2.3.4.5.6" * 300_000 + b'"/></svg>',
    "circles.svg": lambda: b"<svg>" + b'<circle r="1"/>' * 400_000 + b"</svg>",
}


@pytest.mark.parametrize("name", FLOODS)
def test_floods_are_refused_in_little_memory(name, monkeypatch):
    # Counting a million matches takes seconds while memory is traced.
    data = FLOODS[name]()
    if name.startswith(("segments.cp", "segments.orh", "vertices")):
        monkeypatch.setattr(f"creaselab.formats.readers.{name.partition('.')[2]}.MAX_SEGMENTS", 10**4)
    monkeypatch.setattr("creaselab.formats.readers.dxf.records.MAX_ELEMENTS", 10**4)
    with pytest.raises(InputError):
        read(b"?", name)  # Importing the reader takes memory too.
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="limit"):
            read(data, name)
        assert tracemalloc.get_traced_memory()[1] < len(data) + 8 * 2**20
    finally:
        tracemalloc.stop()


REPLACEMENTS = [
    "",
    "0",
    "1",
    "-1",
    "7",
    "1e308",
    "1e-320",
    "1e59",
    "nan",
    "9" * 30,
    "\n",
    ",",
    '"',
    "<",
    "[]",
    "é",
]


@pytest.mark.parametrize("suffix", TEXTS)
@settings(max_examples=60)
@given(st.data())
def test_a_damaged_file_gives_a_sound_pattern_or_an_input_error(suffix, data):
    tokens = re.findall(r"\d+|\w+|.", TEXTS[suffix], re.DOTALL)
    changes = data.draw(
        st.dictionaries(st.integers(0, len(tokens) - 1), st.sampled_from(REPLACEMENTS), max_size=3)
    )
    try:
        read("".join(changes.get(number, token) for number, token in enumerate(tokens)), f"a{suffix}")
    except InputError:
        assert changes
