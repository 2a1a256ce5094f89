"""Whether a design folds flat, and in which order its layers lie."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from numbers import Real

import numpy as np

from creaselab.design import Design
from creaselab.flat.conflicts import misfit
from creaselab.flat.model import FlatModel, check_state_number
from creaselab.flat.reflection import reflect
from creaselab.flat.solver import NO_PAIRS, LayerSolver, Outcome, Poll, loosest_tolerance
from creaselab.formats.patterns import as_design
from creaselab_mesh.arrays import Ints
from creaselab_mesh.errors import InputError

DEFAULT_TIME_LIMIT = 60.0
# What `progress` is told during each stage. How long a search will take can't be known.
SETTING_UP, SEARCHING, AFTER_THE_VERDICT = 0.1, 0.4, 0.7


def layers(
    design: Design | str | os.PathLike[str],
    *,
    count: bool = False,
    state: int = 1,
    mend: bool = False,
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: Callable[[float], None] | None = None,
) -> FlatModel:
    """Folds every mountain, valley and free hinge flat, and finds an order for the layers.

    `count` also counts the states, as does asking for any `state` but the first. Searching and counting stop
    after `time_limit` seconds. `progress` is told roughly what share is done, and may raise an exception to
    cancel. `mend` first flips creases until it folds flat, if that is enough: the model then has the mended
    `design`, and lists the creases as `flipped`.
    """
    check_state_number(state)
    if not isinstance(time_limit, Real) or not time_limit >= 0:
        raise InputError(f"time-limit: must be 0 or more seconds, not {time_limit!r}")
    design = as_design(design, "layers")
    started = time.perf_counter()
    flipped: tuple[int, ...] = ()
    if mend:
        from creaselab.flat import mending

        # What can't be mended has a conflict, which is told as usual.
        with suppress(mending.CannotMendError):
            mended = mending.mend(design, time_limit=time_limit, progress=progress)
            design, flipped = mended.design, tuple(mended.flipped.tolist())
    model = fold_flat(design, count=count or state > 1, time_limit=time_limit, progress=progress)
    if model.states:
        model = model.in_state(state, progress=progress)
    return replace(model, flipped=flipped, solve_seconds=time.perf_counter() - started)


def fold_flat(
    design: Design,
    *,
    fixed: Ints = NO_PAIRS,
    anchor: int | None = None,
    count: bool = False,
    explain: bool = True,
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: Callable[[float], None] | None = None,
) -> FlatModel:
    """The first state in which each of `fixed` (n, 2) has its first face above its second, if they overlap.

    The face `anchor` (by default the largest) stays where it is, with its front up; "above" is towards +z.
    Without `explain`, layers that collide are not traced back to their creases.
    """
    started = time.perf_counter()

    def poll_at(share: float) -> Poll:
        # Even an empty function lets Python notice Ctrl-C.
        return lambda: progress(share) if progress else None

    def time_left() -> float:
        return time_limit - (time.perf_counter() - started)

    poll_at(0.0)()
    reflection = reflect(design.pattern, anchor)
    conflict, states = misfit(reflection), None
    solver = LayerSolver(reflection, fixed, poll_at(SETTING_UP))
    if conflict:
        outcome = Outcome(False, np.empty(0, np.int32), 0)
    else:
        outcome = solver.solve(time_left(), poll_at(SEARCHING))
        loosest = loosest_tolerance(reflection.gaps.max())
        if outcome.foldable is False and solver.tolerance < loosest:
            # A looser tolerance only drops rules. A conflict that it clears may be the work of rounding.
            solver = LayerSolver(reflection, fixed, poll_at(SEARCHING), loosest)
            outcome = solver.solve(time_left(), poll_at(SEARCHING))
        if outcome.foldable is False and explain:
            conflict = solver.conflict(time_left(), poll_at(AFTER_THE_VERDICT))
        elif outcome.foldable and count:
            states = solver.states(outcome, time_left(), poll_at(AFTER_THE_VERDICT))
    poll_at(1.0)()
    return FlatModel(
        design=design,
        foldable=outcome.foldable,
        state=1 if outcome.foldable else None,
        states=states.count if states else 0 if count and conflict else None,
        conflict=conflict,
        solve_seconds=time.perf_counter() - started,
        _solver=solver,
        _outcome=outcome,
        _all_states=states,
    )
