"""Folding that follows a person's hand: from the last state, in small pieces, each of which can be shown."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.folding.adaptive import adapted
from creaselab_lattice.folding.by_dynamics import (
    FOLDING_TIME,
    MOST_MOVING_STEPS,
    MOVING_FIRMNESS,
    Settling,
    frame_of,
)
from creaselab_lattice.folding.by_equilibrium import (
    CURVED_FIRMNESSES,
    ROUGH,
    STAGE_ITERATIONS,
    EquilibriumFolder,
    popped_creases,
)
from creaselab_lattice.folding.curved import fitted_to_curves
from creaselab_lattice.folding.sheet import Frame, Sheet
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.locate import locate
from creaselab_lattice.measure import fold_angles_towards, measure, triangle_strains
from creaselab_lattice.solvers.dynamics import Dynamics
from creaselab_mesh.pattern import find_pairs

FOLLOWING_FIRMNESS = 8.0
STRIDE, STRIDE_ITERATIONS = 0.08, 2
SWING = 1.0
"""The least time that the dynamic solver moves for, in radians of the slow swing, so that a pull shows."""
WORST_CARRIED_STRAIN = 0.9


class EquilibriumFollower:
    def __init__(
        self, device: Device, sheet: Sheet, checkpoint: Callable[[], None], adaptive: bool = False
    ) -> None:
        """`checkpoint` is called at each iteration, and may raise an exception to cancel."""
        self._fit = adapted if adaptive else fitted_to_curves
        self._device, self._sheet, self._progress = device, sheet, lambda _: checkpoint()
        self._firmness = CURVED_FIRMNESSES[0] if sheet.mesh.curved else FOLLOWING_FIRMNESS
        self._folder = EquilibriumFolder(device, sheet, self._progress)

    def move(self, frame: Frame, fraction: float) -> Iterator[Frame]:
        """Soft frames, of which the last is near the fraction's resting shape."""
        state, strides = frame.state, max(1, math.ceil(abs(fraction - frame.fraction) / STRIDE))
        for left in [*reversed(range(strides)), *[0] * STAGE_ITERATIONS]:
            drive = Drive(fraction + (frame.fraction - fraction) * left / strides, self._firmness)
            state, _, converged = self._folder.solver.relax(state, drive, ROUGH, STRIDE_ITERATIONS)
            yield Frame(self._sheet, state, drive.fraction, drive.firmness, 0)
            if converged and not left:
                return

    def settle(self, frame: Frame) -> Iterator[Frame]:
        """Ever stiffer frames, of which the last is at rest.

        An edit or a quick hand can leave creases caught on the wrong side, so then it also tries from flat.
        """
        if wrongness(frame) > (0, 0):
            frame = min(frame, *self._folder.fold_softly([frame.fraction]), key=wrongness)
        # A hand's pull is soon over, and not worth new rulings.
        fraction = 0.0 if self._sheet.holds.hand else frame.fraction
        fitted = self._fit(self._device, self._sheet, fraction, self._progress)
        if fitted is self._sheet:
            yield from self._folder.stiffening(frame)
        else:
            carried = replace(continued_on(fitted, frame), fraction=frame.fraction, firmness=frame.firmness)
            yield from EquilibriumFolder(self._device, fitted, self._progress).stiffening(carried)


class DynamicFollower:
    def __init__(self, device: Device, sheet: Sheet, checkpoint: Callable[[], None]) -> None:
        self._device, self._sheet, self._checkpoint = device, sheet, checkpoint
        self._firmness = MOVING_FIRMNESS[sheet.arm]

    def move(self, frame: Frame, fraction: float) -> Iterator[Frame]:
        dynamics = self._dynamics(frame)
        until = (
            dynamics.times + max(SWING, FOLDING_TIME * abs(fraction - frame.fraction)) / dynamics.slow_rates
        )
        arrived = False
        while not arrived and dynamics.steps[0] < MOST_MOVING_STEPS:
            self._checkpoint()
            arrived = dynamics.advance(until, fraction)[0]
            reached = fraction if arrived else dynamics.fraction(0)
            yield frame_of(dynamics, 0, self._sheet, Drive(reached, self._firmness))

    def settle(self, frame: Frame) -> Iterator[Frame]:
        settling = Settling(self._dynamics(frame), [self._sheet], [Drive(frame.fraction, self._firmness)])
        while not settling.done:
            self._checkpoint()
            settling.burst()
            yield settling.frames()[0]

    def _dynamics(self, frame: Frame) -> Dynamics:
        return Dynamics(
            self._device, [self._sheet.lattice], [frame.state], Drive(frame.fraction, self._firmness)
        )


def wrongness(frame: Frame) -> tuple[int, float]:
    """Creases that are popped, and the share that went the wrong way to the nearest hundredth."""
    share = measure(frame.sheet.mesh, frame.state.positions, 100 * frame.fraction).wrong_way
    return popped_creases(frame), round(share, 2)


def flat_frame(sheet: Sheet) -> Frame:
    return Frame(sheet, State.at_rest(sheet.lattice), 0.0, 1.0, 0)


def continued_on(sheet: Sheet, frame: Frame) -> Frame:
    """The frame's shape on the lattice of an edited pattern; flat if that would crush a triangle."""
    old, new = frame.sheet.mesh, sheet.mesh
    if old is new:
        return replace(frame, sheet=sheet)
    located = locate(old, new.on_pattern(new.points))
    positions = located.interpolate(old, frame.state.positions) * (new.diagonal / old.diagonal)
    if not triangle_strains(new, positions).max() < WORST_CARRIED_STRAIN:
        return flat_frame(sheet)
    angles = fold_angles_towards(new, positions, frame.fraction)[
        find_pairs(new.edges, sheet.lattice.hinge_ends)
    ]
    return Frame(sheet, State(positions, np.zeros_like(positions), angles), frame.fraction, 1.0, 0)
