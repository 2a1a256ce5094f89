"""A full disk, a read-only folder, Ctrl-C and a kill leave earlier files whole, whatever was writing."""

import errno
import json
import os
import signal
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

import creaselab
import faults
from cloth_scenes import small_drape
from creaselab import InputError, Scene
from creaselab.cli.main import COMMANDS, main
from creaselab.editing.autosave import Autosave
from creaselab.editing.document import Document
from creaselab.editing.editor import Editor
from creaselab.editing.exporting import export_pattern
from creaselab.editing.preferences import Preferences
from creaselab.formats.atomic import open_nameless
from rigged import rigged_cylinder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the faults are made with Linux's means")

COMMAND = [sys.executable, "-c", "import sys; from creaselab.cli.main import main; sys.exit(main())"]
STRIP = {"bodies": [{"rectangle": [0.1, 0.02], "mesh_size": 0.02}], "supports": [{"edge": "all"}]}
# The words, and which write the signal comes in: the last, where there are several that belong together.
JOBS = {
    "fold": ("fold ../a.fold --refine 0 --pixels 32 32 -o a.fold -o a.png -o a.glb", 3),
    "convert": ("convert ../a.fold a.svg --cutter laser --back-file b.svg", 2),
    "generate": ("generate miura -o a.fold", 1),
    "snap": ("snap ../a.fold -o a.fold", 1),
    "layers": ("layers ../a.fold -o a.fold -o a.svg", 2),
    "pose": ("pose ../a.glb --frames 2 -o a.obj -o a.glb", 2),
    "run": ("run ../strip.toml -o results --no-pictures", 3),
    "cloth": ("run ../cloth.toml -o results --no-pictures", 5),
    "batch": ("batch ../a.fold --refine 0 --no-pictures -o a.csv", 1),
    "steps": ("steps ../steps.fold --no-play -o a.svg -o a.pdf", 2),
    "video": ("fold ../a.fold --refine 0 --pixels 32 32 --frames 2 -o a.mp4", 1),
}
WRITE_NOTHING = {"info", "check", "doctor"}
TESTED_APART = {"edit", "examples"}


def test_every_command_is_tried():
    assert set(COMMANDS) <= {words.split()[0] for words, _ in JOBS.values()} | WRITE_NOTHING | TESTED_APART


def test_every_command_keeps_earlier_files_through_every_fault():
    # Only its owner may enter pytest's folder.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        creaselab.save(creaselab.generate("miura", cells=(2, 2), fold=180), folder / "a.fold")
        creaselab.save(creaselab.Design.blank().turn_over(), folder / "steps.fold")
        rigged_cylinder(around=6, along=4).write(folder / "a.glb")
        Scene(**STRIP, gravity=True, path={"steps": 2}).save(folder / "strip.toml")
        small_drape(2).save(folder / "cloth.toml")
        for path in (folder, *folder.iterdir()):
            path.chmod(0o755)
        if nameless := open_nameless(folder):
            nameless.close()
        done = subprocess.run(
            [sys.executable, "-P", faults.__file__, name],
            input=json.dumps({name: (words.split(), write) for name, (words, write) in JOBS.items()}),
            env=os.environ | dict.fromkeys(["CREASELAB_THREADS", "OPENBLAS_NUM_THREADS"], "1"),
            capture_output=True,
            text=True,
            check=False,
        )
    assert done.returncode == 0, done.stderr
    statuses = {"full": 2, "read-only": 2, "Ctrl-C": 130, "kill": -signal.SIGKILL}
    causes = {"full": "can't be written: File too large", "read-only": "denied", "Ctrl-C": "interrupted"}
    for job, outcome in json.loads(done.stdout).items():
        assert outcome["status"] == outcome["status again"] == 0, job
        assert outcome["before"], job
        for fault, status in statuses.items():
            found = outcome[fault]
            assert found["status"] == status, (job, fault, found["said"])
            messages = [line for line in found["said"].splitlines() if line.startswith("creaselab: ")]
            assert [causes[fault] in line for line in messages] == [True] * (fault != "kill"), (job, found)
            kept = {
                name: state
                for name, state in found["files"].items()
                if not (status != 2 and "/unfinished/" in name)
                and not (fault == "kill" and not nameless and name.endswith(".tmp"))
            }
            assert kept == outcome["before"], (job, fault)
        left = {name for name in outcome["after"] if nameless or not name.endswith(".tmp")}
        assert left == set(outcome["before"]), job


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def fail_in_write(patch, number, error=None):
    calls = iter(range(1, 10**6))

    def sync(_):
        if next(calls) >= number:
            raise error or OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    patch.setattr(os, "fsync", sync)


def test_a_run_takes_the_earlier_ones_place_only_when_it_is_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("creaselab.scenes.pictures.encode_plot", lambda *_: b"plot")
    view = creaselab.View(pixels=(32, 32))
    creaselab.run(small_drape(2)).save(tmp_path, view=view)
    before, later = files_in(tmp_path), creaselab.run(small_drape(1, title="Later"))
    for number in range(1, 100):
        with monkeypatch.context() as patch:
            fail_in_write(patch, number)
            try:
                later.save(tmp_path, view=view)
                break
            except InputError:
                assert files_in(tmp_path) == before
                assert not (tmp_path / "unfinished").exists()
    assert number > 10
    assert {path.name for path in set(before) ^ set(files_in(tmp_path))} == {"0002.obj", "0002.npz"}
    assert creaselab.load_run(tmp_path).report["title"] == "Later"
    assert json.loads((tmp_path / "report.json").read_text())["converged"]
    assert not (tmp_path / "unfinished").exists()


def test_a_full_disk_costs_a_cache_none_of_its_frames(tmp_path, monkeypatch):
    creaselab.run(small_drape(1), cache=tmp_path)
    before = files_in(tmp_path)
    fail_in_write(monkeypatch, 1)
    with pytest.raises(InputError, match="No space left"):
        creaselab.run(small_drape(1, gravity=False), cache=tmp_path)
    assert files_in(tmp_path) == before


def test_the_editors_files_outlast_a_full_disk(tmp_path, monkeypatch):
    design, autosave = creaselab.generate("crane"), Autosave(tmp_path / "autosave")
    document, preferences = Document(Editor(design)), Preferences(tmp_path / "preferences.json")
    document.save(tmp_path / "a.fold")
    preferences.set("theme", "dark")
    autosave.keep(design, "a", None).result()
    export_pattern(design, [tmp_path / "a.svg"]).outcome.result()
    before, changed = files_in(tmp_path), replace(design, title="Changed")

    fail_in_write(monkeypatch, 1)
    document.editor.commit(changed, "Title")
    preferences.set("theme", "light")
    for write in (
        lambda: document.save(tmp_path / "a.fold"),
        lambda: autosave.keep(changed, "b", None).result(),
        lambda: export_pattern(changed, [tmp_path / "a.svg"]).outcome.result(),
    ):
        with pytest.raises(InputError, match=rf"^{tmp_path}.*can't be written: No space left"):
            write()
    assert document.editor.modified
    assert files_in(tmp_path) == before
    autosave.close()


@pytest.mark.parametrize("words", [["--version"], ["examples", "--json"]])
def test_an_output_that_is_closed_or_full_gives_no_traceback(words):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as closed, Path("/dev/full").open("w") as full:
        ends = [
            subprocess.run([*COMMAND, *words], stdout=output, stderr=subprocess.PIPE, text=True, check=False)
            for output in (closed, full)
        ]
    assert [(end.returncode, end.stderr) for end in ends] == [
        (141, ""),
        (2, "creaselab: the output can't be written: No space left on device\n"),
    ]


def test_ctrl_c_inside_an_import_is_still_ctrl_c(monkeypatch, capsys):
    def run(_):
        raise ImportError("initialization failed") from KeyboardInterrupt()

    monkeypatch.setattr("creaselab.cli.examples.run", run)
    assert main(["examples"]) == 130
    assert capsys.readouterr().err == "creaselab: interrupted\n"
