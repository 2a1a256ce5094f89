"""Turns the pointer on the folded model into a fold line and a flap."""

from __future__ import annotations

from typing import Literal

import numpy as np
import shapely

from creaselab.design import Design
from creaselab.editing.sequence.spots import Spot, spot_at
from creaselab.editing.sequence.survey import Picture
from creaselab.editing.sequence.trials import Manner, Wish
from creaselab.sequence.recording import crease_between
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.plane import foot, length

Tool = Literal["bring", "line"]
SLACK = 1e-3
"""Of the sheet's size: how far a picture's lines may stop short of their corners."""
PROMPTS: dict[Tool, tuple[str, ...]] = {
    "bring": ("Drag a point to a point, or an edge to a line.", "Take it to where it should lie."),
    "line": (
        "Drag along the fold line, or click its ends.",
        "Take the line to its other end.",
        "Click the flap that moves.",
    ),
}


class Hand:
    """A pick is made by a press, or by a release away from the last pick: so drags and clicks both work."""

    def __init__(self, tool: Tool, picture: Picture, design: Design) -> None:
        self.tool, self.picture, self._design = tool, picture, design
        self.picks: list[Spot] = []
        self.hover: Spot | None = None
        self._lines = np.concatenate([picture.edges, picture.creases])
        self._radius = 0.0

    @property
    def prompt(self) -> str:
        return PROMPTS[self.tool][len(self.picks)]

    @property
    def is_at_last_pick(self) -> bool:
        return len(self.picks) == len(PROMPTS[self.tool]) - 1

    @property
    def is_away(self) -> bool:
        """Whether the pointer has left the last pick."""
        picks, hover = self.picks, self.hover
        return bool(picks and hover and length(hover.point - picks[-1].point) > self._radius)

    @property
    def held_lines(self) -> list[Floats]:
        """The edge that is taken, or would be, and the line that it goes to."""
        spots = [*self.picks, *filter(None, [self.hover])]
        if self.tool != "bring" or not spots or spots[0].kind != "line":
            return []
        return [spot.line for spot in spots if spot.line is not None]

    @property
    def line(self) -> Floats | None:
        """(2, 2) the fold line so far."""
        if self.tool == "line" and self.is_at_last_pick:
            return np.array([pick.point for pick in self.picks])
        if not (self.hover and self.is_away):
            return None
        ends = [self.picks[0].point, self.hover.point]
        if self.tool == "line":
            return np.array(ends)
        if len(lines := self.held_lines) == 2 and not np.array_equal(lines[0], lines[1]):
            # Of the two ways to lay an edge on a line, this gives the one that the pointer went.
            ends = [_about(point, line, self._radius) for point, line in zip(ends, lines, strict=True)]
        try:
            return crease_between(self._design, ends[0], ends[1], None)[0]
        except InputError:
            return None

    def move(self, pointer: Floats, radius: float, snaps: bool = True) -> None:
        self._radius = radius
        snaps &= not (self.tool == "line" and self.is_at_last_pick)
        slack = SLACK * self._design.pattern.size
        self.hover = spot_at(self._lines, pointer, radius, slack) if snaps else Spot(pointer, pointer)

    def pick(self) -> None:
        if self.hover and (self.is_away or not self.picks):
            self.picks.append(self.hover)

    def wish(self, manner: Manner) -> Wish | None:
        if not (self.is_at_last_pick and self.hover) or (line := self.line) is None:
            return None
        (x0, y0), (x1, y1) = line.tolist()
        x, y = (self.hover.pointer if self.tool == "line" else self._grip()).tolist()
        return Wish(((x0, y0), (x1, y1)), (x, y), manner)

    def _grip(self) -> Floats:
        """Where several flaps meet at a corner, the one on which the pointer was."""
        start = self.picks[0]
        rings = [shapely.Polygon(ring) for rings, _ in self.picture.fills for ring in rings]
        is_on_paper = shapely.contains_xy(np.array(rings), *start.pointer).any()
        return start.pointer if is_on_paper and start.kind != "line" else start.point


def _about(point: Floats, line: Floats, reach: float) -> Floats:
    """(2, 2) a short piece of the line, at the point."""
    return np.asarray(
        foot(point, line) + np.outer((-reach, reach), line[1] - line[0]) / length(line[1] - line[0])
    )
