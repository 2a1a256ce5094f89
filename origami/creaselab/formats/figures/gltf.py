"""The source's glTF, with the springs' work added as a corrective morph target for each frame.

The skeleton, materials, textures and other animations stay. A target is applied before skinning, so it holds
the correction taken back through each vertex's blended matrix. Near half a turn that is all but flat, so
a mesh with such a joint is baked instead: it loses its skin, and its targets are the frames themselves.
"""

from __future__ import annotations

import copy
import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from creaselab.formats.gltf import GltfBuffer, Json
from creaselab.formats.readers.gltf.asset import Asset
from creaselab.formats.readers.gltf.figure import Figure, Part, has_influences, influence_sets
from creaselab.formats.readers.gltf.nodes import Animation
from creaselab_lattice.skin.quaternions import lengths_of, turned, unit
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

IMAGE_TYPES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"RIFF": "webp", b"\xabKTX": "ktx2"}
NEGLIGIBLE = 1e-6
"""Of the model's size. A mesh that the springs move by less gets no targets."""
VISIBLE = 1e-4
"""Of the pose's size."""
FLATTEST = 0.1
"""A blended matrix's determinant, over that of a rotation of its size."""


def corrected_asset(
    figure: Figure, animation: Animation | None, times: Floats, shapes: Sequence[Floats]
) -> tuple[Json, bytearray]:
    """The JSON and the one buffer of a file that needs no other."""
    document, buffer = self_contained(figure.asset)
    frames = zip(times.tolist(), shapes, strict=True)
    corrections = np.array([_correction(figure, animation, *frame).astype(np.float32) for frame in frames])
    meshes = copy.deepcopy(document["meshes"])
    for node in dict.fromkeys(part.node for part in figure.parts):
        parts = [part for part in figure.parts if part.node == node]
        targets = [{"POSITION": corrections[:, part.vertices]} for part in parts]
        largest = np.max([abs(each["POSITION"]).max() for each in targets])
        if largest <= NEGLIGIBLE * figure.skin.size:
            continue
        mesh, first = _own_mesh(document, meshes, node), parts[0]
        if np.isnan(largest):
            targets = [_baked(figure, part, animation, times, shapes) for part in parts]
            first = _unskin(document, buffer, mesh, first, targets)
        _add_targets(mesh, buffer, targets, first, times)
        if animation:
            _drive_targets(document, buffer, figure, animation, first, times)
        else:
            mesh["weights"][-1] = 1
    _mend_weights(document, buffer, figure)
    if played := [each for each in document.pop("animations", None) or [] if each.get("channels")]:
        document["animations"] = played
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


def _mend_weights(document: Json, buffer: GltfBuffer, figure: Figure) -> None:
    """The corrections are for weights that sum to 1, as they were made to on reading."""
    for node in {part.node for part in figure.parts if document["nodes"][part.node].get("skin") is not None}:
        primitives = document["meshes"][int(document["nodes"][node]["mesh"])]["primitives"]
        for primitive, part in zip(
            primitives, (each for each in figure.parts if each.node == node), strict=True
        ):
            if not has_influences(part.primitive):
                continue
            source = part.primitive.child("attributes")
            keys = [f"WEIGHTS_{number}" for number in range(influence_sets(source))]
            sets = np.array([figure.asset.floats(source, key, "VEC4") for key in keys])
            sums = sets.sum(axis=(0, 2))
            if abs(sums - 1).max() > NEGLIGIBLE:
                primitive["attributes"] |= dict(
                    zip(keys, map(buffer.add_array, sets / sums[:, None]), strict=True)
                )


def _correction(figure: Figure, animation: Animation | None, time: float, shape: Floats) -> Floats:
    """(N, 3), with NaN where skinning is too flat to carry it."""
    skin, pose = figure.skin, figure.pose_at(animation, time)
    linear, moves = skin.blended(pose.transforms[:, :, :3]), shape - skin.skinned(pose)
    flat = abs(np.linalg.det(linear)) <= FLATTEST * ((linear**2).sum(axis=(1, 2)) / 3) ** 1.5
    back = np.zeros_like(moves)
    back[~flat] = np.linalg.solve(linear[~flat], moves[~flat, :, None])[..., 0]
    back[flat & (lengths_of(moves) > VISIBLE * lengths_of(np.ptp(shape, axis=0)))] = np.nan
    return back


def _baked(
    figure: Figure, part: Part, animation: Animation | None, times: Floats, shapes: Sequence[Floats]
) -> dict[str, Floats]:
    """Each frame's positions in the world, and its normals if the part has any."""
    baked, attributes = (
        {"POSITION": np.array([shape[part.vertices] for shape in shapes])},
        part.primitive.child("attributes"),
    )
    if attributes.has("NORMAL"):
        normals = unit(figure.asset.floats(attributes, "NORMAL", "VEC3", len(part.points)))
        rotations = (figure.skin.rotations(figure.pose_at(animation, time)) for time in times.tolist())
        baked["NORMAL"] = np.array(
            [turned(unit(figure.skin.blended(each)[part.vertices]), normals) for each in rotations]
        )
    return baked


def _unskin(
    document: Json, buffer: GltfBuffer, mesh: Json, part: Part, frames: list[dict[str, Floats]]
) -> Part:
    """Moves the mesh to a new node at the root, in its first frame's shape. `frames` become differences."""
    for primitive, own in zip(mesh["primitives"], frames, strict=True):
        kept = {
            k: v
            for k, v in primitive["attributes"].items()
            if not k.startswith(("JOINTS", "WEIGHTS", "TANGENT"))
        }
        primitive["attributes"] = kept | {key: buffer.add_array(values[0]) for key, values in own.items()}
        primitive["targets"] = []
        own |= {key: values - values[0] for key, values in own.items()}
    nodes = document["nodes"]
    nodes[part.node].pop("skin", None)
    nodes.append({"mesh": nodes[part.node].pop("mesh")})
    if document.get("scenes"):
        document["scenes"][int(document.get("scene") or 0)]["nodes"].append(len(nodes) - 1)
    for animation in document.get("animations") or []:
        _drop_weights_channel(animation, part.node)
    return replace(part, node=len(nodes) - 1, targets=part.targets[:0], target_weights=np.empty(0))


def _drop_weights_channel(animation: Json, node: int) -> None:
    channels = ((each, each.get("target") or {}) for each in animation.get("channels") or [])
    animation["channels"] = [
        each for each, aim in channels if (aim.get("node"), aim.get("path")) != (node, "weights")
    ]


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
    mesh: Json, buffer: GltfBuffer, targets: list[dict[str, Floats]], first: Part, times: Floats
) -> None:
    for primitive, own in zip(mesh["primitives"], targets, strict=True):
        added = [{key: buffer.add_array(values[n]) for key, values in own.items()} for n in range(len(times))]
        if not (kept := primitive.get("targets") or []) and len(first.targets):
            kept = [{"POSITION": buffer.add_array(np.zeros_like(own["POSITION"][0]))}] * len(first.targets)
        primitive["targets"] = kept + added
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
        _drop_weights_channel(keys, part.node)
        target = {"node": part.node, "path": "weights"}
        keys["samplers"] = keys.get("samplers") or []
        keys["channels"].append({"sampler": len(keys["samplers"]), "target": target})
        inputs, outputs = buffer.add_array(moments, None), buffer.add_array(values.ravel(), None)
        keys["samplers"].append({"input": inputs, "output": outputs, "interpolation": interpolation})
