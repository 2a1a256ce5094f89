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
TRUE_SHAPE = 0.02
"""A flat file's `vt` are its panels if the median triangle's sides are in proportion within this share."""
HUGE = 20.0
"""m: a larger file was probably drawn in another unit."""


def read_panels(path: Path, size: float | None, mesh_size: float | None) -> tuple[AdaptiveSheet, list[str]]:
    """Also gives notes on what was mended or is doubtful. `size` is the longest side."""
    try:
        if path.suffix.lower() != ".obj":
            raise InputError("a body's mesh must be an .obj file")
        positions, faces, places, strays = obj_panels(read_bytes(path))
        sheet, notes = mended_panels(positions, faces, places, size)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if strays:
        more = f", with {len(strays) - 1:,} more" * (len(strays) > 1)
        notes.append(f"{strays[0].place} is no vertex or face, and was left out{more}")
    if mesh_size:
        sizing = Sizing(ROOM * mesh_size, ROOM * mesh_size)
        sheet = remesh(sheet, sizing, field=np.zeros((len(sheet.positions), 2, 2))).sheet
    return sheet, [f"{path}: {note}" for note in notes]


def mended_panels(
    positions: Floats, faces: Ints, places: Floats | None, size: float | None
) -> tuple[AdaptiveSheet, list[str]]:
    """`places` is (T, 3, 2), for each corner."""
    notes, extent = [], np.ptp(positions[faces.ravel()], axis=0).max()
    if size:
        positions = positions * (size / (extent or 1))
    elif extent > HUGE:
        notes.append(f"it is {extent:g} m across; if it is not in metres, give the body a size")
    whole = joined_pieces(positions, faces)
    if count := len(np.unique(faces)) - len(np.unique(whole)):
        notes.append(f"pieces were joined where they touch, at {count:,} repeated vertices")
    faces, flat = whole, own_plane(positions, whole)
    if places is not None and flat is not None and is_texture(places, flat):
        notes.append("its vt have not the shape of its faces, and were not used")
        places = None
    if places is None:
        if flat is None:
            raise InputError(
                "the mesh is not flat in two of x, y and z, so every face needs vt: its place on a flat panel"
            )
        backward = signed_areas(flat) < 0
        faces, places = faces.copy(), flat
        faces[backward], places[backward] = faces[backward, ::-1], places[backward, ::-1]
    return panels_of(positions, faces, places), notes


def joined_pieces(positions: Floats, faces: Ints) -> Ints:
    """Some programs give each face its own vertices. A slit within one piece stays open."""
    used = np.unique(faces)
    pieces = components(len(positions), sides_of(faces))[used]
    _, firsts, spots = np.unique(positions[used] + 0.0, axis=0, return_index=True, return_inverse=True)
    shared = np.bincount(spots, pieces != pieces[firsts][spots]) > 0
    return np.where(shared[spots], used[firsts][spots], used)[np.searchsorted(used, faces)]


def is_texture(places: Floats, flat: Floats) -> bool:
    """Whether `vt` only stretch a picture over a mesh that is its own panel, and is not folded flat."""
    drawn, true = (np.linalg.norm(each - np.roll(each, 1, axis=1), axis=2) for each in (places, flat))
    if not true.all() or len(np.unique(np.sign(signed_areas(flat)))) > 1:
        return False
    scales = drawn / true
    return bool(np.mean(scales.min(axis=1) <= (1 - TRUE_SHAPE) * scales.max(axis=1)) >= 0.5)


def signed_areas(corners: Floats) -> Floats:
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return np.asarray(u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]) / 2


def panels_of(positions: Floats, faces: Ints, places: Floats) -> AdaptiveSheet:
    """A vertex with several places becomes several, stitched together."""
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


def own_plane(positions: Floats, faces: Ints) -> Floats | None:
    used, corners = np.unique(faces, return_inverse=True)
    flat = in_plane(positions[used])
    return None if flat is None else flat[corners.reshape(-1, 3)]


def laid_out(points: Floats, triangles: Ints, panels: Ints, positions: Floats) -> Floats:
    """In metres from the lower left, with every panel front up. Texture coordinates have any scale."""
    (u, v), (a, b) = (each[triangles.T[1:]] - each[triangles[:, 0]] for each in (points, positions))
    areas, owners = 2 * signed_areas(points[triangles]), panels[triangles[:, 0]]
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
