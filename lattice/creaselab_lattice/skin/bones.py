"""Bones from bare joints, and where each vertex is attached to them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from creaselab_lattice.skin.quaternions import lengths_of, unit
from creaselab_lattice.skin.skin import Skin
from creaselab_lattice.skin.surface import Surface
from creaselab_mesh.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SHORTEST_BONE = 1e-4
"""Of the model's size. A shorter one has no direction."""
NEARNESS = 8
"""The power of distance by which the nearer of a vertex's bones counts for more."""


def skin_on_joints(
    points: Floats, triangles: Ints, weights: csr_array, joints: Floats, parents: Ints
) -> Skin:
    """A bone runs from its joint to the mean of its children's, or else through its vertices' middle."""
    children = np.flatnonzero(parents >= 0)
    spans = np.zeros_like(joints)
    np.add.at(spans, parents[children], joints[children] - joints[parents[children]])
    spans /= np.bincount(parents[children], minlength=len(joints)).clip(1)[:, None]
    shortest, columns = SHORTEST_BONE * np.linalg.norm(np.ptp(points, axis=0)), weights.tocsc()
    areas = Surface(points, triangles).areas
    for bone in np.flatnonzero(lengths_of(spans) <= shortest):
        own = slice(*columns.indptr[bone : bone + 2])
        offsets, shares = (
            points[columns.indices[own]] - joints[bone],
            columns.data[own] * areas[columns.indices[own]],
        )
        middle = shares @ offsets
        direction = unit(middle) * (lengths_of(middle) > shortest * shares.sum())
        spans[bone] = direction * (offsets @ direction).max(initial=0)
    return Skin(points, triangles, weights, joints, joints + spans, parents)


class Attachments(NamedTuple):
    points: Floats
    """(N, 3) on the bones, at bind time. A vertex's scale vector runs from here to the vertex."""
    along: Floats
    """For each stored weight, how far along that bone the vertex lies, from 0 to 1."""


def attach(skin: Skin) -> Attachments:
    """The nearest points of a vertex's bones are blended, so that neighbours don't jump from bone to bone."""
    weights = skin.weights
    vertices, bones = np.repeat(np.arange(len(skin.points)), np.diff(weights.indptr)), weights.indices
    spans, offsets = (skin.tails - skin.heads)[bones], skin.points[vertices] - skin.heads[bones]
    squared = np.vecdot(spans, spans)
    along = np.divide(np.vecdot(offsets, spans), squared, out=np.full(len(bones), 0.5), where=squared > 0)
    along = along.clip(0, 1)
    reaches = offsets - along[:, None] * spans
    distances, starts = lengths_of(reaches) + SHORTEST_BONE * skin.size, weights.indptr[:-1]
    shares = weights.data * (np.minimum.reduceat(distances, starts)[vertices] / distances) ** NEARNESS
    vectors = np.add.reduceat(shares[:, None] * reaches, starts) / np.add.reduceat(shares, starts)[:, None]
    return Attachments(skin.points - vectors, along)
