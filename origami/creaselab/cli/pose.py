"""`creaselab pose`: pose a rigged mesh, or a folded design with bones."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, get_args

from creaselab.backends import Backend
from creaselab.cli.fold import rows_of
from creaselab.cli.inputs import add_input_arguments, add_outputs_argument, load_design, printable
from creaselab.cli.pictures import add_view_arguments, view_from
from creaselab.cli.progress import progress_bar
from creaselab.formats.models import ANIMATED, ANIMATION_FRAMES, MODEL_WRITERS, model_writer_for
from creaselab.model import Model
from creaselab.posing.options import EVERY_BONE
from creaselab.posing.posed import FRAME_RATE, POSED_WRITERS, Posed, posed_writer_for, volume_shares
from creaselab.posing.posing import DEFAULT_ITERATIONS, POSING_REFINE, is_rigged_mesh, pose, refuse_bare_mesh
from creaselab_lattice.skin.settings import (
    DEFAULT_TORQUE,
    FLEX_SHAPES,
    RestAngle,
    checked_torque,
    parsed_flex,
)
from creaselab_mesh.errors import InputError

FOR_DESIGNS = ("tolerance", "map", "material", "size")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, what="a skinned .gltf or .glb model, or a design with a rig")
    others = ", ".join(suffix for suffix in MODEL_WRITERS if suffix not in POSED_WRITERS)
    add_outputs_argument(parser, f"{', '.join(POSED_WRITERS)}, and for a design also {others}")
    add = parser.add_argument_group("posing").add_argument
    add(
        "--time",
        metavar="T",
        type=float,
        help="seconds into the animation (default: 0), or the share of a design's pose (default: 1)",
    )
    add("--animation", metavar="NAME", help="which animation, by name or number (default: the first)")
    add(
        "--frames",
        metavar="N",
        type=int,
        help=f"of an animation (default: {FRAME_RATE} a second, or {ANIMATION_FRAMES} for a design)",
    )
    add(
        "--springs",
        choices=("on", "off"),
        default="on",
        help="off is plain linear blend skinning (default: on)",
    )
    add(
        "--iterations",
        metavar="N",
        type=int,
        help=f"of the solver, for each pose (default: {DEFAULT_ITERATIONS}; a design runs until it rests)",
    )
    add(
        "--flex",
        metavar="[BONE=]SHAPE",
        action="append",
        default=[],
        help=f"how freely springs act along a bone: {', '.join(FLEX_SHAPES)}, or samples such as 1,0.2,1; "
        "may be repeated (default: flat)",
    )
    add(
        "--bone-torque",
        metavar="[BONE=]K",
        action="append",
        default=[],
        help=f"how firmly skin keeps its angle to the bone; 1 is rather rigid (default: {DEFAULT_TORQUE})",
    )
    add("--rest-angle", choices=get_args(RestAngle), help="of the torsion between neighbours (default: bind)")
    add("--percent", metavar="P", type=float, help="how far a design is folded first (default: 100)")
    add(
        "--refine",
        metavar="N",
        type=int,
        help=f"lattice edges across a design's sheet (default: {POSING_REFINE})",
    )
    add("--contact", action="store_true", help="keep a design's paper from passing through itself")
    add("--backend", choices=get_args(Backend), default="auto", help="where the kernels run (default: auto)")
    add_view_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    view, outputs, file = view_from(arguments), arguments.output, arguments.file
    mesh, frames = is_rigged_mesh(file), arguments.frames
    for path in outputs:
        (posed_writer_for if mesh else model_writer_for)(path)
        if path.exists() and file.exists() and path.samefile(file):
            raise InputError(f"{path}: this is the file being posed; write the result to another")
    for flag in FOR_DESIGNS if mesh else ():
        if getattr(arguments, flag) not in (None, []):
            raise InputError(f"{file}: --{flag} is for designs, and this is a rigged mesh")
    animated = any(path.suffix.lower() in ANIMATED for path in outputs)
    options = {
        name: getattr(arguments, name)
        for name in ("iterations", "rest_angle", "animation", "percent", "refine", "contact", "backend")
    }
    options["flex"] = by_name("--flex", arguments.flex, parsed_flex)
    options["bone_torque"] = by_name("--bone-torque", arguments.bone_torque, parse_torque)
    options["frames"] = ANIMATION_FRAMES if frames is None and animated and not mesh else frames
    refuse_bare_mesh(file)
    source = file if mesh else load_design(arguments)
    with progress_bar("Posing") as progress:
        try:
            result = pose(
                source, arguments.time, springs=arguments.springs == "on", progress=progress, **options
            )
        except InputError as error:
            raise error if mesh else InputError(f"{file}: {error}") from None
        facts, rows = of_paper(result) if isinstance(result, Model) else of_mesh(result, animated)
        result.save(*outputs, view=view)
    for note in filter(None, (facts["backend_note"], *facts.get("notes", ()))):
        print(printable(f"{file}: {note}"), file=sys.stderr)
    if arguments.json:
        print(json.dumps({**facts, "springs": arguments.springs == "on", "outputs": list(map(str, outputs))}))
    else:
        for label, value in {
            **rows,
            "Wrote": ", ".join(map(str, outputs)) or "nothing; name a file with -o",
        }.items():
            print(printable(f"{label:<12}{value}"))
    return 0 if facts.get("converged", True) else 1


def by_name(flag: str, entries: Sequence[str], parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        return {
            name or EVERY_BONE: parse(text) for name, _, text in (each.rpartition("=") for each in entries)
        }
    except InputError as error:
        raise InputError(f"{flag}: {error}") from None


def parse_torque(text: str) -> float:
    try:
        number: object = float(text)
    except ValueError:
        number = text
    return checked_torque(number)


def of_paper(model: Model) -> tuple[dict[str, Any], dict[str, str]]:
    bones, rows = [bone.name for bone in model.design.rig.bones], rows_of(model)
    rows["Strain"] = rows["Strain"].partition(" (")[0]
    return {**asdict(model.report), "bones": bones}, {"Bones": ", ".join(bones), **rows}


def of_mesh(posed: Posed, animated: bool) -> tuple[dict[str, Any], dict[str, str]]:
    player, shares = posed._player, volume_shares(posed)
    names = [each.name or str(each.number) for each in player.figure.animations]
    playing, duration = (
        (names[player.animation.number], player.animation.duration) if player.animation else (None, 0.0)
    )
    facts = {
        "vertices": len(posed.positions),
        "triangles": len(posed.triangles),
        "bones": posed.bones,
        "animations": names,
        "animation": playing,
        "duration": duration,
        "time": posed.time,
        "frames": len(posed.times) if animated else 1,
        "iterations": player.iterations,
        "volume": shares and shares[0],
        "volume_plain": shares and shares[1],
        "backend": posed.backend,
        "backend_note": posed.backend_note,
        "notes": posed.notes,
    }
    played = f"{playing}, {duration:.4g} s" + (
        f" in {facts['frames']:,} frames" if animated and len(posed.times) > 1 else ""
    )
    rows = {
        "Mesh": f"{facts['vertices']:,} vertices, {facts['triangles']:,} triangles",
        "Bones": ", ".join(posed.bones),
        "Animation": (played + (f"; the file has {', '.join(names)}" if len(names) > 1 else ""))
        if names
        else "none",
        "Pose": f"at {posed.time:g} s"
        + (", which is past the end" if names and posed.time > duration else ""),
        "Springs": f"{player.iterations:,} iterations on {posed.backend}" if player.iterations else "off",
    }
    if shares:
        plain = f"; {shares[1]:.1%} by plain skinning" if player.iterations else ""
        rows["Volume"] = f"{shares[0]:.1%} of the bind pose's{plain}"
    return facts, rows
