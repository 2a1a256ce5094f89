"""What `batch` returns."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from creaselab.batches.cases import Swept
from creaselab.batches.plots import checked_columns, encode_plot
from creaselab.formats.atomic import write_files
from creaselab.formats.tables import encode_csv
from creaselab_mesh.errors import InputError


@dataclass(frozen=True, eq=False)
class Batch:
    """A table with a row for each case. Quantities are in SI units, and angles in degrees."""

    columns: tuple[str, ...]
    rows: tuple[Mapping[str, Any], ...] = field(repr=False)
    """Each has every column, with None for what was not found. `pandas.DataFrame` takes them as they are."""
    reused: int = 0
    """How many of them an earlier batch had finished."""
    _swept: tuple[Swept, ...] = field(default=(), repr=False)
    _plotted: tuple[str, ...] = field(default=(), repr=False)

    def save(self, *paths: str | os.PathLike[str], plot: str | Sequence[str] = ()) -> None:
        """Writes the table as .csv, or a plot as .png. `plot` names other columns to draw."""
        contents = {}
        for path in map(Path, paths):
            if path.suffix.lower() not in (".csv", ".png"):
                raise InputError(f"{path}: a batch is saved as .csv, or its plot as .png")
            contents[path] = self._csv() if path.suffix.lower() == ".csv" else self._repr_png_(plot)
        write_files(contents)

    def _csv(self) -> bytes:
        return encode_csv([self.columns, *([row[name] for name in self.columns] for row in self.rows)])

    def _repr_png_(self, plot: str | Sequence[str] = ()) -> bytes:
        """The plot, for Jupyter."""
        return encode_plot(self.rows, self._swept, checked_columns(plot, self.columns) or self._plotted)
