"""From a layer order to a model in which no two layers meet."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from creaselab.flat.model import FlatModel
from creaselab.stacked.flattened import Flattened
from creaselab.stacked.heights import Aims, Rooms, lifted
from creaselab.stacked.meshing import matching_mesh
from creaselab.stacked.plan import Plan, drawn_back
from creaselab.stacked.programme import Rows
from creaselab_kernels._crossings import count_crossings
from creaselab_kernels._overlay import Overlay
from creaselab_lattice.measure import triangle_normals, triangle_strains
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints

GAP, TOUCHING = 1e-4, 1e-6
"""Shares of the sheet's diagonal: the room that most of the paper must have, and that all of it must."""
TIGHT_SHARE = 0.1
"""Of the area, which may have less than `GAP`, since layers taper towards their creases."""
GAP_MARGIN = 1.08
STRAIN_ALLOWANCE, LEAST_ALLOWANCE, MOST_ALLOWANCE = 2.5, 0.002, 0.05
"""Paper that wraps a stack has further to go than the stack. It may stretch by this many strain limits."""
SLOPE_SHARE, PLAN_SHARE = 0.78, 0.035
"""Of the allowance: what the steepest slope takes, and the typical strain of drawing layers back."""
MOST_REPAIRS = 4
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Stack:
    mesh: Triangulation
    positions: Floats
    """(N, 3) m."""
    touches: Ints
    """(n, 2) vertices that lie in one place, because their tips can't be parted without tearing."""
    crossed: bool
    """Whether some layers could not be put in order."""
    trouble: str
    """What falls short, if anything."""


def stacked(model: FlatModel, spacing: float, poll: Callable[[], None]) -> Stack:
    """`spacing` is the length of the longer lattice edges, as a share of the sheet's size."""
    design = model.design
    flat = Flattened.of(model, matching_mesh(model._solver.reflection, design.sheet_size, spacing))
    allowance = max(STRAIN_ALLOWANCE * design.material.strain_limit, LEAST_ALLOWANCE)
    aims = Aims(
        room=GAP_MARGIN * GAP * flat.mesh.diagonal / flat.size,
        thickness=design.material.thickness / flat.size,
        steepest=math.sqrt(2 * SLOPE_SHARE * min(allowance, MOST_ALLOWANCE)),
    )
    strain = PLAN_SHARE * min(allowance, MOST_ALLOWANCE)
    plan = Plan.of(flat)
    for repair in range(MOST_REPAIRS + 1):
        plan, overlay = drawn_back(plan, strain, poll)
        heights = lifted(plan.flat, plan.points, overlay, aims, poll)
        unordered: Ints = np.empty((0, 2), np.intp)
        if overlay.settle(heights):
            unordered = crossed_rooms(overlay, heights).triangles
            heights = lifted(plan.flat, plan.points, overlay, aims, poll)
        crossed = crossed_rooms(overlay, heights)
        if not len(crossed.rows) or len(overlay.conflicts()) or repair == MOST_REPAIRS:
            break
        plan = repaired(plan, crossed, unordered)
    return stack_of(plan, overlay, heights, allowance)


def crossed_rooms(overlay: Overlay, heights: Floats) -> Rooms:
    rows, triangles = Rooms.at_corners(overlay)
    crossed = rows.of(heights) <= 0
    return Rooms(Rows(rows.columns[crossed], rows.weights[crossed]), triangles[crossed])


def repaired(plan: Plan, crossed: Rooms, unordered: Ints) -> Plan:
    """Triangles without an order are moved apart. Others lack room in a tip, and may touch there."""
    flat, (rows, triangles) = plan.flat, crossed
    pairs = np.vstack([unordered, triangles])
    pairs = pairs[flat.orders[tuple(flat.mesh.pattern_faces[pairs].T)] == 0]
    pairs = np.vstack([pairs, pairs[:, ::-1]])
    sides = np.column_stack([(3 * pairs[:, :1] + np.arange(3)).ravel(), pairs[:, 1].repeat(3)])
    sides = sides[(flat.folds | (flat.twins < 0))[sides[:, 0]]]
    needs = np.unique(np.vstack([plan.needs, sides]), axis=0)
    if len(unordered) and len(needs) > len(plan.needs):
        return replace(plan, needs=needs)
    nearest = np.column_stack([rows.weights.argmax(axis=1), rows.weights.argmin(axis=1)])
    tips = flat.free_to_touch(np.take_along_axis(rows.columns, nearest, axis=1))
    return replace(plan, flat=flat.touching(tips), needs=needs)


def stack_of(plan: Plan, overlay: Overlay, heights: Floats, allowance: float) -> Stack:
    flat, mesh = plan.flat, plan.flat.mesh
    positions = np.column_stack([plan.places, heights[flat.joints]]) * flat.size
    firsts = np.unique(flat.joints, return_index=True)[1][flat.joints]
    others = np.flatnonzero(firsts != np.arange(len(firsts)))
    conflicts = overlay.conflicts().reshape(-1, 2)[:, 1]
    crossed = np.r_[conflicts, crossed_rooms(overlay, heights).triangles[:, 0]]

    # A second opinion, from code that knows nothing of plans and orders.
    pierced = count_crossings(positions, mesh.triangles, mesh.edges, ROUNDING * mesh.diagonal)

    centres, rooms = Rooms.at_centres(overlay), np.full(len(mesh.triangles), np.inf)
    upright = abs(triangle_normals(mesh, positions)[centres.triangles[:, 1], 2])
    np.minimum.at(
        rooms, centres.triangles[:, 0], centres.rows.of(heights) * upright * flat.size / mesh.diagonal
    )
    tight, strains = mesh.areas[rooms < GAP].sum() / mesh.areas.sum(), triangle_strains(mesh, positions)

    def place(triangle: np.intp) -> str:
        x, y = mesh.points[mesh.triangles[triangle]].mean(axis=0) / mesh.scale + mesh.origin
        return f"({x:.4g}, {y:.4g})"

    trouble = ""
    if len(crossed) or pierced or rooms.min() <= TOUCHING:
        where = place(crossed[0] if len(crossed) else rooms.argmin())
        trouble = f"the layers at {where} can't be parted without tearing"
    elif strains.max() > allowance:
        trouble = (
            f"parting the layers stretches the paper by {strains.max():.1%} at {place(strains.argmax())}"
        )
    elif tight >= TIGHT_SHARE:
        trouble = (
            f"the stack is too thick for the creases that wrap it, as at {place(rooms.argmin())}: "
            f"{tight:.1%} of the paper has under {1e3 * GAP * mesh.diagonal:.2g} mm of room"
        )
    return Stack(
        mesh, positions, np.column_stack([firsts[others], others]), bool(len(crossed) or pierced), trouble
    )
