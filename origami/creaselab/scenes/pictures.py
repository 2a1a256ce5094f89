"""Pictures of a run: its frames, and plots of its curve."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from creaselab.formats.films import Film
from creaselab.formats.models.pictures import encode_png, fold_film
from creaselab.formats.output_text import one_line
from creaselab.formats.png import png_bytes
from creaselab.render.view import View
from creaselab.scenes.cloth.pictures import cloth_film, draw_frames
from creaselab.scenes.result import Result
from creaselab_mesh.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

AZIMUTH, ELEVATION = 25.0, 24.0
MOST_ANIMATED = 80
PREFIXES = {-3: "n", -2: "\N{MICRO SIGN}", -1: "m", 0: "", 1: "k", 2: "M"}
PANEL_INCHES, DOTS_PER_INCH = (5.5, 3.6), 110
NEGLIGIBLE = 1e-3
"""A line that stays under this share of its panel's largest is not drawn."""
MOST_LINES = 8


def upright(view: View) -> View:
    """Up matters in a scene, so by default it is seen with z up."""
    return replace(view, azimuth=AZIMUTH, elevation=ELEVATION) if view.azimuth is None else view


def encode_picture(result: Result, view: View) -> bytes:
    last = result.frames[-1]
    if result.scene.is_cloth:
        return png_bytes(next(draw_frames([last], upright(view))), result.scene.title)
    return encode_png(
        last._mesh, last.positions, upright(view), result.scene.title, result.scene.assembly.fold
    )


def run_film(result: Result, view: View) -> Film:
    count = len(result.frames)
    chosen = np.linspace(0, count - 1, min(count, MOST_ANIMATED)).round().astype(int)
    if result.scene.is_cloth:
        return cloth_film([result.frames[number] for number in chosen], upright(view), result.scene.title)
    states, scene = [result.frames[number].positions for number in chosen], result.scene
    # A camera that followed a model under load would hide how far it gives.
    assembled = min(sum(result.frames[number].stage == "assembly" for number in chosen), len(chosen) - 1)
    mesh = result.frames[-1]._mesh
    return fold_film(mesh, states, upright(view), scene.title, scene.assembly.fold, assembled)


def encode_plot(result: Result, table: Mapping[str, Floats]) -> bytes:
    """Force, energies, reactions and angles against displacement, or all against time."""
    from matplotlib.figure import Figure

    def family(prefix: str) -> dict[str, Floats]:
        return {name.removeprefix(prefix): table[name] for name in table if name.startswith(prefix)}

    by_fold = bool(result.scene.path and result.scene.path.control == "fold")
    if "time" in table:
        across, first = ("Time", "s", table["time"]), ("Displacement", "m", {"": table["displacement"]})
    elif by_fold:
        across, first = ("Fold", "%", 100 * table["displacement"]), ("dE / dfold", "J", {"": table["force"]})
    else:
        across, first = ("Displacement", "m", table["displacement"]), ("Force", "N", {"": table["force"]})
    kinetic = {"kinetic": table["kinetic_energy"]} if "time" in table else {}
    stored = {"stored": table["energy"]} if "energy" in table else {}
    angles = {name: line for name, line in family("angle_").items() if not name.isdigit()}
    panels = [
        first,
        ("Energy", "J", {**stored, **kinetic, **family("energy_")}),
        ("Reaction", "N", family("reaction_")),
        ("Vertices", "", family("vertices")),
        ("Largest strain", "%", {name: 100 * line for name, line in family("strain_max").items()}),
        ("Mean angle", "deg", angles),
        ("Poisson ratio", "", {"": table["poisson_ratio"]} if "poisson_ratio" in table else {}),
    ]
    panels = [panel for panel in panels if panel[2]]
    rows = math.ceil(len(panels) / 2)
    figure = Figure((2 * PANEL_INCHES[0], rows * PANEL_INCHES[1]), DOTS_PER_INCH, layout="constrained")
    figure.suptitle(one_line(result.scene.title), parse_math=False)
    step, step_label = in_units(*across)
    along = across[2] / step
    for number, (name, unit, lines) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, 2, number, xlabel=step_label)
        size = draw_lines(axes, along, name, unit, lines)
        if name == "Force":
            unstable, forces = table["stable"] == 0, table["force"] / size
            rests = [state["displacement"] / step for state in result.report["stable_states"]]
            if unstable.any():
                axes.plot(along[unstable], forces[unstable], "x", color="C3", label="unstable")
            if rests:
                axes.plot(rests, [0] * len(rests), "o", color="C2", label="stable state")
        if axes.get_legend_handles_labels()[1]:
            for text in axes.legend(fontsize="small").get_texts():
                text.set_parse_math(False)
    output = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(output, format="png")
    return output.getvalue()


def draw_lines(axes: Axes, along: Floats, name: str, unit: str, lines: Mapping[str, Floats]) -> float:
    """Gives the size of the unit that they are drawn in."""
    peaks = {label: float(np.abs(np.nan_to_num(line)).max()) for label, line in lines.items()}
    size, label = in_units(name, unit, np.array(list(peaks.values())))
    shown = [each for each in lines if peaks[each] >= NEGLIGIBLE * max(peaks.values())][:MOST_LINES]
    for each in shown:
        axes.plot(along, lines[each] / size, label=one_line(each).replace("_", " ") or None)
    axes.set_ylabel(label)
    axes.grid(alpha=0.3)
    return size


def in_units(name: str, unit: str, values: Floats) -> tuple[float, str]:
    """The size of the unit that suits the values, and an axis label."""
    peak = float(np.abs(values).max())
    if unit not in ("m", "s", "N", "J") or not peak:
        return 1.0, f"{name} ({unit})" if unit else name
    power = int(np.clip(math.log10(peak) // 3, min(PREFIXES), max(PREFIXES)))
    return 1000.0**power, f"{name} ({PREFIXES[power]}{unit})"
