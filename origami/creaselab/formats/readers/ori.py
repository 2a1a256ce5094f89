"""Oriedita's .ori files, which are JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from creaselab.formats.readers.imported import Imported, ScreenLines
from creaselab.formats.readers.limits import MAX_SEGMENTS, check_count
from creaselab.formats.readers.text import parse_coordinate, parse_json, quoted, text_of
from creaselab_mesh.errors import InputError
from creaselab_mesh.pen import GUIDE

_GUIDE_COLOURS = "CYAN_3 ORANGE_4 MAGENTA_5 GREEN_6 YELLOW_7 PURPLE_8 OTHER_9 GREY_10 NONE ANGLE"
LETTERS = {"BLACK_0": "B", "RED_1": "M", "BLUE_2": "V"} | dict.fromkeys(_GUIDE_COLOURS.split(), GUIDE)
NO_TITLE = "_"


def read_ori(data: bytes) -> Imported:
    check_count(data.count(b'"a"'), MAX_SEGMENTS, "segments")
    document = parse_json(data)
    if not isinstance(document, dict):
        raise InputError(f"an Oriedita file is one JSON object, not {quoted(document)}")
    document = _in_lower_case(document)
    lines = ScreenLines()
    for place, entry in _entries(document, "lineSegments"):
        ends, colour = _ends(entry, place), text_of(entry.get("color")).strip().upper()
        if colour in LETTERS:
            lines.add(LETTERS[colour], ends, place)
        else:
            lines.add_unknown(f"colour {quoted(entry.get('color'))}", ends, place)
    for place, entry in _entries(document, "auxLineSegments"):
        lines.add(GUIDE, _ends(entry, place), place)
    for key, what in (("circles", "A circle"), ("texts", "Text")):
        for place, entry in _entries(document, key):
            x, y = (parse_coordinate(str(entry.get(axis, 0)), f"{place}.{axis}") for axis in "xy")
            lines.drop(what, x, y, place)
    title = text_of(document.get("title"))
    return lines.imported("" if title == NO_TITLE else title)


def _in_lower_case(keys: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in keys.items()}


def _entries(document: dict[str, Any], key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    entries = document.get(key.lower()) or []
    if not isinstance(entries, list):
        raise InputError(f"{key}: expected a list, not {quoted(entries)}")
    for number, entry in enumerate(entries):
        if not isinstance(entry, dict):
            raise InputError(f"{key}[{number}]: expected an object, not {quoted(entry)}")
        yield f"{key}[{number}]", _in_lower_case(entry)


def _ends(entry: dict[str, Any], place: str) -> list[float]:
    ends: list[float] = []
    for name in "ab":
        point = entry.get(name)
        if not isinstance(point, str) or point.count(",") != 1:
            raise InputError(f'{place}.{name}: expected a point such as "1.5,2", not {quoted(point)}')
        ends += (parse_coordinate(part, f"{place}.{name}") for part in point.split(","))
    return ends
