"""A folded model as FOLD: the flat lattice, and a folded form for each state, with one vertex numbering."""

from __future__ import annotations

import json
from bisect import bisect_left
from dataclasses import asdict

import numpy as np

from creaselab.formats.fold import Json, degrees_of, file_keys, unit_of
from creaselab.formats.models.folded import Folded
from creaselab.formats.output_text import encodable

INHERITS = {"frame_parent": 0, "frame_inherit": True}


def encode_fold_result(folded: Folded) -> bytes:
    """A single state is the key frame, so that viewers show the model. Several follow the pattern."""
    mesh = folded.mesh
    forms = [folded_form(folded, frame) for frame in range(len(folded.states))]
    key, *others = [*forms, flat_form(folded)] if len(forms) == 1 else [flat_form(folded), *forms]
    if "faceOrders" in key:
        others[0]["faceOrders"] = []  # Or the flat sheet would inherit them.
    report = asdict(folded.report)
    del report["solve_seconds"]  # The same fold gives the same bytes.
    document = {
        **file_keys(folded.design),
        "creaselab:report": report,
        "file_classes": ["singleModel" if len(forms) == 1 else "animation"],
        "frame_unit": unit_of(folded.design),
        **key,
        "edges_vertices": mesh.edges.tolist(),
        "edges_assignment": mesh.assignments.tolist(),
        "faces_vertices": mesh.triangles.tolist(),
        "file_frames": [{**INHERITS, **frame} for frame in others],
    }
    return json.dumps(document, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def flat_form(folded: Folded) -> Json:
    mesh = folded.mesh
    return {
        "frame_classes": ["creasePattern"],
        "frame_attributes": ["2D", "joins"],
        "creaselab:percent": 0,
        "vertices_coords": mesh.on_pattern(mesh.points).tolist(),
        "edges_foldAngle": degrees_of(mesh.angles),
    }


def step_keys(folded: Folded, frame: int) -> Json:
    """Steps count from 1, and the flat sheet is step 0."""
    step = bisect_left(folded.step_ends, frame) + 1 if frame else 0
    return {
        "frame_title": f"Step {step}" if step else "The flat sheet",
        "frame_description": encodable(folded.design.steps[step - 1].caption) if step else "",
        "creaselab:step": step,
        "creaselab:stepEnd": frame in folded.step_ends,
    }


def folded_form(folded: Folded, frame: int) -> Json:
    mesh, orders = folded.mesh, folded.face_orders_at(frame)
    return {
        "frame_classes": ["foldedForm"],
        "frame_attributes": ["3D", "joins"],
        **(step_keys(folded, frame) if folded.is_stepped else {"creaselab:percent": folded.percents[frame]}),
        "vertices_coords": (folded.states[frame] / mesh.scale + np.append(mesh.origin, 0)).tolist(),
        "edges_foldAngle": (np.degrees(folded.angles_at(frame)).clip(-180, 180).round(4) + 0.0).tolist(),
        **({"faceOrders": orders.tolist()} if len(orders) else {}),
    }
