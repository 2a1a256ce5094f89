"""The editing model: everything that the window shows and does, without the window.

    event -> sheet point -> tool or command -> new Design -> one notification -> views redraw

A view subscribes, keeps the values that it last drew, and redraws those that are no longer the same object:
`design.pattern`, `design.guides`, `design._tracing`, `selection`, `preview`, `hover`, `violations`, `snap`,
`symmetry`, `pen`, `tool` and `options` are all frozen, and are replaced only when they change.
"""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from creaselab.design import Design
from creaselab.editing.applying import applied, followed
from creaselab.editing.clipboard import Clipboard, private_clipboard
from creaselab.editing.gesture import Gesture
from creaselab.editing.history import History, State, Step
from creaselab.editing.pointer import NO_HOVER, Drag, Hover, Pointer, hover_at, pick_at
from creaselab.editing.toolbox import PARAMETERS, TOOLS
from creaselab.editing.wording import sentence
from creaselab.generating import generate
from creaselab.tracing import tracing_of
from creaselab_mesh.arrays import Floats
from creaselab_mesh.edits import Remap
from creaselab_mesh.errors import InputError
from creaselab_mesh.foldability import Violation
from creaselab_mesh.pen import Pen, images_of
from creaselab_mesh.selection import NOTHING, Selection
from creaselab_mesh.sheet import Sheet
from creaselab_mesh.snapping import Snapper, SnapSettings
from creaselab_mesh.symmetry import Symmetry
from creaselab_mesh.tools.changes import Change
from creaselab_mesh.tools.lines import ERASE, LINE
from creaselab_mesh.tools.tool import NO_PREVIEW, Bench, Pick, Preview, Tool

Button = Literal["left", "right"]


def _bounds(points: Floats) -> list[tuple[float, float]]:
    return [(column.min(), column.max()) for column in points.T]


class Editor:
    """One open design. Read the attributes, and change them only through the methods.

    No method raises: what fails becomes `message`, with `failed` set, and the design stays. Each method
    tells the subscribers once, when it is done. Use it from one thread.
    """

    def __init__(self, design: Design | None = None, clipboard: Clipboard | None = None) -> None:
        """Starts on a blank square unless given a design. The window passes the system's clipboard."""
        self.design = Design.blank() if design is None else design
        self.clipboard = clipboard or private_clipboard()
        self.selection = NOTHING
        """`selection.edges` are rows of `design.pattern.edges`, and `selection.guides` of `design.guides`."""
        self.pen = Pen()
        """The kind (`pen.letter`) and angle (`pen.angle`, radians) of new lines."""
        self.snap = SnapSettings()
        self.symmetry = self.design._symmetry
        """Applied to every edit. Draw `symmetry.axes(reach)`."""
        self.tool: Tool = LINE
        self.options: Mapping[str, Any] = MappingProxyType({n: p.default for n, p in PARAMETERS.items()})
        """The value of every tool's parameters, by name. Offer those in `tool.parameters`."""
        self.preview: Preview = NO_PREVIEW
        self.hover: Hover = NO_HOVER
        self.message = ""
        """What the last click or command had to say. The next one clears it."""
        self.failed = False
        """Whether `message` tells of a failure."""
        self._history = History()
        self._live: Step | None = None
        self._saved: Design | None = self.design
        self._subscribers: list[Callable[[], object]] = []
        self._depth = 0
        self._centred = False
        """Whether the symmetry follows the middle of the sheet."""
        self._sheet = Sheet(self.design.pattern, self.design.guides, self.snap)
        self._lasting_tool = self.tool
        self._gesture = Gesture(self.tool, self._bench())
        self._pointer: Pointer | None = None
        self._drag: Drag | None = None
        self._refreshed = self.design.pattern

    # What there is to show

    @property
    def prompt(self) -> str:
        """What to do next, for the status bar. Never empty."""
        return self._active.ask.prompt

    @property
    def sheet(self) -> Sheet:
        """The pattern and guides, indexed for finding things."""
        old, design = self._sheet, self.design
        if old.pattern is not design.pattern or old.guides is not design.guides or old.snap is not self.snap:
            self._sheet = old.updated(design.pattern, design.guides, self.snap)
        return self._sheet

    @property
    def snapper(self) -> Snapper:
        """For `grid_segments()` and `face(xy)`."""
        return self.sheet.snapper

    @property
    def violations(self) -> tuple[Violation, ...]:
        """The vertices that can't fold flat. Worked out on first use after an edit."""
        return self.sheet.violations

    @property
    def modified(self) -> bool:
        """Whether there are unsaved changes. Undoing back to the saved design clears it."""
        return self.design is not self._saved

    @property
    def design_to_save(self) -> Design:
        """With the symmetry, which is a setting and no step of undo."""
        design = self.design
        return design if design._symmetry == self.symmetry else replace(design, _symmetry=self.symmetry)

    @property
    def undo_label(self) -> str | None:
        """What `undo` would take back, such as "Line"; None if there is nothing."""
        step = self._live or next(reversed(self._history.done), None)
        return step.label if step else None

    @property
    def redo_label(self) -> str | None:
        return self._history.undone[-1].label if self._history.undone and not self._live else None

    @property
    def has_picks(self) -> bool:
        """Whether the tool is part of the way through."""
        return bool(self._gesture.picks)

    @property
    def can_finish(self) -> bool:
        return self._gesture.ask.optional

    def subscribe(self, callback: Callable[[], object]) -> Callable[[], None]:
        """Calls back once after each change, with no arguments. Returns the function that unsubscribes."""
        self._subscribers.append(callback)
        return lambda: self._subscribers.remove(callback)

    # The pointer. `xy` is in sheet coordinates, `radius` is about ten pixels in the sheet's unit, and
    # `modifiers` holds any of "shift", "ctrl" and "alt". Panning and zooming are the window's own.

    def press(
        self, xy: ArrayLike, radius: float, button: Button = "left", modifiers: Collection[str] = ()
    ) -> None:
        """The left button answers the tool. The right one erases, or cancels a tool that has picks."""
        with self._changing():
            self._pointer, self._drag = Pointer.at(xy, radius, modifiers), None
            if button == "right" and self.has_picks:
                self._restart()
            elif button in ("left", "right"):
                gesture = self._gesture if button == "left" else Gesture(ERASE, self._bench())
                drag = Drag(button, gesture, [self._pointer.xy], stroke=gesture.ask.wants == "stroke")
                if drag.stroke or not self._answer(gesture, self._pick(gesture)):
                    self._drag = drag

    def move(
        self, xy: ArrayLike, radius: float, button: Button | None = None, modifiers: Collection[str] = ()
    ) -> None:
        """Call it whether or not a button is down; the editor remembers which one was pressed."""
        with self._changing(keep_message=True):
            self._pointer = Pointer.at(xy, radius, modifiers)
            if self._drag:
                self._drag.reach(self._pointer)

    def release(
        self, xy: ArrayLike, radius: float, button: Button = "left", modifiers: Collection[str] = ()
    ) -> None:
        with self._changing(keep_message=True):
            self._pointer = Pointer.at(xy, radius, modifiers)
            if (drag := self._drag) is None or drag.button != button:
                return
            drag.reach(self._pointer)
            try:
                if drag.stroke or (drag.gesture.ask.by_drag and drag.is_away(self._pointer)):
                    self._answer(drag.gesture, self._pick(drag.gesture))
            finally:
                self._drag = None

    def leave(self) -> None:
        """The pointer has left the view."""
        with self._changing(keep_message=True):
            self._pointer = self._pointer if self._drag else None

    def click(self, xy: ArrayLike, radius: float, modifiers: Collection[str] = ()) -> None:
        """Presses and releases the left button, for scripts."""
        with self._changing():
            self.press(xy, radius, "left", modifiers)
            self.release(xy, radius, "left", modifiers)

    # Commands and settings

    def run(self, name: str) -> None:
        """Runs a row of `creaselab.editing.commands.COMMANDS`."""
        from creaselab.editing.commands import COMMANDS  # The table is built on this class.

        with self._changing():
            if name not in COMMANDS:
                raise InputError(f"there is no command {name!r}")
            if not (command := COMMANDS[name]).enabled(self):
                raise InputError(command.refusal or f"{command.label} can't be used now")
            command.run(self)

    def use(self, tool: Tool | str) -> None:
        """Takes up a tool, or the one of that name in `TOOLS`."""
        with self._changing():
            if isinstance(tool, str) and tool not in TOOLS:
                raise InputError(f"there is no tool {tool!r}")
            self.tool = TOOLS[tool] if isinstance(tool, str) else tool
            self._lasting_tool = self._lasting_tool if self.tool.once else self.tool
            self._restart()

    def cancel(self) -> None:
        """Esc: drops the picks so far; or else a passing tool; or else the selection; or else the tool."""
        with self._changing():
            if self.has_picks or self._drag:
                self._restart()
            elif self.tool.once:
                self.use(self._lasting_tool)
            elif self.selection:
                self.selection = NOTHING
            else:
                self.use(LINE)

    def finish(self) -> None:
        """Enter: ends a curve or a polygon."""
        with self._changing():
            if self.can_finish:
                self._answer(self._gesture, Pick(np.zeros(2), last=True))

    def take_back(self) -> None:
        """Forgets the tool's last pick."""
        with self._changing():
            self._drag = None
            self._gesture.replay(self._gesture.picks[:-1])

    def set_pen(self, letter: str | None = None, degrees: float | None = None) -> None:
        """Chooses the kind of new lines (a key of `KIND_NAMES`), how far they fold, or both."""
        with self._changing():
            self.pen = Pen(
                self.pen.letter if letter is None else letter,
                self.pen.angle if degrees is None else math.radians(degrees),
            )

    def set_snap(self, **changes: Any) -> None:
        """Changes fields of `snap`."""
        with self._changing():
            self.snap = replace(self.snap, **changes)

    def set_option(self, name: str, value: object) -> None:
        with self._changing():
            if name not in PARAMETERS:
                raise InputError(f"no tool has an option {name!r}")
            self.options = MappingProxyType({**self.options, name: PARAMETERS[name].checked(value)})

    def set_symmetry(self, order: int = 1, mirror: float | None = None) -> None:
        """About the middle of the sheet: `order` turns, and mirror lines of which one is `mirror` degrees
        from the x axis. With no arguments, turns symmetry off."""
        with self._changing():
            x, y = self.sheet.centre.tolist()
            self.symmetry = Symmetry((x, y), order, None if mirror is None else math.radians(mirror))
            self._centred = True

    def select(self, selection: Selection) -> None:
        """For instance `select(Selection(edges=np.array([3])))`, when a crease is clicked in another view."""
        with self._changing():
            self.sheet.check(selection)
            self.selection = selection

    def say(self, message: str, failed: bool = False) -> None:
        """Sets `message`, which is how the window's own commands report."""
        with self._changing():
            self.message, self.failed = message, failed

    # Changing the design

    def commit(self, design: Design, label: str, remap: Remap | None = None, live: bool = False) -> None:
        """The one way that the design changes, and one step of undo.

        If the pattern is another one, `remap` carries the selection over; without it, it is dropped.
        `live` commits in a row with one label make one step, for a slider or a dialog: see `end_live`.
        """
        with self._changing():
            if not live or (self._live and self._live.label != label):
                self.end_live()
            if design is self.design:
                return
            before = State(self.design, self.selection)
            self._show(State(design, followed(self.selection, self.design, design, remap)))
            self._live = Step(label, self._live.before if self._live else before, self._state)
            if not live:
                self.end_live()

    def end_live(self, keep: bool = True) -> None:
        """Closes the step that live commits have made, or with `keep=False` goes back to before it.

        Any other commit, or an undo, also closes it.
        """
        with self._changing():
            step, self._live = self._live, None
            if step and keep:
                self._history.record(step)
            elif step:
                self._show(step.before)

    def apply(self, change: Change, label: str, live: bool = False) -> None:
        """Carries out a change from `creaselab_mesh.tools.changes`, with the symmetry that is on.

        For instance `apply(SetAngle(editor.selection, radians), "Fold angle", live=True)`.
        """
        with self._changing():
            if isinstance(change, Symmetry):
                self.symmetry, self._centred = change, False
                return
            if not live:
                self.end_live()
            outcome = applied(change, self.design, self.selection, self.symmetry)
            if outcome.design is not self.design:
                self.commit(outcome.design, label, live=True)
                self.selection = outcome.selection
                self._live = self._live and replace(self._live, after=self._state)
                if not live:
                    self.end_live()
            self.selection, self.message, self.failed = outcome.selection, outcome.note, False

    def generate(self, kind: str, parameters: Mapping[str, Any] = MappingProxyType({})) -> None:
        """Replaces the pattern by a generator's, on the same paper. It is live: call it whenever a control
        changes, then `end_live()` for OK or `end_live(keep=False)` for Cancel."""
        with self._changing():
            old = self.design
            made = generate(kind, **parameters)
            paper = replace(made, material=old.material, sheet_size=old.sheet_size, author=old.author)
            paper = replace(paper, scene=old.scene or made.scene, _appearance=old._appearance)
            self.commit(paper, "Generate", live=True)

    def trace(self, data: bytes, name: str = "the file") -> None:
        """Lays an image file's contents under the sheet, as `design._tracing`. `name` is for the message."""
        with self._changing():
            try:
                tracing = tracing_of(data, self.design.pattern)
            except InputError as error:
                raise InputError(f"can't trace {name}: {error}") from None
            self.commit(replace(self.design, _tracing=tracing), "Trace an image")

    def undo(self) -> None:
        with self._changing():
            self.end_live()
            if label := self.undo_label:
                self._show(self._history.undo())
                self.message = f"Undone: {label}."

    def redo(self) -> None:
        with self._changing():
            self.end_live()
            if label := self.redo_label:
                self._show(self._history.redo())
                self.message = f"Redone: {label}."

    def reset(self, design: Design, saved: bool = True) -> None:
        """Starts on another design, with no history. `saved=False` is for recovered work."""
        with self._changing():
            self._history, self._live, self._saved = History(), None, design if saved else None
            self.symmetry, self.tool, self._centred = design._symmetry, self._lasting_tool, False
            self._show(State(design, NOTHING))
            self._centred = bool(self.symmetry) and self.symmetry.centre == tuple(self.sheet.centre.tolist())
            self._restart()

    def mark_saved(self, design: Design | None = None) -> None:
        """Records that this design, or the present one, is what the file holds."""
        with self._changing(keep_message=True):
            self._saved = self.design if design is None else design

    # Inside

    @property
    def _state(self) -> State:
        return State(self.design, self.selection)

    @property
    def _active(self) -> Gesture:
        return self._drag.gesture if self._drag else self._gesture

    def _show(self, state: State) -> None:
        old, new = self.design.pattern.vertices, state.design.pattern.vertices
        self.design, self.selection = state.design, state.selection
        if self.symmetry and self._centred and new is not old and _bounds(new) != _bounds(old):
            x, y = self.sheet.centre.tolist()
            self.symmetry = replace(self.symmetry, centre=(x, y))

    def _bench(self) -> Bench:
        return Bench(self.sheet, self.pen, self.selection, self.options)

    def _restart(self) -> None:
        self._gesture, self._drag = Gesture(self.tool, self._bench()), None

    def _pick(self, gesture: Gesture) -> Pick | None:
        return pick_at(self.sheet, gesture.ask, self._pointer, self._drag)[0] if self._pointer else None

    def _answer(self, gesture: Gesture, pick: Pick | None) -> bool:
        """Whether that finished the tool."""
        if pick is None:
            raise InputError("there is no line there")
        if (change := gesture.answer(pick)) is None:
            return False
        self.apply(change, gesture.tool.label)
        if gesture is self._gesture:
            self.tool = self.tool if self.failed else self._lasting_tool
            self._restart()
        return True

    def _refresh(self) -> None:
        """Brings the tool, the preview and the hover up to date with everything else."""
        old, new = self._gesture.bench, self._bench()
        # Faults are looked for when the pointer next moves, so that an edit can be shown first.
        explain, self._refreshed = self._refreshed is new.sheet.pattern, new.sheet.pattern
        if (
            old.sheet.pattern is not new.sheet.pattern
            or old.sheet.guides is not new.sheet.guides
            or old.selection is not new.selection
        ):
            self._restart()
        elif any(vars(old)[name] is not value for name, value in vars(new).items()):
            self._gesture.bench = new
            self._gesture.replay(self._gesture.picks)
        gesture = self._active
        pick, hover = None, NO_HOVER
        if self._pointer:
            pick, snap = pick_at(new.sheet, gesture.ask, self._pointer, self._drag)
            hover = hover_at(new.sheet, self._pointer, pick, snap, explain)
        self.hover = self.hover if hover == self.hover else hover
        self.preview = gesture.preview(pick)
        if self.symmetry and len(self.preview.lines.segments):
            self.preview = replace(self.preview, lines=images_of(self.preview.lines, self.symmetry.matrices))

    @contextmanager
    def _changing(self, keep_message: bool = False) -> Iterator[None]:
        """Turns failures into messages, and tells the subscribers when the outermost call ends."""
        if not self._depth and not keep_message:
            self.message, self.failed = "", False
        self._depth += 1
        try:
            with self._reporting():
                yield
        finally:
            self._depth -= 1
        if not self._depth:
            with self._reporting():
                self._refresh()
            for callback in list(self._subscribers):
                callback()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.message, self.failed = sentence(str(error)), True
        except Exception as error:  # A fault of ours must not cost the user the design either.
            logging.getLogger(__name__).exception("an edit failed")
            self.message, self.failed = f"That failed, and the design is unchanged: {error!r}", True
