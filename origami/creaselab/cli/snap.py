"""`creaselab snap`: repair drifted coordinates."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from creaselab.cli.inputs import add_input_arguments, load_design, printable, share
from creaselab.cli.outputs import OUTPUT_HELP
from creaselab.cli.progress import progress_bar
from creaselab.exact.snapping import DEFAULT_LIMIT, NotDriftError, snap
from creaselab.exact.verdicts import verdict_warnings
from creaselab.formats.writers import check_outputs, save
from creaselab_mesh.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, help=OUTPUT_HELP)
    parser.add_argument(
        "--limit",
        metavar="SHARE",
        type=share,
        default=DEFAULT_LIMIT,
        help="the furthest that a vertex may move, as 0.01 or 1%% of the sheet's size (default: %(default)g)",
    )


def run(arguments: argparse.Namespace) -> int:
    output = arguments.output
    if not 0 < arguments.limit <= 1:
        raise InputError(f"--limit: must be above 0 and at most 1, or 100%, not {arguments.limit:g}")
    if output:
        check_outputs([output], None)
    design = load_design(arguments)
    try:
        with progress_bar("Snapping") as progress:
            snapped = snap(design, limit=arguments.limit, progress=progress)
            doubts = verdict_warnings(design, snapped.design)
    except NotDriftError as error:
        if arguments.json:
            print(
                json.dumps(
                    {"snapped": False, "reason": str(error), "position": error.position, "outputs": []}
                )
            )
        else:
            print(printable(f"{arguments.file}: {error}"), file=sys.stderr)
        return 1
    for doubt in doubts:
        print(printable(f"{arguments.file}: {doubt}"), file=sys.stderr)
    warnings = save(snapped.design, output) if output else ()
    for warning in warnings:
        print(printable(f"{output}: {warning}"), file=sys.stderr)
    if arguments.json:
        moves = {"moved": int((snapped.moves > 0).sum()), "largest_move": float(snapped.moves.max())}
        written = {"warnings": [*doubts, *warnings], "outputs": [str(output)] if output else []}
        print(json.dumps({"snapped": True, **moves, "kept": snapped.kept, **written}))
    else:
        print(snapped.message)
        print(printable(f"Wrote {output}") if output else "Nothing was written; name a file with -o.")
    return 0
