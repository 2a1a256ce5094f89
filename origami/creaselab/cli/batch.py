"""`creaselab batch`: many files, or a sweep of parameters, with a row for each case."""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from creaselab.batches.batching import DEFAULT_TIME_LIMIT, batch
from creaselab.batches.columns import OK, STATUSES, summary_of
from creaselab.batches.outputs import models_folder
from creaselab.batches.parameters import OPTIONS, default_options
from creaselab.batches.result import Batch
from creaselab.batches.values import value_of
from creaselab.cli.fold import add_folding_arguments
from creaselab.cli.inputs import add_reading_arguments, parse_map, parse_size, printable
from creaselab.cli.pictures import add_view_arguments, view_from
from creaselab.cli.progress import progress_bar
from creaselab_mesh.errors import InputError
from creaselab_mesh.generators.kinds import KINDS

FAILURES_SHOWN = 5
SHAPE_FLAGS = {
    each.name: isinstance(each.default, bool) for kind in KINDS.values() for each in kind.parameters
}
"""Every generator's, and whether it is a switch."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "A generator's own flags, such as --cells 4 4, are as in `creaselab generate KIND --help`."
    )
    add = parser.add_argument
    add(
        "files",
        metavar="FILE",
        type=Path,
        nargs="*",
        help="patterns to fold, scenes to run, or folders of them",
    )
    add("-o", "--output", metavar="OUT.csv", type=Path, help="the table; the same command resumes from it")
    add = parser.add_argument_group("cases").add_argument
    add("--generate", metavar="KIND", help="fold a generator's patterns, in place of files")
    add(
        "--sweep",
        metavar="NAME=VALUES",
        action="append",
        default=[],
        help="a parameter of the generator, material, fold or scene, with a list (angle=30,45,60) or a "
        "range (thickness=0.1:0.3:0.05mm, as START:STOP:STEP); repeat it for a grid",
    )
    add("--run", dest="as_scenes", action="store_true", help="run each design's scene instead of folding it")
    for name, is_switch in SHAPE_FLAGS.items():
        how: dict[str, Any] = (
            {"action": argparse.BooleanOptionalAction} if is_switch else {"nargs": "+", "metavar": "VALUE"}
        )
        add(f"--{name}", dest=f"shape_{name}", help=argparse.SUPPRESS, **how)
    add = parser.add_argument_group("results").add_argument
    add("--plot", metavar="COLUMN", action="append", default=[], help="what OUT.png shows; may be repeated")
    add("--no-pictures", action="store_true", help="write no plot")
    add(
        "--models",
        metavar="SUFFIXES",
        action="append",
        default=[],
        help="save each case in OUT-models, such as fold,png; for a scene: obj, png, gif, mp4, csv, json",
    )
    add = parser.add_argument_group("running").add_argument
    add("-j", "--jobs", metavar="N", type=int, help="cases at a time (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="use the Dask cluster at tcp://HOST:PORT")
    add(
        "--time-limit",
        metavar="SECONDS",
        type=float,
        default=DEFAULT_TIME_LIMIT,
        help="when to stop a case; inf for never (default: %(default)g)",
    )
    add(
        "--retry",
        action="store_true",
        help="try again the cases that ended in an error, a timeout or a crash",
    )
    add("--restart", action="store_true", help="use none of the cases that OUT.csv holds")
    add_reading_arguments(parser)
    add_folding_arguments(parser)
    add_view_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    table = arguments.output
    if table is None:
        raise InputError("name the table to write, as in `creaselab batch patterns -o results.csv`")
    if arguments.plot and arguments.no_pictures:
        raise InputError("--plot can't be used with --no-pictures")
    with progress_bar("Solving") as progress:
        result = batch(
            arguments.files,
            table,
            generate=arguments.generate,
            sweep=sweep_from(arguments.sweep),
            run=arguments.as_scenes,
            plot=None if arguments.no_pictures else words_in(arguments.plot),
            models=words_in(arguments.models),
            view=view_from(arguments),
            backend=arguments.backend,
            tolerance=arguments.tolerance,
            line_map=parse_map(arguments.map),
            jobs=arguments.jobs,
            scheduler=arguments.scheduler,
            time_limit=arguments.time_limit,
            restart=arguments.restart,
            retry=arguments.retry,
            progress=progress,
            on_note=lambda note: print(printable(f"creaselab: {note}"), file=sys.stderr),
            **settings_from(arguments),
        )
    outputs = [table, *[table.with_suffix(".png")] * (not arguments.no_pictures)]
    outputs += [models_folder(table)] * any(row.get("models") for row in result.rows)
    counts = Counter(row["status"] for row in result.rows)
    if arguments.json:
        statuses = {status: counts[status] for status in STATUSES}
        summary = {"cases": len(result.rows), "reused": result.reused, "statuses": statuses}
        print(json.dumps({**summary, "outputs": list(map(str, outputs)), "rows": result.rows}))
    else:
        for label, value in [*lines_of(result), ("Wrote", ", ".join(map(str, outputs)))]:
            print(printable(f"{label:<12}{value}"))
    return 0 if counts[OK] == len(result.rows) else 1


def words_in(entries: list[str]) -> list[str]:
    return [word for entry in entries for word in entry.split(",")]


def sweep_from(entries: list[str]) -> dict[str, Any]:
    sweep: dict[str, Any] = {}
    for entry in entries:
        name, _, text = (part.strip() for part in entry.partition("="))
        if not name or not text:
            raise InputError(f"--sweep: {entry!r} is not a name with its values, as in angle=30:80:10")
        if name in sweep:
            raise InputError(f"{name}: this parameter is given twice")
        sweep[name] = text
    return sweep


def settings_from(arguments: argparse.Namespace) -> dict[str, Any]:
    """Only the flags that were given, since a scene has none of a fold's."""
    given = {name: getattr(arguments, name) for name in (*OPTIONS, "strain_limit", "material")}
    settings = {
        name: value
        for name, value in given.items()
        if value is not None and (name == "frames" or value != default_options().get(name))
    }
    if arguments.size is not None:
        settings["size"] = parse_size(arguments.size)
    for name in SHAPE_FLAGS:
        if (words := getattr(arguments, f"shape_{name}")) is not None:
            values = list(map(value_of, words)) if isinstance(words, list) else [words]
            settings[name] = values if len(values) > 1 else values[0]
    return settings


def lines_of(result: Batch) -> list[tuple[str, str]]:
    lines = [("Cases", f"{len(result.rows):,}: {summary_of(result.rows)}")]
    lines += [("Reused", f"{result.reused:,}, which were there already")] * bool(result.reused)
    failed = [row for row in result.rows if row["status"] != OK]
    for row in failed[:FAILURES_SHOWN]:
        values = [f"{each.column}={row[each.column]}" for each in result._swept]
        lines.append((f"Case {row['case']}", f"{' '.join([row['file'], *values])}: {row['reason']}"))
    if len(failed) > FAILURES_SHOWN:
        lines.append(("", f"and {len(failed) - FAILURES_SHOWN:,} more, which the table explains"))
    return lines
