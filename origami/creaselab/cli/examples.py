"""`creaselab examples`: the patterns and scenes that come with it."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from creaselab.cli.inputs import printable
from creaselab.example_files import copy_examples, example_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", type=Path, help="copy them into this folder; no file is replaced"
    )


def run(arguments: argparse.Namespace) -> int:
    files, folder = example_files(), arguments.folder
    kept = copy_examples(folder) if folder else []
    paths = [folder / path.name for path in files] if folder else files
    for path in kept:
        print(printable(f"{path}: this differs from the example, and was left as it is"), file=sys.stderr)
    if arguments.json:
        outputs = [str(path) for path in paths if folder and path not in kept]
        print(
            json.dumps(
                {"examples": [path.name for path in files], "outputs": outputs, "kept": list(map(str, kept))}
            )
        )
        return 0
    for path in paths:
        print(printable(str(path) if folder else path.name))
    if not folder:
        print("`creaselab examples DIR` copies these into a folder.", file=sys.stderr)
    return 0
