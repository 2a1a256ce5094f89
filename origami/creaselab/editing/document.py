"""Ties an editor's design to its file."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from creaselab.design import Design
from creaselab.formats.atomic import write_files
from creaselab.formats.fold import encode_fold
from creaselab.formats.patterns import format_of, read_bytes
from creaselab.formats.readers.fold.document import parse_document
from creaselab.formats.readers.inks import Ink
from creaselab.formats.versions import DESIGN, NewerFormatError
from creaselab_mesh.errors import InputError

if TYPE_CHECKING:
    from creaselab.editing.editor import Editor

SUFFIX = ".fold"
RESULT_KEY = b'"creaselab:report"'
"""A result reads as its design, but saving that over it would lose the folded shape."""


@dataclass(frozen=True)
class Reading:
    """How a file is read, kept so that a reload reads it the same way."""

    tolerance: float | None = None
    line_map: Mapping[str, str] = field(default_factory=dict)
    adjust: Callable[[Design], Design] = lambda design: design

    def open(self, path: Path) -> Opened:
        try:
            data = read_bytes(path)
            if path.suffix.lower() == ".toml":
                from creaselab.editing.scene.opening import read_scene

                if self.tolerance is not None or self.line_map:
                    raise InputError("--tolerance and --map are for a crease pattern, and this is a scene")
                source = Source(path.absolute(), _digest(data), faithful=False, reading=self)
                return Opened(self.adjust(read_scene(path, data)), source)
            kind = format_of(path, data)
            design = kind.read(data, self.tolerance, self.line_map)._read_from(path)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        is_ours = kind.name == "FOLD" and path.suffix.lower() == SUFFIX and RESULT_KEY not in data
        source = Source(path.absolute(), _digest(data), is_ours and not design.repairs, self)
        return Opened(self.adjust(design), source)


def inks_in(path: Path) -> tuple[Ink, ...]:
    """None in a file that has no colours, or whose lines can't be read."""
    try:
        return format_of(path, data := read_bytes(path)).inks(data)
    except InputError:
        return ()


@dataclass(frozen=True)
class Source:
    path: Path
    digest: bytes
    """Of the contents that were last read, written, or refused."""
    faithful: bool
    """Whether the design holds all that the file does, so that saving over it loses nothing."""
    reading: Reading = Reading()


@dataclass(frozen=True)
class Opened:
    design: Design
    source: Source

    @property
    def has_unknown_colours(self) -> bool:
        """And nobody has said what any colour means."""
        is_guessed = any(repair.kind == "guess" for repair in self.design.repairs)
        if not is_guessed or self.source.reading.line_map:
            return False
        return any(ink.is_doubtful for ink in inks_in(self.source.path))


class Document:
    """Methods raise `InputError`, and then neither the design nor the file has changed."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.source: Source | None = None
        self._seen: tuple[int, ...] | None = None
        self._steady = True

    @property
    def name(self) -> str:
        return self.source.path.name if self.source else self.editor.design.title or "Untitled"

    @property
    def save_path(self) -> Path | None:
        """Where Save may write unasked. An import has no such place: its file holds more than was read."""
        return self.source.path if self.source and self.source.faithful else None

    def suggested_path(self, suffix: str, folder: Path, tag: str = "") -> Path:
        """Never the imported file itself."""
        words = "".join(c if c.isalnum() else " " for c in self.editor.design.title.lower()).split()
        base = self.source.path if self.source else folder / ("-".join(words)[:60] or "untitled")
        path = base.with_name(f"{base.stem}{tag}{suffix}")
        if self.source and path == self.source.path and not self.source.faithful:
            return path.with_stem(f"{path.stem}-edited")
        return path

    def is_source(self, path: Path) -> bool:
        return self.source is not None and path.resolve() == self.source.path.resolve()

    def start(self, design: Design, source: Source | None = None, saved: bool = True) -> None:
        self.source, self._seen = source, None
        self.editor.reset(design, saved)

    def save(self, path: Path, agree: Callable[[list[str]], bool] = lambda _: True) -> bool:
        """Writes FOLD. If something would be lost, `agree` is given the reasons, and may refuse."""
        if path.suffix.lower() != SUFFIX:
            raise InputError(f"{path}: a design is saved as {SUFFIX}; use Export for the other formats")
        design = self.editor.design
        data, warnings = encode_fold(self.editor.design_to_save._written_to(path))
        losses = []
        if self.source and self.is_source(path) and path.exists():
            losses = list(warnings)
            if not self.source.faithful:
                losses.append("The file holds things that were repaired or dropped when it was read.")
            if _digest_of(path) not in (None, self.source.digest):
                losses.append("Another program has changed the file since it was read.")
        if _digest_of(path) not in (None, self.source and self.source.digest) and _is_newer(path):
            losses.append("A newer creaselab saved the file, with things that this one does not know.")
        if losses and not agree(losses):
            return False
        write_files({path: data})
        self.source = Source(path.absolute(), _digest(data), faithful=True)
        self.editor.mark_saved(design)
        self.editor.say(" ".join([f"Saved {path.name}.", *warnings]))
        return True

    def changed_on_disk(self) -> bool:
        """Call it now and then. True once for each change, when the file has stopped changing."""
        if self.source is None or not self.source.path.is_file():
            return False
        try:
            status = self.source.path.stat()
        except OSError:
            return False
        seen = (status.st_mtime_ns, status.st_size, status.st_ino)
        if seen != self._seen:
            self._seen, self._steady = seen, False
        elif not self._steady:
            self._steady = True
            return _digest_of(self.source.path) not in (None, self.source.digest)
        return False

    def reload(self, opened: Opened | None = None) -> None:
        """One step of undo. `opened` is the same file, read another way."""
        if self.source is None:
            raise InputError("this design has no file yet")
        opened = opened or self.source.reading.open(self.source.path)
        self.source = opened.source
        self.editor.commit(opened.design, "Reload")
        self.editor.mark_saved()
        self.editor.say(f"Reloaded {self.name}. Undo brings back what was here.")

    def exporting_to(self, path: Path) -> None:
        """An export over the design's own file leaves the design with none, so it counts as unsaved."""
        if self.is_source(path):
            self.source = None
            self.editor.mark_saved(replace(self.editor.design))


def _is_newer(path: Path) -> bool:
    try:
        DESIGN.version_of(parse_document(read_bytes(path)))
    except InputError as error:
        return isinstance(error, NewerFormatError)
    return False


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def _digest_of(path: Path) -> bytes | None:
    try:
        return _digest(read_bytes(path))
    except InputError:
        return None
