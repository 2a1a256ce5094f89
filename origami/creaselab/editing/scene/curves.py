"""What is plotted of a run, and what it found, in words."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from creaselab.editing.wording import sentence
from creaselab.scenes.frames import Stage
from creaselab.scenes.pictures import in_units
from creaselab.scenes.result import Result
from creaselab_mesh.arrays import Bools, Floats, Ints

Rows = Sequence[tuple[Stage, Mapping[str, float]]]
UNITS = {
    "displacement": "m",
    "force": "N",
    "reaction": "N",
    "energy": "J",
    "kinetic": "J",
    "angle": "deg",
    "stitch": "m",
    "obstacle": "m",
}
"""By a column's first word."""
UNPLOTTED = ("frame", "stable", "time", "steps", "iterations")
LABELS = {
    "strain_max": "Largest strain",
    "stitch_gap_max": "Widest seam gap",
    "obstacle_gap_min": "Gap to obstacles",
}
TICKS = 5
ROUNDING = 1e-6


class Column(NamedTuple):
    stage: Stage
    name: str


class Axis(NamedTuple):
    name: str
    unit: str

    def told(self, value: float, beside: ArrayLike = 0.0) -> str:
        """It is zero if it is mere rounding beside those values."""
        value = value if abs(value) > ROUNDING * np.abs(np.nan_to_num(beside)).max() else value * 0.0
        size, label = in_units("", self.unit, np.array([value]))
        if not self.unit:
            return f"{self.name.lower()} {value + 0.0:.5g}"
        return f"{value / size + 0.0:.4g} {label.strip(' ()')}".strip()


@dataclass(frozen=True, eq=False)
class Curve:
    column: Column
    axes: tuple[Axis, Axis]
    points: Floats
    """(n, 2)"""
    frames: Ints
    """(n,) each point's."""
    stable: Bools
    """(n,)"""
    states: Floats
    """(k, 2) the stable states."""
    jumps: tuple[tuple[int, str], ...]
    """The points that were reached by a jump, and its kind."""


class Finding(NamedTuple):
    name: str
    value: str
    shape: Floats | None = None
    """(N, 3) to show when it is chosen."""
    frame: int | None = None


def columns_of(rows: Rows) -> dict[Column, str]:
    """With their labels. Single creases are left to the saved table."""
    firsts = {stage: values for stage, values in reversed(rows) if values}
    labels = {}
    for stage in sorted(firsts, reverse=True):
        for name in sorted(firsts[stage], key=lambda name: stage == "path" and name != "force"):
            is_across = (stage, name) == ("path", "displacement") or name in UNPLOTTED
            if not is_across and not name.removeprefix("angle_").isdigit():
                in_time = " in time" if stage != "path" and len(firsts) > 1 else ""
                labels[Column(stage, name)] = _label(name) + in_time
    return labels


def _label(column: str) -> str:
    return LABELS.get(column) or column.replace("_", " ").capitalize()


def across_path(by_fold: bool) -> tuple[Axis, float]:
    return (Axis("Fold", "%"), 100) if by_fold else (Axis("Displacement", "m"), 1)


def curve_of(rows: Rows, column: Column, by_fold: bool, report: Mapping[str, Any]) -> Curve:
    """`report` is empty while the run goes on."""
    frames = [number for number, (stage, _) in enumerate(rows) if stage == column.stage]
    values, is_path = [rows[number][1] for number in frames], column.stage == "path"
    across, factor = across_path(by_fold) if is_path else (Axis("Time", "s"), 1)
    up = Axis(_label(column.name), UNITS.get(column.name.split("_")[0], ""))
    up = Axis("dE / dfold", "J") if is_path and by_fold and column.name == "force" else up
    points = np.array(
        [(row["displacement" if is_path else "time"], row[column.name]) for row in values], float
    )
    states = [
        (state["displacement"], state["energy"] if column.name == "energy" else 0.0)
        for state in report.get("stable_states", ())
        if is_path and column.name in ("force", "energy")
    ]
    jumps = tuple(
        (int(np.abs(points[:, 0] - jump["displacement"]).argmin()), jump["kind"])
        for jump in ((report.get("path") or {}).get("jumps", ()) if is_path else ())
    )
    stable = np.array([bool(row.get("stable", 1)) for row in values])
    scale = (factor, 1)
    return Curve(
        column,
        (across, up),
        points * scale,
        np.array(frames),
        stable,
        np.reshape(states, (-1, 2)) * scale,
        jumps,
    )


def ticks_between(low: float, high: float) -> Floats:
    """Round numbers."""
    decade = 10.0 ** math.floor(math.log10((high - low) / TICKS))
    step = next(each * decade for each in (1, 2, 5, 10, 20) if (high - low) / (each * decade) <= TICKS + 1)
    return np.asarray(np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step)


def findings_of(result: Result) -> Iterator[Finding]:
    report, path = result.report, result.report.get("path")
    force, energy, length = Axis("", "N"), Axis("", "J"), Axis("", "m")
    across, factor = across_path(bool(path and path["control"] == "fold"))
    if not result.converged:
        yield Finding("Not finished", sentence(report["reason"]))
    if path and path["control"] != "fold":
        yield Finding("Largest force", force.told(path["force_max"]))
    for number, (state, shape) in enumerate(
        zip(report.get("stable_states", ()), result.stable_states, strict=True), 1
    ):
        place = across.told(factor * state["displacement"], factor * result.curve["displacement"])
        words = f"at {place}, with {energy.told(state['energy'], result.curve['energy'])}"
        yield Finding(f"Stable state {number}", words, shape)
    for barrier in report.get("barriers", ()):
        one, other = (number + 1 for number in barrier["between"])
        there, back = map(energy.told, barrier["heights"])
        yield Finding(
            f"Barrier {one} to {other}", f"{'' if barrier['exact'] else 'at most '}{there}, and {back} back"
        )
    for jump in path["jumps"] if path else ():
        frame = result.curve["frame"][np.abs(result.curve["displacement"] - jump["displacement"]).argmin()]
        yield Finding(
            jump["kind"].capitalize(), f"at {across.told(factor * jump['displacement'])}", frame=int(frame)
        )
    if report.get("freedoms") is not None:
        yield Finding("Degrees of freedom", str(report["freedoms"]))
    if report.get("poisson_ratio") is not None:
        yield Finding("Poisson ratio", f"{report['poisson_ratio']:.4g}")
    for number, (mode, shape) in enumerate(zip(report.get("modes", ()), result.modes, strict=True), 1):
        yield Finding(
            f"Mode {number}", f"{mode['frequency']:.4g} Hz" + ", unstable" * (mode["frequency"] < 0), shape
        )
    for name, reaction in report.get("reactions", {}).items():
        parts = (f"{axis} {force.told(each, reaction)}" for axis, each in zip("xyz", reaction, strict=True))
        yield Finding(f"Reaction {int(name) + 1 if name.isdecimal() else name}", ", ".join(parts))
    if (cloth := report.get("cloth")) and cloth["vertices_max"]:
        yield Finding("Most vertices", f"{cloth['vertices_max']:,}")
        if cloth["obstacle_gap_min"] is not None:
            yield Finding("Least gap to obstacles", length.told(cloth["obstacle_gap_min"]))
        if cloth["frames_reused"]:
            yield Finding("Frames from before", f"{cloth['frames_reused']:,}")
    if report.get("strain_max") is not None:
        yield Finding("Largest strain", f"{100 * report['strain_max']:.3g}%")
    if report.get("stitches"):
        yield Finding("Widest seam gap", length.told(report["stitch_gap_max"]))
    if report.get("crossings"):
        yield Finding("Crossings", f"{report['crossings']:,}")
    yield from (Finding("Note", sentence(note)) for note in report.get("notes", ()))
