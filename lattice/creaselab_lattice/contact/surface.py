"""The triangles that collide."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from creaselab_mesh.arrays import Floats, FrozenArrays, Ints

SHUT = 0.01
"""Of the thickness: a stitch that starts shorter than this is a weld."""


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
    seams: Ints = field(default_factory=no_pairs)
    """(S, 2) vertices that stitches draw together. The triangles round them may come close, but not cross."""
    welds: Ints = field(default_factory=no_pairs)
    """(W, 2) vertices that count as one, such as those of a seam that is shut from the start."""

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
            np.concatenate([each.seams + start for each, start in placed]),
            np.concatenate([each.welds + start for each, start in placed]),
        )

    def stitched(self, pairs: Ints, start: Floats) -> Surface:
        """With a seam for each pair of vertices, or a weld where they coincide in the shape `start`."""
        gaps = np.linalg.norm(start[pairs[:, 0]] - start[pairs[:, 1]], axis=1)
        shut = gaps < SHUT * self.thickness[pairs].min(axis=1)
        return replace(
            self, seams=np.vstack([self.seams, pairs[~shut]]), welds=np.vstack([self.welds, pairs[shut]])
        )


def labels(count: int, pairs: Ints) -> Ints:
    """(count,) the least vertex that each is joined to, through any chain of pairs."""
    least = np.arange(count, dtype=np.int32)
    while (least[pairs[:, 0]] != least[pairs[:, 1]]).any():
        np.minimum.at(least, pairs, least[pairs].min(axis=1, keepdims=True))
    return least
