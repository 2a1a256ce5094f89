"""Which layer shows where layers coincide, as they do when paper without thickness is folded flat.

A fully folded crease says which of its two panels lies on the other. The estimate here keeps to all of
those, cycles apart. It does not stop a panel from passing through a fold, as a true layer order would.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab_kernels import _stacking
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints

CLOSED = np.radians(174)
"""A crease folded further than this has its two sides in one stack."""
STACK_SLACK = 5e-3
"""The share of the sheet's diagonal by which a solver may misplace the layers of a stack."""
LOOSE_SLACK = 1e-4
"""The same for panels that are in no stack, but may still meet face to face."""


@dataclass(frozen=True, eq=False)
class Layers(FrozenArrays):
    """Parallel triangles that are closer than both their slacks are drawn in the order of their lifts."""

    lifts: Floats
    """(T,) how many layers each triangle lies out of its stack's middle, towards its own front."""
    slacks: Floats
    """(T,) m. Zero leaves it all to the geometry."""


def estimate_layers(mesh: Triangulation, angles: Floats, panels: Ints, percent: float = 100.0) -> Layers:
    """`angles` (E,) are the fold angles. A negative `percent` turns mountains into valleys."""
    inner = mesh.edge_triangles[:, 1] >= 0
    pairs = panels[mesh.edge_triangles]
    between = inner & (pairs[:, 0] != pairs[:, 1])
    pairs, closed = pairs[between], abs(angles[between]) > CLOSED
    # Noise decides the sign of a measured half turn, so the target's sign is used.
    senses = np.sign(mesh.angles[between][closed]) * np.copysign(1, percent)
    folds, bends = pairs[closed], pairs[~closed]
    count = int(panels.max()) + 1

    facing = np.empty(count, np.int8)
    _stacking.two_colour(facing, np.concatenate([folds, bends]), np.arange(len(pairs)) < len(folds))
    # A valley puts the other panel on this panel's front.
    rises = senses * facing[folds[:, 0]]
    upward = np.concatenate([folds[rises > 0], folds[rises < 0, ::-1]])

    # Layers that bend together keep their order, so it is first found for whole bent layers.
    layers = connected_groups(count, bends[facing[bends[:, 0]] == facing[bends[:, 1]]])
    levels = _centred_levels(_centred_levels(np.zeros(count), layers[upward])[layers], upward)

    slacks = np.full(count, LOOSE_SLACK * mesh.diagonal)
    slacks[folds] = STACK_SLACK * mesh.diagonal
    return Layers(lifts=(levels * facing)[panels], slacks=slacks[panels])


def connected_groups(count: int, links: Ints) -> Ints:
    """(count,) a group number for each node, shared by the nodes that `links` (n, 2) connect."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(links), bool), (links[:, 0], links[:, 1])), shape=(count, count))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _centred_levels(start: Floats, upward: Ints) -> Floats:
    """Levels near `start` that rise along each link: the mean of pushing up and of pushing down."""
    raised, lowered = start.copy(), -start
    _stacking.raise_levels(raised, upward)
    _stacking.raise_levels(lowered, np.ascontiguousarray(upward[:, ::-1]))
    return (raised - lowered) / 2
