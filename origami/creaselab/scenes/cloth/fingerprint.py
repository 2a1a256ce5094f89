"""Tells whether two scenes of cloth give the same frames.

Saved caches hold these digests, so a later release must give the same ones. Hence neither creaselab's
version counts, nor a key that has its default, nor how a design is saved.
"""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from creaselab.design import Design
from creaselab.formats.patterns import read_bytes
from creaselab.scenes.files import as_data
from creaselab.scenes.schema import Motion, Scene


def frame_seconds(motion: Motion) -> float:
    """Rounded, so that a longer run at the same rate has the very same times."""
    return float(f"{motion.duration / motion.frames:.12g}")


def fingerprint(scene: Scene) -> str:
    """Of all that decides a frame: files count by their contents, and the title and the length not at all."""
    assert scene.motion
    one_frame = replace(scene.motion, frames=1, duration=frame_seconds(scene.motion))
    return digest(scene_data(replace(scene, motion=one_frame)))


def scene_data(scene: Scene) -> dict[str, Any]:
    data: dict[str, Any] = as_data(replace(scene, title="")._mapped(named_by_contents))
    del data["version"]
    return data


def named_by_contents(value: Any) -> Any:
    if isinstance(value, Path):
        return Path(hashlib.sha256(read_bytes(value)).hexdigest() + value.suffix)
    return Path(digest(design_data(value))) if isinstance(value, Design) else value


def design_data(design: Design) -> list[Any]:
    pattern, material = design.pattern, design.material
    arrays = pattern.vertices, pattern.edges, pattern.assignments, pattern.angles
    defaults = {each.name: each.default for each in fields(material)}
    constants = {name: value for name, value in asdict(material).items() if value != defaults[name]}
    pins = [(pin.point, pin.position) for pin in design.pins]
    scene = design.scene and scene_data(design.scene)
    return [*(each.tolist() for each in arrays), constants, design.sheet_size, pins, design.rigid, scene]


def digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
