"""What the readers of files with faces share: finding the plane, the edges, and a folded form's creases."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.drawing import Repair
from creaselab_mesh.indexing import distinct_edges, loop_sides
from creaselab_mesh.listed import ListedMesh
from creaselab_mesh.pattern import find_pairs

# The thickest that a flat sheet may be, as a share of its size.
FLATNESS = 1e-5
# A share of the area that may be turned over in a sheet that is not folded.
TURNED_BY_ROUNDING = 1e-6
# Radians. A measured fold that is this close to none is none, and this close to a full fold has no sign.
MEASURED_ANGLE = np.radians(0.05)
NOTABLE_STRAIN = 1e-4


def in_plane(coordinates: Floats) -> Floats | None:
    """(V, 2) the coordinates without the one that is constant, if one is."""
    extents = np.ptp(coordinates, axis=0)
    for constant, axes in ((2, [0, 1]), (1, [0, 2]), (0, [1, 2])):
        if extents[constant] <= FLATNESS * extents.max():
            return np.ascontiguousarray(coordinates[:, axes])
    return None


def mirrored(mesh: ListedMesh) -> ListedMesh:
    return replace(mesh, vertices=mesh.vertices * (1, -1) + 0.0)


def edges_of_faces(starts: Ints, loops: Ints) -> tuple[Ints, Bools]:
    """The faces' sides, and which of them two faces share."""
    sides = loop_sides(starts, loops)
    first, same = distinct_edges(sides)
    return sides[first], np.bincount(same) > 1


def with_every_side(mesh: ListedMesh, inner_letter: str) -> ListedMesh:
    """Adds the sides of faces that are not among the edges."""
    sides, inner = edges_of_faces(mesh.face_starts, mesh.face_vertices)
    if len(mesh.edges):
        missing = find_pairs(np.sort(mesh.edges), np.sort(sides)) < 0
        sides, inner = sides[missing], inner[missing]
    return replace(
        mesh,
        edges=np.concatenate([mesh.edges, sides]),
        assignments=np.append(mesh.assignments, np.where(inner, inner_letter, "B")),
        angles=np.append(mesh.angles, np.zeros(len(sides))),
    )


def recover_pattern(
    positions: Floats, mesh: ListedMesh, orders: Ints, first_number: int = 0
) -> tuple[ListedMesh, list[Repair]]:
    """The flat sheet of a folded form whose vertices are at `positions` (V, 3).

    The shape supplies what `mesh` leaves open: the letter "?" and the angle NaN. `orders` (n, 3) are FOLD's
    faceOrders, which tell mountain from valley where faces lie flat on each other.
    """
    from creaselab.formats.readers.unroll import unroll  # SciPy would slow the start of every command.

    mesh = with_every_side(mesh, "?")
    flat = unroll(positions, mesh.face_starts, mesh.face_vertices, first_number)
    sides = loop_sides(mesh.face_starts, flat.loops)
    owners = np.repeat(np.arange(len(mesh.face_starts) - 1), np.diff(mesh.face_starts))
    corners = np.column_stack([find_pairs(sides, mesh.edges), find_pairs(sides, mesh.edges[:, ::-1])])
    rim, loose = (corners < 0).any(axis=1), (corners < 0).all(axis=1)
    measured = np.where(rim, 0.0, np.nan_to_num(flat.angles[corners[:, 0]]))
    full = np.abs(measured) > np.pi - MEASURED_ANGLE
    signs = np.where(full, _stacking_signs(owners[corners], orders, flat.turned), np.sign(measured))
    sizes = np.where(full, np.pi, np.where(np.abs(measured) < MEASURED_ANGLE, 0.0, np.abs(measured)))

    unknown = mesh.assignments == "?"
    seen = np.select([rim, sizes == 0, signs > 0, signs < 0], ["B", "F", "V", "M"], "U")
    letters = np.where(unknown, seen, mesh.assignments)
    by_shape = (unknown | np.isnan(mesh.angles)) & np.isin(letters, ["M", "V"])
    # A sheet that is only tilted says nothing about its angles.
    sizes = np.where(by_shape, sizes if sizes.any() else np.pi, np.abs(np.nan_to_num(mesh.angles)))
    angles = np.select([letters == "V", letters == "M"], [sizes, -sizes])

    message = "This is a folded form; its faces were laid out flat to recover the crease pattern."
    if flat.strain > NOTABLE_STRAIN:
        message += f" Lengths changed by up to {flat.strain:.2%}, so the pattern is not exact."
    if by_shape.any():
        message += f" The angles of {by_shape.sum():,} creases were measured on the shape."
    repairs = [Repair("unrolled", message)]
    for edge in np.flatnonzero(unknown & (letters == "U")).tolist():
        x, y = flat.points[mesh.edges[edge]].mean(axis=0).tolist()
        message = "A crease is folded flat, and nothing says which way; it was left unassigned."
        repairs.append(Repair("letter", message, (x, y)))
    for one, other in (mesh.edges[loose] + first_number).tolist():
        message = "An edge of no face has no place on the flat sheet; it was dropped."
        repairs.append(Repair("dropped", message, place=f"vertices {one} and {other}"))
    # An edge of no length keeps the numbering of the others, and is dropped later.
    edges = np.where(np.reshape(loose, (-1, 1)), flat.loops[0], mesh.edges)
    return ListedMesh(flat.points, edges, letters, angles, mesh.face_starts, flat.loops), repairs


def _stacking_signs(faces: Ints, orders: Ints, turned: Ints) -> Floats:
    """For each pair of faces (n, 2): 1 if they face each other, as about a valley; -1 if not; else 0."""
    if not len(orders):
        return np.zeros(len(faces))
    signs = orders[:, 2] * np.where(np.isin(orders[:, 1], turned), -1.0, 1.0)
    rows = find_pairs(np.sort(orders[:, :2]), np.sort(faces))
    return np.where(rows >= 0, signs[rows], 0.0)
