"""The layer-order route of a fold with contact."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from creaselab.design import Design
from creaselab.flat.layering import fold_flat
from creaselab.stacked.building import GAP, TIGHT_SHARE, stacked
from creaselab.stacked.flaps import freeing_orders, partly_folded, with_flaps_open
from creaselab.stacked.meshing import TooIntricateError
from creaselab.stacked.turning import state_of, with_flaps_turned
from creaselab_kernels.device import Device
from creaselab_lattice.contact.room import crowded
from creaselab_lattice.contact.sheets import parted
from creaselab_lattice.folding.by_equilibrium import Tally
from creaselab_lattice.folding.sheet import Frame, Progress, Sheet
from creaselab_lattice.holds import Holds
from creaselab_lattice.lattice import TRUE_BENDING, State
from creaselab_lattice.measure import fold_angles_towards

TYPICAL_ITERATIONS = 50
SEARCH_SECONDS = 20.0
MOST_FLAPS = 0.5
"""The share of the creases' length that may stop short of flat."""
FIRMNESS = 1e4
"""For a solver that carries on from the model: about what keeps a thick stack in shape."""


class Built(NamedTuple):
    frames: list[Frame]
    """None at all if no model without crossings was found."""
    trouble: str


def why_not_by_layers(design: Design, sheet: Sheet, fraction: float) -> str:
    """Empty if the fold asks for nothing but a flat model, and perhaps some flaps that stand out from it."""
    pattern = design.pattern
    lengths = pattern.edge_lengths * np.isin(pattern.assignments, ("M", "V"))
    if lengths @ partly_folded(pattern) >= MOST_FLAPS * lengths.sum():
        return "too few of the creases fold flat"
    if sheet.holds != Holds() or sheet.seams:
        return "pins, rigid faces and stitches can't be built in"
    return "" if abs(fraction) == 1 else "it builds only the finished model, at 100%"


def with_room(frame: Frame) -> Frame:
    """Holds a flat model that was found in another way to the same room as this route's."""
    mesh, positions = frame.sheet.mesh, frame.state.positions
    least = min(GAP * mesh.diagonal, frame.sheet.material.thickness / 2)
    tight = mesh.areas[crowded(mesh, positions, least)].sum() / mesh.areas.sum()
    if frame.trouble or tight < TIGHT_SHARE:
        return frame
    trouble = f"the layers are pressed flat: {tight:.1%} of the paper has under {1e3 * least:.2g} mm of room"
    return replace(frame, trouble=trouble)


def by_layers(
    device: Device,
    design: Design,
    sheet: Sheet,
    fractions: Sequence[float],
    spacing: float,
    progress: Progress | None,
) -> Built:
    """The finished model, after the flat sheet if there are several fractions. No way between is known."""
    has_flaps = bool(partly_folded(design.pattern).any())
    tally = Tally(progress, expected=TYPICAL_ITERATIONS * (1 + has_flaps))
    search = partial(
        fold_flat,
        with_flaps_open(design),
        time_limit=SEARCH_SECONDS,
        progress=progress and (lambda _: progress(0.0)),
    )
    model = search()
    if not model.foldable:
        cause = model.conflict.message if model.conflict else "The search for one reached its time limit."
        opened = "with the creases that don't fold flat left open, " * has_flaps
        return Built([], f"{opened}the layers have no order. {cause.rstrip('.')}")
    if has_flaps:
        model = search(fixed=freeing_orders(design.pattern, model), explain=False)
        if not model.foldable:
            return Built([], "no order of the layers was found that leaves the flaps free to turn")
    try:
        stack = stacked(model, spacing, tally.count)
    except TooIntricateError as error:
        return Built([], str(error))
    if stack.crossed:
        return Built([], stack.trouble)
    if has_flaps:
        turned = with_flaps_turned(device, design, stack, tally.count)
        if turned.trouble:
            return Built([], turned.trouble)
        stack = replace(turned, trouble=stack.trouble)

    sheet, fraction = sheet.on(stack.mesh), fractions[-1]
    positions = stack.positions * (1, 1, fraction)
    state = state_of(sheet, positions, fold_angles_towards(stack.mesh, positions, fraction))
    flat = Frame(sheet, replace(State.at_rest(sheet.lattice), positions=parted(sheet)), 0.0, TRUE_BENDING, 0)
    firmness = min(FIRMNESS, sheet.lattice.full_firmness)
    last = Frame(sheet.touching(stack.touches), state, fraction, firmness, tally.done, stack.trouble)
    return Built([flat, last] if len(fractions) > 1 else [last], stack.trouble)
