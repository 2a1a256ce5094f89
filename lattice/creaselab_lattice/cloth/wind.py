"""Air, as a drag on each vertex. The cloth does not disturb it, so nothing lies in another part's lee."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab_lattice.cloth.primitives import split
from creaselab_lattice.terms.gauges import gauges
from creaselab_lattice.terms.term import Term
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

EDDIES = 8
EDDY_SIZES = (0.6, 4.0)
"""The least and greatest wavelength, in units of `gust_size`."""
MOST_SKIN_LOSS = 0.5
"""Friction along the cloth is explicit, and takes at most this share of the relative velocity in a step."""


@dataclass(frozen=True)
class Air:
    velocity: tuple[float, float, float]
    """m/s"""
    gusts: float
    """The root mean square of the velocity's changes, over the wind's speed."""
    gust_size: float
    """m"""
    density: float
    """kg/m^3"""
    drag: float
    """The coefficient across the cloth."""
    skin_drag: float
    """The coefficient along it."""
    smoothing: float
    """m. The air does not follow wrinkles finer than this. If it did, the finest would grow the fastest."""

    def velocities(self, positions: Floats, time: float) -> Floats:
        """(n, 3) m/s. Gusts are a fixed set of shear waves, which the wind carries along."""
        mean, numbers = np.array(self.velocity), np.arange(EDDIES) + 0.5
        speed = float(np.linalg.norm(mean))
        if not self.gusts * speed:
            return np.tile(mean, (len(positions), 1))
        heights, turns = 1 - 2 * numbers / EDDIES, numbers * np.pi * (3 - np.sqrt(5))
        spread = np.column_stack([np.cos(turns), np.sin(turns), heights])
        ways = split(mean / speed + spread / 2)[1]
        swings = split(np.cross(ways, np.roll(spread, 3, axis=0)))[1]
        waves = ways * (2 * np.pi / (self.gust_size * np.geomspace(*EDDY_SIZES, EDDIES)))[:, None]
        phases = (positions - mean * time) @ waves.T + turns * numbers
        return np.asarray(mean + self.gusts * speed * np.sqrt(2 / EDDIES) * np.sin(phases) @ swings)

    def on(
        self,
        mesh: Triangulation,
        masses: Floats,
        positions: Floats,
        velocities: Floats,
        span: float,
        time: float,
    ) -> tuple[Term, Floats]:
        """For an implicit step of `span` seconds from these positions: dampers across the cloth, and forces.

        The pressure is density x drag / 2 x |u| (u . n), where u is the air's velocity past the cloth.
        """
        normals, flow = smooth_normals(mesh, positions, self.smoothing), self.velocities(positions, time)
        past = flow - velocities
        rates = self.density / 2 * mesh.vertex_areas * np.linalg.norm(past, axis=1)
        along = past - normals * np.vecdot(past, normals)[:, None]
        corners = np.repeat(np.arange(len(positions))[:, None], 4, axis=1)
        weights = np.tile([1.0, 0, 0, 0], (len(positions), 1))
        offsets = np.vecdot(normals, positions + span * flow)
        skin = np.minimum(self.skin_drag * rates, MOST_SKIN_LOSS * masses / span)
        return gauges(corners, weights, normals, offsets, self.drag * rates / span), skin[:, None] * along


def smooth_normals(mesh: Triangulation, positions: Floats, length: float) -> Floats:
    """(N, 3), after two implicit steps of diffusion over `length` metres of the sheet."""
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import splu

    a, b, c = positions[mesh.triangles.T]
    parts = np.repeat(np.cross(b - a, c - a), 3, axis=0).T
    sums = np.column_stack([np.bincount(mesh.triangles.ravel(), part) for part in parts]).astype(float)
    if not length:
        return split(sums)[1]
    (i, j), own, areas = mesh.edges.T, np.arange(len(sums)), mesh.vertex_areas
    beside = np.append(mesh.areas, 0)[mesh.edge_triangles].sum(axis=1)
    links = 2 / 3 * beside * (length / mesh.lengths) ** 2
    entries = np.concatenate([areas, links, links, -links, -links])
    matrix = csc_array((entries, (np.concatenate([own, i, j, i, j]), np.concatenate([own, i, j, j, i]))))
    solve = splu(matrix, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True}).solve
    return split(solve(areas[:, None] * solve(sums)))[1]
