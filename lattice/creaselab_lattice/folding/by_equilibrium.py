"""Folding through shapes of least energy.

Paper that is stiff from the start ends on worse branches, so a soft sheet is led to the targets first.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.folding.sheet import Frame, Progress, Sheet
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.solvers.equilibrium import Equilibrium
from creaselab_mesh.pattern import find_pairs

STRIDE, STRIDE_ITERATIONS = 0.25, 2
"""The soft sheet is led in strides of this fraction, with few iterations at each."""
ROUGH, STAGE, FINAL = 1e-2, 1e-3, 2e-5
"""Tolerances for the soft shape, for each stiffening, and for the result."""
STAGE_ITERATIONS, FINAL_ITERATIONS = 8, 400
LARGE_SHEET, LARGE_STAGE = 8000, 0.2
"""From this many vertices, where an iteration is costly, each stiffening only has this tolerance. The next
undoes any polish, and the result keeps its own."""
SOFT_FIRMNESSES = (1.0, 0.3, 3.0)
"""Tried in turn, while a crease ends over half a turn from its target, since a vertex popped inside out."""
CURVED_FIRMNESSES = (30.0, 100.0)
"""The same for curved creases. They fold only as far as their faces bend, and crumple a softer sheet."""
SNAP_RATIO, SNAP_SIZE = 3.0, 0.25
"""Stiff frames snap if one moves this many times as far as its soft shape, and this share of the radius."""
TYPICAL_ITERATIONS = 30
GAVE_UP = "the solver found no shape at rest before its iterations ran out"


@dataclass
class Tally:
    """Counts iterations. It is not part of the folder, so that no cycle keeps a solver's memory."""

    progress: Progress | None
    done: int = 0
    expected: int = TYPICAL_ITERATIONS

    def count(self) -> None:
        self.done += 1
        if self.progress:
            self.progress(1 - math.exp(-self.done / self.expected))


class EquilibriumFolder:
    def __init__(self, device: Device, sheet: Sheet, progress: Progress | None = None) -> None:
        self._sheet, self._tally = sheet, Tally(progress)
        self.solver = Equilibrium(device, sheet.lattice, self._tally.count)
        # A soft face crumples, and a long arm across it then says nothing about its crease.
        self._leading = (
            sheet
            if sheet.arm == "triangle"
            else Sheet.of(sheet.mesh, sheet.material, seams=sheet.seams).holding(sheet.holds)
        )
        self._leader = (
            self.solver
            if self._leading is sheet
            else Equilibrium(device, self._leading.lattice, self._tally.count)
        )

    def frames(self, fractions: Sequence[float]) -> list[Frame]:
        """A frame at rest for each fraction.

        Stiff paper snaps from branch to branch on the way to a complex model. Where it would, all frames
        but the last are those of the soft sheet, which moves smoothly but stretches.
        """
        self._tally.expected += TYPICAL_ITERATIONS * (len(fractions) - 1) // 3
        soft = self.fold_softly(fractions)
        stiff = [self.stiffen(soft[-1])]
        for earlier, later in zip(soft[-2::-1], soft[:0:-1], strict=True):
            stiff.append(self.stiffen(earlier))
            allowed = max(SNAP_RATIO * distance(earlier, later), SNAP_SIZE * self._sheet.lattice.radius)
            if stiff[-1].trouble or distance(*stiff[-2:]) > allowed:
                return [*soft[:-1], stiff[0]]
        return stiff[::-1]

    def fold_softly(self, fractions: Sequence[float]) -> list[Frame]:
        paths: list[tuple[int, list[Frame]]] = []
        for firmness in CURVED_FIRMNESSES if self._sheet.mesh.curved else SOFT_FIRMNESSES:
            path = [Frame(self._leading, State.at_rest(self._leading.lattice), 0.0, firmness, 0)]
            for fraction in fractions:
                path.append(self._lead(path[-1], fraction))
            paths.append((popped_creases(path[-1]), path[1:]))
            if not paths[-1][0]:
                break
        return [carried_over(frame, self._sheet) for frame in min(paths, key=lambda each: each[0])[1]]

    def stiffen(self, frame: Frame) -> Frame:
        *_, last = self.stiffening(frame)
        return last

    def stiffening(self, frame: Frame) -> Iterator[Frame]:
        """A frame for each stage, of which the last is at rest."""
        state, drive, final = frame.state, Drive(frame.fraction, frame.firmness), False
        mesh = self._sheet.mesh
        stage = LARGE_STAGE if len(mesh.points) >= LARGE_SHEET and not mesh.curved else STAGE
        while (firmness := self._sheet.firmer(state.positions, drive.firmness)) or not final:
            drive, final = Drive(drive.fraction, firmness or drive.firmness), not firmness
            effort = (FINAL, FINAL_ITERATIONS) if final else (stage, STAGE_ITERATIONS)
            state, _, converged = self.solver.relax(state, drive, *effort)
            trouble = "" if converged or not final else GAVE_UP
            yield Frame(self._sheet, state, drive.fraction, drive.firmness, self._tally.done, trouble)

    def _lead(self, frame: Frame, fraction: float) -> Frame:
        state, strides = frame.state, math.ceil(abs(fraction - frame.fraction) / STRIDE)
        for left in reversed(range(strides)):
            drive = Drive(fraction + (frame.fraction - fraction) * left / strides, frame.firmness)
            state = self._leader.relax(
                state, drive, ROUGH, STRIDE_ITERATIONS if left else STAGE_ITERATIONS
            ).state
        return Frame(frame.sheet, state, fraction, frame.firmness, self._tally.done)


def distance(a: Frame, b: Frame) -> float:
    return float(np.linalg.norm(a.state.positions - b.state.positions, axis=1).max())


def popped_creases(frame: Frame) -> int:
    """How many are over half a turn from their targets."""
    targets = frame.fraction * frame.sheet.lattice.target_angles
    return int(np.count_nonzero((np.abs(frame.state.angles - targets) > np.pi) & (targets != 0)))


def carried_over(frame: Frame, sheet: Sheet) -> Frame:
    """The same shape on another lattice of the same mesh, which may list its hinges in another order."""
    if frame.sheet is sheet:
        return frame
    same = find_pairs(frame.sheet.lattice.hinge_ends, sheet.lattice.hinge_ends)
    return replace(frame, sheet=sheet, state=replace(frame.state, angles=frame.state.angles[same]))
