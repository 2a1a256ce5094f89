"""What a line's colour, layer name or dashes say about the crease that it stands for."""

from __future__ import annotations

import colorsys
import math
import re
from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from tinycss2 import color4

from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.pen import GUIDE
from creaselab_mesh.repairs import LINE_NAMES

Colour = tuple[int, int, int]
"""Red, green and blue, each from 0 to 255."""

IGNORED = ""
"""In place of a FOLD letter: the line is no part of the pattern."""

DXF_APPLICATION = "CREASELAB"
"""Under this name, an entity's extended data holds the size of its fold angle in degrees."""
DXF_ANGLE_CODE = 1040

LETTER_NAMES = {**LINE_NAMES, GUIDE: "guide"}

STANDARD_COLOURS: dict[Colour, str] = {
    (0, 0, 0): "B",
    (255, 0, 0): "M",
    (0, 0, 255): "V",
    (255, 255, 0): "F",
    (255, 0, 255): "U",
    (0, 255, 0): "C",
}

# Rabbit Ear's join, and Oriedita's auxiliary line.
_EXACT_COLOURS = {(255, 215, 0): "J", (100, 200, 200): GUIDE}
# Red, orange, yellow, green, cyan, blue, magenta and red again, and the hues in degrees that divide them.
_HUE_LETTERS = "MUFCFVUM"
_HUE_LIMITS = (22, 49, 70, 165, 190, 270, 330)
_GREY_CHROMA = 0.14
_LIGHTEST_BLACK = 0.3
_DARKEST_WHITE = 0.97
_LONGEST_COLOUR = 100

_WORDS = {
    word: letter
    for letter, words in {
        "B": "border borders boundary boundaries outline",
        "M": "mountain mountains",
        "V": "valley valleys",
        "F": "flat facet facets",
        GUIDE: "guide guides auxiliary aux construction",
        "U": "unassigned free",
        "C": "cut cuts slit slits",
        "J": "join joins",
    }.items()
    for word in words.split()
}
_FILLER_WORDS = {
    "score",
    "perforate",
    "fold",
    "folds",
    "line",
    "lines",
    "crease",
    "creases",
    "hinge",
    "hinges",
    "layer",
    "copy",
}


def parse_colour(text: str) -> tuple[Colour, float] | None:
    """A CSS colour and its opacity, or None if the text is not one."""
    try:
        colour = color4.parse_color(text) if len(text) <= _LONGEST_COLOUR else None
        if not isinstance(colour, color4.Color):
            return None
        red, green, blue = (round(255 * min(max(part or 0, 0), 1)) for part in colour.to("srgb").coordinates)
    except (NotImplementedError, ValueError, ArithmeticError):  # Other colour spaces, and absurd numbers.
        return None
    return (red, green, blue), float(colour.alpha)


def hex_colour(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def is_grey(colour: Colour) -> bool:
    """Black and white count as greys."""
    return max(colour) - min(colour) < 255 * _GREY_CHROMA


def letter_of_colour(colour: Colour) -> str:
    """Goes by hue, because palettes vary far more in how light and how pure their red and blue are."""
    if colour in _EXACT_COLOURS:
        return _EXACT_COLOURS[colour]
    if not is_grey(colour):
        return _HUE_LETTERS[bisect(_HUE_LIMITS, 360 * colorsys.rgb_to_hsv(*colour)[0])]
    if max(colour) <= 255 * _LIGHTEST_BLACK:
        return "B"
    return IGNORED if min(colour) >= 255 * _DARKEST_WHITE else "F"


def letter_of_name(name: str) -> str | None:
    """The letter for a name such as "MountainLine" or "V folds 2", but not for "Mountain goat"."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+", name)}
    telling = words - _FILLER_WORDS
    if len(telling) != 1:
        return None
    word: str = telling.pop()
    if word in ("m", "v") and len(words) > 1:
        return word.upper()
    return _WORDS.get(re.sub(r"(line|fold|crease)s?$", "", word)) or _WORDS.get(word)  # As in MOUNTAINLINE.


def letter_of_dashes(dashes: Sequence[float]) -> str | None:
    """As in diagrams: dashes are a valley, and dashes with dots a mountain. None for a solid line."""
    period = [*dashes, *dashes] if len(dashes) % 2 else dashes
    if not any(period[1::2]):
        return None
    return "M" if len(set(period[::2])) > 1 else "V"


@dataclass(frozen=True)
class LineKind:
    letter: str
    """A FOLD letter, or `IGNORED`."""
    angle: float | None = None
    """The size of the fold angle in radians, if it is given."""


@dataclass(frozen=True)
class LineMap:
    """The user's word on what colours and layers mean."""

    kinds: Mapping[Colour | str, LineKind]
    """By colour, and by layer name in lower case."""
    spellings: Mapping[str, tuple[Colour | str, ...]]
    """The keys of `kinds` that each of the user's entries gave."""

    @staticmethod
    def parse(entries: Mapping[str, str]) -> LineMap:
        """From entries such as {"#00aa00": "valley:90", "Notes": "ignore"}."""
        kinds: dict[Colour | str, LineKind] = {}
        spellings = {}
        for key, value in entries.items():
            name, colour = key.strip().casefold(), parse_colour(key)
            spellings[key] = (name, colour[0]) if colour else (name,)
            kinds.update(dict.fromkeys(spellings[key], _parse_kind(key, value)))
        return LineMap(kinds, spellings)

    def find(self, keys: Iterable[Colour | str]) -> LineKind | None:
        """The kind for the first of a line's colour and lower-case layer names that the map holds."""
        return next((self.kinds[key] for key in keys if key in self.kinds), None)

    def unused(self, keys: set[Colour | str]) -> list[Repair]:
        """The entries that match none of a file's colours and names."""
        return [
            Repair("map", f"No line has the colour or layer {entry!r} of the map.")
            for entry, meant in self.spellings.items()
            if keys.isdisjoint(meant)
        ]


def _parse_kind(key: str, value: str) -> LineKind:
    word, colon, degrees = (part.strip() for part in value.partition(":"))
    letter = word.upper() if word.upper() in LINE_NAMES else letter_of_name(word)
    if word.lower() == "ignore":
        letter = IGNORED
    if letter is None:
        raise InputError(
            f"the map reads {key!r} as {value!r}; "
            "use mountain, valley, border, cut, flat, free, join, guide or ignore"
        )
    if not colon:
        return LineKind(letter)
    if letter not in ("M", "V") or not re.fullmatch(r"\d+\.?\d*", degrees) or float(degrees) > 180:
        raise InputError(
            f"the map reads {key!r} as {value!r}; only mountain and valley take an angle, from 0 to 180"
        )
    return LineKind(letter, math.radians(float(degrees)))
