"""`creaselab info`: what a file holds."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from creaselab.cli.inputs import (
    add_input_arguments,
    describe_repair,
    load_design,
    printable,
    summarise_repairs,
)
from creaselab.design import Design
from creaselab.formats.output_text import one_line
from creaselab_mesh.repairs import LINE_NAMES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--all", action="store_true", help="list every repair, however many there are")


def run(arguments: argparse.Namespace) -> int:
    design = load_design(arguments, quiet=True)
    facts = facts_of(design)
    if arguments.json:
        print(json.dumps(facts))
        return 0
    repairs = map(describe_repair, design.repairs) if arguments.all else summarise_repairs(design.repairs)
    for line in (*table_of(facts), *(f"  {repair}" for repair in repairs)):
        print(printable(line))
    return 0


def facts_of(design: Design) -> dict[str, Any]:
    """Lengths are in metres, except `extent` and the repairs' positions, which are in the file's unit."""
    pattern = design.pattern
    scale, extent = design.sheet_size / pattern.size, np.ptp(pattern.vertices, axis=0)
    return {
        "title": design.title,
        "author": design.author,
        "vertices": len(pattern.vertices),
        "edges": len(pattern.edges),
        "faces": pattern.face_count,
        "guides": len(design.guides),
        "extent": extent.tolist(),
        "sheet": (extent * scale).tolist(),
        "material": design.material.name,
        "lines": {
            letter: {"edges": int(chosen.sum()), "length": float(pattern.edge_lengths[chosen].sum() * scale)}
            for letter in LINE_NAMES
            if (chosen := pattern.assignments == letter).any()
        },
        "steps": listed_steps(design),
        "repairs": [asdict(repair) for repair in design.repairs],
    }


def listed_steps(design: Design) -> list[dict[str, Any]]:
    return [
        {"number": number, "kind": step.kind, "caption": step.caption}
        for number, step in enumerate(design.steps, 1)
    ]


def title_of(step: dict[str, Any]) -> str:
    return one_line(step["caption"]) or str(step["kind"])


def table_of(facts: dict[str, Any]) -> list[str]:
    sheet = " x ".join(millimetres(side) for side in facts["sheet"])
    extent = " x ".join(f"{side:.6g}" for side in facts["extent"])
    rows = {
        "Title": facts["title"],
        "Author": facts["author"],
        "Sheet": f"{sheet} mm ({extent} in the file), {facts['material']}",
        "Vertices": f"{facts['vertices']:,}",
        "Faces": f"{facts['faces']:,}",
        "Edges": f"{facts['edges']:,}",
        **{
            f"  {LINE_NAMES[letter]}": f"{line['edges']:,}, {millimetres(line['length'])} mm in all"
            for letter, line in facts["lines"].items()
        },
        "Guides": f"{facts['guides']:,}" if facts["guides"] else "",
        "Steps": f"{len(facts['steps']):,}" if facts["steps"] else "",
        **{f"  {step['number']}": title_of(step) for step in facts["steps"]},
        "Repairs": f"{len(facts['repairs']):,}" if facts["repairs"] else "none",
    }
    return [f"{label:<15}{value}" for label, value in rows.items() if value]


def millimetres(metres: float) -> str:
    return f"{metres * 1000:,.0f}" if metres >= 1 else f"{metres * 1000:.4g}"
