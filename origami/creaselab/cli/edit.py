"""`creaselab edit`: the window."""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path

from creaselab.cli.inputs import add_input_arguments, apply_paper_options, parse_map, printable
from creaselab.editing.desktop import examine_desktop, window_entry
from creaselab.editing.document import Opened, Reading
from creaselab.formats.atomic import check_writable
from creaselab.formats.readers.gltf.figure import Figure, read_figure
from creaselab.posing.posing import is_rigged_mesh
from creaselab_mesh.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, optional=True, what="a crease pattern, a scene (.toml) or a rigged mesh")
    group = parser.add_argument_group("the window")
    group.add_argument(
        "--screenshot",
        metavar="OUT.png",
        type=Path,
        help="save a picture of the window once the fold has settled, and exit",
    )
    group.add_argument(
        "--theme", choices=("system", "light", "dark"), help="for this run (default: as it was last)"
    )


def run(arguments: argparse.Namespace) -> int:
    if screenshot := arguments.screenshot:
        check_writable(screenshot)
        if screenshot.suffix.lower() != ".png":
            raise InputError(f"{screenshot}: a screenshot is saved as .png")
    opened = _opened(arguments)
    desktop = examine_desktop()
    if desktop.problem and screenshot:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        desktop = examine_desktop()
    if desktop.problem:
        raise InputError(f"the window can't open: {desktop.problem}")
    if desktop.opengl_crashes:
        os.environ["QT_XCB_GL_INTEGRATION"] = "none"
        print("creaselab: OpenGL is broken here, so the fold is drawn without it", file=sys.stderr)
    status = int(window_entry("open").load()(opened, arguments.theme, screenshot))
    if arguments.json:
        print(json.dumps({"screenshot": screenshot and str(screenshot), "opengl": desktop.opengl}))
    elif screenshot and not status:
        print(printable(f"Wrote {screenshot}"))
    return status


def _opened(arguments: argparse.Namespace) -> Opened | Figure | None:
    if (file := arguments.file) is None or is_rigged_mesh(file):
        for flag in ("tolerance", "map", "material", "size"):
            if getattr(arguments, flag) not in (None, []):
                cause = f"is for designs, and {file} is a rigged mesh" if file else "needs a FILE"
                raise InputError(f"--{flag} {cause}")
        return read_figure(file) if file else None
    reading = Reading(
        arguments.tolerance, parse_map(arguments.map), lambda design: apply_paper_options(design, arguments)
    )
    return reading.open(arguments.file)
