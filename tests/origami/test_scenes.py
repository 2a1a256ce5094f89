"""Scenes that are run: each kind of body, stitch, support and load against a figure found another way."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial import KDTree

import creaselab

EXAMPLES = Path(__file__).parents[2] / "examples"
LENGTH, WIDTH, THICKNESS, MODULUS, GRAMMAGE = 0.1, 0.02, 2e-4, 4e9, 0.2
EI = MODULUS * WIDTH * THICKNESS**3 / 12
STRIP = {
    "rectangle": [LENGTH, WIDTH],
    "material": {"thickness": THICKNESS, "youngs_modulus": MODULUS, "poisson_ratio": 0, "grammage": GRAMMAGE},
    "mesh_size": 0.005,
}
BLOCK = {"name": "block", "rectangle": [0.02, 0.02], "extrude": 0.01, "mesh_size": 0.007}
WALL = {"edge": "left", "hold": "clamped"}
ONE_STEP = {"steps": 1}
FIRST_FREQUENCY = 1.8751**2 / math.tau * math.sqrt(EI / (GRAMMAGE * WIDTH * LENGTH**4))
SEAM = {"between": ["left", "right"]}


def run(*bodies, **keys):
    result = creaselab.run(creaselab.Scene(bodies=bodies, **keys), backend="cpu")
    assert result.converged, result.report["reason"]
    return result


def where(frame, point):
    return frame.positions[np.linalg.norm(frame.flat - point, axis=1).argmin()]


@pytest.mark.parametrize(
    ("load", "compliance"),
    [
        ({"edge": "right", "force": 1e-4}, 1 / 3),
        ({"edge": "right", "force_per_length": 1e-4 / WIDTH}, 1 / 3),
        ({"edge": "right", "force": 1e-4, "plate": "sliding"}, 1 / 3),
        ({"at": ["100%", "50%"], "force": 1e-4}, 1 / 3),
        ({"along": [["50%", 0], ["50%", "100%"]], "force": 1e-4}, 1 / 24),
        ({"face": "all", "pressure": 1e-4 / (LENGTH * WIDTH)}, 1 / 20),
        ({"within": [[-1, -1], [1, 1]], "force": 1e-4}, 1 / 20),
    ],
)
def test_a_small_load_bends_a_cantilever_as_a_beam(load, compliance):
    curve = run(STRIP, supports=[WALL], loads=[load], path=ONE_STEP).curve
    assert curve["displacement"][-1] == pytest.approx(compliance * 1e-4 * LENGTH**3 / EI, rel=0.02)
    assert curve["force"][-1] == pytest.approx(1e-4)
    assert curve["reaction_0_z"][-1] == pytest.approx(1e-4, rel=1e-4)
    assert curve["energy_bending"][-1] == pytest.approx(1e-4 * curve["displacement"][-1] / 2, rel=1e-3)


def test_a_beam_on_a_pin_and_a_roller_shares_its_load_by_the_lever_rule():
    result = run(
        STRIP,
        supports=[{"edge": "left", "name": "pin"}, {"edge": "right", "hold": "z", "name": "roller"}],
        loads=[{"along": [["25%", 0], ["25%", "100%"]], "force": "1 mN"}],
        path=ONE_STEP,
    )
    assert result.report["reactions"]["pin"] == pytest.approx([0, 0, 7.5e-4], abs=1e-6)
    assert result.report["reactions"]["roller"] == pytest.approx([0, 0, 2.5e-4], abs=1e-6)
    assert result.curve["displacement"][-1] == pytest.approx(3 / 256 * 1e-3 * LENGTH**3 / EI, rel=0.02)


def test_a_turned_and_moved_body_keeps_its_sheet_coordinates():
    body = STRIP | {"rotation": [90, 0, 90], "position": [1, 2, 3]}
    load = {"edge": "right", "force": 1e-4, "direction": "x"}
    frame = run(body, supports=[WALL], loads=[load], path=ONE_STEP).frames[-1]
    sag = 1e-4 * LENGTH**3 / (3 * EI)
    assert where(frame, (LENGTH, WIDTH)) == pytest.approx([1 + sag, 2 + LENGTH, 3 + WIDTH], abs=0.02 * sag)


def test_a_clamp_holds_its_flap_level_while_the_crease_folds():
    crease = {"draw": True, "along": [["50%", 0], ["50%", "100%"]], "angle": 90}
    load = {"edge": "right", "force": 1e-9}
    frame = run(STRIP, creases=[crease], supports=[WALL], loads=[load], path=ONE_STEP).frames[-1]
    assert where(frame, (LENGTH, 0)) == pytest.approx([LENGTH / 2, 0, LENGTH / 2], abs=1e-5)


def test_each_crease_has_its_own_stiffness_and_rest_angle():
    lines = [[[x, 0], [x, "100%"]] for x in ("40%", "70%")]
    result = run(
        STRIP | {"material": "rigid-panels", "mesh_size": 1},
        creases=[
            *({"draw": True, "along": line, "kind": "mountain", "angle": 0} for line in lines),
            {"kind": "mountain", "stiffness": 0.01},
            {"at": ["70%", "50%"], "stiffness": 0.001},
        ],
        supports=[{"face": ["10%", "50%"]}],
        loads=[{"edge": "right", "force": 1e-5}],
        path=ONE_STEP,
    )
    creases = sorted(result.report["creases"], key=lambda crease: crease["along"])
    turns = [-1e-5 * arm / (stiffness * WIDTH) for arm, stiffness in ((0.06, 0.01), (0.03, 0.001))]
    assert [crease["angle"] for crease in creases] == pytest.approx(np.degrees(turns), rel=0.01)


def test_the_first_mode_and_a_plucked_strip_agree_with_the_beam():
    result = run(
        STRIP,
        supports=[WALL],
        loads=[{"edge": "right", "force": 1e-4}],
        path=ONE_STEP,
        motion={"duration": 1 / FIRST_FREQUENCY, "frames": 10, "substeps": 3},
        analysis={"modes": 2},
    )
    assert result.report["modes"][0]["frequency"] == pytest.approx(FIRST_FREQUENCY, rel=0.01)
    assert len(result.modes) == 2
    swing = result.motion["displacement"] / result.motion["displacement"][0]
    assert swing == pytest.approx(np.cos(np.linspace(0, math.tau, 11)), abs=0.07)


def test_a_free_body_falls():
    motion = run(BLOCK, gravity=10, motion={"duration": 0.1, "frames": 2}).motion
    assert motion["displacement"] == pytest.approx(5 * motion["time"] ** 2, rel=1e-4)


@pytest.mark.parametrize("psd", ["none", "default", "abs"])
def test_an_arap_block_is_pressed_with_a_stress_of_mu_times_its_strain(psd):
    curve = run(
        BLOCK | {"psd": psd},
        supports=[{"face": "all"}],
        loads=[{"face": "all", "plate": "glued"}],
        path={"control": "displacement", "distance": "2 mm", "steps": 2, "unload": True},
    ).curve
    assert curve["force"] == pytest.approx(1000 * 0.02**2 * curve["displacement"] / 0.01, rel=0.01, abs=1e-9)
    assert (curve["displacement"].max(), curve["displacement"][-1]) == pytest.approx((0.002, 0))


def test_an_arap_membrane_stretches_likewise():
    load = {"edge": "right", "force": 1e-3, "direction": "x"}
    curve = run(STRIP | {"membrane": "arap"}, supports=[{"edge": "left"}], loads=[load], path=ONE_STEP).curve
    assert curve["displacement"][-1] == pytest.approx(1e-3 * LENGTH / (1000 * THICKNESS * WIDTH), rel=0.01)


def test_a_stitch_has_its_own_kappa_and_rest_length():
    corners = [[0, 0], [0.02, 0], [0, 0.02], [0.02, 0.02]]
    ends = [{"body": "block", "at": corners}, {"body": "weight", "at": corners, "side": "front"}]
    firm = BLOCK | {"stiffness": 1e9}
    result = run(
        firm,
        firm | {"name": "weight", "position": [0, 0, -0.05], "density": 1000},
        stitches=[{"between": ends, "kappa": 2, "rest_length": "30 mm"}],
        supports=[{"face": "all", "side": "through"}],
        gravity=10,
        path=ONE_STEP,
    )
    heights = result.frames[-1].positions[:, 2]
    assert heights.max() - heights.min() == pytest.approx(0.05 + 1000 * 4e-6 * 10 / (4 * 2), rel=1e-3)


@pytest.mark.parametrize("reverse", [False, True])
def test_two_sheets_are_sewn_edge_to_edge_whatever_their_meshes(reverse):
    other = STRIP | {"name": "other", "mesh_size": 0.013, "position": [0.12, 0.01, 0.01]}
    seam = {"between": ["right", {"body": "other", "edge": "left"}], "reverse": reverse}
    result = run(STRIP, other, stitches=[seam], assembly={"steps": 4})
    last, count = result.frames[-1], result.report["bodies"][0]["vertices"]
    edges = [
        np.flatnonzero(np.isclose(last.flat[:, 0], x) & ((np.arange(len(last.flat)) < count) == own))
        for x, own in ((LENGTH, True), (0, False))
    ]
    one, two = (last.positions[edge[np.argsort(last.flat[edge, 1])]] for edge in edges)
    assert len(one) == len(two) == result.report["stitches"] == 5
    assert one == pytest.approx(two[:: -1 if reverse else 1], abs=1e-7)
    gaps = [
        np.linalg.norm(np.subtract(*(f.positions[edge].mean(axis=0) for edge in edges)))
        for f in result.frames
    ]
    assert (np.diff(gaps) < 0).all()


def test_a_plain_sheet_curls_into_a_loop_and_stands_on_its_end():
    result = run(STRIP, stitches=[SEAM], assembly={"stand_on": "bottom", "steps": 2})
    frame = result.frames[-1]
    assert result.report["stitch_gap_max"] < 1e-8
    assert result.report["strain_max"] < 1e-3
    assert frame.positions[:, 2] == pytest.approx(frame.flat[:, 1], abs=1e-4)


def test_a_pad_on_a_face_goes_with_it():
    kite = {"generate": "kite", "mesh_size": 0.03}
    pad = {"name": "pad", "face": ["50%", "45%"], "extrude": 0.005, "mesh_size": 0.03}
    stitch = {"between": [{"face": ["50%", "45%"]}, {"body": "pad", "face": "all"}]}
    result = run(kite, pad, stitches=[stitch], assembly={"fold": "50%", "steps": 1})
    assert [
        abs(crease["angle"]) for crease in result.report["creases"] if crease["rest_angle"]
    ] == pytest.approx([90, 90])
    assert result.report["stitches"] * 3 == result.report["bodies"][1]["vertices"]
    assert result.report["energy"] < 1e-12


def test_folding_is_a_path_too():
    body = {"generate": "miura", "parameters": {"cells": [4, 4], "fold": 90}, "mesh_size": 1}
    result = run(
        body | {"material": "rigid-panels"},
        assembly={"fold": "50%", "steps": 1},
        path={"control": "fold", "steps": 2},
        analysis={"poisson_ratio": True},
    )
    assert result.curve["displacement"][[0, -1]] == pytest.approx([0.5, 1])
    assert result.curve["poisson_ratio"][-1] == pytest.approx(-1.5, rel=0.01)


def test_arc_length_passes_through_the_unstable_part_of_a_snap():
    tube = creaselab.Scene.load(EXAMPLES / "kresling.toml")
    curve = creaselab.run(tube.changed({"bodies[0].mesh_size": 1, "path.control": "arc-length"})).curve
    falling = (np.diff(curve["force"])[1:] < 0) & (np.diff(curve["force"])[:-1] < 0)
    assert falling.any()
    assert not curve["stable"][1:-1][falling].any()
    assert curve["stable"][[0, -1]].all()
    assert np.trapezoid(curve["force"], curve["displacement"]) == pytest.approx(
        curve["energy"][-1], abs=0.02 * curve["energy"].max()
    )


def test_the_soft_pad_follows_the_sheet_and_holds_its_crease_back(tmp_path):
    result = creaselab.run(EXAMPLES / "soft_pad.toml")
    frame, (crease,) = result.frames[-1], result.report["creases"]
    sheet = result.report["bodies"][0]["vertices"]
    underside = sheet + np.flatnonzero(result.frames[0].positions[sheet:, 2] == 0)
    assert KDTree(frame.positions[:sheet]).query(frame.positions[underside])[0].max() < 2e-4
    assert -89 < crease["angle"] < -45
    assert result.report["energies"]["solids"] > 0
    result.save(tmp_path, view=creaselab.View(pixels=(80, 60)))
    red, _, blue = np.array(Image.open(tmp_path / "picture.png").convert("RGB"), int).T
    assert (blue > red + 40).sum() > 100 < (red > blue + 40).sum()


@pytest.mark.parametrize("solver", ["equilibrium", "dynamic"])
@pytest.mark.parametrize("percent", [50, 100])
def test_a_designs_stitches_act_in_fold(solver, percent):
    sheet = creaselab.Design.blank([(5, 5), (7, 5), (7, 6), (5, 6)])
    model = creaselab.fold(replace(sheet, scene={"stitches": [SEAM]}), percent, solver=solver)
    left, right = (model.positions[np.isclose(model.flat[:, 0], x)].mean(axis=0) for x in (-0.075, 0.075))
    assert model.report.converged
    assert np.linalg.norm(left - right) == pytest.approx(0.15 * (1 - percent / 100), abs=2e-4)
    assert model.report.strain_max < 0.01
    assert model.report.crossings == 0


def test_a_pattern_brings_its_own_stitches_into_a_scene(tmp_path):
    tube = replace(creaselab.generate("kresling"), scene={"stitches": [SEAM]})
    creaselab.save(tube, tmp_path / "tube.fold")
    alone = creaselab.run(tmp_path / "tube.fold")
    beside = run(BLOCK, {"pattern": tmp_path / "tube.fold", "size": "300 mm"})
    assert alone.report["stitches"] == beside.report["stitches"] > 3
    # The creases alone close the tube, so the seam must not have led it astray.
    assert beside.report["energy"] < 1e-15


def test_a_clamp_holds_a_wide_film_that_bends_far_more_easily_than_it_stretches():
    film = {"rectangle": [1, 1], "material": {"thickness": 2e-5, "poisson_ratio": 0}}
    curve = run(film, supports=[WALL], loads=[{"edge": "right", "force": 1e-9}], path=ONE_STEP).curve
    assert curve["displacement"][-1] == pytest.approx(4e-9 / (MODULUS * 2e-5**3), rel=0.02)


def test_a_solid_from_a_file_is_sized_and_stitched(tmp_path):
    trimesh.creation.box((4, 2, 2)).export(tmp_path / "box.stl")
    box = {"name": "box", "solid": tmp_path / "box.stl", "size": 0.04, "mesh_size": 0.01}
    stitch = {"between": [{"face": "all"}, {"body": "box", "face": "all"}]}
    sheet = STRIP | {"mesh_size": 0.01}
    result = run(sheet, box | {"position": [0.05, 0.01, 0.02]}, stitches=[stitch], assembly={"steps": 1})
    assert result.report["stitches"] == 5 * 3
    assert np.ptp(result.frames[-1].positions, axis=0) == pytest.approx([LENGTH, WIDTH, 0.02], abs=1e-6)
