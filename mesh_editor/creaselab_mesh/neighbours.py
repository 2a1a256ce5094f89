"""Finds the pairs of edges that may come close, without trying every pair. Points are complex numbers."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError

Places = NDArray[np.complex128]

MAX_NEIGHBOUR_PAIRS = 200_000_000
PAIRS_IN_A_BATCH = 100_000
FIRST_BATCH, LARGEST_BATCH = 16, 512
# The boxes of all edges at a vertex overlap, so the spokes of a hub are searched by their direction.
FEWEST_SPOKES = 200
DIRECTION_NOISE = 1e-9


def nearby_edges(places: Places, edges: Ints, reach: float, probes: Ints | None = None) -> Iterator[Ints]:
    """Batches (2, n) that hold every pair of edges within `reach`. Only a pair with a common end may repeat.

    With `probes`, each pair has one of those edges and one of the others.
    """
    if probes is not None:
        yield from overlapping_boxes(along_main_direction(places[edges]), reach, probes)
        return
    degrees, rest = np.bincount(edges.ravel()), np.arange(len(edges))
    # Each hub takes a pass over all edges, which must cost less than pairing its spokes.
    for hub in np.flatnonzero((degrees >= FEWEST_SPOKES) & (degrees**2 > len(edges))):
        own = (edges[rest] == hub).any(axis=1)
        spokes, rest = rest[own], rest[~own]
        tips = places[edges[spokes].sum(axis=1) - hub] - places[hub]
        # Two spokes only come close where one of them ends.
        ends = np.concatenate([np.column_stack([tips, tips]), places[edges[rest]] - places[hub]])
        everything = np.concatenate([spokes, rest])
        for spoke, other in in_line_of_sight(tips, ends, reach):
            yield np.stack([spokes[spoke], everything[other]])
    for pair in overlapping_boxes(along_main_direction(places[edges[rest]]), reach):
        yield rest[pair]


def in_line_of_sight(tips: Places, ends: Places, reach: float) -> Iterator[tuple[Ints, Ints]]:
    """Batches of the rays from the origin to `tips`, and the segments (n, 2) that they may reach."""
    first, span = ends[:, 0], ends[:, 1] - ends[:, 0]
    shares = np.clip(-(first / np.where(span == 0, np.inf, span)).real, 0, 1)
    distances = np.abs(first + shares * span)
    clear = distances > reach + DIRECTION_NOISE * np.abs(ends).max(axis=1)
    margins = np.where(clear, np.arcsin(reach / np.where(clear, distances, np.inf)) + DIRECTION_NOISE, np.pi)
    sweeps = np.angle(ends[:, 1] * first.conj())
    lows = (np.angle(first) + np.minimum(sweeps, 0) - margins + np.pi) % (2 * np.pi) - np.pi
    order = np.argsort(np.angle(tips))
    twice_round = np.add.outer((0, 2 * np.pi), np.angle(tips)[order]).ravel()
    begins = np.searchsorted(twice_round, lows)
    counts = np.minimum(np.searchsorted(twice_round, lows + np.abs(sweeps) + 2 * margins) - begins, len(tips))
    counts[~clear] = len(tips)
    counts[distances > np.abs(tips).max(initial=0) + reach] = 0
    check_pair_count(int(counts.sum()))
    for batch in np.split(np.arange(len(ends)), np.flatnonzero(np.diff(counts.cumsum() // PAIRS_IN_A_BATCH))):
        sizes = counts[batch]
        steps = np.arange(sizes.sum()) + np.repeat(begins[batch] - sizes.cumsum() + sizes, sizes)
        yield order[steps % max(len(tips), 1)], np.repeat(batch, sizes)


def along_main_direction(ends: Places) -> Floats:
    """Turns segments so that most run along an axis: the boxes of slanting pleats would all overlap."""
    spans = ends[:, 1] - ends[:, 0]
    direction = np.angle(np.sum(np.abs(spans) * np.exp(4j * np.angle(spans)))) / 4
    turned = (ends - ends[:1, :1]) * np.exp(-1j * direction)
    return np.stack([turned.real, turned.imag], axis=-1)


def overlapping_boxes(segments: Floats, reach: float, probes: Ints | None = None) -> Iterator[Ints]:
    """Batches (2, n) of the pairs of segments whose boxes come within `reach`, each pair once."""
    if not len(segments):
        return
    low, high = np.minimum(segments[:, 0], segments[:, 1]), np.maximum(segments[:, 0], segments[:, 1])
    diagonals = np.asarray(shapely.linestrings(np.stack([low - reach / 2, high + reach / 2], axis=1)))
    everything = np.arange(len(segments))
    asking, held = (everything, everything) if probes is None else (probes, np.delete(everything, probes))
    tree = shapely.STRtree(diagonals[held])
    start, size, total = 0, FIRST_BATCH, 0
    while start < len(asking):
        batch = asking[start : start + size]
        asked, met = tree.query(diagonals[batch])
        total += len(met)
        check_pair_count(total)
        pair = np.stack([batch[asked], held[met]])
        yield pair[:, pair[0] < pair[1]] if probes is None else pair
        start += size
        size = min(max(size * PAIRS_IN_A_BATCH // max(len(met), 1), 1), LARGEST_BATCH)


def check_pair_count(count: int) -> None:
    if count > MAX_NEIGHBOUR_PAIRS:
        raise InputError("too many long lines run close together for their crossings to be found")
