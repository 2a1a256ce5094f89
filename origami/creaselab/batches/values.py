"""The values that a parameter takes in a sweep: lists and ranges, as text or from Python."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from creaselab.scenes.keys import LARGEST
from creaselab.scenes.units import DIMENSIONS, split_quantity
from creaselab_lattice.material import Material
from creaselab_mesh.errors import InputError

MOST_CASES = 100_000
SWITCHES = {"true": True, "yes": True, "false": False, "no": False}
HOW = "write a list as 30,45,60, a range as START:STOP:STEP, or one that multiplies as 1:1000:x10"
NEVER_BARE = {"thickness": "0.1,0.2mm", "grammage": "60,80gsm"} | dict.fromkeys(
    ("size", "mesh_size", "distance", "extrude", "spacing", "rest_length", "clearance", "radius"), "5,10mm"
)
"""A scene would take these in SI units and a flag in smaller ones, and the wrong one might still solve."""
Cell = bool | int | float | str | None

_NUMBER = r"[-+]?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d{1,2})?"
_QUANTITY = re.compile(rf"\s*({_NUMBER})\s*([^\d\s.].*?)?\s*")


class Measure(NamedTuple):
    """A value as the table shows it."""

    cell: Cell
    """A quantity is in SI units, or in degrees."""
    unit: str = ""
    """That it was given in."""
    unit_size: float = 1.0


def values_of(name: str, given: Any) -> tuple[Any, ...]:
    """Text is read as on the command line."""
    if isinstance(given, str):
        values = with_units(name, [value for part in parts_of(given) for value in expanded(part)])
    elif isinstance(given, Iterable) and not isinstance(given, Mapping) and getattr(given, "ndim", None) != 0:
        values = [plain(value) for _, value in zip(range(MOST_CASES + 1), given, strict=False)]
    else:
        values = [plain(given)]
    if not 0 < len(values) <= MOST_CASES:
        raise InputError(f"a sweep has from 1 to {MOST_CASES:,} values")
    seen = set()
    for cell in (measured(value).cell for value in values):
        if cell in seen:
            raise InputError(f"the value {cell} is given twice")
        seen.add(cell)
    return tuple(values)


def with_units(name: str, values: list[Any]) -> list[Any]:
    """One unit serves a whole list. A bare `size` is in millimetres, as for --size."""
    units = {measured(value).unit for value in values} - {""} or ({"mm"} if name == "size" else set())
    if not any(map(is_number, values)):
        return values
    if len(units) > 1:
        raise InputError("these values have several units, so give each its own")
    if not units and (example := NEVER_BARE.get(name.rpartition(".")[2])):
        raise InputError(f"give the unit, as in {example}")
    return [" ".join([str(value), *units]) if units and is_number(value) else value for value in values]


def plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def parts_of(text: str) -> list[str]:
    """Split at the commas that are outside brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character == "[") - (character == "]")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
        if not 0 <= depth <= len("[[["):
            break
    if depth or not all(map(str.strip, parts)):
        raise InputError(f"{text!r:.60} has an empty value or an odd bracket; {HOW}")
    return [part.strip() for part in parts]


def expanded(part: str) -> list[Any]:
    return range_of(part) if ":" in part and re.match(r"[-+.\d:]", part) else [value_of(part)]


def value_of(text: str) -> Any:
    if text.startswith("[") and text.endswith("]"):
        return [value_of(part) for part in parts_of(text[1:-1])]
    if re.fullmatch(_NUMBER, text):
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    return SWITCHES.get(text.lower(), text)


def range_of(text: str) -> list[Any]:
    """It includes its stop, if a step lands there. Decimals keep 0.1 + 0.2 from being 0.30000000000000004."""
    words = [word.strip() for word in text.split(":")]
    multiplies = len(words) == 3 and words[2][:1] in ("x", "*")
    words = [*words[:2], words[2][1:]] if multiplies else [*words, "1"] if len(words) == 2 else words
    found = [match for word in words if (match := _QUANTITY.fullmatch(word))]
    if not len(found) == len(words) == 3:
        raise InputError(f"{text!r:.60} is not a range; {HOW}")
    unit, *others = {match[2] for match in found if match[2]} or {""}
    if others:
        raise InputError(f"{text!r:.60} has more than one unit; write it as 0.1:0.3:0.05mm")
    start, stop, step = (Decimal(match[1]) for match in found)
    if multiplies and (start * stop <= 0 or step <= 1):
        raise InputError(f"{text!r:.60} never arrives; multiply by more than 1, and keep clear of zero")
    if not step:
        raise InputError(f"{text!r:.60} has a step of zero")
    numbers, rising = [start], abs(stop) > abs(start) if multiplies else stop > start
    while len(numbers) <= MOST_CASES:
        if multiplies:
            number = numbers[-1] * step if rising else numbers[-1] / step
        else:
            number = numbers[-1] + (abs(step) if rising else -abs(step))
        if not min(start, stop) <= number <= max(start, stop):
            break
        numbers.append(number)
    if len(numbers) == 1 and start != stop:
        raise InputError(f"{text!r:.60} steps past its stop at once; {HOW}")
    kind = int if all(number == int(number) for number in numbers) else float
    return [f"{kind(number)} {unit}" if unit else kind(number) for number in numbers]


def measured(value: Any) -> Measure:
    if isinstance(value, str):
        with suppress(InputError):
            _, unit = split_quantity(value, "")
            for dimension in DIMENSIONS:
                with suppress(InputError):
                    if abs(number := dimension.parse(value)) <= LARGEST:
                        return Measure(number, unit, dimension.parse(f"1 {unit}"))
        return Measure(readable(value))
    if value is None or isinstance(value, bool | int | float):
        return Measure(value)
    return Measure(value.name if isinstance(value, Material) else json.dumps(value, default=str))


def is_number(cell: object) -> bool:
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def readable(text: str) -> str:
    """The bytes of a file's name that are not UTF-8 are spelled out, so that two names stay apart."""
    return re.sub("[\udc80-\udcff]", lambda found: f"\\x{ord(found[0]) - 0xDC00:02x}", text)
