"""Whatever was public once must keep working. The .txt files beside this one list it."""

import dataclasses
import inspect
import io
import re
import typing
from collections import defaultdict

import pytest
from PIL import Image

import creaselab
from creaselab.cli.main import COMMANDS, main
from listing import LISTINGS, REPORTS, actions_of, members_of, stored, values_of
from rigged import rigged_cylinder

PUBLIC = {name: getattr(creaselab, name) for name in creaselab.__all__}
CLASSES = {name: each for name, each in PUBLIC.items() if inspect.isclass(each)}
HALF = creaselab.Design.blank().fold_onto((0, 0), (1, 0), angle=30, caption="In half.")
STRIP = {"bodies": [{"rectangle": [0.1, 0.02], "mesh_size": 0.02}], "supports": [{"edge": "all"}]}


@pytest.mark.parametrize("name", LISTINGS)
def test_the_interface_is_as_listed(name):
    found = set(LISTINGS[name]())
    assert sorted(stored(name) - found) == [], "these were promised, and are gone or changed"
    assert sorted(found - stored(name)) == [], "to promise these too: ./run python tests/listing.py"


def test_every_command_has_its_report_listed():
    assert set(COMMANDS) - {command.split()[0] for command in REPORTS.values()} == {"edit"}


def functions():
    yield from ((name, each) for name, each in PUBLIC.items() if inspect.isfunction(each))
    for owner, kind in CLASSES.items():
        for name, member in members_of(kind).items():
            if member is not None:
                yield f"{owner}.{name}", getattr(member, "fget", None) or getattr(member, "func", member)


def test_everything_public_has_a_docstring():
    # A dataclass without one gets its signature.
    bare = [name for name, kind in CLASSES.items() if (kind.__doc__ or f"{name}(").startswith(f"{name}(")]
    assert bare + [name for name, function in functions() if not function.__doc__] == []


def own_classes(hint):
    if inspect.isclass(hint) and hint.__module__.startswith("creaselab"):
        yield hint
    for inner in hint if isinstance(hint, list) else typing.get_args(hint):
        yield from own_classes(inner)


def test_no_private_type_leaks():
    """A scene's tables are the exception: they are given as dicts, and read by their keys."""
    hints = {name: list(typing.get_type_hints(each, localns=CLASSES).values()) for name, each in functions()}
    for owner, kind in CLASSES.items():
        for field in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) and owner != "Scene" else ():
            if not field.name.startswith("_"):
                home = next(base for base in kind.__mro__ if field.name in inspect.get_annotations(base))
                hints[f"{owner}.{field.name}"] = eval(field.type, vars(inspect.getmodule(home)) | CLASSES)
    leaks = [(name, kind) for name, hint in hints.items() for kind in own_classes(hint)]
    assert leaks
    assert [(name, kind) for name, kind in leaks if kind not in CLASSES.values()] == []


def test_a_flag_takes_the_same_in_every_command():
    shapes = defaultdict(set)
    for command in COMMANDS:
        for _, action in actions_of(command, kinds=False):
            assert action.help or action.choices, f"{command} {action.dest} has no help"
            for flag in set(action.option_strings) - {"-o", "--output"}:
                shapes[flag].add((values_of(action), tuple(action.choices or ())))
    assert {flag: found for flag, found in shapes.items() if len(found) > 1} == {}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_begins_with_a_short_usage(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert re.match(rf"usage: creaselab {command} .*\[flags\]\n\n[A-Z]", capsys.readouterr().out)


def test_flags_are_not_abbreviated(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["convert", "a.fold", "b.svg", "--cutter", "laser", "--back", "teal"])
    assert "--back teal" in capsys.readouterr().err


def test_a_path_does_for_a_design(tmp_path):
    for name, function in functions():
        first = next(iter(typing.get_type_hints(function, localns=CLASSES).values()))
        if "." not in name and {creaselab.Design, creaselab.Scene} & set(own_classes(first)):
            assert "PathLike" in str(first), name
    creaselab.save(HALF, tmp_path / "a.fold")
    assert creaselab.save_diagrams(tmp_path / "a.fold", tmp_path / "a.svg") == ()
    assert "In half." in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_a_likely_slip_is_named(tmp_path):
    with pytest.raises(creaselab.InputError, match="save needs a Design or a path, not Model"):
        creaselab.save(creaselab.fold(HALF, refine=0), tmp_path / "a.fold")
    with pytest.raises(creaselab.InputError, match="needs a list"):
        creaselab.fold_many("a.fold")


SHOWN = {
    "Design": lambda _: HALF,
    "Snapped": lambda _: creaselab.snap(creaselab.generate("kite-base")),
    "FlatModel": lambda _: creaselab.layers(creaselab.generate("crane")),
    "Model": lambda _: creaselab.fold(HALF, refine=0),
    "Playback": lambda _: creaselab.steps(HALF),
    "Result": lambda _: creaselab.run(creaselab.Scene(**STRIP)),
    "Posed": lambda folder: creaselab.pose(rigged_cylinder(around=6, along=4).write(folder / "a.glb")),
    "Batch": lambda _: creaselab.batch(HALF, sweep={"percent": [30, 60]}, refine=0, jobs=1),
}


def test_every_result_is_shown():
    results = [each for each in PUBLIC.values() if inspect.isfunction(each)]
    hints = [typing.get_type_hints(each, localns=CLASSES)["return"] for each in results]
    assert {kind.__name__ for hint in hints for kind in own_classes(hint)} - {"Violation"} == set(SHOWN)


@pytest.mark.parametrize("name", SHOWN)
def test_a_picture_in_jupyter(name, tmp_path):
    thing = SHOWN[name](tmp_path)
    assert type(thing) is CLASSES[name]
    assert len(repr(thing)) < 2000, "a prompt prints this, and a notebook keeps it"
    shown = thing._repr_png_()
    picture = Image.open(io.BytesIO(shown[0] if isinstance(shown, tuple) else shown)).convert("RGB")
    assert any(max(colour) - min(colour) > 80 for _, colour in picture.getcolors(2**24))
