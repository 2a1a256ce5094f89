"""Lifts each vertex so that the layers lie in their order, with room between them.

With the plan fixed, the room at any spot is linear in the heights, so this is one convex problem. Lengths are
shares of the sheet's size, and the energy is about half the mean squared slope.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from creaselab.stacked.flattened import Flattened, gradients_of
from creaselab.stacked.programme import Limits, Rows, Springs, minimise, staying
from creaselab_kernels._overlay import Overlay
from creaselab_mesh.arrays import Floats, Ints

LEAST_ROOM, LEAST_CENTRE_ROOM = 2e-8, 2.5e-6
SPRING_BACK = 0.01
"""The typical slope that the pressure between the layers gives them, which opens every crease a little."""
LEAST_SLOPE = 0.02
"""What a triangle may have, however much its plan strains it."""
BENDING, STAYING = 0.3, 1e-2
"""Stiffnesses, as shares of that against slope."""
ORDER_WORTH, STRAIN_WORTH, ROOM_WORTH, THICKNESS_WORTH = 300.0, 100.0, 0.1, 5e-3
"""The energy that is spent on each aim before it is given up."""


@dataclass(frozen=True)
class Aims:
    room: float
    """What the layers need between them, away from the creases."""
    thickness: float
    """What they take where that is easy."""
    strain: float
    """The most that slope and plan together may stretch a triangle."""
    directions: int = 8
    """In which that is checked. More of them waste less."""
    order_effort: float = 1.0
    room_effort: Floats | float = 1.0
    """Multiples of the usual worth; the second may be one for each triangle."""


class Rooms(NamedTuple):
    rows: Rows
    triangles: Ints
    """(n, 2) those that each lies between."""

    @staticmethod
    def at_corners(overlay: Overlay) -> Rooms:
        """If all these are positive, no two layers meet."""
        joints, weights, triangles = overlay.corner_rooms()
        return Rooms(Rows(joints.reshape(-1, 4), weights.reshape(-1, 4)), triangles.reshape(-1, 2))

    @staticmethod
    def at_centres(overlay: Overlay) -> Rooms:
        """Over and under the centre of each first triangle."""
        joints, weights, triangles = overlay.centre_rooms()
        return Rooms(Rows(joints.reshape(-1, 6), weights.reshape(-1, 6)), triangles.reshape(-1, 2))


def lifted(flat: Flattened, points: Floats, overlay: Overlay, aims: Aims, poll: Callable[[], None]) -> Floats:
    """(J,) the joints' heights."""
    corners, centres = Rooms.at_corners(overlay).rows, Rooms.at_centres(overlay)
    if not len(corners):
        return np.zeros(len(points))
    triangles, gradients = flat.triangles, gradients_of(points[flat.triangles])
    springs = [
        *(Springs(Rows(triangles, gradients[..., axis]), flat.weights) for axis in range(2)),
        bends(flat, points, gradients),
        staying(len(points), STAYING),
    ]
    pressure = SPRING_BACK**2 / len(corners)
    firm = ORDER_WORTH * aims.order_effort / len(triangles) / aims.room
    owners = centres.triangles[:, 0]
    areas, efforts = flat.areas[owners], (flat.areas * aims.room_effort)[owners]
    limits = [
        Limits(corners, LEAST_ROOM, firm, pressure),
        Limits(centres.rows, LEAST_CENTRE_ROOM, firm, pressure),
        Limits(centres.rows, aims.room, ROOM_WORTH * efforts / aims.room, pressure),
        Limits(*slopes(flat, points, aims), STRAIN_WORTH / len(triangles), pressure),
    ]
    if aims.thickness > aims.room:
        limits.append(
            Limits(centres.rows, aims.thickness, THICKNESS_WORTH * areas / aims.thickness, pressure)
        )
    return minimise(len(points), springs, limits, aims.room, poll)


def slopes(flat: Flattened, points: Floats, aims: Aims) -> tuple[Rows, Floats]:
    """Each triangle's slope in each direction, and the least that keeps it within the strain."""
    turns = np.linspace(0, 2 * np.pi, aims.directions, endpoint=False)
    rises = (gradients_of(flat.corners) @ np.array([np.cos(turns), np.sin(turns)])).transpose(0, 2, 1)
    spare = (1 + aims.strain) ** 2 - ((rises @ points[flat.triangles]) ** 2).sum(axis=2)
    # The polygon of limits must fit inside the ellipse.
    steepest = np.sqrt(np.maximum(spare, LEAST_SLOPE**2)) * np.cos(np.pi / aims.directions)
    return Rows(flat.triangles.repeat(aims.directions, axis=0), rises.reshape(-1, 3)), -steepest.ravel()


def bends(flat: Flattened, points: Floats, gradients: Floats) -> Springs:
    """The change of slope across each edge. At a fold, that is the angle by which it stands open."""
    sides = np.flatnonzero(flat.twins > np.arange(len(flat.twins)))
    way = points[flat.sides[sides, 1]] - points[flat.sides[sides, 0]]
    across = way[:, ::-1] * [-1, 1] / np.linalg.norm(way, axis=1, keepdims=True)
    left, right = sides // 3, flat.twins[sides] // 3
    first, second = (np.einsum("tca,ta->tc", gradients[each], across) for each in (left, right))
    rows = Rows(np.hstack([flat.triangles[left], flat.triangles[right]]), np.hstack([first, -second]))
    return Springs(rows, BENDING * (flat.weights[left] + flat.weights[right]) / 2)
