"""One pass of remeshing, after Narain, Samii and O'Brien 2012: size, flip, split, collapse.

Edges that fail the Delaunay criterion in the sizing metric are flipped, those of size over 1 are split, and
the rest are collapsed where no new edge comes near size 1. A line (a border, crease, seam or marked edge) is
never flipped, and collapses only along itself. Mark edges where their data changes along a line.

Area, mass and momentum are kept. A flip or collapse is refused if it adds too much strain, nears or crosses
an obstacle, or is vetoed. Seams split and collapse on both sides together; give each its own label, or a cuff
between two is sewn shut. The input is sorted by place, so its numbering changes no bit.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from creaselab_lattice.obstacles import Obstacle
from creaselab_lattice.remesh.maps import Lineage, inherited
from creaselab_lattice.remesh.sheet import AdaptiveSheet, compiled
from creaselab_lattice.remesh.sizing import Sizing
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints

OVERSHOOT = 3
"""How many times too fine a sheet is first made, so that coarsening leaves no trace of the splits."""

Kind = Literal["collapse", "flip", "lift"]


class Operation(NamedTuple):
    """A change of shape that is about to be made. A lift moves a new vertex out of an obstacle."""

    kind: Kind
    old_triangles: Ints
    """(k, 3) vertex ids, as in `Lineage`."""
    old_corners: Floats
    """(k, 3, 3) m."""
    new_triangles: Ints
    new_corners: Floats


Veto = Callable[[Operation], bool]
"""True forbids the operation. It is asked last, so what it lets pass is done. A split changes no shape."""


@dataclass(frozen=True, eq=False)
class Remeshed(FrozenArrays):
    sheet: AdaptiveSheet
    field: Floats
    """(N, 2, 2) the sizing that the pass worked to, at the new vertices."""
    vertices: Lineage
    stitches: Lineage
    edge_sources: Ints
    """(E,) an old edge that each one runs along, or -1. `inherited` carries data by it."""
    splits: int
    collapses: int
    flips: int


def remesh(
    sheet: AdaptiveSheet,
    sizing: Sizing,
    obstacles: Sequence[Obstacle] = (),
    *,
    field: Floats | None = None,
    veto: Veto | None = None,
) -> Remeshed:
    """Everything is renumbered, panel by panel along a Hilbert curve, even if nothing else changes.

    `field` (N, 2, 2) stands in for the four measures, and is clamped as they are.
    """

    def ask(kind: Kind, old: Ints, before: Floats, new: Ints, after: Floats) -> bool:
        patches = old.reshape(-1, 3), before.reshape(-1, 3, 3), new.reshape(-1, 3), after.reshape(-1, 3, 3)
        return bool(veto and veto(Operation(kind, *patches)))

    mesh, placements = sheet.mesh, [each.placement for each in obstacles]
    made = compiled(sheet).remesh(sizing, placements, field, ask if veto else None)
    vertices = Lineage(len(mesh.points), made["vertex_parents"].reshape(-1, 2), made["vertex_ids"])
    stitches = Lineage(len(sheet.stitches), made["stitch_parents"].reshape(-1, 2), made["stitch_ids"])
    edges, triangles = made["edge_sources"], made["triangle_sources"]
    new_mesh = replace(
        mesh,
        points=made["points"].reshape(-1, 2),
        triangles=made["triangles"].reshape(-1, 3),
        edges=made["edges"].reshape(-1, 2),
        edge_triangles=made["edge_triangles"].reshape(-1, 2),
        assignments=inherited(mesh.assignments, edges, "J"),
        angles=inherited(mesh.angles, edges),
        pattern_edges=inherited(mesh.pattern_edges, edges, -1),
        pattern_faces=mesh.pattern_faces[triangles],
    )
    new_sheet = AdaptiveSheet(
        mesh=new_mesh,
        positions=made["positions"].reshape(-1, 3),
        velocities=made["velocities"].reshape(-1, 3),
        kept=inherited(sheet.kept, vertices.sources),
        pin_weights=inherited(sheet.pin_weights, vertices.sources),
        turns=inherited(sheet.turns, edges),
        marks=inherited(sheet.marks, edges),
        stitches=made["stitches"].reshape(-1, 2),
        seams=sheet.seams[stitches.ancestors],
    )
    field = made["field"].reshape(-1, 2, 2)
    return Remeshed(new_sheet, field, vertices, stitches, edges, *made["counts"].tolist())


def first_passes(
    sheet: AdaptiveSheet, sizing: Sizing, obstacles: Sequence[Obstacle] = ()
) -> tuple[Remeshed, Remeshed]:
    """Two passes in a row, which give the mesh to start a run from.

    Splitting alone leaves a grid of halvings, to which collapses do not find their way back. This mesh is
    reached from the fine side, so it has as many vertices as the sheet will have whenever it lies flat again.
    """

    def evenly(start: AdaptiveSheet, length: float) -> Remeshed:
        even = replace(sizing, shortest=min(length, sizing.shortest), longest=length)
        return remesh(start, even, obstacles, field=np.zeros((len(start.positions), 2, 2)))

    fine = evenly(sheet, sizing.longest / OVERSHOOT)
    return fine, evenly(fine.sheet, sizing.longest)
