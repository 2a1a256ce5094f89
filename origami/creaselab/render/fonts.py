"""Fonts for users' text: DejaVu Sans, which comes with Matplotlib, and then the computer's own."""

from __future__ import annotations

import importlib.util
import itertools
import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from creaselab.formats.output_text import one_line

if TYPE_CHECKING:
    from matplotlib.ft2font import FT2Font
    from PIL.ImageDraw import ImageDraw
    from PIL.ImageFont import FreeTypeFont

    from creaselab.render.view import Rgb

FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "$WINDIR/Fonts",
    "$LOCALAPPDATA/Microsoft/Windows/Fonts",
)
FONT_SUFFIXES = (".ttf", ".ttc", ".otf")
UNFIT = re.compile("lastresort|emoji", re.IGNORECASE)
STYLED = re.compile("bold|italic|oblique|light|thin|black|mono|serif", re.IGNORECASE)
LATIN_END = "\u0250"
"""DejaVu Sans has every letter before this, so most text needs no font to be asked."""
MEASURING_SIZE = 200
ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
NEVER_FIRST = "、。，．！？）」』ー"  # noqa: RUF001


@cache
def own_font(bold: bool = False) -> Path:
    package = importlib.util.find_spec("matplotlib")
    assert package is not None
    assert package.origin is not None
    return Path(package.origin).with_name("mpl-data") / f"fonts/ttf/DejaVuSans{'-Bold' * bold}.ttf"


@cache
def installed_fonts() -> tuple[Path, ...]:
    """Plain ones first, and of those the largest, which are the likeliest to serve for a whole caption."""
    folders = (Path(os.path.expandvars(os.path.expanduser(folder))) for folder in FONT_FOLDERS)  # noqa: PTH111
    paths = [
        path
        for folder in folders
        if folder.is_absolute()
        for path in folder.rglob("*")
        if path.suffix.lower() in FONT_SUFFIXES and not UNFIT.search(path.name) and path.is_file()
    ]
    return tuple(sorted(paths, key=lambda path: (bool(STYLED.search(path.name)), -path.stat().st_size, path)))


@lru_cache(maxsize=16)
def _face(path: Path) -> FT2Font | None:
    from matplotlib.ft2font import FT2Font

    try:
        face = FT2Font(str(path))
    except (OSError, RuntimeError):
        return None
    return face if face.scalable else None


def fonts_with(letter: str, bold: bool = False) -> Iterator[Path]:
    """The best first."""
    for fonts in (lambda: (own_font(bold), own_font()), installed_fonts):
        for path in fonts():
            if letter < LATIN_END or ((face := _face(path)) and face.get_char_index(ord(letter))):
                yield path


@cache
def _font_for(letter: str, bold: bool) -> Path | None:
    return next(fonts_with(letter, bold), None)


@lru_cache(maxsize=32)
def _sized(path: Path, size: float) -> FreeTypeFont:
    from PIL import ImageFont

    return ImageFont.truetype(path, size)


def _runs(text: str, bold: bool) -> list[tuple[Path | None, str]]:
    groups = itertools.groupby(text, lambda letter: _font_for(letter, bold))
    return [(path, "".join(letters)) for path, letters in groups]


def is_drawable(text: str) -> bool:
    return all(_font_for(letter, False) for letter in tidied(text))


def tidied(text: str) -> str:
    return unicodedata.normalize("NFC", one_line(text))


def width_of(text: str, bold: bool = False) -> float:
    """In ems. A letter that no font here has is taken to be square, as it may be where the file is read."""
    return sum(
        _sized(path, MEASURING_SIZE).getlength(run) / MEASURING_SIZE if path else len(run)
        for path, run in _runs(text, bold)
    )


def wrapped(text: str, ems: float, bold: bool = False) -> list[str]:
    """Lines break at spaces, between Chinese or Japanese letters, and inside a word that fills a line."""
    lines: list[str] = []
    for paragraph in text.splitlines():
        line = ""
        for word in _words(tidied(paragraph)):
            for part in word if width_of(word.rstrip(), bold) > ems else [word]:
                if line and width_of((line + part).rstrip(), bold) > ems:
                    lines.append(line.rstrip())
                    line = ""
                line += part
        lines += [line] * bool(line)
    return lines


def _words(text: str) -> list[str]:
    """Each with the spaces that follow it."""
    words: list[str] = []
    for before, letter in zip(" " + text, text, strict=False):
        is_wide = "W" in map(unicodedata.east_asian_width, (before, letter))
        if words and (letter in " " + NEVER_FIRST or not (before == " " or is_wide)):
            words[-1] += letter
        else:
            words.append(letter)
    return words


def write_text(
    pen: ImageDraw, text: str, at: tuple[float, float], size: float, colour: Rgb, bold: bool = False
) -> None:
    """One line, from the left end of its baseline."""
    x, y = at
    for path, run in _runs(text, bold):
        font = _sized(path or own_font(bold), max(size, 1.0))
        pen.text((x, y), run, colour, font, anchor="ls")
        x += font.getlength(run)
