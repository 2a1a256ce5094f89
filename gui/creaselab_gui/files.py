"""Opening, saving, reloading and recovering, with the questions that each asks."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from creaselab.design import Design
from creaselab.editing.autosave import Autosave, Slot
from creaselab.editing.document import SUFFIX, Document, Opened, Reading, Source, inks_in
from creaselab.editing.editor import Editor
from creaselab.editing.preferences import Preferences
from creaselab.formats.patterns import FORMATS, read_bytes
from creaselab.posing.posing import MESH_SUFFIXES, is_rigged_mesh
from creaselab.tracing import tracing_of
from creaselab_gui.dialogs import ask, choose_file, choose_output
from creaselab_gui.notices import Notices
from creaselab_gui.reading import ReadingDialog
from creaselab_mesh.errors import InputError

TICK_MILLISECONDS = 500
AUTOSAVE_MILLISECONDS = 1500
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")
MESHES = {"Rigged meshes": MESH_SUFFIXES}


class Files(QObject):
    """Its methods raise `InputError`, which the window shows."""

    started = Signal()
    """Another design has taken the old one's place."""

    def __init__(self, window: QWidget, editor: Editor, notices: Notices, home: Path) -> None:
        super().__init__(window)
        self._window, self._editor, self._notices = window, editor, notices
        self.document = Document(editor)
        self.open_mesh: Callable[[Path], None] | None = None
        self.preferences = Preferences(home / "preferences.json")
        self._autosave = Autosave(home / "autosave")
        self._kept: Design | None = None
        self._keeping: Future[None] | None = None
        self._autosave_failed = False
        self._offered: list[Slot] = []
        self._soon = QTimer(self, singleShot=True, interval=AUTOSAVE_MILLISECONDS)
        self._soon.timeout.connect(self.keep)
        self._tick = QTimer(self, interval=TICK_MILLISECONDS)
        self._tick.timeout.connect(self._look_at_disk)
        self._tick.start()
        editor.subscribe(self._plan_autosave)

    @property
    def folder(self) -> Path:
        """Where a file dialog starts."""
        source = self.document.source
        return source.path.parent if source else Path.cwd()

    def new(self, design: Design | None = None) -> bool:
        if agreed := self.may_discard():
            self.start(design or Design.blank())
        return agreed

    def browse(self) -> None:
        kinds = {row.name: row.suffixes for row in FORMATS}
        kinds["Scene"] = (".toml",)
        every = {"Crease patterns and scenes": [suffix for suffixes in kinds.values() for suffix in suffixes]}
        if path := choose_file(self._window, "Open a crease pattern", self.folder, every | kinds | MESHES):
            self.open(path)

    def open(self, path: Path) -> None:
        """Reads first, so that nobody is asked to give up their work for a file that won't open."""
        if self.open_mesh and is_rigged_mesh(path):
            self.open_mesh(path)
            return
        opened, source = self._read(path), self.document.source
        if opened and self.may_discard():
            self.adopt(opened if self.document.source is source else opened.source.reading.open(path))

    def read_otherwise(self) -> None:
        """Asks how the design's file is to be read, and reads it again."""
        source = self.document.source
        if source and (opened := self._ask_reading(source.path, source.reading)):
            self.document.reload(opened)

    def adopt(self, opened: Opened) -> None:
        self.preferences.remember(opened.source.path)
        self.start(opened.design, opened.source)
        count = len(opened.design.repairs)
        mended = f" {count:,} {'thing was' if count == 1 else 'things were'} repaired." if count else ""
        self._editor.say(f"Opened {self.document.name}.{mended}")

    def start(self, design: Design, source: Source | None = None, saved: bool = True) -> None:
        self._notices.withdraw("disk", "error", "export")
        self.document.start(design, source, saved)
        self.started.emit()

    def drop(self, path: Path) -> None:
        (self.trace if path.suffix.lower() in IMAGE_SUFFIXES else self.open)(path)

    def browse_image(self) -> None:
        if path := choose_file(
            self._window, "Open an image to trace", self.folder, {"Images": IMAGE_SUFFIXES}
        ):
            self.trace(path)

    def trace(self, path: Path) -> None:
        design = self._editor.design
        try:
            tracing = tracing_of(read_bytes(path), design.pattern)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        self._editor.commit(replace(design, _tracing=tracing), "Image to trace")

    def save(self) -> bool:
        path = self.document.save_path
        return self._save_to(path) if path else self.save_as()

    def save_as(self) -> bool:
        suggested = self.document.suggested_path(SUFFIX, self.folder)
        path = choose_output(self._window, "Save the design", suggested, {SUFFIX: "FOLD"})
        return path is not None and self._save_to(path)

    def reload(self) -> None:
        self._notices.withdraw("disk")
        self.document.reload()

    def may_discard(self) -> bool:
        if not self._editor.modified:
            return True
        question, detail = f"Save the changes to {self.document.name}?", "Otherwise they are lost."
        answer = ask(self._window, question, detail, ("Save", "Discard"), discarding="Discard")
        return self.save() if answer == "Save" else answer == "Discard"

    def keep(self) -> None:
        """Brings the autosave up to date."""
        design = self._unsaved
        if design is not self._kept and not self._is_closed:
            self._kept, name, source = design, self.document.name, self.document.source
            whole = design and self._editor.design_to_save
            self._keeping = self._autosave.keep(whole, name, source) if whole else self._autosave.forget()

    def offer_recovery(self) -> bool:
        """Whether a window has left any work behind."""
        self._offered = self._autosave.abandoned()
        self._offer_next()
        return bool(self._offered)

    def close(self, keep_work: bool) -> None:
        if self._is_closed:
            return
        if keep_work:
            self.keep()
        else:
            self._autosave.forget()
        self._tick.stop()
        self._autosave.close()
        for slot in self._offered:
            slot.release()

    @property
    def _is_closed(self) -> bool:
        return not self._tick.isActive()

    @property
    def _unsaved(self) -> Design | None:
        return self._editor.design if self._editor.modified else None

    def _read(self, path: Path) -> Opened | None:
        """Asks about colours that it does not know, or that make no sheet."""
        try:
            if not (opened := Reading().open(path)).has_unknown_colours:
                return opened
        except InputError:
            if not inks_in(path):
                raise
        return self._ask_reading(path, Reading())

    def _ask_reading(self, path: Path, reading: Reading) -> Opened | None:
        dialog = ReadingDialog(self._window, path, reading, inks_in(path))
        is_accepted = dialog.exec()
        dialog.deleteLater()
        return dialog.opened if is_accepted else None

    def _save_to(self, path: Path) -> bool:
        answers = []

        def agree(losses: list[str]) -> bool:
            choices = ("Save a copy...", "Replace")
            answers.append(ask(self._window, f"Replace {path.name}?", "\n".join(losses), choices, "Replace"))
            return answers == ["Replace"]

        try:
            is_saved = self.document.save(path, agree)
        except InputError as error:
            self.keep()
            choices = {"Save as...": self.save_as, "Close": None}
            self._notices.post("error", f"The design was not saved. {error}", choices, alarm=True)
            return False
        if not is_saved:
            return answers != [""] and self.save_as()
        self._notices.withdraw("disk", "error")
        self.preferences.remember(path)
        self.keep()
        return True

    def _plan_autosave(self) -> None:
        if self._unsaved is not self._kept and not self._soon.isActive():
            self._soon.start()

    def _look_at_disk(self) -> None:
        if self._keeping and self._keeping.done():
            error, self._keeping = self._keeping.exception(), None
            if error and not self._autosave_failed:
                self._notices.post("autosave", f"Autosave is not working, so save often. {error}", alarm=True)
            self._autosave_failed = error is not None
        if QApplication.activeModalWidget() or not self.document.changed_on_disk():
            return
        if self._editor.modified:
            text = f"{self.document.name} has changed on disk, and you have unsaved changes here."
            self._notices.post("disk", text, {"Reload": self.reload, "Keep mine": None})
            return
        try:
            self.reload()
        except InputError as error:
            self._notices.post("disk", f"The file has changed, but can't be read. {error}", alarm=True)

    def _offer_next(self) -> None:
        if not self._offered:
            return
        slot = self._offered[0]
        text = f"Unsaved work on {slot.name}, from {slot.written:%d %b at %H:%M}, can be recovered."
        answers = {
            "Recover": partial(self._recover, slot),
            "Discard": partial(self._dismiss, slot, clear=True),
            "Later": partial(self._dismiss, slot, clear=False),
        }
        self._notices.post("recovery", text, answers)

    def _recover(self, slot: Slot) -> None:
        try:
            design, source = slot.read()
            if not self.may_discard():
                return
            self.start(design, source, saved=False)
            self._editor.say("Recovered. Save it to keep it.")
            # The old copy goes only when the new one is on the disk.
            self.keep()
            self._dismiss(slot, clear=self._keeping is not None and self._keeping.exception() is None)
        finally:
            self._offer_next()

    def _dismiss(self, slot: Slot, clear: bool) -> None:
        if clear:
            slot.clear()
        slot.release()
        self._offered.remove(slot)
        self._offer_next()
