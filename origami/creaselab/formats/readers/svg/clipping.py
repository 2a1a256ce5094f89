"""Cuts lines back to their clipping paths, as when a tiling is trimmed to a sheet."""

from __future__ import annotations

from collections import defaultdict
from itertools import chain

import numpy as np
import shapely

from creaselab.formats.readers.curves import CHORD_ERROR, flatten_curves
from creaselab.formats.readers.svg.scene import Clip, Scene
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.drawing import Repair

MAX_CLIP_SHAPES = 100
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
    regions = {clip: _region(scene, clip) for clip in dict.fromkeys(chain(*rows_of))}
    whole = np.ones(len(segments), bool)
    parts, sources = [], []
    repairs = [
        Repair("guess", "A tangled clip was not applied, so whole lines were read.", place=clip.node.place)
        for clip, region in regions.items()
        if region is None
    ]
    for clips, rows in rows_of.items():
        applied = [region for clip in clips if (region := regions[clip]) is not None]
        if not applied or not rows:
            continue
        region = shapely.intersection_all(applied)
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
        message = "What lay outside a clipping path was left out."
        repairs.append(Repair("dropped", message, place=clips[-1].node.place))
    origins = np.concatenate([np.flatnonzero(whole), *sources])
    order = np.argsort(origins, kind="stable")
    return np.concatenate([segments[whole], *parts])[order], owners[origins[order]], repairs


def _region(scene: Scene, clip: Clip) -> shapely.Geometry | None:
    """The union of the clip's shapes, in each of which an outline inside another is a hole.

    None for many shapes or for an outline that crosses itself, whose union can take quadratic time.
    """
    if clip.stop - clip.first > MAX_CLIP_SHAPES:
        return None
    areas = []
    for index in range(clip.first, clip.stop):
        lines = scene.lines[slice(*np.searchsorted(scene.line_shapes, [index, index + 1]))]
        rows = slice(*np.searchsorted(scene.piece_shapes, [index, index + 1]))
        chords, _ = flatten_curves(scene.pieces[rows], scene.piece_shapes[rows], lines)
        outline = shapely.MultiLineString(np.concatenate([lines, chords]).tolist())
        runs = shapely.get_parts(shapely.line_merge(outline, directed=True))
        # Filling closes an open outline.
        rings = shapely.MultiLineString(
            [shapely.LinearRing(run.coords).coords for run in runs if len(run.coords) > 2]
        )
        if not rings.is_simple:
            return None
        areas.append(shapely.build_area(rings))
    return shapely.union_all(areas)
