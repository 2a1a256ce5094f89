"""Orihime's .orh files. Their Japanese words are often destroyed on saving, so the structure decides."""

from __future__ import annotations

import re

from creaselab.formats.readers.imported import Imported, ScreenLines
from creaselab.formats.readers.limits import MAX_SEGMENTS
from creaselab.formats.readers.ori import NO_TITLE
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

LETTERS = {0: "B", 1: "M", 2: "V"}
# In the order in which they are saved.
SECTIONS = TITLE, SEGMENTS, CIRCLES, GUIDES = "<タイトル>", "<線分集合>", "<円集合>", "<補助線分集合>"
_CODE_PAGES = ("cp932", "euc_jp", "gbk", "cp950", "cp949")
_SETTING = re.compile(r"</?[a-z]\w*>", re.ASCII | re.IGNORECASE)


def read_orh(data: bytes) -> Imported:
    # Text in one of these code pages is often valid in another, so a known word picks it.
    text = decode_text(data, [page for page in _CODE_PAGES if "集合".encode(page) in data] or ["cp932"])
    check_matches(r",[^,\r\n]*+,[^\r\n]*+", text, MAX_SEGMENTS, "segments")
    lines = ScreenLines()
    strays: list[Repair] = []
    coming, section, title = list(SECTIONS), "", ""
    numbers: list[float] = []  # Since the last segment: its serial number, then its colour.
    for number, line in filled_lines(text):
        place = f"line {number}"
        if line.lower().startswith("<tpp"):
            continue
        if section not in ("", TITLE) and _SETTING.match(line):
            section, coming = "settings", []
        elif line.startswith("<"):
            section = line if line in SECTIONS else coming[0] if coming else "settings"
            coming = list(SECTIONS[SECTIONS.index(section) + 1 :]) if section in SECTIONS else []
        elif section == "settings":
            continue
        elif not section or "," not in line:
            note_stray_line(strays, number, line)
        elif section == TITLE:
            title = line.partition(",")[2].strip()
        else:
            values = [parse_coordinate(field, place) for field in line.rstrip(",").split(",", 5)[1:]]
            if len(values) == 1:
                numbers = [*numbers[-1:], *values]
                continue
            if len(values) != 4:
                raise InputError(f"{place}: expected a word and one or four numbers, not {quoted(line)}")
            if section == CIRCLES:
                lines.drop("A circle", values[0], values[1], place)
            elif section == GUIDES:
                lines.add(GUIDE, values, place)
            elif len(numbers) < 2:
                raise InputError(f"{place}: the segment needs its number and its colour before it")
            else:
                lines.add(LETTERS.get(int(numbers[1]), GUIDE), values, place)
            numbers = []
    if numbers and section == SEGMENTS:
        raise InputError("the file ends in the middle of a segment")
    lines.repairs += strays
    return lines.imported("" if title == NO_TITLE else title)
