"""`creaselab run`: assemble a scene, load it, and write what happened."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, get_args

from creaselab.backends import Backend
from creaselab.cli.inputs import printable, summarise_repairs
from creaselab.cli.pictures import add_view_arguments, view_from
from creaselab.cli.progress import progress_bar, waiting_bar
from creaselab.scenes.outputs import REPORT, Folder
from creaselab.scenes.result import Result
from creaselab.scenes.running import Run
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

ROUNDING = 1e-7


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="SCENE", type=Path, help="a scene in TOML, or a saved design")
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, help="the folder for the results")
    parser.add_argument(
        "--backend", choices=get_args(Backend), default="auto", help="where the kernels run (default: auto)"
    )
    parser.add_argument("--gif", action="store_true", help="also write the frames as an animation")
    parser.add_argument("--mp4", action="store_true", help="also write the frames as a video")
    parser.add_argument("--no-pictures", action="store_true", help="write no picture and no plot")
    parser.add_argument(
        "--restart", action="store_true", help="for cloth: use none of the frames that DIR holds"
    )
    add_view_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    view, folder = view_from(arguments), None
    for flag in ("gif", "mp4"):
        if getattr(arguments, flag) and (arguments.no_pictures or not arguments.output):
            raise InputError(f"--{flag} needs -o, and can't be used with --no-pictures")
    with ExitStack() as outputs, ExitStack() as bar:
        progress = bar.enter_context(progress_bar("Running"))
        running = Run(arguments.file, arguments.backend, progress, arguments.output, arguments.restart)
        if arguments.strain and any(body.is_solid for body in running.scene.bodies):
            raise InputError(
                f"--strain: {arguments.file} has a solid, and only sheets are coloured by strain"
            )
        for shape in (part.shape for part in running.structure.parts):
            for line in summarise_repairs(shape.design.repairs if shape.design else ()):
                print(printable(f"{arguments.file}: {shape.name}: {line}"), file=sys.stderr)
        if arguments.output:
            folder = Folder(
                arguments.output,
                running.scene,
                arguments.gif,
                arguments.mp4,
                keep_cache=running.scene.is_cloth,
            )
            outputs.enter_context(folder)
        try:
            for frame in running.frames():
                if folder:
                    folder.add(frame)
        except KeyboardInterrupt:
            if folder and (kept := folder.interrupt(running.result())) != folder.path:
                note = f"{folder.path} keeps the earlier run; this one is in {kept}"
                print(printable(note), file=sys.stderr)
            raise
        bar.close()
        result = running.result()
        with waiting_bar("Drawing"):
            files = folder.finish(result, None if arguments.no_pictures else view) if folder else []
    for note in result.report["notes"]:
        print(printable(f"{arguments.file}: {note}"), file=sys.stderr)
    if arguments.json:
        written = [str(folder.path)] if folder else []
        print(json.dumps({**result.report, "files": files, "outputs": written}))
    else:
        names = ", ".join([REPORT, f"{len(result.frames):,} frames", *files])
        wrote = f"{folder.path}: {names}" if folder else "nothing; name a folder with -o"
        for label, value in {**rows_of(result), "Wrote": wrote}.items():
            print(printable(f"{label:<15}{value}"))
    return 0 if result.converged else 1


def rows_of(result: Result) -> dict[str, str]:
    report = result.report
    rows = {"Converged": "yes" if result.converged else f"no: {report['reason']}"}
    if path := report["path"]:
        rows["Path"] = path_row(path)
    if states := report["stable_states"]:
        travels, energies = (
            tidied([state[name] for state in states], result.curve[name])
            for name in ("displacement", "energy")
        )
        rows["Stable states"] = "at " + ", ".join(
            f"{1000 * travel:.4g} mm ({energy:.4g} J)"
            for travel, energy in zip(travels, energies, strict=True)
        )
    if report["freedoms"] is not None:
        rows["Freedoms"] = str(report["freedoms"])
    if report["modes"]:
        rows["Modes"] = ", ".join(f"{mode['frequency']:.4g}" for mode in report["modes"]) + " Hz"
    if report["poisson_ratio"] is not None:
        rows["Poisson ratio"] = f"{report['poisson_ratio']:.4g}"
    if cloth := report.get("cloth"):
        reused = f", of which {cloth['frames_reused']:,} were there already" * bool(cloth["frames_reused"])
        rows["Frames"] = f"{report['frames']:,}{reused}; up to {cloth['vertices_max']:,} vertices"
        if cloth["obstacle_gap_min"] is not None:
            rows["Obstacles"] = f"never nearer than {1000 * cloth['obstacle_gap_min']:.2g} mm"
    if report["stitches"]:
        rows["Stitches"] = f"{report['stitches']:,}, off by {1000 * report['stitch_gap_max']:.2g} mm at most"
    if report["strain_max"] is not None:
        rows["Strain"] = f"{report['strain_max']:.2%} at most"
    if report["crossings"]:
        rows["Crossings"] = f"{report['crossings']:,}: sheets pass through themselves or each other"
    rows["Solver"] = f"{report['backend']}: {report['vertices']:,} vertices, {report['solve_seconds']:.2f} s"
    return rows


def tidied(values: list[float], column: Floats) -> list[float]:
    """Zero for what is only rounding, beside the curve's own values."""
    return [value if abs(value) > ROUNDING * abs(column).max() else 0.0 for value in values]


def path_row(path: Mapping[str, Any]) -> str:
    if path["control"] == "fold":
        return f"{path['points']} points, to {path['displacement']:.1%} of the rest angles"
    end = f"{1000 * path['displacement']:.4g} mm and {path['force']:.4g} N"
    return f"{path['points']} points, to {end}; the force peaks at {path['force_max']:.4g} N"
