import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import creaselab
from creaselab.cli.main import main
from creaselab.contact_routes import judged
from creaselab.folding import sheet_of
from creaselab.render.picture import RING_COLOUR
from creaselab_kernels.cpu import Cpu
from creaselab_lattice.folding import with_contact
from creaselab_lattice.folding.by_equilibrium import EquilibriumFolder
from creaselab_mesh.planarize import planarize
from drawings import box, draw
from exact import intersections


def design_of(*lines):
    return creaselab.Design(planarize(draw(*lines)).pattern)


def flaps_too_long():
    """Both fold onto a narrow middle, and each is wider than that."""
    return design_of(box(0, 0, 5, 2), ("V", (2, 0), (2, 2)), ("V", (3, 0), (3.05, 2)))


def test_thickness_stops_a_fold_just_short_and_no_frame_crosses():
    design = creaselab.generate("miura", cells=(2, 2), fold=180)
    model = creaselab.fold(design, contact=True, frames=4, refine=4)
    report = model.report
    assert (report.converged, report.route, report.blocked, report.crossings) == (True, "forward", (), 0)
    assert 0.94 < report.reached < 0.999
    assert max(report.frame_strains) <= design.material.strain_limit
    assert [intersections(frame, model.triangles) for frame in model.frames[1:]] == [0, 0, 0]


@pytest.mark.parametrize("percent", [100, -100])
def test_a_thicker_sheet_stays_further_open(percent):
    design, gaps = design_of(box(0, 0, 2, 1), ("V", (1, 0), (1, 1))), []
    for thickness in (1e-4, 4e-4):
        thick = replace(design, material=replace(design.material, thickness=thickness))
        model = creaselab.fold(thick, percent, contact=True, refine=0)
        left, right = (model.positions[side * model.flat[:, 0] > 0.01].mean(axis=0) for side in (-1, 1))
        gaps.append(np.linalg.norm(left - right) / thickness)
        assert np.sign(model.angles.sum()) == np.sign(percent)
    # The halves are a wedge, whose middle is a thickness wide.
    assert gaps == pytest.approx([2, 2], rel=0.15)


def test_pictures_leave_the_order_of_parted_layers_to_their_geometry():
    model = creaselab.fold(design_of(box(0, 0, 2, 1), ("V", (1, 0), (1, 1))), contact=True, refine=2)
    assert not model._folded.layers_of(model.positions).slacks.any()


def test_blocked_paper_fails_and_shows_where(tmp_path, capsys):
    creaselab.save(flaps_too_long(), tmp_path / "flaps.fold")
    assert creaselab.fold(flaps_too_long(), 80).report.crossings
    words = ["fold", str(tmp_path / "flaps.fold"), "--contact", "--json", "-o", str(tmp_path / "flaps.png")]
    assert main(words) == 1
    report = json.loads(capsys.readouterr().out)
    assert report["crossings"] == 0
    assert report["reached"] < 0.93
    assert "paper blocks paper" in report["reason"]
    assert "presses on" in report["reason"]
    low, high = np.sort(np.array(report["blocked"])[:, ::2]).T
    assert (low < 2.1).all()
    assert (high > 2.9).all()
    assert (np.array(Image.open(tmp_path / "flaps.png").convert("RGB")) == RING_COLOUR).all(
        axis=2
    ).sum() > 100


def least_room(model):
    """From a triangle's centre along another's normal to that one, by brute force, over the diagonal."""
    corners, least = model.positions[model.triangles].astype(float), np.inf
    centres = corners.mean(axis=1)
    for number, (a, b, c) in enumerate(corners):
        normal = np.cross(b - a, c - a)
        axes = np.column_stack([b - a, c - a, normal / np.linalg.norm(normal)])
        u, v, height = np.linalg.solve(axes, (np.delete(centres, number, axis=0) - a).T)
        least = abs(height[(u > 0) & (v > 0) & (u + v < 1)]).min(initial=least)
    return least / np.linalg.norm(np.ptp(model.flat, axis=0))


def jammed_helmet():
    helmet = creaselab.load(Path(__file__).parents[2] / "examples" / "helmet_steps.fold")
    return creaselab.fold(helmet, 99, contact=True, refine=0)


def test_a_jam_does_not_crush_its_layers_together():
    model = jammed_helmet()
    assert least_room(model) > 1e-6
    assert "paper blocks paper" in model.report.reason


def test_layers_that_stay_crushed_are_no_success(monkeypatch):
    monkeypatch.setattr(with_contact, "BRACING", 1.0)
    model = jammed_helmet()
    assert least_room(model) < 1e-6
    assert not model.report.converged
    assert "the layers are crushed together at (" in model.report.reason


@pytest.mark.parametrize(
    ("stretch", "strain_limit", "trouble"),
    [(1.015, 0.008, ""), (1.05, 0.1, ""), (1.05, 0.008, "the paper would have to stretch by 5.0% at (")],
)
def test_paper_that_would_tear_is_no_success(monkeypatch, stretch, strain_limit, trouble):
    def stretched(_, frame):
        return replace(frame, state=replace(frame.state, positions=frame.state.positions * stretch))

    monkeypatch.setattr(with_contact.ContactFolder, "settled", stretched)
    design = design_of(box(0, 0, 2, 1), ("V", (1, 0), (1, 1)))
    design = replace(design, material=replace(design.material, strain_limit=strain_limit))
    report = creaselab.fold(design, 0, contact=True, refine=0).report
    assert report.converged == (not trouble)
    assert trouble in report.reason


def test_a_route_whose_frames_cross_is_not_believed():
    frames = EquilibriumFolder(Cpu(), sheet_of(flaps_too_long(), 6, "triangle")).frames([0.8])
    assert "passes through itself" in judged(frames, "any").frames[-1].trouble


def test_the_lips_of_a_cut_part_and_do_not_cross():
    cuts = [("C", (1, y), (2, y), (3, y)) for y in (1, 2)]
    spine = [("V", (2, 0), (2, 1)), ("V", (2, 2), (2, 3)), ("M", (2, 1), (2, 2))]
    step = [("V", (x, 1), (x, 2)) for x in (1, 3)]
    model = creaselab.fold(design_of(box(0, 0, 4, 3), *cuts, *spine, *step), 60, contact=True, refine=6)
    assert model.report.converged
    assert model.report.reached == pytest.approx(0.6, abs=0.02)
    assert intersections(model.positions, model.triangles) == 0


def test_the_dynamic_solver_refuses_contact():
    with pytest.raises(creaselab.InputError, match="equilibrium solver"):
        creaselab.fold(flaps_too_long(), solver="dynamic", contact=True)


def two_strips(gap="3 mm", **keys):
    strip = {"rectangle": ["60 mm", "20 mm"], "material": "card", "mesh_size": "10 mm"}
    return creaselab.Scene(
        bodies=[{**strip, "name": "upper", "position": [0, "1 mm", gap]}, {**strip, "name": "lower"}],
        supports=[{"body": name, "edge": "left", "hold": "clamped"} for name in ("upper", "lower")],
        **keys,
    )


@pytest.mark.parametrize("control", ["force", "displacement"])
def test_a_strip_pressed_onto_another_is_twice_as_stiff(control):
    path = {"control": control, "steps": 6} | ({"distance": "6 mm"} if control == "displacement" else {})
    scene = two_strips(loads=[{"edge": "right", "force": 0.02}], path=path, contact={"friction": 0})
    result = creaselab.run(scene)
    assert result.report["converged"]
    assert result.report["crossings"] == 0
    travel, force = (
        np.array([frame.values[name] for frame in result.frames]) for name in ("displacement", "force")
    )
    slopes = np.diff(force) / np.diff(travel)
    assert slopes[-1] / slopes[0] == pytest.approx(2, rel=0.15)
    assert creaselab.run(replace(scene, contact=None)).report["crossings"]


def test_a_solid_falls_onto_a_sheet_and_stays_on_it():
    pad = {"rectangle": ["10 mm", "10 mm"], "extrude": "5 mm", "mesh_size": "6 mm", "stiffness": "100 kPa"}
    scene = creaselab.Scene(
        bodies=[
            {"rectangle": ["40 mm", "40 mm"], "mesh_size": "20 mm"},
            {**pad, "position": [0.012, 0.013, 0.002]},
        ],
        supports=[{"edge": "all"}],
        gravity=True,
        motion={"duration": 0.1, "frames": 10, "method": "backward-euler"},
        contact={"thickness": "0.5 mm"},
    )
    result = creaselab.run(scene)
    sheet = result.report["bodies"][0]["vertices"]
    assert result.report["converged"]
    assert result.frames[-1].positions[sheet:, 2].min() == pytest.approx(5e-4, rel=0.15)


def test_a_seam_closes_with_contact():
    tube = {"rectangle": ["100 mm", "30 mm"], "mesh_size": "10 mm"}
    scene = creaselab.Scene(bodies=[tube], stitches=[{"between": ["left", "right"]}], contact=True)
    report = creaselab.run(scene).report
    assert report["converged"]
    assert report["crossings"] == 0
    assert report["stitch_gap_max"] < 2e-5


def test_bodies_must_begin_apart():
    with pytest.raises(creaselab.InputError, match=r"contact: .*(upper|lower).* touch at the start"):
        creaselab.run(two_strips(gap=0, contact=True))
    crossed = two_strips(contact=True).changed({"bodies[0].rotation": [3, 10, 0]})
    with pytest.raises(creaselab.InputError, match="pass through each other"):
        creaselab.run(crossed)


@pytest.mark.parametrize("contact", [True, {"friction": 0.5, "thickness": "1 mm"}])
def test_the_contact_key_survives_saving(tmp_path, contact):
    scene = two_strips(contact=contact)
    scene.save(tmp_path / "scene.toml")
    assert creaselab.Scene.load(tmp_path / "scene.toml") == scene
    assert scene.contact
    assert not two_strips(contact=False).contact


def test_a_flap_is_posed_against_the_paper_and_not_through_it():
    design = design_of(box(0, 0, 3, 1), ("V", (2, 0), (2.1, 1)))
    found = []
    for bend in (60, -60):
        rigged = replace(design, rig=creaselab.Rig([creaselab.Bone("flap", (2.3, 0.5), (3, 0.5), bend=bend)]))
        free, kept = (creaselab.pose(rigged, percent=90, refine=8, contact=on) for on in (False, True))
        found.append(free.report.crossings)
        assert kept.report.route == "forward"
        assert intersections(kept.positions, kept.triangles) == 0
    assert max(found) > 0


@pytest.mark.parametrize("remeshing", [None, {"shortest": "16 mm", "longest": "40 mm"}])
def test_cloth_dropped_in_a_heap_stays_out_of_itself(remeshing):
    strip = {"rectangle": ["80 mm", "240 mm"], "fabric": "silk", "mesh_size": "20 mm"}
    scene = creaselab.Scene(
        bodies=[{**strip, "rotation": [85, 7, 0], "position": [0, 0, 0.02]}],
        obstacles=[{"floor": True, "friction": 1}],
        gravity=True,
        motion={"duration": 0.36, "frames": 12},
        remeshing=remeshing,
        contact={"thickness": "1 mm"},
    )
    result = creaselab.run(scene)
    assert result.report["converged"]
    assert [intersections(frame.positions, frame.triangles) for frame in result.frames[1:]] == [0] * 12
    free = creaselab.run(replace(scene, contact=None))
    assert any(intersections(frame.positions, frame.triangles) for frame in free.frames[1:])
