"""A flat-folded model."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from creaselab.design import Design
from creaselab.flat.cells import Cells, cells_of, regions_of
from creaselab.flat.conflicts import Conflict
from creaselab.flat.reflection import Reflection, folds
from creaselab.flat.solver import LayerSolver, Outcome
from creaselab.flat.states import States
from creaselab.formats.atomic import write_files
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import find_pairs

if TYPE_CHECKING:
    from creaselab.render.view import View

Side = Literal["all", "front", "back", "xray"]


@dataclass(frozen=True, eq=False)
class FlatModel:
    """What `layers` returns. The model lies in the pattern's plane and coordinates, and is seen from +z."""

    design: Design
    foldable: bool | None
    """None if the search reached its time limit."""
    state: int | None
    """The number of this state, from 1. None unless foldable."""
    states: int | None
    """How many there are. None if they were not counted, or if counting reached its limit."""
    conflict: Conflict | None
    """Where and why it does not fold."""
    solve_seconds: float
    _solver: LayerSolver = field(repr=False)
    _outcome: Outcome = field(repr=False)
    _all_states: States | None = field(repr=False)
    flipped: tuple[int, ...] = ()
    """The edges that `mend` turned from mountains into valleys, or back."""

    @property
    def overlaps(self) -> int:
        """The number of pairs of faces that overlap."""
        return self._solver.overlaps

    @property
    def _reflection(self) -> Reflection:
        """Each face's motion."""
        return self._solver.reflection

    @property
    def _tolerance(self) -> float:
        """The share of the sheet's size by which paper must overlap to count."""
        return self._solver.tolerance

    @cached_property
    def polygons(self) -> tuple[Floats, ...]:
        """Where each of the pattern's faces lies: (n, 2), corner for corner."""
        return tuple(np.split(self._solver.reflection.corners, self.design.pattern.face_starts[1:-1]))

    @property
    def front_up(self) -> Bools:
        """(F,) whether each face has the paper's front towards +z."""
        return self._solver.reflection.front_up

    @cached_property
    def orders(self) -> Ints:
        """(overlaps, 2) the upper and the lower face of each pair that overlaps. Empty unless foldable."""
        return self._solver.orders(self._outcome.literals)

    @cached_property
    def _cells(self) -> Cells:
        """The regions that the folded edges enclose, and the stack of faces over each."""
        solver = self._solver
        polygons, points = regions_of(solver.reflection)
        starts, faces = solver.stacks(self._outcome, points, lambda: None)
        return cells_of(polygons, points, starts, faces, solver.tolerance * self.design.pattern.size)

    def stack_at(self, x: float, y: float) -> tuple[int, ...]:
        """The faces over a point of the folded model, from the bottom up."""
        self._require_order()
        return tuple(self._solver.stacks(self._outcome, np.array([[x, y]], float), lambda: None)[1].tolist())

    def assigned(self) -> Design:
        """The design with each free hinge as the mountain or valley that it is in this state.

        The last step that folds such a crease folds it that way too.
        """
        self._require_order()
        pattern = self.design.pattern
        free = np.flatnonzero(folds(pattern) & (pattern.assignments == "U"))
        if not len(free):
            return self.design
        faces = pattern.edge_faces[free]
        valleys = (find_pairs(self.orders, faces) < 0) == self.front_up[faces[:, 0]]
        letters, angles = pattern.assignments.copy(), pattern.angles.copy()
        letters[free], angles[free] = np.where(valleys, "V", "M"), np.where(valleys, math.pi, -math.pi)
        return self.design._refolded(replace(pattern, assignments=letters, angles=angles))[0]

    def in_state(self, state: int, *, progress: Callable[[float], None] | None = None) -> FlatModel:
        """The same model in another state, from 1 to `states`. They must have been counted."""
        check_state_number(state)
        self._require_order()
        if state == self.state:
            return self
        if (states := self._all_states) is None:
            raise InputError("state: the states have not been counted; call layers with count=True")
        if state > states.count:
            raise InputError(
                f"state: there is no state {Decimal(int(state)):,}; the last is {Decimal(states.count):,}"
            )
        outcome = self._solver.state(states, int(state) - 1, lambda: progress(1.0) if progress else None)
        return replace(self, state=int(state), _outcome=outcome)

    def save(self, *paths: str | os.PathLike[str], side: Side = "all", view: View | None = None) -> None:
        """Writes .fold, .svg or .png files. If one can't be written, none is.

        A picture shows the "front", the "back", an "xray", or "all" three, in the size and colours of `view`.
        """
        from creaselab.flat.files import flat_writer_for

        writers = {Path(path): flat_writer_for(Path(path)) for path in paths}
        write_files({path: write(self, side, view) for path, write in writers.items()})

    def _repr_png_(self) -> bytes:
        """A picture, for Jupyter."""
        from creaselab.flat.files import FLAT_WRITERS

        return FLAT_WRITERS[".png"](self, "all", None)

    def _require_order(self) -> None:
        if not self.foldable:
            cause = self.conflict.message if self.conflict else "The search reached its time limit."
            raise InputError(f"the layers have no order. {cause}")


def check_state_number(state: object) -> None:
    if not isinstance(state, Integral) or int(state) < 1:
        raise InputError(f"state: must be a whole number from 1 up, not {state!r}")
