"""Splits a DXF file into its records.

ezdxf's whole document would lose the line numbers, and mend broken numbers without a word.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from ezdxf.lldxf.const import DXFError
from ezdxf.lldxf.tagger import binary_tags_loader
from ezdxf.lldxf.types import DXFTag, tag_type
from ezdxf.tools.codepage import toencoding

from creaselab.formats.readers.limits import MAX_ELEMENTS, MAX_TEXT_LINES, check_count
from creaselab.formats.readers.text import (
    check_matches,
    decode_text,
    parse_coordinate,
    quoted,
    with_plain_line_ends,
)
from creaselab_mesh.errors import InputError

BINARY_MAGIC = b"AutoCAD Binary DXF"
COMMENT = 999
_CODE_PAGE = re.compile(rb"\$DWGCODEPAGE\s+3\s+(\w+)", re.IGNORECASE)
_TAG = re.compile(r"\s*+([^\n]++)\n?([^\n]*+)")
_VALUE = re.compile(r"\s*+([^\n]++)")
DRAWN_SECTIONS = ("BLOCKS", "ENTITIES")


class Record(NamedTuple):
    """An entity, a table's entry, or the head of a section."""

    section: str
    kind: str
    tags: list[DXFTag]
    place: str

    def value(self, code: int, default: Any = None) -> Any:
        return next((tag.value for tag in self.tags if tag.code == code), default)


def read_records(data: bytes) -> Iterator[Record]:
    binary = data.startswith(BINARY_MAGIC)
    section, place, count = "", "", 0
    tags: list[DXFTag] = []
    for line, code, value in _binary_tags(data) if binary else _text_tags(data):
        if code:
            if tags and tags[0].value == "SECTION" and not section and code == 2:
                section = value.strip().upper()
            if tags or code == COMMENT:
                tags.append(DXFTag(code, _typed(code, value, line) if section in DRAWN_SECTIONS else value))
            if code == COMMENT:
                yield Record(section, "COMMENT", [tags.pop()], place)
            continue
        if tags:
            yield Record(section, tags[0].value, tags, place)
        kind, count = value.strip().upper(), count + 1
        check_count(count, MAX_ELEMENTS, "entities")
        tags, place = [DXFTag(0, kind)], f"record {count}" if binary else f"line {line}"
        if kind in ("SECTION", "ENDSEC"):
            section = ""
        elif kind == "EOF":
            return
    if section:
        raise InputError(f"{place}: the file ends too soon, inside the section {quoted(section)}")


def _typed(code: int, value: Any, line: int) -> Any:
    if not isinstance(value, str) or tag_type(code) not in (int, float):
        return value
    return tag_type(code)(parse_coordinate(value.strip(), f"line {line + 1}"))


def _text_tags(data: bytes) -> Iterator[tuple[int, int, Any]]:
    """The line of each tag's code, the code, and the value."""
    check_count(max(data.count(b"\n"), data.count(b"\r")), 2 * MAX_TEXT_LINES, "lines of text")
    page = _CODE_PAGE.search(data)
    text = with_plain_line_ends(decode_text(data, [toencoding(page[1].decode())] if page else []))
    if re.match(r"\s*+\d++ *+\n\n", text):  # A transfer has doubled every line end.
        text = text.replace("\n\n", "\n")
    check_matches(r"\n *+0 *+\n[A-Za-z]", text, MAX_ELEMENTS, "entities")
    line, counted, position = 1, 0, 0
    while found := _TAG.match(text, position):
        line += text.count("\n", counted, found.start(1))
        counted, position = found.start(1), found.end()
        try:
            code = int(found[1])
        except ValueError:
            raise InputError(f"line {line}: expected a group code, not {quoted(found[1])}") from None
        value = found[2]
        # Only text can be empty, so anywhere else a blank line is an accident.
        missing = not value.strip() and (code == 0 or tag_type(code) is not str)
        if missing and (later := _VALUE.match(text, position)):
            value, position = later[1], later.end()
        yield line, code, value


def _binary_tags(data: bytes) -> Iterator[tuple[int, int, Any]]:
    try:
        for tag in binary_tags_loader(data, errors="replace"):
            yield 0, tag.code, tag.value
    except (DXFError, IndexError, ValueError, LookupError, struct.error):
        raise InputError("the binary DXF data is damaged or ends too soon") from None
