"""The folding half of the editing model: what the 3D view shows and does, without the window."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from creaselab.appearance import SIDES
from creaselab.backends import Backend, Solver
from creaselab.design import Design
from creaselab.editing.clashes import Clashes
from creaselab.editing.editor import Editor
from creaselab.editing.live import MANY_EDGES, FoldRequest, LiveFold
from creaselab.editing.orbit import Orbit
from creaselab.editing.showing import Showing, Shown
from creaselab.flat.model import FlatModel
from creaselab.formats.patterns import read_bytes
from creaselab.model import Model
from creaselab.render.camera import angles_of
from creaselab.render.shot import Look
from creaselab.render.view import Rgb, View, parse_colour
from creaselab.tracing import stored_image
from creaselab_lattice.material import Material
from creaselab_lattice.pins import Pin
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

Mode = Literal["turn", "pull", "pin", "rigid"]
FRONT, BACK = 0, 1
PLAY_PERCENT_PER_SECOND = 30.0
FRAME_WAIT_SECONDS = 0.1
POOR_VIEW = 0.7
"""A view is poor if it shows less than this share of the paper that the best one does."""
PLAY_LEAD = 6.0
"""Play waits for a solver that is this many percent behind, so that a large design skips nothing."""


class FoldControls:
    """Read the attributes, and change them only through the methods, all on the window's thread.

    `wake` is called, on any thread, when there is something new; `update` should follow.
    """

    def __init__(self, editor: Editor, wake: Callable[[], None]) -> None:
        self.editor, self._wake = editor, wake
        self.request = FoldRequest(editor.design)
        self.mode: Mode = "turn"
        self.look, self.orbit = Look(), Orbit()
        self.playing = False
        self.shown: Shown | None = None
        """The last frame that had a shape, unless this pattern can't be folded."""
        self.newest: Shown | None = None
        self.steered = False
        """Whether the pointer is holding the camera or the paper, so that the view must keep still."""
        self._wants_best_view, self._is_users_view, self._unglided = True, False, 0.0
        self._design, self._awaits_first_frame = editor.design, True
        self._showing = Showing(wake)
        self._live: LiveFold = LiveFold(self._take_frame, wake)
        self._unsubscribe = editor.subscribe(self._follow_editor)
        self._follow_appearance()
        self._ask()

    @property
    def is_working(self) -> bool:
        """Whether there is something to cancel."""
        newest = self.newest
        return self.playing or not (newest and newest.live.request is self.request and newest.live.settled)

    @property
    def is_settled(self) -> bool:
        return not self.is_working and bool(self.newest and self.newest.is_final)

    @property
    def share(self) -> float | None:
        """How much is done of a fold that shows no frames on its way."""
        return self._live.share if self.is_working else None

    @property
    def clashes(self) -> Clashes | None:
        """Those of the shape that is shown, if it is of the editor's pattern."""
        shown = self.shown
        return shown.clashes if shown and shown.live.request.design.pattern is self._design.pattern else None

    def update(self, seconds: float) -> None:
        """Takes up the newest frame, and moves play and the camera on by `seconds`."""
        before, self.newest = self.shown, self._newest_of_this_design()
        if newest := self.newest:
            pattern = newest.live.request.design.pattern
            if newest.shape or not before or before.live.request.design.pattern is not pattern:
                self.shown = newest
            self.playing &= not (
                newest.live.request is self.request and newest.live.problem and not newest.shape
            )
        if self.playing:
            self._play_on(seconds)
        if not (self.shown and self.shown.shape) or self.steered:
            return
        positions = self.shown.shape.surface.positions
        if (orientation := self._better_orientation(self.shown, self.shown is not before)) is not None:
            self._wants_best_view = False
            self.orbit.frame(positions, orientation)
        elif self.shown is not before:
            self.orbit.frame(positions)
        self._unglided += seconds
        # While frames are coming, a picture for the camera's sake alone would only slow the solver.
        if self.shown is not before or not self.is_working or self._unglided > FRAME_WAIT_SECONDS:
            self.orbit.glide(self._unglided if before and before.shape else math.inf)
            self._unglided = 0.0

    def model(self) -> Model:
        """The shape that is shown. If it is still moving, its report says so."""
        shown = self.shown
        if not shown:
            raise InputError("the paper has not been folded yet")
        model = shown.model or shown.live.model()
        if not folds_alike(model.design, design := self.editor.design):
            return model
        return replace(model, design=design, _folded=replace(model._folded, design=design))

    def view(self) -> View:
        """For pictures that look as the 3D view does, on white."""
        azimuth, elevation, roll = angles_of(self.orbit.camera.orientation)
        view = View(
            azimuth=azimuth,
            elevation=elevation,
            roll=roll,
            colouring="strain" if self.look.by_strain else "paper",
        )
        return self.editor.design._appearance.shown_in(view)

    def close(self) -> None:
        self._unsubscribe()
        self._live.close()
        self._showing.close()

    # The fold

    def set_percent(self, percent: float) -> None:
        self.playing = False
        if (percent := float(np.clip(percent, -100, 100))) != self.request.percent:
            self._ask(replace(self.request, percent=percent))

    def hold_slider(self, is_held: bool) -> None:
        """The paper is not stiffened until the slider is let go."""
        self.playing = False
        self._ask(replace(self.request, passing=is_held))

    def set_solver(self, solver: Solver) -> None:
        """The dynamic solver turns contact off."""
        contact = self.request.contact and solver == "equilibrium"
        self._ask(replace(self.request, solver=solver, contact=contact))

    def set_contact(self, contact: bool) -> None:
        """Contact takes the equilibrium solver."""
        solver = "equilibrium" if contact else self.request.solver
        self._ask(replace(self.request, solver=solver, contact=contact))

    def set_adaptive(self, adaptive: bool) -> None:
        self._ask(replace(self.request, adaptive=adaptive))

    def set_backend(self, backend: Backend) -> None:
        self._ask(replace(self.request, backend=backend))

    def set_material(self, material: Material) -> None:
        if material != self.editor.design.material:
            self.editor.commit(replace(self.editor.design, material=material), "Material")

    def pull(self, hand: Pin | None) -> None:
        self._ask(replace(self.request, drag=hand))

    def toggle_play(self) -> None:
        """Folds on to the end, or from flat if it is there."""
        self.playing = not self.playing
        if self.playing and abs(self.request.percent) == 100:
            self._ask(replace(self.request, percent=math.copysign(0, self.request.percent)), from_flat=True)
        self._wake()

    def restart(self) -> None:
        self.playing = False
        self._ask(from_flat=True)

    def cancel(self) -> None:
        self.playing = False
        self._live.cancel()
        self._wake()

    def release_all(self) -> None:
        if (design := self.editor.design).pins or design.rigid:
            self.editor.commit(replace(design, pins=(), rigid=()), "Release all")

    # The view

    def set_mode(self, mode: Mode) -> None:
        self.mode = mode
        self._wake()

    def best_view(self) -> None:
        """At once if the fold has settled, and otherwise when it has."""
        self._wants_best_view, self._is_users_view, self.orbit.follows = True, False, True
        self._wake()

    def keep_view(self) -> None:
        """The user has moved the camera, so it must not swing away when the fold settles."""
        self._wants_best_view, self._is_users_view = False, True
        self._wake()

    def show_strain(self, on: bool) -> None:
        self.look = replace(self.look, by_strain=on)
        self._wake()

    def set_colour(self, side: int, colour: Rgb) -> None:
        """The side loses its texture."""
        name = SIDES[side]
        self._dress(f"{name} colour", **{name: "#" + bytes(colour).hex(), f"{name}_texture": None})

    def set_texture(self, side: int, path: str | os.PathLike[str] | None) -> None:
        """A file that can't be used becomes the editor's message."""
        try:
            image = None if path is None else stored_image(read_bytes(Path(path)))[0]
        except InputError as error:
            self.editor.say(f"{path} can't be put on the paper: {error}.", failed=True)
            return
        self._dress(f"{SIDES[side]} texture", **{f"{SIDES[side]}_texture": image})

    def set_order(self, order: FlatModel | None) -> None:
        """The state in which the layers of the present pattern are shown, until it is edited."""
        if order is not self.request.order:
            self._ask(replace(self.request, order=order))

    # Inside

    def _dress(self, label: str, **changes: Any) -> None:
        self.show_strain(False)
        design = self.editor.design
        if (appearance := replace(design._appearance, **changes)) != design._appearance:
            self.editor.commit(replace(design, _appearance=appearance), label.capitalize())

    def _follow_appearance(self) -> None:
        view = self.editor.design._appearance.shown_in(View())
        front, back = view._images
        colours = parse_colour(view.front), parse_colour(view.back)
        self.look = replace(self.look, colours=colours, images=(front, back))
        self._wake()

    def _ask(self, request: FoldRequest | None = None, *, from_flat: bool = False) -> None:
        # Always a new object, which tells its frames from those of an equal request before it.
        self.request = replace(request or self.request)
        self._live.ask(self.request, from_flat=from_flat)
        self._wake()

    def _take_frame(self) -> None:
        if live := self._live.latest:
            self._showing.take(live)

    def _newest_of_this_design(self) -> Shown | None:
        """A frame from before an edit is worth showing, but not one of the design that was open before."""
        latest = self._showing.latest
        if latest and latest.live.request.design.pattern is self._design.pattern:
            self._awaits_first_frame = False
        return None if self._awaits_first_frame else latest

    def _follow_editor(self) -> None:
        editor, before = self.editor, self._design
        self._design = design = editor.design
        self._live.rest(editor.has_picks and len(design.pattern.edges) > MANY_EDGES)
        if design._appearance != before._appearance:
            self._follow_appearance()
        if folds_alike(before, design):
            return
        is_another = before.title != design.title or not (editor.undo_label or editor.redo_label)
        if is_another:
            self.playing, self._awaits_first_frame = False, True
            self.shown = self.newest = None
            self.best_view()
        # The shape so far says little about a sheet of another size, such as a generator's next.
        old_size, new_size = ([np.ptp(axis) for axis in each.pattern.vertices.T] for each in (before, design))
        is_resized = not np.allclose(old_size, new_size, atol=0)
        order = self.request.order if design.pattern is before.pattern else None
        self._ask(
            replace(self.request, design=design, drag=None, order=order), from_flat=is_another or is_resized
        )

    def _better_orientation(self, shown: Shown, is_new: bool) -> Floats | None:
        """The best view, if it was asked for, or if the model has come to rest edge on to our own camera."""
        if not (self.is_settled and shown.shape) or shown.orientation is None:
            return None
        if self._wants_best_view:
            return shown.orientation
        if self._is_users_view or not is_new:
            return None
        now, best = map(shown.shape.area_seen, (self.orbit.camera.orientation, shown.orientation))
        return shown.orientation if now < POOR_VIEW * best else None

    def _play_on(self, seconds: float) -> None:
        asked, reached = self.request.percent, self.shown.live.percent if self.shown else 0.0
        if abs(asked - reached) < PLAY_LEAD:
            stride = min(PLAY_PERCENT_PER_SECOND * seconds, PLAY_LEAD)  # The window may have been held up.
            percent = math.copysign(min(abs(asked) + stride, 100), asked)
            self.playing = abs(percent) < 100
            self._ask(replace(self.request, percent=percent))
        elif self.newest and self.newest.live.request is self.request and self.newest.live.settled:
            self._ask()  # It was stopped short of the slider.


def folds_alike(one: Design, other: Design) -> bool:
    names = "pattern", "material", "sheet_size", "pins", "rigid", "scene"
    return all(getattr(one, name) == getattr(other, name) for name in names)
