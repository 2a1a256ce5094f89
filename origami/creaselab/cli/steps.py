"""`creaselab steps`: play a design's folding steps, and write them as frames, films or diagrams."""

from __future__ import annotations

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from creaselab.backends import Backend
from creaselab.cli.fold import add_solid_argument, rows_of, solid_from
from creaselab.cli.info import listed_steps, title_of
from creaselab.cli.inputs import add_input_arguments, add_outputs_argument, load_design, printable
from creaselab.cli.pictures import add_view_arguments, view_from
from creaselab.cli.progress import progress_bar
from creaselab.design import Design
from creaselab.diagrams.booklet import DIAGRAM_SUFFIXES, NO_STEPS, PAGE_SIZES, Booklet
from creaselab.formats.atomic import write_files
from creaselab.formats.films import FILM_SUFFIXES
from creaselab.formats.models import STEP_WRITERS, model_writer_for
from creaselab.sequence.states import progress_of
from creaselab_mesh.errors import InputError

if TYPE_CHECKING:
    from creaselab.sequence.playback import Playback


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, what="a design with steps")
    add_outputs_argument(parser, ", ".join(STEP_WRITERS))
    add_solid_argument(parser)
    parser.add_argument(
        "--backend", choices=get_args(Backend), default="auto", help="where the kernels run (default: auto)"
    )
    group = parser.add_argument_group(f"diagrams ({', '.join(DIAGRAM_SUFFIXES)})")
    group.add_argument(
        "--page", type=str.lower, choices=PAGE_SIZES, default="a4", help="their paper (default: %(default)s)"
    )
    group.add_argument(
        "--no-play", action="store_true", help="only draw them, without playing the steps with contact"
    )
    add_view_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    view, outputs, file = view_from(arguments), arguments.output, arguments.file
    diagrams = [path for path in outputs if path.suffix.lower() in DIAGRAM_SUFFIXES]
    others = [path for path in outputs if path not in diagrams]
    for path in outputs:
        model_writer_for(path, STEP_WRITERS)
        if path.exists() and file.exists() and path.samefile(file):
            raise InputError(f"{path}: this is the design being folded; write the result to another file")
    if arguments.no_play and others:
        raise InputError(f"{others[0]}: this needs the steps to be played; --no-play is for diagrams alone")
    design = load_design(arguments)
    if not design.steps:
        raise InputError(f"{file}: {NO_STEPS}")
    solid = solid_from(arguments, design)
    playback = None if arguments.no_play else played(design, file, arguments.backend)
    booklet = Booklet(design, arguments.page, view, playback.failed if playback else None)
    with progress_bar("Drawing") as progress:
        contents = playback._files(others, view, solid, progress) if playback else {}
        write_files({**contents, **{path: booklet.encoded(path.suffix.lower()) for path in diagrams}})
    warnings = booklet.warnings(diagrams) if diagrams else []
    if any(path.suffix.lower() in FILM_SUFFIXES for path in others):
        from creaselab.formats.models.step_pictures import film_warnings

        warnings += film_warnings(design)
    facts = facts_of(design, playback)
    if diagrams and facts["converged"] and booklet.failure:
        warnings.append(f"The diagrams end early, since they are of stiff faces: {booklet.failure}")
    for note in filter(None, (facts.get("backend_note"), *warnings)):
        print(printable(f"{file}: {note}"), file=sys.stderr)
    if arguments.json:
        print(json.dumps({**facts, "warnings": warnings, "outputs": list(map(str, outputs))}))
    else:
        print_summary(facts, playback, outputs)
    return 0 if facts["converged"] else 1


def played(design: Design, file: Path, backend: Backend) -> Playback:
    from creaselab.sequence.playing import steps

    with progress_bar("Folding") as progress:
        try:
            return steps(design, backend=backend, progress=progress)
        except InputError as error:
            raise InputError(f"{file}: {error}") from None


def facts_of(design: Design, playback: Playback | None) -> dict[str, Any]:
    """Steps count from 1."""
    facts: dict[str, Any]
    if playback:
        facts, failed, ends = (
            {**asdict(playback.report), "frames": len(playback.frames)},
            playback.failed,
            playback.ends,
        )
    else:
        failure = progress_of(design).failure
        facts, failed, ends = (
            {"converged": not failure, "reason": str(failure or "")},
            failure.index if failure else None,
            (),
        )
    steps = [
        {
            **step,
            "folded": failed is None or index < failed,
            "frame": ends[index] if index < len(ends) else None,
        }
        for index, step in enumerate(listed_steps(design))
    ]
    return {
        **facts,
        "played": bool(playback),
        "failed_step": None if failed is None else failed + 1,
        "steps": steps,
    }


def print_summary(facts: dict[str, Any], playback: Playback | None, outputs: list[Path]) -> None:
    steps = facts["steps"]
    for step in steps[: facts["failed_step"]]:
        verdict = "" if step["folded"] else " (can't be folded)"
        print(printable(f"{step['number']:>4}  {title_of(step)}{verdict}"))
    done = f"{sum(step['folded'] for step in steps):,} of {len(steps):,}"
    rows = {
        "Steps": f"{done} folded, in {facts['frames']:,} frames" if playback else f"{done} drawn, not played"
    }
    if not facts["converged"]:
        rows["Stopped"] = facts["reason"]
    if playback:
        figures = rows_of(playback)
        figures["Strain"] = figures["Strain"].partition(" (")[0]
        rows |= {label: figures[label] for label in ("Angles", "Strain", "Crossings", "Solver")}
    rows["Wrote"] = ", ".join(map(str, outputs)) or "nothing; name a file with -o"
    for label, value in rows.items():
        print(printable(f"{label:<12}{value}"))
