"""Diagrams as PDF pages."""

from __future__ import annotations

import io
from collections.abc import Sequence

from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from creaselab.design import Design
from creaselab.diagrams.marks import Page, Shape, Words
from creaselab.formats.output_text import rows
from creaselab.formats.writers.pdf import new_canvas
from creaselab.formats.writers.pdf_text import draw_text, plain_font, text_width
from creaselab.render.view import Rgb

ROUND = 1


def encode_pdf(pages: Sequence[Page], design: Design) -> bytes:
    output = io.BytesIO()
    canvas = new_canvas(output, design, pages[0].size, "Folding diagrams", plain_font())
    for number, page in enumerate(pages):
        if number:
            canvas.showPage()
            canvas.scale(mm, mm)
        canvas.setLineCap(ROUND)
        canvas.setLineJoin(ROUND)
        for mark in (mark for group in page.groups for mark in group.marks):
            if isinstance(mark, Words):
                _write(canvas, mark)
            else:
                _draw(canvas, mark)
    canvas.save()
    return output.getvalue()


def _write(canvas: Canvas, words: Words) -> None:
    x, y = words.at.tolist()
    x -= words.centred * words.size * text_width(words.text, words.bold) / 2
    canvas.setFillColorRGB(*_shares(words.colour))
    draw_text(canvas, words.text, (x, y), words.size, words.bold)


def _draw(canvas: Canvas, shape: Shape) -> None:
    if shape.fill:
        canvas.setFillColorRGB(*_shares(shape.fill))
    if shape.pen:
        canvas.setStrokeColorRGB(*_shares(shape.pen.colour))
        canvas.setLineWidth(shape.pen.width)
        canvas.setDash(list(shape.pen.dashes))
    paths = (rows("%.3f %.3f l ", path).replace("l", "m", 1) + "h" * bool(shape.fill) for path in shape.paths)
    canvas.addLiteral("\n".join([*paths, ("B*" if shape.pen else "f*") if shape.fill else "S"]))


def _shares(colour: Rgb) -> tuple[float, float, float]:
    return colour[0] / 255, colour[1] / 255, colour[2] / 255
