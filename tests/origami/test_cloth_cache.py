"""The frames of cloth on disk."""

import gc
import json
import subprocess
import sys
import time
import weakref

import numpy as np
import pytest

import creaselab
from cloth_scenes import small_drape, swatch, write_obj
from creaselab import InputError
from creaselab.cli.main import main
from creaselab_lattice.cloth import primitives

FRAMES = 8
COMMAND = "import sys; from creaselab.cli.main import main; main(sys.argv[1:])"


@pytest.fixture(scope="module")
def unbroken():
    return list(creaselab.run(small_drape(FRAMES)).frames)


def assert_same(frames, expected):
    for one, other in zip(frames, expected, strict=True):
        assert one.values == other.values
        for name in ("positions", "flat", "triangles", "bodies", "sizing"):
            assert np.array_equal(getattr(one, name), getattr(other, name))
        assert np.array_equal(one.obstacles[0].positions, other.obstacles[0].positions)


def reused(scene, folder):
    return creaselab.run(scene, cache=folder).report["cloth"]["frames_reused"]


def test_any_frame_opens_alone_and_in_any_order(unbroken, tmp_path):
    creaselab.run(small_drape(FRAMES), cache=tmp_path)
    result = creaselab.load_run(tmp_path, scene=small_drape(FRAMES))
    assert result.converged
    assert result.scene == small_drape(FRAMES)
    assert len({len(frame.positions) for frame in unbroken}) > 2
    order = [7, 2, -1, 0, 5]
    assert_same([result.frames[number] for number in order], [unbroken[number] for number in order])
    assert_same(result.frames[2:7:2], unbroken[2:7:2])
    for number in range(7):
        (tmp_path / "cache" / f"{number:04}.npz").unlink()
    assert_same([creaselab.load_run(tmp_path).frames[7]], [unbroken[7]])
    sizing = unbroken[-1].sizing
    assert 0.012 - 1e-9 < sizing.min() < sizing.max() < 0.04 + 1e-9


def test_a_killed_run_goes_on_and_gives_the_files_of_an_unbroken_one(tmp_path, capsys):
    small_drape(24).save(scene := tmp_path / "scene.toml")
    broken, whole = (
        ["run", str(scene), "--no-pictures", "--json", "-o", str(tmp_path / name)] for name in "ab"
    )
    with subprocess.Popen([sys.executable, "-c", COMMAND, *broken], stdout=subprocess.DEVNULL) as process:
        while not (tmp_path / "a/cache/0004.npz").exists() and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    left = creaselab.load_run(tmp_path / "a")
    assert not left.converged
    assert main(broken) == 0
    assert 5 <= json.loads(capsys.readouterr().out)["cloth"]["frames_reused"] == len(left.frames) < 25
    assert main(whole) == 0
    one, other = (
        {
            path.name: path.read_bytes()
            for path in [*(tmp_path / name).glob("frames/*"), tmp_path / name / "motion.csv"]
        }
        for name in "ab"
    )
    assert len(one) == 26
    assert one == other


def test_a_run_is_lengthened_shortened_and_mended(unbroken, tmp_path):
    assert reused(small_drape(3), tmp_path) == 0
    assert reused(small_drape(FRAMES, title="Other"), tmp_path) == 4
    damaged = tmp_path / "cache/0005.npz"
    damaged.write_bytes(damaged.read_bytes()[:900])
    with pytest.raises(InputError, match=r"0005\.npz: this file is missing or damaged"):
        creaselab.load_run(tmp_path).frames[5]
    assert reused(small_drape(FRAMES), tmp_path) == FRAMES
    assert_same(creaselab.load_run(tmp_path).frames, unbroken)
    assert reused(small_drape(2), tmp_path) == len(creaselab.load_run(tmp_path).frames) == 3


def test_a_changed_scene_or_file_is_noticed(tmp_path):
    form = primitives.box(np.full(3, 0.04))
    path = write_obj(tmp_path / "box.obj", form.points, form.triangles)
    scene = small_drape(2, obstacles=[{"mesh": path, "position": [0, 0, -0.03]}])
    first = creaselab.run(scene, cache=tmp_path)
    assert reused(scene, tmp_path) == 3

    def assert_noticed(scene, why):
        with pytest.raises(InputError, match="run the scene again"):
            creaselab.load_run(tmp_path, scene=scene)
        report = creaselab.run(scene, cache=tmp_path).report
        assert report["cloth"]["frames_reused"] == 0
        assert why in report["notes"][0]

    write_obj(path, form.points * 1.01, form.triangles)
    assert_noticed(scene, "has changed")
    with pytest.raises(InputError, match="of another scene"):
        first.frames[1]
    assert_noticed(scene := scene.changed({"obstacles[0].friction": 0.1}), "has changed")


@pytest.mark.parametrize("damage", [lambda text: text[:9], lambda text: text[:90], lambda _: "", None])
def test_a_damaged_index_is_mended_and_costs_no_frame(tmp_path, damage, capsys):
    small_drape(2).save(scene := tmp_path / "scene.toml")
    words, index = ["run", str(scene), "-o", str(tmp_path), "--no-pictures"], tmp_path / "cache/index.json"
    assert main(words) == 0
    whole = index.read_text()
    index.write_text(damage(whole)) if damage else index.unlink()
    with pytest.raises(InputError, match="Running the scene again mends it"):
        creaselab.load_run(tmp_path)
    assert main(words) == 0
    assert "3 were there already" in capsys.readouterr().out
    assert index.read_text() == whole


def test_frames_are_not_kept_and_a_temporary_folder_goes_with_its_result():
    seen = []
    result = creaselab.run(small_drape(3), on_frame=lambda frame: seen.append(weakref.ref(frame.positions)))
    gc.collect()
    assert [each() is None for each in seen] == [True] * 4
    folder = result.frames.folder
    assert folder.is_dir()
    del result
    gc.collect()
    assert not folder.exists()


def test_saving_keeps_or_copies_the_cache(unbroken, tmp_path, monkeypatch):
    result, view = creaselab.run(small_drape(1), cache=tmp_path / "a"), creaselab.View(pixels=(32, 32))
    for name in "ab":
        result.save(tmp_path / name, view=view, gif=name == "b")
        assert_same(creaselab.load_run(tmp_path / name).frames, unbroken[:2])
        monkeypatch.setattr("creaselab.scenes.pictures.encode_plot", lambda *_: b"")  # Slow: once is enough.
    assert (tmp_path / "a/motion.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "b/frames.gif").read_bytes().startswith(b"GIF")


def test_restart_uses_no_frame(tmp_path, capsys):
    small_drape(1).save(scene := tmp_path / "scene.toml")
    for flags, kept in (([], False), ([], True), (["--restart"], False)):
        assert main(["run", str(scene), "-o", str(tmp_path), "--no-pictures", *flags]) == 0
        assert ("2 were there already" in capsys.readouterr().out) == kept


def test_a_frame_starts_another_run_but_is_not_replaced_by_it(tmp_path, capsys):
    def run(scene, folder):
        scene.save(tmp_path / "scene.toml")
        return main(["run", str(tmp_path / "scene.toml"), "-o", str(tmp_path / folder), "--no-pictures"])

    assert run(swatch(1, 0.02, pins=[{"edge": "top"}]), "a") == 0
    following = swatch(1, 0.01, bodies=[{"mesh": tmp_path / "a/frames/0001.obj", "fabric": "cotton"}])
    assert run(following, "a") == 2
    assert "the results would replace it" in capsys.readouterr().err
    assert run(following, "b") == 0
    end, start = creaselab.load_run(tmp_path / "a").frames[1], creaselab.load_run(tmp_path / "b").frames[0]
    assert np.sort(start.positions, axis=0) == pytest.approx(np.sort(end.positions, axis=0))
    assert np.sort(start.flat, axis=0) == pytest.approx(np.sort(end.flat, axis=0))


def test_someone_elses_files_are_left_alone(tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/0000.npz").write_text("mine")
    with pytest.raises(InputError, match="no result of an earlier run"):
        creaselab.run(small_drape(1), cache=tmp_path)
    assert (tmp_path / "cache/0000.npz").read_text() == "mine"
    with pytest.raises(InputError, match="no frames of cloth here"):
        creaselab.load_run(tmp_path)
