"""The arguments that every command that reads a pattern shares."""

from __future__ import annotations

import argparse
import math
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from creaselab.design import METRES_PER_UNIT, Design
from creaselab.formats.patterns import load
from creaselab_lattice.material import MATERIALS, material_named
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError

REPAIRS_SHOWN_OF_A_KIND = 3
UNKNOWN_COLOUR = re.compile(r"The colour (#\w+) was read as (?:free hinge|flat crease) \(")


def add_input_arguments(
    parser: argparse.ArgumentParser, *, optional: bool = False, what: str = "the crease pattern"
) -> None:
    count = "?" if optional else None
    parser.add_argument("file", metavar="FILE", type=Path, nargs=count, help=what)
    add_reading_arguments(parser)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--tolerance",
        metavar="T",
        type=float,
        help="join points closer than this, in the file's own unit (default: chosen for the file)",
    )
    group.add_argument(
        "--map",
        metavar="KEY=KIND",
        action="append",
        default=[],
        help="what a colour or layer means, such as green=valley:90 or Notes=ignore; may be repeated",
    )
    group.add_argument(
        "--material", metavar="NAME", help=f"{', '.join(MATERIALS)} (default: the file's, or copy-paper)"
    )
    group.add_argument(
        "--size",
        metavar="LENGTH",
        help="the sheet's longer side, in mm or as 15cm or 6in (default: the file's, or 150 mm)",
    )


def add_outputs_argument(parser: argparse.ArgumentParser, suffixes: str) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        type=Path,
        action="append",
        default=[],
        help=f"a file to write: {suffixes}; may be repeated",
    )


def load_design(arguments: argparse.Namespace, *, quiet: bool = False) -> Design:
    """Reads FILE, applies the options, and unless `quiet` tells standard error what was repaired."""
    design = load(arguments.file, tolerance=arguments.tolerance, line_map=parse_map(arguments.map))
    design = apply_paper_options(design, arguments)
    if not quiet:
        for line in summarise_repairs(design.repairs):
            print(printable(f"{arguments.file}: {line}"), file=sys.stderr)
        guesses = (UNKNOWN_COLOUR.match(repair.message) for repair in design.repairs)
        if guess := next(filter(None, guesses), None):
            advice = (
                f"To say what a colour means, add --map '{guess[1]}=valley:90', or mountain, cut or border."
            )
            print(printable(f"{arguments.file}: {advice}"), file=sys.stderr)
    return design


def apply_paper_options(design: Design, arguments: argparse.Namespace) -> Design:
    material = None if arguments.material is None else material_named(arguments.material)
    size = None if arguments.size is None else parse_size(arguments.size)
    return replace(design, material=material or design.material, sheet_size=size or design.sheet_size)


def parse_map(entries: Sequence[str]) -> dict[str, str]:
    line_map = {}
    for entry in entries:
        key, _, kind = entry.rpartition("=")
        if not key:
            raise InputError(f"--map: {entry!r} is not a colour or layer with its kind, as in green=valley")
        line_map[key] = kind
    return line_map


def parse_size(text: str, flag: str = "--size") -> float:
    """Metres, from millimetres or from a number with its unit."""
    match = re.fullmatch(r"\s*(\+?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]*)\s*", text.lower())
    metres = float(match[1]) * METRES_PER_UNIT.get(match[2] or "mm", 0) if match else 0
    if not 0 < metres < math.inf:
        raise InputError(
            f"{flag}: {text!r} is not a positive length; write it as 150, 17.5cm or 6in "
            f"(units: {', '.join(METRES_PER_UNIT)})"
        )
    return metres


def share(text: str) -> float:
    """The type of a flag that takes 0.01 or 1%."""
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def summarise_repairs(repairs: Sequence[Repair]) -> list[str]:
    """The first few repairs of each kind, and how many more there are."""
    kinds: dict[str, list[Repair]] = {}
    for repair in repairs:
        kinds.setdefault(repair.kind, []).append(repair)
    lines: list[str] = []
    for kind, group in kinds.items():
        shown = group if len(group) <= REPAIRS_SHOWN_OF_A_KIND + 1 else group[:REPAIRS_SHOWN_OF_A_KIND]
        lines += map(describe_repair, shown)
        if len(shown) < len(group):
            lines.append(
                f"and {len(group) - len(shown):,} more of the kind '{kind}'; `info --all` lists them"
            )
    return lines


def describe_repair(repair: Repair) -> str:
    position = repair.position and "at ({:.6g}, {:.6g})".format(*(value + 0.0 for value in repair.position))
    where = " ".join(filter(None, (repair.place, position)))
    return f"{where}: {repair.message}" if where else repair.message


def printable(text: str) -> str:
    """Spells out control characters and what the terminal can't show, since a file's text is not ours."""
    shown = "".join(c if c.isprintable() or (c.isspace() and c > "\x9f") else ascii(c)[1:-1] for c in text)
    encoding = sys.stdout.encoding or "utf-8"
    return shown.encode(encoding, errors="backslashreplace").decode(encoding)
