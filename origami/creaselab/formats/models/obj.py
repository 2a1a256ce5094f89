"""Wavefront OBJ of a folded sheet."""

from __future__ import annotations

import numpy as np

from creaselab.formats.output_text import obj_comment, rows
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

# The `#e` types of Freeform Origami and Origami Simulator. They have none for a free hinge.
EDGE_TYPES = {"B": 0, "F": 1, "U": 1, "V": 2, "M": 3}


def encode_obj(mesh: Triangulation, positions: Floats, title: str) -> bytes:
    """`v` and the flat sheet's `vt` in metres, and `#e i j type target-degrees 0` for each crease."""
    types = np.select([mesh.assignments == letter for letter in EDGE_TYPES], list(EDGE_TYPES.values()), -1)
    marks = np.column_stack([mesh.edges + 1, types, np.degrees(mesh.angles) + 0.0])[types >= 0]
    name = obj_comment(title)
    parts = [
        f"# Title: {name}\n" if name else "",
        "# Folded by creaselab. Lengths are in metres, and vt is the place on the flat sheet.\n",
        rows("v %r %r %r\n", positions),
        rows("vt %r %r\n", mesh.points),
        rows("f %d/%d %d/%d %d/%d\n", np.repeat(mesh.triangles + 1, 2, axis=1)),
        rows("#e %d %d %d %.12g 0\n", marks),
    ]
    return "".join(parts).encode()
