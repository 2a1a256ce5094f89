"""What the writers of folded models are given."""

from __future__ import annotations

from dataclasses import dataclass

from creaselab.design import Design
from creaselab.report import Report
from creaselab_lattice.measure import fold_angles_towards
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
        return fold_angles_towards(self.mesh, self.states[frame], self.percents[frame])

    @property
    def marks(self) -> list[tuple[float, ...]]:
        """The points of the pattern that pictures draw attention to."""
        return [block[:2] for block in self.report.blocked]
