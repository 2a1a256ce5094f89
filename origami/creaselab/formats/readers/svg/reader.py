"""Reads an SVG file as the loose lines of a crease pattern."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import numpy as np

from creaselab.formats.line_kinds import IGNORED, LineMap
from creaselab.formats.readers.curves import flatten_curves
from creaselab.formats.readers.imported import Imported
from creaselab.formats.readers.limits import MAX_SEGMENTS, check_count
from creaselab.formats.readers.meaning import Meaning, report_guesses, signed_angles
from creaselab.formats.readers.monochrome import read_monochrome
from creaselab.formats.readers.safe_xml import parse_xml, unpack
from creaselab.formats.readers.svg.census import refuse_floods
from creaselab.formats.readers.svg.clipping import apply_clips
from creaselab.formats.readers.svg.decoration import find_dots, find_figures, find_guides, shape_bounds
from creaselab.formats.readers.svg.meaning import find_meanings
from creaselab.formats.readers.svg.page import read_credits, read_page
from creaselab.formats.readers.svg.scene import Scene, collect_scene
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.drawing import Drawing, Repair
from creaselab_mesh.errors import InputError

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
    segments, owners, clipped = apply_clips(scene, *_segments(scene, kept))
    repairs = [*unused, *scene.repairs, *dropped, *clipped]
    if not len(segments):
        raise _no_lines(repairs)

    meanings, borders = read_monochrome(meanings, segments, owners)
    letters = np.where(borders, "B", np.array([meaning.letter for meaning in meanings])[owners])
    angles = signed_angles(letters, np.array([meaning.angle for meaning in meanings])[owners])
    places = [shape.place for shape in scene.shapes]
    guesses = report_guesses([(meanings[i].note, places[i]) for i in np.unique(owners) if meanings[i].note])
    drawing = Drawing(segments, letters, angles, [places[owner] for owner in owners.tolist()])
    return Imported(drawing, (*guesses, *repairs), page.metres_per_unit, *read_credits(root))


def _drop_decoration(scene: Scene, meanings: list[Meaning]) -> tuple[Bools, list[Repair]]:
    """Which shapes are part of the pattern, and a repair for each of the others."""
    bounds = shape_bounds(scene)
    letters = np.array([meaning.letter for meaning in meanings], "U1")
    drawn: Bools = (bounds[:, 1] - bounds[:, 0]).max(axis=1) > _SHORTEST_SHAPE
    kept = drawn & (letters != IGNORED)
    reasons = {int(index): meanings[index].note for index in np.flatnonzero(~kept)}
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
    return kept, repairs


def _segments(scene: Scene, kept: Bools) -> tuple[Floats, Ints]:
    """The kept shapes as straight segments, in the file's order, and the shape of each."""
    straight, curved = kept[scene.line_shapes], kept[scene.piece_shapes]
    lines = scene.lines[straight]
    chords, chord_shapes = flatten_curves(scene.pieces[curved], scene.piece_shapes[curved], lines)
    owners = np.concatenate([scene.line_shapes[straight], chord_shapes])
    check_count(len(owners), MAX_SEGMENTS, "segments")
    order = np.argsort(owners, kind="stable")
    return np.concatenate([lines, chords])[order], owners[order]


def _no_lines(repairs: list[Repair]) -> InputError:
    message = "the drawing has no lines; creases must be visible shapes with a stroke"
    if repairs:
        commonest = Counter(repair.message for repair in repairs).most_common(1)[0][0]
        place = next(repair.place for repair in repairs if repair.message == commonest)
        message += f" ({place + ': ' if place else ''}{commonest[0].lower()}{commonest[1:-1]})"
    return InputError(message)
