"""A mesh of a given edge length, with vertices and edges where supports, loads and seams need them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from creaselab_kernels._topology import components
from creaselab_lattice.refine import inner_points, split_segments
from creaselab_lattice.triangulate import centred, filled, lone_slits
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern

SNAP = 1e-4
"""Of the sheet's longer side. A given point this near a vertex or an edge of the pattern is taken onto it."""
FINEST = 5e-4
"""The shortest edge length that may be asked for, as a share of the sheet's longer side."""


class Line(NamedTuple):
    """A segment that is to lie along the mesh's edges, in the pattern's coordinates."""

    start: tuple[float, float]
    end: tuple[float, float]
    pieces: int | None = None
    """Cuts it into this many equal pieces, whatever the edge length. It is cut further only at the pattern's
    vertices, at given points, and where lines cross it."""


def mesh_sheet(
    pattern: Pattern,
    sheet_size: float,
    edge_length: float | None = None,
    *,
    direction: float = 0.0,
    points: ArrayLike = (),
    lines: Sequence[Line] = (),
) -> Triangulation:
    """Scales the longer side to `sheet_size` metres, and fills the faces with triangles of `edge_length`.

    Their rows run at `direction` radians to x. Without an edge length, only the vertices asked for are added.
    `points` (n, 2), in the pattern's coordinates, become vertices. Whatever is off the paper is left out.
    """
    spacing = math.inf if edge_length is None else edge_length / sheet_size
    if not spacing >= FINEST:
        raise InputError(f"the edge length must be at least {FINEST * sheet_size:g} m, not {edge_length}")
    given = centred(pattern, np.reshape(points, (-1, 2)))
    ends = centred(pattern, np.reshape([line[:2] for line in lines], (-1, 2, 2)))
    pieces = [line.pieces for line in lines]
    if not (np.isfinite(given).all() and np.isfinite(ends).all() and math.isfinite(direction)):
        raise InputError("a mesh's points, lines and direction must be finite numbers")
    if any(count is not None and not 1 <= count <= 1 / FINEST for count in pieces):
        raise InputError(f"a line must have from 1 to {1 / FINEST:g} pieces")

    vertices, segments, parents, whole = outline(pattern, given, ends, pieces)
    inner = np.empty((0, 2))
    if edge_length is not None:
        turn = np.array([[1, 0], [0, 1]]) * math.cos(direction) + np.array([[0, -1], [1, 0]]) * math.sin(
            direction
        )
        inner = inner_points(vertices @ turn, segments, spacing) @ turn.T
    unopened = lone_slits(pattern) & (np.bincount(parents[parents >= 0]) == 1)
    least = 1 + ((parents >= 0) & unopened[parents])
    vertices, segments, sources = split_segments(vertices, segments, np.where(whole, np.inf, spacing), least)
    return filled(pattern, sheet_size, np.vstack([vertices, inner]), segments, parents[sources])


def outline(
    pattern: Pattern, given: Floats, ends: Floats, pieces: list[int | None]
) -> tuple[Floats, Ints, Ints, Bools]:
    """The pattern's edges and the lines, cut wherever they meet each other or a given point.

    Gives the points, the segments, the pattern's edge of each (or -1), and which are to be left whole.
    """
    vertices, count = centred(pattern, pattern.vertices), len(pattern.edges)
    if not len(given) and not len(ends):
        return vertices, pattern.edges, np.arange(count), np.zeros(count, bool)
    spans = np.concatenate([vertices[pattern.edges], ends])
    strokes = np.asarray(shapely.linestrings(spans))
    tree = shapely.STRtree(strokes)
    line, crossed = tree.query(strokes[count:], "crosses")
    one, other = strokes[count + line], strokes[crossed]
    # Two that meet at an end need no other point. Along a slanted edge, rounding would give one anywhere.
    apart = ~(
        shapely.dwithin(shapely.boundary(one), other, SNAP)
        | shapely.dwithin(one, shapely.boundary(other), SNAP)
    )
    crossings = shapely.get_coordinates(shapely.intersection(one[apart], other[apart]))
    divisions = [np.linspace(a, b, (number or 1) + 1) for (a, b), number in zip(ends, pieces, strict=True)]
    wanted = np.vstack([given, *divisions, crossings])
    # Beyond the pattern's square nothing is on the paper.
    wanted = wanted[np.abs(wanted).max(axis=1) <= 0.5 + SNAP]
    points = with_new(vertices, onto_nearest(wanted, strokes[:count]))

    added, stroke = tree.query(shapely.points(points), "dwithin", SNAP)
    kept = (stroke >= count) | (added >= len(vertices))
    stops = np.concatenate([pattern.edges.ravel(), added[kept]])
    strokes_of = np.concatenate([np.repeat(np.arange(count), 2), stroke[kept]])
    starts, spanned = spans[strokes_of, 0], spans[strokes_of, 1] - spans[strokes_of, 0]
    order = np.lexsort([((points[stops] - starts) * spanned).sum(axis=1), strokes_of])
    stops, strokes_of = stops[order], strokes_of[order]
    onward = strokes_of[1:] == strokes_of[:-1]
    segments, owners = np.column_stack([stops[:-1], stops[1:]])[onward], strokes_of[1:][onward]
    segments, owners = with_detours(points, segments, owners, owners >= count)

    # The pattern's edges come first, so they stand for the lines that lie on them.
    _, first, same = np.unique(np.sort(segments), axis=0, return_index=True, return_inverse=True)
    counted = np.array([False] * count + [number is not None for number in pieces])
    whole = np.bincount(same.ravel(), counted[owners]) > 0
    return points, segments[first], np.where(owners[first] < count, owners[first], -1), whole


def with_detours(points: Floats, segments: Ints, owners: Ints, are_lines: Bools) -> tuple[Ints, Ints]:
    """Where the pattern is finer than `SNAP`, a line that is taken to a vertex may cross an edge on its way.
    It goes by that edge's nearer end instead."""
    strokes = np.asarray(shapely.linestrings(points[segments]))
    line, edge = shapely.STRtree(strokes).query(strokes, "crosses")
    wanted = are_lines[line] & ~are_lines[edge]
    line, first = np.unique(line[wanted], return_index=True)
    ends = segments[edge[wanted][first]]
    gaps = shapely.distance(strokes[line, None], np.asarray(shapely.points(points))[ends])
    vias, segments = ends[np.arange(len(line)), gaps.argmin(axis=1)], segments.copy()
    onward = np.column_stack([vias, segments[line, 1]])
    segments[line, 1] = vias
    return np.vstack([segments, onward]), np.concatenate([owners, owners[line]])


def onto_nearest(points: Floats, strokes: np.ndarray) -> Floats:
    """Moves each point that all but lies on a stroke onto it."""
    dots, moved = np.asarray(shapely.points(points)), points.copy()
    near, stroke = shapely.STRtree(strokes).query_nearest(dots, SNAP, all_matches=False)
    moved[near] = shapely.get_coordinates(shapely.shortest_line(strokes[stroke], dots[near]))[::2]
    return moved


def with_new(vertices: Floats, wanted: Floats) -> Floats:
    """`vertices`, and then one of each cluster of wanted points that has no vertex in it."""
    points = np.vstack([vertices, wanted])
    dots = np.asarray(shapely.points(points))
    pairs = shapely.STRtree(dots).query(dots[len(vertices) :], "dwithin", SNAP).T + np.array(
        [len(vertices), 0]
    )
    first = np.unique(components(len(points), np.ascontiguousarray(pairs)), return_index=True)[1]
    return np.vstack([vertices, points[np.sort(first[first >= len(vertices)])]])


def vertices_along(mesh: Triangulation, start: ArrayLike, end: ArrayLike) -> Ints:
    """The vertices on a segment in the pattern's coordinates, from its start on. It may be a single point."""
    tail, head = ((np.asarray(point, float) - mesh.origin) * mesh.scale for point in (start, end))
    span, offsets = head - tail, mesh.points - tail
    along = np.clip(offsets @ span / (span @ span or 1), 0, 1)
    # A point may have been moved twice: onto an edge, and then to a vertex.
    reach = 2 * SNAP * np.ptp(mesh.points, axis=0).max()
    near = np.flatnonzero(np.hypot(*(offsets - along[:, None] * span).T) <= reach)
    return near[np.argsort(along[near], kind="stable")]


def edges_along(mesh: Triangulation, start: ArrayLike, end: ArrayLike) -> Bools:
    """(E,) the edges that lie on a segment in the pattern's coordinates."""
    return np.asarray(np.isin(mesh.edges, vertices_along(mesh, start, end)).all(axis=1))
