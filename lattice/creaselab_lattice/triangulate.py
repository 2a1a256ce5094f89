"""From a pattern's faces to triangles."""

from __future__ import annotations

import numpy as np

from creaselab_kernels._topology import components, find_pairs
from creaselab_lattice.curves import curved_creases
from creaselab_lattice.delaunay import constrained_delaunay
from creaselab_lattice.refine import inner_points, split_segments
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.pattern import Pattern

CURVE_BITS = 12
CURVED_REFINEMENT, FINEST_CURVED_SPACING = 4, 0.01
"""A sheet with curved creases bends all over, so it is this many times finer, down to this spacing."""


def triangulate(pattern: Pattern, sheet_size: float, spacing: float | None = None) -> Triangulation:
    """Scales the longer side to `sheet_size` metres. `spacing`, a share of that side, refines the faces."""
    points, inner = centred(pattern, pattern.vertices), np.empty((0, 2))
    spacing, curved = spacing_for(pattern, spacing)
    if spacing is not None:
        inner = inner_points(points, pattern.edges, spacing)
    points, segments, parents = split_segments(
        points, pattern.edges, spacing or np.inf, 1 + lone_slits(pattern)
    )
    return filled(pattern, sheet_size, np.vstack([points, inner]), segments, parents, curved=curved)


def spacing_for(pattern: Pattern, spacing: float | None) -> tuple[float | None, bool]:
    """The spacing to use, and whether it was made finer for curved creases."""
    if spacing is None or not curved_creases(pattern).any():
        return spacing, False
    return min(spacing, max(spacing / CURVED_REFINEMENT, FINEST_CURVED_SPACING)), True


def centre_of(pattern: Pattern) -> Floats:
    return np.array([(axis.min() + axis.max()) / 2 for axis in pattern.vertices.T])


def centred(pattern: Pattern, points: Floats) -> Floats:
    """From the pattern's coordinates to those in which it fits the square of side 1 about the origin."""
    return np.asarray((points - centre_of(pattern)) / pattern.size)


def filled(
    pattern: Pattern, sheet_size: float, points: Floats, segments: Ints, parents: Ints, curved: bool = False
) -> Triangulation:
    """Triangles on the `centred` points. Each segment is part of a pattern's edge, its parent, or has -1."""
    triangles = constrained_delaunay(points, segments)
    faces, side_parents = label(pattern, triangles, segments[parents >= 0], parents[parents >= 0])
    triangles, faces, side_parents = (part[faces >= 0] for part in (triangles, faces, side_parents))
    side_parents = side_parents.ravel()
    letters = np.where(side_parents >= 0, pattern.assignments[side_parents], "J")

    cut = (letters == "C") | (letters == "B")
    twins = np.where(cut, -1, twins_of(triangles))
    if (letters == "C").any():
        points, triangles = open_cuts(points, triangles, twins, letters == "C")
    points, triangles = renumber(points, triangles)

    kept = np.flatnonzero(twins < np.arange(len(twins)))
    assignments = np.where(twins[kept] < 0, "B", letters[kept])
    return Triangulation(
        points=points * sheet_size,
        triangles=triangles,
        edges=sides_of(triangles).take(kept, axis=0),
        edge_triangles=np.column_stack([kept, twins[kept]]) // 3,
        assignments=assignments,
        angles=np.where((assignments == "M") | (assignments == "V"), pattern.angles[side_parents[kept]], 0.0),
        pattern_edges=side_parents[kept],
        pattern_faces=faces,
        origin=centre_of(pattern),
        scale=sheet_size / pattern.size,
        curved=curved,
    )


def lone_slits(pattern: Pattern) -> Bools:
    """(E,) cuts that meet no other cut or border. One can open only if it has a vertex between its ends."""
    cuts = pattern.assignments == "C"
    ends = np.bincount(
        pattern.edges[cuts | (pattern.assignments == "B")].ravel(), minlength=len(pattern.vertices)
    )
    return np.asarray(cuts & (ends[pattern.edges].max(axis=1) == 1))


def sides_of(triangles: Ints) -> Ints:
    """(3 T, 2): side 3 t + c runs from corner c of triangle t to the next."""
    return triangles.take([0, 1, 1, 2, 2, 0], axis=1).reshape(-1, 2)


def twins_of(triangles: Ints) -> Ints:
    """For each side, the side that runs back along it, or -1."""
    sides = sides_of(triangles)
    return find_pairs(sides, sides[:, ::-1])


def label(pattern: Pattern, triangles: Ints, segments: Ints, parents: Ints) -> tuple[Ints, Ints]:
    """Each triangle's face (-1 where there is no paper), and the pattern's edge under each of its sides."""
    found = find_pairs(np.vstack([segments, segments[:, ::-1]]), sides_of(triangles))
    backwards, segment = np.divmod(found, len(segments))
    on_line = found >= 0
    twins = twins_of(triangles)
    open_sides = np.flatnonzero(~on_line & (twins >= 0))
    regions = components(len(triangles), np.column_stack([open_sides, twins[open_sides]]) // 3)

    region_faces = np.full(len(triangles), -1)
    bounding = np.flatnonzero(on_line)
    region_faces[regions[bounding // 3]] = pattern.edge_faces[parents[segment[bounding]], backwards[bounding]]
    return region_faces[regions], np.where(on_line, parents[segment], -1).reshape(-1, 3)


def open_cuts(points: Floats, triangles: Ints, twins: Ints, cut_sides: Bools) -> tuple[Floats, Ints]:
    """Gives each fan of triangles round a vertex on a cut a vertex of its own."""
    corners = triangles.ravel()
    joined = np.flatnonzero(twins >= 0)
    twin_ends = twins[joined] - twins[joined] % 3 + (twins[joined] + 1) % 3
    fans = components(len(corners), np.column_stack([joined, twin_ends]))
    on_cut = np.zeros(len(points), bool)
    on_cut[corners[cut_sides]] = True
    opened = np.where(on_cut[corners], len(points) + fans, corners)
    return np.vstack([points, points[corners]]), opened.reshape(-1, 3)


def renumber(points: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    """Drops unused points, and orders the rest so that any run of them is a compact patch."""
    used = np.flatnonzero(np.bincount(triangles.ravel()))
    order = used[np.argsort(hilbert_ranks(points[used]), kind="stable")]
    numbers = np.empty(len(points), np.int32)
    numbers[order] = np.arange(len(order))
    return points[order], numbers[triangles]


def hilbert_ranks(points: Floats) -> Ints:
    """Distances along a Hilbert curve through the square of side 1 about the origin."""
    bits = min(CURVE_BITS, len(points).bit_length() // 2 + 1)
    x, y = np.clip((points + 0.5) * 2**bits, 0, 2**bits - 1).astype(np.int32).T
    ranks = np.zeros(len(points), np.int32)
    for bit in reversed(range(bits)):
        right, up = x >> bit & 1, y >> bit & 1
        ranks = ranks << 2 | (3 * right ^ up)
        mirror = -(right & ~up)
        x, y = np.where(up, x, y ^ mirror), np.where(up, y, x ^ mirror)
    return ranks
