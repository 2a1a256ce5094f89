"""The baseline's own lattice: the pattern's vertices and no others."""

from __future__ import annotations

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.pattern import Pattern, find_pairs
from creaselab_mesh.planarize import planarize

SLIVER_OF_SHEET, SLIVER_OF_EDGE = 1e-3, 0.05
"""An edge under both these shares, of the sheet and of the median edge, is a slip in the drawing."""
INSET = 1e-8
"""How far a face that touches itself is shrunk to make it simple, as a share of its size."""
STRAIGHT = 1e-6
"""The sine under which a quad's corner counts as a straight line."""


def bare_lattice(pattern: Pattern) -> Triangulation:
    """Splits quads by the shorter diagonal and other faces by constrained Delaunay, and opens the cuts."""
    pattern = _without_slivers(pattern)
    pieces = [loop[_split(pattern.vertices[loop])] for loop in pattern.faces]
    corners = np.concatenate(pieces).ravel()
    following = np.roll(np.arange(len(corners)).reshape(-1, 3), -1, axis=1).ravel()
    sides = np.column_stack([corners, corners[following]])
    drawn = find_pairs(pattern.edges, sides)
    drawn = np.maximum(drawn, find_pairs(pattern.edges, sides[:, ::-1]))
    letters = np.where(drawn >= 0, pattern.assignments[drawn], "J")
    twins = np.where(np.isin(letters, ["B", "C"]), -1, find_pairs(sides, sides[:, ::-1]))

    # Corners share a vertex where paper joins them, so each side of a cut gets its own.
    joined = np.flatnonzero(twins >= 0)
    links = coo_array((np.ones(len(joined)), (joined, following[twins[joined]])), shape=(len(corners),) * 2)
    count, vertices = connected_components(links, directed=False)
    origin = (pattern.vertices.min(axis=0) + pattern.vertices.max(axis=0)) / 2
    points = np.empty((count, 2))
    points[vertices] = pattern.vertices[corners] - origin

    kept = np.flatnonzero(twins < np.arange(len(twins)))
    return Triangulation(
        points=points,
        triangles=vertices.reshape(-1, 3),
        edges=np.column_stack([vertices[kept], vertices[following[kept]]]),
        edge_triangles=np.column_stack([kept, twins[kept]]) // 3,
        assignments=np.where(twins >= 0, letters, "B")[kept],
        angles=np.where(drawn >= 0, pattern.angles[drawn], 0.0)[kept],
        pattern_edges=drawn[kept],
        pattern_faces=np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces]),
        origin=origin,
        scale=1.0,
    )


def _without_slivers(pattern: Pattern) -> Pattern:
    """The real program merges points that nearly meet. Left apart, they would set its time step."""
    reach = min(SLIVER_OF_SHEET * pattern.size, SLIVER_OF_EDGE * float(np.median(pattern.edge_lengths)))
    if pattern.edge_lengths.min() >= reach:
        return pattern
    return planarize(
        Drawing(pattern.vertices[pattern.edges], pattern.assignments, pattern.angles), reach
    ).pattern


def _split(loop: Floats) -> Ints:
    """(n - 2, 3) counterclockwise triangles, as places in the loop."""
    if len(loop) == 3:
        return np.array([[0, 1, 2]])
    onward = np.roll(loop, -1, axis=0) - loop
    headings = np.arctan2(onward[:, 1], onward[:, 0])
    turns = headings - np.roll(headings, 1)
    if len(loop) == 4 and (np.sin(turns) > STRAIGHT).all():
        diagonals = np.hypot(*(loop[:2] - loop[2:]).T)
        return np.array([[0, 1, 2], [0, 2, 3]] if diagonals[0] <= diagonals[1] else [[1, 2, 3], [1, 3, 0]])
    if len(np.unique(loop, axis=0)) < len(loop):
        # STRAIGHT makes the corner at a loose end a full turn, never an empty one.
        inward = headings + (np.pi - turns - STRAIGHT) % (2 * np.pi) / 2
        loop = loop + INSET * np.ptp(loop, axis=0).max() * np.column_stack([np.cos(inward), np.sin(inward)])
    triangles = shapely.orient_polygons(shapely.constrained_delaunay_triangles(shapely.Polygon(loop)))
    places = {point: place for place, point in enumerate(map(tuple, loop.tolist()))}
    found = [places[point] for point in map(tuple, shapely.get_coordinates(triangles).tolist())]
    return np.reshape(found, (-1, 4))[:, :3]
