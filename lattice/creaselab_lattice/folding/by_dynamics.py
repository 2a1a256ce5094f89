"""Folding by letting the paper move."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.engine.motion import Integrator
from creaselab_lattice.folding.sheet import Frame, Progress, Sheet
from creaselab_lattice.lattice import TRUE_BENDING, Drive, State
from creaselab_lattice.solvers.dynamics import Dynamics

MOVING_FIRMNESS = {"triangle": 3.0, "face": TRUE_BENDING}
"""While the targets move, for each kind of arm. An explicit step shortens as the square root of it, but an
arm across a face needs that face to keep its shape."""
FOLDING_TIME = 10.0
"""For a whole fold, in radians of a body's slow swing."""
MOST_MOVING_STEPS, MOST_SETTLING_STEPS = 200_000, 400_000
STAGE, FINAL = 1e-2, 1e-4
"""Tolerances for each stiffening, and for the result."""
TYPICAL_SETTLING_STEPS = 10_000


def dynamic_frames(
    device: Device,
    sheets: Sequence[Sheet],
    fractions: Sequence[Sequence[float]],
    integrator: Integrator = "verlet",
    progress: Progress | None = None,
) -> Iterator[list[Frame]]:
    """Each sheet's frame at each row of `fractions`: caught in motion, except the last, which is at rest."""
    lattices = [sheet.lattice for sheet in sheets]
    flat = [State.at_rest(lattice) for lattice in lattices]
    firmness = max(MOVING_FIRMNESS[sheet.arm] for sheet in sheets)
    dynamics = Dynamics(device, lattices, flat, Drive(0.0, firmness), integrator)
    end = FOLDING_TIME * np.abs(fractions[-1]) / dynamics.slow_rates
    for number, row in enumerate(fractions, 1):
        until = FOLDING_TIME * np.abs(row) / dynamics.slow_rates
        while not dynamics.advance(until, row).all() and dynamics.steps.max() < MOST_MOVING_STEPS:
            if progress:
                progress(float(dynamics.times.sum() / end.sum()) / 2)
        if number < len(fractions):
            yield [
                frame_of(dynamics, body, sheet, Drive(fraction, firmness))
                for body, (sheet, fraction) in enumerate(zip(sheets, row, strict=True))
            ]
    yield settle(dynamics, sheets, [Drive(fraction, firmness) for fraction in fractions[-1]], progress)


def settle(
    dynamics: Dynamics, sheets: Sequence[Sheet], drives: list[Drive], progress: Progress | None
) -> list[Frame]:
    """Stiffens each sheet whenever it comes to rest, until it is firm enough."""
    for body, drive in enumerate(drives):
        dynamics.start_settling(body, drive)
    first_steps, active, troubles = dynamics.steps.copy(), np.ones(len(sheets), bool), [""] * len(sheets)
    tolerances = [STAGE] * len(sheets)
    while active.any():
        dynamics.settle(active)
        spent = dynamics.steps - first_steps
        for body in np.flatnonzero(active).tolist():
            if not dynamics.at_rest(body, tolerances[body]):
                continue
            if firmness := sheets[body].firmer(dynamics.positions(body), drives[body].firmness):
                drives[body], tolerances[body] = Drive(drives[body].fraction, firmness), STAGE
                dynamics.start_settling(body, drives[body])
            else:
                active[body], tolerances[body] = tolerances[body] != FINAL, FINAL
        for body in np.flatnonzero(active & (dynamics.blown_up | (spent >= MOST_SETTLING_STEPS))).tolist():
            active[body], troubles[body] = (
                False,
                f"the paper was still moving after {dynamics.steps[body]:,} steps",
            )
        if progress:
            progress(1 - float(np.exp(-spent.max() / TYPICAL_SETTLING_STEPS)) / 2)
    return [
        frame_of(dynamics, body, sheets[body], drives[body], troubles[body]) for body in range(len(sheets))
    ]


def frame_of(dynamics: Dynamics, body: int, sheet: Sheet, drive: Drive, trouble: str = "") -> Frame:
    state = dynamics.state(body)
    if dynamics.blown_up[body]:
        state, trouble = (
            State.at_rest(sheet.lattice),
            "the motion became unstable; try the equilibrium solver",
        )
    return Frame(sheet, state, drive.fraction, drive.firmness, int(dynamics.steps[body]), trouble)
