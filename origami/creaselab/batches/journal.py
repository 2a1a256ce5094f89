"""The record of finished cases, from which a batch resumes. It is only ever added to, a line at a time."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from creaselab.batches.columns import STATUSES, UNITS
from creaselab.formats.atomic import check_writable, writing
from creaselab.formats.versions import JOURNAL
from creaselab_mesh.errors import InputError

FIRST_LINE = json.dumps({JOURNAL.key: JOURNAL.version}).encode() + b"\n"


class Journal:
    """While it is open no other batch can have it. The system lifts the lock however the process ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.cases: dict[str, dict[str, Any]] = {}
        """The latest entry of each, by its key."""
        self.headers: list[list[str]] = []
        """Of the tables that were written."""
        self.models: set[tuple[str, str]] = set()
        """The name and digest of each model that was ever written."""
        check_writable(path)
        with writing(path):
            self._file = path.open("a+b", buffering=0)
        try:
            self._lock()
            self._read()
        except BaseException:
            self.close()
            raise

    def add(self, entry: Mapping[str, Any]) -> None:
        """It is on the disk when this returns."""
        self._append(json.dumps(entry).encode() + b"\n")
        self._take(entry)

    def close(self) -> None:
        self._file.close()

    def _lock(self) -> None:
        try:
            if sys.platform == "win32":
                import msvcrt

                self._file.seek(0)
                msvcrt.locking(self._file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError(
                f"{self.path.with_suffix('')}: another batch is writing this; wait, or choose another name"
            ) from None
        except OSError as error:
            raise InputError(f"{self.path}: can't be locked: {error.strerror or error}") from None

    def _read(self) -> None:
        self._file.seek(0)
        data = self._file.readall()
        if FIRST_LINE.startswith(data):
            self._append(FIRST_LINE[len(data) :])
            return
        first, *lines = data.splitlines()
        try:
            check_first_line(first)
        except InputError as error:
            raise InputError(f"{self.path}: {error}, or choose another name for the table") from None
        for line in lines:
            try:
                self._take(json.loads(line))
            except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
                continue  # A line that was torn costs one case, which is solved again.
        if not data.endswith(b"\n"):
            self._append(b"\n")

    def _take(self, entry: Mapping[str, Any]) -> None:
        if "header" in entry:
            self.headers.append(entry["header"])
        elif "restart" in entry:
            self.cases.clear()
        elif is_sound(entry["row"]) and entry["limit"] is not None and entry["look"] is not None:
            self.models.update(entry["models"].items())
            self.cases[entry["key"]] = dict(entry)

    def _append(self, data: bytes) -> None:
        with writing(self.path):
            while data:
                data = data[self._file.write(data) :]
            os.fsync(self._file.fileno())


def is_sound(row: Mapping[str, Any]) -> bool:
    figures = (row.get(name) for name in UNITS)
    return row["status"] in STATUSES and all(isinstance(each, int | float | None) for each in figures)


def check_first_line(line: bytes) -> None:
    try:
        stated = {JOURNAL.key: json.loads(line.decode("utf-8-sig"))[JOURNAL.key]}
    except (ValueError, TypeError, LookupError, RecursionError):
        raise InputError("this is no batch's journal; move it") from None
    JOURNAL.version_of(stated)
