"""Turns loose segments into a `Pattern`."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from creaselab_mesh.arrays import Bools, Floats, FrozenArrays, Ints
from creaselab_mesh.drawing import Drawing, Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import best_of_groups
from creaselab_mesh.noding import Network
from creaselab_mesh.paper import find_paper, hinges_in_black, missing_border
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.regions import Regions, find_regions, following_sides, tie_islands, trace_loops
from creaselab_mesh.repairs import (
    CUT_WORDING,
    HINGE_WORDING,
    LINE_NAMES,
    RIM_WORDING,
    edge_repairs,
    loose_end_notes,
    overlap_repairs,
    place_of,
    snapping_repairs,
)
from creaselab_mesh.tolerance import Scales, join_lines, scales_of

# Twice what a grid of a million vertices has.
MAX_SEGMENTS = 4_000_000
# Where lines overlap, the lowest rank stays, and then the line drawn last, which is the one on top.
RANKS = {"C": 0, "M": 1, "V": 1, "U": 2, "F": 3, "B": 4, "J": 5}


@dataclass(frozen=True, eq=False)
class Planarized(FrozenArrays):
    """A pattern, and how it came from a drawing."""

    pattern: Pattern
    repairs: tuple[Repair, ...]
    tolerance: float
    """Things closer than this were taken to touch. In the drawing's own unit."""
    edge_segments: Ints
    """(E,) the drawing's segment that each edge is part of, or -1 for an added border or tie."""


@dataclass(frozen=True, eq=False)
class Layout:
    """A drawing's edges and regions, before it is known which regions are paper."""

    drawing: Drawing
    scales: Scales
    tolerance: float
    network: Network
    regions: Regions
    winners: Ints
    """(E,) the segment that gives each edge its letter and angle."""
    outline: Bools
    """(E,) the edges along which a border or a cut was drawn."""


def planarize(drawing: Drawing, tolerance: float | None = None) -> Planarized:
    """Splits segments where they meet, mends what is only untidy, and finds the faces.

    Without a `tolerance`, one is chosen for the drawing. A clean drawing keeps its coordinates exactly,
    and its edges keep their order and direction.
    """
    check_drawing(drawing, tolerance)
    layout = lay_out(drawing, tolerance)
    repairs: list[Repair] = []
    letters = drawing.assignments[layout.winners]
    margin = max(layout.tolerance, layout.scales.widest_gap)
    if found := missing_border(layout.network, letters, layout.outline, layout.regions, margin):
        border, shape = found
        x, y = border[0].mean(axis=0).tolist()
        repairs.append(
            Repair("border", f"No closed border surrounds the creases; {shape} was added.", (x, y))
        )
        layout = lay_out(with_border(drawing, border), tolerance)

    paper = find_paper(layout.regions, layout.drawing.assignments[layout.winners] == "B")
    if not paper.any():
        raise InputError("the lines enclose no paper")
    sides = paper[layout.regions.of_edges].sum(axis=1)
    hinges = hinges_in_black(layout.network.edges, layout.drawing.assignments[layout.winners], sides)
    pattern, sources = assemble(layout, paper, hinges)
    repairs += list_repairs(layout, paper, hinges, len(drawing.segments))
    repairs += loose_end_notes(layout.drawing, pattern, sources)
    sources = np.where(sources < len(drawing.segments), sources, -1)
    return Planarized(pattern, tuple(repairs), layout.tolerance, sources)


def check_drawing(drawing: Drawing, tolerance: float | None) -> None:
    count = len(drawing.segments)
    if tolerance is not None and not 0 <= tolerance < math.inf:
        raise InputError(f"the tolerance must be a length of 0 or more, not {tolerance}")
    if not count:
        raise InputError("there are no lines")
    if count > MAX_SEGMENTS:
        raise InputError(f"there are {count:,} lines; the limit is {MAX_SEGMENTS:,}")
    if (drawing.segments.shape, drawing.assignments.shape, drawing.angles.shape) != (
        (count, 2, 2),
        (count,),
        (count,),
    ):
        raise InputError("a drawing needs two ends, one letter and one angle for each segment")
    for faulty, cause in (
        (~np.isfinite(drawing.segments).all(axis=(1, 2)), "a coordinate is not a finite number"),
        (~np.isfinite(drawing.angles), "the fold angle is not a finite number"),
        (~np.isin(drawing.assignments, list(LINE_NAMES)), f"the letter is none of {', '.join(LINE_NAMES)}"),
    ):
        if faulty.any():
            segment = int(faulty.argmax())
            raise InputError(f"{place_of(drawing, segment) or f'segment {segment}'}: {cause}")


def lay_out(drawing: Drawing, tolerance: float | None) -> Layout:
    drawing = Drawing(drawing.segments.astype(float), drawing.assignments, drawing.angles, drawing.places)
    scales = scales_of(drawing.segments)
    network, tolerance = join_lines(drawing, scales, tolerance)
    if not len(network.pieces):
        raise InputError(f"no line is left at a tolerance of {tolerance:g}; choose a smaller one")
    letters, edge_of_piece = drawing.assignments[network.sources], network.distinct[1]
    ranks = np.select([letters == letter for letter in RANKS], list(RANKS.values()))
    winners = network.sources[best_of_groups(edge_of_piece, ranks, -network.sources)]
    outline = np.bincount(edge_of_piece, np.isin(letters, ["B", "C"])) > 0
    regions = find_regions(network.points, network.edges)
    return Layout(drawing, scales, tolerance, network, regions, winners, outline)


def with_border(drawing: Drawing, border: Floats) -> Drawing:
    return Drawing(
        np.concatenate([drawing.segments, border]),
        np.concatenate([drawing.assignments, np.full(len(border), "B")]),
        np.concatenate([drawing.angles, np.zeros(len(border))]),
        drawing.places,
    )


def assemble(layout: Layout, paper: Bools, hinges: Bools) -> tuple[Pattern, Ints]:
    """The pattern of the edges that touch paper, and the segment of each edge (-1 for a tie)."""
    network, regions, scales = layout.network, layout.regions, layout.scales
    tips = regions.island_tips[paper[regions.island_regions]]
    ties = tie_islands(network.points, network.edges, tips, scales.widest_gap, scales.rounding / 2)
    kept = paper[regions.of_edges].any(axis=1)
    used, edges = np.unique(np.concatenate([network.edges[kept], ties]), return_inverse=True)
    vertices, edges = network.points[used], edges.reshape(-1, 2)
    sources = np.concatenate([layout.winners[kept], np.full(len(ties), -1)])
    on_paper = np.concatenate([paper[regions.of_edges[kept]], np.ones((len(ties), 2), bool)])

    letters = np.where(sources >= 0, layout.drawing.assignments[sources], "J")
    letters[np.flatnonzero(hinges[kept])] = "U"
    letters = np.where(on_paper.all(axis=1), np.where(letters == "B", "C", letters), "B").astype("U1")
    sizes = np.abs(layout.drawing.angles[sources]).astype(float)
    angles = np.select([letters == "V", letters == "M"], [sizes, -sizes])

    loops, order = trace_loops(following_sides(vertices, edges))
    order = order[on_paper.ravel()[order]]
    starts = np.append(np.flatnonzero(np.diff(loops[order], prepend=-1)), len(order))
    return Pattern(vertices, edges, letters, angles, starts, edges.ravel()[order]), sources


def list_repairs(layout: Layout, paper: Bools, hinges: Bools, drawn_count: int) -> list[Repair]:
    drawing, network, winners = layout.drawing, layout.network, layout.winners
    sides, letters = paper[layout.regions.of_edges].sum(axis=1), drawing.assignments[winners]
    repairs = [
        *snapping_repairs(drawing, network, layout.scales.rounding),
        *overlap_repairs(drawing, network, winners, sides == 2, drawn_count),
    ]
    outlines = np.isin(drawing.assignments, ["B", "C"]) & (np.arange(len(drawing.segments)) < drawn_count)
    bordered = np.bincount(network.distinct[1], outlines[network.sources]) > 0
    for chosen, kind, wording in (
        (sides == 0, "dropped", "A {} reaches off the paper; that part was dropped."),
        (
            (sides == 1) & ~bordered & (winners < drawn_count),
            "border",
            RIM_WORDING,
        ),
        ((sides == 2) & (letters == "B") & ~hinges, "cut", CUT_WORDING),
        (hinges, "hinge", HINGE_WORDING),
    ):
        repairs += edge_repairs(drawing, network, winners, chosen, kind, wording)
    return repairs
