"""Where the parts of a new mesh came from."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from creaselab_kernels._remesh import average_rows
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints


@dataclass(frozen=True, eq=False)
class Lineage(FrozenArrays):
    """Of vertices or stitches. An id is an old number, or counts on from those for each one that was made."""

    old_count: int
    parents: Ints
    """(K, 2) the ids that each one was made between, in the order of their making."""
    ids: Ints
    """(n,) of each one in the new mesh."""

    @cached_property
    def sources(self) -> Ints:
        """(n,) the old number of each, or -1 if it is new."""
        return np.where(self.ids < self.old_count, self.ids, -1)

    @cached_property
    def targets(self) -> Ints:
        """(old_count,) the new number of each old one, or -1 if it is gone."""
        targets = np.full(self.old_count + len(self.parents), -1)
        targets[self.ids] = np.arange(len(self.ids))
        return targets[: self.old_count]

    @cached_property
    def ancestors(self) -> Ints:
        """(n,) the old number of each, or of one that it descends from. Labels are carried by this."""
        ancestors = np.concatenate([np.arange(self.old_count), self.parents[:, 0]])
        while ancestors.max(initial=-1) >= self.old_count:
            ancestors = ancestors[ancestors]
        return ancestors[self.ids]

    def averaged(self, values: Floats) -> Floats:
        """(n, ...) from (old_count, ...): a new one takes the mean of its parents."""
        rows = np.empty((self.old_count + len(self.parents), *values.shape[1:]))
        rows[: self.old_count] = values
        if len(self.parents):
            average_rows(rows.reshape(len(rows), -1), self.parents)
        return rows[self.ids]


def inherited(values: NDArray[Any], sources: Ints, otherwise: object = 0) -> NDArray[Any]:
    """The rows of `values` at `sources`, with `otherwise` where a source is -1."""
    return np.concatenate([values, np.full((1, *values.shape[1:]), otherwise, values.dtype)])[sources]
