"""The triangles that collide."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from creaselab_mesh.arrays import Floats, FrozenArrays, Ints

LONGEST_RUN = 4
"""Edges of a border: a longer way from stitch to stitch is an opening, and no part of the seam."""


def no_pairs() -> Ints:
    return np.empty((0, 2), int)


@dataclass(frozen=True, eq=False)
class Surface(FrozenArrays):
    """Its vertices are a lattice's, in order. Any that follow are of obstacles, which never move."""

    rest: Floats
    """(N, 3) m. Distances in it say which parts of one body are neighbours."""
    triangles: Ints
    """(T, 3)."""
    thickness: Floats
    """(N,) m. Two parts keep the mean of theirs between their middles."""
    bodies: Ints
    """(N,) which body each vertex is of."""
    welds: Ints = field(default_factory=no_pairs)
    """(W, 2) vertices that count as one, so that the triangles round them are neighbours."""

    @staticmethod
    def of(rest: Floats, triangles: Ints, thickness: float) -> Surface:
        """One body. `rest` is (N, 2) for a sheet, or (N, 3); a solid gives only its outer triangles."""
        rest = np.pad(rest, ((0, 0), (0, 3 - rest.shape[1])))
        return Surface(rest, triangles, np.full(len(rest), float(thickness)), np.zeros(len(rest), int))

    @staticmethod
    def joined(surfaces: Sequence[Surface]) -> Surface:
        """Numbered end to end, as `Lattice.joined` numbers them. Obstacles come last."""
        starts = np.cumsum([0, *(len(each.rest) for each in surfaces)])
        placed = list(zip(surfaces, starts, strict=False))
        return Surface(
            np.concatenate([each.rest for each in surfaces]),
            np.concatenate([each.triangles + start for each, start in placed]),
            np.concatenate([each.thickness for each in surfaces]),
            np.concatenate([each.bodies + start for each, start in placed]),
            np.concatenate([each.welds + start for each, start in placed]),
        )

    def stitched(self, pairs: Ints, rest_lengths: Floats) -> Surface:
        """Welds the stitches that are shorter than the barrier would let them be."""
        shut = pairs[rest_lengths < self.thickness[pairs].mean(axis=1)]
        return replace(self, welds=np.vstack([self.welds, shut, self._between(shut)])) if len(shut) else self

    def _between(self, pairs: Ints) -> Ints:
        """The border edges of the few vertices between two stitches, which lie on the seam too."""
        count, sides = len(self.rest), np.sort(self.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
        keys, uses = np.unique(sides @ np.array([count, 1]), return_counts=True)
        borders = np.column_stack(np.divmod(keys[uses == 1], count))
        loose = ~np.isin(borders, pairs)
        runs = labels(count, borders[loose.all(axis=1)])[np.where(loose[:, 0], *borders.T)]
        edges, ends = (np.bincount(runs[own], minlength=count) for own in (loose.any(1), loose.sum(1) == 1))
        return np.asarray(borders[loose.any(axis=1) & (ends[runs] == 2) & (edges[runs] <= LONGEST_RUN)])


def labels(count: int, pairs: Ints) -> Ints:
    """(count,) the least vertex that each is joined to, through any chain of pairs."""
    least = np.arange(count, dtype=np.int32)
    while (least[pairs[:, 0]] != least[pairs[:, 1]]).any():
        np.minimum.at(least, pairs, least[pairs].min(axis=1, keepdims=True))
    return least
