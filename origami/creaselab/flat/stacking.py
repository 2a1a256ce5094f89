"""The solved order of the layers, carried over to the triangles of a shape that `fold` has folded flat."""

from __future__ import annotations

import math
import time
from dataclasses import replace

import numpy as np
import shapely

from creaselab.design import Design
from creaselab.flat.layering import fold_flat
from creaselab.flat.model import FlatModel
from creaselab.flat.panels import merged
from creaselab.flat.reflection import Reflection, folds, joins, reflect
from creaselab.flat.solver import FINEST_NOISE
from creaselab.render.layers import CLOSED, STACK_SLACK, Layers, Patches, centred_levels
from creaselab_kernels._layers import Rules, Shapes
from creaselab_lattice.locate import weights_in
from creaselab_lattice.measure import fold_angles
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints, Letters
from creaselab_mesh.pattern import Pattern, find_pairs

STRAY_SHARE = 0.01
"""Of the creases' length. Rounding leaves very short creases at any angle in a shape that is flat."""
SOLVING_SECONDS = 20.0
MOST_FACE_PAIRS, MOST_TRIANGLE_PAIRS = 20_000_000, 2_000_000
"""Whose bounding boxes overlap. Beyond the first no order is sought, and beyond the second none is listed."""
SAMPLED_BOXES = 128


class OutOfTimeError(Exception):
    """Unwinds a solve that a picture can't wait for."""


class Stacker:
    """For the shapes of one design. It keeps its last answer, since the frames of a fold share it."""

    def __init__(self, design: Design, chosen: FlatModel | None = None) -> None:
        """`chosen` is the state for shapes whose creases lie as its own do. Others get their first."""
        self.design, self.chosen = design, chosen
        self._solved: tuple[bytes, FlatModel | None] = (b"", None)
        self._stacked: tuple[FlatModel, Triangulation, Layers] | None = None

    def layers(self, mesh: Triangulation, positions: Floats, percent: float) -> Layers | None:
        """None unless the shape is folded flat, and its layers have an order."""
        if (model := self._model(mesh, positions, percent)) is None:
            return None
        if not self._stacked or self._stacked[:2] != (model, mesh):
            self._stacked = model, mesh, layers_of(model, mesh)
        return self._stacked[2]

    def face_orders(self, mesh: Triangulation, positions: Floats, percent: float) -> Ints:
        """(n, 3) FOLD's `faceOrders` of the triangles. Empty unless the shape lies as the flat model does."""
        none = np.empty((0, 3), np.intp)
        if (model := self._model(mesh, positions, percent)) is None:
            return none
        corners = folded_triangles(model._reflection, mesh)
        if misfit_of(corners * mesh.scale, positions[mesh.triangles]) > STACK_SLACK * mesh.diagonal:
            return none
        if boxes_meeting(corners.min(axis=1), corners.max(axis=1)) > MOST_TRIANGLE_PAIRS:
            return none
        pairs = overlapping((corners - corners[0, 0]) / model.design.pattern.size, model._tolerance)
        faces = mesh.pattern_faces[pairs]
        over, under = (find_pairs(model.orders, each) >= 0 for each in (faces, faces[:, ::-1]))
        return np.column_stack([pairs, np.where(over == model.front_up[faces[:, 1]], 1, -1)])[over | under]

    def _model(self, mesh: Triangulation, positions: Floats, percent: float) -> FlatModel | None:
        pattern = self.design.pattern
        if (letters := letters_as_folded(pattern, mesh, positions, percent)) is None:
            return None
        if self.chosen and np.array_equal(letters, self.chosen.design.pattern.assignments):
            return self.chosen
        if letters.tobytes() != self._solved[0]:
            angles = math.pi * ((letters == "V").astype(int) - (letters == "M"))
            self._solved = letters.tobytes(), solved(replace(pattern, assignments=letters, angles=angles))
        return self._solved[1]


def letters_as_folded(
    pattern: Pattern, mesh: Triangulation, positions: Floats, percent: float
) -> Letters | None:
    """(E,) with F for a crease that lies open. None unless all are open or shut, and some are shut."""
    hinges = (mesh.pattern_edges >= 0) & (mesh.edge_triangles[:, 1] >= 0)
    edges, lengths, creases = mesh.pattern_edges[hinges], mesh.lengths[hinges], folds(pattern)
    turning = np.bincount(edges, lengths * abs(fold_angles(mesh, positions)[hinges]), len(creases))
    reached = turning / (pattern.edge_lengths * mesh.scale)
    free, targets = pattern.assignments == "U", pattern.angles * percent / 100
    shut = creases & (np.where(free, reached, abs(targets)) > CLOSED)
    stray = joins(pattern) & np.where(shut, reached <= CLOSED, reached >= math.pi - CLOSED)
    if not shut.any() or pattern.edge_lengths[stray].sum() > STRAY_SHARE * pattern.edge_lengths[shut].sum():
        return None
    return np.select([~creases, ~shut, free, targets > 0], [pattern.assignments, "F", "U", "V"], "M")


def has_too_many_overlaps(pattern: Pattern) -> bool:
    """For an order that nobody has asked for."""
    corners, firsts = reflect(pattern).corners, pattern.face_starts[:-1]
    low, high = np.minimum.reduceat(corners, firsts), np.maximum.reduceat(corners, firsts)
    return boxes_meeting(low, high) > MOST_FACE_PAIRS


def solved(pattern: Pattern) -> FlatModel | None:
    if has_too_many_overlaps(pattern):
        return None
    deadline = time.perf_counter() + SOLVING_SECONDS

    def watch(_: float) -> None:
        if time.perf_counter() > deadline:
            raise OutOfTimeError

    try:
        model = fold_flat(Design(pattern), progress=watch, explain=False)
    except OutOfTimeError:
        return None
    return model if model.foldable and model.overlaps else None


def boxes_meeting(low: Floats, high: Floats) -> float:
    """About how many pairs of boxes (n, 2) overlap, from a sample."""
    sample = np.linspace(0, len(low) - 1, SAMPLED_BOXES).astype(int)
    meeting = ((low[sample, None] < high) & (high[sample, None] > low)).all(axis=2)
    return float(meeting.mean()) * len(low) ** 2 / 2


def folded_triangles(reflection: Reflection, mesh: Triangulation) -> Floats:
    """(T, 3, 2) in the pattern's coordinates."""
    points = mesh.on_pattern(mesh.points)
    return reflection.moved(points[mesh.triangles], mesh.pattern_faces[:, None])


def misfit_of(flat: Floats, placed: Floats) -> float:
    """The furthest that points (..., 2) lie from points (..., 3), after the best rigid motion."""
    flat, placed = (
        rows - rows.mean(axis=0) for rows in (flat.reshape(-1, 2), placed.reshape(-1, 3).astype(float))
    )
    left, _, right = np.linalg.svd(flat.T @ placed, full_matrices=False)
    return float(np.linalg.norm(flat @ left @ right - placed, axis=1).max())


def overlapping(triangles: Floats, tolerance: float) -> Ints:
    """(n, 2) the pairs of triangles (T, 3, 2) that overlap by more than the tolerance."""
    count = len(triangles)
    shapes = Shapes(
        count,
        triangles.reshape(-1, 2),
        3 * np.arange(count + 1),
        np.arange(count),
        FINEST_NOISE,
        lambda: None,
    )
    no_seams = np.empty((0, 4)), np.empty((0, 2), np.int32), np.empty(0, bool)
    rules = Rules(shapes, *no_seams, tolerance, lambda: None)
    return rules.faces(2 * np.arange(rules.pair_count, dtype=np.int32)).reshape(-1, 2)


def layers_of(model: FlatModel, mesh: Triangulation) -> Layers:
    """A level for each face, and patches where faces overlap in a cycle, which no levels can show."""
    upward = np.ascontiguousarray(model.orders[:, ::-1], np.int64)
    levels = centred_levels(np.zeros(len(model.front_up)), upward)
    facing = np.where(model.front_up, 1, -1)
    return Layers(
        lifts=(levels * facing)[mesh.pattern_faces],
        slacks=np.full(len(mesh.triangles), STACK_SLACK * mesh.diagonal),
        patches=patches_of(model, mesh, levels) if (np.diff(levels[upward]) <= 0).any() else None,
    )


def patches_of(model: FlatModel, mesh: Triangulation, levels: Floats) -> Patches | None:
    """The parts of the outermost faces that their levels would hide, from above and from below."""
    cells, corners = model._cells, folded_triangles(model._reflection, mesh)
    depths, triangles = np.diff(cells.starts), np.asarray(shapely.polygons(corners))
    found = []
    for way, outermost in ((1, cells.tops), (-1, cells.bottoms)):
        rivals = way * levels[cells.faces] >= way * levels[outermost].repeat(depths)
        hidden = (np.add.reduceat(rivals, cells.starts[:-1], dtype=np.intp) > 1) & ~cells.slivers
        for face, region in merged(cells.polygons[hidden], outermost[hidden]).items():
            own = np.flatnonzero(mesh.pattern_faces == face)
            parts, rows = shapely.get_parts(shapely.intersection(triangles[own], region), return_index=True)
            pieces, owners = shapely.get_parts(
                shapely.constrained_delaunay_triangles(parts), return_index=True
            )
            lift = way * (1 if model.front_up[face] else -1) * (abs(levels).max() + 1)
            points = shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3]
            found.append((own[rows[owners]], points, np.full(len(pieces), lift)))
    if not found:
        return None
    parents, points, lifts = map(np.concatenate, zip(*found, strict=True))
    weights = np.stack([weights_in(corners[parents], points[:, corner, None]) for corner in range(3)], axis=1)
    # A patch must show the same side as its triangle.
    weights = np.where(np.linalg.det(weights)[:, None, None] < 0, weights[:, ::-1], weights)
    return Patches(parents, weights, lifts)
