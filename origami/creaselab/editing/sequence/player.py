"""Plays a design's steps with contact, showing the frames as another thread finds them."""

from __future__ import annotations

import logging
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from creaselab.backends import Backend
from creaselab.design import Design
from creaselab.editing.background import start_thread
from creaselab.editing.exporting import CancelledError
from creaselab.formats.models.step_pictures import CREASED, creased_surface
from creaselab.render.shot import Shape
from creaselab_kernels.device import BackendError
from creaselab_lattice.measure import fold_angles, triangle_strains
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats
from creaselab_mesh.errors import InputError

if TYPE_CHECKING:
    from creaselab.sequence.playback import Playback

FRAMES_PER_SECOND = 14.0
USUAL_FRAMES = 20
"""Of a step, which places the slider while that step's frames are still coming."""


def plays_alike(one: Design, other: Design) -> bool:
    """Whether the paper moves in the same way, whatever the captions say."""
    plain = ([replace(step, caption="") for step in design.steps] for design in (one, other))
    same = all(getattr(one, name) == getattr(other, name) for name in ("pattern", "material", "sheet_size"))
    return same and next(plain) == next(plain)


class Frame(NamedTuple):
    number: int
    """Of its step, from 1. The flat sheet has 0."""
    mesh: Triangulation
    positions: Floats
    creased: Bools
    """(E,) the mesh's edges that have been folded by now."""


class Run:
    """Starts at once. `notify` is called on its thread whenever there is more to show."""

    def __init__(self, design: Design, backend: Backend, notify: Callable[[], None]) -> None:
        self.design, self._backend, self._notify = design, backend, notify
        self.frames: list[Frame] = []
        """It only grows."""
        self.playback: Playback | None = None
        self.problem = ""
        """Why there is no playback."""
        self.is_cancelled = self.is_done = False
        start_thread("creaselab-steps", self._work, self.cancel)

    def cancel(self) -> None:
        self.is_cancelled = self.is_cancelled or not self.is_done

    def span(self, number: int) -> tuple[int, int, int]:
        """The frame from which a step starts, its last so far, and the last that it is likely to have."""
        first, last = (
            bisect_left(self.frames, each, key=attrgetter("number")) - 1 for each in (number, number + 1)
        )
        is_whole = last < len(self.frames) - 1 or (self.playback and self.playback.failed != number - 1)
        return first, last, last if is_whole else max(last + 1, first + USUAL_FRAMES)

    def _check(self, _: float = 0) -> None:
        if self.is_cancelled:
            raise CancelledError

    def _take(self, mesh: Triangulation, index: int, positions: Floats) -> None:
        self._check()
        creased = abs(fold_angles(mesh, positions)) > CREASED
        if not self.frames:
            self.frames.append(Frame(0, mesh, positions, creased))
        elif index + 1 >= (last := self.frames[-1]).number:  # Else the CPU has begun again.
            self.frames.append(Frame(index + 1, mesh, positions, creased | last.creased))
        self._notify()

    def _work(self) -> None:
        try:
            from creaselab.sequence.playing import play

            self.playback = play(self.design, self._backend, self._check, self._take)
        except CancelledError:
            pass
        except (InputError, BackendError) as error:
            self.problem = str(error)
        except Exception as error:  # Else the window would wait for ever.
            logging.getLogger(__name__).exception("playing the steps failed")
            self.problem = f"something went wrong in creaselab: {error!r}"
        self.is_done = True
        self._notify()


class Player:
    """Time is counted in steps: 0 is the flat sheet, and 2.5 is half way through the third step."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self.run: Run | None = None
        self.backend: Backend = "auto"
        self.playing = False
        self.frame: int | None = None
        """The one to show. None while the model is shown as it lies."""
        self.wanted: float | None = None
        """A time whose frame has not been found yet."""
        self._wake, self._spare_seconds = wake, 0.0
        self._shape: tuple[Floats, Shape] | None = None

    @property
    def is_working(self) -> bool:
        return bool(self.run and not (self.run.is_done or self.run.is_cancelled))

    @property
    def is_shown(self) -> bool:
        return self.playing or self.wanted is not None or self.frame is not None

    @property
    def is_at_end(self) -> bool:
        """Whether the frame is the last that there can be."""
        return bool(self.run and self.run.playback and self.frame == len(self.run.frames) - 1)

    @property
    def time(self) -> float:
        return self._time_of(self.frame or 0) if self.wanted is None else self.wanted

    @property
    def reach(self) -> float:
        """The time up to which the frames are known."""
        return self._time_of(len(self.run.frames) - 1) if self.run else 0.0

    @property
    def shape(self) -> Shape | None:
        if not self.run or self.frame is None:
            return None
        _, mesh, positions, creased = self.run.frames[self.frame]
        if not self._shape or self._shape[0] is not positions:
            surface, rigid = creased_surface(mesh, positions, creased), np.zeros(len(mesh.areas), bool)
            self._shape = positions, Shape(mesh, surface, triangle_strains(mesh, positions), rigid)
        return self._shape[1]

    @property
    def extent(self) -> Floats:
        """(n, 3) the paper throughout the step that is shown, so that the camera need not chase it."""
        assert self.run
        first, last, _ = self.run.span(max(self.run.frames[self.frame or 0].number, 1))
        return np.vstack([frame.positions for frame in self.run.frames[first : last + 1]])

    def follow(self, design: Design) -> None:
        """Drops the frames if they are of other folds."""
        if self.run and not plays_alike(self.run.design, design):
            self.run.cancel()
            self.run = self._shape = None
            self.leave()

    def go_to(self, design: Design, time: float, playing: bool = False) -> None:
        if not self.run or self.run.problem or (self.run.is_cancelled and (playing or time > self.reach)):
            self.run, self.frame = Run(design, self.backend, self._wake), None
        self.wanted, self.playing, self._spare_seconds = time, playing, 0.0
        self.update(0)
        self._wake()

    def pause(self) -> None:
        self.playing = False
        self._wake()

    def leave(self) -> None:
        """The frames go on being found."""
        self.playing, self.frame, self.wanted = False, None, None

    def cancel(self) -> None:
        if self.run:
            self.run.cancel()
        self.playing, self.wanted = False, None
        self._wake()

    def update(self, seconds: float) -> None:
        if not (self.run and self.is_shown):
            return
        is_working, newest = self.is_working, len(self.run.frames) - 1
        if newest < 0:
            if not is_working:
                self.leave()
        elif self.wanted is not None:
            if self.wanted > self.reach:
                self.frame, self.wanted = newest, self.wanted if is_working else None
            else:
                first, last, end = self.run.span(number := int(np.ceil(self.wanted)))
                self.frame = min(round(end - (number - self.wanted) * (end - first)), last)
                self.wanted = None
        elif self.playing and self.frame is not None:
            count, self._spare_seconds = divmod(self._spare_seconds + seconds, 1 / FRAMES_PER_SECOND)
            self.frame = min(self.frame + int(count), newest)
            self.playing = is_working or self.frame < newest

    def _time_of(self, frame: int) -> float:
        if not self.run or frame <= 0:
            return 0.0
        first, _, end = self.run.span(number := self.run.frames[frame].number)
        return number - (end - frame) / (end - first)
