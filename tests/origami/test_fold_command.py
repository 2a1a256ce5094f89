import json
import os
import pty
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from creaselab.cli import progress
from creaselab.cli.main import main
from creaselab_lattice.folding import by_dynamics, by_equilibrium

CRANE = Path(__file__).parents[2] / "examples" / "crane.fold"
SQUARE = {
    "vertices_coords": [[0, 0], [1, 0], [1, 1], [0, 1]],
    "edges_vertices": [[0, 1], [1, 2], [2, 3], [3, 0], [0, 2]],
    "edges_assignment": list("BBBBV"),
}
PRECIOUS = {"old.fold": "precious"}
LONGEST_WAIT = 60


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old.fold").write_text(PRECIOUS["old.fold"])


def outputs():
    return {path.name: path.read_text() for path in Path().iterdir() if path.stem != "in"}


def test_the_crane(capsys):
    assert (
        main(["fold", str(CRANE), "-o", "my crane.PNG", "-o", "old.fold", "--pixels", "160", "120", "--json"])
        == 0
    )
    out, err = capsys.readouterr()
    report = json.loads(out)
    assert {"backend", "vertices", "strain_max", "angle_mean", "crossings", "solve_seconds"} < set(report)
    assert (err, report["converged"], report["outputs"]) == ("", True, ["my crane.PNG", "old.fold"])
    assert report["reached"] == pytest.approx(1, abs=1e-3)
    assert Path("my crane.PNG").read_bytes().startswith(b"\x89PNG")
    assert len(json.loads(Path("old.fold").read_text())["vertices_coords"]) == report["vertices"]


def test_the_report_in_words(capsys):
    Path("in.fold").write_text(json.dumps(SQUARE))
    assert main(["fold", "in.fold", "--percent", "-50", "--material", "Rigid panels", "--size", "6in"]) == 0
    rows = {line[:12].strip(): line[12:] for line in capsys.readouterr().out.splitlines()}
    assert (rows["Converged"], rows["Wrong way"], rows["Crossings"]) == ("yes", "none", "none")
    assert rows["Reached"].startswith("50.0%")
    assert rows["Wrote"].startswith("nothing")


def assert_refused(capsys, words, *expected):
    assert main(["fold", "-o", "old.fold", "-o", "new.obj", *words]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert all(word in err for word in expected), err
    assert outputs() == PRECIOUS


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("in.fold", None, "no such file"),
        ("in.fold", "", "empty"),
        ("in.fold", json.dumps(SQUARE)[:-9], "line 1"),
        ("in.fold", json.dumps(SQUARE).replace("[1, 1]", "[NaN, 1]"), "vertices_coords[2]"),
        ("in.fold", json.dumps(SQUARE).replace("[0, 2]", "[0, 9]"), "edges_vertices[4]"),
        ("in.fold", json.dumps({**SQUARE, "edges_vertices": [], "edges_assignment": []}), "no "),
        ("in.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>', "no "),
    ],
    ids=["missing", "empty", "broken", "NaN", "index", "no edges", "no lines"],
)
def test_a_bad_file_gets_one_message_and_harms_nothing(capsys, name, text, expected):
    if text is not None:
        Path(name).write_text(text)
    assert_refused(capsys, [name], name, expected)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--percent nan", "percent"),
        ("--percent 150", "percent"),
        ("--frames 0", "frames"),
        ("--refine -1", "refine"),
        ("--strain-limit 2", "strain"),
        ("--size 1nm", "size"),
        ("--material silk", "silk"),
        ("-o model.xyz", "model.xyz"),
        ("-o nowhere/model.obj", "nowhere"),
        ("-o ./in.fold", "being folded"),
    ],
)
def test_a_bad_option_gets_one_message_and_harms_nothing(capsys, words, expected):
    Path("in.fold").write_text(json.dumps(SQUARE))
    assert_refused(capsys, ["in.fold", *words.split()], expected)
    assert json.loads(Path("in.fold").read_text()) == SQUARE


@pytest.mark.parametrize("solver", ["equilibrium", "dynamic"])
def test_a_fold_that_does_not_converge_is_written_with_the_reason(capsys, monkeypatch, solver):
    monkeypatch.setattr(by_equilibrium, "FINAL_ITERATIONS", 0)
    monkeypatch.setattr(by_dynamics, "MOST_SETTLING_STEPS", 1)
    assert main(["fold", str(CRANE), "--solver", solver, "--refine", "0", "-o", "new.fold", "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert (report["converged"], report["reason"][:7]) == (False, "at 100%")
    assert json.loads(Path("new.fold").read_text())["creaselab:report"]["reason"] == report["reason"]


def read_terminal(terminal, until):
    text = b""
    while until not in text:
        assert select.select([terminal], [], [], LONGEST_WAIT)[0], text
        text += os.read(terminal, 4096)
    return text


def test_a_terminal_gets_a_bar_and_ctrl_c_is_clean():
    script = "import signal, sys; from creaselab.cli.main import main; "
    script += "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(main())"
    words = [
        CRANE,
        "--solver",
        "dynamic",
        "--backend",
        "cpu",
        "--refine",
        "100",
        "-o",
        "old.fold",
        "-o",
        "new.obj",
    ]
    terminal, child_end = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", script, "fold", *words],
        stdout=subprocess.PIPE,
        stderr=child_end,
        env={**os.environ, "TERM": "xterm"},
    ) as child:
        try:
            shown = read_terminal(terminal, b"%")
            child.send_signal(signal.SIGINT)
            shown += read_terminal(terminal, b"creaselab: interrupted")
            assert (child.communicate(timeout=LONGEST_WAIT)[0], child.returncode) == (b"", 130)
        finally:
            child.kill()
            os.close(terminal)
            os.close(child_end)
    assert b"Folding" in shown
    assert b"Traceback" not in shown
    assert shown.rfind(b"\x1b[?25h") > shown.rfind(b"\x1b[?25l"), "the cursor is left hidden"
    assert outputs() == PRECIOUS


@pytest.mark.parametrize("terminal", [True, False])
def test_a_terminal_is_told_that_an_animation_is_being_drawn(capsys, monkeypatch, terminal):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(progress, "LOG_INTERVAL", float("inf"))
    Path("in.fold").write_text(json.dumps(SQUARE))
    assert main(["fold", "in.fold", "-o", "new.gif", "--frames", "2", "--pixels", "32", "32"]) == 0
    assert ("Drawing" in capsys.readouterr().err) == terminal


def test_without_a_terminal_progress_is_plain_lines(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LOG_INTERVAL", 0)
    with progress.progress_bar("Folding") as update:
        update(0.25)
    assert capsys.readouterr() == ("", "Folding: 25%\n")


def test_doctor(capsys):
    assert main(["doctor", "--json"]) == 0
    assert "cpu" in json.loads(capsys.readouterr().out)["backends"]
    assert main(["doctor"]) == 0
    assert "Cholesky" in capsys.readouterr().out
