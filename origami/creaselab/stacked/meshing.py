"""Triangles that match from layer to layer.

The folded plane is triangulated once, along every folded edge, and each face takes the triangles under it.
Layers that are pressed together can then bend together; with triangles of their own they would lock.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import shapely

from creaselab.flat.reflection import Reflection, folds, joins
from creaselab.stacked.flattened import doubled_areas
from creaselab_lattice.delaunay import constrained_delaunay
from creaselab_lattice.refine import inner_points, split_segments
from creaselab_lattice.triangulate import centred, filled, sides_of
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import distinct_edges
from creaselab_mesh.noding import network_of, node
from creaselab_mesh.pattern import find_pairs

SNAPS = (4e-4, 1e-4, 1e-5, 1e-7)
"""Folded edges closer than this share of the sheet share their points. The next is tried if that tangles."""
CHORD_ROUNDS = 4
MOST_PAIRS = 4_000_000
"""Of triangles over one another. Time and memory grow with this."""
TANGLED = "the folded edges are too tangled to mesh"


class TooIntricateError(Exception):
    """The folded edges can't be meshed. That is a result, and no fault of the input."""


@dataclass(frozen=True, eq=False)
class Tracing:
    """The folded edges as chains of pieces between shared points, in shares of the sheet's size."""

    points: Floats
    """(P, 2) from `origin`."""
    pieces: Ints
    """(n, 2) in order along each line."""
    lines: Ints
    """(n,) each piece's line."""
    ends: Floats
    """(L, 2, 2) where each line really lies."""
    edges: Ints
    """(L,) each line's edge of the pattern."""
    faces: Ints
    """(L, 2) the faces that it bounds, or -1."""
    origin: Floats


@dataclass(frozen=True, eq=False)
class Unfolded:
    """A tracing's triangles, carried back to the sheet by every face that lies over them."""

    points: Floats
    """(N, 2) in the pattern's coordinates."""
    pieces: Ints
    """(n, 2) the parts of the pattern's edges."""
    parents: Ints
    """(n,) the edge of each."""
    sides: Ints
    """(m, 2) the triangles' other sides."""
    chords: Ints
    """(c, 2) in the tracing's points: sides that join two folds or borders, so that nothing can lift them."""


def matching_mesh(reflection: Reflection, sheet_size: float, spacing: float) -> Triangulation:
    """`spacing` is the length of the longer edges, as a share of the sheet's size."""
    for snap in SNAPS:
        try:
            return mesh_with(reflection, sheet_size, spacing, snap)
        except InputError:
            continue
    raise TooIntricateError(TANGLED)


def mesh_with(reflection: Reflection, sheet_size: float, spacing: float, snap: float) -> Triangulation:
    tracing = traced(reflection, snap)
    # Layers may touch where vertices lie, so they need a point between any two of those.
    opens = np.diff(tracing.lines, prepend=-1) != 0
    corners = np.r_[tracing.pieces[opens, 0], tracing.pieces[np.roll(opens, -1), 1]]
    tracing = spaced(halved(tracing, tracing.pieces[np.isin(tracing.pieces, corners).all(axis=1)]), spacing)
    sheet = unfolded(reflection, tracing, snap)
    for _ in range(CHORD_ROUNDS):
        if not len(sheet.chords):
            break
        tracing = halved(tracing, sheet.chords)
        sheet = unfolded(reflection, tracing, snap)
    pattern = reflection.pattern
    segments, parents = np.vstack([sheet.pieces, sheet.sides]), np.r_[sheet.parents, [-1] * len(sheet.sides)]
    return filled(pattern, sheet_size, centred(pattern, sheet.points), segments, parents.astype(np.intp))


def traced(reflection: Reflection, snap: float) -> Tracing:
    pattern = reflection.pattern
    edges, sides = np.nonzero(pattern.edge_faces >= 0)
    joined = joins(pattern)[edges]
    edges, sides, joined = (each[~joined | (sides == 0)] for each in (edges, sides, joined))
    first = pattern.edge_faces[edges, sides]
    faces = np.column_stack([first, np.where(joined, pattern.edge_faces[edges, 1], -1)])
    ends = reflection.moved(pattern.vertices[pattern.edges[edges]], first[:, None])
    origin = (ends.min(axis=(0, 1)) + ends.max(axis=(0, 1))) / 2
    ends = (ends - origin) / pattern.size
    network, _ = node(network_of(Drawing(ends, pattern.assignments[edges], np.zeros(len(edges)))), snap, 0)
    return Tracing(network.points, network.pieces, network.sources, ends, edges, faces, origin)


def spaced(tracing: Tracing, spacing: float) -> Tracing:
    segments = tracing.pieces[distinct_edges(tracing.pieces)[0]]
    inner = inner_points(tracing.points, segments, spacing)
    while True:
        lengths = np.hypot(*(tracing.points[tracing.pieces[:, 1]] - tracing.points[tracing.pieces[:, 0]]).T)
        if lengths.max() <= 1.5 * spacing:
            return replace(tracing, points=np.vstack([tracing.points, inner]))
        tracing = halved(tracing, tracing.pieces[lengths > 1.5 * spacing])


def halved(tracing: Tracing, pairs: Ints) -> Tracing:
    """Adds the middle of each pair of points, and splits the pieces that run between them."""
    if not len(pairs):
        return tracing
    pairs = np.unique(np.sort(pairs, axis=1), axis=0)
    found = find_pairs(pairs, np.sort(tracing.pieces, axis=1))
    counts = 1 + (found >= 0)
    pieces, seconds = np.repeat(tracing.pieces, counts, axis=0), (np.cumsum(counts) - 1)[found >= 0]
    pieces[seconds - 1, 1] = pieces[seconds, 0] = len(tracing.points) + found[found >= 0]
    points = np.vstack([tracing.points, tracing.points[pairs].mean(axis=1)])
    return replace(tracing, points=points, pieces=pieces, lines=np.repeat(tracing.lines, counts))


def unfolded(reflection: Reflection, tracing: Tracing, snap: float) -> Unfolded:
    pattern = reflection.pattern
    points, pieces, parents, numbers = stations(reflection, tracing, snap)
    held = np.zeros(len(points), bool)
    held[pieces[(folds(pattern) | ~joins(pattern))[parents]]] = True

    # A point of the sheet is named by a face and a point of the tracing.
    bounding, hands = np.nonzero(tracing.faces[tracing.lines] >= 0)
    owners = tracing.faces[tracing.lines[bounding], hands]
    named = np.column_stack([owners.repeat(2), tracing.pieces[bounding].ravel()])
    triangles = constrained_delaunay(tracing.points, tracing.pieces[distinct_edges(tracing.pieces)[0]])
    faces, under = faces_over(tracing, triangles, owners, bounding)
    depths = np.bincount(under)
    if depths @ depths > MOST_PAIRS:
        raise TooIntricateError(f"there are too many layers to part, up to {depths.max()} in one stack")
    plan_sides = sides_of(triangles[under])
    wanted = np.column_stack([faces.repeat(6), plan_sides.ravel()])
    found = find_pairs(named, wanted)
    inner, ranks = np.unique(wanted[found < 0], axis=0, return_inverse=True)
    sides = numbers[bounding].ravel()[found]
    sides[found < 0] = len(points) + ranks.ravel()
    sides = sides.reshape(-1, 2)
    places = reflection.unmoved(tracing.points[inner[:, 1]] * pattern.size + tracing.origin, inner[:, 0])
    held, points = np.append(held, np.zeros(len(inner), bool)), np.vstack([points, places])
    areas = doubled_areas(points[sides[:, 0].reshape(-1, 3)]) * np.where(reflection.front_up[faces], 1, -1)
    if areas.min() <= 0:
        raise InputError(TANGLED)

    ordered = np.sort(sides, axis=1)
    along = find_pairs(np.sort(numbers, axis=1), ordered)
    free = ~(folds(pattern) | ~joins(pattern))[tracing.edges[tracing.lines[along]]] | (along < 0)
    others = np.unique(ordered[(along < 0) & (find_pairs(np.sort(pieces, axis=1), ordered) < 0)], axis=0)
    chords = plan_sides[free & held[sides].all(axis=1)]
    return Unfolded(points, pieces, parents, others, chords)


def stations(reflection: Reflection, tracing: Tracing, snap: float) -> tuple[Floats, Ints, Ints, Ints]:
    """The pattern's edges, split wherever the tracing is: points, pieces, their edges, and the two points
    of the sheet for each piece of the tracing. Both lips of a cut are split alike."""
    pattern = reflection.pattern
    start, end = tracing.ends[tracing.lines].transpose(1, 0, 2)
    way = (end - start) / ((end - start) ** 2).sum(axis=1, keepdims=True)
    shares = ((tracing.points[tracing.pieces[:, 0]] - start) * way).sum(axis=1)
    inside = np.flatnonzero(np.diff(tracing.lines, prepend=-1) == 0)
    if ((shares[inside] <= 0) | (shares[inside] >= 1)).any():
        raise InputError(TANGLED)
    inside = inside[np.lexsort((shares[inside], tracing.edges[tracing.lines[inside]]))]
    edges, shares = tracing.edges[tracing.lines[inside]], shares[inside]
    steps = np.diff(shares, prepend=0) * pattern.edge_lengths[edges] / pattern.size
    new = (np.diff(edges, prepend=-1) != 0) | (steps > snap / 2)

    numbers = pattern.edges[tracing.edges[tracing.lines]].astype(np.intp)
    numbers[inside, 0] = numbers[inside - 1, 1] = len(pattern.vertices) + np.cumsum(new) - 1
    edges, shares = edges[new], shares[new, None]
    tails, heads = pattern.vertices[pattern.edges[edges]].transpose(1, 0, 2)
    # Equal pieces have the same numbering as these unequal ones.
    counts = 1 + np.bincount(edges, minlength=len(pattern.edges))
    _, pieces, parents = split_segments(pattern.vertices, pattern.edges, np.inf, counts)
    return np.vstack([pattern.vertices, tails + shares * (heads - tails)]), pieces, parents, numbers


def faces_over(tracing: Tracing, triangles: Ints, owners: Ints, bounding: Ints) -> tuple[Ints, Ints]:
    """Pairs of a face and a triangle under it. Each of `bounding` is a piece of its owner's outline."""
    outline = np.flatnonzero(np.not_equal(*tracing.faces[tracing.lines[bounding]].T))
    outline = outline[np.argsort(owners[outline], kind="stable")]
    faces, ranks = np.unique(owners[outline], return_inverse=True)
    lines = shapely.linestrings(tracing.points[tracing.pieces[bounding[outline]]])
    shapes = shapely.build_area(shapely.multilinestrings(np.asarray(lines), indices=ranks))
    centres = shapely.STRtree(shapely.points(tracing.points[triangles].mean(axis=1)))
    over, under = centres.query(shapes, "contains")
    return faces[over], under
