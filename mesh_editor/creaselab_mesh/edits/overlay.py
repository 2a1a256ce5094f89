"""New lines laid over a patch, and split where they meet it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.edits.patch import Patch
from creaselab_mesh.edits.remap import looked_up
from creaselab_mesh.indexing import components, distinct_points
from creaselab_mesh.noding import Network, node
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.regions import Regions, find_regions

# Where points merge, the pattern's own vertex stays, and then the end of a line.
VERTEX_VOTES, END_VOTES = 2.0, 1.0


@dataclass(frozen=True, eq=False)
class Overlay:
    """Edges that meet only at points, and what lies along each. -1 stands for nothing."""

    points: Floats
    """(P, 2)"""
    old_vertices: Ints
    """(P,)"""
    edges: Ints
    """(n, 2) points."""
    old_edges: Ints
    """(n,)"""
    lines: Ints
    """(n,) the last new line that is no border."""
    borders: Ints
    """(n,) the last new border."""
    shared: Bools
    """(n,) the edges with a face beyond the patch."""
    regions: Regions
    old_faces: Ints
    """For each region, the face of the patch that it lies in."""
    was_paper: Bools
    """For each region, whether it lies in the patch."""
    fits: bool
    """Whether the patch still fits the faces around it."""


def overlay_of(pattern: Pattern, patch: Patch, drawing: Drawing, tolerance: float) -> Overlay:
    """The patch's ties are left out, since they are made anew."""
    left, right = patch.edge_faces.T
    real = (left != right) | (pattern.assignments[patch.edges] != "J")
    old, old_sides = patch.edges[real], patch.edge_faces[real]
    vertices, pieces = np.unique(pattern.edges[old].ravel(), return_inverse=True)
    ends = drawing.segments.reshape(-1, 2)
    start = Network(
        np.concatenate([pattern.vertices[vertices], ends]),
        np.repeat([VERTEX_VOTES, END_VOTES], [len(vertices), len(ends)]),
        np.concatenate([pieces, len(vertices) + np.arange(len(ends))]).reshape(-1, 2),
        np.arange(len(old) + len(drawing.segments)),
    )
    network, _ = node(start, tolerance, 0)
    first, same = distinct_points(np.concatenate([pattern.vertices[vertices], network.points]))
    old_vertices = looked_up(vertices, np.where(first < len(vertices), first, -1)[same[len(vertices) :]])

    edges, edge_of_piece, sources = network.edges, network.distinct[1], network.sources
    is_old = sources < len(old)
    is_border = np.concatenate([np.zeros(len(old), bool), drawing.assignments == "B"])[sources]

    def last_source(chosen: Bools, offset: int) -> Ints:
        found = np.full(len(edges), -1)
        np.maximum.at(found, edge_of_piece[chosen], sources[chosen] - offset)
        return found

    regions = find_regions(network.points, edges)
    along, sides = edge_of_piece[is_old], old_sides[sources[is_old]]
    sides = np.where((network.pieces[is_old, 0] == edges[along, 0])[:, None], sides, sides[:, ::-1])
    shared = (old_sides < 0).any(axis=1) & (pattern.assignments[old] != "B")
    whole = np.bincount(sources[is_old], minlength=len(old)) == 1
    return Overlay(
        network.points,
        old_vertices,
        edges,
        looked_up(old, last_source(is_old, 0)),
        last_source(~is_old & ~is_border, len(old)),
        last_source(is_border, len(old)),
        np.bincount(along, shared[sources[is_old]], len(edges)) > 0,
        regions,
        *old_paper(regions, along, sides),
        fits=bool(whole[shared].all()) and np.count_nonzero(old_vertices >= 0) == len(vertices),
    )


def old_paper(regions: Regions, edges: Ints, faces: Ints) -> tuple[Ints, Bools]:
    """Each region's old face, and whether it was paper, from the `faces` (n, 2) beside some `edges`."""
    sides, count = regions.of_edges, regions.outside + 1
    # Summing lets the two banks of a sliver that has collapsed cancel out.
    steps = np.bincount(edges, (faces[:, 0] >= 0).astype(int) - (faces[:, 1] >= 0), len(sides))
    sheets = components(count, sides[steps == 0])
    paper = np.zeros(count, bool)
    paper[sheets[sides[steps > 0, 0]]] = paper[sheets[sides[steps < 0, 1]]] = True
    cells = components(count, np.delete(sides, edges, axis=0))
    old_faces = np.full(count, -1)
    np.maximum.at(old_faces, cells[sides[edges]].ravel(), faces.ravel())
    # Such a sliver names itself on both banks, so edges that were not doubled have the last word.
    single = (np.bincount(edges)[edges] == 1)[:, None] & (faces >= 0)
    old_faces[cells[sides[edges]][single]] = faces[single]
    return np.where(paper[sheets], old_faces[cells], -1), paper[sheets]
