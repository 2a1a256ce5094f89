"""`creaselab convert`: a crease pattern in another format."""

from __future__ import annotations

import argparse
from pathlib import Path

from creaselab.cli.inputs import add_input_arguments, load_design
from creaselab.cli.outputs import save_and_report
from creaselab.formats.writers import writer_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "output", metavar="OUT", type=Path, help="the file to write; its suffix gives the format"
    )


def run(arguments: argparse.Namespace) -> int:
    writer_for(arguments.output)
    design = load_design(arguments)
    save_and_report(design, arguments)
    return 0
