"""Joins creases that are drawn as rows of separate dashes, as they are in files for cutting machines."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely

from creaselab.formats.readers.imported import Imported
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.contacts import cross, lengths_of
from creaselab_mesh.drawing import Drawing, Repair
from creaselab_mesh.indexing import best_of_groups, components, distinct_points
from creaselab_mesh.regions import nearest_vertices
from creaselab_mesh.repairs import line_name, repair_at

# Shares of the drawing's size.
LONGEST_DASH = 0.2
TOUCHING = 1e-4
WIDEST_GAP = 4.0
"""In lengths of the dash."""
FEWEST_DASHES = 3
_IN_LINE = 2e-3  # The sine of the angle between dashes of one row, whose ends are rounded.
_NEIGHBOURS = 8


def join_dashes(imported: Imported) -> Imported:
    """Each row becomes one crease, drawn on to the line that it stops short of.

    Only ends that touch nothing are joined, and a sound pattern has none.
    """
    drawing = imported.drawing
    ends = drawing.segments.reshape(-1, 2)
    size, point = float(np.ptp(ends, axis=0).max()), distinct_points(ends)[1]
    lengths = lengths_of(ends[::2] - ends[1::2])
    short = (
        np.isin(drawing.assignments, ["M", "V", "U", "F"]) & (lengths > 0) & (lengths < LONGEST_DASH * size)
    )
    free = np.flatnonzero((np.bincount(point)[point] == 1) & np.repeat(short, 2))
    if len(free) < 2 * (FEWEST_DASHES - 1):
        return imported
    gaps = _facing_ends(drawing, free)
    if len(gaps) < FEWEST_DASHES - 1:
        return imported
    loose = np.zeros(len(ends), bool)
    loose[free] = _touch_nothing(drawing.segments, ends[free], TOUCHING * size)
    gaps = gaps[loose[gaps].all(axis=1)]
    rows = components(len(lengths), gaps // 2)
    counts = np.bincount(rows, minlength=len(rows))
    if counts.max() < FEWEST_DASHES:
        return imported

    outer: Ints = np.delete(np.arange(len(ends)), gaps.ravel())
    outer = outer[np.argsort(rows[outer // 2], kind="stable")].reshape(-1, 2)
    kept = rows[outer[:, 0] // 2]
    reach = np.median(lengths[gaps // 2]) + 2 * np.median(lengths_of(ends[gaps[:, 0]] - ends[gaps[:, 1]]))
    dashed = (counts[kept] > 1) | loose[outer].all(axis=1)
    segments = _drawn_on(ends[outer], np.flatnonzero(loose[outer] & dashed[:, None]), reach, TOUCHING * size)
    places = None if drawing.places is None else [drawing.places[row] for row in kept.tolist()]
    joined = Drawing(segments, drawing.assignments[kept], drawing.angles[kept], places)
    repairs: list[Repair] = []
    for row in np.flatnonzero((counts[kept] > 1) | (segments != ends[outer]).any(axis=(1, 2))).tolist():
        count = int(counts[kept[row]])
        message = f"A {line_name(joined, row)} drawn as {count:,} dash{'es' * (count > 1)} was made whole."
        repairs.append(repair_at(joined, row, segments[row].mean(axis=0), "dashes", message))
    return replace(imported, drawing=joined, repairs=(*imported.repairs, *repairs))


def _facing_ends(drawing: Drawing, free: Ints) -> Ints:
    """(n, 2) ends of like dashes that point at each other across a gap."""
    ends = drawing.segments.reshape(-1, 2)
    near = nearest_vertices(ends[free], np.arange(len(free)), min(_NEIGHBOURS, len(free)))
    one, other = np.repeat(free, near.shape[1]), free[near.ravel()]
    gap, forward, back = ends[other] - ends[one], ends[one] - ends[one ^ 1], ends[other ^ 1] - ends[other]
    widths, lengths = lengths_of(gap), np.maximum(lengths_of(forward), lengths_of(back))
    fitting = (
        (drawing.assignments[one // 2] == drawing.assignments[other // 2])
        & (drawing.angles[one // 2] == drawing.angles[other // 2])
        & (widths <= WIDEST_GAP * lengths)
    )
    for dash in (forward, back):
        fitting &= (dash * gap).sum(axis=1) > 0
        fitting &= np.abs(cross(dash, gap)) <= _IN_LINE * lengths_of(dash) * widths
    best = np.flatnonzero(fitting)[best_of_groups(one[fitting], widths[fitting])]
    partners = np.full(len(ends), -1)
    partners[one[best]] = other[best]
    mutual = best[(partners[other[best]] == one[best]) & (one[best] < other[best])]
    return np.column_stack([one[mutual], other[mutual]])


def _touch_nothing(segments: Floats, ends: Floats, distance: float) -> Bools:
    tree = shapely.STRtree(np.asarray(shapely.linestrings(segments)))
    touching = tree.query(shapely.points(ends), "dwithin", distance)[0]
    return np.asarray(np.bincount(touching, minlength=len(ends)) == 1)


def _drawn_on(segments: Floats, chosen: Ints, reach: float, slack: float) -> Floats:
    """Moves the chosen ends on to the first line within reach, which may itself be drawn on to meet them."""
    ends = segments.reshape(-1, 2).copy()
    forward = ends[chosen] - ends[chosen ^ 1]
    forward /= lengths_of(forward)[:, None]
    rays = np.stack([ends[chosen], ends[chosen] + reach * forward], axis=1)
    longer = ends.copy()
    longer[chosen] = rays[:, 1]
    tree = shapely.STRtree(np.asarray(shapely.linestrings(longer.reshape(-1, 2, 2))))
    ray, line = tree.query(shapely.linestrings(rays), "dwithin", slack)
    spans = longer[2 * line + 1] - longer[2 * line]
    sines = cross(forward[ray], spans)
    across = np.abs(sines) > _IN_LINE * lengths_of(spans)
    ray, line = ray[across], line[across]
    distances = cross(longer[2 * line] - rays[ray, 0], spans[across]) / sines[across]
    ahead = (distances > 0) & (distances <= reach + slack)
    first = np.flatnonzero(ahead)[best_of_groups(ray[ahead], distances[ahead])]
    ends[chosen[ray[first]]] += distances[first, None] * forward[ray[first]]
    return ends.reshape(-1, 2, 2)
