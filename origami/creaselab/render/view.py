"""How a picture should look."""

from __future__ import annotations

import io
import math
import os
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from typing import TYPE_CHECKING, Literal

from creaselab.render.textures import load_texture
from creaselab_mesh.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

Rgb = tuple[int, int, int]

SMALLEST_SIDE = 16
LARGEST_SIDE = 4096


@dataclass(frozen=True, kw_only=True)
class View:
    """The camera, size and colours of a picture. Colours are CSS names or `#rrggbb`.

    Without an azimuth and an elevation, the camera is chosen to suit the model.
    """

    azimuth: float | None = None
    """Degrees around the z axis, counterclockwise; 0 looks from the sheet's lower edge (from -y)."""
    elevation: float | None = None
    """Degrees above the flat sheet: 90 looks straight at its front, and -90 at its back."""
    roll: float = 0.0
    """Degrees by which the picture is then turned, counterclockwise."""
    pixels: tuple[int, int] = (1200, 900)
    """Width and height."""
    colouring: Literal["paper", "strain"] = "paper"
    front: str = "#e2574c"
    back: str = "#f7f0e1"
    background: str = "#ffffff"
    creases: bool = True
    """Whether creases and outlines are drawn as lines."""
    front_texture: str | os.PathLike[str] | bytes | None = field(default=None, repr=False)
    """An image file or its contents, stretched over the sheet's bounding box."""
    back_texture: str | os.PathLike[str] | bytes | None = field(default=None, repr=False)
    """The same for the back, as it looks when the sheet is turned over left to right."""

    def __post_init__(self) -> None:
        self._check_angles()
        self._check_pixels()
        if self.colouring not in ("paper", "strain"):
            raise InputError(f"colouring: must be 'paper' or 'strain', not {self.colouring!r}")
        for name in ("front", "back", "background"):
            # The defaults need no check, and so no import of Pillow.
            if getattr(self, name) != getattr(View, name):
                parse_colour(getattr(self, name), name)
        _ = self._images  # A bad file is refused now, not after the fold.

    @cached_property
    def _images(self) -> tuple[Image | None, ...]:
        """The front's and the back's texture."""
        return tuple(map(self._load_image, ("front", "back")))

    def _load_image(self, side: str) -> Image | None:
        path = getattr(self, f"{side}_texture")
        if path is None:
            return None
        if not isinstance(path, str | os.PathLike | bytes):
            raise InputError(f"{side}-texture: must be the path of an image file, not {type(path).__name__}")
        paper = parse_colour(getattr(self, side))
        try:
            if isinstance(path, bytes):
                return load_texture("the bytes given", paper, io.BytesIO(path))
            return load_texture(path, paper)
        except InputError as error:
            raise InputError(f"{side}-texture: {error}") from None

    def _check_angles(self) -> None:
        if not isinstance(self.roll, Real) or not math.isfinite(self.roll):
            raise InputError(f"roll: must be a number of degrees, not {self.roll!r}")
        if self.azimuth is None and self.elevation is None:
            return
        for name in ("azimuth", "elevation"):
            angle = getattr(self, name)
            if angle is None:
                raise InputError(f"view: the {name} is missing: give both angles, or neither")
            if not isinstance(angle, Real) or not math.isfinite(angle):
                raise InputError(f"view: the {name} must be a number of degrees, not {angle!r}")
        if self.elevation is not None and abs(self.elevation) > 90:
            raise InputError(f"view: the elevation must be from -90 to 90 degrees, not {self.elevation:g}")

    def _check_pixels(self) -> None:
        sides = list(self.pixels) if isinstance(self.pixels, tuple | list) else []
        if len(sides) != 2 or not all(isinstance(side, Integral) for side in sides):
            raise InputError(f"pixels: must be a width and a height in whole numbers, not {self.pixels!r}")
        if min(sides) < SMALLEST_SIDE or max(sides) > LARGEST_SIDE:
            raise InputError(
                f"pixels: each side must be from {SMALLEST_SIDE} to {LARGEST_SIDE}, "
                f"not {sides[0]} by {sides[1]}"
            )
        object.__setattr__(self, "pixels", (int(sides[0]), int(sides[1])))


def hexadecimal(colour: Rgb) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


def parse_colour(text: str, name: str = "colour") -> Rgb:
    from PIL import ImageColor

    try:
        red, green, blue, *alpha = ImageColor.getrgb(text.strip())
        if max(red, green, blue) > 255:
            raise ValueError(text)
    except (ValueError, AttributeError, TypeError):
        raise InputError(f"{name}: {text!r} is not a colour; use a name such as teal, or '#rrggbb'") from None
    if alpha not in ([], [255]):
        raise InputError(f"{name}: {text!r} is see-through, and only opaque colours can be used")
    return red, green, blue


def is_dark(colour: Rgb) -> bool:
    red, green, blue = colour
    return 0.299 * red + 0.587 * green + 0.114 * blue < 100
