"""The Poisson ratio of a tessellation, measured between vertices that are alike.

The periods are the two shortest shifts that carry inner vertices on to vertices with the same creases, at
right angles if any two are. "Along" is the one nearer to the sheet's x.
"""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints
from creaselab_mesh.errors import InputError

SAME_PLACE, SAME_HEADING = 1e-4, 5e-3
"""A share of the sheet's diagonal, and radians."""
SQUARE = 1e-2
"""The cosine under which two periods are at right angles."""
LEAST_OVERLAP = 0.2
"""The share of the vertices that a period must carry onto their like."""
MOST_TRIED, MOST_PERIODS = 200, 8
"""Of the shortest shifts: how many are tried, and among how many that fit a right angle is looked for."""


@dataclass(frozen=True, eq=False)
class Cell(FrozenArrays):
    """Pairs of vertices, one period apart in each of two directions."""

    along: Ints
    """(n, 2). Of the two periods that `unit_cell` finds, this is the nearer to x."""
    across: Ints
    """(m, 2)"""

    def sides(self, positions: Floats) -> tuple[float, float]:
        """m: the mean length along, and across."""
        along, across = (np.linalg.norm(spans(positions, pairs), axis=1).mean() for pairs in self._both)
        return float(along), float(across)

    def poisson_ratio(self, positions: Floats, motion: Floats) -> float:
        """Minus the strain along over the strain across, in a `motion` (N, 3): a path's tangent or a mode.
        NaN if there is no strain across."""
        along, across = (strain_rate(spans(positions, pairs), spans(motion, pairs)) for pairs in self._both)
        return -along / across if across else math.nan

    @property
    def _both(self) -> tuple[Ints, Ints]:
        return self.along, self.across


def spans(vectors: Floats, pairs: Ints) -> Floats:
    return np.asarray(vectors[pairs[:, 1]] - vectors[pairs[:, 0]])


def strain_rate(sides: Floats, changes: Floats) -> float:
    return float((sides * changes).sum() / (sides**2).sum())


def unit_cell(mesh: Triangulation) -> Cell:
    """The two shortest shifts that carry inner vertices onto their like, at right angles if any are."""
    from scipy.spatial import KDTree

    vertices, kinds = vertex_kinds(mesh)
    points, reach = mesh.points[vertices], SAME_PLACE * mesh.diagonal
    periods: list[tuple[Floats, Ints]] = []
    if len(points):
        tree = KDTree(points)
        middle = np.argsort(np.linalg.norm(points - points.mean(axis=0), axis=1))
        # One vertex of each kind starts shifts, since in a small patch some have no like to one side.
        starts = middle[np.unique(kinds[middle], return_index=True)[1]]
        shifts = np.concatenate([points[kinds == kinds[start]] - points[start] for start in starts])
        for shift in shifts[np.argsort(np.linalg.norm(shifts, axis=1))][len(starts) :][:MOST_TRIED]:
            if any(abs(cross(shift, known)) < reach * np.linalg.norm(shift) for known, _ in periods):
                continue
            distances, images = map(np.asarray, tree.query(points + shift))
            met = np.flatnonzero(distances < reach)
            missed = np.delete(points + shift, met, axis=0)
            unreached = np.delete(points - shift, images[met], axis=0)
            alike = len(met) >= LEAST_OVERLAP * len(points) and (kinds[images[met]] == kinds[met]).all()
            if alike and not among(points, np.vstack([missed, unreached]), reach):
                periods.append((shift, vertices[np.column_stack([met, images[met]])]))
            if len(periods) == MOST_PERIODS:
                break
    if len(periods) < 2:
        raise InputError(
            "the creases don't repeat in two directions, so there is no cell for a Poisson ratio; "
            "use more cells, or give two lines to measure"
        )
    units = [(shift / np.linalg.norm(shift), pairs) for shift, pairs in periods]
    chosen = next((two for two in combinations(units, 2) if abs(two[0][0] @ two[1][0]) < SQUARE), units[:2])
    return Cell(*(pairs for _, pairs in sorted(chosen, key=lambda period: -abs(period[0][0]))))


def cross(one: Floats, other: Floats) -> float:
    return float(one[0] * other[1] - one[1] * other[0])


def among(points: Floats, others: Floats, margin: float) -> bool:
    """Whether any of `others` lies well inside the hull of `points`."""
    import shapely

    return bool(shapely.contains_xy(shapely.MultiPoint(points).convex_hull.buffer(-margin), *others.T).any())


def vertex_kinds(mesh: Triangulation) -> tuple[Ints, Ints]:
    """The inner vertices where three or more creases meet, and a number that those alike share."""
    creases = np.flatnonzero(np.isin(mesh.assignments, ["M", "V", "U"]))
    border = set(mesh.edges[mesh.assignments == "B"].ravel().tolist())
    stars: dict[int, list[tuple[float, str]]] = defaultdict(list)
    for ends in (mesh.edges[creases], mesh.edges[creases, ::-1]):
        x, y = spans(mesh.points, ends).T
        # The cut in the angle is kept away from the axes, where creases often lie.
        headings = (np.arctan2(y, x) + 1) % math.tau
        for vertex, heading, letter in zip(
            ends[:, 0].tolist(), headings, mesh.assignments[creases], strict=True
        ):
            stars[vertex].append((heading, letter))
    known: dict[str, list[tuple[Floats, int]]] = defaultdict(list)
    vertices, kinds = [], []
    for vertex, star in stars.items():
        if len(star) < 3 or vertex in border:
            continue
        headings = np.array(sorted(heading for heading, _ in star))
        alike = known["".join(letter for _, letter in sorted(star))]
        kind = next((n for seen, n in alike if np.abs(seen - headings).max() < SAME_HEADING), vertex)
        if kind == vertex:
            alike.append((headings, vertex))
        vertices.append(vertex)
        kinds.append(kind)
    return np.array(vertices, int), np.array(kinds, int)
