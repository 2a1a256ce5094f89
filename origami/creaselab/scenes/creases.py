"""The rest angle and stiffness that a scene gives each crease."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely

from creaselab.scenes.keys import under
from creaselab.scenes.schema import CREASE_KINDS, Crease
from creaselab.scenes.shapes import NEAR, Shape, shown
from creaselab_mesh.arrays import Bools, Floats
from creaselab_mesh.errors import InputError

REACH = 0.01
"""Of the body's size: how near a point must be to the crease that it chooses."""


def with_drawn(shape: Shape, crease: Crease) -> Shape:
    if shape.body.is_solid or shape.panels:
        raise InputError(f"{shape.name} is a {'mesh' if shape.panels else 'solid'}, and has no creases")
    if not crease.draw:
        return shape
    assert shape.design
    lines = shape.trace(crease).segments
    with under("along"):
        return replace(shape, design=shape.design.add_lines(lines, crease.kind or "valley"))


def with_setting(shape: Shape, stiffness: Floats, crease: Crease) -> tuple[Shape, Floats]:
    """`stiffness` is (E,) for the pattern's edges, and NaN where the material decides."""
    assert shape.design
    pattern, chosen = shape.pattern, chosen_edges(shape, crease)
    if crease.angle is not None:
        letters = pattern.assignments
        angles = np.where(chosen, np.radians(crease.angle) * np.where(letters == "M", -1, 1), pattern.angles)
        letters = np.where(chosen & (angles != 0), np.where(angles < 0, "M", "V"), letters)
        letters = np.where(chosen & (letters != "M") & (letters != "V"), "V", letters)
        pattern = replace(pattern, assignments=letters, angles=angles)
        shape = replace(shape, design=replace(shape.design, pattern=pattern))
    return shape, stiffness if crease.stiffness is None else np.where(chosen, crease.stiffness, stiffness)


def chosen_edges(shape: Shape, crease: Crease) -> Bools:
    pattern = shape.pattern
    letters = CREASE_KINDS[crease.kind] if crease.kind else "MVUF" if crease.form else "MV"
    noun = crease.kind.replace("-", " ") if crease.kind else "crease"
    fitting = np.isin(pattern.assignments, list(letters))
    if not fitting.any():
        raise InputError(f"{shape.name} has no {noun}; draw = true adds one")
    if not crease.form:
        return fitting
    trace, ends = shape.trace(crease), pattern.vertices[pattern.edges]
    lines = np.asarray(shapely.linestrings(ends))
    if trace.dimensions:
        chosen = fitting & shapely.covers(trace.geometry.buffer(NEAR * shape.size), lines)
        missed = None if chosen.any() else trace.geometry.centroid
    else:
        dots = shapely.get_parts(trace.geometry)
        gaps = np.where(fitting, shapely.distance(dots[:, None], lines), np.inf)
        least = gaps.min(axis=1)
        chosen = (gaps <= least[:, None] + NEAR**2 * shape.size).any(axis=0)
        missed = next(iter(dots[least > REACH * shape.size]), None)
    if missed is not None:
        start, end = ends[np.where(fitting, shapely.distance(missed, lines), np.inf).argmin()]
        with under(crease.form):
            raise InputError(f"no {noun} lies there; the nearest runs from {shown(start)} to {shown(end)}")
    return np.asarray(chosen)
