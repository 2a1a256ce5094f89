"""Turns a mesh that a file lists, which may be incomplete or wrong, into a `Pattern`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from creaselab_mesh.arrays import Bools, Floats, FrozenArrays, Ints, Letters
from creaselab_mesh.audit import array_fault, edge_fault, face_fault
from creaselab_mesh.contacts import cross, lengths_of
from creaselab_mesh.drawing import Drawing, Repair
from creaselab_mesh.indexing import components, distinct_edges, distinct_points, loop_sides
from creaselab_mesh.pattern import Pattern, find_pairs
from creaselab_mesh.planarize import check_drawing, planarize
from creaselab_mesh.regions import find_regions, loop_areas
from creaselab_mesh.repairs import CUT_WORDING, RIM_WORDING, line_name, repair_at
from creaselab_mesh.tolerance import scales_of

# The sine of the largest bend at which two edges still make one straight line.
STRAIGHT = 1e-9


@dataclass(frozen=True, eq=False)
class ListedMesh(FrozenArrays):
    """The fields of a `Pattern`, with finite coordinates and indices in range, but no other promise."""

    vertices: Floats
    edges: Ints
    assignments: Letters
    angles: Floats
    face_starts: Ints
    face_vertices: Ints

    @cached_property
    def areas(self) -> Floats:
        """(F,) positive for a counterclockwise face."""
        return loop_areas(self.vertices, self.face_starts, self.face_vertices)

    @cached_property
    def counterclockwise_vertices(self) -> Ints:
        """`face_vertices` with the clockwise loops reversed."""
        starts, corners = self.face_starts, np.arange(len(self.face_vertices))
        faces = np.repeat(np.arange(len(self.areas)), np.diff(starts))
        mirrored = starts[faces] + starts[faces + 1] - 1 - corners
        return self.face_vertices[np.where(self.areas[faces] < 0, mirrored, corners)]

    @cached_property
    def stacked(self) -> bool:
        """Whether two faces lie on the same side of the edge that they share, however they are listed."""
        sides = loop_sides(self.face_starts, self.counterclockwise_vertices)
        return len(distinct_points(sides.astype(float))[0]) < len(sides)

    @cached_property
    def turned_share(self) -> float:
        """The share of the area whose faces wind the other way than most."""
        total = float(np.abs(self.areas).sum())
        return (1 - abs(float(self.areas.sum())) / total) / 2 if total else 0.0

    def drawing(self, places: Sequence[str] | None) -> Drawing:
        return Drawing(self.vertices[self.edges], self.assignments, self.angles, places)


def pattern_of(
    mesh: ListedMesh, places: Sequence[str], tolerance: float | None
) -> tuple[Pattern, list[Repair]]:
    """Keeps the mesh's own numbering if it is valid, and finds the faces anew if not."""
    drawing = mesh.drawing(places)
    check_drawing(drawing, tolerance)
    scales_of(drawing.segments)
    listed = Pattern(
        mesh.vertices,
        mesh.edges,
        mesh.assignments,
        mesh.angles,
        mesh.face_starts,
        mesh.counterclockwise_vertices,
    )
    fault = array_fault(listed) or edge_fault(listed) or face_fault(listed) or coverage_fault(listed)
    if fault is None and tolerance is None:
        return with_fitting_letters(listed, drawing)
    found = planarize(with_cuts_closed(mesh, drawing), tolerance)
    if fault is None and all(repair.kind not in ("gap", "sliver") for repair in found.repairs):
        return with_fitting_letters(listed, drawing)
    repairs = list(found.repairs)
    if fault and listed.face_count:
        repairs.insert(0, Repair("faces", f"The faces were found anew, because {fault}."))
    for vertex in np.setdiff1d(np.arange(len(mesh.vertices)), mesh.edges):
        x, y = mesh.vertices[vertex].tolist()
        repairs.append(Repair("dropped", "A vertex with no edge was dropped.", (x, y), f"vertex {vertex}"))
    return with_vertex_order(found.pattern, mesh.vertices), repairs


def coverage_fault(pattern: Pattern) -> str | None:
    """Whether creases show that there is more paper than the faces cover."""
    left, right = pattern.edge_faces.T < 0
    if (left & right).any():
        return f"edge {(left & right).argmax()} touches no face"
    creases = np.isin(pattern.assignments, ["M", "V"])
    rim = left | right
    if not (rim & creases).any():
        return None
    regions = find_regions(pattern.vertices, pattern.edges)
    inner = rim & creases & (regions.of_edges != regions.outside).all(axis=1)
    if inner.any() or creases[rim].all():
        return f"edge {(inner if inner.any() else rim).argmax()} is a crease with a face on one side only"
    return None


def with_fitting_letters(pattern: Pattern, drawing: Drawing) -> tuple[Pattern, list[Repair]]:
    """Borders where the paper ends, and cuts where it doesn't."""
    inner, letters = np.minimum(*pattern.edge_faces.T) >= 0, pattern.assignments
    fitting = np.where(inner, np.where(letters == "B", "C", letters), "B")
    repairs = []
    for edge in np.flatnonzero(fitting != letters).tolist():
        kind, wording = ("cut", CUT_WORDING) if inner[edge] else ("border", RIM_WORDING)
        middle = drawing.segments[edge].mean(axis=0)
        repairs.append(repair_at(drawing, edge, middle, kind, wording.format(line_name(drawing, edge))))
    return replace(pattern, assignments=fitting, angles=np.where(inner, pattern.angles, 0.0)), repairs


def opened_cuts(mesh: ListedMesh) -> Bools:
    """(E,) the borders that lie exactly on another border whose face is on the other side."""
    if not len(mesh.areas):
        return np.zeros(len(mesh.edges), bool)
    position = distinct_points(mesh.vertices)[1]
    sides, edges = position[loop_sides(mesh.face_starts, mesh.face_vertices)], position[mesh.edges]
    same = distinct_edges(edges)[1]
    borders = mesh.assignments == "B"
    doubled = np.bincount(same, borders)[same] > 1
    opened: Bools = (
        borders & doubled & (find_pairs(sides, edges) >= 0) & (find_pairs(sides, edges[:, ::-1]) >= 0)
    )
    return opened


def with_cuts_closed(mesh: ListedMesh, drawing: Drawing) -> Drawing:
    """The drawing with one cut for each pair of borders that a cut was opened into."""
    opened = opened_cuts(mesh)
    if not opened.any():
        return drawing
    kept = ~opened
    kept[distinct_edges(distinct_points(mesh.vertices)[1][mesh.edges])[0]] = True
    rows = np.flatnonzero(kept)
    places = None if drawing.places is None else [drawing.places[row] for row in rows.tolist()]
    return Drawing(
        drawing.segments[rows], np.where(opened, "C", drawing.assignments)[rows], drawing.angles[rows], places
    )


def with_vertex_order(pattern: Pattern, listed: Floats) -> Pattern:
    """Puts the vertices that a file lists in the file's order, and new ones after them."""
    first, same = distinct_points(np.concatenate([listed, pattern.vertices]))
    order = np.argsort(first[same[len(listed) :]])
    number = np.argsort(order)
    return replace(
        pattern,
        vertices=pattern.vertices[order],
        edges=number[pattern.edges],
        face_vertices=number[pattern.face_vertices],
    )


def untriangulated(mesh: ListedMesh) -> Drawing:
    """The lines of the pattern that a lattice was made from: no J edges, and creases whole again."""
    drawing = with_cuts_closed(mesh, mesh.drawing(None))
    kept = drawing.assignments != "J"
    ends, letters, angles = (
        drawing.segments[kept].reshape(-1, 2),
        drawing.assignments[kept],
        drawing.angles[kept],
    )
    point = distinct_points(ends)[1]
    twofold = np.flatnonzero(np.bincount(point)[point] == 2)
    joints = twofold[np.argsort(point[twofold])].reshape(-1, 2)
    one, other = (ends[joints ^ 1] - ends[joints]).transpose(1, 0, 2)
    left, right = (joints // 2).T
    joints = joints[
        (np.abs(cross(one, other)) <= STRAIGHT * lengths_of(one) * lengths_of(other))
        & ((one * other).sum(axis=1) < 0)
        & (letters[left] == letters[right])
        & (angles[left] == angles[right])
    ]
    lines = components(len(letters), joints // 2)
    outer: Ints = np.delete(np.arange(len(ends)), joints.ravel())
    outer = outer[np.argsort(lines[outer // 2], kind="stable")].reshape(-1, 2)
    return Drawing(ends[outer], letters[outer[:, 0] // 2], angles[outer[:, 0] // 2])
