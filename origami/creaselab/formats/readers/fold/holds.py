"""A design's pins, rigid faces, rig, steps and scene, from our own keys."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, TypeVar

from creaselab.design import Design
from creaselab.formats.fold import PINS_KEY, RIG_KEY, RIGID_KEY, SCENE_KEY, STEPS_KEY, Json
from creaselab.sequence.step import Move, Step
from creaselab_lattice.pins import Pin, coordinates
from creaselab_lattice.skin.rig import Bone, Rig
from creaselab_mesh.errors import InputError

Entry = TypeVar("Entry")


def with_holds(design: Design, document: Json) -> Design:
    rigid: Any = entries(document, RIGID_KEY, lambda entry: coordinates("the point", entry, 2))
    design = replace(design, pins=entries(document, PINS_KEY, read_pin), rigid=rigid, rig=read_rig(document))
    design = replace(design, steps=entries(document, STEPS_KEY, read_step))
    try:
        return replace(design, scene=document.get(SCENE_KEY))
    except InputError as error:
        raise InputError(f"{SCENE_KEY}: {error}") from None


def read_pin(entry: Any) -> Pin:
    if not isinstance(entry, dict) or "point" not in entry:
        raise InputError("expected an object with a point")
    return Pin(entry["point"], entry.get("position"))


def read_rig(document: Json) -> Rig:
    keys = document.get(RIG_KEY) or {}
    try:
        if not isinstance(keys, dict):
            raise InputError("expected an object with bones")
        return Rig(entries(keys, "bones", read_bone), rest_angle=keys.get("restAngle") or "bind")
    except InputError as error:
        raise InputError(f"{RIG_KEY}: {error}") from None


def read_bone(entry: Any) -> Bone:
    if not isinstance(entry, dict) or not {"name", "head", "tail"} <= set(entry):
        raise InputError("expected an object with a name, a head and a tail")
    check_keys(entry, Bone)
    return Bone(**entry)


def read_step(entry: Any) -> Step:
    if not isinstance(entry, dict) or entry.get("kind") is None:
        raise InputError("expected an object with a kind")
    check_keys(entry, Step)
    given: Json = {key: value for key, value in entry.items() if value is not None}
    given["moves"] = entries(entry, "moves", read_move)
    return Step(**given)


def read_move(entry: Any) -> Move:
    if not isinstance(entry, dict) or not {"segments", "angle"} <= set(entry):
        raise InputError("expected an object with segments and an angle")
    check_keys(entry, Move)
    return Move(**entry)


def check_keys(entry: Json, kind: Any) -> None:
    known = [each.name for each in fields(kind)]
    for key in sorted(set(entry) - set(known)):
        raise InputError(f"a {kind.__name__.lower()} has no {key!r:.60}; it has {', '.join(known)}")


def entries(document: Json, key: str, read: Callable[[Any], Entry]) -> tuple[Entry, ...]:
    listed, found = document.get(key) or [], []
    if not isinstance(listed, list):
        raise InputError(f"{key}: expected a list")
    for number, entry in enumerate(listed):
        try:
            found.append(read(entry))
        except InputError as error:
            raise InputError(f"{key}[{number}]: {error}") from None
    return tuple(found)
