"""Vector PDF at true size: a pattern to print, or a cutter's job."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

from reportlab.lib.colors import HexColor
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfdoc
from reportlab.pdfgen.canvas import Canvas

from creaselab.design import Design
from creaselab.formats.output_text import encodable, rows
from creaselab.formats.writers.job import Job
from creaselab.formats.writers.output import Capacity, Output
from creaselab.formats.writers.paths import Paths
from creaselab.formats.writers.pdf_text import draw_text, is_printable, plain_font, text_width
from creaselab.formats.writers.plate import TEXT_SIZE, lay_out
from creaselab.render.fonts import tidied
from creaselab_mesh.errors import InputError

# All lengths here are in millimetres.
PAGES = ((210, 297), (297, 420), (420, 594), (594, 841), (841, 1189))
"""A4 to A0."""
LARGEST_PAGE = 5080
"""200 inches, past which viewers refuse a page."""
SIDE_MARGIN, END_MARGIN = 7.0, 14.0
"""Along the long and the short edges. What is inside them on A4 fits on US Letter too."""
HEADING, FOOTING = 13.0, 8.0
TITLE_SIZE = 5.0
SCALE_BAR = 50.0
NARROWEST = 120.0
LONGEST_HEADING = 120
"""Characters. The document's properties hold the rest."""
LABEL_SIZE = 0.9 * TEXT_SIZE
"""The font is a wide one."""

_CAPACITY = Capacity(name="PDF", size=True, guides=True, title=encodable, author=encodable)


def write_pdf(design: Design) -> Output:
    """One page with the credits, the pattern, a legend, and a bar to check the printer's scale by."""
    side = 1000 * design.sheet_size
    _check_fits(side)
    plate = lay_out(design, side)
    heading = HEADING * bool(design.title or design.author)
    width, height = max(plate.extent[0], NARROWEST), plate.extent[1] + heading + FOOTING
    page = _page_for(width, height)
    output = io.BytesIO()
    canvas = new_canvas(output, design, page, font=plain_font())
    canvas.translate((page[0] - plate.extent[0]) / 2, (page[1] - height) / 2 + FOOTING)
    for pen, paths in plate.strokes:
        canvas.setStrokeColorRGB(*(part / 255 for part in pen.colour))
        _stroke(canvas, paths, pen.width)
    for x, y, label in plate.labels:
        draw_text(canvas, label, (x, y), LABEL_SIZE)
    middle, top = plate.extent[0] / 2, plate.extent[1] + heading
    _draw_scale_bar(canvas, middle, -FOOTING / 2)
    whole = [
        _draw_credit(canvas, design.title, (middle, top - TITLE_SIZE), TITLE_SIZE, width),
        _draw_credit(canvas, design.author, (middle, top - TITLE_SIZE - 1.5 * TEXT_SIZE), TEXT_SIZE, width),
    ]
    canvas.save()
    warnings = [
        f"The page can't show all of the {name}; the document's properties hold it whole."
        for name, shown in zip(("title", "author"), whole, strict=True)
        if not shown
    ]
    return Output(output.getvalue(), (*_CAPACITY.losses(design), *warnings))


def write_pdf_job(job: Job) -> bytes:
    """Nothing but the paths, since a machine would burn a legend too."""
    _check_fits(float(job.page.max()))
    output = io.BytesIO()
    canvas = new_canvas(output, job.design, job.page.tolist())
    for number, (operation, paths) in enumerate(job.layers.items()):
        canvas.addLiteral(f"/OC /Layer{number} BDC")
        canvas.setStrokeColor(HexColor(operation.colour))
        _stroke(canvas, paths, job.pen_width)
        canvas.addLiteral("EMC")
    canvas.showPage()
    _declare_layers(canvas, [operation.name for operation in job.layers])
    canvas.save()
    return output.getvalue()


def _check_fits(side: float) -> None:
    if side > LARGEST_PAGE:
        raise InputError(
            f"a PDF page is {LARGEST_PAGE:,} mm long at most, and this one needs {side:,.0f} mm or more; "
            "use a smaller size, or SVG or DXF"
        )


def _page_for(width: float, height: float) -> tuple[float, float]:
    """The smallest standard page that holds the drawing, or else one made to measure."""
    for short, long in PAGES:
        if width <= short - 2 * SIDE_MARGIN and height <= long - 2 * END_MARGIN:
            return short, long
        if width <= long - 2 * END_MARGIN and height <= short - 2 * SIDE_MARGIN:
            return long, short
    _check_fits(max(width, height) + 2 * END_MARGIN)
    return width + 2 * END_MARGIN, height + 2 * END_MARGIN


def new_canvas(
    output: io.BytesIO,
    design: Design,
    page: Sequence[float],
    subject: str = "Crease pattern",
    font: Any = None,
) -> Canvas:
    """It draws in millimetres, and has no date or random id."""
    canvas = Canvas(
        output, (page[0] * mm, page[1] * mm), invariant=True, pdfVersion=(1, 5), initialFontName=font
    )
    canvas.setTitle(encodable(design.title))
    canvas.setAuthor(encodable(design.author))
    canvas.setSubject(subject)
    canvas.setCreator("creaselab")
    canvas.setViewerPreference("PrintScaling", "None")
    canvas.scale(mm, mm)
    canvas.setLineJoin(1)
    return canvas


def _stroke(canvas: Canvas, paths: Paths, width: float) -> None:
    canvas.setLineWidth(width)
    parts = []
    for path in paths:
        closed = bool((path[0] == path[-1]).all())
        lines = rows("%.4f %.4f l ", path[: len(path) - closed])
        parts.append(lines.replace("l", "m", 1) + ("s" if closed else "S"))
    canvas.addLiteral("\n".join(parts))


def _draw_scale_bar(canvas: Canvas, middle: float, y: float) -> None:
    note = f"{SCALE_BAR:g} mm when printed at 100%"
    left = middle - (SCALE_BAR + TEXT_SIZE + LABEL_SIZE * text_width(note)) / 2
    right, tick = left + SCALE_BAR, TEXT_SIZE / 3
    canvas.setStrokeGray(0.35)
    canvas.setLineWidth(0.15)
    canvas.lines([(left, y, right, y), *((x, y - tick, x, y + tick) for x in (left, right))])
    draw_text(canvas, note, (right + TEXT_SIZE, y - tick), LABEL_SIZE)


def _draw_credit(canvas: Canvas, text: str, at: tuple[float, float], size: float, room: float) -> bool:
    """Centres the text, smaller if it must be. Returns whether all of it could be shown."""
    text = tidied(text)
    shown = text[:LONGEST_HEADING]
    size = min(size, room / (text_width(shown) or 1))
    draw_text(canvas, shown, (at[0] - size * text_width(shown) / 2, at[1]), size)
    return shown == text and is_printable(text)


def _declare_layers(canvas: Any, names: Sequence[str]) -> None:
    """Adds optional content groups to the finished page. ReportLab has no call for them."""
    document = canvas._doc
    groups = [
        document.Reference(pdfdoc.PDFDictionary({"Type": "/OCG", "Name": pdfdoc.PDFString(name)}))
        for name in names
    ]
    listed = pdfdoc.PDFArray(groups)
    document.Catalog.__NoDefault__ = [*document.Catalog.__NoDefault__, "OCProperties"]
    document.Catalog.OCProperties = pdfdoc.PDFDictionary(
        {"OCGs": listed, "D": pdfdoc.PDFDictionary({"Order": listed})}
    )
    resources: Any = pdfdoc.PDFResourceDictionary()
    resources.basicFonts()
    resources.Properties = {f"Layer{number}": group for number, group in enumerate(groups)}
    document.Pages.pages[-1].Resources = resources
