"""The columns of a batch's table, and how a report fills them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from creaselab.batches.sources import Source

OK, NOT_CONVERGED, ERROR, TIMEOUT, CRASHED = "ok", "not-converged", "error", "timeout", "crashed"
STATUSES = (OK, NOT_CONVERGED, ERROR, TIMEOUT, CRASHED)
FIRST = ("case", "file", "status", "title")
LAST = ("backend", "solve_seconds", "models", "reason")
EXTENTS = ("extent_x", "extent_y", "extent_z")

# Each can be plotted, and has its unit beside it. "%" is a ratio that a plot shows as a percentage.
OF_FOLDS = {
    "converged": "",
    "vertices": "",
    "strain_max": "%",
    "strain_mean": "%",
    "angle_mean": "deg",
    "angle_max": "deg",
    "reached": "%",
    "wrong_way": "%",
    "crossings": "",
    **dict.fromkeys(EXTENTS, "m"),
    "iterations": "",
    "repairs": "",
}
OF_SCENES = {
    "converged": "",
    "vertices": "",
    "bistable": "",
    "stable_states": "",
    "barrier": "J",
    "barrier_back": "J",
    "stable_displacement": "m",
    "stable_energy": "J",
    "force_max": "N",
    "force": "N",
    "displacement": "m",
    "energy": "J",
    "frequency": "Hz",
    "freedoms": "",
    "poisson_ratio": "",
    "strain_max": "%",
    "crossings": "",
}
UNITS = {**OF_FOLDS, **OF_SCENES, "solve_seconds": "s"}


def result_columns(sources: Iterable[Source]) -> list[str]:
    kinds = {source.is_scene for source in sources}
    folds, scenes = OF_FOLDS if False in kinds else {}, {**OF_SCENES, "notes": ""} if True in kinds else {}
    return list(folds | scenes)


def summary_of(rows: Iterable[Mapping[str, Any]]) -> str:
    """Such as "38 ok, 2 error; 20 bistable"."""
    counts = Counter(word for row in rows for word in (row["status"], row.get("bistable") and "bistable"))
    text = ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if counts[status])
    return text + f"; {counts['bistable']:,} bistable" * bool(counts["bistable"])


def scene_cells(report: Mapping[str, Any]) -> dict[str, Any]:
    """The barrier and the `stable_` columns are of the second stable state along the path."""
    path, states = report["path"] or {}, report["stable_states"]
    searched = path.get("control", "fold") != "fold"
    second = states[1] if len(states) > 1 else {}
    heights = next((each["heights"] for each in report["barriers"] if each["between"] == [0, 1]), [None] * 2)
    return {
        **{name: report.get(name) for name in (*OF_SCENES, "title", "backend", "solve_seconds", "reason")},
        **{name: path.get(name) for name in ("force_max", "force", "displacement")},
        # A path that broke off may have missed a second state.
        "bistable": True if second else False if searched and report["converged"] else None,
        "stable_states": len(states) if searched else None,
        "barrier": heights[0],
        "barrier_back": heights[1],
        "stable_displacement": second.get("displacement"),
        "stable_energy": second.get("energy"),
        "frequency": next((mode["frequency"] for mode in report["modes"]), None),
        "notes": "; ".join(report["notes"]),
    }
