"""Where a scene's seams, supports and loads lie, and how they keep to the paper when that changes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from creaselab.design import Design
from creaselab.editing.scene.entries import Address, entries_of, name_of, scene_in
from creaselab.scenes.bodies import Body
from creaselab.scenes.creases import chosen_edges, with_drawn
from creaselab.scenes.keys import KeyFault, Table
from creaselab.scenes.loading import DOWN
from creaselab.scenes.places import Place, Point, Relative
from creaselab.scenes.schema import Crease, Load, Scene, Stitch
from creaselab.scenes.shapes import NEAR, Shape, Trace, own_shape
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError


@dataclass(frozen=True, eq=False)
class Mark:
    address: Address
    name: str
    table: Table
    traces: tuple[tuple[int, Trace], ...] = ()
    """Each with its body. A seam's two lines run the same way, so that their first points meet."""
    problem: str = ""

    @property
    def direction(self) -> Floats | None:
        """(3,) of a load, with a length of 1. None for a pressure that follows the surface."""
        load = self.table
        if not isinstance(load, Load) or (load.pressure is not None and not load.direction):
            return None
        way = np.array(load.direction or DOWN) * (-1 if (load.force or load.force_per_length or 0) < 0 else 1)
        return np.asarray(way / np.linalg.norm(way))


def sheet_of(design: Design) -> Shape:
    """The design as its scene's first body."""
    body = scene_in(design).bodies[0]
    if body.mesh or body.solid:
        return Shape("the outline", body, design, None, np.zeros(2), 1.0, np.eye(3), np.zeros(3))
    return own_shape("the sheet", replace(body, pattern=replace(design, scene=None)))


def to_pattern(shape: Shape, points: Floats) -> Floats:
    """(..., 2) from sheet coordinates."""
    return np.asarray(points[..., :2] / shape.scale + shape.corner)


def in_units(points: Floats) -> tuple[Point, ...]:
    """From the pattern's coordinates, which stay with the paper whatever is drawn or resized."""
    return tuple(tuple(Relative(value + 0.0, "unit") for value in point) for point in points.tolist())


def marks_of(scene: Scene, shapes: Sequence[Shape]) -> list[Mark]:
    """On the first bodies, whose `shapes` are given."""
    shapes, marks = list(shapes), []
    numbers = {body.name: number for number, body in enumerate(scene.bodies)} | {None: 0, "": 0}

    def traced(table: Table) -> Iterator[tuple[int, Trace]]:
        for end, place in enumerate(_places_in(table)):
            if place.body not in numbers:
                raise InputError(f"there is no body {place.body!r}")
            if (body := numbers[place.body]) >= len(shapes):
                continue
            if isinstance(place, Crease):
                chosen_edges(shapes[body], place)
            if place.form:
                trace = shapes[body].trace(place)
                is_reversed = end and isinstance(table, Stitch) and table.reverse
                yield body, trace._replace(points=trace.points[::-1]) if is_reversed else trace

    for crease in scene.creases:
        if (body := numbers.get(crease.body, len(shapes))) < len(shapes):
            with suppress(InputError):  # Its own mark says why.
                shapes[body] = with_drawn(shapes[body], crease)
    for address, table in entries_of(scene):
        if _places_in(table):
            mark = Mark(address, name_of(address, table), table)
            try:
                marks.append(replace(mark, traces=tuple(traced(table))))
            except InputError as error:
                marks.append(
                    replace(mark, problem=error.cause if isinstance(error, KeyFault) else str(error))
                )
    return marks


def _places_in(table: Table) -> list[Place]:
    if isinstance(table, Place | Scene):
        return [table] if isinstance(table, Place) else []
    values = (getattr(table, name) for name in table._given())
    held = (each for value in values for each in (value if isinstance(value, tuple) else (value,)))
    return [each for each in held if isinstance(each, Place)]


def mark_at(marks: Sequence[Mark], shape: Shape, point: Floats, radius: float) -> Mark | None:
    """Points come before lines, and lines before areas. The arguments are in the pattern's unit."""
    dot = shapely.Point((point - shape.corner) * shape.scale)
    near = [
        (trace.dimensions, gap, number)
        for number, mark in enumerate(marks)
        for _, trace in mark.traces
        if (gap := dot.distance(trace.geometry)) <= radius * shape.scale
    ]
    return marks[min(near)[2]] if near else None


def moved_place(place: Place, shape: Shape, move: Callable[[Floats], Floats]) -> Place:
    """In the pattern's own coordinates, after `move` has mapped those. A named edge stays as it is."""
    if not place.form or place.edge or place.face == "all":
        return place
    given: Any = (place.face,) if place.face else getattr(place, place.form)
    metres = shape.metres(given)
    points = move(corners := to_pattern(shape, metres))
    if place.within and metres.shape == (2, 2):
        box = move(
            np.array([corners[0], (corners[1, 0], corners[0, 1]), corners[1], (corners[0, 0], corners[1, 1])])
        )
        is_upright = np.isclose(box[0], box[1], rtol=0, atol=NEAR**2 * np.ptp(box)).any()
        points = points if is_upright else box
    moved = in_units(points)
    if metres.shape[1] == 3:
        moved = tuple((*point, old[2]) for point, old in zip(moved, given, strict=True))
    change: dict[str, Any] = {place.form: moved[0] if place.face else moved}
    return replace(place, **change)


def kept_on_paper(scene: Scene, shape: Shape, move: Callable[[Floats], Floats] | None = None) -> Scene:
    """With the places on the first body, and the pads on its faces, in the pattern's own coordinates.

    With a `move`, which maps those, a named edge becomes the line that it is now: it may be turned.
    """
    first = {None, "", scene.bodies[0].name if scene.bodies else ""}
    pads = {body.name for body in scene.bodies if body.face and body.face_of in first}

    def keep(value: Any) -> Any:
        with suppress(InputError):  # A place that was lost already stays as it was written.
            if isinstance(value, Body) and value.name in pads and value.face:
                face: Any = moved_place(Place(face=value.face), shape, move or np.array).face
                return replace(value, face=face)
            if isinstance(value, Place) and value.body in first | pads:
                if move and value.body in first and value.edge not in (None, "all"):
                    value = replace(
                        value, edge=None, along=in_units(to_pattern(shape, shape.trace(value).points))
                    )
                return moved_place(value, shape, move or np.array)
        return value

    return scene._mapped(keep)


def with_scene_kept(old: Design, new: Design) -> tuple[Design, str]:
    """After an edit of the pattern, with a note on what has moved.

    Lengths and shares count from the bounding box, so where that changes they would slide over the paper.
    """
    if old.scene is None or new.scene != old.scene:
        return new, ""
    try:
        before, after = sheet_of(old), sheet_of(new)
    except InputError:  # Too small or too large for a scene, which its panel says.
        return new, ""
    if not (np.array_equal(before.corner, after.corner) and np.array_equal(before.box, after.box)):
        new = replace(new, scene=kept_on_paper(old.scene, before))
    moved = []
    for mark, now in zip(marks_of(scene_in(old), [before]), marks_of(scene_in(new), [after]), strict=True):
        for (_, one), (_, other) in zip(mark.traces, now.traces, strict=False):
            if one.dimensions == 1:
                lines = (
                    shapely.LineString(to_pattern(before, one.points)),
                    shapely.LineString(to_pattern(after, other.points)),
                )
                if shapely.hausdorff_distance(*lines) > NEAR * old.pattern.size:
                    moved.append(mark.name)
    return new, f"{', '.join(dict.fromkeys(moved))} moved with the sheet's edge." if moved else ""
