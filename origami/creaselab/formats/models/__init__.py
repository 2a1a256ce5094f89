"""Which writer serves each suffix of a folded model."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from types import MappingProxyType

from creaselab.formats.atomic import check_writable
from creaselab.formats.films import FILM_SUFFIXES, Progress, encode_film
from creaselab.formats.models.fold_result import encode_fold_result
from creaselab.formats.models.folded import Folded
from creaselab.formats.models.obj import encode_obj
from creaselab.formats.models.stl import encode_stl
from creaselab.render.view import View
from creaselab_mesh.errors import InputError

ModelWriter = Callable[[Folded, View, Progress], bytes]


def _png(folded: Folded, view: View, _: Progress) -> bytes:
    from creaselab.formats.models.pictures import encode_png
    from creaselab.formats.models.step_pictures import encode_last_picture

    if folded.is_stepped:
        return encode_last_picture(folded, view)
    return encode_png(
        folded.mesh,
        folded.states[-1],
        view,
        folded.design.title,
        folded.percents[-1],
        marks=folded.marks,
        solved=folded.layers_of,
    )


def _glb(folded: Folded, view: View, _: Progress) -> bytes:
    from creaselab.formats.models.gltf import encode_glb

    return encode_glb(folded, view)


def _gltf(folded: Folded, view: View, _: Progress) -> bytes:
    from creaselab.formats.models.gltf import encode_gltf

    return encode_gltf(folded, view)


def _film(suffix: str, folded: Folded, view: View, progress: Progress) -> bytes:
    from creaselab.formats.models.pictures import fold_film
    from creaselab.formats.models.step_pictures import steps_film

    if folded.is_stepped:
        return encode_film(steps_film(folded, view, suffix), suffix, progress)
    film = fold_film(
        folded.mesh,
        folded.states,
        view,
        folded.design.title,
        folded.percents[-1],
        marks=folded.marks,
        solved=folded.layers_of,
    )
    return encode_film(film, suffix, progress)


def _diagrams(suffix: str, folded: Folded, view: View, _: Progress) -> bytes:
    from creaselab.diagrams.booklet import Booklet

    return Booklet(folded.design, "a4", view, blocked=len(folded.step_ends)).encoded(suffix)


MODEL_WRITERS: MappingProxyType[str, ModelWriter] = MappingProxyType(
    {
        ".fold": lambda folded, *_: encode_fold_result(folded),
        ".obj": lambda folded, *_: encode_obj(folded.mesh, folded.states[-1], folded.design.title),
        ".stl": lambda folded, *_: encode_stl(folded.mesh, folded.states[-1], folded.design.title),
        ".glb": _glb,
        ".gltf": _gltf,
        ".png": _png,
        **{suffix: partial(_film, suffix) for suffix in FILM_SUFFIXES},
    }
)
STEP_WRITERS: MappingProxyType[str, ModelWriter] = MappingProxyType(
    {**MODEL_WRITERS, **{suffix: partial(_diagrams, suffix) for suffix in (".svg", ".pdf")}}
)
"""For a design whose steps were played."""
ANIMATED = (*FILM_SUFFIXES, ".glb", ".gltf")
ANIMATION_FRAMES = 36


def model_writer_for(path: Path, writers: Mapping[str, ModelWriter] = MODEL_WRITERS) -> ModelWriter:
    """Refuses a path that can't be written, so that a command can ask before it starts work."""
    check_writable(path)
    if path.suffix.lower() not in writers:
        cause = f"a folded model can't be saved as {path.suffix}" if path.suffix else "the name has no suffix"
        raise InputError(f"{path}: {cause}; use {', '.join(writers)}")
    return writers[path.suffix.lower()]
