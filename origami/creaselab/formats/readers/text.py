"""Bytes as text, lines, numbers and JSON, however they were saved."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from creaselab.formats.readers.limits import (
    MAX_JSON_CONTAINERS,
    MAX_JSON_VALUES,
    MAX_NESTING,
    MAX_STRAY_LINES,
    MAX_TEXT_LINES,
    check_count,
)
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.tolerance import LARGEST_COORDINATE

LONGEST_QUOTE = 40
END_MARKS = "\0\x1a"
"""Old programs pad or end a file with these."""
_CHUNK = 2**20
_FILLED_LINE = re.compile(r"\S[^\n]*+")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


def quoted(value: Any) -> str:
    """A piece of a file, short and printable enough for a message."""
    if isinstance(value, str):
        return repr(value if len(value) <= LONGEST_QUOTE else value[:LONGEST_QUOTE] + "...")
    return quoted_json(value)


def quoted_json(value: Any) -> str:
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list) and any(isinstance(entry, list | dict) for entry in value):
        return "a nested list"
    text = json.dumps(value)
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "..."


def decode_text(data: bytes, code_pages: Sequence[str] = ()) -> str:
    """Unicode in any of its forms, or else the first of `code_pages` that fits, or else Windows' own."""
    for encoding in (json.detect_encoding(data), *code_pages):
        try:
            return data.decode(encoding).rstrip(END_MARKS)
        except (ValueError, LookupError):
            continue
    return data.decode("cp1252", errors="replace").rstrip(END_MARKS)


def text_of(value: object) -> str:
    """JSON can spell half a character, which no output could encode."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def with_plain_line_ends(text: str) -> str:
    text = re.sub(r"\r\r?\n|\r", "\n", text) if "\r\r" in text else text.replace("\r\n", "\n")
    return text.replace("\r", "\n")


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """The number and the stripped text of each line that is not blank."""
    check_count(max(text.count("\n"), text.count("\r")), MAX_TEXT_LINES, "lines of text")
    text, number, position = with_plain_line_ends(text), 1, 0
    for found in _FILLED_LINE.finditer(text):
        number += text.count("\n", position, found.start())
        position = found.end()
        yield number, found[0].rstrip()


def check_matches(pattern: str, text: str, limit: int, what: str) -> None:
    """Refuses a flood by counting, which takes no memory."""
    check_count(sum(1 for _ in islice(re.finditer(pattern, text), limit + 1)), limit, what)


def parse_coordinate(text: str, place: str) -> float:
    try:
        number = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        raise InputError(f"{place}: {quoted(text)} is not a number") from None
    if not abs(number) <= LARGEST_COORDINATE:
        raise InputError(f"{place}: {quoted(text)} is not a number within {LARGEST_COORDINATE:g} of zero")
    return number


def note_stray_line(repairs: list[Repair], number: int, line: str) -> None:
    check_count(len(repairs) + 1, MAX_STRAY_LINES, "lines that mean nothing in this format")
    repairs.append(Repair("dropped", f"The text {quoted(line)} was left out.", place=f"line {number}"))


def parse_json(data: bytes) -> Any:
    check_count(data.count(b","), MAX_JSON_VALUES, "JSON values")
    check_count(data.count(b"[") + data.count(b"{"), MAX_JSON_CONTAINERS, "JSON lists and objects")
    text = decode_text(data)
    _check_nesting(data if json.detect_encoding(data).startswith("utf-8") else text.encode())
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InputError(f"line {error.lineno}, column {error.colno}: not valid JSON: {cause}") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValueError:
        raise InputError("the JSON holds a number with too many digits") from None


def _check_nesting(data: bytes) -> None:
    marks = data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    depth = quotes = 0
    for start in range(0, len(marks), _CHUNK):
        chunk = np.frombuffer(marks[start : start + _CHUNK], np.uint8)
        passed = np.cumsum(chunk == ord('"'), dtype=np.int32) + quotes
        steps = np.isin(chunk, list(b"[{")).astype(np.int8) - np.isin(chunk, list(b"]}"))
        depths = np.cumsum(steps * (passed % 2 == 0), dtype=np.int32) + depth
        if depths.max() > MAX_NESTING:
            raise InputError(f"the JSON is nested too deeply: {MAX_NESTING} levels is the limit")
        depth, quotes = int(depths[-1]), int(passed[-1])
