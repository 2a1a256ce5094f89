"""Tools that draw a line between points, and that change or erase existing lines."""

from __future__ import annotations

import numpy as np

from creaselab_mesh.arrays import Floats
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.generators.parameters import Parameter
from creaselab_mesh.plane import chain
from creaselab_mesh.tools import asking
from creaselab_mesh.tools.changes import Add, Assign, Change, Erase, Flip
from creaselab_mesh.tools.selecting import touched_lines
from creaselab_mesh.tools.tool import NO_PREVIEW, Ask, Asking, Bench, Pick, Preview, Tool


def _line(bench: Bench) -> Asking[Change]:
    pen = bench.pen
    start = yield from asking.point(f"Click, or drag from, where the {pen.name} starts.")
    end = yield from asking.next_point(
        bench,
        f"Click where the {pen.name} ends. Esc cancels.",
        start,
        lambda end: Preview(pen.draw([start, end])),
    )
    return Add(pen.draw([start, end]))


def _divide(bench: Bench) -> Asking[Change]:
    parts: int = bench.options["parts"]

    def divided(whole: Drawing) -> Drawing:
        pieces = chain(np.linspace(whole.segments[0, 0], whole.segments[0, 1], parts + 1))
        return Drawing(pieces, whole.assignments.repeat(parts), whole.angles.repeat(parts))

    def shown(whole: Drawing) -> Preview:
        pieces = divided(whole)
        return Preview(pieces, points=pieces.segments[1:, 0])

    def offered(pick: Pick) -> Preview:
        return shown(bench.sheet.lines(pick.line)) if pick.line else NO_PREVIEW

    def drawn(end: Floats) -> Drawing:
        return bench.pen.draw([first.point, end])

    prompt = f"Click a line to divide into {parts} parts, or the point where a new one starts."
    first = yield Ask(prompt, "point or line", preview=offered)
    if first.line:
        return Add(divided(bench.sheet.lines(first.line)))
    end = yield from asking.next_point(
        bench, "Click where it ends.", first.point, lambda end: shown(drawn(end))
    )
    return Add(divided(drawn(end)))


def _erase(bench: Bench) -> Asking[Change]:
    return Erase((yield from touched_lines(bench, "Click a line to erase it, or drag a box over several.")))


def _flip(bench: Bench) -> Asking[Change]:
    prompt = "Click a crease to flip it between mountain and valley, or drag a box over several."
    return Flip((yield from touched_lines(bench, prompt)))


def _assign(bench: Bench) -> Asking[Change]:
    prompt = f"Click a line to make it a {bench.pen.name}, or drag a box over several."
    return Assign((yield from touched_lines(bench, prompt)), bench.pen)


LINE = Tool("line", "Line", _line)
DIVIDE = Tool("divide", "Divide", _divide, (Parameter("parts", "equal parts", 3, 2, 256, ("N",)),))
ERASE = Tool("erase", "Erase", _erase)
FLIP = Tool("flip", "Flip mountain and valley", _flip)
ASSIGN = Tool("assign", "Change kind or angle", _assign)
