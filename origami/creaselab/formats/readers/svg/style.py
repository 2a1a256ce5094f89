"""What an element inherits: its paint, opacity, visibility and crease attributes."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from creaselab.formats.line_kinds import Colour, letter_of_dashes, letter_of_name, parse_colour
from creaselab.formats.readers.safe_xml import Node
from creaselab.formats.readers.svg.cascade import Cascade, without_profile
from creaselab.formats.readers.svg.syntax import parse_length, parse_number, parse_opacity, split_list
from creaselab.formats.readers.text import quoted
from creaselab_mesh.errors import InputError
from creaselab_mesh.repairs import LINE_NAMES

_URL = re.compile(r"""url\(\s*+["']?+([^"')]*+)["']?+\s*+\)(.*)""", re.IGNORECASE | re.DOTALL)
_VARIABLE = re.compile(r"var\(\s*+(--[\w-]++)\s*+(?:,(.*))?\)", re.IGNORECASE | re.DOTALL)
_MAX_REFERENCE_CHAIN = 8
_LONGEST_PAINT = 300  # Every shape that inherits a paint reads it again.
_NO_VALUE = ("null", "undefined", "nan")  # As scripts write it. Viewers ignore such a property.
_INHERITED = ("", "inherit", "unset")


@dataclass(frozen=True, eq=False)
class Variables:
    """The CSS variables that one element declares, and those that it inherits."""

    own: Mapping[str, str]
    outer: Variables | None

    def get(self, name: str) -> str | None:
        return self.own.get(name) or (self.outer.get(name) if self.outer else None)


class Style(NamedTuple):
    stroke: str = "none"
    color: str = "black"
    stroke_opacity: float = 1.0
    opacity: float = 1.0
    """The product over the element and the groups around it."""
    dashes: str | None = None
    """The letter that the dashes stand for, if there are any."""
    filled: bool = True
    visible: bool = True
    assignment: str | None = None
    """The letter from data-assignment."""
    angle: float | None = None
    """From data-foldAngle, in radians."""
    variables: Variables | None = None


def inherit(parent: Style, declared: Mapping[str, str]) -> Style:
    """The style of an element that declares these properties and data attributes."""
    own = {name: value[:_LONGEST_PAINT] for name, value in declared.items() if name.startswith("--")}
    style = parent._replace(variables=Variables(own, parent.variables)) if own else parent
    for name, written in declared.items():
        value = _substitute(written, style.variables)
        if value.lower() not in _INHERITED:
            try:
                style = _apply(style, name, value)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
    return style


def _substitute(value: str, variables: Variables | None) -> str:
    for _ in range(_MAX_REFERENCE_CHAIN):
        found = _VARIABLE.fullmatch(value)
        if not found:
            break
        value = (variables.get(found[1].lower()) if variables else None) or (found[2] or "").strip()
    return value


def _apply(style: Style, name: str, value: str) -> Style:
    word = value.lower()
    initial = word == "initial"
    match name:
        case "stroke":
            return style._replace(stroke="none" if initial else value[:_LONGEST_PAINT])
        case "color" if word != "currentcolor":
            return style._replace(color="black" if initial else value[:_LONGEST_PAINT])
        case "stroke-opacity" | "opacity" if word in _NO_VALUE:
            pass
        case "stroke-opacity":
            return style._replace(stroke_opacity=1.0 if initial else parse_opacity(value))
        case "opacity" if not initial:
            return style._replace(opacity=style.opacity * parse_opacity(value))
        case "stroke-dasharray":
            # Some scripts write "null" or "undefined" for a solid line, and viewers draw one.
            dashes = [] if word.isalpha() else [parse_length(item, 100) for item in split_list(value)]
            return style._replace(dashes=letter_of_dashes(dashes))
        case "fill":
            return style._replace(filled=word not in ("none", "transparent"))
        case "visibility":
            return style._replace(visible=word not in ("hidden", "collapse"))
        case "data-assignment":
            letter = value.upper() if value.upper() in LINE_NAMES else letter_of_name(value)
            if letter is None:
                raise InputError(f"{quoted(value)} is not one of the letters {', '.join(LINE_NAMES)}")
            return style._replace(assignment=letter)
        case "data-foldangle" if word not in _NO_VALUE:
            if abs(round(degrees := parse_number(value), 6)) > 180:
                raise InputError(f"{quoted(value)} is not between -180 and 180 degrees")
            return style._replace(angle=math.radians(min(max(degrees, -180), 180)))
    return style


class References:
    """Finds the elements and colours that others refer to, within the one file."""

    def __init__(self, root: Node, cascade: Cascade) -> None:
        self._cascade = cascade
        self._by_id = {
            node.attrib["id"]: node
            for node in reversed(list(root.iter()))
            if isinstance(node, Node) and "id" in node.attrib
        }
        self.colour = cache(self._colour)

    def linked(self, node: Node) -> Node | None:
        """The element that an href names."""
        return self._find(node.get("href", node.get(":href", "")))

    def from_url(self, value: str) -> Node | None:
        found = _URL.match(value)
        return self._find(found[1]) if found else None

    def _find(self, address: str) -> Node | None:
        file, _, name = address.strip().partition("#")
        return None if file else self._by_id.get(name)

    def _colour(self, paint: str) -> tuple[Colour, float] | None:
        """A paint's colour and opacity. Inkscape's swatches are gradients of one colour."""
        found = _URL.match(paint)
        if not found:
            return parse_colour(without_profile(paint))
        server = self._find(found[1])
        for _ in range(_MAX_REFERENCE_CHAIN):
            if server is not None and not len(server):
                server = self.linked(server)
        if server is None:
            return parse_colour(found[2])
        stops = [
            self._cascade.declared(stop) for stop in server if isinstance(stop, Node) and stop.tag == "stop"
        ]
        colours = {parse_colour(without_profile(stop.get("stop-color", "black"))) for stop in stops}
        if len(colours) != 1 or (colour := colours.pop()) is None:
            return None
        return colour[0], colour[1] * parse_opacity(stops[0].get("stop-opacity", "1"))
