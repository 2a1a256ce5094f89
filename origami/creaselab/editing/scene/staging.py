"""Turns a scene's frame into what the 3D view draws."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import shapely

from creaselab.editing.scene.marks import Mark, marks_of
from creaselab.render.picture import SOLID_COLOUR
from creaselab.render.raster import Pixels
from creaselab.render.shot import Shape, Shot
from creaselab.render.sketch import Sketcher
from creaselab.render.strain import RAMP, strain_colours, strain_scale
from creaselab.render.surface import Line
from creaselab.scenes.cloth.pictures import joined_with_obstacles
from creaselab.scenes.frames import SceneFrame, SceneObstacle
from creaselab.scenes.layout import numbered
from creaselab.scenes.schema import Scene
from creaselab.scenes.shapes import Shape as BodyShape
from creaselab.scenes.shapes import Trace, shapes_of
from creaselab.scenes.structure import Structure
from creaselab_lattice.locate import weights_in
from creaselab_lattice.measure import triangle_strains
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.errors import InputError

Colouring = Literal["paper", "strain", "sizing"]
HIDING_PIXELS = 4.0
"""How far in front of a mark a triangle must be to hide it."""
MOST_SIGHT_TESTS = 3_000_000
ON_PLACE = 3e-4
"""Of the body's size: how near a place its vertices are."""


@dataclass(frozen=True)
class Showing:
    colouring: Colouring = "paper"
    mesh: bool = False
    obstacles: bool = True
    marks: bool = True


class Legend(NamedTuple):
    title: str
    labels: tuple[str, ...]
    """Evenly along the ramp."""


class Spot(NamedTuple):
    """One of a mark's places, in space."""

    mark: Mark
    positions: Floats
    """(n, 3)"""
    is_line: bool


@dataclass(frozen=True, eq=False)
class Staged(Shape):
    paints: Ints
    """(T, 3) sRGB, or negative where a triangle has the paper's own colours."""
    spots: tuple[Spot, ...]
    legend: Legend | None
    vertices: int
    """How many the bodies have."""
    extent: Floats
    """(n, 3) what the camera should take in: all but a floor."""
    flat_edges: Floats
    """(n, 2, 2) the first body's mesh in its sheet coordinates, while the mesh is shown."""
    bodies: Sequence[BodyShape]


@dataclass(frozen=True, eq=False)
class StagedShot(Shot):
    shape: Staged

    def colours(self) -> Pixels:
        paints = self.shape.paints
        return np.where(paints >= 0, paints, super().colours()).astype(np.uint8)

    def hides(self, pixels: Floats) -> Bools:
        """(n,) which of these projected points (n, 3) have something in front of them."""
        surface, hidden = self.shape.surface, np.zeros(len(pixels), bool)
        if len(pixels) * len(surface.triangles) > MOST_SIGHT_TESTS:
            return hidden
        corners = self.camera.project(surface.positions)[surface.triangles]
        low, high = corners.min(axis=1), corners.max(axis=1)
        x, y, depth = (pixels + np.array([0, 0, HIDING_PIXELS])).T[:, :, None]
        points, triangles = np.nonzero(
            (x > low[:, 0]) & (x < high[:, 0]) & (y > low[:, 1]) & (y < high[:, 1]) & (depth < high[:, 2])
        )
        with np.errstate(divide="ignore", invalid="ignore"):  # A triangle may be edge on.
            weights = weights_in(corners[triangles, :, :2], pixels[points, None, :2])
            covers = (weights >= 0).all(axis=1) & (
                (weights * corners[triangles, :, 2]).sum(axis=1) > depth[points, 0]
            )
        hidden[points[covers]] = True
        return hidden


class Stage:
    """Keeps what the frames of one scene share. Use it from one thread."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self._shapes = scene, shapes_of(scene.bodies)
        self._marks = marks_of(scene, self._shapes)
        self._is_solid = np.array([body.is_solid for body in scene.bodies])
        self._sketcher: Sketcher | None = None

    def unassembled(self) -> tuple[SceneFrame, str]:
        """The bodies as they are placed and meshed, and why cloth can't start from there, if it can't."""
        structure = Structure.of(self.scene)
        plain = SceneFrame("assembly", structure.placed, {}, structure.surface)
        try:
            return _first_of_cloth(structure) if self.scene.is_cloth else plain, ""
        except InputError as error:
            return replace(plain, obstacles=_obstacles_of(structure)), str(error)

    def staged(self, frame: SceneFrame, showing: Showing) -> Staged:
        mesh, positions = frame._mesh, frame.positions.astype(float)
        paints, legend = np.where(self._is_solid[frame.bodies, None], SOLID_COLOUR.astype(int), -1), None
        if showing.colouring == "strain":
            legend = self._paint_strain(frame, paints)
        elif showing.colouring == "sizing":
            legend = self._paint_sizing(frame, paints)
        obstacles = frame.obstacles if showing.obstacles else ()
        extent = np.concatenate([positions, *(each.positions for each in obstacles if each.kind != "floor")])
        if obstacles:
            mesh, colours = joined_with_obstacles(frame)
            positions, paints = mesh.rest, np.vstack([paints, colours])
        if not self._sketcher or self._sketcher.mesh is not mesh:
            self._sketcher = Sketcher(mesh)
        surface = self._sketcher.surface(positions)
        flat_edges = np.empty((0, 2, 2))
        if showing.mesh:
            flat_edges = mesh.points[mesh.edges[mesh.pattern_faces[mesh.edge_triangles[:, 0]] == 0]]
            is_own = mesh.edges[:, 0] < len(frame.positions)
            surface = replace(surface, lines=np.maximum(surface.lines, Line.CREASE * is_own))
        spots = tuple(self._spots(frame)) if showing.marks else ()
        blank = np.zeros(len(paints)), np.zeros(len(paints), bool)
        return Staged(
            mesh,
            surface,
            *blank,
            paints,
            spots,
            legend,
            len(frame.positions),
            extent,
            flat_edges,
            self._shapes,
        )

    def _paint_sizing(self, frame: SceneFrame, paints: Ints) -> Legend | None:
        """The finer, the darker, on one scale for every frame."""
        if frame.sizing is None or not self.scene.remeshing:
            return None
        shortest, longest = self.scene.remeshing.limits(max(shape.size for shape in self._shapes))
        fineness = np.log(longest / frame.sizing[frame.triangles, 0]).mean(axis=1)
        paints[:] = strain_colours(fineness, np.log(longest / shortest) or 1)
        stops = np.geomspace(longest, shortest, len(RAMP))
        return Legend("Edge length wanted (mm)", tuple(f"{1000 * stop:.3g}" for stop in stops))

    def _paint_strain(self, frame: SceneFrame, paints: Ints) -> Legend | None:
        on_sheet = ~self._is_solid[frame.bodies]
        if not on_sheet.any():
            return None
        sheets = replace(frame._mesh, triangles=frame.triangles[on_sheet])
        strains = triangle_strains(sheets, frame.positions.astype(float))
        scale = strain_scale(float(strains.max()))
        paints[on_sheet] = strain_colours(strains, scale)
        labels = tuple(f"{100 * stop:g}%" for stop in np.linspace(0, scale, len(RAMP)))
        return Legend(f"Strain (largest {strains.max():.2%})", labels)

    def _spots(self, frame: SceneFrame) -> Iterator[Spot]:
        for mark in self._marks:
            for body, trace in mark.traces:
                own = np.unique(frame.triangles[frame.bodies == body])
                vertices = own[_on_place(trace, frame.flat[own], ON_PLACE * self._shapes[body].size)]
                if len(vertices):
                    yield Spot(
                        mark, frame.positions[vertices], trace.dimensions == 1 and not self._is_solid[body]
                    )


def _first_of_cloth(structure: Structure) -> SceneFrame:
    from creaselab.scenes.cloth.building import check_keys, cloth_of
    from creaselab_lattice.remesh.sizing import wanted_lengths

    check_keys(structure.scene)
    cloth, moment, field = cloth_of(structure)
    mesh = replace(moment.sheet.mesh, pattern_faces=cloth.face_bodies[moment.sheet.mesh.pattern_faces])
    sizing = None if field is None else wanted_lengths(field)
    return SceneFrame("assembly", moment.sheet.positions, {}, mesh, sizing, _obstacles_of(structure))


def _obstacles_of(structure: Structure) -> tuple[SceneObstacle, ...]:
    from creaselab.scenes.cloth.building import collider_of

    size, found = max(part.shape.size for part in structure.parts), []
    for key, given in numbered("obstacles", structure.scene.obstacles):
        collider = collider_of(key, given, structure.placed, size)
        form, pose = collider.form, collider.track.at(0.0)
        found.append(
            SceneObstacle(
                collider.name, given.kind, form.points @ pose.rotation.T + pose.shift, form.triangles
            )
        )
    return tuple(found)


def _on_place(trace: Trace, flat: Floats, reach: float) -> Ints:
    """Those of the vertices (N, 2) that lie on it; along a line, in its order."""
    if not trace.dimensions:
        return np.array([np.linalg.norm(flat - point[:2], axis=1).argmin() for point in trace.points])
    dots = np.asarray(shapely.points(flat))
    place = shapely.LineString(trace.points) if trace.dimensions == 1 else trace.geometry
    shapely.prepare(place)
    near = np.flatnonzero(shapely.dwithin(place, dots, reach))
    if isinstance(place, shapely.LineString):
        return np.asarray(near[np.argsort(shapely.line_locate_point(place, dots[near]))])
    return near
