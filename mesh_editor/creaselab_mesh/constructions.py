"""Creases that follow from others: bisectors, rabbit ears, reflected rays, and a vertex's missing crease."""

from __future__ import annotations

import math

import numpy as np

from creaselab_mesh.arrays import Floats, Ints, Letters
from creaselab_mesh.contacts import cross, lengths_of
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError
from creaselab_mesh.foldability import LEAST_SLACK, violations
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.pen import Pen
from creaselab_mesh.plane import across, chain, direction, distances, foot, heading, length, towards
from creaselab_mesh.sheet import Sheet

MOST_BOUNCES = 1000
FOLDING, ENDING = ("M", "V", "U"), ("B", "C")


def bisector(one: Floats, apex: Floats, other: Floats) -> Floats:
    """The unit vector that halves the angle. For a straight angle, it points left of the way to `one`."""
    u, v = direction(apex, one), direction(apex, other)
    if u @ v > 0:
        return direction(-u, v)
    return across(direction(v, u)) * (-1 if cross(u, v) < 0 else 1)


def regular_polygon(sides: int, centre: Floats, corner: Floats) -> Floats:
    """(sides, 2) counterclockwise from `corner`."""
    spoke = corner - centre
    turns = np.array([towards(math.tau * k / sides) for k in range(sides)])
    return np.asarray(centre + turns @ np.array([spoke, across(spoke)]))


def rabbit_ear(corners: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """(3, 2, 2) twice: a triangle's bisectors, and the hinges from their meeting point to each side.

    The bisectors and any one hinge, folded the other way, bring the three sides onto one line.
    """
    sides = chain(corners, closed=True)
    lengths = lengths_of(sides[:, 1] - sides[:, 0])
    if abs(cross(corners[1] - corners[0], corners[2] - corners[0])) <= tolerance * lengths.sum():
        raise InputError("the three points are in a line")
    hub = np.roll(lengths, -1) @ corners / lengths.sum()
    return np.array([[hub, corner] for corner in corners]), np.array(
        [[hub, foot(hub, side)] for side in sides]
    )


def reflected_ray(sheet: Sheet, start: Floats, way: Floats, bounces: int = MOST_BOUNCES) -> Floats:
    """(n, 2, 2) the line that a straight fold through every layer leaves on the unfolded sheet.

    Past each crease it is its own mirror image in that crease. It ends at a border, a cut, a vertex
    where creases meet, or where it began.
    """
    pattern, legs = sheet.pattern, list[Floats]()
    while len(legs) <= bounces:
        reaches, edges = sheet.crossings(start, way)
        solid = np.isin(pattern.assignments[edges], FOLDING + ENDING)
        if not solid.any():
            break
        reach = reaches[solid].min()
        leg, met = np.array([start, start + reach * way]), edges[solid & (reaches <= reach + sheet.tolerance)]
        start = leg[1]
        if not legs and not sheet.on_paper(leg.mean(axis=0, keepdims=True))[0]:
            continue
        if legs and _closes(leg, legs[0], sheet.tolerance):
            legs.append(np.array([leg[0], legs[0][0]]))
            break
        legs.append(leg)
        if (mirror := _mirror_at(sheet, start, met)) is None or length(start - legs[0][0]) <= sheet.tolerance:
            break
        way = way - 2 * (way @ mirror) * mirror
    return np.array(legs).reshape(-1, 2, 2)


def _closes(leg: Floats, first: Floats, tolerance: float) -> bool:
    same_way = length(direction(*leg) - direction(*first)) < LEAST_SLACK
    return same_way and bool(distances(first[0], leg) <= tolerance)


def _mirror_at(sheet: Sheet, point: Floats, met: Ints) -> Floats | None:
    """The direction of the crease, if these edges are one that runs straight on through the point."""
    if np.isin(sheet.pattern.assignments[met], ENDING).any():
        return None
    ends = sheet.pattern.vertices[sheet.pattern.edges[met]].reshape(-1, 2)
    arms = ends[lengths_of(ends - point) > 2 * sheet.tolerance]
    if len(arms) != 2 or length(direction(arms[0], point) - direction(point, arms[1])) > LEAST_SLACK:
        return None
    return direction(*arms)


def completions(sheet: Sheet, point: Floats, angle: float) -> list[Drawing]:
    """Each crease that would let the vertex at this point fold flat, as far as the next line that it meets.

    Kawasaki's theorem fixes a direction in each sector; the letter must then suit the others.
    """
    hub, headings, letters = _creases_at(sheet, point)
    found, directions = [], 0
    for first in range(len(headings)):
        turned = np.append(headings[first:], headings[:first] + math.tau)
        new = float(math.pi + turned[-1] - (turned[1::2] - turned[:-1:2]).sum())
        if not turned[-1] + LEAST_SLACK < new < turned[0] + math.tau - LEAST_SLACK:
            continue
        directions += 1
        way = towards(new)
        reaches, edges = sheet.crossings(hub, way)
        end = hub + reaches[sheet.pattern.assignments[edges] != "F"].min() * way
        found += [
            Pen(letter, angle).draw([hub, end])
            for letter in "MV"
            if not violations(_star(np.append(turned, new), np.append(np.roll(letters, -first), letter)))
        ][:1]
    if not found:
        cure = "flip one of its creases first" if directions else "its angles don't allow it"
        raise InputError(f"no one crease makes this vertex fold flat; {cure}")
    return found


def _creases_at(sheet: Sheet, point: Floats) -> tuple[Floats, Floats, Letters]:
    """The vertex, and its creases' headings and letters, counterclockwise."""
    pattern = sheet.pattern
    gaps = lengths_of(pattern.vertices - point)
    if gaps[vertex := int(gaps.argmin())] > sheet.tolerance:
        raise InputError("there is no vertex there")
    edges, ends = np.divmod(np.flatnonzero(pattern.edges.ravel() == vertex), 2)
    letters, hub = pattern.assignments[edges], pattern.vertices[vertex]
    if np.isin(letters, ENDING).any():
        raise InputError("a vertex on a border or a cut folds flat as it is")
    folding = np.isin(letters, FOLDING)
    if (count := int(folding.sum())) % 2 == 0:
        raise InputError(f"{count} creases meet there, and one more can only complete an odd number")
    headings = np.array(
        [heading(end - hub) for end in pattern.vertices[pattern.edges[edges, 1 - ends][folding]]]
    )
    order = np.argsort(headings)
    return hub, headings[order], letters[folding][order]


def _star(headings: Floats, letters: Letters) -> Pattern:
    """One vertex on its own, with its creases fully folded."""
    count = len(headings)
    tips = np.arange(count) + 1
    spokes, rim = np.column_stack([0 * tips, tips]), np.column_stack([tips, np.roll(tips, -1)])
    letters = np.append(letters, np.full(count, "B"))
    return Pattern(
        np.array([np.zeros(2), *map(towards, headings)]),
        np.concatenate([spokes, rim]),
        letters,
        np.select([letters == "V", letters == "M"], [math.pi, -math.pi]),
        3 * np.arange(count + 1),
        np.column_stack([0 * tips, rim]).ravel(),
    )
