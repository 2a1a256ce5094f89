"""A folded model with thickness, as a closed surface for printing."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Real
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from creaselab.formats.gltf import INDICES, GltfBuffer, glb_of, gltf_of
from creaselab.formats.models.folded import Folded
from creaselab.formats.models.stl import stl_of
from creaselab.formats.output_text import encodable, obj_comment, rows
from creaselab.render.view import View, parse_colour
from creaselab_lattice.thickening import Closed, thickened, unit
from creaselab_mesh.errors import InputError

THINNEST, THICKEST = 1e-5, 0.2
"""Shares of the sheet's size. Float32 can't hold a thinner solid."""


def check_thickness(thickness: object, sheet_size: float) -> None:
    least, most = THINNEST * sheet_size, THICKEST * sheet_size
    if not isinstance(thickness, Real) or not least <= float(thickness) <= most:
        given = f"{1e3 * float(thickness):g} mm" if isinstance(thickness, Real) else repr(thickness)
        raise InputError(
            f"solid: the thickness must be from {1e3 * least:g} to {1e3 * most:g} mm here, not {given}"
        )


def solid_files(folded: Folded, thickness: float, paths: list[Path], view: View) -> dict[Path, bytes]:
    """The last state, for those of the paths whose format can hold a solid."""
    check_thickness(thickness, folded.design.sheet_size)
    chosen = solid_paths(paths)
    solid = thickened(folded.mesh, folded.states[-1], folded.angles_at(-1), thickness)
    return {path: SOLID_WRITERS[path.suffix.lower()](solid, folded.design.title, view) for path in chosen}


def solid_paths(paths: list[Path]) -> list[Path]:
    if chosen := [path for path in paths if path.suffix.lower() in SOLID_WRITERS]:
        return chosen
    raise InputError(f"solid: name a file that can hold one: {', '.join(SOLID_WRITERS)}")


def _stl(solid: Closed, title: str, _: View) -> bytes:
    a, b, c = solid.points[solid.triangles.T]
    return stl_of(solid.points[solid.triangles], unit(np.cross(b - a, c - a)), title)


def _obj(solid: Closed, title: str, _: View) -> bytes:
    name = obj_comment(title)
    parts = [
        f"# Title: {name}\n" if name else "",
        "# A solid, folded by creaselab. Lengths are in metres.\n",
        rows("v %r %r %r\n", solid.points),
        rows("f %d %d %d\n", solid.triangles + 1),
    ]
    return "".join(parts).encode()


def _document(solid: Closed, title: str, view: View) -> tuple[dict[str, Any], bytearray]:
    """One piece in one colour, without normals, since either would need vertices of their own."""
    from creaselab.formats.models.gltf import ROUGHNESS, Y_UP

    buffer, name = GltfBuffer(), encodable(title) or "Paper"
    primitive = {
        "attributes": {"POSITION": buffer.add_array(solid.points @ Y_UP)},
        "indices": buffer.add_array(solid.triangles.ravel(), INDICES),
        "material": 0,
    }
    shown = np.array(parse_colour(view.front)) / 255
    linear = np.where(shown < 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)  # From sRGB.
    finish = {"baseColorFactor": [*linear.tolist(), 1], "metallicFactor": 0, "roughnessFactor": ROUGHNESS}
    document = {
        "asset": {"version": "2.0", "generator": "creaselab"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": name, "mesh": 0}],
        "meshes": [{"name": name, "primitives": [primitive]}],
        "materials": [{"name": "Paper", "pbrMetallicRoughness": finish}],
        "bufferViews": buffer.views,
        "accessors": buffer.accessors,
    }
    return document, buffer.data


def _glb(solid: Closed, title: str, view: View) -> bytes:
    return glb_of(*_document(solid, title, view))


def _gltf(solid: Closed, title: str, view: View) -> bytes:
    return gltf_of(*_document(solid, title, view))


SOLID_WRITERS: MappingProxyType[str, Callable[[Closed, str, View], bytes]] = MappingProxyType(
    {".stl": _stl, ".obj": _obj, ".glb": _glb, ".gltf": _gltf}
)
