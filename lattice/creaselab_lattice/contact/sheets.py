"""Contact for a sheet of paper, and where it is blocked."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from creaselab_lattice.contact.barrier import Contact, Touches
from creaselab_lattice.contact.surface import Surface
from creaselab_lattice.folding.sheet import Sheet
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

PAPER_FRICTION = 0.3
PARTING = 0.004
"""Of half a triangle's height, so that parting a cut hardly strains it."""
MOST_BLOCKS, BLOCK_SPACING, LEAST_BLOCK = 6, 0.1, 0.1
"""Places that are told of are this share of the sheet's diagonal apart, and bear this share of the worst."""


class Block(NamedTuple):
    """Two places on the flat sheet that press on each other, in the pattern's coordinates."""

    place: tuple[float, float]
    against: tuple[float, float]
    force: float
    """N."""


def paper_contact(sheet: Sheet, friction: float = PAPER_FRICTION) -> Contact:
    start = parted(sheet)
    surface = Surface.of(start, sheet.mesh.triangles, sheet.material.thickness)
    if sheet.touches:
        surface = replace(surface, welds=np.array(sheet.touches))
    if sheet.seams:
        surface = surface.stitched(sheet.seams.pairs, sheet.seams.rest_lengths)
    return Contact(surface, sheet.lattice, friction)


def parted(sheet: Sheet) -> Floats:
    """The rest shape, with the lips of its cuts drawn back so that each knows which side the other is on."""
    return sheet.lattice.rest_positions + np.pad(
        partings(sheet.mesh, sheet.material.thickness), ((0, 0), (0, 1))
    )


def partings(mesh: Triangulation, thickness: float) -> Floats:
    """(N, 2) m: for each vertex that shares its place with another, a short way into its own triangles."""
    _, places, counts = np.unique(mesh.points, axis=0, return_inverse=True, return_counts=True)
    if counts.max() == 1:
        return np.zeros_like(mesh.points)
    borders = np.flatnonzero(mesh.edge_triangles[:, 1] < 0)
    sides = np.subtract(*mesh.points[mesh.edges[borders, ::-1].T]) / mesh.lengths[borders, None]
    inward = np.zeros_like(mesh.points)
    np.add.at(inward, mesh.edges[borders], (sides[:, ::-1] * (-1, 1))[:, None] / 2)
    heights = np.full(len(mesh.points), np.inf)
    np.minimum.at(heights, mesh.edges, (mesh.areas[mesh.edge_triangles[:, 0]] / mesh.lengths)[:, None])
    widths = np.minimum(thickness / 2, PARTING * heights) * (counts[places.ravel()] > 1)
    return np.asarray(inward * widths[:, None])


def blocks(mesh: Triangulation, touches: Touches) -> tuple[Block, ...]:
    """The places that are pressed hardest, worst first."""
    corners = mesh.points[touches.corners]
    places = np.stack(
        [np.einsum("nc,nck->nk", (sign * touches.weights).clip(0), corners) for sign in (1, -1)], 1
    )
    left, found = touches.forces >= LEAST_BLOCK * touches.forces.max(initial=0), list[Block]()
    while left.any() and len(found) < MOST_BLOCKS:
        worst = places[np.argmax(touches.forces * left)]
        apart = np.minimum(
            *(np.linalg.norm(places - pair, axis=2).max(axis=1) for pair in (worst, worst[::-1]))
        )
        near = left & (apart < BLOCK_SPACING * mesh.diagonal)
        (x, y), (u, v) = mesh.on_pattern(worst).tolist()
        found.append(Block((x, y), (u, v), float(touches.forces[near].sum())))
        left &= ~near
    return tuple(sorted(found, key=lambda block: -block.force))
