"""What the front, the back and the X-ray of a flat model show, as fills and lines."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from creaselab.flat.cells import GRID, Geometries, distinct_segments, folded_edges
from creaselab.flat.model import FlatModel
from creaselab.flat.reflection import folds, joins
from creaselab.render.view import Rgb, View, is_dark, parse_colour
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.indexing import components

INK, PALE_INK, FAINT_INK = (40, 36, 34), (225, 225, 225), (150, 140, 134)
MOUNTAIN, VALLEY, WARNING = (214, 48, 39), (38, 96, 208), (255, 205, 64)
XRAY_INK, PALE_XRAY_INK = (24, 44, 80), (190, 220, 255)
XRAY_SHADES, THINNEST_SHADE, THICKEST_SHADE = 24, 0.1, 0.75
# In pixels of a picture that is 1,000 across.
OUTLINE, HAIRLINE, MARKED = 1.6, 0.7, 4.0


@dataclass(frozen=True, eq=False)
class Fill:
    shape: shapely.Geometry
    colour: Rgb


@dataclass(frozen=True, eq=False)
class Lines:
    segments: Floats
    """(n, 2, 2)"""
    colour: Rgb
    width: float


@dataclass(frozen=True, eq=False)
class Panel:
    """In the pattern's unit, with y up. The fills don't overlap, and the lines go over them in order."""

    name: str
    fills: list[Fill]
    lines: list[Lines]


def surface(model: FlatModel, view: View, *, front: bool) -> Panel:
    """The back is what one sees on turning the model over, left to right.

    Each cell shows the face at the end of its own stack, so the faces need no order as a whole.
    """
    cells, pattern = model._cells, model.design.pattern
    faces = cells.tops if front else cells.bottoms
    mirror = np.array([1 if front else -1, 1])
    polygons = shapely.transform(cells.polygons, lambda points: points * mirror)
    shows_front = (model.front_up[faces] == front).astype(int)
    colours = parse_colour(view.back), parse_colour(view.front)
    fills = [Fill(shape, colours[side]) for side, shape in merged(polygons, shows_front).items()]
    flats = components(pattern.face_count, pattern.edge_faces[joins(pattern) & ~folds(pattern)])
    lines = [Lines(borders(polygons, flats[faces]), INK, OUTLINE)]
    if "F" in pattern.assignments:
        plain = components(
            pattern.face_count, pattern.edge_faces[joins(pattern) & (pattern.assignments == "J")]
        )
        lines.insert(0, Lines(borders(polygons, plain[faces]), FAINT_INK, HAIRLINE))
    return Panel("Front" if front else "Back", fills, lines if view.creases else [])


def xray(model: FlatModel, view: View) -> Panel:
    """The more layers, the darker."""
    cells, background = model._cells, parse_colour(view.background)
    ink = PALE_XRAY_INK if is_dark(background) else XRAY_INK
    counts = np.diff(cells.starts)
    shades = np.round(XRAY_SHADES * np.sqrt((counts - 1) / max(counts.max() - 1, 3))).astype(int)
    fills = [
        Fill(
            shape,
            mixed(background, ink, np.interp(shade, (0, XRAY_SHADES), (THINNEST_SHADE, THICKEST_SHADE))),
        )
        for shade, shape in merged(cells.polygons, shades).items()
    ]
    segments, edges = folded_edges(model._reflection)
    step = GRID * model.design.pattern.size
    drawn = segments[model.design.pattern.assignments[edges] != "J"]
    lines = [Lines(distinct_segments(np.round(drawn / step)) * step, ink, HAIRLINE)] if view.creases else []
    if model.conflict:
        lines.append(Lines(segments[np.isin(edges, model.conflict.creases)], WARNING, MARKED))
    return Panel("X-ray", fills, lines)


def marked_pattern(model: FlatModel, view: View) -> Panel:
    """The flat sheet, with the faces and creases of the conflict picked out."""
    pattern, conflict = model.design.pattern, model.conflict
    faces = shapely.make_valid([shapely.Polygon(pattern.vertices[loop]) for loop in pattern.faces])
    blamed = np.isin(np.arange(len(faces)), conflict.faces if conflict else ())
    fills = [
        Fill(shapely.union_all(faces[chosen]), colour)
        for chosen, colour in ((~blamed, parse_colour(view.back)), (blamed, WARNING))
    ]
    segments, letters = pattern.vertices[pattern.edges], pattern.assignments
    marked = np.isin(np.arange(len(letters)), conflict.creases if conflict else ())
    lines = [
        Lines(
            segments[np.isin(letters, list(kinds)) & (marked == is_marked)],
            colour,
            MARKED if is_marked else width,
        )
        for is_marked in (False, True)
        for kinds, colour, width in (
            ("FU", FAINT_INK, HAIRLINE),
            ("M", MOUNTAIN, HAIRLINE),
            ("V", VALLEY, HAIRLINE),
            ("BC", INK, OUTLINE),
        )
    ]
    return Panel("Conflict" if conflict else "Pattern", fills, lines)


def merged(polygons: Geometries, groups: Ints) -> dict[int, shapely.Geometry]:
    return {
        group: shapely.coverage_union_all(polygons[groups == group]) for group in np.unique(groups).tolist()
    }


def borders(polygons: Geometries, groups: Ints) -> Floats:
    """(n, 2, 2) the segments round each group of polygons."""
    rings = shapely.get_rings(shapely.get_parts(list(merged(polygons, groups).values())))
    points, owners = shapely.get_coordinates(rings, return_index=True)
    return distinct_segments(np.stack([points[:-1], points[1:]], axis=1)[owners[:-1] == owners[1:]])


def mixed(under: Rgb, over: Rgb, share: float) -> Rgb:
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(under, over, strict=True))
    return red, green, blue
