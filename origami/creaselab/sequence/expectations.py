"""What a step's motion says about the order of the layers after it.

The creases alone often leave a choice, such as whether a flap lies on top or in a pocket. Orders are rows
[f, g, side] here, as in FOLD: f lies before the front of g if the side is 1, and behind it if it is -1.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from creaselab.sequence.course import Stage
from creaselab.sequence.paper import Paper, are_level, carried
from creaselab_mesh.arrays import Bools, Floats, Ints

SAME_TURN = 1e-3
"""Placements whose axes differ by less than this are parallel."""


@dataclass(frozen=True, eq=False)
class Expected:
    certain: Ints = field(default_factory=lambda: np.empty((0, 3), np.intp))
    """(n, 3) the orders of faces that no moving crease parts."""
    likely: tuple[Callable[[Ints], Ints], ...] = ()
    """The likeliest first. Each gives orders, when told the pairs (m, 2) that overlap, both ways round."""


def expected_after(paper: Paper, stage: Stage, orders: Ints) -> Expected:
    """`orders` (n, 3) are those at the step's start."""
    if not stage.moved.any():
        return Expected(orders)
    first, second = orders[:, :2].T
    parts, motions = paper.parts(stage.moved), stage.at_goal @ np.linalg.inv(stage.at_start)
    still = alike(paper, stage.at_goal, stage.at_start, paper.middles)
    swings, is_simple = swings_of(paper, stage, parts, still)
    together = alike(
        paper, motions[first] @ stage.at_start[second], stage.at_goal[second], paper.middles[second]
    )
    together &= (still[first] & still[second]) | ((swings[first] == swings[second]) & (swings[first] != 0))
    level = are_level(stage.at_start) & are_level(stage.at_goal)
    facing = np.where(stage.at_goal[:, 2, 2] > 0, 1, -1)
    was_over = restacked(orders[level[first] & level[second]], stage.at_start[:, 2, 2] > 0)

    def seen_from_above(pairs: Ints) -> Ints:
        return np.column_stack([pairs, facing[pairs[:, 1]]])

    def landing(pairs: Ints) -> Ints:
        """A flap that swings freely lands on the outside."""
        upper, lower = pairs.T
        outside = ((swings[upper] > 0) & still[lower]) | (still[upper] & (swings[lower] < 0))
        return seen_from_above(pairs[outside & level[upper] & level[lower]])

    def as_deep(pairs: Ints) -> Ints:
        """Any other stays as deep in the model as it was."""
        if not len(was_over):
            return orders[:0]
        over = reachable(len(parts), was_over)
        return seen_from_above(pairs[(over & ~over.T)[pairs[:, 0], pairs[:, 1]]])

    blocked = (still[was_over[:, 0]] & (swings[was_over[:, 1]] > 0)) | (
        (swings[was_over[:, 0]] < 0) & still[was_over[:, 1]]
    )
    return Expected(
        orders[parts[first] == parts[second]],
        (lambda _: orders[together], landing if is_simple and not blocked.any() else as_deep),
    )


def swings_of(paper: Paper, stage: Stage, parts: Ints, still: Bools) -> tuple[Ints, bool]:
    """(F,) 1 for the parts that are lifted off the still paper towards the viewer, and -1 for those that are
    pushed away; and whether every moving crease is the hinge of such a flap."""
    edges = np.flatnonzero(stage.moved)
    faces = paper.pattern.edge_faces[edges]
    hinged = still[faces].sum(axis=1) == 1
    flaps = faces[hinged][~still[faces[hinged]]]
    lifts = (stage.goal - stage.before)[edges[hinged]] * stage.at_start[flaps, 2, 2]
    swings = np.sign(np.bincount(parts[flaps], np.sign(lifts), len(parts))).astype(np.intp)
    return swings[parts], bool(hinged.all())


def alike(paper: Paper, these: Floats, those: Floats, points: Floats) -> Bools:
    """(n,) whether two placements (n, 4, 4) put the paper round each point (n, 2) in the same place."""
    apart = np.linalg.norm(carried(these, points) - carried(those, points), axis=1)
    parallel = np.abs(these - those)[:, :3, :3].max(axis=(1, 2)) < SAME_TURN
    return np.asarray(parallel & (apart < SAME_TURN * paper.pattern.size))


def restacked(orders: Ints, front_up: Bools) -> Ints:
    """(n, 2) the upper and the lower face of each order (n, 3)."""
    first_is_upper = (orders[:, 2] > 0) == front_up[orders[:, 1]]
    return np.where(first_is_upper[:, None], orders[:, :2], orders[:, 1::-1])


def reachable(count: int, links: Ints) -> Bools:
    """(count, count) whether a chain of links (n, 2), or none, leads from one item to another."""
    reached = np.eye(count, dtype=bool)
    reached[links[:, 0], links[:, 1]] = True
    rows = np.packbits(reached, axis=1)
    for through in np.intersect1d(links[:, 0], links[:, 1]).tolist():
        rows[(rows[:, through >> 3] & (128 >> (through & 7))) > 0] |= rows[through]
    return np.unpackbits(rows, axis=1, count=count).astype(bool)
