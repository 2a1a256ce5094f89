"""Collects what a DXF file shows in its model space, with every block put in its place."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from ezdxf.colors import aci2rgb, int2rgb
from ezdxf.lldxf.encoding import decode_dxf_unicode

from creaselab.formats.line_kinds import DXF_ANGLE_CODE, DXF_APPLICATION, Colour, letter_of_dashes
from creaselab.formats.readers.dxf.outlines import (
    MESH,
    SHAPES,
    Outline,
    blamed_on,
    is_tilted,
    load_entity,
    outline_of,
)
from creaselab.formats.readers.dxf.records import COMMENT, DRAWN_SECTIONS, Record, read_records
from creaselab.formats.readers.limits import (
    MAX_CURVE_PIECES,
    MAX_ELEMENTS,
    MAX_NESTING,
    MAX_SEGMENTS,
    check_count,
)
from creaselab.formats.readers.text import parse_coordinate, quoted, text_of
from creaselab_mesh.arrays import Floats
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError

BLACK = (0, 0, 0)
# Colour numbers. The foreground is white on a screen and black on paper.
_BY_BLOCK, _FOREGROUND, _BY_LAYER = 0, 7, 256
_FROZEN, _EXTERNAL = 1, 4
_APPLICATION = 1001
_SILENT = frozenset({"SECTION", "SEQEND", "VIEWPORT", "ATTDEF"})
_LINE_TYPE_WORDS = {"M": "DASH_?DOT|DIVIDE|BORDER|CENTER|PHANTOM", "V": "DASH|HIDDEN"}


class Look(NamedTuple):
    """All that can tell which crease an entity stands for."""

    layer: str = "0"
    colour: Colour = BLACK
    dashes: str | None = None
    """The letter that the line type suggests."""
    blocks: tuple[str, ...] = ()
    """Innermost first."""
    angle: float = math.pi
    """The size of the fold angle in radians."""


class Shape(NamedTuple):
    outline: Outline
    look: Look
    place: str
    tilted: bool
    """Whether it rises out of the plane in which it is read."""


class _Entity(NamedTuple):
    record: Record
    outline: Outline | None
    angle: float = math.pi
    tilted: bool = False


@dataclass
class _Block:
    name: str = ""
    base: tuple[float, float] = (0.0, 0.0)
    external: bool = False
    entities: list[_Entity] = field(default_factory=list)


class Scene:
    def __init__(self, data: bytes) -> None:
        self.shapes: list[Shape] = []
        self.repairs: dict[Repair, None] = {}
        self.header: dict[str, str] = {}
        """The drawing's variables and custom properties, by name in upper case."""
        self.comments: list[str] = []
        self._layers: dict[str, tuple[Look, bool]] = {}
        self._dashes: dict[str, str | None] = {}
        self._blocks: dict[str, _Block] = {}
        model = _Block()
        with np.errstate(all="ignore"):  # Whatever overflows is refused later, with its place.
            self._collect(read_records(data), model)
            self._measure(model, {}, [])
            self._draw(model, None, Look(), "")

    def _collect(self, records: Iterator[Record], model: _Block) -> None:
        block, polyline = _Block(), None
        vertices: list[Record] = []
        lines = pieces = 0
        for record in records:
            if record.kind == "COMMENT":
                self.comments.append(_text(record.value(COMMENT)))
                continue
            if record.kind == "VERTEX" and polyline:
                vertices.append(record)
                continue
            drawn = [polyline] if polyline else []
            polyline = record if record.kind == "POLYLINE" and record.section in DRAWN_SECTIONS else None
            if record.section in DRAWN_SECTIONS and record.kind not in (
                "POLYLINE",
                "BLOCK",
                "ENDBLK",
            ):
                drawn += [] if record.kind in _SILENT else [record]
            for each in drawn:
                entity = _entity_of(each, vertices)
                (model if each.section == "ENTITIES" else block).entities.append(entity)
                if entity.outline:
                    lines, pieces = lines + len(entity.outline.lines), pieces + len(entity.outline.pieces)
                    _check_size((0, lines, pieces))
            vertices = []
            if record.kind == "BLOCK" and record.section == "BLOCKS":
                base = record.value(10, 0.0), record.value(20, 0.0)
                block = _Block(_text(record.value(2)), base, bool(record.value(70, 0) & _EXTERNAL))
                self._blocks[block.name.casefold()] = block
            elif record.section == "HEADER":
                self._read_header(record)
            elif record.section == "TABLES":
                self._read_table_entry(record)

    def _read_header(self, record: Record) -> None:
        name = custom = ""
        for code, value in record.tags:
            if code == 9:
                name = _text(value).upper()
            elif name == "$CUSTOMPROPERTYTAG":
                custom = _text(value).upper()
            else:
                self.header.setdefault(custom if name == "$CUSTOMPROPERTY" else name, _text(value))

    def _read_table_entry(self, record: Record) -> None:
        def number(value: Any) -> float:
            return parse_coordinate(str(value), record.place)

        name = _text(record.value(2))
        if record.kind == "LTYPE":
            lengths = [abs(number(tag.value)) for tag in record.tags if tag.code == 49]
            self._dashes[name.upper()] = letter_of_dashes(lengths) if len(lengths) > 1 else None
        elif record.kind == "LAYER":
            index, exact = int(number(record.value(62, _FOREGROUND))), record.value(420)
            colour = _colour_of(abs(index), None if exact is None else int(number(exact)))
            shown = index >= 0 and not int(number(record.value(70, 0))) & _FROZEN
            self._layers[name.casefold()] = Look(name, colour, self._dashes_of(_text(record.value(6)))), shown

    def _dashes_of(self, line_type: str) -> str | None:
        name = line_type.upper()
        if name not in self._dashes:
            fitting = (letter for letter, words in _LINE_TYPE_WORDS.items() if re.search(words, name))
            self._dashes[name] = next(fitting, None)
        return self._dashes[name]

    def _block_of(self, record: Record) -> _Block | None:
        block = self._blocks.get(_text(record.value(2)).casefold())
        return block if block and not block.external else None

    def _measure(
        self, block: _Block, known: dict[str, tuple[int, ...]], around: list[str]
    ) -> tuple[int, ...]:
        """Entities, lines, pieces and depth with every block expanded, found without expanding any."""
        size, depth = [0, 0, 0], 0
        for record, outline, *_ in block.entities:
            more = [1, len(outline.lines), len(outline.pieces)] if outline else [1, 0, 0]
            if record.kind == "INSERT" and (inner := self._block_of(record)):
                if inner.name in around:
                    raise InputError(f"{record.place}: the block {quoted(inner.name)} contains itself")
                if len(around) < MAX_NESTING and inner.name not in known:
                    known[inner.name] = self._measure(inner, known, [*around, inner.name])
                *counts, below = known.get(inner.name, (0, 0, 0, 0))
                depth = max(depth, below + 1)
                copies = max(record.value(70, 1), 1) * max(record.value(71, 1), 1)
                more = [copies * (own + count) for own, count in zip(more, counts, strict=True)]
            size = [sum(pair) for pair in zip(size, more, strict=True)]
            try:
                check_count(depth + len(around), MAX_NESTING, "levels of blocks")
                _check_size(tuple(size))
            except InputError as error:
                raise InputError(f"{record.place}: with all copies, {error}") from None
        return *size, depth

    def _draw(self, block: _Block, matrix: Floats | None, outer: Look, copied: str) -> None:
        """`matrix` (3, 2) holds the block's axes and origin."""
        for record, outline, angle, tilted in block.entities:
            look, place = self._look_of(record, outer), f"{record.place}, {record.kind[:20]}{copied}"
            if reason := self._why_hidden(record, look):
                self._drop(reason, place)
            elif outline:
                if matrix is not None:
                    outline = Outline(*(part @ matrix[:2] + matrix[2] for part in outline))
                self.shapes.append(Shape(outline, look._replace(angle=angle), place, tilted))
            elif record.kind != "INSERT":
                self._drop("An entity that is no line or curve was left out.", place)
            elif inner := self._block_of(record):
                look = look._replace(blocks=(inner.name, *look.blocks))
                for own in _placements(record, inner.base):
                    if matrix is not None:
                        own = own @ matrix[:2] + np.outer((0, 0, 1), matrix[2])
                    self._draw(inner, own, look, copied or f", copied at {record.place}")
            else:
                self._drop(f"The block {quoted(_text(record.value(2)))} is not in this file.", place)

    def _drop(self, reason: str, place: str) -> None:
        self.repairs[Repair("dropped", reason, place=place)] = None

    def _why_hidden(self, record: Record, look: Look) -> str:
        if not self._layers.get(look.layer.casefold(), (look, True))[1]:
            return f"An entity on the hidden layer {quoted(look.layer)} was left out."
        if record.value(67):
            return "An entity in paper space was left out."
        return "An invisible entity was left out." if record.value(60) else ""

    def _look_of(self, record: Record, outer: Look) -> Look:
        name = _text(record.value(8)) or "0"
        name = outer.layer if name == "0" else name  # In a block, layer 0 stands for that of the INSERT.
        layer = self._layers.get(name.casefold(), (Look(), True))[0]
        index, exact = record.value(62, _BY_LAYER), record.value(420)
        inherited = {_BY_LAYER: layer.colour, _BY_BLOCK: outer.colour}
        colour = inherited[index] if exact is None and index in inherited else _colour_of(index, exact)
        line_type = _text(record.value(6)).upper() or "BYLAYER"
        dashes = {"BYLAYER": layer.dashes, "BYBLOCK": outer.dashes}.get(line_type, self._dashes_of(line_type))
        return Look(name, colour, dashes, outer.blocks)


def _entity_of(record: Record, vertices: list[Record]) -> _Entity:
    if record.kind == "INSERT":
        return _Entity(record, None)
    outline = None
    if record.kind in SHAPES and not (record.kind == "POLYLINE" and record.value(70, 0) & MESH):
        with blamed_on(record):
            outline = outline_of(record, vertices)
    looks = [tag for tag in record.tags if tag.code in (6, 8, 60, 62, 67, 420)]
    tilted = outline is not None and is_tilted(record, vertices)
    return _Entity(record._replace(tags=looks), outline, _fold_angle(record), tilted)


def _fold_angle(record: Record) -> float:
    for (code, name), (next_code, degrees) in pairwise(record.tags):
        if (code, next_code) == (_APPLICATION, DXF_ANGLE_CODE) and _text(name).upper() == DXF_APPLICATION:
            if not 0 <= degrees <= 180:
                raise InputError(f"{record.place}: a fold angle of {degrees:g} is not from 0 to 180 degrees")
            return math.radians(degrees)
    return math.pi


def _placements(record: Record, base: tuple[float, float]) -> list[Floats]:
    """(3, 2) for each copy that an INSERT makes."""
    with blamed_on(record):
        insert = load_entity(record)
        copies = insert.multi_insert() if insert.mcount > 1 else [insert]
        matrices = [np.array(list(copy.matrix44().rows()))[[0, 1, 3], :2] for copy in copies]
    return [matrix - np.outer((0, 0, 1), base @ matrix[:2]) for matrix in matrices]


def _check_size(size: tuple[int, ...]) -> None:
    check_count(size[0], MAX_ELEMENTS, "entities")
    check_count(size[1], MAX_SEGMENTS, "segments")
    check_count(size[2], MAX_CURVE_PIECES, "pieces of curves")


def _colour_of(index: int, exact: int | None) -> Colour:
    if exact is None and not 0 < index < _BY_LAYER:
        return BLACK
    red, green, blue = aci2rgb(index) if exact is None else int2rgb(exact)
    return BLACK if min(red, green, blue) == 255 else (red, green, blue)


def _text(value: Any) -> str:
    text = "" if value is None else str(value).strip()
    if "\\U+" not in text:
        return text
    try:
        # Characters beyond the basic plane are spelled as two halves.
        return decode_dxf_unicode(text).encode("utf-16", "surrogatepass").decode("utf-16")
    except ValueError:
        return text_of(text)
