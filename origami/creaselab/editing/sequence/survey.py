"""Pictures of the model before and after each step, as paper of no thickness."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from creaselab.design import Design
from creaselab.render.view import Rgb
from creaselab.sequence.states import Lying, progress_of
from creaselab_mesh.arrays import Bools, Floats

Colours = tuple[Rgb, Rgb]
SHEET_MILLIMETRES = 1000.0
"""Hidden lines are removed as for a diagram of this size, so that no sliver that matters is lost."""


@dataclass(frozen=True, eq=False)
class Picture:
    """In the pattern's unit, with y up."""

    fills: list[tuple[list[Floats], Rgb]]
    """The rings of each colour."""
    edges: Floats
    """(n, 2, 2) each as far as it goes straight."""
    creases: Floats
    """(m, 2, 2) those that lie open."""
    lying: Lying
    is_face_on: bool

    @property
    def box(self) -> Floats:
        """(n, 2) points that span it."""
        return self.edges.reshape(-1, 2) if len(self.edges) else np.eye(2)


@dataclass(frozen=True)
class Fault:
    number: int
    """Of the step that can't be folded, from 1."""
    cause: str


class Survey:
    """`work` fills it in, on any thread."""

    def __init__(self, design: Design, colours: Colours) -> None:
        self.design, self.colours = design, colours
        self.fault: Fault | None = None
        self.pictures: dict[tuple[int, bool], Picture] = {}
        """By the number of steps done, and whether it is to be folded on, which needs it face on."""
        self.is_done = self.is_dropped = False

    def work(self, first: int, notify: Callable[[], None]) -> None:
        """The model after `first` steps is drawn first."""
        try:
            progress = progress_of(self.design)
            if failure := progress.failure:
                self.fault = Fault(failure.index + 1, failure.cause)
            # Creases that were drawn on the pattern are there to fold along from the start.
            made = (segment for step in self.design.steps for segment in step.made)
            paper, moved = progress.states[0].paper, (stage.moved for stage in progress.stages)
            drawn = ~paper.covered(made) & (paper.pattern.assignments != "J")
            creased = np.logical_or.accumulate([drawn, *moved])
            for number in sorted(range(len(progress.states)), key=lambda number: abs(number - first)):
                if not self.is_dropped:
                    self._draw(number, progress.states[number], creased[number])
                    notify()
        except Exception as error:  # Else the window would wait for ever.
            logging.getLogger(__name__).exception("drawing the steps failed")
            self.fault = Fault(first, f"something went wrong in creaselab: {error!r}")
        self.is_done = True

    def _draw(self, number: int, lying: Lying, creased: Bools) -> None:
        from creaselab.render.storyboard import three_quarter_view

        best = face_on = picture_of(lying, creased, self.colours, None)
        if not lying.is_flat:
            best = picture_of(lying, creased, self.colours, three_quarter_view(lying.corners))
        self.pictures.update({(number, True): face_on, (number, False): best})


def picture_of(lying: Lying, creased: Bools, colours: Colours, orientation: Floats | None) -> Picture:
    """`creased` (E,) are the lines that have been folded before."""
    from creaselab.diagrams.linework import joined, paper_marks
    from creaselab.diagrams.marks import Shape
    from creaselab.diagrams.sight import Sight

    paper, camera, scale = lying.paper, np.eye(4), SHEET_MILLIMETRES / lying.paper.pattern.size
    camera[:3, :3] = scale * (np.eye(3) if orientation is None else orientation)
    sight = Sight(paper, camera @ lying.placements, lying.face_orders)
    fills = [
        ([ring / scale for ring in mark.paths], mark.fill)
        for mark in paper_marks(sight, colours, shaded=orientation is not None)
        if isinstance(mark, Shape) and mark.fill
    ]
    is_edge = (~paper.hinges & (paper.pattern.assignments != "J")) | (lying.angles != 0)
    edges, creases = (joined(sight.visible(each)[0]) / scale for each in (is_edge, creased & ~is_edge))
    return Picture(fills, edges, creases, lying, orientation is None)
