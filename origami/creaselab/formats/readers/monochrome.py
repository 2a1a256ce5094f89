"""Patterns drawn without colour, where dashes or a shade of grey tell mountain from valley."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely

from creaselab.formats.readers.curves import REACH
from creaselab.formats.readers.meaning import Meaning
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.repairs import LINE_NAMES


def read_monochrome(meanings: list[Meaning], segments: Floats, owners: Ints) -> tuple[list[Meaning], Bools]:
    """New meanings if the drawing has no colour, and which segments lie on its outline and stay borders."""
    if any(meanings[index].letter not in ("B", "F") for index in np.unique(owners)):
        return meanings, np.zeros(len(segments), bool)
    points = segments.reshape(-1, 2)
    rim = shapely.LineString(points).convex_hull.boundary
    shapely.prepare(rim)
    reach = REACH * np.ptp(points, axis=0).max()
    ends_on_rim = np.asarray(shapely.dwithin(rim, shapely.points(segments), reach))
    on_rim = ends_on_rim.all(axis=1) & shapely.dwithin(rim, shapely.points(segments.mean(axis=1)), reach)
    styles = {
        int(index): meanings[index].shade for index in np.unique(owners[~on_rim]) if meanings[index].shade
    }
    for index in _outlines(segments, owners, ends_on_rim[:, 0] | ends_on_rim[:, 1], reach):
        if styles.get(index) == "Black":
            del styles[index]

    letters = _letters_of_styles(set(styles.values()))
    meanings = list(meanings)
    changed = np.zeros(len(meanings), bool)
    for index, style in styles.items():
        if style in letters:
            note = f"{style} lines inside a drawing without colour were read as {LINE_NAMES[letters[style]]}"
            meanings[index] = replace(meanings[index], letter=letters[style], note=note)
            changed[index] = True
    return meanings, on_rim & changed[owners]


def _letters_of_styles(present: set[str]) -> dict[str, str]:
    """Solid black is the mountain only where something else is the valley and nothing else the mountain."""
    if "Dash-dotted" in present:
        return {"Dash-dotted": "M", "Dashed": "V", "Black": "F"}
    if "Dashed" in present:
        return {"Dashed": "V", "Black": "M"}
    if {"Black", "Grey"} <= present:
        return {"Grey": "V", "Black": "M"}
    return {"Black": "U"}


def _outlines(segments: Floats, owners: Ints, reaching: Bools, reach: float) -> set[int]:
    """The closed shapes that span the drawing, as its border does, or keep off its rim, as a hole does."""
    points, point_owners = segments.reshape(-1, 2), np.repeat(owners, 2)
    rows, counts = np.unique(np.column_stack([point_owners, points]), axis=0, return_counts=True)
    closed = set(owners.tolist()) - set(rows[counts != 2, 0].astype(int).tolist())
    sides = np.column_stack([points - points.min(axis=0), points.max(axis=0) - points]) <= reach
    spanning = set.intersection(*(set(point_owners[side].tolist()) for side in sides.T))
    return closed - (set(owners[reaching].tolist()) - spanning)
