"""Flips creases until a pattern folds flat."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from creaselab.design import Design
from creaselab.flat.conflicts import ANGLE_RULES, vertex_faults
from creaselab.flat.layering import DEFAULT_TIME_LIMIT, fold_flat
from creaselab.flat.model import FlatModel
from creaselab_mesh.arrays import Bools, Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.wording import counted


class CannotMendError(InputError):
    """No choice of mountains and valleys was found that folds flat."""


class Mended(NamedTuple):
    design: Design
    flipped: Ints
    """Rows of the pattern's edges, which keep their numbers."""

    @property
    def message(self) -> str:
        if not len(self.flipped):
            return "It folds flat already, so nothing was flipped."
        return f"Flipped {counted(len(self.flipped), 'crease')}, and now it folds flat."


def mend(
    design: Design, *, time_limit: float = DEFAULT_TIME_LIMIT, progress: Callable[[float], None] | None = None
) -> Mended:
    """No part of the flips would be enough, though another, smaller set may be.

    Creases that are in a conflict are freed until there is an order. Then each that the solver has turned
    is put back, if an order remains. `time_limit` is for each search.
    """
    pattern = design.pattern
    driven = np.isin(pattern.assignments, ["M", "V"])

    def folded(free: Bools, explain: bool) -> FlatModel:
        letters, angles = np.where(free, "U", pattern.assignments), np.where(free, 0.0, pattern.angles)
        freed = Design(replace(pattern, assignments=letters, angles=angles))
        return fold_flat(freed, explain=explain, time_limit=time_limit, progress=progress)

    def turned_in(model: FlatModel) -> Bools:
        return np.asarray(driven & (model.assigned().pattern.assignments != pattern.assignments))

    faulty = [fault.vertex for fault in vertex_faults(pattern) if fault.rule not in ANGLE_RULES]
    free = driven & np.isin(pattern.edges, faulty).any(axis=1)
    while not (model := folded(free, explain=True)).foldable:
        if not model.conflict:
            raise CannotMendError(f"the search for a way to mend it was stopped after {time_limit:g} s")
        more = np.isin(np.arange(len(free)), model.conflict.creases) & driven & ~free
        if not more.any():
            raise CannotMendError(f"flipping creases can't mend it. {model.conflict.message}")
        free = free | more
    flipped = turned_in(model)
    for crease in np.flatnonzero(flipped).tolist():
        others = flipped & (np.arange(len(flipped)) != crease)
        if flipped[crease] and (model := folded(others, explain=False)).foldable:
            flipped = turned_in(model)
    if not flipped.any():
        return Mended(design, np.flatnonzero(flipped))
    letters = np.where(flipped, np.where(pattern.assignments == "M", "V", "M"), pattern.assignments)
    mended = replace(pattern, assignments=letters, angles=np.where(flipped, -pattern.angles, pattern.angles))
    return Mended(design._refolded(mended)[0], np.flatnonzero(flipped))
