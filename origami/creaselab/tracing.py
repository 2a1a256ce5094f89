"""An image that lies under the pattern, to be traced."""

from __future__ import annotations

import io
import warnings
from dataclasses import dataclass, field, replace

import numpy as np

from creaselab.render.textures import IMAGE_FORMATS, LARGEST_TEXTURE
from creaselab_mesh.arrays import Floats, FrozenArrays
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.plane import mapped
from creaselab_mesh.tolerance import LARGEST_COORDINATE

STORED_FORMATS = ("PNG", "JPEG")
_ORIENTATION_TAG = 0x0112


@dataclass(frozen=True, eq=False)
class Tracing(FrozenArrays):
    """Saved inside the design, so that it still shows when the image's own file has moved."""

    image: bytes = field(repr=False)
    """An upright PNG or JPEG file. It stays the same object while only the rest changes."""
    corners: Floats
    """(3, 2) the image's top left, top right and bottom left, in the pattern's coordinates."""
    opacity: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.corners.shape != (3, 2) or not (np.abs(self.corners) <= LARGEST_COORDINATE).all():
            raise InputError("an image needs three corners, each with a finite x and y")
        if not 0 <= self.opacity <= 1:
            raise InputError(f"the opacity must be from 0 to 1, not {self.opacity:g}")

    def moved(self, matrix: Floats) -> Tracing:
        return replace(self, corners=mapped(self.corners, matrix))


def tracing_of(data: bytes, pattern: Pattern) -> Tracing:
    """An image file's contents, as large as fits the sheet's bounding box."""
    image, width, height = stored_image(data)
    low, high = pattern.vertices.min(axis=0), pattern.vertices.max(axis=0)
    half = np.array([width, height]) * ((high - low) / (width, height)).min() / 2
    return Tracing(image, (low + high) / 2 + half * [(-1, 1), (1, 1), (-1, -1)])


def stored_image(data: bytes) -> tuple[bytes, int, int]:
    """The file as a `Tracing` holds it, and its width and height in pixels."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data), formats=IMAGE_FORMATS)
        with image:
            image.load()
            upright = image.getexif().get(_ORIENTATION_TAG, 1) == 1
            if image.format in STORED_FORMATS and upright and max(image.size) <= LARGEST_TEXTURE:
                return data, *image.size
            photograph = image.format in ("JPEG", "MPO")
            tidy = ImageOps.exif_transpose(image) or image
            if tidy.mode.startswith("I"):
                tidy = Image.fromarray((np.asarray(tidy) >> 8).astype(np.uint8))
            tidy = tidy.convert("RGB" if photograph else "RGBA")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(f"it has over {Image.MAX_IMAGE_PIXELS:,} pixels") from None
    except (OSError, ValueError, SyntaxError):
        raise InputError(f"it is damaged, or is in none of {', '.join(IMAGE_FORMATS)}") from None
    tidy.thumbnail((LARGEST_TEXTURE, LARGEST_TEXTURE))
    tidy.save(stored := io.BytesIO(), "JPEG" if photograph else "PNG", quality=90)
    return stored.getvalue(), *tidy.size
