"""What FOLD's reader and writers share, and the crease pattern as a FOLD file."""

from __future__ import annotations

import base64
import itertools
import json
import math
from dataclasses import asdict
from typing import Any

import numpy as np

from creaselab.design import METRES_PER_UNIT, Design
from creaselab.formats.fold_extras import carry_keys, element_of, same_numbering
from creaselab.formats.versions import DESIGN
from creaselab.sequence.step import Step
from creaselab_lattice.skin.rig import Rig
from creaselab_mesh.arrays import Floats
from creaselab_mesh.pattern import Pattern

Json = dict[str, Any]

FORMAT_VERSION, VERSION_KEY = DESIGN.version, DESIGN.key
MATERIAL_KEY, SHEET_SIZE_KEY = "creaselab:material", "creaselab:sheetSize"
GUIDES_KEY, PINS_KEY, RIGID_KEY = "creaselab:guides", "creaselab:pins", "creaselab:rigid"
TRACING_KEY = "creaselab:tracing"
SCENE_KEY, RIG_KEY, STEPS_KEY = "creaselab:scene", "creaselab:rig", "creaselab:steps"
APPEARANCE_KEY, SYMMETRY_KEY = "creaselab:appearance", "creaselab:symmetry"
FOREIGN_FRAMES_KEY = "creaselab:foreignFrames"
"""Set if the later frames came from another program, and are no result of folding the first."""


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
        **({PINS_KEY: list(map(asdict, design.pins))} if design.pins else {}),
        **({RIGID_KEY: design.rigid} if design.rigid else {}),
        **_scene_keys(design),
        **_setting_keys(design),
        **({RIG_KEY: _rig_keys(design.rig)} if design.rig.bones else {}),
        **({STEPS_KEY: list(map(_step_keys, design.steps))} if design.steps else {}),
    }


def unit_of(design: Design) -> str:
    scale = design.sheet_size / design.pattern.size
    return next((unit for unit, size in METRES_PER_UNIT.items() if math.isclose(size, scale)), "unit")


def degrees_of(angles: Floats) -> list[float]:
    """Rounding gives back the 60 that radians turned into 59.99999999999999."""
    degrees: list[float] = (np.degrees(angles).round(12) + 0.0).tolist()
    return degrees


def encode_fold(design: Design) -> tuple[bytes, list[str]]:
    """The pattern as the key frame, with one key on each line, and a warning for each extra that is lost."""
    pattern = design.pattern
    extras, warnings = _extra_keys(design)
    special = (word for letter, word in (("C", "cuts"), ("J", "joins")) if letter in pattern.assignments)
    document = {
        **file_keys(design),
        "file_classes": extras.pop("file_classes", ["singleModel"]),
        "frame_classes": ["creasePattern", *extras.pop("frame_classes", [])],
        "frame_attributes": ["2D", *special, *extras.pop("frame_attributes", [])],
        "frame_unit": unit_of(design),
        **_mesh_keys(pattern),
        **extras,
        **_tracing_keys(design),
    }
    lines = (
        f"  {json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in document.items()
    )
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode(), warnings


def _rig_keys(rig: Rig) -> Json:
    return {"bones": list(map(asdict, rig.bones)), "restAngle": rig.rest_angle}


def _step_keys(step: Step) -> Json:
    """What does not apply to the step's kind is left out."""
    return {
        key: value for key, value in asdict(step).items() if (not step.moves if key == "angle" else value)
    }


def _scene_keys(design: Design) -> Json:
    if design.scene is None:
        return {}
    from creaselab.scenes.files import as_data

    return {SCENE_KEY: as_data(design.scene)}


def _setting_keys(design: Design) -> Json:
    appearance = {
        name.replace("_texture", "Texture"): base64.b64encode(value).decode()
        if isinstance(value, bytes)
        else value
        for name, value in vars(design._appearance).items()
        if value
    }
    keys: Json = {APPEARANCE_KEY: appearance} if appearance else {}
    if symmetry := design._symmetry:
        mirror = {} if symmetry.mirror is None else {"mirror": round(math.degrees(symmetry.mirror), 12)}
        keys[SYMMETRY_KEY] = {"centre": symmetry.centre, "order": symmetry.order, **mirror}
    return keys


def _tracing_keys(design: Design) -> Json:
    if (tracing := design._tracing) is None:
        return {}
    placing = {"corners": tracing.corners.ravel().tolist(), "opacity": tracing.opacity}
    return {TRACING_KEY: {**placing, "image": base64.b64encode(tracing.image).decode()}}


def _mesh_keys(pattern: Pattern) -> Json:
    loops, starts = pattern.face_vertices.tolist(), pattern.face_starts.tolist()
    return {
        "vertices_coords": pattern.vertices.tolist(),
        "edges_vertices": pattern.edges.tolist(),
        "edges_assignment": pattern.assignments.tolist(),
        "edges_foldAngle": degrees_of(pattern.angles),
        "faces_vertices": [loops[start:stop] for start, stop in itertools.pairwise(starts)],
    }


def _extra_keys(design: Design) -> tuple[Json, list[str]]:
    if not (extras := design._extras):
        return {}, []
    keys, lost = carry_keys(extras, design.pattern)
    frames = [dict(frame) for frame in extras.frames]
    heirs = [frame for frame in frames if frame.get("frame_parent") == 0 and frame.get("frame_inherit")]
    if heirs and not same_numbering(extras.pattern, design.pattern):
        # The pattern was edited, so what they inherited becomes a frame of its own.
        for frame in heirs:
            frame["frame_parent"] = len(frames) + 1
        frames.append(_mesh_keys(extras.pattern) | {k: v for k, v in extras.keys.items() if element_of(k)})
    if frames:
        keys |= {FOREIGN_FRAMES_KEY: True, "file_frames": frames}
    return keys, [f"The FOLD key {key!r} no longer fits the pattern, and is left out." for key in lost]
