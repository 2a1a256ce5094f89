"""What a tool is, and what passes between it and the editor.

A tool has no side effects, and depends only on its `Bench` and its picks. So the editor can run it again
with another pen, or without the last pick.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np

from creaselab_mesh.arrays import Floats
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.generators.parameters import Parameter
from creaselab_mesh.pen import NO_LINES, Pen, joined
from creaselab_mesh.selection import NOTHING, Selection
from creaselab_mesh.sheet import Sheet
from creaselab_mesh.tools.changes import Change


@dataclass(frozen=True, eq=False)
class Preview:
    """What to draw over the pattern, in sheet coordinates. Any part may be empty. `+` overlays two."""

    lines: Drawing = NO_LINES
    """What a click would add. Draw each in its letter's style; the letter G is a guide."""
    others: Drawing = NO_LINES
    """Solutions that could be chosen instead. Draw them faintly."""
    marked: Floats = field(default_factory=lambda: np.empty((0, 2, 2)))
    """(n, 2, 2) existing lines that were picked, or are about to be changed. Highlight them."""
    aids: Floats = field(default_factory=lambda: np.empty((0, 2, 2)))
    """(n, 2, 2) a selection box, a lasso, an axis: thin dashed lines that are no part of the result."""
    points: Floats = field(default_factory=lambda: np.empty((0, 2)))
    """(n, 2) the points that were picked. Draw dots."""

    def __add__(self, other: Preview) -> Preview:
        if NO_PREVIEW in (self, other):
            return other if self is NO_PREVIEW else self
        return Preview(
            joined([self.lines, other.lines]),
            joined([self.others, other.others]),
            np.concatenate([self.marked, other.marked]),
            np.concatenate([self.aids, other.aids]),
            np.concatenate([self.points, other.points]),
        )


NO_PREVIEW = Preview()


@dataclass(frozen=True, eq=False)
class Pick:
    """The pointer's answer to an `Ask`."""

    point: Floats
    """(2,) snapped if a point was asked for, and otherwise where the pointer is."""
    radius: float = 0.0
    """How near counts as a hit, in the sheet's unit."""
    modifiers: frozenset[str] = frozenset()
    line: Selection = NOTHING
    """The one line under the pointer, if a line was asked for."""
    path: Floats = field(default_factory=lambda: np.empty((0, 2)))
    """(n, 2) for a stroke, the pointer's way from press to release. One point for a click."""
    last: bool = False
    """Enter was pressed instead, and the other fields mean nothing."""


@dataclass(frozen=True, eq=False)
class Ask:
    """What a tool needs next."""

    prompt: str
    wants: Literal["point", "line", "point or line", "place", "spot", "stroke"]
    """A snapped point; an edge or guide; a snapped point if there is one and else a line; an unsnapped
    place with any line that is there; an unsnapped spot alone; or a whole press, drag and release."""
    shown: Preview = NO_PREVIEW
    """What has been picked so far."""
    preview: Callable[[Pick], Preview] | None = None
    """What else to show while the pointer offers this pick. It may raise `InputError` to show nothing."""
    origin: Floats | None = None
    """Where the line being drawn starts, for snapping to angles."""
    by_drag: bool = False
    """Whether dragging from the last pick and letting go answers it, as well as a click."""
    optional: bool = False
    """Whether Enter answers it."""


@dataclass(frozen=True, eq=False)
class Bench:
    """What a tool works with."""

    sheet: Sheet
    pen: Pen
    selection: Selection
    options: Mapping[str, Any]
    """The value of each of the tool's parameters."""


Result = TypeVar("Result")
Asking = Generator[Ask, Pick, Result]


@dataclass(frozen=True)
class Tool:
    """A row of the table of tools."""

    name: str
    """Also the name of the command that takes it up."""
    label: str
    """Also the label of its steps of undo."""
    run: Callable[[Bench], Asking[Change]]
    parameters: tuple[Parameter, ...] = ()
    """Options to offer while it is in use, described as a generator's are."""
    once: bool = False
    """Whether the tool that was in use comes back after one change."""
