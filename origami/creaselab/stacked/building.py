"""From a layer order to a model in which no two layers meet."""

from __future__ import annotations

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
from creaselab_lattice.contact.room import TOUCHING, place_of
from creaselab_lattice.material import Material
from creaselab_lattice.measure import triangle_normals, triangle_strains
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats, Ints

GAP = 1e-4
"""Of the sheet's diagonal: the room that most of the paper must have."""
TIGHT_SHARE = 0.1
"""Of the area, which may have less than `GAP`, since layers taper towards their creases."""
GAP_MARGIN = 1.08
STRAIN_ALLOWANCE, LEAST_ALLOWANCE, MOST_ALLOWANCE = 2.5, 0.002, 0.05
"""Paper that wraps a stack has further to go than the stack. It may stretch by this many strain limits."""
USUAL_SHARE, PRESSED_SHARE, PLAN_SHARE = 0.85, 0.97, 0.035
"""Of the allowance: the worst strain, that in a thick stack, and the typical one of drawing layers back."""
LET_GO, ROOM_EFFORTS = 0.7, (0.03, 3.0)
"""The part of `TIGHT_SHARE` that a thick stack gives up at once, and the effort there and elsewhere."""
MOST_ATTEMPTS, ORDER_GROWTH = 5, 4.0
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
    rooms: Floats
    """(T,) from each triangle's centre to the next layer, as a share of the sheet's diagonal."""
    trouble: str = ""
    """What falls short, if anything."""

    @property
    def tight(self) -> float:
        """The share of the area that has less room than `GAP`."""
        return float(self.mesh.areas[self.rooms < GAP].sum() / self.mesh.areas.sum())


def stacked(model: FlatModel, spacing: float, poll: Callable[[], None]) -> Stack:
    """`spacing` is the length of the longer lattice edges, as a share of the sheet's size."""
    design, material = model.design, model.design.material
    flat = Flattened.of(model, matching_mesh(model._reflection, design.sheet_size, spacing))
    allowance, room = allowance_of(material), GAP_MARGIN * GAP * flat.mesh.diagonal / flat.size
    aims, plan = Aims(room, material.thickness / flat.size, USUAL_SHARE * allowance), Plan.of(flat)
    best, pressed = None, False
    for _ in range(MOST_ATTEMPTS):
        plan, overlay = drawn_back(plan, PLAN_SHARE * allowance, poll)
        heights = lifted(plan.flat, plan.points, overlay, aims, poll)
        unordered: Ints = np.empty((0, 2), np.intp)
        if overlay.settle(heights):
            unordered = crossed_rooms(overlay, heights).triangles
            heights = lifted(plan.flat, plan.points, overlay, aims, poll)
        stack = stack_of(plan, overlay, heights, allowance)
        best = min(stack, best or stack, key=lambda each: (each.crossed, bool(each.trouble), each.tight))
        too_tight = stack.tight >= TIGHT_SHARE and not pressed
        if len(overlay.conflicts()) or not (stack.crossed or too_tight):
            break
        if stack.crossed:
            plan = repaired(plan, crossed_rooms(overlay, heights), unordered)
            aims = replace(aims, order_effort=aims.order_effort * ORDER_GROWTH)
        if too_tight:
            aims, pressed = pressed_for_room(aims, stack, allowance), True
    return best or stack


def allowance_of(material: Material) -> float:
    """The most strain that a model may have."""
    return float(np.clip(STRAIN_ALLOWANCE * material.strain_limit, LEAST_ALLOWANCE, MOST_ALLOWANCE))


def pressed_for_room(aims: Aims, stack: Stack, allowance: float) -> Aims:
    """Uses all the strain that is allowed, and lets the tightest paper go so that the rest has its room."""
    order = np.argsort(stack.rooms)
    shares = np.empty(len(order))
    shares[order] = stack.mesh.areas[order].cumsum() / stack.mesh.areas.sum()
    efforts = np.where(shares < LET_GO * TIGHT_SHARE, *ROOM_EFFORTS)
    return replace(
        aims,
        thickness=0.0,
        strain=PRESSED_SHARE * allowance,
        directions=2 * aims.directions,
        room_effort=efforts,
    )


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

    centres, rooms = Rooms.at_centres(overlay), np.full(len(mesh.triangles), np.inf)
    upright = abs(triangle_normals(mesh, positions)[centres.triangles[:, 1], 2])
    np.minimum.at(rooms, centres.triangles[:, 0], centres.rows.of(heights) * upright)
    rooms *= flat.size / mesh.diagonal
    crossed = np.r_[overlay.conflicts()[1::2], crossed_rooms(overlay, heights).triangles[:, 0]]
    # A second opinion, from code that knows nothing of plans and orders.
    pierced = count_crossings(positions, mesh.triangles, mesh.edges, ROUNDING * mesh.diagonal)
    stack = Stack(
        mesh, positions, np.column_stack([firsts[others], others]), bool(len(crossed) or pierced), rooms
    )
    return replace(stack, trouble=trouble_with(stack, int(np.r_[crossed, rooms.argmin()][0]), allowance))


def trouble_with(stack: Stack, tightest: int, allowance: float) -> str:
    mesh, strains = stack.mesh, triangle_strains(stack.mesh, stack.positions)
    if stack.crossed or stack.rooms.min() <= TOUCHING:
        return f"no way was found to part the layers at {place_of(mesh, tightest)}"
    if strains.max() > allowance:
        place = place_of(mesh, int(strains.argmax()))
        return f"parting the layers stretches the paper by {strains.max():.2%} at {place}"
    if stack.tight >= TIGHT_SHARE:
        return (
            f"the stack is too thick for the creases that wrap it, as at {place_of(mesh, tightest)}: "
            f"{stack.tight:.1%} of the paper has under {1e3 * GAP * mesh.diagonal:.2g} mm of room"
        )
    return ""
