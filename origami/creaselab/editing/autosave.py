"""Keeps unsaved work on disk, and finds what a window that died left behind.

Each window holds a lock on a file of its own. The system lifts it when the process ends, however it ends,
so an autosave whose lock can be taken belongs to no living window.
"""

from __future__ import annotations

import json
import sys
import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from creaselab.design import Design
from creaselab.editing.document import Source
from creaselab.formats.atomic import write_files
from creaselab.formats.fold import encode_fold
from creaselab.formats.patterns import load
from creaselab_mesh.errors import InputError


class Slot:
    """One window's autosave: the design as FOLD, a note of where it came from, and the lock."""

    def __init__(self, path: Path) -> None:
        """Raises `OSError` if another window holds it."""
        self.path, self._note_path = path, path.with_suffix(".json")
        self._lock = _locked(path.with_suffix(".lock"))

    @property
    def name(self) -> str:
        return str(self._note().get("name") or "Untitled")

    @property
    def written(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime)

    def write(self, design: Design, name: str, source: Source | None) -> None:
        note: dict[str, object] = {"name": name}
        if source:
            note |= {"path": str(source.path), "digest": source.digest.hex(), "faithful": source.faithful}
        write_files({self._note_path: json.dumps(note).encode(), self.path: encode_fold(design)[0]})

    def read(self) -> tuple[Design, Source | None]:
        design = replace(load(self.path), repairs=())
        match self._note():
            case {"path": str(path), "digest": str(digest), "faithful": bool(faithful)}:
                with suppress(ValueError):
                    return design, Source(Path(path), bytes.fromhex(digest), faithful)
        return design, None

    def clear(self) -> None:
        for path in (self.path, self._note_path):
            path.unlink(missing_ok=True)

    def release(self) -> None:
        """What was not cleared is offered to the next window."""
        self._lock.close()
        with suppress(OSError):
            if not self.path.exists():
                self.path.with_suffix(".lock").unlink()

    def _note(self) -> dict[str, object]:
        try:
            return dict(json.loads(self._note_path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}


class Autosave:
    """Writes on a thread of its own, in the order asked."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._slot: Slot | None = None
        self._writer = ThreadPoolExecutor(1, "creaselab-autosave")

    def keep(self, design: Design, name: str, source: Source | None) -> Future[None]:
        return self._writer.submit(self._write, design, name, source)

    def forget(self) -> Future[None]:
        return self._writer.submit(lambda: self._slot.clear() if self._slot else None)

    def close(self) -> None:
        self._writer.shutdown()
        if self._slot:
            self._slot.release()

    def abandoned(self) -> list[Slot]:
        """Newest first. They are locked until released, so that no other window offers them too."""
        slots = []
        for path in self.folder.glob("*.fold"):
            with suppress(OSError):
                slot = Slot(path)
                if path.exists():
                    slots.append(slot)
                else:
                    slot.release()
        return sorted(slots, key=lambda slot: slot.written, reverse=True)

    def _write(self, design: Design, name: str, source: Source | None) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._slot = self._slot or Slot(self.folder / f"{uuid.uuid4().hex}.fold")
        except OSError as error:
            raise InputError(f"{self.folder}: can't be written: {error.strerror or error}") from error
        self._slot.write(design, name, source)


def _locked(path: Path) -> BinaryIO:
    file = path.open("ab")
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        file.close()
        raise
    return file
