"""Plans what a cutting machine does to a sheet, whatever the format of its file."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import shapely

from creaselab.design import Design
from creaselab.formats.writers.cutter import Cutter
from creaselab.formats.writers.output import LEFT_OUT, Capacity, in_millimetres
from creaselab.formats.writers.paths import (
    STRAIGHT,
    Paths,
    as_lines,
    join_edges,
    nearest_first,
    straightened,
)
from creaselab.formats.writers.perforation import perforate, stretches_to_perforate
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.wording import counted_are

PAGE_MARGIN = 2.0
FRAME_MARGIN = 5.0
LONGEST_MITRE = 1.5
"""In half kerfs: how far the cut may run past a sharp corner, which keeps it on the page."""
PEN_WIDTHS = {"laser": 0.02, "blade": 0.2}
"""Millimetres. Lasers that are driven as printers engrave, and don't cut, a line over 0.001 inch wide."""
SHARPEST_TURNS = {"laser": np.pi, "blade": np.radians(60)}
"""Where a crease turns more, the tool is lifted: a blade that swivels in a score tears its corner."""

# Angles, material and credits are nothing that a machine could miss.
_CAPACITY = Capacity(
    name="A cutter's file",
    lacks={"F": LEFT_OUT},
    angles=True,
    material=True,
    extras=True,
    size=True,
    title=str,
    author=str,
)


@dataclass(frozen=True)
class Operation:
    name: str
    letter: str
    """The FOLD letter that its lines stand for."""
    colour: str
    """Red cuts, as is usual in workshops. The values rise in the order of work, for programs that sort."""
    colour_number: int
    """The nearest in DXF's palette."""


CREASES = (
    Operation("valley", "V", "#0000FF", 5),
    Operation("mountain", "M", "#00E000", 3),
    Operation("hinge", "U", "#00E0E0", 4),
)
INNER_CUT = Operation("Cut inside", "B", "#A00000", 14)
OUTLINE = Operation("Cut outline", "B", "#FF0000", 1)
FRAME = Operation("Frame", "B", "#FF8000", 30)


@dataclass(frozen=True, eq=False)
class Job:
    """One side of a sheet, in millimetres, with y up."""

    design: Design
    page: Floats
    """(2,) width and height."""
    pen_width: float
    layers: dict[Operation, Paths]
    """In the order of work. None is empty."""


def plan_jobs(design: Design, cutter: Cutter, both_sides: bool) -> tuple[list[Job], tuple[str, ...]]:
    """The front's job, then the back's if there is one, and warnings."""
    pattern = design.pattern
    margin = PAGE_MARGIN + FRAME_MARGIN * both_sides
    points = in_millimetres(design, pattern.vertices) + margin
    creases, warnings = _crease_layers(design, points, cutter)
    border = pattern.edges[pattern.assignments == "B"]
    outer = _on_outline(points, border)
    slits = _joined(points, pattern.edges[pattern.assignments == "C"], np.pi)
    holes, outlines = (_joined(points, border[each], np.pi) for each in (~outer, outer))
    if cutter.kerf:
        middles = points[pattern.edges[np.isin(pattern.assignments, ["M", "V", "U"])]].mean(axis=1)
        loops = [slit for slit in slits if _frees_waste(slit, shapely.MultiPoint(middles))]
        slits = [slit for slit in slits if not any(slit is loop for loop in loops)]
        holes, outlines, lost = _allowing_for(1000 * cutter.kerf, [*points[border], *loops])
        warnings += [f"{counted_are(lost, 'hole')} narrower than the kerf, and left uncut."] * bool(lost)
    layers = {**creases, INNER_CUT: _innermost_first([*slits, *holes]), OUTLINE: _innermost_first(outlines)}
    page = points.max(axis=0) + margin
    job = Job(design, page, PEN_WIDTHS[cutter.tool], {key: paths for key, paths in layers.items() if paths})
    return _front_and_back(job) if both_sides else [job], (*_CAPACITY.losses(design), *warnings)


def _crease_layers(
    design: Design, points: Floats, cutter: Cutter
) -> tuple[dict[Operation, Paths], list[str]]:
    pattern = design.pattern
    followed = ~np.isin(pattern.assignments, ["F", "J"])
    edges, letters = pattern.edges[followed], pattern.assignments[followed]
    layers, too_short = {}, 0
    for crease in CREASES:
        chosen = letters == crease.letter
        if not chosen.any():
            continue
        if cutter.perforate is None:
            paths = nearest_first(_joined(points, edges[chosen], SHARPEST_TURNS[cutter.tool]), np.zeros(2))
            layers[replace(crease, name=f"Score {crease.name}")] = paths
            continue
        dash, gap = 1000 * (cutter.perforate[0] - cutter.kerf), 1000 * (cutter.perforate[1] + cutter.kerf)
        stretches, crowded = stretches_to_perforate(points, edges, chosen, gap)
        dashes, bare = perforate(nearest_first(stretches, np.zeros(2)), dash, gap)
        layers[replace(crease, name=f"Perforate {crease.name}")] = dashes
        too_short += crowded + bare
    advice = "use a smaller dash and gap, or a larger sheet"
    return layers, [f"{counted_are(too_short, 'crease')} too short to perforate; {advice}."] * bool(too_short)


def _frees_waste(slit: Floats, creases: shapely.MultiPoint) -> bool:
    """A cut round paper that has no crease makes a hole."""
    return len(slit) > 3 and (slit[0] == slit[-1]).all() and not shapely.Polygon(slit).intersects(creases)


def _allowing_for(kerf: float, border: Paths) -> tuple[Paths, Paths, int]:
    """The holes and the outlines, half a kerf into the waste, and how many holes have no room for that."""
    paper = shapely.build_area(shapely.MultiLineString([path.tolist() for path in border]))
    grown = shapely.buffer(paper, kerf / 2, join_style="mitre", mitre_limit=LONGEST_MITRE)
    whole = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(grown))))
    rings = shapely.get_rings(shapely.get_parts(grown))
    outer = shapely.intersects(rings, whole.boundary)
    holes, outlines = ([shapely.get_coordinates(ring) for ring in rings[each]] for each in (~outer, outer))
    waste = shapely.get_parts(shapely.difference(whole, paper))
    drawn_holes = waste[~shapely.intersects(waste, whole.boundary)]
    return holes, outlines, int(shapely.covers(grown, drawn_holes).sum())


def _joined(points: Floats, edges: Ints, sharpest: float) -> Paths:
    return straightened([points[chain] for chain in join_edges(points, edges, sharpest)])


def _on_outline(points: Floats, border: Ints) -> Bools:
    """Which border edges part the sheet from the stock around it. The rest go round holes."""
    areas = shapely.get_parts(shapely.polygonize(np.asarray(shapely.linestrings(points[border]))))
    outline = shapely.boundary(shapely.union_all(areas))
    shapely.prepare(outline)
    return np.asarray(shapely.dwithin(outline, shapely.points(points[border].mean(axis=1)), STRAIGHT))


def _innermost_first(paths: Paths) -> Paths:
    """Whatever lies within a loop is cut before the loop, which sets it loose. Slits precede loops."""
    if not paths:
        return []
    closed = np.array([len(path) > 3 and (path[0] == path[-1]).all() for path in paths])
    loops = np.flatnonzero(closed)
    insides = np.array([shapely.make_valid(shapely.Polygon(paths[loop])) for loop in loops], object)
    _, held = shapely.STRtree(as_lines(paths)).query(insides, "contains")
    ranks = 2 * np.bincount(held, minlength=len(paths)) + ~closed
    ordered: Paths = []
    for rank in np.unique(ranks)[::-1]:
        start = ordered[-1][-1] if ordered else np.zeros(2)
        ordered += nearest_first([paths[index] for index in np.flatnonzero(ranks == rank)], start)
    return ordered


def _front_and_back(job: Job) -> list[Job]:
    """Paper folds away from a score, so valleys are scored on the back, mirrored left to right.

    Both sides get one frame, which the mirror maps onto itself. Cut out, it goes back into its hole turned
    over, and it gives both files the same bounds in programs that place a drawing by those.
    """
    width, height = job.page.tolist()
    (left, bottom), (right, top) = (PAGE_MARGIN, PAGE_MARGIN), (width - PAGE_MARGIN, height - PAGE_MARGIN)
    frame = {FRAME: [np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])]}
    front = {operation: paths for operation, paths in job.layers.items() if operation.letter != "V"}
    back = {key: _mirrored(paths, width) for key, paths in job.layers.items() if key not in front}
    return [replace(job, layers={**side, **frame}) for side in (front, back)]


def _mirrored(paths: Iterable[Floats], width: float) -> Paths:
    return [path * (-1, 1) + (width, 0) for path in paths]
