"""The image that a design is traced from, from our own key."""

from __future__ import annotations

import base64
from dataclasses import replace
from typing import Any

import numpy as np

from creaselab.design import Design
from creaselab.formats.fold import TRACING_KEY, Json
from creaselab.formats.readers.fold.document import is_number
from creaselab.tracing import Tracing, stored_image
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError


def with_tracing(design: Design, document: Json) -> Design:
    """A damaged image does not cost the user the pattern."""
    if (entry := document.get(TRACING_KEY)) is None:
        return design
    try:
        return replace(design, _tracing=read_tracing(entry))
    except InputError as error:
        repair = Repair("dropped", f"The image to trace was left out: {error}.", place=TRACING_KEY)
        return replace(design, repairs=(*design.repairs, repair))


def read_tracing(entry: Any) -> Tracing:
    if not isinstance(entry, dict) or not isinstance(entry.get("image"), str):
        raise InputError("expected an object with an image")
    corners, opacity = entry.get("corners"), entry.get("opacity", Tracing.opacity)
    if not isinstance(corners, list) or len(corners) != 6 or not all(map(is_number, [*corners, opacity])):
        raise InputError("expected six numbers for its corners, and one for its opacity")
    return Tracing(read_image(entry["image"]), np.array(corners, float).reshape(3, 2), float(opacity))


def read_image(text: Any) -> bytes:
    try:
        data = base64.b64decode(text)
    except (ValueError, TypeError):
        raise InputError("it is not in Base64") from None
    return stored_image(data)[0]
