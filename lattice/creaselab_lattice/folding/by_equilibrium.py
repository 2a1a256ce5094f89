"""Folding through shapes of least energy."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.folding.sheet import Frame, Progress, Sheet
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.solvers.equilibrium import Equilibrium, Relaxed

STRIDE, STRIDE_ITERATIONS = 0.25, 2
"""The soft sheet is led towards its targets in strides of this fraction, with few iterations at each."""
ROUGH, STAGE, FINAL = 1e-2, 1e-3, 2e-5
"""Tolerances for the soft shape, for each stiffening, and for the result."""
STAGE_ITERATIONS, FINAL_ITERATIONS = 8, 300
SOFT_FIRMNESSES = (1.0, 0.3, 3.0)
"""Tried in turn, while a crease ends over half a turn from its target, since a vertex popped inside out."""
TYPICAL_ITERATIONS = 25


class EquilibriumFolder:
    def __init__(self, device: Device, sheet: Sheet, progress: Progress | None = None) -> None:
        self._sheet, self._progress = sheet, progress
        self._solver = Equilibrium(device, sheet.lattice, self._report if progress else None)
        self._frames_done, self._frame_count, self._iterations_before = 0, 1, 0

    def frames(self, fractions: Sequence[float]) -> Iterator[Frame]:
        """The last fraction first, then each earlier one by opening the one after it.

        Paper that is stiff from the start ends on worse branches, and soft paper stretches on the way.
        A stiff model that is opened does neither, and its last frame is the same however many there are.
        """
        self._frame_count = len(fractions)
        frame = self.stiffen(*self.fold_softly(fractions[-1]))
        yield frame
        for fraction in fractions[-2::-1]:
            self._frames_done, self._iterations_before = self._frames_done + 1, self._solver.iterations
            frame = self.move(frame, fraction) if fraction else self._flat(frame.firmness)
            yield frame

    def fold_softly(self, fraction: float) -> tuple[State, Drive]:
        tries: list[tuple[int, State, Drive]] = []
        for firmness in SOFT_FIRMNESSES:
            drive = Drive(fraction, firmness)
            state = self._lead(State.at_rest(self._sheet.lattice), 0.0, drive).state
            tries.append((popped_hinges(self._sheet.lattice, state, fraction), state, drive))
            if not tries[-1][0]:
                break
        return min(tries, key=lambda each: each[0])[1:]

    def move(self, frame: Frame, fraction: float) -> Frame:
        """Goes on from a frame without softening, so that the shape changes little."""
        drive = Drive(fraction, frame.firmness)
        return self.stiffen(self._lead(frame.state, frame.fraction, drive).state, drive)

    def stiffen(self, state: State, drive: Drive) -> Frame:
        final = None
        while (firmness := self._sheet.firmer(state.positions, drive.firmness)) or not final:
            if firmness:
                drive, final = Drive(drive.fraction, firmness), None
                state = self._solver.relax(state, drive, STAGE, STAGE_ITERATIONS).state
            else:
                final = self._solver.relax(state, drive, FINAL, FINAL_ITERATIONS)
                state = final.state
        trouble = "" if final.converged else "the energy was still falling when the iterations ran out"
        return Frame(self._sheet, state, drive.fraction, drive.firmness, self._solver.iterations, trouble)

    def _lead(self, state: State, start: float, drive: Drive) -> Relaxed:
        strides = math.ceil(abs(drive.fraction - start) / STRIDE)
        for stride in range(1, strides):
            on_the_way = Drive(start + (drive.fraction - start) * stride / strides, drive.firmness)
            state = self._solver.relax(state, on_the_way, ROUGH, STRIDE_ITERATIONS).state
        return self._solver.relax(state, drive, ROUGH, STAGE_ITERATIONS)

    def _flat(self, firmness: float) -> Frame:
        return Frame(self._sheet, State.at_rest(self._sheet.lattice), 0.0, firmness, self._solver.iterations)

    def _report(self) -> None:
        assert self._progress
        spent = self._solver.iterations - self._iterations_before
        self._progress((self._frames_done + 1 - math.exp(-spent / TYPICAL_ITERATIONS)) / self._frame_count)


def popped_hinges(lattice: Lattice, state: State, fraction: float) -> int:
    """How many creases are over half a turn from their targets."""
    targets = fraction * lattice.target_angles
    return int(np.count_nonzero((np.abs(state.angles - targets) > np.pi) & (targets != 0)))
