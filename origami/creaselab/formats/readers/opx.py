"""ORIPA's .opx files. They describe Java objects, and are read as plain XML."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from creaselab.formats.readers.imported import Imported, ScreenLines
from creaselab.formats.readers.limits import MAX_ELEMENTS
from creaselab.formats.readers.safe_xml import Node, parse_xml
from creaselab.formats.readers.text import parse_coordinate, text_of
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.pen import GUIDE

LETTERS = {0: GUIDE, 1: "B", 2: "M", 3: "V", 4: "U"}
_ELEMENTS_OF_A_LINE = 12
_ELEMENTS_LEFT_OF_A_LINE = 2
_NOTES = {"reference": "The reference", "memo": "The memo"}


def read_opx(data: bytes) -> Imported:
    lines = ScreenLines()

    def take_line(node: Node) -> bool:
        if node.tag != "object" or not node.get("class", "").lower().endswith("orilineproxy"):
            return False
        place = node.place.removesuffix(", <object>")
        given = {name: "".join(value.itertext()).strip() for name, value in _properties(node)}
        # Java leaves out whatever is zero.
        kind, *ends = (
            parse_coordinate(given.get(name, "0"), f"{place}, {name}")
            for name in ("type", "x0", "y0", "x1", "y1")
        )
        if kind in LETTERS:
            lines.add(LETTERS[int(kind)], ends, place)
        else:
            lines.add_unknown(f"type {kind:g}", ends, place)
        return True

    root = parse_xml(data, take_line, MAX_ELEMENTS * _ELEMENTS_OF_A_LINE // _ELEMENTS_LEFT_OF_A_LINE)
    if root.tag != "java":
        raise InputError(f"{root.place}: this is not an ORIPA file, which begins with <java>")
    texts = {
        name: _string(value) for child in root for name, value in _properties(child) if value.tag == "string"
    }
    for name, what in _NOTES.items():
        if texts.get(name):
            lines.repairs.append(Repair("dropped", f"{what} was left out.", place=name))
    return lines.imported(
        texts.get("title", ""), texts.get("originalauthorname") or texts.get("editorname", "")
    )


def _properties(bean: Element) -> Iterator[tuple[str, Element]]:
    """Names in lower case, and values. Old Java sets a property, and new Java a field that it looks up."""
    for entry in bean:
        if len(entry) and "property" in entry.attrib:
            yield entry.attrib["property"].lower(), entry[0]
        elif len(entry) > 1 and entry.get("method", "").lower() == "getfield" and len(entry[1]):
            yield (entry[0].text or "").strip().lower(), entry[1][-1]


def _string(value: Element) -> str:
    """Java spells what XML can't hold as <char code="#1b"/>."""
    parts = [value.text or ""]
    for child in value:
        try:
            parts.append(chr(int(child.get("code", "").replace("#", "0x"), 0)))
        except (ValueError, OverflowError):
            parts.append(child.text or "")
        parts.append(child.tail or "")
    return text_of("".join(parts).strip())
