"""A glTF file's JSON and binary data, with every index, type and range checked where it is used."""

from __future__ import annotations

import base64
import binascii
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import numpy as np
from numpy.typing import NDArray

from creaselab.formats.readers.limits import MAX_GLTF_ENTRIES, MAX_GLTF_NUMBERS, check_count
from creaselab.formats.readers.text import parse_json, quoted, text_of
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
MOST_ROWS = 30_000_000
LARGEST_FILE = 2**31
LARGEST_NUMBER = 1e12
"""The solver squares lengths in single precision."""
HARMLESS_EXTENSIONS = re.compile(r"KHR_mesh_quantization|\w+?_(materials|texture|lights)_\w+")
"""These may be required, since they change nothing about shapes that is not read here."""


@dataclass(frozen=True)
class Entry:
    """A JSON object, and its place in the file for messages."""

    keys: dict[str, Any]
    place: str = ""

    def fault(self, cause: str, key: str = "") -> InputError:
        return InputError(f"{self._inside(key)}: {cause}" if self.place or key else cause)

    def _inside(self, key: str) -> str:
        return ".".join(filter(None, (self.place, key)))

    def has(self, key: str) -> bool:
        return self.keys.get(key) is not None

    @property
    def name(self) -> str:
        return text_of(self.keys.get("name"))

    def listed(self, key: str) -> list[Any]:
        value = self.keys[key] if self.has(key) else []
        if not isinstance(value, list):
            raise self.fault(f"expected a list, not {quoted(value)}", key)
        return value

    def child(self, key: str) -> Entry:
        """Empty if the key is missing."""
        return _entry(self.keys[key] if self.has(key) else {}, self._inside(key))

    def children(self, key: str) -> list[Entry]:
        check_count(len(self.listed(key)), MAX_GLTF_ENTRIES, f"entries in {self._inside(key)}")
        return [_entry(value, f"{self._inside(key)}[{n}]") for n, value in enumerate(self.listed(key))]

    def whole(self, key: str, default: int | None = None) -> int:
        if not self.has(key):
            if default is None:
                raise self.fault(f"it has no {key}")
            return default
        return self._whole(self.keys[key], key)

    def _whole(self, value: Any, key: str) -> int:
        if type(value) not in (int, float) or not 0 <= value <= LARGEST_FILE or value % 1:
            raise self.fault(f"expected a whole number from 0 up, not {quoted(value)}", key)
        return int(value)

    def index(self, key: str, count: int) -> int:
        return self._below(self.whole(key), count, key)

    def indices(self, key: str, count: int) -> list[int]:
        return [self._below(self._whole(value, key), count, key) for value in self.listed(key)]

    def _below(self, index: int, count: int, key: str) -> int:
        if index >= count:
            raise self.fault(f"it refers to number {index}, but the file has only {count} of that kind", key)
        return index

    def numbers(self, key: str, default: Any) -> Floats:
        """As many as `default` has."""
        if not self.has(key):
            return np.array(default, float)
        values = self.listed(key)
        if len(values) != len(default) or not all(
            type(value) in (int, float) and abs(value) < LARGEST_NUMBER for value in values
        ):
            raise self.fault(f"expected {len(default)} finite numbers, not {quoted(values)}", key)
        return np.array(values, float)


def _entry(value: Any, place: str) -> Entry:
    if not isinstance(value, dict):
        raise InputError(f"{place or 'the file'}: expected a JSON object, not {quoted(value)}")
    return Entry(value, place)


class Asset:
    def __init__(self, path: Path) -> None:
        self.folder = path.parent
        data = _read(path)
        if not data.strip():
            raise InputError("the file is empty")
        text, binary = _unpacked(data) if data.startswith(b"glTF") else (data, None)
        if binary is None and path.suffix.lower() == ".glb" and b"{" not in text[:16]:
            raise InputError("this is no GLB file: it does not begin with 'glTF'")
        self.root = _entry(parse_json(text), "")
        self._check_version()
        self._numbers: int | None = 0
        self._files: dict[Path, bytes] = {}
        self._accessors, self.views = self.root.children("accessors"), self.root.children("bufferViews")
        self._buffers = [self._buffer(entry, binary) for entry in self.root.children("buffers")]

    def count_numbers(self, count: int) -> None:
        """Before they are made, since a small file can ask for the same ones again and again."""
        if self._numbers is not None:
            self._numbers += count
            check_count(self._numbers, MAX_GLTF_NUMBERS, "numbers in the meshes and animations")

    def stop_counting(self) -> None:
        """What is read for each picture or export is not kept."""
        self._numbers = None

    def _check_version(self) -> None:
        version = self.root.child("asset").keys.get("version", "2.0")
        if not str(version).startswith("2"):
            raise self.root.fault(f"this is glTF {quoted(version)}; export it as glTF 2.0", "asset.version")
        for name in self.root.listed("extensionsRequired"):
            if not HARMLESS_EXTENSIONS.fullmatch(str(name)):
                cause = f"{quoted(name)} can't be read; export the model without it (without compression)"
                raise self.root.fault(cause, "extensionsRequired")

    def _buffer(self, entry: Entry, binary: bytes | None) -> bytes:
        data = self.linked(entry) if entry.has("uri") else binary
        if data is None:
            raise entry.fault("it has no uri, and the file has no binary part")
        if len(data) < entry.whole("byteLength"):
            raise entry.fault(f"it has {len(data):,} bytes of {entry.whole('byteLength'):,}: it is cut short")
        return data

    def linked(self, entry: Entry) -> bytes:
        """What the entry's uri holds, or the file beside this one that it names."""
        uri = text_of(entry.keys["uri"])
        if uri.lower().startswith("data:"):
            header, _, content = uri.partition(",")
            try:
                data = unquote_to_bytes(content)
                return base64.b64decode(data + b"==") if header.lower().endswith(";base64") else data
            except binascii.Error:
                raise entry.fault("its data is not valid base64", "uri") from None
        name = uri.replace("\\", "/")
        if re.match(r"/|[A-Za-z][\w+.-]*:", name) or unquote(name).startswith("/"):
            raise entry.fault(
                f"{quoted(uri)} is not a path from this file's folder, so it is not read", "uri"
            )
        try:
            # Some exporters don't escape the name.
            path = self.folder / unquote(name)
            path = (self.folder / name if not path.exists() and "%" in name else path).resolve()
            if path not in self._files:
                self._files[path] = _read(path, sum(map(len, self._files.values())))
            return self._files[path]
        except (ValueError, OSError, RuntimeError) as error:
            raise entry.fault(f"{quoted(uri)} {error}", "uri") from None

    def view_bytes(self, view: Entry) -> memoryview:
        data = self._buffers[view.index("buffer", len(self._buffers))]
        start, length = view.whole("byteOffset", 0), view.whole("byteLength")
        if start + length > len(data):
            raise view.fault(f"it ends at byte {start + length:,} of a buffer of {len(data):,}")
        return memoryview(data)[start : start + length]

    def image_bytes(self, image: Entry) -> bytes:
        if image.has("uri"):
            return self.linked(image)
        return bytes(self.view_bytes(self.views[image.index("bufferView", len(self.views))]))

    def floats(self, owner: Entry, key: str, kind: str, rows: int | None = None) -> Floats:
        """(n, width) of the accessor that `owner[key]` names."""
        accessor, values = self._table(owner, key, kind, rows)
        if values.dtype.kind == "f":
            for row in np.flatnonzero(~(np.abs(values) < LARGEST_NUMBER).all(axis=1)):
                raise owner.fault(f"row {row} of {accessor.place} is not finite, or is huge", key)
        elif accessor.keys.get("normalized") or key.startswith("WEIGHTS"):
            return np.asarray(np.maximum(values / np.iinfo(values.dtype).max, -1.0))
        return values.astype(float)

    def integers(self, owner: Entry, key: str, kind: str, rows: int | None = None) -> Ints:
        accessor, values = self._table(owner, key, kind, rows)
        if not ((values >= 0) & (values <= LARGEST_FILE)).all() or (values % 1).any():
            raise owner.fault(f"{accessor.place} must hold whole numbers from 0 up", key)
        return values.astype(np.int64)

    def _table(self, owner: Entry, key: str, kind: str, rows: int | None) -> tuple[Entry, NDArray[Any]]:
        accessor = self._accessors[owner.index(key, len(self._accessors))]
        count, width = accessor.whole("count"), WIDTHS[kind]
        if accessor.keys.get("type") != kind:
            raise owner.fault(
                f"{accessor.place} must be {kind}, not {quoted(accessor.keys.get('type'))}", key
            )
        if rows is not None and count != rows:
            raise owner.fault(f"{accessor.place} has {count:,} rows where {rows:,} are needed", key)
        if not 0 < count <= MOST_ROWS:
            raise accessor.fault(f"it must be from 1 to {MOST_ROWS:,}, not {count:,}", "count")
        self.count_numbers(count * width)
        dtype = _component(accessor)
        stored = accessor.has("bufferView")
        values = self._rows(accessor, dtype, count, width) if stored else np.zeros((count, width), dtype)
        if accessor.has("sparse"):
            sparse = accessor.child("sparse")
            changed, where = sparse.whole("count"), sparse.child("indices")
            places = self._rows(where, _component(where), changed, 1)[:, 0]
            if places.dtype.kind != "u" or places.max(initial=0) >= count:
                raise where.fault(f"they must be whole numbers below the accessor's count, {count:,}")
            values[places] = self._rows(sparse.child("values"), dtype, changed, width)
        return accessor, values

    def _rows(self, entry: Entry, dtype: np.dtype[Any], count: int, width: int) -> NDArray[Any]:
        view = self.views[entry.index("bufferView", len(self.views))]
        data, start, size = self.view_bytes(view), entry.whole("byteOffset", 0), width * dtype.itemsize
        stride = view.whole("byteStride", 0) or size
        if stride < size:
            raise view.fault(f"{stride} is less than a row of {entry.place}, {size} bytes", "byteStride")
        if start + max(count - 1, 0) * stride + size > len(data):
            raise entry.fault(f"its {count:,} rows run past the end of {view.place}")
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize)).copy()


def _component(entry: Entry) -> np.dtype[Any]:
    if (number := entry.whole("componentType")) not in COMPONENTS:
        raise entry.fault(f"{number} is none of glTF's types", "componentType")
    return np.dtype(COMPONENTS[number])


def _read(path: Path, read_before: int = 0) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError("can't be read: it is not a file")
        if path.stat().st_size + read_before > LARGEST_FILE:
            raise InputError(f"can't be read: it is over 2 GB{' with the other files' * bool(read_before)}")
        return path.read_bytes()
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"can't be read: {str(getattr(error, 'strerror', error)).lower()}") from None


def _unpacked(data: bytes) -> tuple[bytes, bytes | None]:
    """A GLB file's JSON and its binary part."""
    chunks: dict[bytes, bytes] = {}
    for kind, content in _chunks(data):
        chunks.setdefault(kind, content)
    if b"JSON" not in chunks:
        raise InputError("the GLB file has no JSON part")
    return chunks[b"JSON"], chunks.get(b"BIN\0")


def _chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    version, end = struct.unpack_from("<II", data.ljust(12, b"\xff"), 4)
    if end > len(data):
        raise InputError(f"the file is cut short: it ends after {len(data):,} bytes")
    if version != 2:
        raise InputError(f"this is GLB version {version}; export it as glTF 2.0")
    start = 12
    while start + 8 <= end:
        length, kind = struct.unpack_from("<I4s", data, start)
        if start + 8 + length > end:
            raise InputError(f"byte {start:,}: a part of {length:,} bytes runs past the end of the file")
        yield kind, data[start + 8 : start + 8 + length]
        start += 8 + length
