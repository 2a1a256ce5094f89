"""Lays the faces of a folded surface out flat.

Each face is turned about its edge with a neighbour until all lie in one plane. If the surface was strained
they don't quite meet, and the nearest layout is found as in Liu, Zhang, Xu, Gotsman and Gortler, "A
Local/Global Approach to Mesh Parameterization" (2008). Points of the plane are complex numbers.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import splu

from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import components, distinct_edges, following_corners, loop_sides

Points = NDArray[np.complex128]

LARGEST_STRAIN = 0.05
"""Simulated paper stretches by a few per cent. More than this is a curved surface."""
LARGEST_OVERLAP = 1e-3
"""Of the area."""
_EXACT = 1e-9
_RELAXATIONS = 30
_CURVED_VERTEX = np.radians(2)
_PIECE_GAP = 0.1


@dataclass(frozen=True, eq=False)
class Unrolled:
    points: Floats
    """(V, 2) with 0 for a vertex of no face."""
    loops: Ints
    """The faces' loops, all wound as the front is."""
    turned: Ints
    """The faces whose loops had to be reversed for that."""
    angles: Floats
    """For each corner, the fold angle across the side that follows it; NaN at the rim."""
    strain: float


def unroll(positions: Floats, starts: Ints, loops: Ints, first_number: int = 0) -> Unrolled:
    """`positions` is (V, 3), and messages count vertices and faces from `first_number`."""
    owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    scale = float(np.ptp(positions[loops], axis=0).max()) or 1.0
    positions = (positions - positions[loops].min(axis=0)) / scale
    loops, turned = _wind_alike(starts, loops, owners, first_number)
    sides, following = loop_sides(starts, loops), following_corners(starts)
    pairs = _facing_sides(sides, first_number)
    spans = positions[sides[:, 1]] - positions[loops]
    local, normals = _in_own_planes(positions[loops], spans, starts, owners, first_number)
    vectors = local[following] - local
    turns, shifts = _unfold(local, vectors, following, owners, pairs)
    points = np.zeros(len(positions), complex)
    placed = turns[owners] * local + shifts[owners]
    points[loops] = placed
    if np.abs(points[loops] - placed).max() > _EXACT:
        points = _relax(points, sides, vectors, starts, owners)

    lengths = np.linalg.norm(spans, axis=1)
    changes = np.abs(np.abs(points[sides[:, 1]] - points[loops]) - lengths)
    strain = float((changes / np.maximum(lengths, np.median(lengths) or 1.0)).max())
    if not strain <= LARGEST_STRAIN:
        raise InputError(_why_strained(vectors, loops, following, pairs, strain, first_number))
    points = _arrange(points, sides)
    _check_overlap(points, loops, owners, np.delete(sides, pairs.ravel(), axis=0))

    left, right = normals[owners[pairs.T]]
    axes = spans[pairs[:, 0]] / np.maximum(lengths[pairs[:, :1]], _EXACT)
    angles = np.full(len(loops), np.nan)
    angles[pairs] = np.arctan2((np.cross(right, left) * axes).sum(axis=1), (left * right).sum(axis=1))[
        :, None
    ]
    return Unrolled(np.column_stack([points.real, points.imag]) * scale, loops, turned, angles, strain)


def _facing_sides(sides: Ints, first_number: int) -> Ints:
    """(n, 2) the sides that are one edge."""
    same = distinct_edges(sides)[1]
    counts = np.bincount(same)[same]
    if counts.max() > 2:
        one, other = sides[counts.argmax()] + first_number
        raise InputError(
            f"{counts.max()} faces share the edge between vertices {one} and {other}, as if glued there"
        )
    shared = np.flatnonzero(counts == 2)
    return shared[np.argsort(same[shared], kind="stable")].reshape(-1, 2)


def _wind_alike(starts: Ints, loops: Ints, owners: Ints, first_number: int) -> tuple[Ints, Ints]:
    """The loops wound as most of their piece is, and the faces that were reversed."""
    sides, count = loop_sides(starts, loops), len(starts) - 1
    pairs = _facing_sides(sides, first_number)
    one, other = 2 * owners[pairs.T]
    opposed = sides[pairs[:, 0], 0] == sides[pairs[:, 1], 0]
    # Each face has two surfaces, and an edge joins those that continue each other.
    links = np.concatenate([np.column_stack([one + k, other + (opposed ^ k)]) for k in (0, 1)])
    surfaces = components(2 * count, links).reshape(-1, 2)
    if (twisted := surfaces[:, 0] == surfaces[:, 1]).any():
        raise InputError(f"it has only one side, like a Möbius band (face {twisted.argmax() + first_number})")
    votes = np.bincount(surfaces[:, 0], minlength=2 * count)[surfaces] - surfaces / (2 * count)
    turned = votes[:, 1] > votes[:, 0]
    corners = np.arange(len(loops))
    mirrored = starts[owners] + starts[owners + 1] - 1 - corners
    return loops[np.where(turned[owners], mirrored, corners)], np.flatnonzero(turned)


def _in_own_planes(
    corners: Floats, spans: Floats, starts: Ints, owners: Ints, first_number: int
) -> tuple[Points, Floats]:
    """Each corner as seen from the front of its face, and each face's normal."""
    offsets = corners - corners[starts[owners]]
    normals = np.add.reduceat(np.cross(offsets, spans), starts[:-1])
    areas = np.linalg.norm(normals, axis=1, keepdims=True)
    if (empty := areas[:, 0] < _EXACT**2).any():
        raise InputError(f"face {empty.argmax() + first_number} has no area")
    normals /= areas
    # The file's x stays x where it can, so that a face that did not move keeps its direction.
    across = np.where(np.abs(normals[:, :1]) < 0.9, (1.0, 0.0, 0.0), (0.0, 1.0, 0.0))
    across -= normals * (across * normals).sum(axis=1, keepdims=True)
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    return (offsets * (across + 1j * np.cross(normals, across))[owners]).sum(axis=1), normals


def _directions(vectors: Points) -> Points:
    directions: Points = np.exp(1j * np.angle(vectors))
    return directions


def _unfold(
    local: Points, vectors: Points, following: Ints, owners: Ints, pairs: Ints
) -> tuple[Points, Points]:
    """Each face's turn and shift, along a spanning tree."""
    count = int(owners[-1]) + 1
    pairs = pairs[owners[pairs[:, 0]] != owners[pairs[:, 1]]]
    roots = np.unique(components(count, owners[pairs]))
    links = np.concatenate([owners[pairs], np.column_stack([np.full(len(roots), count), roots])])
    graph = sparse.csr_array((np.ones(len(links)), (links[:, 0], links[:, 1])), shape=(count + 1, count + 1))
    parents = np.asarray(breadth_first_order(graph, count, directed=False)[1])
    parents[count] = count
    both = np.concatenate([pairs, pairs[:, ::-1]])
    own, outer = both[parents[owners[both[:, 0]]] == owners[both[:, 1]]].T
    turns, shifts = np.ones(count + 1, complex), np.zeros(count + 1, complex)
    turn = _directions(-vectors[outer] * vectors[own].conj())
    turns[owners[own]], shifts[owners[own]] = turn, local[following[outer]] - turn * local[own]
    # Each round doubles how far up the tree a face's motion reaches.
    while (parents != count).any():
        turns, shifts = turns[parents] * turns, turns[parents] * shifts + shifts[parents]
        parents = parents[parents]
    return turns[:count], shifts[:count]


def _relax(points: Points, sides: Ints, vectors: Points, starts: Ints, owners: Ints) -> Points:
    """Spreads the mismatch: each face in turn finds its best rotation, and the vertices their best places."""
    count, rows = len(points), np.repeat(np.arange(len(sides)), 2)
    difference = sparse.csr_array(
        (np.tile([-1.0, 1.0], len(sides)), (rows, sides.ravel())), (len(sides), count)
    )
    weights = 1 / np.maximum(np.abs(vectors), np.abs(vectors).mean() / 100)
    gather = difference.T @ sparse.diags_array(weights)
    pins = (components(count, sides) == np.arange(count)).astype(float)
    factor = splu(
        sparse.csc_matrix(gather @ difference + sparse.diags_array(pins)), permc_spec="MMD_AT_PLUS_A"
    )
    for _ in range(_RELAXATIONS):
        turns = _directions(np.add.reduceat(weights * (difference @ points) * vectors.conj(), starts[:-1]))
        pull = gather @ (turns[owners] * vectors)
        solved = factor.solve(np.column_stack([pull.real, pull.imag]))
        points = solved[:, 0] + 1j * solved[:, 1]
    return points


def _why_strained(
    vectors: Points, loops: Ints, following: Ints, pairs: Ints, strain: float, first_number: int
) -> str:
    corners = np.pi - np.angle(vectors[following] * vectors.conj())
    sums = np.bincount(loops[following], corners)
    inner = np.bincount(loops) == np.bincount(loops[pairs.ravel()], minlength=len(sums))
    excess = np.where(inner & (sums > 0), np.abs(sums - 2 * np.pi), 0)
    if excess.max() > _CURVED_VERTEX:
        vertex = int(excess.argmax())
        total = np.degrees(sums[vertex])
        return f"the corners at vertex {vertex + first_number} add up to {total:.1f} degrees, not 360"
    return f"it is curved or closes into a tube: an edge would have to change its length by {strain:.0%}"


def _arrange(points: Points, sides: Ints) -> Points:
    """Turns each piece square to the axes, by as little as will do, and puts the pieces in a row."""
    used = np.unique(sides)
    pieces = np.unique(components(len(points), sides)[used], return_inverse=True)[1]
    order = np.argsort(pieces, kind="stable")
    used, pieces = used[order], pieces[order]
    own, firsts = points[used], np.flatnonzero(np.diff(pieces, prepend=-1))
    boxes = shapely.oriented_envelope(
        shapely.linestrings(np.column_stack([own.real, own.imag]), indices=pieces)
    )
    corners, box_of = shapely.get_coordinates(boxes, return_index=True)
    tilts = np.angle((np.diff(corners, axis=0) @ (1, 1j))[np.flatnonzero(np.diff(box_of, prepend=-1))])
    own = own * np.exp(-1j * ((tilts + np.pi / 4) % (np.pi / 2) - np.pi / 4))[pieces]
    own -= (np.minimum.reduceat(own.real, firsts) + 1j * np.minimum.reduceat(own.imag, firsts))[pieces]
    widths = np.maximum.reduceat(own.real, firsts) * (1 + _PIECE_GAP)
    arranged = np.zeros(len(points), complex)
    arranged[used] = own + (np.cumsum(widths) - widths)[pieces]
    return arranged


def _check_overlap(points: Points, loops: Ints, owners: Ints, rim: Ints) -> None:
    if not len(rim):
        raise InputError("it is a closed surface, with no border")
    flat = np.column_stack([points.real, points.imag])
    if shapely.is_simple(shapely.multilinestrings(flat[rim])):
        return
    faces = shapely.make_valid(shapely.polygons(shapely.linearrings(flat[loops], indices=owners)))
    overlap = 1 - shapely.union_all(faces).area / shapely.area(faces).sum()
    if overlap > LARGEST_OVERLAP:
        raise InputError(f"laid flat, {overlap:.1%} of it would lie on other faces")
