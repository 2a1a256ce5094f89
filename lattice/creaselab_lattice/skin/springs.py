"""The spring rig of a skin, as terms for any pose (after Toothman and Neff 2019, Spring Rigs for Skinning).

Stiffnesses follow the area that an element stands for, so that a finer mesh takes the same shape.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab_lattice.skin.bones import attach
from creaselab_lattice.skin.quaternions import lengths_of, turned, unit
from creaselab_lattice.skin.settings import Settings, flex_at
from creaselab_lattice.skin.skin import Pose, Skin, applied
from creaselab_lattice.skin.surface import Surface
from creaselab_lattice.terms.scale_vectors import pair_rests, scale_pairs, scale_vectors
from creaselab_lattice.terms.term import Term
from creaselab_mesh.arrays import Floats

EDGE, TORSION, LENGTH, TORQUE = 1.0, 0.25, 30.0, 30.0
"""For the same strain. The torque's is at a coefficient of 1."""
HOLD = 10.0
"""Of the spring to the plainly skinned place, at a flex of one half."""
LEAST_FLEX = 1e-6
"""A vertex with less is held outright."""
SAME_STRETCH = 1e-5
"""Matrices in single precision are rotations only to about this."""


@dataclass(frozen=True, eq=False)
class Rest:
    """The shape that is free of force: the bind shape, morphed, and stretched as the bones are."""

    points: Floats
    """(N, 3) morphed only."""
    stretches: Floats
    """(B, 3, 3)"""
    directions: Floats
    """(N, 3) of the scale vectors."""
    lengths: Floats
    pairs: Floats


@dataclass(frozen=True, eq=False)
class Placed:
    """Where a pose puts the rig. Places are measured from `origin`, to spare single precision."""

    origin: Floats
    skinned: Floats
    """(N, 3) by linear blend skinning."""
    attachments: Floats
    bone_rotations: Floats
    """(B, 4)"""
    rotations: Floats
    """(N, 4) blended."""
    directions: Floats
    """(N, 3) in which the bones carry the scale vectors."""
    rest: Rest


class Springs:
    """`skin` has no duplicated vertices. With `edges` off, the edges' lengths are left to other terms."""

    def __init__(
        self,
        skin: Skin,
        settings: Settings,
        *,
        scale: float = 1.0,
        edges: bool = True,
        most_hold: float = np.inf,
    ) -> None:
        self.skin, self.surface = skin, (surface := Surface(skin.points, skin.triangles))
        self._parallel = settings.rest_angle == "zero"
        self._attachments, along = attach(skin)
        self._rest = self._rest_for(skin.points, np.tile(np.eye(3), (len(skin.heads), 1, 1)))

        weights, flexes = skin.weights, np.empty_like(along)
        for flex in set(settings.flexes):
            chosen = np.array([each == flex for each in settings.flexes])[weights.indices]
            flexes[chosen] = flex_at(flex, along[chosen])
        self.flexes: Floats = 1 - np.add.reduceat(weights.data * (1 - flexes), weights.indptr[:-1])
        self.flexes[self.flexes < LEAST_FLEX] = 0

        shares = weights.T @ surface.areas
        radii = weights.T @ (surface.areas * self._rest.lengths) / np.maximum(shares, np.finfo(float).tiny)
        self.radii: Floats = np.maximum(skin.blended(radii), np.sqrt(surface.areas))
        """(N,) how thick the limb is at each vertex."""
        self.unit_stiffness: Floats = scale * surface.areas / self.radii**2
        # Forces scaled by f, with the rest of the vertex held, balance as whole forces do against this.
        holds = np.minimum(HOLD * (1 - self.flexes) / np.maximum(self.flexes, LEAST_FLEX), most_hold)
        torques = TORQUE * skin.blended(np.array(settings.torques))
        length, torque, hold = (self.unit_stiffness * each for each in (LENGTH, torques, holds))
        self._at_vertices = length, torque, hold
        self._at_edges = scale * EDGE * edges * surface.couplings, scale * TORSION * surface.couplings

    def stiffness_bounds(self) -> Floats:
        """(N,) Gershgorin's, for any shape near the rest lengths."""
        length, torque, hold = self._at_vertices
        of_edges = np.repeat(2 * np.add(*self._at_edges), 2)
        return np.bincount(self.surface.edges.ravel(), of_edges, len(hold)) + length + torque + hold

    def placed(self, pose: Pose, *, centred: bool = True) -> Placed:
        skin, rest, stretches = self.skin, self._rest, pose.polar[0]
        points = skin.points if pose.points is None else pose.points
        changes = abs(stretches - rest.stretches).max(axis=(1, 2)) > SAME_STRETCH * abs(stretches).max(
            axis=(1, 2)
        )
        if changes.any() or not (points is rest.points or np.array_equal(points, rest.points)):
            self._rest = rest = self._rest_for(points, stretches)
        origin = applied(pose.transforms, skin.heads).mean(axis=0) * centred
        transforms = pose.transforms.copy()
        transforms[:, :, 3] -= origin
        blended, of_bones = skin.blended(transforms), skin.rotations(pose)
        rotations = unit(skin.blended(of_bones))
        skinned, attachments = applied(blended, points), applied(blended, self._attachments)
        return Placed(
            origin, skinned, attachments, of_bones, rotations, turned(rotations, rest.directions), rest
        )

    def vector_term(self, placed: Placed, lengths: Floats) -> Term:
        attachments = np.column_stack([placed.attachments, lengths])
        return scale_vectors(attachments, placed.directions, placed.skinned, self._at_vertices)

    def pair_term(self, placed: Placed) -> Term:
        attachments = np.column_stack([placed.attachments, placed.rest.lengths])
        return scale_pairs(self.surface.edges, attachments, placed.rest.pairs, self._at_edges)

    def _rest_for(self, points: Floats, stretches: Floats) -> Rest:
        local, (i, j) = self.skin.blended(stretches), self.surface.edges.T
        vectors = np.einsum("nij,nj->ni", local, points - self._attachments)
        spans = np.einsum("nij,nj->ni", local[i] + local[j], points[j] - points[i]) / 2
        pairs = pair_rests(spans, vectors[i], vectors[j], parallel=self._parallel)
        return Rest(points, stretches, unit(vectors), lengths_of(vectors), pairs)
