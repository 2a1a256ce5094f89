"""A soft solid from a mesh file: its own tetrahedra, or a closed surface that is then filled."""

from __future__ import annotations

from pathlib import Path

from creaselab.formats.readers.meshes import read_mesh
from creaselab_lattice.filling import filled
from creaselab_lattice.solids import Solid
from creaselab_mesh.errors import InputError


def read_solid(path: Path, spacing: float | None = None) -> Solid:
    """The result and `spacing`, the size of the cells that fill a surface, are in the file's own unit."""
    mesh = read_mesh(path)
    try:
        if len(mesh.tetrahedra):
            return Solid.of(mesh.points, mesh.tetrahedra)
        return filled(mesh.points, mesh.triangles, spacing)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
