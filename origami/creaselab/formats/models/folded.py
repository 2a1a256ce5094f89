"""What the writers of folded models are given."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab.design import Design
from creaselab.report import Report
from creaselab_lattice.measure import OVERFOLD_DEGREES, fold_angles
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats


@dataclass(frozen=True, eq=False)
class Folded:
    design: Design
    mesh: Triangulation
    states: tuple[Floats, ...]
    """Each frame's (N, 3) positions, in metres."""
    percents: tuple[float, ...]
    """What was asked in each frame."""
    report: Report

    def angles_at(self, frame: int) -> Floats:
        """(E,) radians; 0 on borders. A shape can't tell 180 degrees from -180, so the target decides."""
        angles = np.nan_to_num(fold_angles(self.mesh, self.states[frame]))
        sides = np.sign(self.mesh.angles * self.percents[frame])
        overfolded = angles * sides < np.radians(OVERFOLD_DEGREES - 180)
        return np.where(overfolded, angles + 2 * np.pi * sides, angles)
