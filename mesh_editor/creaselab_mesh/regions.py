"""The regions into which edges that meet only at vertices divide the plane.

Edge e has two sides: side 2e runs from its first vertex to its second, and side 2e + 1 runs back.
Each side belongs to the region on its left.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.contacts import cross, find_contacts, lengths_of
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import best_of_groups, components

FIRST_TIE_CANDIDATES = 8
TIE_WIDENING = 4
MAX_TIE_ROUNDS = 100
# Sorting this many distances takes less than importing SciPy, which an edit can't wait for.
FEW_DISTANCES = 100_000
# Ties lead this way. It is askew, so that in a row or column of holes each has a neighbour ahead.
FORWARD = (0.93, 0.37)


@dataclass(frozen=True, eq=False)
class Regions:
    """Each bounded region is named by the lowest side of its outline, and the outside by `outside`."""

    of_edges: Ints
    """(E, 2) the regions left and right of each edge."""
    on_rim: Bools
    """(E,) the edges that can be reached from outside their own connected group."""
    island_tips: Ints
    """(n,) the foremost vertex of each connected group of edges that lies inside a bounded region."""
    island_regions: Ints
    """(n,) the region around each such group."""

    @property
    def outside(self) -> int:
        return self.of_edges.size


def following_sides(points: Floats, edges: Ints) -> Ints:
    """(2E,) the next side on the way round each side's region."""
    tails = edges.ravel()
    spans = points[edges[:, ::-1].ravel()] - points[tails]
    order = np.lexsort((np.arctan2(spans[:, 1], spans[:, 0]), tails))
    opens = np.flatnonzero(np.diff(tails[order], prepend=-1))
    clockwise = np.roll(order, 1)
    clockwise[opens] = order[np.roll(opens, -1) - 1]
    following = np.empty_like(order)
    following[order ^ 1] = clockwise
    return following


def trace_loops(following: Ints) -> tuple[Ints, Ints]:
    """The lowest side of each side's loop, and all sides in order, loop after loop."""
    sides = np.arange(len(following))
    loops = components(len(sides), np.column_stack([sides, following]))
    # Pointer doubling counts the steps from each side to the last one of its loop.
    last = following == loops
    ahead, steps = np.where(last, sides, following), (~last).astype(np.intp)
    while not last[ahead].all():
        steps, ahead = steps + steps[ahead], ahead[ahead]
    return loops, np.lexsort((-steps, loops))


def advance(points: Floats) -> Floats:
    """How far forward each point is."""
    distances: Floats = ((points - points[0]) * FORWARD).sum(axis=1)
    return distances


def find_regions(points: Floats, edges: Ints) -> Regions:
    tails, heads = edges.ravel(), edges[:, ::-1].ravel()
    loops, order = trace_loops(following_sides(points, edges))
    groups = components(len(points), edges)[tails]
    # At a group's rightmost vertex, the outside is left of the last edge counterclockwise from the right.
    backs = points[tails] - points[heads]
    outer = best_of_groups(
        groups, -points[tails, 0], -points[tails, 1], -np.arctan2(backs[:, 1], backs[:, 0])
    )
    tips, outside = tails[best_of_groups(groups, -advance(points)[tails])], len(tails)
    around = np.full(len(outer), outside)
    outward = np.isin(loops, loops[outer])
    inner = order[~outward[order]]
    if len(outer) > 1 and len(inner):
        names, rings = np.unique(loops[inner], return_inverse=True)
        outlines = np.asarray(shapely.polygons(shapely.linearrings(points[tails[inner]], indices=rings)))
        ring, tip = shapely.STRtree(np.asarray(shapely.points(points[tips]))).query(outlines)
        foreign = groups[names[ring]] != groups[outer[tip]]
        ring, tip = ring[foreign], tip[foreign]
        shapely.prepare(outlines[np.unique(ring)])
        inside = shapely.contains_xy(outlines[ring], *points[tips[tip]].T)
        ring, tip = ring[inside], tip[inside]
        smallest = best_of_groups(tip, shapely.area(outlines)[ring])
        around[tip[smallest]] = names[ring[smallest]]
    region_of_loop = np.arange(outside)
    region_of_loop[loops[outer]] = around
    islands = around != outside
    return Regions(
        region_of_loop[loops].reshape(-1, 2), outward[::2] | outward[1::2], tips[islands], around[islands]
    )


def loop_areas(points: Floats, starts: Ints, vertices: Ints) -> Floats:
    """Signed areas of loops that are laid end to end; positive when counterclockwise."""
    owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    spokes = points[vertices] - points[vertices[starts[owners]]]
    areas: Floats = np.bincount(owners, cross(spokes, np.roll(spokes, -1, axis=0)), len(starts) - 1) / 2
    return areas


def tie_islands(points: Floats, edges: Ints, tips: Ints, clearance: float, finest: float) -> Ints:
    """(n, 2) an edge from each island's foremost vertex to a vertex further forward, crossing nothing.

    Since every tie leads forward, a chain of them ends on the outline, and none divides a face.
    """
    ties = np.empty((0, 2), np.intp)
    if not len(tips):
        return ties
    used = np.unique(edges)  # A sliver that vanished leaves a point that would hold nothing.
    count, tries, ahead = FIRST_TIE_CANDIDATES, 1, advance(points)
    for _ in range(MAX_TIE_ROUNDS):
        nearest = used[nearest_vertices(points[used], np.searchsorted(used, tips), min(count, len(used)))]
        forward = ahead[nearest] > ahead[tips, None]
        rows, columns = np.nonzero(forward & (forward.cumsum(axis=1) <= tries))
        offers = np.column_stack([tips[rows], nearest[rows, columns]])
        offers = offers[~obstructed(points, np.concatenate([edges, ties]), offers, clearance)]
        offers = offers[best_of_groups(offers[:, 0])]
        if len(offers) < len(tips):
            count, clearance = min(count * TIE_WIDENING, len(used)), max(clearance / TIE_WIDENING, finest)
        if len(offers) < forward.any(axis=1).sum():
            tries = min(tries * TIE_WIDENING, len(used))
        offers = np.delete(offers, find_contacts(points, offers, 0, 0).crossings.max(axis=1), axis=0)
        ties, tips = np.concatenate([ties, offers]), np.setdiff1d(tips, offers[:, 0])
        if not len(tips):
            return ties
    x, y = points[tips[0]]
    raise InputError(f"the lines near ({x:.6g}, {y:.6g}) can't be tied to the face around them")


def nearest_vertices(points: Floats, tips: Ints, count: int) -> Ints:
    """(n, count) the points closest to each tip, nearest first."""
    if len(tips) * len(points) <= FEW_DISTANCES:
        return np.argsort(lengths_of(points - points[tips, None]), axis=1, kind="stable")[:, :count]
    from scipy.spatial import KDTree

    return np.asarray(KDTree(points).query(points[tips], count)[1])


def obstructed(points: Floats, edges: Ints, offers: Ints, clearance: float) -> Bools:
    """Which of the offered edges cross an edge, or pass within `clearance` of a vertex."""
    count = len(edges)
    contacts = find_contacts(
        points, np.concatenate([edges, offers]), 0, clearance, count + np.arange(len(offers))
    )
    blocked = np.zeros(count + len(offers), bool)
    blocked[contacts.edges] = True
    blocked[contacts.crossings] = True
    return blocked[count:]
