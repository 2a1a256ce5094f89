"""Finds the frame of a FOLD file that holds the crease pattern, and reads it."""

from __future__ import annotations

from dataclasses import MISSING, fields, replace

import numpy as np

from creaselab.design import METRES_PER_UNIT, Design
from creaselab.formats.fold import (
    FOREIGN_FRAMES_KEY,
    GUIDES_KEY,
    MATERIAL_KEY,
    SHEET_SIZE_KEY,
    VERSION_KEY,
    Json,
)
from creaselab.formats.readers.fold.creases import read_creases
from creaselab.formats.readers.fold.document import (
    MESH_KEYS,
    Frame,
    Numbered,
    frames_of,
    is_number,
    parse_document,
    without_nulls,
)
from creaselab.formats.readers.fold.extras import gather_extras
from creaselab.formats.readers.fold.holds import with_holds
from creaselab.formats.readers.fold.settings import with_settings
from creaselab.formats.readers.fold.traced_image import with_tracing
from creaselab.formats.readers.surfaces import (
    TURNED_BY_ROUNDING,
    edges_of_faces,
    in_plane,
    mirrored,
    recover_pattern,
    with_every_side,
)
from creaselab.formats.readers.text import quoted_json, text_of
from creaselab.formats.versions import DESIGN
from creaselab_lattice.material import Material, material_named
from creaselab_mesh.arrays import Floats
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.listed import ListedMesh, pattern_of, untriangulated
from creaselab_mesh.planarize import planarize
from creaselab_mesh.tolerance import LARGEST_COORDINATE

# The share of the area that may be turned over in a frame that calls itself a crease pattern.
TURNED_BY_MISTAKE = 0.1
# Each costs a reading, and the frames of one file are seldom different sheets.
FRAMES_TO_UNROLL = 3


def read_fold(data: bytes, tolerance: float | None = None) -> Design:
    """The crease pattern of a FOLD file: a frame that lies flat, or else a folded one unrolled."""
    document, ours = in_current_format(parse_document(data))
    frames = frames_of(document)
    drawn = drawn_frames(frames)
    foreign = bool(document.get(FOREIGN_FRAMES_KEY))
    flat = find_flat_frame(drawn[:1] if foreign else drawn, y_points_down(document), ours)
    frame, mesh, repairs = flat or unroll_a_frame(drawn, ours)
    if flat and ours and not foreign and any(other.has_class("foldedForm") for other in frames):
        found = planarize(untriangulated(mesh), tolerance or 0.0)
        pattern, mended, extras = found.pattern, list(found.repairs), None
    else:
        pattern, mended = pattern_of(mesh, Numbered(f"{frame.prefix}edge", len(mesh.edges)), tolerance)
        extras, lost = gather_extras(document, frame, mesh, pattern, folded=not flat)
        mended += lost
    design = Design(
        pattern,
        title=text_of(document.get("file_title")) or text_of(frame.keys.get("frame_title")),
        author=text_of(document.get("file_author")) or text_of(frame.keys.get("frame_author")),
        repairs=(*repairs, *mended),
        guides=read_guides(document),
        _extras=extras,
    )
    return with_paper(design, document, frame)


def in_current_format(document: Json) -> tuple[Json, bool]:
    """And whether creaselab wrote it."""
    ours = document.get(VERSION_KEY) is not None
    return DESIGN.upgraded(document) if ours else document, ours


def drawn_frames(frames: list[Frame]) -> list[Frame]:
    """The frames with different meshes, crease patterns first."""
    drawn = [frame for frame in frames if frame.entries("edges_vertices") or frame.entries("faces_vertices")]
    if not drawn:
        raise InputError("there are no lines: no frame has edges_vertices or faces_vertices")
    # Frames that inherit their whole mesh need no second look.
    distinct = {
        tuple(id(frame.keys.get(key)) for key in MESH_KEYS): frame
        for frame in sorted(drawn, key=lambda frame: (frame.has_class("creasePattern"), -frame.number))
    }
    placed = [frame for frame in distinct.values() if frame.entries("vertices_coords")]
    if not placed:
        raise drawn[0].fault("vertices_coords", "the vertices have no coordinates")
    placed.sort(key=lambda frame: (not frame.has_class("creasePattern"), frame.number))
    return placed


def find_flat_frame(
    placed: list[Frame], y_down: bool, ours: bool
) -> tuple[Frame, ListedMesh, list[Repair]] | None:
    for frame in placed:
        # In a diagram, an earlier step lies flat too, but lacks the later creases.
        fewer = len(frame.entries("faces_vertices")) < len(placed[0].entries("faces_vertices"))
        if fewer and not frame.has_class("creasePattern"):
            continue
        if flat := read_flat_frame(frame, y_down, ours):
            mesh, repairs = flat
            others = [other for other in placed if other is not frame and other.has_class("creasePattern")]
            if others:
                message = f"There are {len(others) + 1} crease patterns; only frame {frame.number} was read."
                repairs.append(Repair("dropped", message, place="file_frames"))
            return frame, mesh, repairs
    return None


def unroll_a_frame(placed: list[Frame], ours: bool) -> tuple[Frame, ListedMesh, list[Repair]]:
    """The first of the frames with the most faces, since those have every crease."""
    most = max(len(frame.entries("faces_vertices")) for frame in placed)
    cause, frame = "it has no faces to lay out flat", placed[0]
    for frame in [each for each in placed if most and len(each.entries("faces_vertices")) == most][
        :FRAMES_TO_UNROLL
    ]:
        positions = checked_coordinates(frame)
        edges, (starts, loops) = frame.edges(len(positions)), frame.faces(len(positions))
        if not len(loops):
            continue
        letters, angles, repairs = read_creases(frame, None, ours, len(edges))
        mesh = ListedMesh(positions[:, :2], edges, letters, angles, starts, loops)
        orders = frame.face_orders(len(starts) - 1)
        try:
            mesh, recovered = recover_pattern(positions, mesh, orders)
        except InputError as error:
            cause = f"it does not unroll into a flat sheet: {error}"
        else:
            recovered[0] = replace(recovered[0], place=f"frame {frame.number}")
            return frame, mesh, recovered + repairs
    raise frame.fault("vertices_coords", f"this is a folded form, and {cause}")


def checked_coordinates(frame: Frame) -> Floats:
    coordinates = frame.coordinates()
    if np.abs(coordinates).max() > LARGEST_COORDINATE:
        place = f"vertices_coords[{np.abs(coordinates).max(axis=1).argmax()}]"
        raise frame.fault(place, f"a coordinate is past the limit of {LARGEST_COORDINATE:g}")
    return coordinates


def y_points_down(document: Json) -> bool:
    """Oriedita writes screen coordinates."""
    return "oriedita" in text_of(document.get("file_creator")).lower() or "oriedita:version" in document


def read_flat_frame(frame: Frame, y_down: bool, ours: bool) -> tuple[ListedMesh, list[Repair]] | None:
    """The frame's mesh with y up and the front towards the viewer, or None if it is folded."""
    vertices = in_plane(checked_coordinates(frame))
    if vertices is None:
        return None
    edges, (starts, loops) = frame.edges(len(vertices)), frame.faces(len(vertices))
    mesh = ListedMesh(vertices, edges, np.full(len(edges), "U"), np.zeros(len(edges)), starts, loops)
    areas = mesh.areas
    if len(loops) and lists_the_outside(mesh):
        areas = np.delete(areas, np.abs(areas).argmax())
    elif is_folded_flat(frame, mesh):
        return None
    if areas.sum() < 0 if len(loops) else y_down:
        mesh = mirrored(mesh)

    if not len(edges):
        message = "There are only faces; the edges between them were left unassigned."
        return with_every_side(mesh, "U") if len(loops) else mesh, [Repair("letter", message)]
    letters, angles, repairs = read_creases(frame, mesh.vertices[edges].mean(axis=1), ours, len(edges))
    if not frame.entries("edges_assignment") and not angles.any():
        repairs.append(Repair("letter", "No edge has a letter or an angle, so nothing will fold."))
    return replace(mesh, assignments=letters, angles=angles), repairs


def lists_the_outside(mesh: ListedMesh) -> bool:
    """Whether the largest face is the plane around the others. A sheet has a rim, however it is folded."""
    signs = np.sign(mesh.areas)
    alone = (signs == signs[np.abs(mesh.areas).argmax()]).sum() == 1
    return bool(alone and len(signs) > 2 and edges_of_faces(mesh.face_starts, mesh.face_vertices)[1].all())


def is_folded_flat(frame: Frame, mesh: ListedMesh) -> bool:
    """Classes can't decide alone: folded frames often have none, and Origami Simulator calls all folded."""
    if frame.has_class("creasePattern"):
        return mesh.turned_share > TURNED_BY_MISTAKE and mesh.stacked
    if frame.has_class("foldedForm"):
        return not len(mesh.areas) or mesh.stacked
    return mesh.turned_share > TURNED_BY_ROUNDING and mesh.stacked


def with_paper(design: Design, document: Json, frame: Frame) -> Design:
    """Adds the material, sheet size and holds that the file gives."""
    unit = text_of(frame.keys.get("frame_unit")).strip().lower()
    if (size := document.get(SHEET_SIZE_KEY)) is not None:
        if not is_number(size) or size <= 0:
            raise InputError(
                f"{SHEET_SIZE_KEY}: expected a positive length in metres, not {quoted_json(size)}"
            )
        design = replace(design, sheet_size=float(size))
    elif unit in METRES_PER_UNIT:
        design = replace(design, sheet_size=design.pattern.size * METRES_PER_UNIT[unit])
    elif unit not in ("", "unit"):
        message = f"The unit {quoted_json(unit)} is unknown; the sheet was given the usual size."
        design = replace(design, repairs=(*design.repairs, Repair("unit", message, place="frame_unit")))
    if (material := document.get(MATERIAL_KEY)) is not None:
        try:
            design = replace(design, material=read_material(material))
        except InputError as error:
            raise InputError(f"{MATERIAL_KEY}: {error}") from None
    return with_tracing(with_holds(with_settings(design, document), document), document)


def read_guides(document: Json) -> Floats:
    frame = Frame(0, without_nulls(document))
    rows = frame.rows(GUIDES_KEY, 4, 4, "a list of four coordinates")
    for number, row in enumerate(rows):
        if not all(is_number(value) and abs(value) <= LARGEST_COORDINATE for value in row):
            raise frame.fault(f"{GUIDES_KEY}[{number}]", f"expected four coordinates, not {quoted_json(row)}")
    return np.array(rows, float).reshape(-1, 2, 2)


def read_material(entry: object) -> Material:
    if isinstance(entry, str):
        return material_named(entry)
    if not isinstance(entry, dict):
        raise InputError(f"expected a name or an object, not {quoted_json(entry)}")
    keys = [each.name for each in fields(Material)[1:] if each.default is MISSING or each.name in entry]
    for key in keys:
        if not is_number(entry.get(key)):
            raise InputError(f"{key} must be a number, not {quoted_json(entry.get(key))}")
    return Material(text_of(entry.get("name")) or "custom", **{key: float(entry[key]) for key in keys})
