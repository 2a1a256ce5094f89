"""Where segments cross or nearly touch, found through Shapely's spatial index."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError

MAX_CROSSINGS = 1_000_000
MAX_NEIGHBOUR_PAIRS = 200_000_000
PAIRS_IN_A_BATCH = 100_000
FIRST_BATCH, LARGEST_BATCH = 16, 512
# Radians. Which side of a line a point is on means nothing when it is this nearly in line.
SIDE_NOISE = 1e-14


@dataclass(frozen=True, eq=False)
class Contacts:
    """Vertices near edges that they don't belong to, and edges that cross with no vertex near."""

    vertices: Ints
    """(n,) a vertex may be listed with the same edge more than once."""
    edges: Ints
    """(n,)"""
    distances: Floats
    """(n,)"""
    crossings: Ints
    """(m, 2) edges."""


def cross(first: Floats, second: Floats) -> Floats:
    product: Floats = first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
    return product


def lengths_of(vectors: Floats) -> Floats:
    lengths: Floats = np.hypot(vectors[..., 0], vectors[..., 1])
    return lengths


def find_contacts(
    points: Floats, edges: Ints, tolerance: float, reach: float, probes: Ints | None = None
) -> Contacts:
    """Lists vertices within `reach` of an edge, and crossings of edges whose ends miss by over `tolerance`.

    With `probes`, only the pairs that include one of those edges are examined.
    """
    places = points[:, 0] + 1j * points[:, 1]
    starts, spans = places[edges[:, 0]], places[edges[:, 1]] - places[edges[:, 0]]
    lengths = np.abs(spans)
    turns = np.conj(spans) / lengths
    none = np.empty(0, np.intp)
    found = [(none, none, np.empty(0))]
    crossings: list[Ints] = [np.empty((0, 2), np.intp)]
    crossing_count = 0
    for pair in overlapping_boxes(along_main_direction(places[edges]), reach, probes):
        crossing = np.ones(pair.shape[1], bool)
        for edge, other in (pair, pair[::-1]):
            tail, head, start, turn = edges[edge, 0], edges[edge, 1], starts[edge], turns[edge]
            sides = []
            for vertex in (edges[other, 0], edges[other, 1]):
                # Real: along the edge. Imaginary: to its left.
                local = (places[vertex] - start) * turn
                own = (vertex == tail) | (vertex == head)
                aside = np.abs(local.imag)
                crossing &= ~own & (aside > np.maximum(tolerance, SIDE_NOISE * np.abs(local.real)))
                sides.append(local.imag > 0)
                near = np.flatnonzero((aside <= reach) & ~own)
                distances = np.abs(local[near] - np.clip(local[near].real, 0, lengths[edge[near]]))
                near, distances = near[distances <= reach], distances[distances <= reach]
                found.append((vertex[near], edge[near], distances))
            crossing &= sides[0] != sides[1]
        crossings.append(pair[:, crossing].T)
        crossing_count += len(crossings[-1])
        if crossing_count > MAX_CROSSINGS:
            raise InputError(f"the lines cross more than {MAX_CROSSINGS:,} times, which is the limit")
    vertices, near_edges, all_distances = (np.concatenate(column) for column in zip(*found, strict=True))
    return Contacts(vertices, near_edges, all_distances, np.concatenate(crossings))


def close_points(points: Floats, distance: float) -> Ints:
    """(n, 2) the pairs of points that are at most `distance` apart."""
    pairs: list[Ints] = [np.empty((0, 2), np.intp)]
    for pair in overlapping_boxes(np.stack([points, points], axis=1), distance):
        pairs.append(pair[:, lengths_of(points[pair[0]] - points[pair[1]]) <= distance].T)
    return np.concatenate(pairs)


def along_main_direction(ends: NDArray[np.complex128]) -> Floats:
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
    tree = shapely.STRtree(diagonals)
    probes = np.arange(len(segments)) if probes is None else probes
    passive = np.ones(len(segments), bool)
    passive[probes] = False
    start, size, total = 0, FIRST_BATCH, 0
    while start < len(probes):
        batch = probes[start : start + size]
        asked, met = tree.query(diagonals[batch])
        total += len(met)
        if total > MAX_NEIGHBOUR_PAIRS:
            raise InputError("too many long lines run close together for their crossings to be found")
        asked = batch[asked]
        yield np.stack([asked, met])[:, (asked < met) | passive[met]]
        start += size
        size = min(max(size * PAIRS_IN_A_BATCH // len(met), 1), LARGEST_BATCH)
