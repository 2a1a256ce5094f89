"""What FOLD's reader and writers share, and the crease pattern as a FOLD file."""

from __future__ import annotations

import itertools
import json
import math
from dataclasses import asdict
from typing import Any

import numpy as np

from creaselab.design import METRES_PER_UNIT, Design
from creaselab_mesh.arrays import Floats

Json = dict[str, Any]

FORMAT_VERSION = 1
VERSION_KEY, MATERIAL_KEY, SHEET_SIZE_KEY = "creaselab:version", "creaselab:material", "creaselab:sheetSize"
GUIDES_KEY = "creaselab:guides"


def file_keys(design: Design) -> Json:
    """The top-level keys of every FOLD file that holds this design, flat or folded."""
    credits = {"file_title": design.title, "file_author": design.author}
    return {
        "file_spec": 1.2,
        "file_creator": "creaselab",
        **{key: text for key, text in credits.items() if text},
        VERSION_KEY: FORMAT_VERSION,
        MATERIAL_KEY: asdict(design.material),
        SHEET_SIZE_KEY: design.sheet_size,
        **({GUIDES_KEY: design.guides.reshape(-1, 4).tolist()} if len(design.guides) else {}),
    }


def unit_of(design: Design) -> str:
    scale = design.sheet_size / design.pattern.size
    return next((unit for unit, size in METRES_PER_UNIT.items() if math.isclose(size, scale)), "unit")


def degrees_of(angles: Floats) -> list[float]:
    """Rounding gives back the 60 that radians turned into 59.99999999999999."""
    degrees: list[float] = (np.degrees(angles).round(12) + 0.0).tolist()
    return degrees


def write_fold(design: Design) -> bytes:
    """The pattern as the key frame, with one key on each line."""
    pattern = design.pattern
    loops, starts = pattern.face_vertices.tolist(), pattern.face_starts.tolist()
    document = {
        **file_keys(design),
        "file_classes": ["singleModel"],
        "frame_classes": ["creasePattern"],
        "frame_attributes": [
            "2D",
            *(word for letter, word in (("C", "cuts"), ("J", "joins")) if letter in pattern.assignments),
        ],
        "frame_unit": unit_of(design),
        "vertices_coords": pattern.vertices.tolist(),
        "edges_vertices": pattern.edges.tolist(),
        "edges_assignment": pattern.assignments.tolist(),
        "edges_foldAngle": degrees_of(pattern.angles),
        "faces_vertices": [loops[start:stop] for start, stop in itertools.pairwise(starts)],
    }
    lines = (
        f"  {json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in document.items()
    )
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()
