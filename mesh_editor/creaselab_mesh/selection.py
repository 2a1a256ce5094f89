"""A set of lines: edges of a pattern, and guides."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from creaselab_mesh.arrays import FrozenArrays, Ints


@dataclass(frozen=True, eq=False)
class Selection(FrozenArrays):
    """Combine with `|` and `-`. It is false when empty."""

    edges: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """(n,) sorted, distinct rows of `Pattern.edges`."""
    guides: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """(m,) sorted, distinct rows of the guides."""

    def __post_init__(self) -> None:
        for name in ("edges", "guides"):
            object.__setattr__(self, name, np.unique(np.asarray(getattr(self, name), np.intp)))
        super().__post_init__()

    def __len__(self) -> int:
        return len(self.edges) + len(self.guides)

    def __or__(self, other: Selection) -> Selection:
        return Selection(np.append(self.edges, other.edges), np.append(self.guides, other.guides))

    def __sub__(self, other: Selection) -> Selection:
        return Selection(np.setdiff1d(self.edges, other.edges), np.setdiff1d(self.guides, other.guides))


NOTHING = Selection()
