"""A plot that suits the sweep: bars for files, curves for one parameter, and maps for two or more."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import TYPE_CHECKING, Any

import numpy as np

from creaselab.batches.cases import Swept
from creaselab.batches.columns import EXTENTS, OK, UNITS
from creaselab.batches.values import Cell, Measure, is_number
from creaselab.formats.output_text import one_line
from creaselab.scenes.pictures import in_units
from creaselab.scenes.units import advice
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.generators.kinds import KINDS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Row = Mapping[str, Any]
MARK = "creaselab batch"
"""In each plot's metadata, so that a later batch knows what it may replace."""
PANEL_INCHES, BAR_INCHES, DOTS_PER_INCH = (5.5, 4.0), 0.17, 110
MOST_PANELS, MOST_CURVES, MOST_BARS, MOST_TICKS, LONGEST_LABEL = 24, 10, 200, 12, 40
WIDE_SPAN = 100
"""Positive values that differ by this factor, and are not evenly spaced, go on a logarithmic axis."""
SAME = 1e-6
"""A column whose values are all within this share of each other says nothing about the sweep."""
SHOWN_DECIMALS = 8
TELLING = (
    "force_max",
    "displacement",
    "frequency",
    "poisson_ratio",
    "strain_max",
    "angle_mean",
    "energy",
    *EXTENTS,
)
NO, YES, FAILED = "#d9dee5", "#1f77b4", "#d62728"
BARE_UNITS = {"size": "m", "thickness": "m"} | {
    each.name: "deg" for kind in KINDS.values() for each in kind.parameters if each.labels == ("DEGREES",)
}
SWITCHES = ("converged", "bistable")


@dataclass(frozen=True)
class Axis:
    column: str
    label: str
    cells: list[Cell]
    """Numbers are in order of size."""
    names: list[str]
    numbers: Floats | None
    """In the unit of the label."""

    @classmethod
    def of(cls, swept: Swept) -> Axis:
        cells, (_, unit, size) = [value.cell for value in swept.values], swept.values[0]
        unit = unit or BARE_UNITS.get(swept.column.rpartition(".")[2], "")
        label = f"{swept.column} ({unit})" if unit else swept.column
        if not all(is_number(cell) and math.isfinite(float(cell or 0)) for cell in cells):
            names = [short(str(cell).lower() if isinstance(cell, bool) else str(cell)) for cell in cells]
            return cls(swept.column, swept.column, cells, names, None)
        cells.sort(key=lambda cell: float(cell or 0))
        numbers = np.array(cells, float) / size
        return cls(swept.column, label, cells, [f"{number:.6g}" for number in numbers], numbers)

    def places(self, rows: Sequence[Row]) -> list[int]:
        index = {cell: place for place, cell in enumerate(self.cells)}
        return [index[row[self.column]] for row in rows]


def checked_columns(given: str | Sequence[str], columns: Sequence[str]) -> tuple[str, ...]:
    names = [
        name.strip().replace("-", "_") for name in (given.split(",") if isinstance(given, str) else given)
    ]
    known = [name for name in columns if name in UNITS]
    for name in names:
        if name not in known:
            raise InputError(f"plot: there is no column of results {name!r:.40}; {advice(name, known)}")
    return tuple(dict.fromkeys(names))


def usual_columns(rows: Sequence[Row]) -> list[str]:
    if any(row.get("bistable") for row in rows):
        return ["bistable", "barrier"]
    found = {name: values[~np.isnan(values)] for name in TELLING for values in [numbers_in(rows, name)]}
    found = {name: values for name, values in found.items() if len(values)}
    varied = [name for name, values in found.items() if np.ptp(values) > SAME * np.abs(values).max()]
    return (varied or list(found) or ["converged"])[:2]


def numbers_in(rows: Sequence[Row], column: str) -> Floats:
    """NaN where there is none. A strain, an angle or an extent that is only rounding is drawn as zero."""
    values = np.array([row.get(column) for row in rows], float)
    return values.round(SHOWN_DECIMALS) if UNITS[column] in ("%", "deg") or column in EXTENTS else values


def encode_plot(rows: Sequence[Row], swept: Sequence[Swept], columns: Sequence[str]) -> bytes:
    """A panel for each column. Parameters past the second make rows of panels."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    columns = columns or usual_columns(rows)
    files = Axis.of(Swept("file", tuple(map(Measure, dict.fromkeys(row["file"] for row in rows)))))
    files = replace(files, names=list(map(short, without_common_folders(list(map(str, files.cells))))))
    axes = [Axis.of(each) for each in swept if len(each.values) > 1]
    axes += [files] * (len(files.cells) > 1 or not axes)
    shown, rest = axes[:2], axes[2:]
    groups = list(
        islice(product(*(range(len(each.cells)) for each in rest)), max(1, MOST_PANELS // len(columns)))
    )
    across = min(len(columns), 3) if len(columns) > 1 else min(len(groups), 3)
    down = math.ceil(len(groups) * len(columns) / across)
    named = len(shown[-1].cells) if shown[-1].numbers is None and len(shown[-1].cells) <= MOST_BARS else 0
    width, height = PANEL_INCHES[0] + (named > MOST_TICKS), max(PANEL_INCHES[1], 1 + BAR_INCHES * named)
    output = io.BytesIO()
    with rc_context({"text.parse_math": False, "axes.formatter.useoffset": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((across * width, down * height), DOTS_PER_INCH, layout="constrained")
        figure.suptitle(title_of(rows, files, len(groups), math.prod(len(each.cells) for each in rest)))
        for number, (places, column) in enumerate(product(groups, columns), 1):
            pairs = list(zip(rest, places, strict=True))
            chosen = [all(row[each.column] == each.cells[n] for each, n in pairs) for row in rows]
            panel = figure.add_subplot(down, across, number)
            panel.set_title(", ".join(f"{each.label} = {each.names[n]}" for each, n in pairs), size="medium")
            draw(panel, rows, np.array(chosen), column, shown)
        figure.savefig(output, format="png", metadata={"Software": MARK})
    return output.getvalue()


def without_common_folders(names: list[str]) -> list[str]:
    while all("/" in name for name in names) and len({name.partition("/")[0] for name in names}) == 1:
        names = [name.partition("/")[2] for name in names]
    return names


def title_of(rows: Sequence[Row], files: Axis, groups: int, all_groups: int) -> str:
    titles = {row["title"] for row in rows if row["title"]}
    title = short(titles.pop()) if len(titles) == 1 == len(files.cells) else f"{len(rows):,} cases"
    if failed := sum(row["status"] != OK for row in rows):
        title += f"; \N{MULTIPLICATION SIGN} marks the {failed:,} that failed or did not converge"
    return title + f"\nThe first {groups} of {all_groups:,} sets of the other parameters" * (
        groups < all_groups
    )


def draw(panel: Axes, rows: Sequence[Row], chosen: Any, column: str, axes: Sequence[Axis]) -> None:
    """All panels of a column share the scale of all the rows."""
    values = numbers_in(rows, column)
    unit = UNITS[column]
    size, label = in_units(column.replace("_", " "), unit, np.nan_to_num(values))
    values = values * 100 if unit == "%" else values / size
    shape = [len(each.cells) for each in axes] + [1] * (2 - len(axes))
    grid, failed = np.full(shape, np.nan), np.zeros(shape, bool)
    places = [np.array(each.places(rows))[chosen] for each in axes]
    where = (places[0], places[1] if places[1:] else 0)
    grid[where], failed[where] = values[chosen], np.array([row["status"] != OK for row in rows])[chosen]
    is_switch, first, last = column in SWITCHES, axes[0], axes[-1]
    by_file = last.column == "file" and len(last.cells) <= MOST_CURVES and not is_switch
    if first.numbers is not None and (len(axes) == 1 or by_file):
        draw_curves(panel, first, last.names if axes[1:] else [""], grid, failed)
        panel.set_ylabel(label)
        if is_switch:
            panel.set_yticks([0, 1], ["no", "yes"])
    elif len(axes) == 1:
        draw_bars(panel, first, grid[:, 0], failed[:, 0])
        panel.set_xlabel(label)
        if is_switch:
            panel.set_xticks([0, 1], ["no", "yes"])
    else:
        draw_map(panel, axes, grid, failed, label, None if is_switch else values)


def draw_curves(panel: Axes, axis: Axis, names: Sequence[str], grid: Floats, failed: Any) -> None:
    from matplotlib.ticker import NullFormatter

    along = axis.numbers
    assert along is not None
    lines = [panel.plot(along, line, "o-", markersize=4)[0] for line in grid.T]
    for line, bad in zip(grid.T, failed.T, strict=True):
        lost = bad & np.isnan(line)
        mark_failed(panel, along[bad], line[bad])
        mark_failed(panel, along[lost], 0 * along[lost], transform=panel.get_xaxis_transform())
    if (
        along[0] > 0
        and along[-1] >= WIDE_SPAN * along[0]
        and not np.allclose(np.diff(along, 2) / along[-1], 0)
    ):
        panel.set_xscale("log")
        panel.xaxis.set_major_formatter("{x:g}")
        panel.xaxis.set_minor_formatter(NullFormatter())
    if len(lines) > 1:
        panel.legend(lines, names, fontsize="small")
    panel.set_xlabel(axis.label)
    panel.grid(alpha=0.3)


def draw_bars(panel: Axes, axis: Axis, values: Floats, failed: Any) -> None:
    places = np.arange(len(values))
    if len(values) <= MOST_BARS:
        panel.barh(places, np.nan_to_num(values), color=YES)
        panel.set_yticks(places, axis.names, fontsize="small")
    else:
        panel.plot(values, places, ".", color=YES)
        panel.set_ylabel(f"{axis.label}, in the table's order")
    mark_failed(panel, np.nan_to_num(values[failed]), places[failed])
    panel.set_ylim(len(values) - 0.4, -0.6)
    panel.grid(axis="x", alpha=0.3)


def draw_map(
    panel: Axes, axes: Sequence[Axis], grid: Floats, failed: Any, label: str, scale: Floats | None
) -> None:
    """Tiles are all one size, however the values are spaced. Without a `scale` each is yes or no."""
    from matplotlib.colors import ListedColormap

    known = np.array([0.0, 1.0]) if scale is None or np.isnan(scale).all() else scale[~np.isnan(scale)]
    low, high = float(known.min()), float(known.max())
    is_wide = low > 0 and high >= WIDE_SPAN * low
    tiles = panel.imshow(
        grid.T,
        cmap=ListedColormap([NO, YES]) if scale is None else "viridis",
        norm="log" if is_wide else "linear",
        vmin=low,
        vmax=high,
        origin="lower",
        aspect="auto",
        interpolation="nearest",
    )
    key = panel.figure.colorbar(tiles, ax=panel, label=label)
    if scale is None:
        key.set_ticks([0.25, 0.75], labels=["no", "yes"])
    elif is_wide:
        key.ax.yaxis.set_major_formatter("{x:g}")
    mark_failed(panel, *np.nonzero(failed))
    for side, axis in zip((panel.xaxis, panel.yaxis), axes, strict=True):
        is_listed = side is panel.yaxis and axis.numbers is None and len(axis.cells) <= MOST_BARS
        stride = 1 if is_listed else math.ceil(len(axis.cells) / MOST_TICKS)
        side.set_ticks(range(0, len(axis.cells), stride), axis.names[::stride], fontsize="small")
        side.set_label_text(axis.label)


def mark_failed(panel: Axes, *places: Any, **style: Any) -> None:
    panel.plot(*places, "x", color=FAILED, markersize=8, clip_on=False, in_layout=False, **style)


def short(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= LONGEST_LABEL else "\N{HORIZONTAL ELLIPSIS}" + text[1 - LONGEST_LABEL :]
