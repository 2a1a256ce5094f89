"""A pattern with its guides, and the questions that tools ask of them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import shapely

from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.contacts import cross, lengths_of
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.edits import joining_distance, lines_of
from creaselab_mesh.errors import InputError
from creaselab_mesh.foldability import POSITION_NOISE, Violation, violations
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.pen import GUIDE, Pen, joined
from creaselab_mesh.plane import chain, direction, distances
from creaselab_mesh.selection import NOTHING, Selection
from creaselab_mesh.snapping import Snapper, SnapSettings

# The sine of the largest angle at which a line still runs along another.
ALONG = 1e-2


@dataclass(frozen=True, eq=False)
class Sheet:
    """Nothing is worked out until it is asked for."""

    pattern: Pattern
    guides: Floats
    snap: SnapSettings = field(default_factory=SnapSettings)

    def updated(self, pattern: Pattern, guides: Floats, snap: SnapSettings) -> Sheet:
        """If the pattern is the same, `violations` stays the same object."""
        sheet = replace(self, pattern=pattern, guides=guides, snap=snap)
        if pattern is self.pattern and "violations" in vars(self):
            vars(sheet)["violations"] = self.violations
        return sheet

    @cached_property
    def snapper(self) -> Snapper:
        return Snapper(self.pattern, self.guides, self.snap)

    @cached_property
    def tolerance(self) -> float:
        """Points closer than this are the same."""
        return joining_distance(self.pattern.vertices)

    @cached_property
    def centre(self) -> Floats:
        """The centre of the paper's area, which every symmetry of its outline keeps."""
        sides = self.pattern.vertices[self.pattern.edges[self._is_border]]
        left = self.pattern.edge_faces[self._is_border, 0] >= 0
        start, end = (sides - sides[0, 0]).swapaxes(0, 1)
        areas = np.where(left, 1, -1) * cross(start, end)
        centre: Floats = sides[0, 0] + areas @ (start + end) / (3 * areas.sum())
        return centre

    @cached_property
    def violations(self) -> tuple[Violation, ...]:
        return violations(self.pattern)

    def violation_at(self, point: Floats, radius: float) -> Violation | None:
        """The nearest one. If its vertex breaks several rules, the message tells of them all."""
        gaps = lengths_of(self._violation_positions - point)
        if gaps.min(initial=np.inf) > radius:
            return None
        found = [self.violations[row] for row in np.flatnonzero(gaps == gaps.min())]
        return replace(found[0], message=" ".join(each.message for each in found))

    # Lines

    def check(self, selection: Selection) -> None:
        for rows, lines in ((selection.edges, self.pattern.edges), (selection.guides, self.guides)):
            if len(rows) and not 0 <= rows[0] <= rows[-1] < len(lines):
                raise InputError("the selection names a line that is not there")

    def lines(self, selection: Selection) -> Drawing:
        return joined(
            [lines_of(self.pattern, selection.edges), Pen(GUIDE).draw(self.guides[selection.guides])]
        )

    def of_kinds(self, letters: str) -> Selection:
        edges = np.flatnonzero(np.isin(self.pattern.assignments, list(letters)))
        return Selection(edges, np.arange(len(self.guides) if GUIDE in letters else 0))

    def line_at(self, point: Floats, radius: float) -> Selection:
        if (line := self.snapper.line(point, radius)) is None:
            return NOTHING
        if line.edge is None:
            return Selection(guides=np.array([line.guide]))
        return Selection(np.array([line.edge]))

    def within(self, polygon: Floats) -> Selection:
        return Selection(self.snapper.edges_in(polygon), self.snapper.guides_in(polygon))

    def touching_box(self, corners: Floats) -> Selection:
        found = self.within(corners)
        for side in chain(corners, closed=True):
            found |= Selection(self.snapper.edges_crossing(side), self.snapper.guides_crossing(side))
        return found

    def along(self, segments: Floats) -> Selection:
        """The edges and guides that lie along any of these (n, 2, 2), for at least half their length."""
        count = len(self.pattern.edges)
        lines = np.concatenate([self.pattern.vertices[self.pattern.edges], self.guides])
        rows, beside = shapely.STRtree(np.asarray(shapely.linestrings(segments))).query(
            shapely.points(lines.mean(axis=1)), "dwithin", POSITION_NOISE * self.pattern.size
        )
        these, those = lines[rows, 1] - lines[rows, 0], segments[beside, 1] - segments[beside, 0]
        rows = rows[np.abs(cross(these, those)) < ALONG * lengths_of(these) * lengths_of(those)]
        edges = rows[rows < count]
        return Selection(edges[self._is_drawn[edges]], rows[rows >= count] - count)

    # Where a line goes

    def on_paper(self, points: Floats) -> Bools:
        """(n,) which of the points (n, 2) have paper under them. The border itself may count or not."""
        start, end = self._border.swapaxes(0, 1)[:, None] - points[:, None]
        straddles = (start[..., 1] > 0) != (end[..., 1] > 0)
        passed = straddles & ((cross(start, end) > 0) == (end[..., 1] > 0))
        inside: Bools = passed.sum(axis=1) % 2 == 1
        return inside

    def on_border(self, points: Floats) -> Bools:
        near: Bools = distances(points[:, None], self._border).min(axis=1) <= self.tolerance
        return near

    def chords(self, line: Floats) -> Floats:
        """(n, 2, 2) the parts of an endless line (2, 2) that cross the paper."""
        way = direction(*line)
        start = line[0] + (self._border[0, 0] - line[0]) @ way * way
        reaches = self._distinct(self._crossings(self._border, start, way)[0])
        chords = chain(start + reaches[:, None] * way)
        middles = chords.mean(axis=1)
        return chords[self.on_paper(middles) & ~self.on_border(middles)]

    def crossings(self, start: Floats, way: Floats) -> tuple[Floats, Ints]:
        """How far along a unit vector each edge ahead is met, and those edges. Both in no order."""
        edges, (x, y) = self.pattern.edges, self._columns
        heights = (y - start[1]) * way[0] - (x - start[0]) * way[1]
        sides = (heights > self.tolerance).view(np.int8) - (heights < -self.tolerance).view(np.int8)
        near = np.flatnonzero((sides[self._ends[0]] != sides[self._ends[1]]) & self._is_drawn)
        reaches, met = self._crossings(self.pattern.vertices[edges[near]], start, way)
        ahead = reaches > self.tolerance
        return reaches[ahead], near[met[ahead]]

    def stops(self, start: Floats, way: Floats, guides: bool = True) -> Floats:
        """(n, 2) where a ray meets lines, nearest first."""
        reaches = self.crossings(start, way)[0]
        if guides:
            reaches = np.append(reaches, self._crossings(self.guides, start, way)[0])
        return start + self._distinct(reaches[reaches > self.tolerance])[:, None] * way

    def _crossings(self, segments: Floats, start: Floats, way: Floats) -> tuple[Floats, Ints]:
        """Along the endless line. A segment that ends within the tolerance meets it at that end."""
        heights, reaches = cross(way, segments - start), (segments - start) @ way
        heights[np.abs(heights) <= self.tolerance] = 0
        met = np.flatnonzero(np.sign(heights[:, 0]) != np.sign(heights[:, 1]))
        (h0, h1), (r0, r1) = heights[met].T, reaches[met].T
        return r0 + h0 / (h0 - h1) * (r1 - r0), met

    def _distinct(self, reaches: Floats) -> Floats:
        ordered = np.sort(reaches)
        return ordered[np.diff(ordered, prepend=-np.inf) > self.tolerance]

    @cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.pattern.vertices.T)

    @cached_property
    def _ends(self) -> Ints:
        return np.ascontiguousarray(self.pattern.edges.T)

    @cached_property
    def _is_drawn(self) -> Bools:
        return np.asarray(self.pattern.assignments != "J")

    @cached_property
    def _is_border(self) -> Bools:
        return np.asarray(self.pattern.assignments == "B")

    @cached_property
    def _border(self) -> Floats:
        return self.pattern.vertices[self.pattern.edges[self._is_border]]

    @cached_property
    def _violation_positions(self) -> Floats:
        return self.pattern.vertices[[each.vertex for each in self.violations]]
