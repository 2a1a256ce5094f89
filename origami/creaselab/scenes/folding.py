"""A design's own stitches, for `fold`."""

from __future__ import annotations

from dataclasses import replace

from creaselab.design import Design
from creaselab.scenes.bodies import Body
from creaselab.scenes.keys import KeyFault
from creaselab.scenes.layout import UNREFINED
from creaselab.scenes.schema import Scene
from creaselab.scenes.structure import Structure
from creaselab_lattice.seams import Seams
from creaselab_lattice.triangulate import spacing_for
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.errors import InputError


def stitched_mesh(design: Design, spacing: float | None) -> tuple[Triangulation, Seams] | None:
    """The sheet with vertices for the stitches that join it to itself, or None if it has none.

    `spacing` is a share of its longer side.
    """
    assert design.scene
    spacing, curved = spacing_for(design.pattern, spacing)
    scene = replace(design.scene, creases=())
    body = Body(pattern=replace(design, scene=scene), mesh_size=(spacing or UNREFINED) * design.sheet_size)
    try:
        structure = Structure.of(Scene(bodies=(body,)))
    except KeyFault as fault:
        key = fault.key.removeprefix("bodies[0].pattern.")
        raise InputError(f"{design.scene.source or 'the design'}: {key}: {fault.cause}") from None
    (part,) = structure.parts
    if not len(structure.seams.pairs) or not part.mesh:
        return None
    shape = part.shape
    origin = part.mesh.origin / shape.scale + shape.corner
    return replace(part.mesh, origin=origin, scale=shape.scale, curved=curved), structure.seams
