"""What an edit gives back."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab_mesh.arrays import FrozenArrays, Ints
from creaselab_mesh.pattern import Pattern


@dataclass(frozen=True, eq=False)
class Remap(FrozenArrays):
    """For each new element, the old one that it came from, or -1. A merged element names one of its parts."""

    vertices: Ints
    edges: Ints
    faces: Ints

    @classmethod
    def identity(cls, pattern: Pattern) -> Remap:
        return cls(*map(np.arange, (len(pattern.vertices), len(pattern.edges), pattern.face_count)))

    def then(self, later: Remap) -> Remap:
        """The map of this edit followed by another."""
        return Remap(
            looked_up(self.vertices, later.vertices),
            looked_up(self.edges, later.edges),
            looked_up(self.faces, later.faces),
        )


@dataclass(frozen=True, eq=False)
class Edited(FrozenArrays):
    """A pattern after an edit."""

    pattern: Pattern
    remap: Remap
    drawn: Ints
    """(E,) the added line that each edge is part of, or -1."""


def looked_up(table: Ints, rows: Ints) -> Ints:
    """`table[rows]`, where row -1 gives -1."""
    return np.append(table, -1)[rows]
