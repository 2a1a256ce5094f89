"""A sheet in space, with all that must outlive a change of its mesh."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from creaselab_kernels import _remesh
from creaselab_lattice.lattice import Lattice, State
from creaselab_lattice.measure import fold_angles
from creaselab_lattice.rulings import wrapped
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats, FrozenArrays, Ints
from creaselab_mesh.pattern import find_pairs


@dataclass(frozen=True, eq=False)
class AdaptiveSheet(FrozenArrays):
    """One panel or several. Make it with `of`, and set the rest with `dataclasses.replace`."""

    mesh: Triangulation
    positions: Floats
    """(N, 3) m."""
    velocities: Floats
    """(N, 3) m/s."""
    kept: Bools
    """(N,) the user's vertices, which always remain. So do corners, junctions, pins and the ends of seams."""
    pin_weights: Floats
    """(N,) 0 where there is no pin."""
    turns: Floats
    """(E,) radians, within half a turn of each edge's unwrapped fold angle."""
    marks: Ints
    """(E,) An edge with a mark other than 0 is kept as a crease is, and never merges with one of another
    mark. Mark clamped edges, and wherever other data changes along a line."""
    stitches: Ints
    """(S, 2) pairs of vertices. A vertex that is stitched to itself is the tip of a dart."""
    seams: Ints
    """(S,) a label for each stitch. Only an edge between two stitches with one label is sewn."""

    @staticmethod
    def of(mesh: Triangulation, positions: Floats | None = None) -> AdaptiveSheet:
        """At rest, flat by default, with every vertex kept, and no pins or stitches."""
        count, edges = len(mesh.points), len(mesh.edges)
        return AdaptiveSheet(
            mesh=mesh,
            positions=np.column_stack([mesh.points, np.zeros(count)]) if positions is None else positions,
            velocities=np.zeros((count, 3)),
            kept=np.ones(count, bool),
            pin_weights=np.zeros(count),
            turns=np.zeros(edges),
            marks=np.zeros(edges, int),
            stitches=np.empty((0, 2), int),
            seams=np.empty(0, int),
        )

    def in_state(self, lattice: Lattice, state: State) -> AdaptiveSheet:
        """Moved as a solver left it. `lattice` was built on `mesh`."""
        turns = np.zeros(len(self.mesh.edges))
        turns[self._hinge_edges(lattice)] = state.angles
        positions, velocities = (np.asarray(each, float) for each in (state.positions, state.velocities))
        return replace(self, positions=positions, velocities=velocities, turns=turns)

    def state(self, lattice: Lattice, time: float = 0.0) -> State:
        """For a solver to go on from. `lattice` was built on `mesh`."""
        angles = self.turns + wrapped(fold_angles(self.mesh, self.positions) - self.turns)
        return State(self.positions, self.velocities, np.nan_to_num(angles[self._hinge_edges(lattice)]), time)

    def _hinge_edges(self, lattice: Lattice) -> Ints:
        return find_pairs(np.sort(self.mesh.edges), np.sort(lattice.hinge_ends))


def compiled(sheet: AdaptiveSheet) -> _remesh.Sheet:
    mesh = sheet.mesh
    return _remesh.Sheet(
        points=mesh.points,
        positions=sheet.positions,
        velocities=sheet.velocities,
        kept=sheet.kept,
        pinned=sheet.pin_weights != 0,
        triangles=mesh.triangles,
        regions=mesh.pattern_faces,
        edges=mesh.edges,
        edge_triangles=mesh.edge_triangles,
        lines=line_labels(mesh, sheet.marks),
        creases=mesh.driven | (mesh.assignments == "U"),
        stitches=sheet.stitches,
        seams=sheet.seams,
    )


def line_labels(mesh: Triangulation, marks: Ints) -> Ints:
    """(E,) 0 inside a face. Other edges share a label if nothing tells them apart."""
    left, right = mesh.pattern_faces.take(mesh.edge_triangles.T, mode="clip")
    parting = (left != right) | (mesh.edge_triangles[:, 1] < 0)
    lines = np.flatnonzero(parting | (mesh.assignments != "J") | (mesh.pattern_edges >= 0) | (marks != 0))
    letters = mesh.assignments[lines].astype("U1").view(np.int32)
    traits = np.array([letters, mesh.pattern_edges[lines], mesh.angles[lines], marks[lines]])
    order = np.lexsort(traits)
    labels = np.zeros(len(mesh.edges), int)
    labels[lines[order]] = np.cumsum(np.diff(traits[:, order], prepend=np.nan).any(axis=0))
    return labels
