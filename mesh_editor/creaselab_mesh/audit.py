"""Checks that a `Pattern` is what it promises to be."""

from __future__ import annotations

import numpy as np

from creaselab_mesh.arrays import Bools
from creaselab_mesh.contacts import find_contacts
from creaselab_mesh.indexing import distinct_edges, following_corners
from creaselab_mesh.pattern import Pattern, find_pairs
from creaselab_mesh.regions import find_regions, following_sides, loop_areas
from creaselab_mesh.repairs import LINE_NAMES

# The least distance from a vertex to an edge that it is not part of, as a share of the sheet's size.
CLEARANCE = 1e-9


def audit(pattern: Pattern) -> str | None:
    """The first fault in the pattern, or None. Each check relies on the ones before it."""
    return array_fault(pattern) or edge_fault(pattern) or face_fault(pattern) or letter_fault(pattern)


def first_fault(*checks: tuple[Bools | np.bool_, str]) -> str | None:
    """The wording of the first check that marks an element, with that element's number in it."""
    return next((wording.format(faulty.argmax()) for faulty, wording in checks if faulty.any()), None)


def array_fault(pattern: Pattern) -> str | None:
    count, starts, loops = len(pattern.vertices), pattern.face_starts, pattern.face_vertices
    if not len(pattern.edges) or pattern.face_count < 1:
        return "there are no faces"
    if not len(pattern.edges) == len(pattern.assignments) == len(pattern.angles):
        return "the edges, letters and angles differ in number"
    if starts[0] != 0 or starts[-1] != len(loops) or ((loops < 0) | (loops >= count)).any():
        return "the faces name vertices that don't exist"
    return first_fault(
        (~np.isfinite(pattern.vertices).all(axis=1), "vertex {} is not finite"),
        (((pattern.edges < 0) | (pattern.edges >= count)).any(axis=1), "edge {} names no vertex"),
        (~np.isin(np.arange(count), pattern.edges), "vertex {} has no edge"),
        (np.diff(starts) < 3, "face {} has fewer than three vertices"),
    )


def edge_fault(pattern: Pattern) -> str | None:
    clearance = CLEARANCE * pattern.size
    first, same = distinct_edges(pattern.edges)
    if fault := first_fault(
        (pattern.edge_lengths <= clearance, "edge {} has no length"),
        (first[same] != np.arange(len(same)), "edge {} repeats another"),
    ):
        return fault
    contacts = find_contacts(pattern.vertices, pattern.edges, clearance, clearance)
    if len(contacts.vertices):
        return f"vertex {contacts.vertices[0]} touches edge {contacts.edges[0]}"
    if len(contacts.crossings):
        return "edges {} and {} cross".format(*contacts.crossings[0])
    return None


def face_fault(pattern: Pattern) -> str | None:
    """Each face must be the whole outline of a region of its own."""
    starts, loops = pattern.face_starts, pattern.face_vertices
    following = following_corners(starts)
    all_sides = np.stack([pattern.edges, pattern.edges[:, ::-1]], axis=1).reshape(-1, 2)
    sides = find_pairs(all_sides, np.column_stack([loops, loops[following]]))

    def faces_with(corners: Bools) -> Bools:
        return np.logical_or.reduceat(corners, starts[:-1])

    if fault := first_fault((faces_with(sides < 0), "face {} has a side that is no edge")):
        return fault
    regions = find_regions(pattern.vertices, pattern.edges)
    turns = following_sides(pattern.vertices, pattern.edges)
    return first_fault(
        (loop_areas(pattern.vertices, starts, loops) <= 0, "face {} is not counterclockwise"),
        (faces_with(np.bincount(sides)[sides] > 1), "face {} overlaps another"),
        (faces_with(turns[sides] != sides[following]), "face {} has an edge inside it"),
        (
            faces_with(np.isin(regions.of_edges.ravel()[sides], regions.island_regions)),
            "face {} has an island",
        ),
    )


def letter_fault(pattern: Pattern) -> str | None:
    letters, angles = pattern.assignments, pattern.angles
    sides = (pattern.edge_faces >= 0).sum(axis=1)
    fitting = np.select([letters == "V", letters == "M"], [angles >= 0, angles <= 0], angles == 0)
    return first_fault(
        (~np.isin(letters, list(LINE_NAMES)), "edge {} has an unknown letter"),
        (sides == 0, "edge {} touches no face"),
        ((sides == 1) & (letters != "B"), "edge {} has paper on one side only, but is no border"),
        ((sides == 2) & (letters == "B"), "edge {} is a border with paper on both sides"),
        (~fitting | ~np.isfinite(angles), "the angle of edge {} does not fit its letter"),
    )
