"""Wavefront OBJ of a posed mesh."""

from __future__ import annotations

import numpy as np

from creaselab.formats.output_text import obj_comment, rows
from creaselab.formats.readers.gltf.figure import Figure
from creaselab_mesh.arrays import Floats


def encode_figure_obj(figure: Figure, positions: Floats) -> bytes:
    """The file's own vertices in their order, with a `vt` for each if any has texture coordinates."""
    parts = [f"# {obj_comment(figure.path.name)}, posed by creaselab.\n", rows("v %r %r %r\n", positions)]
    corners = figure.skin.triangles + 1
    if not any(part.primitive.child("attributes").has("TEXCOORD_0") for part in figure.parts):
        return "".join([*parts, rows("f %d %d %d\n", corners)]).encode()
    places = np.concatenate([figure.texture_places(part) for part in figure.parts])
    parts += (
        rows("vt %.9g %.9g\n", places * (1, -1) + (0, 1)),
        rows("f %d/%d %d/%d %d/%d\n", corners.repeat(2, axis=1)),
    )
    return "".join(parts).encode()
