"""What the commands that write a crease pattern share."""

from __future__ import annotations

import argparse
import json
import sys

from creaselab.cli.info import facts_of
from creaselab.cli.inputs import printable
from creaselab.design import Design
from creaselab.formats.writers import save


def save_and_report(design: Design, arguments: argparse.Namespace) -> None:
    warnings = save(design, arguments.output)
    for warning in warnings:
        print(printable(f"{arguments.output}: {warning}"), file=sys.stderr)
    facts = facts_of(design)
    if arguments.json:
        print(json.dumps({"output": str(arguments.output), "warnings": warnings, **facts}))
    else:
        counts = ", ".join(f"{key}: {facts[key]:,}" for key in ("vertices", "edges", "faces"))
        print(printable(f"Wrote {arguments.output} ({counts})"))
