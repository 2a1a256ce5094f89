"""What a path is asked to do, and what it finds."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from creaselab_lattice.lattice import Drive, State
from creaselab_mesh.arrays import Floats, FrozenArrays
from creaselab_mesh.errors import InputError

ControlKind = Literal["force", "displacement", "arc-length", "fraction"]
Jump = Literal["bifurcation", "snap"]


@dataclass(frozen=True, eq=False)
class Loading(FrozenArrays):
    drive: Drive
    """The fold fraction, the firmness and the dead loads, which stay as they are."""
    load: Floats | None = None
    """(N, 3) the share of the path's force on each vertex. The displacement is load . (x - start), so for a
    force in newtons and a displacement in metres, the shares that push one way should sum to 1.
    A path along the fraction has none."""


@dataclass(frozen=True)
class Control:
    kind: ControlKind
    values: tuple[float, ...]
    """Where the path must have points, in order; it ends at the last. Forces, displacements or fractions, as
    `kind` says, and displacements for arc length. They may turn back, to unload."""
    steps: int = 20
    """The path takes at least about this many, and more where it bends."""
    most_points: int = 2000

    def __post_init__(self) -> None:
        if not self.values or not np.isfinite(self.values).all():
            raise InputError("a path needs at least one value to reach, and each must be finite")
        if self.steps < 1:
            raise InputError(f"a path needs at least one step, not {self.steps}")


@dataclass(frozen=True, eq=False)
class PathPoint(FrozenArrays):
    """An equilibrium. Along the fraction, `displacement` is the fraction and `force` is dE/d(fraction)."""

    displacement: float
    """m, from where the path began."""
    force: float
    """N"""
    energy: float
    """J, stored in the terms."""
    term_energies: tuple[float, ...]
    """J, in the order of `Lattice.terms`."""
    dead_work: float
    """J, done by the dead loads since the path began. The force is d(energy - dead_work)/d(displacement)."""
    state: State
    """The positions, and the achieved angles."""
    fraction: float
    stable: bool
    """With the displacement held, under displacement control; otherwise with the force held."""
    asked: bool
    """Whether it is at one of the control's values."""
    tangent: Floats
    """(N, 3) the direction in which the path goes on, at any scale."""
    stiffness: float = math.nan
    """N/m: d(force)/d(displacement)."""
    jump: Jump | None = None
    """How the path left its branch since the last point: onto one that crosses it, or with loss of energy."""
    touching: bool = False
    """Whether it was found with contact. It is then a least energy whose stability was not examined."""


class PathError(Exception):
    """The path can't go on, for the reason in the message. The points already given stand."""
