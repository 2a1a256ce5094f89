"""Folding through the Python API."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

import creaselab
from creaselab_mesh.planarize import planarize
from drawings import box, draw, lopsided
from rigid_folding import fold_rigidly

SQUARE = box(0, 0, 1, 1)
solvers = pytest.mark.parametrize("solver", ["equilibrium", "dynamic"])
arms = pytest.mark.parametrize("arm", ["triangle", "face"])


def design_of(*lines):
    return creaselab.Design(planarize(draw(*lines)).pattern)


def test_three_lines_fold_a_crane(tmp_path):
    model = creaselab.fold(creaselab.generate("crane"))
    model.save(tmp_path / "crane.png", view=creaselab.View(pixels=(160, 120)))
    assert (tmp_path / "crane.png").read_bytes().startswith(b"\x89PNG")
    assert model.report.converged
    assert model.report.strain_max < 1e-3
    assert np.degrees(abs(model.angles - model.design.pattern.angles)).max() < 1


@pytest.mark.parametrize("percent", range(10, 100, 15))
def test_the_crane_comes_to_rest_on_the_way(percent):
    """Near halfway it is stressed against itself."""
    assert creaselab.fold(creaselab.generate("crane"), percent).report.converged


@solvers
@arms
@pytest.mark.parametrize(("letter", "percent", "rises"), [("V", 50, 1), ("M", 50, -1), ("V", -50, -1)])
def test_a_valley_folds_towards_the_viewer(solver, arm, letter, percent, rises):
    model = creaselab.fold(
        design_of(SQUARE, (letter, (0.5, 0), (0.5, 1))), percent, solver=solver, arm=arm, refine=4
    )
    away = abs(model.flat[:, 0])
    heights = model.positions[:, 2] - model.positions[away < 1e-9, 2].mean()
    assert heights == pytest.approx(rises * away / np.sqrt(2), abs=1e-3)
    assert np.degrees(model.angles).sum() == pytest.approx(rises * 90, abs=0.5)
    assert model.report.reached == pytest.approx(0.5, abs=0.005)
    assert model.report.wrong_way == 0


@solvers
def test_an_asymmetric_model_is_not_mirrored(solver):
    design = design_of(box(0, 0, 5, 3), ("V", (1, 0), (0, 2)), ("M", (2, 0), (3, 3)), ("V", (4, 3), (5, 1)))
    pattern = replace(design.pattern, angles=design.pattern.angles / 2)
    model = creaselab.fold(replace(design, pattern=pattern), solver=solver, refine=0)
    scale = design.sheet_size / pattern.size
    drawn = model.flat / scale + (2.5, 1.5)
    same = np.linalg.norm(drawn[:, None] - pattern.vertices, axis=2).argmin(axis=1)
    expected, found = (
        each - each.mean(axis=0) for each in (fold_rigidly(pattern)[0][same], model.positions / scale)
    )
    assert Rotation.align_vectors(expected, found)[1] < 0.02
    assert Rotation.align_vectors(expected * (1, 1, -1), found)[1] > 0.5


def test_a_negative_percent_gives_the_mirror_image():
    design = creaselab.generate("miura", cells=(3, 3))
    forward, backward = (creaselab.fold(design, percent).positions for percent in (60, -60))
    assert backward == pytest.approx(forward * (1, 1, -1), abs=1e-6)


@solvers
def test_the_same_input_gives_the_same_bytes(tmp_path, solver):
    def files(folder):
        folder.mkdir()
        paths = [folder / f"model.{suffix}" for suffix in ("fold", "obj", "stl", "png", "gif")]
        model = creaselab.fold(creaselab.Design(planarize(lopsided()).pattern), 70, solver=solver, frames=2)
        model.save(*paths, view=creaselab.View(azimuth=20, elevation=40, pixels=(96, 72)))
        return [path.read_bytes() for path in paths]

    assert files(tmp_path / "first") == files(tmp_path / "second")


@solvers
@arms
@pytest.mark.parametrize(
    "lines",
    [
        [SQUARE],
        [("B", (0, 0), (1, 0), (0, 1), (0, 0))],
        [SQUARE, ("U", (0, 0), (1, 1)), ("F", (0, 1), (1, 0))],
        [box(0, 0, 100, 1), ("V", (0, 0.5), (100, 0.5))],
        [SQUARE, box(2, 0, 3, 1), ("V", (0, 0), (1, 1)), ("M", (2.5, 0), (2.5, 1))],
        [SQUARE, box(0.4, 0.4, 0.6, 0.6), ("V", (0.5, 0), (0.5, 0.4)), ("V", (0.5, 0.6), (0.5, 1))],
        [SQUARE, ("C", (0.5, 0), (0.5, 0.5)), ("V", (0, 0.5), (0.5, 0.5)), ("M", (0.5, 0.5), (1, 0.5))],
    ],
    ids=["no creases", "one triangle", "nothing driven", "thin strip", "two sheets", "hole", "cut"],
)
def test_odd_sheets_reach_their_targets(solver, arm, lines):
    report = creaselab.fold(design_of(*lines), 80, solver=solver, arm=arm, refine=3).report
    assert report.converged
    assert report.angle_max < 1
    assert report.strain_max < 1e-3


@solvers
@pytest.mark.parametrize("material", creaselab.MATERIALS.values(), ids=creaselab.MATERIALS)
def test_a_crease_that_cannot_fold_leaves_strain_within_the_limit(solver, material):
    design = replace(design_of(SQUARE, ("V", (0.5, 0), (0.5, 0.5))), material=material)
    report = creaselab.fold(design, solver=solver, refine=4).report
    assert report.converged
    assert 0 < report.strain_max <= material.strain_limit
    assert 0 < report.reached < 0.99


@pytest.mark.parametrize("size", [1e-5, 1e-2, 1e4])
def test_the_size_does_not_change_a_rigid_shape(size):
    design = creaselab.generate("miura", cells=(3, 3), fold=100)
    usual, sized = (
        creaselab.fold(replace(design, sheet_size=each)).positions / each for each in (0.15, size)
    )
    assert pdist(sized) == pytest.approx(pdist(usual), abs=1e-3)


@solvers
def test_frames_run_evenly_from_the_flat_sheet(solver):
    shares = []
    design = design_of(SQUARE, ("V", (0.5, 0), (0.5, 1)))
    model = creaselab.fold(design, 80, solver=solver, frames=5, refine=0, progress=shares.append)
    assert model.frames[0] == pytest.approx(np.pad(model.flat, ((0, 0), (0, 1))), abs=1e-8)
    corners = np.flatnonzero((model.flat[:, 1] > 0) & (abs(model.flat[:, 0]) > 0.01))
    widths = [pdist(frame[corners]).item() for frame in model.frames]
    assert (np.diff(widths) < 0).all()
    assert widths[-1] == pytest.approx(0.15 * np.cos(0.4 * np.pi), rel=0.01)
    assert len(model.report.frame_strains) == 5
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1


@pytest.mark.parametrize("frames", [1, 3])
def test_the_layout_of_a_result_file(tmp_path, frames):
    pattern = planarize(lopsided()).pattern
    model = creaselab.fold(creaselab.Design(pattern), 40, frames=frames)
    model.save(tmp_path / "result.fold")
    key = json.loads((tmp_path / "result.fold").read_text())
    others = [{**key, **frame} for frame in key["file_frames"] if frame["frame_inherit"]]
    flat, *forms = [others[0], key] if frames == 1 else [key, *others]
    assert [each["frame_classes"] for each in (flat, *forms)] == [["creasePattern"]] + frames * [
        ["foldedForm"]
    ]

    points, edges, letters = (
        np.array(flat[name]) for name in ("vertices_coords", "edges_vertices", "edges_assignment")
    )
    assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx([0, 0, 200, 100], abs=1e-9)
    triangles = np.array(flat["faces_vertices"])
    assert (np.linalg.det(points[triangles[:, 1:]] - points[triangles[:, :1]]) > 0).all()
    sides = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    assert sorted(np.sort(edges).tolist()) == sides.tolist()
    assert set(letters) == set("BMVJ")
    assert flat["edges_foldAngle"] == np.select([letters == "V", letters == "M"], [180, -180]).tolist()
    border = np.linalg.norm(np.diff(points[edges[letters == "B"]], axis=1), axis=2).sum()
    assert border == pytest.approx(600 + 140 + 2 * 20)
    for form, positions in zip(forms, model.frames, strict=True):
        assert form["vertices_coords"] == pytest.approx(positions * 200 / 0.15 + (100, 50, 0), abs=1e-11)


@pytest.mark.parametrize(
    "option",
    [
        {"percent": np.nan},
        {"percent": 101},
        {"frames": 0},
        {"refine": 2.5},
        {"solver": "fast"},
        {"arm": "leg"},
    ],
)
def test_bad_options_are_named(option):
    with pytest.raises(creaselab.InputError, match=f"^{next(iter(option))} must"):
        creaselab.fold(design_of(SQUARE), **option)


@pytest.mark.parametrize(
    "change", [{"thickness": 0}, {"grammage": np.nan}, {"poisson_ratio": 1}, {"strain_limit": -1}]
)
def test_bad_materials_are_named(change):
    with pytest.raises(creaselab.InputError, match=next(iter(change))):
        replace(creaselab.MATERIALS["kami"], **change)
