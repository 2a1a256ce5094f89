"""Moves snapped points to where they bend the drawn lines least."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.contacts import lengths_of
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.noding import BORDER_VOTES, Network

# Least-squares weights. A kink stiffens the paper, while a line that turns as a whole does no such harm.
STAY_WEIGHT = 1e-3
END_WEIGHT = 1.0
THROUGH_WEIGHT = 1e4
BORDER_FACTOR = 1e3
# Lines that meet at a sharp angle would pull a point far along them. In tolerances.
LONGEST_MOVE = 2.0
# A line's ends may lie on other lines, which move in turn.
PASSES = 6


def straighten(network: Network, drawing: Drawing, tolerance: float, finest: float) -> Network:
    """Puts each point on the lines that pass through it, and then close to those that end there."""
    home = network.points
    chain = np.cumsum(network.opens_chain) - 1
    sources = network.sources[network.opens_chain]
    stiffness = np.where(drawing.assignments[sources] == "B", BORDER_FACTOR, 1.0)
    through, through_chain = network.pieces[~network.opens_chain, 0], chain[~network.opens_chain]

    agreed = (network.votes > 1) & (network.votes != BORDER_VOTES)
    ends = network.chain_ends.ravel()
    drawn = np.repeat(drawing.segments[sources], 2, axis=0)
    owners = np.concatenate([ends, through])
    weights = np.concatenate(
        [END_WEIGHT * np.repeat(stiffness, 2), THROUGH_WEIGHT * stiffness[through_chain]]
    )
    # A place where several segments end exactly is trusted over a stray end.
    heeded = np.concatenate([~agreed[ends], np.ones(len(through), bool)])

    points = home
    for _ in range(PASSES):
        lines = np.concatenate([drawn, points[network.chain_ends[through_chain]]])
        moves, sideways = least_squares_moves(home, owners[heeded], lines[heeded], weights[heeded])
        moves = np.where((lengths_of(moves) <= LONGEST_MOVE * tolerance)[:, None], moves, sideways)
        distances = lengths_of(moves)
        worthwhile = (distances > finest) & (distances <= LONGEST_MOVE * tolerance)
        points = np.where(worthwhile[:, None], home + moves, home)
    return replace(network, points=points)


def least_squares_moves(
    points: Floats, owners: Ints, lines: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """(P, 2) the move that brings each point nearest to its own `lines` (n, 2, 2).

    Also gives the part of each move that is square to the lines' main direction.
    """
    spans = lines[:, 1] - lines[:, 0]
    lengths = lengths_of(spans)
    normals = spans[:, ::-1] * (-1, 1) / np.where(lengths > 0, lengths, 1)[:, None]
    offsets = ((lines[:, 0] - points[owners]) * normals).sum(axis=1)
    x, y = normals.T
    xx, xy, yy, pull_x, pull_y = (
        np.bincount(owners, weights * term, len(points)).astype(float)
        for term in (x * x, x * y, y * y, x * offsets, y * offsets)
    )
    xx, yy = xx + STAY_WEIGHT, yy + STAY_WEIGHT
    moves: Floats = np.column_stack([yy * pull_x - xy * pull_y, xx * pull_y - xy * pull_x])
    moves /= (xx * yy - xy * xy)[:, None]
    angles = np.arctan2(2 * xy, xx - yy) / 2
    across = np.column_stack([np.cos(angles), np.sin(angles)])
    return moves, across * (moves * across).sum(axis=1, keepdims=True)
