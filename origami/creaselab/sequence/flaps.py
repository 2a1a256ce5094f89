"""The flaps into which a line divides the folded model, and which of them a fold takes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import shapely

from creaselab.flat.cells import Geometries
from creaselab.flat.reflection import SAME_AREA
from creaselab.sequence.expectations import reachable
from creaselab.sequence.paper import Paper, carried
from creaselab.sequence.states import Lying
from creaselab.sequence.timeline import with_creases
from creaselab_mesh import edits
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import components
from creaselab_mesh.plane import across, chain, direction, length

Layers = int | Literal["all"]

NEAR = 5e-4
"""A share of the sheet's size. A line that passes a vertex closer than this is meant to go through it."""
APART = 100
"""In those distances: how far apart two vertices must be to give the line its direction."""
MISSES = "the line misses the paper"


@dataclass(frozen=True, eq=False)
class Divided:
    """The model with every layer that lies flat creased along a line. What moves is to the line's left."""

    paper: Paper
    """Of the creased pattern, to which all numbers here refer."""
    parents: Ints
    """(F,) the face of the undivided model that each is part of."""
    line: Floats
    """(2, 2) as the viewer sees it."""
    height: float
    """Of the plane in which the line lies."""
    angles: Floats
    """(E,)"""
    placements: Floats
    """(F, 4, 4)"""
    flat: Bools
    """(F,) the faces in that plane."""
    candidates: Ints
    """(n, 2) an upper and a lower face, if the two overlap."""

    @cached_property
    def way(self) -> Floats:
        return direction(*self.line)

    @property
    def reach(self) -> float:
        """What is no further than this from the line is on it."""
        return on_line_distance(self.paper)

    def offsets(self, points: Floats) -> Floats:
        """How far points (..., 2) or (..., 3) of the viewer's space are to the left of the line."""
        return np.asarray((points[..., :2] - self.line[0]) @ across(self.way))

    @cached_property
    def ends(self) -> Floats:
        """(E, 2, 3) where the edges lie."""
        return carried(self.placements[self.paper.pattern.edge_faces.max(axis=1), None], self.paper.segments)

    @cached_property
    def on_line(self) -> Bools:
        """(E,) the hinges along it."""
        apart = np.hypot(self.offsets(self.ends), self.ends[..., 2] - self.height)
        return np.asarray(self.paper.hinges & (apart.max(axis=1) <= self.reach))

    @cached_property
    def middles(self) -> Floats:
        """(F, 2) a point in each face, as the viewer sees it."""
        return carried(self.placements, self.paper.middles)[:, :2]

    @cached_property
    def beyond(self) -> Bools:
        """(F,) the flat faces on the side that moves."""
        return np.asarray(self.flat & (self.offsets(self.middles) > 0))

    @cached_property
    def polygons(self) -> Geometries:
        return self.paper.seen(self.placements)

    @cached_property
    def orders(self) -> Ints:
        """(n, 2) the upper and the lower of each two faces that overlap, on the side that moves."""
        pairs = self.candidates[self.beyond[self.candidates].all(axis=1)]
        cores = shapely.buffer(self.polygons, -self.paper.tolerance / 2, join_style="mitre")
        return np.asarray(pairs[shapely.intersects(cores[pairs[:, 0]], cores[pairs[:, 1]])])

    @cached_property
    def flaps(self) -> Ints:
        """(F,) a number for each face, the same for those that are joined anywhere but on the line."""
        return np.unique(self.paper.parts(self.on_line), return_inverse=True)[1]

    @cached_property
    def panels(self) -> Ints:
        """(F,) the same for those that neither the line nor any fold parts."""
        return np.unique(self.paper.parts(self.on_line | (self.angles != 0)), return_inverse=True)[1]

    @cached_property
    def over(self) -> Bools:
        """(n, n) whether lifting the second flap would lift the first."""
        return reachable(self.flaps.max() + 1, self.flaps[self.orders])

    def flaps_with(self, faces: Bools | Ints) -> Bools:
        return np.isin(np.arange(len(self.over)), self.flaps[faces])

    def hinges_of(self, faces: Bools) -> Bools:
        """(E,) the edges between these faces and the rest."""
        return np.asarray(self.paper.hinges & np.not_equal(*faces[self.paper.pattern.edge_faces].T))

    def chosen(self, layers: Layers, point: Floats | None, *, lifted: bool = True) -> Bools:
        """(F,) the faces that move: so many flaps from the top, or from the back if that is negative.

        They are those at the point, or else those that the drawn part of the line crosses. Flaps that are
        `lifted` take along whatever lies on them.
        """
        within = self.flaps_with(self._at(point)) if point is not None else np.zeros(len(self.over), bool)
        within = within if within.any() else self._crossed()
        if layers == "all":
            taken = self._piled_with(within)
        else:
            over, taken = self.over if layers > 0 else self.over.T, np.zeros_like(within)
            for count in range(abs(layers)):
                if not (left := within & ~taken).any():
                    raise InputError(
                        f"there {'is only one flap' if count == 1 else f'are only {count} flaps'} there"
                    )
                outermost = left & ~(over & ~over.T)[left].any(axis=0)
                taken |= (over if lifted else over & over.T)[:, outermost].any(axis=1)
        moving = taken[self.flaps]
        if (moving & self.flat & ~self.beyond).any():
            raise InputError("it would tear the paper, for the line runs into a part that does not lie flat")
        if not self.hinges_of(moving).any():
            raise InputError(MISSES)
        return np.asarray(moving)

    def lifts(self, faces: Bools) -> Floats:
        """(E,) by how much each hinge of the faces changes, as they turn one radian towards the viewer."""
        runs_along = np.sign((self.ends[:, 1, :2] - self.ends[:, 0, :2]) @ self.way)
        to_the_left = np.where(faces[self.paper.pattern.edge_faces[:, 0]], 1, -1)
        return np.where(self.hinges_of(faces) & self.on_line, runs_along * to_the_left, 0)

    def halves(self, moving: Bools) -> list[Bools]:
        """The upper half (F,) of a flap that opens at a spine, for each way to part it in the middle."""
        pattern, panels = self.paper.pattern, self.panels
        orders = self.orders[moving[self.orders].all(axis=1)]
        over = reachable(panels.max() + 1, panels[orders])
        depths = (over.sum(axis=0) - over.sum(axis=1))[panels]
        creases = self.hinges_of(moving)
        found = []
        for depth in np.unique(depths[moving])[:-1]:
            upper = moving & (depths <= depth)
            spine = self.hinges_of(upper) & ~creases
            if spine.any() and not (~upper[orders[:, 0]] & upper[orders[:, 1]]).any():
                share = pattern.edge_lengths[creases & self.hinges_of(upper)].sum()
                found.append((abs(share / pattern.edge_lengths[creases].sum() - 0.5), upper))
        best = min((unevenness for unevenness, _ in found), default=0.0)
        return [upper for unevenness, upper in found if unevenness <= best + SAME_AREA]

    def top_layer(self, point: Floats) -> Bools:
        """(F,) the panel that the viewer sees at a point."""
        near = self._at(point)
        near[self.orders[near[self.orders[:, 0]], 1]] = False
        return np.isin(self.panels, self.panels[near])

    def _at(self, point: Floats) -> Bools:
        near = shapely.dwithin(self.polygons, shapely.Point(point), NEAR * self.paper.pattern.size)
        return np.asarray(near & self.beyond)

    def _crossed(self) -> Bools:
        reaches = np.sort((self.ends[..., :2] - self.line[0]) @ self.way, axis=1)
        margin, end = self.paper.tolerance, length(self.line[1] - self.line[0])
        drawn = self.on_line & (reaches[:, 1] > margin) & (reaches[:, 0] < end - margin)
        faces = self.paper.pattern.edge_faces[drawn if drawn.any() else self.on_line].ravel()
        if not self.beyond[faces].any():
            raise InputError(
                MISSES if self.flat.all() else f"{MISSES} that lies flat; fold it before you raise it"
            )
        return self.flaps_with(faces[self.beyond[faces]])

    def _piled_with(self, flaps: Bools) -> Bools:
        piles = components(len(self.over), self.flaps[self.orders])
        return np.isin(piles, piles[flaps])


def divided(lying: Lying, line: Floats, side: Floats | None) -> Divided:
    """The side with the point `side` is to move, or else the one with less paper."""
    paper = lying.paper
    if not lying.level.any():
        raise InputError("no part of the model lies flat")
    heights = carried(lying.placements, paper.middles)[:, 2]
    picked = lying.level & (side is not None and shapely.intersects(lying.polygons, shapely.Point(side)))
    height = float(heights[picked].max() if picked.any() else heights[np.argmax(paper.areas * lying.level)])
    flat = lying.level & (np.abs(heights - height) <= paper.tolerance)
    line = through_vertices(line, lying.corners[flat[paper.owners], :2], NEAR * paper.pattern.size)
    edited = with_creases(paper.pattern, chords_of(lying, flat, line))
    parents, creased = edited.remap.faces, Paper(edited.pattern)
    placements = lying.placements[parents]
    normal = across(direction(*line))
    if side is None:
        to_the_left = (carried(placements, creased.middles)[:, :2] - line[0]) @ normal > 0
        left, right = (creased.areas[flat[parents] & each].sum() for each in (to_the_left, ~to_the_left))
        keeps_direction = not right or (left > 0 and left <= (1 + SAME_AREA) * right)
    elif abs(offset := (side - line[0]) @ normal) <= paper.tolerance:
        raise InputError("the point that picks the flap is on the line")
    else:
        keeps_direction = offset > 0
    over = np.zeros((paper.pattern.face_count,) * 2, bool)
    over[lying.orders[:, 0], lying.orders[:, 1]] = True
    return Divided(
        creased,
        parents,
        line if keeps_direction else line[::-1],
        height,
        np.append(lying.angles, 0)[edited.remap.edges],
        placements,
        flat[parents],
        np.argwhere(over[np.ix_(parents, parents)]),
    )


def on_line_distance(paper: Paper) -> float:
    """No edge shorter than this is made, for a step could not tell it from its neighbours."""
    return 2 * paper.tolerance


def through_vertices(line: Floats, vertices: Floats, reach: float) -> Floats:
    """The line, moved onto the one or two vertices (n, 2) that it misses least, if by less than `reach`."""
    way = direction(*line)
    offsets = np.abs((vertices - line[0]) @ across(way))
    near = vertices[np.argsort(offsets, kind="stable")[: np.count_nonzero(offsets <= reach)]]
    if not len(near):
        return line
    # Vertices that are close together would swing the line far.
    others = near[np.abs((near - near[0]) @ way) > APART * reach]
    if len(others):
        way = direction(near[0], others[0])
    return np.asarray(near[0] + np.outer((line - near[0]) @ way, way))


def chords_of(lying: Lying, flat: Bools, line: Floats) -> Floats:
    """(n, 2, 2) where the endless line crosses the flat faces, on the sheet."""
    paper, way = lying.paper, direction(*line)
    starts, points = paper.pattern.face_starts, paper.pattern.vertices[paper.pattern.face_vertices]
    offsets = (lying.corners[:, :2] - line[0]) @ across(way)
    offsets[np.abs(offsets) <= on_line_distance(paper)] = 0
    crossed = (np.minimum.reduceat(offsets, starts[:-1]) < 0) & (
        np.maximum.reduceat(offsets, starts[:-1]) > 0
    )
    chords = [np.empty((0, 2, 2))]
    for face in np.flatnonzero(flat & crossed):
        here, corners = (values[starts[face] : starts[face + 1]] for values in (offsets, points))
        there, following = np.roll(here, -1), np.roll(corners, -1, axis=0)
        crossing = here * there < 0
        shares = here[crossing] / (here - there)[crossing]
        cuts = corners[crossing] + shares[:, None] * (following - corners)[crossing]
        stops = np.vstack([corners[here == 0], cuts])
        found = chain(stops[np.argsort(carried(lying.placements[face], stops)[:, :2] @ way)])
        middles, polygon = shapely.points(found.mean(axis=1)), paper.polygons[face]
        clear = shapely.distance(polygon.boundary, middles) > edits.joining_distance(points)
        chords.append(found[shapely.contains(polygon, middles) & clear])
    return np.concatenate(chords)
