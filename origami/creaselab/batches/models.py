"""Which files each case should leave, and what they are called."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from creaselab.batches.cases import Case, digest_of, read
from creaselab.batches.sources import Source
from creaselab.formats.films import FILM_SUFFIXES, encode_film
from creaselab.formats.models import MODEL_WRITERS
from creaselab.render.view import View
from creaselab.scenes.outputs import encode_columns, encode_obj
from creaselab.scenes.pictures import encode_picture, run_film
from creaselab.scenes.result import Result
from creaselab.scenes.units import advice
from creaselab_mesh.errors import InputError

LONGEST_NAME_BYTES, TAG_LENGTH = 150, 8


def _film(suffix: str, result: Result, view: View) -> bytes:
    return encode_film(run_film(result, view), suffix)


SCENE_WRITERS: Mapping[str, Callable[[Result, View], bytes]] = {
    ".obj": lambda result, _: encode_obj(result.frames[-1], result.frames[-1].positions, result.scene),
    ".png": encode_picture,
    **{suffix: partial(_film, suffix) for suffix in FILM_SUFFIXES},
    ".csv": lambda result, _: encode_columns(result.curve or result.motion),
    ".json": lambda result, _: json.dumps(dict(result.report)).encode() + b"\n",
}


def suffixes_of(given: str | Sequence[str], sources: Sequence[Source]) -> list[str]:
    words = given.split(",") if isinstance(given, str) else given
    suffixes = list(dict.fromkeys("." + word.strip().lower().removeprefix(".") for word in words))
    kinds = {source.is_scene: source for source in sources}
    for is_scene, source in kinds.items():
        known = list(SCENE_WRITERS if is_scene else MODEL_WRITERS)
        for suffix in suffixes:
            if suffix not in known:
                what = "a scene's result" if is_scene else "a folded model"
                what += f" ({source.name})" * (len(kinds) > 1)
                raise InputError(f"models: {what} can't be saved as {suffix!r:.40}; {advice(suffix, known)}")
    return suffixes


def packed_view(view: View) -> tuple[dict[str, Any], str]:
    """Its fields, with the textures' contents in place of their names, and a digest of them."""
    fields = {
        name: read(Path(value)) if value and name.endswith("_texture") else value
        for name, value in asdict(view).items()
    }
    return fields, digest_of(json.dumps(fields, default=lambda data: digest_of(bytes(data))).encode())


def stems_of(cases: Sequence[Case]) -> list[str]:
    """From the file and the values, so that a name outlasts a change to the sweep's other cases."""
    labels = [[case.source.name, *(f"{name}={cell}" for name, cell in case.cells.items())] for case in cases]
    stems = []
    for name, *values in labels:
        stem = "_".join([PurePosixPath(name).stem, *values])
        stem = re.sub(r"[^\w.=+-]+", "_", stem).lstrip("._=+-") or "case"
        stems.append(stem.encode()[:LONGEST_NAME_BYTES].decode(errors="ignore"))
    # Some disks don't tell capitals from small letters.
    counts = Counter(stem.casefold() for stem in stems)
    return [
        stem if counts[stem.casefold()] == 1 else f"{stem}-{digest_of(ascii(label).encode())[:TAG_LENGTH]}"
        for stem, label in zip(stems, labels, strict=True)
    ]
