"""The colours and images of a design's paper."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from creaselab_mesh.errors import InputError

if TYPE_CHECKING:
    from creaselab.render.view import View

SIDES = ("front", "back")


@dataclass(frozen=True)
class Appearance:
    """What is None is as in a `View` by default."""

    front: str | None = None
    """#rrggbb."""
    back: str | None = None
    front_texture: bytes | None = field(default=None, repr=False)
    """An upright PNG or JPEG file, so that it still shows when its own file has moved."""
    back_texture: bytes | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for side in SIDES:
            colour = getattr(self, side)
            if colour is not None and not (
                isinstance(colour, str) and re.fullmatch("#[0-9a-fA-F]{6}", colour)
            ):
                raise InputError(f"the {side} must be a colour written as '#rrggbb', not {colour!r:.60}")

    def shown_in(self, view: View, *, textures: bool = True) -> View:
        """A side that the view gives a colour or a texture of its own keeps that."""
        changes: dict[str, Any] = {}
        for side in SIDES:
            names = (side, f"{side}_texture") if textures else (side,)
            if all(getattr(view, name) == getattr(type(view), name) for name in names):
                changes |= {name: value for name in names if (value := getattr(self, name))}
        return replace(view, **changes) if changes else view
