"""Where segments cross or nearly touch."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.neighbours import nearby_edges, overlapping_boxes

MAX_CROSSINGS = 1_000_000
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

    With `probes`, those edges are examined against the others, and neither among themselves.
    """
    places = points[:, 0] + 1j * points[:, 1]
    starts, spans = places[edges[:, 0]], places[edges[:, 1]] - places[edges[:, 0]]
    lengths = np.abs(spans)
    turns = np.conj(spans) / lengths
    none = np.empty(0, np.intp)
    found = [(none, none, np.empty(0))]
    crossings: list[Ints] = [np.empty((0, 2), np.intp)]
    crossing_count = 0
    for pair in nearby_edges(places, edges, reach, probes):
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
