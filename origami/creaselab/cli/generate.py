"""`creaselab generate`: a parametric crease pattern."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from creaselab.cli.inputs import parse_size
from creaselab.cli.outputs import OUTPUT_HELP, add_cutter_arguments, checked_outputs, save_and_report
from creaselab.generating import generate
from creaselab_lattice.material import MATERIALS, material_named
from creaselab_mesh.errors import InputError
from creaselab_mesh.generators.kinds import KINDS, kind_named
from creaselab_mesh.generators.parameters import Parameter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "`creaselab generate KIND --help` lists the parameters of a kind."
    add_output_arguments(parser)
    kinds = parser.add_subparsers(dest="kind", metavar="KIND", required=True)
    for kind in KINDS.values():
        # Without defaults of its own, a kind's parser keeps the options that came before the kind.
        kind_parser = kinds.add_parser(
            kind.name,
            aliases=kind.aliases,
            help=kind.summary,
            description=f"{kind.title}: {kind.summary}",
            argument_default=argparse.SUPPRESS,
        )
        add_output_arguments(kind_parser)
        kind_parser.add_argument("--json", action="store_true", help="print one JSON object")
        group = kind_parser.add_argument_group("shape")
        for parameter in kind.parameters:
            add_parameter(group, parameter)


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, help=OUTPUT_HELP)
    parser.add_argument("--material", metavar="NAME", help=f"{', '.join(MATERIALS)} (default: copy-paper)")
    parser.add_argument(
        "--size", metavar="LENGTH", help="the sheet's longer side, in mm or as 15cm or 6in (default: 150 mm)"
    )
    add_cutter_arguments(parser)


def add_parameter(group: argparse._ArgumentGroup, parameter: Parameter) -> None:
    flag, default = f"--{parameter.name}", parameter.default
    if isinstance(default, bool):
        summary = f"{parameter.summary} (default: {'yes' if default else 'no'})"
        group.add_argument(flag, action=argparse.BooleanOptionalAction, help=summary)
        return
    numbers = default if isinstance(default, tuple) else (default,)
    shown = " ".join(f"{number:g}" for number in numbers)
    group.add_argument(
        flag,
        type=parameter.element_type,
        nargs=len(numbers) if len(numbers) > 1 else None,
        metavar=parameter.labels or "N",
        help=f"{parameter.summary} ({parameter.low:g} to {parameter.high:g}; default: {shown})",
    )


def run(arguments: argparse.Namespace) -> int:
    kind = kind_named(arguments.kind)
    if arguments.output is None:
        raise InputError(
            f"name the file to write, as in `creaselab generate {kind.name} -o {kind.name}.fold`"
        )
    checked_outputs(arguments)
    material = None if arguments.material is None else material_named(arguments.material)
    size = None if arguments.size is None else parse_size(arguments.size)
    given = {p.name: getattr(arguments, p.name) for p in kind.parameters if p.name in arguments}
    design = generate(kind.name, **given)
    design = replace(design, material=material or design.material, sheet_size=size or design.sheet_size)
    save_and_report(design, arguments)
    return 0
