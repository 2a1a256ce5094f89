"""What the commands that write a crease pattern share."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import get_args

from creaselab.cli.info import facts_of
from creaselab.cli.inputs import parse_size, printable
from creaselab.design import Design
from creaselab.formats.writers import CUTTER_SUFFIXES, WRITERS, check_outputs, save
from creaselab.formats.writers.cutter import Cutter, Tool
from creaselab_mesh.errors import InputError

OUTPUT_HELP = f"the file to write: {', '.join(WRITERS)}"


def add_cutter_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("cutting machines")
    group.add_argument(
        "--cutter",
        choices=get_args(Tool),
        help=f"write a job for this machine, with a layer for each operation ({', '.join(CUTTER_SUFFIXES)})",
    )
    group.add_argument(
        "--perforate",
        nargs=2,
        metavar=("DASH", "GAP"),
        help="cut the creases as dashes, in mm or with a unit (default: score them)",
    )
    group.add_argument(
        "--kerf",
        metavar="LENGTH",
        help="the width that a cut takes away, to allow for in the outline, holes and dashes (default: none)",
    )
    group.add_argument(
        "--back-file",
        metavar="OUT",
        type=Path,
        help="put the valleys in this second file, mirrored, to score them on the back of the sheet",
    )


def checked_outputs(arguments: argparse.Namespace) -> list[Path]:
    """The files that will be written. Call it before the work, so that a mistake is refused at once."""
    paths = [path for path in (arguments.output, arguments.back_file) if path is not None]
    check_outputs(paths, _cutter_from(arguments))
    return paths


def _cutter_from(arguments: argparse.Namespace) -> Cutter | None:
    if arguments.cutter:
        lengths = [parse_size(text, "--perforate") for text in arguments.perforate or ()]
        kerf = 0.0 if arguments.kerf in (None, "0") else parse_size(arguments.kerf, "--kerf")
        return Cutter(arguments.cutter, perforate=(lengths[0], lengths[1]) if lengths else None, kerf=kerf)
    for flag in ("perforate", "kerf", "back_file"):
        if getattr(arguments, flag):
            raise InputError(f"--{flag.replace('_', '-')} needs --cutter laser or --cutter blade")
    return None


def save_and_report(design: Design, arguments: argparse.Namespace) -> None:
    output, back = arguments.output, arguments.back_file
    warnings = save(design, output, cutter=_cutter_from(arguments), back_file=back)
    for warning in warnings:
        print(printable(f"{output}: {warning}"), file=sys.stderr)
    facts = facts_of(design)
    if arguments.json:
        print(
            json.dumps(
                {**facts, "warnings": warnings, "outputs": [str(path) for path in (output, back) if path]}
            )
        )
        return
    counts = ", ".join(f"{key}: {facts[key]:,}" for key in ("vertices", "edges", "faces"))
    print(printable(f"Wrote {output}{f' and {back}' if back else ''} ({counts})"))
    if arguments.cutter:
        width, height = (1000 * side for side in facts["sheet"])
        kerf = " plus the kerf" * bool(arguments.kerf)
        print(
            f"The outline measures {width:.2f} x {height:.2f} mm{kerf}; check that in the cutter's program."
        )
    if back:
        print(printable(f"Run {back} first, and turn the piece over in its hole, left to right."))
        print(printable(f"Then run {output} with its Frame layer switched off."))
