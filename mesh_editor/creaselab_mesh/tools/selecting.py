"""Choosing lines by a click, a box or a lasso."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from creaselab_mesh.arrays import Floats
from creaselab_mesh.plane import box, chain
from creaselab_mesh.selection import Selection
from creaselab_mesh.tools.changes import Change, Select
from creaselab_mesh.tools.tool import NO_PREVIEW, Ask, Asking, Bench, Pick, Preview, Tool

Outline = Callable[[Floats], Floats]


def _box_of(path: Floats) -> Floats:
    return box(path[0], path[-1])


def _stroke(
    bench: Bench, prompt: str, outline: Outline, find: Callable[[Floats], Selection]
) -> Asking[tuple[Selection, Pick]]:
    def shown(pick: Pick) -> Preview:
        if len(pick.path) < 2:
            return NO_PREVIEW
        polygon = outline(pick.path)
        return Preview(marked=bench.sheet.lines(find(polygon)).segments, aids=chain(polygon, closed=True))

    pick = yield Ask(prompt, "stroke", preview=shown)
    return (pick.line if len(pick.path) < 2 else find(outline(pick.path))), pick


def touched_lines(bench: Bench, prompt: str) -> Asking[Selection]:
    """The line that is clicked, or all that a box touches."""
    lines, _ = yield from _stroke(bench, prompt, _box_of, bench.sheet.touching_box)
    return lines


def selected_lines(bench: Bench, verb: str) -> Asking[Selection]:
    """The selection; if there is none, the user is asked for one."""
    lines = bench.selection
    while not lines:
        prompt = f"Drag a box round the lines to {verb}, or click one."
        lines, _ = yield from _stroke(bench, prompt, _box_of, bench.sheet.within)
    return lines


def _select(how: str, outline: Outline, bench: Bench) -> Asking[Change]:
    prompt = f"Click a line, or {how} round several. Shift adds to the selection, and Ctrl takes away."
    lines, pick = yield from _stroke(bench, prompt, outline, bench.sheet.within)
    if pick.modifiers & {"ctrl", "alt"}:
        return Select(lines, "subtract")
    return Select(lines, "add" if "shift" in pick.modifiers else "replace")


BOX = Tool("select", "Box select", partial(_select, "drag a box", _box_of))
LASSO = Tool("lasso", "Lasso", partial(_select, "draw a loop", lambda path: path))
