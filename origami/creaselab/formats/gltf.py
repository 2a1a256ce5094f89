"""What every glTF file is made of: a document and its binary data, as .glb or .gltf."""

from __future__ import annotations

import base64
import json
import struct
from typing import Any

from numpy.typing import NDArray

from creaselab_mesh.errors import InputError

Json = dict[str, Any]

LARGEST_GLB = 2**32 - 1

# The specification's numbers.
_COMPONENT_TYPES = {"float32": 5126, "uint32": 5125}
_VERTICES, INDICES = 34962, 34963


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
