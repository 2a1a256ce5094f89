"""Walks an SVG document as a viewer would, and collects the shapes that it draws."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from creaselab.formats.line_kinds import Colour
from creaselab.formats.readers.limits import MAX_ELEMENTS, MAX_NESTING, MAX_XML_BYTES
from creaselab.formats.readers.safe_xml import Node
from creaselab.formats.readers.svg.cascade import Cascade
from creaselab.formats.readers.svg.outlines import SHAPES, Pen, draw_shape
from creaselab.formats.readers.svg.style import References, Style, inherit
from creaselab.formats.readers.svg.syntax import (
    Affine,
    Box,
    about,
    fit_view_box,
    parse_length,
    parse_origin,
    parse_transform,
    parse_view_box,
)
from creaselab.formats.readers.text import quoted
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError

MAX_COORDINATE = 1e15

_NEGLIGIBLE = 1e-40  # Far below any drawing; the squares of much smaller numbers underflow.
_CONTAINERS = frozenset({"svg", "g", "a", "switch", "use"})
_NEVER_DRAWN = frozenset(
    """animate animatemotion animatetransform clippath color-profile cursor defs desc filter font font-face
    lineargradient marker mask metadata pattern radialgradient script set solidcolor style symbol title
    view""".split()  # noqa: SIM905
)
_NOT_LINES = {"text": "Text", "flowroot": "Text", "image": "A picture", "foreignobject": "Foreign content"}
_CREASE_ATTRIBUTES = ("data-assignment", "data-foldangle")
_ILLUSTRATOR_ESCAPE = re.compile(r"_x([0-9A-F]{2})_")
_MAX_NAMES = 32
_LONGEST_NAME = 200


class Look(NamedTuple):
    """All that can tell which crease a shape stands for."""

    style: Style
    colour: Colour | None
    """None without a stroke, and for a paint that is no plain colour."""
    opacity: float
    names: tuple[str, ...]
    """Its own classes, then the labels, ids and classes of the groups around it, innermost first."""

    @property
    def stroked(self) -> bool:
        return self.style.stroke.lower() != "none"


class Clip(NamedTuple):
    """A clipping path, whose outlines are the shapes numbered from `first` up to `stop`."""

    node: Node
    first: int
    stop: int


class Shape(NamedTuple):
    node: Node
    look: Look | None
    """None for the outline of a clipping path."""
    clips: tuple[Clip, ...]
    place: str


@dataclass(frozen=True)
class Scene:
    """Shapes, and their outlines in the drawing's coordinates."""

    shapes: list[Shape]
    lines: Floats
    """(n, 2, 2)"""
    line_shapes: Ints
    pieces: Floats
    """(m, 4, 2) cubics."""
    piece_shapes: Ints
    repairs: list[Repair]


class _Context(NamedTuple):
    matrix: Affine
    view: Box
    style: Style = Style()
    names: tuple[str, ...] = ()
    clips: tuple[Clip, ...] = ()
    clipping: bool = False
    user: Node | None = None
    """The outermost `use` that this is a copy for."""


class _PlacedError(InputError):
    """An error that already names its element."""


def collect_scene(root: Node, matrix: Affine, view: Box) -> Scene:
    """`matrix` takes the root's user units to the drawing's, and percentages refer to `view`."""
    walker = _Walker(root)
    with np.errstate(all="ignore"):  # Whatever overflows is refused below, with its place.
        walker.visit(root, _Context(matrix, view))
        matrices = np.array(walker.matrices).reshape(-1, 3, 2)
        outlines = []
        for numbers, stops, points in (
            (walker.pen.lines, walker.line_stops, 2),
            (walker.pen.pieces, walker.piece_stops, 4),
        ):
            shapes = np.repeat(np.arange(len(matrices)), np.diff(stops) // (2 * points))
            local = np.array(numbers).reshape(-1, points, 2)
            x_axes, y_axes, origins = (matrices[shapes, None, row] for row in range(3))
            placed = local[..., :1] * x_axes + local[..., 1:] * y_axes + origins
            if len(wild := shapes[~(np.abs(placed) <= MAX_COORDINATE).all(axis=(1, 2))]):
                raise InputError(f"{walker.shapes[wild[0]].place}: a coordinate is beyond {MAX_COORDINATE:g}")
            placed[np.abs(placed) < _NEGLIGIBLE] = 0
            outlines.append((placed, shapes))
    repairs = [*walker.cascade.repairs, *walker.repairs]
    return Scene(walker.shapes, *outlines[0], *outlines[1], repairs)


def _children(node: Node) -> Iterator[Node]:
    return cast("Iterator[Node]", iter(node))


class _Walker:
    def __init__(self, root: Node) -> None:
        self.cascade = Cascade(root)
        self.pen = Pen()
        self.shapes: list[Shape] = []
        self.matrices: list[Affine] = []
        self.line_stops, self.piece_stops = [0], [0]
        self.repairs: dict[Repair, None] = {}
        self._root = root
        self._references = References(root, self.cascade)
        self._declarations: dict[Node, dict[str, str]] = {}
        self._styles: dict[tuple[Style, tuple[tuple[str, str], ...]], Style] = {}
        self._clips: dict[tuple[Node, Affine], Clip] = {}
        self._measure(root, {}, {})

    def _declared(self, node: Node) -> dict[str, str]:
        if node not in self._declarations:
            try:
                declared = self._declarations[node] = self.cascade.declared(node)
            except InputError as error:
                raise _PlacedError(f"{node.place}: {error}") from None
            for name in _CREASE_ATTRIBUTES:
                if name in node.attrib:
                    declared[name] = node.attrib[name].strip()
        return self._declarations[node]

    def _measure(
        self, node: Node, known: dict[Node, tuple[int, int, int]], around: dict[Node, None]
    ) -> tuple[int, int, int]:
        """Elements, characters and depth with every reference expanded, found without expanding any."""
        if node in around:
            raise InputError(f"{next(reversed(around)).place}: it refers to itself, by way of {node.place}")
        if node in known:
            return known[node]
        declared = self._declared(node)
        elements, depth = 1, 1
        characters = sum(map(len, node.attrib.values())) + sum(map(len, declared.values()))
        parts = [child for child in _children(node) if child.tag in SHAPES or child.tag not in _NEVER_DRAWN]
        if node.tag == "use" and (target := self._references.linked(node)) is not None:
            parts.append(target)
        if (clip := self._references.from_url(declared.get("clip-path", ""))) is not None:
            parts.append(clip)
        if parts and len(around) < MAX_NESTING:
            around[node] = None
            for part in parts:
                more = self._measure(part, known, around)
                elements, characters, depth = (
                    elements + more[0],
                    characters + more[1],
                    max(depth, more[2] + 1),
                )
            del around[node]
        if depth + len(around) > MAX_NESTING:
            raise InputError(
                f"{node.place}: copies are nested more than {MAX_NESTING} deep, which is the limit"
            )
        if elements > MAX_ELEMENTS or characters > MAX_XML_BYTES:
            limit = f"{MAX_ELEMENTS:,} elements or {MAX_XML_BYTES >> 20} MB"
            raise InputError(f"{node.place}: its copies come to more than {limit}, which is the limit")
        known[node] = elements, characters, depth
        return known[node]

    def visit(self, node: Node, context: _Context, user: Node | None = None) -> None:
        """`user` is the `use` element that refers straight to this one."""
        if node.tag in SHAPES or node.tag in _CONTAINERS or (node.tag == "symbol" and user is not None):
            try:
                self._draw(node, context, user)
            except _PlacedError:
                raise
            except InputError as error:
                raise _PlacedError(f"{node.place}: {error}") from None
        elif node.tag in _NOT_LINES:
            self._report(node, f"{_NOT_LINES[node.tag]} was left out.")
        elif node.tag not in _NEVER_DRAWN and not node.tag.startswith(":"):
            self._report(node, "An unknown element was left out.")

    def _report(self, node: Node, message: str, kind: str = "dropped") -> None:
        self.repairs[Repair(kind, message, place=node.place)] = None

    def _draw(self, node: Node, context: _Context, user: Node | None) -> None:
        declared = self._declared(node)
        style, is_shape = self._shown_style(declared, context.style), node.tag in SHAPES
        if style is None or not (style.visible if is_shape else style.opacity):
            label = f" {quoted(node.attrib[':label'])}" if ":label" in node.attrib else ""
            self._report(node, f"The hidden {'shape' if is_shape else 'group'}{label} was left out.")
            return
        matrix = context.matrix
        if "transform" in declared:
            matrix @= _own_transform(declared, context.view)
        if node.tag == "use":
            matrix @= Affine(
                e=_length(node, "x", context.view.width), f=_length(node, "y", context.view.height)
            )
        names = context.names if node is self._root else (*_names(node), *context.names)[:_MAX_NAMES]
        context = _Context(matrix, context.view, style, names, *context[4:])
        if declared.get("mask", "none").lower() != "none":
            self._report(node, "A mask was not applied, so all that lies under it was read.", "guess")
        if declared.get("clip-path", "none").lower() != "none" and not context.clipping:
            context = self._clipped(node, declared["clip-path"], context)

        if is_shape:
            self._add_shape(node, context)
        elif node.tag == "use":
            target = self._references.linked(node)
            if target is None:
                address = quoted(node.get("href", node.get(":href", "")))
                self._report(node, f"A copy of {address} was left out: the file holds no such element.")
            else:
                self.visit(
                    target, context._replace(user=node if context.user is None else context.user), node
                )
        else:
            if node.tag in ("svg", "symbol") and node is not self._root:
                context = _nested_viewport(node, user, context)
            for child in _chosen(node) if node.tag == "switch" else _children(node):
                self.visit(child, context)

    def _shown_style(self, declared: dict[str, str], parent: Style) -> Style | None:
        if declared.get("display", "").lower() == "none":
            return None
        key = parent, tuple(item for item in declared.items() if item[0] != "transform")
        if key not in self._styles:
            self._styles[key] = inherit(parent, declared)
        return self._styles[key]

    def _add_shape(self, node: Node, context: _Context) -> None:
        draw_shape(self.pen, node.tag, node.attrib, context.view)
        style = context.style
        paint = self._references.colour(
            style.color if style.stroke.lower() == "currentcolor" else style.stroke
        )
        colour, alpha = paint or (None, 1.0)
        look = Look(style, colour, alpha * style.opacity * style.stroke_opacity, context.names)
        place = node.place if context.user is None else f"{node.place}, copied at {context.user.place}"
        self.shapes.append(Shape(node, None if context.clipping else look, context.clips, place))
        self.matrices.append(context.matrix)
        self.line_stops.append(len(self.pen.lines))
        self.piece_stops.append(len(self.pen.pieces))

    def _clipped(self, node: Node, value: str, context: _Context) -> _Context:
        path = self._references.from_url(value)
        if path is None or path.tag != "clippath" or "object" in path.get("clippathunits", "").lower():
            self._report(
                node, f"The clip {quoted(value)} was not applied, so whole lines were read.", "guess"
            )
            return context
        if (path, context.matrix) not in self._clips:
            first = len(self.shapes)
            matrix = context.matrix @ _own_transform(self._declared(path), context.view)
            for child in _children(path):
                self.visit(child, _Context(matrix, context.view, clipping=True))
            self._clips[path, context.matrix] = Clip(path, first, len(self.shapes))
        return context._replace(clips=(*context.clips, self._clips[path, context.matrix]))


def _length(node: Node, name: str, whole: float, default: str = "0") -> float:
    value = node.get(name, "auto")
    return parse_length(default if value.strip().lower() == "auto" else value, whole)


def _own_transform(declared: dict[str, str], view: Box) -> Affine:
    matrix = parse_transform(declared.get("transform", "").lower(), view)
    if declared.get("transform-box", "view-box").lower() != "view-box" and matrix[:4] != Affine()[:4]:
        raise InputError("transform-box is not supported; apply the transform in your editor and save again")
    if "transform-origin" in declared:
        return about(matrix, *parse_origin(declared["transform-origin"].lower(), view))
    return matrix


def _nested_viewport(node: Node, user: Node | None, context: _Context) -> _Context:
    outer = context.view
    width, height = (
        _length(user if user is not None and name in user.attrib else node, name, whole, "100%")
        for name, whole in (("width", outer.width), ("height", outer.height))
    )
    port = Box(_length(node, "x", outer.width), _length(node, "y", outer.height), width, height)
    if "viewbox" not in node.attrib:
        return context._replace(matrix=context.matrix @ Affine(e=port.x, f=port.y), view=port)
    view = parse_view_box(node.attrib["viewbox"])
    fit = fit_view_box(view, port, node.get("preserveaspectratio", ""))
    return context._replace(matrix=context.matrix @ fit, view=view)


def _chosen(switch: Node) -> list[Node]:
    """The first child that needs no extension. Illustrator puts its private data before the drawing."""
    drawn = (child for child in _children(switch) if child.tag in SHAPES | _CONTAINERS or child.tag == "text")
    return [child for child in drawn if "requiredextensions" not in child.attrib][:1]


def _names(node: Node) -> list[str]:
    names = node.get("class", "").split(maxsplit=_MAX_NAMES)
    for attribute in (":label", "data-name"):
        if attribute in node.attrib:
            names.append(node.attrib[attribute].strip())
    if node.tag not in SHAPES and node.tag != "use" and "id" in node.attrib:
        name = node.attrib["id"][:_LONGEST_NAME]
        names += [name, _ILLUSTRATOR_ESCAPE.sub(lambda code: chr(int(code[1], 16)), name).replace("_", " ")]
    return [name[:_LONGEST_NAME] for name in names]
