"""Lines on the clipboard, as FOLD text, so that they pass between windows."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from creaselab.formats.fold import FORMAT_VERSION, GUIDES_KEY, VERSION_KEY, degrees_of
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError
from creaselab_mesh.pen import GUIDE, Pen, joined, part_of
from creaselab_mesh.tolerance import LARGEST_COORDINATE

SOURCE_SIZE_KEY = "creaselab:copiedFromSize"


@dataclass(frozen=True)
class Clipboard:
    """With Qt: `Clipboard(qt_clipboard.text, qt_clipboard.setText)`."""

    read: Callable[[], str]
    write: Callable[[str], object]


def private_clipboard() -> Clipboard:
    """One that is not the system's, for scripts."""
    held = {"text": ""}
    return Clipboard(lambda: held["text"], lambda text: held.update(text=text))


def text_of_lines(lines: Drawing, size: float) -> str:
    """`size` is that of the pattern that they come from."""
    guides = lines.assignments == GUIDE
    edges = part_of(lines, ~guides)
    vertices, ends = np.unique(edges.segments.reshape(-1, 2), axis=0, return_inverse=True)
    document = {
        "file_spec": 1.2,
        "file_creator": "creaselab",
        "frame_classes": ["creasePattern"],
        VERSION_KEY: FORMAT_VERSION,
        SOURCE_SIZE_KEY: size,
        GUIDES_KEY: lines.segments[guides].reshape(-1, 4).tolist(),
        "vertices_coords": vertices.tolist(),
        "edges_vertices": ends.reshape(-1, 2).tolist(),
        "edges_assignment": edges.assignments.tolist(),
        "edges_foldAngle": degrees_of(edges.angles),
    }
    return json.dumps(document, separators=(",", ":"))


def lines_of_text(text: str, size: float) -> Drawing:
    """The lines of a FOLD file's key frame, as large on a pattern of this size as they were on their own."""
    from creaselab.formats.readers.fold.creases import read_creases
    from creaselab.formats.readers.fold.document import frames_of, is_number, parse_document
    from creaselab.formats.readers.fold.reader import in_current_format, read_guides

    if not text.lstrip("\N{BYTE ORDER MARK} \t\r\n").startswith("{"):
        raise InputError("the clipboard holds no lines; copy some, or the text of a FOLD file")
    try:
        document, ours = in_current_format(parse_document(text.encode(errors="replace")))
        frame = frames_of(document)[0]
        vertices = frame.coordinates()
        if np.abs(vertices).max(initial=0) > LARGEST_COORDINATE:
            raise InputError(f"a coordinate is larger than {LARGEST_COORDINATE:g}")
        if frame.has_class("foldedForm") or (vertices[:, 2] != vertices[:1, 2]).any():
            raise InputError("it is a folded form; open it as a file instead")
        segments = vertices[frame.edges(len(vertices)), :2]
        letters, angles, _ = read_creases(frame, segments.mean(axis=1), ours, len(segments))
        creases = part_of(Drawing(segments, letters, angles), letters != "J")
        lines = joined([creases, Pen(GUIDE).draw(read_guides(document))])
        if not np.ptp(lines.segments, axis=1).any():
            raise InputError("it holds no lines")
    except InputError as error:
        raise InputError(f"the clipboard's FOLD text can't be pasted: {error}") from None
    extent, source = np.ptp(lines.segments.reshape(-1, 2), axis=0).max(), document.get(SOURCE_SIZE_KEY, 0)
    source = source if is_number(source) and source / extent > 1 / LARGEST_COORDINATE else extent
    return Drawing(lines.segments * (size / source), lines.assignments, lines.angles)
