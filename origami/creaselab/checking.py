"""Whether a design's vertices can fold flat."""

from __future__ import annotations

import os

from creaselab.design import Design
from creaselab.formats.patterns import as_design
from creaselab_mesh.foldability import Violation, violations


def check(design: Design | str | os.PathLike[str]) -> tuple[Violation, ...]:
    """Every reason why a vertex inside the sheet can't fold flat; none if they all can.

    Vertices on a border or a cut, or with a partial fold, are not asked to. A design that passes may still
    have layers that collide.
    """
    design = as_design(design, "check")
    return violations(design.pattern)
