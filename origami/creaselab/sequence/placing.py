"""Where the steps would take the lattice's vertices if paper had no thickness."""

from __future__ import annotations

import numpy as np
from scipy.spatial import KDTree

from creaselab.sequence.course import Stage
from creaselab.sequence.paper import Paper, carried
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.indexing import components

TOGETHER = 1e-6
"""Of the sheet's diagonal."""


def placed(mesh: Triangulation, placements: Floats) -> Floats:
    """(N, 3) the lattice, with its faces where the placements have them."""
    faces = np.zeros(len(mesh.points), int)
    faces[mesh.triangles] = mesh.pattern_faces[:, None]
    lying = carried(placements[faces], mesh.on_pattern(mesh.points))
    return np.asarray((lying - np.append(mesh.origin, 0)) * mesh.scale)


def inseparable(mesh: Triangulation, paper: Paper, stages: list[Stage]) -> list[Ints]:
    """For each step, (N,) numbers that vertices share if they lie together from its start on."""
    count = len(mesh.points)
    groups, found = np.zeros(count, int), list[Ints]()
    for stage in reversed(stages):
        for placements in (stage.at_goal, stage.at_start):
            if not paper.closes(placements):
                groups = np.arange(count)
            near = KDTree(placed(mesh, placements)).query_pairs(
                TOGETHER * mesh.diagonal, output_type="ndarray"
            )
            groups = components(count, near[groups[near[:, 0]] == groups[near[:, 1]]])
        found.append(groups)
    return found[::-1]
