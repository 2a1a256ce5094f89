"""`creaselab convert`: a crease pattern in another format."""

from __future__ import annotations

import argparse
from pathlib import Path

from creaselab.cli.inputs import add_input_arguments, load_design
from creaselab.cli.outputs import OUTPUT_HELP, add_cutter_arguments, checked_outputs, save_and_report
from creaselab_mesh.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("output", metavar="OUT", type=Path, help=OUTPUT_HELP)
    add_cutter_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    for path in checked_outputs(arguments):
        if arguments.cutter and path.exists() and arguments.file.exists() and path.samefile(arguments.file):
            raise InputError(f"{path}: this is the pattern itself; write the cutter's job to another file")
    save_and_report(load_design(arguments), arguments)
    return 0
