"""What collides in a scene."""

from __future__ import annotations

import numpy as np

from creaselab.scenes.keys import KeyFault
from creaselab.scenes.structure import Structure
from creaselab_lattice.contact.barrier import Contact
from creaselab_lattice.contact.sheets import partings
from creaselab_lattice.contact.surface import Surface
from creaselab_lattice.lattice import Lattice
from creaselab_lattice.measure import count_crossings
from creaselab_mesh.arrays import Floats

SOLID_SKIN = 1e-3
"""Of a solid's size: the thickness of its surface, unless the scene gives one."""
TOUCHING = 1e-9
"""Of the thickness: a smaller gap is rounding."""
LOAD_BORNE = 0.1
"""Of all the loads: what one pair of parts is made to bear."""


def contact_of(
    structure: Structure, lattice: Lattice, forces: Floats | None = None, *, rubbing: bool = True
) -> Contact | None:
    """`lattice` may have vertices after those of the bodies, such as plates."""
    asked = structure.scene.contact
    if asked is None:
        return None
    bodies = [
        Surface.of(
            part.points + parting,
            part.triangles,
            asked.thickness or (SOLID_SKIN * part.shape.size if part.solid else part.material.thickness),
        )
        for part, parting in zip(structure.parts, partings_of(structure), strict=True)
    ]
    extra = Surface.of(lattice.rest_positions[len(structure.placed) :], np.empty((0, 3), int), 0.0)
    surface = Surface.joined([*bodies, extra]).stitched(structure.seams.pairs, structure.seams.rest_lengths)
    load = 0.0 if forces is None else LOAD_BORNE * float(np.linalg.norm(forces, axis=1).sum())
    return Contact(surface, lattice, asked.friction * rubbing, load=load)


def partings_of(structure: Structure) -> list[Floats]:
    """For each body, (n, 3) in sheet coordinates: how far the lips of its cuts are drawn back."""
    return [
        np.pad(partings(part.mesh, part.material.thickness), ((0, 0), (0, 1)))
        if structure.scene.contact and part.mesh and not part.solid
        else np.zeros_like(part.points)
        for part in structure.parts
    ]


def parted(structure: Structure, positions: Floats) -> Floats:
    """For a shape near the placed one."""
    moves = [
        part.shape.placed(part.points + parting) - part.shape.placed(part.points)
        for part, parting in zip(structure.parts, partings_of(structure), strict=True)
    ]
    return positions + np.concatenate(moves)


def check_apart(structure: Structure) -> None:
    """Contact keeps each part on its side of the others, so they must begin on a side."""
    if not (contact := contact_of(structure, structure.unsewn)):
        return
    start = parted(structure, structure.placed)
    touches = contact.touches(start)
    for corners in touches.corners[touches.gaps <= TOUCHING * touches.reaches][:1]:
        bodies = np.searchsorted(structure.starts, corners[[0, 3]], "right") - 1
        one, other = (structure.parts[body].shape.name for body in bodies)
        place = ", ".join(f"{value:.4g}" for value in start[corners[0]])
        raise KeyFault("contact", f"{one} and {other} touch at the start, near ({place}); move them apart")
    if count_crossings(structure.seams.welded(structure.surface, start), start):
        raise KeyFault("contact", "bodies pass through each other at the start; move them apart")
