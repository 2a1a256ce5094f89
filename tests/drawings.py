"""Small drawings for tests."""

import itertools

import numpy as np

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
