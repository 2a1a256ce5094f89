import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import creaselab
from creaselab.cli.main import main
from creaselab.sequence.course import stages
from creaselab_mesh.generators.kinds import KINDS

ROOT = Path(__file__).parents[2]


def assert_same_pattern(found, expected):
    assert np.array_equal(found.edges, expected.edges)
    assert np.array_equal(found.assignments, expected.assignments)
    assert found.angles == pytest.approx(expected.angles, abs=1e-9)
    assert found.vertices / found.size == pytest.approx(expected.vertices / expected.size, abs=1e-9)


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_is_written_and_reads_back_without_repairs(name, tmp_path):
    assert main(["generate", name, "-o", str(tmp_path / "out.fold")]) == 0
    design = creaselab.load(tmp_path / "out.fold")
    assert (design.title, design.repairs) == (KINDS[name].title, ())
    assert_same_pattern(design.pattern, creaselab.generate(name).pattern)


def test_options_count_before_and_after_the_kind(tmp_path, capsys):
    path = tmp_path / "out.fold"
    before = ["--json", "--size", "20cm", "-o", str(path)]
    assert (
        main(["generate", *before, "kresling", "--sides", "8", "--no-alternate", "--material", "card"]) == 0
    )
    assert json.loads(capsys.readouterr().out)["faces"] == 48
    design = creaselab.load(path)
    assert (design.material.name, design.sheet_size) == ("card", pytest.approx(0.2))
    assert_same_pattern(design.pattern, creaselab.generate("kresling", sides=8, alternate=False).pattern)


def test_cells_count_a_miuras_parallelograms(tmp_path, capsys):
    assert main(["generate", "miura", "--cells", "5", "3", "-o", str(tmp_path / "m.fold"), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["vertices"], facts["faces"]) == (24, 15)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["miura"], "-o miura.fold"),
        (["miura", "--angle", "90", "-o", "m.fold"], "miura: angle must be a number from 1 to 89, not 90"),
        (["miura", "--size", "big", "-o", "m.fold"], "--size"),
        (["miura", "--material", "tin", "-o", "m.fold"], "no material 'tin'"),
        (["miura", "-o", "m.xyz"], "m.xyz"),
    ],
)
def test_bad_options_get_one_message_and_no_file(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["generate", *words]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", KINDS)
def test_help_and_manual_name_every_parameter(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["generate", name, "--help"])
    shown, manual = capsys.readouterr().out, (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    (row,) = (line for line in manual.splitlines() if line.startswith("| `") and f"`{name}`" in line)
    for parameter in KINDS[name].parameters:
        assert f"--{parameter.name}" in shown
        assert f"`{parameter.name}`" in row


def assert_same_steps(saved, rebuilt):
    """Rounding decides the order in which a step's creases are drawn, and so their numbers."""
    assert [step.caption for step in saved.steps] == [step.caption for step in rebuilt.steps]
    these, those = (each.pattern.vertices[each.pattern.edges].mean(axis=1) for each in (saved, rebuilt))
    twins = np.linalg.norm(these[:, None] - those, axis=2).argmin(axis=1)
    assert len(these) == len(those)
    assert those[twins] == pytest.approx(these, abs=1e-9 * saved.pattern.size)
    for one, other in zip(stages(saved), stages(rebuilt), strict=True):
        assert other.goal[twins] == pytest.approx(one.goal)


def test_generated_examples_are_current(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["rebuild.py", str(tmp_path)])
    runpy.run_path(str(ROOT / "examples/rebuild.py"))
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in ROOT.glob("examples/*.fold")}

    def contents(path):
        """The last digits may differ between computers."""
        numbers = []
        rest = json.loads(path.read_text(), parse_float=lambda text: numbers.append(float(text)))
        return rest, numbers

    for path in tmp_path.iterdir():
        if path.stem.endswith("_steps"):
            assert_same_steps(creaselab.load(ROOT / "examples" / path.name), creaselab.load(path))
            continue
        if path.stem.endswith("_posed"):
            made, saved = creaselab.load(path), creaselab.load(ROOT / "examples" / path.name)
            assert made.rig == saved.rig
            assert made.pattern.vertices == pytest.approx(saved.pattern.vertices, abs=1e-9)
            continue
        (rest, numbers), (kept, kept_numbers) = contents(path), contents(ROOT / "examples" / path.name)
        assert rest == kept, f"{path.name} is out of date; run examples/rebuild.py"
        assert numbers == pytest.approx(kept_numbers, abs=1e-9), path.name


@pytest.mark.parametrize("source", [*KINDS, "pop-up.svg"])
def test_the_solver_reaches_every_target(source, tmp_path, capsys):
    path = ROOT / "examples" / source
    if source in KINDS:
        path = tmp_path / "pattern.fold"
        creaselab.save(creaselab.generate(source), path)
    assert main(["fold", str(path), "-o", str(tmp_path / "model.obj"), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["angle_max"] < 0.1
    assert report["strain_max"] < 1e-4
    assert report["crossings"] == 0
