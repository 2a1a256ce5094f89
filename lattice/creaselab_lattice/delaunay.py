"""Constrained Delaunay triangulation: by Triangle, or by CDT where Triangle has no wheel."""

from __future__ import annotations

from importlib.util import find_spec

import numpy as np

from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError


def library() -> str:
    return "triangle" if find_spec("triangle") else "pythoncdt"


def constrained_delaunay(points: Floats, segments: Ints) -> Ints:
    """Counterclockwise triangles (T, 3) that fill at least what `segments` enclose, and add no point."""
    # Both libraries crash or hang on these.
    if not np.isfinite(points).all():
        raise InputError("the pattern has a vertex that is not a finite number")
    ordered = points[np.lexsort(points.T)]
    if (ordered[1:] == ordered[:-1]).all(axis=1).any():
        raise InputError("the pattern has two vertices in the same place")
    triangles = (by_triangle if library() == "triangle" else by_cdt)(points, segments)
    if not len(triangles):
        raise InputError("the pattern's lines enclose no paper")
    if triangles.max() >= len(points):
        raise InputError("the pattern has lines that cross without a vertex")
    return triangles


def by_triangle(points: Floats, segments: Ints) -> Ints:
    import triangle

    result = triangle.triangulate({"vertices": points.copy(), "segments": segments.astype(np.int32)}, "pBP")
    return np.asarray(result.get("triangles", np.empty((0, 3))), np.int32)


def by_cdt(points: Floats, segments: Ints) -> Ints:
    import pythoncdt as cdt

    mesh = cdt.Triangulation(cdt.VertexInsertionOrder.AUTO, cdt.IntersectingConstraintEdges.TRY_RESOLVE, 0.0)
    mesh.insert_vertices(np.ascontiguousarray(points))
    mesh.insert_edges(np.ascontiguousarray(segments, np.uint32))
    mesh.erase_outer_triangles()
    return np.array([triangle.vertices for triangle in mesh.triangles_iter()], np.int32).reshape(-1, 3)
