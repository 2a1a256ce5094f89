"""`creaselab run`: its files, its exit codes, and what it leaves alone."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from creaselab.cli.main import main
from creaselab.scenes import running
from creaselab_lattice.paths.loading import PathError

EXAMPLES = Path(__file__).parents[2] / "examples"
STRIP = """
[[bodies]]
rectangle = ["100 mm", "20 mm"]
mesh_size = "20 mm"
[[supports]]
edge = "left"
hold = "clamped"
"""
LOAD = "[[loads]]\nedge = 'right'\nforce = '0.1 mN'\n[path]\nsteps = 4"


def run(folder, text, *flags):
    (folder / "scene.toml").write_text(text)
    return main(["run", str(folder / "scene.toml"), "-o", str(folder / "out"), "--no-pictures", *flags])


def curve_in(folder):
    with (folder / "curve.csv").open() as file:
        names, *rows = csv.reader(file)
    assert names[:3] == ["displacement", "force", "energy"]
    return dict(zip(names, np.array(rows, float).T, strict=True))


def frames_in(folder):
    lines = [
        [line.split() for line in path.read_text().splitlines()] for path in sorted(folder.glob("frames/*"))
    ]
    return [
        [np.array([row[1:] for row in rows if row[0] == key], float) for key in ("v", "vt")] for rows in lines
    ]


def test_the_cantilever_example(tmp_path, capsys):
    flags = "--json", "--gif", "--pixels", "160", "120"
    assert main(["run", str(EXAMPLES / "cantilever.toml"), "-o", str(tmp_path), *flags]) == 0
    printed, report = json.loads(capsys.readouterr().out), json.loads((tmp_path / "report.json").read_text())
    assert printed["converged"]
    assert printed["reactions"] == report["reactions"]
    (start, flat), *_, (end, _) = frames = frames_in(tmp_path)
    assert start == pytest.approx(np.pad(flat, ((0, 0), (0, 1))), abs=1e-9)
    assert end[np.isclose(flat[:, 0], 0.1)].mean(axis=0)[::2] == pytest.approx(
        [0.083936, -0.049346], rel=0.005
    )
    assert curve_in(tmp_path)["frame"].tolist() == list(range(len(frames)))
    assert Image.open(tmp_path / "frames.gif").n_frames == len(frames)
    assert np.ptp(Image.open(tmp_path / "curve.png")) > 0


def test_the_kresling_example_is_rolled_from_flat_and_has_a_second_stable_state(tmp_path):
    assert main(["run", str(EXAMPLES / "kresling.toml"), "-o", str(tmp_path), "--no-pictures"]) == 0
    curve, frames = curve_in(tmp_path), frames_in(tmp_path)
    assert np.linalg.svd(frames[0][0] - frames[0][0].mean(axis=0), compute_uv=False)[2] < 1e-9
    rises = np.flatnonzero((curve["force"][1:-1] < 0) & (curve["force"][2:] > 0))
    height = np.ptp(frames[int(curve["frame"][0])][0][:, 2])
    # Soft creases move it a little from where a truss has it.
    assert 1 - curve["displacement"][rises[-1] + 2] / height == pytest.approx(0.719687 / 1.5, abs=0.03)
    assert len(list(tmp_path.glob("states/*.obj"))) >= 2
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["notes"], report["crossings"]) == ([], 0)


@pytest.mark.parametrize(("failure", "status"), [(PathError("it broke"), 1), (KeyboardInterrupt(), 130)])
def test_a_path_that_ends_early_keeps_its_results(tmp_path, monkeypatch, failure, status):
    def failing(*arguments, follow=running.follow):
        yield from list(follow(*arguments))[:3]
        raise failure

    monkeypatch.setattr(running, "follow", failing)
    assert run(tmp_path, STRIP + LOAD) == status
    report = json.loads((tmp_path / "out" / "report.json").read_text())
    assert not report["converged"]
    assert report["reason"]
    assert len(curve_in(tmp_path / "out")["force"]) == len(frames_in(tmp_path / "out")) == 3


def test_a_load_that_slides_the_model_away_exits_1(tmp_path, capsys):
    sliding = STRIP.replace('"clamped"', '"z"') + LOAD.replace("force", "direction = 'x'\nforce")
    assert run(tmp_path, sliding) == 1
    assert "(1, 0, 0)" in capsys.readouterr().out


def test_a_modulus_without_its_unit_ends_the_path_with_a_hint(tmp_path, capsys):
    limp = STRIP.replace("mesh_size", "material = { youngs_modulus = 4 }\nmesh_size")
    assert run(tmp_path, limp + LOAD.replace("force = '0.1 mN'", "direction = 'x'")) == 1
    assert "check the units" in capsys.readouterr().out


def test_a_second_run_removes_the_first_ones_files_and_no_others(tmp_path):
    assert run(tmp_path, STRIP + LOAD) == 0
    out = tmp_path / "out"
    for name in ("notes.txt", "frames/mine.obj", "frames.gif"):
        (out / name).write_text("mine")
    assert run(tmp_path, STRIP) == 0
    left = {path.relative_to(out).as_posix() for path in out.rglob("*.*")}
    assert left == {"notes.txt", "frames/mine.obj", "frames.gif", "report.json", "frames/0000.obj"}


@pytest.mark.parametrize("name", ["report.json", "curve.csv", "frames/0007.obj", "frames"])
def test_a_file_that_is_in_the_way_is_kept(tmp_path, capsys, name):
    path = tmp_path / "out" / name
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    assert run(tmp_path, STRIP + LOAD) == 2
    assert str(path) in capsys.readouterr().err
    assert [each.read_text() for each in (tmp_path / "out").rglob("*") if each.is_file()] == ["mine"]


def test_bad_input_writes_nothing(tmp_path, capsys):
    assert run(tmp_path, STRIP + "[[supports]]\nat = [1, 1]") == 2
    assert "scene.toml: supports[1].at" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
