"""Finds the curved creases of a pattern.

A curve reaches a pattern as a polyline, whatever the file was, so it is known by its shape alone.
"""

from __future__ import annotations

import math

import numpy as np

from creaselab_kernels._topology import components
from creaselab_mesh.arrays import Bools
from creaselab_mesh.pattern import Pattern

SHARPEST_TURN = math.radians(35)
"""A crease that turns more than this at one vertex has a corner there."""
LEAST_TURN = math.radians(5)
"""A curve turns this much in all, without its sharpest vertex. One kink, or noise on a line, does not."""


def curved_creases(pattern: Pattern) -> Bools:
    """(E,) the mountains and valleys that run on with slight turns, where no other one meets them."""
    count = len(pattern.edges)
    creases = np.flatnonzero((pattern.assignments == "M") | (pattern.assignments == "V"))
    ends = pattern.edges[creases].ravel()
    passing = np.flatnonzero(np.bincount(ends)[ends] == 2)
    if not len(passing):
        return np.zeros(count, bool)
    pairs = passing[np.argsort(ends[passing], kind="stable")].reshape(-1, 2)
    spans = pattern.vertices[ends[pairs ^ 1]] - pattern.vertices[ends[pairs]]
    first, second = (spans[..., 0] + 1j * spans[..., 1]).T
    turns, links = np.abs(np.angle(-second / first)), creases[pairs // 2]
    smooth = (turns <= SHARPEST_TURN) & np.equal(*pattern.assignments[links.T])
    turns, links = turns[smooth], links[smooth]

    chains = components(count, links)
    totals, sharpest = np.bincount(chains[links[:, 0]], turns, count), np.zeros(count)
    np.maximum.at(sharpest, chains[links[:, 0]], turns)
    curved: Bools = (totals - sharpest >= LEAST_TURN)[chains]
    return curved
