"""A batch's files: the table, the plot, the journal and the models. It replaces only what it wrote itself."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from creaselab.batches.cases import digest_of
from creaselab.batches.journal import Journal
from creaselab.batches.plots import MARK
from creaselab.formats.atomic import check_writable, make_folder, write_files
from creaselab.formats.tables import cell, encode_csv
from creaselab_mesh.errors import InputError

OPENING_BYTES = 2**16


def models_folder(table: Path) -> Path:
    return table.with_name(f"{table.stem}-models")


def check_table_name(table: Path) -> None:
    check_writable(table)
    if table.suffix.lower() != ".csv":
        raise InputError(f"{table}: a batch's table is saved as .csv")


class Outputs:
    def __init__(self, table: Path, with_plot: bool, models: Iterable[str]) -> None:
        """Refuses, before it changes anything, to take the place of someone else's file."""
        self.table, self.folder = table, models_folder(table)
        self.plot = table.with_suffix(".png") if with_plot else None
        real, names = table.resolve(), list(models)
        journal = real.with_name(f"{real.name}.journal")
        if not os.path.lexists(journal):
            self._check_ours(names, [], set())
        self.journal = Journal(journal)
        try:
            self._check_ours(names, self.journal.headers, self.journal.models)
        except BaseException:
            self.journal.close()
            raise

    def begin(self, columns: Sequence[str], restart: bool) -> None:
        """Whoever deletes the table means to start again."""
        if self.journal.cases and (restart or not self.table.exists()):
            self.journal.add({"restart": True})
        if (header := [str(cell(name)) for name in columns]) not in self.journal.headers:
            self.journal.add({"header": header})

    def has_models(self, entry: Mapping[str, Any], names: Iterable[str]) -> bool:
        return all(name in entry["models"] and self._digest(name) == entry["models"][name] for name in names)

    def add(self, entry: dict[str, Any], models: Mapping[str, bytes]) -> None:
        """The journal comes first, so that a model is never on the disk without being known as ours."""
        self.journal.add(entry | {"models": {name: digest_of(data) for name, data in models.items()}})
        if models:
            make_folder(self.folder)
            write_files({self.folder / name: data for name, data in models.items()})

    def _check_ours(self, names: list[str], headers: list[list[str]], models: set[tuple[str, str]]) -> None:
        foreign = [] if is_our_table(self.table, headers) else [self.table]
        if self.plot:
            check_writable(self.plot)
            foreign += [self.plot] * (self.plot.exists() and MARK.encode() not in opening_of(self.plot))
        if names and os.path.lexists(self.folder):
            if not self.folder.is_dir():
                raise InputError(f"{self.folder}: this is a file, and a folder is needed for the models")
            check_writable(self.folder / names[0])
            there = (name for name in names if os.path.lexists(self.folder / name))
            foreign += [self.folder / name for name in there if (name, self._digest(name)) not in models]
        for path in foreign:
            raise InputError(
                f"{path}: this is not as an earlier batch left it, and would be replaced; "
                "move it, or choose another name for the table"
            )

    def _digest(self, name: str) -> str:
        try:
            return digest_of((self.folder / name).read_bytes()) if (self.folder / name).is_file() else ""
        except OSError:
            return ""


def is_our_table(table: Path, headers: list[list[str]]) -> bool:
    """It may be cut short, or saved again by a spreadsheet. With columns added it is somebody's work."""
    if not table.exists():
        return True
    if not table.is_file():
        return False
    opening = opening_of(table)
    if not table.stat().st_size or (
        opening and any(encode_csv([each]).startswith(opening) for each in headers)
    ):
        return True
    try:
        return next(csv.reader(io.StringIO(opening.decode("utf-8-sig", "replace"), ""))) in headers
    except (csv.Error, StopIteration):
        return False


def opening_of(path: Path) -> bytes:
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(OPENING_BYTES)
    except OSError:
        return b""
