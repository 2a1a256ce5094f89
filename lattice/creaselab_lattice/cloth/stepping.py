"""One frame of cloth: remesh, then take implicit steps, halving any that fails.

A step is accepted only if it converges and leaves the sheet clear of the obstacles.
"""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.cloth.model import Cloth, Moment
from creaselab_lattice.cloth.newton import GuardedNewton, Newton
from creaselab_lattice.cloth.self_contact import contact_of, remeshed_apart
from creaselab_lattice.cloth.touching import Approach, Samples, Touching
from creaselab_lattice.contact.barrier import Contact, rows_of_four
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.remesh.remesher import remesh
from creaselab_lattice.solvers.implicit import STAGE, coasting, second_start
from creaselab_lattice.terms.term import Term
from creaselab_mesh.arrays import Bools, Floats

MOST_HALVINGS = 7
ACCURACY = 0.7
"""m/s^2: a step has converged when Newton's next move is what this error in acceleration would give."""
LARGEST_MISS = 3e-4
"""Of the sheet's diagonal: the most that this move may be, however long the step."""
ROUGH, FAILED = 10.0, 100.0
"""Multiples of that energy: enough to find the contacts by, and too much to go on from."""
MOST_ITERATIONS, MOST_ROUNDS = 15, 6
CONTACT_ITERATIONS, BACKING = 30, 0.5
"""A guess that would cross is taken this share of the safe way, so as not to begin deep in a barrier."""
HASTE = 2.0
"""A sample counts as near an obstacle if it could reach it at this many times its speed."""


class StepError(Exception):
    """No step was short enough."""


class Stepper:
    """Nothing that it keeps from frame to frame changes a result, so a run can go on from any `Moment`."""

    def __init__(self, device: Device, cloth: Cloth, on_iteration: Callable[[], None] | None = None) -> None:
        self._device, self._cloth, self._on_iteration = device, cloth, on_iteration
        self._mesh: object = None
        self._newton: Newton | GuardedNewton | None = None
        self._contact: Contact | None = None
        self.seconds = {"remeshing": 0.0, "rebuilding": 0.0}
        """Of this thread's CPU time so far."""
        self.counts: Counter[str] = Counter()
        """Of the last frame."""
        self.field: Floats | None = None
        """(N, 2, 2) the sizing that the last frame's mesh was made to."""

    def frame(self, moment: Moment, end: float, steps: int) -> Moment:
        cloth, self.counts = self._cloth, Counter()
        if cloth.sizing:
            with self._timed("remeshing"):
                obstacles = [each.mesh_at(moment.time) for each in cloth.colliders]
                attempt = partial(remesh, moment.sheet, cloth.sizing, obstacles)
                made = remeshed_apart(cloth, moment, attempt) if cloth.contact else attempt()
                moment, self.field = (moment.remeshed(made), made.field) if made else (moment, None)
        self._prepare(moment)
        self._contact = contact_of(cloth, moment, self._shells) if cloth.contact else None
        if cloth.colliders or cloth.contact:
            self._newton = None
        for stop in np.linspace(moment.time, end, steps + 1)[1:].tolist():
            moment = self._advance(moment, stop, 0)
        return moment

    def _prepare(self, moment: Moment) -> None:
        if moment.sheet.mesh is not self._mesh:
            with self._timed("rebuilding"):
                self._mesh, self._newton = moment.sheet.mesh, None
                self._shells = self._cloth.shells(moment)
                self._samples = Samples.of(moment.sheet.mesh, self._shells.masses)

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        began = time.thread_time()
        yield
        self.seconds[name] += time.thread_time() - began

    def _advance(self, moment: Moment, end: float, halvings: int) -> Moment:
        if stepped := self._step(moment, end):
            self.counts["steps"] += 1
            return stepped
        if halvings == MOST_HALVINGS:
            raise StepError(
                f"no step could be taken at {moment.time:.6g} s, even of {end - moment.time:.2g} s; "
                "is the cloth crushed between obstacles, or pulled into one?"
            )
        halfway = self._advance(moment, (moment.time + end) / 2, halvings + 1)
        return self._advance(halfway, end, halvings + 1)

    def _step(self, moment: Moment, end: float) -> Moment | None:
        """As `Implicit.step`, but each stage has its own time, since obstacles and pins move."""
        sheet, seconds = moment.sheet, end - moment.time
        if self._cloth.method == "euler":
            return self._stage(moment, sheet.positions, sheet.velocities, seconds, end)
        span = STAGE * seconds
        first = self._stage(moment, sheet.positions, sheet.velocities, span, moment.time + span)
        if not first:
            return None
        start = second_start(sheet.positions, sheet.velocities, first.sheet.velocities, seconds - span)
        return self._stage(first, *start, span, end)

    def _stage(self, last: Moment, origin: Floats, speeds: Floats, span: float, end: float) -> Moment | None:
        """Backward Euler for `span` seconds from `origin` at `speeds`. `last` is the latest true shape."""
        cloth, masses, sheet, seconds = self._cloth, self._shells.masses, last.sheet, end - last.time
        terms, forces = [cloth.seams(last, end), *cloth.pinning(last, end)], np.outer(masses, cloth.gravity)
        if cloth.air:
            dampers, skin = cloth.air.on(sheet.mesh, masses, origin, sheet.velocities, span, end)
            terms, forces = [*terms, dampers], forces + skin
        inertia = coasting(masses, origin, speeds, span, cloth.drag)
        drive = Drive(cloth.sewn(end), forces=forces, inertia=inertia)
        guess = replace(sheet.state(self._shells), positions=sheet.positions + seconds * sheet.velocities)
        miss = min(ACCURACY * span**2, LARGEST_MISS * sheet.mesh.diagonal)
        negligible = float(masses.sum()) * (miss / span) ** 2 / 2
        if self._contact:
            self._safe = sheet.positions
            self._contact.begin(rows_of_four(sheet.positions))
        if cloth.colliders:
            state = self._among_obstacles(last, guess, terms, drive, negligible, end)
        else:
            state, left = self._descend(terms, guess, drive, negligible)
            state = state if left < FAILED * negligible else None
        if not state:
            return None
        moved = replace(state, velocities=(state.positions - origin) / span)
        return replace(last, sheet=sheet.in_state(self._shells, moved), time=end)

    def _among_obstacles(
        self, last: Moment, guess: State, terms: list[Term], drive: Drive, negligible: float, end: float
    ) -> State | None:
        cloth, samples, seconds = self._cloth, self._samples, end - last.time
        points, coasted = samples.at(last.sheet.positions), samples.at(guess.positions)
        margin = cloth.clearance + HASTE * (cloth.clearance + np.linalg.norm(cloth.gravity) * seconds**2)
        reach = 2 * (margin + HASTE * np.abs(coasted - points).sum(axis=1).max())
        approach = Approach.of(cloth.colliders, points, last.time, end, float(reach))
        near = approach.gaps < margin + HASTE * approach.travels(coasted)
        for _ in range(MOST_ROUNDS):
            near = self._widened(near)
            touching = Touching(cloth.colliders, samples, near, approach, cloth.clearance, seconds, end)
            start = replace(guess, positions=touching.foresee(guess.positions))
            if not (state := self._settled(touching, start, terms, drive, negligible)):
                return None
            travels = approach.travels(samples.at(state.positions))
            if near[approach.gaps < cloth.clearance + travels].all():
                return state
            approach = Approach.of(
                cloth.colliders, points, last.time, end, 2 * (margin + HASTE * travels.max())
            )
            near = approach.gaps < margin + HASTE * travels
        return None

    def _settled(
        self, touching: Touching, state: State, terms: list[Term], drive: Drive, negligible: float
    ) -> State | None:
        for number in range(0 if len(touching) else 1, MOST_ROUNDS):
            enough = negligible * (1 if number else ROUGH)
            state, left = self._descend([*terms, touching.term()], state, drive, enough)
            if not left < FAILED * enough:
                return None
            if touching.follow(state.positions) and number:
                return state
        return None

    def _widened(self, near: Bools) -> Bools:
        """The pairs that the solver is to have. It is kept if it has them already."""
        if self._newton is None:
            self._near = near
        elif not self._near[near].all():
            self._near, self._newton = self._near | near, None
        return self._near

    def _descend(
        self, terms: list[Term], guess: State, drive: Drive, negligible: float
    ) -> tuple[State, float]:
        if not self._contact:
            return self._solver(terms).descend(guess, drive, negligible, MOST_ITERATIONS)
        # A guess may lie beyond a crossing, so it is approached from the last shape that had none.
        share = self._contact.safe_share(self._safe, guess.positions)
        share = share if share == 1 else share * BACKING
        start = replace(guess, positions=self._safe + share * (guess.positions - self._safe))
        state, left = self._solver(terms).descend(start, drive, negligible, CONTACT_ITERATIONS)
        self._safe = state.positions
        return state, left

    def _solver(self, terms: list[Term]) -> Newton | GuardedNewton:
        lattice: Lattice = replace(self._shells, terms=(*self._shells.terms, *terms))
        if self._newton:
            self._newton.statics.rewrite(lattice)
        else:
            with self._timed("rebuilding"):
                self._newton = (
                    GuardedNewton(self._device, lattice, self._contact, self._iterated)
                    if self._contact
                    else Newton(self._device, lattice, self._iterated)
                )
        return self._newton

    def _iterated(self) -> None:
        self.counts["iterations"] += 1
        if self._on_iteration:
            self._on_iteration()
