"""A flat-folded model as FOLD, SVG and PNG."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from creaselab.flat.model import FlatModel, Side
from creaselab.flat.pictures import encode_png, encode_svg
from creaselab.flat.reflection import folds, joins
from creaselab.formats.atomic import check_writable
from creaselab.formats.fold import degrees_of, file_keys, unit_of
from creaselab.render.view import View
from creaselab_mesh.arrays import Ints
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import best_of_groups, components, following_corners, loop_sides
from creaselab_mesh.pattern import Pattern, find_pairs

FlatWriter = Callable[[FlatModel, Side, View | None], bytes]


def report_of(model: FlatModel) -> dict[str, Any]:
    """For JSON, whose numbers can't be trusted with a large count."""
    conflict = asdict(model.conflict) if model.conflict else {}
    return {
        "foldable": model.foldable,
        "reason": conflict.get("message", "" if model.foldable else "The search reached its time limit."),
        "faces": model.design.pattern.face_count,
        "overlaps": model.overlaps,
        # Python refuses to print a very long integer, but not a Decimal.
        "state": None if model.state is None else str(Decimal(model.state)),
        "states": None if model.states is None else str(Decimal(model.states)),
        "conflict": conflict.get("faces", ()),
        "conflict_creases": conflict.get("creases", ()),
        "conflict_position": conflict.get("position"),
    }


def encode_fold(model: FlatModel) -> bytes:
    """The folded form is the key frame, so that viewers show the model. The pattern follows it."""
    pattern = (model.assigned() if model.foldable else model.design).pattern
    sources, corners, edges, parents = opened(pattern)
    letters = pattern.assignments[parents]
    letters = np.where(np.bincount(parents)[parents] > 1, "B", letters)
    folded = np.zeros((len(sources), 2))
    np.add.at(folded, corners, np.concatenate(model.polygons))
    half_turns = folds(pattern)[parents] * ((letters == "V").astype(int) - (letters == "M"))
    special = [word for letter, word in (("C", "cuts"), ("J", "joins")) if letter in letters]
    # The sign says whether the first face is on the side that the second's normal points to.
    signs = np.where(model.front_up[model.orders[:, 1]], 1, -1)
    document = {
        **file_keys(model.design),
        "creaselab:layers": report_of(model),
        "file_classes": ["singleModel"],
        "frame_classes": ["foldedForm"],
        "frame_attributes": ["2D", *special],
        "frame_unit": unit_of(model.design),
        "vertices_coords": (folded / np.bincount(corners)[:, None]).tolist(),
        "edges_vertices": edges.tolist(),
        "edges_assignment": letters.tolist(),
        "edges_foldAngle": degrees_of(math.pi * half_turns),
        "faces_vertices": [loop.tolist() for loop in np.split(corners, pattern.face_starts[1:-1])],
        "faceOrders": np.column_stack([model.orders, signs]).tolist(),
        "file_frames": [
            {
                "frame_parent": 0,
                "frame_inherit": True,
                "frame_classes": ["creasePattern"],
                "vertices_coords": pattern.vertices[sources].tolist(),
                "edges_foldAngle": degrees_of(pattern.angles[parents]),
                "faceOrders": [],
            }
        ],
    }
    return json.dumps(document, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def opened(pattern: Pattern) -> tuple[Ints, Ints, Ints, Ints]:
    """Gives the two sides of a cut vertices and edges of their own, after those of the pattern.

    Returns each vertex's source, each face corner's vertex, the edges, and each edge's source.
    """
    following = following_corners(pattern.face_starts)
    sides = loop_sides(pattern.face_starts, pattern.face_vertices)
    left, right = find_pairs(sides, pattern.edges), find_pairs(sides, pattern.edges[:, ::-1])
    # Each edge's first and second corner, in the face on each side.
    on_left, on_right = np.column_stack([left, following[left]]), np.column_stack([following[right], right])
    links = np.column_stack([on_left[joins(pattern)].ravel(), on_right[joins(pattern)].ravel()])
    fans, corner_fans = np.unique(components(len(sides), links), return_inverse=True)
    numbers, sources = pattern.face_vertices[fans].astype(np.intp), np.arange(len(pattern.vertices))
    extra = np.setdiff1d(np.arange(len(fans)), best_of_groups(numbers))
    sources = np.append(sources, numbers[extra])
    numbers[extra] = len(pattern.vertices) + np.arange(len(extra))
    corners = numbers[corner_fans]
    edges = corners[np.where(left[:, None] >= 0, on_left, on_right)]
    split = np.flatnonzero((right >= 0) & (corners[on_right] != edges).any(axis=1))
    return sources, corners, np.vstack([edges, corners[on_right[split]]]), np.r_[: len(edges), split]


FLAT_WRITERS: MappingProxyType[str, FlatWriter] = MappingProxyType(
    {".fold": lambda model, _side, _view: encode_fold(model), ".svg": encode_svg, ".png": encode_png}
)


def flat_writer_for(path: Path) -> FlatWriter:
    """Refuses a path that can't be written, so that a command can ask before it starts work."""
    check_writable(path)
    if path.suffix.lower() not in FLAT_WRITERS:
        cause = f"a flat model can't be saved as {path.suffix}" if path.suffix else "the name has no suffix"
        raise InputError(f"{path}: {cause}; use {', '.join(FLAT_WRITERS)}")
    return FLAT_WRITERS[path.suffix.lower()]
