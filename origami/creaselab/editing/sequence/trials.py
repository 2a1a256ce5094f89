"""A fold that the pointer asks for, tried out on the model before it is made."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import shapely

from creaselab.design import Design
from creaselab.flat.cells import Geometries
from creaselab.sequence.course import StepError
from creaselab.sequence.flaps import Layers, divided
from creaselab.sequence.states import Lying, progress_of
from creaselab.sequence.step import Point, Segment, Technique
from creaselab.sequence.timeline import inserted_by, segments_of
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.plane import mapped, reflection


@dataclass(frozen=True)
class Manner:
    """How the next fold is made."""

    technique: Technique = "valley"
    layers: Layers = 1
    angle: float = 180.0
    """Degrees."""
    unfold: bool = False

    @property
    def takes_angle(self) -> bool:
        return self.technique in ("valley", "mountain")


@dataclass(frozen=True)
class Wish:
    """In the viewer's plane."""

    line: Segment
    flap: Point
    """A point of what moves."""
    manner: Manner


@dataclass(frozen=True, eq=False)
class Trial:
    before: Design
    number: int
    """How many of its steps come before the fold."""
    wish: Wish
    after: Design | None = None
    refusal: str = ""
    lifted: list[Floats] = field(default_factory=list)
    """The rings round what moves, as the viewer sees it."""
    landed: list[Floats] = field(default_factory=list)
    """The same at the end of its way."""
    creases: Floats = field(default_factory=lambda: np.empty((0, 2, 2)))
    """(n, 2, 2) on the flat sheet."""


def glanced(design: Design, number: int, wish: Wish, lying: Lying) -> Trial:
    """Only the flap and its creases, which is quick however many steps came before. It has no `after`."""
    manner, flap, tolerance = wish.manner, np.array(wish.flap), lying.paper.tolerance
    try:
        cut = divided(lying, np.array(wish.line), flap)
        moving = cut.chosen(manner.layers, flap, lifted="reverse" not in manner.technique)
    except InputError as error:
        return Trial(design, number, wish, refusal=str(error))
    lifted = _rings(cut.polygons[moving], tolerance)
    is_mirrored = manner.angle == 180 if manner.takes_angle else "reverse" in manner.technique
    landed = [mapped(ring, reflection(cut.line)) for ring in lifted if is_mirrored]
    return Trial(design, number, wish, None, "", lifted, landed, cut.paper.segments[cut.hinges_of(moving)])


def tried(design: Design, number: int, wish: Wish) -> Trial:
    manner, longer = wish.manner, list[Design]()

    def add(shorter: Design) -> Design:
        angle = manner.angle if manner.takes_angle else 180
        longer.append(
            shorter.fold_along(
                wish.line,
                manner.technique,
                layers=manner.layers,
                flap=wish.flap,
                angle=angle,
                unfold=manner.unfold,
            )
        )
        return longer[0]

    try:
        after = inserted_by(design, number, add)
    except InputError as error:
        return Trial(design, number, wish, refusal=cause_of(error))
    progress = progress_of(longer[0])
    stage, paper = progress.stages[-1], progress.states[-1].paper
    moves = np.abs(paper.corners(stage.at_goal) - paper.corners(stage.at_start)).max(axis=1) > paper.tolerance
    faces = np.unique(paper.owners[moves])
    lifted, landed = (
        _rings(paper.seen(at)[faces], paper.tolerance) for at in (stage.at_start, stage.at_goal)
    )
    return Trial(design, number, wish, after, "", lifted, landed, np.array(segments_of([stage.step])))


def cause_of(error: InputError) -> str:
    """Without the name of a step that was never made."""
    return error.cause if isinstance(error, StepError) else str(error)


def _rings(polygons: Geometries, tolerance: float) -> list[Floats]:
    whole = shapely.union_all(shapely.buffer(polygons, tolerance, join_style="bevel"))
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(whole))]
