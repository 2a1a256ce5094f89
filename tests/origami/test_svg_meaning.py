import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from creaselab.cli.main import main
from creaselab.formats.patterns import load
from creaselab.formats.readers.svg.cascade import parse_declarations
from creaselab_mesh.errors import InputError
from svg_files import BORDER, ENDS, creases, document, notes, read

RED = f'<line {ENDS} stroke="red"/>'
OTHER_ENDS = 'x1="0" y1="20" x2="200" y2="80"'


@pytest.mark.parametrize(
    ("letter", "colours"),
    {
        "B": "#000 black #231F20 #333",
        "M": "#F00 RED crimson #ed1c24 #ff005c rgb(100%,0%,0%) hsl(0,100%,50%) darkred",
        "V": "#00f royalblue #2e3192 #29abe2 #314f69 navy",
        "F": "#ff0 gray lightgray cyan",
        "U": "#f0f orchid orange #ffc800",
        "C": "#0f0 limegreen green",
        "J": "gold",
    }.items(),
)
def test_near_colours(letter, colours):
    for colour in colours.split():
        assert read(f'<line {ENDS} stroke="{colour}"/>{RED}').drawing.assignments[0] == letter, colour


def test_a_near_colour_is_reported_once_and_a_standard_one_never():
    got = read(f'{BORDER}{RED}\n<g stroke="navy">\n<line {ENDS}/>\n<line {ENDS}/></g>')
    assert notes(got, "guess") == [("line 4, <line>", "The colour #000080 was read as valley (2 shapes).")]


@pytest.mark.parametrize(
    ("sheet", "attributes"),
    [
        ("", 'stroke="red" style="stroke:blue"'),
        ("line{stroke:blue}", 'stroke="red"'),
        (".a{stroke:blue} line{stroke:red}", 'class="b a"'),
        (".a{stroke:red} .a{stroke:blue}", 'class="a"'),
        ("#x{stroke:blue} .a.b{stroke:red}", 'id="x" class="a b"'),
        ("#x{stroke:red}", 'id="x" style="STROKE : Blue"'),
        ("line{stroke:blue !important}", 'style="stroke:red"'),
        ("line{stroke:red!important}", 'style="stroke:blue ! important;stroke:red"'),
        ("svg g > line, path{stroke:blue} svg > line{stroke:red}", ""),
        ("<![CDATA[/* x */ g{stroke:blue} line:hover{stroke:red}]]>", 'stroke="inherit"'),
        ("@media screen{line{stroke:blue}} @media print{line{stroke:red}}", ""),
        ("g{color:blue}", 'stroke="currentColor"'),
        (":root{--fold:blue} line{stroke:var(--fold, red)}", ""),
        ("", 'style="stroke:var(--none, blue)"'),
        ("", 'style="stroke:blue;stroke:nonsense"'),
        ("", 'style="stroke:#0000ff icc-color(print, 1, 1, 0, 0)"'),
        ("", 'stroke="url(#gone) blue"'),
    ],
)
def test_the_cascade(sheet, attributes):
    assert creases(read(f"<g><line {ENDS} {attributes}/></g><defs><style>{sheet}</style></defs>")) == ["V180"]


@given(
    st.lists(st.sampled_from(["stroke", "Opacity", "x", ":", ":", ";", " ", "red", "#0f0", "rgb(1, 2,3)"]))
)
def test_a_plain_style_splits_as_it_tokenizes(parts):
    text = " ".join(parts)
    assert parse_declarations(text) == parse_declarations(text + "/**/")


def test_a_swatch_is_a_colour_and_a_gradient_is_not():
    paints = (
        '<linearGradient id="a"><stop style="stop-color:blue;stop-opacity:.5"/></linearGradient>'
        '<linearGradient id="b" href="#a"/>'
        '<linearGradient id="c"><stop stop-color="red"/><stop stop-color="blue"/></linearGradient>'
    )
    got = read(
        paints + "".join(f'<line {ENDS} stroke="{paint}"/>' for paint in ("url(#b)", "url(#c)", "rde"))
    )
    assert creases(got) == ["V90", "U", "U"]
    assert "'rde' is no plain colour" in notes(got, "guess")[1][1]


@pytest.mark.parametrize(
    ("group", "line", "crease"),
    [
        ("", 'stroke="red" opacity="5e-1"', "M-90"),
        ('opacity=".5"', 'stroke="blue" opacity="50%"', "V45"),
        ('stroke-opacity=".1"', 'stroke="blue" stroke-opacity=".5"', "V90"),
        ('stroke-opacity=".5"', 'stroke="rgba(255,0,0,.5)"', "M-45"),
        ("", 'stroke="#0000ff80"', "V90"),
        ("", 'stroke="red" opacity="7"', "M-180"),
        ("", 'stroke="red" opacity="0"', "M0"),
        ("", 'stroke="magenta" opacity=".5"', "U"),
        ("", 'stroke="red" data-assignment="v" data-foldAngle="60" opacity=".9"', "V60"),
        ('data-assignment="M"', "", "M-180"),
        ("", 'data-foldAngle="-30"', "M-30"),
        ("", 'stroke="yellow" data-assignment="J" data-foldAngle="null"', "J"),
        ('id="Mountain_x20_folds_1_"', 'stroke="blue"', "M-180"),
        ('inkscape:label="V folds" id="layer1"', 'stroke="black"', "V180"),
        ('id="Mountain goat"', 'stroke="blue"', "V180"),
        ('id="flat"', 'stroke="blue"', "V180"),
        ("", 'class="edge valley"', "V180"),
    ],
)
def test_angles_data_attributes_and_names(group, line, crease):
    assert creases(read(f"<g {group}><line {ENDS} {line}/></g>")) == [crease]


def test_a_layer_of_mixed_colours_goes_by_colour():
    assert creases(read(f'<g id="valley">{RED}<line {ENDS} stroke="blue"/></g>')) == ["M-180", "V180"]


def test_a_colour_that_is_overruled_is_reported():
    got = read(f'<line {ENDS} stroke="red" data-assignment="V"/>')
    assert "#ff0000 was read as valley, going by its data attributes" in notes(got, "guess")[0][1]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ('stroke-dasharray="10 3 3 3"', 'stroke-dasharray="8 8"', ["M-180", "V180"]),
        ('stroke-dasharray="10,3,3,3,3,3"', "", ["M-180", "F"]),
        ('stroke-dasharray="none"', 'stroke-dasharray="4"', ["M-180", "V180"]),
        ("", 'stroke="#A2A2A2"', ["M-180", "V180"]),
        ("", 'stroke="lightgray"', ["U", "F"]),
        ('stroke="red" stroke-dasharray="8 8"', 'stroke="#A2A2A2"', ["M-180", "F"]),
    ],
)
def test_drawings_without_colour(first, second, expected):
    hole = '<rect x="150" y="10" width="20" height="20"/>'
    body = f'<g stroke="black">{BORDER}{hole}<line {ENDS} {first}/><line {OTHER_ENDS} {second}/></g>'
    assert creases(read(body)) == expected


@pytest.mark.parametrize("outline", ["M0 0H200V50H150V100H0z", "M0 0H200V50H150V100H0'/><path d='M0 0V100"])
def test_a_hollow_outline_without_colour_stays_the_border(tmp_path, outline):
    body = f"<g stroke='black'><path d='{outline}'/><line {ENDS} stroke-dasharray='3'/></g>"
    (tmp_path / "a.svg").write_text(document(body))
    pattern = load(tmp_path / "a.svg").pattern
    assert pattern.face_count == 2
    assert sorted(pattern.assignments) == [*"BBBBBBBB", "V"]


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        (
            f'<g style="display:none" inkscape:label="Draft" stroke-opacity="?">{RED}</g>',
            "hidden group 'Draft'",
        ),
        (f'<g opacity="0">{RED}</g>', "hidden group"),
        (f'<line {ENDS} stroke="red" visibility="hidden"/>', "hidden shape"),
        (f'<line {ENDS} stroke="transparent"/>', "transparent"),
        (f'<line {ENDS} stroke="white"/>', "white"),
        ('<rect class="valley" width="300" height="300" fill="blue"/>', "without a stroke"),
        ('<path d="M5 5" stroke="red"/>', "no length"),
        ("<text>fold <tspan>here</tspan></text>", "Text"),
        ('<image href="photo.png"/>', "picture"),
        ('<use href="other.svg#a"/>', "no such element"),
        ("<lien/>", "unknown element"),
        ('<style>@import "other.css";</style>', "imported style sheet"),
        ("<style>line:odd{stroke:blue}</style>", "'line:odd' was skipped"),
        ("<style>line:nth-child(2n+){stroke:blue}</style>", "was skipped"),
        ("<style>line:nth-child(+){stroke:blue}</style>", "was skipped"),
        ('<circle cx="40" cy="100" r="2" fill="white" stroke="black"/>', "dot"),
        ('<path d="M230 10h50v50z" stroke="black"/>', "beside the pattern"),
    ],
)
def test_what_is_left_out_is_listed_with_its_place(extra, reason):
    got = read(f"{BORDER}{RED}\n{extra}")
    assert got.drawing.assignments.tolist() == list("BBBBM")
    ((place, message),) = notes(got, "dropped")
    assert place.startswith("line 3, <")
    assert reason in message


def test_definitions_draw_nothing_and_a_child_can_show_in_a_hidden_group():
    unseen = "".join(
        f"<{tag}>{RED}</{tag}>" for tag in ("defs", "symbol", "marker", "pattern", "mask", "x:y")
    )
    got = read(f'{unseen}<g visibility="hidden"><line {ENDS} stroke="blue" visibility="visible"/></g>')
    assert creases(got) == ["V180"]
    assert not got.repairs


@pytest.mark.parametrize("ring", ['cx="40" cy="100" fill="none"', 'cx="150" cy="50"'])
def test_a_punched_hole_is_no_dot(ring):
    got = read(f'{BORDER}{RED}<circle {ring} r="2" stroke="black"/>')
    assert len(got.drawing.segments) >= 5 + 12
    assert not got.repairs


def test_a_black_grid_is_left_out_but_not_a_border_drawn_too_long():
    grid = "".join(f'<path d="M{n} -9V109"/><path d="M-9 {n}H209"/>' for n in (20, 50, 80))
    sides = "".join(f'<path d="{d}"/>' for d in ("M-5 0H205", "M-5 100H205", "M0 -5V105", "M200 -5V105"))
    got = read(f'{BORDER}{RED}<g stroke="black">{grid}</g>')
    assert got.drawing.assignments.tolist() == list("BBBBM")
    assert ["construction grid" in message for _, message in notes(got, "dropped")] == [True] * 6
    assert read(f'<g stroke="black">{sides}</g>{RED}').drawing.assignments.tolist() == list("BBBBM")


def test_a_map_overrides_every_guess():
    body = (
        f'<line {ENDS} stroke="#00aa00" opacity=".5"/><line {ENDS} stroke="#f00" data-assignment="M"/>'
        f'<g inkscape:label="My notes">{RED}</g><g id="Score"><line {ENDS} stroke="black"/></g>'
    )
    line_map = {"#0A0": "valley", "red": "F", "my notes": "ignore", "score": "mountain:45", "teal": "cut"}
    got = read(body, line_map=line_map)
    assert creases(got) == ["V90", "F", "M-45"]
    assert notes(got, "map") == [(None, "No line has the colour or layer 'teal' of the map.")]


@pytest.mark.parametrize("value", ["hill", "", "valley:200", "cut:90", "valley:nan"])
def test_a_bad_map_is_refused(value):
    with pytest.raises(InputError, match="the map reads 'red' as"):
        read(RED, line_map={"red": value})


def test_the_map_on_the_command_line(tmp_path, capsys):
    (tmp_path / "a.svg").write_text(document(BORDER + RED))
    assert main(["info", str(tmp_path / "a.svg"), "--json", "--map", "red=valley"]) == 0
    assert set(json.loads(capsys.readouterr().out)["lines"]) == {"B", "V"}
    assert main(["info", str(tmp_path / "a.svg"), "--map", "red"]) == 2


def test_credits():
    work = (
        "<metadata><rdf:RDF><cc:Work><dc:title>Second</dc:title><dc:creator><cc:Agent>\n"
        "<dc:title>A &amp; B</dc:title></cc:Agent></dc:creator></cc:Work></rdf:RDF></metadata>"
    )
    got = read(f"<title> &lt;First&gt;\n one</title>{work}{RED}")
    assert (got.title, got.author) == ("<First> one", "A & B")
    assert read(f"<g><title>Tooltip</title></g>{work}{RED}").title == "Second"


@pytest.mark.parametrize(
    ("group", "line_map"),
    [('id="Guides" stroke="black"', None), ('stroke="#64c8c8"', None), ('stroke="teal"', {"teal": "guide"})],
)
def test_guides_are_kept_apart_from_the_creases(group, line_map):
    guides = f'<g {group}><path d="M-10 30H210"/></g>'
    imported = read(f'{BORDER}{guides}<line {ENDS} stroke="red"/>', line_map=line_map)
    assert creases(imported) == ["M-180"]
    assert imported.guides.tolist() == [[[-10, 70], [210, 70]]]


def test_a_fill_is_the_sheet_where_no_border_is_drawn():
    page, fold = '<rect width="200" height="100" fill="white"/>', '<path d="M75 25L125 75" stroke="red"/>'
    diamond = '<polygon points="100,0 150,50 100,100 50,50" fill="tan"/>'
    drawing = read(page + diamond + fold).drawing
    assert drawing.segments[drawing.assignments == "B", 0].tolist() == [
        [100, 100],
        [150, 50],
        [100, 0],
        [50, 50],
    ]
    assert read(page + fold).drawing.assignments.tolist() == ["M"]
    assert len(read(BORDER + diamond + fold).drawing.segments) == 5


@pytest.mark.parametrize("word", ["null", "undefined", "NaN"])
def test_an_opacity_that_a_script_left_unset_is_ignored(word):
    assert creases(read(f'{BORDER}<line {ENDS} stroke="red" opacity="{word}"/>')) == ["M-180"]
