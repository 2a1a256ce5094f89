"""One case, from its parcel to its row and its models. This runs in a worker's process."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from creaselab.batches.columns import CRASHED, ERROR, EXTENTS, LAST, NOT_CONVERGED, OF_FOLDS, OK, scene_cells
from creaselab.batches.isolation import Outcome, failure
from creaselab.design import Design
from creaselab.folding import fold
from creaselab.formats.models import MODEL_WRITERS
from creaselab.formats.patterns import format_of
from creaselab.generating import generate
from creaselab.render.view import View
from creaselab_kernels.device import BackendError
from creaselab_lattice.material import Material
from creaselab_mesh.errors import InputError

OWNER_ONLY = 0o700
Parcel = Mapping[str, Any]
Solved = tuple[dict[str, Any], dict[str, bytes]]


def solve(parcel: Parcel, scratch: Path) -> Outcome:
    """The folder `scratch` is made if the case needs it, and the caller removes it."""
    try:
        cells, models = (run_scene if "scene" in parcel else fold_pattern)(parcel, scratch)
    except (InputError, BackendError) as error:
        return failure(ERROR, re.sub(re.escape(str(scratch)) + r"[/\\](\d+[/\\])?", "", str(error)))
    except MemoryError:
        return failure(CRASHED, "there is not enough memory for this")
    except Exception as error:  # A fault of ours must cost no more than bad input does.
        return failure(CRASHED, f"something went wrong in creaselab: {error!r:.300}")
    row = {
        name: None if isinstance(cell, float) and not math.isfinite(cell) else cell
        for name, cell in cells.items()
    }
    # JSON leaves only plain numbers, which any version of NumPy can take back.
    return {
        "row": json.loads(json.dumps(row)) | {"status": OK if row["converged"] else NOT_CONVERGED},
        "models": models,
    }


def fold_pattern(parcel: Parcel, scratch: Path) -> Solved:
    design, paper = design_in(parcel), dict(parcel["paper"])
    size = paper.pop("size", design.sheet_size)
    material = Material(**paper.pop("material")) if "material" in paper else design.material
    design = replace(design, material=replace(material, **paper), sheet_size=size)
    model = fold(design, backend=parcel["backend"], **parcel["options"])
    report = asdict(model.report) | {"title": design.title, "repairs": len(design.repairs)}
    report |= zip(EXTENTS, np.ptp(model.positions, axis=0).tolist(), strict=True)
    view, models = view_in(parcel, scratch), {}
    for suffix, path in parcel["models"]["paths"].items():
        folded = replace(model._folded, design=design._written_to(Path(path)))
        models[suffix] = MODEL_WRITERS[suffix](folded, view, None)
    return {name: report[name] for name in ("title", *OF_FOLDS, *LAST) if name in report}, models


def design_in(parcel: Parcel) -> Design:
    if parcel["generate"]:
        return generate(parcel["generate"], **parcel["parameters"])
    data, origin = parcel["files"]["pattern"], Path(parcel["origin"] or "design.fold")
    kind = format_of(origin, data)
    # One map serves a whole folder, in which not every file has colours.
    design = kind.read(data, parcel["tolerance"], parcel["line_map"] if kind.has_colours else {})
    return design._read_from(origin)


def run_scene(parcel: Parcel, scratch: Path) -> Solved:
    from creaselab.scenes.running import run
    from creaselab.scenes.schema import Scene

    scratch.mkdir(OWNER_ONLY, exist_ok=True)
    for name, data in parcel["files"].items():
        unpack(scratch / name, data)
    scene = Scene._of(parcel["scene"])._mapped(
        lambda each: scratch / each if isinstance(each, Path) else each
    )
    result, models = run(scene, backend=parcel["backend"]), {}
    if suffixes := parcel["models"]["paths"]:
        from creaselab.batches.models import SCENE_WRITERS

        view = view_in(parcel, scratch)
        models = {suffix: SCENE_WRITERS[suffix](result, view) for suffix in suffixes if result.frames}
    return scene_cells(result.report), models


def view_in(parcel: Parcel, scratch: Path) -> View:
    fields = dict(parcel["models"]["view"])
    for name, value in fields.items():
        if isinstance(value, bytes):
            scratch.mkdir(OWNER_ONLY, exist_ok=True)
            fields[name] = unpack(scratch / name, value)
    return View(**fields)


def unpack(path: Path, data: bytes) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return path
