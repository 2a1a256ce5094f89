"""Automatic weights for bones on folded paper.

Distance alone would give a wing's bone the neck that passes near it. So a bone takes the paper that hangs
together with its tail beyond its head, and the layers that lie on that. Heat flow then blends the flaps.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from creaselab_lattice.holds import on_sheet
from creaselab_lattice.locate import locate
from creaselab_lattice.measure import triangle_normals
from creaselab_lattice.skin.quaternions import lengths_of, unit
from creaselab_lattice.skin.rig import Rig
from creaselab_lattice.skin.skin import Skin
from creaselab_lattice.skin.surface import Surface, diffused
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import connected_groups

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TOUCHING = 3e-3
"""Of the sheet's diagonal: layers that are closer lie on each other. No bone is shorter."""
INSIDE = -0.05
"""The least weight of a triangle's corner, for a vertex to count as over it."""
NEAREST_TRIANGLES, MOST_CONTACTS = 48, 6
"""Tried, and kept, for each vertex."""
BLEND = 0.12
"""Of a bone's length: the distance over which its weight fades by a factor of e."""
LEAST_WEIGHT = 0.01
MITRE = 0.99
"""Just under 1, so that a bone that doubles back on its parent still has a side of its own."""
LEFT = 1e-3
"""How far a bone's front is sought to its left, in its own lengths, since it often runs along a crease."""


class Contacts(NamedTuple):
    """Vertices that lie on another layer."""

    corners: Ints
    """(n, 4) the vertex, and the triangle that it lies on."""
    weights: Floats
    """(n, 4) 1, and the negated weights of the point beneath it."""
    normals: Floats


class Binding(NamedTuple):
    skin: Skin
    """Its bone 0 is the rest of the model, which keeps still."""
    axes: Floats
    """(B, 3, 3) whose columns are each bone's axes of bend, twist and swing."""
    contacts: Contacts
    """Within flaps only, so that two flaps with bones of their own can part."""


def bind(mesh: Triangulation, positions: Floats, rig: Rig) -> Binding:
    heads, tails, axes = _placed_bones(mesh, positions, rig)
    numbers = {bone.name: number for number, bone in enumerate(rig.bones, 1)}
    parents = np.array([-1, *(numbers.get(bone.parent or "", 0) for bone in rig.bones)])
    contacts = find_contacts(mesh, positions)
    owners = _owners(mesh, positions, rig, heads, axes[:, :, 1], parents, contacts)
    within = (owners[contacts.corners] == owners[contacts.corners[:, :1]]).all(axis=1)
    contacts = Contacts(*(each[within] for each in contacts))
    if not owners.all():
        heads[0] = tails[0] = positions[owners == 0].mean(axis=0)
    weights = _blended(Surface(positions, mesh.triangles), owners, lengths_of(tails - heads), contacts)
    return Binding(Skin(positions, mesh.triangles, weights, heads, tails, parents), axes, contacts)


def _placed_bones(mesh: Triangulation, positions: Floats, rig: Rig) -> tuple[Floats, Floats, Floats]:
    heads, tails = np.zeros((2, len(rig.bones) + 1, 3))
    axes, normals = np.tile(np.eye(3), (len(heads), 1, 1)), triangle_normals(mesh, positions)
    for number, bone in enumerate(rig.bones, 1):
        ends = on_sheet(mesh, f"bone {bone.name!r}: its end", (bone.head, bone.tail))
        heads[number], tails[number] = ends.interpolate(mesh, positions)
        span = tails[number] - heads[number]
        if lengths_of(span) < TOUCHING * mesh.diagonal:
            raise InputError(f"bone {bone.name!r}: its head and its tail fold to the same place; move one")
        x, y = np.subtract(bone.tail, bone.head)
        beside = np.add(bone.head, bone.tail) / 2 + LEFT * np.array([-y, x])
        across = np.cross(span, normals[locate(mesh, beside[None]).triangles[0]])
        if not across.any():
            across = np.cross(span, np.eye(3)[abs(span).argmin()])
        axes[number] = unit(np.array([across, span, np.cross(across, span)])).T
    return heads, tails, axes


def find_contacts(mesh: Triangulation, positions: Floats) -> Contacts:
    from scipy.spatial import KDTree

    gap, corners, normals = (
        TOUCHING * mesh.diagonal,
        positions[mesh.triangles],
        triangle_normals(mesh, positions),
    )
    tried = min(NEAREST_TRIANGLES, len(corners))
    triangles = np.ravel(KDTree(corners.mean(axis=1)).query(positions, tried)[1])
    vertices = np.repeat(np.arange(len(positions)), tried)
    near = abs(np.vecdot(positions[vertices] - corners[triangles, 0], normals[triangles])) < gap
    vertices, triangles = vertices[near], triangles[near]
    offsets = corners[triangles] - positions[vertices, None]
    areas = np.vecdot(np.cross(np.roll(offsets, -1, 1), np.roll(offsets, 1, 1)), normals[triangles, None])
    weights = areas / np.maximum(areas.sum(axis=1, keepdims=True), np.finfo(float).eps * gap**2)
    beneath = np.einsum("nc,nck->nk", weights, mesh.points[mesh.triangles[triangles]])
    found = np.flatnonzero(
        (weights.min(axis=1) > INSIDE) & (lengths_of(beneath - mesh.points[vertices]) > 2 * gap)
    )
    # A vertex that lies on a vertex or an edge of another layer is over several of that layer's triangles.
    places = np.column_stack([vertices[found], np.round(beneath[found] / (2 * gap))])
    found = np.sort(found[np.unique(places, return_index=True, axis=0)[1]])
    found = found[np.arange(len(found)) - np.searchsorted(vertices[found], vertices[found]) < MOST_CONTACTS]
    return Contacts(
        np.column_stack([vertices[found], mesh.triangles[triangles[found]]]),
        np.column_stack([np.ones(len(found)), -weights[found]]),
        normals[triangles[found]],
    )


def _owners(
    mesh: Triangulation,
    positions: Floats,
    rig: Rig,
    heads: Floats,
    directions: Floats,
    parents: Ints,
    contacts: Contacts,
) -> Ints:
    """(N,) the bone of each vertex. Where flaps overlap, the smaller has it."""
    touches = np.column_stack(
        [
            contacts.corners[:, 0],
            contacts.corners[np.arange(len(contacts.corners)), contacts.weights.argmin(axis=1)],
        ]
    )
    regions, tips = [], []
    for number, bone in enumerate(rig.bones, 1):
        # A chain is cut at the mitre between its bones.
        onward = directions[number] + (parents[number] > 0) * directions[parents[number]] * MITRE
        regions.append((positions - heads[number]) @ unit(onward) > TOUCHING * mesh.diagonal / 2)
        distances = lengths_of(mesh.points - (np.array(bone.tail) - mesh.origin) * mesh.scale)
        tips.append(np.where(regions[-1], distances, np.inf).argmin())
    flaps = []
    for beyond, tip in zip(regions, tips, strict=True):
        edges = mesh.edges[beyond[mesh.edges].all(axis=1)]
        pieces = connected_groups(len(positions), edges)
        free = beyond & ((pieces == pieces[tip]) | ~np.isin(pieces, pieces[tips]))
        joined = connected_groups(len(positions), np.vstack([edges, touches[free[touches].all(axis=1)]]))
        flaps.append(joined == joined[tip])
    owners = np.zeros(len(positions), int)
    for number in np.argsort([-flap.sum() for flap in flaps], kind="stable").tolist():
        owners[flaps[number]] = number + 1
    return owners


def _blended(surface: Surface, owners: Ints, lengths: Floats, contacts: Contacts) -> csr_array:
    from scipy.sparse import csr_array

    reaches = BLEND * np.append(lengths[1:].mean() if len(lengths) > 1 else 1, lengths[1:])[owners]
    through = np.column_stack([np.repeat(contacts.corners[:, 0], 3), contacts.corners[:, 1:].ravel()])
    couplings = np.append(surface.couplings, abs(contacts.weights[:, 1:]).ravel() / MOST_CONTACTS)
    weights = diffused(
        np.eye(len(lengths))[owners],
        surface.areas / reaches**2,
        np.vstack([surface.edges, through]),
        couplings,
    )
    weights = np.maximum(weights - LEAST_WEIGHT * weights.max(axis=1, keepdims=True), 0)
    return csr_array(weights / weights.sum(axis=1, keepdims=True))
