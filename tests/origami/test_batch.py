import json
import os
import pickle
import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import bistability
import creaselab
from batch_faults import column, table, write_patterns
from creaselab import InputError, Scene
from creaselab.batches import batching, plots
from creaselab.batches.cases import Swept
from creaselab.batches.plots import usual_columns
from creaselab.batches.solving import solve
from creaselab.batches.values import Measure, values_of
from creaselab.cli.main import main
from creaselab.formats.tables import encode_csv

TRUSS = bistability.SCENE


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def solved(monkeypatch):
    """Solves in this process, which is quick, and lists the cases that were solved."""
    numbers = []

    def solve_here(parcels, *_):
        numbers.clear()
        for number, parcel in parcels:
            numbers.append(number)
            with tempfile.TemporaryDirectory() as scratch:
                yield [(number, solve(pickle.loads(parcel), Path(scratch)))]

    monkeypatch.setattr(batching, "solve_locally", solve_here)
    return numbers


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("angle", "30,45, 60.5", (30, 45, 60.5)),
        ("angle", "0.1:0.3:0.1", (0.1, 0.2, 0.3)),
        ("angle", "3:5,10", (3, 4, 5, 10)),
        ("angle", "10:-10:8", (10, 2, -6)),
        ("angle", "100:1:x10", (100, 10, 1)),
        ("cells", "[2, 3],4", ([2, 3], 4)),
        ("contact", "no,True", (False, True)),
        ("thickness", "0.1:0.2:0.05mm", ("0.1 mm", "0.15 mm", "0.2 mm")),
        ("thickness", "0.1,0.2 mm", ("0.1 mm", "0.2 mm")),
        ("size", "100,150", ("100 mm", "150 mm")),
        ("size", np.array([0.1, 0.2]), (0.1, 0.2)),
    ],
)
def test_lists_and_ranges(name, text, expected):
    assert values_of(name, text) == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--generate miura --sweep angel=30,40", "angel: there is no such parameter; did you mean 'angle'?"),
        ("--generate miura --sweep material=kami,crad", "'card'"),
        ("--generate miura --sweep angle=95,99", "angle must be a number from 1 to 89"),
        ("--generate miura --sweep angle=30:80:100", "steps past its stop"),
        ("--generate miura --sweep angle=30:80:0", "a step of zero"),
        ("--generate miura --sweep angle=30,30.0", "given twice"),
        ("--generate miura --sweep angle=30,", "an empty value"),
        ("--generate miura --sweep angle", "is not a name with its values"),
        ("--generate miura --sweep angle=1:89:1e-9", "100,000 values"),
        ("--generate miura --sweep angle=1:89:0.1 --sweep fold=1:180", "a batch may have 100,000"),
        ("--generate miura --sweep thickness=0.1,0.2", "give the unit"),
        ("--generate miura --sweep angle=30,40 --angle 50", "given twice"),
        ("--generate miura --twist 20", "twist: there is no such parameter"),
        ("--generate miura --contact --solver dynamic", "dynamic solver"),
        ("--generate miura --plot strain_mx", "did you mean 'strain_max'?"),
        ("--generate miura --models flod", "'.fold'"),
        ("--generate miura --jobs 0", "jobs must be"),
        ("--generate miura --time-limit nan", "time limit"),
        ("--generate muira", "no kind of pattern"),
        ("SCENE --sweep hieght=1,2", "did you mean 'height'?"),
        ("SCENE --sweep bodies[0].parameters.hieght=1,2", "did you mean 'height'?"),
        ("SCENE --sweep steps=5,10", "assembly.steps or path.steps"),
        ("SCENE --sweep loads[3].force=1,2", "no such entry"),
        ("SCENE --sweep path.distance=10,20", "give the unit"),
        ("SCENE --percent 50", "percent: the scene has no such key"),
        ("missing", "missing: there is no such file or folder"),
        (".", "this folder has no pattern"),
        ("", "name a folder"),
    ],
)
def test_slips_are_refused_before_any_work(words, message, capsys, tmp_path):
    assert main(["batch", *(str(TRUSS) if w == "SCENE" else w for w in words.split()), "-o", "out.csv"]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_text_stays_text_and_numbers_stay_numbers():
    row = ["=1+1", "+a", "-b", "@c", "\td", "\re", " =f", "a\rb", "a-b", -1.5, -2, True, None]
    assert encode_csv([row]) == b"'=1+1,'+a,'-b,'@c,'\td,\"'\re\",' =f,\"a\rb\",a-b,-1.5,-2,true,\n"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse some of these names")
def test_a_folder_gives_what_fold_gives(tmp_path, capsys):
    (folder := tmp_path / "in" / "deep").mkdir(parents=True)
    design = replace(creaselab.generate("fish"), title="=HYPERLINK(1)")
    for name in ("=sum.fold", 'a,\n"b.fold', os.fsdecode(b"caf\xe9.fold"), "deep/x.fold", "deep/x.svg"):
        creaselab.save(design, folder.parent / name)
    (folder / "z.fold").write_text("{")
    (folder / "notes.txt").write_text("no pattern")
    (folder / ".hidden.fold").write_text("{")
    os.mkfifo(folder / "zz.cp")
    flags = ["--percent", "-40", "--material", "card", "--size", "10cm", "--refine", "4", "--json"]
    assert (
        main(["batch", "in", "-o", "in/out.csv", "--models", "obj", "-j", "1", "--no-pictures", *flags]) == 1
    )
    printed = capsys.readouterr()
    assert "notes.txt" in printed.err
    assert json.loads(printed.out)["statuses"]["error"] == 2
    rows = table(tmp_path / "in/out.csv")
    names = [
        "'=sum.fold",
        'a,\n"b.fold',
        "caf\\xe9.fold",
        "deep/x.fold",
        "deep/x.svg",
        "deep/z.fold",
        "deep/zz.cp",
    ]
    assert [row["file"] for row in rows] == names
    assert [row["status"] for row in rows] == ["ok"] * 5 + ["error"] * 2
    assert rows[0]["title"] == "'=HYPERLINK(1)"
    assert "JSON" in rows[5]["reason"]
    assert len({row["models"] for row in rows[:5]}) == len(os.listdir("in/out-models")) == 5  # noqa: PTH208

    assert main(["fold", "in/=sum.fold", "-o", "one.obj", *flags]) == 0
    report = json.loads(capsys.readouterr().out)
    for name in ("vertices", "strain_max", "reached"):
        assert float(rows[0][name]) == pytest.approx(report[name], rel=1e-6)
    assert (tmp_path / "in/out-models" / rows[0]["models"]).read_text().count("\nv ") == report["vertices"]

    # Its own results, which now lie in the folder, are no new cases.
    assert main(["batch", "in", "-o", "in/out.csv", *flags, "--no-pictures"]) == 1
    again = json.loads(capsys.readouterr().out)
    assert (again["cases"], again["reused"]) == (7, 5)


def test_a_grid_over_a_generator_and_its_paper(tmp_path, solved):
    words = "--generate miura --cells 2 3 --sweep angle=50,90 --sweep thickness=0.1,0.3mm --sweep percent=-50"
    assert main(["batch", *words.split(), "-j", "1", "-o", "out.csv"]) == 1
    rows = table(tmp_path / "out.csv")
    assert [(row["angle"], row["thickness"], row["percent"], row["status"]) for row in rows] == [
        ("50", "0.0001", "-50", "ok"),
        ("50", "0.0003", "-50", "ok"),
        ("90", "0.0001", "-50", "error"),
        ("90", "0.0003", "-50", "error"),
    ]
    design = creaselab.generate("miura", cells=(2, 3), angle=50)
    thick = creaselab.fold(replace(design, material=replace(design.material, thickness=3e-4)), -50).report
    assert float(rows[1]["strain_max"]) == pytest.approx(thick.strain_max, rel=1e-6)
    assert float(rows[0]["strain_max"]) != pytest.approx(thick.strain_max, rel=1e-4)
    assert np.asarray(Image.open("out.png").convert("L")).std() > 10


def test_the_kresling_map_has_the_closed_forms_boundary(solved):
    assert bistability.flat_boundary(30) < 1 < bistability.free_boundary(30) < 1.5
    edge = bistability.flat_boundary(30)
    result = creaselab.batch(TRUSS, sweep={"height": [0.98 * edge, 1.02 * edge, 1.5]}, twist=30, jobs=1)
    low, flat, tall = result.rows
    assert [row["bistable"] for row in result.rows] == [False, True, True]
    assert low["barrier"] is None
    assert flat["stable_energy"] > 0.5 * flat["barrier"]
    assert tall["stable_energy"] < 0.001 * tall["barrier"]
    assert tall["stable_displacement"] == pytest.approx(bistability.travel(30, 1.5), rel=1e-3)


def test_a_distance_may_be_a_share_of_the_models_extent(tmp_path):
    scene = Scene.load(TRUSS).changed({"path.distance": "10%", "path.steps": 1, "assembly.steps": 4})
    scene.save("short.toml")
    assert Scene.load("short.toml") == scene
    result = creaselab.run(scene)
    height = np.ptp(next(each for each in result.frames if each.stage == "path").positions[:, 2])
    assert result.report["path"]["displacement"] == pytest.approx(0.1 * height, rel=1e-4)
    strip = Scene.load(TRUSS.with_name("cantilever.toml"))
    flat = creaselab.run(strip.changed({"path.control": "displacement", "path.distance": "10%"}))
    assert "must be a length" in flat.report["reason"]


@pytest.mark.parametrize(
    ("files", "sweep", "drawn"),
    [
        (3, {}, ["draw_bars"]),
        (1, {}, ["draw_bars"]),
        (1, {"a": [3, 1, 2], "b": [7]}, ["draw_curves"]),
        (2, {"a": [1, 10, 1000]}, ["draw_curves"]),
        (1, {"a": ["$\\x$", "kami"]}, ["draw_bars"]),
        (1, {"a": [2, 1], "b": [True, False], "c": [1, 2]}, ["draw_map"] * 2),
    ],
)
def test_the_plot_suits_the_sweep(files, sweep, drawn, monkeypatch):
    calls = []
    for name in ("draw_bars", "draw_curves", "draw_map"):
        draw = getattr(plots, name)
        monkeypatch.setattr(plots, name, lambda *given, n=name, d=draw: (calls.append((n, given)), d(*given)))
    rows = [
        {
            "file": f"$\\{file}$",
            "title": None,
            "status": "ok",
            "energy": n,
            **dict(zip(sweep, values, strict=True)),
        }
        for n, (file, *values) in enumerate(product(range(files), *sweep.values()))
    ]
    rows[-1] |= {"status": "crashed", "energy": None}
    swept = [Swept(name, tuple(map(Measure, values))) for name, values in sweep.items()]
    assert plots.encode_plot(rows, swept, ["energy"]).startswith(b"\x89PNG")
    assert [name for name, _ in calls] == drawn
    if "c" in sweep:
        assert calls[0][1][2].tolist() == [[4, 6], [0, 2]]


def test_only_what_changed_is_solved_again(tmp_path, solved):
    folder, out = write_patterns(tmp_path / "in", "a", "b", "c"), tmp_path / "out.csv"

    def again(**options):
        creaselab.batch(folder, out, **{"plot": None, "refine": 0, **options})
        return solved

    assert again() == [0, 1, 2]
    whole = out.read_bytes()
    assert again() == again(percent=100) == []
    journal = tmp_path / "out.csv.journal"
    journal.write_bytes(journal.read_bytes()[:-20])
    out.write_bytes(whole[:-20])
    assert again() == [2]
    assert again() == []
    journal.write_bytes(b"\xef\xbb\xbf" + journal.read_bytes().replace(b"\n", b"\r\n"))
    assert again() == []
    journal.write_bytes(journal.read_bytes().replace(b'"crossings": 0', b'"crossings": "n/a"', 1))
    assert again() == [0]
    out.write_bytes(whole[:20])
    assert again() == []
    write_patterns(folder, "a", "changed")
    assert again() == [1]
    assert column(out, "title") == ["a", "changed", "c"]
    assert again(sweep={"percent": [50, 100]}) == [0, 2, 4]
    assert again(material="card") == [0, 1, 2]
    assert again(models="obj") == [0, 1, 2]
    (tmp_path / "out-models/01.obj").unlink()
    assert again(models="obj") == [1]
    assert again() == []
    (folder / "02.fold").write_text("{")
    assert again() == [2]
    assert again() == []
    assert again(retry=True) == [2]
    assert again(restart=True) == [0, 1, 2]
    out.unlink()
    assert again() == [0, 1, 2]


def test_a_scenes_own_files_count_as_its_input(tmp_path, solved):
    creaselab.save(creaselab.generate("kite"), "sheet.fold")
    scene = Scene(bodies=[{"pattern": "sheet.fold", "mesh_size": 1}], assembly={"steps": 1, "fold": 0.2})
    scene.save("scene.toml")

    def vertices():
        return creaselab.batch("scene.toml", "out.csv", plot=None, models="json,obj").rows[0]["vertices"]

    first = vertices()
    assert (vertices(), solved) == (first, [])
    creaselab.save(creaselab.generate("fish"), "sheet.fold")
    assert vertices() == json.loads((tmp_path / "out-models/scene.json").read_text())["vertices"] > first
    Path("sheet.fold").unlink()
    assert vertices() is None
    assert "sheet.fold: there is no such file" in column(tmp_path / "out.csv", "reason")[0]


@pytest.mark.parametrize("after_a_batch", [False, True])
@pytest.mark.parametrize("name", ["out.csv", "out.png", "out.csv.journal", "out-models/00.obj"])
def test_an_unrelated_file_is_never_replaced(name, after_a_batch, tmp_path, solved):
    folder = write_patterns(tmp_path / "in", "a")
    (tmp_path / "out-models").mkdir()
    if after_a_batch:
        creaselab.batch(folder, "out.csv", models="obj", refine=0, plot=None)
    Path(name).write_text("case,my own notes\n")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(InputError, match=name):
        creaselab.batch(folder, "out.csv", models="obj", restart=True)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_scheduler_without_dask_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main(["batch", "--generate", "miura", "--scheduler", "tcp://127.0.0.1:0", "-o", "out.csv"]) == 2
    assert "creaselab[cluster]" in capsys.readouterr().err


def test_rounding_is_not_worth_a_plot():
    rows = [{"extent_x": 0.1 * n, "extent_y": 1e-12 * n, "extent_z": 0.2 * n} for n in (1, 2)]
    assert usual_columns(rows) == ["extent_x", "extent_z"]
