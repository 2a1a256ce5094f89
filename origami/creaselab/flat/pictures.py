"""Lays the panels of a flat model out on a page, and writes that as SVG or PNG."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
import shapely

from creaselab.flat.model import FlatModel, Side
from creaselab.flat.panels import INK, PALE_INK, Fill, Panel, marked_pattern, surface, xray
from creaselab.formats.output_text import rows, xml_text
from creaselab.formats.png import png_bytes
from creaselab.render.view import Rgb, View, hexadecimal, is_dark, parse_colour
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

WIDE_PIXELS = (1800, 700)
"""For several panels, unless a view is given."""
# Shares of a panel's shorter side.
MARGIN, CAPTION = 0.05, 0.04
SUPERSAMPLING, MOST_SAMPLES_ACROSS = 3, 8192


@dataclass(frozen=True, eq=False)
class Page:
    """Panels in pixels, with y down."""

    size: tuple[int, int]
    background: Rgb
    panels: list[Panel]
    captions: list[tuple[str, float, float]]
    """Each text, and the middle of its baseline."""
    caption_size: float

    @property
    def ink(self) -> Rgb:
        return PALE_INK if is_dark(self.background) else INK


def page_of(model: FlatModel, side: Side, view: View | None) -> Page:
    if side not in get_args(Side):
        raise InputError(f"side: must be one of {', '.join(get_args(Side))}, not {side!r}")
    panels = panels_of(model, side, model.design._appearance.shown_in(view or View(), textures=False))
    view = view or (View(pixels=WIDE_PIXELS) if len(panels) > 1 else View())
    if view.front_texture or view.back_texture or view.azimuth is not None or view.colouring != "paper":
        raise InputError(
            "view: a flat model is drawn face on in plain colours, with no camera, texture or strain"
        )
    panels = [turned(panel, math.radians(view.roll)) for panel in panels]
    boxes = np.array([shapely.total_bounds([fill.shape for fill in panel.fills]) for panel in panels])
    extents, size = boxes[:, 2:] - boxes[:, :2], np.array(view.pixels)
    # In a row or a column, whichever shows the model larger.
    slot = max(
        (size / grid for grid in ((len(panels), 1), (1, len(panels)))), key=lambda s: (s / extents[-1]).min()
    )
    stride = np.where(slot < size, slot, 0)
    caption = CAPTION * slot.min() if len(panels) > 1 else 0.0
    room = slot - 2 * MARGIN * slot.min() - (0, 2 * caption)
    pen = math.sqrt(slot.min() / 1000)
    placed, captions = [], []
    for number, (panel, box, extent) in enumerate(zip(panels, boxes, extents, strict=True)):
        scale = (room / extent).min()
        middle = slot / 2 + number * stride - (0, caption)
        matrix = np.diag([scale, -scale])
        placed.append(moved(panel, matrix, middle - (box[:2] + extent / 2) @ matrix, pen))
        if caption:
            captions.append((panel.name, middle[0], middle[1] + scale * extent[1] / 2 + 2 * caption))
    return Page(view.pixels, parse_colour(view.background), placed, captions, caption)


def panels_of(model: FlatModel, side: Side, view: View) -> list[Panel]:
    """Without an order there is no front or back, so the pattern with its conflict stands in."""
    if side == "xray":
        return [xray(model, view)]
    if not model.foldable:
        return [marked_pattern(model, view), *([xray(model, view)] if side == "all" else [])]
    if side == "all":
        return [surface(model, view, front=True), surface(model, view, front=False), xray(model, view)]
    return [surface(model, view, front=side == "front")]


def turned(panel: Panel, angle: float) -> Panel:
    """The back turns the other way, so that it stays the mirror image of the front."""
    cos, sin = math.cos(angle), math.sin(-angle if panel.name == "Back" else angle)
    return moved(panel, np.array([[cos, sin], [-sin, cos]]), np.zeros(2), 1.0)


def moved(panel: Panel, matrix: Floats, shift: Floats, pen: float) -> Panel:
    return Panel(
        panel.name,
        [
            Fill(shapely.transform(fill.shape, lambda p: p @ matrix + shift), fill.colour)
            for fill in panel.fills
        ],
        [
            replace(lines, segments=lines.segments @ matrix + shift, width=pen * lines.width)
            for lines in panel.lines
        ],
    )


def polygons_in(fill: Fill) -> list[shapely.Polygon]:
    parts = shapely.get_parts(shapely.get_parts(fill.shape))
    return [part for part in parts if isinstance(part, shapely.Polygon) and not part.is_empty]


def encode_svg(model: FlatModel, side: Side, view: View | None) -> bytes:
    page = page_of(model, side, view)
    width, height = page.size
    parts = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" fill-rule="evenodd" stroke-linecap="round">',
        *([f"<title>{xml_text(model.design.title)}</title>"] if model.design.title else []),
        f'<rect width="{width}" height="{height}" fill="{hexadecimal(page.background)}"/>',
    ]
    for panel in page.panels:
        parts.append(f'<g id="{panel.name.lower()}">')
        for fill in panel.fills:
            if rings := [
                shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(polygons_in(fill) or None)
            ]:
                path = "".join(f"M{rows('%.3f,%.3f ', ring)}Z" for ring in rings)
                parts.append(f'<path fill="{hexadecimal(fill.colour)}" d="{path}"/>')
        parts += (
            f'<path fill="none" stroke="{hexadecimal(lines.colour)}" stroke-width="{lines.width:.2f}" '
            f'd="{rows("M%.3f,%.3f L%.3f,%.3f ", lines.segments)}"/>'
            for lines in panel.lines
            if len(lines.segments)
        )
        parts.append("</g>")
    parts += (
        f'<text x="{x:.1f}" y="{y:.1f}" font-family="sans-serif" font-size="{page.caption_size:.1f}" '
        f'text-anchor="middle" fill="{hexadecimal(page.ink)}">{text}</text>'
        for text, x, y in page.captions
    )
    return "\n".join([*parts, "</svg>\n"]).encode()


def encode_png(model: FlatModel, side: Side, view: View | None) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    page = page_of(model, side, view)
    samples = min(SUPERSAMPLING, MOST_SAMPLES_ACROSS // max(page.size))
    image = Image.new("RGB", (samples * page.size[0], samples * page.size[1]), page.background)
    draw = ImageDraw.Draw(image)
    for panel in page.panels:
        polygons = [(polygon, fill.colour) for fill in panel.fills for polygon in polygons_in(fill)]
        # Pillow knows no holes. Whatever lies in a hole is smaller than the ring round it, so is drawn later.
        polygons.sort(key=lambda entry: -shapely.Polygon(entry[0].exterior).area)
        for polygon, colour in polygons:
            for number, ring in enumerate(shapely.get_rings(polygon)):
                corners = (samples * shapely.get_coordinates(ring)).ravel().tolist()
                draw.polygon(corners, fill=page.background if number else colour)
        for lines in panel.lines:
            for segment in (samples * lines.segments).reshape(-1, 4).tolist():
                draw.line(segment, lines.colour, max(1, round(samples * lines.width)))
    for text, x, y in page.captions:
        font = ImageFont.load_default(max(1.0, samples * page.caption_size))
        draw.text((samples * x, samples * y), text, page.ink, font, anchor="ms")
    return png_bytes(image.reduce(samples), model.design.title, model.design.author)
