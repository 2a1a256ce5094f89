"""Takes out the vertices that an edit leaves in the middle of straight lines."""

from __future__ import annotations

import numpy as np

from creaselab_mesh.arrays import Bools, Floats, Ints, Letters
from creaselab_mesh.contacts import cross, lengths_of
from creaselab_mesh.indexing import components

# How far healing may shift a line, in joining distances. Below 1, it can't reach another vertex.
LONGEST_SHIFT = 0.9


def heal(
    points: Floats, edges: Ints, letters: Letters, angles: Floats, loosened: Bools, tolerance: float
) -> tuple[Ints, Ints]:
    """Joins like edges across the `loosened` points. Gives the edges that stay, and their new ends.

    An edge keeps its direction, and so what lies to its left.
    """
    ends = edges.ravel()
    twofold = np.flatnonzero((loosened & (np.bincount(ends, minlength=len(points)) == 2))[ends])
    joints = twofold[np.argsort(ends[twofold], kind="stable")].reshape(-1, 2)
    one, other = (joints // 2).T
    joints = joints[(letters[one] == letters[other]) & (angles[one] == angles[other])]
    joints = joints[in_line(points[ends[joints[:, 0]]], points[ends[joints ^ 1]], tolerance)]
    while len(joints):
        lines = components(len(edges), joints // 2)
        outer: Ints = np.delete(np.arange(len(ends)), joints.ravel())
        outer = outer[np.argsort(lines[outer // 2], kind="stable")].reshape(-1, 2)
        chords = np.zeros_like(edges)
        chords[lines[outer[:, 0] // 2]] = ends[outer]
        # Bends that are each too slight to see may add up to a curve.
        line = lines[joints[:, 0] // 2]
        straight = in_line(points[ends[joints[:, 0]]], points[chords[line]], tolerance)
        if straight.all():
            return outer[:, 0] // 2, ends[np.where(outer[:, :1] % 2 == 0, outer, outer[:, ::-1])]
        joints = joints[~np.isin(line, line[~straight])]
    return np.arange(len(edges)), edges


def in_line(points: Floats, chords: Floats, tolerance: float) -> Bools:
    """Which points lie between the ends of their chords (n, 2, 2)."""
    back, ahead = chords[:, 0] - points, chords[:, 1] - points
    close = np.abs(cross(back, ahead)) <= LONGEST_SHIFT * tolerance * lengths_of(ahead - back)
    between: Bools = close & ((back * ahead).sum(axis=1) < 0)
    return between
