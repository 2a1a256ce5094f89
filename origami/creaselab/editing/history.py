"""Undo as a list of frozen designs."""

from __future__ import annotations

from dataclasses import dataclass

from creaselab.design import Design
from creaselab_mesh.selection import Selection


@dataclass(frozen=True)
class State:
    design: Design
    selection: Selection


@dataclass(frozen=True)
class Step:
    label: str
    before: State
    after: State


class History:
    """The steps that can be undone and redone, the nearest last. There is no limit."""

    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def record(self, step: Step) -> None:
        self.done.append(step)
        self.undone = []

    def undo(self) -> State:
        self.undone.append(self.done.pop())
        return self.undone[-1].before

    def redo(self) -> State:
        self.done.append(self.undone.pop())
        return self.done[-1].after
