"""Cloth that stays out of itself: its barrier, its solver, and remeshing that makes no crossing."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from creaselab_lattice.cloth.model import Cloth, Moment
from creaselab_lattice.contact.barrier import Contact
from creaselab_lattice.contact.surface import Surface
from creaselab_lattice.lattice import Lattice
from creaselab_lattice.measure import count_crossings
from creaselab_lattice.remesh.remesher import Operation, Remeshed
from creaselab_lattice.seams import Seams
from creaselab_mesh.arrays import Floats

ROOM = 0.4
"""Where cloth is pressed, remeshing may move it by this share of the gap."""
WORST_SQUEEZE = 0.25
"""A new mesh is refused if its smallest gap, in reaches, is under this share of the old one's."""


def contact_of(cloth: Cloth, moment: Moment, lattice: Lattice) -> Contact:
    assert cloth.contact
    sheet, (thickness, friction) = moment.sheet, cloth.contact
    bodies = cloth.vertex_bodies(sheet.mesh)
    each = np.array([thickness or stuff.material.thickness for stuff in cloth.stuffs])
    surface = replace(
        Surface.of(sheet.mesh.points, sheet.mesh.triangles, 0), thickness=each[bodies], bodies=bodies
    )
    return Contact(surface.stitched(sheet.stitches, cloth.rest_lengths[sheet.seams]), lattice, friction)


def tightness(cloth: Cloth, moment: Moment) -> tuple[float, int, Floats]:
    """The smallest gap in reaches, the count of crossings, and (N,) m the smallest gap at each vertex."""
    sheet, count = moment.sheet, len(moment.homes)
    points = Lattice(sheet.positions, cloth.masses(sheet.mesh), np.zeros(count, bool), (), 0.0)
    touches, gaps = contact_of(cloth, moment, points).touches(sheet.positions), np.full(count, math.inf)
    np.minimum.at(gaps, touches.corners, touches.gaps[:, None])
    seams = Seams(sheet.stitches, cloth.kappas[sheet.seams], cloth.rest_lengths[sheet.seams])
    crossings = count_crossings(seams.welded(sheet.mesh, sheet.positions), sheet.positions)
    return float((touches.gaps / touches.reaches).min(initial=1)), crossings, gaps


def remeshed_apart(cloth: Cloth, moment: Moment, remesh: Callable[..., Remeshed]) -> Remeshed | None:
    """Operations that would move pressed cloth far are forbidden, and the result is checked.

    If it fails, only splits are made, which change no shape. None if even they leave too small a gap.
    """
    squeeze, crossings, gaps = tightness(cloth, moment)

    def moves_too_far(operation: Operation) -> bool:
        vertices = operation.old_triangles.ravel()
        gap = gaps[vertices[vertices < len(gaps)]].min(initial=math.inf)
        return bool(gap < math.inf and depth(operation) > ROOM * gap)

    for veto in (moves_too_far, lambda _: True):
        made = remesh(veto=veto)
        new_squeeze, new_crossings, _ = tightness(cloth, moment.remeshed(made))
        if new_crossings <= crossings and new_squeeze >= WORST_SQUEEZE * squeeze:
            return made
    return None


def depth(operation: Operation) -> float:
    """m: of the slab that holds the patch before and after."""
    old = operation.old_corners
    normal = np.cross(old[:, 1] - old[:, 0], old[:, 2] - old[:, 0]).sum(axis=0)
    heights = np.concatenate([old, operation.new_corners]) @ normal
    return float(np.ptp(heights) / np.linalg.norm(normal)) if normal.any() else math.inf
