"""Files that version 1.0.0 wrote. Every later version must open them whole, so never write them again."""

import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest

import creaselab
from creaselab import Bone, Move, Pin, Scene, Step
from creaselab.formats import fold

SAVED = Path(__file__).parent / "saved/1"


def test_the_design_opens_whole():
    design = creaselab.load(SAVED / "design.fold")
    assert design.repairs == ()
    assert (design.title, design.author, design.sheet_size) == ("Format 1", "creaselab", 0.2)
    assert "".join(design.pattern.assignments) == "BBBBBBBBFFMM"
    assert np.degrees(design.pattern.angles[-2:]) == pytest.approx([-120, -120])
    assert len(design.pattern.faces) == 4
    material = design.material
    assert (material.name, material.thickness, material.strain_limit) == ("card", 3e-4, 0.004)
    assert design.guides.tolist() == [[[0, 0], [1, 1]]]
    assert design.pins == (Pin((0, 0)), Pin((0, 1), (0, 0.2, 0.001)))
    assert design.rigid == ((0.25, 0.25),)
    assert design.rig.rest_angle == "zero"
    assert design.rig.bones == (
        Bone("arm", (0.55, 0.25), (0.75, 0.25), bend=10, twist=2, swing=3, flex=(0.2, 0.8), torque=0.5),
        Bone("hand", (0.75, 0.25), (0.95, 0.25), parent="arm", flex="flat", torque=0.1),
    )
    across, down = (((0, 0.5), (1, 0.5)),), (((0.5, 0), (0.5, 1)),)
    assert design.steps == (
        Step("turn", "Turn over.", angle=0),
        Step("crease", "Crease.", (Move(across, -180),), (0.5, 0.75), technique="valley", made=across),
        Step("fold", "Fold — 折る.", (Move(down, -120),), (0.75, 0.25), technique="valley", made=down),
        Step("rotate", "Rotate.", angle=45),
    )
    scene = design.scene
    assert [(body.name, body.rectangle) for body in scene.bodies] == [("sheet", None), ("tab", (0.02, 0.2))]
    assert [place.edge for place in scene.stitches[0].between] == ["left", "right"]
    assert (scene.supports[0].hold, scene.path.steps, scene.gravity) == ("clamped", 2, (0, 0, -9.80665))
    looks, symmetry = design._appearance, design._symmetry
    assert (looks.front, looks.back) == ("#aa3311", "#ffffee")
    assert len({looks.front_texture, looks.back_texture, design._tracing.image, None}) == 4
    assert (symmetry.centre, symmetry.order, symmetry.mirror) == ((0.5, 0.5), 2, pytest.approx(math.pi / 2))


def holds(new, old):
    """A later version may add keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_the_design_has_every_key_of_its_format_and_loses_none_when_saved(tmp_path):
    old = json.loads((SAVED / "design.fold").read_text())
    ours = {value for name, value in vars(fold).items() if name.endswith("_KEY")}
    assert ours - set(old) == {fold.FOREIGN_FRAMES_KEY}, "a new key needs a saved file of its own"
    assert creaselab.save(creaselab.load(SAVED / "design.fold"), tmp_path / "a.fold") == ()
    assert holds(json.loads((tmp_path / "a.fold").read_text()), old)


def test_the_scene_opens_whole_and_runs():
    scene = Scene.load(SAVED / "scene.toml")
    strip, pad = scene.bodies
    assert (strip.rectangle, strip.material.name, strip.material.thickness) == ((0.1, 0.02), "card", 3e-4)
    assert (pad.extrude, pad.stiffness, pad.position) == (0.004, 5e4, (0.02, 0, 0))
    assert (scene.creases[0].angle, scene.creases[0].stiffness, scene.loads[0].force) == (30, 0.2, 0.002)
    result = creaselab.run(scene)
    assert result.converged
    assert result.curve["force"] == pytest.approx([0, 0.001, 0.002, 0.001, 0])
    assert "reaction_root_z" in result.curve
    assert result.report["stitches"] > 0
    assert len(result.modes) == 1


def test_the_cache_opens_and_a_later_release_goes_on_from_it(tmp_path, monkeypatch):
    monkeypatch.setattr("importlib.metadata.version", lambda _: "99.0")
    shutil.copytree(SAVED / "cache", tmp_path / "cache")
    stopped = creaselab.load_run(tmp_path, scene=SAVED / "cloth.toml")
    kept = list(stopped.frames)
    assert not stopped.converged
    assert [frame.values["time"] for frame in kept] == [0, 0.01]
    assert np.ptp(kept[0].positions, axis=0) == pytest.approx([0.1, 0.1, 0])
    assert np.ptp(kept[1].obstacles[0].positions, axis=0) == pytest.approx([0.04] * 3)

    result = creaselab.run(SAVED / "cloth.toml", cache=tmp_path)
    assert result.converged
    assert result.report["cloth"]["frames_reused"] == 2
    assert np.array_equal(result.frames[1].positions, kept[1].positions)
    unbroken = creaselab.run(SAVED / "cloth.toml")
    assert result.motion["displacement"] == pytest.approx(unbroken.motion["displacement"], rel=0.2)
