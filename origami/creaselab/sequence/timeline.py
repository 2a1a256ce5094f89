"""Changes to the list of steps. Each gives a design whose pattern is the sheet after the last of them.

None asks whether the steps can still be folded: `states.progress_of` says that.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import shapely

from creaselab.design import Design
from creaselab.sequence.paper import Paper, are_parallel, folded_to, runs_of
from creaselab.sequence.step import Segment, Step, all_of
from creaselab_mesh import edits
from creaselab_mesh.arrays import Bools, Floats
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.edits import Edited
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.pen import Pen


def inserted_by(design: Design, index: int, add: Callable[[Design], Design]) -> Design:
    """Lets `add`, such as a call of `fold_along`, work on the model as it is after `index` steps."""
    _check(index, len(design.steps) + 1)
    longer = add(replace(design, steps=design.steps[:index]))
    steps = longer.steps + design.steps[index:]
    return replace(longer, steps=steps, pattern=settled(longer.pattern, steps))


def removed(design: Design, index: int) -> Design:
    """The creases that the step made go with it, unless another step moves them."""
    _check(index, len(design.steps))
    return with_steps(design, design.steps[:index] + design.steps[index + 1 :])


def reordered(design: Design, index: int, to: int) -> Design:
    """The step at `index` gets the index `to`."""
    steps = list(design.steps)
    _check(index, len(steps))
    _check(to, len(steps))
    steps.insert(to, steps.pop(index))
    return with_steps(design, steps)


def renamed(design: Design, index: int, caption: str) -> Design:
    steps = list(design.steps)
    _check(index, len(steps))
    steps[index] = replace(steps[index], caption=caption)
    return replace(design, steps=tuple(steps))


def with_steps(design: Design, new_steps: Iterable[Step]) -> Design:
    """Draws the creases of the steps that are new, and erases those that only the old ones needed."""
    steps, pattern = all_of(Step, "the steps", new_steps), design.pattern
    known = {step.moves for step in design.steps}
    made = Paper(pattern).covered(segment for step in design.steps for segment in step.made)
    if wanted := segments_of(step for step in steps if step.moves not in known):
        edited = with_creases(pattern, np.array(wanted))
        pattern, made = edited.pattern, np.append(made, True)[edited.remap.edges]
    paper = Paper(pattern)
    spare = made & paper.hinges & ~paper.covered(segments_of(steps))
    unclaimed, owning = made & ~spare, []
    for step in steps:
        own = unclaimed & paper.covered(segments_of([step])) if unclaimed.any() else unclaimed
        owning.append(replace(step, made=runs_of(pattern, own)))
        unclaimed = unclaimed & ~own
    if spare.any():
        pattern = with_ends(edits.remove_edges(pattern, spare).pattern, steps).pattern
    return replace(design, steps=tuple(owning), pattern=settled(pattern, owning))


def segments_of(steps: Iterable[Step]) -> list[Segment]:
    return [segment for step in steps for move in step.moves for segment in move.segments]


def with_creases(pattern: Pattern, segments: Floats) -> Edited:
    """Flat creases along the segments (n, 2, 2), wherever there is no line yet."""
    paper = Paper(pattern)
    edges, rows = paper.along(segments)
    found = np.bincount(rows, pattern.edge_lengths[edges], len(segments))
    lacking = np.abs(found - np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1)) > 2 * paper.tolerance
    edited = edits.add_lines(pattern, Pen("F").draw(segments[lacking]))
    new, sources = edited.pattern, edited.remap.edges
    kept = (sources >= 0) & (pattern.assignments[sources] != "J")
    letters = np.where(kept, pattern.assignments[sources], new.assignments)
    angles = np.where(kept, pattern.angles[sources], new.angles)
    return replace(edited, pattern=replace(new, assignments=letters, angles=angles))


def with_ends(pattern: Pattern, steps: tuple[Step, ...]) -> Edited:
    """Divides the edges in the middle of which a step's crease ends. Erasing heals straight lines."""
    paper, segments = Paper(pattern), [*segments_of(steps), *(s for step in steps for s in step.made)]
    lines = np.array(segments).reshape(-1, 2, 2)
    points, others = lines.reshape(-1, 2), lines[:, ::-1].reshape(-1, 2)
    tree = shapely.STRtree(np.asarray(shapely.linestrings(paper.segments)))
    rows, edges = tree.query(shapely.points(points), "dwithin", paper.tolerance)
    reaches = paper.segments[edges] - points[rows, None]
    inside = paper.hinges[edges] & (np.linalg.norm(reaches, axis=2).min(axis=1) > paper.tolerance)
    inside &= are_parallel(reaches[:, 1] - reaches[:, 0], (others - points)[rows])
    rows, edges = rows[inside], edges[inside]
    halves = np.stack([paper.segments[edges, 0], points[rows]], axis=1)
    return edits.add_lines(pattern, Drawing(halves, pattern.assignments[edges], pattern.angles[edges]))


def settled(pattern: Pattern, steps: Iterable[Step]) -> Pattern:
    """Each crease as the steps leave it. One that they neither make nor fold stays as it was drawn."""
    edges, angles = final_angles(Paper(pattern), steps)
    result = folded_to(pattern, edges, angles)
    same = np.array_equal(result.assignments, pattern.assignments) and np.array_equal(
        result.angles, pattern.angles
    )
    return pattern if same else result


def final_angles(paper: Paper, steps: Iterable[Step]) -> tuple[Bools, Floats]:
    """(E,) the edges that the steps make or fold, and their angles after the last."""
    edges, angles = np.zeros(len(paper.hinges), bool), np.zeros(len(paper.hinges))
    for step in steps:
        edges |= paper.covered(step.made)
        for move in step.moves if step.kind == "fold" else ():
            moving = paper.covered(move.segments)
            edges[moving], angles[moving] = True, math.radians(move.angle)
    return edges, angles


def _check(index: int, count: int) -> None:
    if not 0 <= index < count:
        raise InputError(f"there is no step {index + 1}")
