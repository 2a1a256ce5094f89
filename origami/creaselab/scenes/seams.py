"""Matching points along two lines that are to be stitched together."""

from __future__ import annotations

import numpy as np
import shapely

from creaselab.scenes.schema import Stitch
from creaselab.scenes.shapes import NEAR, Shape, Trace
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

MOST_STITCHES = 2000
ON_LINE = 1e-4
"""Of the body's size."""


def matching_points(
    stitch: Stitch, shapes: list[Shape], traces: list[Trace], spacing: float
) -> tuple[Floats, Floats]:
    """(n, 2) on each line, at equal shares of their lengths: wherever either has a vertex, and between."""
    if not stitch.between[0].dimensions:
        return traces[0].points, traces[1].points
    one, other = (shapely.LineString(trace.points) for trace in traces)
    lines = one, other.reverse() if stitch.reverse else other
    longer = max(one.length, other.length)
    stops = [stops_on(line, shape) for line, shape in zip(lines, shapes, strict=True)]
    # A mesh from a file can't be given new vertices.
    fixed = [own for own, shape in zip(stops, shapes, strict=True) if not shape.design]
    shares = np.unique(np.concatenate(fixed[: 1 if any(shape.solid for shape in shapes) else 2] or stops))
    closest = 2 * ON_LINE * max(shape.size for shape in shapes) / min(one.length, other.length)
    shares = shares[np.diff(shares, prepend=-1) > closest]
    if not fixed:
        counts = np.maximum(np.rint(np.diff(shares) * longer / (stitch.spacing or spacing)), 1)
        if counts.sum() > MOST_STITCHES:
            raise InputError(f"a seam may have {MOST_STITCHES:,} stitches; give it a wider spacing")
        spans = zip(shares, shares[1:], counts.astype(int), strict=False)
        shares = np.concatenate([*(np.linspace(*span, endpoint=False) for span in spans), shares[-1:]])
    first, second = (shapely.line_interpolate_point(line, shares, normalized=True) for line in lines)
    return shapely.get_coordinates(first), shapely.get_coordinates(second)


def stops_on(line: shapely.LineString, shape: Shape) -> Floats:
    """The shares of the line's length at which it ends, turns, or meets the body's vertices and creases."""
    if fixed := shape.solid or (shape.panels.mesh if shape.panels else None):
        dots = np.asarray(shapely.points(fixed.points[:, :2]))
        on_line = dots[shapely.dwithin(line, dots, NEAR * shape.size)]
        if not len(on_line):
            raise InputError(f"{shape.name} has no vertex on that line")
        return np.asarray(shapely.line_locate_point(line, on_line, normalized=True))
    pattern = shape.pattern
    dots = np.asarray(shapely.points(pattern.vertices))
    edges = np.asarray(shapely.linestrings(pattern.vertices[pattern.edges]))
    along = shapely.dwithin(line, dots, ON_LINE * shape.size)
    crossings = shapely.intersection(line, edges[~along[pattern.edges].any(axis=1)])
    points = shapely.get_coordinates([line, *dots[along], *crossings])
    return np.append(shapely.line_locate_point(line, shapely.points(points), normalized=True), 1.0)
