"""A scene as plain data: TOML, or the JSON inside a saved design."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from creaselab.design import Design
from creaselab.formats.atomic import write_files
from creaselab.formats.fold import encode_fold
from creaselab.formats.patterns import load, read_bytes
from creaselab.formats.readers.limits import MAX_NESTING, MAX_SCENE_BYTES
from creaselab.formats.readers.text import decode_text, with_plain_line_ends
from creaselab.scenes.bodies import Body
from creaselab.scenes.keys import KeyFault, Table
from creaselab.scenes.places import Relative
from creaselab.scenes.schema import Scene
from creaselab_mesh.errors import InputError

_QUOTED_OR_HARD_SPACE = re.compile("\"[^\"\n]*\"|'[^'\n]*'|\N{NO-BREAK SPACE}")
_TOML_LINE = re.compile(rb"^[ \t]*+\[\[?[ \t]*+bodies[ \t]*+\]", re.MULTILINE)
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
# The time and memory that tomllib takes grow with the square of a dotted key's length.
_DEEP_KEY = re.compile(f"(?:{_KEY_PART}){{{MAX_NESTING}}}")


@contextmanager
def in_file(path: Path | None) -> Iterator[None]:
    """Names the file in any error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}" if path else str(error)) from None


def load_scene(path: Path) -> Scene:
    with in_file(path):
        data = read_bytes(path)
        if path.suffix.lower() == ".toml" or _TOML_LINE.search(data):
            scene = Scene._of(parse_toml(data))
            return scene._read_from(path)
    return replace(scene_of(load(path)), source=path)


def parse_toml(data: bytes) -> dict[str, Any]:
    check_size(data)
    text = with_plain_line_ends(decode_text(data))
    if _DEEP_KEY.search(text):
        raise InputError(f"a key is nested too deeply: {MAX_NESTING} levels is the limit")
    # Text pasted from a web page has no-break spaces, which TOML allows only inside quotes.
    text = _QUOTED_OR_HARD_SPACE.sub(lambda found: found[0] if len(found[0]) > 1 else " ", text)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1] if found else ""
        bare_unit = re.search(r"""[=,\[]\s*([-+.\d]+ ?[^\W\d][^\s,\]}#"']*|[-+.\d]+ ?%)""", line)
        hint = f'; a quantity with a unit needs quotes: "{bare_unit[1]}"' if bare_unit else ""
        raise InputError(f"not valid TOML: {error}{hint}") from None
    except (RecursionError, ValueError):
        raise InputError("the TOML is nested too deeply, or holds a number with too many digits") from None


def check_size(data: bytes) -> None:
    if len(data) > MAX_SCENE_BYTES:
        raise InputError(
            f"the scene is larger than the limit of {MAX_SCENE_BYTES // 2**20} MiB; "
            "keep its patterns in files of their own"
        )


def save_scene(scene: Scene, path: Path) -> None:
    import tomli_w

    with in_file(path):
        if path.suffix.lower() != ".toml":
            raise InputError("a scene is saved as .toml")
        check_size(data := tomli_w.dumps(as_data(scene._written_to(path))).encode())
    write_files({path: data})


def scene_of(design: Design) -> Scene:
    """The design's scene, standing alone: its first body is the design, unless that only outlines a file."""
    scene = design.scene or Scene()
    first, *others = scene.bodies or (Body(),)
    own = first if first.mesh or first.solid else replace(first, pattern=replace(design, scene=None))
    return replace(scene, bodies=(own, *others), title=scene.title or design.title)


def as_data(value: Any) -> Any:
    """Dicts, lists, numbers and text, without the keys that have their defaults."""
    if isinstance(value, Table):
        names = value._given()
        data = {name: as_data(getattr(value, name)) for name in names}
        if isinstance(value, Body) and value.parameters:
            data["parameters"] = dict(data["parameters"])
        if isinstance(value, Scene):
            return {"version": value.version, **data}
        return data[value._SHORT] if names == [value._SHORT] and value._SHORT == "name" else data
    if isinstance(value, Design):
        return json.loads(encode_fold(replace(value, _extras=None, _tracing=None))[0])
    if isinstance(value, tuple):
        return list(map(as_data, value))
    return (
        value.as_posix() if isinstance(value, Path) else str(value) if isinstance(value, Relative) else value
    )


def embedded_design(document: Mapping[str, Any]) -> Design:
    from creaselab.formats.readers.fold import read_fold

    return read_fold(json.dumps(dict(document), default=str).encode())


def with_values(scene: Scene, values: Mapping[str, Any]) -> Scene:
    """Keys that need each other may be changed together: only the last result must be sound."""
    changed: Any = scene
    for name, value in values.items():
        if not re.fullmatch(r"\w+(\.\w+|\[\d+\])*", name):
            raise InputError(f"{name!r:.60} is not a key; write it as path.steps or bodies[0].size")
        steps = [int(index) if index else word for index, word in re.findall(r"\[(\d+)\]|(\w+)", name)]
        try:
            changed = with_value(changed, steps, value)
        except LookupError:
            raise KeyFault(name, "the scene has no such entry") from None
        with suppress(InputError):
            changed = Scene._of(changed)
    return replace(Scene._of(changed), source=scene.source)


def with_value(holder: Any, steps: list[Any], value: Any) -> Any:
    if not steps:
        return value
    step, *rest = steps
    if isinstance(step, int):
        if not isinstance(holder, tuple | list):
            raise LookupError(step)
        return [*holder[:step], with_value(holder[step], rest, value), *holder[step + 1 :]]
    if isinstance(holder, Table):
        entries = {name: getattr(holder, name) for name in holder._given()}
        if isinstance(holder, Body):
            entries["parameters"] = dict(holder.parameters)
    elif holder is None or isinstance(holder, dict):
        entries = dict(holder or {})
    else:
        raise LookupError(step)
    return entries | {step: with_value(entries.get(step), rest, value)}
