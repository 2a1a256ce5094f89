"""Small drawings for tests."""

import itertools

import numpy as np
import shapely

from creaselab_mesh.drawing import Drawing


def draw(*lines):
    """Each line is a letter and the points of a polyline. Mountains and valleys fold flat."""
    rows = [(letter, a, b) for letter, *points in lines for a, b in itertools.pairwise(points)]
    letters = np.array([letter for letter, _, _ in rows], "U1")
    segments = np.array([ends for _, *ends in rows], float).reshape(-1, 2, 2)
    angles = np.select([letters == "V", letters == "M"], [np.pi, -np.pi])
    return Drawing(segments, letters, angles, [f"line {number + 1}" for number in range(len(rows))])


def box(left, bottom, right, top, letter="B"):
    return (letter, (left, bottom), (right, bottom), (right, top), (left, top), (left, bottom))


def lopsided():
    """No mirror or turn maps it onto itself. It has a hole, a cut and a crossing."""
    return draw(
        box(0, 0, 200, 100),
        ("M", (40, 0), (100, 100)),
        ("V", (0, 80), (200, 20)),
        box(140, 60, 180, 90),
        ("C", (120, 0), (120, 20)),
    )


def lines_by_kind(pattern):
    """Each letter and angle's lines, on a sheet moved to the origin and scaled to a side of 1."""
    points = (pattern.vertices - pattern.vertices.min(axis=0)) / pattern.size
    kinds = np.char.add(pattern.assignments, np.degrees(pattern.angles).round().astype(int).astype(str))
    drawn = sorted(set(kinds.tolist()) - {"J0"})
    return {kind: shapely.multilinestrings(points[pattern.edges[kinds == kind]]) for kind in drawn}


def check_same_drawing(got, expected, tolerance=1e-6):
    """Place, scale and numbering don't matter, but a turn or a mirror image does."""
    ours, theirs = lines_by_kind(got), lines_by_kind(expected)
    assert list(ours) == list(theirs)
    for kind, lines in ours.items():
        assert shapely.hausdorff_distance(lines, theirs[kind], densify=0.25) <= tolerance, kind
        assert abs(lines.length / theirs[kind].length - 1) <= 5 * tolerance, kind
    assert got.face_count == expected.face_count
