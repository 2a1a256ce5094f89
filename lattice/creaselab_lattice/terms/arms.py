"""Where the moment arms of rotational springs reach."""

from __future__ import annotations

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from creaselab_kernels._topology import components
from creaselab_lattice.terms.term import rows
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints

Arm = Literal["triangle", "face"]

MOMENT_ARM = np.dtype([("a", "i4"), ("b", "i4"), ("distance", "f4"), ("spare", "f4")])
"""An arm to vertex a = b, or to the middle of a and b, at that distance from the crease."""

EQUALLY_FAR = 1e-4
"""Vertices whose distances differ by less than this share are on the face's farthest edge together."""


def moment_arms(mesh: Triangulation, hinges: Ints, side: int, arm: Arm) -> NDArray[np.void]:
    """The arms on the left (0) or right (1) of the edges `hinges`. Only creases have face arms."""
    triangles, tips = mesh.edge_triangles[:, side][hinges], mesh.tips[side][hinges]
    first, second, distance = tips, tips.copy(), 2 * mesh.areas[triangles] / mesh.lengths[hinges]
    creases = np.flatnonzero(mesh.assignments[hinges] != "J") if arm == "face" else hinges[:0]
    if len(creases):
        first[creases], second[creases], distance[creases] = farthest(mesh, hinges[creases], side)
    return rows(MOMENT_ARM, first, second, distance)


def farthest(mesh: Triangulation, creases: Ints, side: int) -> tuple[Ints, Ints, Floats]:
    """Both ends of what lies farthest from each crease in the face on that side, and how far that is."""
    faces = components(len(mesh.triangles), mesh.edge_triangles[mesh.assignments == "J"])
    outline = mesh.assignments != "J"
    owners = mesh.edge_triangles[outline].ravel()
    outline_faces, outline_vertices = faces[owners[owners >= 0]], mesh.edges[outline].ravel()[owners >= 0]
    order = np.argsort(outline_faces, kind="stable")
    wanted = faces[mesh.edge_triangles[creases, side]]
    begins, ends = (np.searchsorted(outline_faces[order], wanted, end) for end in ("left", "right"))

    # One candidate for each crease and each vertex of its face.
    crease = np.repeat(np.arange(len(creases)), ends - begins)
    starts = np.cumsum(ends - begins) - (ends - begins)
    candidates = outline_vertices[order[np.arange(len(crease)) + (begins - starts)[crease]]]
    tail, head = mesh.points[mesh.edges[creases].T]
    along = ((head - tail) / mesh.lengths[creases, None])[crease]
    offset = mesh.points[candidates] - tail[crease]
    heights = (1 - 2 * side) * (along[:, 0] * offset[:, 1] - along[:, 1] * offset[:, 0])
    distance = np.maximum.reduceat(heights, starts)

    far = np.flatnonzero(heights >= distance[crease] * (1 - EQUALLY_FAR))
    far = far[np.lexsort([(along[far] * offset[far]).sum(axis=1), crease[far]])]
    first, after = (np.searchsorted(crease[far], np.arange(len(creases)), end) for end in ("left", "right"))
    return candidates[far[first]], candidates[far[after - 1]], distance
