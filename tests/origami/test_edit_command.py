"""`edit` where there can be no window, and the parts of the window that need no Qt."""

import json
import subprocess
import sys

import pytest

from creaselab import Design, InputError, save
from creaselab.cli.main import main
from creaselab.editing import desktop
from creaselab.editing.document import Document, Reading
from creaselab.editing.editor import Editor
from creaselab.editing.preferences import MOST_RECENT, Preferences

linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


@pytest.fixture
def no_display(monkeypatch):
    monkeypatch.setattr(desktop, "find_spec", lambda name: object())
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)


def test_without_the_extra_edit_names_it_and_the_bare_command_prints_help(monkeypatch, capsys):
    monkeypatch.setattr(desktop, "find_spec", lambda name: None)
    assert main(["edit"]) == 2
    assert "creaselab[gui]" in capsys.readouterr().err
    assert main([]) == 0
    assert "usage: creaselab" in capsys.readouterr().out


@linux
def test_without_a_display_edit_and_doctor_say_so(no_display, capsys):
    assert main(["edit"]) == 2
    assert "xvfb-run" in capsys.readouterr().err
    main(["doctor", "--json"])
    window = json.loads(capsys.readouterr().out)["window"]
    assert not window["usable"]
    assert "no display" in window["problem"]


@linux
def test_a_missing_library_is_named_with_its_cure(no_display, monkeypatch):
    monkeypatch.setenv("DISPLAY", "unused")
    failed = subprocess.CompletedProcess([], 1, "", "libEGL.so.1: cannot open shared object file\n")
    monkeypatch.setattr(subprocess, "run", lambda *given, **named: failed)
    assert "libEGL.so.1" in desktop.examine_desktop().problem
    assert "apt-get install libegl1" in desktop.examine_desktop().problem


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["gone.fold"], "no such file"),
        (["--size", "20cm"], "needs a FILE"),
        (["--screenshot", "a.jpg"], ".png"),
    ],
)
def test_bad_arguments_are_refused_before_any_window(words, cause, capsys):
    assert main(["edit", *words]) == 2
    assert cause in capsys.readouterr().err


def test_a_fold_file_that_was_repaired_is_not_saved_over_unasked(tmp_path):
    path = tmp_path / "untidy.fold"
    edges = [[0, 1], [1, 2], [2, 0], [1, 0]]
    square = {"vertices_coords": [[0, 0], [1, 0], [0, 1]], "edges_vertices": edges}
    path.write_text(json.dumps({**square, "edges_assignment": ["B"] * 4}))
    before, opened, document = path.read_bytes(), Reading().open(path), Document(Editor())
    document.start(opened.design, opened.source)
    assert document.save_path is None
    assert document.suggested_path(".fold", tmp_path).name == "untidy-edited.fold"
    assert not document.save(path, agree=lambda losses: False)
    assert path.read_bytes() == before
    with pytest.raises(InputError, match="Export"):
        document.save(tmp_path / "lossy.cp")


def test_only_new_contents_count_as_a_change(tmp_path):
    path, document = tmp_path / "a.fold", Document(Editor())
    document.save(path)
    path.write_bytes(path.read_bytes())
    assert not any(document.changed_on_disk() for _ in range(3))
    save(Design.blank().add_lines([(0, 0), (1, 1)], "valley"), path)
    assert [document.changed_on_disk() for _ in range(3)] == [False, True, False]


@pytest.mark.parametrize("damage", ["", "[1]", '{"recent": 3}', '{"recent": [3]}'])
def test_recent_files_survive_damage_and_two_windows(tmp_path, damage):
    (tmp_path / "p.json").write_text(damage)
    windows = [Preferences(tmp_path / "p.json") for _ in range(2)]
    paths = [tmp_path / f"{number}.fold" for number in range(MOST_RECENT + 2)]
    for number, path in enumerate(paths):
        path.touch()
        windows[number % 2].remember(path)
    paths[-1].unlink()
    assert windows[0].recent_files == paths[-2:1:-1]
