"""What a user sets on a spring rig: flex weights, bone torque and the torsion's rest angle."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from types import MappingProxyType
from typing import Literal, get_args

import numpy as np

from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

Flex = str | tuple[float, ...]
"""The name of a shape, or samples spaced evenly from a bone's head to its tail."""
RestAngle = Literal["bind", "zero"]

FLEX_SHAPES: Mapping[str, Callable[[Floats], Floats]] = MappingProxyType(
    {
        "flat": np.ones_like,
        "u": lambda t: (2 * abs(t - 0.5)) ** 2,
        "rise": lambda t: t,
        "fall": lambda t: 1 - t,
    }
)
DEFAULT_FLEX, DEFAULT_TORQUE, MOST_TORQUE = "flat", 0.1, 100.0


@dataclass(frozen=True)
class Settings:
    flexes: tuple[Flex, ...]
    """One for each bone."""
    torques: tuple[float, ...]
    rest_angle: RestAngle = "bind"

    @staticmethod
    def default(bones: int) -> Settings:
        return Settings((DEFAULT_FLEX,) * bones, (DEFAULT_TORQUE,) * bones)


def flex_at(flex: Flex, along: Floats) -> Floats:
    if isinstance(flex, str):
        return np.asarray(FLEX_SHAPES[flex](along))
    return np.asarray(np.interp(along, np.linspace(0, 1, len(flex)), flex))


def checked_flex(flex: object) -> Flex:
    if isinstance(flex, str):
        if flex in FLEX_SHAPES:
            return flex
    elif isinstance(flex, Sequence | np.ndarray) and len(flex) and all(_within(each, 1) for each in flex):
        return tuple(map(float, flex))
    raise InputError(
        f"flex must be {', '.join(FLEX_SHAPES)}, or a list of samples from 0 to 1, not {flex!r:.60}"
    )


def parsed_flex(text: str) -> Flex:
    """A shape's name, or samples between commas or spaces."""
    try:
        samples: object = [float(word) for word in text.strip("[]() ").replace(",", " ").split()]
    except ValueError:
        samples = text.strip().lower()
    return checked_flex(samples)


def checked_torque(torque: object) -> float:
    if not isinstance(torque, Real) or not _within(torque, MOST_TORQUE):
        raise InputError(f"bone torque must be a number from 0 to {MOST_TORQUE:g}, not {torque!r:.60}")
    return float(torque)


def check_rest_angle(rest_angle: object) -> None:
    if rest_angle not in get_args(RestAngle):
        raise InputError(f"the rest angle must be {' or '.join(get_args(RestAngle))}, not {rest_angle!r:.60}")


def _within(value: object, most: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and not value < 0 and value <= most
