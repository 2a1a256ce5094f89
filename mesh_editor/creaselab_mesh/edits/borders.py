"""What drawing and erasing borders does to the paper."""

from __future__ import annotations

import numpy as np

from creaselab_mesh.arrays import Bools, Letters
from creaselab_mesh.edits.overlay import Overlay
from creaselab_mesh.edits.patch import marked
from creaselab_mesh.errors import InputError
from creaselab_mesh.indexing import components

OPEN_OUTLINE = (
    "The sheet's outline can't be left open. To make the sheet smaller, draw a closed border round the part "
    "to take away; to make it larger, draw one beside the sheet."
)


def paper_after_erasing(overlay: Overlay, erased: Bools) -> Bools:
    """Which regions are paper. A hole that loses a side is filled; a piece that loses its outline goes."""
    sides, outside, paper = overlay.regions.of_edges, overlay.regions.outside, overlay.was_paper
    blocks = components(len(paper), sides[paper[sides[:, 0]] == paper[sides[:, 1]]])
    beside = blocks[sides]
    outline = (beside == blocks[outside]).sum(axis=1) == 1
    opened = marked(len(paper), beside[erased & outline])[blocks] & paper
    if opened[sides[outline & ~erased]].any() or not (paper & ~opened).any():
        raise InputError(OPEN_OUTLINE)
    filled = marked(len(paper), beside[erased & ~opened[sides].any(axis=1)])[blocks]
    left: Bools = (paper | filled) & ~opened & (blocks != blocks[outside])
    return left


def paper_after_drawing(overlay: Overlay, old_letters: Letters) -> tuple[Bools, Bools]:
    """Which regions are paper, and which edges are seams: borders that added paper may have swallowed.

    A loop on the paper makes a hole, and may be closed through cuts, since that is what its earlier sides
    became. Borders that shut off empty space add it to the sheet.
    """
    sides, outside, paper = overlay.regions.of_edges, overlay.regions.outside, overlay.was_paper.copy()
    count, drawn, seams = len(paper), overlay.borders >= 0, old_letters == "B"
    fresh, walls = drawn & ~seams, drawn | (old_letters == "C")
    groups = np.where(walls, components(len(overlay.points), overlay.edges[walls])[overlay.edges[:, 0]], -1)

    def extent(group: int) -> float:
        return float(np.ptp(overlay.points[overlay.edges[groups == group].ravel()], axis=0).sum())

    # Outer loops come first, so that a copied sheet keeps its holes.
    for group in sorted(np.unique(groups[fresh]).tolist(), key=extent, reverse=True):
        wall = groups == group
        beside = sides[wall & fresh].ravel()
        cells = components(count, sides[~wall])
        inside = marked(count, cells[beside])[cells] & (cells != cells[outside])
        if inside.any() and paper[beside[inside[beside]]].all():
            paper &= ~inside
            continue
        empty = ~paper[sides].any(axis=1)
        before, after = components(count, sides[empty]), components(count, sides[empty & ~wall])
        shut_off = (after != after[outside]) & (inside | (before == before[outside]))
        gained = ~paper & shut_off & marked(count, after[sides[wall & drawn]])[after]
        paper |= gained
        seams |= wall & drawn & gained.any()
    if not paper.any():
        raise InputError("That border would leave no paper.")
    return paper, seams
