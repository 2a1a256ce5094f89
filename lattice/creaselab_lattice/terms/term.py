"""A table of elements that share one energy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from creaselab_kernels.layout import TABLES
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints

SPRING = np.dtype([("i", "i4"), ("j", "i4"), ("k", "f4"), ("d", "f4")])
"""A linear or rotational spring: its ends, stiffness and damping."""
QUAD = np.dtype([(name, "i4") for name in "ijkl"])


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

    def shifted(self, first_vertex: int) -> Term:
        """For a body whose vertices are numbered from there."""
        if not first_vertex:
            return self
        columns = tuple(column.copy() for column in self.columns)
        for column in columns:
            for lane in column.dtype.names or ():
                if column.dtype[lane].kind == "i":
                    column[lane] += first_vertex
        return Term(self.kernel, self.stencil + first_vertex, columns, self.softness)

    @staticmethod
    def joined(kernel: str, terms: Sequence[Term]) -> Term:
        if len(terms) == 1:
            return terms[0]
        return Term(
            kernel,
            np.concatenate(
                [np.empty((0, TABLES[kernel].arity), np.int32), *(term.stencil for term in terms)]
            ),
            tuple(np.concatenate(column) for column in zip(*(term.columns for term in terms), strict=True)),
            np.concatenate([np.empty(0), *(term.softness for term in terms)]),
        )


def each(stencil: Ints, values: ArrayLike) -> Floats:
    """One number for each element, from one for all or for each."""
    return np.full(len(stencil), values, float)


def rows(dtype: np.dtype[Any], *lanes: ArrayLike) -> NDArray[np.void]:
    """A read-only structured array. Lanes left out are zero."""
    table = np.zeros(np.shape(lanes[0]), dtype)
    for name, values in zip(dtype.names or (), lanes, strict=False):
        table[name] = values
    table.flags.writeable = False
    return table
