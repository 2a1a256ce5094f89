"""The methods of `Design` that add a step. Each checks that the step can be folded."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from creaselab.design import Design
from creaselab.sequence.course import StepError, first_largest, gap_in
from creaselab.sequence.expectations import alike
from creaselab.sequence.flaps import Divided, Layers, divided
from creaselab.sequence.paper import Paper, in_degrees, runs_of
from creaselab.sequence.states import progress_of, states
from creaselab.sequence.step import (
    Move,
    Point,
    Step,
    Technique,
    all_of,
    as_point,
    written,
)
from creaselab.sequence.timeline import with_steps
from creaselab_mesh.arrays import Bools, Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.plane import PARALLEL, across, direction, foot, length, mapped, meeting, reflection

FURTHEST_APEX = 1e6
"""In sheet sizes. Lines that meet further off are parallel."""
CAPTIONS = {
    "valley": "Valley fold",
    "mountain": "Mountain fold",
    "inside reverse": "Inside reverse fold",
    "outside reverse": "Outside reverse fold",
    "squash": "Squash fold",
    "petal": "Petal fold",
}


def fold_along(
    design: Design,
    line: ArrayLike,
    technique: str = "valley",
    *,
    layers: Layers = 1,
    flap: ArrayLike | None = None,
    angle: float = 180,
    unfold: bool = False,
    caption: str | None = None,
) -> Design:
    states(design)
    with _as_next_step(design, caption or ""):
        name = _technique(technique)
        _check_options(name, layers, angle)
    caption = _caption(name, layers, angle, unfold) if caption is None else caption
    with _as_next_step(design, caption):
        ends, point = _line("the line", line), None if flap is None else np.array(as_point("flap", flap))
        cut = divided(states(design)[-1], ends, point)
        if name in ("valley", "mountain"):
            step = _simple(cut, cut.chosen(layers, point), name, angle)
        elif name == "squash":
            step = _squashed(design, cut, layers, point)
        elif name == "petal":
            step = _petalled(design, cut, layers, point)
        else:
            step = _reversed(design, cut, cut.chosen(layers, point, lifted=False), name).steps[-1]
        return appended(design, replace(step, kind="crease" if unfold else "fold", caption=caption))


def crease_between(
    design: Design, start: ArrayLike, end: ArrayLike, caption: str | None
) -> tuple[Floats, Floats]:
    """The line that brings a point onto a point, or a line onto a line; and a point of what moves."""
    with _as_next_step(design, caption or ""):
        try:
            ends = np.array([start, end], float)
        except (TypeError, ValueError):
            ends = np.empty(0)
        if ends.shape == (2, 2, 2):
            lines = _line("what moves", start), _line("where it goes", end)
            return _bisector(*lines, design.pattern.size), lines[0].mean(axis=0)
        if ends.shape != (2, 2):
            raise InputError("give two points, or two lines of two points each")
        points = np.array([as_point("what moves", start), as_point("where it goes", end)])
        return _halfway(points, design.pattern.size), points[0]


def move_creases(
    design: Design, moves: Move | Iterable[Move], hold: ArrayLike | None, unfold: bool, caption: str | None
) -> Design:
    states(design)
    with _as_next_step(design, caption or ""):
        moves = all_of(Move, "the moves", moves)
        if caption is None:
            caption = "Fold and unfold." if unfold else "Fold along the creases."
        point = None if hold is None else as_point("hold", hold)
        if point is not None:
            states(design)[0].locate(np.array(point))
        return appended(design, Step("crease" if unfold else "fold", caption, moves, point))


def locate(design: Design, point: ArrayLike) -> Point:
    x, y, _ = states(design)[-1].locate(np.array(as_point("the point", point))).tolist()
    return x, y


def appended(design: Design, step: Step) -> Design:
    longer = with_steps(design, (*design.steps, step))
    paper = Paper(longer.pattern)
    if gap := next(filter(None, (gap_in(paper, move) for move in step.moves)), None):
        raise InputError(
            f"no crease can run from {written(gap[0])} to {written(gap[1])}: "
            "it needs paper on both sides, and must end at the paper's edge or at another crease"
        )
    states(longer)
    if step.moves and not progress_of(longer).stages[-1].moved.any():
        raise StepError(len(design.steps), step, "its creases have those angles already")
    return longer


def _simple(cut: Divided, moving: Bools, technique: Technique, angle: float) -> Step:
    towards = 1 if technique == "valley" else -1
    goal = in_degrees(cut.angles + towards * math.radians(angle) * cut.lifts(moving))
    # A flap may be tucked in against the layers that stop it, but it can't be left standing through them.
    flap, obstacle = cut.orders.T[::-towards]
    if (np.abs(goal) > 180).any() or (angle < 180 and (moving[flap] & ~moving[obstacle]).any()):
        raise InputError(
            f"the flap is trapped {'under' if towards > 0 else 'on top of'} another; "
            "fold more layers, or fold it the other way"
        )
    return _step(cut.paper, cut.hinges_of(moving), goal, cut.flat & ~moving, technique)


def _reversed(design: Design, cut: Divided, moving: Bools, technique: Technique) -> Design:
    """The two halves of the flap fold opposite ways, and the spine between them turns inside out."""
    halves = cut.halves(moving)
    if not halves:
        raise InputError("the flap has no spine to reverse: the line must cross a folded edge")
    other: Technique = "outside reverse" if technique == "inside reverse" else "inside reverse"
    failures = []
    for name in (technique, other):
        for upper in halves:
            lower, outwards = moving & ~upper, 180 if name == "outside reverse" else -180
            spine = cut.hinges_of(upper) & cut.hinges_of(lower)
            goal = in_degrees(cut.angles)
            goal = np.where(spine, -goal, goal + outwards * (cut.lifts(upper) - cut.lifts(lower)))
            try:
                if (np.abs(goal) > 180).any():
                    raise InputError("the flap is trapped by the fold along which the line runs")
                step = _step(cut.paper, cut.hinges_of(moving) | spine, goal, cut.flat & ~moving, name)
                result = appended(design, step)
            except InputError as error:
                failures.append(error)
                continue
            if name == technique:
                return result
            raise InputError(f"that line makes an {other} fold; slant it the other way across the spine")
    raise failures[0]


def _squashed(design: Design, cut: Divided, layers: Layers, point: Floats | None) -> Step:
    """The line is the flap's hinge. Its spine is reversed onto that, and its upper half is turned over."""
    moving = cut.chosen(layers, point)
    if not (halves := cut.halves(moving)):
        raise InputError("the flap has no spine to squash")
    spine = cut.ends[cut.hinges_of(halves[0]) & cut.hinges_of(moving & ~halves[0]), :, :2].reshape(-1, 2)
    offsets = cut.offsets(spine)
    apex, tip = spine[offsets.argmin()], spine[offsets.argmax()]
    if offsets.min() > cut.reach or offsets.max() <= cut.reach:
        raise InputError("the flap's spine must meet the line")
    hinge = cut.ends[cut.hinges_of(moving), :, :2].reshape(-1, 2)
    base = hinge[np.linalg.norm(hinge - apex, axis=1).argmax()]
    along_spine, along_hinge = direction(apex, tip), direction(apex, base)
    middle = direction(-along_spine, along_hinge)
    near = min(length(tip - apex), length(base - apex)) / 4
    in_spine, in_hinge = (apex + near * (way + middle) for way in (along_spine, along_hinge))
    opened = _inside_reversed(design, np.array([apex, apex + near * middle]), in_spine, in_spine)
    return _merged(design, _turned_up(opened, cut.line, in_hinge), "squash")


def _petalled(design: Design, cut: Divided, layers: Layers, point: Floats | None) -> Step:
    """The line is the petal's hinge. The corners beside it are reversed, from its ends to the tip."""
    moving = cut.chosen(layers, point)
    corners = cut.paper.corners(cut.placements)[moving[cut.paper.owners], :2]
    tip, hinge = corners[cut.offsets(corners).argmax()], cut.ends[cut.hinges_of(moving), :, :2].reshape(-1, 2)
    ends = hinge[[(hinge @ cut.way).argmin(), (hinge @ cut.way).argmax()]]
    narrowed = design
    for end, other in (ends, ends[::-1]):
        try:
            narrowed = _inside_reversed(narrowed, np.array([end, tip]), 2 * end - other, None)
        except InputError:
            raise InputError("a petal needs a flap on each side, beyond the lines to its tip") from None
    inside = ends.mean(axis=0) + (tip - ends.mean(axis=0)) / 8
    return _merged(design, _turned_up(narrowed, cut.line, inside), "petal")


def _inside_reversed(design: Design, line: Floats, side: Floats, point: Floats | None) -> Design:
    cut = divided(states(design)[-1], line, side)
    return _reversed(design, cut, cut.chosen(1, point, lifted=False), "inside reverse")


def _turned_up(design: Design, line: Floats, point: Floats) -> Design:
    cut = divided(states(design)[-1], line, point)
    return appended(design, _simple(cut, cut.chosen(1, point), "valley", 180))


def _merged(design: Design, longer: Design, technique: Technique) -> Step:
    """One step that does what all the steps that `longer` has in addition do."""
    first, *_, last = states(longer)[len(design.steps) :]
    still = alike(first.paper, first.placements, last.placements, first.paper.middles)
    goal = in_degrees(last.angles)
    return _step(first.paper, first.angles != last.angles, goal, still & first.level, technique)


def _step(paper: Paper, edges: Bools, goal: Floats, still: Bools, technique: Technique) -> Step:
    """Takes the edges to `goal` (E,), in degrees, and holds the largest of the `still` faces."""
    moves = tuple(
        Move(runs_of(paper.pattern, edges & (goal == angle)), angle)
        for angle in np.unique(goal[edges]).tolist()
    )
    x, y = paper.middles[first_largest(paper.areas * still)].tolist()
    return Step("fold", "", moves, (x, y), technique=technique)


def _halfway(points: Floats, size: float) -> Floats:
    if length(points[1] - points[0]) <= PARALLEL * size:
        raise InputError("it is there already")
    reach = 2 * size * across(direction(*points))
    return np.array([points.mean(axis=0) - reach, points.mean(axis=0) + reach])


def _bisector(moving: Floats, target: Floats, size: float) -> Floats:
    """Of the two, the one that brings the middles of the segments closer."""
    middle, goal = moving.mean(axis=0), target.mean(axis=0)
    apex = meeting(moving, target)
    if apex is None or length(apex - middle) > FURTHEST_APEX * size:
        return _halfway(np.array([middle, foot(middle, target)]), size)
    ways = [direction(sign * direction(*moving), direction(*target)) for sign in (1, -1)]
    lines = [apex + np.outer((middle - apex) @ way + np.array([-2, 2]) * size, way) for way in ways]
    return np.asarray(min(lines, key=lambda line: length(mapped(middle, reflection(line)) - goal)))


@contextmanager
def _as_next_step(design: Design, caption: str) -> Iterator[None]:
    """Names the new step in any refusal."""
    name = Step("turn", caption)
    try:
        yield
    except InputError as error:
        cause = error.cause if isinstance(error, StepError) else str(error)
        raise StepError(len(design.steps), name, cause) from None


def _technique(given: object) -> Technique:
    wanted = str(given).strip().lower().replace("-", " ").replace("_", " ")
    names: tuple[Technique, ...] = get_args(Technique)
    for name in names:
        if name == wanted:
            return name
    raise InputError(f"there is no fold {given!r:.60}; choose from {', '.join(names)}")


def _check_options(technique: Technique, layers: object, angle: object) -> None:
    is_count = isinstance(layers, Integral) and not isinstance(layers, bool) and layers != 0
    if not is_count and not (isinstance(layers, str) and layers == "all"):
        raise InputError(f'layers must be "all" or a whole number other than 0, not {layers!r:.60}')
    if isinstance(angle, bool) or not isinstance(angle, Real) or not 0 < float(angle) <= 180:
        raise InputError(f"the angle must be over 0 and at most 180 degrees, not {angle!r:.60}")
    if angle != 180 and technique not in ("valley", "mountain"):
        raise InputError("only a valley or a mountain fold can stop short of 180 degrees")


def _caption(technique: Technique, layers: Layers, angle: float, unfold: bool) -> str:
    words = CAPTIONS[technique]
    if layers == "all" and technique in ("valley", "mountain"):
        words += " all layers"
    if angle != 180:
        words += f" to {angle:g}°"
    return f"{words} and unfold." if unfold else f"{words}."


def _line(what: str, values: Any) -> Floats:
    try:
        start, end = values
    except (TypeError, ValueError):
        raise InputError(f"{what} must be two points, not {values!r:.60}") from None
    ends = np.array([as_point(f"each end of {what}", point) for point in (start, end)])
    if not (ends[1] - ends[0]).any():
        raise InputError(f"{what} starts and ends at {written(ends[0])}")
    return ends
