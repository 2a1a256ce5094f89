"""Carries a `Change` out on a design: with its symmetric images, on guides as well as edges."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from creaselab.design import Design
from creaselab_mesh import edits
from creaselab_mesh.arrays import Floats
from creaselab_mesh.contacts import lengths_of
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.edits import Edited, Remap
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.pen import GUIDE, Pen, images_of, part_of
from creaselab_mesh.plane import distances, mapped
from creaselab_mesh.selection import NOTHING, Selection
from creaselab_mesh.sheet import Sheet
from creaselab_mesh.symmetry import Symmetry
from creaselab_mesh.tolerance import LARGEST_COORDINATE
from creaselab_mesh.tools import changes

MOST_NEW_LINES = 200_000
"""In one edit, so that a slip of the finger gets a message and not a frozen window."""
SAME_LENGTH = 1e-5
"""The share by which joining their ends may shorten some lines."""


@dataclass(frozen=True)
class Outcome:
    """A design and its selection. Each method gives the next one."""

    design: Design
    selection: Selection
    note: str = ""

    @cached_property
    def sheet(self) -> Sheet:
        return Sheet(self.design.pattern, self.design.guides)

    def with_pattern(self, pattern: Pattern, remap: Remap | None = None) -> Outcome:
        """Without a `remap`, the numbering is the same. A unit of the drawing keeps its length."""
        old = self.design
        if pattern is old.pattern:
            return self
        design = replace(old, pattern=pattern, sheet_size=old.sheet_size * (pattern.size / old.pattern.size))
        selection = followed(self.selection, old, design, remap) if remap else self.selection
        return replace(self, design=design, selection=selection)

    def with_added(self, lines: Drawing, select: bool = False) -> Outcome:
        if not (np.abs(lines.segments) <= LARGEST_COORDINATE).all():
            raise InputError("a line needs finite coordinates")
        guides = lines.assignments == GUIDE
        edited = edits.add_lines(self.design.pattern, part_of(lines, ~guides))
        if _is_same(self.design.pattern, edited) and not select:
            result = self
        else:
            result = self.with_pattern(edited.pattern, edited.remap)
        result, new_guides = result._with_guides(lines.segments[guides])
        if select:
            return replace(result, selection=Selection(np.flatnonzero(edited.drawn >= 0)) | new_guides)
        return result

    def without(self, lines: Selection) -> Outcome:
        edited = edits.remove_edges(self.design.pattern, lines.edges)
        return self.with_pattern(edited.pattern, edited.remap)._without_guides(lines)

    def with_holds_on_paper(self) -> Outcome:
        """Pins and rigid faces go when their paper does."""
        design = self.design
        points = np.array([*(pin.point for pin in design.pins), *design.rigid]).reshape(-1, 2)
        if not len(points) or (held := self.sheet.on_paper(points) | self.sheet.on_border(points)).all():
            return self
        pins = tuple(pin for pin, kept in zip(design.pins, held, strict=False) if kept)
        rigid = tuple(at for at, kept in zip(design.rigid, held[len(design.pins) :], strict=True) if kept)
        note = "The pins and rigid faces that lost their paper were removed."
        return Outcome(replace(design, pins=pins, rigid=rigid), self.selection, note)

    def with_bones_on_paper(self) -> Outcome:
        """A bone goes when the paper under its head or its tail does."""
        rig = self.design.rig
        for bone in rig.bones:
            ends = np.array([bone.head, bone.tail])
            if not (self.sheet.on_paper(ends) | self.sheet.on_border(ends)).all():
                rig = rig.remove_bone(bone.name)
        if rig is self.design.rig:
            return self
        return Outcome(
            replace(self.design, rig=rig), self.selection, "The bones that lost their paper were removed."
        )

    def with_scene_on_paper(self, before: Design) -> Outcome:
        if not self.design.scene:
            return self
        from creaselab.editing.scene.marks import with_scene_kept

        design, note = with_scene_kept(before, self.design)
        return Outcome(design, self.selection, f"{self.note} {note}".strip())

    def with_steps_on_creases(self, before: Design) -> Outcome:
        if not self.design.steps:
            return self
        from creaselab.sequence.attachment import after_edit
        from creaselab.sequence.timeline import with_ends

        edited = with_ends(self.design.pattern, self.design.steps)
        divided = self.with_pattern(edited.pattern, edited.remap)
        design, note = after_edit(before, divided.design)
        return Outcome(design, divided.selection, f"{self.note} {note}".strip())

    def _without_guides(self, lines: Selection) -> Outcome:
        if not len(lines.guides):
            return self
        kept = np.delete(np.arange(len(self.design.guides)), lines.guides)
        selection = Selection(self.selection.edges, np.flatnonzero(np.isin(kept, self.selection.guides)))
        return replace(
            self, design=replace(self.design, guides=self.design.guides[kept]), selection=selection
        )

    def _with_guides(self, segments: Floats) -> tuple[Outcome, Selection]:
        """A guide is kept only once, and one that is divided gives way to its parts."""
        if not len(segments):
            return self, NOTHING
        tolerance = self.sheet.tolerance
        segments = segments[lengths_of(segments[:, 1] - segments[:, 0]) > tolerance]
        if not len(segments):
            raise InputError("that line has no length")
        # A segment is known by its middle and its span, whichever way it runs.
        middles, spans = segments.mean(axis=1), segments[:, 1] - segments[:, 0]
        squares = (spans[:, 0] + 1j * spans[:, 1]) ** 2 / lengths_of(spans)
        keys = np.round(np.column_stack([middles, squares.real, squares.imag]) / tolerance)
        segments = segments[np.sort(np.unique(keys + 0.0, axis=0, return_index=True)[1])]
        old, lengths = self.design.guides, lengths_of(segments[:, 1] - segments[:, 0])
        covered = [
            row
            for row in (self.sheet.along(segments).guides if len(old) else [])
            if (gaps := distances(segments, old[row]) <= tolerance).all(axis=1) @ lengths
            >= lengths_of(old[row, 1] - old[row, 0]) - tolerance * gaps.sum()
            or (distances(old[row], segments[:, None]) <= tolerance).all(axis=1).any()
        ]
        result = self._without_guides(Selection(guides=np.array(covered)))
        guides = np.concatenate([result.design.guides, segments])
        added = Selection(guides=np.arange(len(guides) - len(segments), len(guides)))
        return replace(result, design=replace(result.design, guides=guides)), added


def followed(selection: Selection, old: Design, new: Design, remap: Remap | None) -> Selection:
    """What is left of a selection in another design. The same object if its numbers are the same."""
    if not selection:
        return selection
    edges = selection.edges
    if new.pattern is not old.pattern:
        edges = np.flatnonzero(np.isin(remap.edges, edges)) if remap else NOTHING.edges
    guides = selection.guides if new.guides is old.guides else NOTHING.guides
    same = np.array_equal(edges, selection.edges) and len(guides) == len(selection.guides)
    return selection if same else Selection(edges, guides)


def applied(change: changes.Change, design: Design, selection: Selection, symmetry: Symmetry) -> Outcome:
    """If nothing changes, the outcome holds the same design, and its note says why."""
    start = Outcome(design, selection)
    result = _applied(change, start, symmetry)
    if result.design.pattern is design.pattern:
        return result
    result = result.with_holds_on_paper().with_bones_on_paper().with_scene_on_paper(design)
    return result if isinstance(change, changes.Amend) else result.with_steps_on_creases(design)


def _applied(change: changes.Change, start: Outcome, symmetry: Symmetry) -> Outcome:
    def with_images(lines: Selection) -> Selection:
        start.sheet.check(lines)
        if not lines:
            raise InputError("there is no line there")
        if not symmetry:
            return lines
        return lines | start.sheet.along(images_of(start.sheet.lines(lines), symmetry.matrices).segments)

    match change:
        case changes.Add(lines, select):
            result = start.with_added(_copies(lines, symmetry.matrices), select)
            return replace(result, note="That is already there.") if result.design is start.design else result
        case changes.Erase(chosen, spare_outline):
            return (
                _erased(start, with_images(chosen)) if spare_outline else start.without(with_images(chosen))
            )
        case changes.Assign(chosen, pen):
            return _assigned(start, with_images(chosen), pen)
        case changes.SetAngle(chosen, angle):
            return _refolded(start, with_images(chosen), Pen(angle=angle).angle)
        case changes.Flip(chosen):
            return _refolded(start, with_images(chosen), None)
        case changes.Transform(chosen):
            return _transformed(start, change, with_images(chosen), symmetry)
        case changes.Select(chosen, mode):
            start.sheet.check(chosen)
            modes = {"replace": chosen, "add": start.selection | chosen, "subtract": start.selection - chosen}
            count = len(modes[mode])
            note = f"{count:,} {'line is' if count == 1 else 'lines are'} selected." if count else ""
            return Outcome(start.design, modes[mode], note)
        case changes.Reshape(polygon):
            return _reshaped(start, polygon)
        case changes.Amend(amended, note):
            return Outcome(amended(start.design), start.selection, note)
        case changes.MoveImage(matrix):
            if start.design._tracing is None:
                raise InputError("there is no image to trace")
            return replace(start, design=replace(start.design, _tracing=start.design._tracing.moved(matrix)))
    raise TypeError(f"{change!r} is no change to a design")


def _copies(lines: Drawing, matrices: Floats) -> Drawing:
    if (count := len(lines.segments) * len(matrices)) > MOST_NEW_LINES:
        raise InputError(f"that would add {count:,} lines at once; the most is {MOST_NEW_LINES:,}")
    return images_of(lines, matrices)


def _is_same(old: Pattern, edited: Edited) -> bool:
    new, sources = edited.pattern, edited.remap.edges
    return (
        (len(new.edges), len(new.vertices)) == (len(old.edges), len(old.vertices))
        and bool((sources >= 0).all() and (edited.remap.vertices >= 0).all())
        and np.array_equal(new.angles, old.angles[sources])
        and np.array_equal(new.assignments, old.assignments[sources])
    )


def _erased(start: Outcome, lines: Selection) -> Outcome:
    try:
        return start.without(lines)
    except InputError:
        # A box round some creases often catches a piece of the outline too.
        rest = lines - Selection(edits.outline_edges(start.design.pattern))
        if not rest:
            raise
        return replace(start.without(rest), note="The sheet's outline was kept.")


def _assigned(start: Outcome, lines: Selection, pen: Pen) -> Outcome:
    pattern = start.design.pattern
    edges = lines.edges[pattern.assignments[lines.edges] != "B"]
    if not len(edges) and not len(lines.guides) and pen.letter != "B":
        raise InputError("a line with paper on one side only is always a border")
    if pen.letter == GUIDE:
        result, moving = start, Selection(edges)
    else:
        edited = edits.assign(pattern, edges, pen.letter, pen.angle)
        result = start if _is_same(pattern, edited) else start.with_pattern(edited.pattern, edited.remap)
        moving = Selection(guides=lines.guides)
    if moving:
        redrawn = pen.draw(start.sheet.lines(moving).segments)
        result = result.without(moving).with_added(redrawn, select=len(lines - start.selection) < len(lines))
    return replace(result, note="It is that already.") if result.design is start.design else result


def _refolded(start: Outcome, lines: Selection, angle: float | None) -> Outcome:
    """Gives mountains and valleys this angle, or without one flips them."""
    pattern = start.design.pattern
    edges = lines.edges[np.isin(pattern.assignments[lines.edges], ["M", "V"])]
    if not len(edges):
        raise InputError(
            f"only mountains and valleys {'can be flipped' if angle is None else 'have an angle'}"
        )
    letters, angles = pattern.assignments.copy(), pattern.angles.copy()
    if angle is None:
        letters[edges], angles[edges] = np.where(letters[edges] == "M", "V", "M"), -angles[edges]
    else:
        angles[edges] = np.where(letters[edges] == "M", -angle, angle)
    return start.with_pattern(replace(pattern, assignments=letters, angles=angles))


def _transformed(start: Outcome, change: changes.Transform, twins: Selection, symmetry: Symmetry) -> Outcome:
    """`twins` are the lines with their symmetric images."""
    pattern, chosen = start.design.pattern, change.lines
    movable = Selection(edits.copyable_edges(pattern, chosen.edges), chosen.guides)
    if not movable:
        raise InputError("part of a border can't be moved or copied alone; select its whole loop")
    lines = start.sheet.lines(movable)
    if not change.copy and len(change.matrices) == 1 and not start.sheet.of_kinds("MVUFCB") - chosen:
        return _sheet_moved(start, change)
    images = _copies(_copies(lines, change.matrices), symmetry.matrices)
    if change.copy:
        return start.with_added(images, select=len(change.matrices) == 1)
    leaving = Selection(edits.copyable_edges(pattern, twins.edges), twins.guides)
    result = start.without(leaving).with_added(images)
    landed = result.sheet.along(images_of(lines, change.matrices).segments)
    design = result.design
    if design.steps:
        from creaselab.sequence.attachment import with_lines_moved

        steps = with_lines_moved(design.steps, pattern, lines.segments, change.matrices[0], symmetry.matrices)
        design = replace(design, steps=steps)
    return Outcome(design, landed, _loss_note(lines, result.sheet.lines(landed)))


def _sheet_moved(start: Outcome, change: changes.Transform) -> Outcome:
    design, matrix = start.design, change.matrices[0]
    edited = edits.transform_edges(design.pattern, change.lines.edges, matrix)
    guides = design.guides.copy()
    guides[change.lines.guides] = mapped(guides[change.lines.guides], matrix)

    def carried(point: tuple[float, float]) -> tuple[float, float]:
        x, y = mapped(np.array(point), matrix).tolist()
        return x, y

    result = start.with_pattern(edited.pattern)
    pins = tuple(replace(pin, point=carried(pin.point)) for pin in design.pins)
    moved = replace(result.design, guides=guides, pins=pins, rigid=tuple(map(carried, design.rigid)))
    if design.scene:
        from creaselab.editing.scene.marks import kept_on_paper, sheet_of

        scene = kept_on_paper(design.scene, sheet_of(design), lambda points: mapped(points, matrix))
        moved = replace(moved, scene=scene)
    if design.steps:
        from creaselab.sequence.attachment import with_sheet_moved

        moved = replace(moved, steps=with_sheet_moved(design.steps, matrix))
    return Outcome(replace(moved, rig=design.rig._carried(carried)), change.lines)


def _reshaped(start: Outcome, polygon: Floats) -> Outcome:
    pattern, creases = edits.blank_sheet(polygon), start.sheet.lines(start.sheet.of_kinds("MVUFC"))
    with suppress(InputError):  # They may all miss the new sheet, and the note says so.
        pattern = edits.add_lines(pattern, creases).pattern
    result = replace(start, selection=NOTHING).with_pattern(pattern)
    return replace(result, note=_loss_note(creases, result.sheet.lines(result.sheet.of_kinds("MVUFC"))))


def _loss_note(before: Drawing, after: Drawing) -> str:
    was, now = (lengths_of(lines.segments[:, 1] - lines.segments[:, 0]).sum() for lines in (before, after))
    return "What lay off the paper, or on its edge, was dropped." if now < (1 - SAME_LENGTH) * was else ""
