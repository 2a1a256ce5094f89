"""From the solver's drifting shapes to evenly spaced frames, in which the held face keeps still."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from creaselab_lattice.measure import triangle_normals, triangle_strains
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.indexing import components

LONGEST_MOVE = 0.07
"""Of a vertex from frame to frame, as a share of the sheet's longer side."""
WIDEST_TURN = 0.25
"""Radians, of a triangle. A small flap needs frames too."""
FINENESS = 6
"""Frames are chosen from this many times as many shapes."""
SHOWN_STRAIN = 0.035
"""A shape with more is a solver's trial, which it mends before it has moved far."""


class Motion(NamedTuple):
    """Rigid: a turn about a point, and a shift."""

    turn: Rotation
    pivot: Floats
    shift: Floats

    @staticmethod
    def fitting(start: Floats, end: Floats, weights: Floats | None = None) -> Motion:
        """The one that brings the points `start` nearest to `end`."""
        pivot, goal = (np.average(points, axis=0, weights=weights) for points in (start, end))
        return Motion(Rotation.align_vectors(end - goal, start - pivot, weights)[0], pivot, goal - pivot)

    def of(self, points: Floats, share: float = 1.0) -> Floats:
        turn = Rotation.from_rotvec(share * self.turn.as_rotvec())
        return np.asarray(turn.apply(points - self.pivot) + self.pivot + share * self.shift)


def frames_of_fold(
    mesh: Triangulation, shown: Floats, trail: list[Floats], held: Ints, ideal: Floats | None
) -> list[Floats]:
    """The frames that follow `shown`, which is the trail's first shape as the viewer has it.

    The vertices `held` keep still. Paper springs open a little, so the model also drifts to where it best
    fits `ideal`, or it would tilt further with every step.
    """

    def steadied(shape: Floats) -> Floats:
        return Motion.fitting(shape[held], shown[held]).of(shape)

    shapes = [shown]
    for start, end in pairwise(trail):
        count = math.ceil(FINENESS * apart(mesh, shapes[-1], steadied(end)))
        shapes += [steadied(start + (end - start) * (part + 1) / count) for part in range(count)]
    if ideal is not None and len(shapes) > 1:
        # A piece that is cut loose floats, and must not tilt the rest.
        pieces = components(len(mesh.points), mesh.edges)
        drift = Motion.fitting(shapes[-1], ideal, mesh.vertex_areas * (pieces == pieces[held[0]]))
        gone = np.cumsum([0, *(apart(mesh, *pair) for pair in pairwise(shapes))])
        shapes = [drift.of(shape, share) for shape, share in zip(shapes, gone / gone[-1], strict=True)]
    return list(thinned(mesh, list(without_trials(mesh, shapes))))


def frames_of_turn(mesh: Triangulation, shown: Floats, motion: Motion) -> list[Floats]:
    """The frames that follow `shown` while the whole model is turned."""
    reach = np.linalg.norm(shown - motion.pivot, axis=1).max()
    angle = float(np.linalg.norm(motion.turn.as_rotvec()))
    count = max(1, math.ceil(max(angle * reach / longest_move(mesh), angle / WIDEST_TURN)))
    return [motion.of(shown, (part + 1) / count) for part in range(count)]


def without_trials(mesh: Triangulation, shapes: list[Floats]) -> Iterator[Floats]:
    """Leaves out overstrained shapes, as long as that makes no jump."""
    yield (kept := shapes[0])
    for shape, following in pairwise(shapes[1:]):
        is_near = np.linalg.norm(following - kept, axis=1).max() < longest_move(mesh)
        if not (is_near and triangle_strains(mesh, shape).max() > SHOWN_STRAIN):
            yield (kept := shape)
    yield shapes[-1]


def thinned(mesh: Triangulation, shapes: list[Floats]) -> Iterator[Floats]:
    """As few as keep neighbours within a frame's distance: never the first, and always the last."""
    frame = shapes[0]
    for shape, following in pairwise(shapes[1:]):
        if apart(mesh, frame, following) > 1:
            yield (frame := shape)
    yield shapes[-1]


def apart(mesh: Triangulation, one: Floats, other: Floats) -> float:
    """In frames."""
    move = np.linalg.norm(one - other, axis=1).max()
    turn = np.linalg.norm(triangle_normals(mesh, one) - triangle_normals(mesh, other), axis=1).max()
    return float(max(move / longest_move(mesh), turn / WIDEST_TURN))


def longest_move(mesh: Triangulation) -> float:
    return LONGEST_MOVE * float(np.ptp(mesh.points, axis=0).max())
