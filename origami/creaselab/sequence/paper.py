"""The faces of a pattern as rigid plates, and where given angles put them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from creaselab.flat.cells import Geometries
from creaselab.flat.reflection import SAME_AREA, corner_faces, joins, spanning_tree
from creaselab.sequence.step import Segment, as_segments
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.contacts import cross, lengths_of
from creaselab_mesh.foldability import POSITION_NOISE
from creaselab_mesh.indexing import components
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.sheet import ALONG

CLOSED = 1e-3
"""Of the sheet's size. Faces that miss each other by less than this meet."""
LEVEL = 1e-6
"""A face whose normal leans less than this from the z axis faces the viewer, or away."""
DEGREE_DIGITS = 9
"""Steps keep their angles in degrees, rounded so that a full fold is exactly 180."""
STRAIGHT = 1e-6
"""Radians. Edges that bend by less where they meet are one crease."""


@dataclass(frozen=True, eq=False)
class Paper:
    """What every step asks of one pattern, worked out once."""

    pattern: Pattern

    @cached_property
    def tolerance(self) -> float:
        """Places closer than this are the same, in the pattern's unit."""
        return POSITION_NOISE * self.pattern.size

    @cached_property
    def hinges(self) -> Bools:
        """(E,) the edges that a step may move."""
        return np.asarray(joins(self.pattern) & np.not_equal(*self.pattern.edge_faces.T))

    @cached_property
    def segments(self) -> Floats:
        """(E, 2, 2)"""
        return self.pattern.vertices[self.pattern.edges]

    @cached_property
    def owners(self) -> Ints:
        """The face of each of `pattern.face_vertices`."""
        return corner_faces(self.pattern)

    @cached_property
    def polygons(self) -> Geometries:
        """(F,) on the flat sheet."""
        return self._outlines(self.pattern.vertices[self.pattern.face_vertices])

    @cached_property
    def areas(self) -> Floats:
        return np.asarray(shapely.area(self.polygons))

    @cached_property
    def middles(self) -> Floats:
        """(F, 2) a point well inside each face."""
        centres = shapely.centroid(self.polygons)
        convex = shapely.area(shapely.convex_hull(self.polygons)) <= (1 + SAME_AREA) * self.areas
        inside = convex & shapely.contains(self.polygons, centres)
        return shapely.get_coordinates(np.where(inside, centres, shapely.point_on_surface(self.polygons)))

    def faces_at(self, point: Iterable[float]) -> Ints:
        """The faces on which a point of the sheet lies, nearest first. There are several at a crease."""
        gaps = shapely.distance(self.polygons, shapely.Point(*point))
        near = np.flatnonzero(gaps <= self.tolerance)
        return near[np.argsort(gaps[near], kind="stable")]

    def along(self, segments: Iterable[Segment] | Floats) -> tuple[Ints, Ints]:
        """The hinges whose middles lie along any of the segments, and for each the segment's number."""
        lines = np.array(list(segments), float).reshape(-1, 2, 2)
        rows, edges = self._middles.query(shapely.linestrings(lines), "dwithin", self.tolerance)
        these, those = (ends[:, 1] - ends[:, 0] for ends in (self.segments[edges], lines[rows]))
        kept = are_parallel(these, those) & self.hinges[edges]
        return edges[kept], rows[kept]

    def covered(self, segments: Iterable[Segment] | Floats) -> Bools:
        """(E,) the hinges along any of the segments."""
        chosen = np.zeros(len(self.hinges), bool)
        chosen[self.along(segments)[0]] = True
        return chosen

    def parts(self, dividing: Bools) -> Ints:
        """(F,) a label for each face, the same for those that hang together without the `dividing` edges."""
        return components(self.pattern.face_count, self.pattern.edge_faces[self.hinges & ~dividing])

    def placed(self, angles: Floats, earlier: Floats, held: int) -> Floats:
        """(F, 4, 4) with these angles (E,), while the face `held` stays where `earlier` has it.

        So does one face of each loose piece.
        """
        faces, parents, edges = self._tree.T
        starts, ways = self.segments[edges, 0], self.segments[edges, 1] - self.segments[edges, 0]
        to_the_left = np.where(self.pattern.edge_faces[edges, 0] == faces, 1, -1)
        turns = rotations(starts, ways, to_the_left * angles[edges])
        placements = np.tile(np.eye(4), (self.pattern.face_count, 1, 1))
        for face, parent, turn in zip(faces.tolist(), parents.tolist(), turns, strict=True):
            placements[face] = placements[parent] @ turn
        anchors = np.where(self._pieces == self._pieces[held], held, self._pieces)
        return np.asarray(earlier[anchors] @ np.linalg.inv(placements[anchors]) @ placements)

    def corners(self, placements: Floats) -> Floats:
        """(n, 3) where each of `pattern.face_vertices` lies."""
        return carried(placements[self.owners], self.pattern.vertices[self.pattern.face_vertices])

    def seen(self, placements: Floats) -> Geometries:
        """(F,) each face as the viewer sees it."""
        return self._outlines(self.corners(placements)[:, :2])

    def gaps(self, placements: Floats) -> Floats:
        """(E,) how far apart each hinge's two faces put it."""
        left, right = (carried(placements[side, None], self.segments) for side in self.pattern.edge_faces.T)
        return np.where(self.hinges, np.linalg.norm(left - right, axis=2).max(axis=1), 0)

    def _outlines(self, corners: Floats) -> Geometries:
        rings = shapely.linearrings(corners, indices=self.owners)
        return np.asarray(shapely.make_valid(shapely.polygons(rings), method="structure"))

    def closes(self, placements: Floats) -> bool:
        """Whether the faces meet, so that the paper could lie like this with its faces flat."""
        return bool(self.gaps(placements).max() < CLOSED * self.pattern.size)

    @cached_property
    def _middles(self) -> shapely.STRtree:
        return shapely.STRtree(np.asarray(shapely.points(self.segments.mean(axis=1))))

    @cached_property
    def _pieces(self) -> Ints:
        return self.parts(~self.hinges)

    @cached_property
    def _tree(self) -> Ints:
        free = replace(self.pattern, assignments=np.where(self.hinges, "U", self.pattern.assignments))
        return np.array(spanning_tree(free, None), np.intp).reshape(-1, 3)


def rotations(starts: Floats, ways: Floats, angles: Floats) -> Floats:
    """(n, 4, 4) about lines in the plane z = 0. A positive angle lifts what lies to the left of the line."""
    x, y = (ways / lengths_of(ways)[:, None]).T
    skews = np.zeros((len(angles), 3, 3))
    skews[:, 0, 2], skews[:, 1, 2], skews[:, 2, 0], skews[:, 2, 1] = y, -x, -y, x
    sines = np.where(np.abs(angles) == np.pi, 0, np.sin(angles))[:, None, None]
    matrices = np.tile(np.eye(4), (len(angles), 1, 1))
    matrices[:, :3, :3] += sines * skews + (1 - np.cos(angles))[:, None, None] * (skews @ skews)
    matrices[:, :3, 3] = np.pad(starts, ((0, 0), (0, 1))) - carried(matrices, starts)
    return matrices


def carried(placements: Floats, points: Floats) -> Floats:
    """(..., 3) where placements (..., 4, 4) take points (..., 2) of the flat sheet."""
    return np.asarray((placements[..., :3, :2] @ points[..., None])[..., 0] + placements[..., :3, 3])


def are_parallel(these: Floats, those: Floats) -> Bools:
    """(n,) for two sets of vectors (n, 2)."""
    return np.asarray(np.abs(cross(these, those)) < ALONG * lengths_of(these) * lengths_of(those))


def are_level(placements: Floats) -> Bools:
    """(F,) the faces that the viewer sees square on."""
    return np.asarray(np.hypot(placements[:, 0, 2], placements[:, 1, 2]) < LEVEL)


def in_degrees(angles: Floats) -> Floats:
    return np.asarray(np.round(np.degrees(angles), DEGREE_DIGITS), float)


def folded_to(pattern: Pattern, edges: Bools, angles: Floats) -> Pattern:
    """With these edges as mountains, valleys or flat creases, by their angles (E,)."""
    unfolded = np.where(pattern.assignments == "J", "J", "F")
    letters = np.where(edges, np.select([angles > 0, angles < 0], ["V", "M"], unfolded), pattern.assignments)
    return replace(pattern, assignments=letters, angles=np.where(edges, angles, pattern.angles))


def runs_of(pattern: Pattern, edges: Bools) -> tuple[Segment, ...]:
    """The edges as straight segments, each as long as it can be."""
    ends = pattern.edges[edges].ravel()
    points = pattern.vertices[ends]
    ways = points[np.arange(len(ends)) ^ 1] - points
    ways /= lengths_of(ways)[:, None]
    meeting: dict[int, list[int]] = {}
    joints = []
    for end, vertex in enumerate(ends.tolist()):
        for other in meeting.setdefault(vertex, []):
            if math.hypot(*(ways[end] + ways[other])) < STRAIGHT:
                joints.append((end, other))
        meeting[vertex].append(end)
    joined = np.array(joints, np.intp).reshape(-1, 2)
    outer = np.setdiff1d(np.arange(len(ends)), joined)
    outer = outer[np.argsort(components(len(ends) // 2, joined // 2)[outer // 2], kind="stable")]
    pairs = map(sorted, points[outer].reshape(-1, 2, 2).tolist())
    return as_segments("creases", sorted(pairs))
