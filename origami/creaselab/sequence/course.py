"""A design's steps, resolved against its pattern: which edges go to which angles, and what keeps still."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from creaselab.design import Design
from creaselab.flat.reflection import SAME_AREA
from creaselab.sequence.paper import Paper, are_level, rotations
from creaselab.sequence.step import Move, Step, name_of, written
from creaselab_mesh.arrays import Bools, Floats, FrozenArrays
from creaselab_mesh.errors import InputError
from creaselab_mesh.plane import length, rotation, towards


class StepError(InputError):
    """A step can't be folded. Those before it can."""

    def __init__(self, index: int, step: Step, cause: str) -> None:
        super().__init__(f"{name_of(index, step)}: {cause}")
        self.index, self.step, self.cause = index, step, cause

    def __reduce__(self) -> tuple[type[StepError], tuple[int, Step, str]]:
        return StepError, (self.index, self.step, self.cause)


@dataclass(frozen=True, eq=False)
class Stage(FrozenArrays):
    """One step. Placements take a face from pattern coordinates (x, y, 0, 1) to the viewer's space, which is
    in the pattern's unit too."""

    step: Step
    before: Floats
    """(E,) radians for each of the pattern's edges, at the step's start."""
    goal: Floats
    """(E,) where the step takes them."""
    after: Floats
    """(E,) `before` again for a "crease", and otherwise `goal`."""
    hold: Floats
    """(2,) a point well inside the face that keeps still."""
    held: int
    """That face."""
    at_start: Floats
    """(F, 4, 4) the placements of the faces, as plates of no thickness."""
    at_goal: Floats

    @property
    def at_end(self) -> Floats:
        return self.at_start if self.step.kind == "crease" else self.at_goal

    @property
    def start(self) -> Floats:
        """(4, 4) the placement of the face that keeps still."""
        return np.asarray(self.at_start[self.held])

    @property
    def end(self) -> Floats:
        """(4, 4) the same as `start`, unless the model is turned over or rotated."""
        return np.asarray(self.at_end[self.held])

    @property
    def moved(self) -> Bools:
        """(E,) the edges whose angles the step changes."""
        return np.asarray(self.goal != self.before)


def stages(design: Design) -> list[Stage]:
    """Raises `StepError` if a step's creases are gone."""
    return list(each_stage(Paper(design.pattern), design.steps))


def each_stage(paper: Paper, steps: tuple[Step, ...]) -> Iterator[Stage]:
    """As `stages`, but gives the steps before the one that is at fault."""
    angles, placements = np.zeros(len(paper.hinges)), np.tile(np.eye(4), (paper.pattern.face_count, 1, 1))
    for index, step in enumerate(steps):
        try:
            stage = stage_of(paper, step, angles, placements)
        except InputError as error:
            raise StepError(index, step, str(error)) from None
        yield stage
        angles, placements = stage.after, stage.at_end


def stage_of(paper: Paper, step: Step, before: Floats, placements: Floats) -> Stage:
    goal = before.copy()
    for move in step.moves:
        goal[edges_of(paper, move)] = math.radians(move.angle)
    held = held_face(paper, step, goal != before, placements)
    if step.moves:
        at_goal = paper.placed(goal, placements, held)
    else:
        at_goal = handling(step, paper.corners(placements)) @ placements
    after = before if step.kind == "crease" else goal
    return Stage(step, before, goal, after, paper.middles[held], held, placements, at_goal)


def edges_of(paper: Paper, move: Move) -> Bools:
    """(E,) the move's creases. Where its segments run over paper, none of them may be missing."""
    if gap := gap_in(paper, move):
        raise InputError(
            f"it has lost its crease from {written(gap[0])} to {written(gap[1])}; "
            "draw that again, or remove the step"
        )
    return paper.covered(move.segments)


def gap_in(paper: Paper, move: Move) -> list[Floats] | None:
    """The two ends of a stretch of the move that has no crease."""
    edges, rows = paper.along(move.segments)
    found = np.bincount(rows, paper.pattern.edge_lengths[edges], len(move.segments))
    for segment, total in zip(np.array(move.segments), found, strict=True):
        if not total:
            return list(segment)
        if total < length(segment[1] - segment[0]) - 2 * paper.tolerance:
            lines = np.concatenate([paper.segments[edges], paper.segments[paper.pattern.assignments == "B"]])
            bare = shapely.LineString(segment) - shapely.MultiLineString(list(lines)).buffer(paper.tolerance)
            if not (bare := bare & shapely.union_all(paper.polygons)).is_empty:
                return list(_outermost(shapely.get_coordinates(bare), segment, paper.tolerance))
    return None


def _outermost(points: Floats, segment: Floats, margin: float) -> Floats:
    way = (segment[1] - segment[0]) / length(segment[1] - segment[0])
    reaches = (points - segment[0]) @ way
    return np.asarray(segment[0] + np.array([[reaches.min() - margin], [reaches.max() + margin]]) * way)


def held_face(paper: Paper, step: Step, moved: Bools, placements: Floats) -> int:
    """The face with the hold, or else the largest of the largest part that faces the viewer."""
    parts, level = paper.parts(moved), are_level(placements)
    areas = paper.areas * np.where(level, 1, SAME_AREA)
    if step.hold is not None and len(faces := paper.faces_at(step.hold)):
        return int(faces[0])
    part = first_largest(np.bincount(parts, areas).astype(float))
    return first_largest(np.where(parts == part, areas, 0))


def first_largest(areas: Floats) -> int:
    return int(np.argmax(areas >= (1 - SAME_AREA) * areas.max()))


def handling(step: Step, corners: Floats) -> Floats:
    """(4, 4) turns the whole model over, or rotates it, about the middle of what the viewer sees."""
    middle, angle = (corners.min(axis=0) + corners.max(axis=0))[:2] / 2, math.radians(step.angle)
    if step.kind == "turn":
        return np.asarray(rotations(middle[None], towards(angle)[None], np.array([math.pi]))[0])
    matrix = np.eye(4)
    matrix[:2, [0, 1, 3]] = rotation(middle, angle)
    return matrix
