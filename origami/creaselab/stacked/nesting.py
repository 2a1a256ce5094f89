"""Which folds and tips lie inside which, where they coincide in the flat model."""

from __future__ import annotations

import numpy as np

from creaselab.stacked.flattened import Flattened
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.indexing import best_of_groups

SAME_EDGE = 1e-3
"""Sides whose middles are this near, as a share of the sheet, lie along each other."""
DIRECTIONS = 240
"""Of those in which one tip might leave another. A narrower way out than one of these is no use."""
OFF_ROUND = 0.37
"""The directions are turned by this share of a step, away from the round angles at which ranges end."""


def nested_sides(flat: Flattened) -> tuple[Ints, Ints]:
    """Sides on folds, and the sides that end along them inside, with no other fold between."""
    folds = np.flatnonzero(flat.folds & (flat.twins < np.arange(len(flat.twins))))
    ending = np.flatnonzero(flat.folds | (flat.twins < 0))
    middles = flat.plan[flat.sides].mean(axis=1)
    outer, inner = close_pairs(middles[folds], middles[ending], SAME_EDGE)
    outer, inner = folds[outer], ending[inner]
    wrapped = flat.wraps(outer, inner // 3)
    outer, inner = outer[wrapped], inner[wrapped]
    innermost = best_of_groups(inner, np.bincount(outer)[outer])
    return outer[innermost], inner[innermost]


def facing_folds(flat: Flattened) -> Ints:
    """(n, 2) an outermost fold or border, and a triangle that ends along it from the other hand."""
    ending = np.flatnonzero((flat.folds & (flat.twins < np.arange(len(flat.twins)))) | (flat.twins < 0))
    ending = ending[~np.isin(ending, nested_sides(flat)[1])]
    ends = flat.plan[flat.sides[ending]]
    ways = (ends[:, 1] - ends[:, 0]) * flat.hands[ending // 3, None]
    first, second = close_pairs(ends.mean(axis=1), ends.mean(axis=1), SAME_EDGE)
    facing = (first < second) & ((ways[first] * ways[second]).sum(axis=1) < 0)
    return np.column_stack([ending[first[facing]], ending[second[facing]] // 3])


def with_tips_nested(flat: Flattened) -> tuple[Flattened, Ints]:
    """Lets those tips touch that can't leave each other, and gives the walls between which the others must.

    A fold that ends at one vertex bars a range of directions to any other vertex there whose paper it wraps.
    A wall is three joints, of which the last belongs left of the line through the others.
    """
    while True:
        locked, walls = ways_out(flat)
        locked = flat.free_to_touch(locked)
        if not len(locked):
            return flat, walls
        flat = flat.touching(locked)


def ways_out(flat: Flattened) -> tuple[Ints, Ints]:
    folds, vertices = np.flatnonzero(flat.folds), flat.triangles.ravel()
    sides, corners = close_pairs(flat.plan[flat.sides[folds, 0]], flat.plan[vertices], flat.noise)
    sides = folds[sides]
    kept = flat.wraps(sides, corners // 3) & (flat.sides[sides, 0] != vertices[corners])
    sides, corners = sides[kept], corners[kept]
    (outer, along), inner, hands = flat.sides[sides].T, vertices[corners], flat.hands[sides // 3]

    # Angles run from the fold towards its own paper. The triangle's nearer side ends the barred range.
    places = flat.plan @ np.array([1, 1j])
    way = places[along] - places[outer]
    tips = flat.triangles[corners[:, None] // 3, (corners[:, None] + [1, 2]) % 3]
    angles = np.angle((places[tips] - places[inner, None]) / way[:, None]) * hands[:, None]
    angles = np.where(angles < -np.pi / 2, angles + 2 * np.pi, angles)
    nearer, widths = (
        tips[np.arange(len(tips)), angles.argmin(axis=1)],
        np.pi - angles.min(axis=1).clip(0, np.pi),
    )
    starts = np.angle(way) + np.where(hands > 0, -widths, 0) + np.pi * (inner > outer)

    pairs, groups = np.unique(
        np.minimum(inner, outer) * len(places) + np.maximum(inner, outer), return_inverse=True
    )
    step = 2 * np.pi / DIRECTIONS
    first = np.ceil(starts / step - OFF_ROUND).astype(int)
    after = np.ceil((starts + widths) / step - OFF_ROUND).astype(int) - first + first % DIRECTIONS
    first %= DIRECTIONS
    changes = np.zeros((len(pairs), 2 * DIRECTIONS), np.int16)
    np.add.at(changes, (groups, first), 1)
    np.add.at(changes, (groups, after), -1)
    barred = changes.cumsum(axis=1, dtype=np.int16)
    free: Bools = barred[:, :DIRECTIONS] + barred[:, DIRECTIONS:] == 0
    locked = np.column_stack(np.divmod(pairs[~free.any(axis=1)], len(places)))

    # A way out that is wider than a half turn lies beyond one wall or the other, which is settled later.
    arcs = (free & ~np.roll(free, 1, axis=1)).sum(axis=1)
    convex = ((arcs == 1) & (free.sum(axis=1) <= DIRECTIONS // 2))[groups] & (after > first)
    by_fold = np.where(hands[:, None] > 0, np.c_[outer, along, inner], np.c_[along, outer, inner])
    by_side = np.where(hands[:, None] > 0, np.c_[nearer, inner, outer], np.c_[inner, nearer, outer])
    walls = []
    for bordering, is_fold in (
        (free[groups, first - 1], hands < 0),
        (free[groups, after % DIRECTIONS], hands > 0),
    ):
        found = np.flatnonzero(convex & bordering)
        found = found[best_of_groups(groups[found])]
        walls.append(np.where(is_fold[found, None], by_fold[found], by_side[found]))
    return locked, np.vstack(walls)


def close_pairs(first: Floats, second: Floats, reach: float) -> tuple[Ints, Ints]:
    from scipy.spatial import KDTree

    near = KDTree(first).sparse_distance_matrix(KDTree(second), reach, output_type="ndarray")
    return near["i"], near["j"]
