"""Takes the faces that an edit touches out of a pattern, and puts the changed ones back."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.edits.remap import Edited, Remap
from creaselab_mesh.indexing import following_corners
from creaselab_mesh.pattern import Pattern, find_pairs

# Things closer than this share of the sheet's size are one: 0.15 micrometres on a 15 cm sheet.
JOINING = 1e-6
# Far from the origin, coordinates are coarse. In units of their last place.
ROUNDING_STEPS = 8
# Up to this many lines, a pass over the pattern for each costs less than an index.
FEW_LINES = 16


@dataclass(frozen=True, eq=False)
class Patch:
    """Some of a pattern's faces, with all their edges."""

    faces: Bools
    """(F,)"""
    edges: Ints
    """(n,)"""
    edge_faces: Ints
    """(n, 2) the faces left and right of those edges, -1 where the patch has none."""


def joining_distance(points: Floats) -> float:
    """How close two things must be for an edit to join them, on a sheet with these vertices."""
    size = max(float(np.ptp(column)) for column in points.T)
    return max(JOINING * size, ROUNDING_STEPS * float(np.spacing(np.abs(points).max())))


def faces_at(pattern: Pattern, vertices: Ints) -> Bools:
    """(F,) the faces that have one of these vertices."""
    faces: Bools = np.logical_or.reduceat(
        marked(len(pattern.vertices), vertices)[pattern.face_vertices], pattern.face_starts[:-1]
    )
    return faces


def faces_near(pattern: Pattern, segments: Floats, reach: float) -> Bools:
    """(F,) every face that comes within `reach` of a segment, and maybe a few more."""
    starts, tails = pattern.face_starts, pattern.face_vertices
    near = np.zeros(pattern.face_count, bool)
    if len(segments) > FEW_LINES:
        corners = pattern.vertices[tails]
        low, high = np.minimum.reduceat(corners, starts[:-1]), np.maximum.reduceat(corners, starts[:-1])
        boxes = np.asarray(shapely.box(*(low - reach).T, *(high + reach).T))
        near[shapely.STRtree(np.asarray(shapely.linestrings(segments))).query(boxes, "intersects")[0]] = True
        return near
    heads = tails[following_corners(starts)]
    places = pattern.vertices[:, 0] + 1j * pattern.vertices[:, 1]
    for start, end in segments[..., 0] + 1j * segments[..., 1]:
        length = abs(end - start)
        # Real: along the segment. Imaginary: to its left.
        local = (places - start) * (np.conj(end - start) / length)
        hands = (local.imag > reach).view(np.int8) - (local.imag < -reach).view(np.int8)
        sides = np.flatnonzero(np.abs(hands[tails] + hands[heads]) < 2)
        faces = np.searchsorted(starts, sides, side="right") - 1
        tail, head = local[tails[sides]], local[heads[sides]]
        first, last = np.minimum(tail.real, head.real), np.maximum(tail.real, head.real)
        near[faces[(last >= -reach) & (first <= length + reach)]] = True
        # A face holds the whole segment if an odd number of its sides cross the line behind it.
        behind = ((tail.imag > 0) != (head.imag > 0)) & (last < 0)
        near |= np.bincount(faces[behind], minlength=len(near)) % 2 == 1
    return near


def patch_of(pattern: Pattern, faces: Bools) -> Patch:
    sizes = np.diff(pattern.face_starts)
    tails = pattern.face_vertices[np.repeat(faces, sizes)]
    if not len(tails):
        return Patch(faces, np.empty(0, np.intp), np.empty((0, 2), np.intp))
    sides = np.column_stack([tails, tails[following_corners(starts_of(sizes[faces]))]])
    inside = marked(len(pattern.vertices), tails)
    edges = np.flatnonzero(inside[pattern.edges[:, 0]] & inside[pattern.edges[:, 1]])
    ends = pattern.edges[edges]
    found = find_pairs(sides, np.stack([ends, ends[:, ::-1]], axis=1).reshape(-1, 2)).reshape(-1, 2)
    owners = np.where(found >= 0, np.repeat(np.flatnonzero(faces), sizes[faces])[found], -1)
    bounding = (found >= 0).any(axis=1)
    return Patch(faces, edges[bounding], owners[bounding])


def splice(pattern: Pattern, patch: Patch, changed: Edited) -> Edited:
    """Replaces the patch by `changed`, whose remap names elements of the whole pattern."""
    piece, origins = changed.pattern, changed.remap
    edges, faces = np.flatnonzero(~marked(len(pattern.edges), patch.edges)), np.flatnonzero(~patch.faces)
    fresh = origins.vertices < 0
    lasting = ~marked(len(pattern.vertices), pattern.edges[patch.edges])
    other_edges = pattern.edges.take(edges, axis=0)
    lasting[other_edges.ravel()] = lasting[origins.vertices[~fresh]] = True
    vertices, numbers = np.flatnonzero(lasting), np.cumsum(lasting) - 1
    placed = np.where(fresh, len(vertices) + np.cumsum(fresh) - 1, numbers[origins.vertices])
    sizes = np.diff(pattern.face_starts)
    other_loops = pattern.face_vertices[np.repeat(~patch.faces, sizes)]
    return Edited(
        Pattern(
            np.concatenate([pattern.vertices.take(vertices, axis=0), piece.vertices[fresh]]),
            np.concatenate([numbers[other_edges], placed[piece.edges]]),
            np.concatenate([pattern.assignments[edges], piece.assignments]),
            np.concatenate([pattern.angles[edges], piece.angles]),
            starts_of(np.concatenate([sizes[faces], np.diff(piece.face_starts)])),
            np.concatenate([numbers[other_loops], placed[piece.face_vertices]]),
        ),
        Remap(
            np.concatenate([vertices, origins.vertices[fresh]]),
            np.concatenate([edges, origins.edges]),
            np.concatenate([faces, origins.faces]),
        ),
        np.concatenate([np.full(len(edges), -1), changed.drawn]),
    )


def marked(count: int, chosen: Ints) -> Bools:
    marks = np.zeros(count, bool)
    marks[chosen.ravel()] = True
    return marks


def starts_of(sizes: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(sizes)])
