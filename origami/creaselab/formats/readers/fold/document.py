"""The JSON of a FOLD file: its frames, and its arrays with their types and ranges checked."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, overload

import numpy as np

from creaselab.formats.fold import Json
from creaselab.formats.readers.limits import MAX_ELEMENTS, check_count
from creaselab.formats.readers.text import parse_json, quoted_json
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.errors import InputError

# Only these are inherited, so that a long chain of frames costs little.
MESH_KEYS = (
    "vertices_coords",
    "edges_vertices",
    "edges_assignment",
    "edges_foldAngle",
    "edges_foldAngles",
    "faces_vertices",
)
INHERITED_KEYS = (*MESH_KEYS, "faceOrders", "frame_classes", "frame_unit", "frame_title", "frame_author")


@dataclass(frozen=True)
class Numbered(Sequence[str]):
    """ "edge 0", "edge 1" and so on, made only when a message needs one."""

    prefix: str
    length: int

    def __len__(self) -> int:
        return self.length

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[str]: ...
    def __getitem__(self, index: int | slice) -> str | Sequence[str]:
        if isinstance(index, slice):
            return [self[number] for number in range(self.length)[index]]
        return f"{self.prefix} {range(self.length)[index]}"


@dataclass(frozen=True)
class Frame:
    """One frame, with what it inherits filled in."""

    number: int
    keys: Json

    @property
    def prefix(self) -> str:
        """What a message about this frame starts with."""
        return f"frame {self.number}, " if self.number else ""

    def has_class(self, name: str) -> bool:
        classes = self.keys.get("frame_classes")
        return classes == name or (isinstance(classes, list) and name in classes)

    def fault(self, place: str, cause: str) -> InputError:
        return InputError(f"{self.prefix}{place}: {cause}")

    def entries(self, key: str) -> list[Any]:
        value = self.keys.get(key, [])
        if not isinstance(value, list):
            raise self.fault(key, f"expected a list, not {quoted_json(value)}")
        return value

    def edge_entries(self, key: str, count: int) -> list[Any]:
        """One entry for each edge; all null if the key is absent."""
        entries = self.entries(key) or [None] * count
        if len(entries) != count:
            raise self.fault(key, f"there are {len(entries)} entries for {count} edges")
        return entries

    def rows(self, key: str, fewest: int, most: float, wanted: str) -> list[list[Any]]:
        rows = self.entries(key)
        for number, row in enumerate(rows):
            if not isinstance(row, list) or not fewest <= len(row) <= most:
                raise self.fault(f"{key}[{number}]", f"expected {wanted}, not {quoted_json(row)}")
        return rows

    def coordinates(self) -> Floats:
        """(V, 3) with missing trailing coordinates as 0."""
        rows = self.rows("vertices_coords", 1, 3, "a list of two or three coordinates")
        for number, row in enumerate(rows):
            for value in row:
                if not is_number(value):
                    raise self.fault(
                        f"vertices_coords[{number}]", f"{quoted_json(value)} is not a finite number"
                    )
        return np.array([row + [0] * (3 - len(row)) for row in rows], float).reshape(-1, 3)

    def edges(self, vertex_count: int) -> Ints:
        rows = self.rows("edges_vertices", 2, 2, "a list of two vertex numbers")
        return self.vertex_numbers("edges_vertices", rows, vertex_count).reshape(-1, 2)

    def faces(self, vertex_count: int) -> tuple[Ints, Ints]:
        """Where each loop starts, and the loops end to end. Empty loops are left out."""
        rows = self.rows("faces_vertices", 0, math.inf, "a list of vertex numbers")
        starts = np.cumsum([0, *(len(row) for row in rows if row)])
        return starts, self.vertex_numbers("faces_vertices", rows, vertex_count)

    def face_orders(self, face_count: int) -> Ints:
        """(n, 3) the triples that give an order."""
        rows = self.rows("faceOrders", 2, 3, "two face numbers and their order")
        for number, (one, other, *sign) in enumerate(rows):
            if not all(type(face) is int and 0 <= face < face_count for face in (one, other)):
                raise self.fault(f"faceOrders[{number}]", f"the faces are numbered 0 to {face_count - 1}")
            if sign not in ([], [None], [-1], [0], [1]):
                raise self.fault(
                    f"faceOrders[{number}]", f"the order is {quoted_json(sign[0])}, not 1, -1 or 0"
                )
        return np.array([row for row in rows if row[2:] in ([-1], [1])], np.intp).reshape(-1, 3)

    def vertex_numbers(self, key: str, rows: list[list[Any]], count: int) -> Ints:
        for number, row in enumerate(rows):
            for value in row:
                if type(value) is not int and not (type(value) is float and value.is_integer()):
                    raise self.fault(f"{key}[{number}]", f"{quoted_json(value)} is not a vertex number")
                if not 0 <= value < count:
                    cause = f"there is no vertex {quoted_json(value)}; they are numbered 0 to {count - 1}"
                    raise self.fault(f"{key}[{number}]", cause)
        return np.fromiter(chain.from_iterable(rows), np.intp)


def is_number(value: Any) -> bool:
    """Whether a JSON value is a number that a float can hold. `true` is none."""
    return type(value) in (int, float) and -1e308 < value < 1e308


def parse_document(data: bytes) -> Json:
    document = parse_json(data)
    if not isinstance(document, dict):
        raise InputError(f"a FOLD file is one JSON object, not {quoted_json(document)}")
    return document


def frames_of(document: Json) -> list[Frame]:
    """The key frame and those after it."""
    listed = [document, *Frame(0, without_nulls(document)).entries("file_frames")]
    check_count(len(listed), MAX_ELEMENTS, "frames")
    for number, frame in enumerate(listed):
        if not isinstance(frame, dict):
            raise InputError(f"frame {number}: expected an object, not {quoted_json(frame)}")
    parents = [parent_of(number, frame, len(listed)) for number, frame in enumerate(listed)]
    resolved: dict[int | None, Json] = {None: {}}
    for number in range(len(listed)):
        waiting: dict[int, None] = {}
        link: int | None = number
        while link is not None and link not in resolved:
            if link in waiting:
                raise InputError(f"frame {link}, frame_parent: the frames inherit from each other in a cycle")
            waiting[link] = None
            link = parents[link]
        for child in reversed(waiting):
            own = {key: listed[child].get(key) for key in INHERITED_KEYS}
            resolved[child] = resolved[parents[child]] | without_nulls(own)
    return [Frame(number, resolved[number]) for number in range(len(listed))]


def without_nulls(keys: Json) -> Json:
    return {key: value for key, value in keys.items() if value is not None}


def parent_of(number: int, frame: Json, count: int) -> int | None:
    """The frame to inherit from. Early files leave out the prefix, or the parent when it is the key frame."""
    if not frame.get("frame_inherit", frame.get("inherit")):
        return None
    parent = frame.get("frame_parent", frame.get("parent"))
    if parent is None:
        return 0 if number else None
    if type(parent) is not int or not 0 <= parent < count:
        raise InputError(f"frame {number}, frame_parent: there is no frame {quoted_json(parent)}")
    return parent
