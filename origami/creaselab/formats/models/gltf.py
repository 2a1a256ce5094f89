"""glTF 2.0 of a folded sheet: in metres, with +Y up, and animated if there are several states."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from creaselab.formats.gltf import INDICES, GltfBuffer, Json, glb_of, gltf_of
from creaselab.formats.models.folded import Folded
from creaselab.formats.output_text import encodable
from creaselab.render.fans import Fans, split_at_creases
from creaselab.render.paper import paper_images
from creaselab.render.storyboard import spans_of, times_within
from creaselab.render.textures import texture_coordinates
from creaselab.render.view import View
from creaselab_mesh.arrays import Floats, Ints

if TYPE_CHECKING:
    from PIL.Image import Image


Y_UP = np.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)])
"""A quarter turn about x, for row vectors: the flat sheet lies on the ground, front up."""
FIRST_PAUSE, FOLDING, LAST_PAUSE = 0.5, 3.0, 1.5
"""Seconds."""
KEY_GAP = 1e-3
"""Seconds that keep the times of two like frames apart."""
ROUGHNESS = 0.9
JPEG_QUALITY = 92
_SAMPLER = {"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}  # Smooth, and clamped.


def encode_glb(folded: Folded, view: View) -> bytes:
    return glb_of(*_build(folded, view))


def encode_gltf(folded: Folded, view: View) -> bytes:
    return gltf_of(*_build(folded, view))


def _build(folded: Folded, view: View) -> tuple[Json, bytearray]:
    """The mesh at rest is the last state, so that a viewer that plays nothing shows the finished model."""
    buffer, design = GltfBuffer(), folded.design
    name = encodable(design.title) or "Paper"
    mesh: Json = {
        "name": name,
        "primitives": _faceted_sides(buffer, folded)
        if folded.is_stepped
        else _sides(buffer, folded, split_at_creases(folded.mesh, folded.states)),
    }
    credit = {"copyright": encodable(design.author)} if design.author else {}
    document = {
        "asset": {"version": "2.0", "generator": "creaselab", **credit},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": name, "mesh": 0}],
        "meshes": [mesh],
        **_materials(buffer, paper_images(folded.mesh, view)),
    }
    if len(folded.states) > 1:
        mesh["weights"] = [0] * (len(folded.states) - 1)
        names = [f"Frame {n}" if folded.is_stepped else f"{at:.4g}%" for n, at in enumerate(folded.percents)]
        mesh["extras"] = {"targetNames": names[:-1]}
        document["animations"] = [(_steps if folded.is_stepped else _fold)(buffer, folded)]
    return {**document, "bufferViews": buffer.views, "accessors": buffer.accessors}, buffer.data


def _sides(buffer: GltfBuffer, folded: Folded, fans: Fans) -> list[Json]:
    """A one-sided primitive for the front and one for the back. Each earlier state is a morph target."""

    def shape(state: Floats) -> Floats:
        turned: Floats = np.stack([state[fans.vertices], fans.normals(state)]) @ Y_UP
        return turned

    def attributes(positions: Floats, normals: Floats) -> list[Json]:
        shared = buffer.add_array(positions)
        return [{"POSITION": shared, "NORMAL": buffer.add_array(sign * normals)} for sign in (1, -1)]

    last = shape(folded.states[-1])
    resting = attributes(*last)
    targets = [attributes(*(shape(state) - last)) for state in folded.states[:-1]]
    return _primitives(
        buffer, texture_coordinates(folded.mesh.points)[fans.vertices], fans.triangles, resting, targets
    )


def _faceted_sides(buffer: GltfBuffer, folded: Folded) -> list[Json]:
    """For hundreds of states. Without normals, viewers shade each triangle flat, and no vertex is doubled."""
    *earlier, last = (state @ Y_UP for state in folded.states)
    resting, *targets = (
        [{"POSITION": buffer.add_array(values)}] * 2
        for values in (last, *(state - last for state in earlier))
    )
    return _primitives(
        buffer, texture_coordinates(folded.mesh.points), folded.mesh.triangles, resting, targets
    )


def _primitives(
    buffer: GltfBuffer, front: Floats, fronts: Ints, resting: list[Json], targets: list[list[Json]]
) -> list[Json]:
    sides = [(fronts, front), (fronts[:, ::-1], front * (-1, 1) + (1, 0))]
    return [
        {
            "attributes": {**resting[side], "TEXCOORD_0": buffer.add_array(places)},
            "indices": buffer.add_array(triangles.ravel(), INDICES),
            "material": side,
            **({"targets": [target[side] for target in targets]} if targets else {}),
        }
        for side, (triangles, places) in enumerate(sides)
    ]


def _materials(buffer: GltfBuffer, images: Sequence[Image]) -> Json:
    matte = {"metallicFactor": 0, "roughnessFactor": ROUGHNESS}
    return {
        "materials": [
            {"name": name, "pbrMetallicRoughness": {"baseColorTexture": {"index": side}, **matte}}
            for side, name in enumerate(("Front", "Back"))
        ],
        "textures": [{"sampler": 0, "source": side} for side in range(len(images))],
        "samplers": [_SAMPLER],
        "images": [_image(buffer, image) for image in images],
    }


def _image(buffer: GltfBuffer, image: Image) -> Json:
    """A photograph stays a JPEG, or it would grow tenfold."""
    output, kind = io.BytesIO(), "jpeg" if image.format in ("JPEG", "MPO") else "png"
    image.save(output, kind, quality=JPEG_QUALITY)
    return {"bufferView": buffer.add_bytes(output.getvalue()), "mimeType": f"image/{kind}"}


def _fold(buffer: GltfBuffer, folded: Folded) -> Json:
    """Pauses at both ends."""
    states = len(folded.states)
    times = [0, *(FIRST_PAUSE + np.linspace(0, FOLDING, states)), FIRST_PAUSE + FOLDING + LAST_PAUSE]
    return _animation(buffer, "Fold", [0, *range(states), states - 1], np.array(times))


def _steps(buffer: GltfBuffer, folded: Folded) -> Json:
    """Pauses before each step. Its `extras` say when each begins and ends."""
    frames, times, steps = [0], [0.0], []
    for (first, last), step in zip(
        spans_of(folded.step_ends, len(folded.states)), folded.design.steps, strict=False
    ):
        seconds = times_within(folded.states[first : last + 1]) / 1000
        seconds += times[-1] + FIRST_PAUSE + KEY_GAP * np.arange(len(seconds))
        frames += range(first, last + 1)
        times += seconds.tolist()
        steps.append({"caption": encodable(step.caption), "start": seconds[0], "end": seconds[-1]})
    animation = _animation(buffer, "Steps", [*frames, frames[-1]], np.append(times, times[-1] + LAST_PAUSE))
    return {**animation, "extras": {"steps": steps}}


def _animation(buffer: GltfBuffer, name: str, frames: list[int], times: Floats) -> Json:
    """Blends from each frame to the next."""
    weights = np.equal.outer(frames, np.arange(frames[-1]))
    sampler = {"input": buffer.add_array(times, None), "output": buffer.add_array(weights.ravel(), None)}
    return {
        "name": name,
        "samplers": [{**sampler, "interpolation": "LINEAR"}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}],
    }
