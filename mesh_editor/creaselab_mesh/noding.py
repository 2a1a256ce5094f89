"""Splits segments wherever they meet, within a tolerance."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.contacts import Contacts, close_points, cross, find_contacts, lengths_of
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import best_of_groups, components, distinct_edges, distinct_keys, distinct_points
from creaselab_mesh.neighbours import FEWEST_SPOKES
from creaselab_mesh.segments import crossing_points, nearest_points

PATIENT_ROUNDS = 8
MAX_ROUNDS = 60
TANGLE_GROWTH = 1.25
# A vertex that touches an edge this many tolerances from its end joins that end. So every split makes
# shorter edges, and two edges can't trade their points for ever.
BESIDE_AN_END = 1.5
# When points merge, the one that most segments end at stays. A border's end counts this much.
BORDER_VOTES = 16
# About this many lines are tried against each other to find a star.
STAR_SAMPLE = 48


@dataclass(frozen=True, eq=False)
class Network:
    """A drawing's segments as chains of pieces between shared points."""

    points: Floats
    """(P, 2)"""
    votes: Floats
    """(P,) how strongly the drawing asks for exactly this position."""
    pieces: Ints
    """(n, 2) points, by segment and in order along it. Overlapping segments repeat a piece."""
    sources: Ints
    """(n,) each piece's segment."""

    @cached_property
    def distinct(self) -> tuple[Ints, Ints]:
        """The first piece of each edge, and the edge of each piece."""
        return distinct_edges(self.pieces)

    @cached_property
    def edges(self) -> Ints:
        """(E, 2) the pieces without repeats."""
        return self.pieces[self.distinct[0]]

    @cached_property
    def lengths(self) -> Floats:
        """(E,)"""
        return lengths_of(self.points[self.edges[:, 1]] - self.points[self.edges[:, 0]])

    @cached_property
    def degrees(self) -> Ints:
        """(P,) the number of edges at each point."""
        return np.bincount(self.edges.ravel(), minlength=len(self.points))

    @cached_property
    def opens_chain(self) -> Bools:
        """(n,) the first piece of each segment."""
        opens: Bools = np.diff(self.sources, prepend=-1) != 0
        return opens

    @cached_property
    def chain_ends(self) -> Ints:
        """(m, 2) the first and last point of each segment that still has a piece."""
        closes = np.roll(self.opens_chain, -1)
        return np.column_stack([self.pieces[self.opens_chain, 0], self.pieces[closes, 1]])


def network_of(drawing: Drawing) -> Network:
    """Joins the segments whose ends are exactly equal."""
    ends = drawing.segments.reshape(-1, 2)
    first, point_of_end = distinct_points(ends)
    votes = np.bincount(point_of_end, np.repeat(np.where(drawing.assignments == "B", BORDER_VOTES, 1), 2))
    return Network(ends[first], votes.astype(float), point_of_end.reshape(-1, 2), np.arange(len(ends) // 2))


def node(network: Network, tolerance: float, reach: float) -> tuple[Network, Contacts]:
    """Merges, snaps and splits until edges meet only at points. Also gives what is left within `reach`."""
    network = split_at_star(network, tolerance)
    for attempt in range(MAX_ROUNDS):
        network = merge_points(network, close_groups(network.points, tolerance))
        contacts = find_contacts(network.points, network.edges, tolerance, max(reach, tolerance))
        if (contacts.distances > tolerance).all() and not len(contacts.crossings):
            return network, contacts
        network = split_edges(network, contacts, tolerance)
        if attempt >= PATIENT_ROUNDS:
            # In a tangle, each snap can cause another. A growing tolerance ends that by merging the tangle.
            tolerance *= TANGLE_GROWTH
    x, y = network.points[-1]
    raise InputError(f"the lines near ({x:.6g}, {y:.6g}) are too tangled to join; try another tolerance")


def split_at_star(network: Network, tolerance: float) -> Network:
    """Gives a vertex to a place that a large share of the lines cross, sparing a crossing for each pair."""
    if len(network.pieces) < FEWEST_SPOKES:
        return network
    sample = network.points[network.pieces[:: len(network.pieces) // STAR_SAMPLE]]
    found = crossing_points(sample, sample)
    first, cell = distinct_points(np.round((found - network.points[0]) / tolerance))
    counts = np.bincount(cell, minlength=1)
    if counts.max() < STAR_SAMPLE:
        return network
    centre, segments = found[first[counts.argmax()]], network.points[network.edges]
    distances = lengths_of(nearest_points(segments, centre) - centre)
    passing = np.flatnonzero(
        (distances <= tolerance) & (lengths_of(segments - centre).min(axis=1) > tolerance)
    )
    if len(passing) < FEWEST_SPOKES:
        return network
    grown = replace(network, points=np.vstack([network.points, centre]), votes=np.append(network.votes, 0))
    centres = np.full(len(passing), len(network.points))
    return split_edges(
        grown, Contacts(centres, passing, distances[passing], np.empty((0, 2), np.intp)), tolerance
    )


def close_groups(points: Floats, tolerance: float) -> Ints:
    """A label for each point, shared by those that steps within the tolerance connect."""
    # Many lines through one place give very many equal crossings. Sorting into cells merges those cheaply.
    first, cell = distinct_points(np.round((points - points[:1]) / (tolerance / 2)))
    return components(len(first), close_points(points[first], tolerance))[cell]


def merge_points(network: Network, groups: Ints) -> Network:
    """Replaces each group by one of its own points, and drops the pieces that vanish."""
    kept = best_of_groups(groups, -network.votes)
    pieces = np.searchsorted(groups[kept], groups)[network.pieces]
    lasting = pieces[:, 0] != pieces[:, 1]
    return Network(network.points[kept], network.votes[kept], pieces[lasting], network.sources[lasting])


def split_edges(network: Network, contacts: Contacts, tolerance: float) -> Network:
    """Leads edges through the vertices that touch them, and through new points where they cross."""
    points, edges, crossings = network.points, network.edges, contacts.crossings
    touching = contacts.distances <= tolerance
    vertices, touched = contacts.vertices[touching], contacts.edges[touching]
    to_ends = lengths_of(points[edges[touched]] - points[vertices, None])
    between = to_ends.min(axis=1) > BESIDE_AN_END * tolerance
    joins = np.column_stack([vertices, edges[touched, to_ends.argmin(axis=1)]])[~between]
    stops = np.column_stack([touched, vertices])[between]
    stops = stops[distinct_keys(stops[:, 0] * len(points) + stops[:, 1])[0]]

    (a, b), (c, d) = points[edges[crossings]].transpose(1, 2, 0, 3)
    new_points = a + (b - a) * (cross(c - a, d - c) / cross(b - a, d - c))[:, None]
    # Keeps a level or upright line exactly so.
    new_points = np.where(c == d, c, new_points)
    new_stops = np.column_stack([crossings.ravel(), np.repeat(len(points) + np.arange(len(crossings)), 2)])
    grown = replace(
        network,
        points=np.concatenate([points, new_points]),
        votes=np.concatenate([network.votes, np.zeros(len(new_points))]),
    )
    split = with_stops(grown, network.distinct[1], np.concatenate([stops, new_stops]))
    return merge_points(split, components(len(split.points), joins))


def with_stops(network: Network, edge_of_piece: Ints, stops: Ints) -> Network:
    """Splits every piece of an edge at that edge's `stops` (n, 2), which are rows of edge and point."""
    stops = stops[np.argsort(stops[:, 0], kind="stable")]
    begins = np.searchsorted(stops[:, 0], edge_of_piece)
    counts = np.searchsorted(stops[:, 0], edge_of_piece, side="right") - begins
    owners = np.repeat(np.arange(len(counts)), counts)
    inner = stops[np.arange(len(owners)) + np.repeat(begins - np.cumsum(counts) + counts, counts), 1]
    tails, heads = network.points[network.pieces[owners].T]
    along = ((network.points[inner] - tails) * (heads - tails)).sum(axis=1)
    inner = inner[np.lexsort((along, owners))]
    last = np.cumsum(counts + 1) - 1
    pieces = np.repeat(network.pieces, counts + 1, axis=0)
    rows = np.delete(np.arange(len(pieces)), last)
    pieces[rows, 1] = pieces[rows + 1, 0] = inner
    return replace(network, pieces=pieces, sources=np.repeat(network.sources, counts + 1))
