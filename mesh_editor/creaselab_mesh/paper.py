"""Decides where the paper is: inside the border, and outside the holes."""

from __future__ import annotations

import numpy as np
import shapely

from creaselab_mesh.arrays import Bools, Floats, Ints, Letters
from creaselab_mesh.indexing import components
from creaselab_mesh.noding import Network
from creaselab_mesh.regions import Regions


def find_paper(regions: Regions, border: Bools) -> Bools:
    """Which regions are paper.

    A region that touches a crease is paper. Those with only borders around them alternate inwards:
    sheet, hole, island. A frame around the sheet is no paper.
    """
    sides, count = regions.of_edges, regions.outside + 1
    paper = np.zeros(count, bool)
    paper[sides[~border]] = True
    paper[regions.outside] = False
    paper |= black_network(regions, ~paper)
    blocks = components(count, sides[paper[sides].all(axis=1)])
    neighbours = blocks[sides]
    neighbours = neighbours[neighbours[:, 0] != neighbours[:, 1]]
    known = np.zeros(count, bool)
    known[regions.outside] = True
    known |= page_frames(regions, paper)
    while len(neighbours := neighbours[~known[neighbours].all(axis=1)]):
        frontier = np.concatenate([neighbours, neighbours[:, ::-1]])
        frontier = frontier[known[frontier[:, 0]]]
        paper[frontier[~paper[frontier[:, 0]], 1]] = True
        reached = np.zeros(count, bool)
        reached[frontier[:, 1]] = True
        # Loops that overlap make one hole, or one island.
        inner = sides[~regions.on_rim]
        patches = components(count, inner[(~paper[inner] & ~known[blocks[inner]]).all(axis=1)])
        known |= np.isin(patches, patches[reached])
    return paper


def page_frames(regions: Regions, creased: Bools) -> Bools:
    """The blank outermost regions around a sheet with creases: the margin between it and a page's frame."""
    both_ways = np.concatenate([regions.of_edges, regions.of_edges[:, ::-1]])
    outermost, around = np.zeros((2, len(creased)), bool)
    outermost[both_ways[both_ways[:, 1] == regions.outside, 0]] = True
    around[both_ways[np.tile(regions.on_rim, 2) & creased[both_ways[:, 1]], 0]] = True
    frames: Bools = outermost & around & ~creased
    return frames


def black_network(regions: Regions, blank: Bools) -> Bools:
    """The cells of a grid, or a whole pattern, drawn in black. Read as holes, they would leave no sheet."""
    sides = regions.of_edges
    at_edge = np.zeros(len(blank), bool)
    at_edge[sides[(sides == regions.outside).any(axis=1)]] = True
    links = sides[~regions.on_rim & blank[sides].all(axis=1) & (sides[:, 0] != sides[:, 1])]
    inland = links[~at_edge[links].any(axis=1)]
    patches = components(len(blank), inland)
    coastal = links[at_edge[links].any(axis=1)]
    return np.isin(patches, np.intersect1d(patches[inland], patches[coastal]))


def hinges_in_black(edges: Ints, letters: Letters, sides: Ints) -> Bools:
    """Which borders with paper on both `sides` are creases that were given no colour. The rest are cuts.

    Lines that join up are judged together. They are hinges if they meet creases as a crease would, and
    never stop as a slit does: in blank paper, or on the one or two creases at the foot of a pop-up.
    """
    count = int(edges.max()) + 1
    inner: Bools = (letters == "B") & (sides == 2)
    if not inner.any():
        return inner

    def meeting(chosen: Bools) -> Ints:
        return np.bincount(edges[chosen].ravel(), minlength=count)

    inland, creases = meeting(sides == 1) == 0, meeting((letters == "M") | (letters == "V"))
    slit_ends = inland & (meeting(inner) == 1) & (creases <= 2)
    groups = components(count, edges[inner])
    hinged = np.setdiff1d(groups[inland & (creases >= 2)], groups[slit_ends])
    return inner & np.isin(groups[edges[:, 0]], hinged)


def missing_border(
    network: Network, letters: Letters, outline: Bools, regions: Regions, margin: float
) -> tuple[Floats, str] | None:
    """Segments (n, 2, 2) to put round creases that the drawn `outline` leaves out, and what they are."""
    sides = regions.of_edges
    blocks = components(regions.outside + 1, sides[~outline])
    enclosed = blocks[sides] != blocks[regions.outside]
    exposed = ~enclosed.any(axis=1)
    if network.lengths[exposed].sum() <= network.lengths[~exposed].sum() and (
        network.lengths[exposed & ~outline].sum() <= network.lengths[~exposed & ~outline].sum()
        or covers_most(network, ~exposed)
    ):
        return None
    stray = (sides == regions.outside).all(axis=1)
    rim = (sides == regions.outside).any(axis=1)
    if not stray.any() and not np.isin(letters[rim], ["M", "V"]).all():
        return None

    points = network.points[network.degrees > 0]
    low, high = points.min(axis=0), points.max(axis=0)
    if (high - low).min() <= margin:
        return None

    def on_box(vertices: Ints) -> Bools:
        """(n, 4) which sides of the bounding box each vertex lies on."""
        found = network.points[vertices]
        return np.concatenate([found - low <= margin, high - found <= margin], axis=1)

    borders = network.edges[exposed & (letters == "B")]
    loose = np.intersect1d(network.edges[stray], np.flatnonzero(network.degrees == 1))
    if (on_box(borders[:, 0]) & on_box(borders[:, 1])).any(axis=1).all() and (
        len(borders) or on_box(loose).any(axis=1).sum() * 2 >= len(loose)
    ):
        corners = np.array([low, (high[0], low[1]), high, (low[0], high[1])])
        return ring(corners), "the rectangle around the lines"
    open_ends = np.flatnonzero(np.bincount(borders.ravel()) == 1)
    if len(open_ends) == 2 and components(len(network.points), borders)[open_ends].std() == 0:
        closing = network.points[open_ends]
        drawn = shapely.multilinestrings(np.concatenate([network.points[borders], closing[None]]))
        sheet = shapely.buffer(shapely.build_area(drawn), margin)
        if shapely.contains_xy(sheet, *points.T).all():
            return closing[None], "a line between the border's two ends"
    hull = shapely.convex_hull(shapely.multipoints(points))
    if shapely.area(hull) <= margin * shapely.length(hull):
        return None
    return ring(shapely.get_coordinates(hull)[:-1]), "the convex outline of the lines"


def covers_most(network: Network, chosen: Bools) -> bool:
    """Whether the chosen edges span over half of the drawing's bounding box."""
    part, whole = (network.points[edges.ravel()] for edges in (network.edges[chosen], network.edges))
    return bool(2 * np.ptp(part, axis=0).prod() > np.ptp(whole, axis=0).prod())


def ring(corners: Floats) -> Floats:
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
