import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from PIL import Image

import creaselab
from creaselab.cli.main import main
from creaselab.flat.files import report_of
from drawings import check_same_drawing
from layer_checks import creased, grid, order_of, pinwheel, strip

SVG = "{http://www.w3.org/2000/svg}"
RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
PLAIN = creaselab.View(pixels=(200, 200), front="red", back="blue", creases=False)


def saved(tmp_path, design):
    creaselab.save(design, path := tmp_path / "my pattern.fold")
    return str(path)


def answer(capsys, *words):
    status = main(["layers", *map(str, words), "--json"])
    return status, json.loads(capsys.readouterr().out)


def test_the_verdict_the_count_and_a_chosen_state(tmp_path, capsys):
    path = saved(tmp_path, pinwheel())
    status, found = answer(capsys, path)
    assert (status, found["foldable"], found["overlaps"], found["states"], found["conflict"]) == (
        0,
        True,
        8,
        None,
        [],
    )
    assert answer(capsys, path, "--count")[1]["states"] == "16"
    assert main(["layers", path, "--state", "5"]) == 0
    assert "5 of 16" in capsys.readouterr().out


def test_a_count_of_thousands_of_digits_is_written_in_full():
    model = replace(creaselab.layers(pinwheel()), states=10**5000)
    assert report_of(model)["states"] == "1" + "0" * 5000


def test_a_conflict_is_exit_1_and_is_still_written(tmp_path, capsys):
    path, outputs = (
        saved(tmp_path, strip([3, 1, 3], "VV")),
        [tmp_path / f"no.{s}" for s in ("fold", "svg", "png")],
    )
    status, found = answer(capsys, path, *(f"-o{out}" for out in outputs), "--assign", tmp_path / "mv.fold")
    assert (status, found["foldable"], found["conflict"], len(found["conflict_creases"])) == (
        1,
        False,
        [0, 1, 2],
        2,
    )
    assert found["outputs"] == list(map(str, outputs))
    assert not (tmp_path / "mv.fold").exists()
    document = json.loads(outputs[0].read_text())
    assert (document["faceOrders"], document["creaselab:layers"]["reason"]) == ([], found["reason"])
    assert [group.get("id") for group in ElementTree.parse(outputs[1]).iter(f"{SVG}g")] == [
        "conflict",
        "x-ray",
    ]


def test_a_state_that_could_not_be_reached_is_exit_1(tmp_path, capsys):
    status, found = answer(capsys, saved(tmp_path, pinwheel()), "--state", 2, "--time-limit", 0)
    assert (status, found["state"], found["states"]) == (1, "1", None)


def test_mountains_and_valleys_are_assigned(tmp_path, capsys):
    assert answer(capsys, saved(tmp_path, grid(range(5), range(4))), "--assign", tmp_path / "mv.svg")[0] == 0
    design = creaselab.load(tmp_path / "mv.svg")
    assert set(design.pattern.assignments) == set("BMV")
    assert not creaselab.check(design)
    assert creaselab.layers(design).foldable


def test_a_partial_fold_is_folded_flat_with_a_warning(tmp_path, capsys):
    assert main(["layers", saved(tmp_path, creased().add_lines([(0, 0), (1, 1)], "V", 90))]) == 0
    assert "1 crease of less than 180 degrees" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "x.stl"], "use .fold, .svg, .png"),
        (["-o", "my pattern.fold"], "this is the pattern"),
        (["-o", "x.fold", "--assign", "x.fold"], "can't hold both"),
        (["-o", "x.png", "--assign", "x.what"], "x.what"),
        (["-o", "x.png", "--state", "99"], "--state: there is no state 99; the last is 16"),
        (["--time-limit", "-1"], "--time-limit"),
        (["--front", "reddish"], "--front"),
        (["--roll", "nan"], "--roll"),
    ],
)
def test_bad_usage_writes_nothing(tmp_path, capsys, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    assert main(["layers", saved(tmp_path, pinwheel()), *words]) == 2
    assert message in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == 1


def test_face_orders_follow_the_normals(tmp_path):
    """In FOLD, [f, g, 1] puts f on the side that g's normal points to. So a valley always gives 1."""
    model = creaselab.layers(creaselab.generate("crane"))
    model.save(tmp_path / "crane.fold")
    document = json.loads((tmp_path / "crane.fold").read_text())
    points = np.array(document["vertices_coords"])
    up = [shapely.LinearRing(points[loop]).is_ccw for loop in document["faces_vertices"]]
    assert {(f, g) if (s == 1) == up[g] else (g, f) for f, g, s in document["faceOrders"]} == order_of(model)
    signs, pattern = {frozenset((f, g)): s for f, g, s in document["faceOrders"]}, model.design.pattern
    for letter, sign in (("V", 1), ("M", -1)):
        assert {signs[frozenset(faces)] for faces in pattern.edge_faces[pattern.assignments == letter]} == {
            sign
        }
    check_same_drawing(creaselab.load(tmp_path / "crane.fold").pattern, pattern)


def test_a_cut_opens_in_the_file(tmp_path):
    model = creaselab.layers(creased(("C", (0.5, 0.5), (1, 0.5)), ("V", (0.7, 0), (0.7, 0.5))))
    model.save(tmp_path / "cut.fold")
    document = json.loads((tmp_path / "cut.fold").read_text())
    points, loops = np.array(document["vertices_coords"]), document["faces_vertices"]
    assert np.allclose(points[np.concatenate(loops)], np.vstack(model.polygons))
    sides = {frozenset(side) for loop in loops for side in zip(loop, np.roll(loop, 1), strict=True)}
    assert sides == set(map(frozenset, document["edges_vertices"]))
    assert creaselab.layers(tmp_path / "cut.fold").overlaps == 1


def colour_in_svg(path, x, y):
    found = WHITE
    for element in ElementTree.parse(path).iter(f"{SVG}path"):
        rings = [np.array(re.findall(r"[-\d.]+", ring), float) for ring in element.get("d").split("Z")[:-1]]
        if sum(shapely.contains_xy(shapely.Polygon(ring.reshape(-1, 2)), x, y) for ring in rings) % 2:
            found = tuple(bytes.fromhex(element.get("fill")[1:]))
    return found


def woven():
    """A holed square whose four flaps lie in a cycle, two with their ends folded back."""
    hole = [(2.2, 2.2), (2.8, 2.2), (2.8, 2.8), (2.2, 2.8)]
    design = pinwheel().add_lines(list(zip(hole, np.roll(hole, 1, 0), strict=True)), "B")
    model = creaselab.layers(
        design.add_lines([[(0, -1.5), (5, -1.5)], [(0, 6.5), (5, 6.5)]], "V"), count=True
    )
    base = model.stack_at(2.1, 2.5)
    for number in range(1, model.states + 1):
        state = model.in_state(number)
        tops = {state.stack_at(x, y)[-1] for x in (0.3, 4.7) for y in (0.3, 4.7)}
        if len(tops) == 4 and not tops & set(base):
            return state
    raise AssertionError("no cyclic state")


@pytest.mark.parametrize("side", ["front", "back"])
def test_pictures_show_the_outermost_face_of_a_cyclic_order_with_a_hole(tmp_path, side):
    model, seen = woven(), set()
    model.save(tmp_path / "a.png", tmp_path / "a.svg", side=side, view=PLAIN)
    image = Image.open(tmp_path / "a.png")
    for x in (0.3, 1.25, 1.75, 2.5, 3.75, 4.7):
        for y in (0.3, 1.25, 1.75, 2.5, 3.75, 4.7):
            stack = model.stack_at(x, y)[:: 1 if side == "front" else -1]
            expected = (RED if model.front_up[stack[-1]] == (side == "front") else BLUE) if stack else WHITE
            # The model is 5 across, and the margins take 10 pixels.
            at = 10 + 36 * (x if side == "front" else 5 - x), 190 - 36 * y
            assert image.getpixel(at) == colour_in_svg(tmp_path / "a.svg", *at) == expected
            seen.add(expected)
    assert seen == ({RED, BLUE, WHITE} if side == "front" else {BLUE, WHITE})


def test_an_xray_is_darker_where_there_are_more_layers(tmp_path):
    creaselab.layers(pinwheel()).save(tmp_path / "x.png", side="xray", view=PLAIN)
    image = Image.open(tmp_path / "x.png").convert("L")
    assert 255 > image.getpixel((100, 100)) > image.getpixel((100, 30)) > image.getpixel((30, 30))


def test_a_title_stays_text_and_a_camera_is_refused(tmp_path):
    model = creaselab.layers(replace(pinwheel(), title="<b> & </svg>"))
    model.save(tmp_path / "a.svg")
    assert ElementTree.parse(tmp_path / "a.svg").find(f"{SVG}title").text == "<b> & </svg>"
    with pytest.raises(creaselab.InputError, match="no camera"):
        model.save(tmp_path / "a.png", view=creaselab.View(azimuth=0, elevation=30))
