"""`creaselab check`: whether each vertex can fold flat."""

from __future__ import annotations

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict

from creaselab.checking import check
from creaselab.cli.inputs import add_input_arguments, load_design, printable
from creaselab_mesh.foldability import Violation, classify_vertices, curve_advice

FAULTS_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--all", action="store_true", help="list every fault, however many there are")


def run(arguments: argparse.Namespace) -> int:
    design = load_design(arguments)
    faults = check(design)
    checked, partial = (int(vertices.sum()) for vertices in classify_vertices(design.pattern))
    if arguments.json:
        print(json.dumps({"violations": list(map(asdict, faults)), "checked": checked, "partial": partial}))
    else:
        for line in (*fault_lines(faults, arguments.all), *summary(faults, checked, partial)):
            print(printable(line))
    return 1 if faults else 0


def fault_lines(faults: Sequence[Violation], every: bool) -> list[str]:
    lines = []
    for fault in faults if every else faults[:FAULTS_SHOWN]:
        x, y = (value + 0.0 for value in fault.position)
        lines.append(f"vertex {fault.vertex} at ({x:.6g}, {y:.6g}): {fault.message}")
    if len(lines) < len(faults):
        lines.append(f"and {len(faults) - len(lines):,} more; --all lists them")
    return lines


def summary(faults: Sequence[Violation], checked: int, partial: int) -> list[str]:
    if faults:
        faulty = len({fault.vertex for fault in faults})
        lines = [f"Checked {inner_vertices(checked)}; {faulty:,} can't fold flat."]
        lines += filter(None, [curve_advice(faults)])
    elif checked:
        lines = [f"No fault at {inner_vertices(checked)}. Whether whole layers collide was not tested."]
    else:
        lines = ["No inner vertex is asked to fold flat."]
    if partial:
        lines.append(f"Left out for a fold of less than 180 degrees: {inner_vertices(partial)}.")
    return lines


def inner_vertices(count: int) -> str:
    return f"{count:,} inner {'vertex' if count == 1 else 'vertices'}"
