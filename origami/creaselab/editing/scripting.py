"""The edits behind the methods of `Design`. They check a script's input, and do what the editor does."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from creaselab.design import Design
from creaselab.editing.applying import applied
from creaselab_mesh.arrays import Floats
from creaselab_mesh.edits import blank_sheet
from creaselab_mesh.errors import InputError
from creaselab_mesh.pen import KIND_NAMES, Pen
from creaselab_mesh.selection import NOTHING, Selection
from creaselab_mesh.sheet import Sheet
from creaselab_mesh.symmetry import Symmetry
from creaselab_mesh.tolerance import LARGEST_COORDINATE
from creaselab_mesh.tools.changes import Add, Assign, Change, Erase


def blank(corners: ArrayLike) -> Design:
    return Design(blank_sheet(_numbers(corners, "corners")))


def add_lines(design: Design, segments: ArrayLike, kind: str, angle: float) -> Design:
    return _changed(design, Add(_pen(kind, angle).draw(_segments(segments))))


def erase_lines(design: Design, segments: ArrayLike) -> Design:
    lines = _along(design, segments)
    return _changed(design, Erase(lines, spare_outline=False)) if lines else design


def assign_lines(design: Design, segments: ArrayLike, kind: str, angle: float) -> Design:
    pen, lines = _pen(kind, angle), _along(design, segments)
    return _changed(design, Assign(lines, pen)) if lines else design


def _changed(design: Design, change: Change) -> Design:
    return applied(change, design, NOTHING, Symmetry()).design


def _pen(kind: str, angle: float) -> Pen:
    wanted = str(kind).strip().lower().replace("-", " ").replace("_", " ")
    for letter, name in KIND_NAMES.items():
        if wanted in (letter.lower(), name):
            degrees = _numbers(angle, "the angle")
            if degrees.ndim:
                raise InputError("the angle must be one number of degrees")
            return Pen(letter, math.radians(degrees)) if letter in "MV" else Pen(letter)
    raise InputError(f"there is no kind of line {kind!r}; choose from {', '.join(KIND_NAMES.values())}")


def _numbers(values: ArrayLike, what: str) -> Floats:
    try:
        numbers = np.array(values, float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{what} must be given in numbers, and in rows of equal length") from None
    if not (np.abs(numbers) <= LARGEST_COORDINATE).all():
        raise InputError(f"{what} must be finite, and at most {LARGEST_COORDINATE:g}")
    return numbers


def _segments(values: ArrayLike) -> Floats:
    segments = _numbers(values, "segments")
    if segments.size and (segments.ndim > 3 or segments.shape[-2:] != (2, 2)):
        raise InputError(f"segments must have the shape (2, 2) or (n, 2, 2), not {segments.shape}")
    return segments.reshape(-1, 2, 2)


def _along(design: Design, values: ArrayLike) -> Selection:
    segments = _segments(values)
    if not len(segments):
        return NOTHING
    if not (lines := Sheet(design.pattern, design.guides).along(segments)):
        raise InputError("no line lies along those segments")
    return lines
