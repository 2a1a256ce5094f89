"""`creaselab convert`: a crease pattern in another format."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from creaselab.cli.info import facts_of
from creaselab.cli.inputs import add_input_arguments, load_design, printable
from creaselab.formats.writers import save, writer_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "output", metavar="OUT", type=Path, help="the file to write; its suffix gives the format"
    )


def run(arguments: argparse.Namespace) -> int:
    writer_for(arguments.output)
    design = load_design(arguments)
    save(design, arguments.output)
    facts = facts_of(design)
    if arguments.json:
        print(json.dumps({"output": str(arguments.output), **facts}))
    else:
        counts = ", ".join(f"{key}: {facts[key]:,}" for key in ("vertices", "edges", "faces"))
        print(printable(f"Wrote {arguments.output} ({counts})"))
    return 0
