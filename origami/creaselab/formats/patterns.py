"""Opens crease patterns, in whichever format."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from creaselab.design import Design
from creaselab.formats.readers.dashes import join_dashes
from creaselab.formats.readers.imported import design_of
from creaselab.formats.readers.inks import Ink
from creaselab.formats.readers.limits import MAX_FILE_BYTES
from creaselab_mesh.errors import InputError

OPENING_BYTES = 2**16


@dataclass(frozen=True)
class Format:
    """A row of the table of formats."""

    name: str
    """In lower case, also the module in `readers` that has `read_NAME`. It is imported only when needed."""
    suffixes: tuple[str, ...]
    opening: str
    """A regular expression that matches the start of such a file's text, in any letter case."""
    has_faces: bool = False
    """Whether the reader takes the tolerance and gives a `Design`, or gives loose lines."""
    has_colours: bool = False
    """Whether the reader takes the user's map of colours and layers."""

    def read(self, data: bytes, tolerance: float | None, line_map: Mapping[str, str]) -> Design:
        if line_map and not self.has_colours:
            raise InputError(f"{self.name} files have no colours or layers to map")
        reader = self._reader()
        if self.has_faces:
            design: Design = reader(data, tolerance)
            return design
        return design_of(join_dashes(reader(data, line_map)) if self.has_colours else reader(data), tolerance)

    def inks(self, data: bytes) -> tuple[Ink, ...]:
        """The colours and layers, as they are read without a map."""
        return self._reader()(data, {}).inks() if self.has_colours else ()

    def _reader(self) -> Any:
        name = self.name.lower()
        return getattr(import_module(f"creaselab.formats.readers.{name}"), f"read_{name}")


# The first that fits is taken, so the more telling openings come first.
_LINE_START = r"(?:.*?[\r\n])??[ \t]*+"
FORMATS = (
    Format("ORI", (".ori",), r'\s*+\{.*?"(lineSegments|@version)"\s*:'),
    Format("FOLD", (".fold",), r'\s*+\{(?!.*?"lineSegments"\s*:)', has_faces=True),
    Format("OPX", (".opx",), r"\s*+(?=<).*?<java[\s>]"),
    Format("SVG", (".svg", ".svgz"), r"\x1f.\x08|\s*+(?=<).*?<(\w+:)?svg[\s>/]", has_colours=True),
    Format("ORH", (".orh",), r"\s*+<[^a-z<>\s][^<>\r\n]{0,40}>\s*+[^<>,\r\n]{1,40},"),
    Format(
        "DXF", (".dxf",), r"AutoCAD Binary DXF|\s*+(999\s++[^\r\n]*+\s*+)*+0\s++SECTION", has_colours=True
    ),
    Format("OBJ", (".obj",), _LINE_START + r"v[ \t]++[-+.\d]", has_faces=True),
    Format("CP", (".cp",), _LINE_START + r"\d++([ \t,;]++[-+.\d][-+.\de]*+){4}[ \t]*+([\r\n]|$)"),
)
# What people try to open, by how it begins.
OTHER_FILES = {
    b"%PDF": "a PDF file; save its page as SVG in a drawing program",
    b"%!PS": "a PostScript file; save it as SVG in a drawing program",
    b"\x89PNG": "a PNG picture, which has pixels and no lines",
    b"\xff\xd8\xff": "a JPEG picture, which has pixels and no lines",
    b"PK\x03\x04": "a ZIP archive; unpack it first",
    b"AC10": "a DWG drawing; save it as DXF",
}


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
        design = format_of(path, data).read(data, tolerance, line_map or {})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return design._read_from(path)


def as_design(given: Design | str | os.PathLike[str], caller: str) -> Design:
    """For the functions that take a design or its path."""
    if isinstance(given, str | os.PathLike):
        return load(given)
    if not isinstance(given, Design):
        raise InputError(f"{caller} needs a Design or a path, not {type(given).__name__}")
    return given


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
    if not data or data.isspace():
        raise InputError("the file is empty")
    return data


def format_of(path: Path, data: bytes) -> Format:
    """Goes by the content, and by the suffix where the content doesn't decide."""
    for opening, what in OTHER_FILES.items():
        if data.startswith(opening):
            raise InputError(f"this is {what}")
    text = data[:OPENING_BYTES].decode(json.detect_encoding(data), errors="replace")
    fitting = [row for row in FORMATS if re.match(row.opening, text, re.IGNORECASE | re.DOTALL)]
    named = [row for row in fitting or FORMATS if path.suffix.lower() in row.suffixes]
    if not named and not fitting:
        names = ", ".join(row.name for row in FORMATS)
        raise InputError(f"this is in none of the formats that can be read: {names}")
    return (named or fitting)[0]
