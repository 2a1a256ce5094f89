"""The flags of every command that writes pictures."""

from __future__ import annotations

import argparse

from creaselab.render.view import View
from creaselab_mesh.errors import InputError


def add_view_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("pictures")
    group.add_argument(
        "--view",
        nargs=2,
        type=float,
        metavar=("AZIMUTH", "ELEVATION"),
        help="where to look from, in degrees; 0 90 faces the sheet's front (default: chosen for the model)",
    )
    group.add_argument(
        "--pixels",
        nargs=2,
        type=int,
        metavar=("WIDTH", "HEIGHT"),
        default=View.pixels,
        help="the picture's size (default: {} {})".format(*View.pixels),
    )
    group.add_argument("--strain", action="store_true", help="colour the paper by strain, with a legend")
    add_look_arguments(group)
    for side in ("front", "back"):
        group.add_argument(
            f"--{side}-texture", metavar="IMAGE", help=f"an image on the paper's {side}, also in glTF files"
        )


def add_look_arguments(group: argparse._ArgumentGroup) -> None:
    """What applies to flat pictures too."""
    group.add_argument(
        "--roll", metavar="DEGREES", type=float, default=View.roll, help="turn the picture counterclockwise"
    )
    group.add_argument("--no-creases", action="store_true", help="draw no lines on creases and outlines")
    for name, part in (("front", "paper's front"), ("back", "paper's back"), ("background", "background")):
        group.add_argument(
            f"--{name}",
            metavar="COLOUR",
            default=getattr(View, name),
            help=f"the {part}, as a CSS name or '#rrggbb' (default: %(default)s)",
        )


def view_from(arguments: argparse.Namespace) -> View:
    azimuth, elevation = arguments.view or (None, None)
    try:
        return View(
            azimuth=azimuth,
            elevation=elevation,
            roll=arguments.roll,
            pixels=arguments.pixels,
            colouring="strain" if arguments.strain else "paper",
            front=arguments.front,
            back=arguments.back,
            background=arguments.background,
            creases=not arguments.no_creases,
            front_texture=arguments.front_texture,
            back_texture=arguments.back_texture,
        )
    except InputError as error:
        # Each of View's messages begins with the name of the flag.
        raise InputError(f"--{error}") from None
