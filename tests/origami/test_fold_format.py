import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from creaselab import Design, InputError, load, save
from creaselab.formats.fold import file_keys
from creaselab.formats.readers.fold import read_fold
from creaselab_lattice.material import MATERIALS
from creaselab_mesh.audit import audit
from creaselab_mesh.planarize import planarize
from drawings import lopsided

# A 4 by 2 sheet with a mountain and a valley. It has no symmetry, and its numbering has no order.
POINTS = [[4, 2], [0, 0], [1, 0], [4, 0], [2, 2], [0, 2]]
PLAIN = {
    "vertices_coords": POINTS,
    "edges_vertices": [[2, 4], [1, 2], [3, 2], [3, 0], [0, 4], [4, 5], [5, 1], [4, 3]],
    "edges_assignment": list("MBBBBBBV"),
    "edges_foldAngle": [-180, 0, 0, 0, 0, 0, 0, 60],
    "faces_vertices": [[3, 0, 4], [1, 2, 4, 5], [4, 2, 3]],
}
BENT = [[x, y, x * y] for x, y in POINTS]
FOLDED_FLAT = [[2, 0], *POINTS[1:]]
Y_DOWN = [[x, -y] for x, y in POINTS]


def read(document=PLAIN, **changes):
    merged = {key: value for key, value in (document | changes).items() if value is not ...}
    design = read_fold(json.dumps(merged).encode())
    assert audit(design.pattern) is None
    return design


def kinds(design):
    return Counter(repair.kind for repair in design.repairs)


def check_plain(pattern):
    assert pattern.vertices.tolist() == POINTS
    assert pattern.edges.tolist() == PLAIN["edges_vertices"]
    assert pattern.assignments.tolist() == PLAIN["edges_assignment"]
    assert np.degrees(pattern.angles) == pytest.approx(PLAIN["edges_foldAngle"])
    assert sorted(map(sorted, pattern.faces)) == sorted(map(sorted, PLAIN["faces_vertices"]))


def test_a_valid_file_keeps_its_numbering():
    design = read()
    check_plain(design.pattern)
    assert [face.tolist() for face in design.pattern.faces] == PLAIN["faces_vertices"]
    assert design.repairs == ()


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param({"faces_vertices": ...}, id="no faces"),
        pytest.param({"faces_vertices": None, "file_frames": None}, id="null keys"),
        pytest.param({"faces_vertices": [[4, 0, 3], [1, 2, 4, 5], [4, 2, 3]]}, id="one face backwards"),
        pytest.param({"edges_foldAngle": [None] * 7 + [60]}, id="null angles"),
        pytest.param({"edges_assignment": list("mbbbbbbv")}, id="small letters"),
        pytest.param({"edges_foldAngle": ..., "edges_foldAngles": PLAIN["edges_foldAngle"]}, id="1.0"),
        pytest.param({"vertices_coords": [[4, 2, 0], [0], *POINTS[2:]]}, id="mixed dimensions"),
        pytest.param({"vertices_coords": [[x, 7, y] for x, y in POINTS]}, id="xz"),
        pytest.param({"vertices_coords": [[x, 0, -y] for x, y in POINTS]}, id="xz, other winding"),
        pytest.param({"vertices_coords": Y_DOWN}, id="clockwise"),
        pytest.param(
            {"vertices_coords": Y_DOWN, "faces_vertices": ..., "file_creator": "oriedita"}, id="Oriedita"
        ),
        pytest.param({"frame_classes": ["foldedForm"]}, id="flat but called folded"),
    ],
)
def test_other_spellings_read_the_same(changes):
    design = read(**changes)
    check_plain(design.pattern)
    assert design.repairs == ()


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"edges_assignment": ...}, {"border": 6}),
        ({"edges_assignment": list("MBBBBBBU")}, {"angle": 1}),
        ({"edges_foldAngle": [180, 0, 0, 0, 0, 0, 0, 60]}, {"conflict": 1}),
        ({"edges_foldAngle": [-200, 0, 0, 0, 0, 0, 0, 60]}, {"angle": 1}),
        ({"edges_foldAngle": ..., "edges_foldAngles": [-np.pi, 0, 0, 0, 0, 0, 0, np.pi / 3]}, {"angle": 1}),
        ({"faces_vertices": [[1, 2, 3, 0, 4, 5]]}, {"faces": 1}),
        ({"faces_vertices": PLAIN["faces_vertices"][:2]}, {"faces": 1}),
        ({"vertices_coords": [*POINTS, [9, 9]]}, {"faces": 1, "dropped": 1}),
    ],
)
def test_what_is_mended_is_listed(changes, expected):
    design = read(**changes)
    check_plain(design.pattern)
    assert kinds(design) == expected


@pytest.mark.parametrize("angles", [..., [0] * 8])
def test_without_angles_creases_fold_fully(angles):
    assert read(edges_foldAngle=angles).pattern.angles.tolist() == [-np.pi, 0, 0, 0, 0, 0, 0, np.pi]


def test_an_unknown_letter_is_a_free_hinge():
    design = read(edges_assignment=list("QBBBBBBV"), edges_foldAngle=...)
    assert design.pattern.assignments[0] == "U"
    assert [(repair.place, repair.position) for repair in design.repairs] == [("edge 0", (1.5, 1))]


def test_faces_alone_give_the_edges():
    pattern = read({key: PLAIN[key] for key in ("vertices_coords", "faces_vertices")}).pattern
    assert Counter(pattern.assignments.tolist()) == {"B": 6, "U": 2}


@pytest.mark.parametrize("folded", [BENT, FOLDED_FLAT])
@pytest.mark.parametrize("link", [{"frame_parent": 1, "frame_inherit": True}, {"parent": 1, "inherit": True}])
def test_the_pattern_is_found_in_a_later_frame(folded, link):
    frames = [{"frame_parent": 0, "frame_inherit": True}, {**link, "vertices_coords": POINTS}]
    check_plain(read(vertices_coords=folded, file_frames=frames).pattern)


def test_a_long_chain_of_frames_needs_no_recursion():
    frames = [{"frame_parent": number + 2, "frame_inherit": True} for number in range(5000)]
    check_plain(read({"file_frames": [*frames, PLAIN]}).pattern)


BLANK_STEP = {"vertices_coords": [[0, 0], [1, 0], [0, 1]], "faces_vertices": [[0, 1, 2]]}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"vertices_coords": BENT}, "folded form"),
        ({"vertices_coords": BENT, "faces_vertices": ...}, "folded form, and it has no faces"),
        ({"vertices_coords": BENT, "file_frames": [BLANK_STEP]}, "folded form"),
        ({"vertices_coords": ...}, "no coordinates"),
        ({"vertices_coords": [[float("nan"), 0], *POINTS[1:]]}, r"vertices_coords\[0\]: NaN is not a finite"),
        ({"vertices_coords": [["4", 2], *POINTS[1:]]}, r'vertices_coords\[0\]: "4" is not'),
        ({"vertices_coords": [[1e300, 2], *POINTS[1:]]}, r"vertices_coords\[0\]: .* limit"),
        ({"vertices_coords": 5}, "vertices_coords: expected a list"),
        ({"edges_vertices": [[0, 99]]}, r"edges_vertices\[0\]: there is no vertex 99"),
        ({"edges_vertices": [[0, 1, 2]]}, r"edges_vertices\[0\]: expected a list of two"),
        ({"faces_vertices": [[0, 1, -1]]}, r"faces_vertices\[0\]: there is no vertex -1"),
        ({"faces_vertices": [[0, 1, True]]}, "true is not a vertex number"),
        ({"edges_assignment": ["M"]}, "edges_assignment: there are 1 entries for 8 edges"),
        ({"edges_foldAngle": [float("inf")] * 8}, r"edges_foldAngle\[0\]: Infinity"),
        ({"edges_vertices": [], "faces_vertices": []}, "no lines"),
        ({"file_frames": [{"frame_parent": 1, "frame_inherit": True}]}, "frame 1, frame_parent: .* cycle"),
        ({"file_frames": [{"frame_parent": 5, "frame_inherit": True}]}, "there is no frame 5"),
        ({"creaselab:version": 2}, "newer creaselab"),
        ({"creaselab:sheetSize": -1}, "creaselab:sheetSize"),
        ({"creaselab:material": {"name": "tin"}}, "creaselab:material: thickness"),
    ],
)
def test_bad_files_name_the_place_and_cause(changes, words):
    with pytest.raises(InputError, match=words):
        read(**changes)


scalars = (
    st.none() | st.booleans() | st.integers(-1, 7) | st.floats() | st.sampled_from(["M", "B", "", 10**400])
)
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=4), max_leaves=8)
KEYS = [*PLAIN, "file_frames", "frame_classes", "frame_unit", "file_title", *file_keys(read())]


@settings(max_examples=300)
@given(st.sampled_from(KEYS), st.lists(st.integers(0, 7), max_size=2), values, st.booleans())
def test_damage_gives_a_valid_pattern_or_a_message(key, path, value, with_faces):
    document = json.loads(json.dumps(PLAIN if with_faces else PLAIN | {"faces_vertices": []}))
    holder = document
    for index in path:
        inner = holder[key] if isinstance(holder, list) else holder.get(key)
        if isinstance(inner, list) and inner:
            holder, key = inner, index % len(inner)
    holder[key] = value
    try:
        pattern = read_fold(json.dumps(document).encode()).pattern
    except InputError:
        return
    assert audit(pattern) is None


def test_a_real_unit_gives_the_sheet_size():
    assert read(frame_unit="in").sheet_size == pytest.approx(4 * 0.0254)
    assert read(frame_unit="unit").sheet_size == 0.15
    assert kinds(read(frame_unit="cubit")) == {"unit": 1}


def test_a_design_survives_saving(tmp_path):
    material = replace(MATERIALS["card"], name="my card", thickness=3e-4)
    design = Design(
        planarize(lopsided()).pattern, material=material, sheet_size=0.2, title='折り鶴 "1"', author="Zoë"
    )
    save(design, tmp_path / "a.fold")
    back = load(tmp_path / "a.fold")
    for field in ("vertices", "edges", "assignments", "angles", "face_starts", "face_vertices"):
        assert np.array_equal(getattr(back.pattern, field), getattr(design.pattern, field))
    assert (back.material, back.sheet_size, back.title, back.author) == (material, 0.2, design.title, "Zoë")
    assert back.repairs == ()
    assert json.loads((tmp_path / "a.fold").read_bytes())["frame_unit"] == "mm"


def test_a_fold_result_reopens_as_its_pattern():
    # A square with a split mountain across its middle, and a cut opened from the top down to it.
    flat = [[0, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2], [0, 1], [1, 1], [1, 2], [0.5, 1]]
    lines = {
        "B": [[0, 1], [1, 2], [2, 3], [3, 8], [8, 7], [7, 4], [4, 5], [5, 6], [6, 0]],
        "M": [[6, 9], [9, 7], [7, 2]],
        "J": [[0, 9], [0, 7], [1, 7], [7, 3], [9, 4], [9, 5]],
    }
    triangles = [0, 9, 6, 0, 7, 9, 0, 1, 7, 1, 2, 7, 7, 2, 3, 7, 3, 8, 9, 7, 4, 9, 4, 5, 6, 9, 5]
    result = {
        **file_keys(read()),
        "frame_classes": ["foldedForm"],
        "vertices_coords": [[x, y, abs(y - 1)] for x, y in flat],
        "edges_vertices": [edge for edges in lines.values() for edge in edges],
        "edges_assignment": [letter for letter, edges in lines.items() for _ in edges],
        "faces_vertices": np.reshape(triangles, (-1, 3)).tolist(),
    }
    frame = {
        "frame_classes": ["creasePattern"],
        "frame_parent": 0,
        "frame_inherit": True,
        "vertices_coords": flat,
    }
    design = read(result, file_frames=[frame])
    assert Counter(design.pattern.assignments.tolist()) == {"B": 7, "M": 2, "C": 1}
    assert (design.pattern.face_count, design.repairs) == (3, ())
