"""The flat-folded view of the editor's design, and snapping and mending it, without the window."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np

from creaselab.design import Design
from creaselab.editing.background import Background
from creaselab.editing.editor import Editor
from creaselab.editing.exporting import CancelledError, Export, Progress
from creaselab.editing.wording import sentence
from creaselab.flat.conflicts import Conflict, misfit
from creaselab.flat.files import flat_writer_for
from creaselab.flat.layering import layers
from creaselab.flat.mending import mend
from creaselab.flat.model import FlatModel
from creaselab.flat.panels import Panel, surface, xray
from creaselab.flat.reflection import folds
from creaselab.render.view import View
from creaselab_mesh.edits import Remap
from creaselab_mesh.errors import InputError
from creaselab_mesh.selection import Selection
from creaselab_mesh.wording import counted

COUNTING_SECONDS = 20.0
"""The search for a first order has no limit, since it can be stopped."""


Answer = TypeVar("Answer")


class Job(Generic[Answer]):
    """Work for another thread, which may give several answers, each better than the last."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.answer: Answer | None = None
        self.error: InputError | None = None
        self.is_over = False
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()
        self.is_over = True

    def progress(self, _: float) -> None:
        if self._cancelled.is_set():
            raise CancelledError

    def run(self, work: Callable[[Job[Answer]], None]) -> None:
        try:
            work(self)
        except CancelledError:
            pass
        except InputError as error:
            self.error = error
        except MemoryError:
            self.error = InputError("there is not enough memory for that")
        except Exception as error:  # Else the view would wait for it for ever.
            logging.getLogger(__name__).exception("folding flat failed")
            self.error = InputError(f"that failed, and the design is unchanged: {error!r}")
        self.is_over = True


@dataclass(frozen=True, eq=False)
class FlatPicture:
    model: FlatModel
    side: Literal["front", "back", "xray"]
    panel: Panel


class Remedied(NamedTuple):
    design: Design
    message: str
    is_doubtful: bool = False
    selection: Selection | None = None


class FlatControls:
    """Read the attributes, and change them only through the methods, all on the window's thread.

    `wake` is called, on any thread, when there is something new; `update` should follow. `warn` is given
    what is too important, and too long, for the status bar alone.
    """

    def __init__(self, editor: Editor, wake: Callable[[], None], warn: Callable[[str], object]) -> None:
        self.editor, self._wake, self._warn = editor, wake, warn
        self.is_open = self.turned_over = self.xray = False
        self.state, self.view = 1, View()
        self.model: FlatModel | None = None
        """Of the editor's present pattern, in its first state."""
        self.picture: FlatPicture | None = None
        """The last one, which stays while the next is made."""
        self.refused_at: tuple[float, float] | None = None
        """The fault that kept the present pattern from being snapped."""
        self._pattern, self._wants_assignment = editor.design.pattern, False
        self._solving: Job[FlatModel] | None = None
        self._drawing: Job[FlatPicture] | None = None
        self.remedy = ""
        """The name of the change that is being worked out, such as "Mend"."""
        self._remedying: Job[Remedied] | None = None
        self._left: tuple[Job[FlatModel], FlatPicture] | None = None
        """What was shown of the present pattern when the view was closed."""
        self._asked: tuple[object, ...] = ()
        self._solver, self._drawer, self._remedier = (
            Background(f"creaselab-{name}", wake) for name in ("layers", "flat-picture", "remedy")
        )
        self._unsubscribe = editor.subscribe(self._follow_editor)

    # What there is to show

    @property
    def is_solving(self) -> bool:
        return bool(self._solving and not self._solving.is_over)

    @property
    def order(self) -> FlatModel | None:
        """The state that was left on show, for the other views, unless it is the first."""
        return self._left[1].model if self._left and self._left[1].model.state != 1 else None

    @property
    def is_working(self) -> bool:
        return self.is_solving or bool(self.remedy or (self._drawing and not self._drawing.is_over))

    @property
    def is_stale(self) -> bool:
        """Whether the picture is of an earlier pattern."""
        return bool(self.picture and self.picture.model.design.pattern is not self._pattern)

    @property
    def conflict(self) -> Conflict | None:
        return self.model.conflict if self.model else None

    @property
    def may_flip(self) -> bool:
        """Whether there is a conflict that other directions might clear. None makes the faces meet."""
        return bool(self.model and self.model.conflict and not misfit(self.model._reflection))

    @property
    def states(self) -> int:
        """How many can be stepped through."""
        return (self.model.states or 1) if self.model and self.model.foldable else 0

    @property
    def problem(self) -> InputError | None:
        return next((job.error for job in (self._solving, self._drawing) if job and job.error), None)

    @property
    def unassigned(self) -> int:
        return int((folds(self._pattern) & (self._pattern.assignments == "U")).sum())

    def update(self) -> None:
        """Takes up what the threads have found."""
        if self._remedying and self._remedying.is_over:
            self._finish_remedy(self._remedying)
        self.model = self._solving.answer if self._solving else None
        if self._drawing and self._drawing.answer:
            self.picture = self._drawing.answer
        if self.model:
            self._draw(self.model)
        if self._wants_assignment:
            self._assign_if_ready()

    def close(self) -> None:
        self.cancel()
        self._unsubscribe()
        for thread in (self._solver, self._drawer, self._remedier):
            thread.close()

    # Commands

    def toggle(self) -> None:
        """Opens or closes the view; or folds again, if it was stopped."""
        if self.is_open and (self.model or self.is_solving or self.problem):
            self.hide()
        else:
            self._solve()

    def hide(self) -> None:
        job, picture = self._solving, self.picture
        if job and job.answer and job.answer.states and picture and not self.is_stale:
            self._left = job, picture
        self._forget()
        self.is_open, self.picture = False, None

    def cancel(self) -> None:
        """An order that was found stays, though its states may be uncounted."""
        if self._solving:
            self._solving.cancel()
        if self._remedying:
            self._remedying.cancel()
            self.editor.say(f"{self.remedy} was stopped, and nothing was changed.")
        if self.picture and not self.is_stale:
            self.state = self.picture.model.state or 1
        self._remedying, self.remedy, self._wants_assignment = None, "", False
        self._wake()

    def step(self, by: int) -> None:
        if self.states:
            self.go_to((self.state - 1 + by) % self.states + 1)

    def go_to(self, state: int) -> None:
        self.state = max(1, min(state, self.states))
        self._wake()

    def turn_over(self) -> None:
        self.turned_over, self.xray = not self.turned_over, False
        self._wake()

    def toggle_xray(self) -> None:
        self.xray = not self.xray
        self._wake()

    def set_view(self, view: View) -> None:
        """For its colours."""
        if (view.front, view.back, view.background) != (
            self.view.front,
            self.view.back,
            self.view.background,
        ):
            self.view = view
            self._wake()

    def assign(self) -> None:
        """Makes each free hinge the mountain or valley that it is in the state shown, once that is known."""
        if not (self.model or self.is_solving):
            self._solve()
        self._wants_assignment = True
        self._wake()

    def free_conflict(self) -> None:
        """Makes the creases of the conflict free hinges, so that the solver may look for a way out."""
        if not self.conflict:
            return
        pattern, creases = self._pattern, np.array(self.conflict.creases, int)
        creases = creases[np.isin(pattern.assignments[creases], ["M", "V"])]
        letters, angles = pattern.assignments.copy(), pattern.angles.copy()
        letters[creases], angles[creases] = "U", 0
        if len(creases):
            freed = replace(pattern, assignments=letters, angles=angles)
            self._commit(replace(self.editor.design, pattern=freed), "Free the creases")
        note = " The steps fold as before, until you assign M and V." if self.editor.design.steps else ""
        self.editor.say(f"Freed {counted(len(creases), 'crease')}.{note}")

    def snap(self) -> None:
        def work(job: Job[Remedied]) -> None:
            from creaselab.exact.snapping import snap
            from creaselab.exact.verdicts import verdict_warnings

            snapped = snap(job.design, progress=job.progress)
            warnings = verdict_warnings(job.design, snapped.design, job.progress)
            job.answer = Remedied(snapped.design, " ".join([snapped.message, *warnings]), bool(warnings))

        self._begin_remedy("Snap to exact", work)

    def mend(self) -> None:
        """Flips creases so that it folds flat, and selects them."""

        def work(job: Job[Remedied]) -> None:
            mended = mend(job.design, time_limit=np.inf, progress=job.progress)
            design, note = job.design._refolded(mended.design.pattern)
            design = design if len(mended.flipped) else job.design
            job.answer = Remedied(
                design, f"{mended.message} {note}".strip(), bool(note), Selection(mended.flipped)
            )

        self._begin_remedy("Mend", work)

    def export(self, path: Path) -> Export:
        """The state and the side that are shown, on white."""
        flat_writer_for(path)
        if not (self.model and (picture := self.picture)) or self.is_stale:
            raise InputError(f"{path}: the last change has not been folded flat yet")
        model = replace(picture.model, design=self.editor.design, states=self.model.states)
        view = replace(self.view, background=View.background)

        def work(drafts: Sequence[Path], _: Progress) -> list[str]:
            model.save(*drafts, side=picture.side if model.foldable else "all", view=view)
            return []

        return Export([path], work)

    # Inside

    def _follow_editor(self) -> None:
        editor = self.editor
        if editor.design.pattern is self._pattern:
            return
        self._pattern, self.refused_at, self._left = editor.design.pattern, None, None
        if not (editor.undo_label or editor.redo_label):
            self.picture = None  # It is of another design.
        if self._remedying:
            self._remedying.cancel()
        if self.is_open:
            self._solve()
        self._wake()

    def _forget(self) -> None:
        for job in (self._solving, self._drawing):
            if job:
                job.cancel()
        self._solving = self._drawing = self.model = None
        self.state, self._asked, self._wants_assignment = 1, (), False
        self._wake()

    def _solve(self) -> None:
        def work(job: Job[FlatModel]) -> None:
            job.answer = layers(job.design, time_limit=np.inf, progress=job.progress)
            self._wake()
            if job.answer.foldable:
                counting = layers(job.design, count=True, time_limit=COUNTING_SECONDS, progress=job.progress)
                job.answer = counting if counting.states else job.answer

        self._forget()
        self.is_open = True
        if self._left:
            (self._solving, self.picture), self._left = self._left, None
            self.state = self.picture.model.state or 1
        else:
            self._solving = Job(self.editor.design)
            self._solver.ask(partial(self._solving.run, work))

    def _draw(self, first: FlatModel) -> None:
        state, view, last = self.state, self.view, self.picture
        side: Literal["front", "back", "xray"] = "back" if self.turned_over else "front"
        side = "xray" if self.xray or not first.foldable else side

        def work(job: Job[FlatPicture]) -> None:
            if last and last.model.design is first.design and last.model.state == state:
                model = last.model
            else:
                model = first.in_state(state, progress=job.progress) if first.foldable else first
            panel = xray(model, view) if side == "xray" else surface(model, view, front=side == "front")
            job.answer = FlatPicture(model, side, panel)

        if self._asked != (state, side, view):
            if self._drawing:
                self._drawing.cancel()
            self._asked, self._drawing = (state, side, view), Job(first.design)
            self._drawer.ask(partial(self._drawing.run, work))

    def _assign_if_ready(self) -> None:
        picture = self.picture
        if self.conflict:
            self._wants_assignment = False
            self.editor.say(f"No choice of mountains and valleys works. {self.conflict.message}", failed=True)
        elif picture and not self.is_stale and picture.model.state == self.state:
            self._wants_assignment, count, note = False, self.unassigned, ""
            if count:
                assigned, note = self.editor.design._refolded(picture.model.assigned().pattern)
                self._commit(assigned, "Assign mountains and valleys")
            self.editor.say(f"Assigned {counted(count, 'crease')}. {note}".strip())
            if note:
                self._warn(self.editor.message)

    def _begin_remedy(self, name: str, work: Callable[[Job[Remedied]], None]) -> None:
        if not self._remedying:
            self._remedying, self.remedy, self.refused_at = Job(self.editor.design), name, None
            self._remedier.ask(partial(self._remedying.run, work))
            self.editor.say(f"{name} is at work. Layers > Stop cancels it.")
            self._wake()

    def _finish_remedy(self, job: Job[Remedied]) -> None:
        name, self.remedy, self._remedying = self.remedy, "", None
        if job.design is not self.editor.design or not (job.answer or job.error):
            self.editor.say(f"{name} was dropped, since the design changed meanwhile.", failed=True)
        elif job.answer:
            self._commit(job.answer.design, name)
            if job.answer.selection:
                self.editor.select(job.answer.selection)
            self.editor.say(job.answer.message)
            if job.answer.is_doubtful:
                self._warn(job.answer.message)
        else:
            self.refused_at = getattr(job.error, "position", None)
            self.editor.say(sentence(str(job.error)), failed=True)
            self._warn(self.editor.message)

    def _commit(self, design: Design, label: str) -> None:
        self.editor.commit(design, label, Remap.identity(design.pattern))
