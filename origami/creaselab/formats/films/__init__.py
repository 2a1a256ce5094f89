"""Animations as GIF or MP4, from pictures that are drawn as they are needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from creaselab.render.view import View

if TYPE_CHECKING:
    from PIL.Image import Image

Progress = Callable[[float], None] | None
"""Is told the share that is done, and may raise to cancel."""

FILM_SUFFIXES = (".gif", ".mp4")


@dataclass(frozen=True, eq=False)
class Film:
    images: Iterable[Image]
    """RGB. They may be read only once."""
    milliseconds: Sequence[int]
    """How long each is shown."""
    view: View
    title: str
    is_painted: bool = False
    """Whether it shows colours that the view does not name."""


def encode_film(film: Film, suffix: str, progress: Progress = None) -> bytes:
    def reported() -> Iterator[Image]:
        for number, image in enumerate(film.images):
            if progress:
                progress(number / len(film.milliseconds))
            yield image

    if suffix == ".gif":
        from creaselab.formats.films.gif import encode_gif

        return encode_gif(replace(film, images=reported()))
    from creaselab.formats.films.mp4 import encode_mp4

    return encode_mp4(replace(film, images=reported()))
