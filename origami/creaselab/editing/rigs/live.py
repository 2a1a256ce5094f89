"""The rig's solvers, on a thread of their own. The latest pose wins."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from creaselab.backends import run_on
from creaselab.contact_routes import Routed, fold_with_contact
from creaselab.editing.background import Background
from creaselab.editing.live import FoldRequest, LiveFrame, Overtaken
from creaselab.folding import sheet_of
from creaselab.posing.posed import Player, Posed
from creaselab_kernels.device import BackendError, Device
from creaselab_lattice.folding.by_equilibrium import STAGE_ITERATIONS, EquilibriumFolder
from creaselab_lattice.folding.curved import fitted_to_curves
from creaselab_lattice.folding.sheet import Frame
from creaselab_lattice.skin.paper import FRAME_ITERATIONS as PAPER_ITERATIONS
from creaselab_lattice.skin.paper import PaperPoser, unturned
from creaselab_lattice.skin.rig import Rig
from creaselab_lattice.skin.skeleton import Skeleton
from creaselab_lattice.skin.solver import FRAME_ITERATIONS, SkinSolver
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

Request = TypeVar("Request")


class LiveSolver(Generic[Request]):
    """`solve` calls `checkpoint` after each frame that it posts. `fail` is told why it could not go on."""

    def __init__(self, solve: Callable[[Request], None], fail: Callable[[Request, str], None]) -> None:
        self.wanted: Request | None = None
        self._solve, self._fail = solve, fail
        self._thread = Background("creaselab-pose", lambda: None)

    def ask(self, request: Request | None) -> None:
        """None stops it."""
        self.wanted = request
        if request is not None:
            self._thread.ask(lambda: self._run(request))

    def checkpoint(self, request: Request) -> None:
        if self.wanted is not request:
            raise Overtaken

    def close(self) -> None:
        self.wanted = None
        self._thread.close()

    def _run(self, request: Request) -> None:
        try:
            with suppress(Overtaken):
                self._solve(request)
        except (InputError, BackendError) as error:
            self._fail(request, str(error))
        except Exception as error:  # The window must outlive any fault of the solver.
            logging.getLogger(__name__).exception("posing failed")
            self._fail(request, f"the solver failed: {error!r}")


@dataclass(frozen=True)
class PaperRequest(FoldRequest):
    springs: bool = True
    held: bool = False
    """A joint is in the hand, so the paper need not come fully to rest."""

    @property
    def recipe(self) -> tuple[object, ...]:
        """All that the fold beneath the pose depends on."""
        design = self.design
        paper = design.pattern, design.material, design.sheet_size, design.pins, design.rigid, design.scene
        return *paper, self.percent, self.backend, self.contact


@dataclass(frozen=True, eq=False)
class PaperFrame(LiveFrame):
    skeleton: Skeleton | None = None
    """None if the rig has no bones, or they don't fit this fold."""


class LivePaper:
    """Folds the design as `pose` does, and keeps that fold for as long as only the rig changes."""

    def __init__(self, post: Callable[[PaperFrame], None], progressed: Callable[[], None]) -> None:
        self.share: float | None = None
        """How much of a fold with contact is done, while it runs."""
        self._progressed = progressed
        self._post, self.solver = post, LiveSolver(self._solve, self._fail)
        self._folded: tuple[tuple[object, ...], Frame] | None = None
        self._routed = Routed([])
        self._poser: tuple[tuple[object, ...], PaperPoser] | None = None
        self._interrupt: Callable[[], None] = lambda: None

    def _solve(self, request: PaperRequest) -> None:
        try:
            began, folded = time.perf_counter(), self._fold(request)
        finally:
            self.share = None
        (frame, skeleton), used, note = run_on(
            request.backend,
            "equilibrium",
            len(folded.sheet.mesh.points),
            lambda device: self._pose(device, request, folded),
        )
        seconds = time.perf_counter() - began
        account = not request.held, frame.trouble, used, note, seconds
        self._post(PaperFrame(request, frame, *account, skeleton, routed=self._routed))

    def _fail(self, request: PaperRequest, problem: str) -> None:
        """The fold is still shown, so that a bone that does not fit can be moved."""
        self._poser = None
        folded = self._folded[1] if self._folded and self._folded[0] == request.recipe else None
        self._post(PaperFrame(request, folded, True, problem))

    def _fold(self, request: PaperRequest) -> Frame:
        def progress(share: float) -> None:
            if not (wanted := self.solver.wanted) or wanted.recipe != request.recipe:
                raise Overtaken
            if request.contact and round(share, 2) != self.share:
                self.share = round(share, 2)
                self._progressed()

        def work(device: Device) -> Routed:
            fractions = [request.percent / 100]
            fitted = fitted_to_curves(device, sheet, fractions[0], progress)
            if request.contact:
                return fold_with_contact(device, request.design, fitted, fractions, request.refine, progress)
            return Routed(EquilibriumFolder(device, fitted, progress).frames(fractions))

        if not self._folded or self._folded[0] != request.recipe:
            sheet = sheet_of(request.design, request.refine, "triangle")
            self._routed = run_on(request.backend, "equilibrium", len(sheet.mesh.points), work).result
            frame = self._routed.frames[-1]
            self._folded = request.recipe, frame
            self._post(PaperFrame(request, frame, False))
        return self._folded[1]

    def _pose(self, device: Device, request: PaperRequest, folded: Frame) -> tuple[Frame, Skeleton | None]:
        rig, self._interrupt = request.design.rig, lambda: None
        if not rig.bones:
            self._poser = None
            return folded, None
        poser = self._poser_for(device, folded, rig, request.contact)
        if not request.springs or rig == unturned(rig):
            plain = poser.plainly(rig)
            poser.restart()
            return plain, poser.skeleton

        def show() -> None:
            self._post(PaperFrame(request, poser.frame, False, backend=device.name, skeleton=poser.skeleton))
            self.solver.checkpoint(request)

        for _ in poser.striding(rig, iterations=PAPER_ITERATIONS):
            show()
        for _ in range(STAGE_ITERATIONS):
            if poser.advance():
                break
            show()
        if request.held:
            return poser.frame, poser.skeleton
        show()
        self._interrupt = lambda: self.solver.checkpoint(request)
        return poser.reach(rig), poser.skeleton

    def _poser_for(self, device: Device, folded: Frame, rig: Rig, contact: bool) -> PaperPoser:
        if not self._poser or self._poser[0] != (folded, device.name):
            poser = PaperPoser(device, folded, rig, lambda _: self._interrupt(), contact)
            self._poser = (folded, device.name), poser
        return self._poser[1]


@dataclass(frozen=True, eq=False)
class FigureRequest:
    player: Player
    time: float
    held: bool
    """A joint or the time is in the hand, so the springs go on from where they were."""


@dataclass(frozen=True, eq=False)
class FigureFrame:
    request: FigureRequest
    positions: Floats | None
    posed: Posed | None = None
    """The last frame's, which is what `pose` gives."""
    problem: str = ""


class LiveFigure:
    def __init__(self, post: Callable[[FigureFrame], None]) -> None:
        self._post, self.solver = post, LiveSolver(self._solve, self._fail)
        self._springs: tuple[tuple[object, ...], SkinSolver] | None = None

    def _solve(self, request: FigureRequest) -> None:
        player, skin = request.player, request.player.figure.skin
        if player.iterations:
            shape, used, note = run_on(
                player.backend, "dynamic", len(skin.points), lambda device: self._relax(device, request)
            )
        else:
            shape, used, note = skin.skinned(player.pose_at(request.time)), "cpu", ""
        frame = FigureFrame(request, shape)
        self._post(
            frame if request.held else replace(frame, posed=Posed(shape, request.time, used, note, player))
        )

    def _fail(self, request: FigureRequest, problem: str) -> None:
        self._springs = None
        self._post(FigureFrame(request, None, problem=problem))

    def _relax(self, device: Device, request: FigureRequest) -> Floats:
        player, figure = request.player, request.player.figure
        if not self._springs or self._springs[0] != (player.settings, device.name):
            springs = SkinSolver(device, figure.skin, player.settings, figure.marks)
            self._springs = (player.settings, device.name), springs
        springs = self._springs[1]
        springs.set_pose(player.pose_at(request.time), afresh=not request.held)
        for done in range(0, player.iterations, FRAME_ITERATIONS):
            springs.advance(min(FRAME_ITERATIONS, player.iterations - done))
            if request.held:
                self._post(FigureFrame(request, springs.positions()))
            self.solver.checkpoint(request)
        return springs.positions()
