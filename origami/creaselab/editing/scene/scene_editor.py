"""The scene of the editor's design: which entry is chosen, and what can be done to it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from creaselab.design import Design
from creaselab.editing.editor import Editor
from creaselab.editing.scene import entries
from creaselab.editing.scene.additions import with_obstacle, with_panel
from creaselab.editing.scene.entries import OWN_BODY, WHOLE, Address
from creaselab.editing.scene.fields import Row, rows_of, with_typed
from creaselab.editing.scene.marks import Mark, mark_at, marks_of, moved_place, sheet_of
from creaselab.editing.scene.pointing import Touch, entry_at, seam_of, touch_at
from creaselab.editing.scene.staging import StagedShot
from creaselab.editing.scene.tools import PLACED, STITCH, choosing_tool, with_crease_setting, with_placed
from creaselab.editing.wording import sentence
from creaselab.scenes.keys import Table
from creaselab.scenes.places import Place
from creaselab.scenes.schema import Stitch
from creaselab.scenes.shapes import Shape
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.tools.changes import Amend


class SceneEditor:
    """Make it before any view subscribes to the editor. Its changes reach them through the editor.

    As there, no method raises, and attributes are replaced only when they change.
    """

    def __init__(self, editor: Editor) -> None:
        self.editor, self.chosen = editor, WHOLE
        self.choosing = choosing_tool(self._take)
        self.entries: dict[Address, Table] = {}
        self.marks: tuple[Mark, ...] = ()
        """Those on the design's own sheet."""
        self.sheet: Shape | None = None
        self._design: Design | None = None
        self._first_edge: Touch | None = None
        self._follow()
        editor.subscribe(self._follow)

    @property
    def rows(self) -> list[Row]:
        """Of the chosen entry."""
        rows, is_alone = (
            rows_of(self.entries[self.chosen], self.editor.design.material),
            Address("bodies", 1) not in self.entries,
        )
        return [row for row in rows if not (is_alone and row.key == ("body",) and not row.value)]

    @property
    def problems(self) -> list[str]:
        problems = [f"{mark.name}: {mark.problem}." for mark in self.marks if mark.problem]
        body = self.sheet and self.sheet.body
        if (
            body
            and (file := body.mesh or body.solid)
            and (self.editor.design.pattern.assignments != "B").any()
        ):
            problems.append(
                f"The pattern is only the outline of {file.name}, so the scene has none of its creases."
            )
        return problems

    @property
    def can_delete(self) -> bool:
        """A table that every scene has goes back to its defaults."""
        return self.chosen not in (WHOLE, OWN_BODY) and bool(self.entries[WHOLE]._given(self.chosen.key))

    @property
    def can_reverse(self) -> bool:
        table = self.entries[self.chosen]
        return isinstance(table, Stitch) and table.between[0].dimensions == 1

    def choose(self, address: Address) -> None:
        self.chosen = address if address in self.entries else WHOLE
        self.editor.say("")

    def type_into(self, row: Row, typed: bool | str) -> str:
        """Gives why the value was refused, or nothing."""
        address, design = self.chosen, self.editor.design
        try:
            table, dropped = with_typed(self.entries[address], row, typed, entries.needed_values(design))
            changed = entries.with_entry(design, address, table)
        except InputError as error:
            self.editor.say(sentence(str(error)), failed=True)
            return self.editor.message
        note = " ".join(
            f"{name.replace('_', ' ').capitalize()} no longer applies, and was cleared." for name in dropped
        )
        self.editor.apply(Amend(lambda _: changed, note), row.label)
        return ""

    def delete(self) -> None:
        if self.can_delete:
            self._amend(
                f"Delete {self.chosen.noun.lower()}",
                lambda design: entries.with_entry(design, self.chosen, None),
            )

    def reverse(self) -> None:
        if isinstance(stitch := self.entries[self.chosen], Stitch):
            self._amend(
                "Reverse",
                lambda design: entries.with_entry(
                    design, self.chosen, replace(stitch, reverse=not stitch.reverse)
                ),
            )

    def add_table(self, key: str) -> None:
        self._amend(Address(key).noun, lambda design: entries.with_table(design, key))

    def add_obstacle(self, kind: str) -> None:
        self._amend("Obstacle", lambda design: with_obstacle(design, kind))

    def add_panel(self) -> None:
        self._amend("Body", with_panel)

    def set_all_creases(self) -> None:
        self._amend("Stiffness", lambda design: with_crease_setting(design, {}))

    def click_in_space(self, shot: StagedShot, pixel: Floats, is_shifted: bool) -> None:
        """Answers a tool that places something, on any body. Otherwise it chooses what is there."""
        tool, first, self._first_edge = self.editor.tool, self._first_edge, None
        if tool is not STITCH and tool.name not in PLACED:
            if address := entry_at(shot, pixel):
                self.choose(address)
        elif not (touch := touch_at(shot, pixel)):
            self.editor.say("There is no body there.", failed=True)
        elif tool is not STITCH:
            self._amend(
                tool.label, lambda design: with_placed(design, PLACED[tool.name], touch.keys(is_shifted))
            )
        elif not touch.edge or (first and (first.number, first.edge) == (touch.number, touch.edge)):
            self._first_edge = first
            self.editor.say(f"Click {'another' if first else 'an'} outer edge of a body.", failed=True)
        elif first:
            self._amend(
                tool.label, lambda design: entries.with_added(design, "stitches", seam_of(first, touch))
            )
        else:
            self._first_edge = touch
            self.editor.say(f"Took the {touch.edge} edge. On the model, click the edge that it meets.")

    def _amend(self, label: str, amended: Callable[[Design], Design]) -> None:
        self.editor.apply(Amend(amended), label)

    def _take(self, design: Design, start: Floats, shift: Floats, radius: float) -> Design:
        mark = self.sheet and mark_at(self.marks, self.sheet, start, radius)
        if not (mark and self.sheet):
            raise InputError("there is no seam, support or load there")
        self.chosen = mark.address
        if not shift.any():
            return design
        if not isinstance(mark.table, Place) or mark.table.edge or mark.table.face == "all":
            raise InputError(f"{mark.name} belongs to its edges, and can't be dragged")
        moved = moved_place(mark.table, self.sheet, lambda points: points + shift)
        self.sheet.trace(moved)
        return entries.with_entry(design, mark.address, moved)

    def _follow(self) -> None:
        if self.editor.tool is not STITCH or self.editor.design is not self._design:
            self._first_edge = None
        if (design := self.editor.design) is self._design:
            return
        self._design, before = design, self.entries
        scene = entries.scene_in(design)
        if (now := dict(entries.entries_of(scene))) != before:
            self.entries = now
            changed = [each for each in now if each != WHOLE and now[each] != before.get(each)]
            if len(changed) == 1 and len(now) >= len(before):
                self.chosen = changed[0]
            elif self.chosen not in now:
                self.chosen = WHOLE
        if design.scene or self.marks:
            try:
                self.sheet = sheet_of(design)
                self.marks = tuple(marks_of(scene, [self.sheet]))
            except InputError as error:
                self.sheet, self.marks = (
                    None,
                    (Mark(OWN_BODY, "The sheet", scene.bodies[0], problem=str(error)),),
                )
