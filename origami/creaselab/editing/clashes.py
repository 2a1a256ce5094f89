"""Where paper meets paper, for marks on the model and on the pattern."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab.report import Report
from creaselab_lattice.folding.sheet import Frame
from creaselab_lattice.locate import locate
from creaselab_lattice.measure import find_crossings
from creaselab_mesh.arrays import Floats


@dataclass(frozen=True, eq=False)
class Clashes:
    are_crossings: bool
    """Otherwise paper blocks paper there."""
    points: Floats
    """(n, 2, 2) the two points of the pattern that meet."""
    places: Floats
    """(n, 3) m."""


def clashes_of(frame: Frame, report: Report) -> Clashes | None:
    mesh, seams, positions = frame.sheet.mesh, frame.sheet.seams, frame.state.positions
    if report.crossings:
        points, places = find_crossings(mesh, positions, seams.welded(mesh, positions) if seams else None)
        return Clashes(True, mesh.on_pattern(points), places)
    if not report.blocked:
        return None
    points = np.reshape(report.blocked, (-1, 2, 2))
    return Clashes(False, points, locate(mesh, points[:, 0]).interpolate(mesh, positions))
