"""Tells the pattern from what is only drawn with it: fills, vertex dots, grids, and figures beside it."""

from __future__ import annotations

import numpy as np
import shapely

from creaselab.formats.readers.curves import REACH, piece_bounds
from creaselab.formats.readers.strokes import straight_segments
from creaselab.formats.readers.svg.scene import Scene
from creaselab_mesh.arrays import Bools, Floats, Letters

# Shares of the drawing's size. A larger ring without a fill is a hole punched to relieve a vertex.
LARGEST_DOT = 0.05
LARGEST_EMPTY_DOT = 0.005
FIGURE_GAP = 0.01
_DOT_OFFSET = 0.25  # Of the dot's width.
_GUIDE_CROSSINGS = 3  # A side of a sheet, drawn too long, crosses two others.
_MAX_GUIDES = 1500  # Their crossings grow with the square of this.


def shape_bounds(scene: Scene) -> Floats:
    """(n, 2, 2) lower and upper corners; infinite for a shape that draws nothing."""
    low, high = np.full((len(scene.shapes), 2), np.inf), np.full((len(scene.shapes), 2), -np.inf)
    for corners, shapes in (
        (scene.lines, scene.line_shapes),
        (piece_bounds(scene.pieces), scene.piece_shapes),
    ):
        np.minimum.at(low, shapes, corners.min(axis=1))
        np.maximum.at(high, shapes, corners.max(axis=1))
    return np.stack([low, high], axis=1)


def find_filled_sheet(
    scene: Scene, bounds: Floats, letters: Letters, kept: Bools, fills: Bools
) -> int | None:
    """In a drawing without a border, the smallest of the `fills` that holds all lines, if they end on it."""
    if not kept.any() or (letters[kept] == "B").any():
        return None
    low, high = bounds[kept, 0].min(axis=0), bounds[kept, 1].max(axis=0)
    reach = REACH * (high - low).max()
    around = np.flatnonzero(
        fills & ((bounds[:, 0] <= low + reach) & (bounds[:, 1] >= high - reach)).all(axis=1)
    )
    if not len(around):
        return None
    # The later of two equals is the one on top.
    sheet = int(around[::-1][(bounds[around[::-1], 1] - bounds[around[::-1], 0]).prod(axis=1).argmin()])
    own_lines, own_pieces = scene.line_shapes == sheet, scene.piece_shapes == sheet
    outline = straight_segments(
        scene.lines[own_lines],
        scene.line_shapes[own_lines],
        scene.pieces[own_pieces],
        scene.piece_shapes[own_pieces],
    )[0]
    tree = shapely.STRtree(np.asarray(shapely.linestrings(outline)))
    touching = tree.query(shapely.points(_ends_of(scene, kept)), "dwithin", reach)[0]
    return sheet if len(np.unique(touching)) > 1 else None


def _ends_of(scene: Scene, chosen: Bools) -> Floats:
    """(n, 2) the different ends of these shapes' lines and pieces."""
    ends = [scene.lines[chosen[scene.line_shapes]], scene.pieces[chosen[scene.piece_shapes], ::3]]
    return np.unique(np.concatenate(ends).reshape(-1, 2), axis=0)


def find_dots(scene: Scene, bounds: Floats, kept: Bools) -> Bools:
    """Small circles and filled squares that are centred on the end of a line."""
    dots = np.zeros(len(kept), bool)
    size = np.ptp(bounds[kept].reshape(-1, 2), axis=0).max()
    widths = (bounds[:, 1] - bounds[:, 0]).max(axis=1)
    for index in np.flatnonzero(kept & (widths <= LARGEST_DOT * size)):
        node, look, *_ = scene.shapes[index]
        if look and node.tag in ("circle", "ellipse", "rect"):
            dots[index] = look.style.filled or widths[index] <= LARGEST_EMPTY_DOT * size
    if dots.any():
        tree = shapely.STRtree(np.asarray(shapely.points(_ends_of(scene, kept & ~dots))))
        candidates = np.flatnonzero(dots)
        centres = shapely.points(bounds[candidates].mean(axis=1))
        (near, _), gaps = tree.query_nearest(centres, return_distance=True, all_matches=False)
        dots[:] = False
        dots[candidates[near]] = gaps <= _DOT_OFFSET * widths[candidates[near]]
    return dots


def find_figures(bounds: Floats, letters: Letters, kept: Bools) -> Bools:
    """Shapes with no crease among them that a clear strip parts from the pattern, such as a folded view."""
    figures = np.zeros(len(kept), bool)
    creases = kept & np.isin(letters, ["M", "V"])
    if not creases.any():
        return figures
    gap = FIGURE_GAP * np.ptp(bounds[creases].reshape(-1, 2), axis=0).max()
    for axis in (0, 1, 0):
        rows = np.flatnonzero(kept & ~figures)
        rows = rows[np.argsort(bounds[rows, 0, axis])]
        reached = np.maximum.accumulate(bounds[rows, 1, axis])
        bands = np.cumsum(np.append(False, bounds[rows[1:], 0, axis] > reached[:-1] + gap))
        creased = bands[creases[rows]]
        figures[rows] = (bands < creased.min()) | (bands > creased.max())
    return figures


def find_guides(scene: Scene, bounds: Floats, letters: Letters, kept: Bools) -> Bools:
    """The lines of a black construction grid. Unlike borders, they end loose and cross each other often."""
    guides = np.zeros(len(kept), bool)
    black = kept & (letters == "B")
    rows = np.flatnonzero(black[scene.line_shapes])
    if not (kept & np.isin(letters, ["M", "V"])).any() or not 0 < len(rows) <= _MAX_GUIDES:
        return guides
    reach = REACH * np.ptp(bounds[kept].reshape(-1, 2), axis=0).max()
    lines, shapes = scene.lines[rows], scene.line_shapes[rows]
    ends = np.asarray(shapely.points(lines.reshape(-1, 2)))
    company = np.bincount(shapely.STRtree(ends).query(ends, predicate="dwithin", distance=reach)[0])
    spans = lines[:, 1] - lines[:, 0]
    lengths = np.hypot(*spans.T)
    loose = (company.reshape(-1, 2).min(axis=1) == 1) & (lengths > 2 * reach)
    # An end that overshoots a little is no crossing.
    trim = reach * spans[loose] / lengths[loose, None]
    middles = np.asarray(shapely.linestrings(lines[loose] + np.stack([trim, -trim], axis=1)))
    crossings = np.bincount(shapely.STRtree(middles).query(middles, "crosses")[0], minlength=len(middles))
    found = np.bincount(shapes[loose][crossings >= _GUIDE_CROSSINGS], minlength=len(kept))
    guides[:] = (found > 0) & (found == np.bincount(shapes, minlength=len(kept)))
    guides[scene.piece_shapes] = False
    return guides
