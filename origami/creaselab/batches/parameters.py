"""The names that can be swept, and what a case's values make of a fold or a scene."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import cache
from typing import Any, get_args

from creaselab.backends import Solver
from creaselab.folding import MOST_FRAMES, MOST_REFINE, SHEET_SIZES, check_contact, fold
from creaselab.scenes import units
from creaselab.scenes.bodies import Body, Stock, checked_parameters
from creaselab.scenes.keys import KeyFault, Table, choice, quantity, switch, under, whole
from creaselab.scenes.keys import Kind as Reader
from creaselab.scenes.places import Place
from creaselab.scenes.schema import Scene
from creaselab.scenes.units import advice
from creaselab_lattice.engine.motion import Integrator
from creaselab_lattice.material import MATERIALS, Material
from creaselab_lattice.terms.arms import Arm
from creaselab_mesh.errors import InputError
from creaselab_mesh.generators.kinds import KINDS
from creaselab_mesh.generators.parameters import Kind

OPTIONS: Mapping[str, Reader] = {
    "percent": quantity(None, -100, 100),
    "solver": choice(*get_args(Solver)),
    "integrator": choice(*get_args(Integrator)),
    "arm": choice(*get_args(Arm)),
    "refine": whole(0, MOST_REFINE),
    "frames": whole(1, MOST_FRAMES),
    "adaptive": switch,
    "contact": switch,
}
CONSTANTS: Mapping[str, Reader] = {
    **{name: field.metadata["kind"] for name, field in Stock._declared().items() if name != "name"},
    "strain_limit": quantity(units.SHARE, 0, 1),
}
PAPER: Mapping[str, Reader] = {
    "material": lambda value: asdict(
        value if isinstance(value, Material) else MATERIALS[choice(*MATERIALS)(value)]
    ),
    "size": quantity(units.LENGTH, *SHEET_SIZES),
    **CONSTANTS,
}


def fold_keys(kind: Kind | None) -> list[str]:
    """One number of a generator's pair is named as `cells[0]`."""
    shape = []
    for parameter in kind.parameters if kind else ():
        count = len(parameter.default) if isinstance(parameter.default, tuple) else 0
        shape += [parameter.name, *(f"{parameter.name}[{index}]" for index in range(count))]
    return [*shape, *OPTIONS, *PAPER]


def fold_key(name: str, kind: Kind | None) -> str:
    keys = fold_keys(kind)
    if (key := name.replace("-", "_").removeprefix("material.")) not in keys:
        raise InputError(f"there is no such parameter; {advice(key, keys)}")
    return key


def fold_settings(values: Mapping[str, Any], kind: Kind | None) -> dict[str, Any]:
    """Checked and in one spelling, with defaults filled in, so that the same fold always looks the same."""
    options, paper = dict(default_options()), dict[str, Any]()
    shape: dict[str, Any] = {each.name: each.default for each in kind.parameters} if kind else {}
    for key, value in sorted(values.items()):
        name, _, index = key.partition("[")
        if name in shape:
            shape[name] = like(shape[name], value, int(index[:-1]) if index else None)
        else:
            with under(key):
                (options if key in OPTIONS else paper)[key] = {**OPTIONS, **PAPER}[key](value)
    check_contact(options["contact"], options["solver"])
    replace(MATERIALS["copy-paper"], **{name: paper[name] for name in CONSTANTS if name in paper})
    try:
        shape = dict(checked_parameters(kind.name, tuple(shape.items()))) if kind else {}
    except KeyFault as fault:
        raise InputError(fault.cause if fault.cause.startswith(fault.key) else str(fault)) from None
    return {"options": options, "paper": paper, "generate": kind and kind.name, "parameters": shape}


@cache
def default_options() -> Mapping[str, Any]:
    return {name: inspect.signature(fold).parameters[name].default for name in OPTIONS}


def like(usual: Any, value: Any, index: int | None = None) -> Any:
    """One number stands for a whole pair, and 4.0 for 4."""
    if not isinstance(usual, tuple):
        return int(value) if type(usual) is int and isinstance(value, float) and value.is_integer() else value
    if index is None and isinstance(value, list | tuple):
        return tuple(like(usual[0], each) for each in value)
    return tuple(like(old, value) if index in (None, place) else old for place, old in enumerate(usual))


def scene_keys(table: Table, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The keys and values of the tables that the scene has, with each sheet's material and generator."""
    for name in table._declared():
        value, key = getattr(table, name), prefix + name
        if isinstance(table, Body) and name == "parameters":
            kinds = [KINDS[table.generate]] if table.generate else []
            yield from ((f"{key}.{each.name}", each.default) for kind in kinds for each in kind.parameters)
            continue
        if isinstance(table, Body) and name == "material":
            if table.is_solid or table.fabric:
                continue
            value = value or Stock()
        if name not in ("version", "title", "name"):
            yield key, value
        if isinstance(value, Table):
            yield from scene_keys(value, f"{key}.")
        elif isinstance(value, tuple):
            for index, each in enumerate(value):
                if isinstance(each, Table) and type(each) is not Place:
                    yield from scene_keys(each, f"{key}[{index}].")


def short_names(scene: Scene) -> dict[str, list[str]]:
    """Each ending of a key, such as `height` or `path.steps`, with the keys that have it."""
    names: dict[str, list[str]] = {}
    for key, _ in scene_keys(scene):
        words = key.split(".")
        for start in reversed(range(len(words))):
            names.setdefault(".".join(words[start:]), []).append(key)
    # A whole key means itself, and a material's Poisson ratio is what one would sweep.
    for name, keys in names.items():
        measures = [key for key in keys if key.startswith("analysis.")]
        names[name] = [name] if name in keys else [key for key in keys if key not in measures] or keys
    return names


def scene_key(name: str, scene: Scene) -> str:
    names, name = short_names(scene), name.replace("-", "_")
    stem = re.sub(r"(\[\d+\])+$", "", name)
    if len(keys := names.get(stem, [])) > 1:
        raise InputError(f"this could be {' or '.join(keys)}; write one of them")
    if keys:
        return keys[0] + name[len(stem) :]
    if re.split(r"[.\[]", name)[0] in Scene._declared():
        return name  # Perhaps of a table that the scene has yet to get. `Scene.changed` will say.
    choices = [each for each in names if each.count(".") == name.count(".")] or list(names)
    hint = advice(name, choices).partition(", of ")[0]
    raise InputError(f"the scene has no such key; {hint}")
