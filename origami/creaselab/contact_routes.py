"""`fold --contact`: which route is taken to a model without crossings, and whether it got there.

The forward route goes first, unless the plain fold crosses itself partway. Then the layer-order route does,
except that a fold with frames gets a short forward trial. Each route is the other's fallback.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from creaselab.design import Design
from creaselab_kernels.device import Device
from creaselab_lattice.contact.sheets import Block, blocks, paper_contact
from creaselab_lattice.folding.by_equilibrium import EquilibriumFolder
from creaselab_lattice.folding.sheet import Frame, Progress, Sheet
from creaselab_lattice.folding.with_contact import ContactFolder
from creaselab_lattice.measure import count_crossings, measure

ENOUGH = 0.93
"""Of what was asked. Thickness stops every fold a little short."""
BLOCKS_SHOWN = 2
ADVICE = "record the design's steps and play those, or fold it without contact"
TRIAL_FRACTION, TRIAL_ITERATIONS = 0.8, 120


class TrialOverError(Exception):
    """A trial fold has used up its iterations."""


class Routed(NamedTuple):
    frames: Sequence[Frame]
    """The last one's `trouble` says why, if the route failed."""
    route: str = ""
    """Empty without contact."""
    blocked: tuple[Block, ...] = ()


def fold_with_contact(
    device: Device,
    design: Design,
    sheet: Sheet,
    fractions: Sequence[float],
    refine: int,
    progress: Progress | None,
) -> Routed:
    """Folds forward, unless that is likely to jam and the layer order can give the model.

    If the first route fails, the other is tried. `refine` is for the layer order's own lattice.
    """
    # Only this route needs the layer solver, which takes a while to import.
    from creaselab.stacked.flaps import partly_folded
    from creaselab.stacked.route import by_layers, why_not_by_layers, with_room

    told = progress and never_falling(progress)

    def forward() -> Routed:
        return judged(ContactFolder(device, sheet, told).frames(fractions), "forward")

    def forward_with_room() -> Routed:
        routed = forward()
        if partly_folded(design.pattern).any():
            return routed
        return routed._replace(frames=[*routed.frames[:-1], with_room(routed.frames[-1])])

    if refusal := why_not_by_layers(design, sheet, fractions[-1]):
        return with_note(forward(), refusal)
    first = None if likely_to_jam(device, sheet, fractions, told) else forward_with_room()
    if first and not first.frames[-1].trouble:
        return first
    built = by_layers(device, design, sheet, fractions, 1 / max(refine, 1), told)
    if built.frames:
        return judged(built.frames, "layer-order")
    return with_note(first or forward_with_room(), built.trouble)


def likely_to_jam(
    device: Device, sheet: Sheet, fractions: Sequence[float], progress: Progress | None
) -> bool:
    """Whether the paper crosses itself when nothing stops it. Only a forward fold has frames on the way, so
    if those are wanted, it also gets a short trial."""
    unmoved = progress and (lambda _: progress(0.0))
    trial = EquilibriumFolder(device, sheet, unmoved).frames([TRIAL_FRACTION * fractions[-1]])[-1]
    if not count_crossings(trial.sheet.mesh, trial.state.positions):
        return False
    if len(fractions) == 1:
        return True
    iterations = itertools.count()

    def limited(_: float) -> None:
        if next(iterations) > TRIAL_ITERATIONS:
            raise TrialOverError
        if unmoved:
            unmoved(0.0)

    try:
        frames = ContactFolder(device, sheet, limited).frames(fractions[-1:])
    except TrialOverError:
        return True
    return bool(judged(frames, "forward").frames[-1].trouble)


def never_falling(progress: Progress) -> Progress:
    """A second route counts from 0 again."""
    most = 0.0

    def told(share: float) -> None:
        nonlocal most
        most = max(most, share)
        progress(most)

    return told


def with_note(routed: Routed, refusal: str) -> Routed:
    """A fold that failed also says why the layer order was no help."""
    *earlier, last = routed.frames
    if not last.trouble:
        return routed
    trouble = f"{last.trouble}; the layer-order route is no help: {refusal}; {ADVICE}"
    return routed._replace(frames=[*earlier, replace(last, trouble=trouble)])


def judged(frames: Sequence[Frame], route: str) -> Routed:
    """Counts crossings anew, by other means than the barrier's, and finds what stopped a fold short."""
    *earlier, last = (without_crossings(frame) for frame in frames)
    mesh, positions = last.sheet.mesh, last.state.positions
    reached, blocked = measure(mesh, positions, 100 * last.fraction).reached, tuple[Block, ...]()
    if reached < ENOUGH * abs(last.fraction):
        blocked = blocks(mesh, paper_contact(last.sheet).touches(positions))
    if blocked:
        trouble = f"paper blocks paper at {reached:.1%} of the target angles: {pressing(blocked)}"
        last = replace(last, trouble=trouble)
    return Routed([*earlier, last], route, blocked)


def pressing(blocked: Sequence[Block]) -> str:
    places = "; ".join(
        "({:.4g}, {:.4g}) presses on ({:.4g}, {:.4g})".format(*block.place, *block.against)
        for block in blocked[:BLOCKS_SHOWN]
    )
    return places + "; ..." * (len(blocked) > BLOCKS_SHOWN)


def without_crossings(frame: Frame) -> Frame:
    mesh, seams, positions = frame.sheet.mesh, frame.sheet.seams, frame.state.positions
    count = count_crossings(seams.welded(mesh, positions) if seams else mesh, positions)
    return replace(frame, trouble=f"the paper passes through itself in {count:,} places") if count else frame
