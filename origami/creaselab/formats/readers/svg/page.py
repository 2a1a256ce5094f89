"""What the root of an SVG says about the whole drawing: its frame, its real size and its credits."""

from __future__ import annotations

import math
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from creaselab.formats.readers.safe_xml import Node
from creaselab.formats.readers.svg.syntax import (
    METRES_PER_PIXEL,
    REAL_UNITS,
    Affine,
    Box,
    parse_length,
    parse_quantity,
    parse_view_box,
)
from creaselab_mesh.errors import InputError

_DEFAULT_PAGE = (300.0, 150.0)  # As in a browser.


@dataclass(frozen=True)
class Page:
    view: Box
    """In the root's user units."""
    matrix: Affine
    """From those to the drawing's coordinates: the same unit, with y up."""
    metres_per_unit: float | None


def read_page(root: Node) -> Page:
    try:
        (width, real_width), (height, real_height) = (_side(root, name) for name in ("width", "height"))
        if root.get("viewbox", "").strip():
            view = parse_view_box(root.attrib["viewbox"])
        else:
            view = Box(0, 0, width or _DEFAULT_PAGE[0], height or _DEFAULT_PAGE[1])
    except InputError as error:
        raise InputError(f"{root.place}: {error}") from None
    scales = [side / span for side, span in ((width, view.width), (height, view.height)) if side] or [1.0]
    if not all(0 < scale * METRES_PER_PIXEL < math.inf for scale in scales):
        raise InputError(f"{root.place}: the size and the viewBox are out of all proportion")
    aspect = root.get("preserveaspectratio", "").lower()
    if "none" in aspect:
        scale, stretch = scales[0], scales[-1] / scales[0]
    else:
        scale, stretch = max(scales) if "slice" in aspect else min(scales), 1.0
    flip = Affine(d=-stretch, f=stretch * (2 * view.y + view.height))
    return Page(view, flip, scale * METRES_PER_PIXEL if real_width or real_height else None)


def _side(root: Node, name: str) -> tuple[float | None, bool]:
    """The page's width or height in pixels if it is fixed, and whether it is given in a real unit."""
    text = root.get(name, "").strip()
    if text.lower() in ("", "auto"):
        return None, False
    number, unit = parse_quantity(text)
    if number <= 0 or unit in ("%", "vw", "vh", "vmin", "vmax"):
        return None, False
    return parse_length(text, 0), unit in REAL_UNITS


def read_credits(root: Node) -> tuple[str, str]:
    """The title and the author, from `title` and from the Dublin Core terms that Inkscape writes."""

    def first_text(*paths: list[str]) -> str:
        for path in paths:
            found: list[Element] = [root]
            for tag in path:
                found = [child for node in found for child in node if child.tag.lstrip(":") == tag]
            if found and (text := " ".join("".join(found[0].itertext()).split())):
                return text
        return ""

    works = [["metadata", "rdf", "work"], ["metadata", "rdf", "description"], ["metadata"]]
    title = first_text(["title"], *([*work, "title"] for work in works))
    return title, first_text(*([*work, "creator"] for work in works))
