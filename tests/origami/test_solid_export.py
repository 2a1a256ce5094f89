import numpy as np
import pytest
import trimesh

import creaselab
from creaselab.cli.main import main
from layer_checks import creased, strip

THICKNESS = 1e-3


def read(path):
    """In metres, with vertices that coincide joined, as a slicer joins them."""
    mesh = trimesh.load(path, force="mesh", process=False)
    mesh.apply_scale(1e-3 if path.suffix == ".stl" else 1)
    mesh.merge_vertices()
    return mesh


def winding(mesh, points):
    a, b, c = (mesh.triangles[None] - points[:, None, None]).transpose(2, 0, 1, 3)
    a, b, c = (each / np.linalg.norm(each, axis=2, keepdims=True) for each in (a, b, c))
    angles = np.arctan2(np.vecdot(a, np.cross(b, c)), 1 + np.vecdot(a, b) + np.vecdot(b, c) + np.vecdot(c, a))
    return np.rint(angles.sum(axis=1) / (2 * np.pi))


def slit_and_loose_end():
    return creased(("C", (0.2, 0.5), (0.8, 0.5)), ("V", (0.5, 0), (0.5, 0.5)), ("M", (0.3, 1), (0.3, 0.7)))


MODELS = {
    "flat sheet": lambda: creaselab.fold(strip([1, 1], "V"), 0),
    "half folded": lambda: creaselab.fold(creaselab.generate("miura", cells=(2, 2)), 60, refine=4),
    "coinciding layers": lambda: creaselab.fold(creaselab.generate("frog-base"), refine=0),
    "parted layers": lambda: creaselab.fold(strip([3, 1, 1, 1], "VVV"), refine=0, contact=True),
    "slit": lambda: creaselab.fold(slit_and_loose_end(), 50, refine=6),
}


@pytest.mark.parametrize("name", MODELS)
def test_every_format_holds_one_watertight_solid(name, tmp_path):
    model, paths = (
        MODELS[name](),
        [tmp_path / f"solid{suffix}" for suffix in (".stl", ".obj", ".glb", ".gltf")],
    )
    model.save(*paths, solid=THICKNESS)
    area = trimesh.Trimesh(model.positions, model.triangles, process=False).area
    for path in paths:
        mesh = read(path)
        assert (mesh.is_watertight, mesh.is_volume, mesh.body_count) == (True, True, 1)
        assert mesh.euler_number == (0 if name == "slit" else 2)
        assert mesh.volume == pytest.approx(area * THICKNESS, rel=0.04)


@pytest.mark.parametrize("percent", [50, 100, -100])
def test_it_keeps_its_thickness_up_to_a_fold(percent, tmp_path):
    model = creaselab.fold(strip([3, 2], "V"), percent, refine=0)
    model.save(tmp_path / "solid.obj", solid=THICKNESS)
    sheet, solid = (
        trimesh.Trimesh(model.positions, model.triangles, process=False),
        read(tmp_path / "solid.obj"),
    )
    shares = np.eye(3) * 0.97 + 0.01
    points, normals = (shares @ sheet.triangles).reshape(-1, 3), sheet.face_normals.repeat(3, axis=0)
    for side in (-1, 1):
        assert (winding(solid, points + side * 0.45 * THICKNESS * normals) >= 1).all()
        if percent != 50:
            assert (winding(solid, points + side * 0.6 * THICKNESS * normals) == 0).all()


def test_the_command_thickens_only_the_formats_that_can_hold_a_solid(tmp_path):
    creaselab.save(strip([1, 1], "V"), tmp_path / "in.fold")
    words = ["fold", str(tmp_path / "in.fold"), "--percent", "50", "-o", str(tmp_path / "a.fold")]
    assert main([*words, "-o", str(tmp_path / "a.glb"), "--solid", "0.2cm"]) == 0
    assert read(tmp_path / "a.glb").volume == pytest.approx(0.15 * 0.075 * 0.002, rel=0.01)
    with_solid = (tmp_path / "a.fold").read_bytes()
    assert main(words) == 0
    assert (tmp_path / "a.fold").read_bytes() == with_solid


@pytest.mark.parametrize(
    ("name", "thickness", "cause"),
    [("a.png", "1", "name a file"), ("a.stl", "thin", "--solid: 'thin'"), ("a.stl", "900", "not 900 mm")],
)
def test_bad_requests_are_refused(name, thickness, cause, tmp_path, capsys):
    creaselab.save(strip([1, 1], "V"), tmp_path / "in.fold")
    assert main(["fold", str(tmp_path / "in.fold"), "-o", str(tmp_path / name), "--solid", thickness]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("thickness", [0, -1, np.nan, "1mm", True])
def test_the_thickness_must_be_a_fitting_number(thickness, tmp_path):
    with pytest.raises(creaselab.InputError, match="thickness"):
        MODELS["flat sheet"]().save(tmp_path / "a.stl", solid=thickness)
