"""The steps' half of the editing model: which step is chosen, and all that adds or changes one."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from creaselab.design import Design
from creaselab.editing.background import Background
from creaselab.editing.editor import Editor
from creaselab.editing.sequence.hand import Hand, Tool
from creaselab.editing.sequence.player import Player, plays_alike
from creaselab.editing.sequence.survey import Colours, Fault, Picture, Survey
from creaselab.editing.sequence.trials import Manner, Trial, Wish, cause_of, glanced, tried
from creaselab.editing.wording import sentence
from creaselab.render.shot import Look
from creaselab.sequence import timeline
from creaselab.sequence.paper import Paper, in_degrees, runs_of
from creaselab.sequence.states import Lying
from creaselab.sequence.step import Move, name_of
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.selection import NOTHING

RESTING_SECONDS = 0.04
"""A fold is checked in full only once the pointer has kept still this long."""


class Recorder:
    """Read the attributes, and change them only through the methods, all on the window's thread.

    `wake` is called, on any thread, when there is something new; `update` should follow.
    """

    def __init__(self, editor: Editor, wake: Callable[[], None]) -> None:
        self.editor, self.wake = editor, wake
        self.is_open = False
        self.chosen = len(editor.design.steps)
        """The model is shown after this many steps, and a new step comes next."""
        self.tool: Tool = "bring"
        self.manner = Manner()
        self.groups: tuple[Move, ...] = ()
        """Creases that wait, with their angles, to become one step."""
        self.refusal = ""
        """Why the last thing that was asked for was not done."""
        self.player = Player(wake)
        self.survey = Survey(editor.design, Look().colours)
        self._design, self._is_surveyed, self._wants_face_on = editor.design, False, False
        self._older: dict[tuple[int, bool], Picture] = {}
        self._hand: Hand | None = None
        self._wished: Wish | None = None
        self._trial: Trial | None = None
        self._surveyor, self._trier = Background("creaselab-survey", wake), Background("creaselab-try", wake)
        self._unsubscribe = editor.subscribe(self._follow_editor)

    # What there is to show

    @property
    def is_settled(self) -> bool:
        is_drawn = not self.is_open or (self.survey.is_done and self._surveyor.is_idle)
        return is_drawn and self._trier.is_idle and not (self.player.is_working or self.player.playing)

    @property
    def fault(self) -> Fault | None:
        """The first step that geometry rules out, or that playing found blocked."""
        run, found = self.player.run, self.survey.fault
        if run and run.playback and (index := run.playback.failed) is not None:
            cause = run.playback.report.reason.removeprefix(name_of(index, run.design.steps[index]))
            return found if found and found.number <= index + 1 else Fault(index + 1, cause.lstrip(": "))
        return found

    @property
    def picture(self) -> Picture | None:
        """The model after the chosen step; or before the step that stops it from getting there."""
        fault = self.survey.fault
        return self.picture_after(
            min(self.chosen, fault.number - 1) if fault else self.chosen, self._wants_face_on
        )

    def picture_after(self, number: int, face_on: bool = False) -> Picture | None:
        """Just after an edit, the picture from before it stands in."""
        survey = self.survey
        is_coming = not (survey.is_done or (survey.fault and number >= survey.fault.number))
        return survey.pictures.get((number, face_on)) or (
            self._older.get((number, face_on)) if is_coming else None
        )

    @property
    def hand(self) -> Hand | None:
        """None while the model can't be folded on."""
        picture = self.survey.pictures.get((self.chosen, self._wants_face_on))
        if not (picture and picture.is_face_on) or self.player.is_shown:
            self._hand = None
        elif not self._hand or (self._hand.picture, self._hand.tool) != (picture, self.tool):
            self._hand = Hand(self.tool, picture, self._design)
        return self._hand

    @property
    def trial(self) -> Trial | None:
        """What the pointer's fold would do. It may be a moment behind the pointer."""
        trial, hand = self._trial, self.hand
        is_current = trial and trial.before is self._design and trial.number == self.chosen
        return trial if is_current and hand and hand.is_at_last_pick and self._wished else None

    @property
    def marked(self) -> tuple[Move, ...]:
        """The chosen step's creases."""
        return self._design.steps[self.chosen - 1].moves if self.chosen else ()

    def update(self, seconds: float, colours: Colours) -> None:
        if not self.is_open:
            return
        if not self._is_surveyed or colours != self.survey.colours:
            self._drop_survey(colours)
            self._is_surveyed = True
            self._surveyor.ask(partial(self.survey.work, self.chosen, self.wake))
        self.player.update(seconds)
        if self.player.is_shown:
            fault = self.fault if self.player.is_at_end else None
            self.chosen = fault.number if fault else math.ceil(self.player.time)

    def close(self) -> None:
        self._unsubscribe()
        self.survey.is_dropped = True
        self.player.cancel()
        self._surveyor.close()
        self._trier.close()

    # Choices

    def show(self, is_open: bool) -> None:
        if not is_open:
            self.player.cancel()
            self.player.leave()
        self.is_open = is_open
        self.let_go()

    def start_afresh(self) -> None:
        """For a design that has just been opened."""
        self.groups, self._older = (), {}
        self.choose(len(self._design.steps))

    def choose(self, number: int) -> None:
        self.player.leave()
        self.chosen, self._wants_face_on = min(max(number, 0), len(self._design.steps)), False
        self.let_go()

    def use(self, tool: Tool) -> None:
        self.tool = tool
        self.choose(self.chosen) if self.player.is_shown else self.let_go()

    def set_manner(self, **changes: Any) -> None:
        self.manner, self.refusal = replace(self.manner, **changes), ""
        self.player.leave()
        self._try()

    def toggle_play(self) -> None:
        """Plays on from the chosen step, or from the flat sheet if there is no more to see."""
        player, fault, last = self.player, self.fault, len(self._design.steps)
        if player.playing:
            player.pause()
        elif last:
            now = player.time if player.is_shown else self.chosen
            is_at_end = now >= last or (fault and self.chosen >= fault.number)
            self.scrub(0 if is_at_end or not player.run else now, playing=True)

    def scrub(self, to: float, playing: bool = False) -> None:
        if self._design.steps:
            self.player.go_to(self._design, min(max(to, 0), len(self._design.steps)), playing)
            self.let_go()

    # The pointer on the model. `point` is in the viewer's plane, and `radius` is about ten pixels.

    def move(self, point: Floats, radius: float, snaps: bool = True) -> None:
        if hand := self.hand:
            hand.move(point, radius, snaps)
            self._try()

    def press(self, point: Floats, radius: float, snaps: bool = True) -> None:
        self.refusal = ""
        if hand := self.hand:
            hand.move(point, radius, snaps)
            self._pick(hand)
        elif self.picture and not self.picture.is_face_on:
            self._wants_face_on = True
        self.wake()

    def release(self, point: Floats, radius: float, snaps: bool = True) -> None:
        if (hand := self.hand) and len(hand.picks) == 1:
            hand.move(point, radius, snaps)
            if hand.is_away:
                self._pick(hand)

    def leave(self) -> None:
        if hand := self.hand:
            hand.hover = None
            self._try()

    def let_go(self) -> None:
        """Drops the picks so far."""
        self._hand, self._wished, self._trial, self.refusal = None, None, None, ""
        self.wake()

    # New steps, each after the chosen one

    def turn_over(self, axis: float = 90) -> None:
        self._add("Turn over", lambda design: design.turn_over(axis))

    def rotate(self, degrees: float) -> None:
        """Adds to the chosen step, if that is a rotation too."""
        steps, index = list(self._design.steps), self.chosen - 1
        if index < 0 or steps[index].kind != "rotate":
            self._add("Rotate", lambda design: design.rotate(degrees))
            return
        angle = math.remainder(steps[index].angle + degrees, 360)
        steps[index : index + 1] = [replace(steps[index], angle=angle)] if angle else []
        self._commit(replace(self._design, steps=tuple(steps)), "Rotate", index + bool(angle))

    def hold_selection(self, degrees: float | None) -> None:
        """Sets the selected creases aside for the next step. Without an angle, each keeps its drawn one."""
        pattern = self._design.pattern
        selected = np.isin(np.arange(len(pattern.edges)), self.editor.selection.edges) & Paper(pattern).hinges
        angles = in_degrees(pattern.angles) if degrees is None else np.full(len(selected), degrees)
        self.groups += tuple(
            Move(runs_of(pattern, selected & (angles == angle)), angle)
            for angle in np.unique(angles[selected]).tolist()
        )
        self.editor.select(NOTHING)
        self.let_go()
        if not selected.any():
            self._refuse("the selection holds no crease")

    def drop_groups(self) -> None:
        self.groups = ()
        self.let_go()

    def move_selection(self, degrees: float | None) -> None:
        """One step from the groups that were set aside, and the selected creases."""
        groups, selection = self.groups, self.editor.selection
        if selection:
            self.hold_selection(degrees)
        moves, self.groups = self.groups, groups
        if moves and self._add(
            "Move creases", lambda design: design.move_creases(moves, unfold=self.manner.unfold)
        ):
            self.groups = ()
        else:
            self.editor.select(selection)

    # The chosen step

    def delete(self) -> None:
        if self.chosen:
            self._commit(timeline.removed(self._design, self.chosen - 1), "Delete step", self.chosen - 1)

    def move_to(self, number: int) -> None:
        if self.chosen and number != self.chosen and 1 <= number <= len(self._design.steps):
            self._commit(timeline.reordered(self._design, self.chosen - 1, number - 1), "Move step", number)

    def rename(self, number: int, caption: str) -> None:
        steps = self._design.steps
        if 1 <= number <= len(steps) and (caption := caption.strip()) != steps[number - 1].caption:
            self.editor.commit(timeline.renamed(self._design, number - 1, caption), "Rename step")

    # Inside

    def _pick(self, hand: Hand) -> None:
        if not hand.is_at_last_pick:
            hand.pick()
            self._try()
            return
        wish, trial = hand.wish(self.manner), self.trial
        self.let_go()
        if wish:
            if not (trial and trial.after and trial.wish == wish):
                trial = tried(self._design, self.chosen, wish)
            if trial.after:
                self._commit(trial.after, f"{wish.manner.technique.capitalize()} fold", self.chosen + 1)
            else:
                self._refuse(trial.refusal)

    def _try(self) -> None:
        hand, design, number, before = self.hand, self._design, self.chosen, self._wished
        self._wished = wish = hand.wish(self.manner) if hand else None

        def try_out(wish: Wish, lying: Lying) -> None:
            self._trial = glanced(design, number, wish, lying)
            self.wake()
            time.sleep(RESTING_SECONDS)
            if wish == self._wished:
                self._trial = tried(design, number, wish)

        if hand and wish and wish != before:
            self._trier.ask(partial(try_out, wish, hand.picture.lying))
        self.wake()

    def _add(self, label: str, add: Callable[[Design], Design]) -> bool:
        try:
            design = timeline.inserted_by(self._design, self.chosen, add)
        except InputError as error:
            is_earlier = self.survey.fault and self.survey.fault.number <= self.chosen
            self._refuse(str(error) if is_earlier else cause_of(error))
            return False
        self._commit(design, label, self.chosen + 1)
        return True

    def _commit(self, design: Design, label: str, chosen: int) -> None:
        self.editor.commit(design, label)
        self.choose(chosen)

    def _refuse(self, cause: str) -> None:
        self.refusal = sentence(cause)
        self.wake()

    def _drop_survey(self, colours: Colours) -> None:
        old = self.survey
        old.is_dropped = True
        self._older = old.pictures if old.is_done else {**self._older, **old.pictures}
        self.survey, self._is_surveyed = Survey(self._design, colours), False

    def _follow_editor(self) -> None:
        before, self._design = self._design, self.editor.design
        if before is self._design:
            return
        self.player.follow(self._design)
        if not plays_alike(before, self._design):
            self._drop_survey(self.survey.colours)
            self.choose(chosen_after(before, self._design, self.chosen))
        self.wake()


def chosen_after(before: Design, after: Design, chosen: int) -> int:
    """After an undo or a redo that adds or takes away steps, the place where that happened."""
    old, new = ([replace(step, made=()) for step in design.steps] for design in (before, after))
    if len(old) == len(new):
        return chosen
    same = next((n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), None)
    return (min(len(old), len(new)) if same is None else same) + max(len(new) - len(old), 0)
