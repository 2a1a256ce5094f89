"""glTF 2.0 of a folded sheet: in metres, with +Y up, and animated if there are several states."""

from __future__ import annotations

import base64
import io
import json
import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from creaselab.formats.models.folded import Folded
from creaselab.formats.output_text import encodable
from creaselab.render.fans import Fans, split_at_creases
from creaselab.render.paper import paper_images
from creaselab.render.storyboard import spans_of, times_within
from creaselab.render.textures import texture_coordinates
from creaselab.render.view import View
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

Json = dict[str, Any]

Y_UP = np.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)])
"""A quarter turn about x, for row vectors: the flat sheet lies on the ground, front up."""
FIRST_PAUSE, FOLDING, LAST_PAUSE = 0.5, 3.0, 1.5
"""Seconds."""
KEY_GAP = 1e-3
"""Seconds that keep the times of two like frames apart."""
ROUGHNESS = 0.9
JPEG_QUALITY = 92
LARGEST_GLB = 2**32 - 1

# The specification's numbers.
_COMPONENT_TYPES = {"float32": 5126, "uint32": 5125}
_VERTICES, INDICES = 34962, 34963
_SAMPLER = {"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}  # Smooth, and clamped.


def encode_glb(folded: Folded, view: View) -> bytes:
    return glb_of(*_build(folded, view))


def encode_gltf(folded: Folded, view: View) -> bytes:
    return gltf_of(*_build(folded, view))


def glb_of(document: Json, data: bytearray) -> bytes:
    text = _dumped({**document, "buffers": [{"byteLength": len(data)}]})
    text += b" " * (-len(text) % 4)
    length = 28 + len(text) + len(data)
    if length > LARGEST_GLB:
        raise InputError("a .glb file holds 4 GB at most; keep fewer frames")
    header = struct.pack("<4sIII4s", b"glTF", 2, length, len(text), b"JSON")
    return b"".join([header, text, struct.pack("<I4s", len(data), b"BIN"), data])


def gltf_of(document: Json, data: bytearray) -> bytes:
    """One file, with its data inside."""
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    return _dumped({**document, "buffers": [{"byteLength": len(data), "uri": uri}]}) + b"\n"


def _dumped(document: Json) -> bytes:
    return json.dumps(document, separators=(",", ":"), allow_nan=False).encode()


class GltfBuffer:
    """The binary data, with the lists that describe it."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.views: list[Json] = []
        self.accessors: list[Json] = []

    def add_bytes(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.views.append(view if target is None else {**view, "target": target})
        self.data += data + bytes(-len(data) % 4)
        return len(self.views) - 1

    def add_array(self, values: NDArray[Any], target: int | None = _VERTICES) -> int:
        """Returns the accessor of (n,) scalars or (n, k) vectors."""
        table = values.astype("<u4" if target == INDICES else "<f4").reshape(len(values), -1)
        self.accessors.append(
            {
                "bufferView": self.add_bytes(table.tobytes(), target),
                "componentType": _COMPONENT_TYPES[table.dtype.name],
                "count": len(table),
                "type": "SCALAR" if values.ndim == 1 else f"VEC{table.shape[1]}",
                "min": table.min(axis=0).tolist(),
                "max": table.max(axis=0).tolist(),
            }
        )
        return len(self.accessors) - 1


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
