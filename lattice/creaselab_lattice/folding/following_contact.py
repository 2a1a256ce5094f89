"""Folding that follows a person's hand, and never lets paper pass through paper."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.contact.sheets import paper_contact, parted
from creaselab_lattice.folding.by_equilibrium import CURVED_FIRMNESSES, GAVE_UP, STAGE_ITERATIONS
from creaselab_lattice.folding.following import FOLLOWING_FIRMNESS, STRIDE, STRIDE_ITERATIONS
from creaselab_lattice.folding.sheet import Frame, Sheet
from creaselab_lattice.folding.with_contact import AT_REST, FINAL_ITERATIONS, OPEN
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.solvers.guarded import GuardedEquilibrium


class ContactFollower:
    """Its frames must begin free of crossings, and stay so."""

    def __init__(self, device: Device, sheet: Sheet, checkpoint: Callable[[], None]) -> None:
        """`checkpoint` is called at each iteration, and may raise an exception to cancel."""
        self._sheet = sheet
        self._solver = GuardedEquilibrium(device, sheet.lattice, paper_contact(sheet), checkpoint)
        self._widest = OPEN / float(np.abs(sheet.lattice.target_angles).max(initial=OPEN))

    def move_hand(self, sheet: Sheet) -> None:
        """For a sheet that differs only in where the hand pulls its point to."""
        self._sheet = sheet
        self._solver.rewrite(sheet.lattice)

    def move(self, frame: Frame, fraction: float, soft: bool) -> Iterator[Frame]:
        """The last is near its resting shape. Even `soft` paper stiffens before its layers meet."""
        start, strides = frame.fraction, math.ceil(abs(fraction - frame.fraction) / STRIDE)
        for left in [*reversed(range(strides)), *[0] * (STAGE_ITERATIONS // STRIDE_ITERATIONS)]:
            now = fraction + (start - fraction) * left / max(strides, 1)
            if soft and strides and abs(now) <= self._widest:
                firmness = softest(self._sheet)
            else:
                firmness = self._sheet.firmer(frame.state.positions, frame.firmness) or frame.firmness
            frame, converged = self._relaxed(frame, Drive(now, firmness), STRIDE_ITERATIONS)
            yield frame
            if converged and not left:
                return

    def settle(self, frame: Frame) -> Iterator[Frame]:
        """Ever stiffer frames, of which the last is at rest or says that it is not."""
        for _ in range(FINAL_ITERATIONS // STAGE_ITERATIONS):
            firmness = self._sheet.firmer(frame.state.positions, frame.firmness) or frame.firmness
            frame, converged = self._relaxed(frame, Drive(frame.fraction, firmness), STAGE_ITERATIONS)
            yield frame
            if converged and not self._sheet.firmer(frame.state.positions, firmness):
                return
        yield replace(frame, trouble=GAVE_UP)

    def _relaxed(self, frame: Frame, drive: Drive, iterations: int) -> tuple[Frame, bool]:
        state, _, converged = self._solver.relax(frame.state, drive, AT_REST, iterations)
        return Frame(self._sheet, state, drive.fraction, drive.firmness, 0), converged


def softest(sheet: Sheet) -> float:
    return CURVED_FIRMNESSES[0] if sheet.mesh.curved else FOLLOWING_FIRMNESS


def parted_frame(sheet: Sheet) -> Frame:
    """The flat sheet, with no gap of zero."""
    return Frame(
        sheet, replace(State.at_rest(sheet.lattice), positions=parted(sheet)), 0.0, softest(sheet), 0
    )
