"""Folding by letting the paper move."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.engine.motion import Integrator
from creaselab_lattice.folding.sheet import Frame, Progress, Sheet
from creaselab_lattice.lattice import TRUE_BENDING, Drive, State
from creaselab_lattice.solvers.dynamics import BURST, Dynamics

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
    settling = Settling(dynamics, sheets, [Drive(fraction, firmness) for fraction in fractions[-1]])
    while not settling.done:
        settling.burst()
        if progress:
            progress(1 - math.exp(-settling.steps / TYPICAL_SETTLING_STEPS) / 2)
    yield settling.frames()


class Settling:
    """Stiffens each sheet whenever it comes to rest, until it is firm enough."""

    def __init__(self, dynamics: Dynamics, sheets: Sequence[Sheet], drives: Sequence[Drive]) -> None:
        self._dynamics, self._sheets, self._drives = dynamics, sheets, list(drives)
        self._active, self._tolerances = np.ones(len(sheets), bool), [STAGE] * len(sheets)
        self.steps = 0
        for body, drive in enumerate(drives):
            dynamics.start_settling(body, drive)

    @property
    def done(self) -> bool:
        return not self._active.any() or self.steps >= MOST_SETTLING_STEPS

    def burst(self) -> None:
        self._dynamics.settle(self._active)
        self.steps += BURST
        self._active &= ~self._dynamics.blown_up
        for body in np.flatnonzero(self._active).tolist():
            if self._dynamics.at_rest(body, self._tolerances[body]):
                self._move_on(body)

    def frames(self) -> list[Frame]:
        still_moving = f"the paper was still moving after {self.steps:,} steps of settling"
        return [
            frame_of(
                self._dynamics,
                body,
                sheet,
                self._drives[body],
                still_moving * bool(self.done and self._active[body]),
            )
            for body, sheet in enumerate(self._sheets)
        ]

    def _move_on(self, body: int) -> None:
        drive = self._drives[body]
        if firmness := self._sheets[body].firmer(self._dynamics.positions(body), drive.firmness):
            self._drives[body], self._tolerances[body] = Drive(drive.fraction, firmness), STAGE
            self._dynamics.start_settling(body, self._drives[body])
        elif self._tolerances[body] == FINAL:
            self._active[body] = False
        else:
            self._tolerances[body] = FINAL


def frame_of(dynamics: Dynamics, body: int, sheet: Sheet, drive: Drive, trouble: str = "") -> Frame:
    state = dynamics.state(body)
    if dynamics.blown_up[body]:
        state, trouble = (
            State.at_rest(sheet.lattice),
            "the motion became unstable; try the equilibrium solver",
        )
    return Frame(sheet, state, drive.fraction, drive.firmness, int(dynamics.steps[body]), trouble)
