"""Stitches: springs between vertices of one body or of two.

One of no rest length is quadratic, also where its ends meet. A seam starts with its first gaps as slack,
which is taken up as the creases fold.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from creaselab_lattice.terms.term import Term, each, rows
from creaselab_mesh.arrays import Ints

STITCH = np.dtype([("i", "i4"), ("j", "i4"), ("kappa", "f4"), ("spare", "f4")])


def stitches(
    pairs: Ints,
    stiffness: ArrayLike,
    rest_lengths: ArrayLike = 0.0,
    slack: ArrayLike = 0.0,
    softness: ArrayLike = math.inf,
) -> Term:
    """`pairs` is (n, 2), and the rest are one number or n: N/m, and metres.

    `slack` is added to the rest length on the flat sheet, and is taken up as the drive's fraction goes to 1.
    """
    columns = rows(STITCH, *pairs.T, stiffness), each(pairs, rest_lengths), each(pairs, slack)
    return Term("Stitch", pairs, columns, each(pairs, softness))
