"""The tools that put seams, supports, loads and crease settings on the pattern."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import shapely

from creaselab.design import Design
from creaselab.editing.pointer import POINT_OVER_LINE, UNSNAPPED
from creaselab.editing.scene.entries import with_added
from creaselab.editing.scene.marks import in_units
from creaselab.scenes.outlines import SIDES, border_of, paper_of, side_of
from creaselab.scenes.places import Place
from creaselab.scenes.schema import Crease, Load, ScenePin, Stitch, Support
from creaselab.scenes.shapes import NEAR
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.contacts import cross
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.plane import box, chain, length
from creaselab_mesh.sheet import Sheet
from creaselab_mesh.tools.asking import aids, dots
from creaselab_mesh.tools.changes import Amend, Change
from creaselab_mesh.tools.tool import Ask, Asking, Bench, Pick, Preview, Tool

SMOOTH_TURN, ZIGZAG_TURN = np.radians(25), np.radians(85)
"""A line goes on through a gentle turn, and a border also through a sharper one where a crease ends."""
STRAIGHT = 1e-9
CREASES = "MVUF"
FIRST_PUSH = 2.0
"""A new load is about this many times the sheet's bending stiffness over its size."""
ASIDE = 1e-4
"""Of the sheet: how far beside a line to look for paper."""


@dataclass(frozen=True, eq=False)
class Picked:
    """A place, in the pattern's coordinates."""

    form: str
    points: Floats
    """(n, 2) a named edge runs as the scene has it."""
    edge: str = ""

    @property
    def keys(self) -> dict[str, Any]:
        points = in_units(self.points)
        return {"edge": self.edge} if self.edge else {self.form: points[0] if self.form == "face" else points}

    def preview(self, sheet: Sheet) -> Preview:
        if self.form == "along":
            return Preview(marked=chain(self.points))
        if self.form == "within":
            return Preview(marked=chain(box(*self.points), closed=True))
        if self.form == "face" and (face := sheet.snapper.face(self.points[0])) is not None:
            return Preview(marked=chain(sheet.pattern.vertices[sheet.pattern.faces[face]], closed=True))
        return dots(*self.points)


@lru_cache(maxsize=1)
def _named_sides(pattern: Pattern) -> dict[str, Floats]:
    border, sides = border_of(paper_of(pattern)), {}
    for name in SIDES:
        with suppress(InputError):
            sides[name] = side_of(border, name)
    return sides


def line_under(sheet: Sheet, pick: Pick) -> Picked:
    """The whole run of the line that was clicked; with Shift, only that piece."""
    pattern = sheet.pattern
    if not len(pick.line.edges):
        raise InputError("a guide is no part of the paper; click an edge or a crease")
    edge = int(pick.line.edges[0])
    ends, fitting = pattern.edges[edge], pattern.assignments == pattern.assignments[edge]
    if pattern.assignments[edge] == "C":
        raise InputError(
            "the two sides of a cut lie in one place, so one can't be chosen; draw a narrow hole"
        )
    name, side, reach = "", None, sheet.tolerance
    if pattern.assignments[edge] == "B":
        for each, points in _named_sides(pattern).items():
            line = shapely.LineString(points)
            if line.distance(shapely.Point(pattern.vertices[ends].mean(axis=0))) <= reach:
                name, side, middles = each, points, pattern.vertices[pattern.edges[fitting]].mean(axis=1)
                fitting[fitting] = shapely.dwithin(line, shapely.points(middles), reach)
    run = ends.tolist()
    if "shift" not in pick.modifiers:
        run = _carried_on(pattern, pattern.edges[fitting], run, pattern.assignments[edge] == "B")
        run = _carried_on(pattern, pattern.edges[fitting], run[::-1], pattern.assignments[edge] == "B")
    if side is not None and len(run) - 1 == fitting.sum():
        return Picked("along", side, name)
    corners = shapely.LineString(pattern.vertices[run]).simplify(STRAIGHT * pattern.size)
    return Picked("along", shapely.get_coordinates(corners))


def _carried_on(pattern: Pattern, edges: Ints, run: list[int], is_border: bool) -> list[int]:
    at = pattern.vertices
    while run[-1] not in run[:-1]:
        last = run[-1]
        beside = edges[(edges == last).any(axis=1)].sum(axis=1) - last
        way, ways = at[last] - at[run[-2]], at[beside] - at[last]
        turns = np.abs(np.arctan2(cross(way, ways), ways @ way))
        is_zigzag = is_border and np.count_nonzero(pattern.edges == last) > 2
        if turns.min() > (ZIGZAG_TURN if is_zigzag else SMOOTH_TURN):
            break
        run = [*run, int(beside[turns.argmin()])]
    return run


def place_under(sheet: Sheet, pick: Pick) -> Picked:
    def snapped(point: Floats) -> Floats:
        free = UNSNAPPED in pick.modifiers
        found = point if free else np.array(sheet.snapper.point(point, pick.radius).point, float)
        if not (sheet.on_paper(found[None]) | sheet.on_border(found[None]))[0] and not is_area:
            raise InputError("that is off the paper")
        return found

    is_shifted, is_drag = "shift" in pick.modifiers, len(pick.path) > 1
    is_area = is_shifted and is_drag
    if is_drag:
        ends = np.array([snapped(pick.path[0]), snapped(pick.point)])
        spans = np.abs(ends[1] - ends[0])
        if (spans.min() if is_area else spans.max()) <= NEAR * sheet.pattern.size:
            raise InputError("that has no area" if is_area else "that has no length; click for a point")
        return Picked("within" if is_area else "along", ends)
    is_vertex = sheet.snapper.point(pick.point, POINT_OVER_LINE * pick.radius).kind == "vertex"
    if len(pick.line.edges) and not is_vertex and UNSNAPPED not in pick.modifiers:
        return line_under(sheet, pick)
    return Picked("face" if is_shifted and not is_vertex else "at", snapped(pick.point)[None])


def with_placed(design: Design, key: str, place: dict[str, Any]) -> Design:
    """With another of its supports, loads or pins."""
    if key == "loads":
        force = FIRST_PUSH * design.material.bending_stiffness / design.sheet_size
        return with_added(design, key, Load(force=float(f"{force:.0e}"), **place))
    return with_added(design, key, (Support if key == "supports" else ScenePin)(**place))


def _placing(noun: str) -> Tool:
    prompt = (
        f"Click a point or a line for the {noun}, or drag a line. With Shift, click a face or drag a box."
    )

    def run(bench: Bench) -> Asking[Change]:
        sheet = bench.sheet
        pick = yield Ask(prompt, "stroke", preview=lambda pick: place_under(sheet, pick).preview(sheet))
        place = place_under(sheet, pick).keys
        return Amend(lambda design: with_placed(design, f"{noun}s", place))

    return Tool(f"scene-{noun}", noun.capitalize(), run)


def _has_paper_on_left(sheet: Sheet, line: Floats) -> bool | None:
    """None where it has paper on both sides."""
    way = line[1] - line[0]
    aside = np.array([-way[1], way[0]]) / length(way) * ASIDE * sheet.pattern.size
    left, right = sheet.on_paper(line[:2].mean(axis=0) + np.array([aside, -aside])).tolist()
    return None if left == right else bool(left)


def runs_against(sheet: Sheet, one: Floats, other: Floats) -> bool:
    """Whether the second line must be reversed for a seam without a twist, or else for the shortest."""
    sides = _has_paper_on_left(sheet, one), _has_paper_on_left(sheet, other)
    if None not in sides:
        return sides[0] == sides[1]
    along, against = (np.linalg.norm(one[[0, -1]] - other[ends], axis=1).sum() for ends in ([0, -1], [-1, 0]))
    return bool(against < along)


def _stitch(bench: Bench) -> Asking[Change]:
    sheet = bench.sheet

    def second(pick: Pick) -> tuple[Picked, bool]:
        other = line_under(sheet, pick)
        if shapely.LineString(one.points).intersection(shapely.LineString(other.points)).length:
            raise InputError("that is the same edge again; click another")
        return other, runs_against(sheet, one.points, other.points)

    def offered(pick: Pick) -> Preview:
        other, reverse = second(pick)
        meeting = other.points[[-1, 0] if reverse else [0, -1]]
        return other.preview(sheet) + aids(*zip(one.points[[0, -1]], meeting, strict=True)) + dots(meeting[0])

    prompt = "Click an edge to stitch. Shift takes only the piece under the pointer."
    one = line_under(
        sheet, (yield Ask(prompt, "line", preview=lambda p: line_under(sheet, p).preview(sheet)))
    )
    shown = one.preview(sheet) + dots(one.points[0])
    other, reverse = second((yield Ask("Click the edge that it meets.", "line", shown, offered)))
    stitch = Stitch(between=(Place(**one.keys), Place(**other.keys)), reverse=reverse)
    return Amend(
        lambda design: with_added(design, "stitches", stitch), "The ends with dots meet. J reverses."
    )


def _stiffness(bench: Bench) -> Asking[Change]:
    sheet = bench.sheet

    def crease(pick: Pick) -> Picked:
        if not np.isin(sheet.pattern.assignments[pick.line.edges], list(CREASES)).any():
            raise InputError("that is no crease")
        return line_under(sheet, pick)

    prompt = "Click a crease to give it a stiffness of its own. Shift takes only the piece under the pointer."
    picked = crease((yield Ask(prompt, "line", preview=lambda pick: crease(pick).preview(sheet))))
    return Amend(lambda design: with_crease_setting(design, picked.keys))


def with_crease_setting(design: Design, place: dict[str, Any]) -> Design:
    return with_added(design, "creases", Crease(stiffness=design.material.crease_stiffness, **place))


def choosing_tool(take: Callable[[Design, Floats, Floats, float], Design]) -> Tool:
    """`take` is given the design, where the button went down, how far it was dragged, and the radius."""

    def run(bench: Bench) -> Asking[Change]:
        def way(pick: Pick) -> Floats:
            ends = np.array([pick.path[0], pick.point])
            if UNSNAPPED in pick.modifiers or len(pick.path) < 2:
                return ends
            return np.array([bench.sheet.snapper.point(end, pick.radius).point for end in ends], float)

        prompt = "Click a seam, a support or a load to choose it, or drag it to move it."
        pick = yield Ask(prompt, "stroke", preview=lambda pick: aids(way(pick)))
        start, end = way(pick)
        return Amend(lambda design: take(design, pick.path[0], end - start, pick.radius))

    return Tool("scene-choose", "Choose", run)


STITCH = Tool("scene-stitch", "Stitch", _stitch)
SUPPORT, LOAD, PIN = map(_placing, ("support", "load", "pin"))
PLACED = {SUPPORT.name: "supports", LOAD.name: "loads", PIN.name: "pins"}
STIFFNESS = Tool("scene-stiffness", "Stiffness", _stiffness)
