"""Keeps the steps on their creases while the pattern is edited."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from creaselab.design import Design
from creaselab.sequence.course import edges_of
from creaselab.sequence.paper import Paper, folded_to, in_degrees, runs_of
from creaselab.sequence.recording import caption_after_change
from creaselab.sequence.step import Move, Point, Segment, Step, Technique, as_segments, name_of
from creaselab.sequence.timeline import final_angles
from creaselab_mesh.arrays import Bools, Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.plane import direction, heading, length, mapped, towards
from creaselab_mesh.repairs import SAME_ANGLE

MOST_NOTES = 2
OPPOSITES: dict[Technique | None, Technique] = {"valley": "mountain", "mountain": "valley"}


def after_edit(before: Design, after: Design) -> tuple[Design, str]:
    """Makes the steps and the pattern agree again, without renumbering it, and says what that took.

    A crease that was given another angle changes the last step that folds it. One that was drawn again
    takes its angle from the steps.
    """
    old, paper = Paper(before.pattern), Paper(after.pattern)
    pattern, steps, notes = after.pattern, list(after.steps), []
    stepped, angles = final_angles(paper, steps)
    differing = stepped & (pattern.assignments != "U") & (np.abs(pattern.angles - angles) > SAME_ANGLE)
    if differing.any():
        edges, sources = paper.along(old.segments[old.hinges])
        earlier = np.full(len(angles), np.nan)
        earlier[edges] = old.pattern.angles[old.hinges][sources]
        if (redrawn := differing & np.isnan(earlier)).any():
            pattern = folded_to(pattern, redrawn, angles)
            notes.append("A crease of a step was folded as that step says.")
        waiting = differing & ~redrawn & (earlier != pattern.angles)
        for index in reversed(range(len(steps))):
            steps[index], waiting = _refolded(paper, steps[index], waiting)
            if steps[index].moves != after.steps[index].moves:
                notes.append(f"That changed {name_of(index, steps[index])}.")
    for index, (was, step) in enumerate(zip(before.steps, steps, strict=True)):
        if (loss := _loss(paper, step)) and not _loss(old, was):
            notes.append(f"That broke {name_of(index, step)}: {loss}.")
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = ["It touched other steps too."]
    return replace(after, pattern=pattern, steps=tuple(steps)), " ".join(notes)


def with_sheet_moved(steps: Sequence[Step], matrix: Floats) -> tuple[Step, ...]:
    """After the whole sheet was mapped by a matrix (2, 3). The model is handled to match."""

    def carry(point: Point) -> Point:
        x, y = mapped(np.array(point), matrix).tolist()
        return x, y

    def angle_of(step: Step) -> float:
        if step.kind == "turn":
            return float(in_degrees(np.array(heading(matrix[:, :2] @ towards(math.radians(step.angle))))))
        return -step.angle if step.kind == "rotate" and np.linalg.det(matrix[:, :2]) < 0 else step.angle

    return tuple(replace(step._carried(carry), angle=angle_of(step)) for step in steps)


def with_vertices_moved(steps: Sequence[Step], old: Floats, new: Floats) -> tuple[Step, ...]:
    """Each point goes with the nearest of the vertices (V, 2)."""

    def carry(point: Point) -> Point:
        nearest = np.hypot(*(old - point).T).argmin()
        x, y = (point - old[nearest] + new[nearest]).tolist()
        return x, y

    return tuple(step._carried(carry) for step in steps)


def with_lines_moved(
    steps: Sequence[Step], pattern: Pattern, lines: Floats, matrix: Floats, symmetries: Floats
) -> tuple[Step, ...]:
    """After some lines (n, 2, 2) of the pattern were mapped, and their images (k, 2, 3) with them."""
    paper, last_row = Paper(pattern), [[0, 0, 1]]
    taken, groups = np.zeros(len(paper.hinges), bool), []
    for symmetry in symmetries:
        edges = paper.covered(mapped(lines, symmetry)) & ~taken
        taken |= edges
        motion = symmetry @ np.vstack([matrix, last_row]) @ np.linalg.inv(np.vstack([symmetry, last_row]))
        groups.append((edges, motion))

    def moved(segments: tuple[Segment, ...]) -> tuple[Segment, ...]:
        own, result = paper.covered(segments), _without(paper, segments, taken)
        for edges, motion in groups:
            runs = np.array(runs_of(pattern, own & edges)).reshape(-1, 2, 2)
            result += as_segments("creases", mapped(runs, motion))
        return result

    return tuple(
        replace(
            step,
            moves=tuple(Move(moved(move.segments), move.angle) for move in step.moves),
            made=moved(step.made),
        )
        for step in steps
    )


def _refolded(paper: Paper, step: Step, edges: Bools) -> tuple[Step, Bools]:
    """The step with the pattern's angles on those edges that it folds, and the edges that it leaves."""
    if step.kind != "fold":
        # A crease that was only marked, and is now to be folded, is no longer the step's own.
        return replace(step, made=_without(paper, step.made, edges)), edges
    folded, degrees = [paper.covered(move.segments) for move in step.moves], in_degrees(paper.pattern.angles)
    if not (own := edges & np.any(folded, axis=0)).any():
        return step, edges
    by_angle: dict[float, tuple[Segment, ...]] = defaultdict(tuple)
    for move in step.moves:
        by_angle[move.angle] += _without(paper, move.segments, own)
    for angle in np.unique(degrees[own]).tolist():
        by_angle[angle] += runs_of(paper.pattern, own & (degrees == angle))
    moves = tuple(Move(segments, angle) for angle, segments in sorted(by_angle.items()) if segments)
    flipped = np.concatenate(
        [(own & (degrees * move.angle < 0))[each] for move, each in zip(step.moves, folded, strict=True)]
    )
    technique = (
        step.technique if not flipped.any() else OPPOSITES.get(step.technique) if flipped.all() else None
    )
    changed = replace(step, moves=moves, technique=technique)
    return replace(changed, caption=caption_after_change(step, changed)), edges & ~own


def _without(paper: Paper, segments: tuple[Segment, ...], edges: Bools) -> tuple[Segment, ...]:
    """What is left of the segments beside these edges."""
    found, rows = paper.along(segments)
    left = []
    for row, (start, end) in enumerate(np.array(segments)):
        covered = paper.segments[found[(rows == row) & edges[found]]].reshape(-1, 2)
        points = np.vstack([start, covered[np.argsort((covered - start) @ direction(start, end))], end])
        left += [pair for pair in points.reshape(-1, 2, 2) if length(pair[1] - pair[0]) > paper.tolerance]
    return as_segments("creases", left)


def _loss(paper: Paper, step: Step) -> str:
    try:
        for move in step.moves:
            edges_of(paper, move)
    except InputError as error:
        return str(error)
    return ""
