"""The paper's appearance and the symmetry that it is drawn with, from our own keys."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from creaselab.appearance import SIDES, Appearance
from creaselab.design import Design
from creaselab.formats.fold import APPEARANCE_KEY, SYMMETRY_KEY, Json
from creaselab.formats.readers.fold.document import is_number
from creaselab.formats.readers.fold.traced_image import read_image
from creaselab_lattice.pins import coordinates
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.symmetry import Symmetry


def with_settings(design: Design, document: Json) -> Design:
    """A damaged one does not cost the user the pattern."""
    for key, name, read in (
        (APPEARANCE_KEY, "appearance", read_appearance),
        (SYMMETRY_KEY, "symmetry", read_symmetry),
    ):
        if (entry := document.get(key)) is None:
            continue
        try:
            if not isinstance(entry, dict):
                raise InputError("expected an object")
            change: dict[str, Any] = {f"_{name}": read(entry)}
        except InputError as error:
            repair = Repair("dropped", f"The {name} was left out: {error}.", place=key)
            change = {"repairs": (*design.repairs, repair)}
        design = replace(design, **change)
    return design


def read_appearance(entry: Json) -> Appearance:
    front, back = (
        None if (text := entry.get(f"{side}Texture")) is None else read_image(text) for side in SIDES
    )
    return Appearance(entry.get("front"), entry.get("back"), front, back)


def read_symmetry(entry: Json) -> Symmetry:
    order, mirror = entry.get("order", 1), entry.get("mirror")
    if type(order) is not int or not (mirror is None or is_number(mirror)):
        raise InputError("expected a whole number for its order, and degrees for its mirror")
    x, y = coordinates("its centre", entry.get("centre", ()), 2)
    return Symmetry((x, y), order, None if mirror is None else math.radians(mirror))
