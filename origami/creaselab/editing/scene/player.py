"""A scene's run, its curve and findings, and the frame that is shown."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from creaselab.backends import Backend
from creaselab.design import Design
from creaselab.editing.background import Background
from creaselab.editing.editor import Editor
from creaselab.editing.fold_controls import folds_alike
from creaselab.editing.scene import curves
from creaselab.editing.scene.curves import Column, Curve, Finding
from creaselab.editing.scene.opening import standing_alone
from creaselab.editing.scene.running import SceneRun, folder_for
from creaselab.editing.scene.staging import Showing, Stage, Staged
from creaselab.editing.wording import sentence
from creaselab.scenes.cloth.cache import FOLDER, frame_path
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

FRAMES_PER_SECOND = 12.0
"""For frames that have no time of their own."""
PLAYING_SECONDS = (2.0, 20.0)
"""A motion is played in its own time, unless it would take less or more than this."""


class Wanted(NamedTuple):
    source: Design | SceneRun
    number: int
    finding: int | None
    showing: Showing


class Made(NamedTuple):
    wanted: Wanted
    staged: Staged | None
    problem: str = ""


class Player:
    """Use it on the window's thread. `wake` is called, on any thread, when `update` should be."""

    def __init__(self, editor: Editor, wake: Callable[[], None], store: Path) -> None:
        """`store` is the folder for the frames of cloth."""
        self.editor, self._wake, self._store = editor, wake, store
        self.run: SceneRun | None = None
        self.count = self.number = 0
        """How many frames there are, and which is shown."""
        self.playing = False
        self.showing = Showing()
        self.made: Made | None = None
        self.columns: dict[Column, str] = {}
        self.curve: Curve | None = None
        self.earlier: Curve | None = None
        """That of the run before, to compare with."""
        self.findings: tuple[Finding, ...] = ()
        self.finding: int | None = None
        """The one whose shape is shown in place of the frame."""
        self._design, self._shows_run, self._follows = editor.design, False, True
        self._column: Column | None = None
        self._taken: tuple[object, ...] = ()
        self._wanted: Wanted | None = None
        self._stage: tuple[Design | SceneRun, Stage] | None = None
        self._playhead = 0.0
        self._thread = Background("creaselab-stage", wake)
        self._unsubscribe = editor.subscribe(self._follow_editor)

    @property
    def is_running(self) -> bool:
        return bool(self.run and not self.run.is_done)

    @property
    def is_stale(self) -> bool:
        """Whether the design has changed since the run."""
        return bool(self.run and not folds_alike(self.run.design, self._design))

    @property
    def shows_run(self) -> bool:
        return self._shows_run and self.count > 0

    @property
    def is_assembling(self) -> bool:
        """Whether the frame that is shown comes before any load."""
        return not (self.run and self.shows_run and self.run.rows[self.number][1])

    @property
    def has_cloth(self) -> bool:
        return bool(self._design.scene and self._design.scene.is_cloth)

    @property
    def flat_edges(self) -> Floats | None:
        """The mesh to draw on the pattern, if it is shown and is of that pattern."""
        if not (self._wanted and self.made and self.made.staged and len(self.made.staged.flat_edges)):
            return None
        source = self.made.wanted.source
        design = source.design if isinstance(source, SceneRun) else source
        is_same = design.pattern is self._design.pattern and design.sheet_size == self._design.sheet_size
        return self.made.staged.flat_edges if is_same else None

    @property
    def can_save(self) -> bool:
        return bool(self.run and self.run.result and self.count and not self.run.only_reads)

    def has(self, key: str) -> bool:
        """Whether the scene that is shown has this key."""
        scene = self.run.scene if self.run and self.shows_run else self._design.scene
        return bool(scene and scene._given(key))

    @property
    def is_settled(self) -> bool:
        return self.is_drawn and self._taken == self._progress and not (self.is_running or self.playing)

    @property
    def status(self) -> tuple[str, bool]:
        """A line on how things stand, and whether it tells of a failure."""
        run, problem = self.run, self.made.problem if self.made else ""
        if run and not run.is_done:
            return (
                "Reading the frames"
                if run.only_reads
                else "Stopping"
                if run.is_cancelled
                else f"Running: {self.count:,} frames so far",
                False,
            )
        if problem := problem or (run.problem if run and not self.is_stale else ""):
            return sentence(f"can't {'show this frame' if self.shows_run else 'run'}: {problem}"), True
        if not run or not run.result:
            return "The bodies as they are placed. Run to see what becomes of them.", False
        if self.is_stale:
            return "The scene has changed since this run. Run it again.", False
        if run.only_reads:
            ending = "" if run.result.converged else ", which was stopped"
            return f"{self.count:,} frames of an earlier run{ending}.", False
        if run.result.converged:
            return f"Finished, with {self.count:,} {'frame' if self.count == 1 else 'frames'}.", False
        if run.is_cancelled:
            return f"Stopped. The {self.count:,} frames so far are kept.", False
        return sentence(f"failed on the way: {run.result.report['reason']}"), True

    @property
    def caption(self) -> str:
        """Of what is shown."""
        if not self.run or not self.shows_run:
            return "Before the run"
        if self.finding is not None:
            return f"{self.findings[self.finding].name}: {self.findings[self.finding].value}"
        curve, (stage, values) = self.curve, self.run.rows[self.number]
        words = [f"{values['time']:.3g} s" if "time" in values else stage.capitalize()]
        if curve and len(at := np.flatnonzero(curve.frames == self.number)):
            words = [
                axis.told(values[at[0]], values)
                for axis, values in zip(curve.axes, curve.points.T, strict=True)
            ]
            words += [] if curve.stable[at[0]] else ["unstable"]
        return ", ".join(words)

    def start(self, backend: Backend = "auto") -> None:
        earlier = self.curve
        self.forget()
        self.run, self.earlier = SceneRun(self._design, backend, self._wake, self._store), earlier
        self._shows_run = self._follows = True

    def read(self, folder: Path) -> None:
        """Shows the frames that a run of this design left there."""
        self.forget()
        self.run = SceneRun(self._design, "auto", self._wake, self._store, folder)
        self._shows_run = self._follows = True

    def recall(self) -> None:
        """Shows the frames that the editor still has of this very scene, if it has any."""
        self.forget()
        with suppress(InputError):  # The view says what is wrong with it.
            folder = folder_for(standing_alone(self._design), self._store) if self.has_cloth else None
            if folder and frame_path(folder / FOLDER, 0).exists():
                self.read(folder)

    def cancel(self) -> None:
        if self.run:
            self.run.cancel()
        self._wake()

    def forget(self) -> None:
        self.cancel()
        self.run = self.curve = self.earlier = self.finding = None
        self.count = self.number = 0
        self.columns, self.findings, self.playing = {}, (), False

    def close(self) -> None:
        self.cancel()
        self._thread.close()
        self._unsubscribe()

    def go_to(self, number: int) -> None:
        self.playing = False
        self._go_to(number)

    def toggle_play(self) -> None:
        self.playing = not self.playing and self.count > 1
        if self.playing:
            self._go_to(0 if self.number == self.count - 1 else self.number)
            self._playhead = self.number
        self._wake()

    def show_finding(self, number: int) -> None:
        finding = self.findings[number]
        if finding.frame is not None:
            self.go_to(finding.frame)
        elif finding.shape is not None:
            self.go_to(self.number)
            self.finding = number

    def show_state(self, number: int) -> None:
        self.show_finding(self._with_shapes[number])

    @property
    def state(self) -> int | None:
        """Which of the findings with a shape is shown. The stable states come first."""
        return None if self.finding is None else self._with_shapes.index(self.finding)

    @property
    def _with_shapes(self) -> list[int]:
        return [number for number, each in enumerate(self.findings) if each.shape is not None]

    def plot(self, column: Column) -> None:
        self._column = column
        self._wake()

    def show(self, **changes: Any) -> None:
        """Changes fields of `showing`."""
        self.showing = replace(self.showing, **changes)
        self._wake()

    def update(self, seconds: float, is_seen: bool = True) -> None:
        if self._taken != (progress := self._progress):
            self._taken = progress
            self._take_frames()
        if self.playing:
            self._playhead += seconds * self._frame_rate
            self._go_to(int(self._playhead))
            self.playing = self.number < self.count - 1
        source = self.run if self.run and self.shows_run else self._design
        wanted = Wanted(source, *((self.number, self.finding) if self.shows_run else (0, None)), self.showing)
        if not is_seen:
            self._wanted = None
        elif wanted != self._wanted:
            self._wanted = wanted
            shape = None if wanted.finding is None else self.findings[wanted.finding].shape
            self._thread.ask(lambda: self._make(wanted, shape))

    @property
    def is_drawn(self) -> bool:
        return self._wanted is None or (self.made is not None and self.made.wanted is self._wanted)

    @property
    def _progress(self) -> tuple[object, ...]:
        return (self.run, self.run.is_done, len(self.run.rows), self._column) if self.run else ()

    @property
    def _frame_rate(self) -> float:
        motion = self.run and self.run.scene.motion
        if not self.run or not motion or "time" not in self.run.rows[self.number][1]:
            return FRAMES_PER_SECOND
        return motion.frames / float(np.clip(motion.duration, *PLAYING_SECONDS))

    def _go_to(self, number: int) -> None:
        self.number = max(0, min(number, self.count - 1))
        self.finding, self._shows_run, self._follows = None, True, self.number >= self.count - 1
        self._wake()

    def _take_frames(self) -> None:
        if not (run := self.run):
            return
        result = run.result
        rows = run.rows[:]
        self.count, self.columns = len(rows), curves.columns_of(rows)
        if self._follows:
            self.number = max(self.count - 1, 0)
        if column := self._column if self._column in self.columns else next(iter(self.columns), None):
            by_fold = bool(run.scene.path and run.scene.path.control == "fold")
            self.curve = curves.curve_of(rows, column, by_fold, result.report if result else {})
        if result and not (self.findings or run.only_reads):
            self.findings = tuple(curves.findings_of(result))

    def _make(self, wanted: Wanted, shape: Floats | None) -> None:
        source = wanted.source
        try:
            if not self._stage or self._stage[0] is not source:
                self._stage = (
                    source,
                    Stage(source.scene if isinstance(source, SceneRun) else standing_alone(source)),
                )
            stage = self._stage[1]
            frame, problem = (
                (source.frame(wanted.number), "") if isinstance(source, SceneRun) else stage.unassembled()
            )
            frame = frame if shape is None else replace(frame, positions=shape)
            self.made = Made(wanted, stage.staged(frame, wanted.showing), problem)
        except InputError as error:
            self.made = Made(wanted, None, str(error))
        except Exception as error:
            self.made = Made(wanted, None, f"the scene can't be drawn: {error!r}")
            raise

    def _follow_editor(self) -> None:
        if not folds_alike(self._design, self.editor.design):
            self._design, self.playing = self.editor.design, False
            self._shows_run = not self.is_stale
            self._wake()
