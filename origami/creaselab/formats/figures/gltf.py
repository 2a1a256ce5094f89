"""The source's glTF, with the springs' work added as a corrective morph target for each frame.

The skeleton, materials, textures and other animations stay. A target is applied before skinning, so it holds
the correction taken back through each vertex's blended matrix.
"""

from __future__ import annotations

import copy
import json
from collections.abc import Sequence

import numpy as np

from creaselab.formats.models.gltf import GltfBuffer, Json
from creaselab.formats.readers.gltf.asset import Asset
from creaselab.formats.readers.gltf.figure import Figure, Part
from creaselab.formats.readers.gltf.nodes import Animation
from creaselab_lattice.skin.skin import applied
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

IMAGE_TYPES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"RIFF": "webp", b"\xabKTX": "ktx2"}
NEGLIGIBLE = 1e-6
"""Of the model's size. A mesh that the springs move by less gets no targets."""
FLATTEST = 1e-5
"""A blended matrix that shrinks a direction by more has lost it."""
LARGEST_MISS = 1e-3
"""Of the model's size."""


def corrected_asset(
    figure: Figure, animation: Animation | None, times: Floats, shapes: Sequence[Floats]
) -> tuple[Json, bytearray]:
    """The JSON and the one buffer of a file that needs no other."""
    document, buffer = self_contained(figure.asset)
    corrections = np.array(
        [_correction(figure, animation, *frame) for frame in zip(times.tolist(), shapes, strict=True)]
    )
    meshes = copy.deepcopy(document["meshes"])
    for node in dict.fromkeys(part.node for part in figure.parts):
        parts = [part for part in figure.parts if part.node == node]
        own = [corrections[:, part.vertices] for part in parts]
        if max(abs(each).max() for each in own) > NEGLIGIBLE * figure.skin.size:
            _add_targets(_own_mesh(document, meshes, node), buffer, own, parts[0], times)
            if animation:
                _drive_targets(document, buffer, figure, animation, parts[0], times)
            else:
                document["meshes"][document["nodes"][node]["mesh"]]["weights"][-1] = 1
    return document, buffer.data


def self_contained(asset: Asset) -> tuple[Json, GltfBuffer]:
    try:
        document, buffer = json.loads(json.dumps(asset.root.keys, allow_nan=False)), GltfBuffer()
    except ValueError:
        raise InputError("the JSON holds NaN or Infinity, which no glTF file may") from None
    document["asset"] = {**asset.root.child("asset").keys, "version": "2.0", "generator": "creaselab"}
    for view in asset.views:
        number = buffer.add_bytes(bytes(asset.view_bytes(view)))
        buffer.views[number] = view.keys | buffer.views[number]
    for image, keys in zip(asset.root.children("images"), document.get("images") or [], strict=True):
        if image.has("uri"):
            data = asset.linked(image)
            kind = next((kind for opening, kind in IMAGE_TYPES.items() if data.startswith(opening)), None)
            if kind is None:
                raise image.fault(f"it is none of {', '.join(IMAGE_TYPES.values()).upper()}", "uri")
            del keys["uri"]
            keys |= {"bufferView": buffer.add_bytes(data), "mimeType": f"image/{kind}"}
    buffer.accessors, document["bufferViews"] = document["accessors"], buffer.views
    return document, buffer


def _correction(figure: Figure, animation: Animation | None, time: float, shape: Floats) -> Floats:
    skin, pose = figure.skin, figure.pose_at(animation, time)
    blended = skin.blended(pose.transforms)
    linear, moves = (
        blended[:, :, :3],
        shape - applied(blended, skin.points if pose.points is None else pose.points),
    )
    sizes = np.linalg.norm(linear, axis=(1, 2))
    flat = abs(np.linalg.det(linear)) <= FLATTEST * sizes**3
    back = np.empty_like(moves)
    back[~flat] = np.linalg.solve(linear[~flat], moves[~flat, :, None])[..., 0]
    back[flat] = (np.linalg.pinv(linear[flat], FLATTEST) @ moves[flat, :, None])[..., 0]
    misses = np.linalg.norm((linear @ back[..., None])[..., 0] - moves, axis=1)
    for vertex in np.flatnonzero(misses > LARGEST_MISS * np.linalg.norm(np.ptp(shape, axis=0))):
        raise InputError(
            f"at {time:g} s, two bones of vertex {vertex} are exactly half a turn apart, and no morph target "
            "can mend what skinning then flattens; turn the joint a degree less, or write OBJ or GIF"
        )
    return back.astype(np.float32)


def _own_mesh(document: Json, originals: list[Json], node: int) -> Json:
    """The node's mesh, copied if another node uses it too. The node's weights become the mesh's."""
    keys = document["nodes"][node]
    if sum(other.get("mesh") == keys["mesh"] for other in document["nodes"]) > 1:
        document["meshes"].append(copy.deepcopy(originals[int(keys["mesh"])]))
        keys["mesh"] = len(document["meshes"]) - 1
    keys["mesh"] = int(keys["mesh"])
    keys.pop("weights", None)
    mesh: Json = document["meshes"][keys["mesh"]]
    return mesh


def _add_targets(
    mesh: Json, buffer: GltfBuffer, corrections: list[Floats], first: Part, times: Floats
) -> None:
    for primitive, own in zip(mesh["primitives"], corrections, strict=True):
        added = [{"POSITION": buffer.add_array(frame)} for frame in own]
        primitive["targets"] = (primitive.get("targets") or []) + added
    mesh["weights"] = first.target_weights.tolist() + [0] * len(times)
    if isinstance(extras := mesh.setdefault("extras", {}), dict):
        names = extras.get("targetNames")
        if not isinstance(names, list) or len(names) != len(first.targets):
            names = [f"target {number}" for number in range(len(first.targets))]
        extras["targetNames"] = names + [f"springs at {time:.6g} s" for time in times.tolist()]


def _drive_targets(
    document: Json, buffer: GltfBuffer, figure: Figure, played: Animation, part: Part, times: Floats
) -> None:
    """The played animation blends from frame to frame, and the others leave the new targets at zero."""
    for animation, keys in zip(figure.animations, document["animations"], strict=True):
        own = [
            channel
            for channel in animation.channels
            if (channel.node, channel.path) == (part.node, "weights")
        ]
        if animation is played:
            # The mesh's own targets keep their keys, and a step its suddenness.
            keyed = np.concatenate([times, *(channel.times for channel in own)]).astype(np.float32)
            steps = [
                np.nextafter(each.times[1:].astype(np.float32), 0)
                for each in own
                if each.interpolation == "STEP"
            ]
            moments, interpolation = np.unique(np.concatenate([keyed, *steps])).astype(float), "LINEAR"
            blends = np.column_stack([np.interp(moments, times, hat) for hat in np.eye(len(times))])
            values = np.hstack([[part.weights_at(played, time) for time in moments.tolist()], blends])
        elif own:
            moments, interpolation = own[0].times, own[0].interpolation
            values = np.pad(own[0].values, ((0, 0), (0, 0), (0, len(times))))
        else:
            continue
        target = {"node": part.node, "path": "weights"}
        kept = [
            each
            for each in keys.get("channels") or []
            if {k: (each.get("target") or {}).get(k) for k in target} != target
        ]
        keys["samplers"] = keys.get("samplers") or []
        keys["channels"] = [*kept, {"sampler": len(keys["samplers"]), "target": target}]
        inputs, outputs = buffer.add_array(moments, None), buffer.add_array(values.ravel(), None)
        keys["samplers"].append({"input": inputs, "output": outputs, "interpolation": interpolation})
