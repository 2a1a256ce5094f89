"""Gathers what a FOLD file holds besides its crease pattern, so that saving as FOLD keeps it."""

from __future__ import annotations

from creaselab.design import Extras
from creaselab.formats.fold import (
    APPEARANCE_KEY,
    FOREIGN_FRAMES_KEY,
    GUIDES_KEY,
    MATERIAL_KEY,
    PINS_KEY,
    RIG_KEY,
    RIGID_KEY,
    SCENE_KEY,
    SHEET_SIZE_KEY,
    STEPS_KEY,
    SYMMETRY_KEY,
    TRACING_KEY,
    VERSION_KEY,
    Json,
)
from creaselab.formats.fold_extras import carry_keys, same_numbering
from creaselab.formats.readers.fold.document import MESH_KEYS, Frame, parent_of
from creaselab_mesh.drawing import Repair
from creaselab_mesh.listed import ListedMesh
from creaselab_mesh.pattern import Pattern

_LINKS = ("frame_parent", "frame_inherit", "parent", "inherit")
_REWRITTEN = frozenset(
    {"file_spec", "file_version", "file_creator", "file_title", "file_author", "file_frames", TRACING_KEY}
    | {VERSION_KEY, MATERIAL_KEY, SHEET_SIZE_KEY, GUIDES_KEY, PINS_KEY, RIGID_KEY, FOREIGN_FRAMES_KEY}
    | {SCENE_KEY, RIG_KEY, STEPS_KEY, APPEARANCE_KEY, SYMMETRY_KEY}
)


def gather_extras(
    document: Json, frame: Frame, mesh: ListedMesh, pattern: Pattern, folded: bool
) -> tuple[Extras | None, list[Repair]]:
    """`mesh` is `frame` laid flat, in the file's numbering, and `pattern` what was made of it."""
    listed = [document, *(document.get("file_frames") or [])]
    parents = [parent_of(number, each, len(listed)) for number, each in enumerate(listed)]
    keys = {key: value for key, value in document.items() if _is_file_key(key, frame.number)}
    link: int | None = frame.number
    while link is not None:
        keys, link = listed[link] | keys, parents[link]
    keys = {
        key: value
        for key, value in keys.items()
        if key not in (*_REWRITTEN, *_LINKS, *MESH_KEYS, "frame_unit")
    }
    for key in ("frame_classes", "frame_attributes"):
        words = keys.pop(key, None)
        if custom := [word for word in words if ":" in str(word)] if isinstance(words, list) else []:
            keys[key] = custom
    if keys.get("file_classes") == ["singleModel"]:
        del keys["file_classes"]

    read = Pattern(
        mesh.vertices, mesh.edges, mesh.assignments, mesh.angles, mesh.face_starts, mesh.face_vertices
    )
    carried, lost = carry_keys(Extras(read, keys), pattern)
    # Other frames can build on the saved pattern only if it is exactly the frame that they built on.
    stands_in = (
        not folded
        and frame.number in parents
        and same_numbering(read, pattern)
        and pattern.vertices.tolist() == frame.keys["vertices_coords"]
    )
    frames = _other_frames(listed, parents, frame, folded or (frame.number in parents and not stands_in))
    repairs = [Repair("dropped", cause, place=frame.prefix + key[:60]) for key, cause in lost.items()]
    return Extras(pattern, carried, frames) if carried or frames else None, repairs


def _is_file_key(key: str, source: int) -> bool:
    return not source or not key.startswith(
        ("frame_", "vertices_", "edges_", "faces_", "faceOrders", "edgeOrders")
    )


def _other_frames(
    listed: list[Json], parents: list[int | None], source: Frame, keep_source: bool
) -> tuple[Json, ...]:
    """The frames that follow the saved pattern, which is frame 0."""
    own = [{key: value for key, value in listed[0].items() if not _is_file_key(key, 1)}, *listed[1:]]
    kept = [
        number
        for number in range(len(own))
        if (keep_source if number == source.number else number or own[0] or 0 in parents)
    ]
    numbers = {source.number: 0} | {number: index + 1 for index, number in enumerate(kept)}
    frames = []
    for number in kept:
        frame = {key: value for key, value in own[number].items() if key not in _LINKS}
        if (parent := parents[number]) is not None:
            frame |= {"frame_parent": numbers[parent], "frame_inherit": True}
        elif type(parent := own[number].get("frame_parent")) is int and parent in numbers:
            frame["frame_parent"] = numbers[parent]
        frames.append(frame)
    return tuple(frames)
