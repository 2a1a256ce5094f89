"""`fold --contact`: which route is taken to a model without crossings, and whether it got there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from creaselab.design import Design
from creaselab_kernels.device import Device
from creaselab_lattice.contact.sheets import Block, blocks, paper_contact
from creaselab_lattice.folding.sheet import Frame, Progress, Sheet
from creaselab_lattice.folding.with_contact import ContactFolder
from creaselab_lattice.measure import count_crossings, measure

ENOUGH = 0.93
"""Of what was asked. Thickness stops every fold a little short."""
BLOCKS_SHOWN = 2


class Routed(NamedTuple):
    frames: Sequence[Frame]
    """The last one's `trouble` says why, if the route failed."""
    route: str = ""
    """Empty without contact."""
    blocked: tuple[Block, ...] = ()


def fold_with_contact(
    device: Device, design: Design, sheet: Sheet, fractions: Sequence[float], progress: Progress | None
) -> Routed:
    """Every route's frames go through `judged`."""
    return judged(ContactFolder(device, sheet, progress).frames(fractions), "forward")


def judged(frames: Sequence[Frame], route: str) -> Routed:
    """Counts crossings anew, by other means than the barrier's, and finds what stopped a fold short."""
    *earlier, last = (without_crossings(frame) for frame in frames)
    mesh, positions = last.sheet.mesh, last.state.positions
    reached, blocked = measure(mesh, positions, 100 * last.fraction).reached, tuple[Block, ...]()
    if reached < ENOUGH * abs(last.fraction):
        blocked = blocks(mesh, paper_contact(last.sheet).touches(positions))
    if blocked:
        places = "; ".join(
            "({:.4g}, {:.4g}) presses on ({:.4g}, {:.4g})".format(*block.place, *block.against)
            for block in blocked[:BLOCKS_SHOWN]
        )
        trouble = f"paper blocks paper at {reached:.1%} of the target angles: {places}"
        last = replace(last, trouble=trouble + "; ..." * (len(blocked) > BLOCKS_SHOWN))
    return Routed([*earlier, last], route, blocked)


def without_crossings(frame: Frame) -> Frame:
    mesh, seams, positions = frame.sheet.mesh, frame.sheet.seams, frame.state.positions
    count = count_crossings(seams.welded(mesh, positions) if seams else mesh, positions)
    return replace(frame, trouble=f"the paper passes through itself in {count:,} places") if count else frame
