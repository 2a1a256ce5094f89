"""Pins, as a design stores them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from creaselab_mesh.errors import InputError


@dataclass(frozen=True)
class Pin:
    """A point of the sheet that is held at a place in space."""

    point: tuple[float, float]
    """In the pattern's coordinates."""
    position: tuple[float, float, float] | None = None
    """Metres, as in `Model.positions`. By default, where the point lies on the flat sheet."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "point", coordinates("a pin's point", self.point, 2))
        if self.position is not None:
            object.__setattr__(self, "position", coordinates("a pin's position", self.position, 3))


def coordinates(what: str, values: object, count: int) -> tuple[float, ...]:
    try:
        numbers = np.asarray(values)
    except ValueError:
        numbers = np.empty(0)
    if numbers.shape != (count,) or numbers.dtype.kind not in "fiu" or not all(map(math.isfinite, numbers)):
        raise InputError(f"{what} must be {count} finite numbers, not {values!r:.60}")
    return tuple(numbers.astype(float).tolist())
