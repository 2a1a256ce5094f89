"""A pattern laid out to be looked at or printed, with a legend, for PDF and PNG alike."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import shapely

from creaselab.design import Design
from creaselab.formats.writers.paths import (
    SMOOTH_TURN,
    Paths,
    as_lines,
    dashes_along,
    join_edges,
    lengths_of,
    straightened,
)
from creaselab_mesh.arrays import Floats

# All lengths here are in millimetres.
TEXT_SIZE = 3.0
LEGEND_ROW, LEGEND_COLUMN, LEGEND_COLUMNS, LEGEND_SAMPLE = 6.0, 30.0, 5, 9.0
LEGEND_GAP = 3.0
ROOMY_SPACING = 5.0
"""Where lines lie closer than this, pens and dashes shrink in step."""
FINEST_PENS = 0.15
"""The least that they shrink to, as a share."""
MOST_DASHES = 200_000
"""Dashes grow on a sheet so large that it would have more."""


@dataclass(frozen=True)
class Pen:
    label: str
    colour: tuple[int, int, int]
    width: float
    dash: float = 0.0
    """With the gap, 0 for a solid line."""
    gap: float = 0.0


GUIDE_PEN = Pen("Guide", (130, 205, 205), 0.12)
# In the order of painting. Solid against dashed can still be told where a crease is too short for dots.
PENS = {
    "F": Pen("Flat", (160, 160, 160), 0.16),
    "U": Pen("Free hinge", (170, 40, 170), 0.3, 0.3, 0.7),
    "V": Pen("Valley", (25, 85, 225), 0.3, 2.0, 1.1),
    "M": Pen("Mountain", (205, 25, 30), 0.36),
    "C": Pen("Cut", (0, 105, 40), 0.85),
    "B": Pen("Border", (0, 0, 0), 0.55),
}
LEGEND_ORDER = "MVUFCB"


@dataclass(frozen=True, eq=False)
class Plate:
    """y points up from the lower left corner of the legend, and the sheet lies above that."""

    extent: Floats
    """(2,) width and height."""
    strokes: list[tuple[Pen, Paths]]
    """Dashes are paths of their own."""
    labels: list[tuple[float, float, str]]
    """The left end of each text's baseline."""
    fineness: float
    """The share of their usual width that the pens have."""


def lay_out(design: Design, side: float) -> Plate:
    """With the sheet's longer side `side` long."""
    pattern = design.pattern
    low, scale = pattern.vertices.min(axis=0), side / pattern.size
    points = (pattern.vertices - low) * scale
    sheet = points.max(axis=0)
    lines = {
        pen: straightened([points[chain] for chain in join_edges(points, edges, SMOOTH_TURN)])
        for letter, pen in PENS.items()
        if len(edges := pattern.edges[pattern.assignments == letter])
    }
    total = sum(float(lengths_of(paths).sum()) for paths in lines.values())
    fineness = float(np.clip(2 * sheet.prod() / total / ROOMY_SPACING, FINEST_PENS, 1))
    shown = [PENS[letter] for letter in LEGEND_ORDER if PENS[letter] in lines]
    if guides := _clipped((design.guides - low) * scale, sheet):
        lines, shown = {GUIDE_PEN: guides, **lines}, [*shown, GUIDE_PEN]

    legend = np.array([min(len(shown), LEGEND_COLUMNS), -(-len(shown) // LEGEND_COLUMNS)])
    legend_width, legend_height = legend * (LEGEND_COLUMN, LEGEND_ROW)
    width = max(sheet[0], legend_width)
    corner = np.array([(width - sheet[0]) / 2, legend_height + LEGEND_GAP])
    stretch = max(fineness, total / MOST_DASHES)
    strokes = [
        (replace(pen, width=pen.width * fineness), _inked([path + corner for path in paths], pen, stretch))
        for pen, paths in lines.items()
    ]
    labels = []
    for number, pen in enumerate(shown):
        row, column = divmod(number, LEGEND_COLUMNS)
        x, y = (width - legend_width) / 2 + column * LEGEND_COLUMN, legend_height - (row + 0.5) * LEGEND_ROW
        strokes.append((pen, _inked([np.array([(x, y), (x + LEGEND_SAMPLE, y)])], pen, 1.0)))
        labels.append((x + LEGEND_SAMPLE + TEXT_SIZE * 0.6, y - TEXT_SIZE * 0.35, pen.label))
    return Plate(np.array([width, corner[1] + sheet[1]]), strokes, labels, fineness)


def _clipped(segments: Floats, sheet: Floats) -> Paths:
    """Guides may run far past the sheet."""
    parts = shapely.intersection(as_lines(list(segments)), shapely.box(0, 0, sheet[0], sheet[1]))
    return list(shapely.get_coordinates(parts[shapely.length(parts) > 0]).reshape(-1, 2, 2))


def _inked(paths: Paths, pen: Pen, stretch: float) -> Paths:
    """Dashes are fitted so that a line begins and ends with one, and even the shortest shows a gap."""
    if not pen.dash:
        return paths
    lengths = lengths_of(paths)
    counts = np.maximum(np.round((lengths / stretch + pen.gap) / (pen.dash + pen.gap)), 2)
    fits = lengths / (counts * pen.dash + (counts - 1) * pen.gap)
    periods = fits * (pen.dash + pen.gap)
    return dashes_along(paths, np.zeros(len(paths)), fits * pen.dash, periods, counts.astype(int))
