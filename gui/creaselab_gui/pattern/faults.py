"""The faults that are on show."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from creaselab.editing.editor import Editor
from creaselab_gui.watching import watch
from creaselab_mesh.foldability import Violation

MOST_EDGES_AT_ONCE = 4000
DELAY_MILLISECONDS = 60


class ShownFaults(QObject):
    """On a large pattern they follow a moment after an edit, so that the edit itself shows at once."""

    changed = Signal()

    def __init__(self, editor: Editor, parent: QObject) -> None:
        super().__init__(parent)
        self._editor = editor
        self.violations: tuple[Violation, ...] = ()
        self.points = np.empty((0, 2))
        self._soon = QTimer(self, singleShot=True, interval=DELAY_MILLISECONDS)
        self._soon.timeout.connect(self.check)
        watch(editor, lambda: (editor.design.pattern,), self._plan)

    def check(self) -> None:
        self._soon.stop()
        if (found := self._editor.violations) is not self.violations:
            self.violations = found
            self.points = self._editor.design.pattern.vertices[[each.vertex for each in found]]
            self.changed.emit()

    def _plan(self) -> None:
        if len(self._editor.design.pattern.edges) > MOST_EDGES_AT_ONCE:
            self._soon.start()
        else:
            self.check()
