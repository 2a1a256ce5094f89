"""The lattice, its state, and what is asked of it.

Kernels read 16-byte rows: position (x, y, z, spare), velocity (x, y, z, on a face's boundary), force (x, y,
z, mass), spring (i, j, stiffness, damping), moment arm (a, b, distance, spare) and triangle (i, j, k, bulk
stiffness). Rest values lie in arrays beside them.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from creaselab_kernels.layout import TERMS
from creaselab_lattice.terms.term import Term
from creaselab_mesh.arrays import Bools, Floats, FrozenArrays, Ints

TRUE_BENDING = 50.0
"""From this firmness on, every face bends as its material does, and only stretch is softened."""


@dataclass(frozen=True, eq=False)
class Lattice(FrozenArrays):
    """Vertices, and the energies between them. This is all that a solver knows of a model."""

    rest_positions: Floats
    """(N, 3) m."""
    masses: Floats
    """(N,) kg."""
    on_boundary: Bools
    """(N,) whether the vertex lies on the boundary of one of the pattern's faces."""
    terms: tuple[Term, ...]
    stiffness: float
    """N/m: about what it takes to move the softest parts, such as creases. It sets the scale of damping."""

    @staticmethod
    def joined(lattices: Sequence[Lattice]) -> Lattice:
        """Bodies numbered end to end, as are their angles. The softest one sets the scale."""
        starts = np.cumsum([0, *(len(lattice.masses) for lattice in lattices)]).tolist()
        return Lattice(
            np.concatenate([lattice.rest_positions for lattice in lattices]),
            np.concatenate([lattice.masses for lattice in lattices]),
            np.concatenate([lattice.on_boundary for lattice in lattices]),
            tuple(
                term.shifted(at) for body, at in zip(lattices, starts, strict=False) for term in body.terms
            ),
            min(lattice.stiffness for lattice in lattices),
        )

    @cached_property
    def radius(self) -> float:
        """Half the rest shape's diagonal, in metres."""
        return float(np.linalg.norm([np.ptp(axis) for axis in self.rest_positions.T])) / 2

    @property
    def energy_scale(self) -> float:
        """J: about what it takes to fold the model in half."""
        return self.stiffness * self.radius**2

    @cached_property
    def spring_ends(self) -> Ints:
        """(S, 2) of the linear springs, which are the lattice's edges."""
        springs = (term.stencil for term in self.terms if term.kernel == "LinearSpring")
        return np.concatenate([np.empty((0, 2), int), *springs])

    @cached_property
    def target_angles(self) -> Floats:
        """Radians at 100%, in the order of `State.angles`."""
        return np.concatenate([np.empty(0), *(term.columns[-1] for term in self._hinges)])

    @cached_property
    def hinge_ends(self) -> Ints:
        """(H, 2) in the order of `State.angles`."""
        return np.concatenate([np.empty((0, 2), int), *(term.stencil[:, :2] for term in self._hinges)])

    @property
    def _hinges(self) -> list[Term]:
        return [term for term in self.terms if TERMS[term.kernel].unwraps]

    @cached_property
    def full_firmness(self) -> float:
        """The firmness at which every element has its real stiffness."""
        return max(1 / float(term.softness.min(initial=1)) for term in self.terms)


@dataclass(frozen=True, eq=False)
class State(FrozenArrays):
    positions: Floats
    """(N, 3) m."""
    velocities: Floats
    """(N, 3) m/s."""
    angles: Floats
    """Radians, not wrapped to a turn: one for each element of the terms that keep one, term after term."""
    time: float = 0.0
    """s"""

    @staticmethod
    def at_rest(lattice: Lattice) -> State:
        positions = lattice.rest_positions
        return State(positions, np.zeros_like(positions), np.zeros_like(lattice.target_angles))


class Inertia(NamedTuple):
    """Within an implicit step, mass acts as a spring from each vertex to where it would coast."""

    stiffness: Floats
    """(N,) N/m."""
    places: Floats
    """(N, 3) m."""


@dataclass(frozen=True, eq=False)
class Drive:
    fraction: float
    """Of every target angle."""
    firmness: float = math.inf
    """At 1 the sheet stretches and bends about as easily as its creases fold. Each element's stiffness
    grows in proportion from there, until it is the material's."""
    forces: Floats | None = None
    """(N, 3) N: dead loads. Like `inertia`, they act in the equilibrium solver only."""
    inertia: Inertia | None = None
