"""The edits themselves: their input is checked here, and their faces are found by `rework`."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import ArrayLike

from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.audit import edge_fault
from creaselab_mesh.contacts import lengths_of
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.edits.borders import OPEN_OUTLINE
from creaselab_mesh.edits.patch import JOINING, joining_distance, marked
from creaselab_mesh.edits.remap import Edited, Remap, looked_up
from creaselab_mesh.edits.rework import rework
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import components
from creaselab_mesh.paper import ring
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.planarize import check_drawing, planarize
from creaselab_mesh.regions import find_regions
from creaselab_mesh.repairs import LINE_NAMES, SAME_ANGLE
from creaselab_mesh.segments import clipped
from creaselab_mesh.tolerance import scales_of

NO_LINES = Drawing(np.empty((0, 2, 2)), np.empty(0, "U1"), np.empty(0))
NO_EDGES = np.empty(0, np.intp)
# One edit may make the sheet this many times larger. Far beyond that, its details would be joined up.
LARGEST_GROWTH = 1000
# In sheet sizes. From further off, rounding would decide where a line crosses the paper.
FURTHEST = 1e9
# The least ratio of a transformation's two scales.
FLATTEST = 1e-6


def blank_sheet(polygon: ArrayLike) -> Pattern:
    """A sheet with these corners (n, 2), in either order, and no creases."""
    corners = np.asarray(polygon, float)
    if corners.ndim != 2 or corners.shape[1] != 2 or len(corners) < 3 or not np.isfinite(corners).all():
        raise InputError("A sheet needs three or more corners, each with a finite x and y.")
    if not shapely.Polygon(corners).is_valid:
        raise InputError("A sheet's outline must enclose some paper, and must not cross or touch itself.")
    sides = Drawing(ring(corners), np.full(len(corners), "B"), np.zeros(len(corners)))
    return planarize(sides, 0.0).pattern


def lines_of(pattern: Pattern, edges: ArrayLike) -> Drawing:
    """The edges as loose lines, without the ties."""
    chosen = without_ties(pattern, edge_numbers(pattern, edges))
    return Drawing(
        pattern.vertices[pattern.edges[chosen]], pattern.assignments[chosen], pattern.angles[chosen]
    )


def add_lines(pattern: Pattern, drawing: Drawing) -> Edited:
    """Splits the lines where they cross, and clips them to the paper. A new line replaces what it covers.

    A closed border on the paper makes a hole, an open one a cut, and one that shuts off empty space adds
    it to the sheet. It is an error if nothing lands on the paper.
    """
    if not len(drawing.segments):
        return unchanged(pattern)
    check_drawing(drawing, None)
    check_angles(drawing.angles)
    borders = drawing.assignments == "B"
    extent = np.concatenate([pattern.vertices, drawing.segments[borders].reshape(-1, 2)])
    low, high = (np.array([bound(column) for column in extent.T]) for bound in (np.min, np.max))
    if borders.any() and (high - low).max() > LARGEST_GROWTH * pattern.size:
        raise InputError(f"That border would make the sheet over {LARGEST_GROWTH:,} times as large.")
    tolerance, margin = joining_distance(extent), (high - low).max()
    if np.abs(drawing.segments - low).max() > FURTHEST * margin:
        raise InputError("That line ends too far from the paper.")
    if (lengths_of(drawing.segments[:, 1] - drawing.segments[:, 0]) <= tolerance).all():
        raise InputError("That line has no length.")
    segments = clipped(drawing.segments.astype(float), low - margin, high + margin)
    rows = np.flatnonzero(lengths_of(segments[:, 1] - segments[:, 0]) > tolerance)
    near = Drawing(segments[rows], drawing.assignments[rows], np.minimum(np.abs(drawing.angles[rows]), np.pi))
    edited = rework(pattern, near, NO_EDGES, tolerance)
    if (edited.drawn < 0).all() and not (borders.any() and (edited.remap.faces < 0).any()):
        raise InputError(
            "A border beside the sheet adds paper only if it is closed, or starts and ends on the outline."
            if borders.any()
            else "That is off the paper."
        )
    return replace(edited, drawn=looked_up(rows, edited.drawn))


def remove_edges(pattern: Pattern, edges: ArrayLike) -> Edited:
    """Erases edges, and heals the straight lines that they had split.

    Erasing a side of a hole fills it, and its other sides become cuts. The outline can't be left open.
    """
    erased = edge_numbers(pattern, edges)
    if not len(erased):
        return unchanged(pattern)
    return rework(pattern, NO_LINES, erased, joining_distance(pattern.vertices))


def assign(pattern: Pattern, edges: ArrayLike, letter: str, angle: float | None = None) -> Edited:
    """Makes edges another kind of line. Borders and ties stay as they are.

    `angle` is in radians, a full fold by default; its sign comes from the letter.
    """
    if letter not in LINE_NAMES:
        raise InputError(f"The letter {letter!r} is none of {', '.join(LINE_NAMES)}.")
    size = math.pi if angle is None else abs(angle)
    check_angles(np.array([size]))
    chosen = without_ties(pattern, edge_numbers(pattern, edges))
    chosen = chosen[pattern.assignments[chosen] != "B"]
    if letter == "B":
        return add_lines(pattern, replace(lines_of(pattern, chosen), assignments=np.full(len(chosen), "B")))
    letters, angles = pattern.assignments.copy(), pattern.angles.copy()
    letters[chosen], angles[chosen] = letter, {"V": 1, "M": -1}.get(letter, 0) * min(size, math.pi)
    return replace(unchanged(pattern), pattern=replace(pattern, assignments=letters, angles=angles))


def transform_edges(pattern: Pattern, edges: ArrayLike, matrix: ArrayLike, copy: bool = False) -> Edited:
    """Moves or copies edges by a matrix (2, 3). Mountains stay mountains, also in a mirror.

    What lands off the paper is clipped. A border goes along only if its whole loop is chosen, and
    choosing every line moves the sheet itself. In the result, `drawn` holds the old edge of each line.
    """
    affine = np.asarray(matrix, float)
    if affine.shape != (2, 3) or not np.isfinite(affine).all():
        raise InputError("A transformation is a matrix of two rows of three finite numbers.")
    largest, least = np.linalg.svd(affine[:, :2], compute_uv=False)
    if least <= FLATTEST * largest:
        raise InputError("That would squash the lines flat.")
    asked = edge_numbers(pattern, edges)
    chosen = copyable_edges(pattern, asked)
    if not len(chosen):
        if (pattern.assignments[asked] == "B").any():
            raise InputError("Part of a border can't be moved or copied alone; select its whole loop.")
        return unchanged(pattern)
    points = pattern.vertices @ affine[:, :2].T + affine[:, 2]
    if not copy and len(chosen) == len(without_ties(pattern, np.arange(len(pattern.edges)))):
        moved = moved_sheet(pattern, points, mirrored=bool(np.linalg.det(affine[:, :2]) < 0))
        coarse = scales_of(points[pattern.edges]).rounding > JOINING * moved.pattern.size
        if coarse or (not math.isclose(largest, least) and edge_fault(moved.pattern)):
            raise InputError("That would squash the sheet, or move it so far, that its lines run together.")
        return moved
    lines = Drawing(points[pattern.edges[chosen]], pattern.assignments[chosen], pattern.angles[chosen])
    if not copy and (lines.assignments == "B").any():
        outline = outline_edges(pattern)
        if np.isin(outline, chosen).all():
            raise InputError(f"Select every line to move the sheet itself. {OPEN_OUTLINE}")
    cleared = unchanged(pattern) if copy else remove_edges(pattern, chosen)
    added = add_lines(cleared.pattern, lines)
    remap, drawn = cleared.remap.then(added.remap), looked_up(chosen, added.drawn)
    if not copy:
        # A crease that lands on the border leaves it the border that it was.
        landed = (drawn >= 0) & (added.pattern.assignments == pattern.assignments[drawn])
        remap = replace(remap, edges=np.where(landed, drawn, remap.edges))
    return Edited(added.pattern, remap, drawn)


def copyable_edges(pattern: Pattern, edges: ArrayLike) -> Ints:
    """The edges without ties, and without the borders that don't close: those would land as cuts."""
    chosen = without_ties(pattern, edge_numbers(pattern, edges))
    border = pattern.assignments[chosen] == "B"
    ends, count = pattern.edges[chosen[border]], len(pattern.vertices)
    loops = components(count, ends)
    open_ends = np.bincount(ends.ravel(), minlength=count) % 2 == 1
    closed: Ints = chosen[~(border & marked(count, loops[open_ends])[loops[pattern.edges[chosen, 0]]])]
    return closed


def outline_edges(pattern: Pattern) -> Ints:
    """The borders that are no side of a hole."""
    borders = np.flatnonzero(pattern.assignments == "B")
    regions = find_regions(pattern.vertices, pattern.edges[borders])
    outer: Bools = (regions.of_edges == regions.outside).any(axis=1)
    return borders[outer]


def moved_sheet(pattern: Pattern, points: Floats, mirrored: bool) -> Edited:
    starts, corners = pattern.face_starts, np.arange(len(pattern.face_vertices))
    if mirrored:
        corners = np.repeat(starts[:-1] + starts[1:] - 1, np.diff(starts)) - corners
    moved = replace(pattern, vertices=points, face_vertices=pattern.face_vertices[corners])
    return Edited(moved, Remap.identity(pattern), np.arange(len(pattern.edges)))


def unchanged(pattern: Pattern) -> Edited:
    return Edited(pattern, Remap.identity(pattern), np.full(len(pattern.edges), -1))


def edge_numbers(pattern: Pattern, edges: ArrayLike) -> Ints:
    """Ascending and distinct, from numbers or from a mask."""
    given = np.asarray(edges)
    numbers = np.flatnonzero(given) if given.dtype == bool else np.unique(given.astype(np.intp))
    missing = numbers[(numbers < 0) | (numbers >= len(pattern.edges))]
    if len(missing):
        raise InputError(f"There is no edge {missing[0]}.")
    return numbers


def without_ties(pattern: Pattern, edges: Ints) -> Ints:
    joins = pattern.assignments[edges] == "J"
    if not joins.any():
        return edges
    left, right = pattern.edge_faces[edges].T
    real: Ints = edges[~joins | (left != right)]
    return real


def check_angles(angles: Floats) -> None:
    if not (np.abs(angles) <= math.pi + SAME_ANGLE).all():
        raise InputError("A fold angle must be between 0 and 180 degrees.")
