"""The schema: units, messages, and the round trips through TOML and FOLD."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import creaselab
from creaselab import InputError, Scene
from creaselab.scenes import bodies, places, schema, units
from creaselab.scenes.cloth import keys as cloth_keys
from creaselab.scenes.keys import Table

ROOT = Path(__file__).parents[2]
STRIP = '[[bodies]]\nrectangle = ["100 mm", "20 mm"]\n'


@pytest.mark.parametrize(
    ("dimension", "text", "value"),
    [
        (units.LENGTH, "9 mm", 0.009),
        (units.LENGTH, "6in", 0.1524),
        (units.LENGTH, "\N{MINUS SIGN}2\N{NO-BREAK SPACE}\N{MICRO SIGN}m", -2e-6),
        (units.LENGTH, "1e-3", 0.001),
        (units.PRESSURE, "4 GPa", 4e9),
        (units.PRESSURE, "2 N/mm\N{SUPERSCRIPT TWO}", 2e6),
        (units.ANGLE, "30\N{DEGREE SIGN}", 30),
        (units.ANGLE, "3.141592653589793 rad", 180),
        (units.CREASE_STIFFNESS, "20 mN\N{MIDDLE DOT}m/m/rad", 0.02),
        (units.GRAMMAGE, "80 g/m2", 0.08),
        (units.DENSITY, "1 g/cm^3", 1000),
        (units.FORCE_PER_LENGTH, "2 N/mm", 2000),
    ],
)
def test_units(dimension, text, value):
    assert dimension.parse(text) == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[suports]]\nedge = 'left'", "suports: there is no such key; did you mean 'supports'"),
        ("mesh_sise = 1", r"bodies\[0\].mesh_sise: .*'mesh_size'"),
        ("mesh_size = '2 N'", r"bodies\[0\].mesh_size: '2 N' is a force, and a length is needed.* mm"),
        ("mesh_size = '2,5 mm'", "decimals with a point"),
        ("mesh_size = 2 mm", 'line 3.*needs quotes: "2 mm"'),
        ("mesh_size = nan", "mesh_size: expected a length"),
        ("mesh_size = true", "mesh_size: expected a length, not true"),
        ("mesh_size = -1", "over 0"),
        ("mesh_size = '1 um'", r"bodies\[0\].mesh_size: .*vertices"),
        ("material = { youngs_modulus = '4 gpa' }", "material.youngs_modulus: .*did you mean 'GPa'"),
        ("material = 'cardd'", "did you mean 'card'"),
        ("stiffness = 10", "stiffness: .*membrane = 'arap'"),
        ("generate = 'miura'", "can't be given together"),
        ("[[bodies]]\ngenerate = 'miura'\nparameters = { cels = [2, 2] }", "parameters.cels: .*'cells'"),
        ("[[bodies]]\npattern = 'absent.fold'", r"bodies\[1\].pattern: .*absent.fold: there is no such file"),
        ("[[bodies]]\noutline = [[0, 0], [1, 1], [1, 0], [0, 1]]", r"bodies\[1\].outline: .*cross"),
        ("[[supports]]\nhold = 'z'", r"supports\[0\]: one of these keys is needed: at, along"),
        ("[[supports]]\nat = ['120 mm', 0]", r'supports\[0\].at: .*nearest point is \["100 mm", "0 mm"\]'),
        ("[[supports]]\nwithin = [[1, 1], [2, 2]]", r'within: the area misses .*\["100 mm", "20 mm"\]'),
        ("[[supports]]\nat = [0, 0, 0]", "two coordinates"),
        ("[[supports]]\nat = [0, 0]\nhold = 'clamped'", "hold: a point has no slope"),
        ("name = 'strip'\n[[supports]]\nedge = 'left'\nbody = 'stirp'", r"supports\[0\].body: .*'strip'"),
        ("[[loads]]\nedge = 'right'", "supports: nothing holds"),
        ("[[supports]]\nedge = 'left'\n[[loads]]\nedge = 'left'", r"loads\[0\]: a support holds"),
        ("[[loads]]\nedge = 'right'\npressure = 1", "pressure: .*on an area"),
        ("[[stitches]]\nbetween = ['left', 'left']", "to itself"),
        ("[[stitches]]\nbetween = ['left', { at = [0, 0] }]", "both must be points"),
        ("[[creases]]\nangle = 30", r"creases\[0\]: the body has no crease"),
        ("[path]\ncontrol = 'arc'", "path.control: .*did you mean 'arc-length'"),
        ("[path]\ncontrol = 'displacement'", "path.distance"),
        ("[path]\nsteps = 3", "path: there is no load"),
        ("[motion]\nframes = 3", "motion.duration: this key is needed"),
        ("[analysis]\npoisson_ratio = true", "analysis.poisson_ratio: the creases don't repeat"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_nearest_choice(tmp_path, text, message):
    path = tmp_path / "scene.toml"
    path.write_text(STRIP + text)
    with pytest.raises(InputError, match=f"^{re.escape(str(path))}: .*{message}"):
        creaselab.run(path)


def test_a_later_version_is_refused_before_its_keys():
    with pytest.raises(InputError, match="update"):
        Scene._of({"novelty": 1, "version": 2})


@pytest.mark.parametrize(("encoding", "ends"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")])
def test_however_it_was_saved(tmp_path, encoding, ends):
    path = tmp_path / "scene.toml"
    path.write_bytes(f'title =\N{NO-BREAK SPACE}"Café"\n{STRIP}'.replace("\n", ends).encode(encoding))
    assert Scene.load(path) == Scene(title="Café", bodies=[{"rectangle": [0.1, 0.02]}])


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.toml")), ids=lambda path: path.stem)
def test_the_examples_survive_saving(tmp_path, path):
    scene = Scene.load(path)
    scene.save(tmp_path / "copy.toml")
    assert Scene.load(tmp_path / "copy.toml") == scene


def test_files_are_named_from_the_scene_and_move_with_it(tmp_path):
    (home := tmp_path / "home" / "scenes").mkdir(parents=True)
    kite = creaselab.generate("kite")
    creaselab.save(kite, home.parent / "kite.fold")
    further = {"pattern": home.parent / "kite.fold"}
    Scene(bodies=[further]).save(home / "scene.toml")
    creaselab.save(replace(kite, scene={"bodies": [{}, further]}), home / "design.fold")
    moved = home.parent.rename(tmp_path / "moved")
    for name in ("scene.toml", "design.fold"):
        assert Scene.load(moved / "scenes" / name).bodies[-1].pattern == moved.resolve() / "kite.fold"


def test_a_design_keeps_its_scene_with_a_body_embedded(tmp_path):
    crane = creaselab.generate("crane")
    keys = {"supports": [{"at": ["0.25 unit", "50%"], "hold": ["x", "z"]}], "gravity": True}
    design = replace(creaselab.generate("kite"), scene={"bodies": [{}, {"pattern": crane}], **keys})
    assert creaselab.save(design, tmp_path / "design.fold") == ()
    read = creaselab.load(tmp_path / "design.fold")
    assert read._extras is None
    assert replace(read.scene, bodies=()) == Scene(**keys)
    assert read.scene.bodies[1].pattern.pattern.edges.tolist() == crane.pattern.edges.tolist()
    assert any("supports" in warning for warning in creaselab.save(design, tmp_path / "design.svg"))
    with pytest.raises(InputError, match=r"bodies\[0\].rectangle"):
        replace(design, scene={"bodies": [{"rectangle": [1, 1]}]})


def test_changing_values_by_key():
    scene = Scene(bodies=[{"generate": "miura", "material": "card"}])
    changed = scene.changed(
        {"bodies[0].material.thickness": "1 mm", "bodies[0].parameters.angle": 70, "motion.duration": "2 ms"}
    )
    body = {"generate": "miura", "parameters": {"angle": 70}, "material": {"name": "card", "thickness": 1e-3}}
    assert changed == Scene(bodies=[body], motion={"duration": 0.002})
    with pytest.raises(InputError, match=r"bodies\[1\].size: the scene has no such entry"):
        scene.changed({"bodies[1].size": 1})


def test_every_key_is_documented():
    manual = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    names = [each for module in (schema, bodies, places, cloth_keys) for each in vars(module).values()]
    tables = [each for each in names if isinstance(each, type) and issubclass(each, Table)]
    keys = {name for table in tables for name in table._declared()}
    assert len(keys) > 50
    assert [name for name in keys if not re.search(rf"`\[*{name}\]*`", manual)] == []
