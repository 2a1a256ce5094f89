"""Parses the command line, and turns errors into messages and exit codes."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Sequence

from creaselab.cli.parsing import Parser, ShowVersion

# Each name is a module beside this one, with `add_arguments(parser)` and `run(arguments) -> int`.
# Only the one that is asked for is imported, so that the command starts fast.
COMMANDS = {
    "edit": "open the window, to draw a pattern and watch it fold (the default)",
    "fold": "fold a crease pattern, and write the model or pictures of it",
    "steps": "play a design's folding steps, and write them as frames, a film or diagrams",
    "run": "assemble a scene of sheets and solids, load it, and write curves and frames",
    "info": "counts, size, crease lengths, steps, and what was repaired on reading",
    "convert": "write a crease pattern in another format",
    "generate": "make a parametric crease pattern",
    "check": "whether each vertex of a crease pattern can fold flat",
    "snap": "move drifted vertices as little as makes the angle rules hold exactly",
    "layers": "whether a crease pattern folds flat, and in which order its layers lie",
    "pose": "pose a rigged glTF model, or a folded design with bones",
    "batch": "fold a folder of patterns, or sweep parameters, and write a table and a plot",
    "examples": "list the patterns and scenes that come with creaselab, or copy them into a folder",
    "doctor": "what is in use on this computer, and how to get the rest",
}

BAD_INPUT = 2
INTERRUPTED = 130
BROKEN_PIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed before the start.
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_WRONLY), "w"))
    try:
        try:
            return dispatch(list(sys.argv[1:] if argv is None else argv))
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        return ended(BROKEN_PIPE)
    except (KeyboardInterrupt, Exception) as error:
        if was_interrupted(error):
            return ended(INTERRUPTED, "interrupted")
        if not isinstance(error, OSError):
            raise
        place = error.filename or "the output can't be written"
        return ended(BAD_INPUT, f"{place}: {error.strerror or error}")


def was_interrupted(error: BaseException | None) -> bool:
    """Ctrl-C while a compiled library loads comes out as another error."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


def ended(status: int, message: str = "") -> int:
    """Says so if anything can still be said."""
    for stream, text in ((sys.stdout, ""), (sys.stderr, message and f"creaselab: {message}\n")):
        try:
            stream.write(text)
            stream.flush()
        except OSError:
            # Python flushes again on exit, and would complain again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return status


def parser_for(wanted: str) -> Parser:
    """Lists every command, and knows the flags of the one that is wanted."""
    parser = Parser(
        prog="creaselab",
        description="draw a crease pattern, fold it, measure it and cut it",
        epilog="`creaselab COMMAND --help` lists a command's flags. The exit code is 0 when it is done, "
        "1 when it is done and the answer is no, and 2 for bad input.",
    )
    parser.add_argument("--version", action=ShowVersion, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if name == wanted:
            command = importlib.import_module(f"creaselab.cli.{name}")
            command.add_arguments(subparser)
            subparser.add_argument("--json", action="store_true", help="print one JSON object")
            subparser.set_defaults(run=command.run)
    return parser


def dispatch(words: list[str]) -> int:
    from creaselab_kernels.device import BackendError
    from creaselab_mesh.errors import InputError

    bare, words = not words, words or ["edit"]
    parser = parser_for(words[0])
    arguments = parser.parse_args(words)
    try:
        return int(arguments.run(arguments))
    except (InputError, BackendError) as error:
        if bare:
            parser.print_help()
            print(f"\ncreaselab: {error}", file=sys.stderr)
            return 0
        print(f"creaselab: {error}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print("creaselab: there is not enough memory for this", file=sys.stderr)
        return BAD_INPUT
