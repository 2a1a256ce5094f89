"""Opens crease patterns, in whichever format."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from creaselab.design import Design
from creaselab.formats.readers.fold import read_fold
from creaselab.formats.readers.imported import Imported
from creaselab_mesh.errors import InputError
from creaselab_mesh.planarize import planarize

MAX_FILE_BYTES = 256 * 2**20
OPENING_BYTES = 2**16


@dataclass(frozen=True)
class Format:
    """A row of the table of formats."""

    name: str
    suffixes: tuple[str, ...]
    opening: str
    """A regular expression that matches the start of such a file's text."""
    read: Callable[[bytes, float | None, Mapping[str, str]], Design]
    """Takes the file's bytes, and the user's tolerance and map of colours and layers."""


def design_of(imported: Imported, tolerance: float | None) -> Design:
    """Finds the faces of a file of loose lines."""
    found = planarize(imported.drawing, tolerance)
    repairs = (*imported.repairs, *found.repairs)
    design = Design(found.pattern, title=imported.title, author=imported.author, repairs=repairs)
    if imported.metres_per_unit is None:
        return design
    return replace(design, sheet_size=found.pattern.size * imported.metres_per_unit)


def _read_fold(data: bytes, tolerance: float | None, line_map: Mapping[str, str]) -> Design:
    if line_map:
        raise InputError("a FOLD file has no colours or layers to map")
    return read_fold(data, tolerance)


def _read_svg(data: bytes, tolerance: float | None, line_map: Mapping[str, str]) -> Design:
    from creaselab.formats.readers.svg import (
        read_svg,  # Its CSS libraries would slow the start of every command.
    )

    return design_of(read_svg(data, line_map), tolerance)


FORMATS = (
    Format("FOLD", (".fold",), r"\s*\{", _read_fold),
    Format("SVG", (".svg", ".svgz"), r"(?is)\x1f.\x08|\s*(?=<).*?<(\w+:)?svg[\s>/]", _read_svg),
)


def load(
    path: str | os.PathLike[str], *, tolerance: float | None = None, line_map: Mapping[str, str] | None = None
) -> Design:
    """Reads a crease pattern, mends what is only untidy, and lists that in the design's `repairs`.

    Points closer than `tolerance`, in the file's own unit, are joined. By default it is chosen for the file.
    `line_map` says what colours and layers mean, such as {"#00aa00": "valley:90", "Notes": "ignore"}.
    """
    path = Path(path)
    try:
        data = read_bytes(path)
        return format_of(path, data).read(data, tolerance, line_map or {})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError("this is a folder, not a file")
        with path.open("rb") as file:
            # A pipe has no size, so it is read up to the limit.
            size = os.fstat(file.fileno()).st_size
            data = b"" if size > MAX_FILE_BYTES else file.read(size or MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError("there is no such file") from None
    except OSError as error:
        raise InputError(f"can't be read: {(error.strerror or str(error)).lower()}") from None
    if max(size, len(data)) > MAX_FILE_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    if not data.strip():
        raise InputError("the file is empty")
    return data


def format_of(path: Path, data: bytes) -> Format:
    """Goes by the content, and by the suffix where the content doesn't decide."""
    text = data[:OPENING_BYTES].decode(json.detect_encoding(data), errors="replace")
    fitting = [row for row in FORMATS if re.match(row.opening, text)]
    named = [row for row in fitting or FORMATS if path.suffix.lower() in row.suffixes]
    if not named and not fitting:
        names = ", ".join(row.name for row in FORMATS)
        raise InputError(f"this is in none of the formats that can be read: {names}")
    return (named or fitting)[0]
