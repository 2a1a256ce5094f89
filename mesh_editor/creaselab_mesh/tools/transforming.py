"""Tools that move or copy the selection."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from creaselab_mesh.arrays import Floats
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError
from creaselab_mesh.generators.parameters import Parameter
from creaselab_mesh.pen import images_of, part_of
from creaselab_mesh.plane import heading, reflection, rotation, shift
from creaselab_mesh.tools import asking
from creaselab_mesh.tools.asking import aids, dots
from creaselab_mesh.tools.changes import Add, Change, Transform
from creaselab_mesh.tools.selecting import selected_lines
from creaselab_mesh.tools.tool import NO_PREVIEW, Ask, Asking, Bench, Pick, Preview, Tool

MOST_PREVIEWED = 4000
"""Of more lines than this, only an even sample follows the pointer."""

Show = Callable[[Floats], Preview]
"""Previews the lines under each of (k, 2, 3) maps."""


def _images(lines: Drawing, matrices: Floats) -> Preview:
    stride = math.ceil(len(lines.segments) * len(matrices) / MOST_PREVIEWED)
    sample = part_of(lines, np.arange(len(lines.segments)) % max(stride, 1) == 0)
    return Preview(images_of(sample, matrices))


def _transform(
    verb: str, ask_for_maps: Callable[[Bench, Drawing, Show], Asking[Floats]], copy: bool | None, bench: Bench
) -> Asking[Change]:
    """With `copy` None, the option decides."""
    chosen = yield from selected_lines(bench, verb)
    lines = bench.sheet.lines(chosen)
    matrices = yield from ask_for_maps(bench, lines, partial(_images, lines))
    return Transform(chosen, matrices, bench.options["copy"] if copy is None else copy)


def _shift(bench: Bench, _: Drawing, show: Show) -> Asking[Floats]:
    start = yield from asking.point("Click, or drag from, a point to carry the lines by.")
    end = yield from asking.next_point(
        bench, "Click where that point goes.", start, lambda end: show(shift(end - start)[None])
    )
    return shift(end - start)[None]


def _turn(bench: Bench, _: Drawing, show: Show) -> Asking[Floats]:
    degrees: float = bench.options["turn"]
    centre = yield from asking.point("Click the centre to turn about.")
    by_option = rotation(centre, math.radians(degrees))[None]
    prompt = f"Click a point to turn the lines by, or press Enter to turn them {degrees:g} degrees."
    handle = yield Ask(prompt, "point", dots(centre) + show(by_option), origin=centre, optional=True)
    if handle.last:
        return by_option
    asking.need_apart(bench, centre, handle.point)

    def turned(pick: Pick) -> Floats:
        asking.need_apart(bench, centre, pick.point)
        return rotation(centre, heading(pick.point - centre) - heading(handle.point - centre))[None]

    def offered(pick: Pick) -> Preview:
        return show(turned(pick)) + aids([centre, pick.point])

    shown = dots(centre, handle.point) + aids([centre, handle.point])
    return turned((yield Ask("Click where it turns to.", "point", shown, offered, centre, by_drag=True)))


def _mirror(bench: Bench, _: Drawing, show: Show) -> Asking[Floats]:
    axis = yield from asking.axis(bench, "the mirror line", NO_PREVIEW, lambda at: show(reflection(at)[None]))
    return reflection(axis)[None]


def _tile(bench: Bench, lines: Drawing, show: Show) -> Asking[Floats]:
    columns, rows = bench.options["tiles"]
    if columns * rows == 1:
        while True:
            yield Ask("Choose more than one column or row.", "place")

    def grid(along: Floats, up: Floats, rows: int = rows) -> Floats:
        offsets = [i * along + j * up for j in range(rows) for i in range(columns)][1:]
        return np.array([shift(offset) for offset in offsets]).reshape(-1, 2, 3)

    width, height = np.ptp(lines.segments.reshape(-1, 2), axis=0)
    side_by_side = grid(np.array([width, 0]), np.array([0, height]))
    prompt = "Press Enter to tile side by side, or click a point of the first tile to set the steps."
    first = yield Ask(prompt, "point", show(side_by_side), optional=True)
    if first.last:
        if min(width if columns > 1 else math.inf, height if rows > 1 else math.inf) <= bench.sheet.tolerance:
            raise InputError("the lines have no width to tile by; click the steps instead")
        return side_by_side
    start, along, up = first.point, np.zeros(2), np.zeros(2)
    if columns > 1:
        prompt = "Click the same point of the next tile in the row."
        end = yield from asking.next_point(bench, prompt, start, lambda end: show(grid(end - start, up, 1)))
        along = end - start
    if rows > 1:
        prompt = "Click the same point of the first tile in the next row."
        end = yield from asking.next_point(bench, prompt, start, lambda end: show(grid(along, end - start)))
        up = end - start
    return grid(along, up)


def _radial(bench: Bench, _: Drawing, show: Show) -> Asking[Floats]:
    count: int = bench.options["around"]

    def ring(centre: Floats) -> Floats:
        return np.array([rotation(centre, math.tau * k / count) for k in range(1, count)])

    prompt = f"Click the centre to repeat the lines {count} times round."
    return ring((yield from asking.point(prompt, preview=lambda centre: show(ring(centre)))))


def paste_tool(lines: Drawing) -> Tool:
    """Places these lines by their lowest, leftmost end."""
    ends = lines.segments.reshape(-1, 2)
    handle = ends[np.hypot(*(ends - ends.min(axis=0)).T).argmin()]

    def run(_: Bench) -> Asking[Change]:
        def placed(pick: Pick) -> Floats:
            return shift(np.zeros(2) if pick.last else pick.point - handle)[None]

        prompt = "Click where the lines go, or press Enter to put them where they were."
        pick = yield Ask(prompt, "point", preview=lambda pick: _images(lines, placed(pick)), optional=True)
        return Add(images_of(lines, placed(pick)), select=True)

    return Tool("paste", "Paste", run, once=True)


_COPY = Parameter("copy", "keep the original lines", False)
_TURN = Parameter("turn", "counterclockwise, when Enter is pressed", 90.0, -360, 360, ("DEGREES",))
_TILES = Parameter("tiles", "columns and rows, with the original", (2, 2), 1, 64, ("X", "Y"))
_AROUND = Parameter("around", "times round the centre, with the original", 4, 2, 64, ("N",))

MOVE = Tool("move", "Move", partial(_transform, "move", _shift, None), (_COPY,))
ROTATE = Tool("rotate", "Rotate", partial(_transform, "rotate", _turn, None), (_TURN, _COPY))
MIRROR = Tool("mirror", "Mirror", partial(_transform, "mirror", _mirror, False))
MIRROR_COPY = Tool("mirror-copy", "Mirror copy", partial(_transform, "mirror", _mirror, True))
TILE = Tool("tile", "Tile", partial(_transform, "tile", _tile, True), (_TILES,))
RADIAL_COPY = Tool("radial-copy", "Radial copy", partial(_transform, "repeat", _radial, True), (_AROUND,))
