"""A scene that is run on a thread of its own."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from creaselab.backends import Backend
from creaselab.design import Design
from creaselab.editing.background import start_thread
from creaselab.editing.exporting import CancelledError
from creaselab.editing.scene.opening import standing_alone
from creaselab.scenes.frames import SceneFrame, Stage
from creaselab.scenes.result import Result
from creaselab_kernels.device import BackendError
from creaselab_mesh.errors import InputError


class SceneRun:
    """Starts at once. `notify` is called on its thread whenever there is more to show."""

    def __init__(self, design: Design, backend: Backend, notify: Callable[[], None]) -> None:
        self.design, self.scene = design, standing_alone(design)
        self.share = 0.0
        self.rows: list[tuple[Stage, Mapping[str, float]]] = []
        """Each frame's stage and values. It only grows."""
        self.result: Result | None = None
        """At the end, also of a run that failed on its way or was cancelled."""
        self.problem = ""
        """Why there is no result."""
        self.is_cancelled = self.is_done = False
        self._frames: Sequence[SceneFrame] = ()
        self._backend, self._notify = backend, notify
        start_thread("creaselab-scene", self._work, self.cancel)

    def frame(self, number: int) -> SceneFrame:
        return self._frames[number]

    def cancel(self) -> None:
        self.is_cancelled = not self.is_done or self.is_cancelled

    def _progress(self, share: float) -> None:
        if self.is_cancelled:
            raise CancelledError
        self.share = share

    def _work(self) -> None:
        try:
            self._solve()
        except (InputError, BackendError) as error:
            self.problem = str(error)
        except MemoryError:
            self.problem = "there is not enough memory; give the bodies a larger mesh size"
        except Exception as error:  # Else the window would wait for ever.
            logging.getLogger(__name__).exception("a scene failed")
            self.problem = f"something went wrong in creaselab: {error!r}"
        self.is_done = True
        self._notify()

    def _solve(self) -> None:
        from creaselab.scenes.running import Run

        running = Run(self.scene, self._backend, self._progress)
        frames: list[SceneFrame] = []
        self._frames = frames
        with suppress(CancelledError):
            for frame in running.frames():
                frames.append(frame)
                self.rows.append((frame.stage, frame.values))
                self._notify()
        self.result = running.result()
