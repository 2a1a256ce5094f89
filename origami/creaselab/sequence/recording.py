"""The methods of `Design` that add a step. Each checks that the step can be folded."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from creaselab.design import Design
from creaselab.sequence.course import StepError
from creaselab.sequence.flaps import Layers, divided
from creaselab.sequence.states import states
from creaselab.sequence.step import (
    Move,
    Point,
    Step,
    Technique,
    all_of,
    as_point,
    written,
)
from creaselab.sequence.techniques import appended, step_for
from creaselab_mesh.arrays import Floats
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
PLAIN_CAPTION = "Fold along the creases."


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
        step = step_for(design, cut, name, layers, point, angle)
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
            caption = "Fold and unfold." if unfold else PLAIN_CAPTION
        point = None if hold is None else as_point("hold", hold)
        if point is not None:
            states(design)[0].locate(np.array(point))
        return appended(design, Step("crease" if unfold else "fold", caption, moves, point))


def locate(design: Design, point: ArrayLike) -> Point:
    x, y, _ = states(design)[-1].locate(np.array(as_point("the point", point))).tolist()
    return x, y


def caption_after_change(before: Step, after: Step) -> str:
    """A caption that `fold_along` wrote follows the fold, and a person's stays as it is."""
    words = before.technique and CAPTIONS[before.technique]
    if not (words and (own := re.fullmatch(rf"{words}( all layers)?( to [\d.]+°)?\.", before.caption))):
        return before.caption
    angles = {abs(move.angle) for move in after.moves}
    if after.technique not in ("valley", "mountain"):
        return before.caption if after.technique else PLAIN_CAPTION
    if len(angles) > 1 or 0 in angles:
        return PLAIN_CAPTION
    return _caption(after.technique, "all" if own[1] else 1, angles.pop(), unfold=False)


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
    if isinstance(given, tuple | list | np.ndarray):
        raise InputError("give the line as one pair of points, such as [(0, 0), (1, 1)]")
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
