"""Decides which crease each shape stands for."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import cache

from creaselab.formats.line_kinds import (
    IGNORED,
    LETTER_NAMES,
    STANDARD_COLOURS,
    Colour,
    LineMap,
    hex_colour,
    letter_of_colour,
    letter_of_name,
)
from creaselab.formats.readers.meaning import Meaning, shade_of
from creaselab.formats.readers.svg.scene import Look, Shape
from creaselab.formats.readers.text import quoted
from creaselab_mesh.drawing import Repair
from creaselab_mesh.pen import GUIDE

UNSTROKED = "A shape without a stroke was left out."


def find_meanings(shapes: list[Shape], line_map: LineMap) -> tuple[list[Meaning], list[Repair]]:
    """Each shape's meaning, and the entries of the map that matched nothing."""
    looks = list(dict.fromkeys(shape.look for shape in shapes if shape.look))
    name_letter = cache(letter_of_name)
    names = {look: next((name for name in look.names if name_letter(name)), "") for look in looks}
    inks: defaultdict[str, set[str]] = defaultdict(set)
    for look in looks:
        if look.colour:
            inks[names[look]].add(letter_of_colour(look.colour))
    # Names stand in for strokes only if the style sheet is missing; otherwise those shapes are fills.
    stroked = any(look.stroked for look in looks)
    meanings: dict[Look | None, Meaning] = {}
    for look in looks:
        trusted = len(inks[names[look]]) < 2 and (look.stroked or not stroked)
        meanings[look] = _meaning(look, line_map, names[look] if trusted else "")
    meanings[None] = Meaning(IGNORED)
    unused = line_map.unused({key for look in looks for key in _keys(look)})
    return [meanings[shape.look] for shape in shapes], unused


def _keys(look: Look) -> list[Colour | str]:
    return [*(name.casefold() for name in look.names), *([look.colour] if look.colour else [])]


def _meaning(look: Look, line_map: LineMap, name: str) -> Meaning:
    """`name` is that of a layer or class that names a kind of crease, and whose lines look alike."""
    style = look.style
    angle = math.pi * look.opacity if style.angle is None else abs(style.angle)
    if kind := line_map.find(_keys(look)):
        note = "" if kind.letter else "A shape was left out, as the map asks."
        return Meaning(kind.letter, angle if kind.angle is None else kind.angle, note)
    if stated := style.assignment or (style.angle and ("V" if style.angle > 0 else "M")):
        if look.colour and {stated, letter_of_colour(look.colour)} == {"M", "V"}:
            return _overruled(look.colour, stated, angle, "its data attributes")
        return Meaning(stated, angle)

    named = letter_of_name(name)
    if not look.stroked:
        if named:
            return Meaning(named, angle)
        return Meaning(IGNORED, note=UNSTROKED)
    if look.colour is None:
        letter = named or "U"
        paint = quoted(style.stroke)
        return Meaning(
            letter, angle, f"The stroke {paint} is no plain colour; it was read as {LETTER_NAMES[letter]}"
        )
    letter, ink = letter_of_colour(look.colour), hex_colour(look.colour)
    if not look.opacity and letter not in ("M", "V"):  # A clear mountain or valley is one of no angle.
        return Meaning(IGNORED, note="A transparent shape was left out.")
    if named == letter or (named, letter) == ("C", "B"):  # Cutters call the outline a cut.
        return Meaning(letter, angle)
    if (named, letter) == (GUIDE, "F"):
        return Meaning(GUIDE)
    if named and not (named == "F" and letter in ("M", "V")):  # A layer "flat" may be the unfolded view.
        return _overruled(look.colour, named, angle, f"the name {quoted(name)}")
    if letter == IGNORED:
        return Meaning(IGNORED, note="A white line was left out.")
    note = "" if look.colour in STANDARD_COLOURS else f"The colour {ink} was read as {LETTER_NAMES[letter]}"
    return Meaning(letter, angle, note, shade_of(look.colour, style.dashes))


def _overruled(colour: Colour, letter: str, angle: float, source: str) -> Meaning:
    note = f"The colour {hex_colour(colour)} was read as {LETTER_NAMES[letter]}, going by {source}"
    return Meaning(letter, angle, note)
