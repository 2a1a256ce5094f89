"""The cells into which the folded edges divide the plane, and the faces over each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from creaselab.flat.reflection import Reflection
from creaselab_mesh.arrays import Bools, Floats, FrozenArrays, Ints

Geometries = NDArray[Any]

# The folded edges are joined on a grid between these shares of the sheet's size. It is as coarse as the
# noise, which would otherwise make a great many slivers.
GRID, COARSEST_GRID = 2.0**-22, 1e-4


@dataclass(frozen=True, eq=False)
class Cells(FrozenArrays):
    """The cells that have paper over them. They don't overlap, and together they are the whole model."""

    polygons: Geometries
    """(C,) Shapely polygons, in the pattern's coordinates."""
    points: Floats
    """(C, 2) one inside each."""
    slivers: Bools
    """(C,) those no wider than the tolerance, between edges that are meant to coincide. Faces that only
    touch there have no order, so the stack of a sliver is good for a picture and for nothing else."""
    starts: Ints
    """(C + 1,) where each cell's stack begins in `faces`."""
    faces: Ints
    """The stacks, end to end, each from the bottom (-z) up."""

    @property
    def tops(self) -> Ints:
        return self.faces[self.starts[1:] - 1]

    @property
    def bottoms(self) -> Ints:
        return self.faces[self.starts[:-1]]

    def stack(self, cell: int) -> Ints:
        return self.faces[self.starts[cell] : self.starts[cell + 1]]


def folded_edges(reflection: Reflection) -> tuple[Floats, Ints]:
    """Segments (n, 2, 2) where the edges lie, and each one's edge. A cut lies in two places."""
    pattern = reflection.pattern
    faces = pattern.edge_faces
    second = (faces[:, 0] < 0) | ((pattern.assignments == "C") & (faces[:, 0] != faces[:, 1]))
    drawn = (pattern.assignments != "J") | (faces[:, 0] != faces[:, 1])
    edges, sides = np.nonzero((faces >= 0) & np.column_stack([drawn, drawn & second]))
    return reflection.moved(pattern.vertices[pattern.edges[edges]], faces[edges, sides, None]), edges


def distinct_segments(segments: Floats) -> Floats:
    ends = np.sort(segments[..., 0] + 1j * segments[..., 1], axis=1)
    rows = np.unique(ends[ends[:, 0] != ends[:, 1]].view(float), axis=0)
    return np.asarray(rows.reshape(-1, 2, 2))


def regions_of(reflection: Reflection) -> tuple[Geometries, Floats]:
    """Every polygon that the folded edges enclose, with paper over it or not, and a point in each."""
    origin = reflection.corners[0]
    step = reflection.pattern.size * np.clip(reflection.gaps.max(), GRID, COARSEST_GRID)
    segments = distinct_segments(np.round((folded_edges(reflection)[0] - origin) / step))
    lines = shapely.union_all(shapely.linestrings(segments), grid_size=1)
    polygons = shapely.get_parts(shapely.polygonize(shapely.get_parts(lines)))
    points = shapely.get_coordinates(shapely.point_on_surface(polygons)) * step + origin
    return shapely.transform(polygons, lambda corners: corners * step + origin), points


def cells_of(polygons: Geometries, points: Floats, starts: Ints, faces: Ints, tolerance: float) -> Cells:
    covered = np.flatnonzero(np.diff(starts))
    polygons = polygons[covered]
    slivers = shapely.area(polygons) < tolerance * shapely.length(polygons)
    return Cells(polygons, points[covered], slivers, np.append(starts[covered], len(faces)), faces)
