"""A table of elements that share one energy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from creaselab_mesh.arrays import Floats, FrozenArrays, Ints

SPRING = np.dtype([("i", "i4"), ("j", "i4"), ("k", "f4"), ("d", "f4")])
"""A linear or rotational spring: its ends, stiffness and damping."""


@dataclass(frozen=True, eq=False)
class Term(FrozenArrays):
    kernel: str
    """The struct in creaselab_kernels/source/terms.cuh that evaluates the elements."""
    stencil: Ints
    """(n, arity) each element's vertices, in the kernel's order. One may come twice."""
    columns: tuple[NDArray[Any], ...]
    """As the kernel lists them, each with n rows: 16-byte structured rows, whose integer lanes are vertex
    indices, or float64 rest values, which take the precision of the solver."""
    softness: Floats
    """(n,) each element has min(1, firmness x softness) of its stiffness; see `Drive.firmness`."""


def rows(dtype: np.dtype[Any], *lanes: ArrayLike) -> NDArray[np.void]:
    """A read-only structured array. Lanes left out are zero."""
    table = np.zeros(np.shape(lanes[0]), dtype)
    for name, values in zip(dtype.names or (), lanes, strict=False):
        table[name] = values
    table.flags.writeable = False
    return table
