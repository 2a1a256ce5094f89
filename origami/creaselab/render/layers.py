"""Which layer shows where layers coincide, as they do when paper without thickness is folded flat.

A shape that is flat as a whole has a solved order (`flat/stacking.py`). The estimate here is for the others:
stacks in a model that stands in space, and patterns that have no order. It keeps to what each closed crease
says, cycles apart, and then to as much as a short search can of the rule that paper does not pass through
a fold.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from creaselab_kernels import _stacking
from creaselab_lattice.measure import triangle_normals
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats, FrozenArrays, Ints
from creaselab_mesh.indexing import connected_groups

CLOSED = np.radians(174)
"""A crease folded further than this has its two sides in one stack."""
WALL = np.radians(20)
"""A layer that bends further than this is in the way of the layers that lie on that side of it."""
STACK_SLACK = 5e-3
"""The share of the sheet's diagonal by which a solver may misplace the layers of a stack."""
LOOSE_SLACK = 1e-4
"""The same for panels that are in no stack, but may still meet face to face."""
NESTING_REACH = 1.5e-3
"""The share of the diagonal by which a layer must reach past a fold to count as running past it."""
NESTED_LAYERS = 3000
"""With more layers than this, the creases' signs alone give the order."""
NESTING_STEPS = 20_000_000
"""Bounds the search by work and not by time, so that a picture repeats."""


@dataclass(frozen=True, eq=False)
class Patches(FrozenArrays):
    """Parts of triangles that are drawn again with a lift of their own, where layers overlap in a cycle."""

    triangles: Ints
    """(P,) the triangle that each is part of."""
    weights: Floats
    """(P, 3, 3) for each corner, its weights in that triangle."""
    lifts: Floats
    """(P,)"""

    def spread(self, values: NDArray[np.floating[Any]]) -> Floats:
        """(P, 3, k) from the values (T, 3, k) at the triangles' corners."""
        return np.asarray(self.weights @ values[self.triangles])


@dataclass(frozen=True, eq=False)
class Layers(FrozenArrays):
    """Parallel triangles that are closer than both their slacks are drawn in the order of their lifts."""

    lifts: Floats
    """(T,) how many layers each triangle lies out of its stack's middle, towards its own front."""
    slacks: Floats
    """(T,) m. Zero leaves it all to the geometry."""
    patches: Patches | None = None

    @staticmethod
    def apart(mesh: Triangulation) -> Layers:
        """For paper that contact has kept apart, which an estimate could only put out of order."""
        return Layers(np.zeros(len(mesh.triangles)), np.zeros(len(mesh.triangles)))

    @property
    def sources(self) -> Ints:
        """(T + P,) the triangle of all that is drawn: the triangles themselves, and then the patches."""
        own = np.arange(len(self.lifts))
        return np.concatenate([own, self.patches.triangles]) if self.patches else own


def estimate_layers(
    mesh: Triangulation, positions: Floats, angles: Floats, panels: Ints, percent: float = 100.0
) -> Layers:
    """`angles` (E,) are the fold angles. A negative `percent` turns mountains into valleys."""
    pairs, count = panels[mesh.edge_triangles], int(panels.max()) + 1
    between = (mesh.edge_triangles[:, 1] >= 0) & (pairs[:, 0] != pairs[:, 1])
    closed = between & (abs(angles) > CLOSED)
    folds, bends = pairs[closed], pairs[between & ~closed]

    # 1 where a panel's front faces the higher layers, and -1 where its back does.
    facing = np.empty(count, np.int8)
    links = np.concatenate([folds, bends])
    _stacking.two_colour(facing, links, np.arange(len(links)) < len(folds))
    # A valley puts the other panel on this one's front. Noise decides the sign of a measured half turn,
    # so the target's sign is used.
    rises = np.sign(mesh.angles) * np.copysign(1, percent) * facing[pairs[:, 0]]
    creases = np.flatnonzero(closed & (rises != 0))
    stacked = np.where(
        rises[creases, None] > 0, mesh.edge_triangles[creases], mesh.edge_triangles[creases, ::-1]
    )

    # Panels that bend together keep their order, so it is first found for whole bent layers.
    layers = connected_groups(count, bends[facing[bends[:, 0]] == facing[bends[:, 1]]])
    levels = centred_levels(np.zeros(layers.max() + 1), layers[panels[stacked]])
    if len(creases) and len(levels) <= NESTED_LAYERS:
        walls, walled = _walls(mesh, angles, facing[panels], np.isin(panels, folds))
        nested = _stacking.nest(
            positions,
            mesh.triangles,
            ups=triangle_normals(mesh, positions) * facing[panels, None],
            layers=layers[panels],
            creases=mesh.edges[np.concatenate([creases, walls])],
            crease_triangles=np.concatenate([stacked, walled]),
            levels=levels,
            reach=NESTING_REACH * mesh.diagonal,
            slack=STACK_SLACK * mesh.diagonal,
            steps=NESTING_STEPS,
        )
        levels = centred_levels(np.zeros_like(levels), np.array(nested, np.int64).reshape(-1, 2))
    levels = centred_levels(levels[layers], panels[stacked])

    slacks = np.full(count, LOOSE_SLACK * mesh.diagonal)
    slacks[folds] = STACK_SLACK * mesh.diagonal
    return Layers(lifts=(levels * facing)[panels], slacks=slacks[panels])


def _walls(mesh: Triangulation, angles: Floats, facing: Ints, in_stack: Bools) -> tuple[Ints, Ints]:
    """The edges where a layer bends out of its stack, and its triangle there, with -1 where it bends to."""
    bent = (abs(angles) > WALL) & (abs(angles) <= CLOSED)
    edges, sides = np.nonzero(bent[:, None] & in_stack[mesh.edge_triangles])
    triangles = mesh.edge_triangles[edges, sides]
    rises = angles[edges] * facing[triangles] > 0
    return edges, np.column_stack([np.where(rises, triangles, -1), np.where(rises, -1, triangles)])


def centred_levels(start: Floats, upward: Ints) -> Floats:
    """Levels near `start` that rise along each link: the mean of pushing up and of pushing down."""
    raised, lowered = start.copy(), -start
    _stacking.raise_levels(raised, upward)
    _stacking.raise_levels(lowered, np.ascontiguousarray(upward[:, ::-1]))
    return (raised - lowered) / 2
