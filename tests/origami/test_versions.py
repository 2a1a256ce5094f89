"""Files from a newer creaselab, and the way from an older one."""

import json
from dataclasses import dataclass, replace

import pytest

import creaselab
from cloth_scenes import small_drape, swatch
from creaselab import Design, InputError, Material, Scene
from creaselab.cli.main import main
from creaselab.editing.document import Document, Reading
from creaselab.editing.editor import Editor
from creaselab.formats.versions import OwnFormat
from creaselab.scenes.cloth.fingerprint import fingerprint

ADVICE = "a newer creaselab saved this {} in format 2, and this one reads up to format 1; update creaselab"


def save_newer(path):
    """Nothing else in it need make sense to this version."""
    path.write_text(json.dumps({"creaselab:version": 2, "vertices_coords": "elsewhere"}))
    return path


@pytest.mark.parametrize(
    "words", ["info", "check", "fold", "layers", "snap", "convert b.svg", "pose", "run", "edit", "steps"]
)
def test_a_newer_design_gets_one_message(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    command, *others = words.split()
    assert main([command, str(path := save_newer(tmp_path / "a.fold")), *others]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert str(path) in message
    assert message.endswith(ADVICE.format("design"))


@pytest.mark.parametrize("version", ["2", "2.0", '"2"'])
def test_a_newer_scene_is_refused_before_its_keys_are_read(version, tmp_path):
    (path := tmp_path / "a.toml").write_text(f"magnets = true\nversion = {version}\n")
    with pytest.raises(InputError, match=f"a.toml: version: {ADVICE.format('scene')}"):
        Scene.load(path)


def test_a_newer_cache_is_kept_unless_the_run_restarts(tmp_path, capsys):
    small_drape(1).save(scene := tmp_path / "a.toml")
    words, index = ["run", str(scene), "-o", str(tmp_path), "--no-pictures"], tmp_path / "cache/index.json"
    assert main(words) == 0
    index.write_text(json.dumps(json.loads(index.read_text()) | {"format": 2}))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    capsys.readouterr()
    assert main(words) == 2
    assert capsys.readouterr().err == f"creaselab: {index}: format: {ADVICE.format('cache')}\n"
    with pytest.raises(InputError, match=ADVICE.format("cache")):
        creaselab.load_run(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before
    assert main([*words, "--restart"]) == 0
    assert creaselab.load_run(tmp_path).converged


def test_a_newer_journal_is_kept(tmp_path):
    (journal := tmp_path / "a.csv.journal").write_text(newer := '{"creaselab batch": 2}\nanything\n')
    with pytest.raises(InputError, match=f"a.csv.journal: .*{ADVICE.format('journal')}"):
        creaselab.batch(generate="miura", output=tmp_path / "a.csv", restart=True)
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(journal, newer)]


@pytest.mark.parametrize("was_open", [False, True])
def test_the_editor_asks_before_it_saves_over_a_newer_design(was_open, tmp_path):
    document, path, asked = Document(Editor(Design.blank())), tmp_path / "a.fold", []
    if was_open:
        document.save(path)
    newer = save_newer(path).read_bytes()
    with pytest.raises(InputError, match="update creaselab"):
        Reading().open(path)
    assert not document.save(path, lambda losses: asked.extend(losses))
    assert any("newer creaselab" in loss for loss in asked)
    assert path.read_bytes() == newer


def test_upgrades_run_in_order_from_the_stated_version():
    upgrades = lambda data: {"mm": data["cm"] * 10}, lambda data: {"um": data["mm"] * 1000}
    third = OwnFormat("ruler", "version", upgrades)
    for old in ({"cm": 2}, {"version": 1, "cm": 2}, {"version": 2, "mm": 20}, {"version": 3, "um": 20_000}):
        assert third.upgraded(old) == {"version": 3, "um": 20_000}


def test_a_fingerprint_ignores_new_keys_and_what_only_shows_but_not_the_paper():
    @dataclass(frozen=True)
    class Later(Material):
        damp: float = 0.0

    def mark(**changes):
        body = {"rectangle": None, "pattern": replace(Design.blank(), **changes)}
        return fingerprint(swatch(body=body))

    paper = vars(Design.blank().material)
    assert mark() == mark(title="Other") == mark(material=Later(**paper))
    assert len({mark(), mark(material=Later(**paper, damp=0.1)), mark(sheet_size=0.2)}) == 3
