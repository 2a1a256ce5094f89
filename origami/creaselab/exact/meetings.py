"""What nearly meets once the sheet is folded flat: corner on corner, and corner on edge.

The angle rules leave these free, yet they decide which faces overlap. The folded corners and each face's turn
become unknowns beside the vertices, so that every equation stays local.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import sparse
from scipy.spatial import KDTree

from creaselab.exact.projection import NEARLY_EXACT, Equations, slopes_of
from creaselab.exact.regularities import REACHES as EDGE_REACHES
from creaselab.exact.regularities import STRAYS, meant, planar
from creaselab.flat.files import opened
from creaselab.flat.reflection import Complexes, Reflection, corner_faces
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.indexing import components, distinct_edges, distinct_keys, following_corners

REACHES = (2.0, 4.0, 8.0, 16.0, 32.0)
"""Multiples of the noise, which adds up from fold to fold."""
CLEARANCE = 2.5
SAME_PLACE = 1e-8
FINER = 4.0
"""By how much less the noise may be, once a pattern has been made regular."""


@dataclass(frozen=True, eq=False)
class Meetings:
    unknowns: Complexes
    """To follow the vertices: the places where corners lie, and each face's turn times its reach."""
    equations: list[Equations]


def meetings_of(reflection: Reflection, noise: float, *, corners: bool, edges: bool) -> Meetings:
    """With neither `corners` nor `edges`, it only asks that the paper closes round its holes.

    The pattern's coordinates must be shares of the sheet's size.
    """
    pattern, folded = reflection.pattern, reflection.corners @ np.array([1, 1j])
    count, fans = len(pattern.vertices), opened(pattern)[1]
    sides = np.column_stack([np.arange(len(fans)), following_corners(pattern.face_starts)])
    groups = fans
    if corners:
        groups = gathered(means_of(folded, fans), fans[sides], noise)[fans]
    places = means_of(folded, groups)
    faces, spans = corner_faces(pattern), abs(folded[sides[:, 1]] - folded[sides[:, 0]])
    reaches = np.maximum.reduceat(spans, pattern.face_starts[:-1])
    columns = np.column_stack(
        [pattern.face_vertices[sides], count + groups[sides], count + len(places) + faces]
    )
    equations = [rigid_faces(columns, reflection, faces, reaches[faces])]
    if edges:
        equations.append(on_edges(count + corners_on_edges(places, groups[sides], noise)))
    return Meetings(np.concatenate([places, np.angle(reflection.turns) * reaches]), equations)


def means_of(points: Complexes, groups: Ints) -> Complexes:
    sums = np.bincount(groups, points.real) + 1j * np.bincount(groups, points.imag)
    return np.asarray(sums / np.bincount(groups))


def clusters(points: Complexes, reach: float) -> Ints:
    """A number for each point, shared along chains of steps of about `reach`."""
    firsts, cells = distinct_keys(np.round(points * (4 / reach)))
    links = KDTree(planar(points[firsts])).query_pairs(reach, output_type="ndarray")
    return np.unique(components(len(firsts), links), return_inverse=True)[1][cells]


def gathered(points: Complexes, sides: Ints, noise: float) -> Ints:
    """The clusters at the least reach that has a clear stretch beyond it, and closes no side of a face.

    If detail leaves no such stretch, only the very nearest join. Many others then follow from those.
    """
    exact = surest = clusters(points, SAME_PLACE)
    for reach in noise * np.array(REACHES):
        near = clusters(points, reach)
        if np.equal(*near[sides].T).any():
            break
        surest = near if surest is exact else surest
        joined = exact.max() - near.max()
        if joined > 0 and near.max() - clusters(points, CLEARANCE * reach).max() <= STRAYS * joined:
            return near
    return surest


def corners_on_edges(places: Complexes, sides: Ints, noise: float) -> Ints:
    """(n, 3) the ends of a folded edge, and a place that is meant to lie between them."""
    sides = sides[sides[:, 0] != sides[:, 1]]
    sides = sides[distinct_edges(sides)[0]]
    lines = shapely.STRtree(np.asarray(shapely.linestrings(planar(places[sides]))))
    corners, rows = lines.query(shapely.points(planar(places)), "dwithin", 2 * max(EDGE_REACHES) * noise)
    triples = np.column_stack([sides[rows], corners])
    start, end, place = places[triples].T
    along = (place - start) / (end - start)
    between = (along.real > 0) & (along.real < 1) & (triples[:, :2] != corners[:, None]).all(axis=1)
    distances = abs(along.imag * abs(end - start))[between]
    kept = meant(distances, noise)
    if not (distances[kept] > NEARLY_EXACT).any():
        kept = meant(distances, noise / FINER)
    return np.asarray(triples[between][kept])


def rigid_faces(columns: Ints, reflection: Reflection, faces: Ints, reaches: Floats) -> Equations:
    """Each folded side is its side on the sheet, turned with its face. `columns` (n, 5) are the two vertices,
    their places, and the turn."""
    up = reflection.front_up[faces]

    def equations(points: Complexes) -> tuple[Floats, sparse.csr_array]:
        tail, head, start, end, turning = points[columns].T
        turns = np.exp(1j * turning.real / reaches)
        spans = turns * np.where(up, head - tail, (head - tail).conj())
        misses, rows = end - start - spans, []
        for axis in np.array([1, 1j]):
            own = np.where(up, turns.conj() * axis, turns * axis.conj())
            across, swing = np.full(len(up), axis), (axis.conj() * spans).imag / reaches
            rows.append(np.column_stack([own, -own, -across, across, swing]))
        slopes = slopes_of(np.vstack(rows), np.vstack([columns, columns]), len(points))
        return np.concatenate([misses.real, misses.imag]), slopes

    return equations


def on_edges(triples: Ints) -> Equations:
    def equations(points: Complexes) -> tuple[Floats, sparse.csr_array]:
        start, end, place = points[triples].T
        along, lengths = (place - start) / (end - start), abs(end - start)
        shares = np.column_stack([along.real - 1, -along.real, np.ones(len(along))])
        normals = 1j * (end - start) / lengths
        return along.imag * lengths, slopes_of(shares * normals[:, None], triples, len(points))

    return equations
