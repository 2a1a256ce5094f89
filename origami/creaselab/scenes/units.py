"""Quantities as people write them, such as "2 mm" and "4 GPa"."""

from __future__ import annotations

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from creaselab.design import METRES_PER_UNIT
from creaselab_mesh.errors import InputError

SLIP = 0.8
"""How alike two words are, if one is a slip for the other."""
_QUANTITY = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*([^\d\s.,].*?)?\s*", re.DOTALL)
_SPELLINGS = str.maketrans(
    {"\N{GREEK SMALL LETTER MU}": "u", "\N{MINUS SIGN}": "-", "\N{DEGREE SIGN}": "deg"}
    | dict.fromkeys(" *^\N{MIDDLE DOT}\N{DOT OPERATOR}")
)


@dataclass(frozen=True)
class Dimension:
    noun: str
    units: Mapping[str, float]
    """Each unit's size, in those of a bare number. The usual ones come first."""

    def parse(self, text: str) -> float:
        number, unit = split_quantity(text, f"{self.noun}, such as '2 {next(iter(self.units))}'")
        if not unit:
            return number
        for name, size in self.units.items():
            if _plain(name) == _plain(unit):
                # Rounding gives back the 0.009 that 9 times 0.001 misses.
                return float(f"{number * size:.15g}")
        other = next((each.noun for each in DIMENSIONS if _plain(unit) in map(_plain, each.units)), None)
        cause = f"{text!r:.40} is {other}" if other else f"there is no unit {unit!r:.40}"
        raise InputError(f"{cause}, and {self.noun} is needed; {advice(unit, self.units)}")


def split_quantity(text: str, expected: str) -> tuple[float, str]:
    found = _QUANTITY.fullmatch(unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-"))
    if not found:
        hint = (
            "; write decimals with a point, and no other separators" if re.search(r"\d[, ]\d", text) else ""
        )
        raise InputError(f"expected {expected}, not {text!r:.40}{hint}")
    return float(found[1]), found[2] or ""


def advice(word: str, choices: Iterable[str]) -> str:
    """Names the nearest of the choices, and the others too unless the word is plainly a slip."""
    names = list(choices)
    typed = word[:100].lower()
    likeness = [
        max(difflib.SequenceMatcher(None, typed, name).ratio(), SLIP * (len(typed) > 2 and typed in name))
        for name in map(str.lower, names)
    ]
    nearest = names[likeness.index(max(likeness))]
    if max(likeness) >= SLIP or len(names) == 1:
        return f"did you mean {nearest!r}?"
    return f"the nearest is {nearest!r}, of {', '.join(names)}"


def _plain(unit: str) -> str:
    return unit.translate(_SPELLINGS)


def _per(above: Mapping[str, float], below: Mapping[str, float], power: int = 1) -> dict[str, float]:
    raised = f"^{power}" if power > 1 else ""
    return {f"{a}/{b}{raised}": above[a] / below[b] ** power for a in above for b in below}


_POUND_FORCE = 4.4482216152605
_METRIC = {"m": 1.0, "cm": 1e-2, "mm": 1e-3}
_NEWTONS = {"N": 1.0, "mN": 1e-3, "kN": 1e3}
_MASSES = {"kg": 1.0, "g": 1e-3}

LENGTH = Dimension("a length", {**METRES_PER_UNIT, "ft": 0.3048})
ANGLE = Dimension("an angle", {"deg": 1.0, "rad": math.degrees(1), "degrees": 1.0})
TIME = Dimension("a time", {"s": 1.0, "ms": 1e-3, "us": 1e-6, "min": 60.0})
RATE = Dimension("a rate", {"/s": 1.0, "Hz": 1.0})
SHARE = Dimension("a share", {"%": 0.01})
FORCE = Dimension("a force", {**_NEWTONS, "uN": 1e-6, "gf": 9.80665e-3, "kgf": 9.80665, "lbf": _POUND_FORCE})
FORCE_PER_LENGTH = Dimension(
    "a force per length", {**_per(_NEWTONS, _METRIC), "lbf/in": _POUND_FORCE / 0.0254}
)
PRESSURE = Dimension(
    "a pressure",
    {"Pa": 1.0, "kPa": 1e3, "MPa": 1e6, "GPa": 1e9, "psi": _POUND_FORCE / 0.0254**2, "bar": 1e5}
    | _per({"N": 1.0}, _METRIC, 2),
)
CREASE_STIFFNESS = Dimension(
    "a moment per length and angle",
    {"N m/m/rad": 1.0, "mN m/m/rad": 1e-3, "N mm/mm/rad": 1.0, "N/rad": 1.0, "mN/rad": 1e-3}
    | {"N m/m/deg": math.degrees(1)},
)
RIGIDITY = Dimension(
    "a bending stiffness", {"N m": 1.0, "mN m": 1e-3, "uN m": 1e-6, "gf cm^2/cm": 9.80665e-5}
)
GRAMMAGE = Dimension("a mass per area", {"g/m^2": 1e-3, "gsm": 1e-3, "kg/m^2": 1.0, "oz/yd^2": 0.03390574748})
DENSITY = Dimension("a density", _per(_MASSES, _METRIC, 3))
SPEED = Dimension("a speed", {**_per(_METRIC, {"s": 1.0}), "km/h": 1 / 3.6})
ACCELERATION = Dimension("an acceleration", {**_per(_METRIC, {"s": 1.0}, 2), "g": 9.80665})

DIMENSIONS = [each for each in list(globals().values()) if isinstance(each, Dimension)]
