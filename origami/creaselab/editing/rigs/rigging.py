"""What the pose view shows and does, whether the model is folded paper or a rigged mesh."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from creaselab.editing.fold_gestures import CLICK_RADIUS, PICK_RADIUS, Button, Gesture
from creaselab.editing.fold_summary import Summary
from creaselab.editing.orbit import Orbit
from creaselab.render.camera import Camera
from creaselab.render.shot import Look, Shape
from creaselab_lattice.skin.rig import Bone
from creaselab_lattice.skin.settings import DEFAULT_FLEX, DEFAULT_TORQUE, Flex, RestAngle
from creaselab_mesh.arrays import Floats

TURNS = ("bend", "twist", "swing")
TURN_DECIMALS = 1
"""Of a degree, for a dragged joint, so that the numbers beside it and in the file are short."""


@dataclass(frozen=True)
class MeshBone:
    """What can be set on a bone that a glTF file has placed. The fields are as a `Bone`'s."""

    name: str
    bend: float = 0.0
    twist: float = 0.0
    swing: float = 0.0
    flex: Flex = DEFAULT_FLEX
    torque: float = DEFAULT_TORQUE


@dataclass(frozen=True, eq=False)
class Sight:
    """What there is to draw. It is replaced whenever that changes."""

    positions: Floats
    paper: tuple[Shape, Look] | None = None


@dataclass(frozen=True, eq=False)
class Touch:
    sight: Sight
    camera: Camera
    """With `sight`, what the user saw."""
    pixel: Floats
    button: Button = "left"
    modifiers: Collection[str] = ()


class Rigging(ABC):
    """Read the attributes, and change them only through the methods, all on the window's thread.

    `wake` is called, on any thread, when there is something new; `update` should follow.
    """

    def __init__(self, wake: Callable[[], None]) -> None:
        self.wake, self.orbit = wake, Orbit()
        self.springs = True
        self.sight: Sight | None = None
        self.steered = False
        """Whether the pointer is holding the camera or a joint, so that the view must keep still."""
        self.held = False
        """Whether more changes are about to follow."""
        self._chosen, self._wants_best_view = "", True

    @property
    @abstractmethod
    def bones(self) -> Sequence[Bone | MeshBone]: ...

    @property
    @abstractmethod
    def rest_angle(self) -> RestAngle: ...

    @property
    @abstractmethod
    def is_settled(self) -> bool: ...

    @property
    @abstractmethod
    def prompt(self) -> str: ...

    @abstractmethod
    def summary(self) -> Summary: ...

    @abstractmethod
    def joints(self) -> Floats:
        """(bones, 2, 3) each bone's head and tail; or none at all, while their places are unknown."""

    @abstractmethod
    def change(self, label: str, names: Collection[str], **fields: Any) -> None:
        """Sets fields of these bones. Changes in a row with one label are one step of undo."""

    @abstractmethod
    def end_change(self, keep: bool = True) -> None: ...

    @abstractmethod
    def set_rest_angle(self, rest_angle: RestAngle) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _aimer(self, bone: int) -> Callable[[Floats], Floats] | None:
        """From a target to the turn that points the bone at it, starting from the pose as it is now."""

    @abstractmethod
    def _exchange(self, seconds: float) -> None:
        """Tells the solver what is wanted now, and takes its latest frame as `sight`."""

    @abstractmethod
    def _best_orientation(self) -> Floats | None: ...

    @property
    def chosen(self) -> Bone | MeshBone | None:
        bones = self.bones
        return next((bone for bone in bones if bone.name == self._chosen), bones[-1] if bones else None)

    @property
    def is_moving(self) -> bool:
        """Whether `update` has more to do, even if nothing else happens."""
        return self.orbit.is_gliding and not self.steered

    def update(self, seconds: float) -> None:
        before = self.sight
        self._exchange(seconds)
        if not self.sight or self.steered:
            return
        if self._wants_best_view and (orientation := self._best_orientation()) is not None:
            self._wants_best_view = False
            self.orbit.frame(self.sight.positions, orientation)
        elif not before:
            self.orbit.frame(self.sight.positions)
        elif self.sight is not before and self.orbit.follows:
            self.orbit.keep_in_frame(self.sight.positions)
        self.orbit.glide(seconds if before else math.inf)

    def choose(self, name: str) -> None:
        self._chosen = name
        self.wake()

    def set_field(self, field: str, value: object) -> None:
        """Of the chosen bone."""
        if bone := self.chosen:
            self.change(f"{field.capitalize()} of {bone.name}", [bone.name], **{field: value})

    def share_settings(self) -> None:
        if bone := self.chosen:
            self._change_all("Flex and torque of all bones", flex=bone.flex, torque=bone.torque)

    def straighten(self) -> None:
        self._change_all("Straighten", **dict.fromkeys(TURNS, 0.0))

    def toggle_springs(self) -> None:
        self.springs = not self.springs
        self.wake()

    def hold(self, held: bool) -> None:
        self.held = held
        self.wake()

    def best_view(self) -> None:
        self._wants_best_view = self.orbit.follows = True
        self.wake()

    def keep_view(self) -> None:
        self._wants_best_view = False
        self.wake()

    def gesture(self, touch: Touch) -> Gesture:
        """A joint is dragged, and anything else turns the camera. Closing it takes a drag back."""
        self.steered = True
        self.orbit.halt()
        try:
            is_plain = touch.button == "left" and "shift" not in touch.modifiers
            joint = self._joint_at(touch) if is_plain else None
            pixel = yield
            while pixel is not None and np.hypot(*(pixel - touch.pixel)) < CLICK_RADIUS:
                pixel = yield
            if pixel is None:
                self._click(touch, joint)
            elif joint:
                yield from self._holding(touch, *joint, pixel)
            else:
                yield from self._steering(touch, pixel)
        finally:
            self.steered = False

    def _change_all(self, label: str, **fields: Any) -> None:
        self.change(label, [bone.name for bone in self.bones], **fields)
        self.end_change()

    def _click(self, touch: Touch, joint: tuple[int, int] | None) -> None:
        bone = joint[0] if joint else self._bone_at(touch)
        if bone is not None and touch.button == "left":
            self.choose(self.bones[bone].name)

    def _holding(self, touch: Touch, bone: int, end: int, first: Floats) -> Gesture:
        self.end_change()
        self.choose(self.bones[bone].name)
        if not (move := self._mover(touch, bone, end)):
            return
        pixel: Floats | None = first
        try:
            self.hold(True)
            while pixel is not None:
                move(pixel)
                pixel = yield
        finally:
            self.end_change(keep=pixel is None)
            self.hold(False)

    def _mover(self, touch: Touch, bone: int, end: int) -> Callable[[Floats], None] | None:
        """The tail follows the pointer across the view."""
        if not (aim := self._aimer(bone)):
            return None
        name, tail, camera = self.bones[bone].name, self.joints()[bone, 1], touch.camera

        def move(pixel: Floats) -> None:
            turn = aim(tail + (pixel - touch.pixel) @ camera.axes[:2] / camera.zoom).round(TURN_DECIMALS)
            self.change(f"Turn {name}", [name], **dict(zip(TURNS, (turn + 0.0).tolist(), strict=True)))

        return move

    def _steering(self, touch: Touch, first: Floats) -> Gesture:
        pans, last = touch.button == "middle" or "shift" in touch.modifiers, touch.pixel
        pixel: Floats | None = first
        while pixel is not None:
            (self.orbit.pan if pans else self.orbit.turn)(*(pixel - last).tolist())
            self.keep_view()
            last, pixel = pixel, (yield)
        self.orbit.keep_in_frame(touch.sight.positions)

    @property
    def _handles(self) -> tuple[int, ...]:
        """Which ends of a bone can be taken: 0 is the head, and 1 the tail."""
        return (1,)

    def _joint_at(self, touch: Touch) -> tuple[int, int] | None:
        """The bone, and which of its ends. Where joints coincide, the chosen bone's tail comes first."""
        pixels, chosen = self._pixels(touch), self.chosen
        near = [
            (-end, self.bones[bone] is not chosen, miss, bone)
            for end in self._handles
            for bone, miss in enumerate(np.hypot(*(pixels[:, end] - touch.pixel).T).tolist())
            if miss <= PICK_RADIUS
        ]
        return (min(near)[3], -min(near)[0]) if near else None

    def _bone_at(self, touch: Touch) -> int | None:
        heads, tails = self._pixels(touch).transpose(1, 0, 2)
        spans, offsets = tails - heads, touch.pixel - heads
        shares = (np.vecdot(offsets, spans) / np.maximum(np.vecdot(spans, spans), 1)).clip(0, 1)
        misses = np.hypot(*(offsets - shares[:, None] * spans).T)
        return int(misses.argmin()) if misses.min(initial=np.inf) <= PICK_RADIUS else None

    def _pixels(self, touch: Touch) -> Floats:
        return touch.camera.project(self.joints().reshape(-1, 3))[:, :2].reshape(-1, 2, 2)
