"""Which points of the paper a step's arrows follow, and where it is pushed."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from creaselab.diagrams.signs import Way
from creaselab.sequence.course import Stage
from creaselab.sequence.paper import Paper, carried
from creaselab_mesh.arrays import Bools, Floats

MOST_ARROWS, MOST_FOR_A_FLAP = 6, 3
AS_FAR = 0.99
"""Points that go this share of the furthest one's way are an edge that moves as one."""
LESSER = 0.45
"""A point that goes less than this share of the furthest one's way gets no arrow."""
APART = 0.3
"""Arrows whose starts are nearer than this share of their length, and whose ends are too, say the same."""
AT_FIRST = 0.05
"""The share of a step after which a flap shows whether it comes forward or goes behind."""


@dataclass(frozen=True, eq=False)
class Motion:
    """Points are (3,), in the viewer's space."""

    start: Floats
    end: Floats
    setting_out: Floats
    """The direction in which it leaves `start`, or zero if it is folded too intricately to say."""
    flap: Floats
    """The middle of the paper that moves with it."""
    turn: Floats | None = None
    """(4, 4) the motion of the whole flap, if that only swings on a hinge."""
    degrees: float | None = None
    """How far it turns, if that is not all the way."""

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.end - self.start))

    def way(self, toward: Floats) -> Way:
        return "mountain" if self.setting_out @ toward < 0 else "valley"


def motions_of(paper: Paper, stage: Stage) -> list[Motion]:
    """The longest first."""
    starts, ends = paper.corners(stage.at_start), paper.corners(stage.at_goal)
    travels = np.linalg.norm(ends - starts, axis=1)
    moving = np.bincount(paper.owners, travels > paper.tolerance) > 0
    flaps = paper.parts(np.asarray(~moving[paper.pattern.edge_faces].all(axis=1)))
    found = [
        motion
        for flap in np.unique(flaps[moving]).tolist()
        for motion in _of_flap(paper, stage, flaps == flap, starts, ends)
    ]
    kept: list[Motion] = []
    # Of layers that move alike, the longest arrow serves for all.
    for motion in sorted(found, key=lambda motion: -round(motion.length / paper.tolerance)):
        if motion.length > LESSER / 2 * travels.max() and not any(_alike(motion, other) for other in kept):
            kept.append(motion)
    return kept[:MOST_ARROWS]


def _of_flap(paper: Paper, stage: Stage, faces: Bools, starts: Floats, ends: Floats) -> list[Motion]:
    corners = faces[paper.owners]
    travels = np.linalg.norm(ends - starts, axis=1) * corners
    middle = np.average(carried(stage.at_start, paper.middles), axis=0, weights=paper.areas * faces)
    changes = stage.at_goal[faces] @ np.linalg.inv(stage.at_start[faces])
    inner = stage.moved & faces[paper.pattern.edge_faces].all(axis=1)
    if np.ptp(changes[:, :3, :3], axis=0).max() > 1 - AS_FAR:
        return [Motion(starts[tip], ends[tip], np.zeros(3), middle) for tip in _tips(paper, starts, travels)]
    tips = np.flatnonzero(travels >= AS_FAR * travels.max())
    start, end = ((points[tips].min(axis=0) + points[tips].max(axis=0)) / 2 for points in (starts, ends))
    if inner.any():
        return [Motion(start, end, np.zeros(3), middle)]
    early = paper.placed(stage.before + AT_FIRST * (stage.goal - stage.before), stage.at_start, stage.held)
    degrees = round(math.degrees(math.acos(np.clip((np.trace(changes[0]) - 2) / 2, -1, 1))))
    return [
        Motion(
            start, end, (paper.corners(early) - starts)[tips[0]], middle, changes[0], degrees % 180 or None
        )
    ]


def _tips(paper: Paper, starts: Floats, travels: Floats) -> list[int]:
    """The corners that go furthest, well apart."""
    tips: list[int] = []
    for corner in np.argsort(-np.round(travels / paper.tolerance), kind="stable").tolist():
        if travels[corner] < LESSER * travels.max() or len(tips) == MOST_FOR_A_FLAP:
            break
        if all(math.dist(starts[corner], starts[tip]) > APART * travels.max() for tip in tips):
            tips.append(corner)
    return tips


def _alike(one: Motion, other: Motion) -> bool:
    if one.setting_out @ other.setting_out < 0:
        return False
    if one.turn is not None and other.turn is not None:
        misses = (
            np.array([one.start, other.start]) @ (one.turn - other.turn)[:3, :3].T
            + (one.turn - other.turn)[:3, 3]
        )
        if abs(misses).max() < (1 - AS_FAR) * other.length:
            return True
    return max(math.dist(one.start, other.start), math.dist(one.end, other.end)) < APART * other.length


def spines_of(paper: Paper, stage: Stage) -> Floats:
    """(n, 2, 3) for each folded edge that is pushed: turned in by a reverse fold, or opened by a squash."""
    shut = abs(stage.before) == math.pi
    pushed = {"squash": stage.goal == 0, "inside reverse": stage.goal == -stage.before}
    edges = np.flatnonzero(shut & pushed.get(stage.step.technique or "", False))
    return carried(stage.at_start[paper.pattern.edge_faces[edges, :1]], paper.segments[edges])
