"""Each body as it lies before it is meshed, and where a place is on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from creaselab.design import Design
from creaselab.formats.patterns import load
from creaselab.generating import generate
from creaselab.scenes.bodies import Body
from creaselab.scenes.keys import KeyFault, under
from creaselab.scenes.outlines import border_of, paper_of, side_of
from creaselab.scenes.places import Place, Point, Relative
from creaselab.scenes.units import advice
from creaselab_lattice.remesh.sheet import AdaptiveSheet
from creaselab_lattice.solids import Solid
from creaselab_mesh.arrays import Floats
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.planarize import planarize

NEAR = 2e-3
"""Of a body's size. A place that misses it by less, as a rounded number may, is taken onto it."""
SIZES = (1e-5, 1e4)
"""Metres. Beyond these, float32 can't hold the stiffnesses."""


class Trace(NamedTuple):
    """A place in sheet coordinates."""

    dimensions: int
    geometry: BaseGeometry
    """From above."""
    points: Floats
    """(n, 2 or 3) the points, the line's corners in order, or the area's corners as they were given."""

    @property
    def segments(self) -> Floats:
        """(n, 2, 2) of the line, or round the area."""
        lines = shapely.get_parts(self.geometry if self.dimensions < 2 else self.geometry.boundary)
        runs = [shapely.get_coordinates(line) for line in lines]
        return np.concatenate([np.stack([run[:-1], run[1:]], axis=1) for run in runs])


@dataclass(frozen=True, eq=False)
class Shape:
    """Everything here is in sheet coordinates, in metres."""

    name: str
    """For messages."""
    body: Body
    design: Design | None
    """The sheet, or what is extruded."""
    solid: Solid | None
    """From a file."""
    corner: Floats
    """(2,) the pattern's own coordinates of the origin."""
    scale: float
    """Metres for each of the pattern's own units."""
    rotation: Floats
    """(3, 3)"""
    position: Floats
    """(3,) where the origin is in space."""
    panels: AdaptiveSheet | None = None
    """From a mesh file."""
    notes: tuple[str, ...] = ()
    """On that file."""

    @property
    def pattern(self) -> Pattern:
        assert self.design
        return self.design.pattern

    @cached_property
    def box(self) -> Floats:
        """(2, 3) the least and the greatest coordinates."""
        if self.solid:
            return np.array([self.solid.points.min(axis=0), self.solid.points.max(axis=0)])
        flat = self.panels.mesh.points if self.panels else self.pattern.vertices
        return np.array([[*flat.min(axis=0), 0], [*flat.max(axis=0), self.body.extrude or 0]])

    @property
    def size(self) -> float:
        return float(np.ptp(self.box, axis=0).max())

    @cached_property
    def paper(self) -> BaseGeometry:
        """What the body covers, seen from the front."""
        if self.panels:
            mesh = self.panels.mesh
            return shapely.union_all(np.asarray(shapely.polygons(mesh.points[mesh.triangles]))).simplify(0)
        if self.solid is None:
            return paper_of(self.pattern)
        shadows = np.asarray(shapely.polygons(self.solid.points[self.solid.surface, :2]))
        return shapely.union_all(shadows[shapely.area(shadows) > 0])

    def placed(self, points: Floats) -> Floats:
        """(n, 3) in space, from (n, 2 or 3)."""
        return np.asarray(points @ self.rotation.T[: points.shape[1]] + self.position)

    def unplaced(self, positions: Floats) -> Floats:
        return np.asarray((positions - self.position) @ self.rotation)

    def metres(self, points: Sequence[Point]) -> Floats:
        def one(axis: int, value: float | Relative) -> float:
            if not isinstance(value, Relative):
                return value
            if value.unit == "%":
                return float(self.box[0, axis] + np.ptp(self.box[:, axis]) * value.value / 100)
            return float(value.value - (*self.corner, 0)[axis]) * self.scale

        if len({len(point) for point in points}) > 1:
            raise InputError("either all of the points have a z, or none has")
        if len(points[0]) == 3 and not self.body.is_solid:
            raise InputError("a point of a sheet has two coordinates: where it lies when the sheet is flat")
        return np.array([[one(axis, value) for axis, value in enumerate(point)] for point in points])

    def trace(self, place: Place) -> Trace:
        place._only_if(self.body.is_solid, "on a solid", "side")
        with under(place.form):
            if place.at:
                points = self.metres(place.at)
                points[:, :2] = self._on_paper(points[:, :2])
                return Trace(0, shapely.MultiPoint(points[:, :2]), points)
            if place.along:
                return self._line(self._on_paper(self.metres(place.along)))
            if place.edge == "all":
                ring = border_of(self.paper)
                return Trace(1, self.paper.boundary, ring)
            if place.edge:
                return self._line(side_of(border_of(self.paper), place.edge))
            if place.within:
                return self._area(self.metres(place.within))
            assert place.face
            face = self.paper if isinstance(place.face, str) else self.face_at(place.face)
            return Trace(2, face, np.empty((0, 2)))

    def face_at(self, point: Point) -> BaseGeometry:
        if not self.design:
            raise InputError("a solid or mesh from a file has no faces to choose from; use 'all', or within")
        dot = shapely.Point(self._on_paper(self.metres([point]))[0])
        return min(map(self._face, self.pattern.faces), key=dot.distance)

    def _face(self, loop: np.ndarray) -> BaseGeometry:
        polygon = shapely.Polygon(self.pattern.vertices[loop])
        return shapely.make_valid(polygon, method="structure", keep_collapsed=False)

    def _on_paper(self, points: Floats) -> Floats:
        ways = shapely.shortest_line(np.asarray(shapely.points(points)), self.paper)
        nearest = shapely.get_coordinates(ways)[1::2]
        for missed in np.flatnonzero(shapely.length(ways) > NEAR * self.size):
            raise self._miss(shown(points[missed]), nearest[missed])
        return nearest

    def _line(self, points: Floats) -> Trace:
        line = shapely.LineString(points)
        if line.length < NEAR * self.size:
            raise InputError("the line has no length; use at for a point")
        outside = line.difference(self.paper.buffer(NEAR * self.size))
        if not outside.is_empty:
            raise InputError(f"the line leaves {self.name} at {shown(shapely.get_coordinates(outside)[0])}")
        return Trace(1, line, points)

    def _area(self, points: Floats) -> Trace:
        flat = points[:, :2]
        if len(points) > 2 and points.shape[1] == 3:
            raise InputError("with a z, give two opposite corners of a box")
        area = shapely.Polygon(flat) if len(flat) > 2 else shapely.envelope(shapely.MultiPoint(flat))
        if not area.is_valid or not area.area:
            raise InputError("the corners enclose no area, or their outline crosses itself")
        parts = shapely.get_parts(area.intersection(self.paper))
        covered = shapely.MultiPolygon(list(parts[shapely.area(parts) > 0]))
        if covered.is_empty:
            raise self._miss("the area", shapely.get_coordinates(shapely.shortest_line(area, self.paper))[1])
        return Trace(2, covered, points)

    def _miss(self, what: str, nearest: Floats) -> InputError:
        message = f"{what} misses {self.name}, which reaches from {shown(self.box[0, :2])} to "
        return InputError(f"{message}{shown(self.box[1, :2])}; the nearest point is {shown(nearest)}")


def shown(point: Floats) -> str:
    """As it could be written in a scene."""
    return "[" + ", ".join(f'"{round(1000 * value, 9) + 0.0:.6g} mm"' for value in point) + "]"


def shapes_of(bodies: Sequence[Body]) -> list[Shape]:
    shapes: list[Shape] = []
    for number, body in enumerate(bodies):
        name = f"the body {body.name!r}" if body.name else f"bodies[{number}]" if bodies[1:] else "the body"
        with under(f"bodies[{number}]"):
            body._one_of(*Body.SHAPES)
            body = replace(body, name=body.name or f"bodies[{number}]")
            with under(body._given(*Body.SHAPES)[0]):
                shapes.append(face_shape(name, body, shapes) if body.face else own_shape(name, body))
    return shapes


def number_of(name: str | None, shapes: Sequence[Shape]) -> int:
    names = [shape.body.name for shape in shapes]
    if name and name not in names:
        raise KeyFault("body", f"there is no body {name!r:.60}; {advice(name, names)}")
    return names.index(name) if name else 0


def own_shape(name: str, body: Body) -> Shape:
    rotation, position = rotation_of(body), np.array(body.position)
    if body.solid:
        from creaselab.formats.readers.meshes import read_mesh
        from creaselab.formats.readers.solids import read_solid

        size = float(np.ptp(read_mesh(body.solid).points, axis=0).max())
        scale = checked_size(body.size or size) / (size or 1)
        solid = read_solid(body.solid, body.mesh_size and body.mesh_size / scale)
        solid = replace(solid, points=solid.points * scale)
        return Shape(name, body, None, solid, np.zeros(2), scale, rotation, position)
    if body.mesh:
        from creaselab.scenes.cloth.panels import read_panels

        panels, notes = read_panels(body.mesh, body.size, body.mesh_size)
        checked_size(float(panels.mesh.points.max()))
        return Shape(name, body, None, None, np.zeros(2), 1.0, rotation, position, panels, tuple(notes))
    if body.rectangle or body.outline:
        corners = np.array(body.outline or np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * body.rectangle)
        size = checked_size(float(np.ptp(corners, axis=0).max()))
        design = replace(Design.blank(corners), sheet_size=size)
        return Shape(name, body, design, None, np.zeros(2), 1.0, rotation, position)
    if body.generate:
        design = generate(body.generate, **dict(body.parameters))
    else:
        assert body.pattern
        design = load(body.pattern) if isinstance(body.pattern, Path) else body.pattern
    size, corner = checked_size(body.size or design.sheet_size), design.pattern.vertices.min(axis=0)
    scale = size / design.pattern.size
    pattern = replace(design.pattern, vertices=(design.pattern.vertices - corner) * scale)
    design = replace(design, pattern=pattern, sheet_size=size, guides=np.empty((0, 2, 2)))
    return Shape(name, body, design, None, corner, scale, rotation, position)


def face_shape(name: str, body: Body, earlier: Sequence[Shape]) -> Shape:
    """It has its parent's sheet coordinates, and stands on its parent's front."""
    if not earlier:
        raise InputError("the body whose face this is must come first")
    assert body.face
    parent = earlier[number_of(body.face_of, earlier)]
    sides = Trace(2, parent.face_at(body.face), np.empty((0, 2))).segments
    pattern = planarize(Drawing(sides, np.full(len(sides), "B"), np.zeros(len(sides))), 0.0).pattern
    return replace(
        parent,
        name=name,
        body=body,
        design=Design(pattern, sheet_size=pattern.size),
        rotation=parent.rotation @ rotation_of(body),
        position=parent.placed(np.array([body.position]) + np.array([0, 0, parent.box[1, 2]]))[0],
    )


def checked_size(size: float) -> float:
    if not SIZES[0] <= size <= SIZES[1]:
        raise InputError(f"a body must measure from {SIZES[0]:g} to {SIZES[1]:g} m, not {size:g} m")
    return size


def rotation_of(body: Body) -> Floats:
    """About x, then y, then z."""
    if not any(body.rotation):
        return np.eye(3)
    from scipy.spatial.transform import Rotation

    return np.asarray(Rotation.from_euler("xyz", body.rotation, degrees=True).as_matrix())
