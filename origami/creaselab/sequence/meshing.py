"""The lattice on which steps are played."""

from __future__ import annotations

import numpy as np
import shapely

from creaselab.design import Design
from creaselab.flat.reflection import SAME_AREA
from creaselab.sequence.course import Stage
from creaselab.sequence.paper import Paper
from creaselab.sequence.spines import bends
from creaselab_lattice.meshing import Line, edges_along, mesh_sheet
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import components

BENDING_EDGE = 1 / 8
"""Of the sheet's size: the lattice's edges, if some step needs faces that bend."""
MOST_VERTICES = 5000


def mesh_for(design: Design, paper: Paper, stages: list[Stage]) -> Triangulation:
    """Has edges along the creases, and along the lines on which the model opens for reverse folds.

    Each panel between those is a fan about its middle. Corners are pinched in the folds that wrap them, so
    a triangle or an edge that joined only corners could never be parted from the next layer.
    """
    pattern, size = design.pattern, design.sheet_size
    lines = [line for stage in stages for line in bends(paper, stage)]
    if all(paper.closes(stage.at_goal) for stage in stages):
        bare = mesh_sheet(pattern, size, lines=lines)
        mesh = mesh_sheet(pattern, size, lines=[*lines, *spokes(bare, lines)])
    else:
        mesh = mesh_sheet(pattern, size, BENDING_EDGE * size, lines=lines)
    if len(mesh.points) > MOST_VERTICES:
        raise InputError(f"steps are played on up to {MOST_VERTICES:,} vertices, not {len(mesh.points):,}")
    return mesh


def spokes(mesh: Triangulation, lines: list[Line]) -> list[Line]:
    """From the middle of each panel to its corners. A panel that is not convex is taken by its triangles."""
    points, inner = mesh.on_pattern(mesh.points), (mesh.assignments == "J") & ~along(mesh, lines)
    panels = components(len(mesh.triangles), mesh.edge_triangles[inner])
    found = list[Line]()
    for panel in np.unique(panels):
        triangles = mesh.triangles[panels == panel]
        hull = shapely.convex_hull(shapely.multipoints(points[triangles.ravel()]))
        is_convex = hull.area * mesh.scale**2 <= (1 + SAME_AREA) * mesh.areas[panels == panel].sum()
        for corners in [np.unique(triangles)] if is_convex else triangles:
            ((x, y),) = shapely.convex_hull(shapely.multipoints(points[corners])).centroid.coords
            found += [Line((x, y), (u, v)) for u, v in points[corners].tolist()]
    return found


def along(mesh: Triangulation, lines: list[Line]) -> Bools:
    """(E,) the edges on any of the lines."""
    on = np.zeros(len(mesh.edges), bool)
    for line in lines:
        on |= edges_along(mesh, line.start, line.end)
    return on
