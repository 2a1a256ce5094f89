"""Asks what to export, and shows how it is going."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QInputDialog, QProgressBar, QWidget

from creaselab.editing.editor import Editor
from creaselab.editing.exporting import Export, export_model, export_pattern, export_solid
from creaselab.editing.fold_controls import FoldControls, folds_alike
from creaselab.editing.rigs.paper import PaperRigging
from creaselab.editing.wording import sentence
from creaselab.formats.models import MODEL_WRITERS
from creaselab.formats.models.solid import SOLID_WRITERS, THICKEST, THINNEST
from creaselab.formats.writers import WRITERS
from creaselab.model import Model
from creaselab_gui.dialogs import CutterDialog, ask, choose_output
from creaselab_gui.files import Files
from creaselab_gui.fold import FoldPane
from creaselab_gui.notices import Notices
from creaselab_kernels.device import BackendError
from creaselab_mesh.errors import InputError

POLL_MILLISECONDS = 50
PATTERN_NAMES = {
    ".svg": "SVG drawing",
    ".pdf": "PDF to print",
    ".png": "PNG picture",
    ".dxf": "DXF drawing",
    ".cp": "Oriedita or ORIPA lines",
    ".opx": "ORIPA",
    ".ori": "Oriedita",
    ".orh": "Orihime",
}
MODEL_NAMES = {
    ".png": "PNG picture",
    ".gif": "GIF animation",
    ".mp4": "MP4 video",
    ".glb": "glTF animation, binary",
    ".gltf": "glTF animation",
    ".obj": "OBJ mesh",
    ".stl": "STL mesh",
}
SOLID_NAMES = {".stl": "STL solid", ".obj": "OBJ solid", ".glb": "glTF solid, binary", ".gltf": "glTF solid"}
PRINTABLE_MM = 0.8


class Exports(QObject):
    """One at a time, beside the editing."""

    def __init__(
        self, window: QWidget, editor: Editor, files: Files, fold: FoldPane, notices: Notices
    ) -> None:
        super().__init__(window)
        self._window, self._editor, self._files, self._fold = window, editor, files, fold
        self._notices = notices
        self.running: Export | None = None
        self._cutter: CutterDialog | None = None
        self._thickness_mm = PRINTABLE_MM
        self._bar: QProgressBar
        self._poll = QTimer(self, interval=POLL_MILLISECONDS)
        self._poll.timeout.connect(self._look)

    def pattern(self) -> None:
        if path := self._choose("Export the crease pattern", ".svg", _kinds(WRITERS, PATTERN_NAMES)):
            self._begin(export_pattern(self._editor.design_to_save, [path]))

    def cutter(self) -> None:
        dialog = self._cutter = self._cutter or CutterDialog(self._window)
        if not dialog.exec():
            return
        suffix, cutter = dialog.kind.value, dialog.cutter
        paths = [self._choose("Export for a cutter", suffix, _kinds([suffix], PATTERN_NAMES), "-cut")]
        if paths[0] and dialog.both_sides:
            paths.append(
                self._choose("Export the back", suffix, _kinds([suffix], PATTERN_NAMES), "-cut-back")
            )
        if all(paths):
            self._begin(export_pattern(self._editor.design, list(filter(None, paths)), cutter))

    def model(self) -> None:
        kinds = _kinds(MODEL_WRITERS, MODEL_NAMES)
        if path := self._choose("Export the folded model", ".png", kinds, "-folded"):
            self._begin(export_model(self._current(self._fold.model(), path), path, self._fold.view))

    def solid(self, source: FoldControls | PaperRigging) -> None:
        title, size_mm = "Export with thickness", 1e3 * self._editor.design.sheet_size
        least, most = math.ceil(1e3 * THINNEST * size_mm) / 1e3, math.floor(1e3 * THICKEST * size_mm) / 1e3
        thickness, is_given = QInputDialog.getDouble(
            self._window, title, "Thickness in mm", self._thickness_mm, least, most, 3, step=0.1
        )
        if is_given and (path := self._choose(title, ".stl", _kinds(SOLID_WRITERS, SOLID_NAMES), "-solid")):
            self._thickness_mm, model = thickness, self._current(source.model(), path)
            self._begin(export_solid(model, path, source.view(), thickness / 1e3))

    def posed(self, export: Callable[[Path], Export]) -> None:
        self.other("Export the posed model", _kinds(MODEL_WRITERS, MODEL_NAMES), "-posed", export)

    def cancel(self) -> None:
        if self.running and self.running.cancel():
            self._end()
            self._editor.say("The export was cancelled, and nothing was written.")

    def other(self, title: str, kinds: dict[str, str], tag: str, export: Callable[[Path], Export]) -> None:
        """Offers the first of the `kinds`, with `tag` after the design's name."""
        if path := self._choose(title, next(iter(kinds)), kinds, tag):
            self._begin(export(path))

    def _current(self, model: Model, path: Path) -> Model:
        if not folds_alike(model.design, self._editor.design):
            raise InputError(f"{path}: the last change has not been folded yet; export it again in a moment")
        return model

    def _choose(self, title: str, suffix: str, kinds: dict[str, str], tag: str = "") -> Path | None:
        document = self._files.document
        path = choose_output(
            self._window, title, document.suggested_path(suffix, self._files.folder, tag), kinds
        )
        if path and document.is_source(path):
            detail = "This design was read from it. An export may hold less than the file does now."
            answer = ask(
                self._window, f"Replace {path.name}?", detail, ("Choose another...", "Replace"), "Replace"
            )
            if answer != "Replace":
                return self._choose(title, suffix, kinds, tag) if answer else None
        return path

    def _begin(self, export: Export) -> None:
        self.running = export
        for path in export.paths:
            self._files.document.exporting_to(path)
        notice = self._notices.post("exporting", f"Exporting {export.paths[0].name}", {"Cancel": self.cancel})
        self._bar = QProgressBar(maximum=0, textVisible=False)
        self._bar.setMaximumWidth(220)
        notice.row.insertWidget(1, self._bar)
        self._poll.start()

    def _end(self) -> None:
        self.running = None
        self._poll.stop()
        self._notices.withdraw("exporting", "export")

    def _look(self) -> None:
        if (export := self.running) is None:
            return
        if not export.outcome.done():
            if "exporting" in self._notices.shown:
                share = export.share
                self._bar.setMaximum(0 if share is None else 100)
                self._bar.setValue(round(100 * (share or 0)))
            return
        self._end()
        done = f"Exported {' and '.join(path.name for path in export.paths)}."
        try:
            warnings = export.outcome.result()
        except (InputError, BackendError) as error:
            self._notices.post(
                "error", f"{export.paths[0].name} was not exported. {sentence(str(error))}", alarm=True
            )
            return
        if warnings:
            self._notices.post("export", "\n".join([done, *map(sentence, warnings)]))
        self._editor.say(done)


def _kinds(suffixes: Iterable[str], names: dict[str, str]) -> dict[str, str]:
    offered = list(suffixes)
    return {end: names.get(end, end[1:].upper()) for end in (*names, *offered) if end in offered}
