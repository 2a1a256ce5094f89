"""The lines about which a model opens like a book, so that a crease on one can be turned inside out."""

from __future__ import annotations

import numpy as np
import shapely

from creaselab.sequence.course import Stage
from creaselab.sequence.paper import Paper, carried
from creaselab_lattice.meshing import SNAP, Line
from creaselab_mesh.arrays import Bools, Floats

CLEAR = 10 * SNAP
"""Of the sheet's size. A spine nearer than this to a face's outline would only cut off a sliver."""


def spines(paper: Paper, stage: Stage) -> list[Floats]:
    """(2, 3) for each: a point and a unit direction, in the viewer's space at the step's start."""
    edges = np.flatnonzero(stage.before * stage.goal < 0)
    ends = carried(stage.at_start[paper.pattern.edge_faces[edges, 0], None], paper.segments[edges])
    found: list[Floats] = []
    for start, end in ends:
        if not on_spines(paper, found, np.array([[start, end]]))[0]:
            found.append(np.array([start, (end - start) / np.linalg.norm(end - start)]))
    return found


def on_spines(paper: Paper, lines: list[Floats], segments: Floats) -> Bools:
    """(n,) which of the segments (n, 2, 3) lie on any of the lines."""
    on = np.zeros(len(segments), bool)
    for point, way in lines:
        offsets = np.linalg.norm(np.cross(segments - point, way), axis=2)
        on |= offsets.max(axis=1) < CLEAR * paper.pattern.size
    return on


def bends(paper: Paper, stage: Stage) -> list[Line]:
    """Where the spines cross faces. Paper bends there as the model opens, so the lattice needs edges."""
    clear, lines = CLEAR * paper.pattern.size, list[Line]()
    for point, way in spines(paper, stage):
        far = 2 * paper.pattern.size * way
        ends = np.pad([point - far, point + far], ((0, 0), (0, 1)), constant_values=1)
        on_sheet = ends @ np.linalg.inv(stage.at_start).transpose(0, 2, 1)
        strokes = np.asarray(shapely.linestrings(on_sheet[..., :2]))
        crossed = shapely.intersects(shapely.buffer(paper.polygons, -clear), strokes)
        crossed &= np.abs(on_sheet[..., 2]).max(axis=1) < clear
        for part in shapely.get_parts(shapely.intersection(paper.polygons[crossed], strokes[crossed])):
            if part.length > clear:
                lines.append(Line(part.coords[0], part.coords[-1]))
    return lines
