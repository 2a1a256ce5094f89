"""Reads an SVG file as the loose lines of a crease pattern."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import numpy as np

from creaselab.formats.line_kinds import IGNORED, LineMap
from creaselab.formats.readers.imported import ONLY_GUIDES, Imported
from creaselab.formats.readers.inks import Ink, inks_of
from creaselab.formats.readers.meaning import Meaning
from creaselab.formats.readers.safe_xml import parse_xml, unpack
from creaselab.formats.readers.strokes import drawing_of, report_guesses, straight_segments
from creaselab.formats.readers.svg.census import refuse_floods
from creaselab.formats.readers.svg.clipping import apply_clips
from creaselab.formats.readers.svg.decoration import (
    find_dots,
    find_figures,
    find_filled_sheet,
    find_guides,
    shape_bounds,
)
from creaselab.formats.readers.svg.meaning import UNSTROKED, find_meanings
from creaselab.formats.readers.svg.page import read_credits, read_page
from creaselab.formats.readers.svg.scene import Scene, collect_scene
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.pen import GUIDE

_SHORTEST_SHAPE = 1e-15


def read_svg(data: bytes, line_map: Mapping[str, str] | None = None) -> Imported:
    """The lines that a viewer shows for an SVG or SVGZ file, in its user units and with y up.

    `line_map` overrides the guess for colours and layers: {"#00aa00": "valley:90", "Notes": "ignore"}.
    """
    overrides = LineMap.parse(line_map or {})
    data = unpack(data)
    refuse_floods(data)
    root = parse_xml(data)
    if root.tag != "svg":
        raise InputError(f"{root.place}: this is not an SVG file, which begins with <svg>")
    page = read_page(root)
    scene = collect_scene(root, page.matrix, page.view)
    meanings, unused = find_meanings(scene.shapes, overrides)
    kept, dropped = _drop_decoration(scene, meanings)
    guiding = np.array([meaning.letter == GUIDE for meaning in meanings], bool)
    segments, owners, clipped = apply_clips(scene, *_segments(scene, kept & ~guiding))
    guides, guide_owners, also_clipped = apply_clips(scene, *_segments(scene, kept & guiding))
    places = [shape.place for shape in scene.shapes]
    repairs = [*unused, *scene.repairs, *dropped, *dict.fromkeys([*clipped, *also_clipped])]
    repairs += report_guesses(meanings, places, guide_owners)
    if not len(segments):
        raise InputError(ONLY_GUIDES) if len(guides) else _no_lines(repairs)
    drawing, guesses = drawing_of(meanings, places, segments, owners)

    def inks() -> tuple[Ink, ...]:
        looks = (shape.look for shape in scene.shapes)
        keys = [(look.colour, next(iter(look.names), "")) if look else (None, "") for look in looks]
        return inks_of(keys, meanings, owners, drawing.assignments)

    return Imported(drawing, (*guesses, *repairs), page.metres_per_unit, *read_credits(root), guides, inks)


def _drop_decoration(scene: Scene, meanings: list[Meaning]) -> tuple[Bools, list[Repair]]:
    """Which shapes are part of the pattern, and a repair for each of the others.

    A fill that turns out to be the sheet gets its new meaning in `meanings`.
    """
    bounds = shape_bounds(scene)
    letters = np.array([meaning.letter for meaning in meanings], "U1")
    drawn: Bools = (bounds[:, 1] - bounds[:, 0]).max(axis=1) > _SHORTEST_SHAPE
    guiding = drawn & (letters == GUIDE)
    kept = drawn & (letters != IGNORED) & ~guiding
    fills = drawn & np.array([meaning.note == UNSTROKED for meaning in meanings], bool)
    if (sheet := find_filled_sheet(scene, bounds, letters, kept, fills)) is not None:
        meanings[sheet] = Meaning("B", note="No border is drawn, so the outline of a fill was read as one")
        letters[sheet], kept[sheet] = "B", True
    reasons = {int(index): meanings[index].note for index in np.flatnonzero(~kept & ~guiding)}
    reasons |= dict.fromkeys(np.flatnonzero(~drawn).tolist(), "A shape of no length was left out.")

    def drop(found: Bools, reason: str) -> None:
        kept[found] = False
        reasons.update(dict.fromkeys(np.flatnonzero(found).tolist(), reason))

    if kept.any():
        drop(find_dots(scene, bounds, kept), "A dot that marks a vertex was left out.")
        drop(find_guides(scene, bounds, letters, kept), "A black line of a construction grid was left out.")
        drop(find_figures(bounds, letters, kept), "A shape beside the pattern was left out.")
    repairs = []
    for index in sorted(reasons):
        if scene.shapes[index].look:
            x, y = bounds[index].mean(axis=0).tolist() if drawn[index] else (0, 0)
            repairs.append(
                Repair("dropped", reasons[index], (x, y) if drawn[index] else None, scene.shapes[index].place)
            )
    return kept | guiding, repairs


def _segments(scene: Scene, kept: Bools) -> tuple[Floats, Ints]:
    """The kept shapes as straight segments, in the file's order, and the shape of each."""
    straight, curved = kept[scene.line_shapes], kept[scene.piece_shapes]
    return straight_segments(
        scene.lines[straight], scene.line_shapes[straight], scene.pieces[curved], scene.piece_shapes[curved]
    )


def _no_lines(repairs: list[Repair]) -> InputError:
    message = "the drawing has no lines; creases must be visible shapes with a stroke"
    if repairs:
        commonest = Counter(repair.message for repair in repairs).most_common(1)[0][0]
        place = next(repair.place for repair in repairs if repair.message == commonest)
        message += f" ({place + ': ' if place else ''}{commonest[0].lower()}{commonest[1:-1]})"
    return InputError(message)
