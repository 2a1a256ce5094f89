"""Meshes in space: surfaces, and the tetrahedra of finite-element programs. meshio reads all but OBJ."""

from __future__ import annotations

import contextlib
import io
import math
import re
import tempfile
import warnings
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from creaselab.formats.atomic import writing
from creaselab.formats.patterns import read_bytes
from creaselab.formats.readers.limits import MAX_MESH_ELEMENTS, check_count
from creaselab.formats.readers.obj import obj_surface
from creaselab.formats.readers.text import decode_text, with_plain_line_ends
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.tolerance import LARGEST_COORDINATE

MESHIO_FORMATS = MappingProxyType(
    {".stl": "stl", ".ply": "ply", ".msh": "gmsh", ".mesh": "medit", ".vtk": "vtk", ".vtu": "vtu"}
)
CORNERS = MappingProxyType({"triangle": 3, "quad": 4, "tetra": 4})
SOLID_CELLS = ("hexahedron", "wedge", "pyramid", "polyhedron")
# Each group is a count, or the sides of a grid. In Gmsh's files, a count or a point's number begins a line.
_DECLARED = MappingProxyType(
    {
        ".stl": rb"(?!)",
        ".ply": rb"\belement \w++ (\d++)",
        ".msh": rb"(?m)^(\d{8,}+)(?: \S++ \S++ \S++)?$",
        ".mesh": rb"(?:Vertices|Edges|Triangles|Quadrilaterals|hedra)\s++(\d++)",
        ".vtk": rb"(?i)\b(?:DIMENSIONS|POINTS|CELL_TYPES) ((?:\d++[ \t]*+){1,3})",
        ".vtu": rb"NumberOf(?:Points|Cells)=.\s*+(\d++)",
    }
)
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1f]")


class Mesh(NamedTuple):
    points: Floats
    """(N, 3) in the file's own unit."""
    triangles: Ints
    """(S, 3)"""
    tetrahedra: Ints
    """(T, 4)"""


def read_mesh(path: Path) -> Mesh:
    suffix = path.suffix.lower()
    try:
        if suffix != ".obj" and suffix not in MESHIO_FORMATS:
            raise InputError(f"a mesh must be one of .obj, {', '.join(MESHIO_FORMATS)}")
        data = read_bytes(path)
        mesh = (
            Mesh(*obj_surface(data), np.empty((0, 4), int)) if suffix == ".obj" else by_meshio(data, suffix)
        )
        check(mesh)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return mesh


def by_meshio(data: bytes, suffix: str) -> Mesh:
    text = decode_text(data)
    if not _BINARY.search(text):
        data = re.sub(r"[ \t]+\n", "\n", with_plain_line_ends(text).strip() + "\n").encode()
    check_declared(data, suffix)
    read = import_module(f"meshio.{MESHIO_FORMATS[suffix]}").read
    with (
        writing(Path("a temporary copy")),
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(action="ignore"),
    ):
        copy = Path(folder, "mesh" + suffix)
        copy.write_bytes(data)
        try:
            with contextlib.redirect_stderr(io.StringIO()):
                found = read(str(copy))
        except Exception as error:  # meshio reports damage by whatever fails first.
            cause = f" ({str(error)[:100]})" if str(error) else ""
            raise InputError(f"this {suffix} file is damaged or cut short{cause}") from None
    points = np.asarray(found.points, float)
    if points.ndim != 2 or points.shape[1] not in (2, 3):
        raise InputError("there are no points")
    triangles, tetrahedra = [np.empty((0, 3), int)], [np.empty((0, 4), int)]
    for block in found.cells:
        # Cells of a higher order list their corners first.
        kind, cells = block.type.rstrip("0123456789"), block.data
        if kind in SOLID_CELLS:
            raise InputError(f"there are {kind} cells; mesh the solid with tetrahedra alone")
        if cells.ndim != 2 or cells.shape[1] < CORNERS.get(kind, 0):
            raise InputError(f"the list of {kind} cells is cut short")
        if kind == "tetra":
            tetrahedra.append(cells[:, :4])
        elif kind in ("triangle", "quad", "polygon"):
            sides = CORNERS.get(kind, cells.shape[1])
            triangles += [cells[:, [0, n, n + 1]] for n in range(1, sides - 1)]
    points = np.pad(points, ((0, 0), (0, 3 - points.shape[1])))
    return Mesh(points, np.concatenate(triangles).astype(int), np.concatenate(tetrahedra).astype(int))


def check_declared(data: bytes, suffix: str) -> None:
    """meshio makes room for whatever a file announces."""
    if suffix == ".ply" and not re.search(rb"(?m)^[ \t]*+end_header[ \t]*+\r?$", data):
        raise InputError("the PLY header has no end")  # meshio would wait for it for ever.
    counts = [math.prod(map(float, found.split())) for found in re.findall(_DECLARED[suffix], data)]
    check_count(max(counts, default=0), MAX_MESH_ELEMENTS, "points or cells, by the file's own numbers")


def check(mesh: Mesh) -> None:
    if not len(mesh.triangles) and not len(mesh.tetrahedra):
        raise InputError("there are no faces and no tetrahedra")
    for point in np.flatnonzero(~(np.abs(mesh.points) <= LARGEST_COORDINATE).all(axis=1)):
        raise InputError(f"point {point + 1} is not three numbers within {LARGEST_COORDINATE:g} of zero")
    for what, cells in (("triangle", mesh.triangles), ("tetrahedron", mesh.tetrahedra)):
        for cell in np.flatnonzero(((cells < 0) | (cells >= len(mesh.points))).any(axis=1)):
            raise InputError(f"{what} {cell + 1} names a point that is not among the {len(mesh.points):,}")
