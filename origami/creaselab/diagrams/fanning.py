"""Opens a flat model a little, so that the edges of its lower layers show.

Each panel gets a height that is linear over it, the same on both sides of a fold, and in the layers' order.
Paper can take that shape, so when it is seen askew no layer passes through another and no edge bends.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely

from creaselab.flat.cells import Geometries
from creaselab.sequence.states import Lying
from creaselab_mesh.arrays import Floats, Ints

MOST_OVERLAPS = 3000
"""Pairs of panels. A model with more would be a blur of edges."""
WIDEST_GAP = 0.7
"""Between two layers. Heights run from -1 to 1."""
WAYS = ((0, -1), (0.94, -0.34), (-0.94, -0.34), (0, 1))
"""In which the lower layers may slide out."""


def fannings(lying: Lying) -> list[Floats]:
    """Ways to do it: (F, 4, 4) to add to the placements, for each unit by which a layer may be shifted."""
    paper = lying.paper
    panels = np.unique(paper.parts(lying.angles != 0), return_inverse=True)[1]
    pairs = np.unique(panels[lying.orders], axis=0)
    if not lying.is_flat or not 0 < len(pairs) <= MOST_OVERLAPS:
        return []
    middle, size = lying.corners[:, :2].mean(axis=0), paper.pattern.size
    order = np.argsort(panels[paper.owners], kind="stable")
    corners, owners = (lying.corners[order, :2] - middle) / size, panels[paper.owners][order]
    hulls = np.asarray(shapely.convex_hull(shapely.multipoints(corners, indices=owners)))
    folds = np.flatnonzero(lying.angles)
    ends = np.concatenate([_seen(lying, folds, end) for end in (0, 1)])
    planes = _heights(
        hulls, pairs, (ends - middle) / size, np.tile(panels[paper.pattern.edge_faces[folds]], (2, 1))
    )
    slopes = np.zeros((len(planes), 4))
    slopes[:, :2] = planes[:, :2] / size
    slopes[:, 3] = planes[:, 2] - slopes[:, :2] @ middle
    heights = slopes[panels, None] @ lying.placements
    return [np.array([-x, -y, 1, 0])[:, None] * heights for x, y in WAYS]


def _seen(lying: Lying, edges: Ints, end: int) -> Floats:
    placements = lying.placements[lying.paper.pattern.edge_faces[edges, 0]]
    return np.asarray(
        np.einsum("eij,ej->ei", placements[:, :2, :2], lying.paper.segments[edges, end])
        + placements[:, :2, 3]
    )


def _heights(hulls: Geometries, pairs: Ints, ends: Floats, hinged: Ints) -> Floats:
    """(P, 3) each panel's plane. `pairs` are the nearer and the further panel."""
    from scipy.optimize import linprog
    from scipy.sparse import block_array, coo_array, eye_array

    def at(points: Floats, panels: Ints) -> Any:
        """The rows that give these panels' heights at these points."""
        places = np.repeat(np.arange(len(points)), 3), (3 * panels[:, None] + np.arange(3)).ravel()
        values = np.column_stack([points, np.ones(len(points))]).ravel()
        return coo_array((values, places), shape=(len(points), 3 * len(hulls))).tocsr()

    def between(points: Floats, panels: Ints) -> Any:
        return at(points, panels[:, 0]) - at(points, panels[:, 1])

    overlaps = shapely.intersection(hulls[pairs[:, 0]], hulls[pairs[:, 1]], grid_size=2.0**-30)
    pairs, overlaps = pairs[shapely.area(overlaps) > 0], overlaps[shapely.area(overlaps) > 0]
    rims, rows = shapely.get_coordinates(overlaps, return_index=True)
    middles, weights = shapely.get_coordinates(shapely.centroid(overlaps)), np.sqrt(shapely.area(overlaps))
    tips = at(*shapely.get_coordinates(hulls, return_index=True))
    joints, ordered = between(ends, hinged), between(rims, pairs[rows])
    # Rounding must not lock a fold, so the rules hold only to a hair's breadth.
    rules = [(joints, 1e-4), (-joints, 1e-4), (-ordered, 1e-4), (tips, 1.0), (-tips, 1.0)]
    gaps = between(middles, pairs)
    bounds = np.repeat([(-np.inf, np.inf), (-1, WIDEST_GAP / 2)], [3 * len(hulls), len(pairs)], axis=0)
    bounds[3 * shapely.area(hulls).argmax() :][:2] = 0
    table: Any = [*([rule, None] for rule, _ in rules), [-gaps, eye_array(len(pairs))]]
    matrix: Any = block_array(table)
    found = linprog(
        np.append(np.zeros(3 * len(hulls)), -weights),
        matrix,
        np.concatenate([*(np.full(rule.shape[0], most) for rule, most in rules), np.zeros(len(pairs))]),
        bounds=bounds.tolist(),
    )
    return np.zeros((len(hulls), 3)) if found.x is None else found.x[: 3 * len(hulls)].reshape(-1, 3)
