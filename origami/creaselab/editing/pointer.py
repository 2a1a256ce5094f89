"""Turns the pointer's place into what a tool asked for."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from creaselab.editing.gesture import Gesture
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.foldability import Violation
from creaselab_mesh.pen import KIND_NAMES
from creaselab_mesh.plane import length
from creaselab_mesh.sheet import Sheet
from creaselab_mesh.tolerance import LARGEST_COORDINATE
from creaselab_mesh.tools.tool import Ask, Pick

Point = tuple[float, float]
UNSNAPPED = "ctrl"
"""The modifier that suspends snapping."""
# Shares of the pick radius.
PATH_STEP = 0.4
POINT_OVER_LINE = 0.6


@dataclass(frozen=True)
class Hover:
    """What is under the pointer. Any part may be missing."""

    point: Point | None = None
    """Where a click would land, if the tool wants a point. Draw the snap marker here."""
    kind: str = ""
    """What that point is snapped to, as `Snap.kind` names it."""
    line: tuple[Point, Point] | None = None
    """The line that a click would pick. Highlight it."""
    violation: Violation | None = None
    text: str = ""
    """For a tooltip or the status bar: the violation's message, or else the line's kind and angle."""


NO_HOVER = Hover()


@dataclass(frozen=True, eq=False)
class Pointer:
    xy: Floats
    radius: float
    modifiers: frozenset[str]

    @staticmethod
    def at(xy: ArrayLike, radius: float, modifiers: Collection[str]) -> Pointer:
        point = np.array(xy, float)
        if point.shape != (2,) or not (np.abs(point) <= LARGEST_COORDINATE).all():
            raise InputError("the pointer needs two finite coordinates")
        if not 0 <= radius <= LARGEST_COORDINATE:
            raise InputError("the pointer needs a finite radius of 0 or more")
        return Pointer(point, radius, frozenset(modifiers))


@dataclass
class Drag:
    """A button that is down."""

    button: str
    gesture: Gesture
    path: list[Floats]
    """Only the press, until the pointer has left it by the pick radius."""
    stroke: bool
    """Whether the tool is waiting for the whole path."""

    def reach(self, pointer: Pointer) -> None:
        step = pointer.radius * (PATH_STEP if len(self.path) > 1 else 1)
        if length(pointer.xy - self.path[-1]) > step:
            self.path.append(pointer.xy)

    def is_away(self, pointer: Pointer) -> bool:
        return length(pointer.xy - self.path[0]) > pointer.radius


def pick_at(sheet: Sheet, ask: Ask, pointer: Pointer, drag: Drag | None) -> tuple[Pick | None, str | None]:
    """The pick, if there is one here, and for a point the kind of thing that it snapped to."""
    xy, radius, modifiers = pointer.xy, pointer.radius, pointer.modifiers
    if ask.wants in ("point", "spot"):
        if ask.wants == "spot" or UNSNAPPED in modifiers:
            return Pick(xy, radius, modifiers), "free"
        snap = sheet.snapper.point(xy, radius, ask.origin)
        return Pick(np.array(snap.point, float), radius, modifiers), snap.kind
    if ask.wants == "stroke" and drag and len(drag.path) > 1:
        return Pick(xy, radius, modifiers, path=np.array([*drag.path, xy])), None
    line = sheet.line_at(xy, radius)
    if ask.wants == "point or line":
        snap = sheet.snapper.point(xy, POINT_OVER_LINE * radius if line else radius)
        if not line or snap.kind in ("vertex", "crossing"):
            return Pick(np.array(snap.point, float), radius, modifiers), snap.kind
    if ask.wants == "line" and not line:
        return None, None
    return Pick(xy, radius, modifiers, line, xy[None]), None


def hover_at(
    sheet: Sheet, pointer: Pointer, pick: Pick | None, snapped_to: str | None, explain: bool
) -> Hover:
    violation = sheet.violation_at(pointer.xy, pointer.radius) if explain else None
    text = violation.message if violation else ""
    if pick and snapped_to is not None:
        x, y = pick.point.tolist()
        return Hover((x, y), snapped_to, None, violation, text)
    if not pick or not pick.line:
        return Hover(violation=violation, text=text)
    line = sheet.lines(pick.line)
    (x0, y0), (x1, y1) = line.segments[0].tolist()
    name, degrees = (
        KIND_NAMES.get(line.assignments[0], "join").capitalize(),
        abs(math.degrees(line.angles[0])),
    )
    described = f"{name}, {degrees:.4g}\N{DEGREE SIGN}" if degrees else name
    return Hover(None, "", ((x0, y0), (x1, y1)), violation, text or described)
