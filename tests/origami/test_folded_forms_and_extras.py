import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from creaselab import Design, InputError, fold, load, save
from creaselab.formats.fold import encode_fold
from creaselab.formats.readers.fold import read_fold
from creaselab.formats.readers.obj import read_obj
from creaselab_mesh.planarize import planarize
from drawings import box, check_same_drawing, draw
from rigid_folding import fold_rigidly

DRAWING = draw(box(0, 0, 9, 4), ("M", (1, 0), (3, 4)), ("V", (5, 0), (4, 4)), ("V", (7, 0), (9, 3)))


def pattern_folded_by(share):
    return planarize(replace(DRAWING, angles=DRAWING.angles * share)).pattern


def folded_form(pattern, **keys):
    points = Rotation.from_rotvec((0.2, -0.1, 0.3)).apply(fold_rigidly(pattern)[0])
    return {
        "vertices_coords": points.tolist(),
        "faces_vertices": [face.tolist() for face in pattern.faces],
        **keys,
    }


def read(document):
    return read_fold(json.dumps(document).encode())


def saved(design):
    return json.loads(encode_fold(design)[0])


def test_the_shape_alone_gives_the_pattern():
    pattern = pattern_folded_by(0.3)
    document = folded_form(pattern)
    document["faces_vertices"][1].reverse()
    lines = [f"v {x} {y} {z}" for x, y, z in document["vertices_coords"]]
    lines += ["f " + " ".join(str(vertex + 1) for vertex in face) for face in document["faces_vertices"]]
    for design in read(document), read_obj("\n".join(lines).encode()):
        check_same_drawing(design.pattern, pattern)
        assert [repair.kind for repair in design.repairs] == ["unrolled"]


def test_face_orders_tell_mountain_from_valley():
    pattern = pattern_folded_by(1)
    inner = pattern.assignments != "B"
    orders = np.column_stack([pattern.edge_faces[inner], np.sign(pattern.angles[inner]).astype(int)]).tolist()
    check_same_drawing(read(folded_form(pattern, faceOrders=orders)).pattern, pattern)
    unordered = read(folded_form(pattern))
    assert set(unordered.pattern.assignments) == {"B", "U"}
    assert [repair.kind for repair in unordered.repairs] == ["unrolled", *["letter"] * 3]


def test_the_files_own_angles_outrank_the_shape():
    pattern = pattern_folded_by(0.8)
    stated = {key: value for key, value in saved(Design(pattern)).items() if key.startswith("edges_")}
    check_same_drawing(read(folded_form(pattern_folded_by(0.3), **stated)).pattern, pattern)


def test_a_folded_obj_reopens_as_its_pattern(tmp_path):
    design = Design(pattern_folded_by(0.5), sheet_size=0.2)
    fold(design, percent=30).save(tmp_path / "model.obj")
    back = load(tmp_path / "model.obj")
    check_same_drawing(back.pattern, design.pattern)
    assert back.sheet_size == pytest.approx(0.2)


def fan(height, count=4):
    turns = np.arange(count) * 2 * np.pi / count
    rim = np.column_stack([np.cos(turns), np.sin(turns), np.zeros(count)]).tolist()
    return [*rim, [0, 0, height]], [[n, (n + 1) % count, count] for n in range(count)]


def test_slight_strain_is_spread_and_reported():
    points, faces = fan(0.1)
    design = read({"vertices_coords": points, "faces_vertices": faces})
    assert "Lengths changed by up to 0." in design.repairs[0].message
    assert np.ptp(design.pattern.edge_lengths[design.pattern.assignments == "B"]) < 1e-6


PRISM = [[x, y, z] for z in (0, 1) for x, y in ((0, 0), (1, 0), (0, 1))]
SPIRAL = [[0, 0, 0], *([np.cos(n), np.sin(n), n / 50] for n in range(9))]


@pytest.mark.parametrize(
    ("points", "faces", "words"),
    [
        (*fan(1), "corners at vertex 4 add up to 240.0 degrees"),
        (PRISM, [[0, 1, 4, 3], [1, 2, 5, 4], [2, 0, 3, 5]], "tube"),
        (PRISM, [[0, 1, 4, 3], [1, 2, 5, 4], [2, 3, 0, 5]], "one side|no area"),
        (PRISM, [[0, 1, 2], [0, 1, 3], [0, 1, 5]], "3 faces share the edge between vertices 0 and 1"),
        (SPIRAL, [[0, n, n + 1] for n in range(1, 9)], "would lie on other faces"),
    ],
)
def test_a_surface_that_does_not_unroll_says_why(points, faces, words):
    with pytest.raises(InputError, match=f"does not unroll.*({words})"):
        read({"vertices_coords": points, "faces_vertices": faces})


SQUARE = {
    "vertices_coords": [[0, 0], [2, 0], [2, 2], [0, 2]],
    "edges_vertices": [[0, 1], [1, 2], [2, 3], [3, 0], [0, 2]],
    "edges_assignment": list("BBBBM"),
    "faces_vertices": [[0, 1, 2], [0, 2, 3]],
}
EXTRAS = {
    "file_description": "ünï",
    "app:state": {"zoom": [1, None]},
    "frame_app:note": 3,
    "vertices_app:name": list("abcd"),
    "edges_app:name": list("vwxyz"),
    "faces_app:name": ["lower", "upper"],
    "faceOrders": [[0, 1, -1]],
    "file_frames": [
        {"frame_parent": 0, "frame_inherit": True, "frame_classes": ["foldedForm"], "app:step": 1}
    ],
}
CROSSED = {
    "edges_vertices": [*SQUARE["edges_vertices"], [1, 3]],
    "edges_assignment": list("BBBBMV"),
    "edges_app:name": list("vwxyz+"),
}


def test_unknown_keys_survive_round_trips():
    once = saved(read(SQUARE | EXTRAS))
    assert {key: once[key] for key in EXTRAS} == EXTRAS
    assert saved(read(once)) == once


@pytest.mark.parametrize("when", ["read", "edited"])
def test_arrays_follow_their_elements_when_those_are_split(when):
    design = read(SQUARE | EXTRAS | CROSSED)
    if when == "edited":
        design = replace(read(SQUARE | EXTRAS), pattern=design.pattern)
    document, pattern = saved(design), design.pattern
    assert document["vertices_app:name"] == [*"abcd", None]
    names = np.array(document["edges_app:name"])
    assert names[pattern.assignments == "M"].tolist() == ["z", "z"]
    assert names[pattern.assignments == "V"].tolist() == ["+" if when == "read" else None] * 2
    middles = [pattern.vertices[face].mean(axis=0) for face in pattern.faces]
    assert document["faces_app:name"] == ["lower" if y < x else "upper" for x, y in middles]
    assert "faceOrders" not in document
    assert "faceOrders" in " ".join([*encode_fold(design)[1], *(str(each.place) for each in design.repairs)])
    frames = [document, *document["file_frames"]]
    step = next(frame for frame in frames if "app:step" in frame)
    assert frames[step["frame_parent"]]["vertices_coords"] == SQUARE["vertices_coords"]
    check_same_drawing(read(document).pattern, pattern)


def test_an_unrolled_form_stays_in_the_file(tmp_path):
    document = folded_form(pattern_folded_by(0.3), frame_classes=["foldedForm"])
    save(read(document), tmp_path / "both.fold")
    assert json.loads((tmp_path / "both.fold").read_text())["file_frames"] == [document]
    assert load(tmp_path / "both.fold").repairs == ()


def test_arrays_follow_faces_whose_slopes_overflow():
    points = [[0, 0], [2, 1e-320], [2, 2], [0, 2]]
    names = saved(read(SQUARE | EXTRAS | CROSSED | {"vertices_coords": points}))["faces_app:name"]
    assert sorted(names) == ["lower", "lower", "upper", "upper"]


@pytest.mark.parametrize("winding", [1, -1])
def test_the_outside_listed_as_a_face_is_no_fold(tmp_path, winding):
    document = {
        "vertices_coords": [[0, 0], [2, 0], [2, 1], [0, 3]],
        "edges_vertices": [[0, 1], [1, 2], [2, 3], [3, 0], [0, 2]],
        "edges_assignment": list("BBBBV"),
        "faces_vertices": [face[::winding] for face in ([0, 1, 2], [0, 2, 3], [3, 2, 1, 0])],
    }
    (tmp_path / "a.fold").write_text(json.dumps(document))
    design = load(tmp_path / "a.fold")
    assert design.pattern.face_count == 2
    assert design.pattern.vertices[3].tolist() == [0, 3 * winding]
    assert [repair.kind for repair in design.repairs] == ["faces"]
