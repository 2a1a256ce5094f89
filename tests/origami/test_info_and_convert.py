import json

import pytest

from creaselab import Design, load, save
from creaselab.cli.main import main
from creaselab.formats import patterns
from creaselab_mesh.planarize import planarize
from drawings import lopsided


@pytest.fixture
def sample(tmp_path):
    path = tmp_path / "my pattern.fold"
    save(Design(planarize(lopsided()).pattern, title="Café"), path)
    return path


@pytest.fixture
def run(capsys):
    def run(*words):
        return main([str(word) for word in words]), *capsys.readouterr()

    return run


def test_info_as_json(run, sample):
    status, out, err = run("info", sample, "--json")
    facts = json.loads(out)
    assert (status, err) == (0, "")
    assert [facts[key] for key in ("vertices", "edges", "faces", "repairs")] == [15, 19, 4, []]
    assert facts["sheet"] == pytest.approx([0.15, 0.075])
    assert facts["lines"]["C"] == {"edges": 1, "length": pytest.approx(0.015)}


@pytest.mark.parametrize(
    ("size", "shown"), [("300", "300 x 150"), ("15 CM", "150 x 75"), ("10in", "254 x 127")]
)
def test_info_as_text(run, sample, size, shown):
    status, out, _ = run("info", sample, "--size", size, "--material", "Kami")
    assert status == 0
    assert f"{shown} mm (200 x 100 in the file), kami" in out


def test_info_lists_the_steps(run, sample):
    assert "Steps" not in run("info", sample)[1]
    save(Design.blank().fold_onto((0, 0), (1, 0), caption="In\nhalf.").turn_over(caption=""), sample)
    assert "Steps          2\n  1            In half.\n  2            turn\n" in run("info", sample)[1]
    assert json.loads(run("info", sample, "--json")[1])["steps"] == [
        {"number": 1, "kind": "fold", "caption": "In\nhalf."},
        {"number": 2, "kind": "turn", "caption": ""},
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_line_ends_and_a_wrong_suffix_change_nothing(run, sample, encoding):
    text = json.dumps(json.loads(sample.read_bytes()), indent=1, ensure_ascii=False).replace("\n", "\r\n")
    other = sample.with_suffix(".SVG")
    other.write_bytes(text.encode(encoding))
    assert run("info", other) == run("info", sample)


def test_a_title_cannot_steer_the_terminal(run, sample):
    sample.write_text(json.dumps(json.loads(sample.read_bytes()) | {"file_title": "a\x1b[2J\ud800"}))
    assert "a\\x1b[2J?" in run("info", sample)[1]


def test_convert_applies_the_options(run, sample, tmp_path):
    assert run("convert", sample, tmp_path / "b.FOLD", "--size", "1m", "--material", "card")[0] == 0
    design = load(tmp_path / "b.FOLD")
    assert (design.sheet_size, design.material.name, design.title) == (1, "card", "Café")


def test_many_repairs_are_summarised_on_standard_error(run, sample, tmp_path):
    document = json.loads(sample.read_bytes())
    del document["edges_assignment"]
    sample.write_text(json.dumps(document))
    status, out, err = run("convert", sample, tmp_path / "b.fold", "--json")
    assert (status, len(json.loads(out)["repairs"]), len(err.splitlines())) == (0, 13, 4)
    assert "and 10 more" in err
    assert run("info", sample, "--all")[1].count("became a border") == 13


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "no such file"),
        ("folder", "a folder"),
        (b" \n", "empty"),
        (b'{"vertices_coords":\n[[0, 0],', "line 2, column 9: not valid JSON"),
        (b"[1]", "one JSON object"),
        (b'{"a":' + b"[" * 100_000, "nested too deeply"),
        (b'{"a":' + b"1" * 5000 + b"}", "too many digits"),
        (b"\x89PNG\r\n\x1a\n\0\0\xff", "a PNG picture"),
        (b"{}", "no lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_one_message_and_harms_no_file(run, sample, tmp_path, content, words):
    path, before = tmp_path / "bad.fold", sample.read_bytes()
    if content == "folder":
        path.mkdir()
    elif content:
        path.write_bytes(content)
    status, out, err = run("convert", path, sample)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert f"{path}: " in err
    assert words in err
    assert sample.read_bytes() == before


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        (["b.xyz"], "can't be saved as .xyz"),
        (["b" * 300 + ".fold"], "can't be written"),
        (["b.fold", "--size", "1e300m"], "sheet size"),
        (["b.fold", "--size", "0"], "--size"),
        (["b.fold", "--size", "3 cubits"], "--size"),
        (["b.fold", "--tolerance", "nan"], "tolerance"),
        (["b.fold", "--material", "tin"], "no material 'tin'"),
    ],
)
def test_bad_options_write_nothing(run, sample, tmp_path, extra, words):
    status, _, err = run("convert", sample, tmp_path / extra[0], *extra[1:])
    assert status == 2
    assert words in err
    assert list(tmp_path.iterdir()) == [sample]


def test_an_oversized_file_is_refused(run, sample, monkeypatch):
    monkeypatch.setattr(patterns, "MAX_FILE_BYTES", 100)
    assert "larger than the limit" in run("info", sample)[2]
