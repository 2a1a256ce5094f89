"""Finds the faces anew where lines are added or erased, and nowhere else."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab_mesh.arrays import Bools, Floats, Ints, Letters
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.edits.borders import paper_after_drawing, paper_after_erasing
from creaselab_mesh.edits.healing import heal
from creaselab_mesh.edits.overlay import Overlay, overlay_of
from creaselab_mesh.edits.patch import faces_at, faces_near, marked, patch_of, splice
from creaselab_mesh.edits.remap import Edited, Remap, looked_up
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.regions import find_regions, following_sides, loop_areas, tie_islands, trace_loops

# In joining distances: how far from a new line its effects can reach, and how wide a berth a tie
# would like to give other vertices.
REACH = 8
TIE_BERTH = 1000


@dataclass(frozen=True, eq=False)
class Lines:
    """The edges of an overlay that are left after an edit."""

    rows: Ints
    """(n,) in the overlay."""
    edges: Ints
    """(n, 2) points of the overlay."""
    letters: Letters
    angles: Floats
    drawn: Ints
    """(n,) the added line that each is part of, or -1."""


def rework(pattern: Pattern, drawing: Drawing, erased: Ints, tolerance: float, whole: bool = False) -> Edited:
    """Adds the drawing, or erases the edges. With `whole`, every face is found anew."""
    draws_border = bool((drawing.assignments == "B").any())
    erases_border = bool((pattern.assignments[erased] == "B").any())
    if whole or draws_border or erases_border:
        # A border can change what is paper far from itself.
        faces = np.ones(pattern.face_count, bool)
    elif len(erased):
        faces = faces_at(pattern, pattern.edges[erased])
    else:
        faces = faces_near(pattern, drawing.segments, REACH * tolerance)
    if not faces.any():
        return Edited(pattern, Remap.identity(pattern), np.full(len(pattern.edges), -1))
    patch = patch_of(pattern, faces)
    overlay = overlay_of(pattern, patch, drawing, tolerance)
    if not overlay.fits and not faces.all():
        return rework(pattern, drawing, erased, tolerance, whole=True)

    old_letters = np.where(overlay.old_edges >= 0, pattern.assignments[overlay.old_edges], "")
    paper, gone = overlay.was_paper, np.isin(overlay.old_edges, erased)
    seams = np.zeros(len(gone), bool)
    if erases_border:
        paper = paper_after_erasing(overlay, gone & (old_letters == "B"))
    elif draws_border:
        paper, seams = paper_after_drawing(overlay, old_letters)
    lines = lines_left(pattern, drawing, overlay, paper, gone, seams, tolerance)
    return splice(pattern, patch, with_faces(overlay, lines, paper, tolerance))


def lines_left(
    pattern: Pattern,
    drawing: Drawing,
    overlay: Overlay,
    paper: Bools,
    gone: Bools,
    seams: Bools,
    tolerance: float,
) -> Lines:
    """Gives each edge the letter of the line on top, drops what is off the paper, and heals the rest."""
    old, on_paper = overlay.old_edges, paper[overlay.regions.of_edges]
    old_letters = np.where(old >= 0, pattern.assignments[old], "")
    inner = on_paper.all(axis=1) | overlay.shared
    swallowed = inner & seams
    drawn = np.where(swallowed, overlay.lines, np.maximum(overlay.lines, overlay.borders))
    letters = np.where(drawn >= 0, np.append(drawing.assignments, "")[drawn], old_letters)
    sizes = np.abs(np.where(drawn >= 0, np.append(drawing.angles, 0)[drawn], pattern.angles[old]))
    kept = on_paper.any(axis=1) & ~gone & ~(swallowed & np.isin(letters, ["B", ""]))
    letters = np.where(inner, np.where(letters == "B", "C", letters), "B")
    angles = np.select([letters == "V", letters == "M"], [sizes, -sizes])

    rows = np.flatnonzero(kept)
    loosened = marked(len(overlay.points), overlay.edges[~kept])
    staying, edges = heal(
        overlay.points, overlay.edges[rows], letters[rows], angles[rows], loosened, tolerance
    )
    rows = rows[staying]
    return Lines(rows, edges, letters[rows], angles[rows], drawn[rows])


def with_faces(overlay: Overlay, lines: Lines, paper: Bools, tolerance: float) -> Edited:
    """Ties the islands and traces the loops."""
    used, edges = np.unique(lines.edges.ravel(), return_inverse=True)
    points, edges = overlay.points[used], edges.reshape(-1, 2)
    sides = overlay.regions.of_edges[lines.rows]
    on_paper = paper[sides].ravel()
    ties: Ints = np.empty((0, 2), np.intp)
    starts, order = paper_loops(points, edges, on_paper)
    # The loop round an island runs clockwise, or has no area.
    if (loop_areas(points, starts, edges.ravel()[order]) <= tolerance**2).any():
        ties = ties_for(points, edges, on_paper, tolerance)
        edges = np.concatenate([edges, ties])
        starts, order = paper_loops(points, edges, np.concatenate([on_paper, np.ones(ties.size, bool)]))
    nothing = np.full(len(ties), -1)
    old_faces = np.concatenate([overlay.old_faces[sides].ravel(), np.full(ties.size, -1)])
    letters = np.concatenate([lines.letters, np.full(len(ties), "J")])
    angles = np.concatenate([lines.angles, np.zeros(len(ties))])
    return Edited(
        Pattern(points, edges, letters, angles, starts, edges.ravel()[order]),
        Remap(
            overlay.old_vertices[used],
            looked_up(overlay.old_edges, np.concatenate([lines.rows, nothing])),
            np.maximum.reduceat(old_faces[order], starts[:-1]),
        ),
        np.concatenate([lines.drawn, nothing]),
    )


def paper_loops(points: Floats, edges: Ints, on_paper: Bools) -> tuple[Ints, Ints]:
    """Where each loop of sides with paper begins, and those sides, loop after loop."""
    loops, order = trace_loops(following_sides(points, edges))
    order = order[on_paper[order]]
    return np.append(np.flatnonzero(np.diff(loops[order], prepend=-1)), len(order)), order


def ties_for(points: Floats, edges: Ints, on_paper: Bools, tolerance: float) -> Ints:
    """(n, 2) an edge for each island in a face, given which sides (2E,) have paper."""
    regions = find_regions(points, edges)
    paper = marked(regions.outside + 1, regions.of_edges.ravel()[on_paper])
    tips = regions.island_tips[paper[regions.island_regions]]
    return tie_islands(points, edges, tips, TIE_BERTH * tolerance, tolerance / 2)
