"""Numbers, lengths and transforms as SVG spells them. Errors name the cause; callers add the place."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from creaselab.formats.readers.text import quoted
from creaselab_mesh.errors import InputError

NUMBER = r"[+-]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][+-]?+[0-9]++)?+"
SEPARATOR = r"[\s,]*+"
METRES_PER_PIXEL = 0.0254 / 96
REAL_UNITS = {"in": 96.0, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6, "pt": 96 / 72, "pc": 16.0}
"""In pixels."""

_LENGTH_UNITS = {"": 1.0, "px": 1.0, "em": 16.0, "rem": 16.0, "ex": 8.0, **REAL_UNITS}
_ANGLE_UNITS = {"": math.pi / 180, "deg": math.pi / 180, "rad": 1.0, "grad": math.pi / 200, "turn": math.tau}
_QUANTITY = re.compile(rf"\s*+({NUMBER})\s*+([a-zA-Z]*+%?)\s*+")
_LIST_ITEM = re.compile(rf"{NUMBER}[a-zA-Z%]*+|[^\s,]++")
_FUNCTION = re.compile(rf"([a-zA-Z]++)\s*+\(([^()]*+)\){SEPARATOR}")
_LONGEST_LIST = 2000


class Affine(NamedTuple):
    """x' = a x + c y + e, y' = b x + d y + f."""

    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 1.0
    e: float = 0.0
    f: float = 0.0

    def __matmul__(self, inner: Affine) -> Affine:
        a, b, c, d, e, f = self
        return Affine(
            a * inner.a + c * inner.b,
            b * inner.a + d * inner.b,
            a * inner.c + c * inner.d,
            b * inner.c + d * inner.d,
            a * inner.e + c * inner.f + e,
            b * inner.e + d * inner.f + f,
        )


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def parse_quantity(text: str) -> tuple[float, str]:
    """A number and its unit in lower case."""
    found = _QUANTITY.fullmatch(text)
    if not found:
        raise InputError(f"{quoted(text)} is not a number")
    if not math.isfinite(number := float(found[1])):
        raise InputError(f"{quoted(text)} is too large")
    return number, found[2].lower()


def _convert(text: str, units: dict[str, float]) -> float:
    number, unit = parse_quantity(text)
    if unit not in units:
        raise InputError(f"{quoted(text)} has a unit that can't be used here")
    return number * units[unit]


def parse_number(text: str) -> float:
    return _convert(text, {"": 1.0})


def parse_length(text: str, whole: float) -> float:
    """In user units, with percentages taken of `whole`."""
    if text.rstrip().endswith("%"):
        return _convert(text, {"%": whole / 100})
    return _convert(text, _LENGTH_UNITS)


def parse_opacity(text: str) -> float:
    return min(max(_convert(text, {"": 1.0, "%": 0.01}), 0.0), 1.0)


def split_list(text: str) -> list[str]:
    """The items of a short list of numbers."""
    if len(text) > _LONGEST_LIST:
        raise InputError(f"the list {quoted(text)} is too long")
    return _LIST_ITEM.findall(text)


def parse_view_box(text: str) -> Box:
    numbers = [parse_length(item, 0) for item in split_list(text)]
    if len(numbers) != 4 or min(numbers[2:]) <= 0:
        raise InputError(f"the viewBox {quoted(text)} must be x, y and a positive width and height")
    return Box(*numbers)


def fit_view_box(view: Box, port: Box, aspect: str) -> Affine:
    """The transform that shows `view` in `port`, as `aspect` (preserveAspectRatio) asks."""
    aspect = aspect.lower()
    scale_x, scale_y = port.width / view.width, port.height / view.height
    if "none" not in aspect:
        scale_x = scale_y = max(scale_x, scale_y) if "slice" in aspect else min(scale_x, scale_y)
    share_x, share_y = (
        0 if f"{axis}min" in aspect else 1 if f"{axis}max" in aspect else 0.5 for axis in "xy"
    )
    return Affine(
        a=scale_x,
        d=scale_y,
        e=port.x - view.x * scale_x + share_x * (port.width - view.width * scale_x),
        f=port.y - view.y * scale_y + share_y * (port.height - view.height * scale_y),
    )


def parse_transform(text: str, view: Box) -> Affine:
    """A transform list, as an attribute or as CSS."""
    matrix, position, text = Affine(), 0, text.strip()
    while position < len(text) and text != "none":
        found = _FUNCTION.match(text, position)
        if not found:
            raise InputError(f"the transform is broken at {quoted(text[position:])}")
        step = _transform_step(found[1].lower(), split_list(found[2]), view)
        if step is None:
            raise InputError(f"{quoted(found[0].strip())} is not a transform of the plane")
        matrix @= step
        position = found.end()
    return matrix


def _transform_step(name: str, arguments: list[str], view: Box) -> Affine | None:
    match name, *arguments:
        case "matrix", _, _, _, _, _, _:
            return Affine(*map(parse_number, arguments))
        case "translate" | "translatex", x:
            return Affine(e=parse_length(x, view.width))
        case "translatey", y:
            return Affine(f=parse_length(y, view.height))
        case "translate", x, y:
            return Affine(e=parse_length(x, view.width), f=parse_length(y, view.height))
        case ("scale", _) | ("scale", _, _):
            return Affine(a=parse_number(arguments[0]), d=parse_number(arguments[-1]))
        case "scalex", x:
            return Affine(a=parse_number(x))
        case "scaley", y:
            return Affine(d=parse_number(y))
        case "rotate", angle:
            return _rotation(angle)
        case "rotate", angle, x, y:
            return about(_rotation(angle), parse_length(x, view.width), parse_length(y, view.height))
        case "skewx", angle:
            return Affine(c=math.tan(_radians(angle)))
        case "skewy", angle:
            return Affine(b=math.tan(_radians(angle)))
    return None


def _radians(text: str) -> float:
    if not math.isfinite(angle := _convert(text, _ANGLE_UNITS)):
        raise InputError(f"{quoted(text)} is too large")
    return angle


def _rotation(angle: str) -> Affine:
    cosine, sine = math.cos(_radians(angle)), math.sin(_radians(angle))
    return Affine(cosine, sine, -sine, cosine)


def about(matrix: Affine, x: float, y: float) -> Affine:
    """The transform with its origin moved to a point."""
    return Affine(e=x, f=y) @ matrix @ Affine(e=-x, f=-y)


def parse_origin(text: str, view: Box) -> tuple[float, float]:
    """The point that transform-origin names."""
    x, y, *_ = *text.split(maxsplit=2), "center", "center"
    if x in ("top", "bottom") or y in ("left", "right"):
        x, y = y, x
    words = {"left": "0", "top": "0", "center": "50%", "right": "100%", "bottom": "100%"}
    return parse_length(words.get(x, x), view.width), parse_length(words.get(y, y), view.height)
