"""A design's pins, rigid faces and scene, from our own keys."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from creaselab.design import Design
from creaselab.formats.fold import PINS_KEY, RIGID_KEY, SCENE_KEY, Json
from creaselab_lattice.pins import Pin, coordinates
from creaselab_mesh.errors import InputError

Entry = TypeVar("Entry")


def with_holds(design: Design, document: Json) -> Design:
    rigid: Any = entries(document, RIGID_KEY, lambda entry: coordinates("the point", entry, 2))
    design = replace(design, pins=entries(document, PINS_KEY, read_pin), rigid=rigid)
    try:
        return replace(design, scene=document.get(SCENE_KEY))
    except InputError as error:
        raise InputError(f"{SCENE_KEY}: {error}") from None


def read_pin(entry: Any) -> Pin:
    if not isinstance(entry, dict) or "point" not in entry:
        raise InputError("expected an object with a point")
    return Pin(entry["point"], entry.get("position"))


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
