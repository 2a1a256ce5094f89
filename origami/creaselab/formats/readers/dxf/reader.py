"""Reads a DXF file as the loose lines of a crease pattern."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import shapely

from creaselab.formats.line_kinds import (
    IGNORED,
    LETTER_NAMES,
    STANDARD_COLOURS,
    Colour,
    LineMap,
    hex_colour,
    is_grey,
    letter_of_colour,
    letter_of_name,
)
from creaselab.formats.readers.curves import REACH
from creaselab.formats.readers.dashes import TOUCHING
from creaselab.formats.readers.dxf.outlines import NO_LINES, NO_PIECES
from creaselab.formats.readers.dxf.scene import Look, Scene, Shape
from creaselab.formats.readers.imported import Imported
from creaselab.formats.readers.inks import Ink, inks_of
from creaselab.formats.readers.meaning import Meaning, shade_of
from creaselab.formats.readers.strokes import drawing_of, straight_segments
from creaselab.formats.readers.text import quoted
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import distinct_points
from creaselab_mesh.pen import GUIDE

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
    "B": r"body|holes?|contours?|perimeter|profile|cut[ _-]?(inside|outside|outline)",
    "U": r"(score|perforate)[ _-]hinges?",
    GUIDE: r"noname",
    IGNORED: r"annotations?|defpoints|dim|dimensions?|frame|labels?|notes?|text",
}
_FOLD_LAYER = re.compile(r"(fold|crease|score|bend|hinge)s?[ _-]?(lines?)?", re.IGNORECASE)
_LARGEST_LIKELY_SHEET = 10.0  # Metres, the unit that some libraries state when they are given none.
_NEGLIGIBLE = 1e-40
_LARGEST_LETTER = 0.02  # Of the drawing's size.


def read_dxf(data: bytes, line_map: Mapping[str, str] | None = None) -> Imported:
    """The model space seen from above. `line_map` overrides the guess for layers, blocks and colours."""
    overrides = LineMap.parse(line_map or {})
    scene = Scene(data)
    by_look = _find_meanings(list(dict.fromkeys(shape.look for shape in scene.shapes)), overrides)
    with np.errstate(all="ignore"):  # Whatever overflows is refused below, with its place.
        by_look |= _coloured_outline(scene.shapes, by_look, overrides)
    repairs = [*overrides.unused({key for look in by_look for key in _keys(look)}), *scene.repairs]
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

    unnamed = {
        look: meaning.letter in "MV" and not _is_named(look, overrides) for look, meaning in by_look.items()
    }
    lettering = _find_lettering(segments, owners, np.array([unnamed[shape.look] for shape in shapes]))
    for index in np.flatnonzero(lettering).tolist():
        repairs.append(
            Repair(
                "dropped",
                "A tiny figure, such as an engraved number, was left out.",
                place=shapes[index].place,
            )
        )
    segments, owners = segments[~lettering[owners]], owners[~lettering[owners]]

    meanings = [by_look[shape.look] for shape in shapes]
    drawing, guesses = drawing_of(meanings, [shape.place for shape in shapes], segments, owners)
    unit = METRES_PER_UNIT.get(scene.header.get("$INSUNITS", ""))
    if unit and (side := unit * np.ptp(segments, axis=(0, 1)).max()) > _LARGEST_LIKELY_SHEET:
        message = f"The file's unit makes the drawing {side:.4g} m long; if that is wrong, give the size."
        repairs.append(Repair("unit", message, place="$INSUNITS"))

    def inks() -> tuple[Ink, ...]:
        unread = [shape for shape in scene.shapes if by_look[shape.look].letter in (GUIDE, IGNORED)]
        looks = [shape.look for shape in (*shapes, *unread)]
        keys = [(look.colour, look.layer) for look in looks]
        return inks_of(keys, [by_look[look] for look in looks], owners, drawing.assignments)

    return Imported(
        drawing,
        (*guesses, *repairs, *_tilt_notes(shapes, segments)),
        unit,
        _credit(scene, "TITLE"),
        _credit(scene, "AUTHOR"),
        guides=_segments(guides)[0],
        inks=inks,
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


def _coloured_outline(
    shapes: list[Shape], meanings: dict[Look, Meaning], line_map: LineMap
) -> dict[Look, Meaning]:
    """Workshops cut in red or blue. A colour whose loops go round all else is the border."""
    drawn = [shape for shape in shapes if meanings[shape.look].letter not in (GUIDE, IGNORED)]
    points: dict[Colour, list[Floats]] = {}
    for shape in drawn:
        points.setdefault(shape.look.colour, []).extend((shape.outline.lines, shape.outline.pieces[:, ::3]))
    ends = {
        colour: found
        for colour, parts in points.items()
        if len(found := np.concatenate(parts).reshape(-1, 2))
    }
    if len(ends) < 2:
        return {}
    boxes = {colour: np.array([found.min(axis=0), found.max(axis=0)]) for colour, found in ends.items()}
    corners = np.concatenate(list(boxes.values()))
    whole, slack = np.array([corners.min(axis=0), corners.max(axis=0)]), REACH * np.ptp(corners, axis=0).max()
    around = [colour for colour, box in boxes.items() if np.abs(box - whole).max() <= slack]
    closed = [colour for colour in around if _is_closed(ends[colour])]
    bordered = any(meanings[shape.look].letter == "B" and _is_named(shape.look, line_map) for shape in drawn)
    # Black lines that reach as far are a border too, if only a roughly drawn one.
    if len(closed) != 1 or bordered or any(letter_of_colour(colour) == "B" for colour in around):
        return {}
    note = f"The colour {hex_colour(closed[0])} goes round the drawing, and was read as border"
    return {
        look: Meaning("B", note=note)
        for look, meaning in meanings.items()
        if look.colour == closed[0] and meaning.letter != "B" and not _is_named(look, line_map)
    }


def _is_closed(ends: Floats) -> bool:
    return bool(np.bincount(distinct_points(ends)[1]).min() > 1)


def _is_named(look: Look, line_map: LineMap) -> bool:
    return bool(line_map.find(_keys(look)) or _letter_of_layer(look.layer) is not None)


def _letter_of_layer(layer: str) -> str | None:
    layer = re.split(r"\$|::|\|", layer)[-1]  # A sublayer's name follows that of its parent.
    fitting = (letter for letter, names in _LAYERS.items() if re.fullmatch(names, layer, re.IGNORECASE))
    return next(fitting, letter_of_name(layer))


def _meaning(look: Look, line_map: LineMap) -> Meaning:
    if kind := line_map.find(_keys(look)):
        note = "" if kind.letter else "An entity was left out, as the map asks."
        return Meaning(kind.letter, look.angle if kind.angle is None else kind.angle, note)
    if (named := _letter_of_layer(look.layer)) is not None:
        return Meaning(
            named, look.angle, "" if named else f"A line on the layer {quoted(look.layer)} was left out."
        )
    letter = letter_of_colour(look.colour) or "B"
    if letter not in ("M", "V") and not is_grey(look.colour) and _FOLD_LAYER.fullmatch(look.layer):
        return Meaning(
            "U", note=f"The layer {quoted(look.layer)} says no direction, and was read as free hinge"
        )
    note = f"The colour {hex_colour(look.colour)} was read as {LETTER_NAMES[letter]}"
    return Meaning(
        letter,
        look.angle,
        "" if look.colour in STANDARD_COLOURS else note,
        shade_of(look.colour, look.dashes),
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
    return straight_segments(*parts[0], *parts[1])


def _tilt_notes(shapes: list[Shape], segments: Floats) -> list[Repair]:
    places = [shape.place for shape in shapes if shape.tilted]
    if places and np.ptp(segments, axis=(0, 1)).min() <= REACH * np.ptp(segments, axis=(0, 1)).max():
        raise InputError(f"{places[0]}: the drawing stands upright; turn it into the XY plane")
    message = "A line rises out of the XY plane; it was read as it looks from above."
    return [Repair("guess", message, place=place) for place in places]


def _find_lettering(segments: Floats, owners: Ints, candidates: Bools) -> Bools:
    """The tiny polylines among the candidates that touch no larger shape. No crease could fold so."""
    low, high = np.full((len(candidates), 2), np.inf), np.full((len(candidates), 2), -np.inf)
    np.minimum.at(low, owners, segments.min(axis=1))
    np.maximum.at(high, owners, segments.max(axis=1))
    size = np.ptp(segments, axis=(0, 1)).max()
    tiny = candidates & (np.bincount(owners, minlength=len(low)) > 2)
    tiny &= (high - low).max(axis=1) < _LARGEST_LETTER * size
    if tiny.any():
        lines, own = np.asarray(shapely.linestrings(segments)), tiny[owners]
        touching = shapely.STRtree(lines[~own]).query(lines[own], "dwithin", TOUCHING * size)[0]
        tiny[owners[own][touching]] = False
    # A fine tessellation may consist of nothing else.
    lettering: Bools = tiny & (candidates & ~tiny).any()
    return lettering


def _credit(scene: Scene, name: str) -> str:
    """From the drawing's properties, or from a comment such as "Title: Crane"."""
    commented = (
        text.partition(":")[2].strip() for text in scene.comments if text.upper().startswith(f"{name}:")
    )
    stated = scene.header.get(f"${name}") or scene.header.get(name) or next(commented, "")
    return stated.replace("^ ", "^")  # A caret alone would begin a control character.
