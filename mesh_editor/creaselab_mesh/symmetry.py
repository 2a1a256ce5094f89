"""Mirror lines and rotations about one centre."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.plane import reflection, rotation, towards

HIGHEST_ORDER = 64


@dataclass(frozen=True)
class Symmetry:
    """`order` turns about `centre`; with a `mirror`, also `order` mirror lines, evenly spread.

    The default is no symmetry, and is false.
    """

    centre: tuple[float, float] = (0.0, 0.0)
    order: int = 1
    mirror: float | None = None
    """The heading of one mirror line, in radians from the x axis."""

    def __post_init__(self) -> None:
        if self.order not in range(1, HIGHEST_ORDER + 1):
            raise InputError(f"the order of symmetry must be from 1 to {HIGHEST_ORDER}, not {self.order}")
        if not np.isfinite([*self.centre, self.mirror or 0]).all():
            raise InputError("the centre and the mirror line of a symmetry must be finite")

    def __bool__(self) -> bool:
        return self.order > 1 or self.mirror is not None

    @cached_property
    def matrices(self) -> Floats:
        """(k, 2, 3) every map. The identity is last, so that what was drawn lies on top of its images."""
        turns = [rotation(np.array(self.centre), math.tau * k / self.order) for k in range(self.order)]
        mirrors = [] if self.mirror is None else [reflection(axis) for axis in self.axes(1.0)]
        return np.array([*mirrors, *turns[::-1]])

    def axes(self, reach: float) -> Floats:
        """(n, 2, 2) to show it: the mirror lines, or else a spoke for each turn, `reach` from the centre."""
        if self.mirror is None:
            spokes = [towards(math.pi / 2 + math.tau * k / self.order) for k in range(self.order)]
            ends = [(0 * spoke, spoke) for spoke in spokes if self]
        else:
            spokes = [towards(self.mirror + math.pi * k / self.order) for k in range(self.order)]
            ends = [(-spoke, spoke) for spoke in spokes]
        axes: Floats = np.array(ends).reshape(-1, 2, 2) * reach + self.centre
        return axes
