"""Tools that draw curves. They are here, not with the others, because the readers flatten the curves."""

from __future__ import annotations

import math

import numpy as np

from creaselab.formats.readers.curves import REACH, arc_pieces, flatten_curves
from creaselab_mesh.arrays import Floats
from creaselab_mesh.contacts import cross, lengths_of
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError
from creaselab_mesh.plane import across, box, heading, length
from creaselab_mesh.selection import Selection
from creaselab_mesh.tools import asking
from creaselab_mesh.tools.asking import aids, dots
from creaselab_mesh.tools.changes import Add, Change
from creaselab_mesh.tools.tool import Ask, Asking, Bench, Pick, Preview, Tool

LARGEST_RADIUS = 1e3
"""In sheets. An arc that is flatter than this is refused as a straight line."""
SKETCH_STEPS = 12


def arc_through(start: Floats, through: Floats, end: Floats, largest_radius: float) -> Floats:
    """(n, 4, 2) cubics along the circle. If it ends where it starts, `through` is the opposite point."""
    a, b = through - start, end - start
    twice_area = float(cross(a, b))
    if not b.any():
        centre, sweep = (start + through) / 2, math.tau
    elif 2 * abs(twice_area) * largest_radius <= length(a) * length(b) * length(b - a):
        raise InputError("the three points are in a line")
    else:
        centre = start + across((b @ b) * a - (a @ a) * b) / (2 * twice_area)
        sweep = (heading(end - centre) - heading(start - centre)) % math.copysign(math.tau, twice_area)
    (x, y), (u, v) = centre, start - centre
    pieces = arc_pieces((x, y), (u, v), (-v, u), 0, sweep)
    pieces[0, 0], pieces[-1, -1] = start, end
    return pieces


def spline_through(points: Floats) -> Floats:
    """(n - 1, 4, 2) cubics through the points, with no jump in curvature. A closed curve has none at all."""
    steps = np.sqrt(lengths_of(np.diff(points, axis=0)))  # Centripetal knots keep it from looping.
    slopes, count = np.diff(points, axis=0) / steps[:, None], len(steps)
    closed = count > 1 and np.array_equal(points[0], points[-1])
    firsts, lasts = np.arange(count), (np.arange(count) + 1) % (count if closed else count + 1)
    # The tangents that minimise the bending energy.
    matrix, loads = np.zeros((lasts.max() + 1,) * 2), np.zeros((lasts.max() + 1, 2))
    for one, other in ((firsts, lasts), (lasts, firsts)):
        np.add.at(matrix, (one, one), 2 / steps)
        np.add.at(matrix, (one, other), 1 / steps)
        np.add.at(loads, one, 3 * slopes / steps[:, None])
    tangents = np.linalg.solve(matrix, loads)
    leaving, arriving = (tangents[ends] * steps[:, None] / 3 for ends in (firsts, lasts))
    return np.stack([points[:-1], points[:-1] + leaving, points[1:] - arriving, points[1:]], axis=1)


def _flattened(bench: Bench, pieces: Floats) -> Drawing:
    """Even steps, with a vertex wherever the curve meets a line. The border gives them their scale."""
    sheet, corners = bench.sheet, pieces.reshape(-1, 2)
    margin = REACH * sheet.pattern.size
    near = sheet.touching_box(box(corners.min(axis=0) - margin, corners.max(axis=0) + margin))
    lines = sheet.lines(Selection(near.edges) | sheet.of_kinds("B")).segments
    return bench.pen.draw(flatten_curves(pieces, np.zeros(len(pieces), np.intp), lines)[0])


def _sketch(bench: Bench, pieces: Floats) -> Preview:
    """Quick enough to follow the pointer."""
    t = np.linspace(0, 1, SKETCH_STEPS + 1)[:, None]
    points = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ pieces
    return Preview(bench.pen.draw(np.stack([points[:, :-1], points[:, 1:]], axis=2)))


def _arc(bench: Bench) -> Asking[Change]:
    start = yield from asking.point("Click where the arc starts.")
    through = yield from asking.next_point(
        bench, "Click a point that it passes through.", start, lambda at: aids([start, at])
    )

    def pieces(end: Floats) -> Floats:
        end = start if length(end - start) <= bench.sheet.tolerance else end
        return arc_through(start, through, end, LARGEST_RADIUS * bench.sheet.pattern.size)

    prompt = "Click where it ends, or its start again for a circle."
    end = yield from asking.next_point(
        bench, prompt, through, lambda at: _sketch(bench, pieces(at)), dots(start)
    )
    return Add(_flattened(bench, pieces(end)))


def _curve(bench: Bench) -> Asking[Change]:
    points = [(yield from asking.point("Click where the curve starts."))]

    def extended(pick: Pick) -> tuple[list[Floats], bool]:
        """The points with this pick, and whether it is the last."""
        if pick.last or length(pick.point - points[-1]) <= max(pick.radius / 2, bench.sheet.tolerance):
            if len(points) < 2:
                raise InputError("that is the same point again; pick another")
            return points, True
        if len(points) > 2 and length(pick.point - points[0]) <= max(pick.radius, bench.sheet.tolerance):
            return [*points, points[0]], True
        return [*points, pick.point], False

    def offered(pick: Pick) -> Preview:
        return _sketch(bench, spline_through(np.array(extended(pick)[0])))

    finished = False
    while not finished:
        ending = " To end it, press Enter or click the last point again." if len(points) > 1 else ""
        prompt = f"Click the next point that it passes through.{ending}"
        pick = yield Ask(prompt, "point", dots(*points), offered, by_drag=True, optional=bool(ending))
        points, finished = extended(pick)
    return Add(_flattened(bench, spline_through(np.array(points))))


ARC = Tool("arc", "Arc", _arc)
CURVE = Tool("curve", "Smooth curve", _curve)
