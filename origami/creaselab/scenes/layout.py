"""From a scene's bodies to meshes that have a vertex wherever a stitch, support or load needs one."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np
import shapely

from creaselab.scenes.creases import with_drawn, with_setting
from creaselab.scenes.keys import under
from creaselab.scenes.parts import Part, part_of
from creaselab.scenes.places import Place
from creaselab.scenes.schema import Scene, Stitch
from creaselab.scenes.seams import matching_points
from creaselab.scenes.shapes import NEAR, Shape, Trace, number_of, shapes_of, shown
from creaselab_kernels._topology import components
from creaselab_lattice.meshing import Line, mesh_sheet
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError

SHEET_VERTICES, SOLID_VERTICES, CLOTH_VERTICES = 200, 60, 800
"""About how many cover a body's front by default."""
UNREFINED = 10.0
"""Of a sheet's size: an edge length that adds no vertex."""
MOST_VERTICES = 2_000_000
Entry = TypeVar("Entry")


class Seam(NamedTuple):
    stitch: Stitch
    bodies: tuple[int, int]
    pairs: Ints
    """(n, 2) a vertex of each body, in that body's own numbering."""


@dataclass(frozen=True, eq=False)
class Layout:
    parts: tuple[Part, ...]
    seams: tuple[Seam, ...]

    def find(self, place: Place) -> tuple[int, Trace]:
        return find(place, [part.shape for part in self.parts])


@dataclass
class Needs:
    """What one body's mesh must have."""

    spacing: float
    points: list[Floats] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    def add(self, segments: Floats, pieces: int | None = None) -> None:
        self.lines += [Line(tuple(start), tuple(end), pieces) for start, end in segments.tolist()]

    def add_run(self, points: Floats, is_line: bool) -> None:
        self.points.append(points[:, :2])
        if is_line:
            self.add(np.stack([points[:-1], points[1:]], axis=1), 1)

    def mesh(self, shape: Shape) -> Triangulation | None:
        if not shape.design:
            return shape.panels.mesh if shape.panels else None
        return mesh_sheet(
            shape.pattern,
            shape.pattern.size,
            self.spacing,
            direction=math.radians(shape.body.mesh_angle),
            points=np.concatenate([np.empty((0, 2)), *self.points]),
            lines=self.lines,
        )


def find(place: Place, shapes: list[Shape]) -> tuple[int, Trace]:
    number = number_of(place.body, shapes)
    return number, shapes[number].trace(place)


def lay_out(scene: Scene) -> Layout:
    if not scene.bodies:
        raise InputError("bodies: the scene has none; add a [[bodies]] table")
    shapes, stiffnesses = creased(scene, shapes_of(scene.bodies))
    needs = [Needs(spacing_of(scene, number, shapes)) for number in range(len(shapes))]
    check_vertices(shapes, needs)
    for key, place in held_places(scene):
        with under(key):
            number, trace = find(place, shapes)
        if trace.dimensions:
            needs[number].add(trace.segments)
        else:
            needs[number].add_run(trace.points, is_line=False)

    stitches = [*numbered("stitches", scene.stitches), *inherited(shapes)]
    matches = {}
    # An area is matched by copying a mesh, so that mesh's other needs come first.
    for number, (key, stitch) in sorted(
        enumerate(stitches), key=lambda each: each[1][1].between[0].dimensions
    ):
        with under(key):
            matches[number] = matched(stitch, shapes, needs)

    parts = []
    for number, (shape, need, stiffness) in enumerate(zip(shapes, needs, stiffnesses, strict=True)):
        with under(f"bodies[{number}]"):
            parts.append(part_of(shape, need.mesh(shape), need.spacing, stiffness))
    seams = []
    for number, (key, stitch) in enumerate(stitches):
        with under(key):
            seams.append(sewn(stitch, parts, *matches[number]))
    return Layout(tuple(with_bar_shares(parts, seams)), tuple(seams))


def numbered(table: str, entries: tuple[Entry, ...]) -> Iterator[tuple[str, Entry]]:
    return ((f"{table}[{number}]", entry) for number, entry in enumerate(entries))


def held_places(scene: Scene) -> Iterator[tuple[str, Place]]:
    yield from numbered("supports", scene.supports)
    yield from numbered("pins", scene.pins)
    yield from numbered("loads", scene.loads)
    yield from numbered("analysis.poisson_ratio", scene.analysis.lines)
    if scene.assembly.stand_on:
        yield "assembly.stand_on", scene.assembly.stand_on


def own_scene(shape: Shape) -> Scene:
    """The creases and stitches that a pattern brings with it, as this scene names its body."""
    scene = shape.design and shape.design.scene
    if not scene or shape.body.is_solid:
        return Scene()
    names = (None, "", *(body.name for body in scene.bodies[:1]))
    creases = [crease for crease in scene.creases if crease.body in names]
    stitches = [each for each in scene.stitches if all(place.body in names for place in each.between)]
    return Scene(creases=tuple(creases), stitches=tuple(stitches))._mapped(
        lambda value: replace(value, body=shape.body.name) if isinstance(value, Place) else value
    )


def inherited(shapes: list[Shape]) -> Iterator[tuple[str, Stitch]]:
    for number, shape in enumerate(shapes):
        yield from numbered(f"bodies[{number}].pattern.stitches", own_scene(shape).stitches)


def creased(scene: Scene, shapes: list[Shape]) -> tuple[list[Shape], list[Floats]]:
    """The shapes with their creases drawn and set, and the stiffness of each of their edges."""
    creases = [
        entry
        for number, shape in enumerate(shapes)
        for entry in numbered(f"bodies[{number}].pattern.creases", own_scene(shape).creases)
    ] + list(numbered("creases", scene.creases))
    for key, crease in creases:
        with under(key):
            number = number_of(crease.body, shapes)
            shapes[number] = with_drawn(shapes[number], crease)
    stiffnesses = [np.full(len(shape.pattern.edges) if shape.design else 0, np.nan) for shape in shapes]
    for key, crease in creases:
        with under(key):
            number = number_of(crease.body, shapes)
            shapes[number], stiffnesses[number] = with_setting(shapes[number], stiffnesses[number], crease)
    return shapes, stiffnesses


def spacing_of(scene: Scene, number: int, shapes: list[Shape]) -> float:
    shape = shapes[number]
    if shape.body.membrane == "bars":
        return UNREFINED * shape.size
    area, thickness = shape.paper.area, shape.body.extrude or 0
    usual = math.sqrt(area / (SOLID_VERTICES if shape.body.is_solid else SHEET_VERTICES))
    if scene.remeshing:
        usual = scene.remeshing.limits(max(each.size for each in shapes))[1]
    elif scene.is_cloth:
        usual = math.sqrt(sum(each.paper.area for each in shapes) / CLOTH_VERTICES)
    return shape.body.mesh_size or max(usual, thickness / SOLID_VERTICES)


def check_vertices(shapes: list[Shape], needs: list[Needs]) -> None:
    """By an estimate, before any is made."""
    total = 0.0
    for number, (shape, need) in enumerate(zip(shapes, needs, strict=True)):
        total += shape.paper.area / need.spacing**2 * (1 + (shape.body.extrude or 0) / need.spacing)
        total += len(shape.pattern.vertices) if shape.design else 0
        if total > MOST_VERTICES:
            cause = f"this would make over {MOST_VERTICES:,} vertices{' in all' * bool(number)}"
            raise InputError(f"bodies[{number}].mesh_size: {cause}, which is the limit")


def matched(stitch: Stitch, shapes: list[Shape], needs: list[Needs]) -> tuple[list[int], list[Floats]]:
    """Both bodies, and the points of each that are to meet. Their meshes are asked to have those."""
    numbers, traces = [], []
    for key, place in numbered("between", stitch.between):
        with under(key):
            number, trace = find(place, shapes)
        numbers.append(number)
        traces.append(trace)
    own, wanted = [shapes[number] for number in numbers], [needs[number] for number in numbers]
    if traces[0].dimensions == 2:
        return numbers, facing_points(stitch, own, traces, wanted)
    runs = matching_points(stitch, own, traces, min(need.spacing for need in wanted))
    for need, run in zip(wanted, runs, strict=True):
        need.add_run(run, is_line=bool(traces[0].dimensions))
    return numbers, list(runs)


def facing_points(
    stitch: Stitch, shapes: list[Shape], traces: list[Trace], needs: list[Needs]
) -> list[Floats]:
    """One area's mesh is copied straight onto the other, as the two are placed. A solid's is the original."""
    if shapes[0] is shapes[1]:
        raise InputError("areas are stitched between two bodies; within one, stitch points or lines")
    first = max((0, 1), key=lambda end: (bool(shapes[end].solid), shapes[end].body.is_solid))
    leader, follower, area = shapes[first], shapes[1 - first], traces[first].geometry

    def carried(points: Floats, source: Shape, target: Shape) -> Floats:
        return target.unplaced(source.placed(points.reshape(-1, points.shape[-1])))[:, :2]

    if follower.design:
        lines = follower.pattern.vertices[follower.pattern.edges[follower.pattern.assignments != "J"]]
        needs[first].add(carried(lines, follower, leader).reshape(-1, 2, 2))
    needs[first].add(traces[first].segments)
    part = part_of(leader, needs[first].mesh(leader), needs[first].spacing)
    triangles = part.triangles_in(area, stitch.between[first].side or "back")
    images, reach = carried(part.points, leader, follower), NEAR * follower.size
    inside = np.asarray(shapely.dwithin(traces[1 - first].geometry, shapely.points(images), reach))
    vertices = np.unique(triangles[inside[triangles]])
    if not len(vertices):
        raise InputError(
            f"the areas don't face each other: {leader.name} lies over {shown(images.mean(axis=0))} of "
            f"{follower.name}; move it with position"
        )
    edges = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    needs[1 - first].add(images[edges[inside[edges].all(axis=1)]], 1)
    needs[1 - first].add_run(images[vertices], is_line=False)
    return [part.points[vertices], images[vertices]][:: -1 if first else 1]


def sewn(stitch: Stitch, parts: list[Part], numbers: list[int], runs: list[Floats]) -> Seam:
    """A point of a cut stands for both of its sides."""
    ends = [
        parts[number].with_twins(parts[number].nearest(run, place.side or "back"))
        for number, run, place in zip(numbers, runs, stitch.between, strict=True)
    ]
    pairs = np.array([pair for twins in zip(*ends, strict=True) for pair in product(*twins)])
    within = numbers[0] == numbers[1]
    pairs = pairs[np.sort(np.unique(np.sort(pairs) if within else pairs, axis=0, return_index=True)[1])]
    if within:
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    if not len(pairs):
        raise InputError("this stitches a place to itself")
    return Seam(stitch, (numbers[0], numbers[1]), pairs)


def with_bar_shares(parts: list[Part], seams: list[Seam]) -> Iterator[Part]:
    starts = np.cumsum([0, *(len(part.points) for part in parts)])
    shut = [seam.pairs + starts[list(seam.bodies)] for seam in seams if not seam.stitch.rest_length]
    joints = components(starts[-1], np.concatenate([np.empty((0, 2), int), *shut]))
    bars = [
        np.sort(joints[part.mesh.edges + start]) if part.mesh and part.shape.body.bar_stiffness else None
        for part, start in zip(parts, starts, strict=False)
    ]
    counts = Counter(tuple(bar) for own in bars if own is not None for bar in own.tolist())
    for part, own in zip(parts, bars, strict=True):
        shares = None if own is None else 1 / np.array([counts[tuple(bar)] for bar in own.tolist()])
        yield replace(part, bar_shares=shares)
