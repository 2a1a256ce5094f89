"""Tools that work a crease out from those that are there."""

from __future__ import annotations

import numpy as np

from creaselab_mesh import constructions
from creaselab_mesh.arrays import Floats
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError
from creaselab_mesh.pen import joined
from creaselab_mesh.plane import across, direction, foot, length, mapped, meeting, reflection
from creaselab_mesh.tools import asking
from creaselab_mesh.tools.asking import PickedLine, aids, dots, marks
from creaselab_mesh.tools.changes import Add, Change
from creaselab_mesh.tools.tool import Ask, Asking, Bench, Preview, Tool

PREVIEW_BOUNCES = 60
"""A longer ray is shown only this far, so that the pointer stays quick."""


def _first_stop(bench: Bench, start: Floats, way: Floats) -> Preview:
    return Preview(bench.pen.draw([[start, stop] for stop in bench.sheet.stops(start, way)[:1]]))


def _bisector(bench: Bench) -> Asking[Change]:
    first = yield Ask("Click one side of the angle, or a point on that side.", "point or line")
    if first.line:
        return (yield from _bisector_of_lines(bench, asking.picked_line(bench, first)))
    one = first.point
    apex = yield from asking.next_point(
        bench, "Click the angle's corner.", one, lambda apex: aids([one, apex])
    )

    def offered(other: Floats) -> Preview:
        return aids([apex, other]) + _first_stop(bench, apex, constructions.bisector(one, apex, other))

    other = yield from asking.next_point(
        bench, "Click a point on the other side.", apex, offered, dots(one) + aids([one, apex])
    )
    way = constructions.bisector(one, apex, other)
    return Add((yield from asking.run_to(bench, apex, [way], dots(one, apex, other))))


def _bisector_of_lines(bench: Bench, one: PickedLine) -> Asking[Change]:
    def halved(other: PickedLine) -> tuple[Floats, Floats] | Drawing:
        """A corner and the way from it, or the line between two parallels."""
        here, there = foot(one.clicked, one.segment), foot(other.clicked, other.segment)
        if (apex := meeting(one.segment, other.segment)) is not None:
            return apex, constructions.bisector(here, apex, there)
        if length(gap := foot(here, other.segment) - here) <= bench.sheet.tolerance:
            raise InputError("that is the same line again; pick another")
        return bench.pen.draw(bench.sheet.chords(one.segment + gap / 2))

    def offered(other: PickedLine) -> Preview:
        found = halved(other)
        return Preview(found) if isinstance(found, Drawing) else _first_stop(bench, *found)

    other = yield from asking.line(bench, "Click the other side of the angle.", marks(one.segment), offered)
    if isinstance(found := halved(other), Drawing):
        return Add(found)
    return Add((yield from asking.run_to(bench, found[0], [found[1]], marks(one.segment, other.segment))))


def _perpendicular(bench: Bench) -> Asking[Change]:
    start = yield from asking.point("Click the point where the perpendicular starts.")

    def dropped(base: PickedLine) -> Drawing | None:
        end = foot(start, base.segment)
        return bench.pen.draw([start, end]) if length(end - start) > bench.sheet.tolerance else None

    def offered(base: PickedLine) -> Preview:
        if drawn := dropped(base):
            return Preview(drawn) + aids([base.segment[0], drawn.segments[0, 1]])
        way = across(direction(*base.segment))
        return _first_stop(bench, start, way) + _first_stop(bench, start, -way)

    base = yield from asking.line(bench, "Click the line that it is perpendicular to.", dots(start), offered)
    way, shown = across(direction(*base.segment)), dots(start) + marks(base.segment)
    return Add(dropped(base) or (yield from asking.run_to(bench, start, [way, -way], shown)))


def _extend(bench: Bench) -> Asking[Change]:
    def whole(line: PickedLine) -> Floats:
        """All of the straight line that was clicked, ending at the nearer end that can go on."""
        edges = line.selection.edges
        ends = bench.sheet.snapper.straight_line(int(edges[0]))[1] if len(edges) else line.segment
        ends = ends[np.argsort(-np.hypot(*(ends - line.clicked).T))]
        return ends if len(bench.sheet.stops(ends[1], direction(*ends))) else ends[::-1]

    def offered(line: PickedLine) -> Preview:
        ends = whole(line)
        return _first_stop(bench, ends[1], direction(*ends))

    ends = whole((yield from asking.line(bench, "Click a line, near the end to extend.", preview=offered)))
    return Add((yield from asking.run_to(bench, ends[1], [direction(*ends)], marks(ends))))


def _mirror_line(bench: Bench) -> Asking[Change]:
    line = yield from asking.line(bench, "Click the line to mirror.")

    def image(axis: Floats) -> Drawing:
        ends = mapped(line.segment, reflection(axis))
        fixed = np.hypot(*(ends - line.segment).T) <= bench.sheet.tolerance
        if fixed.all():
            raise InputError("the line lies along the mirror, so it is its own image")
        if fixed.any():
            # It bounces off the mirror, and like any crease it runs on until it meets another.
            start, end = line.segment[fixed][0], ends[~fixed][0]
            ends = np.array([start, next(iter(bench.sheet.stops(start, direction(start, end), False)), end)])
        return bench.pen.draw(ends)

    axis = yield from asking.axis(
        bench, "the mirror line", marks(line.segment), lambda at: Preview(image(at))
    )
    return Add(image(axis))


def _rabbit_ear(bench: Bench) -> Asking[Change]:
    pen = bench.pen
    one = yield from asking.point("Click a corner of the triangle.")
    two = yield from asking.next_point(bench, "Click its second corner.", one, lambda two: aids([one, two]))

    def ear(three: Floats) -> tuple[Drawing, list[Drawing]]:
        spokes, hinges = constructions.rabbit_ear(np.array([one, two, three]), bench.sheet.tolerance)
        return pen.draw(spokes), [pen.opposite.draw(hinge) for hinge in hinges]

    def offered(three: Floats) -> Preview:
        spokes, hinges = ear(three)
        return Preview(spokes, joined(hinges)) + aids([two, three], [three, one])

    shown = dots(one) + aids([one, two])
    spokes, hinges = ear(
        (yield from asking.next_point(bench, "Click its third corner.", two, offered, shown))
    )
    hinge = yield from asking.choice(hinges, Preview(spokes), "Click the side that the ear's hinge runs to.")
    return Add(joined([spokes, hinge]))


def _ray(bench: Bench) -> Asking[Change]:
    start = yield from asking.point("Click, or drag from, where the ray starts.")

    def drawn(aim: Floats, bounces: int = constructions.MOST_BOUNCES) -> Drawing:
        legs = constructions.reflected_ray(bench.sheet, start, direction(start, aim), bounces)
        if not len(legs):
            raise InputError("that ray does not cross the paper")
        return joined((bench.pen.opposite if k % 2 else bench.pen).draw(leg) for k, leg in enumerate(legs))

    prompt = "Click a point to aim it at. It reflects at each crease."
    aim = yield from asking.next_point(bench, prompt, start, lambda aim: Preview(drawn(aim, PREVIEW_BOUNCES)))
    return Add(drawn(aim))


def _complete_vertex(bench: Bench) -> Asking[Change]:
    def solutions(point: Floats) -> list[Drawing]:
        return constructions.completions(bench.sheet, point, bench.pen.angle)

    prompt = "Click a vertex at which an odd number of creases meet."
    vertex = yield from asking.point(prompt, preview=lambda point: asking.offer(solutions(point)))
    return Add((yield from asking.choice(solutions(vertex), dots(vertex), "Click the crease to add.")))


BISECTOR = Tool("bisector", "Bisector", _bisector)
PERPENDICULAR = Tool("perpendicular", "Perpendicular", _perpendicular)
EXTEND = Tool("extend", "Extend", _extend)
MIRROR_LINE = Tool("mirror-line", "Mirror a line", _mirror_line)
RABBIT_EAR = Tool("rabbit-ear", "Rabbit ear", _rabbit_ear)
RAY = Tool("ray", "Reflecting ray", _ray)
COMPLETE_VERTEX = Tool("complete-vertex", "Complete a vertex", _complete_vertex)
