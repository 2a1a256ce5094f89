"""The public interface as lines of text, each of which is a promise. They are kept in tests/interface.

`./run python tests/listing.py` adds the lines that are new. It removes none, and nor should you.
"""

import argparse
import contextlib
import dataclasses
import inspect
import io
import json
import shutil
import tempfile
from pathlib import Path

import creaselab
from creaselab.cli.main import COMMANDS, main, parser_for
from creaselab.scenes import bodies, places, schema
from creaselab.scenes.cloth import keys as cloth_keys
from creaselab.scenes.keys import Table
from rigged import rigged_cylinder

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests/interface"

# Users make these. The other classes are results, whose constructors are private.
CONSTRUCTED = ("Bone", "Cutter", "Design", "Material", "Move", "Pattern", "Pin", "Rig", "Step", "View")
CLOTH = """
gravity = true
bodies = [{ rectangle = [0.1, 0.1], fabric = "cotton", mesh_size = 0.05 }]
motion = { duration = 0.01, frames = 1 }
"""
ANALYSIS = "\n[analysis]\nmodes = 1\n"
REPORTS = {
    "info": "info untidy.cp",
    "info, steps": "info half.fold",
    "convert": "convert untidy.cp out.fold",
    "generate": "generate kite -o out.fold",
    "check": "check untidy.cp",
    "snap": "snap crane.fold",
    "snap, refused": "snap untidy.cp",
    "layers": "layers crane.fold --count",
    "fold": "fold miura.fold --refine 0",
    "run": "run tube.toml",
    "run, cloth": "run cloth.toml",
    "pose, design": "pose crane_posed.fold --refine 0 --springs off",
    "pose, mesh": "pose rigged.glb --iterations 1",
    "examples": "examples",
    "steps": "steps half.fold",
    "batch, folds": "batch --generate miura --cells 2 2 --sweep angle=50,60 -o folds.csv --no-pictures -j 1",
    "batch, runs": "batch tube.toml -o runs.csv --no-pictures -j 1",
    "doctor": "doctor",
}
# What these hold depends on the computer or on the input.
OPAQUE = ("cuda", "window", "lines", "reactions", "energies", "jumps")


def members_of(kind):
    """Its public fields, properties and methods. A field's value is None."""
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    names = [name for name in dir(kind) if name not in fields and not hasattr(Exception, name)]
    found = dict.fromkeys(fields) | {name: getattr(kind, name) for name in names}
    return {name: member for name, member in found.items() if not name.startswith("_")}


def parameter_lines(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for number, parameter in enumerate(parameters, 1):
        if parameter.name.startswith("_"):
            continue
        kind, default = parameter.kind, parameter.default
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(kind, "")
        place = "" if kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD) else f"{number}: "
        is_plain = isinstance(default, int | float | str | tuple | None)
        shown = "" if default is parameter.empty else f"={default!r}" if is_plain else "=..."
        yield f"{name}({place}{stars}{parameter.name}{shown})"


def api_lines():
    for name in creaselab.__all__:
        yield name
        thing = getattr(creaselab, name)
        if inspect.isfunction(thing) or name in CONSTRUCTED:
            yield from parameter_lines(name, thing)
        for member, value in members_of(thing).items() if inspect.isclass(thing) else ():
            yield f"{name}.{member}"
            if inspect.isroutine(value) and callable(value):
                yield from parameter_lines(f"{name}.{member}", value)
    yield from (f"MATERIALS[{name!r}]" for name in creaselab.MATERIALS)


def actions_of(command, kinds=True):
    """Each argument of a command, and of its kinds, with the words that come before it."""

    def subparsers(parser):
        return next((a.choices for a in parser._actions if isinstance(a, argparse._SubParsersAction)), {})

    parser = subparsers(parser_for(command))[command]
    own = {action.dest for action in parser._actions}
    yield from ((command, action) for action in parser._actions if action.dest != "help")
    for kind, inner in subparsers(parser).items() if kinds else ():
        yield from ((f"{command} {kind}", action) for action in inner._actions if action.dest not in own)


def flags_of(command, kinds=True):
    shown = [action for _, action in actions_of(command, kinds) if kinds or action.help != argparse.SUPPRESS]
    return {flag for action in shown for flag in action.option_strings if flag.startswith("--")}


def values_of(action):
    if action.nargs == 0:
        return ""
    name = action.metavar or action.dest.upper()
    return name if isinstance(name, str) else " ".join(name)


def command_lines():
    for command in COMMANDS:
        yield command
        for words, action in actions_of(command):
            for flag in action.option_strings or [""]:
                for value in action.choices or [values_of(action)]:
                    yield " ".join(filter(None, (words, flag, str(value))))


def scene_lines():
    """Tables go by the keys that lead to them, since their classes are private."""

    def within(table, prefix):
        for name, field in table._declared().items():
            yield prefix + name
            for inner in tables:
                if inner.__name__ in field.type.replace("[", " ").replace(",", " ").split():
                    yield from within(inner, f"{prefix}{name}.")

    things = [each for module in (schema, bodies, places, cloth_keys) for each in vars(module).values()]
    tables = {each for each in things if isinstance(each, type) and issubclass(each, Table)}
    return within(creaselab.Scene, "")


def field_names(value):
    if isinstance(value, list):
        yield from (name for each in value for name in field_names(each))
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield key
        yield from (f"{key}.{name}" for name in field_names(None if key in OPAQUE else inner))


def write_inputs(folder):
    shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)
    square = "1 0 0 4 0\n1 4 0 4 4\n1 4 4 0 4\n1 0 4 0 0\n"
    (folder / "untidy.cp").write_text(square + "2 0 0 4 4\n2 0 4 4 0\n2 9 9 9 8\n")
    (folder / "cloth.toml").write_text(CLOTH)
    (folder / "tube.toml").write_text((folder / "kresling_bars.toml").read_text() + ANALYSIS)
    creaselab.save(creaselab.Design.blank().fold_onto((0, 0), (1, 0), angle=30), folder / "half.fold")
    rigged_cylinder(around=6, along=4).write(folder / "rigged.glb")


def report_lines():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs(Path(folder))
        for name, command in REPORTS.items():
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                assert main([*command.split(), "--json"]) in (0, 1), command
            yield from (f"{name}: {field}" for field in field_names(json.loads(printed.getvalue())))


LISTINGS = {"api": api_lines, "commands": command_lines, "scenes": scene_lines, "reports": report_lines}


def stored(name):
    return set((STORED / f"{name}.txt").read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    for name, lines in LISTINGS.items():
        every = sorted(stored(name) | set(lines()))
        (STORED / f"{name}.txt").write_text("".join(f"{line}\n" for line in every), encoding="utf-8")
