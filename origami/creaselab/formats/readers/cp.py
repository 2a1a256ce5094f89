"""The .cp files of ORIPA and Oriedita: `type x1 y1 x2 y2` on each line."""

from __future__ import annotations

import re

from creaselab.formats.readers.imported import Imported, ScreenLines
from creaselab.formats.readers.limits import MAX_SEGMENTS
from creaselab.formats.readers.text import (
    check_matches,
    decode_text,
    filled_lines,
    note_stray_line,
    parse_coordinate,
    quoted,
)
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.pen import GUIDE

# Orihime writes the number of each of its other colours, plus one.
LETTERS = dict.fromkeys(range(12), GUIDE) | {1: "B", 2: "M", 3: "V"}
_SEGMENT = re.compile(r"[-+]?\d{1,9}(\.0*)?([\s,;]+[-+\N{MINUS SIGN}.\d]|$)")


def read_cp(data: bytes) -> Imported:
    text = decode_text(data)
    check_matches(r"\S[^\r\n]*+", text, MAX_SEGMENTS, "segments")
    lines = ScreenLines()
    strays: list[Repair] = []
    for number, line in filled_lines(text):
        line, place = line.lstrip("\ufeff"), f"line {number}"  # Joined files have a mark in the middle.
        if not _SEGMENT.match(line):
            note_stray_line(strays, number, line)
            continue
        fields = re.split(r"[\s,;]+", line.partition("#")[0].rstrip(" \t,;"), maxsplit=5)
        if len(fields) != 5:
            hint = "; decimals need a point, not a comma" if len(fields) > 5 and "," in line else ""
            raise InputError(f"{place}: expected a type and four coordinates, not {quoted(line)}{hint}")
        kind, *ends = (parse_coordinate(field, place) for field in fields)
        if kind in LETTERS:
            lines.add(LETTERS[int(kind)], ends, place)
        else:
            lines.add_unknown(f"type {kind:g}", ends, place)
    lines.repairs += strays
    return lines.imported()
