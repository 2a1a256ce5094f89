"""Which crease a drawn shape stands for, in the formats that only have colours, layers and dashes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab.formats.line_kinds import Colour, is_grey, letter_of_colour
from creaselab_mesh.arrays import Floats, Letters

# Oriedita's valleys are #a2a2a2. The greys of guide lines (gray, silver, lightgray) lie outside this range.
_VALLEY_GREYS = range(0x90, 0xB1)


@dataclass(frozen=True)
class Meaning:
    letter: str
    angle: float = 0.0
    """The size of the fold angle in radians, should the line be a mountain or a valley."""
    note: str = ""
    """Why the shape is ignored, or what was guessed."""
    shade: str = ""
    """From `shade_of`, if a black or grey stroke was all there was to go by."""


def shade_of(colour: Colour, dashes: str | None) -> str:
    """How a line without colour looks. `dashes` is the letter that its dashes suggest."""
    if not is_grey(colour):
        return ""
    if dashes:
        return "Dashed" if dashes == "V" else "Dash-dotted"
    if letter_of_colour(colour) == "B":
        return "Black"
    return "Grey" if max(colour) in _VALLEY_GREYS else "Guide"


def signed_angles(letters: Letters, sizes: Floats) -> Floats:
    angles: Floats = np.select([letters == "V", letters == "M"], [sizes, -sizes], 0.0)
    return angles
