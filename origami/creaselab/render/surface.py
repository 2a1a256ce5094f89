"""A folded sheet as plain arrays that need no camera, for the software renderer or for OpenGL."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from creaselab.render.layers import Layers, estimate_layers
from creaselab_lattice.measure import fold_angles, triangle_normals
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints
from creaselab_mesh.indexing import connected_groups

KINK = np.radians(40)
"""Paper that bends more than this at one edge is shaded as sharp there, crease or not."""


class Line(IntEnum):
    """How an edge is drawn."""

    NONE = 0
    MARK = 1
    """A crease that is not meant to fold."""
    CREASE = 2
    OUTLINE = 3


@dataclass(frozen=True, eq=False)
class Surface(FrozenArrays):
    positions: Floats
    """(N, 3) m."""
    triangles: Ints
    """(T, 3) counterclockwise when seen from the front."""
    normals: NDArray[np.float32]
    """(T, 3, 3) out of the front at each corner: smooth within a panel, and sharp between panels."""
    panels: Ints
    """(T,) the smooth piece of paper that each triangle is part of."""
    layers: Layers
    edges: Ints
    """(E, 2)"""
    edge_triangles: Ints
    """(E, 2) the second is -1 on a border."""
    lines: Ints
    """(E,) a `Line` for each edge. Silhouettes depend on the camera, so they are not among these."""


def build_surface(
    mesh: Triangulation,
    positions: Floats,
    percent: float = 100.0,
    layers: Layers | None = None,
    lines: Ints | None = None,
) -> Surface:
    """Without `layers` they are estimated, and the sign of `percent` tells which way shut creases went."""
    angles = fold_angles(mesh, positions)
    lines = lines_of(mesh) if lines is None else lines
    uncreased = lines < Line.CREASE
    panels = connected_groups(len(mesh.triangles), mesh.edge_triangles[uncreased & (abs(angles) < KINK)])
    return Surface(
        positions=positions,
        triangles=mesh.triangles,
        normals=_corner_normals(mesh, triangle_normals(mesh, positions), panels),
        panels=panels,
        layers=layers or estimate_layers(mesh, positions, angles, panels, percent),
        edges=mesh.edges,
        edge_triangles=mesh.edge_triangles,
        lines=lines,
    )


def lines_of(mesh: Triangulation) -> Ints:
    """(E,) a `Line` for each edge."""
    return np.select(
        [mesh.edge_triangles[:, 1] < 0, mesh.assignments == "J", mesh.assignments == "F"],
        [Line.OUTLINE, Line.NONE, Line.MARK],
        Line.CREASE,
    )


def _corner_normals(mesh: Triangulation, flat: Floats, panels: Ints) -> NDArray[np.float32]:
    """The mean by area of the normals that one panel has around a vertex."""
    _, fans = np.unique((panels[:, None] * len(mesh.points) + mesh.triangles).ravel(), return_inverse=True)
    sums = np.column_stack([np.bincount(fans, np.repeat(part * mesh.areas, 3)) for part in flat.T])
    means = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), np.finfo(float).tiny)
    smooth, own = means.astype(np.float32)[fans].reshape(-1, 3, 3), flat.astype(np.float32)[:, None]
    # A kink that ends inside a panel has that panel on both of its sides.
    return np.where((smooth * own).sum(axis=2, keepdims=True) > np.cos(KINK), smooth, own)
