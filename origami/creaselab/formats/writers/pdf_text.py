"""Users' text in a PDF: in embedded fonts where there are any, and always whole for searching and copying."""

from __future__ import annotations

import itertools
import struct
import unicodedata
from functools import cache
from pathlib import Path

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFError, TTFont
from reportlab.pdfgen.canvas import Canvas

from creaselab.render.fonts import fonts_with, own_font

# Fonts that viewers supply themselves, each with an encoding that has the same characters.
VIEWERS_FONTS = {"HeiseiKakuGo-W5": "cp932", "STSong-Light": "gbk", "HYGothic-Medium": "euc_kr"}
RIGHT_TO_LEFT = ("R", "AL")
LAST_MAPPED = "\uffff"
"""ReportLab can't say which character a glyph past this one is."""


def plain_font() -> str:
    return str(_embedded(own_font()))


def text_width(text: str, bold: bool = False) -> float:
    """In ems."""
    return sum(pdfmetrics.stringWidth(run, font, 1) for font, run in _runs(text, bold))


def is_printable(text: str) -> bool:
    return all(_font_for(letter, False) for letter in text)


def needs_viewers_fonts(text: str) -> bool:
    return any(_font_for(letter, False) in VIEWERS_FONTS for letter in text)


def draw_text(canvas: Canvas, text: str, at: tuple[float, float], size: float, bold: bool = False) -> None:
    """One line, from the left end of its baseline."""
    line = canvas.beginText(*at)
    for font, run in _runs(text, bold):
        line.setFont(font, size)
        line.textOut(run)
    if is_printable(text) and max(text, default="") <= LAST_MAPPED:
        canvas.drawText(line)
        return
    canvas.addLiteral(f"/Span << /ActualText <FEFF{text.encode('utf-16-be').hex()}> >> BDC")
    canvas.drawText(line)
    canvas.addLiteral("EMC")


def _runs(text: str, bold: bool) -> list[tuple[str, str]]:
    """A letter that can't be shown loses its accent, or becomes a question mark."""
    shown = (
        next(
            form for form in (letter, unicodedata.normalize("NFKD", letter)[0], "?") if _font_for(form, bold)
        )
        for letter in text
    )
    groups = itertools.groupby(shown, lambda letter: _font_for(letter, bold))
    return [(str(font), "".join(letters)) for font, letters in groups]


@cache
def _font_for(letter: str, bold: bool) -> str | None:
    if unicodedata.bidirectional(letter) in RIGHT_TO_LEFT:
        return None  # They would be set backwards and unjoined, with no word of warning.
    if name := next(filter(None, map(_embedded, fonts_with(letter, bold))), None):
        return name
    for name, encoding in VIEWERS_FONTS.items():
        if letter.encode(encoding, "ignore"):
            pdfmetrics.registerFont(UnicodeCIDFont(name))
            return name
    return None


@cache
def _embedded(path: Path) -> str | None:
    """The font's name, unless it has PostScript outlines, forbids embedding or is damaged."""
    try:
        font = TTFont(f"creaselab-{path.stem}", str(path))
    except (TTFError, OSError, LookupError, ValueError, struct.error):
        return None
    pdfmetrics.registerFont(font)
    return font.fontName
