"""New obstacles and bodies, sized and placed to suit the design's own sheet."""

from __future__ import annotations

import itertools
from dataclasses import replace

import numpy as np

from creaselab.design import Design
from creaselab.editing.scene.entries import scene_in, with_added
from creaselab.editing.scene.marks import sheet_of
from creaselab.editing.scene.opening import stock_of
from creaselab.scenes.bodies import Body
from creaselab.scenes.cloth.keys import Obstacle

OBSTACLES = ("sphere", "cylinder", "box", "floor")
RADIUS, GAP = 0.25, 0.05
"""Of the sheet's size."""


def _rounded(*lengths: float) -> tuple[float, ...]:
    return tuple(float(f"{each:.3g}") for each in lengths)


def with_obstacle(design: Design, kind: str) -> Design:
    """Under the middle of the sheet."""
    sheet = sheet_of(design)
    (x, y, z), (radius,) = (
        sheet.placed(sheet.box.mean(axis=0)[None])[0].tolist(),
        _rounded(RADIUS * sheet.size),
    )
    shapes = {"sphere": radius, "cylinder": (radius, 2 * radius), "box": (2 * radius,) * 3, "floor": True}
    depth = GAP * sheet.size + radius * (2 if kind == "floor" else 1)
    return with_added(
        design, "obstacles", Obstacle._of({kind: shapes[kind], "position": _rounded(x, y, z - depth)})
    )


def with_panel(design: Design) -> Design:
    """A rectangle like the sheet, in a row beside it."""
    sheet, bodies = sheet_of(design), scene_in(design).bodies
    width, height, _ = np.ptp(sheet.box, axis=0).tolist()
    names = (f"panel-{number}" for number in itertools.count(len(bodies) + 1))
    corner = sheet.placed(np.array([[len(bodies) * (width + GAP * sheet.size), 0]]))[0]
    panel = Body(
        name=next(name for name in names if all(body.name != name for body in bodies)),
        rectangle=(width, height),
        position=tuple(corner.tolist()),
        rotation=bodies[0].rotation,
        fabric=bodies[0].fabric,
    )
    return with_added(
        design, "bodies", panel if panel.fabric else replace(panel, material=stock_of(Body(), design))
    )
