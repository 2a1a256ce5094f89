"""The folded sheet as convex pieces, and the seams along which its paper carries on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab.flat.reflection import Reflection, as_complex, corner_faces, folds, joins
from creaselab_lattice.delaunay import constrained_delaunay
from creaselab_lattice.triangulate import centred, label, sides_of
from creaselab_mesh.arrays import Bools, Floats, FrozenArrays, Ints
from creaselab_mesh.indexing import following_corners
from creaselab_mesh.pattern import Pattern

# A dent no deeper than this share of the sheet is rounding error, and leaves a face convex.
SHALLOWEST_DENT = 1e-10


@dataclass(frozen=True, eq=False)
class Pieces(FrozenArrays):
    """In the folded plane, in the pattern's unit. A convex face is one piece; any other is in triangles."""

    points: Floats
    """(n, 2) the pieces' corners, end to end."""
    starts: Ints
    """(P + 1,) where each piece begins."""
    faces: Ints
    """(P,)"""
    seam_ends: Floats
    """(S, 2, 2) the creases, and the lines between a face's triangles."""
    seam_faces: Ints
    """(S, 2) both to the left of a fold; otherwise to the left and to the right."""
    seam_folds: Bools
    """(S,)"""


def pieces_of(reflection: Reflection) -> Pieces:
    pattern, owners = reflection.pattern, corner_faces(reflection.pattern)
    convex = convex_faces(pattern)
    triangles, triangle_faces, inner = triangles_in(pattern, ~convex)
    sides = sides_of(triangles)
    diagonals = np.flatnonzero(inner.ravel() & (sides[:, 0] < sides[:, 1]))
    # A fold with one face on both sides can't fold at all, which the reflection's gaps show.
    edges = np.flatnonzero(joins(pattern) & ~(folds(pattern) & np.equal(*pattern.edge_faces.T)))

    seam_faces = np.vstack([pattern.edge_faces[edges], triangle_faces[diagonals // 3, None].repeat(2, 1)])
    ends = reflection.moved(
        pattern.vertices[np.vstack([pattern.edges[edges], sides[diagonals]])], seam_faces[:, :1]
    )
    tips = reflection.moved(pattern.vertices[triangles], triangle_faces[:, None]).reshape(-1, 2)
    return Pieces(
        points=np.vstack([reflection.corners[convex[owners]], tips]),
        starts=np.cumsum(np.r_[0, np.diff(pattern.face_starts)[convex], np.full(len(triangles), 3)]),
        faces=np.r_[np.flatnonzero(convex), triangle_faces],
        seam_ends=np.where(reflection.front_up[seam_faces[:, 0], None, None], ends, ends[:, ::-1]),
        seam_faces=seam_faces,
        seam_folds=np.r_[folds(pattern)[edges], np.zeros(len(diagonals), bool)],
    )


def convex_faces(pattern: Pattern) -> Bools:
    corners = as_complex(pattern, pattern.vertices)[pattern.face_vertices]
    following = following_corners(pattern.face_starts)
    ways = corners[following] - corners
    dented = (ways.conj() * ways[following]).imag < -SHALLOWEST_DENT * (abs(ways) + abs(ways[following]))
    convex = ~np.logical_or.reduceat(dented, pattern.face_starts[:-1])
    left, right = pattern.edge_faces.T
    convex[left[left == right]] = False
    return np.asarray(convex)


def triangles_in(pattern: Pattern, chosen: Bools) -> tuple[Ints, Ints, Bools]:
    """Triangles (T, 3) that fill the chosen faces, their faces, and which of their sides are no edge."""
    if not chosen.any():
        return np.empty((0, 3), np.intp), np.empty(0, np.intp), np.empty((0, 3), bool)
    chosen = np.append(chosen, False)  # For -1, where there is no paper.
    edges = np.flatnonzero(chosen[pattern.edge_faces].any(axis=1))
    used, segments = np.unique(pattern.edges[edges].ravel(), return_inverse=True)
    segments = segments.reshape(-1, 2)
    triangles = constrained_delaunay(centred(pattern, pattern.vertices[used]), segments)
    faces, parents = label(pattern, triangles, segments, edges)
    kept = chosen[faces]
    return used[triangles[kept]], faces[kept], parents[kept] < 0
