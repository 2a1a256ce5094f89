"""Bones on paper, as a design stores them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Any

from creaselab_lattice.pins import coordinates
from creaselab_lattice.skin.settings import (
    DEFAULT_FLEX,
    DEFAULT_TORQUE,
    Flex,
    RestAngle,
    check_rest_angle,
    checked_flex,
    checked_torque,
)
from creaselab_mesh.errors import InputError

Point = tuple[float, float]
MOST_BONES = 200


@dataclass(frozen=True)
class Bone:
    """Runs through the folded model between two points of the sheet, and carries the flap beyond its head.

    Its turn is one rotation about its head, whose components in degrees are `bend`, `twist` and `swing`.
    "Front" is the side of the paper halfway from head to tail on the sheet, just to the left of that line.
    """

    name: str
    head: Point
    """In the pattern's coordinates, so that the bone stays on its paper when creases are edited."""
    tail: Point
    _: KW_ONLY
    parent: str | None = None
    """The name of an earlier bone. Without one, it turns against the rest of the model."""
    bend: float = 0.0
    """Towards the front."""
    twist: float = 0.0
    """About the bone, by the right-hand rule."""
    swing: float = 0.0
    """In the paper's plane, counterclockwise from the front."""
    flex: Flex = DEFAULT_FLEX
    """How freely the springs act from head to tail: "flat", "u", "rise", "fall", or samples from 0 to 1."""
    torque: float = DEFAULT_TORQUE
    """How firmly the paper keeps its angle to the bone, from 0 to 100."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError(f"a bone's name must be some text, not {self.name!r:.60}")
        try:
            for key, value in self._checked().items():
                object.__setattr__(self, key, value)
        except InputError as error:
            raise InputError(f"bone {self.name!r:.60}: {error}") from None

    def _checked(self) -> dict[str, Any]:
        values: dict[str, Any] = {"flex": checked_flex(self.flex), "torque": checked_torque(self.torque)}
        values |= {end: coordinates(f"its {end}", getattr(self, end), 2) for end in ("head", "tail")}
        if values["head"] == values["tail"]:
            raise InputError("its head and its tail are the same point")
        if not isinstance(self.parent, str | None):
            raise InputError(f"its parent must be a bone's name, not {self.parent!r:.60}")
        for key in ("bend", "twist", "swing"):
            angle = getattr(self, key)
            if not isinstance(angle, Real) or not abs(float(angle)) <= 180:
                raise InputError(f"{key} must be from -180 to 180 degrees, not {angle!r:.60}")
            values[key] = float(angle)
        return values


@dataclass(frozen=True)
class Rig:
    """The bones of a design, each after its parent. A method that changes it gives a new rig."""

    bones: tuple[Bone, ...] = ()
    _: KW_ONLY
    rest_angle: RestAngle = "bind"
    """Of the torsion springs between neighbouring scale vectors."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "bones", tuple(self.bones))
        check_rest_angle(self.rest_angle)
        if len(self.bones) > MOST_BONES:
            raise InputError(f"a rig has {MOST_BONES} bones at most, not {len(self.bones):,}")
        earlier: set[str | None] = {None}
        for bone in self.bones:
            if not isinstance(bone, Bone):
                raise InputError(f"a rig holds bones, not {bone!r:.60}")
            if bone.name in earlier:
                raise InputError(f"two bones are named {bone.name!r}")
            if bone.parent not in earlier:
                raise InputError(f"bone {bone.name!r}: {self._bad_parent(bone)}")
            earlier.add(bone.name)

    def _bad_parent(self, bone: Bone) -> str:
        parents, chain = (
            {getattr(each, "name", None): getattr(each, "parent", None) for each in self.bones},
            [bone.name],
        )
        if bone.parent not in parents:
            return f"its parent {bone.parent!r} is no bone of the rig"
        while (parent := parents.get(chain[-1])) and parent not in chain:
            chain.append(parent)
        if parent:
            return f"the bones form a cycle: {' > '.join([*chain, parent])}"
        return f"its parent {bone.parent!r} must be listed before it"

    def bone(self, name: str) -> Bone:
        """The one with this name."""
        for bone in self.bones:
            if bone.name == name:
                return bone
        raise InputError(
            f"there is no bone {name!r}; the rig has {', '.join(each.name for each in self.bones) or 'none'}"
        )

    def add_bone(self, bone: Bone) -> Rig:
        """A rig with this bone too. Its parent must be there already."""
        return replace(self, bones=(*self.bones, bone))

    def remove_bone(self, name: str) -> Rig:
        """A rig without this bone. Its children go to its parent."""
        gone = self.bone(name)
        kept = (bone for bone in self.bones if bone is not gone)
        return replace(
            self, bones=tuple(replace(b, parent=gone.parent) if b.parent == name else b for b in kept)
        )

    def change_bone(self, name: str, /, **fields: Any) -> Rig:
        """Sets any of `Bone`'s fields. Its children follow a new name."""
        changed = replace(self.bone(name), **fields)
        bones = (changed if bone.name == name else bone for bone in self.bones)
        return replace(
            self, bones=tuple(replace(b, parent=changed.name) if b.parent == name else b for b in bones)
        )

    def move_joint(self, old: Point, new: Point) -> Rig:
        """Moves every head and tail that lies at `old` on the sheet."""
        joint = coordinates("a joint", old, 2)
        if not any(joint in (bone.head, bone.tail) for bone in self.bones):
            raise InputError("no bone begins or ends at ({:g}, {:g})".format(*joint))
        return self._carried(lambda point: new if point == joint else point)

    def _carried(self, move: Callable[[Point], Point]) -> Rig:
        return replace(
            self, bones=tuple(replace(b, head=move(b.head), tail=move(b.tail)) for b in self.bones)
        )
