"""Springs on one component of a weighted sum of vertices: supports along an axis, and ties to a grip."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from creaselab_lattice.terms.term import QUAD, Term, each, rows
from creaselab_mesh.arrays import Floats, Ints


def gauges(
    corners: Ints,
    weights: Floats,
    directions: Floats,
    offsets: ArrayLike,
    stiffness: ArrayLike,
    softness: ArrayLike = math.inf,
) -> Term:
    """E = stiffness / 2 x (direction . sum of weight x corner - offset)^2, in N/m and metres.

    `corners` and `weights` are (n, 4); a corner that is not needed repeats a vertex, with weight 0.
    """
    planes = np.column_stack([np.broadcast_to(directions, (len(corners), 3)), each(corners, offsets)])
    columns = rows(QUAD, *corners.T), np.array(weights, float), planes, each(corners, stiffness)
    return Term("Gauge", corners, columns, each(corners, softness))


def gauge_forces(term: Term, positions: Floats) -> Floats:
    """(n, 3) N: what each gauge, at its whole stiffness, exerts on the point that its weights describe."""
    _, weights, planes, stiffness = term.columns
    misses = np.einsum("nc,nck,nk->n", weights, positions[term.stencil], planes[:, :3]) - planes[:, 3]
    return np.asarray(-(stiffness * misses)[:, None] * planes[:, :3])
