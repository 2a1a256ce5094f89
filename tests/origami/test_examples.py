import errno
import json
import os
import tomllib
from pathlib import Path

import pytest

import creaselab
from creaselab.cli.main import main

ROOT = Path(__file__).parents[2]
NAMES = sorted(path.name for path in ROOT.glob("examples/*.*") if path.name != "rebuild.py")


def test_the_examples_are_listed_and_found(capsys):
    assert main(["examples"]) == 0
    assert capsys.readouterr().out.split() == NAMES
    assert creaselab.load(creaselab.example("crane.fold")).title == creaselab.generate("crane").title
    with pytest.raises(creaselab.InputError, match=r"no example 'swan'; there are .*crane\.fold"):
        creaselab.example("swan")


def test_copying_keeps_what_was_edited(tmp_path, capsys):
    folder = tmp_path / "new/mine"
    assert main(["examples", str(folder)]) == 0
    assert all((folder / name).read_bytes() == (ROOT / "examples" / name).read_bytes() for name in NAMES)
    (folder / "crane.fold").write_text("mine")
    (folder / "miura.fold").unlink()
    capsys.readouterr()
    assert main(["examples", str(folder), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["kept"] == [str(folder / "crane.fold")]
    assert (folder / "crane.fold").read_text() == "mine"
    assert (folder / "miura.fold").exists()


def test_a_full_disk_gets_no_example(tmp_path, monkeypatch, capsys):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    assert main(["examples", str(tmp_path)]) == 2
    assert "No space left" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_version(capsys):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"creaselab {version}\n"
    assert creaselab.__version__ == version
