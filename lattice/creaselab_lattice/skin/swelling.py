"""Gives back the volume that a skin still loses in a bend, by lengthening the scale vectors there."""

from __future__ import annotations

import numpy as np

from creaselab_lattice.skin.quaternions import lengths_of
from creaselab_lattice.skin.springs import Placed, Rest, Springs
from creaselab_lattice.skin.surface import diffused
from creaselab_mesh.arrays import Floats

REACH = 0.5
"""How far from a joint the skin swells, in the limb's radii. In a coarse mesh it is at least one edge."""
LEAST_WEIGHT = 2e-3
BONES_AT_ONCE = 16
GAIN = 0.6
"""Of the swelling that would mend the whole loss at once. The springs lag, so all of it would overshoot."""
AMOUNTS = (-0.2, 1.0)
"""The least and most swelling, for a bend of 1. A right angle is a bend of 0.15 at its joint."""
LEAST_FACING = 0.2
"""The mean cosine between scale vectors and normals, below which a piece is a sheet and has no inside."""


class Swelling:
    """Each connected piece has one amount, which it spends where its bones are turned against each other."""

    def __init__(self, springs: Springs, bind: Placed) -> None:
        from scipy.sparse import csr_array, hstack

        self._springs, self._surface = springs, (surface := springs.surface)
        reaches, spans = REACH * springs.radii, np.subtract(*surface.points[surface.edges.T])
        np.maximum.at(reaches, surface.edges.ravel(), lengths_of(spans).repeat(2))
        columns, inertias = springs.skin.weights.tocsc(), surface.areas / reaches**2
        parts = []
        for first in range(0, columns.shape[1], BONES_AT_ONCE):
            sharp = columns[:, first : first + BONES_AT_ONCE].toarray()
            smooth = diffused(sharp, inertias, surface.edges, surface.couplings)
            parts.append(csr_array(np.maximum(smooth - LEAST_WEIGHT * smooth.max(axis=0), 0)))
        wide = csr_array(hstack(parts))
        self._wide = csr_array(wide / np.maximum(wide.sum(axis=1), np.finfo(float).tiny)[:, None])
        self._reached = wide.sum(axis=1) > 0
        facing = np.vecdot(surface.normals, bind.rest.directions)
        solid = abs(self._summed(facing)) > LEAST_FACING * self._summed(surface.areas)
        self._shares = facing * bind.rest.lengths * solid[surface.pieces]
        self._amounts = np.zeros(len(solid))
        self._rest: Rest | None = None
        self.aim(bind)

    def aim(self, placed: Placed) -> None:
        if placed.rest is not self._rest:
            self._rest, sizes = placed.rest, abs(self._shares)
            growths = self._springs.skin.blended(np.linalg.det(placed.rest.stretches))
            self._gains = self._shares * growths
            growth = self._summed(sizes * growths) / np.maximum(self._summed(sizes), np.finfo(float).tiny)
            self._whole = growth * self._surface.volumes(placed.rest.points - placed.rest.points[0])
        blended, flexes = np.asarray(self._wide @ placed.bone_rotations), self._springs.flexes
        bends = (1 - np.einsum("ij,ij->i", blended, blended)) * self._reached
        self._profile = flexes * bends
        self._rates, self._targets = self._summed(self._profile * self._gains), self._whole
        if flexes.min() < 1:  # What is held keeps its share of the loss.
            weights = bends * abs(self._gains)
            free = self._summed(flexes * weights) / np.maximum(self._summed(weights), np.finfo(float).tiny)
            self._targets = free * self._whole + (1 - free) * self._surface.volumes(placed.skinned)

    def reset(self) -> None:
        self._amounts[:] = 0

    def follow(self, positions: Floats) -> None:
        missing = GAIN * (self._targets - self._surface.volumes(positions))
        usable = abs(self._rates) > np.finfo(float).eps * abs(missing)
        steps = np.divide(missing, self._rates, out=np.zeros_like(missing), where=usable)
        self._amounts = np.clip(self._amounts + steps, *AMOUNTS)

    @property
    def factors(self) -> Floats:
        """(N,) on the scale vectors' rest lengths."""
        return np.asarray(1 + self._amounts[self._surface.pieces] * self._profile)

    def _summed(self, values: Floats) -> Floats:
        return np.bincount(self._surface.pieces, values).astype(float)
