"""The editor's fold with contact: the hand leads the paper, and `fold --contact` finishes it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from creaselab.contact_routes import Routed, fold_with_contact, judged
from creaselab_kernels.device import Device
from creaselab_lattice.folding.adaptive import adapted
from creaselab_lattice.folding.curved import fitted_to_curves
from creaselab_lattice.folding.following_contact import ContactFollower, parted_frame
from creaselab_lattice.folding.sheet import Frame, Progress, Sheet
from creaselab_lattice.holds import Holds

if TYPE_CHECKING:
    from creaselab.editing.live import FoldRequest

FORWARD = "forward"


class LiveContact:
    """The shapes of one sheet. Each comes from the flat sheet or from the one before, so none crosses."""

    def __init__(self, paper: Sheet, checkpoint: Callable[[], None]) -> None:
        """Nothing holds `paper`."""
        self.paper = self._unheld = paper
        self.shape = Routed([parted_frame(paper)], FORWARD)
        self._checkpoint, self._is_at_rest = checkpoint, False
        self._finished: tuple[tuple[object, ...], Routed] | None = None
        self._finished_for: tuple[float, bool] | None = None
        """The percent and adaptivity of the whole fold that `shape` comes from, until the slider moves."""
        self._follower: tuple[tuple[object, ...], ContactFollower] | None = None

    @property
    def frame(self) -> Frame:
        return self.shape.frames[-1]

    def needs_whole_fold(self, request: FoldRequest) -> bool:
        """The finished model may need another route, and curves and adaptivity need a mesh for their fold."""
        is_wanted = abs(request.percent) == 100 or request.adaptive or self.paper.mesh.curved
        is_done = self._finished_for == (request.percent, request.adaptive)
        return is_wanted and not (is_done or request.passing or request.drag)

    def fold_whole(self, device: Device, request: FoldRequest, progress: Progress) -> None:
        """As the command does. The result is kept, for a slider that comes back to it."""
        holds, fraction = Holds(request.design.pins, request.design.rigid), request.percent / 100
        recipe = fraction, request.adaptive, holds, device.name
        if not self._finished or self._finished[0] != recipe:
            fit = adapted if request.adaptive else fitted_to_curves
            sheet = fit(device, self.paper.holding(holds), fraction, lambda _: progress(0.0))
            routed = fold_with_contact(device, request.design, sheet, [fraction], request.refine, progress)
            self._finished = recipe, routed
        self.shape, self._is_at_rest = self._finished[1], True
        self._finished_for, sheet = (request.percent, request.adaptive), self.frame.sheet
        self._unheld = (
            sheet if holds == Holds() else replace(sheet, holds=Holds()).on(sheet.mesh, sheet.reinforcement)
        )

    def is_at_rest(self, fraction: float, holds: Holds) -> bool:
        return self._is_at_rest and (self.frame.fraction, self.frame.sheet.holds) == (fraction, holds)

    def move(self, device: Device, fraction: float, holds: Holds) -> Iterator[Frame]:
        if fraction != self.frame.fraction:
            self._finished_for = None
            # No way is known from a model that was built finished, so the slider leads the flat sheet.
            if self.shape.route != FORWARD:
                self._unheld, self.shape = self.paper, Routed([parted_frame(self.paper)], FORWARD)
        follower = self._follower_for(device, holds)
        return self._kept(follower.move(self.frame, fraction, soft=self.shape.route == FORWARD))

    def settle(self) -> Iterator[Frame]:
        """Follows `move`. Paper that a hand holds back is not said to be blocked."""
        assert self._follower
        yield from self._kept(self._follower[1].settle(self.frame))
        if not self.frame.sheet.holds.hand:
            self.shape = judged(self.shape.frames, self.shape.route)
        self._is_at_rest = not self.frame.trouble or bool(self.shape.blocked)

    def _kept(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        for frame in frames:
            self.shape, self._is_at_rest = self.shape._replace(frames=[frame], blocked=()), False
            yield frame

    def _follower_for(self, device: Device, holds: Holds) -> ContactFollower:
        sheet, hand = self._unheld.holding(holds), holds.hand
        recipe = self._unheld, holds.pins, holds.rigid, hand and hand.point, device.name
        if not self._follower or self._follower[0] != recipe:
            self._follower = recipe, ContactFollower(device, sheet, self._checkpoint)
        elif hand:
            self._follower[1].move_hand(sheet)
        return self._follower[1]
