"""Undo as a list of frozen designs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from creaselab.design import Design
from creaselab_mesh.selection import Selection

MOST_BYTES, FEWEST_STEPS = 512 * 2**20, 20
"""The oldest steps are forgotten when together they hold more, but never the last few."""
BYTES_PER_STEP, BYTES_PER_EDGE = 4000, 120


@dataclass(frozen=True)
class State:
    design: Design
    selection: Selection


@dataclass(frozen=True)
class Step:
    label: str
    before: State
    after: State

    @cached_property
    def size(self) -> int:
        """About how many bytes it keeps that the design after it does not."""
        old, new = self.before.design, self.after.design
        edges = len(old.pattern.edges) * (old.pattern is not new.pattern)
        kept = [id(image) for image in _images(new)]
        images = sum(len(image) for image in _images(old) if id(image) not in kept)
        return BYTES_PER_STEP + BYTES_PER_EDGE * edges + images + self.before.selection.edges.nbytes


def _images(design: Design) -> list[bytes]:
    paper, tracing = design._appearance, design._tracing
    images = paper.front_texture, paper.back_texture, tracing.image if tracing else None
    return [image for image in images if image]


class History:
    """The steps that can be undone and redone, the nearest last."""

    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self._bytes = 0

    def record(self, step: Step) -> None:
        self.done.append(step)
        self._bytes += step.size - sum(each.size for each in self.undone)
        self.undone = []
        while self._bytes > MOST_BYTES and len(self.done) > FEWEST_STEPS:
            self._bytes -= self.done.pop(0).size

    def undo(self) -> State:
        self.undone.append(self.done.pop())
        return self.undone[-1].before

    def redo(self) -> State:
        self.done.append(self.undone.pop())
        return self.done[-1].after
