"""What a reader of loose lines hands over, before faces are found."""

from __future__ import annotations

from dataclasses import dataclass

from creaselab_mesh.drawing import Drawing, Repair


@dataclass(frozen=True, eq=False)
class Imported:
    """A file's lines, with what else the file says about them."""

    drawing: Drawing
    repairs: tuple[Repair, ...] = ()
    """What the reader itself guessed or dropped."""
    metres_per_unit: float | None = None
    """The length of the drawing's unit, if the file gives a real one."""
    title: str = ""
    author: str = ""
