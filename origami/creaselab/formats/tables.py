"""CSV, in which users' text stays text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@]")


def encode_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """None is an empty cell. Text that a spreadsheet would take for a formula gets an apostrophe first."""
    lines = []
    for row in rows:
        # The writer quotes only those line ends that its own terminator holds.
        csv.writer(line := io.StringIO(), lineterminator="\r\n").writerow(map(cell, row))
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines).encode(errors="replace")


def cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        text = value.replace("\0", " ")
        return "'" + text if _FORMULA.match(text) else text
    return value
