"""A model as it is seen on the page, with hidden surfaces and lines removed."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from creaselab.flat.cells import Geometries, distinct_segments
from creaselab.sequence.paper import Paper, carried
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.contacts import lengths_of
from creaselab_mesh.pattern import find_pairs

# Lengths are in millimetres on the page.
GRID = 2.0**-12
INSET = 0.02
"""An edge shows where its face does, this far inside it. Narrower slivers of paper have no edges."""
SAME_DEPTH = 0.02
EDGE_ON = 1e-4
"""A face that is seen at less than this share of its size hides nothing."""


@dataclass(frozen=True, eq=False)
class Sight:
    paper: Paper
    placements: Floats
    """(F, 4, 4) from the flat sheet to the page, with z towards the viewer."""
    face_orders: Ints
    """As a `Lying`'s. They settle which of two faces at one depth is the nearer."""

    @cached_property
    def facing(self) -> Floats:
        """(F,) the size at which each face is seen, against the largest: negative where its back shows."""
        areas = np.linalg.det(self.placements[:, :2, :2])
        return np.asarray(areas / (abs(areas).max() or 1))

    @cached_property
    def regions(self) -> Geometries:
        """(F,) what shows of each face."""
        paper, seen = self.paper, np.flatnonzero(abs(self.facing) > EDGE_ON)
        rings = np.asarray(shapely.linearrings(paper.corners(self.placements)[:, :2], indices=paper.owners))[
            seen
        ]
        corners, owners = shapely.get_coordinates(rings, return_index=True)
        sides = np.stack([corners[:-1], corners[1:]], axis=1)[owners[:-1] == owners[1:]]
        distinct = distinct_segments(np.round(sides / GRID) * GRID)
        cells = shapely.get_parts(
            shapely.polygonize(shapely.get_parts(shapely.union_all(lines_of(distinct), grid_size=GRID)))
        )
        points = shapely.point_on_surface(cells)
        outlines = shapely.make_valid(shapely.polygons(rings), method="structure")
        faces, over = shapely.STRtree(points).query(outlines, "contains")
        over, tops = self._nearest(over, seen[faces], shapely.get_coordinates(points))
        regions = np.full(len(self.placements), shapely.Polygon(), object)
        for face in np.unique(tops).tolist():
            regions[face] = shapely.union_all(cells[over[tops == face]])
        return regions

    @cached_property
    def outline(self) -> shapely.Geometry:
        return shapely.union_all(self.regions)

    def _nearest(self, cells: Ints, faces: Ints, points: Floats) -> tuple[Ints, Ints]:
        """From pairs of a cell and a face over it: each cell once, and the face that shows there."""
        placements = self.placements[faces]
        sheet = np.linalg.solve(placements[:, :2, :2], (points[cells] - placements[:, :2, 3])[..., None])
        depths = carried(placements, sheet[..., 0].astype(float))[:, 2]
        order = np.lexsort((-depths, cells))
        cells, faces, depths = cells[order], faces[order], depths[order]
        kept, firsts, groups = np.unique(cells, return_index=True, return_inverse=True)
        ranks, tops = np.arange(len(cells)) - firsts[groups], faces[firsts]
        tied = depths > depths[firsts][groups] - SAME_DEPTH
        one, other, side = self.face_orders.T
        nearer = np.column_stack([one, other])
        behind = side * self.facing[other] < 0
        nearer[behind] = nearer[behind, ::-1]
        for rank in range(1, ranks[tied].max(initial=0) + 1 if len(nearer) else 0):
            rivals = np.flatnonzero(tied & (ranks == rank))
            winners = rivals[find_pairs(nearer, np.c_[faces[rivals], tops[groups[rivals]]]) >= 0]
            tops[groups[winners]] = faces[winners]
        return kept, tops

    def segments(self, edges: Ints, faces: Ints) -> Floats:
        """(n, 2, 2) where these faces put these edges."""
        return carried(self.placements[faces, None], self.paper.segments[edges])[..., :2]

    def visible(self, chosen: Bools) -> tuple[Floats, Ints, Ints]:
        """The parts (n, 2, 2) that show of the chosen edges (E,), and each one's edge and face."""
        edge_faces = self.paper.pattern.edge_faces
        edges, sides = np.nonzero(
            chosen[:, None] & (edge_faces >= 0) & ~shapely.is_empty(self.regions)[edge_faces]
        )
        faces = edge_faces[edges, sides]
        segments = self.segments(edges, faces)
        ways = segments[:, 1] - segments[:, 0]
        inward = (1 - 2 * sides) * np.sign(self.facing[faces]) * INSET / np.maximum(lengths_of(ways), GRID)
        insets = (inward[:, None] * ways[:, ::-1] * (-1, 1))[:, None]
        parts, rows = pieces_of(shapely.intersection(lines_of(segments + insets), self.regions[faces]))
        return parts - insets[rows], edges[rows], faces[rows]


def lines_of(segments: Floats) -> Geometries:
    return np.asarray(shapely.linestrings(segments)) if len(segments) else np.empty(0, object)


def pieces_of(lines: Geometries) -> tuple[Floats, Ints]:
    """The straight pieces (n, 2, 2) that are left of some segments, and the segment that each is of."""
    parts, rows = shapely.get_parts(lines, return_index=True)
    kept = shapely.length(parts) > 2 * INSET
    ends = [shapely.get_coordinates(shapely.get_point(parts[kept], end)) for end in (0, -1)]
    return np.stack(ends, axis=1), rows[kept]
