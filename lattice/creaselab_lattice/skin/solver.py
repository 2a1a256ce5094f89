"""The always-on solver of a skin: set a pose, run a frame's iterations, read the positions."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from creaselab_kernels.device import Device
from creaselab_lattice.engine.motion import Motion
from creaselab_lattice.lattice import Lattice, State
from creaselab_lattice.skin.quaternions import since, turned
from creaselab_lattice.skin.settings import Settings
from creaselab_lattice.skin.skin import Pose, Skin
from creaselab_lattice.skin.springs import TORQUE, Placed, Springs
from creaselab_lattice.skin.surface import welded
from creaselab_lattice.skin.swelling import Swelling
from creaselab_lattice.terms.scale_vectors import ATTACHMENT, DIRECTION, PAIR_RESTS, PLACE
from creaselab_mesh.arrays import Floats

FRAME_ITERATIONS = 12
STEP = 1.6
"""Each vertex weighs as much as its stiffness bound, so that 2 is the stable step without drag."""
SOFTEST = 0.1 * TORQUE
"""The drag is critical for a skin that swings against a bone torque of this stiffness."""
MOST_DRAG = 0.3


class SkinSolver:
    """An iteration is one step of heavy-ball descent. It has no test of convergence, and may run for ever.

    `marks` (N, k) keep apart vertices that lie together only in the bind shape. Without `swell`, the scale
    vectors keep their bind-time lengths.
    """

    def __init__(
        self,
        device: Device,
        skin: Skin,
        settings: Settings,
        marks: Floats | None = None,
        *,
        swell: bool = True,
    ) -> None:
        joined, self._numbers, self._sources = welded(skin, marks)
        self._springs = springs = Springs(joined, settings)
        self._placed = springs.placed(Pose(np.tile(np.eye(3, 4), (len(skin.heads), 1, 1))))
        self._swelling = Swelling(springs, self._placed) if swell else None
        self._positions = self._carried = self._placed.skinned
        self._attachments = np.column_stack([self._placed.attachments, self._lengths()]).astype(np.float32)
        self._ends, self._flexed = springs.surface.edges.T.copy(), springs.flexes.min() < 1
        self._held = np.flatnonzero(springs.flexes == 0)
        self._masses = masses = springs.stiffness_bounds()
        lattice = self.lattice()
        self._motion = Motion(device, [lattice], [State.at_rest(lattice)])
        drag = 2 * np.sqrt(SOFTEST * np.median(springs.unit_stiffness / masses))
        controls = self._motion.controls
        controls["time_step"], controls["drag"], controls["firmness"] = STEP, min(drag, MOST_DRAG), 1

    def set_pose(self, pose: Pose, *, afresh: bool = False) -> None:
        """The skin keeps what the springs have done so far, or `afresh` starts from linear blend skinning."""
        if pose.points is not None:
            pose = replace(pose, points=pose.points[self._sources])
        before, offsets = self._placed, self._positions - self._carried
        self._placed = placed = self._springs.placed(pose)
        self._carried = placed.attachments + placed.rest.lengths[:, None] * placed.directions
        if self._flexed:
            self._carried = placed.skinned + self._springs.flexes[:, None] * (self._carried - placed.skinned)
        if afresh:
            self._positions = placed.skinned
        else:
            self._positions = self._carried + turned(since(before.rotations, placed.rotations), offsets)
        self._motion.place(self._positions, stop=afresh)
        self._write_columns(placed, before)
        if self._swelling:
            self._swelling.aim(placed)
            if afresh:
                self._swelling.reset()

    def advance(self, iterations: int = FRAME_ITERATIONS) -> None:
        for done in range(0, iterations, FRAME_ITERATIONS):
            self._attachments[:, 3] = self._lengths()
            self._motion.write_column("ScaleVector", ATTACHMENT, self._attachments)
            self._motion.step("euler", min(FRAME_ITERATIONS, iterations - done))
            self._positions = self._motion.positions(0)
            self._positions[self._held] = self._placed.skinned[self._held]
            if self._swelling:
                self._swelling.follow(self._positions)

    def positions(self) -> Floats:
        """(N, 3) in the skin's own numbering."""
        return (self._positions + self._placed.origin).take(self._numbers, axis=0)

    def lattice(self) -> Lattice:
        """The welded skin's springs as they are now, with the vertices at rest where they are."""
        terms = (
            self._springs.vector_term(self._placed, self._lengths()),
            self._springs.pair_term(self._placed),
        )
        return Lattice(self._positions, self._masses, np.zeros(len(self._masses), bool), terms, 1.0)

    def _lengths(self) -> Floats:
        return self._placed.rest.lengths * (self._swelling.factors if self._swelling else 1)

    def _write_columns(self, placed: Placed, before: Placed) -> None:
        """What `lattice` would hold, without the copies that building it takes."""
        write, rows = self._motion.write_column, np.zeros_like(self._attachments)
        rows[:, :3] = placed.directions
        write("ScaleVector", DIRECTION, rows)
        if self._flexed:
            rows[:, :3] = placed.skinned
            write("ScaleVector", PLACE, rows)
        self._attachments[:, :3], self._attachments[:, 3] = placed.attachments, placed.rest.lengths
        for end, vertices in enumerate(self._ends):
            write("ScalePair", ATTACHMENT + end, self._attachments.take(vertices, axis=0))
        if placed.rest is not before.rest:
            write("ScalePair", PAIR_RESTS, placed.rest.pairs)
