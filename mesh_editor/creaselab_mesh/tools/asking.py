"""Questions that many tools ask. Use them with `yield from`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from creaselab_mesh.arrays import Floats
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError
from creaselab_mesh.pen import joined
from creaselab_mesh.plane import distances, length, meeting
from creaselab_mesh.selection import Selection
from creaselab_mesh.tools.tool import NO_PREVIEW, Ask, Asking, Bench, Pick, Preview


@dataclass(frozen=True, eq=False)
class PickedLine:
    segment: Floats
    """(2, 2), with the end that is nearer to the click last."""
    clicked: Floats
    selection: Selection


def dots(*points: Floats) -> Preview:
    return Preview(points=np.array(points, float).reshape(-1, 2))


def marks(*segments: Floats) -> Preview:
    return Preview(marked=np.array(segments, float).reshape(-1, 2, 2))


def aids(*segments: Floats | Sequence[Floats]) -> Preview:
    return Preview(aids=np.array(segments, float).reshape(-1, 2, 2))


def picked_line(bench: Bench, pick: Pick) -> PickedLine:
    segment = bench.sheet.lines(pick.line).segments[0]
    nearer_first = length(segment[0] - pick.point) < length(segment[1] - pick.point)
    return PickedLine(segment[::-1] if nearer_first else segment, pick.point, pick.line)


def need_apart(bench: Bench, one: Floats, other: Floats) -> None:
    if length(other - one) <= bench.sheet.tolerance:
        raise InputError("that is the same point again; pick another")


def point(
    prompt: str, shown: Preview = NO_PREVIEW, preview: Callable[[Floats], Preview] | None = None
) -> Asking[Floats]:
    pick = yield Ask(prompt, "point", shown, preview and (lambda pick: preview(pick.point)))
    return pick.point


def next_point(
    bench: Bench,
    prompt: str,
    start: Floats,
    preview: Callable[[Floats], Preview],
    shown: Preview = NO_PREVIEW,
) -> Asking[Floats]:
    """A point other than `start`, which was picked last: by a second click, or by dragging from there."""

    def end_of(pick: Pick) -> Floats:
        need_apart(bench, start, pick.point)
        return pick.point

    ask = Ask(prompt, "point", shown + dots(start), lambda pick: preview(end_of(pick)), start, by_drag=True)
    return end_of((yield ask))


def line(
    bench: Bench,
    prompt: str,
    shown: Preview = NO_PREVIEW,
    preview: Callable[[PickedLine], Preview] | None = None,
) -> Asking[PickedLine]:
    pick = yield Ask(prompt, "line", shown, preview and (lambda pick: preview(picked_line(bench, pick))))
    return picked_line(bench, pick)


def axis(bench: Bench, what: str, shown: Preview, preview: Callable[[Floats], Preview]) -> Asking[Floats]:
    """(2, 2) an existing line, or else the one through two points."""

    def offered(pick: Pick) -> Preview:
        return preview(picked_line(bench, pick).segment) if pick.line else NO_PREVIEW

    pick = yield Ask(f"Click {what}, or the first of two points on it.", "point or line", shown, offered)
    if pick.line:
        return picked_line(bench, pick).segment
    start = pick.point
    end = yield from next_point(
        bench,
        f"Click a second point on {what}.",
        start,
        lambda end: aids([start, end]) + preview(np.array([start, end])),
        shown,
    )
    return np.array([start, end])


def choice(
    solutions: Sequence[Drawing], shown: Preview = NO_PREVIEW, prompt: str = "Click the one that you want."
) -> Asking[Drawing]:
    """The solution nearest to a click. Of one, there is no need to ask."""
    if len(solutions) == 1:
        return solutions[0]

    def nearest(pick: Pick) -> Drawing:
        return min(solutions, key=lambda solution: distances(pick.point, solution.segments).min())

    ask = Ask(
        f"There are {len(solutions)} solutions. {prompt}",
        "place",
        shown + Preview(others=joined(solutions)),
        lambda pick: Preview(nearest(pick)),
    )
    return nearest((yield ask))


def offer(solutions: Sequence[Drawing]) -> Preview:
    """The preview of a pick that leads to `choice`."""
    return Preview(solutions[0]) if len(solutions) == 1 else Preview(others=joined(solutions))


def run_to(bench: Bench, start: Floats, ways: Sequence[Floats], shown: Preview) -> Asking[Drawing]:
    """A line from `start` along one of the unit vectors, as far as the crossing that is clicked."""
    stops = np.concatenate([bench.sheet.stops(start, way) for way in ways])
    if not len(stops):
        raise InputError("that line leaves the paper at once")

    def drawn(pick: Pick) -> Drawing:
        wanted = pick.point
        if pick.line:
            # Anywhere on a line that it crosses means that line.
            crossing = meeting(picked_line(bench, pick).segment, np.array([start, start + ways[0]]))
            if crossing is not None and np.hypot(*(stops - crossing).T).min() <= bench.sheet.tolerance:
                wanted = crossing
        return bench.pen.draw([start, stops[np.hypot(*(stops - wanted).T).argmin()]])

    if len(stops) == 1:
        return bench.pen.draw([start, stops[0]])
    reaches = [[start, stops[((stops - start) @ way).argmax()]] for way in ways]
    ask = Ask(
        "Click the line at which it ends.", "place", shown + aids(*reaches), lambda p: Preview(drawn(p))
    )
    return drawn((yield ask))
