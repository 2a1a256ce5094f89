"""Flex and bone torque as a caller gives them: one value for all bones, or values by name."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from creaselab_lattice.skin.rig import Rig
from creaselab_lattice.skin.settings import (
    RestAngle,
    Settings,
    check_rest_angle,
    checked_flex,
    checked_torque,
)
from creaselab_mesh.errors import InputError

Value = TypeVar("Value")
FlexOption = str | Sequence[float] | Mapping[str, str | Sequence[float]] | None
TorqueOption = float | Mapping[str, float] | None

EVERY_BONE = "*"
NAMES_SHOWN = 40


@dataclass(frozen=True)
class Overrides:
    """None leaves what the file has, or the default."""

    flex: FlexOption
    bone_torque: TorqueOption
    rest_angle: RestAngle | None

    def over(self, settings: Settings, names: Sequence[str]) -> Settings:
        if self.rest_angle is not None:
            check_rest_angle(self.rest_angle)
        return Settings(
            by_bone(self.flex, settings.flexes, names, checked_flex),
            by_bone(self.bone_torque, settings.torques, names, checked_torque),
            self.rest_angle or settings.rest_angle,
        )

    def over_rig(self, rig: Rig) -> Rig:
        own = Settings(tuple(b.flex for b in rig.bones), tuple(b.torque for b in rig.bones), rig.rest_angle)
        new = self.over(own, [bone.name for bone in rig.bones])
        bones = zip(rig.bones, new.flexes, new.torques, strict=True)
        return Rig(
            tuple(replace(bone, flex=flex, torque=torque) for bone, flex, torque in bones),
            rest_angle=new.rest_angle,
        )


def by_bone(
    option: Any, values: Sequence[Value], names: Sequence[str], checked: Callable[[object], Value]
) -> tuple[Value, ...]:
    named = {} if option is None else option if isinstance(option, Mapping) else {EVERY_BONE: option}
    given = {str(name): checked(value) for name, value in named.items()}
    for name in sorted(set(given) - {*names, EVERY_BONE}):
        known = ", ".join(map(repr, names[:NAMES_SHOWN])) + (", ..." if len(names) > NAMES_SHOWN else "")
        raise InputError(f"there is no bone {name!r}; the bones are {known}")
    return tuple(
        given.get(name, given.get(EVERY_BONE, value)) for name, value in zip(names, values, strict=True)
    )
