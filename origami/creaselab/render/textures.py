"""Images on the paper. One fills the sheet's bounding box, and the back's is seen when the sheet is turned
over left to right, as a page is."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from creaselab_mesh.arrays import Floats, FrozenArrays
from creaselab_mesh.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

    from creaselab.render.view import Rgb

IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
LARGEST_TEXTURE = 4096
"""Pixels along a side. Phones show no more, and larger images are scaled down."""
TEXELS_PER_PIXEL = 2.0
"""More would shimmer, since a pixel has only so many samples."""


@dataclass(frozen=True, eq=False)
class Textures(FrozenArrays):
    """Both sides' images as the rasteriser takes them."""

    images: NDArray[np.uint8]
    """(2, H, W, 3) sRGB: the front, and the back as seen through the paper."""
    texels: Floats
    """(N, 2) each vertex's column and row."""


def load_texture(path: str | os.PathLike[str], paper: Rgb, content: IO[bytes] | None = None) -> Image:
    """Upright and opaque: the paper's colour shows through what is transparent. `format` stays the file's.

    With `content`, the path is only what messages call it.
    """
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            opened = Image.open(content or path, formats=IMAGE_FORMATS)
        with opened:
            opened.draft(None, (LARGEST_TEXTURE, LARGEST_TEXTURE))
            upright = ImageOps.exif_transpose(opened) or opened
            if upright.mode.startswith("I"):  # Pillow would clip 16 bits to 8, not scale them.
                upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            layer = upright.convert("RGBA")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(f"{path}: the image has over {Image.MAX_IMAGE_PIXELS:,} pixels") from None
    except UnidentifiedImageError:
        raise InputError(f"{path}: this is no image in {', '.join(IMAGE_FORMATS)}") from None
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(f"{path}: can't be read: {cause.lower()}") from None
    layer.thumbnail((LARGEST_TEXTURE, LARGEST_TEXTURE))
    image = Image.new("RGB", layer.size, paper)
    image.paste(layer, mask=layer)
    image.format = opened.format
    return image


def texture_coordinates(points: Floats) -> Floats:
    """(N, 2) from 0 to 1, rightwards and downwards on the front's image, for places on the flat sheet."""
    shares: Floats = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    return shares * (1, -1) + (0, 1)


def texture_size(points: Floats, longer_side: float) -> tuple[int, int]:
    """Width and height in the sheet's proportions."""
    extent = np.ptp(points, axis=0)
    width, height = np.ceil(extent / extent.max() * min(longer_side, LARGEST_TEXTURE)).astype(int).tolist()
    return width, height


def fit_textures(
    points: Floats, images: Sequence[Image | None], colours: Sequence[Rgb], zoom: float
) -> Textures:
    """The front's and the back's image, or else its colour, for a picture with `zoom` pixels to the metre."""
    from PIL import Image

    size = texture_size(points, TEXELS_PER_PIXEL * zoom * np.ptp(points, axis=0).max())
    front, back = (
        np.asarray(Image.new("RGB", size, colour) if image is None else image.resize(size))
        for image, colour in zip(images, colours, strict=True)
    )
    return Textures(np.stack([front, back[:, ::-1]]), texture_coordinates(points) * size)
