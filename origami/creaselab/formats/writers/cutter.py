"""The options of a file for a cutting machine."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Literal, get_args

from creaselab_mesh.errors import InputError

Tool = Literal["laser", "blade"]
FINEST_PERFORATION = 0.05e-3
WIDEST_KERF = 2e-3


@dataclass(frozen=True)
class Cutter:
    """Makes `save` write a job for a cutting machine: true size, with a layer for each operation."""

    tool: Tool = "laser"
    """A laser gets hairlines and the fewest lifts. A blade is lifted at the sharp corners of creases."""
    _: KW_ONLY
    perforate: tuple[float, float] | None = None
    """The dash and the gap in metres, to cut creases through as dashes. Without them, creases are scored."""
    kerf: float = 0.0
    """The width in metres that a cut takes away. The outline, holes and dashes allow for it."""

    def __post_init__(self) -> None:
        if self.tool not in get_args(Tool):
            raise InputError(f"the cutter must be 'laser' or 'blade', not {self.tool!r}")
        if not isinstance(self.kerf, Real) or not 0 <= float(self.kerf) <= WIDEST_KERF:
            raise InputError(
                f"the kerf must be from 0 to {1000 * WIDEST_KERF:g} mm, not {self.kerf!r} in metres"
            )
        if self.perforate is None:
            return
        lengths: list[object] = list(self.perforate) if isinstance(self.perforate, tuple | list) else []
        numbers = [float(length) for length in lengths if isinstance(length, Real)]
        if len(lengths) != 2 or sum(FINEST_PERFORATION <= number < math.inf for number in numbers) != 2:
            raise InputError(
                f"a perforation takes a dash and a gap of at least {1000 * FINEST_PERFORATION:g} mm each, "
                f"not {self.perforate!r} in metres"
            )
        if numbers[0] <= self.kerf:
            raise InputError(f"a dash must be longer than the kerf of {1000 * self.kerf:g} mm")
        object.__setattr__(self, "perforate", tuple(numbers))
