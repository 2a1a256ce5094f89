"""The generators, whose parameters act at once."""

from __future__ import annotations

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QPushButton

from creaselab.editing.editor import Editor
from creaselab.editing.wording import sentence
from creaselab_gui.panels.form import Choice, Form, ParameterForm, text_label
from creaselab_gui.watching import watch
from creaselab_mesh.generators.kinds import KINDS
from creaselab_mesh.generators.parameters import Value
from creaselab_mesh.pattern import Pattern


class GeneratePanel(Form):
    """Live while the pattern is blank or is this panel's own. Anything else is replaced only on request."""

    replaced = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._made: Pattern | None = None
        self._values: dict[str, dict[str, Value]] = {name: {} for name in KINDS}
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._generate)
        self.heading("Pattern")
        self.kind = Choice({name: kind.title for name, kind in KINDS.items()}, self._choose)
        self.rows.addRow(self.kind)
        self._summary = self.note()
        self.parameters = ParameterForm(self._set)
        self.rows.addRow(self.parameters)
        self._problem = text_label(role="failure")
        self.rows.addRow(self._problem)
        self._problem.hide()
        self.button = QPushButton()
        self.button.clicked.connect(self._generate)
        self.rows.addRow(self.button)
        self._hint = self.note()
        self._offer()
        watch(editor, lambda: (editor.design.pattern,), self._show)

    def adopt(self, kind: str) -> None:
        """The editor's pattern is this generator's, with its default values."""
        self._made, self._values[kind] = self._editor.design.pattern, {}
        self.kind.display(kind)
        self._offer()
        self._show()

    def catch_up(self) -> None:
        """Acts now on a value that it would act on in a moment."""
        if self._soon.isActive():
            self._soon.stop()
            self._generate()

    @property
    def recipe(self) -> dict[str, dict[str, Value]]:
        """The chosen generator, with the values that were set."""
        return {self.kind.value: dict(self._values[self.kind.value])}

    @property
    def _is_live(self) -> bool:
        design = self._editor.design
        is_blank = design.pattern.face_count == 1 and (design.pattern.assignments == "B").all()
        return design.pattern is self._made or bool(is_blank and not len(design.guides))

    def _offer(self) -> None:
        kind = KINDS[self.kind.value]
        self._summary.setText(sentence(kind.summary))
        self.parameters.offer(kind.parameters, self._values[kind.name])

    def _choose(self, _: str) -> None:
        self._offer()
        if self._is_live:
            self._soon.start()

    def _set(self, name: str, value: Value) -> None:
        self._values[self.kind.value][name] = value
        if self._is_live:
            self._soon.start()

    def _generate(self) -> None:
        editor = self._editor
        editor.generate(self.kind.value, self._values[self.kind.value])
        self._problem.setText(editor.message)
        self._problem.setVisible(editor.failed)
        if not editor.failed:
            self._made = editor.design.pattern
            self._show()
            self.replaced.emit()

    def _show(self) -> None:
        self.button.setVisible(self._editor.design.pattern is not self._made)
        self.button.setText("Generate" if self._is_live else "Replace the pattern")
        self._hint.setText(
            "The pattern follows these values." if self._is_live else "Undo brings your own pattern back."
        )
