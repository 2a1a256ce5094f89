"""Poses folded paper. The rig adds terms to the sheet's own lattice, so it bends and does not stretch."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.contact.sheets import paper_contact
from creaselab_lattice.folding.by_equilibrium import (
    FINAL,
    FINAL_ITERATIONS,
    GAVE_UP,
    STAGE,
    STAGE_ITERATIONS,
    Tally,
)
from creaselab_lattice.folding.sheet import Frame, Progress
from creaselab_lattice.folding.with_contact import AT_REST
from creaselab_lattice.lattice import Drive, Lattice
from creaselab_lattice.skin.flaps import bind
from creaselab_lattice.skin.quaternions import turned
from creaselab_lattice.skin.rig import Rig
from creaselab_lattice.skin.settings import DEFAULT_FLEX, DEFAULT_TORQUE, Settings
from creaselab_lattice.skin.skeleton import Skeleton
from creaselab_lattice.skin.springs import Springs
from creaselab_lattice.solvers.guarded import equilibrium_for
from creaselab_lattice.terms.gauges import gauges
from creaselab_mesh.arrays import Floats

GRIP = 100.0
"""The rig's springs, in the lattice's own stiffness: enough to curl a face, too little to stretch it."""
MOST_HOLD = 300.0
"""A flex of 0 holds paper firmly and not outright, since plain skinning stretches it."""
TIE = 30.0
"""Between layers that lie on each other, in the rig's unit of stiffness."""
STRIDE = 15.0
"""Degrees that a bone turns between solves, on the way to a pose."""
FRAME_ITERATIONS, TYPICAL_ITERATIONS = 2, 100


class PaperPoser:
    """An always-on solver: set a pose, run a frame's iterations, read the positions."""

    def __init__(
        self, device: Device, folded: Frame, rig: Rig, progress: Progress | None = None, contact: bool = False
    ) -> None:
        """The paper begins as `folded`, whatever the rig's turns are. For `contact`, that must not cross."""
        self._guard = paper_contact(folded.sheet) if contact else None
        self._device, self._folded, self.frame = device, folded, folded
        self._tally = Tally(progress, folded.iterations, folded.iterations + TYPICAL_ITERATIONS)
        self._bind(rig)

    def set_pose(self, rig: Rig, share: float = 1.0) -> None:
        """Aims at `share` of the rig's turns. If more than those has changed, weights are found anew."""
        if unturned(rig) != self._rig:
            self._bind(rig)
        self._turn(share * turns_of(rig))

    def advance(self, iterations: int = FRAME_ITERATIONS) -> bool:
        """Whether the paper is at rest, and within its strain limit."""
        if not self._relax(STAGE, iterations):
            return False
        return not self._stiffen()

    def positions(self) -> Floats:
        """(N, 3) m."""
        return self.frame.state.positions

    def skinned(self) -> Floats:
        """(N, 3) m, by plain skinning."""
        return self.binding.skin.skinned(self._pose)

    def striding(self, rig: Rig, share: float = 1.0, iterations: int = STAGE_ITERATIONS) -> Iterator[Frame]:
        """Sets a pose by degrees, so that the paper keeps up, with at most `iterations` after each stride."""
        start, goal = self._turns, share * turns_of(rig)
        if unturned(rig) != self._rig:
            self._bind(rig)
        strides = np.linalg.norm(goal - start, axis=1).max() / STRIDE if start.shape == goal.shape else 0
        for turns in np.linspace(start, goal, math.ceil(strides) + 1)[1:] if strides else [goal]:
            self._turn(turns)
            if strides:
                self._relax(STAGE, iterations)
                yield self.frame

    def restart(self) -> None:
        """Back to the folded paper, and to its firmness."""
        self.frame = self._folded
        self._turn(0 * self._turns)

    def reach(self, rig: Rig, share: float = 1.0, most_iterations: int = FINAL_ITERATIONS) -> Frame:
        """Leads the paper to a pose in strides, and brings it to rest there."""
        for _ in self.striding(rig, share, min(STAGE_ITERATIONS, most_iterations)):
            self._stiffen()
        tolerance = AT_REST if self._guard else FINAL
        converged = self._relax(tolerance, most_iterations)
        while self._stiffen():
            converged = self._relax(tolerance, most_iterations)
        return replace(self.frame, trouble=self._folded.trouble or ("" if converged else GAVE_UP))

    def plainly(self, rig: Rig, share: float = 1.0) -> Frame:
        """The pose by plain skinning, which stretches the paper."""
        self.set_pose(rig, share)
        return replace(self._folded, state=replace(self._folded.state, positions=self.skinned()))

    def _bind(self, rig: Rig) -> None:
        sheet, self._rig = self._folded.sheet, unturned(rig)
        self.binding = bind(sheet.mesh, self._folded.state.positions, rig)
        self.skeleton = Skeleton(self.binding.skin, self.binding.axes)
        settings = Settings(
            (DEFAULT_FLEX, *(bone.flex for bone in rig.bones)),
            (DEFAULT_TORQUE, *(bone.torque for bone in rig.bones)),
            rig.rest_angle,
        )
        scale = GRIP * sheet.lattice.stiffness
        self._springs = Springs(self.binding.skin, settings, scale=scale, edges=False, most_hold=MOST_HOLD)
        self._turns = 0 * turns_of(rig)
        self._pose = self.skeleton.at_rest
        self._solver = equilibrium_for(self._device, self.lattice(), self._guard, self._tally.count)

    def _turn(self, turns: Floats) -> None:
        self._turns, self._pose = turns, self.skeleton.posed(turns)
        self._solver.rewrite(self.lattice())

    def lattice(self) -> Lattice:
        """The paper's terms, and the rig's for the pose that is set."""
        springs, (corners, weights, normals) = self._springs, self.binding.contacts
        placed, paper = springs.placed(self._pose, centred=False), self._folded.sheet.lattice
        gaps = np.einsum("nc,nck,nk->n", weights, springs.skin.points[corners], normals)
        directions = turned(placed.rotations[corners[:, 0]], normals)
        ties = gauges(corners, weights, directions, gaps, TIE * springs.unit_stiffness[corners[:, 0]])
        rig = springs.vector_term(placed, placed.rest.lengths), springs.pair_term(placed), ties
        return replace(paper, terms=(*paper.terms, *rig))

    def _relax(self, tolerance: float, iterations: int) -> bool:
        frame = self.frame
        state, _, converged = self._solver.relax(
            frame.state, Drive(frame.fraction, frame.firmness), tolerance, iterations
        )
        self.frame = replace(frame, state=state, iterations=self._tally.done)
        return converged

    def _stiffen(self) -> bool:
        firmness = self.frame.sheet.firmer(self.positions(), self.frame.firmness)
        self.frame = replace(self.frame, firmness=firmness or self.frame.firmness)
        return firmness is not None


def turns_of(rig: Rig) -> Floats:
    """(1 + bones, 3) degrees. The first row is for the rest of the model, which keeps still."""
    return np.array([(0.0, 0.0, 0.0), *((bone.bend, bone.twist, bone.swing) for bone in rig.bones)])


def unturned(rig: Rig) -> Rig:
    return replace(rig, bones=tuple(replace(bone, bend=0, twist=0, swing=0) for bone in rig.bones))
