"""What a tool or a command asks to have done. Values only: the editor carries them out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from creaselab_mesh.arrays import Floats
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.pen import Pen
from creaselab_mesh.selection import Selection
from creaselab_mesh.symmetry import Symmetry


@dataclass(frozen=True)
class Add:
    lines: Drawing
    """May hold guides."""
    select: bool = False
    """Whether the new lines become the selection."""


@dataclass(frozen=True)
class Erase:
    lines: Selection
    spare_outline: bool = True
    """Whether to erase the rest if the sheet's outline is among them, rather than fail."""


@dataclass(frozen=True)
class Assign:
    """Gives lines the pen's kind and angle."""

    lines: Selection
    pen: Pen


@dataclass(frozen=True)
class SetAngle:
    """Gives mountains and valleys this size of angle, in radians; each keeps its direction."""

    lines: Selection
    angle: float


@dataclass(frozen=True)
class Flip:
    """Exchanges mountain and valley."""

    lines: Selection


@dataclass(frozen=True, eq=False)
class Transform:
    """Puts an image of the lines wherever one of the (k, 2, 3) maps takes them."""

    lines: Selection
    matrices: Floats
    copy: bool
    """Whether the lines also stay where they are."""


@dataclass(frozen=True)
class Select:
    lines: Selection
    mode: Literal["replace", "add", "subtract"] = "replace"


@dataclass(frozen=True, eq=False)
class Reshape:
    """Makes the (n, 2) polygon the sheet. Creases inside it stay."""

    polygon: Floats


@dataclass(frozen=True, eq=False)
class MoveImage:
    """Applies a (2, 3) map to the image that is being traced."""

    matrix: Floats


@dataclass(frozen=True)
class Amend:
    """Changes a part of the design that this package knows nothing of, and leaves the pattern as it is."""

    amended: Callable[[Any], Any]
    """From the design to the next."""
    note: str = ""


Change = Add | Erase | Assign | SetAngle | Flip | Transform | Select | Reshape | MoveImage | Amend | Symmetry
