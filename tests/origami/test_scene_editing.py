"""The editor's side of scenes, without a window."""

import json
import os
from dataclasses import replace

import numpy as np
import pytest

from creaselab import Design, InputError, Scene, generate, run, save
from creaselab.editing.document import Reading
from creaselab.editing.editor import Editor
from creaselab.editing.scene import tools
from creaselab.editing.scene.additions import OBSTACLES
from creaselab.editing.scene.curves import Column, curve_of
from creaselab.editing.scene.entries import WHOLE, Address
from creaselab.editing.scene.fields import parsed
from creaselab.editing.scene.marks import to_pattern
from creaselab.editing.scene.opening import design_of, example_scenes, standing_alone
from creaselab.editing.scene.running import KEPT_RUNS, make_room
from creaselab.editing.scene.scene_editor import SceneEditor
from creaselab.editing.scene.staging import Stage
from creaselab.scenes.cloth.cache import CREATOR
from creaselab.scenes.files import as_data
from creaselab.scenes.layout import creased
from creaselab.scenes.shapes import shapes_of
from creaselab_mesh.pen import Pen
from creaselab_mesh.tools.changes import Add, Reshape, Transform

RADIUS = 0.01
HINGED = Design.blank().add_lines([(0.5, 0), (0.5, 1)], "valley", 90)


def editing(design=HINGED, **keys):
    editor = Editor(replace(design, scene=Scene(**keys)) if keys else design)
    return editor, SceneEditor(editor)


def use(editor, tool, *points, modifiers=()):
    editor.use(tool)
    for point in points:
        editor.click(point, RADIUS, modifiers)


def drag(editor, tool, start, end, modifiers=()):
    editor.use(tool)
    editor.press(start, RADIUS, "left", modifiers)
    editor.move(end, RADIUS, "left", modifiers)
    editor.release(end, RADIUS, "left", modifiers)


def places(scene):
    return [to_pattern(scene.sheet, trace.points) for mark in scene.marks for _, trace in mark.traces]


def typed(scene, address, key, text):
    scene.choose(address)
    return scene.type_into(next(row for row in scene.rows if ".".join(row.key) == key), text)


def numbers_in(data):
    if isinstance(data, dict | list):
        return [n for each in (data.values() if isinstance(data, dict) else data) for n in numbers_in(each)]
    return [] if isinstance(data, str) else [data]


@pytest.mark.parametrize("path", example_scenes(), ids=lambda path: path.stem)
def test_an_example_is_the_same_scene_in_the_editor_and_every_box_reads_back(path):
    design = Reading().open(path).design
    one, other = (Stage(each).unassembled()[0] for each in (Scene.load(path), standing_alone(design)))
    assert other.positions == pytest.approx(one.positions, abs=1e-12)
    editor, scene = editing(design)
    assert not scene.problems
    for address in scene.entries:
        scene.choose(address)
        for row in scene.rows:
            assert scene.type_into(row, row.value) == ""
    assert numbers_in(as_data(editor.design.scene)) == pytest.approx(
        numbers_in(as_data(design.scene)), rel=1e-5
    )


def test_an_outline_keeps_its_own_coordinates_and_its_place_in_space():
    scene = Scene(
        bodies=[{"outline": [(0.1, 0.2), (0.3, 0.2), (0.2, 0.3)], "rotation": (0, 0, 90), "mesh_size": 0.08}],
        supports=[{"along": [(0.1, 0.2), (0.3, 0.2)], "hold": "clamped"}],
        loads=[{"at": (0.2, 0.3), "force": "0.1 mN"}],
        path={"steps": 1},
    )
    one, other = (run(each).frames[-1].positions for each in (scene, standing_alone(design_of(scene))))
    assert other.min(axis=0) == pytest.approx(one.min(axis=0), rel=0.02)
    assert other.max(axis=0)[:2] == pytest.approx(one.max(axis=0)[:2], abs=1e-6)


def test_a_mesh_from_a_file_is_shown_as_its_outline_and_can_be_pinned(tmp_path):
    (tmp_path / "panel.obj").write_text("v 0 0 0\nv 0.2 0 0\nv 0.2 0.1 0\nv 0 0.1 0\nf 1 2 3\nf 1 3 4\n")
    (tmp_path / "panel.toml").write_text(
        'gravity = true\n[[bodies]]\nmesh = "panel.obj"\nfabric = "silk"\n[motion]\n'
        "duration = 0.1\nframes = 2"
    )
    editor, scene = editing(Reading().open(tmp_path / "panel.toml").design)
    corners = editor.design.pattern.vertices
    assert len(corners) == 4
    use(editor, tools.PIN, corners.max(axis=0))
    save(editor.design, tmp_path / "pinned.fold")
    last = run(tmp_path / "pinned.fold").frames[-1]
    assert last.positions[last.flat.sum(axis=1).argmax(), 2] > -1e-3 > 0.1 * last.positions[:, 2].min()
    editor.apply(Add(Pen("V").draw(np.array([[corners.min(axis=0), corners.max(axis=0)]]))), "Line")
    assert "only the outline of panel.obj" in scene.problems[0]


def test_a_sheet_becomes_cloth_that_can_run_and_goes_back_to_paper():
    editor, scene = editing(Design.blank())
    typed(scene, Address("bodies", 0), "material.thickness", "0.3")
    typed(scene, Address("bodies", 0), "fabric.name", "silk")
    assert "Material no longer applies" in editor.message
    assert [row.hint for row in scene.rows if row.key == ("fabric", "grammage")] != [""]
    for kind in OBSTACLES:
        scene.add_obstacle(kind)
    scene.add_panel()
    frame, problem = Stage(standing_alone(editor.design)).unassembled()
    assert (problem, len(frame.obstacles), frame.bodies.max()) == ("", 4, 1)
    typed(scene, Address("obstacles", 0), "sphere", "200")
    frame, problem = Stage(standing_alone(editor.design)).unassembled()
    assert problem.startswith("obstacles[0]")
    assert len(frame.obstacles) == 4
    typed(scene, Address("bodies", 0), "fabric.name", "")
    assert editor.design.scene.bodies[0].fabric is None


def test_only_the_frames_of_the_latest_scenes_are_kept(tmp_path):
    for number in range(KEPT_RUNS + 2):
        (tmp_path / f"{number}/cache").mkdir(parents=True)
        (tmp_path / f"{number}/cache/index.json").write_text(json.dumps({"creator": CREATOR}))
        os.utime(tmp_path / str(number), (number, number))
    (tmp_path / "other").mkdir()
    make_room(tmp_path / "0")
    assert {each.name for each in tmp_path.iterdir()} == {"other", "0", *map(str, range(3, KEPT_RUNS + 2))}


@pytest.mark.parametrize(
    ("first", "second", "meeting"),
    [
        ((0, 0.3), (1, 0.3), [(0, 0), (1, 0)]),
        ((0, 0.3), (0.3, 1), [(0, 0), (1, 1)]),
        ((0, 0.3), (0.3, 0), [(0, 0), (0, 0)]),
    ],
)
def test_a_seam_has_no_twist(first, second, meeting):
    editor, scene = editing()
    use(editor, tools.STITCH, first, second)
    assert [tuple(line[0]) for line in places(scene)] == meeting


def test_a_click_takes_a_whole_zigzag_edge_and_shift_one_piece():
    design = generate("miura")
    pattern, (editor, scene) = design.pattern, editing(design)
    middles = pattern.vertices[pattern.edges[pattern.assignments == "B"]].mean(axis=1)
    for axis in (0, 1):
        editor.use(tools.SUPPORT)
        editor.click(middles[middles[:, axis].argmin()], 1e-4 * pattern.size)
    assert [each.edge for each in editor.design.scene.supports] == ["left", "bottom"]
    editor.click(middles[middles[:, 0].argmin()], 1e-4 * pattern.size, ["shift"])
    assert len(editor.design.scene.supports[2].along) == 2
    assert scene.chosen == Address("supports", 2)


def test_clicks_and_drags_give_each_form_of_place():
    editor, scene = editing()
    use(editor, tools.LOAD, (1.001, 0.999), (0.502, 0.3))
    use(editor, tools.LOAD, (0.2, 0.3), modifiers=["shift"])
    drag(editor, tools.LOAD, (0.6, 0.2), (0.9, 0.4), ["shift"])
    assert [load.form for load in editor.design.scene.loads] == ["at", "along", "face", "within"]
    assert places(scene)[0].tolist() == [[1, 1]]
    for point, refusal in (((1.5, 0.5), "off the paper"), ((1, 1), "already there")):
        use(editor, tools.LOAD, point)
        assert refusal in editor.message
    drag(editor, scene.choosing, (0.7, 0.3), (0.7, 0.6))
    assert places(scene)[3] == pytest.approx(np.array([(0.6, 0.5), (0.9, 0.7)]))
    use(editor, scene.choosing, (1, 1))
    assert scene.chosen == Address("loads", 0)


def test_a_crease_keeps_its_own_stiffness_when_another_crosses_it():
    editor, scene = editing()
    use(editor, tools.STIFFNESS, (0.5, 0.3))
    assert typed(scene, scene.chosen, "stiffness", "3") == ""
    editor.apply(Add(Pen("F").draw(np.array([[(0, 0.5), (1, 0.5)]]))), "Line")
    whole = standing_alone(editor.design)
    _, (stiffness,) = creased(whole, shapes_of(whole.bodies))
    assert stiffness[editor.design.pattern.assignments == "V"].tolist() == [0.003, 0.003]
    editor.run("select-valley")
    editor.run("delete")
    assert "Crease 1: no crease lies there" in scene.problems[0]


def test_places_stay_on_their_paper_when_the_sheet_grows_or_turns():
    editor, scene = editing(
        supports=[{"at": ["15 mm", "50%"]}, "left"], loads=[{"within": [("0%", "0%"), ("50%", "25%")]}]
    )
    editor.apply(Reshape(np.array([(-1.0, 0), (1, 0), (1, 2), (-1, 2)])), "Sheet")
    assert places(scene)[0] == pytest.approx(np.array([(0.1, 0.5)]))
    assert editor.message.endswith("Support 2 moved with the sheet's edge.")
    before, turn = places(scene), np.array([[0.6, -0.8, 3], [0.8, 0.6, 0]])
    editor.run("select-all")
    editor.apply(Transform(editor.selection, turn[None], copy=False), "Turn")
    for old, new in zip(before[:2], places(scene), strict=False):
        assert new == pytest.approx(old @ turn[:, :2].T + turn[:, 2])
    assert scene.marks[2].traces[0][1].geometry.area == pytest.approx(0.5 * 0.25 * 0.15**2)


def test_a_generator_keeps_the_scene():
    editor, scene = editing(generate("kresling"), stitches=[{"between": ["left", "right"]}])
    editor.generate("kresling", {"sides": 8})
    assert len(places(scene)) == 2


def test_keys_that_depend_on_each_other_follow():
    editor, scene = editing(
        loads=[{"edge": "top", "force": 2}], path={"control": "displacement", "distance": 0.1}
    )
    typed(scene, Address("path"), "control", "force")
    assert editor.design.scene.path.distance is None
    assert "Distance no longer applies" in editor.message
    typed(scene, Address("loads", 0), "force_per_length", "5")
    assert ("pressure",) not in [row.key for row in scene.rows]
    assert (editor.design.scene.loads[0].force, editor.design.scene.loads[0].force_per_length) == (None, 5)
    typed(scene, WHOLE, "gravity", "1 g")
    assert editor.design.scene.gravity == (0, 0, -9.80665)
    scene.add_table("motion")
    assert editor.design.scene.motion.duration == 1


def test_a_renamed_body_keeps_what_is_on_it_and_one_in_use_is_not_deleted():
    editor, scene = editing(
        bodies=[{}, {"name": "b", "rectangle": (0.1, 0.1)}], supports=[{"body": "b", "edge": "top"}]
    )
    typed(scene, Address("bodies", 1), "name", "lid")
    assert editor.design.scene.supports[0].body == "lid"
    scene.delete()
    assert "Other entries refer to the body 'lid'" in editor.message


@pytest.mark.parametrize("text", ["[1, 2", "1]", "{a}", "a = ", "1,,2", "[" * 5000, "{a = 1"])
def test_text_that_is_no_list_is_refused(text):
    with pytest.raises(InputError, match="brackets"):
        parsed(text)


def test_a_snap_is_marked_at_the_point_that_it_reached():
    rows = [("assembly", {})] + [
        ("path", {"displacement": x, "force": 1.0, "stable": x < 3}) for x in (0.0, 1.0, 3.0)
    ]
    report = {"path": {"jumps": [{"kind": "snap", "displacement": 3.0}]}}
    curve = curve_of(rows, Column("path", "force"), False, report)
    assert (curve.jumps, curve.frames.tolist(), curve.stable.tolist()) == (
        ((2, "snap"),),
        [1, 2, 3],
        [True, True, False],
    )
