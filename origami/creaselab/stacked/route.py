"""The layer-order route of a fold with contact."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from creaselab.design import Design
from creaselab.flat.layering import fold_flat
from creaselab.stacked.building import GAP, TIGHT_SHARE, stacked
from creaselab.stacked.meshing import TooIntricateError
from creaselab_lattice.contact.sheets import parted
from creaselab_lattice.folding.by_equilibrium import Tally
from creaselab_lattice.folding.sheet import Frame, Progress, Sheet
from creaselab_lattice.holds import Holds
from creaselab_lattice.lattice import TRUE_BENDING, State
from creaselab_lattice.measure import fold_angles_towards, triangle_normals
from creaselab_mesh.pattern import find_pairs

TYPICAL_ITERATIONS = 50
SEARCH_SECONDS = 20.0
FIRMNESS = 1e4
"""For a solver that carries on from the model: about what keeps a thick stack in shape."""


class Built(NamedTuple):
    frames: list[Frame]
    """None at all if no model without crossings was found."""
    trouble: str


def why_not_by_layers(design: Design, sheet: Sheet, fraction: float) -> str:
    """Empty if the fold asks for nothing but a flat model."""
    pattern = design.pattern
    driven = (pattern.assignments == "M") | (pattern.assignments == "V")
    if not driven.any() or not np.allclose(abs(pattern.angles[driven]), np.pi):
        return "not every crease folds flat"
    if sheet.holds != Holds() or sheet.seams:
        return "pins, rigid faces and stitches can't be built in"
    return "" if abs(fraction) == 1 else "it builds only the finished model, at 100%"


def with_room(frame: Frame) -> Frame:
    """Holds a flat model that was found in another way to the same room as this route's."""
    from scipy.spatial import KDTree

    mesh, positions = frame.sheet.mesh, frame.state.positions
    least = min(GAP * mesh.diagonal, frame.sheet.material.thickness / 2)
    corners, normals = positions[mesh.triangles], triangle_normals(mesh, positions)
    centres = corners.mean(axis=1)
    radii = np.linalg.norm(corners - centres[:, None], axis=2).max(axis=1) + least
    near = KDTree(centres).query_ball_point(centres, radii)
    under, over = np.repeat(np.arange(len(near)), list(map(len, near))), np.concatenate(near)
    close = (under != over) & (abs(np.vecdot(centres[over] - centres[under], normals[under])) < least)
    under, over = under[close], over[close]
    offsets = corners[under] - centres[over, None]
    inside = np.vecdot(np.cross(offsets, np.roll(offsets, -1, axis=1)), normals[under, None]).min(axis=1) >= 0
    tight = mesh.areas[np.unique(over[inside])].sum() / mesh.areas.sum()
    if frame.trouble or tight < TIGHT_SHARE:
        return frame
    trouble = f"the layers are pressed flat: {tight:.1%} of the paper has under {1e3 * least:.2g} mm of room"
    return replace(frame, trouble=trouble)


def by_layers(
    design: Design, sheet: Sheet, fractions: Sequence[float], spacing: float, progress: Progress | None
) -> Built:
    """The finished model, after the flat sheet if there are several fractions. No way between is known."""
    tally = Tally(progress, expected=TYPICAL_ITERATIONS)
    model = fold_flat(design, time_limit=SEARCH_SECONDS, progress=progress and (lambda _: progress(0.0)))
    if not model.foldable:
        cause = model.conflict.message if model.conflict else "The search for one reached its time limit."
        return Built([], f"the layers have no order. {cause.rstrip('.')}")
    try:
        stack = stacked(model, spacing, tally.count)
    except TooIntricateError as error:
        return Built([], str(error))
    if stack.crossed:
        return Built([], stack.trouble)

    sheet, fraction = sheet.on(stack.mesh), fractions[-1]
    positions = stack.positions * (1, 1, fraction)
    hinges = find_pairs(np.sort(stack.mesh.edges, axis=1), np.sort(sheet.lattice.hinge_ends, axis=1))
    state = State(
        positions, np.zeros_like(positions), fold_angles_towards(stack.mesh, positions, fraction)[hinges]
    )
    flat = Frame(sheet, replace(State.at_rest(sheet.lattice), positions=parted(sheet)), 0.0, TRUE_BENDING, 0)
    firmness = min(FIRMNESS, sheet.lattice.full_firmness)
    last = Frame(sheet.touching(stack.touches), state, fraction, firmness, tally.done, stack.trouble)
    return Built([flat, last] if len(fractions) > 1 else [last], stack.trouble)
