"""One drawing for each step, of the model before it, and one of the finished model."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from creaselab.diagrams import signs
from creaselab.diagrams.fanning import fannings
from creaselab.diagrams.linework import edge_marks, fitted, fold_marks, joined, new_folds, paper_marks
from creaselab.diagrams.marks import Mark, bounds_of, shifted
from creaselab.diagrams.motions import Motion, motions_of, spines_of
from creaselab.diagrams.sight import Sight, lines_of
from creaselab.render.storyboard import given_orientation, three_quarter_view
from creaselab.render.view import Rgb, View, parse_colour
from creaselab.sequence.course import Stage
from creaselab.sequence.paper import Paper
from creaselab.sequence.states import Lying
from creaselab_mesh.arrays import Bools, Floats
from creaselab_mesh.plane import across, length, towards

# Lengths are in millimetres on the page.
FAN = 1.1
"""The furthest that a layer is shifted."""
BLUR = 2 * FAN + 0.2
NARROWEST_STRIP = 0.35
"""A layer that peeps out by less only thickens the edge over it."""
LEAST_GAIN = 6.0
"""The length of plain strips that is worth fanning for."""
ENLARGEMENT = 1.15
"""The scale stays as it is until the model could be drawn this much larger."""
SIGN_GAP = 1.5
DARKEST_PAPER = 115
"""Paper is paled to this lightness, of 255, or the lines on it could not be seen."""
SAME_PLACE = 3.0


@dataclass(frozen=True, eq=False)
class Panel:
    marks: Sequence[Mark]
    middle: float
    """The height of the middle of the paper."""
    enlarged: bool
    """Whether the scale is larger than that of the panel before."""


def panels_of(stages: Sequence[Stage], states: Sequence[Lying], view: View, room: Floats) -> Iterator[Panel]:
    """`room` (2,) is for the paper and its arrows."""
    colours = paled(parse_colour(view.front)), paled(parse_colour(view.back))
    creased, scale = np.zeros(len(states[0].angles), bool), 0.0
    for lying, stage in zip(states, [*stages, None], strict=True):
        motions = motions_of(lying.paper, stage) if stage and stage.step.moves else []
        orientation = orientation_of(lying, view)
        seen = np.vstack([lying.corners, *(motion.end for motion in motions)]) @ orientation[:2].T
        fitting = 1 / float((np.ptp(seen, axis=0) / room).max())
        enlarged = 0 < scale < fitting / ENLARGEMENT
        scale = fitting if enlarged or not scale or not stage else min(scale, fitting)
        camera = np.eye(4)
        camera[:3, :3] = scale * orientation
        camera[:2, 3] = -scale * seen.mean(axis=0)
        sight, buried = clearest_sight(lying, camera, scale)
        marks = paper_marks(sight, colours, shaded=not lying.is_flat)
        middle = float(bounds_of(marks)[:, 1].mean())
        marks += edge_marks(sight, lying.angles, creased & ~new_folds(stage) if stage else creased)
        if stage:
            marks += instructions(sight, buried, stage, motions, camera, marks)
            creased = creased | stage.moved
        yield Panel(fitted(marks, float(shapely.area(sight.outline))), middle, enlarged and stage is not None)


def clearest_sight(lying: Lying, camera: Floats, scale: float) -> tuple[Sight, Bools]:
    """Fanning distorts the model, so it must bring hidden layers out in strips wide enough to see.

    Also gives (F,) the faces of those layers.
    """
    plain = Sight(lying.paper, camera @ lying.placements, lying.face_orders)
    panels = lying.paper.parts(lying.angles != 0)
    hidden = np.bincount(panels, shapely.area(plain.regions))[panels] < NARROWEST_STRIP**2

    def gain(sight: Sight) -> float:
        strips = sight.regions[hidden]
        widths = 2 * shapely.area(strips) / np.maximum(shapely.length(strips), NARROWEST_STRIP)
        return float(
            shapely.length(strips) / 2 @ np.clip(widths / NARROWEST_STRIP - 1, -1, 1).clip(-2 * widths)
        )

    fanned = (
        Sight(lying.paper, camera @ (lying.placements + FAN / scale * shifts), lying.face_orders)
        for shifts in fannings(lying)
    )
    best = max(fanned, key=gain, default=plain)
    return best if gain(best) > LEAST_GAIN else plain, hidden


def paled(colour: Rgb) -> Rgb:
    lightness = np.dot(colour, (0.299, 0.587, 0.114))
    share = max(0, DARKEST_PAPER - lightness) / max(255 - lightness, 1)
    red, green, blue = (round(part + share * (255 - part)) for part in colour)
    return red, green, blue


def orientation_of(lying: Lying, view: View) -> Floats:
    if lying.is_flat:
        return np.eye(3)
    given = given_orientation(view)
    return three_quarter_view(lying.corners) if given is None else given


def instructions(
    sight: Sight, buried: Bools, stage: Stage, motions: list[Motion], camera: Floats, model: list[Mark]
) -> list[Mark]:
    step = stage.step
    if not step.moves:
        way = across(towards(math.radians(step.angle % 180)))
        sign = signs.rotate_sign(step.angle) if step.kind == "rotate" else signs.turn_over_sign(-way)
        (left, bottom), (right, _) = bounds_of(model)
        return shifted(sign, ((left + right) / 2, bottom - SIGN_GAP - bounds_of(sign)[1, 1]))
    marks = fold_marks(sight, stage, buried, BLUR)
    folds = shapely.buffer(lines_of(sight.visible(new_folds(stage))[0]), BLUR)
    other_paper = shapely.difference(sight.outline, shapely.union_all(folds))
    for motion in motions:
        marks += arrows(motion, stage, camera, other_paper)
    return marks + (pushes(sight.paper, stage, camera, motions[0]) if motions else [])


def projected(camera: Floats, points: Floats) -> Floats:
    return np.asarray(points @ camera[:2, :3].T + camera[:2, 3])


def arrows(motion: Motion, stage: Stage, camera: Floats, other_paper: shapely.Geometry) -> list[Mark]:
    """It bulges as the paper swings, if that can be seen; or else outwards, unless other paper is there."""
    start, end, flap = projected(camera, np.array([motion.start, motion.end, motion.flap]))
    if length(end - start) < SAME_PLACE / 10:
        end = start + (flap - start) / 2 + (0, SAME_PLACE / 10)
    left, swing = across(end - start), camera[:3, :3] @ motion.setting_out
    is_seen = abs(swing[:2] @ left) > np.linalg.norm(swing) * length(left) / 4
    leaning = (swing[:2] if is_seen else start - flap) @ left / length(left)
    side = float(leaning if is_seen or abs(leaning) > SAME_PLACE / 10 else left @ (0.1, 1))
    if not is_seen and abs(leaning) > SAME_PLACE / 10:
        x, y = (start + end) / 2 + np.sign(side) * signs.BULGE * left
        side = -side if shapely.contains_xy(other_paper, x, y) else side
    and_back = stage.step.kind == "crease"
    marks = signs.fold_arrow(start, end, side, motion.way(camera[2, :3]), and_back)
    if stage.step.technique == "outside reverse":
        marks += signs.fold_arrow(start, end, -side, "mountain", and_back)
    if motion.degrees:
        reach = max(signs.BULGE * length(end - start), signs.LEAST_BULGE) + 1.5 * signs.LABEL_SIZE
        marks.append(
            signs.angle_label(
                motion.degrees, (start + end) / 2 + math.copysign(reach, side) * left / length(left)
            )
        )
    return marks


def pushes(paper: Paper, stage: Stage, camera: Floats, motion: Motion) -> list[Mark]:
    """Each crosses its spine in the direction in which the flap goes."""
    going = camera[:2, :3] @ (motion.end - motion.start)
    marks: list[Mark] = []
    for start, end in joined(projected(camera, spines_of(paper, stage))):
        way = across(end - start)
        marks += signs.push_arrow((start + end) / 2, way * math.copysign(1, way @ going))
    return marks
