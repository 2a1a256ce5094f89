"""The bending of a thin plate, with the right stiffness in every direction on any mesh.

A triangle stores area B/2 [(1 - nu) |k|^2 + nu (tr k)^2]. As in Morley's element, the curvature k follows
from the slope across each side, but here the slopes are weighted sums of nearby vertices. Two triangles share
their bend in proportion to their heights, which is exact for a parallelogram. Accurate bending adds what that
misses, from a curvature fitted to their five edges. The energy is quadratic in the positions.

A border, cut or hinge takes the slope that costs least. A crease does so on each side, with its spring
between, and a clamp keeps the starting slope.
"""

from __future__ import annotations

import numpy as np

from creaselab_kernels._topology import components
from creaselab_lattice.slopes import Sides, bend_shares, patches, tilts
from creaselab_lattice.terms.term import QUAD, Term, rows
from creaselab_mesh.arrays import Bools, Floats, Ints

PLATES = ("NarrowPlate", "WidePlate")
NARROW = 6
"""A narrow element has this many vertices, and a wide one twice as many."""


def plates(
    sides: Sides, poisson_ratio: float, rest: Floats, softness: Floats, tolerance: float
) -> tuple[Term, Term]:
    """An element for each triangle that can bend. A clamp keeps the slope that `rest` (N, 3) has.

    Only a triangle with a slope that misses by more than `tolerance` needs a wide element.
    """
    moduli = np.array([[1, poisson_ratio, 0], [poisson_ratio, 1, 0], [0, 0, 1 - poisson_ratio]])
    shares, scales = bend_shares(sides, moduli, tolerance), curvatures(sides, moduli)
    stencil, weights = patches(sides), scales @ tilts(sides, shares)
    offsets = np.zeros((len(stencil), 3, 3))
    if sides.clamped.any():
        at_clamps = tilts(sides, shares * sides.clamped[sides.around])
        offsets = scales @ at_clamps @ (rest[stencil] - rest[stencil[:, :1]])
    used = np.asarray(weights.any(axis=1))
    # A vertex that takes no part would still fill the Hessian.
    stencil = np.where(used, stencil, stencil[:, :1])

    def term(kernel: str, chosen: Bools, arity: int) -> Term:
        corners = stencil[chosen, :arity]
        by_corner = np.zeros((arity + 2, len(corners), 4))
        by_corner[:3, :, :3] = offsets[chosen].transpose(1, 0, 2)
        by_corner[0, :, 3] = sides.rigidity[::3][chosen]
        by_corner[3:, :, :3] = weights[chosen, :, 1:arity].transpose(2, 0, 1)
        indices = [rows(QUAD, *corners.T[first : first + 4]) for first in range(0, arity, 4)]
        return Term(kernel, corners, (*by_corner, *indices), softness[chosen])

    wide = np.asarray(used[:, NARROW:].any(axis=1))
    return term(PLATES[0], used.any(axis=1) & ~wide, NARROW), term(PLATES[1], wide, 2 * NARROW)


def curvatures(sides: Sides, moduli: Floats) -> Floats:
    """(T, 3, 3) from a triangle's tilts to three curvatures, whose squares sum to twice its energy over B.

    A free side takes whatever tilt costs least, and so carries no moment.
    """
    scaled = np.linalg.cholesky(moduli).T @ sides.across * sides.lengths / np.sqrt(sides.areas)
    found, free = scaled.reshape(3, -1, 3).transpose(1, 0, 2).copy(), sides.free.reshape(-1, 3)
    for side in range(3):
        loose = np.flatnonzero(free[:, side])
        motion = found[loose, :, side, None]
        found[loose] -= motion * (motion.mT @ found[loose]) / (motion.mT @ motion)
    return np.asarray(found)


def give_at_creases(sides: Sides, creases: Ints) -> Floats:
    """Radians for each N m per metre: the bending beside each crease that the elements there leave out.

    They take the crease for a free side, so a moment across it reaches only their other two. The rest belongs
    in series with the crease's spring. A face with no vertex inside it is a flat panel, and gives nothing.
    """
    if not len(creases):
        return np.empty(0)
    outline = np.zeros(sides.tails.max() + 1, bool)
    outline[sides.tails[~sides.joined]] = True
    count, triangles = len(sides.tails) // 3, np.arange(len(sides.tails)) // 3
    faces = components(count, np.column_stack([triangles, triangles[sides.twins]]))[triangles]
    refined = np.bincount(faces, ~outline[sides.tails]) > 0
    beside = sides.of_edges[creases]
    heights = sides.heights[beside]
    carried = ((sides.across[:, beside] - 2 * sides.exact_tilts[:, beside] / heights) ** 2).sum(axis=0)
    give = np.maximum(1 - carried, 0) * heights / (2 * sides.rigidity[beside])
    return np.asarray((give * refined[faces[beside]]).sum(axis=1))
