"""Cuts lines back to their clipping paths, as when a tiling is trimmed to a sheet."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
import shapely

from creaselab.formats.curves import CHORD_ERROR, flatten_curves
from creaselab.formats.svg.scene import Clip, Scene
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.drawing import Repair

# A border that is drawn along the clip must survive rounding, and the flattening of both.
_MARGIN = 2 * CHORD_ERROR


def apply_clips(scene: Scene, segments: Floats, owners: Ints) -> tuple[Floats, Ints, list[Repair]]:
    """The parts of the segments that show, and their owners. `owners` must be in order."""
    starts = np.searchsorted(owners, np.arange(len(scene.shapes) + 1))
    rows_of: defaultdict[tuple[Clip, ...], list[int]] = defaultdict(list)
    for index, shape in enumerate(scene.shapes):
        if shape.clips:
            rows_of[shape.clips] += range(starts[index], starts[index + 1])
    if not rows_of:
        return segments, owners, []
    regions = {clip: _region(scene, clip) for clip in {clip for clips in rows_of for clip in clips}}
    whole = np.ones(len(segments), bool)
    parts, sources, repairs = [], [], []
    for clips, rows in rows_of.items():
        region = shapely.intersection_all([regions[clip] for clip in clips])
        left, bottom, right, top = np.nan_to_num(region.bounds)
        margin = _MARGIN * max(right - left, top - bottom)
        roomy = region.buffer(margin)
        shapely.prepare(roomy)
        crossing = np.array(rows, np.intp)[~shapely.covers(roomy, shapely.linestrings(segments[rows]))]
        if not len(crossing):
            continue
        whole[crossing] = False
        shown, source = shapely.get_parts(
            shapely.intersection(shapely.linestrings(segments[crossing]), region), return_index=True
        )
        long = shapely.length(shown) > margin
        ends = [shapely.get_coordinates(shapely.get_point(shown[long], end)) for end in (0, -1)]
        parts.append(np.stack(ends, axis=1))
        sources.append(crossing[source[long]])
        message = f"What lay outside a clipping path was left out (of {len(crossing):,} segments)."
        repairs.append(Repair("dropped", message, place=clips[-1].node.place))
    origins = np.concatenate([np.flatnonzero(whole), *sources])
    order = np.argsort(origins, kind="stable")
    return np.concatenate([segments[whole], *parts])[order], owners[origins[order]], repairs


def _region(scene: Scene, clip: Clip) -> shapely.Geometry:
    """The union of the clip's shapes. Within one shape, an outline inside another is a hole."""
    areas = []
    for index in range(clip.first, clip.stop):
        lines = scene.lines[slice(*np.searchsorted(scene.line_shapes, [index, index + 1]))]
        rows = slice(*np.searchsorted(scene.piece_shapes, [index, index + 1]))
        outline = np.concatenate(
            [lines, flatten_curves(scene.pieces[rows], scene.piece_shapes[rows], lines)[0]]
        )
        if not len(outline):
            continue
        # Filling closes an open outline.
        runs = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(outline), directed=True))
        rings = [shapely.Polygon(run.coords) for run in runs if len(run.coords) > 2]
        area: shapely.Geometry = shapely.Polygon()
        for ring in rings:
            area = shapely.symmetric_difference(
                area, shapely.make_valid(ring, method="structure", keep_collapsed=False)
            )
        areas.append(area)
    return shapely.union_all(areas)
