"""SVG: a pattern in Origami Simulator's colours, or a cutter's job."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from creaselab.design import Design
from creaselab.formats.output_text import one_line, rows, xml_text
from creaselab.formats.writers.job import Job
from creaselab.formats.writers.output import Capacity, Output, drawn_letters, in_millimetres
from creaselab_mesh.arrays import Floats
from creaselab_mesh.repairs import LINE_NAMES

# In the order of painting. Flat-Folder compares strokes as text, with capitals.
STROKES = {
    "J": "#FFD700",
    "F": "#FFFF00",
    "U": "#FF00FF",
    "V": "#0000FF",
    "M": "#FF0000",
    "C": "#00FF00",
    "B": "#000000",
}
GUIDE_STROKE = "gray"
"""As ORIPA draws auxiliary lines. Origami Simulator drops them, and others take them for flat creases."""
SHEET_UNITS = (1e3, 1e6)
SHORTEST_EDGE_UNITS = 10.0
"""Origami Simulator merges points within 3 units, so the sheet grows until its edges are this long."""
MARGIN = 0.01
PEN_WIDTH = 0.002
"""Shares of the sheet's longer side."""

_CAPACITY = Capacity(name="SVG", angles=True, size=True, guides=True, title=one_line, author=one_line)


def write_svg(design: Design) -> Output:
    """Plain lines without transforms, on a layer for each kind. Opacity is the fold angle."""
    pattern, letters = design.pattern, drawn_letters(design.pattern)
    wanted = SHORTEST_EDGE_UNITS * pattern.size / pattern.edge_lengths.min()
    side = float(np.clip(10 ** np.ceil(np.log10(wanted)), *SHEET_UNITS))
    unit = 1000 * design.sheet_size / side
    points = in_millimetres(design, pattern.vertices) / unit + MARGIN * side
    page = points.max(axis=0) + MARGIN * side
    ends = _from_top(points, page)[pattern.edges].reshape(-1, 4)
    width = side * min(PEN_WIDTH, float(np.median(pattern.edge_lengths)) / pattern.size / 10)
    pen = f' stroke-width="{width:.4g}" stroke-linecap="round"'
    guides = _from_top(in_millimetres(design, design.guides.reshape(-1, 2)) / unit + MARGIN * side, page)
    layers = [_layer("Guides", pen, rows(_line(GUIDE_STROKE) + "/>\n", guides.reshape(-1, 4)))] * bool(
        len(guides)
    )
    layers += [
        _layer(
            LINE_NAMES[letter].capitalize(),
            pen,
            _lines(letter, ends[letters == letter], pattern.angles[letters == letter]),
        )
        for letter in STROKES
        if letter in letters
    ]
    return Output(_document(design, page, unit, layers), _CAPACITY.losses(design))


def _line(colour: str) -> str:
    return f'<line x1="%.15g" y1="%.15g" x2="%.15g" y2="%.15g" stroke="{colour}" style="stroke:{colour}"'


def _lines(letter: str, ends: Floats, angles: Floats) -> str:
    line = _line(STROKES[letter])
    if letter in "MV":
        return rows(line + ' opacity="%.16g"/>\n', np.column_stack([ends, abs(angles) / np.pi]))
    # To Rabbit Ear, yellow alone means a join.
    return rows(line + ' data-assignment="F"' * (letter == "F") + "/>\n", ends)


def write_svg_job(job: Job) -> bytes:
    """One path for each operation, so that programs which make an object of each path keep it together."""
    layers = []
    for operation, paths in job.layers.items():
        moves = "".join(_path_data(_from_top(path, job.page)) for path in paths)
        pen = f'fill="none" stroke="{operation.colour}" stroke-width="{job.pen_width}"'
        path = f'<path {pen} data-assignment="{operation.letter}" d="{moves}"/>\n'
        layers.append(_layer(operation.name, "", path))
    return _document(job.design, job.page, 1.0, layers)


def _path_data(path: Floats) -> str:
    closed = bool((path[0] == path[-1]).all())
    return "M" + rows("L%.4f %.4f", path[: len(path) - closed])[1:] + "Z" * closed + "\n"


def _from_top(points: Floats, page: Floats) -> Floats:
    """SVG's y points down."""
    return np.column_stack([points[:, 0], page[1] - points[:, 1]])


def _layer(name: str, attributes: str, content: str) -> str:
    label = f'id="{name.replace(" ", "-")}" inkscape:groupmode="layer" inkscape:label="{name}"'
    return f'<g {label} fill="none"{attributes}>\n{content}</g>\n'


def _document(design: Design, page: Floats, unit: float, layers: Iterable[str]) -> bytes:
    """`page` is the width and height in user units, each `unit` millimetres long."""
    width, height = page.tolist()
    parts = [
        '<?xml version="1.0" encoding="UTF-8"?>\n',
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"',
        f' version="1.1" width="{width * unit:.12g}mm" height="{height * unit:.12g}mm"',
        f' viewBox="0 0 {width:.12g} {height:.12g}">\n',
    ]
    if title := xml_text(one_line(design.title)):
        parts.append(f"<title>{title}</title>\n")
    if author := xml_text(one_line(design.author)):
        parts += [
            '<metadata><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"',
            ' xmlns:cc="http://creativecommons.org/ns#" xmlns:dc="http://purl.org/dc/elements/1.1/">',
            f'<cc:Work rdf:about=""><dc:creator><cc:Agent><dc:title>{author}</dc:title></cc:Agent>',
            "</dc:creator></cc:Work></rdf:RDF></metadata>\n",
        ]
    return "".join([*parts, *layers, "</svg>\n"]).encode()
