"""The paper, the credits and the image to trace."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLineEdit, QPushButton

from creaselab.editing.commands import COMMANDS
from creaselab.editing.editor import Editor
from creaselab_gui.panels.form import Choice, Form, Number, side_by_side, with_slider
from creaselab_gui.watching import watch
from creaselab_lattice.material import MATERIALS, Material

MM = 1e-3
SIZES_MM = (0.01, 1e7)


class SheetPanel(Form):
    def __init__(self, editor: Editor, run: Callable[[str], None]) -> None:
        super().__init__()
        self._editor = editor
        self.heading("Design")
        self.title, self.author = self._text_box("title"), self._text_box("author")
        self._counts = self.note()

        self.heading("Paper")
        shapes = {name: row.label for name, row in COMMANDS.items() if row.menu == "Sheet/Shape"}
        self.shape = Choice(shapes, self._reshape)
        self.shape.setPlaceholderText("Change to...")
        self.shape.display(None)
        self.sheet_size = Number(
            *SIZES_MM, lambda mm: self._change("Size", sheet_size=mm * MM), " mm", step=10
        )
        self.sheet_size.setToolTip("The sheet's longer side. Exports are true to this size.")
        self.material = Choice({}, lambda material: self._change("Material", material=material))
        self.rows.addRow("Shape", self.shape)
        self.rows.addRow("Size", self.sheet_size)
        self.rows.addRow("Material", self.material)
        self._paper = self.note()

        self.heading("Image to trace")
        choose, self._place, self._remove = buttons = [QPushButton(t) for t in ("Open...", "Place", "Remove")]
        for button, name in zip(buttons, ("trace-image", "place-image", "remove-image"), strict=True):
            button.clicked.connect(lambda _=False, name=name: run(name))
            button.setMinimumWidth(48)
        self.rows.addRow(side_by_side(choose, self._place, self._remove))
        self.opacity = Number(0, 100, self._fade, "%", whole=True, step=10)
        self._opacity_row = with_slider(self.opacity)
        self.rows.addRow("Opacity", self._opacity_row)
        watch(editor, lambda: (editor.design,), self._show)

    def _text_box(self, field: str) -> QLineEdit:
        box = QLineEdit()
        box.textEdited.connect(lambda text: self._change(field.capitalize(), **{field: text}))
        box.returnPressed.connect(box.clearFocus)
        self.rows.addRow(field.capitalize(), box)
        return box

    def _change(self, label: str, **fields: Any) -> None:
        self._editor.commit(replace(self._editor.design, **fields), label, live=True)

    def _reshape(self, name: str) -> None:
        self._editor.run(name)
        self.shape.display(None)

    def _fade(self, percent: int) -> None:
        if tracing := self._editor.design._tracing:
            self._change("Opacity", _tracing=replace(tracing, opacity=percent / 100))

    def _show(self) -> None:
        design = self._editor.design
        pattern, material = design.pattern, design.material
        for box, text in ((self.title, design.title), (self.author, design.author)):
            if box.text() != text:
                box.setText(text)
        lines = int((pattern.assignments != "J").sum())
        self._counts.setText(
            f"Faces: {pattern.face_count:,}   Lines: {lines:,}   Vertices: {len(pattern.vertices):,}"
        )
        self.sheet_size.display(design.sheet_size / MM)
        self.material.offer({each: _name_of(each) for each in (*MATERIALS.values(), material)})
        self.material.display(material)
        width, height = (np.ptp(axis) * design.sheet_size / pattern.size / MM for axis in pattern.vertices.T)
        self._paper.setText(
            f"{width:.4g} \N{MULTIPLICATION SIGN} {height:.4g} mm, {material.thickness / MM:.3g} mm thick, "
            f"{1000 * material.grammage:.4g} g/m\N{SUPERSCRIPT TWO}"
        )
        for control in (self._place, self._remove):
            control.setEnabled(design._tracing is not None)
        self.rows.setRowVisible(self._opacity_row, design._tracing is not None)
        if design._tracing:
            self.opacity.display(100 * design._tracing.opacity)


def _name_of(material: Material) -> str:
    name = material.name.replace("-", " ").capitalize()
    return name if material in MATERIALS.values() else f"{name} (this file's)"
