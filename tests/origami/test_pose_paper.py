import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

import creaselab
from creaselab import Bone, Design, InputError, Rig
from creaselab.cli.main import main
from creaselab.editing.applying import Outcome
from creaselab.editing.document import Reading
from creaselab.folding import sheet_of
from creaselab_kernels.cpu import Cpu
from creaselab_lattice.folding.by_equilibrium import EquilibriumFolder
from creaselab_lattice.locate import locate
from creaselab_lattice.measure import triangle_strains
from creaselab_lattice.skin.flaps import bind
from creaselab_lattice.skin.paper import PaperPoser, turns_of
from creaselab_mesh.selection import NOTHING

CRANE = Path(__file__).parents[2] / "examples/crane_posed.fold"
STRIP = Design.blank([(0, 0), (1, 0), (1, 0.4), (0, 0.4)])
FLAP = Bone("flap", (0.5, 0.1), (1, 0.1), bend=60)


def rigged(design, *bones):
    return replace(design, rig=Rig(bones))


def folded(design, refine=16):
    return EquilibriumFolder(Cpu(1), sheet_of(design, refine, "triangle")).frames([1.0])[0]


def place_of(model, *points):
    mesh = model._folded.mesh
    return locate(mesh, np.array(points, float)).interpolate(mesh, model.positions)


@pytest.mark.parametrize("bend", [60, -100])
def test_a_flap_turns_by_its_bones_angle_and_the_rest_keeps_still(bend):
    design = rigged(STRIP, replace(FLAP, bend=bend))
    model, plain = creaselab.pose(design), creaselab.pose(design, springs=False)
    x, _, z = np.diff(place_of(model, (0.8, 0.2), (1, 0.2)), axis=0)[0]
    assert np.degrees(np.arctan2(z, x)) == pytest.approx(bend, abs=3)
    assert abs(model.positions[model.flat[:, 0] < -0.045, 2]).max() < 5e-4
    assert model.report.converged
    assert model.report.strain_max <= design.material.strain_limit < plain.report.strain_max / 5


def test_paper_refuses_a_turn_that_would_stretch_it():
    model = creaselab.pose(rigged(STRIP, replace(FLAP, bend=0, swing=30)), refine=12)
    assert model.report.strain_max <= STRIP.material.strain_limit


def test_an_unturned_rig_leaves_the_fold_as_it_is():
    design = creaselab.load(CRANE)
    assert creaselab.pose(design, 0, refine=10).positions == pytest.approx(
        creaselab.fold(design).positions, abs=1e-6
    )


def test_layers_that_lie_on_each_other_move_together():
    """The two layers of this flap hang together only behind the bone."""
    doubled = STRIP.add_lines([(0.5, 0), (0.5, 0.4)], "valley")
    model = creaselab.pose(rigged(doubled, Bone("flap", (0.75, 0.2), (1, 0.2), bend=70)))
    near, far = (
        place_of(model, *((0.5 + side * x, 0.2) for x in np.linspace(0, 0.5, 9))) for side in (1, -1)
    )
    assert np.linalg.norm(near - far, axis=1).max() < 5e-4
    assert np.linalg.norm(far[-1] - far[0]) < 0.9 * 0.075


def test_flaps_with_bones_of_their_own_part():
    doubled = STRIP.add_lines([(0.5, 0), (0.5, 0.4)], "valley")
    bones = (
        Bone(name, (0.5 + side / 4, 0.2), (0.5 + side / 2, 0.2), bend=-45)
        for name, side in (("a", 1), ("b", -1))
    )
    assert (
        np.linalg.norm(np.subtract(*place_of(creaselab.pose(rigged(doubled, *bones)), (0, 0.2), (1, 0.2))))
        > 0.04
    )


def test_the_cranes_weights_keep_to_their_flaps():
    design = creaselab.load(CRANE)
    frame = folded(design)
    mesh = frame.sheet.mesh
    weights = bind(mesh, frame.state.positions, design.rig).skin.weights.toarray()
    names = ["body", *(bone.name for bone in design.rig.bones)]
    tips = {"body": (0, 0), "nape": (1, 1), "right tip": (1, 0), "left tip": (0, 1)}
    for name, corner in tips.items():
        vertex = KDTree(mesh.points / mesh.scale + mesh.origin).query(corner)[1]
        assert weights[vertex, names.index(name)] > 0.95
    assert weights.sum(axis=1) == pytest.approx(1)


def test_the_example_holds_its_posed_shape_within_two_percent_of_strain():
    saved = json.loads(CRANE.read_text())
    triangles = np.array(saved["faces_vertices"])
    posed, flat = (np.array(frame["vertices_coords"]) for frame in (saved, saved["file_frames"][-1]))
    rest, sides = (points[triangles[:, 1:]] - points[triangles[:, :1]] for points in (flat, posed))
    assert abs(np.linalg.svd(np.linalg.solve(rest, sides), compute_uv=False) - 1).max() < 0.02
    assert np.ptp(posed, axis=0).min() > 0.1


def test_the_example_poses_through_the_command_with_folds_outputs(tmp_path, capsys):
    outputs = [tmp_path / f"crane{suffix}" for suffix in (".fold", ".obj", ".stl", ".png", ".glb")]
    flags = [word for path in outputs for word in ("-o", str(path))]
    assert (
        main(
            ["pose", str(CRANE), "--json", "--frames", "2", "--refine", "14", "--pixels", "64", "48", *flags]
        )
        == 0
    )
    report = json.loads(capsys.readouterr().out)
    assert report["strain_max"] < 0.02
    assert all(path.stat().st_size for path in outputs)
    assert creaselab.load(outputs[0]).rig == creaselab.load(CRANE).rig
    first, last = (np.array(f["vertices_coords"]) for f in json.loads(outputs[0].read_text())["file_frames"])
    assert np.linalg.norm(last - first, axis=1).max() > 0.05
    assert json.loads(outputs[0].read_text())["creaselab:report"]["strain_max"] < 0.02


def test_the_always_on_solver_follows_a_dragged_joint():
    rig = Rig([replace(FLAP, bend=10), Bone("tip", (0.75, 0.1), (1, 0.1), parent="flap")])
    frame = folded(STRIP)
    poser, target = PaperPoser(Cpu(1), frame, rig), np.array([0.06, -0.015, 0.04])
    skeleton = poser.skeleton
    bend, twist, swing = skeleton.aimed(turns_of(rig), 2, target)
    poser.set_pose(rig := rig.change_bone("tip", bend=bend, twist=twist, swing=swing))
    head, tail = skeleton.joints(skeleton.posed(turns_of(rig)))[2]
    assert np.cross(tail - head, target - head) == pytest.approx(np.zeros(3), abs=1e-12)
    assert any(poser.advance() for _ in range(100))
    reached = locate(frame.sheet.mesh, np.array([(1, 0.1)])).interpolate(frame.sheet.mesh, poser.positions())
    assert np.linalg.norm(reached - tail) < 0.004
    assert triangle_strains(frame.sheet.mesh, poser.positions()).max() <= STRIP.material.strain_limit
    poser.set_pose(Rig())
    assert any(poser.advance() for _ in range(100))
    assert abs(poser.positions()[:, 2]).max() < 0.002


def test_flex_and_torque_reach_the_paper():
    design = rigged(STRIP, FLAP)
    plain, usual = (creaselab.pose(design, springs=springs, refine=12).positions for springs in (False, True))
    held, slack = (
        creaselab.pose(design, refine=12, **each).positions for each in ({"flex": [0]}, {"bone_torque": 0})
    )
    flap = plain[:, 2] > 0.02
    misses = [np.linalg.norm((each - plain)[flap], axis=1).mean() for each in (held, usual, slack)]
    assert misses == sorted(set(misses))


def test_a_rig_is_saved_and_survives_edits(tmp_path):
    design = replace(
        STRIP,
        rig=Rig(
            [replace(FLAP, flex=[1, 0.5], torque=1), Bone("é\n", (0, 0), (0.2, 0), parent="flap")],
            rest_angle="zero",
        ),
    )
    edited = design.add_lines([(0.2, 0), (0.2, 0.4)], "valley", 90)
    creaselab.save(edited, tmp_path / "a.fold")
    assert creaselab.load(tmp_path / "a.fold").rig == design.rig
    assert any("bones" in warning for warning in creaselab.save(edited, tmp_path / "a.svg"))
    shorter = Outcome(replace(Design.blank([(0, 0), (0.7, 0), (0, 0.4)]), rig=design.rig), NOTHING)
    assert [(bone.name, bone.parent) for bone in shorter.with_bones_on_paper().design.rig.bones] == [
        ("é\n", None)
    ]


def test_the_editor_does_not_save_a_design_over_its_posed_result_unasked(tmp_path):
    creaselab.pose(CRANE, springs=False, refine=4).save(tmp_path / "posed.fold")
    opened = Reading().open(tmp_path / "posed.fold")
    assert opened.design.rig.bones
    assert not opened.source.faithful
    creaselab.save(opened.design, tmp_path / "design.fold")
    assert Reading().open(tmp_path / "design.fold").source.faithful


def test_edits_give_new_rigs():
    rig = Rig().add_bone(FLAP).add_bone(Bone("tip", FLAP.tail, (1, 0.4), parent="flap"))
    moved = rig.move_joint((1, 0.1), (0.9, 0.1)).change_bone("flap", name="wing", flex="u")
    assert moved.bone("wing").tail == moved.bone("tip").head == (0.9, 0.1)
    assert (moved.bone("tip").parent, moved.bone("wing").flex, rig.bones[0]) == ("wing", "u", FLAP)
    for cause, edit in {
        "cycle": lambda: rig.change_bone("flap", parent="tip"),
        "two bones": lambda: rig.add_bone(FLAP),
        "no bone 'leg'": lambda: rig.remove_bone("leg"),
        "no bone begins": lambda: rig.move_joint((0, 0), (1, 1)),
        "same point": lambda: rig.move_joint((1, 0.1), (0.5, 0.1)),
        "bend must": lambda: rig.change_bone("tip", bend=np.nan),
    }.items():
        with pytest.raises(InputError, match=cause):
            edit()


@pytest.mark.parametrize(
    ("cause", "bones"),
    [
        ("has no rig", []),
        ("bones[0]: expected an object", [{"name": "a"}]),
        ("no 'bnd'", [{"name": "a", "head": [0, 0], "tail": [1, 0], "bnd": 3}]),
        ("cycle", [{"name": "a", "head": [0, 0], "tail": [1, 0], "parent": "a"}]),
        ("not on the paper", [{"name": "a", "head": [0, 0], "tail": [2, 0]}]),
        ("same place", [{"name": "a", "head": [0, 0], "tail": [1, 0]}]),
    ],
)
def test_a_bad_rig_gets_its_cause(cause, bones, tmp_path, capsys):
    creaselab.save(STRIP.add_lines([(0.5, 0), (0.5, 0.4)], "valley"), path := tmp_path / "bad.fold")
    path.write_text(json.dumps({**json.loads(path.read_text()), "creaselab:rig": {"bones": bones}}))
    assert main(["pose", str(path)]) == 2
    message = capsys.readouterr().err
    assert cause in message
    assert message.count("bad.fold") == 1
