"""The outlines of SVG's shapes and paths, as straight lines and cubic pieces."""

from __future__ import annotations

import cmath
import math
import re
from array import array
from collections.abc import Mapping

from creaselab.formats.readers.curves import arc_pieces
from creaselab.formats.readers.limits import MAX_CURVE_PIECES, MAX_SEGMENTS, check_count
from creaselab.formats.readers.svg.syntax import NUMBER, SEPARATOR, Box, parse_length
from creaselab.formats.readers.text import quoted
from creaselab_mesh.errors import InputError

SHAPES = frozenset({"line", "polyline", "polygon", "rect", "circle", "ellipse", "path"})

# An arc's flags are single digits, and need no separator after them.
_FIELDS = {"n": f"({NUMBER}){SEPARATOR}", "f": f"([01]){SEPARATOR}"}
_SIGNATURES = {"m": "nn", "l": "nn", "h": "n", "v": "n", "c": "n" * 6, "s": "n" * 4, "q": "n" * 4, "t": "nn"}
_ARGUMENTS = {
    command: re.compile("".join(_FIELDS[field] for field in fields))
    for command, fields in {**_SIGNATURES, "a": "nnnffnn", "z": ""}.items()
}
_COMMAND = re.compile(f"([MmLlHhVvCcSsQqTtAaZz]){SEPARATOR}")
_HALF_TURN_ROUNDING = 1e-12


class Pen:
    """Collects outlines, each in its element's own coordinates. Points are complex numbers, x + y j."""

    def __init__(self) -> None:
        self.lines = array("d")
        """Four numbers for each straight line."""
        self.pieces = array("d")
        """Eight numbers for each cubic."""
        self.start = self.at = 0j

    def move(self, point: complex) -> None:
        self.start = self.at = point

    def line(self, end: complex) -> None:
        if end != self.at:
            check_count(len(self.lines) // 4 + 1, MAX_SEGMENTS, "segments")
            self.lines.extend((self.at.real, self.at.imag, end.real, end.imag))
        self.at = end

    def cubic(self, first: complex, second: complex, end: complex) -> None:
        check_count(len(self.pieces) // 8 + 1, MAX_CURVE_PIECES, "pieces of curves")
        for point in (self.at, first, second, end):
            self.pieces.extend((point.real, point.imag))
        self.at = end

    def arc(self, rx: float, ry: float, degrees: float, large: bool, clockwise: bool, end: complex) -> None:
        """An elliptical arc given by its ends: SVG 2, appendix B.2."""
        if end == self.at or not rx or not ry:
            self.line(end)
            return
        try:
            axis = cmath.rect(1, math.radians(degrees))
            half = (self.at - end) / 2 / axis
            half = complex(half.real / abs(rx), half.imag / abs(ry))  # Where the ellipse is a unit circle.
            growth = max(abs(half), 1)
            half /= growth
            rise = 1 - abs(half) ** 2
            rise = math.sqrt(rise) if rise > _HALF_TURN_ROUNDING else 0.0
            centre = (-1j if large != clockwise else 1j) * half / abs(half) * rise
            sweep = 2 * math.atan2(abs(half), -rise if large else rise) * (1 if clockwise else -1)
            first, second = axis * abs(rx) * growth, 1j * axis * abs(ry) * growth
            middle = (self.at + end) / 2 + centre.real * first + centre.imag * second
            axes = ((point.real, point.imag) for point in (middle, first, second))
            pieces = arc_pieces(next(axes), next(axes), next(axes), cmath.phase(half - centre), sweep)
        except (ArithmeticError, ValueError):
            raise InputError("an arc has numbers that are too large or too small") from None
        check_count(len(self.pieces) // 8 + len(pieces), MAX_CURVE_PIECES, "pieces of curves")
        pieces[0, 0], pieces[-1, 3] = (self.at.real, self.at.imag), (end.real, end.imag)
        self.pieces.frombytes(pieces.tobytes())
        self.at = end


def draw_shape(pen: Pen, tag: str, attributes: Mapping[str, str], view: Box) -> None:
    """Adds the outline of one of `SHAPES`."""

    def length(name: str, whole: float) -> float:
        try:
            value = parse_length(attributes.get(name, "0"), whole)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        if value < 0 and name in ("width", "height", "r", "rx", "ry"):
            raise InputError(f"{name} is negative")
        return value

    def point(x: str, y: str) -> complex:
        return complex(length(x, view.width), length(y, view.height))

    def radii() -> tuple[float, float]:
        wholes = (("rx", view.width), ("ry", view.height))
        given = [length(name, whole) for name, whole in wholes if attributes.get(name, "auto") != "auto"]
        return (given[0], given[-1]) if given else (0, 0)

    if tag == "line":
        pen.move(point("x1", "y1"))
        pen.line(point("x2", "y2"))
    elif tag == "path":
        _draw_path(pen, attributes.get("d", "").strip())
    elif tag == "rect":
        _draw_rectangle(pen, point("x", "y"), point("width", "height"), *radii())
    elif tag == "ellipse":
        _draw_ellipse(pen, point("cx", "cy"), *radii())
    elif tag == "circle":
        radius = length("r", math.hypot(view.width, view.height) / math.sqrt(2))
        _draw_ellipse(pen, point("cx", "cy"), radius, radius)
    else:
        _draw_points(pen, attributes.get("points", "").strip(), closed=tag == "polygon")


def _draw_ellipse(pen: Pen, centre: complex, rx: float, ry: float) -> None:
    if rx and ry:
        pen.move(centre + rx)
        for end in (centre - rx, centre + rx):
            pen.arc(rx, ry, 0, False, True, end)


def _draw_rectangle(pen: Pen, corner: complex, size: complex, rx: float, ry: float) -> None:
    if not size.real or not size.imag:
        return
    rx, ry = (min(rx, size.real / 2), min(ry, size.imag / 2)) if rx and ry else (0, 0)
    width, height = size.real, size.imag
    pen.move(corner + rx)
    for straight, turned in (
        (complex(width - rx, 0), complex(width, ry)),
        (complex(width, height - ry), complex(width - rx, height)),
        (complex(rx, height), complex(0, height - ry)),
        (complex(0, ry), complex(rx, 0)),
    ):
        pen.line(corner + straight)
        pen.arc(rx, ry, 0, False, True, corner + turned)


def _draw_points(pen: Pen, text: str, closed: bool) -> None:
    position = 0
    while position < len(text):
        found = _ARGUMENTS["l"].match(text, position)
        if not found:
            raise InputError(f"the points need a pair of numbers at {quoted(text[position:])}")
        (pen.line if position else pen.move)(complex(float(found[1]), float(found[2])))
        position = found.end()
    if closed and text:
        pen.line(pen.start)


def _draw_path(pen: Pen, text: str) -> None:
    if text.lower() in ("", "none"):
        return
    if text[0] not in "Mm":
        raise InputError(f"the path must begin with M, not {quoted(text)}")
    pen.at = 0j
    position, command, previous, handle = 0, "", "", 0j
    while position < len(text):
        begin = position
        if found := _COMMAND.match(text, position):
            command, position = found[1], found.end()
        elif previous == "m":
            command = "l" if command == "m" else "L"
        kind = command.lower()
        found = _ARGUMENTS[kind].match(text, position)
        if not found or found.end() == begin:
            raise InputError(f"the path is broken at character {begin + 1}: {quoted(text[begin:])}")
        position = found.end()
        numbers = list(map(float, found.groups()))
        origin = pen.at if command == kind else 0j
        if kind == "z":
            pen.line(pen.start)
        elif kind == "h":
            pen.line(complex(origin.real + numbers[0], pen.at.imag))
        elif kind == "v":
            pen.line(complex(pen.at.real, origin.imag + numbers[0]))
        else:
            end = origin + complex(numbers[-2], numbers[-1])
            if kind == "m":
                pen.move(end)
            elif kind == "l":
                pen.line(end)
            elif kind == "a":
                pen.arc(numbers[0], numbers[1], numbers[2], bool(numbers[3]), bool(numbers[4]), end)
            else:
                mirrored = 2 * pen.at - handle if previous in ("cs" if kind == "s" else "qt") else pen.at
                first = mirrored if kind in "st" else origin + complex(numbers[0], numbers[1])
                if kind in "cs":
                    handle = origin + complex(numbers[-4], numbers[-3])
                    pen.cubic(first, handle, end)
                else:
                    handle = first
                    pen.cubic(pen.at + (handle - pen.at) * 2 / 3, end + (handle - end) * 2 / 3, end)
        previous = kind
