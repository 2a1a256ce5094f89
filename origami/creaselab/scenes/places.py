"""The keys that say where on a body something is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from creaselab.scenes import units
from creaselab.scenes.keys import (
    Table,
    choice,
    is_list,
    key,
    quantity,
    several,
    text,
)
from creaselab.scenes.units import split_quantity

EDGES = ("left", "right", "bottom", "top", "all")


@dataclass(frozen=True)
class Relative:
    """A coordinate that follows the sheet when that is resized."""

    value: float
    unit: Literal["%", "unit"]
    """Per cent of the body's bounding box, or the pattern's own coordinate, as the editor shows it."""

    def __str__(self) -> str:
        return f"{self.value!r} {self.unit}"


Point = tuple[float | Relative, ...]
"""Sheet coordinates: metres from the lower left of the flat body's bounding box. A solid's may have a z."""


def coordinate(value: Any) -> float | Relative:
    if isinstance(value, Relative):
        value = str(value)
    if isinstance(value, str):
        number, unit = split_quantity(value, "a coordinate, such as '20 mm' or '50%'")
        if unit in ("%", "unit", "units"):
            return Relative(quantity()(number), "%" if unit == "%" else "unit")
    return quantity(units.LENGTH)(value)


point, flat_point = several(coordinate, 2, 3), several(coordinate, 2, 2)


def points(value: Any) -> tuple[Point, ...]:
    """One point, or a list of them."""
    return several(point, 1)(value) if is_list(value) and any(map(is_list, value)) else (point(value),)


def point_or_all(value: Any) -> Point | str:
    return choice("all")(value) if isinstance(value, str) else flat_point(value)


@dataclass(frozen=True, kw_only=True)
class Place(Table):
    """Points, a line or an area of one body, by its sheet coordinates."""

    _SHORT = "edge"
    FORMS = ("at", "along", "edge", "within", "face")

    body: str | None = key(text)
    """By default, the first."""
    at: tuple[Point, ...] | None = key(points)
    along: tuple[Point, ...] | None = key(several(flat_point, 2))
    edge: str | None = key(choice(*EDGES))
    within: tuple[Point, ...] | None = key(several(point, 2))
    """A polygon, or two opposite corners of a box."""
    face: Point | str | None = key(point_or_all)
    side: Literal["back", "front", "through"] | None = key(choice("back", "front", "through"))
    """Of a solid."""

    @property
    def form(self) -> str:
        """The key that gives the place, or empty."""
        return next(iter(self._given(*self.FORMS)), "")

    @property
    def dimensions(self) -> int:
        return 0 if self.at else 1 if self.along or self.edge else 2

    def _check(self) -> None:
        self._one_of(*self.FORMS)
