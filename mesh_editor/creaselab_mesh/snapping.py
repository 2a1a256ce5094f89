"""Finds what the pointer means: a vertex, a crossing, a midpoint, a grid point, a line or a face.

There is no index to rebuild after an edit: one whole-array pass over the largest designs is quick enough.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import shapely
from numpy.typing import ArrayLike

from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.contacts import lengths_of
from creaselab_mesh.edits import joining_distance
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import following_corners
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.segments import clipped, crossing_points, nearest_points

SnapKind = Literal["vertex", "crossing", "grid", "midpoint", "angle", "line", "free"]
GridKind = Literal["none", "square", "triangular"]

MOST_DIVISIONS = 1024
# The nearest point wins, after these shares of the radius are added to its distance. So a vertex is
# preferred, but a midpoint beside it can still be reached.
HANDICAPS: dict[SnapKind, float] = {
    "vertex": 0,
    "crossing": 0.15,
    "angle": 0.25,
    "grid": 0.3,
    "midpoint": 0.45,
}
GRID_CROSSING_HANDICAP = 0.6
# Of the lines within the radius, this many are searched for crossings, and this many followed to their ends.
LINES_CROSSED, LINES_FOLLOWED = 24, 3
# The directions of each grid's lines, in degrees from its base line.
GRID_DIRECTIONS = {"none": (), "square": (0, 90), "triangular": (0, 60, 120)}


@dataclass(frozen=True)
class SnapSettings:
    """What the pointer is drawn to."""

    vertices: bool = True
    crossings: bool = True
    midpoints: bool = True
    lines: bool = True
    grid: GridKind = "none"
    divisions: int = 8
    """Grid cells along the sheet's longer side."""
    angle_step: float | None = None
    """Degrees between the directions that a line may take from its first point, such as 22.5 or 15."""

    def __post_init__(self) -> None:
        if self.grid not in GRID_DIRECTIONS:
            raise InputError(f"The grid {self.grid!r} is none of {', '.join(GRID_DIRECTIONS)}.")
        if not 1 <= self.divisions <= MOST_DIVISIONS:
            raise InputError(f"A grid has from 1 to {MOST_DIVISIONS:,} divisions, not {self.divisions}.")
        if self.angle_step is not None and not 0 < self.angle_step <= 180:
            raise InputError(f"An angle step must be over 0 and at most 180 degrees, not {self.angle_step}.")


@dataclass(frozen=True, eq=False)
class Snap:
    """A point, and what it lies on. An "angle" point lies on a ray, and maybe on a line too."""

    point: Floats
    """(2,)"""
    kind: SnapKind


@dataclass(frozen=True, eq=False)
class Line:
    """An edge or a guide."""

    segment: Floats
    """(2, 2)"""
    edge: int | None
    guide: int | None


class Snapper:
    """Answers questions about one pattern. Points and radii are in its unit. Joins (J) are never found."""

    def __init__(
        self, pattern: Pattern, guides: Floats | None = None, settings: SnapSettings | None = None
    ) -> None:
        self.pattern = pattern
        self.guides = np.empty((0, 2, 2)) if guides is None else guides
        self.settings = settings or SnapSettings()
        self._midpoints: dict[int, Floats] = {}

    def point(self, xy: ArrayLike, radius: float, origin: ArrayLike | None = None) -> Snap:
        """The best point within the radius; or else the nearest on a line, or on a ray from `origin`."""
        pointer = np.array(xy, float)
        rows, lines = self._lines_near(pointer, radius)
        rays = self._rays(pointer, radius, origin)
        best, least = None, math.inf
        for kind, handicap, points in self._candidates(pointer, radius, rows, lines, rays):
            distances = lengths_of(points - pointer)
            if len(points) and distances.min() <= radius and distances.min() + handicap * radius < least:
                best, least = Snap(points[distances.argmin()], kind), distances.min() + handicap * radius
        if best is not None:
            return self._named(best, lines)
        on_ray = nearest_points(rays, pointer)
        if self.settings.lines and len(lines) and not (lengths_of(on_ray - pointer) <= radius).any():
            return Snap(nearest_points(lines[:1], pointer)[0], "line")
        return Snap(on_ray[0], "angle") if len(rays) else Snap(pointer, "free")

    def line(self, xy: ArrayLike, radius: float) -> Line | None:
        """The nearest edge or guide within the radius."""
        rows, lines = self._lines_near(np.array(xy, float), radius)
        if not len(rows):
            return None
        row, count = int(rows[0]), len(self.pattern.edges)
        return Line(lines[0], row, None) if row < count else Line(lines[0], None, row - count)

    def face(self, xy: ArrayLike) -> int | None:
        """The face under the point, or None off the paper."""
        (x, y), starts, tails = np.array(xy, float), self.pattern.face_starts, self.pattern.face_vertices
        heads, above = tails[following_corners(starts)], self._columns[1] > y
        sides = np.flatnonzero(above[tails] != above[heads])
        # Both faces of an edge must work out the very same crossing.
        ends = self.pattern.vertices[np.sort([tails[sides], heads[sides]], axis=0)]
        (x0, y0), (x1, y1) = ends.transpose(0, 2, 1)
        passed = sides[x0 + (y - y0) / (y1 - y0) * (x1 - x0) > x]
        faces = np.flatnonzero(np.bincount(np.searchsorted(starts, passed, side="right") - 1) % 2)
        return int(faces[0]) if len(faces) else None

    def edges_in(self, polygon: ArrayLike) -> Ints:
        """The edges that lie wholly inside a box or lasso with these corners (n, 2)."""
        area = lasso_area(polygon)
        inside = np.asarray(shapely.intersects_xy(area, *self._columns))[self.pattern.edges]
        edges = np.flatnonzero(inside[:, 0] & inside[:, 1] & self._visible)
        if not len(edges) or shapely.equals(area, shapely.convex_hull(area)):
            return edges
        return edges[shapely.covers(area, shapely.linestrings(self._segments(edges)))]

    def guides_in(self, polygon: ArrayLike) -> Ints:
        return np.flatnonzero(shapely.covers(lasso_area(polygon), shapely.linestrings(self.guides)))

    def edges_crossing(self, segment: ArrayLike) -> Ints:
        """The edges that a segment (2, 2) crosses or touches."""
        ends = np.array(segment, float)
        edges = self._edges_in_box(ends.min(axis=0), ends.max(axis=0))
        return edges[touching(self._segments(edges), ends)]

    def guides_crossing(self, segment: ArrayLike) -> Ints:
        return np.flatnonzero(touching(self.guides, np.array(segment, float)))

    def straight_line(self, edge: int) -> tuple[Ints, Floats]:
        """The edges of the whole straight line that an edge is part of, in order, and its ends (2, 2)."""
        edges, (x, y) = self.pattern.edges, self._columns
        start, end = self.pattern.vertices[edges[edge]]
        length = float(lengths_of(end - start))
        cosine, sine = (end - start) / length
        x, y = x - start[0], y - start[1]
        along = x * cosine + y * sine
        # The further from a short edge, the less its direction can be trusted.
        on_line = np.abs(y * cosine - x * sine) <= self._tolerance * (1 + 2 * np.abs(along) / length)
        found = np.flatnonzero(on_line[edges[:, 0]] & on_line[edges[:, 1]] & self._visible)
        found = np.union1d(found, [edge])
        ends = np.take_along_axis(edges[found], along[edges[found]].argsort(axis=1), axis=1)
        order = np.argsort(along[ends[:, 0]])
        found, ends = found[order], ends[order]
        runs = np.cumsum(ends[:, 0] != np.roll(ends[:, 1], 1))
        run = runs == runs[found == edge]
        return found[run], self.pattern.vertices[ends[run].ravel()[[0, -1]]]

    def grid_segments(self) -> Floats:
        """(n, 2, 2) the grid's lines, across the sheet's bounding box."""
        return self._grid

    def _candidates(
        self, pointer: Floats, radius: float, rows: Ints, lines: Floats, rays: Floats
    ) -> Iterator[tuple[SnapKind, float, Floats]]:
        settings, is_edge = self.settings, rows < len(self.pattern.edges)
        few = lines[:LINES_CROSSED]
        points: dict[SnapKind, Floats] = {"angle": crossing_points(few, rays)}
        if settings.vertices:
            points["vertex"] = lines.reshape(-1, 2)
        if settings.crossings:
            points["crossing"] = crossing_points(few, lines[~is_edge][:LINES_CROSSED])
        lead = (HANDICAPS["midpoint"] - HANDICAPS["vertex"]) * radius
        # Following a line takes a pass over the pattern, which is wasted where a vertex is sure to win.
        if settings.midpoints and not (settings.vertices and (lengths_of(lines - pointer) < lead).any()):
            whole = [self._midpoint(edge) for edge in rows[is_edge][:LINES_FOLLOWED].tolist()]
            points["midpoint"] = np.vstack([lines.mean(axis=1), *whole])
        if settings.grid != "none":
            distances = lengths_of(nearest_points(self._grid, pointer) - pointer)
            grid = self._grid[np.argsort(distances)[: min(LINES_CROSSED, (distances <= radius).sum())]]
            points["grid"] = crossing_points(grid, grid)
            yield "angle", GRID_CROSSING_HANDICAP, crossing_points(rays, grid)
            if settings.crossings:
                yield "crossing", GRID_CROSSING_HANDICAP, crossing_points(few, grid)
        for kind, found in points.items():
            yield kind, HANDICAPS[kind], found

    def _midpoint(self, edge: int) -> Floats:
        """Of the edge's whole straight line. It is kept, since a pointer lingers."""
        if edge not in self._midpoints:
            self._midpoints[edge] = self.straight_line(edge)[1].mean(axis=0)
        return self._midpoints[edge]

    def _named(self, snap: Snap, lines: Floats) -> Snap:
        """A point that was worked out, but is a vertex, becomes exactly that vertex."""
        ends = lines.reshape(-1, 2)
        same = np.flatnonzero(lengths_of(ends - snap.point) <= self._tolerance)
        return Snap(ends[same[0]], snap.kind) if len(same) else snap

    def _rays(self, pointer: Floats, radius: float, origin: ArrayLike | None) -> Floats:
        """(0 or 1, 2, 2) the allowed ray that is nearest to the pointer."""
        if origin is None or self.settings.angle_step is None:
            return np.empty((0, 2, 2))
        start, step = np.array(origin, float), self.settings.angle_step
        x, y = pointer - start
        direction = direction_of(round(math.degrees(math.atan2(y, x)) / step) * step)
        return np.array([[start, start + direction * (math.hypot(x, y) + radius)]])

    def _lines_near(self, pointer: Floats, radius: float) -> tuple[Ints, Floats]:
        """Rows and segments, nearest first. Guides are numbered after the edges, and lose a tie."""
        edges = self._edges_in_box(pointer - radius, pointer + radius)
        rows = np.concatenate([edges, len(self.pattern.edges) + np.arange(len(self.guides))])
        lines = np.concatenate([self._segments(edges), self.guides])
        distances = lengths_of(nearest_points(lines, pointer) - pointer)
        near = np.flatnonzero(distances <= radius)
        near = near[np.argsort(distances[near] + self._tolerance * (near >= len(edges)), kind="stable")]
        return rows[near], lines[near]

    def _edges_in_box(self, low: Floats, high: Floats) -> Ints:
        """The edges whose own boxes meet this one."""
        (x, y), edges = self._columns, self.pattern.edges
        beyond = np.zeros(len(x), np.uint8)
        for bit, outside in enumerate((x < low[0], x > high[0], y < low[1], y > high[1])):
            beyond |= outside.view(np.uint8) << bit
        return np.flatnonzero((beyond[edges[:, 0]] & beyond[edges[:, 1]] == 0) & self._visible)

    def _segments(self, edges: Ints) -> Floats:
        return self.pattern.vertices[self.pattern.edges[edges]]

    @cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.pattern.vertices.T)

    @cached_property
    def _visible(self) -> Bools:
        visible: Bools = self.pattern.assignments != "J"
        return visible

    @cached_property
    def _tolerance(self) -> float:
        return joining_distance(self.pattern.vertices)

    @cached_property
    def _grid(self) -> Floats:
        """A square grid starts at the bounding box's corner. A triangular one starts at a corner of the
        paper and follows its longer side, so that it fits a triangle or a hexagon."""
        kind, columns, tolerance = self.settings.grid, self._columns, self._tolerance
        if kind == "none":
            return np.empty((0, 2, 2))
        low, high = columns.min(axis=1), columns.max(axis=1)
        (width, height), anchor, base = high - low, low, 0
        size = max(width, height)
        spacing = size / self.settings.divisions
        if kind == "triangular":
            across = int(height <= width + tolerance)
            lowest = self.pattern.vertices[columns[across] <= low[across] + tolerance]
            anchor, base = lowest[lowest[:, 1 - across].argmin()], 0 if across else 90
            spacing *= math.sqrt(3) / 2
        reach = math.ceil(math.hypot(width, height) / spacing)
        steps = np.arange(-reach, reach + 1)[:, None, None] * spacing
        families = []
        for degrees in GRID_DIRECTIONS[kind]:
            direction, normal = direction_of(base + degrees), direction_of(base + degrees + 90)
            families.append(anchor + steps * normal + np.outer([-2, 2], size * direction))
        lines = clipped(np.concatenate(families), low - tolerance, high + tolerance)
        return lines[lengths_of(lines[:, 1] - lines[:, 0]) > 0]


def direction_of(degrees: float) -> Floats:
    """Exactly level or upright where it should be."""
    direction = np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    return direction.round() if degrees % 90 == 0 else direction


def lasso_area(polygon: ArrayLike) -> shapely.Geometry:
    """What a lasso encloses, even if it crosses itself."""
    corners = np.array(polygon, float).reshape(-1, 2)
    outline = shapely.Polygon(corners if len(corners) >= 3 else None)
    area: shapely.Geometry = shapely.make_valid(outline, method="structure", keep_collapsed=False)
    shapely.prepare(area)
    return area


def touching(segments: Floats, ends: Floats) -> Bools:
    stroke = shapely.Point(ends[0]) if (ends[0] == ends[1]).all() else shapely.LineString(ends)
    shapely.prepare(stroke)
    return np.asarray(shapely.intersects(stroke, shapely.linestrings(segments)))
