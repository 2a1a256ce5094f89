"""Wavefront OBJ, flat or folded, with the crease marks `#e i j type degrees` of origami programs."""

from __future__ import annotations

import re
from array import array
from dataclasses import dataclass, field, replace

import numpy as np

from creaselab.design import Design
from creaselab.formats.readers.limits import MAX_SEGMENTS, check_count
from creaselab.formats.readers.surfaces import (
    TURNED_BY_ROUNDING,
    in_plane,
    mirrored,
    recover_pattern,
    with_every_side,
)
from creaselab.formats.readers.text import (
    check_matches,
    decode_text,
    filled_lines,
    note_stray_line,
    parse_coordinate,
    quoted,
)
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import distinct_edges
from creaselab_mesh.listed import ListedMesh, pattern_of, untriangulated
from creaselab_mesh.pattern import find_pairs
from creaselab_mesh.planarize import planarize

# Freeform Origami and Origami Simulator, and then ORIPA. Type 1 is also Oriedita's border.
LETTERS = {0: "B", 1: "F", 2: "V", 3: "M"}
ORIPA_LETTERS = {0: "F", 1: "B", 2: "M", 3: "V", 4: "U"}
_MAX_CORNERS = 12 * MAX_SEGMENTS
_MARK = re.compile(r"#?e(\s+-?\d+){3}", re.IGNORECASE)
_APPEARANCE = frozenset({"vn", "vp", "g", "o", "s", "mg", "usemtl", "mtllib"})


@dataclass
class _Content:
    positions: array[float] = field(default_factory=lambda: array("d"))
    texture: array[float] = field(default_factory=lambda: array("d"))
    starts: list[int] = field(default_factory=lambda: [0])
    loops: array[int] = field(default_factory=lambda: array("q"))
    corner_places: array[int] = field(default_factory=lambda: array("q"))
    """Beside `loops`, if asked for: each corner's texture coordinate, or -1."""
    marks: array[float] = field(default_factory=lambda: array("d"))
    """Two vertices, the type and the angle."""
    mark_places: list[str] = field(default_factory=list)
    heading: list[str] = field(default_factory=list)
    """The comments before the first vertex."""
    strays: list[Repair] = field(default_factory=list)

    def credit(self, name: str) -> str:
        return next(
            (line.partition(":")[2].strip() for line in self.heading if line.lower().startswith(name)), ""
        )

    def says(self, words: str) -> bool:
        return any(re.match(words, " ".join(line.split()), re.IGNORECASE) for line in self.heading)


def read_obj(data: bytes, tolerance: float | None = None) -> Design:
    content = _parse(decode_text(data))
    positions, texture = np.array(content.positions).reshape(-1, 3), np.array(content.texture).reshape(-1, 2)
    if not content.loops and not content.marks:
        raise InputError("there are no lines: the file has no faces and no crease marks")
    ours, oripa = content.says("(folded|a crease pattern) by creaselab"), content.says("created by oripa")
    mesh, places, repairs = _marked_mesh(content, positions[:, :2], ours, oripa)
    if ours and len(texture) == len(positions):
        drawing = untriangulated(_completed(replace(mesh, vertices=texture), "J"))
        found = planarize(drawing, tolerance or 0.0)
        pattern, mended = found.pattern, list(found.repairs)
    else:
        mesh, flattened = _flat_mesh(mesh, positions, "J" if ours else "F" if places else "U", oripa)
        places += ["a side of a face"] * (len(mesh.edges) - len(places))
        pattern, mended = pattern_of(mesh, places, tolerance)
        repairs += flattened
    design = Design(
        pattern,
        title=content.credit("title:"),
        author=content.credit("author:"),
        # OBJ has no mark for a cut, and Oriedita's border is the others' flat crease.
        repairs=(*content.strays, *repairs, *(each for each in mended if not (ours and each.kind == "cut"))),
    )
    return replace(design, sheet_size=pattern.size) if ours else design


def obj_surface(data: bytes) -> tuple[Floats, Ints]:
    """The points in space, and each face as a fan of triangles."""
    content = _parse(decode_text(data))
    return np.array(content.positions).reshape(-1, 3), np.array(content.loops, np.intp)[_fans(content)]


def obj_panels(data: bytes) -> tuple[Floats, Ints, Floats | None, list[Repair]]:
    """The points, the triangles, (T, 3, 2) their corners' `vt` if all have them, and what was left out."""
    content = _parse(decode_text(data), textured=True)
    if not content.loops:
        raise InputError("there are no faces")
    positions, texture = np.array(content.positions).reshape(-1, 3), np.array(content.texture).reshape(-1, 2)
    loops, places = np.array(content.loops, np.intp), np.array(content.corner_places, np.intp)
    if places.max() < 0 and len(texture) == len(positions):
        places = loops
    textured = places.min() >= 0
    by_texture = textured and in_plane(positions[loops]) is None
    corners = _fans(content, np.pad(texture[places], ((0, 0), (0, 1))) if by_texture else positions[loops])
    return positions, loops[corners], texture[places[corners]] if textured else None, content.strays


def _fans(content: _Content, points: Floats | None = None) -> Ints:
    """(T, 3) numbers in `loops`. With each corner's point, a face that no fan covers is cut another way."""
    starts = np.array(content.starts)
    faces = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    lasts = np.flatnonzero(np.arange(len(faces)) >= starts[faces] + 2)
    fans, owners = np.column_stack([starts[faces[lasts]], lasts - 1, lasts]), faces[lasts]
    if points is not None:
        normals = np.cross(*(points[fans.T[1:]] - points[fans[:, 0]]))
        totals = np.column_stack([np.bincount(owners, axis) for axis in normals.T])
        for face in np.unique(owners[np.vecdot(normals, totals[owners]) <= 0]):
            flat = np.delete(points[starts[face] : starts[face + 1]], np.abs(totals[face]).argmax(), axis=1)
            if (cut := _ears(flat)) is not None:
                fans[owners == face] = starts[face] + cut
    return fans


def _ears(ring: Floats) -> Ints | None:
    """(n - 2, 3) in the ring's own sense, unless it crosses itself."""
    import shapely

    polygon, numbers = shapely.Polygon(ring), {(x, y): number for number, (x, y) in enumerate(ring.tolist())}
    if not polygon.is_valid:
        return None
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(polygon)).tolist()
    found = np.sort(np.reshape([numbers[x, y] for x, y in corners], (-1, 4))[:, :3])
    return found if len(found) == len(ring) - 2 else None


def _parse(text: str, textured: bool = False) -> _Content:
    for word, limit, what in (("v", 2 * MAX_SEGMENTS, "vertices"), ("f", 4 * MAX_SEGMENTS, "faces")):
        check_matches(rf"[\r\n] *+[{word}{word.upper()}]\s", text, limit, what)
    content = _Content()
    for number, line in filled_lines(re.sub(r"(?<=[\d ])\\\r?\n(?=[\s\d-])", " ", text)):
        place, count = f"line {number}", len(content.positions) // 3
        if line.startswith("#") and not _MARK.match(line):
            if not count:
                content.heading.append(line[1:].strip())
            continue
        word, *fields = line.removeprefix("#").partition("#")[0].split(maxsplit=MAX_SEGMENTS)
        word = word.lower()
        if word in ("v", "vt"):
            if len(fields) < (2 if word == "v" else 1):
                raise InputError(f"{place}: expected coordinates, not {quoted(line)}")
            numbers = [*(parse_coordinate(text, place) for text in fields[:3]), 0.0]
            (content.positions if word == "v" else content.texture).extend(numbers[: 3 if word == "v" else 2])
        elif word == "f":
            if len(fields) < 3:
                raise InputError(f"{place}: a face needs three vertices, not {quoted(line)}")
            check_count(len(content.loops) + len(fields), _MAX_CORNERS, "corners of faces")
            content.loops.extend(_vertex(text, count, place) for text in fields)
            content.starts.append(len(content.loops))
            for corner in fields if textured else ():
                vt = f"{corner}/".split("/")[1]
                content.corner_places.append(
                    _vertex(vt, len(content.texture) // 2, f"{place}: vt") if vt else -1
                )
        elif word == "e":
            if len(fields) < 3:
                raise InputError(f"{place}: expected two vertices and a type, not {quoted(line)}")
            content.marks.extend(_vertex(text, count, place) for text in fields[:2])
            content.marks.extend(parse_coordinate(text, place) for text in [*fields[2:4], "0"][:2])
            content.mark_places.append(place)
        elif word not in _APPEARANCE:
            note_stray_line(content.strays, number, line)
    return content


def _vertex(text: str, count: int, place: str) -> int:
    """From 0. A negative number counts back from the last vertex so far."""
    try:
        number = int(text.partition("/")[0])
    except ValueError:
        raise InputError(f"{place}: {quoted(text)} is not a vertex number") from None
    if not 0 < abs(number) <= count:
        raise InputError(f"{place}: there is no vertex {quoted(text)} among the {count:,} before this line")
    return number - 1 if number > 0 else count + number


def _marked_mesh(
    content: _Content, vertices: Floats, ours: bool, oripa: bool
) -> tuple[ListedMesh, list[str], list[Repair]]:
    """The faces with the marked edges alone, whose angles are NaN if the file gives none."""
    marks = np.array(content.marks).reshape(-1, 4)
    rows = distinct_edges(marks[:, :2].astype(np.intp))[0]  # Freeform Origami lists every edge twice.
    edges, types, degrees = marks[rows, :2].astype(np.intp), marks[rows, 2], marks[rows, 3]
    places, table = [content.mark_places[row] for row in rows.tolist()], ORIPA_LETTERS if oripa else LETTERS
    letters = np.select([types == number for number in table], list(table.values()), "U")
    repairs = [
        Repair(
            "letter",
            f"The type {types[edge]:g} is unknown; the edge was left unassigned.",
            place=places[edge],
        )
        for edge in np.flatnonzero(~np.isin(types, list(table))).tolist()
    ]
    sizes = np.radians(np.minimum(np.abs(degrees), 180))
    if not ours and not sizes.any():
        sizes[:] = np.nan
    angles = np.select([letters == "V", letters == "M"], [sizes, -sizes])
    starts, loops = np.array(content.starts), np.array(content.loops, np.intp)
    if len(loops) and len(edges) and not oripa:
        from_faces = with_every_side(
            ListedMesh(vertices, edges[:0], letters[:0], angles[:0], starts, loops), "F"
        )
        sides = find_pairs(np.sort(from_faces.edges), np.sort(edges))
        letters = np.where((letters == "F") & (sides >= 0), from_faces.assignments[sides], letters)
        kept = (letters != "F") | (sides >= 0)  # Its diagonals of faces are no creases.
        edges, letters, angles = edges[kept], letters[kept], angles[kept]
        places = [place for place, keep in zip(places, kept, strict=True) if keep]
    return ListedMesh(vertices, edges, letters, angles, starts, loops), places, repairs


def _completed(mesh: ListedMesh, unmarked: str) -> ListedMesh:
    full = np.where(mesh.assignments == "V", np.pi, -np.pi)
    mesh = replace(mesh, angles=np.where(np.isnan(mesh.angles), full, mesh.angles))
    return with_every_side(mesh, unmarked) if len(mesh.areas) else mesh


def _flat_mesh(
    mesh: ListedMesh, positions: Floats, unmarked: str, oripa: bool
) -> tuple[ListedMesh, list[Repair]]:
    if (vertices := in_plane(positions)) is not None:
        flat = replace(mesh, vertices=vertices)
        if not (flat.turned_share > TURNED_BY_ROUNDING and flat.stacked):
            note = Repair(
                "letter", "There are no crease marks; the edges between faces were left unassigned."
            )
            flat = mirrored(flat) if oripa or flat.areas.sum() < 0 else flat
            return _completed(flat, unmarked), [] if len(mesh.edges) else [note]
    if not len(mesh.areas):
        raise InputError("this is a folded form, and it has no faces to lay out flat")
    no_orders: Ints = np.empty((0, 3), np.intp)
    try:
        return recover_pattern(positions, mesh, no_orders, first_number=1)
    except InputError as error:
        raise InputError(f"this surface does not unroll into a flat sheet: {error}") from None
