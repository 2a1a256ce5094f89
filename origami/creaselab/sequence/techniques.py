"""The creases and angles of each kind of fold, once a line has divided the model."""

from __future__ import annotations

import math

import numpy as np

from creaselab.design import Design
from creaselab.sequence.course import StepError, first_largest, gap_in
from creaselab.sequence.expectations import alike
from creaselab.sequence.flaps import Divided, Layers, divided
from creaselab.sequence.paper import Paper, in_degrees, runs_of
from creaselab.sequence.states import Lying, progress_of, states
from creaselab.sequence.step import (
    Move,
    Point,
    Step,
    Technique,
    written,
)
from creaselab.sequence.timeline import with_steps
from creaselab_mesh.arrays import Bools, Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.plane import PARALLEL, direction, foot, length, mapped, reflection

NO_PETAL = "a petal needs a flap on each side, with a folded edge through the end of its hinge"


def step_for(
    design: Design, cut: Divided, technique: Technique, layers: Layers, point: Floats | None, angle: float
) -> Step:
    """The next step, without a caption. `point` picks the flap."""
    if technique in ("valley", "mountain"):
        return _simple(cut, cut.chosen(layers, point), technique, angle)
    if technique == "squash":
        return _squashed(design, cut, layers, point)
    if technique == "petal":
        return _petalled(states(design)[-1], cut, layers, point)
    return _reversed(design, cut, cut.chosen(layers, point, lifted=False), technique).steps[-1]


def appended(design: Design, step: Step) -> Design:
    longer = with_steps(design, (*design.steps, step))
    paper = Paper(longer.pattern)
    if gap := next(filter(None, (gap_in(paper, move) for move in step.moves)), None):
        raise InputError(
            f"no crease can run from {written(gap[0])} to {written(gap[1])}: "
            "it needs paper on both sides, and must end at the paper's edge or at another crease"
        )
    states(longer)
    if step.moves and not progress_of(longer).stages[-1].moved.any():
        raise StepError(len(design.steps), step, "its creases have those angles already")
    return longer


def _simple(cut: Divided, moving: Bools, technique: Technique, angle: float) -> Step:
    towards = 1 if technique == "valley" else -1
    goal = in_degrees(cut.angles + towards * math.radians(angle) * cut.lifts(moving))
    # A flap may be tucked in against the layers that stop it, but it can't be left standing through them.
    flap, obstacle = cut.orders.T[::-towards]
    if (np.abs(goal) > 180).any() or (angle < 180 and (moving[flap] & ~moving[obstacle]).any()):
        raise InputError(
            f"the flap is trapped {'under' if towards > 0 else 'on top of'} another; "
            "fold more layers, or fold it the other way"
        )
    return _step(cut.paper, cut.hinges_of(moving), goal, cut.flat & ~moving, technique)


def _reversed(design: Design, cut: Divided, moving: Bools, technique: Technique) -> Design:
    """The two halves of the flap fold opposite ways, and the spine between them turns inside out."""
    halves = cut.halves(moving)
    if not halves:
        raise InputError("the flap has no spine to reverse: the line must cross a folded edge")
    other: Technique = "outside reverse" if technique == "inside reverse" else "inside reverse"
    failures = []
    for name in (technique, other):
        for upper in halves:
            lower, outwards = moving & ~upper, 180 if name == "outside reverse" else -180
            spine = cut.hinges_of(upper) & cut.hinges_of(lower)
            goal = in_degrees(cut.angles)
            goal = np.where(spine, -goal, goal + outwards * (cut.lifts(upper) - cut.lifts(lower)))
            try:
                if (np.abs(goal) > 180).any():
                    raise InputError("the flap is trapped by the fold along which the line runs")
                step = _step(cut.paper, cut.hinges_of(moving) | spine, goal, cut.flat & ~moving, name)
                result = appended(design, step)
            except InputError as error:
                failures.append(error)
                continue
            if name == technique:
                return result
            raise InputError(f"that line makes an {other} fold; slant it the other way across the spine")
    raise failures[0]


def _squashed(design: Design, cut: Divided, layers: Layers, point: Floats | None) -> Step:
    """The line is the flap's hinge. Its spine is reversed onto that, and its upper half is turned over."""
    moving = cut.chosen(layers, point)
    if not (halves := cut.halves(moving)):
        raise InputError("the flap has no spine to squash")
    spine = cut.ends[cut.hinges_of(halves[0]) & cut.hinges_of(moving & ~halves[0]), :, :2].reshape(-1, 2)
    offsets = cut.offsets(spine)
    apex, tip = spine[offsets.argmin()], spine[offsets.argmax()]
    if offsets.min() > cut.reach or offsets.max() <= cut.reach:
        raise InputError("the flap's spine must meet the line")
    hinge = cut.ends[cut.hinges_of(moving), :, :2].reshape(-1, 2)
    base = hinge[np.linalg.norm(hinge - apex, axis=1).argmax()]
    along_spine, along_hinge = direction(apex, tip), direction(apex, base)
    middle = direction(-along_spine, along_hinge)
    near = min(length(tip - apex), length(base - apex)) / 4
    in_spine, in_hinge = (apex + near * (way + middle) for way in (along_spine, along_hinge))
    opened = _inside_reversed(design, np.array([apex, apex + near * middle]), in_spine)
    return _merged(design, _turned_up(opened, cut.line, in_hinge), "squash")


def _petalled(lying: Lying, cut: Divided, layers: Layers, point: Floats | None) -> Step:
    """The line is the petal's hinge. The top layer is lifted by its tip, and the spines at its sides open."""
    moving = cut.chosen(layers, point)
    corners, owners = cut.paper.corners(cut.placements)[:, :2], cut.paper.owners
    petal = cut.top_layer(foot(_furthest(cut, corners[moving[owners]]), cut.line))
    hinge = cut.ends[cut.on_line & cut.hinges_of(petal), :, :2].reshape(-1, 2)
    if not len(hinge):
        raise InputError(NO_PETAL)
    tip, ends = _furthest(cut, corners[petal[owners]]), hinge[np.argsort(hinge @ cut.way)[[0, -1]]]
    outline = corners[petal[owners] & (cut.offsets(corners) > cut.reach)]
    panels = lying.paper.parts(lying.angles != 0)
    moves, upper_panels = [], []
    for end, other in (ends, ends[::-1]):
        inwards, to_tip = direction(end, other), direction(end, tip)
        spine = direction(end, min(outline, key=lambda corner: direction(end, corner) @ inwards))
        # By Kawasaki's theorem, the layer below folds as far from the spine as the tip is from the hinge.
        below = mapped(end + to_tip, reflection(np.array([end, end + inwards + spine]))) - end
        if below @ spine > 1 - PARALLEL or to_tip @ spine > 1 - PARALLEL:
            raise InputError(NO_PETAL)
        side = divided(
            lying, np.array([end, end + length(tip - end) * below]), end - inwards * length(tip - end)
        )
        flap = side.chosen(1, None, lifted=False)
        if not (halves := side.halves(flap)):
            raise InputError(NO_PETAL)
        upper, lower = halves[0], flap & ~halves[0]
        goal = np.where(side.on_line, in_degrees(side.angles) + 180 * side.lifts(lower), 0)
        moves += _moves(side.paper, side.hinges_of(lower), goal)
        upper_panels += panels[side.parents[upper]].tolist()
        moves += _creased(divided(lying, np.array([end, tip]), None), np.isin(panels, upper_panels), -180)
    moves += _creased(cut, np.isin(panels, upper_panels), 180)
    angles = sorted({move.angle for move in moves})
    merged = (
        Move([each for move in moves if move.angle == at for each in move.segments], at) for at in angles
    )
    return Step("fold", "", tuple(merged), _largest(cut.paper, cut.flat & ~moving), technique="petal")


def _furthest(cut: Divided, corners: Floats) -> Floats:
    """The corner furthest beyond the line, or the middle of those that are."""
    level = corners[cut.offsets(corners) >= cut.offsets(corners).max() - cut.reach]
    return np.asarray(level[np.argsort(level @ cut.way)[[0, -1]]].mean(axis=0))


def _creased(cut: Divided, faces: Bools, angle: float) -> list[Move]:
    """Folds some of the undivided model's faces along the line. A positive angle is the viewer's valley."""
    sides = cut.paper.pattern.edge_faces
    edges = cut.on_line & faces[cut.parents[sides]].all(axis=1) & (cut.angles == 0)
    return _moves(cut.paper, edges, angle * np.sign(cut.placements[sides[:, 0], 2, 2]))


def _inside_reversed(design: Design, line: Floats, point: Floats) -> Design:
    cut = divided(states(design)[-1], line, point)
    return _reversed(design, cut, cut.chosen(1, point, lifted=False), "inside reverse")


def _turned_up(design: Design, line: Floats, point: Floats) -> Design:
    cut = divided(states(design)[-1], line, point)
    return appended(design, _simple(cut, cut.chosen(1, point), "valley", 180))


def _merged(design: Design, longer: Design, technique: Technique) -> Step:
    """One step that does what all the steps that `longer` has in addition do."""
    first, *_, last = states(longer)[len(design.steps) :]
    still = alike(first.paper, first.placements, last.placements, first.paper.middles)
    goal = in_degrees(last.angles)
    return _step(first.paper, first.angles != last.angles, goal, still & first.level, technique)


def _step(paper: Paper, edges: Bools, goal: Floats, still: Bools, technique: Technique) -> Step:
    """Takes the edges to `goal` (E,), in degrees, and holds the largest of the `still` faces."""
    return Step("fold", "", tuple(_moves(paper, edges, goal)), _largest(paper, still), technique=technique)


def _moves(paper: Paper, edges: Bools, goal: Floats) -> list[Move]:
    return [Move(runs_of(paper.pattern, edges & (goal == at)), at) for at in np.unique(goal[edges]).tolist()]


def _largest(paper: Paper, faces: Bools) -> Point:
    x, y = paper.middles[first_largest(paper.areas * faces)].tolist()
    return x, y
