"""Numbered panels with their captions, in rows, under a title and a key to the signs. In millimetres."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from creaselab.diagrams import signs
from creaselab.diagrams.marks import (
    CREASE,
    FAINT_INK,
    HIDDEN,
    INK,
    MOUNTAIN,
    VALLEY,
    WHITE,
    Group,
    Mark,
    Page,
    Shape,
    Words,
    bounds_of,
    shifted,
)
from creaselab.diagrams.panels import Panel
from creaselab.render.fonts import ELLIPSIS, width_of, wrapped
from creaselab_mesh.arrays import Floats

MARGIN, COLUMNS, GUTTER = 13.0, 3, 5.0
ROW_GAP, WIDEST_ROW_GAP = 6.0, 16.0
OVERHANG = 3.0
"""Kept free round the paper, for the arrows and the ends of fold lines."""
TALLEST_MODEL = 60.0
"""Three rows of these fit on a page."""
TITLE_SIZE, CAPTION_SIZE, SMALL_SIZE, LINE_SPACING = 8.0, 3.2, 2.5, 1.28
NUMBER_RADIUS = 2.9
MOST_TITLE_LINES, MOST_CAPTION_LINES = 3, 36
SAMPLE, KEY_ROW = 10.0, 7.0


@dataclass(frozen=True, eq=False)
class Entry:
    panel: Panel
    number: int | None
    caption: str


@dataclass(frozen=True, eq=False)
class Row:
    """It hangs from y = 0."""

    groups: list[Group]
    height: float


def column_width(page_width: float) -> float:
    return (page_width - 2 * MARGIN - (COLUMNS - 1) * GUTTER) / COLUMNS


def room_on(page_width: float) -> Floats:
    return np.array([column_width(page_width) - 2 * OVERHANG, TALLEST_MODEL])


def lay_out(
    entries: Sequence[Entry], title: str, author: str, width: float, height: float | None
) -> list[Page]:
    """Without a `height`, there is one page, as long as it needs to be."""
    rows = [_heading(title, author, width), *_key(entries, width)]
    rows += (_row(entries[first : first + COLUMNS], width) for first in range(0, len(entries), COLUMNS))
    rows = [row for row in rows if row.height]
    height = height or float(np.ceil(sum(row.height + ROW_GAP for row in rows) + 2 * MARGIN))
    sheets: list[list[Row]] = [[]]
    for row in rows:
        if (
            sheets[-1]
            and sum(each.height + ROW_GAP for each in sheets[-1]) + row.height > height - 2 * MARGIN
        ):
            sheets.append([])
        sheets[-1].append(row)
    pages = []
    for number, sheet in enumerate(sheets, 1):
        spare = height - 2 * MARGIN - sum(row.height for row in sheet)
        gap, top = float(np.clip(spare / len(sheet), ROW_GAP, WIDEST_ROW_GAP)), height - MARGIN
        groups: list[Group] = []
        for row in sheet:
            groups += (replace(group, marks=shifted(group.marks, (0, top))) for group in row.groups)
            top -= row.height + gap
        if len(sheets) > 1:
            at = np.array([width / 2, 0.6 * MARGIN])
            groups.append(
                Group("page", [Words(f"{number} / {len(sheets)}", at, SMALL_SIZE, False, True, FAINT_INK)])
            )
        pages.append(Page((width, height), groups))
    return pages


def _lines(text: str, width: float, size: float, most: int, bold: bool = False) -> list[str]:
    lines = wrapped(text, width / size, bold)
    return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1] + ELLIPSIS]


def is_too_long(caption: str, page_width: float) -> bool:
    return len(wrapped(caption, _caption_width(page_width) / CAPTION_SIZE)) > MOST_CAPTION_LINES


def _caption_width(page_width: float) -> float:
    return column_width(page_width) - 2.6 * NUMBER_RADIUS


def _heading(title: str, author: str, width: float) -> Row:
    marks, y = [], 0.0
    for text, size, bold in ((title, TITLE_SIZE, True), (author, CAPTION_SIZE, False)):
        for line in _lines(text, width - 2 * MARGIN, size, MOST_TITLE_LINES, bold):
            marks.append(Words(line, np.array([width / 2, y - 0.8 * size]), size, bold, centred=True))
            y -= 1.15 * size
    return Row([Group("title", marks)], -y)


def _key(entries: Sequence[Entry], width: float) -> Iterator[Row]:
    """Only the signs that are used."""
    ends = np.array([(0, 0), (SAMPLE, 0)])
    start, end = ends + np.array([(-signs.CLEARANCE, -0.8), (signs.CLEARANCE, -0.8)])
    samples: dict[str, list[Mark]] = {
        "Valley fold": [Shape([ends], VALLEY)],
        "Mountain fold": [Shape([ends], MOUNTAIN)],
        "Hidden fold": [Shape([ends], HIDDEN)],
        "Crease": [Shape([ends], CREASE)],
        "Fold in front": signs.fold_arrow(start, end, 1, "valley"),
        "Fold behind": signs.fold_arrow(start, end, 1, "mountain"),
        "Fold and unfold": signs.fold_arrow(start, end, 1, "valley", and_back=True),
        "Push": signs.push_arrow(ends[1], ends[1]),
        "Turn over": shifted(signs.turn_over_sign(ends[1]), (2, 0)),
        "Enlarged": shifted(signs.enlarged_sign(), (SAMPLE - 2.5, 0)),
    }
    used = {
        mark.pen.name
        for entry in entries
        for mark in _with_signs(entry.panel)
        if isinstance(mark, Shape) and mark.pen
    }
    lines: list[list[Mark]] = [[]]
    widths = [0.0]
    for name, sample in samples.items():
        if isinstance(sample[0], Shape) and sample[0].pen and sample[0].pen.name in used:
            left = bounds_of(sample)[0, 0]
            span = SAMPLE - left + SMALL_SIZE * (0.7 + width_of(name))
            if widths[-1] + span > width - 2 * MARGIN:
                lines, widths = [*lines, []], [*widths, 0.0]
            label = Words(
                name, np.array([SAMPLE + 0.7 * SMALL_SIZE, -0.36 * SMALL_SIZE]), SMALL_SIZE, colour=FAINT_INK
            )
            lines[-1] += shifted([*sample, label], (widths[-1] - left, 0))
            widths[-1] += span + GUTTER
    marks = [
        mark
        for row, (line, span) in enumerate(zip(lines, widths, strict=True))
        for mark in shifted(line, ((width + GUTTER - span) / 2, -KEY_ROW * (row + 0.3)))
    ]
    yield Row([Group("key", marks)], KEY_ROW * (len(lines) - 0.4) * bool(marks))


def _with_signs(panel: Panel) -> list[Mark]:
    if not panel.enlarged:
        return list(panel.marks)
    return [*panel.marks, *signs.enlarged_sign()]


def _row(entries: Sequence[Entry], page_width: float) -> Row:
    width, boxes = column_width(page_width), [bounds_of(entry.panel.marks) for entry in entries]
    reaches = np.array([box[:, 1] - entry.panel.middle for entry, box in zip(entries, boxes, strict=True)])
    tallest = float(np.ptp(reaches))
    groups, height = [], 0.0
    for column, (entry, box) in enumerate(zip(entries, boxes, strict=True)):
        marks = shifted(
            entry.panel.marks, (width / 2 - box[:, 0].mean(), -reaches.max() - entry.panel.middle)
        )
        middle = np.array([NUMBER_RADIUS, -tallest - 1.8 * NUMBER_RADIUS])
        lines = _lines(entry.caption, _caption_width(page_width), CAPTION_SIZE, MOST_CAPTION_LINES)
        span = 2.6 * NUMBER_RADIUS * bool(entry.number) + CAPTION_SIZE * max(map(width_of, lines), default=0)
        words = _number(entry.number, middle) if entry.number else []
        for row, line in enumerate(lines):
            at = (
                2.6 * NUMBER_RADIUS * bool(entry.number),
                middle[1] - CAPTION_SIZE * (0.36 + row * LINE_SPACING),
            )
            words.append(Words(line, np.array(at), CAPTION_SIZE))
        marks += shifted(words, ((width - span) / 2, 0))
        if entry.panel.enlarged:
            marks += shifted(signs.enlarged_sign(), (0, -2))
        name = f"step-{entry.number}" if entry.number else "finished"
        groups.append(Group(name, shifted(marks, (MARGIN + column * (width + GUTTER), 0)), entry.caption))
        height = max(height, NUMBER_RADIUS - middle[1] + CAPTION_SIZE * LINE_SPACING * max(len(lines) - 1, 0))
    return Row(groups, height)


def _number(number: int, middle: Floats) -> list[Mark]:
    turns = np.linspace(0, 2 * np.pi, signs.CURVE_POINTS, endpoint=False)
    disc = middle + NUMBER_RADIUS * np.column_stack([np.cos(turns), np.sin(turns)])
    size = min(CAPTION_SIZE, 1.5 * NUMBER_RADIUS / width_of(str(number), bold=True))
    return [Shape([disc], None, INK), Words(str(number), middle - (0, 0.36 * size), size, True, True, WHITE)]
