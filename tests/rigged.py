"""Rigged cylinders and glTF files for tests, and glTF's skinning formula without the product's code."""

import base64
import json
import struct

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

TYPES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
KINDS = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
BEND, TWIST = (0, 0, np.radians(90)), (0, np.radians(150), 0)


def cylinder(radius=1.0, length=8.0, around=16, along=32, blend=2.0, smooth=True, seam=False):
    """Points, triangles and the upper bone's weights. It is capped, and stands on the origin along y."""
    columns = around + seam
    heights, angles = np.meshgrid(
        np.linspace(0, length, along + 1), 2 * np.pi * np.arange(columns) / around, indexing="ij"
    )
    wall = np.stack([radius * np.cos(angles), heights, -radius * np.sin(angles)], axis=-1).reshape(-1, 3)
    points = np.vstack([wall, [(0, 0, 0), (0, length, 0)]])
    here = np.arange(around)
    after = (here + 1) % columns
    a, b = ((np.arange(along)[:, None] * columns + each).ravel() for each in (here, after))
    bottom, top, last = 0 * here + len(wall), 0 * here + len(wall) + 1, along * columns
    strips = (
        (a, b, b + columns),
        (a, b + columns, a + columns),
        (bottom, after, here),
        (top, last + here, last + after),
    )
    t = np.clip((points[:, 1] - length / 2) / blend + 0.5, 0, 1)
    return points, np.vstack([np.column_stack(each) for each in strips]), t * t * (3 - 2 * t) if smooth else t


def volume(points, triangles):
    return np.linalg.det(points[triangles] - points.mean(axis=0)).sum() / 6


class Builder:
    def __init__(self):
        self.document, self.data = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}, b""

    def view(self, data, **more):
        self.document["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **more}
        )
        self.data += data + bytes(-len(data) % 4)
        return len(self.document["bufferViews"]) - 1

    def add(self, values, dtype="float32", padding=0, **more):
        table = np.asarray(values).astype(dtype).reshape(len(values), -1)
        rows = np.pad(table.view(np.uint8), ((0, 0), (padding, 0)), constant_values=255)
        view = self.view(rows.tobytes(), **({"byteStride": rows.shape[1]} if padding else {}))
        kind = {"componentType": TYPES[dtype], "type": KINDS[table.shape[1]], "count": len(table)}
        self.document["accessors"].append({"bufferView": view, "byteOffset": padding, **kind, **more})
        return len(self.document["accessors"]) - 1

    def animate(self, node, path, times, values, interpolation="LINEAR", animation=0):
        animations = self.document.setdefault("animations", [])
        if animation == len(animations):
            animations.append({"name": f"move{animation}", "samplers": [], "channels": []})
        samplers, channels = animations[animation]["samplers"], animations[animation]["channels"]
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        samplers.append(
            {"input": self.add(times), "output": self.add(values), "interpolation": interpolation}
        )

    def write(self, path, uri=None):
        buffer = {"byteLength": len(self.data)}
        if path.suffix == ".glb":
            text = json.dumps({**self.document, "buffers": [buffer]}).encode()
            text += b" " * (-len(text) % 4)
            body = (
                struct.pack("<I4s", len(text), b"JSON")
                + text
                + struct.pack("<I4s", len(self.data), b"BIN")
                + self.data
            )
            path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
        else:
            buffer["uri"] = (
                uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
            )
            path.write_text(json.dumps({**self.document, "buffers": [buffer]}))
        return path


def rigged_cylinder(turn=BEND, **shape):
    """Node 0 is the mesh, 1 the root and 2 the elbow, which has turned by the vector `turn` at 1 s."""
    points, triangles, upper = cylinder(**shape)
    file, middle = Builder(), float(points[-1, 1] / 2)
    binds = np.stack([np.eye(4)] * 2)
    binds[1, 3, 1] = -middle
    attributes = {
        "POSITION": file.add(points),
        "JOINTS_0": file.add([(0, 1, 0, 0)] * len(points), "uint8"),
        "WEIGHTS_0": file.add(np.column_stack([1 - upper, upper, 0 * upper, 0 * upper])),
    }
    file.document |= {
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [
            {"mesh": 0, "skin": 0},
            {"name": "root", "children": [2]},
            {"name": "elbow", "translation": [0, middle, 0]},
        ],
        "meshes": [
            {"primitives": [{"attributes": attributes, "indices": file.add(triangles.ravel(), "uint32")}]}
        ],
        "skins": [{"joints": [1, 2], "inverseBindMatrices": file.add(binds)}],
    }
    file.animate(2, "rotation", [0, 1], Rotation.from_rotvec([(0, 0, 0), turn]).as_quat())
    return file


def opened(path):
    """The JSON and the one buffer of a self-contained file."""
    data = path.read_bytes()
    if data[:4] == b"glTF":
        end = 20 + int.from_bytes(data[12:16], "little")
        return json.loads(data[20:end]), data[end + 8 :]
    document = json.loads(data)
    return document, base64.b64decode(document["buffers"][0]["uri"].partition(",")[2])


def by_the_formula(path, time, animation=0):
    """The skinned meshes' vertices, one at a time, as the specification words it."""
    document, data = opened(path)

    def unpacked(entry, code, count, width):
        view, letter = document["bufferViews"][entry["bufferView"]], "bBhH.If"[code - 5120]
        start = view.get("byteOffset", 0) + entry.get("byteOffset", 0)
        stride = view.get("byteStride", width * struct.calcsize(letter))
        return [struct.unpack_from(f"<{width}{letter}", data, start + row * stride) for row in range(count)]

    def read(number):
        accessor = document["accessors"][number]
        code, width = accessor["componentType"], {v: k for k, v in KINDS.items()}[accessor["type"]]
        values = np.zeros((accessor["count"], width))
        if "bufferView" in accessor:
            values[:] = unpacked(accessor, code, len(values), width)
        if sparse := accessor.get("sparse"):
            places = unpacked(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1)
            values[np.ravel(places)] = unpacked(sparse["values"], code, sparse["count"], width)
        return (
            values / {5120: 127, 5121: 255, 5122: 32767, 5123: 65535}[code]
            if accessor.get("normalized")
            else values
        )

    nodes, played = [dict(node) for node in document["nodes"]], document["animations"][animation]
    for channel in played["channels"]:
        sampler, path = played["samplers"][channel["sampler"]], channel["target"]["path"]
        times, kind = read(sampler["input"]).ravel(), sampler.get("interpolation", "LINEAR")
        keys, now = read(sampler["output"]).reshape(len(times), -1), np.clip(time, times[0], times[-1])
        if kind == "STEP" or len(times) == 1:
            value = keys[times <= now][-1]
        elif kind == "CUBICSPLINE":
            k = min(np.count_nonzero(times <= now), len(times) - 1)
            (_, v0, b), (a, v1, _), span = *keys[k - 1 : k + 1].reshape(2, 3, -1), times[k] - times[k - 1]
            t = (now - times[k - 1]) / span
            value = (2 * t**3 - 3 * t**2 + 1) * v0 + span * (t**3 - 2 * t**2 + t) * b
            value += (3 * t**2 - 2 * t**3) * v1 + span * (t**3 - t**2) * a
        elif path == "rotation":
            value = Slerp(times, Rotation.from_quat(keys))(now).as_quat()
        else:
            value = [np.interp(now, times, lane) for lane in keys.T]
        nodes[channel["target"]["node"]][path] = value

    def world(number):
        node, local = nodes[number], np.eye(4)
        local[:3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() @ np.diag(
            node.get("scale", (1, 1, 1))
        )
        local[:3, 3] = node.get("translation", 0)
        local = np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else local
        parents = [n for n, each in enumerate(nodes) if number in each.get("children", ())]
        return world(parents[0]) @ local if parents else local

    posed = []
    for number, node in ((number, node) for number, node in enumerate(nodes) if "skin" in node):
        skin, mesh = document["skins"][node["skin"]], document["meshes"][node["mesh"]]
        binds = read(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
        joints = np.array([world(joint) @ bind.T for joint, bind in zip(skin["joints"], binds, strict=True)])
        for primitive in mesh["primitives"]:
            named = primitive["attributes"]
            points = read(named["POSITION"])
            if targets := primitive.get("targets"):
                for weight, target in zip(node.get("weights", mesh.get("weights", ())), targets, strict=True):
                    points += weight * read(target["POSITION"])
            if "JOINTS_0" not in named:
                posed.extend(np.pad(points, ((0, 0), (0, 1)), constant_values=1) @ world(number)[:3].T)
                continue
            which, shares = (
                np.hstack([read(named[key]) for key in sorted(named) if key.startswith(word)])
                for word in ("JOINTS", "WEIGHTS")
            )
            for point, own, weights in zip(points, which.astype(int), shares, strict=True):
                *place, w = np.tensordot(weights, joints[own], 1) @ [*point, 1]
                posed.append(np.divide(place, w))
    return np.array(posed)
