"""Soft solids: tetrahedra, and their lattice."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from creaselab_lattice.lattice import Lattice
from creaselab_lattice.terms.arap import ARAP_STIFFNESS, PsdStrategy, arap_tetrahedra
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints
from creaselab_mesh.errors import InputError

FOAM_DENSITY = 30.0
"""kg/m^3"""
FACES = np.array([(1, 2, 3), (0, 3, 2), (0, 1, 3), (0, 2, 1)])
"""A right-handed tetrahedron's, facing out."""
FLATTEST = 1e-9
"""A tetrahedron whose volume is less than this share of its longest edge cubed has no shape to keep."""


@dataclass(frozen=True, eq=False)
class Solid(FrozenArrays):
    points: Floats
    """(N, 3) m, at rest."""
    tetrahedra: Ints
    """(T, 4) right-handed."""

    @staticmethod
    def of(points: Floats, tetrahedra: Ints) -> Solid:
        """From tetrahedra of either hand. Points that none uses are dropped; the rest keep their order."""
        volumes = signed_volumes(points, tetrahedra)
        longest = np.linalg.norm(points[tetrahedra[:, 1:]] - points[tetrahedra[:, :1]], axis=2).max(axis=1)
        for flat in np.flatnonzero(~(np.abs(volumes) > FLATTEST * longest**3)):
            place = ", ".join(f"{value:g}" for value in points[tetrahedra[flat]].mean(axis=0))
            raise InputError(f"tetrahedron {flat + 1}, at ({place}), has no volume")
        used, corners = np.unique(tetrahedra, return_inverse=True)
        return Solid(points[used], np.where(volumes[:, None] > 0, corners, corners[:, [1, 0, 2, 3]]))

    @cached_property
    def volumes(self) -> Floats:
        """(T,) m^3."""
        return signed_volumes(self.points, self.tetrahedra)

    @cached_property
    def surface(self) -> Ints:
        """(S, 3) the triangles that only one tetrahedron has, facing out."""
        faces = self.tetrahedra[:, FACES].reshape(-1, 3)
        _, firsts, counts = np.unique(np.sort(faces), axis=0, return_index=True, return_counts=True)
        return np.asarray(faces[np.sort(firsts[counts == 1])])


def signed_volumes(points: Floats, tetrahedra: Ints) -> Floats:
    return np.asarray(np.linalg.det(points[tetrahedra[:, 1:]] - points[tetrahedra[:, :1]]) / 6)


def extruded(points: Floats, triangles: Ints, thickness: float, layers: int = 1) -> Solid:
    """A pad from z = 0 to `thickness`, of either sign. It begins with the (N, 2) `points`, at z = 0."""
    heights = np.linspace(0, thickness, layers + 1)
    stacked = np.column_stack([np.tile(points, (layers + 1, 1)), np.repeat(heights, len(points))])
    # Each side's diagonal rises from its lower-numbered end, so neighbouring prisms agree on it.
    low = (np.sort(triangles) + len(points) * np.arange(layers)[:, None, None]).reshape(-1, 3)
    prisms = np.hstack([low, low + len(points)])
    return Solid.of(stacked, prisms[:, [(0, 1, 2, 5), (0, 1, 4, 5), (0, 3, 4, 5)]].reshape(-1, 4))


def block(size: ArrayLike, cells: ArrayLike) -> Solid:
    """A box from the origin, with that many cells along each axis."""
    (columns, rows, layers), step = np.asarray(cells).tolist(), np.divide(size, cells)
    points = np.mgrid[: columns + 1, : rows + 1].reshape(2, -1).T * step[:2]
    corners = np.arange(len(points)).reshape(columns + 1, rows + 1)[:-1, :-1].reshape(-1, 1, 1)
    triangles = corners + np.array([(0, rows + 1, rows + 2), (0, rows + 2, 1)])
    return extruded(points, triangles.reshape(-1, 3), np.asarray(size)[2], layers)


def solid_lattice(
    solid: Solid,
    stiffness: float = ARAP_STIFFNESS,
    density: float = FOAM_DENSITY,
    psd: PsdStrategy = "projection",
) -> Lattice:
    """`stiffness` is ARAP's mu in Pa, and `density` is in kg/m^3."""
    count = len(solid.points)
    masses = density * np.bincount(solid.tetrahedra.ravel(), np.repeat(solid.volumes / 4, 4), count).astype(
        float
    )
    on_surface = np.bincount(solid.surface.ravel(), minlength=count) > 0
    term = arap_tetrahedra(solid.points, solid.tetrahedra, stiffness, psd)
    length = float(np.linalg.norm(np.ptp(solid.points, axis=0)))
    # Bending is what comes easiest to a long or thin solid.
    section = float(solid.volumes.sum()) / length
    return Lattice(solid.points, masses, on_surface, (term,), stiffness * section**2 / length**3)
