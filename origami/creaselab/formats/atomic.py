"""Writes that never leave half a file."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from creaselab_mesh.errors import InputError

DRAFTS = ".creaselab-*.tmp"
MOST_OPEN_DRAFTS = 100


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns what the system refuses into a message about this path."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: can't be written: {error.strerror or error}") from error


def make_folder(path: Path) -> None:
    with writing(path):
        if path.exists() and not path.is_dir():
            raise InputError(f"{path}: this is a file, and a folder is needed")
        path.mkdir(parents=True, exist_ok=True)


def check_writable(path: Path) -> None:
    """Refuses, before any work is done, a path that can't become a file."""
    with writing(path):
        with suppress(FileNotFoundError, NotADirectoryError):
            path.stat()  # Raises for a loop of links, which `exists` hides.
        if path.is_dir():
            raise OSError("it is a folder")
        if path.exists() and not path.is_file():
            raise OSError("it is a device or a pipe, and a file is needed")
        folder = path.resolve().parent
        if not folder.is_dir():
            raise OSError(f"the folder {path.parent} does not exist")
        if not os.access(folder, os.W_OK):
            raise OSError("permission denied, since its folder is read-only")
        if path.exists() and not os.access(path, os.W_OK):
            raise OSError("permission denied, since it is read-only")


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Replaces no file until all the new contents are whole on the disk."""
    with ExitStack() as stack:
        drafts = {}
        for path, data in contents.items():
            check_writable(path)
            with writing(path):
                drafts[path] = draft = Draft(path.resolve(), data)
                stack.callback(draft.discard)
                draft.write(nameless=len(contents) <= MOST_OPEN_DRAFTS)
        # A name takes room on the disk too, so all get theirs before any file is replaced.
        for step in (Draft.take_name, Draft.replace_file):
            for path, draft in drafts.items():
                with writing(path):
                    step(draft)


class Draft:
    """New contents beside a file. On Linux they have no name until whole, so even a kill leaves nothing."""

    def __init__(self, target: Path, data: bytes) -> None:
        self._target, self._data = target, data
        self._path = target.with_name(DRAFTS.replace("*", uuid.uuid4().hex))
        self._nameless: BinaryIO | None = None

    def write(self, nameless: bool) -> None:
        self._nameless = open_nameless(self._path.parent) if nameless else None
        if self._nameless:
            self._fill(self._nameless)
        else:
            with self._path.open("xb") as file:
                self._fill(file)

    def take_name(self) -> None:
        if self._nameless:
            number = self._nameless.fileno()
            try:
                # Only with a descriptor does Python ask for the link to be followed.
                os.link(f"/proc/self/fd/{number}", self._path, src_dir_fd=number)
            except OSError:
                self._close()
                self.write(nameless=False)
        with suppress(OSError):  # There may be no such file yet, and some disks have no modes.
            shutil.copymode(self._target, self._path)

    def replace_file(self) -> None:
        self._path.replace(self._target)

    def discard(self) -> None:
        self._close()
        with suppress(OSError):
            self._path.unlink()

    def _fill(self, file: BinaryIO) -> None:
        file.write(self._data)
        file.flush()
        os.fsync(file.fileno())

    def _close(self) -> None:
        if self._nameless:
            with suppress(OSError):  # It tries again to write what did not fit.
                self._nameless.close()


def open_nameless(folder: Path) -> BinaryIO | None:
    """None where the system or the disk has no such files."""
    try:
        return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    except (AttributeError, OSError):
        return None
