"""Creases as rows of short cuts that leave every face hanging on to its neighbours."""

from __future__ import annotations

import numpy as np

from creaselab.formats.writers.paths import (
    SMOOTH_TURN,
    STRAIGHT,
    Paths,
    dashes_along,
    headings_of,
    join_edges,
    lengths_of,
    straightened,
)
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.errors import InputError

SHORTEST_DASH = 0.25
"""A crease with no room for a whole dash gets a shorter one, down to this share of it."""
MAX_DASHES = 500_000


def stretches_to_perforate(points: Floats, edges: Ints, chosen: Bools, gap: float) -> tuple[Paths, int]:
    """The parts of the chosen edges that are clear of the vertices, and how many creases have none.

    `edges` are all that the machine will follow. A crease runs from one junction to the next.
    """
    degrees = np.bincount(edges.ravel(), minlength=len(points))
    chains = join_edges(points, edges[chosen], SMOOTH_TURN, degrees == 2)
    clearances = dict(
        zip(
            map(tuple, np.stack([edges, edges[:, ::-1]], axis=1)[chosen].reshape(-1, 2).tolist()),
            _clearances(points, edges, gap).reshape(-1, 2)[chosen].ravel().tolist(),
            strict=True,
        )
    )
    heads = np.array([clearances[chain[0], chain[1]] for chain in chains])
    tails = np.array([clearances[chain[-1], chain[-2]] for chain in chains])
    paths = straightened([points[chain] for chain in chains])
    rooms = lengths_of(paths) - heads - tails
    fits = rooms > STRAIGHT
    return dashes_along(paths, heads, rooms, rooms, fits.astype(int)), int((~fits).sum())


def _clearances(points: Floats, edges: Ints, gap: float) -> Floats:
    """(2E,) how far from each end of each edge one must go to be a gap away from the other edges there."""
    vertices, headings = edges.ravel(), headings_of(points, edges)
    order = np.lexsort((headings, vertices))
    around, turning = vertices[order], headings[order]
    last = np.append(around[1:] != around[:-1], True)
    following = np.where(last, np.searchsorted(around, around), np.arange(len(order)) + 1)
    ahead = turning[following] - turning + 2 * np.pi * last
    wedges = np.empty(len(order))
    wedges[order[following]] = np.minimum(ahead, ahead[following])
    clearances: Floats = gap / np.sin(wedges.clip(np.finfo(float).eps, np.pi / 2))
    return clearances


def perforate(stretches: Paths, dash: float, gap: float) -> tuple[Paths, int]:
    """As many whole dashes as fit, in the middle of each stretch, and how many stretches got none."""
    rooms = lengths_of(stretches)
    counts = np.maximum((rooms + gap + STRAIGHT) // (dash + gap), rooms >= SHORTEST_DASH * dash)
    if counts.sum() > MAX_DASHES:
        raise InputError(
            f"the perforation would have {counts.sum():,.0f} dashes, and the limit is {MAX_DASHES:,}; "
            "use longer dashes or a smaller sheet"
        )
    dashes, periods = np.minimum(rooms, dash), np.full(len(rooms), dash + gap)
    starts = (rooms - (counts - 1) * periods - dashes) / 2
    pieces = dashes_along(stretches, starts, dashes, periods, counts.astype(int))
    return pieces, int((counts == 0).sum())
