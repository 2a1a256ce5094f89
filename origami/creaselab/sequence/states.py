"""The model after each step, as plates of no thickness with their layers in the order that the steps give."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from creaselab.design import Design
from creaselab.flat.cells import Geometries
from creaselab.flat.conflicts import NARROWEST_GAP, misfit
from creaselab.flat.layering import DEFAULT_TIME_LIMIT
from creaselab.flat.model import FlatModel
from creaselab.flat.reflection import Reflection, as_complex, joins
from creaselab.flat.solver import NO_PAIRS, LayerSolver, Outcome
from creaselab.sequence.course import Stage, StepError, each_stage
from creaselab.sequence.expectations import Expected, expected_after, restacked
from creaselab.sequence.paper import LEVEL, Paper, are_level, carried, folded_to
from creaselab.sequence.step import Step, written
from creaselab_mesh.arrays import Bools, Floats, FrozenArrays, Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern, find_pairs

MOST_TRIALS = 64
"""Searches for one step's order. After that many, what is still open stays as it was found."""
PLANE_SPACING = 4.0
"""In sheet sizes. The planes of a model that is not flat are laid side by side, to be ordered in one go."""


@dataclass(frozen=True, eq=False)
class Lying(FrozenArrays):
    """The model before or after a step, in the viewer's space and the pattern's unit."""

    paper: Paper
    angles: Floats
    """(E,) radians."""
    placements: Floats
    """(F, 4, 4) takes each face from pattern coordinates (x, y, 0, 1) to where it lies."""
    face_orders: Ints
    """(n, 3) as in FOLD, for each two faces that lie on each other, in any plane: [f, g, 1] if f is on the
    side of g's front, and [f, g, -1] if it is behind."""
    _solved: tuple[LayerSolver, Outcome] = field(repr=False)

    @cached_property
    def level(self) -> Bools:
        """(F,) the faces that the viewer sees square on."""
        return are_level(self.placements)

    @property
    def is_flat(self) -> bool:
        return bool(self.level.all() and np.ptp(self.placements[:, 2, 3]) <= self.paper.tolerance)

    @cached_property
    def orders(self) -> Ints:
        """(n, 2) the nearer and the further of each two level faces that lie on each other."""
        rows = self.face_orders[self.level[self.face_orders[:, 1]]]
        return restacked(rows, self.placements[:, 2, 2] > 0)

    @cached_property
    def corners(self) -> Floats:
        """(n, 3) where each of the pattern's `face_vertices` lies."""
        return self.paper.corners(self.placements)

    @cached_property
    def polygons(self) -> Geometries:
        """(F,) each face as the viewer sees it."""
        return self.paper.seen(self.placements)

    @cached_property
    def model(self) -> FlatModel | None:
        """If it is flat: the same for `flat.panels` to draw, with the creases as they are now."""
        if not self.is_flat:
            return None
        solver, outcome = self._solved
        return FlatModel(Design(solver.reflection.pattern), True, 1, None, None, 0.0, solver, outcome, None)

    def locate(self, point: Floats) -> Floats:
        """(3,) where a point of the flat sheet lies."""
        if not len(faces := self.paper.faces_at(point)):
            raise InputError(f"{written(point)} is not on the sheet")
        return carried(self.placements[faces[0]], point)


@dataclass(frozen=True, eq=False)
class Progress:
    """How far a design's steps can be folded."""

    stages: tuple[Stage, ...]
    """Those that can."""
    states: tuple[Lying, ...]
    """The flat sheet, and the model after each of those."""
    failure: StepError | None
    """Why the next one can't."""


def states(design: Design) -> list[Lying]:
    """The flat sheet, and the model after each step. Raises `StepError` for one that can't be folded."""
    progress = progress_of(design)
    if failure := progress.failure:
        raise StepError(failure.index, failure.step, failure.cause)
    return list(progress.states)


def progress_of(design: Design) -> Progress:
    """As `states`, but keeps what comes before a step that can't be folded."""
    return _progress(design.pattern, design.steps)


# Each new fold asks for the states that the last one was checked with.
@lru_cache(maxsize=4)
def _progress(pattern: Pattern, steps: tuple[Step, ...]) -> Progress:
    paper, flat = Paper(pattern), np.tile(np.eye(4), (pattern.face_count, 1, 1))
    stages: list[Stage] = []
    found = [lying_at(paper, np.zeros(len(pattern.edges)), flat, Expected())]
    try:
        for stage in each_stage(paper, steps):
            expected = expected_after(paper, stage, found[-1].face_orders)
            reached = lying_at(paper, stage.goal, stage.at_goal, expected)
            found.append(found[-1] if stage.step.kind == "crease" else reached)
            stages.append(stage)
    except InputError as error:
        cause = error.cause if isinstance(error, StepError) else str(error)
        return Progress(tuple(stages), tuple(found), StepError(len(stages), steps[len(stages)], cause))
    return Progress(tuple(stages), tuple(found), None)


def lying_at(paper: Paper, angles: Floats, placements: Floats, expected: Expected) -> Lying:
    reflection = laid_out(paper, angles, placements)
    if conflict := misfit(reflection):
        raise InputError(f"it would tear the paper at {written(conflict.position)}. {conflict.message}")
    front_up = reflection.front_up
    solver = LayerSolver(reflection, restacked(expected.certain, front_up), _carry_on)
    outcome = solver.solve(DEFAULT_TIME_LIMIT, _carry_on)
    if outcome.foldable is None:
        raise InputError(f"no order for its layers was found in {DEFAULT_TIME_LIMIT:g} seconds")
    if not outcome.foldable:
        place = written(solver.conflict(DEFAULT_TIME_LIMIT, _carry_on).position)
        raise InputError(f"a flap is trapped: layers would pass through each other near {place} on the sheet")
    outcome = as_expected(solver, outcome, expected)
    orders = solver.orders(outcome.literals)
    face_orders = np.column_stack([orders, np.where(front_up[orders[:, 1]], 1, -1)])
    return Lying(paper, angles, placements, face_orders, (solver, outcome))


def as_expected(solver: LayerSolver, outcome: Outcome, expected: Expected) -> Outcome:
    """The state that grants as many of the likely orders as it can, the likeliest first."""
    orders, granted, trials = solver.orders(outcome.literals), NO_PAIRS, 0
    if not len(orders):
        return outcome
    pairs = np.vstack([orders, orders[:, ::-1]])
    for likely in expected.likely:
        waiting = [restacked(likely(pairs), solver.reflection.front_up)]
        while waiting and trials < MOST_TRIALS:
            wanted = waiting.pop()
            denied = find_pairs(orders, wanted[:, ::-1]) >= 0
            if denied.any():
                trials += 1
                trial = solver.solve(DEFAULT_TIME_LIMIT, _carry_on, np.vstack([granted, wanted]))
                if not trial.foldable:
                    if len(wanted) > 1:
                        rest = [half for half in np.array_split(wanted[denied], 2) if len(half)]
                        waiting += [wanted[~denied], *rest]
                    continue
                outcome, orders = trial, solver.orders(trial.literals)
            granted = np.vstack([granted, wanted])
    return outcome


def laid_out(paper: Paper, angles: Floats, placements: Floats) -> Reflection:
    """Each plane of the model seen square on, and cut loose from the others. The viewer's stays as it is.

    Faces that miss each other are cut apart too, if some fold is partial, for then the paper may bend.
    """
    # A crease that stops inside a face is no hinge, and lies flat whatever its letter.
    pattern = folded_to(paper.pattern, joins(paper.pattern), angles * paper.hinges)
    partial = (angles != 0) & (np.abs(angles) != math.pi)
    if partial.any():
        loose = partial | (paper.gaps(placements) > NARROWEST_GAP * pattern.size)
        pattern = replace(pattern, assignments=np.where(loose, "C", pattern.assignments))
    seen, waiting, planes = placements.copy(), np.ones(pattern.face_count, bool), 0
    level = are_level(placements)
    while waiting.any():
        face = np.flatnonzero(waiting)[level[waiting].argmax()]
        moved = (np.eye(4) if level[face] else np.linalg.inv(placements[face])) @ placements
        heights = carried(moved, paper.middles)[:, 2]
        within = waiting & (np.hypot(*moved[:, :2, 2].T) < 2 * LEVEL)
        within &= np.abs(heights - heights[face]) <= paper.tolerance
        seen[within] = moved[within]
        seen[within, 0, 3] += planes * PLANE_SPACING * pattern.size
        waiting &= ~within
        planes += 1
    shifts = as_complex(pattern, carried(seen, pattern.vertices[0])[:, :2])
    return Reflection(pattern, seen[:, 2, 2] > 0, seen[:, 0, 0] + 1j * seen[:, 1, 0], shifts)


def _carry_on() -> None:
    """Lets Python notice Ctrl-C during a search."""
