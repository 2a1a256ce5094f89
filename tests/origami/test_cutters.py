"""Jobs for cutting machines, measured from the files."""

import itertools
import re
import xml.etree.ElementTree as ET
from dataclasses import replace

import ezdxf
import numpy as np
import pypdfium2
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from creaselab import Cutter, Design, InputError, generate, load, save
from creaselab.cli.main import main
from creaselab.formats.writers.job import plan_jobs
from creaselab.formats.writers.paths import nearest_first
from creaselab_mesh.planarize import planarize
from drawings import box, draw, lopsided

HOLED = Design(planarize(lopsided()).pattern, sheet_size=0.2)


def svg_layers(path):
    root = ET.parse(path).getroot()
    *_, width, height = root.get("viewBox").split()
    assert (root.get("width"), root.get("height")) == (f"{width}mm", f"{height}mm")
    layers = {}
    for group in root.findall("{*}g"):
        paths = layers[group.get("id").replace("-", " ")] = []
        for part in group[0].get("d").split("M")[1:]:
            points = np.array(re.findall(r"[\d.]+", part), float).reshape(-1, 2) * (1, -1) + (
                0,
                float(height),
            )
            paths.append(np.vstack([points, points[:1]]) if "Z" in part else points)
    return layers


def dxf_layers(path):
    document, layers = ezdxf.readfile(path), {}
    assert document.units == 4
    for line in document.modelspace():
        points = line.get_points("xy")
        layers.setdefault(line.dxf.layer, []).append(np.array(points + points[:1] * line.closed))
    return layers


def pdf_layers(path):
    """By colour, in the order of the layers' names."""
    raw, inks = pypdfium2.raw, {}
    page = pypdfium2.PdfDocument(path)[0]
    for item in page.get_objects():
        assert raw.FPDFPageObj_CountMarks(item.raw) == 1
        colour, points = [raw.c_uint() for _ in range(4)], []
        raw.FPDFPageObj_GetStrokeColor(item.raw, *colour)
        for index in range(raw.FPDFPath_CountSegments(item.raw)):
            x, y = raw.c_float(), raw.c_float()
            raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(item.raw, index), x, y)
            points.append(item.get_matrix().on_point(x.value, y.value))
        inks.setdefault(tuple(part.value for part in colour), []).append(np.array(points) * 25.4 / 72)
    names = re.findall(r"/Name \((.*?)\) /Type /OCG", path.read_bytes().decode("latin-1"))
    return dict(zip(names, inks.values(), strict=True))


READERS = {".svg": svg_layers, ".dxf": dxf_layers, ".pdf": pdf_layers}


def drawn(design, letters, margin=2):
    pattern = design.pattern
    points = (pattern.vertices - pattern.vertices.min(axis=0)) * 1000 * design.sheet_size / pattern.size
    return list(points[pattern.edges[np.isin(pattern.assignments, list(letters))]] + margin)


def assert_same_lines(found, wanted):
    """Equal lengths rule out a line drawn twice."""
    found, wanted = shapely.MultiLineString(found), shapely.MultiLineString(wanted)
    assert shapely.hausdorff_distance(found, wanted) < 1e-3
    assert found.length == pytest.approx(wanted.length, abs=1e-2)


def layers_of(design, cutter):
    (job,), _ = plan_jobs(design, cutter, both_sides=False)
    return {operation.name: paths for operation, paths in job.layers.items()}


def random_design(seed):
    rng = np.random.default_rng(seed)
    lines = [(rng.choice(list("MV")), (0, a), (9, b)) for a, b in rng.integers(1, 9, (4, 2)).tolist()]
    lines += [(rng.choice(list("MV")), (a, 0), (b, 9)) for a, b in rng.integers(1, 9, (4, 2)).tolist()]
    return Design(planarize(draw(box(0, 0, 9, 9), *lines)).pattern)


@pytest.mark.parametrize("suffix", READERS)
def test_each_operation_has_a_layer_in_millimetres_in_the_order_of_work(tmp_path, suffix):
    assert save(HOLED, tmp_path / f"a{suffix}", cutter=Cutter()) == ()
    layers = READERS[suffix](tmp_path / f"a{suffix}")
    assert list(layers) == ["Score valley", "Score mountain", "Cut inside", "Cut outline"]
    assert_same_lines(layers["Score valley"], drawn(HOLED, "V"))
    assert_same_lines(layers["Score mountain"], drawn(HOLED, "M"))
    assert_same_lines(layers["Cut inside"] + layers["Cut outline"], drawn(HOLED, "BC"))
    assert [len(paths) for paths in layers.values()] == [1, 1, 2, 1]
    assert np.ptp(layers["Cut outline"][0], axis=0) == pytest.approx((200, 100), abs=1e-3)


@pytest.mark.parametrize("suffix", READERS)
def test_the_back_turned_over_registers_with_the_front(tmp_path, suffix):
    paths = [tmp_path / f"{side}{suffix}" for side in ("front", "back")]
    save(HOLED, paths[0], cutter=Cutter("blade"), back_file=paths[1])
    front, back = map(READERS[suffix], paths)
    assert list(front) == ["Score mountain", "Cut inside", "Cut outline", "Frame"]
    assert list(back) == ["Score valley", "Frame"]
    assert_same_lines(front["Frame"], back["Frame"])
    across = back["Frame"][0][:, 0].min() + back["Frame"][0][:, 0].max()
    margin = front["Cut outline"][0].min(axis=0)
    assert_same_lines(
        [path * (-1, 1) + (across, 0) for path in back["Score valley"]], drawn(HOLED, "V", margin)
    )
    assert_same_lines(front["Score mountain"], drawn(HOLED, "M", margin))


@pytest.mark.parametrize("suffix", [".svg", ".dxf"])
def test_a_job_reopens_as_its_pattern(tmp_path, suffix):
    save(HOLED, tmp_path / f"a{suffix}", cutter=Cutter())
    for letter in "MVBC":
        assert_same_lines(drawn(load(tmp_path / f"a{suffix}"), letter), drawn(HOLED, letter))


@settings(max_examples=15)
@given(st.integers(0, 2**32 - 1), st.sampled_from(["laser", "blade"]))
def test_every_crease_is_scored_once(seed, tool):
    design = random_design(seed)
    layers = layers_of(design, Cutter(tool))
    for letter, name in (("M", "Score mountain"), ("V", "Score valley")):
        if wanted := drawn(design, letter):
            assert_same_lines(layers[name], wanted)
            odd = (np.bincount(design.pattern.edges[design.pattern.assignments == letter].ravel()) % 2).sum()
            ends = 2 * sum((path[0] != path[-1]).any() for path in layers[name])
            assert ends == odd if tool == "laser" else ends >= odd


def test_a_blade_is_lifted_at_a_sharp_corner_and_a_laser_is_not():
    design = Design(planarize(draw(box(0, 0, 4, 4), ("M", (0, 0), (2, 3), (4, 0)))).pattern)
    assert [len(layers_of(design, Cutter(tool))["Score mountain"]) for tool in ("laser", "blade")] == [1, 2]


def test_what_lies_within_a_loop_is_cut_before_it():
    design = Design(
        planarize(
            draw(box(0, 0, 9, 9), box(1, 1, 8, 8, "C"), box(2, 2, 7, 7, "C"), ("C", (4, 4), (5, 4)))
        ).pattern
    )
    widths = [np.ptp(path[:, 0]) for path in layers_of(design, Cutter())["Cut inside"]]
    assert widths == pytest.approx(np.array([1, 5, 7]) * 150 / 9)


def test_paths_are_ordered_as_a_full_search_would():
    paths = list(np.random.default_rng(1).random((60, 2, 2)))
    ordered, here = nearest_first(paths, np.zeros(2)), np.zeros(2)
    assert_same_lines(ordered, paths)
    for number, path in enumerate(ordered):
        assert np.hypot(*(path[0] - here)) == np.hypot(*(np.concatenate(ordered[number:]) - here).T).min()
        here = path[-1]


@settings(max_examples=10)
@given(st.integers(0, 2**32 - 1))
def test_dashes_lie_on_their_creases_and_a_gap_from_the_lines_that_those_meet(seed):
    design = random_design(seed)
    layers = layers_of(design, Cutter(perforate=(3e-3, 1e-3)))
    outline = shapely.LineString(*layers.pop("Cut outline"))
    dashes = [shapely.LineString(path) for paths in layers.values() for path in paths]
    for name, paths in layers.items():
        creases = shapely.MultiLineString(drawn(design, name.split()[1][0].upper()))
        assert creases.buffer(1e-6).contains(shapely.MultiLineString(paths))
    assert shapely.length(dashes).max() == pytest.approx(3) == np.median(shapely.length(dashes))
    assert shapely.length(dashes).sum() > 0.3 * shapely.MultiLineString(drawn(design, "MV")).length
    cuts = np.array([outline, *dashes])
    near, other = shapely.STRtree(cuts).query(cuts, "dwithin", 0.999)
    # Creases that pass close by without meeting keep their dashes, so the gap holds between those that meet.
    edges = shapely.linestrings(drawn(design, "MV"))
    lines = np.array([outline, *edges[shapely.STRtree(edges).nearest(shapely.centroid(dashes))]])
    near, other = near[near != other], other[near != other]
    assert (shapely.distance(lines[near], lines[other]) > 1e-6).all()
    assert not shapely.intersects(cuts[near], cuts[other]).any()


def test_dashes_follow_a_curve_through_its_vertices():
    turns = np.linspace(0, np.pi, 200)
    arc = np.column_stack([75 + 50 * np.cos(turns), 50 * np.sin(turns)]).round(9).tolist()
    design = Design(planarize(draw(box(0, 0, 150, 150), ("V", *arc))).pattern)
    dashes = layers_of(design, Cutter(perforate=(4e-3, 2e-3)))["Perforate valley"]
    assert [shapely.LineString(dash).length for dash in dashes] == pytest.approx([4] * 25)
    assert np.hypot(*(np.concatenate(dashes) - (77, 2)).T) == pytest.approx(50, abs=0.01)
    assert [np.hypot(*(b[0] - a[-1])) for a, b in itertools.pairwise(dashes)] == pytest.approx(
        [2] * 24, abs=0.01
    )


def test_creases_without_room_for_a_dash_are_reported(tmp_path):
    (warning,) = save(
        replace(HOLED, sheet_size=0.002), tmp_path / "a.svg", cutter=Cutter(perforate=(3e-3, 1e-3))
    )
    assert warning.startswith("4 creases are too short")


def test_too_many_dashes_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.svg.*500,000"):
        save(
            replace(generate("miura"), sheet_size=1e3),
            tmp_path / "a.svg",
            cutter=Cutter(perforate=(1e-3, 1e-3)),
        )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("a.cp --cutter laser", ".svg, .dxf, .pdf"),
        ("a.svg --perforate 2 1", "needs --cutter"),
        ("a.svg --back-file b.svg", "needs --cutter"),
        ("a.svg --cutter laser --perforate 2 0.01", "at least 0.05 mm"),
        ("a.svg --cutter laser --perforate nan 1", "not a positive length"),
        ("a.svg --cutter laser --perforate 2 1 --back-file b.svg", "goes through"),
        ("a.svg --cutter laser --back-file ./a.svg", "a file each"),
        ("a.svg --cutter laser --back-file missing/b.svg", "does not exist"),
        ("a.svg --cutter laser --back-file b.pdf --size 6m", "5,080 mm"),
        ("in.svg --cutter laser", "the pattern itself"),
    ],
)
def test_a_mistake_writes_neither_file(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    save(HOLED, "in.svg")
    assert main(["convert", "in.svg", *words.split()]) == 2
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.svg"]


def test_generate_writes_both_sides(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert (
        main(
            ["generate", "--cutter", "laser", "miura", "-o", "a.svg", "--back-file", "b.svg", "--size", "8in"]
        )
        == 0
    )
    assert "203.20 x" in capsys.readouterr().out
    assert list(svg_layers(tmp_path / "b.svg")) == ["Score valley", "Frame"]


@pytest.mark.parametrize("letter", "BC")
def test_what_is_left_after_the_kerf_is_the_size_that_was_drawn(tmp_path, capsys, letter):
    lines = box(0, 0, 100, 60), box(10, 10, 30, 20, letter), box(70, 10, 70.2, 30), ("V", (50, 0), (50, 60))
    save(Design(planarize(draw(*lines), 0.0).pattern, sheet_size=0.1), source := tmp_path / "a.fold")
    flags = "--cutter", "laser", "--kerf", "0.3", "--perforate", "2", "1"
    assert main(["convert", str(source), str(tmp_path / "a.svg"), *flags]) == 0
    assert "1 hole is narrower than the kerf" in capsys.readouterr().err
    layers = svg_layers(tmp_path / "a.svg")
    (outline,), (hole,) = layers["Cut outline"], layers["Cut inside"]
    assert np.ptp(outline, axis=0) - 0.3 == pytest.approx([100, 60], abs=1e-3)
    assert np.ptp(hole, axis=0) + 0.3 == pytest.approx([20, 10], abs=1e-3)
    burnt = np.sort(np.array(layers["Perforate valley"])[..., 1].ravel()).reshape(-1, 2) + np.array(
        [-0.15, 0.15]
    )
    steps = np.diff(burnt.ravel())
    assert (steps[::2], steps[1::2]) == (pytest.approx(2, abs=2e-3), pytest.approx(1, abs=2e-3))


@pytest.mark.parametrize("kerf", [-1e-4, 0.2, float("nan"), "wide", 5e-4])
def test_a_kerf_that_cannot_be_allowed_for_is_refused(kerf):
    with pytest.raises(InputError, match="kerf"):
        Cutter("laser", perforate=(5e-4, 1e-3), kerf=kerf)
