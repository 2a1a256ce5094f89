"""The tool's options, the fold angle, snapping and symmetry."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout

from creaselab.editing.commands import COMMANDS
from creaselab.editing.editor import Editor
from creaselab.editing.toolbox import PEN_TOOLS
from creaselab_gui.panels.form import DEGREE, Choice, Form, Number, ParameterForm, switch, with_slider
from creaselab_gui.watching import watch
from creaselab_mesh.snapping import MOST_DIVISIONS
from creaselab_mesh.tools.changes import SetAngle
from creaselab_mesh.tools.constructing import COMPLETE_VERTEX

LEAST_DEGREES = 0.01


class CommandChoice(Choice):
    """Commands of which one is ticked at a time."""

    def __init__(self, editor: Editor, prefix: str) -> None:
        self._editor = editor
        self._rows = [row for name, row in COMMANDS.items() if name.startswith(prefix)]
        super().__init__({row.name: row.label for row in self._rows}, editor.run)
        self.setPlaceholderText("Your own")

    def refresh(self) -> None:
        self.display(next((r.name for r in self._rows if r.checked and r.checked(self._editor)), None))


class DrawingPanel(Form):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._tool, self._help = self.heading(), self.note()
        self.options = ParameterForm(editor.set_option)
        self.rows.addRow(self.options)
        self.angle = self._angle_box(lambda degrees: editor.set_pen(degrees=degrees))
        self.angle.setToolTip("How far new mountains and valleys fold. 180 degrees is flat.")
        self._angle_row = with_slider(self.angle)
        self.rows.addRow("Fold angle", self._angle_row)

        self._selection = self.heading()
        self.selected_angle = self._angle_box(self._set_selected_angle)
        self.selected_angle.setToolTip("How far the selected mountains and valleys fold.")
        self._selected_row = with_slider(self.selected_angle)
        self.rows.addRow("Fold angle", self._selected_row)

        self.heading("Snap to")
        switches = {name: row for name, row in COMMANDS.items() if name.startswith("snap-")}
        self._switches = {n: switch(r.label, partial(self._run, n), r.help) for n, r in switches.items()}
        grid = QGridLayout()
        for number, box in enumerate(self._switches.values()):
            grid.addWidget(box, *divmod(number, 2))
        self.rows.addRow(grid)
        self.grid, self.direction = CommandChoice(editor, "grid-"), CommandChoice(editor, "angle-")
        self.divisions = Number(1, MOST_DIVISIONS, lambda count: editor.set_snap(divisions=count), whole=True)
        self.symmetry = CommandChoice(editor, "symmetry-")
        self.rows.addRow("Grid", self.grid)
        self.rows.addRow("Divisions", self.divisions)
        self.rows.addRow("Direction", self.direction)
        self.heading("Symmetry")
        self.rows.addRow(self.symmetry)

        watch(editor, lambda: (editor.tool,), self._show_tool)
        watch(editor, lambda: (editor.selection, editor.design.pattern), self._show_selection)
        watch(editor, lambda: (editor.pen, editor.snap, editor.symmetry, editor.tool), self._show_settings)

    @staticmethod
    def _angle_box(changed: Callable[[float], object]) -> Number:
        return Number(LEAST_DEGREES, 180, changed, DEGREE, step=5)

    def _run(self, name: str, _: bool) -> None:
        self._editor.run(name)

    def _set_selected_angle(self, degrees: float) -> None:
        editor = self._editor
        editor.apply(SetAngle(editor.selection, math.radians(degrees)), "Fold angle", live=True)

    def _show_tool(self) -> None:
        tool = self._editor.tool
        self._tool.setText(tool.label)
        self._help.setText(COMMANDS[tool.name].help if tool.name in COMMANDS else "")
        self.options.offer(tool.parameters, self._editor.options)
        self.rows.setRowVisible(self.options, bool(tool.parameters))
        self.rows.setRowVisible(self._angle_row, tool in (*PEN_TOOLS, COMPLETE_VERTEX))

    def _show_selection(self) -> None:
        selection = self._editor.selection
        angles = np.degrees(np.abs(self._editor.design.pattern.angles[selection.edges]))
        angles = angles[angles > 0]
        self._selection.setText(f"{len(selection):,} selected {'line' if len(selection) == 1 else 'lines'}")
        self.rows.setRowVisible(self._selection, bool(selection))
        self.rows.setRowVisible(self._selected_row, bool(len(angles)))
        if len(angles):
            self.selected_angle.display(float(np.median(angles)))
            self.selected_angle.setPrefix("" if np.allclose(angles, angles[0]) else "~")

    def _show_settings(self) -> None:
        editor = self._editor
        self.angle.display(math.degrees(editor.pen.angle))
        self.divisions.display(editor.snap.divisions)
        self.divisions.setEnabled(editor.snap.grid != "none")
        for name, box in self._switches.items():
            checked = COMMANDS[name].checked
            box.setChecked(bool(checked and checked(editor)))
        for choice in (self.grid, self.direction, self.symmetry):
            choice.refresh()
