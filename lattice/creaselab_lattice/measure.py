"""How good a folded shape is: strain, crease angles and crossings.

`positions` is always (N, 3), in metres, with one row for each point of the triangulation.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab_kernels import _crossings
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints

CROSSING_DEPTH = 1e-6
"""Share of the sheet's diagonal by which paper must pass through paper to count."""
WRONG_WAY_DEGREES = 5.0
"""A crease folded further than this against its target went the wrong way."""
OVERFOLD_DEGREES = 45.0
"""Up to this far past 180 degrees a crease is read as overfolded, not as folded the other way."""


@dataclass(frozen=True, eq=False)
class Measures(FrozenArrays):
    """Only mountains and valleys count as creases here."""

    strain_max: float
    """The worst triangle's strain; 0.01 is 1%."""
    strain_mean: float
    """Weighted by area."""
    angle_max: float
    """Degrees between the worst crease and what was asked of it."""
    angle_mean: float
    """Degrees, weighted by length."""
    reached: float
    """Folded angle over full target angle, both summed by length; 1 is fully folded."""
    wrong_way: float
    """The share of crease length that is folded against its target."""
    wrong_way_edges: Ints
    """The pattern's edges of which some part is folded against its target, in order."""


def measure(mesh: Triangulation, positions: Floats, percent: float = 100.0) -> Measures:
    """Compares the shape with `percent` of every target angle."""
    strains = triangle_strains(mesh, positions)
    creases = mesh.driven & (mesh.edge_triangles[:, 1] >= 0)
    lengths = mesh.lengths[creases]
    targets = np.degrees(mesh.angles[creases]) + 0.0  # A target of -0.0 has no direction of its own.
    asked = targets * percent / 100
    signed = np.degrees(fold_angles(mesh, positions)[creases]) * np.copysign(1, asked)
    folded = np.where(signed < OVERFOLD_DEGREES - 180, signed + 360, signed)
    misses = abs(folded - abs(asked))
    wrong = folded < -WRONG_WAY_DEGREES
    total_length, total_target = lengths.sum(), abs(targets) @ lengths
    wrong_edges = np.unique(mesh.pattern_edges[creases][wrong])
    return Measures(
        strain_max=float(strains.max()),
        strain_mean=float(np.average(strains, weights=mesh.areas)),
        angle_max=float(misses.max(initial=0)),
        angle_mean=float(misses @ lengths / total_length) if total_length else 0.0,
        reached=float(folded @ lengths / total_target) if total_target else 1.0,
        wrong_way=float(lengths[wrong].sum() / total_length) if total_length else 0.0,
        wrong_way_edges=wrong_edges[wrong_edges >= 0],
    )


def triangle_strains(mesh: Triangulation, positions: Floats) -> Floats:
    """(T,) each triangle's worst |principal stretch - 1|. A collapsed triangle has at least 1."""
    longest, shortest = principal_stretches(mesh, positions)
    strains: Floats = np.maximum(longest - 1, 1 - shortest)
    return strains


def principal_stretches(mesh: Triangulation, positions: Floats) -> tuple[Floats, Floats]:
    """(T,) the greater and the lesser."""
    (ux, uy), (vx, vy) = _sides(mesh.points, mesh.triangles)
    u, v = _sides(positions, mesh.triangles)
    # The columns of the deformation gradient: what becomes of the sheet's x and y directions.
    along_x, along_y = (u * vy - v * uy) / (2 * mesh.areas), (v * ux - u * vx) / (2 * mesh.areas)
    xx, yy, xy = dot(along_x, along_x), dot(along_y, along_y), dot(along_x, along_y)
    mean, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    return np.sqrt(mean + spread), np.sqrt(np.maximum(mean - spread, 0))


def triangle_normals(mesh: Triangulation, positions: Floats) -> Floats:
    """(T, 3) unit vectors out of the front of the paper; zero where a triangle has collapsed."""
    return _unit(cross(*_sides(positions, mesh.triangles))).T


def fold_angles(mesh: Triangulation, positions: Floats) -> Floats:
    """(E,) radians from -pi to pi, valley positive; NaN on a border."""
    normals = triangle_normals(mesh, positions).T
    left, right = (normals.take(side, axis=1) for side in mesh.edge_triangles.T)
    (axes,) = _sides(positions, mesh.edges)
    angles = np.arctan2(dot(cross(right, left), _unit(axes)), dot(left, right))
    return np.where(mesh.edge_triangles[:, 1] >= 0, angles, np.nan)


def fold_angles_towards(mesh: Triangulation, positions: Floats, fraction: float) -> Floats:
    """(E,) radians; 0 on borders. A shape can't tell 180 degrees from -180, so the target decides."""
    angles, sides = np.nan_to_num(fold_angles(mesh, positions)), np.sign(mesh.angles * fraction)
    return np.where(angles * sides < np.radians(OVERFOLD_DEGREES - 180), angles + 2 * np.pi * sides, angles)


def count_crossings(mesh: Triangulation, positions: Floats) -> int:
    """The (edge, triangle) pairs that pass through each other. Layers that only touch don't count."""
    return _crossings.count_crossings(positions, mesh.triangles, mesh.edges, CROSSING_DEPTH * mesh.diagonal)


def find_crossings(
    mesh: Triangulation, positions: Floats, welded: Triangulation | None = None
) -> tuple[Floats, Floats]:
    """For each that is counted: (n, 2, 2) the two points of the flat sheet that meet, and (n, 3) where.

    `welded` is the mesh with its seams shut, if it has any.
    """
    shut = welded or mesh
    pairs = _crossings.crossing_pairs(positions, shut.triangles, shut.edges, CROSSING_DEPTH * mesh.diagonal)
    edges, triangles = np.array(pairs, int).reshape(-1, 2).T
    ends, corners = mesh.edges[edges], mesh.triangles[triangles]
    (start, end), (a, b, c) = (
        positions[own.T].astype(float) for own in (shut.edges[edges], shut.triangles[triangles])
    )
    along, u, v = np.linalg.solve(np.stack([start - end, b - a, c - a], 2), (start - a)[..., None])[..., 0].T
    on_edge = np.einsum("cn,nck->nk", [1 - along, along], mesh.points[ends])
    on_triangle = np.einsum("cn,nck->nk", [1 - u - v, u, v], mesh.points[corners])
    return np.stack([on_edge, on_triangle], axis=1), start + along[:, None] * (end - start)


# Below, vectors are stored one coordinate to a row, where NumPy is several times faster.


def _sides(points: Floats, cells: Ints) -> list[Floats]:
    """The vectors from each cell's first point to each of its others."""
    coordinates = np.ascontiguousarray(points.T, dtype=np.float64)
    first, *others = (coordinates.take(corner, axis=1) for corner in cells.T)
    return [other - first for other in others]


def dot(a: Floats, b: Floats) -> Floats:
    product: Floats = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return product


def cross(a: Floats, b: Floats) -> Floats:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def _unit(vectors: Floats) -> Floats:
    sizes = np.sqrt(dot(vectors, vectors))
    return vectors / np.where(sizes > 0, sizes, 1)
