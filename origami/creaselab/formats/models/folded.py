"""What the writers of folded models are given."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from creaselab.design import Design
from creaselab.report import Report
from creaselab_lattice.measure import fold_angles_towards
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints

if TYPE_CHECKING:
    from creaselab.flat.model import FlatModel
    from creaselab.flat.stacking import Stacker
    from creaselab.render.layers import Layers


@dataclass(frozen=True, eq=False)
class Folded:
    design: Design
    mesh: Triangulation
    states: tuple[Floats, ...]
    """Each frame's (N, 3) positions, in metres."""
    percents: tuple[float, ...]
    """What was asked in each frame."""
    report: Report
    order: FlatModel | None = None
    """The state that flat layers lie in, if not the first."""
    step_ends: tuple[int, ...] = ()
    """If the design's steps were played: the frame at which each that was folded ends."""

    @property
    def is_stepped(self) -> bool:
        """Whether the states are of steps that were played, even if the first was not finished."""
        return self.report.route == "steps" and len(self.states) > 1

    def angles_at(self, frame: int) -> Floats:
        return fold_angles_towards(self.mesh, self.states[frame], self.percents[frame])

    @property
    def marks(self) -> list[tuple[float, ...]]:
        """The points of the pattern that pictures draw attention to."""
        return [block[:2] for block in self.report.blocked]

    def layers_of(self, positions: Floats) -> Layers | None:
        """The solved order of one of the states, if it is folded flat."""
        if self.report.route:
            from creaselab.render.layers import Layers

            return Layers.apart(self.mesh)
        return self._stacker.layers(self.mesh, positions, self.percents[-1]) if self._stacker else None

    def face_orders_at(self, frame: int) -> Ints:
        if not self._stacker:
            return np.empty((0, 3), np.intp)
        return self._stacker.face_orders(self.mesh, self.states[frame], self.percents[frame])

    @cached_property
    def _stacker(self) -> Stacker | None:
        """Layers that contact has kept apart lie in an order of their own."""
        from creaselab.flat.stacking import Stacker

        return None if self.report.route else Stacker(self.design, self.order)
