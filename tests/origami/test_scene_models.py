"""Bars and hinges, seams at cuts and laps, and the note on a coarse mesh."""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize

import creaselab
from creaselab import InputError, Scene
from creaselab.editing.exporting import export_model, export_pattern
from creaselab.scenes.structure import Structure

EXAMPLES = Path(__file__).parents[2] / "examples"
BARS = {"rectangle": [0.1, 0.1], "membrane": "bars", "bar_stiffness": 1e3}
QUICK = {"steps": 1}


def run(*bodies, **keys):
    result = creaselab.run(Scene(bodies=bodies, **keys), backend="cpu")
    assert result.converged, result.report["reason"]
    return result


def across(x):
    return {"along": [[x, 0], [x, "100%"]]}


def truss_energy(height, radius):
    """Over E A: a Kresling storey whose base is held, and whose rim may twist and widen."""

    def lengths(twist, rim, rise):
        reach = np.abs(rim * np.exp(1j * (twist + np.array([0, math.pi / 3]))) - 1)
        return np.append(np.hypot(reach, rise), rim)

    rest = lengths(math.pi / 6, 1, 1.5)

    def energy(shape):
        return 3e3 * ((lengths(*shape, height / radius) - rest) ** 2 / rest).sum()

    return radius * minimize(energy, [1, 1], tol=1e-10).fun / 1e3


def test_a_tube_of_bars_is_the_truss_with_one_bar_at_its_seam():
    limp = {"bodies[0].material.crease_stiffness": 1e-7, "path.steps": 6, "assembly.steps": 1}
    result = creaselab.run(Scene.load(EXAMPLES / "kresling_bars.toml").changed(limp))
    curve, height = result.curve, np.ptp(result.frames[1].positions[:, 2])
    expected = [200 * truss_energy(height - travel, height / 1.5) for travel in curve["displacement"]]
    assert curve["energy"] == pytest.approx(expected, abs=0.005 * max(expected))
    assert result.report["stable_states"][1]["displacement"] == pytest.approx(
        height * (1 - 0.719687 / 1.5), 1e-4
    )
    assert result.report["notes"] == []


def test_a_panel_bends_about_its_diagonal_with_the_stiffness_given():
    result = run(
        BARS | {"panel_stiffness": 0.5},
        supports=[{"at": [[0, 0], [0.1, 0], [0, 0.1]]}],
        loads=[{"at": [0.1, 0.1], "force": 1e-3}],
        path=QUICK,
    )
    diagonal = 0.1 * math.sqrt(2)
    travel = 1e-3 * (diagonal / 2) ** 2 / (0.5 * diagonal)
    assert result.report["vertices"] == 4
    assert result.curve["displacement"][-1] == pytest.approx(travel, rel=1e-3)
    assert result.report["energies"]["bending"] == pytest.approx(1e-3 * travel / 2, rel=1e-3)


@pytest.mark.parametrize(
    ("body", "keys", "message"),
    [
        ({"bar_stiffness": None}, {}, "bar_stiffness: bars need"),
        ({"membrane": "elastic"}, {}, "bar_stiffness: .*membrane = 'bars'"),
        ({"mesh_size": 0.01}, {}, "mesh_size: .*pattern's edges"),
        ({}, {"supports": [{"edge": "left", "hold": "clamped"}]}, "hold a face"),
        ({"bending": "quick"}, {"motion": {"duration": 1}}, "bars, which a scene of cloth"),
    ],
)
def test_keys_that_bars_have_no_use_for(body, keys, message):
    with pytest.raises(InputError, match=message):
        run(BARS | body, **keys)


def test_faces_that_would_buckle_between_vertices_are_noted():
    changes = {"bodies[0].mesh_size": 0.01, "path.distance": 0.004, "path.steps": 1, "assembly.steps": 1}
    notes = creaselab.run(Scene.load(EXAMPLES / "kresling.toml").changed(changes)).report["notes"]
    assert ["'tube' is too coarse" in note for note in notes] == [True]


@pytest.mark.parametrize(("mesh_size", "coarse"), [(0.035, True), (0.008, False)])
def test_a_bend_is_noted_when_its_mesh_puts_it_out(mesh_size, coarse):
    result = creaselab.run(
        Scene.load(EXAMPLES / "cantilever.toml").changed({"bodies[0].mesh_size": mesh_size, "path.steps": 1})
    )
    assert (abs(result.curve["displacement"][-1] / 0.049346 - 1) > 0.03) == coarse
    assert len(result.report["notes"]) == coarse


def test_a_lapped_tube_is_round_and_is_pressed_as_a_ring():
    stock = {"thickness": 3e-4, "youngs_modulus": 4e9, "poisson_ratio": 0}
    result = run(
        {"rectangle": [0.205, 0.02], "material": stock, "mesh_size": 0.004},
        stitches=[{"between": ["left", across(0.2)]}, {"between": [across(0.005), "right"]}],
        assembly={"stand_on": "bottom", "steps": 1},
        supports=[across(0.0525)],
        loads=[across(0.1525) | {"direction": "-x", "force": 1e-3, "plate": "glued"}],
        path=QUICK,
    )
    radius, rigidity = 0.2 / math.tau, 4e9 * 0.02 * 3e-4**3 / 12
    assert np.ptp(result.frames[1].positions[:, :2], axis=0) == pytest.approx([2 * radius] * 2, rel=0.01)
    squeeze = (math.pi / 4 - 2 / math.pi) * 1e-3 * radius**3 / rigidity
    assert result.curve["displacement"][-1] == pytest.approx(squeeze, rel=0.03)


@pytest.mark.parametrize("lean", [0.013, 0.029, 0.047])
def test_every_vertex_of_a_slanted_seam_is_stitched(lean):
    outline = np.array([[0, 0], [0.1, 0], [0.1 + lean, 0.05], [lean, 0.05]])
    seam = {"between": [{"along": outline[[0, 3]]}, {"along": outline[[1, 2]]}]}
    structure = Structure.of(Scene(bodies=[{"outline": outline}], stitches=[seam]))
    x, y = structure.surface.points.T
    on_seam = np.isclose(np.abs(x - lean * y / 0.05 - 0.05), 0.05)
    assert np.flatnonzero(on_seam).tolist() == sorted(structure.seams.pairs.ravel())


def slit(*line):
    sheet = replace(creaselab.Design.blank([(0, 0), (1, 0), (1, 1), (0, 1)]), sheet_size=0.1)
    return {"pattern": sheet.add_lines([line], "cut"), "mesh_size": 0.025}


def test_the_two_sides_of_a_cut_are_stitched_to_each_other():
    cut, pull = across("50%"), {"edge": "right", "direction": "x"}
    keys = {"supports": [{"edge": "left"}], "loads": [pull], "path": QUICK}
    whole = run({"rectangle": [0.1, 0.1], "mesh_size": 0.025}, **keys)
    mended = run(slit((0.5, 0), (0.5, 0.75)), stitches=[{"between": [cut, cut]}], **keys)
    assert mended.report["stitches"] == 3
    assert mended.curve["displacement"][-1] == pytest.approx(whole.curve["displacement"][-1], rel=0.03)


def test_a_seam_takes_both_corners_at_the_mouth_of_a_cut():
    other = {"name": "other", "rectangle": [0.1, 0.1], "mesh_size": 0.025, "position": [0.1, 0, 0]}
    seam = {"between": ["right", {"body": "other", "edge": "left"}]}
    assert run(slit((0.5, 0.5), (1, 0.5)), other, stitches=[seam]).report["stitches"] == 5 + 1


def test_results_and_exports_name_further_bodies_from_their_own_folder(tmp_path):
    design = replace(creaselab.generate("kite"), scene={"bodies": [{}, {"pattern": tmp_path / "b.fold"}]})
    model, paths = creaselab.fold(design, 10), [tmp_path / f"{number}.fold" for number in range(3)]
    model.save(paths[0])
    export_model(model, paths[1], creaselab.View()).outcome.result()
    export_pattern(design, paths[2:]).outcome.result()
    for path in paths:
        assert json.loads(path.read_text())["creaselab:scene"]["bodies"][1]["pattern"] == "b.fold"
