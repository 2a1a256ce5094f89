"""What a reader of loose lines hands over, before faces are found."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from creaselab.design import Design
from creaselab.formats.readers.inks import Ink
from creaselab.formats.readers.limits import MAX_SEGMENTS, check_count
from creaselab.formats.readers.meaning import signed_angles
from creaselab_mesh.arrays import Floats
from creaselab_mesh.drawing import Drawing, Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.pen import GUIDE
from creaselab_mesh.planarize import planarize

ONLY_GUIDES = "there are only auxiliary lines, and no border or crease"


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
    guides: Floats = field(default_factory=lambda: np.empty((0, 2, 2)))
    inks: Callable[[], tuple[Ink, ...]] = tuple
    """Lists its colours and layers."""


def design_of(imported: Imported, tolerance: float | None) -> Design:
    """Finds the faces of a file of loose lines."""
    if not len(imported.drawing.segments) and len(imported.guides):
        raise InputError(ONLY_GUIDES)
    found = planarize(imported.drawing, tolerance)
    design = Design(
        found.pattern,
        title=imported.title,
        author=imported.author,
        repairs=(*imported.repairs, *found.repairs),
        guides=imported.guides,
    )
    if imported.metres_per_unit is None:
        return design
    return replace(design, sheet_size=found.pattern.size * imported.metres_per_unit)


class ScreenLines:
    """Collects the lines of ORIPA, Oriedita and Orihime, which have y down and fold flat."""

    def __init__(self) -> None:
        self.repairs: list[Repair] = []
        self._numbers, self._guides = array("d"), array("d")
        self._letters: list[str] = []
        self._places: list[str] = []

    def add(self, letter: str, ends: list[float], place: str) -> None:
        """`ends` is x1, y1, x2, y2, and `letter` a FOLD letter or `GUIDE`."""
        check_count(len(self._letters) + len(self._guides) // 4 + 1, MAX_SEGMENTS, "segments")
        if letter == GUIDE:
            self._guides.extend(ends)
        else:
            self._numbers.extend(ends)
            self._letters.append(letter)
            self._places.append(place)

    def add_unknown(self, what: str, ends: list[float], place: str) -> None:
        self.add(GUIDE, ends, place)
        message = f"The {what} is unknown; the line was kept as a guide."
        self.repairs.append(Repair("letter", message, (ends[0], -ends[1]), place))

    def drop(self, what: str, x: float, y: float, place: str) -> None:
        self.repairs.append(Repair("dropped", f"{what} was left out.", (x, -y), place))

    def imported(self, title: str = "", author: str = "") -> Imported:
        segments, guides = (
            np.array(numbers).reshape(-1, 2, 2) * (1, -1) + 0.0 for numbers in (self._numbers, self._guides)
        )
        letters = np.array(self._letters, "U1")
        angles = signed_angles(letters, np.full(len(letters), np.pi))
        drawing = Drawing(segments, letters, angles, self._places)
        return Imported(drawing, tuple(self.repairs), None, title, author, guides)
