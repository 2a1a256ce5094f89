"""`creaselab layers`: whether a pattern folds flat, and in which order its layers lie."""

from __future__ import annotations

import argparse
import json
import math
import sys
from decimal import Decimal
from pathlib import Path
from typing import get_args

import numpy as np

from creaselab.cli.inputs import add_input_arguments, add_outputs_argument, load_design, printable
from creaselab.cli.pictures import add_look_arguments
from creaselab.cli.progress import progress_bar
from creaselab.flat.files import FLAT_WRITERS, flat_writer_for, report_of
from creaselab.flat.layering import DEFAULT_TIME_LIMIT, layers
from creaselab.flat.model import FlatModel, Side
from creaselab.flat.pictures import WIDE_PIXELS
from creaselab.formats.writers import check_outputs, save
from creaselab.render.view import View
from creaselab_mesh.errors import InputError
from creaselab_mesh.foldability import NEARLY_FLAT
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.wording import counted

NUMBERS_SHOWN = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_outputs_argument(parser, ", ".join(FLAT_WRITERS))
    group = parser.add_argument_group("layers")
    group.add_argument("--count", action="store_true", help="count the states exactly")
    group.add_argument("--state", metavar="N", type=int, default=1, help="which state, from 1 (default: 1)")
    group.add_argument(
        "--assign",
        metavar="PATTERN",
        type=Path,
        help="write the pattern with a mountain or a valley chosen for each free hinge",
    )
    group.add_argument(
        "--mend",
        action="store_true",
        help="first flip creases until it folds flat; --assign writes the result",
    )
    group.add_argument(
        "--time-limit",
        metavar="SECONDS",
        type=float,
        default=DEFAULT_TIME_LIMIT,
        help="when to stop searching and counting; inf for never (default: %(default)g)",
    )
    group = parser.add_argument_group("pictures")
    group.add_argument("--side", choices=get_args(Side), default="all", help="what to show (default: all)")
    group.add_argument("--pixels", nargs=2, type=int, metavar=("WIDTH", "HEIGHT"), help="the picture's size")
    add_look_arguments(group)


def run(arguments: argparse.Namespace) -> int:
    view = view_from(arguments)
    check_paths(arguments)
    design = load_design(arguments)
    if partial := partial_folds(design.pattern):
        warn(f"{arguments.file}: {counted(partial, 'crease')} of less than 180 degrees will be folded flat")
    try:
        with progress_bar("Ordering layers") as progress:
            model = layers(
                design,
                count=arguments.count,
                state=arguments.state,
                mend=arguments.mend,
                time_limit=arguments.time_limit,
                progress=progress,
            )
    except InputError as error:
        # These messages begin with the name of the flag.
        raise InputError(f"--{error}") from None
    if model.flipped:
        warn(f"{arguments.file}: Flipped {counted(len(model.flipped), 'crease')}: {listed(model.flipped)}.")
    elif arguments.mend and not model.foldable:
        warn(f"{arguments.file}: no way was found to mend it by flipping creases")
    written = write(model, arguments, view)
    uncounted = model.foldable and model.states is None and (arguments.count or arguments.state > 1)
    if uncounted:
        warn("creaselab: counting reached its limit of time or memory, so only the first state is known")
    if arguments.json:
        more = {"flipped": model.flipped, "solve_seconds": model.solve_seconds, "outputs": written}
        print(json.dumps({**report_of(model), **more}))
    else:
        for label, value in {
            **rows_of(model),
            "Wrote": ", ".join(written) or "nothing; name a file with -o",
        }.items():
            print(printable(f"{label:<12}{value}"))
    return 0 if model.state == arguments.state else 1


def view_from(arguments: argparse.Namespace) -> View:
    try:
        return View(
            pixels=arguments.pixels or (WIDE_PIXELS if arguments.side == "all" else View.pixels),
            roll=arguments.roll,
            front=arguments.front,
            back=arguments.back,
            background=arguments.background,
            creases=not arguments.no_creases,
        )
    except InputError as error:
        raise InputError(f"--{error}") from None


def check_paths(arguments: argparse.Namespace) -> None:
    for path in arguments.output:
        flat_writer_for(path)
        if path.exists() and arguments.file.exists() and path.samefile(arguments.file):
            raise InputError(f"{path}: this is the pattern being folded; write the model to another file")
        if arguments.assign and path.resolve() == arguments.assign.resolve():
            raise InputError(f"{path}: can't hold both the folded model and the assigned pattern")
    if arguments.assign:
        check_outputs([arguments.assign], None)


def partial_folds(pattern: Pattern) -> int:
    folded = np.isin(pattern.assignments, ["M", "V"])
    return int((np.abs(pattern.angles[folded]) < math.pi - NEARLY_FLAT).sum())


def write(model: FlatModel, arguments: argparse.Namespace, view: View) -> list[str]:
    written = list(map(str, arguments.output))
    model.save(*written, side=arguments.side, view=view)
    if arguments.assign and model.foldable:
        for warning in save(model.assigned(), arguments.assign):
            warn(f"{arguments.assign}: {warning}")
        written.append(str(arguments.assign))
    elif arguments.assign:
        warn(f"{arguments.assign}: not written, since no assignment was found")
    return written


def rows_of(model: FlatModel) -> dict[str, str]:
    verdicts = {True: "yes", False: "no", None: "not known: the search reached its limit; raise --time-limit"}
    rows = {"Folds flat": verdicts[model.foldable]}
    if conflict := model.conflict:
        x, y = (value + 0.0 for value in conflict.position)
        rows["Conflict"] = f"at ({x:.6g}, {y:.6g}): {conflict.message}"
        rows["Faces"], rows["Creases"] = listed(conflict.faces), listed(conflict.creases)
    faces = model.design.pattern.face_count
    rows["Overlaps"] = f"{model.overlaps:,} among {faces:,} {'face' if faces == 1 else 'faces'}"
    if model.state and model.states:
        rows["State"] = f"{Decimal(model.state):,} of {Decimal(model.states):,}"
    return {**rows, "Time": f"{model.solve_seconds:.2f} s"}


def listed(numbers: tuple[int, ...]) -> str:
    more = f" and {len(numbers) - NUMBERS_SHOWN:,} more; --json lists them" if numbers[NUMBERS_SHOWN:] else ""
    return ", ".join(map(str, numbers[:NUMBERS_SHOWN])) + more


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)
