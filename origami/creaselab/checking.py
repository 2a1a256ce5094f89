"""Whether a design's vertices can fold flat."""

from __future__ import annotations

import os

from creaselab.design import Design
from creaselab.formats.patterns import load
from creaselab_mesh.errors import InputError
from creaselab_mesh.foldability import Violation, violations


def check(design: Design | str | os.PathLike[str]) -> tuple[Violation, ...]:
    """Every reason why a vertex inside the sheet can't fold flat; none if they all can.

    Vertices on a border or a cut, or with a partial fold, are not asked to. A design that passes may still
    have layers that collide.
    """
    if isinstance(design, str | os.PathLike):
        design = load(design)
    if not isinstance(design, Design):
        raise InputError(f"check needs a Design or a path, not {type(design).__name__}")
    return violations(design.pattern)
