"""Reads a DXF file as the loose lines of a crease pattern."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from creaselab.formats.line_kinds import (
    IGNORED,
    STANDARD_COLOURS,
    Colour,
    LineMap,
    hex_colour,
    letter_of_colour,
    letter_of_name,
)
from creaselab.formats.readers.curves import flatten_curves
from creaselab.formats.readers.dxf.outlines import NO_LINES, NO_PIECES
from creaselab.formats.readers.dxf.scene import Look, Scene, Shape
from creaselab.formats.readers.imported import Imported
from creaselab.formats.readers.limits import MAX_SEGMENTS, check_count
from creaselab.formats.readers.meaning import GUIDE, Meaning, report_guesses, shade_of, signed_angles
from creaselab.formats.readers.monochrome import read_monochrome
from creaselab.formats.readers.text import quoted
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.drawing import Drawing, Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.repairs import LINE_NAMES

MAX_COORDINATE = 1e15
# By $INSUNITS: inch, foot, mm, cm, m, thousandth of an inch, yard, nm, um and dm.
METRES_PER_UNIT = {
    "1": 0.0254,
    "2": 0.3048,
    "4": 1e-3,
    "5": 1e-2,
    "6": 1.0,
    "9": 2.54e-5,
    "10": 0.9144,
    "12": 1e-9,
    "13": 1e-6,
    "14": 0.1,
}
# Whole layer names that only drawings for machines have. ORIPA's auxiliary lines are on "noname".
_LAYERS = {
    "B": r"body|holes?|contours?|perimeter|profile",
    GUIDE: r"noname|(aux|auxiliary|guides?|construction)[ _-]?(lines?)?",
    IGNORED: r"annotations?|defpoints|dim|dimensions?|frame|labels?|notes?|text",
}
_NEGLIGIBLE = 1e-40


def read_dxf(data: bytes, line_map: Mapping[str, str] | None = None) -> Imported:
    """The model space seen from above. `line_map` overrides the guess for layers, blocks and colours."""
    overrides = LineMap.parse(line_map or {})
    scene = Scene(data)
    by_look = _find_meanings(list(dict.fromkeys(shape.look for shape in scene.shapes)), overrides)
    unused = overrides.unused({key for look in by_look for key in _keys(look)})
    repairs = [Repair("map", f"No line has the colour or layer {entry!r} of the map.") for entry in unused]
    repairs += scene.repairs
    shapes, guides = [], []
    for shape in scene.shapes:
        meaning = by_look[shape.look]
        if meaning.letter == GUIDE:
            guides.append(shape)
        elif meaning.letter == IGNORED:
            repairs.append(Repair("dropped", meaning.note, place=shape.place))
        else:
            shapes.append(shape)
    segments, owners = _segments(shapes)
    if not len(segments):
        cause = f" ({repairs[0].place or 'the map'}: {repairs[0].message})" if repairs else ""
        raise InputError(f"the drawing has no lines for a border or a crease{cause}")

    meanings, borders = read_monochrome([by_look[shape.look] for shape in shapes], segments, owners)
    letters = np.where(borders, "B", np.array([meaning.letter for meaning in meanings])[owners])
    angles = signed_angles(letters, np.array([meaning.angle for meaning in meanings])[owners])
    guesses = report_guesses(
        [(meanings[i].note, shapes[i].place) for i in np.unique(owners) if meanings[i].note]
    )
    return Imported(
        Drawing(segments, letters, angles, [shapes[owner].place for owner in owners.tolist()]),
        (*guesses, *repairs),
        METRES_PER_UNIT.get(scene.header.get("$INSUNITS", "")),
        _credit(scene, "TITLE"),
        _credit(scene, "AUTHOR"),
        guides=_segments(guides)[0],
    )


def _keys(look: Look) -> list[Colour | str]:
    return [look.layer.casefold(), *(name.casefold() for name in look.blocks), look.colour]


def _find_meanings(looks: list[Look], line_map: LineMap) -> dict[Look, Meaning]:
    meanings = {look: _meaning(look, line_map) for look in looks}
    if any(meaning.letter == "B" for meaning in meanings.values()):
        return meanings
    # Cutters, ORIPA and Oriedita call the outline a cut.
    return {
        look: replace(meaning, letter="B")
        if meaning.letter == "C" and not line_map.find(_keys(look))
        else meaning
        for look, meaning in meanings.items()
    }


def _meaning(look: Look, line_map: LineMap) -> Meaning:
    if kind := line_map.find(_keys(look)):
        note = "" if kind.letter else "An entity was left out, as the map asks."
        return Meaning(kind.letter, math.pi if kind.angle is None else kind.angle, note)
    for letter, names in _LAYERS.items():
        if re.fullmatch(names, look.layer, re.IGNORECASE):
            return Meaning(
                letter, note="" if letter else f"A line on the layer {quoted(look.layer)} was left out."
            )
    if named := letter_of_name(look.layer):
        return Meaning(named, math.pi)
    letter = letter_of_colour(look.colour) or "B"
    note = f"The colour {hex_colour(look.colour)} was read as {LINE_NAMES[letter]}"
    return Meaning(
        letter, math.pi, "" if look.colour in STANDARD_COLOURS else note, shade_of(look.colour, look.dashes)
    )


def _segments(shapes: list[Shape]) -> tuple[Floats, Ints]:
    """The shapes as straight segments, in the file's order, and the shape of each."""
    parts = []
    for column, nothing in enumerate((NO_LINES, NO_PIECES)):
        arrays = [shape.outline[column] for shape in shapes]
        points = np.concatenate([nothing, *arrays])
        owners = np.repeat(np.arange(len(shapes)), np.array([len(each) for each in arrays], np.intp))
        if len(wild := owners[~(np.abs(points) <= MAX_COORDINATE).all(axis=(1, 2))]):
            raise InputError(f"{shapes[wild[0]].place}: a coordinate is beyond {MAX_COORDINATE:g}")
        parts.append((np.where(np.abs(points) < _NEGLIGIBLE, 0.0, points), owners))
    (lines, line_owners), (pieces, piece_owners) = parts
    chords, chord_owners = flatten_curves(pieces, piece_owners, lines)
    owners = np.concatenate([line_owners, chord_owners])
    check_count(len(owners), MAX_SEGMENTS, "segments")
    order = np.argsort(owners, kind="stable")
    return np.concatenate([lines, chords])[order], owners[order]


def _credit(scene: Scene, name: str) -> str:
    """From the drawing's properties, or from a comment such as "Title: Crane"."""
    commented = (
        text.partition(":")[2].strip() for text in scene.comments if text.upper().startswith(f"{name}:")
    )
    stated = scene.header.get(f"${name}") or scene.header.get(name) or next(commented, "")
    return stated.replace("^ ", "^")  # A caret alone would begin a control character.
