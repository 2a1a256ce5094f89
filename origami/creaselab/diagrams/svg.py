"""Diagrams as SVG: one long page, with a group for each step and its words as text."""

from __future__ import annotations

from creaselab.diagrams.marks import Mark, Page, Words
from creaselab.formats.output_text import rows, xml_text
from creaselab.render.view import hexadecimal

FONTS = "'DejaVu Sans', Verdana, sans-serif"


def encode_svg(page: Page, title: str) -> bytes:
    width, height = page.size
    parts = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}mm" height="{height:g}mm" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="{FONTS}" fill-rule="evenodd" '
        'stroke-linecap="round" stroke-linejoin="round">',
        *([f"<title>{xml_text(title)}</title>"] if title else []),
        f'<rect width="{width:g}" height="{height:g}" fill="#ffffff"/>',
    ]
    for group in page.groups:
        description = [f"<desc>{xml_text(group.description)}</desc>"] if group.description else []
        parts += [
            f'<g id="{group.name}">',
            *description,
            *(_element(mark, height) for mark in group.marks),
            "</g>",
        ]
    return "\n".join([*parts, "</svg>\n"]).encode()


def _element(mark: Mark, height: float) -> str:
    if isinstance(mark, Words):
        style = ' font-weight="bold"' * mark.bold + ' text-anchor="middle"' * mark.centred
        return (
            f'<text x="{mark.at[0]:.2f}" y="{height - mark.at[1]:.2f}" font-size="{mark.size:.3g}"{style} '
            f'fill="{hexadecimal(mark.colour)}">{xml_text(mark.text)}</text>'
        )
    style = f'fill="{hexadecimal(mark.fill) if mark.fill else "none"}"'
    if pen := mark.pen:
        style = f'class="{pen.name}" {style} stroke="{hexadecimal(pen.colour)}" stroke-width="{pen.width:g}"'
        style += f' stroke-dasharray="{" ".join(map(str, pen.dashes))}"' * bool(pen.dashes)
    paths = (
        f"M{rows('%.3f,%.3f ', path * (1, -1) + (0, height))}{'Z' * bool(mark.fill)}" for path in mark.paths
    )
    return f'<path {style} d="{"".join(paths).rstrip()}"/>'
