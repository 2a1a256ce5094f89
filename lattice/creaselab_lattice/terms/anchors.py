"""Springs from points of the sheet to places in space."""

from __future__ import annotations

import numpy as np

from creaselab_lattice.terms.term import Term, rows
from creaselab_mesh.arrays import Floats, Ints

ANCHOR = np.dtype([("i", "i4"), ("j", "i4"), ("k", "i4"), ("stiffness", "f4")])


def anchors(corners: Ints, weights: Floats, places: Floats, stiffness: float, softness: float) -> Term:
    """Each row of `corners`, `weights` and `places` has three lanes. `stiffness` is in N/m."""
    padded = (np.pad(column, ((0, 0), (0, 1))) for column in (weights, places))
    return Term(
        "Anchor", corners, (rows(ANCHOR, *corners.T, stiffness), *padded), np.full(len(corners), softness)
    )
