"""The pattern writers, each read back without the product's readers, or with other programs."""

import json
import subprocess
import sys
import xml.etree.ElementTree as ET
from dataclasses import replace

import ezdxf
import numpy as np
import pypdfium2
import pytest
from PIL import Image

from creaselab import MATERIALS, Design, InputError, generate, load, save
from creaselab.cli.main import main
from creaselab.formats.writers import WRITERS
from creaselab_mesh.planarize import planarize
from drawings import box, draw, lopsided

AWKWARD = "=1+1 </title>&amp; \"q\" 'a' (x) \\ \\U+0041 ^J %d {0} 折り鶴 Журавль 🦢"
BROKEN = "one\n0\nEOF\r\nv 9 9 9\x00\x1b[2J\ud800\\"
FLAG = Design(
    planarize(draw(box(0, 0, 4, 2), ("M", (1, 0), (0, 1)), ("V", (3, 0), (3, 2)))).pattern, sheet_size=0.16
)
HOLED = Design(planarize(lopsided()).pattern)


def written(design, folder, suffix):
    save(design, folder / f"out{suffix}")
    return folder / f"out{suffix}"


def cp_lines(path):
    return [
        (int(kind), *map(float, ends))
        for kind, *ends in (r.split(" ") for r in path.read_text().splitlines())
    ]


def opx_lines(path):
    proxies = ET.parse(path).findall(".//object[@class='oripa.OriLineProxy']")
    rows = [{item.get("property"): float(item[0].text) for item in proxy} for proxy in proxies]
    return [tuple(row[key] for key in ("type", "x0", "y0", "x1", "y1")) for row in rows]


def ori_lines(path):
    segments = json.loads(path.read_text())["lineSegments"]
    return [(int(s["color"][-1]) + 1, *map(float, f"{s['a']},{s['b']}".split(","))) for s in segments]


def orh_lines(path):
    rows = [row.split(",") for row in path.read_text("utf-8").splitlines()]
    colours, ends = ([row[1:] for row in rows if row[0] == word] for word in ("色", "座標"))
    return [(int(colour) + 1, *map(float, end)) for (colour,), end in zip(colours, ends, strict=True)]


@pytest.mark.parametrize(
    ("suffix", "lines"), [(".cp", cp_lines), (".opx", opx_lines), (".ori", ori_lines), (".orh", orh_lines)]
)
def test_editors_get_the_sheet_400_wide_with_y_down(tmp_path, suffix, lines):
    found = {(kind, *sorted([(a, b), (c, d)])) for kind, a, b, c, d in lines(written(FLAG, tmp_path, suffix))}
    assert {line for line in found if line[0] != 1} == {
        (2, (-200, 0), (-100, 100)),
        (3, (100, -100), (100, 100)),
    }
    assert len(found) == len(FLAG.pattern.edges)


def test_dxf_is_in_millimetres_with_y_up_and_oripas_colours(tmp_path):
    document = ezdxf.readfile(written(FLAG, tmp_path, ".dxf"))
    assert document.units == 4
    assert not document.audit().has_errors
    (mountain,) = document.modelspace().query("LINE[layer=='MountainLine']")
    assert sorted([tuple(mountain.dxf.start), tuple(mountain.dxf.end)]) == [(0, 40, 0), (40, 0, 0)]
    colours = {line.dxf.layer: line.dxf.color for line in document.modelspace()}
    assert colours == {"MountainLine": 1, "ValleyLine": 5, "BorderLine": 3}


@pytest.mark.parametrize("suffix", [".svg", ".dxf"])
def test_a_drawing_reopens_with_its_letters_angles_guides_and_size(tmp_path, suffix):
    drawing = draw(
        box(0, 0, 9, 4), *((letter, (x, 0), (x + 0.5, 4)) for x, letter in enumerate("MVFUJMC", 1))
    )
    guides = np.array([[(-1, 1), (5, 3.5)]])
    angles = drawing.angles * np.linspace(0.1, 1, len(drawing.angles))
    design = Design(planarize(replace(drawing, angles=angles)).pattern, sheet_size=0.237, guides=guides)
    back = load(written(design, tmp_path, suffix))
    assert (back.guides - back.pattern.vertices.min(axis=0)) * 9 / back.pattern.size == pytest.approx(guides)

    def edges(pattern):
        middles = (pattern.vertices - pattern.vertices.min(axis=0))[pattern.edges].mean(axis=1) / pattern.size
        return sorted(
            zip(pattern.assignments, middles.round(9).tolist(), pattern.angles.round(12), strict=True)
        )

    assert edges(back.pattern) == edges(design.pattern)
    assert back.sheet_size == pytest.approx(0.237, rel=1e-10)
    assert not back.repairs


def test_svg_keeps_short_edges_longer_than_origami_simulator_merges(tmp_path):
    design = Design(planarize(draw(box(0, 0, 1, 1), ("M", (0.001, 0), (0.001, 1)))).pattern)
    root = ET.parse(written(design, tmp_path, ".svg")).getroot()
    ends = np.array(
        [[float(line.get(key)) for key in ("x1", "y1", "x2", "y2")] for line in root.findall(".//{*}line")]
    )
    assert np.hypot(*(ends[:, :2] - ends[:, 2:]).T).min() > 3
    assert not any(element.get("transform") for element in root.iter())


def printed(design, folder, suffix):
    """The picture in RGB, and its pixels for each millimetre."""
    if suffix == ".pdf":
        page = pypdfium2.PdfDocument(written(design, folder, suffix))[0]
        return page.render(scale=10 * 25.4 / 72).to_pil().convert("RGB"), 10
    image = Image.open(written(design, folder, suffix))
    return image, image.info["dpi"][0] / 25.4


@pytest.mark.parametrize("suffix", [".pdf", ".png"])
def test_a_print_has_true_size_is_unmirrored_and_reads_in_grey(tmp_path, suffix):
    image, zoom = printed(FLAG, tmp_path, suffix)
    dark = np.asarray(image.convert("L")) < 170
    rows, columns = (
        np.flatnonzero(dark.sum(axis=1) > 150 * zoom),
        np.flatnonzero(dark.sum(axis=0) > 75 * zoom),
    )
    top, bottom = rows[rows < rows.mean()].mean(), rows[rows > rows.mean()].mean()
    left, right = columns[columns < columns.mean()].mean(), columns[columns > columns.mean()].mean()
    assert ((right - left) / zoom, (bottom - top) / zoom) == pytest.approx((160, 80), abs=0.15)

    def inked(start, end):
        x, y = np.linspace(start, end, 400).T * zoom
        return dark[(bottom - y).round().astype(int), (left + x).round().astype(int)].mean()

    assert inked((38, 2), (2, 38)) > 0.98
    assert 0.5 < inked((120, 2), (120, 78)) < 0.8
    assert inked((38, 78), (2, 42)) == inked((40, 2), (40, 78)) == 0


@pytest.mark.parametrize(
    ("size", "page"), [(0.15, (210, 297)), (0.25, (297, 210)), (0.35, (420, 297)), (2.0, (2028, 1045))]
)
def test_the_page_is_the_smallest_that_fits(tmp_path, size, page):
    found = pypdfium2.PdfDocument(written(replace(FLAG, sheet_size=size), tmp_path, ".pdf"))[0]
    assert np.array(found.get_size()) * 25.4 / 72 == pytest.approx(page, abs=0.01)
    assert all(word in found.get_textpage().get_text_range() for word in ("Mountain", "Valley", "50 mm"))


def test_a_sheet_too_large_for_a_page_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"out\.pdf.*5,080 mm"):
        written(replace(FLAG, sheet_size=6.0), tmp_path, ".pdf")
    assert not list(tmp_path.iterdir())


def title_in(path):
    if path.suffix == ".pdf":
        return pypdfium2.PdfDocument(path).get_metadata_value("Title")
    return Image.open(path).text["Title"] if path.suffix == ".png" else load(path).title


@pytest.mark.parametrize("suffix", [suffix for suffix in WRITERS if suffix != ".cp"])
def test_a_title_stays_text(tmp_path, suffix):
    assert title_in(written(replace(FLAG, title=AWKWARD, author=AWKWARD), tmp_path, suffix)) == AWKWARD
    path = tmp_path / f"broken{suffix}"
    warnings = save(replace(FLAG, title=BROKEN, author=BROKEN), path)
    assert title_in(path).startswith("one")
    assert suffix == ".fold" or any("title" in warning for warning in warnings)
    if suffix not in (".pdf", ".png"):
        assert len(load(path).pattern.vertices) == len(FLAG.pattern.vertices)


def test_the_page_shows_the_title_as_it_is(tmp_path):
    design = replace(FLAG, title="(Zoë) \\ <b> 折り鶴", author="=A")
    assert save(design, tmp_path / "a.pdf") == ()
    text = pypdfium2.PdfDocument(tmp_path / "a.pdf")[0].get_textpage().get_text_range()
    assert "(Zoë) \\ <b> 折り鶴" in text
    assert "=A" in text


@pytest.mark.parametrize(
    ("suffix", "lost"),
    [
        (".fold", ""),
        (".cp", "cuts hinges angles size material title author"),
        (".opx", "cuts angles size material"),
        (".ori", "cuts hinges angles size material author"),
        (".orh", "cuts hinges angles size material author"),
        (".svg", "material"),
        (".dxf", "material"),
        (".pdf", "angles material"),
        (".png", "angles material"),
        (".obj", "cuts hinges guides material"),
    ],
)
def test_each_loss_has_one_warning(tmp_path, suffix, lost):
    drawing = draw(box(0, 0, 4, 2), ("M", (1, 0), (1, 2)), ("U", (2, 0), (2, 2)), ("C", (3, 0), (3, 1)))
    pattern = planarize(replace(drawing, angles=drawing.angles / 2)).pattern
    guides = np.array([[(-9.0, 1), (9, 1.5)], [(7, 7), (8, 8)]])
    design = Design(
        pattern,
        material=list(MATERIALS.values())[-1],
        sheet_size=0.2,
        title="Title",
        author="Author",
        guides=guides,
    )
    warnings = save(design, tmp_path / f"a{suffix}")
    assert len(warnings) == len(lost.split())
    assert all(word in warning for word, warning in zip(lost.split(), warnings, strict=True))
    assert save(replace(FLAG, sheet_size=0.15), tmp_path / f"b{suffix}") == ()


def test_a_fold_files_own_keys_are_a_loss_elsewhere(tmp_path):
    path = written(FLAG, tmp_path, ".fold")
    path.write_text(json.dumps({**json.loads(path.read_text()), "app:notes": "fold slowly"}))
    assert save(load(path), tmp_path / "a.svg") == (
        "SVG holds none of the FOLD file's other keys ('app:notes').",
    )


def test_rigid_faces_are_a_loss(tmp_path):
    assert save(replace(FLAG, rigid=((2.0, 1.0),)), tmp_path / "a.svg") == (
        "SVG holds no pins or rigid faces.",
    )


def test_the_tie_of_a_hole_is_not_drawn(tmp_path):
    assert "J" in HOLED.pattern.assignments
    assert save(HOLED, tmp_path / "a.cp") == ("CP has no cuts: 1 edge is written as border.",)
    assert "Join" not in written(HOLED, tmp_path, ".svg").read_text()


def test_another_process_writes_the_same_bytes(tmp_path):
    script = "import creaselab, sys; [creaselab.save(creaselab.generate('crane'), p) for p in sys.argv[1:]]"
    subprocess.run([sys.executable, "-c", script, *(f"a{s}" for s in WRITERS)], cwd=tmp_path, check=True)
    for suffix in WRITERS:
        assert (
            written(generate("crane"), tmp_path, suffix).read_bytes()
            == (tmp_path / f"a{suffix}").read_bytes()
        )


def test_commands_print_the_warnings_and_put_them_in_json(tmp_path, capsys):
    assert main(["generate", "crane", "-o", str(tmp_path / "a.cp"), "--json"]) == 0
    out, err = capsys.readouterr()
    assert "CP holds no title." in json.loads(out)["warnings"]
    assert "a.cp: CP holds no title." in err
