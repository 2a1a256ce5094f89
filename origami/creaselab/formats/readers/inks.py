"""The colours and layers of a drawing, for someone who is to say what they mean."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from creaselab.formats.line_kinds import Colour, hex_colour
from creaselab.formats.readers.meaning import Meaning
from creaselab_mesh.arrays import Ints, Letters
from creaselab_mesh.pen import GUIDE


@dataclass(frozen=True)
class Ink:
    key: str
    """For a line map: a colour as #rrggbb, or a layer's name."""
    is_layer: bool
    shapes: int
    letters: frozenset[str]
    """What they were read as. Empty if all were left out."""
    is_doubtful: bool
    """Whether it was read as a line that does not fold by itself, for want of a better guess."""


def inks_of(
    looks: Sequence[tuple[Colour | None, str]], meanings: Sequence[Meaning], owners: Ints, letters: Letters
) -> tuple[Ink, ...]:
    """`looks` is each shape's colour and layer, and `owners` and `letters` are by segment.

    Colours come first, and the commonest first. A layer that holds everything is not listed.
    """
    members: defaultdict[tuple[Colour | None, str], list[int]] = defaultdict(list)
    for shape, look in enumerate(looks):
        members[look].append(shape)
    read: defaultdict[tuple[Colour | None, str], set[str]] = defaultdict(set)
    for shape, letter in set(zip(owners.tolist(), letters.tolist(), strict=True)):
        read[looks[shape]].add(letter)
    inks: dict[tuple[bool, str], Ink] = {}
    for (colour, layer), shapes in members.items():
        if colour is None:
            continue
        own = [meanings[shape] for shape in shapes]
        found = frozenset(read[colour, layer] | {GUIDE for each in own if each.letter == GUIDE})
        is_doubtful = any(each.note and each.letter in found & {"U", "F"} for each in own)
        for is_layer, key in ((False, hex_colour(colour)), (True, layer)):
            old = inks.get((is_layer, key), Ink(key, is_layer, 0, frozenset(), False))
            doubt = old.is_doubtful or (is_doubtful and not is_layer)
            inks[is_layer, key] = Ink(key, is_layer, old.shapes + len(shapes), old.letters | found, doubt)
    has_layers = sum(is_layer for is_layer, _ in inks) > 1
    listed = (ink for ink in inks.values() if ink.key and (has_layers or not ink.is_layer))
    return tuple(sorted(listed, key=lambda ink: (ink.is_layer, -ink.shapes)))
