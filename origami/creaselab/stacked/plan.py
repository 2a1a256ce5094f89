"""Draws each layer back from the creases that wrap it, with as little strain as will do.

Lengths are shares of the sheet's size.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from creaselab.stacked.flattened import Flattened, gradients_of
from creaselab.stacked.nesting import facing_folds, nested_sides, with_tips_nested
from creaselab.stacked.programme import Limits, Rows, Springs, minimise, staying
from creaselab_kernels._overlay import Overlay
from creaselab_mesh.arrays import Floats, Ints

SETBACK, LEAST_SETBACK = 3e-4, 1e-6
"""How far a crease keeps inside the next if that costs nothing, and at any cost."""
NEAR = 5e-3
"""Paper that is further from a line than this needs no keeping from it."""
NEED, WISH = 1.0, 0.1
"""The forces at which setbacks give way, over the number of triangles. A need strains its own by about 1%."""
STAYING = 1e-3
JITTER = 1e-8
"""Parts the layers that nothing else does, so that no two edges lie exactly along each other."""
MOST_ROUNDS = 8


@dataclass(frozen=True, eq=False)
class Plan:
    """The model from above. Each pair is a side and a triangle."""

    flat: Flattened
    places: Floats
    """(N, 2) of the mesh's vertices."""
    needs: Ints
    """(n, 2) pairs that must not meet."""
    wishes: Ints
    """(m, 2) pairs that have no order, and so had better not."""

    @staticmethod
    def of(flat: Flattened) -> Plan:
        outer, inner = nested_sides(flat)
        return Plan(flat, flat.plan[flat.joints], np.column_stack([outer, inner // 3]), facing_folds(flat))

    @property
    def points(self) -> Floats:
        """(J, 2) of the joints."""
        points = np.empty_like(self.flat.plan)
        points[self.flat.joints] = self.places
        return points


def drawn_back(plan: Plan, strain: float, poll: Callable[[], None]) -> tuple[Plan, Overlay]:
    """`strain` is the typical one. The overlay has conflicts only if no way was found to clear them."""
    for _ in range(MOST_ROUNDS):
        flat, walls = with_tips_nested(plan.flat)
        plan = replace(plan, flat=flat)
        needed = np.unique(np.vstack([walls, parting_lines(flat, plan.points, plan.needs)]), axis=0)
        points = solved(
            flat, plan.points, needed, parting_lines(flat, plan.points, plan.wishes), strain, poll
        )
        points = points + np.random.default_rng(0).uniform(-JITTER, JITTER, points.shape)
        overlay, found = flat.overlay(points), replace(plan, places=points[flat.joints])
        squeezed = needed[distances(points, needed)[0] < LEAST_SETBACK / 2]
        joined = flat.touching(flat.free_to_touch(np.vstack([squeezed[:, ::2], squeezed[:, 1:]])))
        conflicts = overlay.conflicts().reshape(-1, 2)
        if not len(conflicts) and len(joined.plan) == len(points):
            break
        plan = replace(found, flat=joined, needs=np.unique(np.vstack([plan.needs, conflicts]), axis=0))
    return found, overlay


def solved(
    flat: Flattened, points: Floats, needed: Ints, wished: Ints, strain: float, poll: Callable[[], None]
) -> Floats:
    """The unknowns are the moves from `flat.plan`, and the setbacks are linearised at `points`."""
    rows, gaps = setbacks(points, np.vstack([needed, wished]))
    if not len(rows):
        return flat.plan
    size, resting = points.size, gaps + rows.of((flat.plan - points).ravel())
    pressure = strain**2 / len(rows)
    strengths = np.repeat([NEED, WISH], [len(needed), len(wished)]) / len(flat.triangles)
    limits = Limits(rows, LEAST_SETBACK - resting, strengths, pressure)
    # This cancels the pressure once a setback is wide enough.
    pull = rows.matrix(size).T @ np.where(resting < SETBACK, -pressure / SETBACK, 0)
    moves = minimise(size, [*strains(flat), staying(size, STAYING)], [limits], SETBACK, poll, pull)
    return flat.plan + moves.reshape(-1, 2)


def strains(flat: Flattened) -> list[Springs]:
    x, y, gradients = 2 * flat.triangles, 2 * flat.triangles + 1, gradients_of(flat.corners)
    # Rounded coordinates leave faces that don't quite meet.
    misfit = np.einsum("tca,tcb->tab", flat.corners - flat.plan[flat.triangles], gradients)
    shear = Rows(np.hstack([x, y]), np.hstack([gradients[..., 1], gradients[..., 0]]))
    return [
        Springs(Rows(x, gradients[..., 0]), flat.weights, misfit[:, 0, 0]),
        Springs(Rows(y, gradients[..., 1]), flat.weights, misfit[:, 1, 1]),
        Springs(shear, flat.weights / 2, misfit[:, 0, 1] + misfit[:, 1, 0]),
    ]


def parting_lines(flat: Flattened, points: Floats, pairs: Ints) -> Ints:
    """(n, 3) joints, of which the last must stay left of the line through the others, to part the pairs.

    Such a line runs along the side or along one of the triangle's own. Of those that part the two in the flat
    model, the one that does best at `points` is taken.
    """
    sides, corners = flat.sides[pairs[:, 0]], flat.triangles[pairs[:, 1]]
    own = corners[:, [[0, 1], [1, 2], [2, 0]]]
    outward = np.where(flat.hands[pairs[:, 1], None, None] > 0, own[..., ::-1], own)
    lines = np.concatenate([sides[:, None], sides[:, None, ::-1], outward], axis=1)
    kept = np.stack([corners, corners, *[sides[:, [0, 1, 1]]] * 3], axis=1)
    triples = np.stack(np.broadcast_arrays(lines[..., :1], lines[..., 1:], kept), axis=-1)
    shared = (triples[..., 2:] == triples[..., :2]).any(axis=-1)
    before, now = (
        np.where(shared, np.inf, distances(each, triples)[0]).min(axis=2) for each in (flat.plan, points)
    )
    fair = before >= np.minimum(before.max(axis=1, keepdims=True), 0) - flat.noise
    chosen = np.arange(len(pairs)), np.where(fair & np.isfinite(now), now, -np.inf).argmax(axis=1)
    triples = np.unique(triples[chosen][~shared[chosen]], axis=0)
    return np.asarray(triples[distances(flat.plan, triples)[0] < NEAR])


def setbacks(points: Floats, triples: Ints) -> tuple[Rows, Floats]:
    """How each distance changes as the points move, and the distances."""
    gaps, shares, normals = distances(points, triples)
    weights = np.column_stack([shares - 1, -shares, np.ones(len(shares))])[..., None] * normals[:, None]
    return Rows((2 * triples[..., None] + np.arange(2)).reshape(-1, 6), weights.reshape(-1, 6)), gaps


def distances(points: Floats, triples: Ints) -> tuple[Floats, Floats, Floats]:
    """How far each third point is left of the line through the first two, how far along, and the normal."""
    way, offset = (points[triples[..., n]] - points[triples[..., 0]] for n in (1, 2))
    lengths = np.linalg.norm(way, axis=-1)
    normals = way[..., ::-1] * [-1, 1] / lengths[..., None]
    return (offset * normals).sum(axis=-1), (offset * way).sum(axis=-1) / lengths**2, normals
