"""The fold that runs beside the editor, on a thread of its own."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from creaselab.backends import Backend, Solver, run_on
from creaselab.contact_routes import Routed
from creaselab.design import Design
from creaselab.editing.background import start_thread
from creaselab.editing.live_contact import LiveContact
from creaselab.flat.model import FlatModel
from creaselab.folding import DEFAULT_REFINE, sheet_of
from creaselab.model import Model, model_of
from creaselab_kernels.device import BackendError, Device
from creaselab_lattice.folding.following import DynamicFollower, EquilibriumFollower, continued_on, flat_frame
from creaselab_lattice.folding.sheet import Frame, Sheet
from creaselab_lattice.holds import Holds
from creaselab_lattice.pins import Pin
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern

CANCELLED = "cancelled"
QUIET_SECONDS = 0.15
"""How long the hand must be still before the paper is stiffened, so that it doesn't flicker in between."""
MANY_EDGES, REPAINT_SECONDS = 4000, 0.05
"""Meshing a large pattern holds the interpreter, so it waits until the window has shown the edit."""
GRIP_DISTANCE = 0.35
"""While a point is dragged and nothing is pinned, the sheet is gripped at least this many radii from it."""


@dataclass(frozen=True)
class FoldRequest:
    design: Design
    percent: float = 100.0
    solver: Solver = "equilibrium"
    backend: Backend = "auto"
    drag: Pin | None = None
    """The point that is being pulled, and where to."""
    refine: int = DEFAULT_REFINE
    passing: bool = False
    """Another request will follow, so the paper stays soft and does not settle. Stiff paper can snap."""
    adaptive: bool = False
    """The equilibrium solver refines the paper where it bends, as it comes to rest."""
    contact: bool = False
    """Paper never passes through paper. Only the equilibrium solver can do that."""
    order: FlatModel | None = None
    """The state in which the design's layers are shown when it lies flat, if not the first."""


@dataclass(frozen=True, eq=False)
class LiveFrame:
    request: FoldRequest
    """The one that this frame is on its way to."""
    frame: Frame | None
    """None if the design can't be folded at all."""
    settled: bool
    """Nothing more will come until the next request."""
    problem: str = ""
    """Why there is no frame, why it did not come to rest, or that it was cancelled."""
    backend: str = ""
    backend_note: str = ""
    seconds: float = 0.0
    routed: Routed | None = field(default=None, kw_only=True)
    """With contact, the route to a frame that has settled, and what blocks it."""

    @property
    def mesh(self) -> Triangulation | None:
        """The same object until the pattern or its size changes, or the sheet is fitted to its fold."""
        return self.frame.sheet.mesh if self.frame else None

    @property
    def positions(self) -> Floats:
        """(N, 3) m."""
        return self.frame.state.positions if self.frame else np.empty((0, 3))

    @property
    def percent(self) -> float:
        return 100 * self.frame.fraction if self.frame else 0.0

    def model(self) -> Model:
        """Measures the frame, crossings included: too slow to do for each one."""
        if not self.frame:
            raise InputError(self.problem)
        frame = replace(self.frame, trouble=self.problem if self.settled else "the paper was still moving")
        design, solver, routed = self.request.design, self.request.solver, self.routed or Routed([])
        account = self.backend, self.backend_note, self.seconds, routed.route, routed.blocked
        model = model_of(design, [frame], solver, *account)
        return replace(model, _folded=replace(model._folded, order=self.request.order))


class Overtaken(Exception):
    """Unwinds the solver when its work is no longer wanted."""


@dataclass(eq=False)
class Job:
    request: FoldRequest
    from_flat: bool
    resting: threading.Event
    began: float = field(default_factory=time.perf_counter)
    overtaken: threading.Event = field(default_factory=threading.Event)
    urgently: bool = False
    """Otherwise it shows one frame first, or a moving slider would show none."""
    shown: bool = False
    share: float | None = None
    """How much is done of a fold that shows no frames on its way."""

    def checkpoint(self) -> None:
        while self.resting.is_set() and not self.urgently:
            time.sleep(REPAINT_SECONDS)
        if self.overtaken.is_set() and (self.shown or self.urgently):
            raise Overtaken


class LiveFold:
    """Takes the latest request, and posts the latest frame.

    `notify` is called for each frame, and `progressed` when `share` grows, both on the solver's thread.
    """

    def __init__(self, notify: Callable[[], None], progressed: Callable[[], None] = lambda: None) -> None:
        self.latest: LiveFrame | None = None
        self._progressed = progressed
        self._notify, self._change = notify, threading.Condition()
        self._waiting: Job | None = None
        self._running: Job | None = None
        self._last_request: FoldRequest | None = None
        self._closed, self._resting = False, threading.Event()
        self._thread = start_thread("creaselab-fold", self._work, self.close)

    @property
    def share(self) -> float | None:
        """How much is done, if the fold in hand shows no frames on its way."""
        job = self._running
        return job.share if job else None

    def ask(self, request: FoldRequest, *, from_flat: bool = False) -> None:
        """Goes on from the last state, also across edits."""
        with self._change:
            from_flat |= bool(self._waiting and self._waiting.from_flat)
            self._waiting, self._last_request = Job(request, from_flat, self._resting), request
            self._overtake(
                urgently=from_flat
                or bool(self._running and self._running.request.design is not request.design)
            )
            self._change.notify()

    def restart(self) -> None:
        if self._last_request:
            self.ask(self._last_request, from_flat=True)

    def rest(self, resting: bool) -> None:
        """Pauses after the iteration in hand, to leave the cores to the window, or goes on."""
        (self._resting.set if resting else self._resting.clear)()

    def cancel(self) -> None:
        """Stops within one iteration, and keeps the last frame."""
        with self._change:
            if self._waiting:
                self._waiting.urgently = True
                self._waiting.overtaken.set()
            self._overtake(urgently=True)

    def close(self) -> None:
        """Does not wait for the solver."""
        with self._change:
            self._closed = True
            self._overtake(urgently=True)
            self._change.notify()

    def _overtake(self, *, urgently: bool) -> None:
        if self._running:
            self._running.urgently |= urgently
            self._running.overtaken.set()

    def _work(self) -> None:
        folder = LiveFolder(self._post, self._progressed)
        while job := self._next_job():
            try:
                folder.run(job)
            except Overtaken:
                if not (self._waiting or self._closed):
                    self._post(folder.stopped(job, CANCELLED))
            except (InputError, BackendError) as error:
                self._post(LiveFrame(job.request, None, True, str(error)))
            except Exception as error:  # The window must outlive any fault of the solver.
                logging.getLogger(__name__).exception("folding failed")
                folder = LiveFolder(self._post, self._progressed)
                self._post(LiveFrame(job.request, None, True, f"the solver failed: {error!r}"))

    def _next_job(self) -> Job | None:
        with self._change:
            self._running = None
            self._change.wait_for(lambda: self._waiting or self._closed)
            self._running, self._waiting = None if self._closed else self._waiting, None
            return self._running

    def _post(self, frame: LiveFrame) -> None:
        self.latest = frame
        if not self._closed:
            self._notify()


class LiveFolder:
    """What the solver's thread keeps from one request to the next."""

    def __init__(self, post: Callable[[LiveFrame], None], progressed: Callable[[], None]) -> None:
        self._post, self._progressed = post, progressed
        self._contact: LiveContact | None = None
        self._frame: Frame | None = None
        self._pattern: Pattern | None = None
        """The one that `_frame` is a shape of."""
        self._paper: tuple[tuple[object, ...], Sheet] | None = None
        self._grip: tuple[Pin, ...] = ()
        self._request: FoldRequest | None = None
        self._follower: tuple[tuple[object, ...], EquilibriumFollower | DynamicFollower] | None = None
        self._current: list[Job] = []
        self._backend = ""

    def run(self, job: Job) -> None:
        self._current[:] = [job]
        job.checkpoint()
        request = job.request
        if job.from_flat:
            self._frame = self._request = self._contact = None
        if (pattern := request.design.pattern) is not self._pattern and len(pattern.edges) > MANY_EDGES:
            time.sleep(REPAINT_SECONDS)
        paper = self._paper_for(request)
        if request.contact:
            follow = partial(self._follow_with_contact, job, paper)
        else:
            self._carry_over(paper, request)
            follow = partial(self._follow, job)
        _, used, note = run_on(request.backend, request.solver, len(paper.mesh.points), follow)
        assert self._frame
        seconds = time.perf_counter() - job.began
        frame, routed = self._frame, self._contact.shape if self._contact else None
        self._post(LiveFrame(request, frame, True, frame.trouble, used, note, seconds, routed=routed))

    def stopped(self, job: Job, why: str) -> LiveFrame:
        is_current = self._pattern is job.request.design.pattern
        return LiveFrame(job.request, self._frame if is_current else None, True, why, self._backend)

    def _paper_for(self, request: FoldRequest) -> Sheet:
        design = request.design
        recipe = (
            design.pattern,
            design.material,
            design.sheet_size,
            request.refine,
            design.scene and design.scene.stitches,
        )
        if not self._paper or self._paper[0] != recipe:
            self._paper = recipe, sheet_of(replace(design, pins=(), rigid=()), request.refine, "triangle")
        return self._paper[1]

    def _carry_over(self, paper: Sheet, request: FoldRequest) -> None:
        design, self._contact = request.design, None
        frame = self._frame or flat_frame(paper)
        if frame.sheet.mesh is not paper.mesh:  # It was edited, or fitted to its curves.
            frame = continued_on(paper, frame)
        self._renew_grip(frame, request)
        holds = Holds(design.pins + self._grip, design.rigid, request.drag)
        self._frame = frame if frame.sheet.holds == holds else replace(frame, sheet=paper.holding(holds))
        self._pattern = design.pattern

    def _renew_grip(self, frame: Frame, request: FoldRequest) -> None:
        """It outlasts the pull, so that the paper springs back in place and does not swing round."""
        before, self._request = self._request, request
        if not before or before.design is not request.design or before.percent != request.percent:
            self._grip = ()
        if request.drag and not request.design.pins and not (self._grip and before and before.drag):
            self._grip = grip(frame, request.drag)

    def _follow(self, job: Job, device: Device) -> None:
        assert self._frame
        self._backend, current = device.name, self._current
        recipe = self._frame.sheet, job.request.solver, job.request.adaptive, device.name
        if not self._follower or self._follower[0] != recipe:
            resting = partial(EquilibriumFollower, adaptive=job.request.adaptive)
            kind = DynamicFollower if job.request.solver == "dynamic" else resting
            self._follower = recipe, kind(device, self._frame.sheet, lambda: current[0].checkpoint())
        follower = self._follower[1]
        self._show(job, follower.move(self._frame, job.request.percent / 100))
        job.overtaken.wait(None if job.request.passing else QUIET_SECONDS)
        job.checkpoint()
        if not self._frame.trouble:
            self._show(job, follower.settle(self._frame))

    def _follow_with_contact(self, job: Job, paper: Sheet, device: Device) -> None:
        """An edited sheet begins flat, since a shape that is carried over to it may cross."""
        request, self._backend, current = job.request, device.name, self._current
        if not self._contact or self._contact.paper is not paper:
            self._contact = LiveContact(paper, lambda: current[0].checkpoint())
        contact, design, fraction = self._contact, request.design, request.percent / 100
        self._renew_grip(contact.frame, request)
        holds = Holds(design.pins + self._grip, design.rigid, request.drag)
        if contact.needs_whole_fold(request):
            job.shown = True  # It is too long to make the next request wait.
            job.overtaken.wait(QUIET_SECONDS)
            self._progress(job, 0.0)
            contact.fold_whole(device, request, partial(self._progress, job))
        elif not contact.is_at_rest(fraction, holds):
            self._show(job, contact.move(device, fraction, holds))
            job.overtaken.wait(None if request.passing else QUIET_SECONDS)
            job.checkpoint()
            self._show(job, contact.settle())
        self._frame, self._pattern = contact.frame, design.pattern

    def _progress(self, job: Job, share: float) -> None:
        job.checkpoint()
        if (share := round(share, 2)) != job.share:
            job.share = share
            self._progressed()

    def _show(self, job: Job, frames: Iterator[Frame]) -> None:
        for frame in frames:
            self._frame, self._pattern, job.shown = frame, job.request.design.pattern, True
            self._post(LiveFrame(job.request, frame, False, backend=self._backend))
            job.checkpoint()


def grip(frame: Frame, drag: Pin) -> tuple[Pin, ...]:
    """The corners of one triangle, where they are now: the most central that is well away from the hand."""
    mesh = frame.sheet.mesh
    centres = mesh.points[mesh.triangles].mean(axis=1)
    from_hand = np.hypot(*(centres - (drag.point - mesh.origin) * mesh.scale).T)
    too_near = from_hand < min(GRIP_DISTANCE * mesh.diagonal / 2, from_hand.max())
    corners = mesh.triangles[np.where(too_near, np.inf, np.hypot(*centres.T)).argmin()]
    points = mesh.on_pattern(mesh.points[corners])
    return tuple(map(Pin, points.tolist(), frame.state.positions[corners].tolist()))
