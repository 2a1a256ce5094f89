"""A body from an OBJ file: flat, or in space with its flat panels in `vt`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from creaselab.formats.patterns import read_bytes
from creaselab.formats.readers.obj import obj_panels
from creaselab.formats.readers.surfaces import in_plane
from creaselab_kernels._topology import components
from creaselab_lattice.remesh.remesher import remesh
from creaselab_lattice.remesh.sheet import AdaptiveSheet
from creaselab_lattice.remesh.sizing import Sizing
from creaselab_lattice.triangulate import renumber, sides_of, twins_of
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError

TRUE_SCALE = 0.1
"""Panels within this share of their size in space are taken to be in the same unit."""
SLIVER = 1e-7
"""A triangle with less height than this share of its longest side has no area."""
ROOM = 1.4
"""An edge is split if it is this many times `mesh_size`, so that the halves are about as far under it."""


def read_panels(path: Path, size: float | None, mesh_size: float | None) -> AdaptiveSheet:
    """A vertex with several places in `vt` becomes several, stitched together. `size` is the longest side."""
    try:
        if path.suffix.lower() != ".obj":
            raise InputError("a body's mesh must be an .obj file")
        sheet = panels_of(*obj_panels(read_bytes(path)), size)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if mesh_size:
        sizing = Sizing(ROOM * mesh_size, ROOM * mesh_size)
        return remesh(sheet, sizing, field=np.zeros((len(sheet.positions), 2, 2))).sheet
    return sheet


def panels_of(positions: Floats, faces: Ints, places: Floats | None, size: float | None) -> AdaptiveSheet:
    """`places` is (T, 3, 2), for each corner."""
    used = positions[np.unique(faces)]
    positions = positions * (size / (np.ptp(used, axis=0).max() or 1) if size else 1)
    if places is None:
        places = own_plane(positions, faces)
    corners, triangles = np.unique(
        np.column_stack([places.reshape(-1, 2), faces.ravel()]) + 0.0, axis=0, return_inverse=True
    )
    points, sources, triangles = corners[:, :2], corners[:, 2].astype(int), triangles.reshape(-1, 3)
    panels = np.unique(components(len(points), sides_of(triangles)), return_inverse=True)[1]
    points = laid_out(points, triangles, panels, positions[sources])

    order = np.empty(len(points), int)
    ordered = renumber(points / (np.ptp(points, axis=0).max()) - 0.5, triangles)[1]
    order[ordered] = triangles
    mesh, sources = triangulation_of(points[order], ordered.astype(int)), sources[order]
    stitches, seams = seams_of(mesh, sources)
    return replace(AdaptiveSheet.of(mesh, positions[sources]), stitches=stitches, seams=seams)


def own_plane(positions: Floats, faces: Ints) -> Floats:
    used, corners = np.unique(faces, return_inverse=True)
    flat = in_plane(positions[used])
    if flat is None:
        raise InputError("the mesh is not flat, so every face needs vt: its place on a flat panel")
    return np.asarray(flat[corners.reshape(-1, 3)])


def laid_out(points: Floats, triangles: Ints, panels: Ints, positions: Floats) -> Floats:
    """In metres from the lower left, with every panel front up. Texture coordinates have any scale."""
    (u, v), (a, b) = (each[triangles.T[1:]] - each[triangles[:, 0]] for each in (points, positions))
    areas, owners = u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0], panels[triangles[:, 0]]
    totals, spatial = np.bincount(owners, areas), np.linalg.norm(np.cross(a, b), axis=1)
    longest = np.square([u, v, u - v]).sum(axis=2).max(axis=0)
    for face in np.flatnonzero(~(areas * np.sign(totals)[owners] > SLIVER * longest) | (spatial == 0)):
        place = ", ".join(f"{value:.6g}" for value in positions[triangles[face]].mean(axis=0))
        raise InputError(f"the face at ({place}) has no area, or is turned over on its panel")
    scales = np.sqrt(np.bincount(owners, spatial) / np.abs(totals))
    common = np.sqrt(spatial.sum() / np.abs(totals).sum())
    common = 1.0 if abs(common - 1) < TRUE_SCALE else common
    scales = np.where(np.abs(scales / common - 1) < TRUE_SCALE, common, scales)
    middles = np.column_stack([np.bincount(panels, axis) / np.bincount(panels) for axis in points.T])[panels]
    factors = np.column_stack([scales * np.sign(totals), scales])[panels]
    points = common * points + (factors - common) * (points - middles)
    return np.asarray(points - points.min(axis=0))


def triangulation_of(points: Floats, triangles: Ints) -> Triangulation:
    sides = sides_of(triangles)
    distinct, counts = np.unique(sides, axis=0, return_counts=True)
    rim = np.bincount(sides[twins_of(triangles) < 0, 0], minlength=len(points))
    for vertex in (*distinct[counts > 1, 0], *np.flatnonzero(rim > 1)):
        x, y = points[vertex]
        raise InputError(f"faces overlap, or meet only at a corner, at ({x:.6g}, {y:.6g}) of the flat panels")
    twins = twins_of(triangles)
    kept = np.flatnonzero(twins < np.arange(len(twins)))
    return Triangulation(
        points=points,
        triangles=triangles,
        edges=sides[kept],
        edge_triangles=np.column_stack([kept, twins[kept]]) // 3,
        assignments=np.where(twins[kept] < 0, "B", "J"),
        angles=np.zeros(len(kept)),
        pattern_edges=np.full(len(kept), -1),
        pattern_faces=np.zeros(len(triangles), int),
        origin=np.zeros(2),
        scale=1.0,
    )


def seams_of(mesh: Triangulation, sources: Ints) -> tuple[Ints, Ints]:
    """Stitches and their labels, wherever two border edges are one edge of the file."""
    borders = mesh.edges[mesh.edge_triangles[:, 1] < 0]
    borders = np.take_along_axis(borders, np.argsort(sources[borders], axis=1), axis=1)
    borders = borders[np.lexsort(sources[borders].T)]
    same = np.flatnonzero((sources[borders[1:]] == sources[borders[:-1]]).all(axis=1))
    ends = np.sort(np.stack([borders[same], borders[same + 1]], axis=2).reshape(-1, 2), axis=1)
    stitches, links = np.unique(ends, axis=0, return_inverse=True)
    labels = components(len(stitches), links.reshape(-1, 2))
    return stitches, np.unique(labels, return_inverse=True)[1]
