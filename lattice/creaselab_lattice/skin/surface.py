"""A skin's triangles as a surface: seams welded, areas, neighbours, and enclosed volume."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from creaselab_lattice.skin.quaternions import lengths_of
from creaselab_lattice.skin.skin import Skin
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints
from creaselab_mesh.indexing import connected_groups

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SAME_PLACE = 1e-6
"""Of the model's size."""
SAME_WEIGHTS = 0.05
"""Vertices at one place whose weights differ by more in all, such as closed lips, are meant to part."""
MOST_COUPLING = 3.0
"""A sliver's short edge would otherwise be so stiff that its ends hardly move."""
LEAST_AREA = 1e-3
"""Of the mean, for a vertex that no triangle uses."""


def welded(skin: Skin, marks: Floats | None = None) -> tuple[Skin, Ints, Ints]:
    """The skin with one vertex for each set of duplicates, and with neighbours in space numbered together.

    Also gives the new vertex of each old one, and an old one for each new. Vertices whose `marks` (N, k)
    differ are kept apart.
    """
    from scipy.spatial import KDTree

    places = skin.points if marks is None else np.hstack([skin.points, marks])
    # Exact copies go first, since a heap of them would make too many pairs.
    signature = skin.weights @ np.sqrt(np.arange(2.0, skin.weights.shape[1] + 2))
    _, kept, copies = np.unique(np.column_stack([places + 0.0, signature]), True, True, axis=0)
    pairs = KDTree(places[kept]).query_pairs(SAME_PLACE * skin.size, output_type="ndarray")
    differences = abs(skin.weights[kept[pairs[:, 0]]] - skin.weights[kept[pairs[:, 1]]]).sum(axis=1)
    groups = connected_groups(len(kept), pairs[differences <= SAME_WEIGHTS])
    sources = kept[np.unique(groups, return_index=True)[1]]
    order = KDTree(skin.points[sources]).indices
    sources, numbers = sources[order], np.argsort(order)[groups[copies.ravel()]]
    triangles = numbers[skin.triangles]
    whole = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    joined = replace(
        skin, points=skin.points[sources], triangles=triangles[whole], weights=skin.weights[sources]
    )
    return joined, numbers, sources


@dataclass(frozen=True, eq=False)
class Surface(FrozenArrays):
    points: Floats
    triangles: Ints

    @cached_property
    def _sides(self) -> tuple[Ints, Ints, Ints]:
        """The edges, each triangle side's edge, and whether it runs along that (1) or against it (-1)."""
        tails, heads, count = self.triangles.ravel(), np.roll(self.triangles, -1, 1).ravel(), len(self.points)
        codes = np.minimum(tails, heads).astype(np.int64) * count + np.maximum(tails, heads)
        codes, sides = np.unique(codes, return_inverse=True)
        return np.column_stack(np.divmod(codes, count)), sides, np.sign(heads - tails)

    @property
    def edges(self) -> Ints:
        return self._sides[0]

    @cached_property
    def _vector_areas(self) -> Floats:
        a, b, c = self.points[self.triangles.T]
        return np.asarray(np.cross(b - a, c - a) / 2)

    @cached_property
    def areas(self) -> Floats:
        """(N,) each vertex's share, which is never zero."""
        areas = self._at_corners(lengths_of(self._vector_areas))
        return np.maximum(areas, LEAST_AREA * areas.mean() or 1.0)

    @cached_property
    def normals(self) -> Floats:
        """(N, 3) how the volume grows as each vertex moves."""
        return np.column_stack([self._at_corners(part) for part in self._vector_areas.T])

    def _at_corners(self, of_triangles: Floats) -> Floats:
        return np.bincount(self.triangles.ravel(), np.repeat(of_triangles, 3), len(self.points)) / 3

    @cached_property
    def couplings(self) -> Floats:
        """(E,) each edge's area over its length squared: its stiffness in a sheet of unit modulus."""
        areas = np.bincount(self._sides[1], np.repeat(lengths_of(self._vector_areas), 3), len(self.edges)) / 3
        squared = lengths_of(np.subtract(*self.points[self.edges.T])) ** 2
        return areas / np.maximum(squared, areas / MOST_COUPLING + np.finfo(float).tiny)

    @cached_property
    def pieces(self) -> Ints:
        """(N,) the connected piece of each vertex."""
        return connected_groups(len(self.points), self.edges)

    @cached_property
    def _closed(self) -> tuple[Ints, Ints, csr_array]:
        """Triangles (3, T) with a fan over each hole, their pieces, and the means that are the fans' hubs."""
        from scipy.sparse import csr_array

        edges, sides, senses = self._sides
        excess = np.bincount(sides, senses, len(edges))
        rims = np.repeat(
            np.where((excess > 0)[:, None], edges[:, ::-1], edges), abs(excess).astype(int), axis=0
        )
        holes = np.unique(connected_groups(len(self.points), rims)[rims[:, 0]], return_inverse=True)[1]
        sizes = np.bincount(holes)
        hubs = csr_array((1 / sizes[holes], (holes, rims[:, 0])), (len(sizes), len(self.points)))
        corners = np.vstack([self.triangles, np.column_stack([rims, len(self.points) + holes])]).T.copy()
        return corners, self.pieces[corners[0]], hubs

    def volumes(self, positions: Floats) -> Floats:
        """What each piece encloses once its holes are capped: negative if its triangles face inwards."""
        corners, pieces, hubs = self._closed
        x, y, z = np.vstack([positions, hubs @ positions]).T.copy().take(corners, axis=1)
        sixfold = x[0] * (y[1] * z[2] - y[2] * z[1]) + x[1] * (y[2] * z[0] - y[0] * z[2])
        sixfold += x[2] * (y[0] * z[1] - y[1] * z[0])
        return np.bincount(pieces, sixfold, self.pieces.max() + 1) / 6


def diffused(values: Floats, inertias: Floats, links: Ints, couplings: Floats) -> Floats:
    """(N, k) after one implicit step of heat flow along `links`. A vertex of less inertia changes more."""
    from scipy.sparse import coo_array, diags_array
    from scipy.sparse.linalg import splu

    graph = coo_array((couplings, (links[:, 0], links[:, 1])), (len(values), len(values)))
    both = graph + graph.T
    matrix = diags_array(inertias + both.sum(axis=1)) - both
    return np.asarray(splu(matrix.tocsc(), "MMD_AT_PLUS_A", 0).solve(inertias[:, None] * values))
