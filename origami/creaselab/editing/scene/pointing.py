"""What a click on the scene in space means. It reaches every body, and the pattern only the first."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import shapely

from creaselab.editing.fold_gestures import PICK_RADIUS
from creaselab.editing.scene.entries import Address
from creaselab.editing.scene.staging import StagedShot
from creaselab.render.picking import paper_at
from creaselab.scenes.outlines import SIDES, border_of, side_of
from creaselab.scenes.places import Place
from creaselab.scenes.schema import Stitch
from creaselab.scenes.shapes import Shape
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

DIGITS = 4


class Touch(NamedTuple):
    """A point of a body."""

    number: int
    shape: Shape
    point: Floats
    """(2,) its sheet coordinates."""
    edge: str
    """The named edge that it is on, if any."""

    def keys(self, whole_face: bool = False) -> dict[str, Any]:
        if self.number and not self.shape.body.name:
            raise InputError(f"body {self.number + 1} needs a name first; choose it and type one")
        body = {"body": self.shape.body.name} if self.number else {}
        point = tuple(self.point.round(DIGITS - int(np.log10(self.shape.size))).tolist())
        if whole_face:
            return {**body, "face": point if self.shape.design else "all"}
        return {**body, "edge": self.edge} if self.edge else {**body, "at": (point,)}

    @property
    def edge_ends(self) -> Floats:
        """(2, 3) in space, before anything moves."""
        return self.shape.placed(side_of(border_of(self.shape.paper), self.edge)[[0, -1]])


def seam_of(one: Touch, other: Touch) -> Stitch:
    """The ends that are nearer to each other meet."""
    along, against = (np.linalg.norm(one.edge_ends - other.edge_ends[::way], axis=1).sum() for way in (1, -1))
    return Stitch(between=(Place(**one.keys()), Place(**other.keys())), reverse=bool(against < along))


def touch_at(shot: StagedShot, pixel: Floats) -> Touch | None:
    staged, mesh = shot.shape, shot.shape.mesh
    ring = PICK_RADIUS / 2 * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
    with np.errstate(divide="ignore"):  # The walls of a solid have no area on its sheet.
        hit = next(filter(None, (paper_at(shot, pixel + offset) for offset in ring)), None)
    if not hit or mesh.triangles[hit.triangle, 0] >= staged.vertices:
        return None
    number = int(mesh.pattern_faces[hit.triangle])
    shape, point = staged.bodies[number], (hit.point - mesh.origin) * mesh.scale
    border, gaps = border_of(shape.paper), {"": PICK_RADIUS / shot.camera.zoom}
    for name in SIDES:
        with suppress(InputError):
            gaps[name] = shapely.LineString(side_of(border, name)).distance(shapely.Point(point))
    return Touch(number, shape, point, min(gaps, key=gaps.__getitem__))


def entry_at(shot: StagedShot, pixel: Floats) -> Address | None:
    """A mark that shows there, or else the body."""
    dot, near = shapely.Point(pixel), {}
    for spot in shot.shape.spots:
        places = shot.camera.project(spot.positions)
        is_line = spot.is_line and len(places) > 1
        drawn = (shapely.LineString if is_line else shapely.MultiPoint)(places[:, :2])
        if (gap := dot.distance(drawn)) <= PICK_RADIUS and not shot.hides(places).all():
            near[spot.mark.address] = gap
    if near:
        return min(near, key=near.__getitem__)
    touch = touch_at(shot, pixel)
    return Address("bodies", touch.number) if touch else None
