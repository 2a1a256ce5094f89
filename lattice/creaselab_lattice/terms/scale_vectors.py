"""The springs of a skin, on the scale vectors that run from the bones to its vertices."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from creaselab_lattice.terms.term import Term, rows
from creaselab_mesh.arrays import Floats, Ints

VECTOR = np.dtype([("i", "i4"), ("length", "f4"), ("torque", "f4"), ("hold", "f4")])
PAIR = np.dtype([("i", "i4"), ("j", "i4"), ("length", "f4"), ("torsion", "f4")])
ATTACHMENT, DIRECTION, PLACE, PAIR_RESTS = 1, 2, 3, 3
"""The columns that a pose changes. A pair's second attachment follows its first."""
SQUEEZED = 0.15
"""The root of the share of its stiffness that an edge has when squeezed. A skin has nothing that resists
bending, so with more it would crumple inside a bend, and go on snapping from one crumple to another."""


def scale_vectors(
    attachments: Floats,
    directions: Floats,
    places: Floats,
    stiffnesses: tuple[ArrayLike, ArrayLike, ArrayLike],
) -> Term:
    """One for each vertex. `attachments` (N, 4) end with the rest length.

    The stiffnesses are of the length, of the torque towards `directions`, and of the hold on `places`.
    """
    vertices, padded = np.arange(len(places)), np.zeros((2, len(places), 4))
    padded[0, :, :3], padded[1, :, :3] = directions, places
    columns = rows(VECTOR, vertices, *stiffnesses), attachments, *padded
    return Term("ScaleVector", vertices[:, None], columns, np.full(len(places), np.inf))


def scale_pairs(
    edges: Ints, attachments: Floats, rests: Floats, stiffnesses: tuple[ArrayLike, ArrayLike]
) -> Term:
    """One for each edge, with stiffnesses of length and torsion. `rests` are from `pair_rests`."""
    columns = rows(PAIR, *edges.T, *stiffnesses), *attachments.take(edges.T, axis=0), rests
    return Term("ScalePair", edges, columns, np.full(len(edges), np.inf))


def pair_rests(spans: Floats, first: Floats, second: Floats, *, parallel: bool = False) -> Floats:
    """(n, 4) from each edge's vector and its ends' scale vectors. With `parallel`, the rest angle is zero.

    The torsion acts at the end of the shorter scale vector, so one of no length has none.
    """
    ends = np.stack([first, second])
    lengths = np.linalg.norm(ends, axis=2)
    directions = ends / np.maximum(lengths, np.finfo(float).tiny)[..., None]
    chords = np.linalg.norm(directions[1] - directions[0], axis=1) * (not parallel)
    return np.column_stack(
        [np.linalg.norm(spans, axis=1), chords, lengths.min(axis=0), np.full(len(chords), SQUEEZED)]
    )
