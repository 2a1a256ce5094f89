"""A scene that is run on a thread of its own."""

from __future__ import annotations

import logging
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from creaselab.backends import Backend
from creaselab.design import Design
from creaselab.editing.background import start_thread
from creaselab.editing.exporting import CancelledError
from creaselab.editing.scene.opening import standing_alone
from creaselab.scenes.cloth.cache import FOLDER, Frames, is_cache
from creaselab.scenes.cloth.fingerprint import fingerprint
from creaselab.scenes.frames import SceneFrame, Stage
from creaselab.scenes.result import Result
from creaselab.scenes.schema import Scene
from creaselab_kernels.device import BackendError
from creaselab_mesh.errors import InputError

KEPT_RUNS, NAME_LENGTH = 8, 16


class SceneRun:
    """Starts at once. `notify` is called on its thread whenever there is more to show."""

    def __init__(
        self,
        design: Design,
        backend: Backend,
        notify: Callable[[], None],
        store: Path,
        reading: Path | None = None,
    ) -> None:
        """Cloth keeps its frames under `store`. With `reading`, it only opens that folder's frames."""
        self.design, self.scene, self.only_reads = design, standing_alone(design), reading is not None
        self._store, self._reading = store, reading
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
            if self._reading:
                self._read(self._reading)
            else:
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

    def _read(self, folder: Path) -> None:
        from creaselab.scenes.cloth.running import load_run

        result = load_run(folder)
        self._frames = frames = result.frames
        assert isinstance(frames, Frames)
        with suppress(InputError):  # Those before a damaged one are still worth seeing.
            for values in frames.rows():
                self.rows.append(("motion", values))
        self.result = result

    def _solve(self) -> None:
        from creaselab.scenes.running import Run

        folder = folder_for(self.scene, self._store)
        running = Run(self.scene, self._backend, self._progress, folder)
        kept: list[SceneFrame] = []
        if folder:
            make_room(folder)
        with suppress(CancelledError):
            for frame in running.frames():
                if folder:
                    self._frames = Frames(folder / FOLDER, len(self.rows) + 1)
                else:
                    kept.append(frame)
                    self._frames = kept
                self.rows.append((frame.stage, frame.values))
                self._notify()
        self.result = running.result()


def folder_for(scene: Scene, store: Path) -> Path | None:
    """Each scene of cloth has its own, so that undoing a change finds the old frames."""
    return store / fingerprint(scene)[:NAME_LENGTH] if scene.is_cloth and scene.motion else None


def make_room(folder: Path) -> None:
    """Removes the frames of the scenes that were run longest ago."""
    with suppress(OSError):  # The run itself says why the folder can't be written.
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
        others = (each for each in folder.parent.iterdir() if each != folder and is_cache(each / FOLDER))
        for old in sorted(others, key=lambda each: each.stat().st_mtime, reverse=True)[KEPT_RUNS - 1 :]:
            shutil.rmtree(old)
