"""Stitches that draw a sheet's edges together as it folds."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from creaselab_kernels._topology import components
from creaselab_lattice.lattice import Lattice
from creaselab_lattice.terms.stitches import stitches
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints

SOFT_SEAM = 30.0
"""A stitch at firmness 1, in units of the lattice's own stiffness: a little firmer than a triangle."""
SHUT = 1e-3
"""Of the sheet's diagonal."""
BOW = 0.02
"""The rise of a bowed sheet, as a share of its span."""


@dataclass(frozen=True, eq=False)
class Seams(FrozenArrays):
    pairs: Ints
    """(S, 2) vertices."""
    kappas: Floats
    """(S,) N/m."""
    rest_lengths: Floats
    """(S,) m."""

    def gaps(self, positions: Floats) -> Floats:
        """(S,) m: how much longer each stitch is than at rest."""
        return np.asarray(np.linalg.norm(np.subtract(*positions[self.pairs.T]), axis=1) - self.rest_lengths)

    def opened(self, gaps: Floats) -> Seams:
        return replace(self, rest_lengths=np.maximum(self.rest_lengths + gaps, 0))

    def welded(self, mesh: Triangulation, positions: Floats) -> Triangulation:
        """For counting crossings: the two sides of a shut seam share vertices, and so can't cross there."""
        spans = np.linalg.norm(np.subtract(*positions[self.pairs.T]), axis=1)
        labels = components(len(positions), self.pairs[spans < SHUT * mesh.diagonal])
        _, firsts, groups = np.unique(labels, return_index=True, return_inverse=True)
        return replace(mesh, triangles=firsts[groups[mesh.triangles]], edges=firsts[groups[mesh.edges]])

    def sewn_into(self, lattice: Lattice, shut: bool = False) -> Lattice:
        """Unless `shut` throughout, they are slack at rest and draw shut with the drive's fraction."""
        if not len(self.pairs):
            return lattice
        slack = 0.0 if shut else self.gaps(lattice.rest_positions)
        softness = SOFT_SEAM * lattice.stiffness / self.kappas
        term = stitches(self.pairs, self.kappas, self.rest_lengths, slack, softness)
        return replace(lattice, terms=(*lattice.terms, term))


def bowed(flat: Floats, pairs: Ints) -> Floats:
    """A sheet (N, 3) at z = 0, bent a little across the pull of its stitches, with its front outside.

    With no crease to lead it, a flat sheet would be crushed in its own plane before it chose a way to curl.
    """
    pulls = np.subtract(*flat[pairs.T])
    if not pulls.any():
        return flat
    along = (flat - flat[pairs].mean(axis=(0, 1))) @ np.linalg.eigh(pulls.T @ pulls)[1][:, 2]
    return np.asarray(flat - np.outer(4 * BOW * along**2 / np.ptp(along), [0, 0, 1]))
