"""PNG files with their credits."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

from creaselab.formats.output_text import encodable

if TYPE_CHECKING:
    from PIL.Image import Image


def png_bytes(image: Image, title: str = "", author: str = "", dpi: float | None = None) -> bytes:
    from PIL.PngImagePlugin import PngInfo

    notes = PngInfo()
    notes.add_text("Software", "creaselab")
    for name, text in (("Title", title), ("Author", author)):
        if text:
            notes.add_itxt(name, encodable(text))
    output = io.BytesIO()
    image.save(output, "PNG", pnginfo=notes, dpi=dpi and (dpi, dpi))
    return output.getvalue()
