"""Folding forward from the flat sheet, along a path on which paper never passes through paper."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.contact.barrier import Contact
from creaselab_lattice.contact.room import TOUCHING, crowded, place_of
from creaselab_lattice.contact.sheets import paper_contact, parted
from creaselab_lattice.folding.by_equilibrium import (
    CURVED_FIRMNESSES,
    GAVE_UP,
    ROUGH,
    STAGE,
    STAGE_ITERATIONS,
    Tally,
    carried_over,
)
from creaselab_lattice.folding.sheet import Frame, Progress, Sheet
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.measure import triangle_strains
from creaselab_lattice.solvers.guarded import GuardedEquilibrium
from creaselab_mesh.arrays import Ints

STRIDE, STRIDE_ITERATIONS = 0.2, 3
LEADING_FIRMNESS = 1.0
OPEN = 0.9 * math.pi
"""The soft sheet is led only until a crease is this far folded. Layers that meet are stiff by then."""
LEADING, AT_REST = 0.1, 2e-3
"""Tolerances for the soft sheet and for a frame."""
FINAL_ITERATIONS = 150
TYPICAL_ITERATIONS = 60
BRACING, MOST_BRACINGS = 10.0, 3
"""How much, and how often, the barrier is made firmer where layers coincide."""
TEARING = 0.02
"""A strain that paper does not survive. A material whose strain limit is higher may use that."""


class ContactFolder:
    def __init__(self, device: Device, sheet: Sheet, progress: Progress | None = None) -> None:
        self._sheet, self._tally = sheet, Tally(progress, expected=TYPICAL_ITERATIONS)
        self.contact: Contact = paper_contact(sheet)
        self._solver = GuardedEquilibrium(device, sheet.lattice, self.contact, self._tally.count)
        # A soft face crumples, and a long arm across it then says nothing about its crease.
        self._leading = sheet if sheet.arm == "triangle" else replace(sheet, arm="triangle").on(sheet.mesh)
        self._leader = GuardedEquilibrium(
            device, self._leading.lattice, paper_contact(sheet, friction=0.0), self._tally.count
        )

    def frames(self, fractions: Sequence[float]) -> list[Frame]:
        """A stiff frame at rest for each fraction. They grow from 0, all with one sign."""
        self._tally.expected += TYPICAL_ITERATIONS * (len(fractions) - 1) // 6
        sheet, frames = self._leading, list[Frame]()
        widest = OPEN / float(np.abs(sheet.lattice.target_angles).max(initial=OPEN))
        start = replace(State.at_rest(sheet.lattice), positions=parted(sheet))
        soft = Frame(sheet, start, 0.0, CURVED_FIRMNESSES[0] if sheet.mesh.curved else LEADING_FIRMNESS, 0)
        for fraction in fractions:
            if not frames or abs(frames[-1].fraction) < widest:
                soft = self._lead(soft, float(np.clip(fraction, -widest, widest)))
                frame = self._stiffened(carried_over(soft, self._sheet), ROUGH)
            frame = self._uncrushed(self.settled(replace(frame, fraction=fraction)))
            frames.append(untorn(frame))
        return frames

    def settled(self, frame: Frame) -> Frame:
        """At rest at its fraction, and within the material's strain. The frame must be free of crossings."""
        while True:
            drive = Drive(frame.fraction, frame.firmness)
            state, _, converged = self._solver.relax(frame.state, drive, AT_REST, FINAL_ITERATIONS)
            frame = replace(frame, state=state, iterations=self._tally.done)
            if not self._sheet.firmer(state.positions, frame.firmness):
                return replace(frame, trouble="" if converged else GAVE_UP)
            frame = self._stiffened(frame, STAGE)
            if not converged:
                return replace(frame, trouble=GAVE_UP)

    def _uncrushed(self, frame: Frame) -> Frame:
        """A jam levers layers together far harder than a fold does, so the barrier is braced to bear it."""
        if frame.trouble or not len(crushed := self._coinciding(frame)):
            return frame
        braced, force = frame, self.contact.force
        for _ in range(MOST_BRACINGS):
            self.contact.force *= BRACING
            braced = self.settled(braced)
            if not len(self._coinciding(braced)):
                return braced
        # Bracing that does not help only strains the paper.
        self.contact.force = force
        trouble = f"the layers are crushed together at {place_of(self._sheet.mesh, crushed[0])}"
        return replace(frame, iterations=self._tally.done, trouble=trouble)

    def _coinciding(self, frame: Frame) -> Ints:
        mesh, positions = self._sheet.mesh, frame.state.positions
        if not len(self.contact.touches(positions).gaps):
            return np.empty(0, np.intp)
        # On a vast sheet, the whole thickness may be less than that share.
        return crowded(mesh, positions, min(TOUCHING * mesh.diagonal, self._sheet.material.thickness / 10))

    def _stiffened(self, frame: Frame, tolerance: float) -> Frame:
        while firmness := self._sheet.firmer(frame.state.positions, frame.firmness):
            drive = Drive(frame.fraction, firmness)
            state = self._solver.relax(frame.state, drive, tolerance, STAGE_ITERATIONS).state
            frame = replace(frame, state=state, firmness=firmness)
        return frame

    def _lead(self, frame: Frame, fraction: float) -> Frame:
        state, strides = frame.state, math.ceil(abs(fraction - frame.fraction) / STRIDE)
        for left in reversed(range(strides)):
            drive = Drive(fraction + (frame.fraction - fraction) * left / strides, frame.firmness)
            iterations = STRIDE_ITERATIONS if left else STAGE_ITERATIONS
            state = self._leader.relax(state, drive, LEADING, iterations).state
        return replace(frame, state=state, fraction=fraction)


def untorn(frame: Frame) -> Frame:
    """Even the whole modulus gives way in a sliver that a jam bears on."""
    mesh = frame.sheet.mesh
    strains = triangle_strains(mesh, frame.state.positions)
    if frame.trouble or strains.max() <= max(TEARING, frame.sheet.material.strain_limit):
        return frame
    place = place_of(mesh, int(strains.argmax()))
    return replace(frame, trouble=f"the paper would have to stretch by {strains.max():.1%} at {place}")
