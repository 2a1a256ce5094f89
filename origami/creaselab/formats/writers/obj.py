"""A crease pattern as Wavefront OBJ, with the crease marks of Freeform Origami and Origami Simulator."""

from __future__ import annotations

import numpy as np

from creaselab.design import Design
from creaselab.formats.models.obj import EDGE_TYPES
from creaselab.formats.output_text import obj_comment, rows
from creaselab.formats.writers.output import LEFT_OUT, Capacity, Output, in_millimetres

_TYPES = {**EDGE_TYPES, "C": EDGE_TYPES["B"]}
_CAPACITY = Capacity(
    name="OBJ",
    lacks={"C": "written as border", "U": "written as flat", "J": LEFT_OUT},
    angles=True,
    size=True,
    title=obj_comment,
    author=obj_comment,
)


def write_obj(design: Design) -> Output:
    """The faces in the xy plane, and `#e i j type degrees 0` for each crease."""
    pattern = design.pattern
    types = np.select([pattern.assignments == letter for letter in _TYPES], list(_TYPES.values()), -1)
    marks = np.column_stack([pattern.edges + 1, types, np.degrees(pattern.angles) + 0.0])[types >= 0]
    credits = {"Title": obj_comment(design.title), "Author": obj_comment(design.author)}
    parts = [
        *(f"# {name}: {text}\n" for name, text in credits.items() if text),
        "# A crease pattern by creaselab. Lengths are in metres.\n",
        rows("v %r %r 0.0\n", in_millimetres(design, pattern.vertices) / 1000),
        *(f"f {' '.join(map(str, (face + 1).tolist()))}\n" for face in pattern.faces),
        rows("#e %d %d %d %.12g 0\n", marks),
    ]
    return Output("".join(parts).encode(), _CAPACITY.losses(design))
