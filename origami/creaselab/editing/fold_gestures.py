"""What the pointer does in the 3D view. Pixels count from the left and from the top."""

from __future__ import annotations

from collections.abc import Collection, Generator
from dataclasses import replace
from functools import lru_cache
from types import MappingProxyType
from typing import Literal, NamedTuple

import numpy as np

from creaselab.design import Design
from creaselab.editing.fold_controls import FoldControls, Mode
from creaselab.render.picking import Hit, crease_at, paper_at, paper_near
from creaselab.render.shot import Shape, Shot
from creaselab_lattice.locate import Located, locate
from creaselab_lattice.pins import Pin
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats
from creaselab_mesh.selection import NOTHING, Selection

PICK_RADIUS, CLICK_RADIUS = 9.0, 4.0
"""Pixels: how near a thing must be to be picked, and how far a click may slip."""
PROMPTS: MappingProxyType[Mode, str] = MappingProxyType(
    {
        "turn": "Drag to turn the model. Click a crease to select it.",
        "pull": "Drag a point of the paper to pull it.",
        "pin": "Click the paper to pin it there, or a pin to take it out.",
        "rigid": "Click a face to hold it rigid, and again to free it.",
    }
)

Button = Literal["left", "middle", "right"]
Gesture = Generator[None, Floats | None, None]
"""Is sent each pixel that the pointer moves to, and None when the button is let go."""


class Press(NamedTuple):
    shot: Shot
    """What the user saw."""
    design: Design
    """The one that the shot is of."""
    pixel: Floats
    button: Button
    modifiers: Collection[str]


def gesture_for(controls: FoldControls, press: Press) -> Gesture:
    """The camera keeps still by itself until the gesture ends or is closed."""
    controls.steered = True
    controls.orbit.halt()
    try:
        is_pull = controls.mode == "pull" and press.button == "left" and "shift" not in press.modifiers
        if is_pull and (hit := paper_near(press.shot, press.pixel, PICK_RADIUS)):
            yield from pulling(controls, press, hit)
        else:
            yield from steering(controls, press)
    finally:
        controls.steered = False


def pulling(controls: FoldControls, press: Press, hit: Hit) -> Gesture:
    x, y = hit.point.tolist()
    try:
        while (pixel := (yield)) is not None:
            camera = controls.orbit.camera
            position = hit.position + (pixel - press.pixel) @ camera.axes[:2] / camera.zoom
            controls.pull(Pin((x, y), tuple(position)))
    finally:
        if controls.request.drag:
            controls.pull(None)


def steering(controls: FoldControls, press: Press) -> Gesture:
    orbit, last = controls.orbit, press.pixel
    pixel = yield
    while pixel is not None and np.hypot(*(pixel - last)) < CLICK_RADIUS:
        pixel = yield
    if pixel is None:
        # The shot's numbering means nothing in a pattern that has been edited since.
        if press.button == "left" and press.design.pattern is controls.editor.design.pattern:
            CLICKS[controls.mode](controls, press)
        return
    pans = press.button == "middle" or "shift" in press.modifiers
    if not pans and not orbit.follows and (hit := paper_at(press.shot, press.pixel)):
        orbit.pivot(hit.position)
    while pixel is not None:
        (orbit.pan if pans else orbit.turn)(*(pixel - last).tolist())
        controls.keep_view()
        last, pixel = pixel, (yield)
    if controls.shown and controls.shown.shape:
        orbit.keep_in_frame(controls.shown.shape.surface.positions)


def select_crease(controls: FoldControls, press: Press) -> None:
    """With Shift or Ctrl it joins the selection, or leaves it."""
    editor, edge = controls.editor, crease_at(press.shot, press.pixel, PICK_RADIUS)
    picked = NOTHING if edge is None else Selection(np.array([edge]))
    if {"shift", "ctrl"}.isdisjoint(press.modifiers):
        editor.select(picked)
    else:
        editor.select(editor.selection | picked if picked - editor.selection else editor.selection - picked)


def toggle_pin(controls: FoldControls, press: Press) -> None:
    editor, pins = controls.editor, controls.editor.design.pins
    places = press.shot.camera.project(places_of(press.shot.shape, [pin.point for pin in pins]))
    misses = np.hypot(*(places[:, :2] - press.pixel).T)
    if misses.min(initial=np.inf) <= PICK_RADIUS:
        row = misses.argmin()
        editor.commit(replace(editor.design, pins=pins[:row] + pins[row + 1 :]), "Unpin")
    elif hit := paper_near(press.shot, press.pixel, PICK_RADIUS):
        editor.commit(replace(editor.design, pins=(*pins, Pin(tuple(hit.point), tuple(hit.position)))), "Pin")


def toggle_rigid(controls: FoldControls, press: Press) -> None:
    editor, mesh = controls.editor, press.shot.shape.mesh
    if not (hit := paper_at(press.shot, press.pixel)):
        return
    points = editor.design.rigid
    faces = mesh.pattern_faces[located(mesh, points).triangles]
    others = tuple(
        at for at, face in zip(points, faces, strict=True) if face != mesh.pattern_faces[hit.triangle]
    )
    if others != points:
        editor.commit(replace(editor.design, rigid=others), "Free face")
    else:  # The triangle's middle is clear of the face's sides.
        x, y = mesh.on_pattern(mesh.points[mesh.triangles[hit.triangle]].mean(axis=0))
        editor.commit(replace(editor.design, rigid=(*points, (x, y))), "Hold face rigid")


def places_of(shape: Shape, points: Collection[tuple[float, float]]) -> Floats:
    """(n, 3) where points of the pattern are in space."""
    return located(shape.mesh, tuple(points)).interpolate(shape.mesh, shape.surface.positions)


@lru_cache(maxsize=4)
def located(mesh: Triangulation, points: tuple[tuple[float, float], ...]) -> Located:
    """Kept, since the same marks are drawn on each frame."""
    return locate(mesh, np.reshape(points, (-1, 2)))


CLICKS = MappingProxyType(
    {"turn": select_crease, "pull": select_crease, "pin": toggle_pin, "rigid": toggle_rigid}
)
