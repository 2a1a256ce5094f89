"""Small inputs that ask for too much are refused by name. Each pattern reader's limits are tested with it."""

import json
import os

import pytest

import creaselab
from creaselab import InputError
from creaselab.cli.main import COMMANDS, main
from creaselab.formats.readers.limits import MAX_FILE_BYTES, MAX_SCENE_BYTES
from creaselab.formats.readers.meshes import read_mesh
from rigged import rigged_cylinder

READERS = (
    "info",
    "check",
    "fold",
    "layers",
    "snap -o b.fold",
    "convert b.svg",
    "pose",
    "run",
    "edit",
    "steps",
)
SHEET = "[[bodies]]\nrectangle = [0.1, 0.1]\n"
SCENES = {
    "size": ("#" * MAX_SCENE_BYTES + "\n", "larger than the limit of 32 MiB"),
    "key": ("a" + '.a."b"' * 10**5 + " = 1", "200 levels is the limit"),
    "bodies": (SHEET * 1001, "more than 1,000 bodies"),
    "supports": (SHEET + '[[supports]]\nedge = "left"\n' * 10_001, "more than 10,000 supports"),
    "vertices": (SHEET + "mesh_size = 1e-6", "over 2,000,000 vertices"),
    "together": ((SHEET + "mesh_size = 1e-4\n") * 3, "over 2,000,000 vertices in all"),
    "frames": (SHEET + "mesh_size = 0.004\n[motion]\nduration = 1\nframes = 100000", "50,000,000 positions"),
    "grid": ('[[bodies]]\ngenerate = "miura"\nparameters = {cells = [9999, 9999]}', "the most is 4,100,000"),
}
PLY = "ply\nformat ascii 1.0\n"
MESHES = {
    "ply": PLY + "element vertex 900000000\nproperty float x\nend_header\n",
    "msh": "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n1\n900000000 0 0 0\n$EndNodes\n",
    "mesh": "MeshVersionFormatted 1\nDimension 3\nVertices\n900000000\n0 0 0 0\n",
    "vtk": "# vtk DataFile Version 4.2\nx\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 900 900 900\n",
    "vtu": '<VTKFile><UnstructuredGrid><Piece NumberOfPoints="900000000"/></UnstructuredGrid></VTKFile>',
}


def refusal(capsys, *words):
    assert main(list(map(str, words))) == 2
    (message,) = capsys.readouterr().err.splitlines()
    return message


def test_every_command_is_tried():
    tried_apart, take_no_size = {"batch", "generate"}, {"doctor", "examples"}
    assert set(COMMANDS) == {words.split()[0] for words in READERS} | tried_apart | take_no_size


@pytest.mark.parametrize("words", READERS)
def test_every_command_refuses_a_file_that_is_too_large(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.fold").write_text("{")
    os.truncate("a.fold", MAX_FILE_BYTES + 1)
    command, *flags = words.split()
    assert "a.fold: the file is larger than the limit" in refusal(capsys, command, "a.fold", *flags)


def test_a_batch_gives_a_file_that_is_too_large_a_row(tmp_path):
    for name in ("a.fold", "b.toml"):
        (tmp_path / name).write_text("{")
        os.truncate(tmp_path / name, MAX_FILE_BYTES + 1)
    rows = creaselab.batch(tmp_path).rows
    assert [(row["status"], "larger than the limit" in row["reason"]) for row in rows] == [
        ("error", True)
    ] * 2


def test_too_many_cells_or_cases(tmp_path, capsys):
    assert "4,100,000" in refusal(
        capsys, "generate", "miura", "--cells", 9999, 9999, "-o", tmp_path / "a.fold"
    )
    assert "4,100,000" in creaselab.batch(generate="miura", cells=9999).rows[0]["reason"]
    sweeps = "--sweep", "angle=1:80:0.1", "--sweep", "percent=1:100:0.1"
    assert "may have 100,000" in refusal(
        capsys, "batch", "--generate", "miura", *sweeps, "-o", tmp_path / "a.csv"
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_over_a_limit(name, tmp_path, capsys):
    (path := tmp_path / "a.toml").write_text(SCENES[name][0])
    message = refusal(capsys, "run", path, "-o", tmp_path / "results")
    assert str(path) in message
    assert SCENES[name][1] in message
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize("suffix", MESHES)
def test_a_mesh_that_announces_too_much(suffix, tmp_path):
    (path := tmp_path / f"a.{suffix}").write_text(MESHES[suffix])
    with pytest.raises(InputError, match="more than 10,000,000 points or cells"):
        read_mesh(path)


def test_a_ply_header_that_only_mentions_its_end(tmp_path):
    (path := tmp_path / "a.ply").write_text(PLY + "comment end_header\n")
    with pytest.raises(InputError, match="has no end"):
        read_mesh(path)


def test_too_many_frames(tmp_path, capsys):
    crane = creaselab.example("crane_posed.fold")
    figure = rigged_cylinder(around=80, along=80).write(tmp_path / "a.glb")
    for words in (["fold", crane, "--refine", 80], ["pose", crane, "--refine", 80], ["pose", figure]):
        flags = "--springs", "off"
        words += flags * (words[0] == "pose")
        assert "50,000,000 positions" in refusal(capsys, *words, "--frames", 10_000, "-o", tmp_path / "b.glb")


def test_too_many_steps(tmp_path, capsys):
    document = json.loads(creaselab.example("miura.fold").read_text())
    (path := tmp_path / "a.fold").write_text(
        json.dumps(document | {"creaselab:steps": [{"kind": "turn"}] * 1001})
    )
    assert "1,001 steps, and 1,000 is the limit" in refusal(capsys, "info", path)


def test_steps_that_make_too_many_frames(tmp_path, monkeypatch, capsys):
    design = creaselab.Design.blank().turn_over()
    playback = creaselab.steps(design)
    monkeypatch.setattr("creaselab.limits.MOST_POSITIONS", len(playback.frames) * len(playback.flat))
    assert creaselab.steps(design).report.converged
    creaselab.save(design.turn_over(), path := tmp_path / "a.fold")
    assert "positions; play fewer steps" in refusal(capsys, "steps", path, "-o", tmp_path / "b.fold")
    assert not (tmp_path / "b.fold").exists()


def test_a_gif_of_too_many_pixels(tmp_path, monkeypatch):
    monkeypatch.setattr("creaselab.formats.films.gif.MOST_GIF_PIXELS", 2 * 32 * 32)
    model = creaselab.fold(creaselab.generate("miura", cells=(2, 2)), frames=3, refine=0)
    with pytest.raises(InputError, match="fewer or smaller frames"):
        model.save(tmp_path / "a.gif", view=creaselab.View(pixels=(32, 32)))


def test_a_gltf_file_that_asks_for_too_much(tmp_path, capsys):
    file = rigged_cylinder()
    file.document["nodes"] += [{}] * 100_000
    assert "100,000 entries in nodes" in refusal(capsys, "pose", file.write(tmp_path / "a.glb"))
    file = rigged_cylinder()
    file.document["accessors"].append({"count": 300_000, "type": "VEC3", "componentType": 5126})
    points = {"POSITION": len(file.document["accessors"]) - 1}
    file.document["meshes"][0]["primitives"].append({"attributes": points, "targets": [points] * 500})
    assert "200,000,000 numbers" in refusal(capsys, "pose", file.write(tmp_path / "a.glb"))


def test_saving_what_is_too_large_to_read_back_warns(tmp_path, monkeypatch):
    monkeypatch.setattr("creaselab.formats.writers.MAX_FILE_BYTES", 100)
    (warning,) = creaselab.save(creaselab.generate("miura"), tmp_path / "a.fold")
    assert "more than creaselab reads" in warning
