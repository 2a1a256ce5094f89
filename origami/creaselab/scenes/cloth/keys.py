"""The tables that cloth adds to a scene. docs/scenes.md describes each key."""

from __future__ import annotations

from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Any

from creaselab.scenes import units
from creaselab.scenes.keys import (
    KeyFault,
    Table,
    Vector,
    choice,
    file,
    key,
    positive,
    quantity,
    several,
    switch,
    text,
    vector,
    whole,
)
from creaselab_lattice.cloth.fabrics import FABRICS, Fabric

ORIGIN = (0.0, 0.0, 0.0)
SHORTEST, LONGEST = 1 / 50, 1 / 8
"""Of the largest body: the usual limits of remeshing."""


@dataclass(frozen=True, kw_only=True)
class Weave(Table):
    """A named fabric, and the constants that differ from it."""

    _SHORT = "name"
    name: str | None = key(choice(*FABRICS))
    grammage: float | None = key(quantity(units.GRAMMAGE, 1e-4, 1e3))
    stretch: float | None = key(quantity(units.FORCE_PER_LENGTH, 1e-3, 1e9))
    bending: float | None = key(quantity(units.RIGIDITY, 1e-12, 1e4))
    thickness: float | None = key(quantity(units.LENGTH, 1e-7, 1))

    @property
    def fabric(self) -> Fabric:
        constants = {name: getattr(self, name) for name in self._given(*Fabric._fields)}
        return FABRICS[self.name or "cotton"]._replace(**constants)


@dataclass(frozen=True, kw_only=True)
class Wrap(Table):
    """Rolls a sheet round the z axis, with its front outside, its y along z, and its middle at z = 0."""

    radius: float = key(positive(units.LENGTH), MISSING)
    angle: float = key(quantity(units.ANGLE), 0.0)
    """Where its middle is, from x towards y."""


@dataclass(frozen=True, kw_only=True)
class Move(Table):
    """Where something has got to at a time, against its start."""

    time: float = key(positive(units.TIME), MISSING)
    shift: Vector = key(vector(units.LENGTH), ORIGIN)
    turn: Vector = key(vector(units.ANGLE), ORIGIN)


def check_moves(moves: tuple[Move, ...]) -> None:
    for number in range(1, len(moves)):
        if moves[number].time <= moves[number - 1].time:
            raise KeyFault(f"moves[{number}].time", "this must be later than the move before it")


@dataclass(frozen=True, kw_only=True)
class Obstacle(Table):
    """A rigid shape that cloth stays out of. All but a mesh are centred on their position."""

    SHAPES = ("sphere", "cylinder", "box", "floor", "mesh")

    name: str = key(text, "")
    sphere: float | None = key(positive(units.LENGTH))
    """Its radius."""
    cylinder: tuple[float, float] | None = key(several(positive(units.LENGTH), 2, 2))
    """Its radius, and its length along z."""
    box: Vector | None = key(several(positive(units.LENGTH), 3, 3))
    floor: bool = key(switch, False)
    mesh: Path | None = key(file)
    size: float | None = key(positive(units.LENGTH))
    position: Vector = key(vector(units.LENGTH), ORIGIN)
    rotation: Vector = key(vector(units.ANGLE), ORIGIN)
    friction: float = key(quantity(None, 0, 10), 0.4)
    moves: tuple[Move, ...] = key(several(Move._of), ())

    @property
    def kind(self) -> str:
        return self._given(*self.SHAPES)[0]

    def _check(self) -> None:
        self._one_of(*self.SHAPES)
        self._only_if(self.mesh, "with mesh", "size")
        check_moves(self.moves)


@dataclass(frozen=True, kw_only=True)
class Wind(Table):
    """Without a velocity it is still air, which slows a fall."""

    velocity: Vector = key(several(quantity(units.SPEED, -340, 340), 3, 3), ORIGIN)
    gusts: float = key(quantity(units.SHARE, 0, 1), 0.0)
    gust_size: float = key(positive(units.LENGTH), 1.0)
    density: float = key(quantity(units.DENSITY, 0, 2e4), 1.2)
    drag: float = key(quantity(None, 0, 100), 1.2)
    skin_drag: float = key(quantity(None, 0, 1), 0.1)
    smoothing: float | None = key(quantity(units.LENGTH, 0))


@dataclass(frozen=True, kw_only=True)
class Remeshing(Table):
    """Once a frame. `true` stands for the defaults."""

    shortest: float | None = key(positive(units.LENGTH))
    longest: float | None = key(positive(units.LENGTH))
    aspect: float = key(quantity(None, 0.01, 1), 0.2)
    angle: float = key(quantity(units.ANGLE, 0.1, 180), 23.0)
    speed: float = key(positive(units.SPEED), 0.5)
    wrinkle: float = key(positive(units.LENGTH), 0.005)
    added_strain: float | None = key(positive(units.SHARE))
    most_vertices: int = key(whole(3, 2_000_000), 100_000)
    keep_vertices: bool = key(switch, True)
    """Those of a body's mesh file."""

    def limits(self, size: float) -> tuple[float, float]:
        """The shortest and longest edge, for bodies up to `size` metres."""
        longest = self.longest or max(LONGEST * size, self.shortest or 0)
        return self.shortest or min(SHORTEST * size, longest), longest

    def _check(self) -> None:
        if self.shortest and self.longest and self.longest < self.shortest:
            raise KeyFault("longest", "this can't be less than shortest")


def remeshing_or_switch(value: Any) -> Remeshing | None:
    return (Remeshing() if value else None) if isinstance(value, bool) else Remeshing._of(value)
