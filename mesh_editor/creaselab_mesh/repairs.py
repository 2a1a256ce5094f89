"""Puts into words what planarizing changed."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.contacts import cross, lengths_of
from creaselab_mesh.drawing import Drawing, Repair
from creaselab_mesh.indexing import best_of_groups, distinct_edges
from creaselab_mesh.noding import Network
from creaselab_mesh.pattern import Pattern

LINE_NAMES = {
    "B": "border",
    "M": "mountain",
    "V": "valley",
    "F": "flat crease",
    "U": "free hinge",
    "C": "cut",
    "J": "join",
}
RIM_WORDING = "A {} has paper on one side only; it became a border."
CUT_WORDING = "A {} has paper on both sides; it became a cut."
HINGE_WORDING = "A {} has paper on both sides and runs among creases; it became a free hinge, not a cut."
# Radians. Files round their angles.
SAME_ANGLE = 1e-4


def place_of(drawing: Drawing, segment: int) -> str | None:
    """None for a drawing from no file, and for a segment that was added to it."""
    if drawing.places is None or segment >= len(drawing.places):
        return None
    return drawing.places[segment]


def repair_at(drawing: Drawing, segment: int, position: Floats, kind: str, message: str) -> Repair:
    return Repair(kind, message, (float(position[0]), float(position[1])), place_of(drawing, segment))


def line_name(drawing: Drawing, segment: int) -> str:
    name, angle = LINE_NAMES[drawing.assignments[segment]], abs(drawing.angles[segment])
    partial = drawing.assignments[segment] in "MV" and abs(angle - np.pi) > SAME_ANGLE
    return f"{name} of {np.degrees(angle):.4g} degrees" if partial else name


def snapping_repairs(drawing: Drawing, network: Network, rounding: float) -> Iterator[Repair]:
    """Segments that vanished, ends that moved, and lines that bend to meet a vertex."""
    sources = network.sources[network.opens_chain]
    for segment in np.setdiff1d(np.arange(len(drawing.segments)), sources):
        start, end = drawing.segments[segment]
        message = f"A {line_name(drawing, segment)} only {lengths_of(end - start):.2g} long was dropped."
        yield repair_at(drawing, segment, start, "sliver", message)

    ends = network.chain_ends.ravel()
    moves = lengths_of(network.points[ends] - drawing.segments[sources].reshape(-1, 2))
    moved = np.flatnonzero(moves > rounding)
    for end in moved[best_of_groups(ends[moved], -moves[moved])]:
        segment = sources[end // 2]
        message = f"The end of a {line_name(drawing, segment)} was moved by {moves[end]:.2g} to close a gap."
        yield repair_at(drawing, segment, network.points[ends[end]], "gap", message)

    inner = np.flatnonzero(~network.opens_chain)
    through = network.pieces[inner, 0]
    starts, stops = drawing.segments[network.sources[inner]].transpose(1, 0, 2)
    bends = np.abs(cross(network.points[through] - starts, stops - starts))
    chords = network.points[network.chain_ends[np.cumsum(network.opens_chain)[inner] - 1]]
    spans = chords[:, 1] - chords[:, 0]
    kinks = np.abs(cross(network.points[through] - chords[:, 0], spans))
    bent = np.flatnonzero(
        (kinks > rounding * lengths_of(spans))
        & (bends > rounding * lengths_of(stops - starts))
        & ~np.isin(through, ends[moved])
    )
    distances = kinks[bent] / lengths_of(spans[bent])
    for row in best_of_groups(through[bent], -distances):
        segment = network.sources[inner[bent[row]]]
        message = f"A {line_name(drawing, segment)} was bent by {distances[row]:.2g} to meet a vertex."
        yield repair_at(drawing, segment, network.points[through[bent[row]]], "gap", message)


def overlap_repairs(
    drawing: Drawing, network: Network, winners: Ints, creased: Bools, drawn_count: int
) -> Iterator[Repair]:
    """One repair for each pair of drawn segments that overlap. `creased` edges have paper on both sides."""
    edges = network.distinct[1]
    losers = np.flatnonzero(
        (network.sources != winners[edges]) & (np.maximum(network.sources, winners[edges]) < drawn_count)
    )
    pairs = np.column_stack([network.sources[losers], winners[edges[losers]]])
    for row in distinct_edges(pairs)[0]:
        (loser, winner), piece = pairs[row], losers[row]
        lost, kept = line_name(drawing, loser), line_name(drawing, winner)
        other = f" ({place})" if (place := place_of(drawing, winner)) else ""
        if lost == kept:
            kind, message = "duplicate", f"A {lost} lies on another{other}; one was kept."
        elif creased[edges[piece]]:
            kind, message = "conflict", f"A {lost} lies on a {kept}{other}; the {kept} was kept."
        else:
            kind, message = "duplicate", f"A {lost} lies on a {kept}{other} at the paper's edge."
        yield repair_at(drawing, loser, network.points[network.pieces[piece]].mean(axis=0), kind, message)


def edge_repairs(
    drawing: Drawing, network: Network, winners: Ints, chosen: Bools, kind: str, wording: str
) -> Iterator[Repair]:
    """One repair for each segment with a chosen edge. `wording` has {} for the line's name."""
    edges = np.flatnonzero(chosen)
    for edge in edges[best_of_groups(winners[edges])]:
        message = wording.format(line_name(drawing, winners[edge]))
        yield repair_at(
            drawing, winners[edge], network.points[network.edges[edge]].mean(axis=0), kind, message
        )


def loose_end_notes(drawing: Drawing, pattern: Pattern, sources: Ints) -> Iterator[Repair]:
    """A mountain or valley that stops inside a face can't fold without bending the face."""
    loose = np.bincount(pattern.edges[sources >= 0].ravel())[pattern.edges] == 1
    for edge, end in np.argwhere(loose & np.isin(pattern.assignments, ["M", "V"])[:, None]):
        message = f"A {line_name(drawing, sources[edge])} ends inside a face; it was left so."
        position = pattern.vertices[pattern.edges[edge, end]]
        yield repair_at(drawing, sources[edge], position, "loose-end", message)
