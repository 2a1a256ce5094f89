"""`creaselab fold`: fold a pattern, write the model, and report on it."""

from __future__ import annotations

import argparse
import json
import sys
from dataclasses import asdict, replace
from typing import get_args

from creaselab.backends import Backend, Solver
from creaselab.cli.inputs import (
    add_input_arguments,
    add_outputs_argument,
    load_design,
    parse_size,
    printable,
    share,
)
from creaselab.cli.pictures import add_view_arguments, view_from
from creaselab.cli.progress import progress_bar
from creaselab.design import Design
from creaselab.folding import DEFAULT_REFINE, fold
from creaselab.formats.models import ANIMATED, ANIMATION_FRAMES, MODEL_WRITERS, model_writer_for
from creaselab.formats.models.solid import check_thickness, solid_paths
from creaselab.model import Model
from creaselab_lattice.engine.motion import Integrator
from creaselab_lattice.terms.arms import Arm
from creaselab_mesh.errors import InputError

WRONG_WAY_SHOWN = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_outputs_argument(parser, ", ".join(MODEL_WRITERS))
    add_solid_argument(parser)
    add_folding_arguments(parser)
    add_view_arguments(parser)


def add_folding_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("folding")
    group.add_argument(
        "--percent",
        metavar="P",
        type=float,
        default=100.0,
        help="of each target angle; negative reverses (default: 100)",
    )
    group.add_argument(
        "--frames",
        metavar="N",
        type=int,
        help=f"how many to keep, from the flat sheet on (default: 1; {ANIMATION_FRAMES} for an animation)",
    )
    for name, kind, meaning in (
        ("solver", Solver, "find the resting shape directly, or let the paper move"),
        ("integrator", Integrator, "the dynamic solver's steps"),
        ("backend", Backend, "where the kernels run"),
        ("arm", Arm, "whether a crease pushes on the next triangle's tip, or on the far side of its face"),
    ):
        choices = get_args(kind)
        group.add_argument(
            f"--{name}", choices=choices, default=choices[0], help=f"{meaning} (default: %(default)s)"
        )
    group.add_argument(
        "--refine",
        metavar="N",
        type=int,
        default=DEFAULT_REFINE,
        help="lattice edges across the sheet, so that faces can bend; 0 adds none (default: %(default)s)",
    )
    group.add_argument(
        "--adaptive", action="store_true", help="add vertices where a trial fold bends the faces; slower"
    )
    group.add_argument(
        "--contact",
        action="store_true",
        help="keep the paper from passing through itself, with its real thickness; not with --solver dynamic",
    )
    group.add_argument(
        "--strain-limit",
        metavar="SHARE",
        type=share,
        help="the most that a triangle may stretch, as 0.01 or 1%% (default: the material's)",
    )


def add_solid_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--solid",
        metavar="THICKNESS",
        help="write STL, OBJ and glTF as a watertight solid for printing, this thick: in mm, or as 0.05in",
    )


def solid_from(arguments: argparse.Namespace, design: Design) -> float | None:
    """The thickness in metres. Call it before the work, so that a mistake is refused at once."""
    if arguments.solid is None:
        return None
    thickness = parse_size(arguments.solid, "--solid")
    solid_paths(arguments.output)
    check_thickness(thickness, design.sheet_size)
    return thickness


def run(arguments: argparse.Namespace) -> int:
    view, outputs = view_from(arguments), arguments.output
    for path in outputs:
        model_writer_for(path)
        if path.exists() and arguments.file.exists() and path.samefile(arguments.file):
            raise InputError(f"{path}: this is the pattern being folded; write the model to another file")
    design = load_design(arguments)
    if arguments.strain_limit is not None:
        design = replace(design, material=replace(design.material, strain_limit=arguments.strain_limit))
    if design.scene and design.scene._given("bodies", "creases", "supports", "loads", "gravity"):
        note = "of its scene, only the stitches within the sheet act here; `creaselab run` does the rest"
        print(printable(f"{arguments.file}: {note}"), file=sys.stderr)
    solid = solid_from(arguments, design)
    solids = solid_paths(outputs) if solid else []
    animated = any(path.suffix.lower() in ANIMATED for path in outputs if path not in solids)
    with progress_bar("Folding") as progress:
        model = fold(
            design,
            arguments.percent,
            solver=arguments.solver,
            backend=arguments.backend,
            arm=arguments.arm,
            frames=(ANIMATION_FRAMES if animated else 1) if arguments.frames is None else arguments.frames,
            refine=arguments.refine,
            adaptive=arguments.adaptive,
            contact=arguments.contact,
            integrator=arguments.integrator,
            progress=progress,
        )
    if model.report.backend_note:
        print(f"creaselab: {model.report.backend_note}", file=sys.stderr)
    with progress_bar("Drawing") as progress:
        model.save(*outputs, view=view, solid=solid, progress=progress)
    if arguments.json:
        print(json.dumps({**asdict(model.report), "outputs": list(map(str, outputs))}))
    else:
        for label, value in {
            **rows_of(model),
            "Wrote": ", ".join(map(str, outputs)) or "nothing; name a file with -o",
        }.items():
            print(printable(f"{label:<12}{value}"))
    return 0 if model.report.converged else 1


def rows_of(model: Model) -> dict[str, str]:
    report = model.report
    strain = f"{report.strain_max:.2%} at most, {report.strain_mean:.2%} on average"
    if len(report.frame_strains) > 1:
        strain += f"; {max(report.frame_strains):.2%} in the worst of {len(report.frame_strains)} frames"
        if max(report.frame_strains[:-1]) > model.design.material.strain_limit > 0:
            strain += " (the paper is softened on the way)"
    work = f"{report.iterations:,} {'steps' if report.solver == 'dynamic' else 'iterations'}"
    work += f", {report.solve_seconds:.2f} s"
    return {
        "Converged": "yes" if report.converged else f"no: {report.reason}",
        "Reached": f"{report.reached:.1%} of the target angles, of {abs(report.percent):g}% asked",
        "Angles": f"off by {report.angle_mean:.1f} degrees on average, {report.angle_max:.1f} at worst",
        "Wrong way": wrong_way_of(model),
        "Strain": strain,
        "Crossings": f"{report.crossings:,}: the paper passes through itself" if report.crossings else "none",
        **({"Contact": contact_of(model)} if report.route else {}),
        "Solver": f"{report.solver} on {report.backend}: {report.vertices:,} vertices, {work}",
    }


def contact_of(model: Model) -> str:
    report = model.report
    text = f"by the {report.route} route"
    if report.touches:
        text += f"; {len(report.touches):,} of the tips touch another, each at one point"
    if report.route == "layer-order" and len(model.frames) > 1:
        text += "; it has no frames between the flat sheet and the finished model"
    return text


def wrong_way_of(model: Model) -> str:
    edges, pattern = model.report.wrong_way_edges, model.design.pattern
    if not edges:
        return "none"
    middles = pattern.vertices[pattern.edges[list(edges[:WRONG_WAY_SHOWN])]].mean(axis=1)
    places = ", ".join(f"({x:.4g}, {y:.4g})" for x, y in middles) + (
        ", ..." if len(edges) > len(middles) else ""
    )
    return f"{len(edges):,} of the creases, {model.report.wrong_way:.1%} by length, at {places}"
