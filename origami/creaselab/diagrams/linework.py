"""The paper and the lines on it: edges, old creases, and the folds that a step makes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely

from creaselab.diagrams.marks import CREASE, EDGE, HIDDEN, MOUNTAIN, VALLEY, Mark, Pen, Shape
from creaselab.diagrams.sight import Sight, lines_of, pieces_of
from creaselab.render.view import Rgb
from creaselab.sequence.course import Stage
from creaselab_mesh.arrays import Bools, Floats
from creaselab_mesh.contacts import lengths_of
from creaselab_mesh.indexing import components

# Lengths are in millimetres on the page.
IN_LINE = 0.05
"""Segments are one line if they stray from it by less than this, over `LEVER`."""
LEVER, JOINED_GAP = 10.0, 0.3
CREASE_MARGIN = 1.2
"""An old crease stops this short of its ends, so that it is not taken for an edge."""
OVERSHOOT, LONG_OVERSHOOT = 1.8, 4.2
"""A fold line runs this far past the paper: further if it is short, or an edge hides its dashes."""
SHORT_FOLD, FEW_FOLDS = 6.0, 6
ROOMY_SPACING, FINEST_PENS = 3.0, 0.3
"""Lines that are closer than the first, on average, are drawn finer, down to the second share."""
SHORTEST_HIDDEN = 2.5
LIGHT = np.array([-0.35, 0.7, 0.62])
DEEPEST_SHADE, SHADE_LEVELS = 0.66, 24


def paper_marks(sight: Sight, colours: tuple[Rgb, Rgb], shaded: bool) -> list[Mark]:
    paints = np.array(colours, float)[(sight.facing < 0).astype(int)]
    if shaded:
        normals = np.cross(sight.placements[:, :3, 0], sight.placements[:, :3, 1])
        lit = normals @ LIGHT * np.sign(sight.facing) / np.linalg.norm(normals, axis=1)
        paints *= np.interp(np.round(lit * SHADE_LEVELS) / SHADE_LEVELS, (0, 0.85), (DEEPEST_SHADE, 1))[
            :, None
        ]
    kinds, kind_of = np.unique(paints.round().astype(int), axis=0, return_inverse=True)
    marks: list[Mark] = []
    for kind, (red, green, blue) in enumerate(kinds.tolist()):
        rings = shapely.get_rings(
            shapely.get_parts(shapely.union_all(sight.regions[kind_of.ravel() == kind]))
        )
        if len(rings):
            marks.append(
                Shape([shapely.get_coordinates(ring)[:-1] for ring in rings], None, (red, green, blue))
            )
    return marks


def edge_marks(sight: Sight, angles: Floats, creased: Bools) -> list[Mark]:
    """`creased` (E,) are the lines that have been folded before."""
    hinges = sight.paper.hinges
    borders = ~hinges & (sight.paper.pattern.assignments != "J")
    creases = joined(sight.visible(creased & hinges & (angles == 0))[0])
    creases = lengthened(
        creases, -np.minimum(CREASE_MARGIN, lengths_of(creases[:, 1] - creases[:, 0]) / 5)[:, None]
    )
    return [*stroked(creases, CREASE), *stroked(joined(sight.visible(borders | (angles != 0))[0]), EDGE)]


def new_folds(stage: Stage) -> Bools:
    """(E,) the edges that lie open and are to be folded. One that is folded already is drawn as an edge."""
    return np.asarray(stage.moved & (stage.before == 0))


def fold_marks(sight: Sight, stage: Stage, buried: Bools, blur: float) -> list[Mark]:
    """Hidden folds are dotted, except within `blur` of a line. `buried` (F,) show only by fanning."""
    segments, edges, faces = sight.visible(new_folds(stage))
    segments, edges, faces = segments[~buried[faces]], edges[~buried[faces]], faces[~buried[faces]]
    rims = joined(sight.visible(~sight.paper.hinges | (stage.before != 0))[0])
    is_valley = stage.goal[edges] * sight.facing[faces] > 0
    marks: list[Mark] = []
    for pen, chosen in ((VALLEY, is_valley), (MOUNTAIN, ~is_valley)):
        lines = joined(segments[chosen])
        spans = lengths_of(lines[:, 1] - lines[:, 0])
        # Where a fold goes on across a lower layer that only peeps out, it is not drawn again.
        lines = lines[(spans > blur) | (spans.max(initial=0) <= blur)]
        marks += stroked(_overshooting(lines, sight.outline, rims, blur), pen)
    covered = np.concatenate([segments, rims])
    folds = np.flatnonzero(new_folds(stage))
    hidden = []
    whole = joined(sight.segments(folds, sight.paper.pattern.edge_faces[folds, 0]))
    for line in whole:
        alongside = covered[_are_alongside(covered, line, blur)]
        cover = shapely.union_all(shapely.buffer(lines_of(alongside), blur))
        pieces = (
            pieces_of(shapely.difference(lines_of(line[None]), cover))[0] if len(alongside) else line[None]
        )
        pieces = pieces[lengths_of(pieces[:, 1] - pieces[:, 0]) > SHORTEST_HIDDEN]
        hidden.append(pieces)
        covered = np.concatenate([covered, pieces])
    marks = [*stroked(np.concatenate([np.empty((0, 2, 2)), *hidden]), HIDDEN), *marks]
    # A step whose only fold lies behind an edge still shows it, by its ends.
    return marks or stroked(lengthened(whole, np.array(LONG_OVERSHOOT)), HIDDEN)


def _overshooting(lines: Floats, outline: shapely.Geometry, rims: Floats, blur: float) -> Floats:
    beyond = lengthened(lines, np.array(blur + JOINED_GAP))
    is_out = ~shapely.contains_xy(outline, beyond[..., 0], beyond[..., 1])
    is_faint = lengths_of(lines[:, 1] - lines[:, 0]) < SHORT_FOLD
    is_faint |= np.array([_are_alongside(rims, line, JOINED_GAP).any() for line in lines], bool)
    is_faint &= len(lines) <= FEW_FOLDS
    return lengthened(lines, np.where(is_faint, LONG_OVERSHOOT, OVERSHOOT)[:, None] * is_out)


def _are_alongside(segments: Floats, line: Floats, blur: float) -> Bools:
    x, y = (line[1] - line[0]) / np.hypot(*line[1] - line[0])
    return np.asarray((abs((segments - line[0]) @ (-y, x)) < blur).all(axis=1))


def fitted(marks: list[Mark], area: float) -> list[Mark]:
    """With finer pens, if there are so many lines that they would hide this area of paper."""
    lines = [
        mark
        for mark in marks
        if isinstance(mark, Shape) and mark.pen in (EDGE, CREASE, VALLEY, MOUNTAIN, HIDDEN)
    ]
    total = sum(float(lengths_of(np.diff(mark.paths, axis=1)[:, 0]).sum()) for mark in lines)
    share = max(FINEST_PENS, 2 * area / max(total * ROOMY_SPACING, 2 * area, IN_LINE))

    def finer(mark: Mark) -> Mark:
        if not isinstance(mark, Shape) or not mark.pen or mark not in lines:
            return mark
        dashes = tuple(round(share * dash, 3) for dash in mark.pen.dashes)
        return replace(mark, pen=replace(mark.pen, width=round(share * mark.pen.width, 3), dashes=dashes))

    return list(map(finer, marks))


def stroked(segments: Floats, pen: Pen) -> list[Mark]:
    return [Shape(list(segments), pen)] if len(segments) else []


def lengthened(segments: Floats, extra: Floats) -> Floats:
    """By `extra` (n, 2) at each end."""
    outward = segments - segments[:, ::-1]
    return np.asarray(segments + outward * (extra / np.linalg.norm(outward, axis=2))[..., None])


def joined(segments: Floats) -> Floats:
    """Segments that overlap or meet in line become one, so that dashes run on across faces and layers."""
    segments = segments[lengths_of(segments[:, 1] - segments[:, 0]) > IN_LINE]
    if not len(segments):
        return segments
    from scipy.spatial import KDTree

    ways = segments[:, 1] - segments[:, 0]
    ways /= lengths_of(ways)[:, None]
    starts = segments[:, 0] - segments.mean(axis=(0, 1))
    feet = starts - ways * np.vecdot(starts, ways)[:, None]
    keys = np.column_stack([feet, LEVER * ways[:, 0] * ways[:, 1], LEVER * ways[:, 0] ** 2])
    lines = components(len(segments), KDTree(keys).query_pairs(IN_LINE, output_type="ndarray"))
    reaches = np.vecdot(segments, ways[lines, None])
    segments = np.where((reaches[:, 0] > reaches[:, 1])[:, None, None], segments[:, ::-1], segments)
    reaches.sort(axis=1)
    whole: list[Floats] = []
    line, end = -1, 0.0
    for row in np.lexsort((reaches[:, 0], lines)).tolist():
        if lines[row] != line or reaches[row, 0] > end + JOINED_GAP:
            whole.append(segments[row].copy())
            line, end = lines[row], reaches[row, 1]
        elif reaches[row, 1] > end:
            whole[-1][1], end = segments[row, 1], reaches[row, 1]
    return np.array(whole)
