"""A scene file as a design, whose pattern is the scene's first body, and back."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from creaselab.design import Design
from creaselab.editing.scene.entries import with_scene
from creaselab.editing.scene.marks import kept_on_paper
from creaselab.example_files import example_files
from creaselab.formats.patterns import load
from creaselab.generating import generate
from creaselab.scenes.bodies import Body, Stock
from creaselab.scenes.files import parse_toml, scene_of
from creaselab.scenes.keys import under
from creaselab.scenes.layout import own_scene
from creaselab.scenes.places import Place
from creaselab.scenes.schema import Scene
from creaselab.scenes.shapes import Shape, Trace, shapes_of
from creaselab_lattice.material import MATERIALS
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.errors import InputError
from creaselab_mesh.planarize import planarize


def read_scene(path: Path, data: bytes) -> Design:
    return design_of(Scene._of(parse_toml(data))._read_from(path))


def design_of(scene: Scene) -> Design:
    if not scene.bodies:
        raise InputError("bodies: the scene has none; add a [[bodies]] table")
    body, shape = scene.bodies[0], shapes_of(scene.bodies[:1])[0]
    if not shape.design:
        return with_scene(replace(_outline_of(shape), title=scene.title), replace(scene, title=""))
    design, own = _own_design(shape), own_scene(shape)._mapped(lambda value: _on(body.name or None, value))
    corner = shape.box[0] * (1, 1, 0)
    if corner.any():
        # An outline's coordinates are as written, but a pattern's count from its lower left.
        scene = kept_on_paper(scene, shape)
        body = body if body.wrap else replace(body, position=tuple(shape.placed(corner[None])[0].tolist()))
    with under("bodies[0].material"):
        material = body.material.material(design.material) if body.material else design.material
    bare: dict[str, Any] = dict.fromkeys([*Body.SHAPES, "parameters", "size", "material"])
    design = replace(
        design, material=material, sheet_size=shape.pattern.size, title=scene.title or design.title
    )
    scene = replace(
        scene,
        title="",
        bodies=(replace(body, **bare), *scene.bodies[1:]),
        creases=own.creases + scene.creases,
        stitches=scene.stitches + own.stitches,
    )
    return with_scene(replace(design, scene=None), scene)


def _own_design(shape: Shape) -> Design:
    """In the pattern's own coordinates."""
    body = shape.body
    if body.generate:
        return generate(body.generate, **dict(body.parameters))
    if body.pattern:
        return load(body.pattern) if isinstance(body.pattern, Path) else body.pattern
    assert shape.design
    return shape.design


def _on(name: str | None, value: Any) -> Any:
    return replace(value, body=name) if isinstance(value, Place) else value


def _outline_of(shape: Shape) -> Design:
    """What a body from a file covers, to place things on."""
    sides = Trace(2, shape.paper, np.empty((0, 2))).segments
    pattern = planarize(Drawing(sides, np.full(len(sides), "B"), np.zeros(len(sides))), 0.0).pattern
    return Design(pattern, sheet_size=pattern.size)


def standing_alone(design: Design) -> Scene:
    """For a file of its own. A plain sheet that was drawn in metres is written as its outline."""
    scene, pattern = replace(scene_of(design), source=None), design.pattern
    body, corners = scene.bodies[0], pattern.vertices[pattern.faces[0]]
    is_plain = body.pattern and (pattern.assignments == "B").all() and len(corners) == len(pattern.vertices)
    if not is_plain or design.sheet_size != pattern.size or corners.min(axis=0).any() or design.rigid:
        return scene
    far = corners.max(axis=0)
    is_box = len(corners) == 4 and ((corners == 0) | (corners == far)).all()
    shape: dict[str, Any] = {"rectangle": far} if is_box else {"outline": np.asarray(corners)}
    if not (body.is_solid or body.fabric):
        shape["material"] = stock_of(body, design)
    return replace(scene, bodies=(replace(body, pattern=None, **shape), *scene.bodies[1:]))


def stock_of(body: Body, design: Design) -> Stock:
    material = body.material.material(design.material) if body.material else design.material
    if (named := MATERIALS.get(material.name)) is None:
        return Stock._of(material)
    constants = {name: getattr(material, name) for name in Stock._declared()}
    return Stock._of(
        {n: value for n, value in constants.items() if n == "name" or value != getattr(named, n)}
    )


def example_scenes() -> list[Path]:
    return [path for path in example_files() if path.suffix == ".toml"]
