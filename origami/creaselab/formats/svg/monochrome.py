"""Patterns drawn without colour, where dashes or a shade of grey tell mountain from valley."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely

from creaselab.formats.curves import REACH
from creaselab.formats.line_kinds import KIND_NAMES
from creaselab.formats.svg.meaning import Meaning
from creaselab.formats.svg.scene import Look, Shape
from creaselab_mesh.arrays import Bools, Floats, Ints

# Oriedita's valleys are #a2a2a2. The greys of guide lines (gray, silver, lightgray) lie outside this range.
_VALLEY_GREYS = range(0x90, 0xB1)


def read_monochrome(
    shapes: list[Shape], meanings: list[Meaning], segments: Floats, owners: Ints
) -> tuple[list[Meaning], Bools]:
    """New meanings if the drawing has no colour, and which segments lie on its outline and stay borders."""
    drawn = [int(index) for index in np.unique(owners)]
    if any(meanings[index].letter in ("M", "V") for index in drawn):
        return meanings, np.zeros(len(segments), bool)
    rim = shapely.LineString(segments.reshape(-1, 2)).convex_hull.boundary
    size = np.ptp(segments.reshape(-1, 2), axis=0).max()
    shapely.prepare(rim)
    on_rim = shapely.dwithin(rim, shapely.points(segments.mean(axis=1)), REACH * size)
    for end in (0, 1):
        on_rim &= shapely.dwithin(rim, shapely.points(segments[:, end]), REACH * size)
    inside = {
        int(index): look
        for index in np.unique(owners[~on_rim])
        if meanings[index].by_shade and (look := shapes[index].look)
    }
    styles = {index: _line_style(look, meanings[index]) for index, look in inside.items()}
    # A closed black outline with no ends on the rim is a hole, whatever the other lines are.
    reaching = _reaching_shapes(segments, owners, rim, REACH * size)
    holes = {index for index in inside if shapes[index].node.tag != "line" and index not in reaching}
    holes = {index for index in holes & _closed_shapes(segments, owners) if styles[index] == "Black"}
    present = {style for index, style in styles.items() if index not in holes}

    letters = {"Dashed": "V", "Dash-dotted": "M"}
    if "Dash-dotted" not in present and "Black" in present:
        letters["Black"] = "M" if present & {"Dashed", "Grey"} else "U"
        if "Dashed" not in present:
            letters["Grey"] = "V"
    meanings = list(meanings)
    changed = np.zeros(len(shapes), bool)
    for index, style in styles.items():
        if style in letters and index not in holes:
            note = f"{style} lines inside a drawing without colour were read as {KIND_NAMES[letters[style]]}"
            meanings[index] = replace(meanings[index], letter=letters[style], note=note)
            changed[index] = True
    return meanings, on_rim & changed[owners]


def _line_style(look: Look, meaning: Meaning) -> str:
    if look.style.dashes:
        return "Dashed" if look.style.dashes == "V" else "Dash-dotted"
    if meaning.letter == "B":
        return "Black"
    return "Grey" if look.colour and max(look.colour) in _VALLEY_GREYS else "Guide"


def _reaching_shapes(segments: Floats, owners: Ints, rim: shapely.Geometry, reach: float) -> set[int]:
    near = np.any(shapely.dwithin(rim, shapely.points(segments), reach), axis=1)
    return set(owners[near].tolist())


def _closed_shapes(segments: Floats, owners: Ints) -> set[int]:
    """The shapes in which exactly two segments meet at every point."""
    ends = np.column_stack([np.repeat(owners, 2), segments.reshape(-1, 2)])
    points, counts = np.unique(ends, axis=0, return_counts=True)
    return set(owners.tolist()) - set(points[counts != 2, 0].astype(int).tolist())
