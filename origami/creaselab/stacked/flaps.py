"""The flaps of a model that is otherwise flat, such as a crane's wings, and a layer order that frees them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from creaselab.design import Design
from creaselab.flat.model import FlatModel
from creaselab.flat.reflection import joins
from creaselab_mesh.arrays import Bools, Ints
from creaselab_mesh.indexing import components
from creaselab_mesh.pattern import Pattern


def partly_folded(pattern: Pattern) -> Bools:
    """(E,) the mountains and valleys that don't fold flat."""
    return np.isin(pattern.assignments, ("M", "V")) & ~np.isclose(abs(pattern.angles), np.pi)


def with_flaps_open(design: Design) -> Design:
    pattern, flaps = design.pattern, partly_folded(design.pattern)
    if not flaps.any():
        return design
    letters, angles = np.where(flaps, "F", pattern.assignments), np.where(flaps, 0.0, pattern.angles)
    return replace(design, pattern=replace(pattern, assignments=letters, angles=angles))


def freeing_orders(pattern: Pattern, opened: FlatModel) -> Ints:
    """(n, 2) upper and lower faces, such that each flap lies on the side to which it turns."""
    turning = joins(pattern) & partly_folded(pattern)
    parts = components(pattern.face_count, pattern.edge_faces[joins(pattern) & ~turning])
    hinges = np.flatnonzero(turning & (np.ptp(parts[pattern.edge_faces], axis=1) > 0) & (pattern.angles != 0))
    # The layers of a flap turn about one line, so one crease speaks for all of them.
    hinges = hinges[np.unique(np.sort(parts[pattern.edge_faces[hinges]]), axis=0, return_index=True)[1]]
    overlaps, orders = np.vstack([opened.orders, opened.orders[:, ::-1]]), [np.empty((0, 2), np.intp)]
    for hinge in hinges.tolist():
        faces = pattern.edge_faces[hinge]
        pairs = overlaps[(parts[overlaps] == parts[faces]).all(axis=1)]
        # Seen from its inside, each side of a crease comes nearer.
        rising = np.sign(sides_of(opened, hinge)[pairs].sum(axis=1) * pattern.angles[hinge])
        orders += [pairs[rising > 0], pairs[rising < 0, ::-1]]
    return np.vstack(orders)


def sides_of(model: FlatModel, edge: int) -> Ints:
    """(F,) 1 for the faces that lie left of the folded edge's line, -1 for those on its right, else 0."""
    pattern, reflection = model.design.pattern, model._reflection
    start, end = reflection.moved(pattern.vertices[pattern.edges[edge]], pattern.edge_faces[edge, :1])
    (x, y), starts = (end - start) / pattern.edge_lengths[edge], pattern.face_starts[:-1]
    offsets, slack = (reflection.corners - start) @ (-y, x), model._tolerance * pattern.size
    left, right = np.maximum.reduceat(offsets, starts) > slack, np.minimum.reduceat(offsets, starts) < -slack
    return np.asarray(left.astype(int) - right)
