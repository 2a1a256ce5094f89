"""A literal is twice a pair's number, plus one if the face with the higher number lies above the other.

`poll` is called now and then, and may raise an exception to cancel.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Indices = NDArray[np.integer[Any]]
_Floats = NDArray[np.float64]
_Poll = Callable[[], None]

class Shapes:
    """Folded faces as convex pieces: piece n has points[starts[n]:starts[n + 1]], and is part of faces[n]."""

    def __init__(
        self,
        face_count: int,
        points: _Floats,
        starts: _Indices,
        faces: _Indices,
        least_depth: float,
        poll: _Poll,
        /,
    ) -> None: ...
    def depths(self) -> NDArray[np.float32]:
        """How deep each two pieces overlap, where that is over `least_depth`."""

class Rules:
    """Seams have `ends` (n, 4) and `faces` (n, 2): both on the left at a fold, or else left and right."""

    def __init__(
        self,
        shapes: Shapes,
        ends: _Floats,
        faces: _Indices,
        folds: NDArray[np.bool_],
        tolerance: float,
        poll: _Poll,
        /,
    ) -> None: ...
    @property
    def pair_count(self) -> int: ...
    def literals(self, pairs: _Indices, /) -> _Indices:
        """For each upper and lower face (n, 2); -1 if they don't overlap."""

    def faces(self, literals: _Indices, /) -> _Indices:
        """(2 n,) each literal's upper and lower face."""

    def solve(self, given: _Indices, seconds: float, poll: _Poll, /) -> tuple[bool | None, _Indices, int]:
        """Whether there is a state (None: out of time), its literal for each pair, and the dead ends met."""

    def blame(self, given: _Indices, seconds: float, poll: _Poll, /) -> tuple[_Indices, _Indices]:
        """If there is no state: a few of the literals that still have none, and the pairs in the proof."""

    def compile(
        self, given: _Indices, first: _Indices, seconds: float, poll: _Poll, /
    ) -> tuple[_Indices, _Indices, _Indices] | None:
        """All states as a circuit that begins with `first`: literals, branch starts and branch gates."""

    def stacks(self, state: _Indices, points: _Floats, poll: _Poll, /) -> tuple[_Indices, _Indices]:
        """Where each point's faces start, and those faces from the bottom up (by number, without a state)."""
